"""A table's cells by column, with a record of what each column was used for."""

from collections.abc import Collection
from itertools import compress

from ..files import FileError
from ..table import values
from ..table.rows import NO_HEADER, Table
from .mapping import ColumnMapping


class Sheet:
    """The whole of a table under its header."""

    def __init__(self, table: Table, mapping: ColumnMapping) -> None:
        self.table, self.source, self.mapping = table, table.source, mapping
        self.header = table.sample[mapping.start - 1] if mapping.header else NO_HEADER
        self.lines, self.cells = table.columns(mapping.start, self.header)
        self.used: dict[str, list[int]] = {}

    def is_used(self, column: int) -> bool:
        """Return whether a column has been given a role."""
        return any(column in columns for columns in self.used.values())

    def take(self, role: str, source_role: str = "") -> list[str]:
        """Use the likeliest free column that has cells, or return an empty list."""
        for column in self.mapping[source_role or role]:
            if not self.is_used(column) and any(self.cells[column]):
                return self.column(column, role)
        return []

    def column(self, column: int, role: str) -> list[str]:
        """Use a column that has one value in each cell."""
        cells = self.use(column, role)
        return values.from_cells(values.restore_ints(cells) if "id" in role else cells)

    def use(self, column: int, role: str) -> list[str]:
        """Use a column, and return its cells as they are."""
        self.used.setdefault(role, []).append(column)
        self.table.check(self.cells[column], self.lines, self.mapping.title(column) or column)
        return self.cells[column]

    def drop(self, rows: Collection[int]) -> None:
        """Remove rows."""
        if rows:
            kept = [row not in rows for row in range(len(self.lines))]
            self.lines = list(compress(self.lines, kept))
            self.cells = [list(compress(cells, kept)) for cells in self.cells]

    def require(self, cells: list[str], what: str) -> None:
        """Raise a FileError unless every row has one of these cells."""
        if len(cells) < len(self.lines) or not all(cells):
            line = self.lines[cells.index("") if cells else 0]
            raise FileError(self.source, f"this row has no {what}: fill it in, or delete it", line)
