"""A table's cells by column, and which of those have been put to use."""

from collections.abc import Collection
from itertools import compress

from ..files import FileError
from ..table import lists
from ..table.rows import Table
from .plans import Plan


class Sheet:
    def __init__(self, table: Table, plan: Plan) -> None:
        self.source, self.plan = table.source, plan
        width = max((len(row.cells) for row in table.sample), default=0)
        self.lines, self.cells = table.columns(plan.start, width, headed=bool(plan.header))
        self.used: set[int] = set()

    def take(self, role: str) -> list[str]:
        """The likeliest column that is still free and holds something. With none, no cells."""
        free = (c for c in self.plan[role] if c not in self.used and any(self.cells[c]))
        column = next(free, None)
        return [] if column is None else self.column(column, ids=role == "id")

    def column(self, column: int, *, ids: bool = False) -> list[str]:
        self.used.add(column)
        return lists.singles(lists.whole(self.cells[column]) if ids else self.cells[column])

    def drop(self, rows: Collection[int]) -> None:
        if rows:
            kept = [row not in rows for row in range(len(self.lines))]
            self.lines = list(compress(self.lines, kept))
            self.cells = {c: list(compress(cells, kept)) for c, cells in self.cells.items()}

    def require(self, cells: list[str], what: str) -> None:
        if len(cells) < len(self.lines) or not all(cells):
            line = self.lines[cells.index("") if cells else 0]
            raise FileError(self.source, f"this row has no {what}: fill it in, or delete it", line)
