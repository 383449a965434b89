"""Which columns hold what, where no header tells."""

import re
from itertools import pairwise

from ...support.messages import preview, printable, quoted, warn
from ..files import FileError
from ..table.lists import BLANKS
from ..table.rows import Table, is_number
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
    if len(used) in (2, 3) and (found := _by_numbers(cells, used) or _by_ids(cells, used)):
        plan.roles = found
        if plan["parent"] and table.named and start:
            plan.header = table.sample[start - 1].cells
            _warn_of_parents(table, plan)
        numbers = cells[plan["tree_number"][0]] if plan["tree_number"] else ["0"]
        if not re.search(r"\d", numbers[0]) and len(numbers[0]) > 1:
            _take_header(table, plan)
        return plan
    if len(used) == 3 and not table.named and (found := _by_ids([c[1:] for c in cells], used)):
        plan.roles = found
        _take_header(table, plan)
        _warn_of_parents(table, plan)
        return plan
    for column in (used[0], used[-1]) if len(used) > 1 else ():
        if "id" not in plan.roles and _are_ids(cells[column]):
            plan.roles["id"] = [column]
            used.remove(column)
    if len(used) == 1 and (plan["id"] or not table.delimiter) and paths.mark_of(cells[used[0]]):
        plan.roles["path"] = used
    elif len(used) > 1 and _are_levels([cells[column] for column in used]):
        plan.roles["levels"], plan.levels = used, list(map(Level, used))
    elif len(used) > 2 and any(_fan_out([cells[c][at:] for c in used]) for at in (0, 1)):
        plan.roles["levels"], plan.levels = used, list(map(Level, used))
        first = [cells[column][0] for column in used]
        if not (table.named and start) and all(first) and first[0] not in cells[used[0]][1:]:
            line = _take_header(table, plan)
            warn(
                f"{printable(table.source)}, line {line}: {preview(first)} was taken for the "
                "header of level columns: if it is a path, put level 1, level 2, ... above it"
            )
    return plan if plan.structure else None


def _warn_of_parents(table: Table, plan: Plan) -> None:
    warn(
        f"{printable(table.source)}: {quoted(plan.title(plan['parent'][0]))} was taken for the "
        "parents, as its cells are ids: if that is right, head it parent or say so with columns="
    )


def _take_header(table: Table, plan: Plan) -> int:
    """Makes a header of the first row, and gives its line."""
    at = next(at for at, row in enumerate(table.sample) if at >= plan.start and not row.comment)
    plan.start, plan.header = at + 1, table.sample[at].cells
    return table.sample[at].line


def _by_numbers(cells: list[list[str]], used: list[int]) -> dict[str, list[int]]:
    """Tree numbers and labels, with or without ids."""
    numbers = [
        c for c in used if paths.are_tree_numbers(cells[c][1:]) or paths.are_tree_numbers(cells[c])
    ]
    ids = [c for c in used if c not in numbers and len(used) > 2 and _are_ids(cells[c])]
    labels = [c for c in used if c not in numbers + ids and not is_number(cells[c][0])]
    clear = len(numbers) == len(labels) == len(used) - len(ids) - 1 == 1
    return {"tree_number": numbers, "id": ids, "label": labels} if clear else {}


def _by_ids(cells: list[list[str]], used: list[int]) -> dict[str, list[int]]:
    """Ids, and then labels and parents, each of which is one of those ids."""
    ids = cells[used[0]]
    if len(used) == 3 and _are_ids(ids):
        for parent, label in (used[1:], used[:0:-1]):
            named = set(cells[parent]) - {"", "0", "-1", *BLANKS}
            worded = not any(map(is_number, cells[label])) and not _are_ids(cells[label])
            # Depths and sort orders are small numbers too, but leave out none and no cell.
            counted = set(map(str, range(1, len(named) + 1))) == set(cells[parent]) - {"0"}
            if (
                named
                and not counted
                and named <= set(ids)
                and worded
                and 2 * len(set(cells[label])) > len(ids) > len(named)
            ):
                return {"id": used[:1], "parent": [parent], "label": [label]}
    return {}


def _fan_out(columns: list[list[str]]) -> bool:
    """Rows share their first two cells, as no lexicon's do, and each column divides the last."""
    for left, right in pairwise(columns):
        pairs = {pair for pair in zip(left, right, strict=True) if pair[1]}
        above, below = ({pair[side] for pair in pairs} for side in (0, 1))
        if (
            "" in above
            or all(map(is_number, below))
            or not len(above) <= len(below) >= len(pairs) / 1.5
        ):
            return False
    deep = [row for row in set(zip(*columns[:3], strict=True)) if row[2]]
    return len({row[:2] for row in deep}) < 0.8 * len(deep)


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
