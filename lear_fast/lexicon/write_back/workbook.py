"""Edits to one sheet of an .xlsx workbook.

The sheet's XML is edited in place and every other part is copied. Saving through openpyxl would
drop charts, images and the stored values of formulas.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Container
from functools import cached_property
from html import unescape
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from ...io.files import FileError
from ...io.sources import Source
from ...support.checks import import_extra
from ...support.messages import quoted

_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.S)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.S)
_FORMULA = re.compile(r"<(?:\w+:)?f\b([^>]*?)(?:/>|>([^<]*))")
_CALCULATION = rb"(<(?:\w+:)?calcPr)\b(?![^>]*fullCalcOnLoad)"
_MAX_ROWS, _MAX_CELL = 1 << 20, (1 << 15) - 1


class SheetEditor:
    """Sets cells by row (from 1) and column (from 0)."""

    def __init__(self, source: Source, sheet: str) -> None:
        self._path, self._archive = source.path, zipfile.ZipFile(io.BytesIO(source.data()))
        self._utils = import_extra("openpyxl", "excel").utils
        book = next(part for _, kind, part in self._links("") if kind.endswith("/officeDocument"))
        entry = next(e for e in self._parse(book).iterfind(".//{*}sheet") if e.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        self._part = next(part for name, _, part in self._links(book) if name == link)
        self._book, self._xml = book, self._archive.read(self._part).decode()
        styles = [part for _, kind, part in self._links(book) if kind.endswith("/styles")]
        self._widths = _padded_widths(self._parse(styles[0])) if styles else {}
        self._rows: dict[int, re.Match[str]] = {}
        number = 0
        for row in _ROW.finditer(self._xml):
            number = int(_attribute(row[2], "r") or number + 1)
            self._rows[number] = row
        self._changes: dict[int, dict[int, str]] = {}

    def _parse(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(part))

    def _links(self, part: str) -> list[tuple[str, str, str]]:
        """Return the id, type and target of each relationship of a part."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = (
            [e.attrib for e in self._parse(listing)] if listing in self._archive.namelist() else []
        )
        targets = (posixpath.normpath(posixpath.join("/", folder, e["Target"]))[1:] for e in links)
        return [(e["Id"], e["Type"], target) for e, target in zip(links, targets, strict=True)]

    def _cells(self, row: int) -> dict[int, re.Match[str]]:
        cells, column = {}, -1
        for cell in _CELL.finditer(self._rows[row][3] or "") if row in self._rows else ():
            letters = _attribute(cell[2], "r").rstrip("0123456789")
            column = self._utils.column_index_from_string(letters) - 1 if letters else column + 1
            cells[column] = cell
        return cells

    def filled(self, row: int) -> frozenset[int]:
        """Return the columns in which a row has a value or a formula."""
        return frozenset(column for column, cell in self._cells(row).items() if cell[3])

    def last_row(self) -> int:
        return next(filter(self.filled, reversed(self._rows)))

    def fill_down(self, like: int, row: int, *, skip: Container[int]) -> None:
        """Copy the formulas of the row `like` to the empty cells of `row`, as Excel would."""
        translator = import_extra("openpyxl.formula.translate", "excel").Translator
        ns = self._rows[like][1]
        for column, cell in self._cells(like).items():
            formula = _FORMULA.search(cell[3] or "")
            if not formula or column in skip or column in self.filled(row):
                continue
            text, origin = formula[2], self._name(like, column)
            if _attribute(formula[1], "t") == "shared" and not text:
                text, origin = self._shared.get(_attribute(formula[1], "si"), ("", ""))
            if text and _attribute(formula[1], "t") in ("", "shared"):
                moved = translator("=" + unescape(text), origin).translate_formula(
                    self._name(row, column)
                )
                content = f"><{ns}f>{escape(moved[1:])}</{ns}f></{ns}c>"
                self._put(row, column, _attribute(cell[2], "s"), content, ns)

    @cached_property
    def _shared(self) -> dict[str, tuple[str, str]]:
        """The text and the first cell of each formula that several cells share, by its number."""
        return {
            _attribute(found[1], "si"): (found[2], _attribute(found[1], "ref").partition(":")[0])
            for found in _FORMULA.finditer(self._xml)
            if found[2]
        }

    def _name(self, row: int, column: int) -> str:
        return f"{self._utils.get_column_letter(column + 1)}{row}"

    def _put(self, row: int, column: int, style: str, content: str, ns: str) -> None:
        styled = f' s="{style}"' if style else ""
        cell = f'<{ns}c r="{self._name(row, column)}"{styled}{content}'
        self._changes.setdefault(row, {})[column] = cell

    def set(self, row: int, column: int, text: str, *, like: int) -> None:
        """Set a cell, with the style of its column's cell in the row `like`."""
        if row > _MAX_ROWS or len(text) > _MAX_CELL:
            problem = f"a sheet has {_MAX_ROWS:,} rows, and {_MAX_CELL:,} characters in a cell"
            raise FileError(self._path, f"{problem}: there is no room for {quoted(text)}")
        model, ns = self._cells(like).get(column), self._rows[like][1]
        if row == like and model and f"<{ns}f" in (model[3] or ""):
            problem = f"the cell for {quoted(text)} holds a formula: replace that by its value"
            raise FileError(self._path, problem, row)
        style = _attribute(model[2], "s") if model else ""
        is_number = model and model[3] and _attribute(model[2], "t") in ("", "n")
        number = str(int(text)) if is_number and re.fullmatch("[0-9]{1,15}", text) else ""
        if number and number.zfill(self._widths.get(style, 1)) == text:
            content = f"><{ns}v>{number}</{ns}v></{ns}c>"
        else:
            string = f'<{ns}is><{ns}t xml:space="preserve">{escape(text)}</{ns}t></{ns}is>'
            content = f' t="inlineStr">{string}</{ns}c>'
        self._put(row, column, style, content, ns)

    def result(self, last: int) -> bytes:
        """Return the workbook. Filters and tables that end at the row `last` are extended."""
        ns, end = self._rows[last][1], max([last, *self._changes])
        parts, done, old = [], 0, iter(self._rows.items())
        number, row = next(old)
        tail = max(row.end() for row in self._rows.values())
        for changed, new in sorted(self._changes.items()):
            while number < changed:
                number, row = next(old, (_MAX_ROWS + 1, row))
            cells = {column: cell[0] for column, cell in self._cells(changed).items()} | new
            attributes = (
                re.sub(r'\sspans="[^"]*"', "", row[2]) if number == changed else f' r="{changed}"'
            )
            start = row.start() if number <= _MAX_ROWS else tail
            parts += [self._xml[done:start], f"<{ns}row{attributes}>"]
            parts += [*(cells[column] for column in sorted(cells)), f"</{ns}row>"]
            done = row.end() if number == changed else start

        def extended(xml: str) -> bytes:
            ranges = r'(<(?:\w+:)?(?:dimension|autoFilter|table)\s[^>]*?\bref="\w+:[A-Z]+)(\d+)"'
            return re.sub(
                ranges, lambda m: f'{m[1]}{end if last <= int(m[2]) < end else m[2]}"', xml
            ).encode()

        edited = {self._part: extended("".join([*parts, self._xml[done:]]))}
        for _, kind, part in self._links(self._part):
            # The last row of a table that has totals must stay its last.
            if kind.endswith("/table") and self._parse(part).get("totalsRowCount", "0") == "0":
                edited[part] = extended(self._archive.read(part).decode())
        # Stored results of formulas may be out of date now, so Excel must calculate them again.
        book = self._archive.read(self._book)
        edited[self._book] = re.sub(_CALCULATION, rb'\1 fullCalcOnLoad="1"', book)
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for info in self._archive.infolist():
                archive.writestr(info, edited.get(info.filename) or self._archive.read(info))
        return data.getvalue()


def _padded_widths(styles: ElementTree.Element) -> dict[str, int]:
    """Return the number of digits for each cell style whose number format is like 000."""
    codes = {e.get("numFmtId"): e.get("formatCode", "") for e in styles.iterfind("{*}numFmts/*")}
    formats = (codes.get(e.get("numFmtId"), "") for e in styles.iterfind("{*}cellXfs/*"))
    return {str(style): len(code) for style, code in enumerate(formats) if set(code) == {"0"}}


def _attribute(attributes: str, name: str) -> str:
    match = re.search(rf"\s{name}=[\"']([^\"']*)", attributes)
    return match[1] if match else ""
