"""Pair lists, spreadsheets, head-word lexicons and data frames: which columns hold the words?

A layout is a list of columns: the head's, then its related words'. None stands for every column.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeAlias

from ...support.wording import preview, printable, quoted, warn
from ..streams import FileError, PathLike, plain_suffix
from . import cells as tables
from . import headers
from .cells import Row

Columns: TypeAlias = Sequence[str | int] | str | None
Layout: TypeAlias = list[int] | None

_MISSING = {"None", "nan", "<NA>"}
_TITLE_ROWS = 10

_FIRST_IS_SPECIFIC = (
    "the first column for the specific word: name the columns child and parent to be sure"
)
_ASK = "say which two hold the words with columns=, or give columns='all' for head-word lists"


def read(
    path: PathLike, relation: str, columns: Columns, encoding: str | None
) -> Iterator[tuple[str, str]]:
    _check(columns)
    delimiter, rows = tables.read(path, encoding)
    sample = list(islice(rows, tables.SAMPLE))
    layout, start = _layout(path, sample, delimiter, relation, columns)
    header = sample[start - 1].cells if start else []
    widths = {len(row.cells) for row in sample[start:] if not row.marked} - {1}
    doubtful, first, found = [], None, False
    parents, parentless = set(), {}
    for row in chain(sample[start:], rows):
        line, cells = row.line, row.cells
        if cells == header:  # files joined end to end repeat their header
            continue
        if row.comment:
            if delimiter != " " and len(cells) in widths:
                doubtful.append(row)
            continue
        first = first or row
        if layout and len(cells) > len(header) == 2:
            problem = f"{len(cells)} cells stand under 2 names: quote a term that holds "
            raise FileError(path, f"{problem}{delimiter!r}, or {_ASK}", line)
        if row.whole and (mixed := _other_delimiter(cells[0], delimiter, sample)):
            problem = f"this line is split by {mixed!r} and the others by {delimiter!r}: use one"
            raise FileError(path, problem, line)
        if layout is not None:
            cells = [cells[column] if column < len(cells) else "" for column in layout]
        head, *related = cells
        if not head and any(related):
            problem = f"{preview(filter(None, related), 1)} has no partner: fill in the empty cell"
            raise FileError(path, problem, line)
        if header and relation == "hypernyms":
            parents.update(related)
            if head and not any(related):
                parentless[head] = line
        for word in related:
            if word:
                found = True
                yield head, word
    tables.warn_of_comments(path, doubtful)
    if first and not found:
        problem = f"no line holds a pair; this one has {preview(first.cells)}"
        remedy = "give two words, split by a tab, a comma, a semicolon or a space"
        raise FileError(path, f"{problem}: {remedy}", first.line)
    _warn_of_orphans(path, {term: at for term, at in parentless.items() if term not in parents})
    if not found:
        warn(f"{printable(path)} holds no pairs")


def from_frame(frame: Any, relation: str, columns: Columns) -> Iterator[tuple[Any, Any]]:
    _check(columns)
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise ValueError(f"{relation} has the columns {preview(names, 10)}: give each its own name")
    if columns is None:
        layout = headers.layout(names, relation) or _of_two(names, relation)
    else:
        layout = list(range(len(names))) if columns == "all" else _chosen(names, columns)
    if not layout or max(layout) >= len(names):
        raise ValueError(f"{relation} has the columns {preview(names, 10)}: {_ASK}")
    missing = 0
    for head, *related in zip(*(frame[frame.columns[column]] for column in layout), strict=True):
        for word in related:
            if str(word) in _MISSING and not isinstance(word, str):
                missing += 1
            elif word != "":
                yield _whole(head), _whole(word)
    if missing:
        warn(
            f"{relation}: {missing:,} missing cells give no pair. pandas also reads the words "
            "null and nan as missing, unless it is given keep_default_na=False"
        )


def _of_two(names: list[str], relation: str) -> Layout:
    if len(names) != 2:
        return None
    if relation == "hypernyms" and (layout := headers.by_one_name(names)):
        return layout
    if relation == "hypernyms" and headers.may_be_reversed(names):
        warn(f"hypernyms has the columns {preview(names)}, and we took {_FIRST_IS_SPECIFIC}")
    return [0, 1]


def _whole(cell: Any) -> Any:
    """pandas turns a column of identifiers into floats if one is missing, as a root's parent is."""
    exact = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
    return int(cell) if exact else cell


def _check(columns: Any) -> None:
    two = isinstance(columns, list | tuple) and len(columns) == 2 and columns[0] != columns[1]
    if two and all(isinstance(c, str) or (isinstance(c, int) and c >= 0) for c in columns):
        return
    if columns is not None and columns != "all":
        raise ValueError(f"columns is {quoted(columns)}: give two names or numbers, or 'all'")


