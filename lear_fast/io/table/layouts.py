"""Which columns of a pair list or head-word lexicon hold the words?

A layout is a list of columns: the head's, then its related words'. None stands for every column.
"""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from ...support.messages import preview, printable, quoted, warn
from ..files import FileError, PathLike, plain_suffix
from . import headers
from .rows import Row, Table, is_number

Columns: TypeAlias = Sequence[str | int] | str | None
Layout: TypeAlias = list[int] | None

ASK = "say which two hold the words with columns=, or give columns='all' for head-word lists"

_TITLE_ROWS = 10
_FIRST_IS_SPECIFIC = (
    "the first column for the specific word: name the columns child and parent to be sure"
)


def check(columns: Any) -> None:
    two = isinstance(columns, list | tuple) and len(columns) == 2 and columns[0] != columns[1]
    if two and all(isinstance(c, str) or (isinstance(c, int) and c >= 0) for c in columns):
        return
    if columns is not None and columns != "all":
        raise ValueError(f"columns is {quoted(columns)}: give two names or numbers, or 'all'")


def of_frame(names: list[str], relation: str, columns: Columns) -> list[int]:
    if len(set(names)) < len(names):
        raise ValueError(f"{relation} has the columns {preview(names, 10)}: give each its own name")
    if columns is None:
        layout = headers.layout(names, relation) or _of_two(names, relation)
    else:
        layout = list(range(len(names))) if columns == "all" else _chosen(names, columns)
    if not layout or max(layout) >= len(names):
        raise ValueError(f"{relation} has the columns {preview(names, 10)}: {ASK}")
    return layout


def _of_two(names: list[str], relation: str) -> Layout:
    if len(names) != 2:
        return None
    if relation == "hypernyms" and (layout := headers.by_one_name(names)):
        return layout
    if relation == "hypernyms" and headers.may_be_reversed(names):
        warn(f"hypernyms has the columns {preview(names)}, and we took {_FIRST_IS_SPECIFIC}")
    return [0, 1]


def of_table(table: Table, relation: str, columns: Columns) -> tuple[Layout, int]:
    """The layout, and the first row under any title and header."""
    path, sample, delimiter = table.source, table.sample, table.delimiter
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
        if relation == "hypernyms" and not named and (told := _by_one_name(table, index, sheet)):
            return told if columns is None else _chosen([], columns), index + 1
        if named or headers.is_header(names, relation, sheet):
            if columns is None and not named and len(names) > 2:
                raise FileError(path, f"the columns are {preview(names, 10)}: {ASK}", row.line)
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
    # A search engine's list of synonyms has no columns, however even its lines are.
    solr = relation == "synonyms" and delimiter == "," and plain_suffix(path) == ".txt"
    _refuse_unclear(path, data, sheet and not (solr and table.spaced))
    if relation == "hypernyms" and data:
        _warn_if_reversed(path, data[0])
    # A spreadsheet's table need not start in the first column.
    blank = min((next(i for i, c in enumerate(row.cells) if c) for row in data), default=0)
    return (list(range(blank, max(len(row.cells) for row in data))) if blank else None), 0


def _by_one_name(table: Table, index: int, sheet: bool) -> Layout:
    """A header such as "parent, item". But "child, person" and "boy, child" may be pairs."""
    names = _names(table.sample[index], table.delimiter)
    both = [column for column, name in enumerate(names) if name]
    order = headers.by_one_name([names[column] for column in both]) if len(both) == 2 else None
    rows = [row.cells for row in table.sample[index + 1 :] if not row.comment]
    if not order or any(len(cells) > len(names) for cells in rows):
        return None
    layout = [both[at] for at in order]
    below, above = ({cells[at] for cells in rows if at < len(cells)} for at in layout)
    if (below | above) & {names[column] for column in both} and names not in rows:
        return None
    if any(name.isalpha() and name.islower() and not headers.parse(name).kind for name in names):
        if not sheet or names[both[0]] == "child" or len(above) > len(below):
            return None
        _warn_if_words(table.source, table.sample[index])
    elif len(above) > len(below) and not {"parent", "child"} & {n.lower() for n in names}:
        return layout if all(headers.parse(names[at]).kind for at in both) else None
    return layout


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
    scores = any(all(map(is_number, column)) for column in columns)
    labels = even and any(2 * len(set(column)) <= len(body) for column in columns[1:])
    if scores or labels or (even and sheet):
        raise FileError(path, f"the columns are like {preview(body[0].cells)}: {ASK}", body[0].line)
