"""Tables as editable rows of cells: delimited text, a workbook's sheet, or flat records."""

import re
from typing import Any

from ...io.table import reader, values
from ...io.table.rows import rows_of
from .document import DocumentEditor
from .text import TextEditor
from .update import Update
from .workbook import SheetEditor

Value = str | list[str]


class Grid:
    """The text of a table's cells by line, and the edits to make."""

    keeps_order = False  # whether a row can be inserted between others
    runs_formulas = False  # whether a spreadsheet would take the text "=1+1" for a formula

    def __init__(self, update: Update, rows: dict[int, list[str]]) -> None:
        assert update.builder.table is not None
        self.layout, self.rows = update.builder.table, rows
        self.columns = {role: found for role, found in self.layout.columns.items() if found}
        ids, lines = update.builder.ids, update.builder.lines or []
        self.lines = dict(zip(ids[::-1], lines[::-1], strict=False))  # each concept's first
        self._tree = update.tree
        self._lines = sorted(set(lines))
        self._separators: dict[int, str] = {}
        self.escaped: dict[str, None] = {}  # the new cells that are not simply their text

    def cell(self, line: int, column: int) -> str:
        cells = self.rows.get(line, [])
        return cells[column] if column < len(cells) else ""

    def column(self, column: int) -> list[str]:
        """Return a column's cells in the rows that hold concepts."""
        return [self.cell(line, column) for line in self._lines]

    def first(self, role: str) -> list[int]:
        """Return a list of the first column with this role, which is empty if none has it."""
        return self.columns.get(role, [])[:1]

    def by_role(self, **cells: Value) -> dict[int, Value]:
        """Key cells by their columns, leaving out the roles that this table lacks."""
        return {column: value for role, value in cells.items() for column in self.first(role)}

    def extend(self, name: str, column: int, texts: list[str]) -> None:
        """Add values to a cell in an existing concept's row."""
        cell = values.unguard(self.cell(self.lines[name], column))
        old = values.split(cell, self._tree) if cell and cell not in values.NULLS else []
        self.set(self.lines[name], column, old + texts)

    def separator(self, column: int) -> str:
        """Return what a column puts between several values: "[" for a printed list, or ""."""
        if column not in self._separators:
            cells = self.column(column)
            listed = any(values.parse_list(cell) is not None for cell in cells)
            found = (re.search(rf" ?{mark} ?", "\0".join(cells)) for mark in (r"\|", "\n", ";"))
            self._separators[column] = "[" if listed else next((m[0] for m in found if m), "")
        return self._separators[column]

    def text(self, column: int, value: Value) -> str:
        """Format a value as a cell. Other programs read this file, so escapes are a last resort."""
        if isinstance(value, str):
            cell = plain = value
        elif self.separator(column) == "[":
            cell = plain = values.to_text(value)
        else:
            plain = (self.separator(column) or "|").join(value)
            cell = plain if values.split(plain) == value else values.to_text(value)
        if cell not in values.NULLS and (self.runs_formulas or cell.startswith("'")):
            cell = values.guard(cell)
        if cell != plain:
            self.escaped[cell] = None
        return cell

    def add(self, after: int, cells: dict[int, Value]) -> None:
        """Add a row: below the line `after` if this grid `keeps_order`, or else at the end."""
        raise NotImplementedError

    def set(self, line: int, column: int, value: Value) -> None:
        raise NotImplementedError

    def result(self) -> bytes:
        raise NotImplementedError


def _rows(update: Update) -> dict[int, list[str]]:
    table = reader.open_table(update.source, update.builder.table and update.builder.table.sheet)
    return {row.line: [*row.raw] or row.cells for part in table.parts() for row in rows_of(part)}


class TextGrid(Grid):
    keeps_order = runs_formulas = True

    def __init__(self, update: Update) -> None:
        self._raw = _rows(update)
        super().__init__(update, {n: [c.strip() for c in row] for n, row in self._raw.items()})
        self._editor, mark = TextEditor(update.source), re.escape(self.layout.delimiter)
        self._cell = re.compile(rf'(?:^|(?<={mark}))( *"(?:[^"]|"")*")?[^{mark}]*')
        model = [self._editor.text[a:b] for a, b in self._spans(self.layout.last_line)]
        self._concept_lines = set(self._lines)
        self._width = max(len(model), len(self.layout.header))
        self._quotes_all = all(cell.lstrip().startswith('"') for cell in model if cell)

    def _spans(self, line: int) -> list[tuple[int, int]]:
        """Return where each cell of a row is. A quoted cell may run over several lines."""
        start = self._editor.span(line)[0]
        end = self._editor.span(line + "".join(self._raw.get(line, ())).count("\n"))[1]
        matches = self._cell.finditer(self._editor.text[start:end])
        return [(start + match.start(), start + match.end()) for match in matches]

    def _quoted(self, column: int, value: Value) -> str:
        text = self.text(column, value)
        is_special = any(mark in text for mark in ('"', "\n", self.layout.delimiter))
        if self.layout.delimiter == "\t" and not re.search('^"|[\t\n]', text):
            is_special = False  # most readers of TSV take a quote within a cell literally
        is_special |= column == 0 and text.startswith("#")  # or the row may pass for a comment
        return (
            '"' + text.replace('"', '""') + '"'
            if is_special or (text and self._quotes_all)
            else text
        )

    def add(self, after: int, cells: dict[int, Value]) -> None:
        below = self.rows.get(after + 1, [""])
        if not below[0] and sum(map(bool, below)) == 1 and after + 1 not in self._concept_lines:
            after += 1  # as in GICS, a description may have a row of its own
        row = (self._quoted(c, cells.get(c, "")) for c in range(max(self._width, max(cells) + 1)))
        self._editor.insert(self._spans(after)[-1][1], "\n" + self.layout.delimiter.join(row))

    def set(self, line: int, column: int, value: Value) -> None:
        spans, text = self._spans(line), self._quoted(column, value)
        if column < len(spans):
            self._editor.replace(*spans[column], text)
        else:
            self._editor.insert(
                spans[-1][1], self.layout.delimiter * (column + 1 - len(spans)) + text
            )

    def result(self) -> bytes:
        return self._editor.result()


