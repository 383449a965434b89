"""Level columns, which spell out a path from left to right."""

from collections.abc import Sequence
from itertools import compress, pairwise

from ..._texts import join_rows
from ...support.messages import printable, quoted, warn
from ..files import FileError
from ..hierarchy import Draft, note
from ..table.lists import BLANKS
from . import paths
from .paths import JOINT, STEP
from .sheet import Sheet


def read(sheet: Sheet) -> tuple[Draft, Sequence[int]]:
    plan, blanks = sheet.plan, _clear_blanks(sheet)
    fill_down(sheet)
    columns = [sheet.column(level.label) for level in plan.levels]
    _check_direction(sheet, columns)
    ids, leaves = sheet.take("id"), sheet.take("label")
    mark = STEP if any(">" in "".join(cells) for cells in [*columns, leaves]) else JOINT
    found = join_rows(_own_steps(columns) if mark == STEP else columns, mark)
    if leaves:
        repeats = plan.name(plan["label"][0]).kind == "label"  # a name may be the last level's
        found = [
            path
            if not leaf or (repeats and leaf == paths.last_step(path, mark))
            else path + mark * bool(path) + leaf
            for path, leaf in zip(found, leaves, strict=True)
        ]
    sheet.require(found, "level")
    draft, places = paths.draft(sheet.source, "level columns", found, mark, sheet.lines, ids)
    if any(level.id is not None for level in plan.levels):
        _adopt_ids(sheet, draft, columns)
    if len(columns) == 2 and not (leaves or ids) and plan.name(plan["levels"][0]).kind != "level":
        paths.join_chains(draft)
    draft.notes += note("cells taken for empty", blanks)
    return draft, places


def _clear_blanks(sheet: Sheet) -> list[str]:
    found: list[str] = []
    for column in sheet.plan["levels"][1:]:
        if not BLANKS.isdisjoint(cells := sheet.cells[column]):
            found += filter(BLANKS.__contains__, cells)
            cells[:] = ["" if cell in BLANKS else cell for cell in cells]
    return found


def fill_down(sheet: Sheet) -> None:
    """Blank cells on the left of a row's first repeat the row above."""
    plan = sheet.plan
    columns = [sheet.cells[level.label] for level in plan.levels]
    leaves = sheet.cells[plan["label"][0]] if plan["label"] else []
    blank = [] if all(columns[0]) else [row for row, cell in enumerate(columns[0]) if not cell]
    for row in blank:
        first = next((at for at, cells in enumerate(columns) if cells[row]), len(columns))
        if first == len(columns) and not (leaves and leaves[row]):
            continue
        if row == 0 and first < len(columns):
            problem = f"nothing stands above {quoted(columns[first][0])}: fill in its first level"
            raise FileError(sheet.source, problem, sheet.lines[0])
        for cells in columns[: first if row else 0]:
            cells[row] = cells[row - 1]
    for left, cells, right in zip(columns, columns[1:], columns[2:], strict=False):
        for row in range(1, 0 if all(compress(cells, right)) else len(cells)):
            if not cells[row] and right[row] and cells[row - 1] and left[row] == left[row - 1]:
                warn(
                    f"{printable(sheet.source)}, line {sheet.lines[row]}: a level is blank, so "
                    f"{quoted(right[row])} was put directly under {quoted(left[row])}: if it "
                    f"belongs under {quoted(cells[row - 1])}, fill that in"
                )
                return


def _own_steps(columns: list[list[str]]) -> list[list[str]]:
    """A search index repeats the whole path in each level."""
    return columns[:1] + [
        [cell.removeprefix(left + JOINT) for left, cell in zip(above, cells, strict=True)]
        for above, cells in pairwise(columns)
    ]


def _check_direction(sheet: Sheet, columns: list[list[str]]) -> None:
    """Many things on the left and few on the right are no tree with its root on the left."""
    names = [sheet.plan.name(level.label) for level in sheet.plan.levels]
    if len(names) < 2 or names[-1].kind in ("level", "sublevel"):
        return
    both = {pair for pair in zip(columns[0][:1000], columns[-1], strict=False) if all(pair)}
    left, right = ({pair[side] for pair in both} for side in (0, 1))
    if len(left) == len(both) > 3 and len(left) > 1.5 * len(right):
        first, last = (quoted(sheet.plan.title(sheet.plan.levels[at].label)) for at in (0, -1))
        problem = f"{first} seems more specific than {last}: list the levels in columns=, general "
        raise FileError(sheet.source, problem + "first, or give each column its role there")


def _adopt_ids(sheet: Sheet, draft: Draft, columns: list[list[str]]) -> None:
    """The levels' own codes are the ids, unless each level counts from 1."""
    codes: dict[str, str] = {}
    for depth, level in enumerate(sheet.plan.levels):
        if level.id is not None:
            rows = zip(sheet.column(level.id, ids=True), *columns[: depth + 1], strict=True)
            for code, *steps in dict.fromkeys(rows):
                if code and steps[-1]:
                    codes.setdefault(JOINT.join(filter(None, steps)), code)
    ids = list(map(codes.get, draft.ids, draft.ids))
    if len(set(ids)) < len(set(draft.ids)):
        draft.notes += note("codes that repeat, so paths are the ids", list(codes.values()))
        return
    draft.ids = ids
    draft.parents.texts[:] = map(codes.get, draft.parents.texts, draft.parents.texts)
