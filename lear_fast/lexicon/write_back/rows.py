"""The cells that place a new concept, in each layout of a table.

Each function assigns the ids, and then yields the line to write below, the concept, the parent
that the row states, and the cells. The caller adds the id, the label and the other texts.
"""

import re
from collections.abc import Iterator

from ...io.table import schemas, values
from ..concept import Concept
from .codes import Codes
from .grids import Grid, RecordGrid, Value
from .update import Update

Cells = dict[int, Value]
Rows = Iterator[tuple[int, Concept, str | None, Cells]]


def with_parents(update: Update, grid: Grid) -> Rows:
    _assign_linked_ids(update, grid)
    links, line, is_pairs = (
        grid.columns["parent"],
        grid.layout.last_line,
        update.builder.layout == "pairs",
    )
    root = next((name for name, concept in update.tree.items() if not concept.parents), None)
    null = grid.cell(grid.lines[root], links[0]) if root and not is_pairs else ""
    names_itself = root is not None and null == _reference(update, grid, root)
    is_plural = bool(grid.layout.header) and schemas.is_plural(grid.layout.header[links[0]])
    has_lists = is_plural or grid.separator(links[0]) or isinstance(grid, RecordGrid)
    for concept in update.concepts:
        own = _reference(update, grid, concept.id)
        cells, names = (
            grid.by_role(parent_key=own),
            [_reference(update, grid, p) for p in concept.parents],
        )
        if not names:
            # In pairs, a root is already named by its children's rows.
            is_implied = is_pairs and update.result.children(concept)
            if not is_implied or concept.synonyms or concept.definition:
                yield line, concept, None, cells | {links[0]: own if names_itself else null}
        elif len(names) > len(links) and has_lists:
            yield line, concept, concept.parents[0], cells | {links[0]: names}
        else:
            for at in range(0, len(names), len(links)):
                cells |= dict(zip(links, names[at:] + [""] * len(links), strict=False))
                label = grid.by_role(parent_label=update.result[concept.parents[at]].label)
                yield line, concept, concept.parents[at], cells | label


def with_children(update: Update, grid: Grid) -> Rows:
    _assign_linked_ids(update, grid)
    link, line = grid.columns["children"][0], grid.layout.last_line
    children: dict[str, list[str]] = {}
    for concept in update.concepts:
        for name in concept.parents:
            children.setdefault(name, []).append(_reference(update, grid, concept.id))
    id_column = (grid.first("id") + grid.first("label"))[0]
    for name in filter(update.tree.__contains__, children):
        if grid.cell(grid.lines[name], id_column) == name:
            grid.extend(name, link, children[name])
        else:  # so far it is only named as a child
            yield line, update.tree[name], None, {link: children[name]}
    for concept in update.concepts:
        cells = grid.by_role(parent_key=_reference(update, grid, concept.id))
        yield (
            line,
            concept,
            (*concept.parents, None)[0],
            cells | {link: children.get(concept.id, [])},
        )


def _assign_linked_ids(update: Update, grid: Grid) -> None:
    has_ids = "id" in grid.columns and "label" in grid.columns
    update.assign_ids(update.next_id if has_ids else lambda c: c.label, keeps_ids=has_ids)


def _reference(update: Update, grid: Grid, name: str) -> str:
    """Return what other rows call a concept: its id, its label, or another of its cells."""
    key = grid.first("parent_key")
    if key and key == grid.first("label"):
        return update.result[name].label
    is_other = key and key != grid.first("id") and name in update.tree
    return grid.cell(grid.lines[name], key[0]) if is_other else name


def with_codes(update: Update, grid: Grid) -> Rows:
    columns = grid.first("tree_number") or grid.columns["level_ids"]

    def code_of(name: str) -> str:
        cells = (grid.cell(grid.lines[name], column) for column in reversed(columns))
        return values.split(next(filter(None, cells), name))[0].rstrip(".")

    codes = Codes(update, ((name, code_of(name)) for name in update.tree))
    are_ids = "id" not in grid.columns and not update.has_label_ids
    if are_ids or "id" in grid.columns:
        update.assign_ids(codes.assign if are_ids else update.next_id)
    else:
        update.assign_ids(lambda concept: concept.label, keeps_ids=False)
    made = {}
    for concept in update.concepts:
        for parent in concept.parents or [None]:
            code = concept.id if are_ids else codes.add(concept, parent or "")
            made[concept.id, parent] = codes.of[concept.id] = code
    repeats = not grid.keeps_order or all(grid.column(columns[0]))
    for line, concept, parent in update.by_position():
        above = [] if "tree_number" in grid.columns else update.result.ancestors(concept)[::-1]
        steps = [*(codes.of[name] if repeats else "" for name in above), made[concept.id, parent]]
        yield line, concept, parent, _by_level(update, concept, columns, steps)


def with_levels(update: Update, grid: Grid) -> Rows:
    columns = grid.columns["levels"]
    has_items = _assign_path_ids(update, grid, columns)
    has_blanks = grid.keeps_order and not all(grid.column(columns[0]))
    for line, concept, parent in update.by_position():
        labels = list(update.path_through(concept, parent))
        is_leaf = parent and not update.result.children(concept)
        is_item = has_items and is_leaf and len(labels) >= len(columns)
        depth = len(labels) - bool(is_item)
        blanks = [""] * (depth - 1 if has_blanks and not is_item else 0)
        cells = _by_level(update, concept, columns, blanks + labels[len(blanks) : depth])
        if not update.has_path_ids:
            ids = (
                [*update.result.ancestors(parent)[::-1], parent, concept.id]
                if parent
                else [concept.id]
            )
            cells |= zip(
                grid.columns.get("level_ids", ()), blanks + ids[len(blanks) : depth], strict=False
            )
        yield (
            line,
            concept,
            parent,
            cells | (grid.by_role(label="") if has_items and not is_item else {}),
        )


def with_paths(update: Update, grid: Grid) -> Rows:
    column = (grid.first("path") + grid.first("parent"))[0]
    has_items = _assign_path_ids(update, grid, [column])
    mark = grid.layout.separator.strip() or ">"
    spaced = re.search(rf" *{re.escape(mark)} *", "\n".join(grid.column(column)))
    for line, concept, parent in update.by_position():
        labels = list(update.path_through(concept, parent)[: -1 if has_items else None])
        path = labels if mark == "[" else (spaced[0] if spaced else " > ").join(labels)
        yield line, concept, parent, {column: path}


def _assign_path_ids(update: Update, grid: Grid, columns: list[int]) -> bool:
    """Assign ids, and return whether the label column holds a further step below the path."""
    tree, line = update.tree, grid.layout.last_line
    if update.has_path_ids:
        update.assign_ids(update.path_id, keeps_ids=False)
    elif "id" not in grid.columns and all(n.startswith(p) for n in tree for p in tree[n].parents):
        update.assign_ids(Codes(update, zip(tree, tree, strict=True)).assign)
    else:
        update.assign_ids(update.next_id)
    path = "".join(grid.cell(line, column) for column in columns).rstrip("]\"'")
    labels = [grid.cell(line, column) for column in grid.first("label")]
    return any(not label or not path.endswith(label) for label in labels)


def _by_level(update: Update, concept: Concept, columns: list[int], steps: list[str]) -> Cells:
    if len(steps) > len(columns):
        problem = f"it would be on level {len(steps)}, and the table has {len(columns)}"
        raise update.error(concept, f"{problem}: add an empty column for that level")
    return dict(zip(columns, steps, strict=False))
