"""Additions to a table, as rows in its own layout."""

from collections.abc import Callable

from ...io.table import schemas
from ...support.messages import preview
from . import rows
from .grids import Grid, RecordGrid
from .update import Update

_SAMPLE = 500  # rows from which the contents of an unread column are inferred


class TableWriter:
    def __init__(self, update: Update, grid: Grid, language: str) -> None:
        self.update, self.grid, self.language = update, grid, language.lower()[:2]
        self.columns, self.lines = grid.columns, grid.lines
        self.derived = self._derived_columns()
        self.synonyms, self.definition = map(self._text_column, ("synonyms", "definition"))

    def write(self) -> bytes:
        update, grid, layout = self.update, self.grid, self.update.builder.layout
        if layout == "pairs" or layout.startswith("ids and"):
            make_rows = rows.with_children if "children" in self.columns else rows.with_parents
            has_parents = True
        elif "tree_number" in self.columns:
            make_rows, has_parents = rows.with_codes, "id" in self.columns or update.has_label_ids
        elif layout == "codes in level columns":
            make_rows, has_parents = rows.with_codes, False
        else:
            make_rows = rows.with_levels if "levels" in self.columns else rows.with_paths
            has_parents = "id" in self.columns
        update.require(
            "this table",
            parents=has_parents,
            synonyms=self.synonyms is not None,
            definitions=self.definition is not None,
        )
        described, repeated = set(), []
        for line, concept, parent, cells in make_rows(update, grid):
            path = update.path_through(concept, parent)
            row: rows.Cells = {column: make(path) for column, make in self.derived.items()}
            row |= grid.by_role(id=concept.id, label=concept.label) | cells
            if concept.id not in described:  # a row for a further parent does not repeat these
                described.add(concept.id)
                if self.synonyms is not None and concept.synonyms:
                    row[self.synonyms] = list(concept.synonyms)
                if self.definition is not None and concept.definition:
                    row[self.definition] = concept.definition
            elif "id" in self.columns and "label" in self.columns:
                repeated.append(concept.label)
            grid.add(line, row)
        for name, texts in update.synonyms.items():
            assert self.synonyms is not None  # checked by `require`
            grid.extend(name, self.synonyms, texts)
        update.warn_of_repeated_ids(repeated)
        if grid.escaped:
            update.warn(
                "some texts would be taken for a formula or a list, and are written as "
                + preview(grid.escaped, 3)
            )
        return grid.result()

    def _text_column(self, role: str) -> int | None:
        """Return the column for synonyms or definitions, even if it is empty so far."""
        names = dict(enumerate(map(schemas.parse, self.grid.layout.header)))
        empty = [c for c in names if names[c].kind == role and not any(self.grid.column(c))]
        found = self.columns.get(role, []) + empty
        ours = [c for c in found if c not in names or names[c].language in ("", self.language)]
        if not ours and not self.columns.get(role) and isinstance(self.grid, RecordGrid):
            return self.grid.add_column(role)
        return (*ours, *self.columns.get(role, []), None)[0]

    def _derived_columns(self) -> dict[int, Callable[[tuple[str, ...]], str]]:
        """Find the other columns that follow from a concept's path, such as "Tier 2" or "Depth"."""
        tree, grid = self.update.tree, self.grid
        names = list(self.lines)[:: len(self.lines) // _SAMPLE + 1]
        sample = {self.lines[name]: tree.path(name) for name in names}
        rules: list[Callable[[tuple[str, ...]], str]] = [" > ".join, "/".join, " / ".join]
        rules += [lambda path: str(len(path)), lambda path: str(len(path) - 1)]
        for at in (*range(max(map(len, sample.values()), default=0))[:20], -2):
            rules.append(lambda path, at=at: "".join(path[at : at + 1]))  # type: ignore[misc]
        used = {c for role, found in self.columns.items() if role != "levels" for c in found}
        derived = {}
        for column in set(range(len(grid.layout.header))) - used:
            is_level = column in self.columns.get("levels", ()) and "parent" not in self.columns
            for rule in () if is_level else rules:
                pairs = [(grid.cell(line, column), rule(path)) for line, path in sample.items()]
                same = [cell == made for cell, made in pairs if cell or made]
                if len(same) > 1 and sum(same) >= 0.9 * len(same):  # published files have slips
                    derived[column] = rule
                    break
        return derived
