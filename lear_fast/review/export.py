"""Write a review to a file. Users' text stays text in every format."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping

from ..io import sssom
from ..io.files import FileError, PathLike, check_destination, plain_suffix, writing
from ..io.table.values import guard
from ..support.checks import import_extra
from ..support.messages import quoted
from . import layouts, mappings, webpage
from .entries import Results, Task

_FORMATS = {".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx", ".html": "html", ".htm": "html"}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
# What a cell shows unchanged as a number, unlike 007, 1.10 or a long barcode.
_EXACT_NUMBER = re.compile(r"0|-?(?=.{1,11}$)(0(?=\.)|[1-9]\d*)(\.\d*[1-9])?", re.A)
_EXCEL_ROWS, _EXCEL_CELL = 1 << 20, (1 << 15) - 1
# Characters that XML cannot hold, and text that Excel would take for the escape of one.
_EXCEL_ESCAPES = re.compile(r"[\0-\b\v-\x1f\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)")


def output_format(path: PathLike, task: Task) -> str:
    """Return the format that a file's name asks for, or raise if it could not be written."""
    format = "sssom" if sssom.has_name(path) else _FORMATS.get(plain_suffix(path))
    if format is None:
        raise FileError(path, "unknown suffix: use .csv, .tsv, .xlsx, .html or .sssom.tsv")
    if format == "sssom" and task not in ("match", "align"):
        raise FileError(path, f"SSSOM is for match and align, not {task}: use plain .tsv")
    if format == "xlsx":
        import_extra("openpyxl", "excel")
    check_destination(path)
    return format


def save(
    results: Results,
    path: PathLike,
    accept: float | None = None,
    prefixes: Mapping[str, str] | None = None,
) -> None:
    """Write the format that the name asks for. `accept` and `prefixes` apply to SSSOM."""
    format = output_format(path, results.task)
    if format == "xlsx":
        _save_workbook(results, path)
        return
    pieces: Iterable[str]
    if format == "html":
        pieces = webpage.render(results)
    elif format == "sssom":
        pieces = mappings.render(results, accept or 0.0, prefixes or {})
    else:
        pieces = _table(results, "," if format == "csv" else "\t")
    with writing(path) as stream:
        stream.writelines(piece.encode(errors="backslashreplace") for piece in pieces)


def _table(results: Results, delimiter: str) -> Iterator[str]:
    for row in layouts.rows(results):
        first_input = len(row) - len(results.columns)
        texts = (f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in row)
        # A negative number in one of the input's own columns is no formula, and stays a number.
        cells = (
            text if column >= first_input and _NUMBER.fullmatch(text) else guard(text)
            for column, text in enumerate(texts)
        )
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter).writerow(c.replace("\0", r"\x00") for c in cells)
        yield line.getvalue().removesuffix("\r\n") + "\n"


def _save_workbook(results: Results, path: PathLike) -> None:
    rows = [[_excel_value(cell, path) for cell in row] for row in layouts.rows(results)]
    for column in range(-len(results.columns), 0):  # the input's columns of numbers stay numbers
        filled = [row for row in rows[1:] if row[column] is not None]
        if all(_EXACT_NUMBER.fullmatch(str(row[column])) for row in filled):
            for row in filled:
                row[column] = float(str(row[column]))
    if len(rows) > _EXCEL_ROWS:
        raise FileError(path, f"a sheet has at most {_EXCEL_ROWS:,} rows: save it as .csv")
    openpyxl = import_extra("openpyxl", "excel")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Answers")
    sheet.freeze_panes = "A2"
    for letter, width in {"A": 32, "C": 16, "D": 32, "E": 60, "F": 12}.items():
        sheet.column_dimensions[letter].width = width
    for row in rows:
        cells = [openpyxl.cell.WriteOnlyCell(sheet, value) for value in row]
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # or "=1" would be a formula, and "#N/A" an error
        sheet.append(cells)
    data = io.BytesIO()
    book.save(data)
    with writing(path) as stream:
        stream.write(data.getvalue())


def _excel_value(cell: layouts.Cell, path: PathLike) -> layouts.Cell | None:
    if not isinstance(cell, str):
        return cell
    text = cell.encode(errors="backslashreplace").decode()
    text = _EXCEL_ESCAPES.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(text) > _EXCEL_CELL:
        problem = f"{quoted(cell)} is longer than a cell's limit of {_EXCEL_CELL:,} characters"
        raise FileError(path, f"{problem}: save it as .csv")
    return text or None
