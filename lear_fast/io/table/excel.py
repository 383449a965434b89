"""Excel workbooks, through openpyxl."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any

from ...support.checks import import_extra
from ...support.messages import preview, printable, quoted
from ..files import FileError
from ..sources import Source, check_expansion
from . import schemas
from .header import MAX_TITLE_ROWS
from .rows import Row, Table, trimmed
from .values import UNCALCULATED, to_text

MAX_CELLS = 20_000_000  # including the empty cells to the left of a filled one

# openpyxl reports merged ranges only by building every cell of them, and gives either a cell's
# formula or its value. So both are searched for in the sheet's XML.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell +ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"')
_NO_VALUE = re.compile(
    rb'<(?:\w+:)?c (?![^<>]*t="str")[^<>]*?\br="([A-Z]{1,3}\d+)"[^<>]*>\s*'
    rb"<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v ?(?:/>|></[\w:]+>)\s*)?</"
)
_ESCAPE = re.compile(r"_x(?![dD][89a-fA-F]|0000)([\da-fA-F]{4})_")
_NUMBER_FORMAT = re.compile(r"(0{1,30})(?:\.(0{1,30}))?(%?)")


def read(source: Source, sheet: str | int | None) -> Table:
    """Read one sheet of a workbook, with each cell as the text that it shows."""
    openpyxl = import_extra("openpyxl", "excel")
    data = source.data()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            check_expansion(source.path, len(data), size)
            if b"purl.oclc.org/ooxml" in archive.read("_rels/.rels"):
                problem = "Strict Open XML is not read: save it as an ordinary Excel workbook"
                raise FileError(source.path, problem)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it cannot keep
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            chosen = _choose_sheet(source, book.worksheets, sheet)
            with chosen._get_source() as stream:
                table = Table(source.path, "", list(_rows(source, chosen, stream.read())))
    except (FileError, MemoryError):
        raise
    except Exception as error:  # zipfile's, the XML parser's and openpyxl's own
        problem = f"this is not a readable .xlsx workbook ({printable(error)[:200]})"
        raise FileError(source.path, f"{problem}: save it again, or save it as CSV") from None
    table.sheet = chosen.title
    if others := [other.title for other in book.worksheets if other is not chosen]:
        table.notes.append(f"sheet {quoted(chosen.title)} was read, and not {preview(others)}")
    return table


def _choose_sheet(source: Source, sheets: list[Any], wanted: str | int | None) -> Any:
    """Return the sheet asked for, or the only one with cells, or the only one with a header."""
    if wanted is None:
        tops = {each: list(islice(_rows(source, each), MAX_TITLE_ROWS)) for each in sheets}
        used = [each for each in sheets if tops[each] and each.sheet_state == "visible"]
        known = [s for s in used if any(schemas.count_known(row.cells) > 1 for row in tops[s])]
        found = known if len(used) > 1 else used or sheets[:1]
    else:
        found = [each for each in sheets if each.title.casefold() == str(wanted).casefold()]
        if isinstance(wanted, int) or (not found and str(wanted).isdecimal()):
            found = [each for number, each in enumerate(sheets) if number == int(wanted)]
    if len(found) != 1:
        titles = preview((each.title for each in sheets), 20)
        raise FileError(source.path, f"choose one of its sheets with sheet=: {titles}")
    return found[0]


def _rows(source: Source, sheet: Any, xml: bytes = b"") -> Iterator[Row]:
    """Yield the rows. A cell that is merged downwards is repeated in each of its rows."""
    utils = import_extra("openpyxl.utils", "excel")
    merged: dict[int, list[tuple[int, int]]] = {}  # by first line: the column and the last line
    for letters, first, last in _MERGED.findall(xml):
        column = utils.column_index_from_string(letters.decode()) - 1
        merged.setdefault(int(first), []).append((column, int(last)))
    uncalculated = set(map(bytes.decode, _NO_VALUE.findall(xml)))
    sheet.reset_dimensions()  # the size that a sheet states is often wrong
    carried: dict[int, tuple[int, str]] = {}
    total = 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        total += 1 + len(row) + max(carried, default=0)
        if total > MAX_CELLS:
            problem = f"the sheet spans over {MAX_CELLS:,} cells, the limit"
            raise FileError(source.path, f"{problem}: save it as CSV")
        cells = ["" if cell.value is None else _shown(cell) for cell in row]
        for column, cell in enumerate(row if uncalculated else ()):
            if getattr(cell, "coordinate", "") in uncalculated:
                cells[column] = UNCALCULATED
        if not trimmed(cells):
            continue
        carried = {column: held for column, held in carried.items() if line <= held[0]}
        for column, (_, text) in carried.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        for column, end in merged.get(line, ()):
            if column < len(cells) and cells[column]:
                carried[column] = end, cells[column]
        yield Row(line, cells)


def _shown(cell: Any) -> str:
    """Apply a number format such as 000, 0.00 or 0%, unless it would round the value."""
    value = cell.value
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
        return text.replace("\r\n", "\n").strip()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if type(value) in (int, float) and (form := _NUMBER_FORMAT.fullmatch(cell.number_format)):
        number, decimals = Decimal(str(value)) * (100 if form[3] else 1), len(form[2] or "")
        text = f"{number:0{len(form[0]) - len(form[3])}.{decimals}f}"
        if Decimal(text) == number:
            return text + form[3]
    return to_text(value)
