"""Read lists of terms to place or match."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from ..support.messages import preview, quoted
from . import taxonomy
from .files import FileError, errors_in
from .sources import Source
from .table import delimited, frames, reader, schemas, values
from .table.header import MAX_TITLE_ROWS, find_column, find_header, is_index
from .table.rows import NO_HEADER, SAMPLE, Line, Row, Table, rows_of
from .table.schemas import TEXT_COLUMNS, find_columns, normalise

_HEADER_NAMES = (*TEXT_COLUMNS, "id|definitions?|descriptions?|category|concept id|subject id")
_ID_COLUMNS = (r"new (id|code)", r"(term )?(id|identifier|curie|iri|uri)", r"(term )?code")
_SYNONYM_COLUMNS = (
    r"((exact )?synonyms?|alias(es)?|(alt|alternative|alternate|other) ?(label|name)s?) ?\d*",
)
_NO_DELIMITER = "\x1f"


class TextTable(NamedTuple):
    """A small table, by column."""

    table: Table  # for `source`, `warn` and `check`
    names: list[str]  # one for each column, or none if there is no header
    lines: Sequence[int]  # in a text file or a sheet; from 1 in a frame or a Parquet file
    columns: list[list[str]]  # stripped
    raw: list[list[str]]  # as written


class Terms(NamedTuple):
    """Terms, with the rest of their rows."""

    texts: list[str]
    definitions: list[str]  # "" where a term has none
    layout: str  # describes what was read
    rows: Sequence[int] = ()  # as TextTable.lines
    columns: Sequence[tuple[str, list[str]]] = ()  # every other column, with its name or ""
    ids: Sequence[str] = ()  # "" where a term has none
    synonyms: Sequence[tuple[str, ...]] = ()


def read_columns(
    source: Any,
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
    wanted: Sequence[str] = (),
) -> TextTable:
    """Read a file or a data frame as columns. A header has a usual name, or one in `wanted`."""
    return _to_columns(_open(source, encoding, sheet, is_table=True), wanted)


def read_terms(
    source: Any,
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
    term_column: str | int | None = None,
    definition_column: str | int | None = None,
    id_column: str | int | None = None,
    synonym_column: str | int | None = None,
    defined: bool = True,
) -> Terms:
    """Read terms from a text file with one on each line, a table or a data frame.

    A column is given by name or by number from 0, or as "" for none. Definitions and synonyms are
    read only if `defined`.
    """
    given = (term_column, definition_column, id_column, synonym_column)
    chosen = [str(name) for name in given if name not in (None, "")]
    table = _open(source, encoding, sheet, is_table=bool(chosen))
    if table.delimiter == "\n":
        rows = [row for part in table.parts() for row in rows_of(part)]
        texts, lines, blank = [r.cells[0] for r in rows], [r.line for r in rows], [""] * len(rows)
        terms = Terms(texts, blank, "one to a line", lines, [], blank, [()] * len(rows))
        return _not_empty(table, terms)
    found = _to_columns(table, chosen)
    names, columns = found.names, found.columns
    definitions = [i for i, name in enumerate(names) if schemas.parse(name).kind == "definition"]
    definitions = _chosen(found, definition_column, definitions)
    term = (
        _text_column(found, definitions) if term_column is None else _find(found, str(term_column))
    )
    roles = {
        "definitions": definitions if defined else [],
        "ids": _chosen(found, id_column, find_columns(names, _ID_COLUMNS)[:1]),
        "synonyms": _chosen(
            found, synonym_column, find_columns(names, _SYNONYM_COLUMNS) if defined else []
        ),
    }
    roles = {role: [column for column in some if column != term] for role, some in roles.items()}
    if len(roles["definitions"]) > 1:
        raise _ambiguous(found, roles["definitions"], "definitions", "definition_column")
    check_column(found, term, "text")
    for column in chain(*roles.values()):
        check_column(found, column, "")
    kept = [row for row, text in enumerate(columns[term]) if text]
    # A cell that has no text is not carried into the answers.
    cells = [["" if "\0" in column[row] else column[row] for row in kept] for column in columns]
    definition_cells, id_cells = (
        cells[roles[role][0]] if roles[role] else [""] * len(kept)
        for role in ("definitions", "ids")
    )
    terms = Terms(
        list(map(values.unguard, cells[term])),
        definition_cells,
        _layout(names, term, roles),
        [found.lines[row] for row in kept],
        [(names[i] if names else "", column) for i, column in enumerate(cells) if i != term],
        _ids(id_cells),
        [
            tuple(name for i in roles["synonyms"] for name in values.split(_value(cells[i][row])))
            for row in range(len(kept))
        ],
    )
    return _not_empty(table, terms)


def _ids(cells: list[str]) -> list[str]:
    """pandas writes 12 as 12.0, but only in a column that has a gap."""
    ids = list(map(_value, cells))
    return ids if all(ids) else values.restore_ints(ids)


def _chosen(found: TextTable, given: str | int | None, default: list[int]) -> list[int]:
    return default if given is None else [] if given == "" else [_find(found, str(given))]


def _value(cell: str) -> str:
    return "" if cell in values.NULLS else values.unguard(cell)


def _layout(names: list[str], term: int, roles: dict[str, list[int]]) -> str:
    def shown(columns: list[int]) -> str:
        return "column " + " and ".join(quoted(names[i]) if names else str(i) for i in columns)

    others = [f"{role} from {shown(columns)}" for role, columns in roles.items() if columns]
    return shown([term]) + (f", with {', '.join(others)}" if others else "")


def _open(given: Any, encoding: str | None, sheet: str | int | None, *, is_table: bool) -> Table:
    """Open a table. Plain lines, in which commas, quotes and # are text, have the delimiter \\n."""
    if frames.is_frame(given):
        return frames.to_table(frames.FRAME, *frames.lists_of(given, index=True))
    source = Source(given, encoding)
    if not reader.is_text(source) or sheet is not None:
        return reader.open_table(source, sheet)
    if taxonomy.detect(source).name != "table":
        problem = "this is an ontology, YAML, JSON or markup"
        raise FileError(source.path, f"{problem}: give one term to a line, or a table")
    top = [row.cells[0] for row in _lines([(1, source.head)])][:SAMPLE]
    delimiter = delimited.find_delimiter(top, source.suffix)
    is_headed = delimiter != " " and _has_header(top, delimiter)
    has_tabs = any("\t" in line for line in top)
    if not (is_table or is_headed or has_tabs or source.suffix in (".csv", ".tsv")):
        return Table(source.path, "\n", _lines(source.blocks()))
    # Under a lone "term", a comma in a few rows is part of them.
    is_lone = bool(find_columns(top[:1], TEXT_COLUMNS)) and not re.search("[,;]", top[0])
    is_lone = is_lone and 2 * sum(delimiter in line for line in top) < len(top) - 1
    is_doubtful = is_lone or source.suffix == ".tsv" or delimiter == "|"
    if delimiter == " " or (is_doubtful and not (is_table or is_headed or has_tabs)):
        return Table(source.path, "\t", _one_column(source))
    return delimited.read(source, blocks=False)