class SheetGrid(Grid):
    """Rows are only appended, since moving cells would break formulas and merged ranges."""

    def __init__(self, update: Update) -> None:
        super().__init__(update, _rows(update))
        self._editor = SheetEditor(update.source, str(self.layout.sheet))
        self._new: list[dict[int, str]] = []
        self._warn = update.warn
        # Unlike the table's last line, this is never a row of totals.
        self._last = max(
            (update.lines[name] for name in update.tree), default=self.layout.last_line
        )

    def add(self, after: int, cells: dict[int, Value]) -> None:
        self._new.append({c: self.text(c, value) for c, value in cells.items() if value})

    def set(self, line: int, column: int, value: Value) -> None:
        self._editor.set(line, column, self.text(column, value), like=line)

    def result(self) -> bytes:
        editor = self._editor
        last = start = self._last
        # A row that shows nothing is free, even if other columns have formulas ready for it.
        below = enumerate(self._new, last + 1)
        if any(line in self.rows or editor.filled(line) & cells.keys() for line, cells in below):
            start = editor.last_row()
            self._warn(
                f"there is no room for the additions below row {last}, so they start at row "
                f"{start + 1}: move them up if totals or ranges should include them"
            )
        columns = {column for cells in self._new for column in cells}
        models = {c: next((n for n in self._lines[::-1] if self.cell(n, c)), last) for c in columns}
        read = {column for found in self.columns.values() for column in found}
        for line, cells in enumerate(self._new, start + 1):
            editor.fill_down(last, line, skip=read)
            for column, text in cells.items():
                editor.set(line, column, text, like=models[column])
        return editor.result(start)


class RecordGrid(Grid):
    """Flat JSON or YAML records, in a list or under their ids. The first is on line 2."""

    def __init__(self, update: Update, editor: DocumentEditor, body: Any) -> None:
        assert update.builder.table is not None
        self._editor, self._body, self._keys = editor, body, [*update.builder.table.header]
        self._records = [*body.values()] if isinstance(body, dict) else body
        self._models = {key: record for record in self._records for key in record if record[key]}
        self._id = self._keys.index("id") if isinstance(body, dict) else None
        rows = [[values.to_text(r.get(key)) for key in self._keys] for r in self._records]
        for row, name in zip(rows, body, strict=True):
            if self._id is not None:
                row[self._id] = row[self._id] or name
        super().__init__(update, dict(enumerate(rows, 2)))

    def _value(self, key: str, value: Value) -> Any:
        """Give a value the type that the other records have under this key."""
        model = self._models.get(key, {})
        is_list = isinstance(model.get(key), list)
        if is_list and isinstance(value, str):
            value = [value] if value else []
        place = (model[key], 0) if is_list else (model, key)
        is_number = bool(model) and self._editor.is_number(*place)

        def typed(text: str) -> Any:
            return (
                int(text) if is_number and re.fullmatch("0|-?[1-9][0-9]*", text) else text or None
            )

        return typed(value) if isinstance(value, str) else list(map(typed, value))

    def add(self, after: int, cells: dict[int, Value]) -> None:
        named = {self._keys[column]: value for column, value in sorted(cells.items())}
        record = {
            key: self._value(key, value)
            for key, value in named.items()
            if value or key in self._records[-1]
        }
        if self._id is None:
            self._editor.append(self._body, record)
        else:
            name = named["id"] if "id" in self._records[-1] else record.pop("id")
            self._editor.put(self._body, str(name), record)

    def set(self, line: int, column: int, value: Value) -> None:
        record, key = self._records[line - 2], self._keys[column]
        if isinstance(old := record.get(key), list):
            self._editor.extend(record, key, self._value(key, value[len(old) :]))
        else:
            self._editor.put(record, key, self._value(key, value))

    def add_column(self, key: str) -> int:
        """Return the number of a further key. Unlike a table, a record can always take one."""
        self._keys.append(key)
        return len(self._keys) - 1

    def result(self) -> bytes:
        return self._editor.result()