def _layout(
    path: PathLike, sample: list[Row], delimiter: str, relation: str, columns: Columns
) -> tuple[Layout, int]:
    """The layout, and the first row under any title and header."""
    by_name = columns not in (None, "all") and any(isinstance(c, str) for c in columns or ())
    data = [row for row in sample if not row.marked] or [r for r in sample if not r.comment]
    sheet = delimiter in ",;" or plain_suffix(path) in (".csv", ".tsv")
    for index, row in _possible_headers(sample, data):
        names = _names(row, delimiter)
        named = headers.layout(names, relation)
        if by_name and columns and (chosen := _chosen(names, columns)):
            return chosen, index + 1
        if by_name or (row.marked and len(names) != max(len(row.cells) for row in data)):
            continue
        if named or headers.is_header(names, relation, sheet):
            if columns is None and not named and len(names) > 2:
                raise FileError(path, f"the columns are {preview(names, 10)}: {_ASK}", row.line)
            if not named:
                _warn_if_words(path, row)
            if columns is not None:
                return _chosen([], columns), index + 1
            return named or [0, 1], index + 1
    if by_name:
        first = preview(data[0].cells, 10) if data else "nothing"
        raise FileError(path, f"no header has the columns {columns}: the file starts {first}")
    if columns is not None:
        layout = _chosen([], columns)
        if layout and data and max(layout) >= (width := max(len(row.cells) for row in data)):
            raise FileError(path, f"it has {width} columns, numbered from 0: correct columns=")
        return layout, 0
    _refuse_unclear(path, data, sheet)
    if relation == "hypernyms" and data:
        _warn_if_reversed(path, data[0])
    # A spreadsheet's table need not start in the first column.
    blank = min((next(i for i, c in enumerate(row.cells) if c) for row in data), default=0)
    return (list(range(blank, max(len(row.cells) for row in data))) if blank else None), 0


def _possible_headers(sample: list[Row], data: list[Row]) -> Iterator[tuple[int, Row]]:
    """The rows down to the first that looks like data, and so cannot be a title."""
    widths = [len(row.cells) for row in data]
    usual = max(set(widths), key=widths.count, default=0)
    lone = len(set(widths[_TITLE_ROWS:])) <= 1  # in a ragged lexicon no row stands out as a title
    for index, row in enumerate(sample if data else []):
        yield index, row
        filled = sum(map(bool, row.cells))
        apart = index + 1 < len(sample) and sample[index + 1].line > row.line + 1
        if not row.marked and filled > 1 and not apart and (filled == usual or not lone):
            return
        if row in data[_TITLE_ROWS : _TITLE_ROWS + 1]:
            return


def _names(row: Row, delimiter: str) -> list[str]:
    """A header may be commented out."""
    if not row.marked:
        return row.cells
    first = row.cells[0].lstrip("# ")
    return [first, *row.cells[1:]] if first or delimiter != " " else row.cells[1:]


def _warn_if_words(path: PathLike, header: Row) -> None:
    plain = all(cell.isalpha() and cell.islower() for cell in header.cells)
    if plain and header.cells[:2] != ["source", "target"]:
        warn(
            f"{printable(path)}, line {header.line}: {preview(header.cells)} was taken for a "
            "header: if these are words, put the header word1, word2 above them"
        )


def _warn_if_reversed(path: PathLike, first: Row) -> None:
    if headers.may_be_reversed(first.cells):
        warn(
            f"{printable(path)}, line {first.line}: {preview(first.cells)} was taken for a pair, "
            f"and {_FIRST_IS_SPECIFIC}"
        )


def _warn_of_orphans(path: PathLike, lines: dict[str, int]) -> None:
    if lines:
        warn(
            f"{printable(path)}, line {min(lines.values())}: {len(lines):,} terms have no parent "
            f"and no child ({preview(lines, 3)}): if cells were merged, fill in each row's parent"
        )


def _chosen(names: list[str], columns: Sequence[str | int]) -> Layout:
    folded = [name.casefold() for name in names]
    if columns == "all" or any(isinstance(c, str) and c.casefold() not in folded for c in columns):
        return None
    return [folded.index(c.casefold()) if isinstance(c, str) else c for c in columns]


def _refuse_unclear(path: PathLike, data: list[Row], sheet: bool) -> None:
    """Without a header, cells past the second must be related words and not scores or labels."""
    rows = [row for row in data if sum(map(bool, row.cells)) > 1]
    wide = [row for row in rows if sum(map(bool, row.cells)) > 2]
    if not wide:
        return
    if wide == data[:1] and len(rows) > 1 and data[1].line > data[0].line + 1:
        problem = "is this a title or a head word's list? Start it with #, or give columns='all'"
        raise FileError(path, problem, wide[0].line)
    body = wide[1:] or wide  # the first may be a header in words that we do not know
    even = len(wide) == len(rows) and len({len(row.cells) for row in wide}) == 1
    columns = list(zip(*(row.cells for row in body), strict=False))
    scores = any(all(map(tables.is_number, column)) for column in columns)
    labels = even and any(2 * len(set(column)) <= len(body) for column in columns[1:])
    if scores or labels or (even and sheet):
        raise FileError(
            path, f"the columns are like {preview(body[0].cells)}: {_ASK}", body[0].line
        )


def _other_delimiter(cell: str, delimiter: str, sample: list[Row]) -> str:
    """The mark that splits a lone cell, where the file's other terms are single words."""
    for mark in set("\t ,;") - {delimiter}:
        if len(cell.split(mark)) == 2 and [cell] != sample[0].cells:
            terms = (term for row in sample if len(row.cells) > 1 for term in row.cells)
            if not any(mark in term for term in terms):
                return mark
    return ""