def _lines(blocks: Iterable[Line]) -> Iterator[Row]:
    for number, line in delimited.filled(blocks):
        if line.strip() and not delimited.FENCE.fullmatch(line):
            yield Row(number, [line.strip()])


def _has_header(top: list[str], delimiter: str) -> bool:
    """Return whether a text file has a header of several names, one of them for the terms."""
    for index, line in enumerate(top[:MAX_TITLE_ROWS]):
        names = [name.strip() for name in line.split(delimiter)]
        if len(names) < 2 or not find_columns(names, TEXT_COLUMNS):
            continue
        is_even = all(below.count(delimiter) >= len(names) - 1 for below in top[index:-1])
        titles = sum(delimiter in above for above in top[:index] if not above.startswith("#"))
        if schemas.count_known(names) == len(names) and (index == 0 or (is_even and titles <= 1)):
            return True
        # "Products, dairy" is an inverted heading.
        is_inverted = line[0].isupper() and re.fullmatch(r"[^,]+(, [a-z][^,]*)+", line)
        if index == 0 and is_even and len(top) > 2 and not is_inverted:
            return True
    return False


def _one_column(source: Source) -> Iterator[Row]:
    """Yield one cell for each record. An open quote is an error in CSV, and text otherwise."""
    lines = (line + "\n" for line in source.text().split("\n"))
    delimiter = _NO_DELIMITER if source.suffix == ".csv" else "\t"
    for number, cells in delimited.records(source.path, lines, delimiter):
        if (text := " ".join(cells).strip()) and not delimited.FENCE.fullmatch(text):
            yield Row(number, [text.rstrip(",;") or text], raw=[" ".join(cells)])


