"""Additions to a table, as rows in its own layout."""

import re
from collections.abc import Callable, Iterator

from ...io.table import schemas, values
from ..concept import Concept
from .codes import Codes
from .grids import Grid, RecordGrid, Value
from .update import Update

Cells = dict[int, Value]

_SAMPLE = 500  # rows from which the contents of an unread column are inferred


class TableWriter:
    def __init__(self, update: Update, grid: Grid, language: str) -> None:
        self.update, self.grid, self.language = update, grid, language.lower()[:2]
        self.columns = {role: found for role, found in grid.layout.columns.items() if found}
        builder = update.builder
        self.lines = dict(zip(builder.ids[::-1], (builder.lines or [])[::-1], strict=False))
        self.derived = self._derived_columns()
        self.synonyms, self.definition = map(self._text_column, ("synonyms", "definition"))

    def write(self) -> bytes:
        update, layout = self.update, self.update.builder.layout
        is_linked = layout == "pairs" or layout.startswith("ids and")
        is_coded = "tree_number" in self.columns or "codes" in layout
        has_ids = "id" in self.columns and layout != "codes in level columns"
        update.require(
            "this table",
            parents=is_linked or has_ids or (is_coded and self._has_label_ids()),
            synonyms=self.synonyms is not None,
            definitions=self.definition is not None,
        )
        if is_linked:
            rows = self._linked_rows()
        else:
            rows = self._coded_rows() if is_coded else self._path_rows()
        found, described = list(rows), set()
        for name, texts in update.synonyms.items():
            self._extend(name, self.synonyms or 0, texts)
        for line, concept, parent, cells in found:
            path = update.path_through(concept, parent)
            row: Cells = {column: make(path) for column, make in self.derived.items()}
            row |= self._fill("id", concept.id) | self._fill("label", concept.label) | cells
            if concept.id not in described:
                described.add(concept.id)
                texts = (
                    (self.synonyms, [*concept.synonyms]),
                    (self.definition, concept.definition),
                )
                row |= {column: value for column, value in texts if value and column is not None}
            self.grid.add(line, row)
        return self.grid.result()

    def _fill(self, role: str, value: Value) -> Cells:
        return dict.fromkeys(self.columns.get(role, [])[:1], value)

    def _has_label_ids(self) -> bool:
        return all(concept.id == concept.label for concept in self.update.tree.values())

    def _extend(self, name: str, column: int, texts: list[str]) -> None:
        """Add values to a cell in an existing concept's row."""
        cell = values.unguard(self.grid.cell(self.lines[name], column))
        old = values.split(cell, self.update.tree) if cell and cell not in values.NULLS else []
        self.grid.set(self.lines[name], column, old + texts)

    def _linked_rows(self) -> Iterator[tuple[int, Concept, str | None, Cells]]:
        """Yield the rows of a table that names each concept's parents or children."""
        update, grid, columns = self.update, self.grid, self.columns
        has_ids = "id" in columns and "label" in columns
        update.assign_ids(update.next_id if has_ids else lambda c: c.label, keeps_ids=has_ids)
        links, key = columns.get("parent") or columns["children"], columns.get("parent_key", [])[:1]
        by_label = bool(key) and key == columns.get("label", [])[:1]

        def reference(name: str) -> str:
            if by_label:
                return update.result[name].label
            is_other = key and key != columns.get("id", [])[:1] and name in update.tree
            return grid.cell(self.lines[name], key[0]) if is_other else name

        children: dict[str, list[str]] = {}
        for concept in update.concepts:
            for name in concept.parents:
                children.setdefault(name, []).append(reference(concept.id))
        is_pairs = update.builder.layout == "pairs"
        root = next((name for name, c in update.tree.items() if not c.parents), None)
        null = grid.cell(self.lines[root], links[0]) if root and not is_pairs else ""
        is_plural = bool(grid.layout.header) and schemas.is_plural(grid.layout.header[links[0]])
        has_lists = is_plural or grid.separator(links[0]) or isinstance(grid, RecordGrid)
        for concept in update.concepts:
            own: Cells = dict.fromkeys(key, reference(concept.id))
            first, line = (*concept.parents, None)[0], grid.layout.last_line
            names = list(map(reference, concept.parents))
            if "children" in columns:
                yield line, concept, first, own | {links[0]: children.get(concept.id, [])}
            elif not names:
                # In pairs, a root with children needs no row. A root may also be its own parent.
                if (
                    not is_pairs
                    or concept.id not in children
                    or concept.synonyms
                    or concept.definition
                ):
                    is_self = root and null == reference(root)
                    yield (
                        line,
                        concept,
                        None,
                        own | {links[0]: reference(concept.id) if is_self else null},
                    )
            elif len(names) > max(len(links), 1) and has_lists:
                yield line, concept, first, own | {links[0]: names}
            else:
                for at in range(0, len(names), len(links)):
                    cells = own | dict(zip(links, names[at:], strict=False))
                    cells |= self._fill("parent_label", update.result[concept.parents[at]].label)
                    yield line, concept, concept.parents[at], cells
        for name in children if "children" in columns else ():
            if name in update.tree:
                self._extend(name, links[0], children[name])

    def _coded_rows(self) -> Iterator[tuple[int, Concept, str | None, Cells]]:
        """Yield the rows of a table in which codes give the parents."""
        update, grid = self.update, self.grid
        steps = self.columns.get("tree_number", [])[:1] or self.columns["level_ids"]

        def code_of(name: str) -> str:
            cells = (grid.cell(self.lines[name], column) for column in reversed(steps))
            return values.split(next(filter(None, cells), name))[0].rstrip(".")

        codes = Codes(update, ((name, code_of(name)) for name in update.tree))
        are_ids = "id" not in self.columns and not self._has_label_ids()
        if are_ids:
            update.assign_ids(codes.assign)
        elif "id" in self.columns:
            update.assign_ids(update.next_id)
        else:
            update.assign_ids(lambda concept: concept.label, keeps_ids=False)
        made = {}
        for concept in update.concepts:
            for parent in concept.parents or [None]:
                code = concept.id if are_ids else codes.add(concept, parent or "")
                made[concept.id, parent] = codes.of[concept.id] = code
        repeats = not grid.keeps_order or all(grid.column(steps[0]))
        for line, concept, parent in update.by_position():
            cells: Cells = {steps[0]: made[concept.id, parent]}
            if "tree_number" not in self.columns:  # a column for each level
                above = update.result.ancestors(concept)[::-1]
                self._check_depth(concept, len(above) + 1, len(steps))
                cells = dict(
                    zip(steps, map(codes.of.__getitem__, above if repeats else ()), strict=False)
                )
                cells[steps[len(above)]] = made[concept.id, parent]
            yield line, concept, parent, cells

    def _path_rows(self) -> Iterator[tuple[int, Concept, str | None, Cells]]:
        """Yield the rows of a table that spells out paths, in one cell or in level columns."""
        update, grid, columns = self.update, self.grid, self.columns
        tree = update.tree
        if update.has_path_ids:
            update.assign_ids(update.path_id, keeps_ids=False)
        elif "id" not in columns and all(n.startswith(p) for n in tree for p in tree[n].parents):
            update.assign_ids(Codes(update, zip(tree, tree, strict=True)).assign)
        else:
            update.assign_ids(update.next_id)
        spelled = columns.get("levels") or columns.get("path") or columns["parent"]
        # The label column either repeats the last step, or holds a further concept under it.
        last = [grid.cell(grid.layout.last_line, column) for column in spelled]
        label = grid.cell(grid.layout.last_line, columns["label"][0]) if "label" in columns else ""
        has_items = "label" in columns and not (
            label and "".join(last).rstrip("]\"'").endswith(label)
        )
        has_blanks = grid.keeps_order and "levels" in columns and not all(grid.column(spelled[0]))
        cells_of_paths = "\n".join(grid.column(spelled[0]))
        found = re.search(rf" *{re.escape(grid.layout.separator.strip() or '>')} *", cells_of_paths)
        parents = {parent for concept in update.concepts for parent in concept.parents}
        for line, concept, parent in update.by_position():
            path = [*update.path_through(concept, parent)]
            fits = "levels" in columns and (
                concept.id in parents or len(path) < len(spelled) or not parent
            )
            is_item = has_items and not fits
            path = path[:-1] if is_item else path
            cells: Cells = self._fill("label", "") if has_items and not is_item else {}
            if "levels" in columns:
                self._check_depth(concept, len(path), len(spelled))
                first = len(path) - 1 if has_blanks and not is_item else 0
                cells |= dict(zip(spelled[first:], path[first:], strict=False))
                ids = [
                    *(update.result.ancestors(parent)[::-1] if parent else ()),
                    parent,
                    concept.id,
                ]
                coded = (
                    [name for name in ids if name][first : len(path)]
                    if not update.has_path_ids
                    else []
                )
                cells |= dict(zip(columns.get("level_ids", [])[first:], coded, strict=False))
            elif grid.layout.separator == "[":
                cells[spelled[0]] = path
            else:
                cells[spelled[0]] = (found[0] if found else " > ").join(path)
            yield line, concept, parent, cells

    def _check_depth(self, concept: Concept, depth: int, levels: int) -> None:
        if depth > levels:
            problem = f"it would be on level {depth}, and the table has {levels}: add a column"
            raise self.update.error(concept, problem)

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
