"""Which columns hold what, where no header tells."""

import re

from ...support.wording import preview, printable, quoted, warn
from ..streams import FileError
from ..tables.rows import Table, is_number
from . import paths
from .plans import Level, Plan, sample_columns

_ASK = (
    "name its columns (id, parent, label; child, parent; level 1, level 2; path), or say what "
    "they hold with columns="
)


def find(table: Table) -> Plan | None:
    """Without a header, only cells that can be nothing else are read."""
    rows = [at for at, row in enumerate(table.sample) if not row.comment]
    if not rows or table.delimiter == " ":
        return None
    start = int(table.named and not _is_data(table))
    start = _under_titles(table, start)
    cells = sample_columns(table, start)
    used = [column for column, texts in enumerate(cells) if any(texts)]
    plan = Plan(start, [], {})
    if len(used) == 2:
        for number, label in (used, used[::-1]):
            if paths.are_tree_numbers(cells[number]) and not is_number(cells[label][0]):
                plan.roles = {"tree_number": [number], "label": [label]}
                return plan if not paths.are_tree_numbers(cells[label]) else None
    for column in (used[0], used[-1]) if len(used) > 1 else ():
        if "id" not in plan.roles and _are_ids(cells[column]):
            plan.roles["id"] = [column]
            used.remove(column)
    if len(used) == 1 and (plan["id"] or not table.delimiter) and paths.mark_of(cells[used[0]]):
        plan.roles["path"] = used
    elif len(used) > 1 and _are_levels([cells[column] for column in used]):
        plan.roles["levels"], plan.levels = used, list(map(Level, used))
    return plan if plan.structure else None


def _is_data(table: Table) -> bool:
    """pandas makes a header of the first row, whatever it holds."""
    first, below = table.sample[0].cells, sample_columns(table, 1)
    return any(
        paths.JOINT in cell or any(text == cell or text.startswith(cell + " >") for text in texts)
        for cell, texts in zip(first, below, strict=False)
        if cell
    )


def _under_titles(table: Table, start: int) -> int:
    """Past a lone cell that an empty row sets apart from rows with more."""
    top = table.sample[start : start + 4]
    for at, row in enumerate(top[1:], 1):
        if top[at - 1].filled > 1:
            break
        if row.line > top[at - 1].line + 1 and row.filled > 1 and row.cells[0] != top[0].cells[0]:
            return start + at * bool(row.cells[0])
    return start


def _are_ids(cells: list[str]) -> bool:
    plain = all(cell and " " not in cell for cell in cells)
    digits = sum(re.search(r"\d", cell) is not None for cell in cells)
    return plain and min(digits, len(set(cells))) > 0.8 * len(cells)


def _are_levels(columns: list[list[str]]) -> bool:
    """A staircase of lone cells, or rows that each extend an earlier one."""
    rows = list(zip(*columns, strict=True))
    if all(sum(map(bool, row)) == 1 for row in rows):
        return bool(rows[0][0])
    whole = {tuple(filter(None, row)) for row in rows}
    longer = [row for row in whole if len(row) > 1]
    return max(map(len, whole)) > 2 and all(row[:-1] in whole for row in longer)


def pair_plan(table: Table) -> Plan:
    """Two columns with no header are (specific, general), unless the cells speak against it."""
    start = int(table.named)
    cells = sample_columns(table, start)
    used = [column for column, texts in enumerate(cells) if any(texts)]
    first = next((row for row in table.sample if not row.comment), None)
    if first is None:
        raise FileError(table.source, "it holds no concepts: is this the right file?")
    if len(used) == 2:
        below, above = (cells[column] for column in used)
        fan = len(set(below)) >= len(set(above)) and all(below) and 2 * above.count("") < len(above)
        # Names and codes side by side are no pairs, and neither is a list of two-word labels.
        chained = not set(below).isdisjoint(above)
        numbers = [is_number(column[-1]) for column in (below, above)]
        plain = table.delimiter != " " and len(set(above)) < len(above)
        if fan and (chained or plain) and numbers[0] == numbers[1]:
            words = [*below[1:], *above[1:]]
            if not start and below[0] not in words and above[0] not in words:
                warn(
                    f"{printable(table.source)}, line {first.line}: {quoted(below[0])} was put "
                    f"under {quoted(above[0])}: if that is a header, rename it child, parent"
                )
            plan = Plan(
                start, first.cells if start else [], {"label": used[:1], "parent": used[1:]}
            )
            table.notes.append(
                "no header tells the direction: the first column is the specific one"
            )
            return plan
    problem = f"the layout is unclear from {preview(first.cells, 8)}"
    raise FileError(table.source, f"{problem}: {_ASK}", first.line)