def _to_columns(table: Table, chosen: Sequence[str]) -> TextTable:
    wanted = tuple(re.escape(normalise(name)) for name in chosen if not name.isdecimal())
    sample, width = table.sample, min(table.width, 2)

    def score(index: int) -> int:
        row = sample[index]
        if width == 1 and index:  # any term may be "label", so a title must be set apart
            is_apart = sample[index - 1].marked or row.is_apart_from(sample[index - 1])
            return index < 4 and is_apart and bool(find_columns(row.cells, TEXT_COLUMNS[:1]))
        is_named = not row.comment and find_columns(row.cells, wanted or _HEADER_NAMES)
        return 1 + min(row.filled, 2) if is_named and (row.filled >= width or not index) else 0

    index = 0 if table.named else find_header(sample, score, anywhere=bool(wanted) or width == 1)
    header, start = (NO_HEADER, 0) if index is None else (sample[index], index + 1)
    full = len((table.data(max(start - 1, 0)) or [NO_HEADER])[0].raw)

    def uncommented(row: Row) -> Row:
        """A row that has all its cells is a term, and so is "#love" under a header."""
        is_hashtag = start and not delimited.is_comment(row.cells[0])
        return row._replace(comment=False) if len(row.raw) == full or is_hashtag else row

    rows = [uncommented(row) for part in table.parts(start) for row in rows_of(part)]
    body = Table(table.source, table.delimiter, rows)
    lines, columns = body.columns(0, header)
    columns = columns or [[]]
    written = {row.line: row.raw or row.cells for row in rows}
    raw = [["".join(written[line][i : i + 1]) for line in lines] for i in range(len(columns))]
    names = [header.cell(i) for i in range(len(columns))] if start else []
    names = ["" if is_index(name) else name for name in names]
    return TextTable(table, names, [n - 1 for n in lines] if table.named else lines, columns, raw)


def _text_column(found: TextTable, definitions: list[int]) -> int:
    names = found.names
    if len(found.columns) == 1 or (names and not any(names[1:])):
        return 0
    free = [i for i, name in enumerate(names) if name and schemas.parse(name).kind != "id"]
    choices = find_columns(names, TEXT_COLUMNS) or [i for i in free if i not in definitions] or free
    if len(choices) == 1:
        return choices[0]
    if names:
        raise _ambiguous(found, choices or list(range(len(names))), "terms", "term_column")
    row = max(found.table.sample, key=lambda row: len(row.cells))
    raise FileError(
        found.table.source,
        f"it has several columns ({preview(row.cells, 3)}) and no header that names one 'term': "
        "add one, or give term_column=0 and perhaps definition_column=1. If each line is one "
        "term, end the file's name in .txt",
        row.line,
    )


def _find(found: TextTable, wanted: str) -> int:
    if columns := find_columns(found.names, (re.escape(normalise(wanted)),)):
        return columns[0]
    with errors_in(found.table.source):
        return find_column(wanted, found.names, len(found.columns))


def _ambiguous(found: TextTable, columns: list[int], what: str, option: str) -> FileError:
    choices = preview((found.names[column] for column in columns), 10)
    problem = f"several columns could hold the {what} ({choices}): choose one with {option}="
    return FileError(found.table.source, problem)


def check_column(found: TextTable, column: int, required: str) -> None:
    """Refuse unreadable cells, and warn of the rows that lack what is `required`."""
    cells = found.columns[column]
    found.table.check(cells, found.lines, found.names[column] if found.names else column)
    gaps = [line for line, cell in zip(found.lines, cells, strict=True) if not cell]
    if required and gaps:
        found.table.warn(f"a row with no {required} is left out ({len(gaps):,} in all)", gaps[0])


def _not_empty(table: Table, terms: Terms) -> Terms:
    if not terms.texts:
        raise FileError(table.source, "there are no terms in it: is this the right file?")
    return terms
