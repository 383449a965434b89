"""Excel workbooks, through openpyxl."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ...support.checks import import_extra
from ...support.messages import preview, printable, quoted
from ..files import FileError
from ..sources import Source, check_expansion
from . import frames, headers
from .rows import Row, Table, trimmed

MAX_CELLS = 20_000_000  # with the empty ones that stand left of another

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell +ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"')


def read(source: Source, sheet: str | int | None) -> Table:
    openpyxl = import_extra("openpyxl", "excel")
    data = source.data()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_expansion(source.path, len(data), size)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it cannot keep
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            chosen = _choose(source, book.worksheets, sheet)
            table = Table(source.path, "", list(_rows(source, chosen, _merged(openpyxl, chosen))))
    except (FileError, MemoryError):
        raise
    except Exception as error:  # zipfile's, the XML parser's and openpyxl's own
        problem = f"this is no readable .xlsx workbook ({printable(error)[:200]})"
        raise FileError(source.path, f"{problem}: save it again, or save it as CSV") from None
    if others := [other.title for other in book.worksheets if other is not chosen]:
        table.notes.append(f"sheet {quoted(chosen.title)} was read, and not {preview(others)}")
    return table


def _choose(source: Source, sheets: list[Any], wanted: str | int | None) -> Any:
    """The one asked for; or the only one with cells; or the only one with a header we know."""
    if wanted is None:
        tops = {each: list(islice(_rows(source, each, {}), 12)) for each in sheets}
        used = [each for each in sheets if tops[each] and each.sheet_state == "visible"]
        known = [s for s in used if any(headers.count_known(row.cells) > 1 for row in tops[s])]
        found = known if len(used) > 1 else used or sheets[:1]
    else:
        found = [each for each in sheets if each.title.casefold() == str(wanted).casefold()]
        if isinstance(wanted, int) or (not found and str(wanted).isdecimal()):
            found = [each for number, each in enumerate(sheets) if number == int(wanted)]
    if len(found) != 1:
        titles = preview((each.title for each in sheets), 20)
        raise FileError(source.path, f"choose one of its sheets with sheet=: {titles}")
    return found[0]


def _merged(openpyxl: Any, sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first line, the column and last line of each merged range.

    openpyxl gives these only by building every cell of them, however many that is.
    """
    merged: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as stream:
        for letters, first, last in _MERGED.findall(stream.read()):
            column = openpyxl.utils.column_index_from_string(letters.decode()) - 1
            merged.setdefault(int(first), []).append((column, int(last)))
    return merged


def _rows(source: Source, sheet: Any, merged: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    """A cell that is merged downwards stands in each of its rows."""
    sheet.reset_dimensions()  # the size that a sheet states is often wrong
    carried: dict[int, tuple[int, str]] = {}
    total = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = trimmed(["" if value is None else frames.text(value) for value in values])
        total += 1 + len(values) + max(carried, default=0)
        if total > MAX_CELLS:
            problem = f"the sheet spans over {MAX_CELLS:,} cells, the limit"
            raise FileError(source.path, f"{problem}: save it as CSV")
        if not cells:
            continue
        carried = {column: held for column, held in carried.items() if line <= held[0]}
        for column, (_, cell) in carried.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = cell
        for column, last in merged.get(line, ()):
            if column < len(cells) and cells[column]:
                carried[column] = last, cells[column]
        yield Row(line, cells)
