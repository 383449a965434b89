"""What each column of a table holds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..table import headers
from ..table.headers import Name
from ..table.rows import Table

STRUCTURES = ("parent", "children", "tree_number", "levels", "path")  # the first one found decides
ROLES = ("id", "label", *STRUCTURES, "synonyms", "definition", "obsolete")


class Level(NamedTuple):
    label: int
    id: int | None = None


@dataclass
class Plan:
    """For each role, the columns that may play it, likeliest first."""

    start: int  # the first row under the header
    header: list[str]
    roles: dict[str, list[int]]
    levels: list[Level] = field(default_factory=list)
    given: frozenset[str] = frozenset()  # the roles that columns= set

    def __getitem__(self, role: str) -> list[int]:
        return self.roles.get(role, [])

    @property
    def structure(self) -> str:
        return next((role for role in STRUCTURES if self[role]), "")

    def name(self, column: int) -> Name:
        return headers.parse(self.header[column] if column < len(self.header) else "")

    def title(self, column: int) -> str | int:
        return (self.header[column] if column < len(self.header) else "") or column


def sample_columns(table: Table, start: int) -> list[list[str]]:
    rows = [row.cells for row in table.sample[start:] if not row.comment]
    width = min(max(map(len, rows), default=0), 1000)
    return [[cells[at] if at < len(cells) else "" for cells in rows] for at in range(width)]
