"""A table's concepts, once it is known what its columns hold."""

import re
from collections.abc import Sequence
from itertools import filterfalse

from ..hierarchy import Draft, note
from ..table import lists
from ..table.rows import Table
from . import doubts, levels, parents, paths
from .plans import Plan
from .sheet import Sheet

_YES = {"true", "t", "yes", "y", "1", "1.0", "x", "wahr", "vrai"}
_GONE = re.compile(r"obsolete|deprecated|retired|withdrawn|deleted", re.I)
_NO_LEVEL = {"", *lists.BLANKS}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def read(table: Table, plan: Plan, *, by_label: bool = False) -> Draft:
    """`by_label` says that only the labels will be used, so namesakes need not be told apart."""
    sheet = Sheet(table, plan)
    obsolete = _drop_obsolete(sheet)
    places: Sequence[int] = range(len(sheet.lines))
    if plan.structure in ("parent", "children") and not parents.are_paths(sheet):
        _label_by_levels(sheet)
        draft = parents.read(sheet, by_label)
        doubts.warn_of_relations(sheet.source, plan.header, sheet.cells.values())
        draft.obsolete = {cell for row in obsolete for cell in row}
    elif plan.structure == "tree_number":
        draft = _by_numbers(sheet)
    elif plan.structure == "levels":
        draft, places = levels.read(sheet)
    else:
        draft, places = _by_paths(sheet)
    count = len(draft.ids)
    sheet.used.update(plan["synonyms"])
    draft.synonyms = lists.listing(
        [paths.spread(sheet.cells[column], places, count) for column in plan["synonyms"]]
    )
    doubts.warn_of_commas(sheet, draft)
    if definitions := sheet.take("definition"):
        draft.definitions = paths.spread(definitions, places, count)
    titles = [
        row.cells[0] or row.cells[-1] for row in table.sample[: plan.start - bool(plan.header)]
    ]
    draft.notes[:0] = [
        *table.notes,
        *note("title rows skipped", titles),
        *note("obsolete, and left out", [row[0] for row in obsolete]),
        *doubts.unused(sheet),
    ]
    return draft


def is_obsolete(cell: str, *, flag: bool) -> bool:
    """A status says so in words. A `flag` may just be set, or hold the date."""
    return bool(_GONE.match(cell) or (flag and (cell.lower() in _YES or _DATE.match(cell))))


def _drop_obsolete(sheet: Sheet) -> list[list[str]]:
    """The labels and ids of those rows."""
    plan = sheet.plan
    gone: set[int] = set()
    for column in plan["obsolete"]:
        flag = "status" not in plan.name(column).stem or "obsolete" in plan.given
        marks = {cell for cell in set(sheet.cells[column]) if is_obsolete(cell, flag=flag)}
        gone.update(row for row, cell in enumerate(sheet.cells[column]) if cell in marks)
        sheet.used.update([column] * (flag or bool(marks)))
    naming = [*plan["label"][:1], *plan["id"][:1]] or plan[plan.structure][-1:]
    found = [[sheet.cells[column][row] for column in naming] for row in sorted(gone)]
    if plan.structure == "levels" and gone:
        levels.fill_down(sheet)  # the rows below may lean on one that goes
    sheet.drop(gone)
    return found


def _label_by_levels(sheet: Sheet) -> None:
    """Where ids and parents have no names beside them, a row's last level is its name."""
    plan = sheet.plan
    tiers = [column for column in sheet.cells if plan.name(column).kind == "level"]
    tiers = [column for column in tiers if plan.name(column).form != "id"]
    if len(tiers) > 1 and plan["id"] and not any(any(sheet.cells[c]) for c in plan["label"]):
        tiers.sort(key=lambda column: plan.name(column).number or 0, reverse=True)
        rows = zip(*map(sheet.column, tiers), strict=True)
        sheet.cells[tiers[0]] = [next(filterfalse(_NO_LEVEL.__contains__, r), "") for r in rows]
        plan.roles["label"], plan.given = tiers[:1], plan.given | {"label"}


def _by_numbers(sheet: Sheet) -> Draft:
    plan, column = sheet.plan, sheet.plan["tree_number"][0]
    numbers = sheet.take("tree_number")
    ids, labels = sheet.take("id"), sheet.take("label") or sheet.take("definition")
    # MeSH lists a heading once for each number. In a numbered outline, namesakes are two.
    headings = plan.name(column).kind == "tree_number" or (
        not plan.header and all(number[:1].isalpha() for number in numbers)
    )
    ids = ids or (labels if headings and labels else [number.rstrip(".") for number in numbers])
    sheet.require(ids, "id")
    return paths.by_tree_numbers(sheet.source, ids, labels or ids, numbers, sheet.lines)


def _by_paths(sheet: Sheet) -> tuple[Draft, Sequence[int]]:
    role = sheet.plan.structure
    cells = sheet.take(role)
    found, mark = paths.tidied(cells, paths.mark_of(cells[:1000], sure=True))
    ids, labels = sheet.take("id"), sheet.take("label")
    own = bool(labels) and role == "path" and _name_their_paths(labels, ids, found, mark)
    if labels and not own:
        found = [
            paths.STEP.join(filter(None, (path.replace(mark, paths.STEP), label)))
            for path, label in zip(found, labels, strict=True)
        ]
        mark = paths.STEP
    sheet.require(found, "path")
    draft, places = paths.draft(sheet.source, "paths", found, mark, sheet.lines, ids)
    for place, label in zip(places, labels if own else (), strict=False):
        draft.labels[place] = label or draft.labels[place]
    return draft, places


def _name_their_paths(labels: list[str], ids: list[str], found: list[str], mark: str) -> bool:
    """Or else each label is a further concept, under its path."""
    last = [paths.last_step(path, mark).casefold() for path in found]
    for names in (labels, ids):
        if 2 * sum(map(str.__eq__, last, map(str.casefold, names))) > len(last):
            return True
    listed = set(found)
    closed = listed.issuperset(filter(None, (path.rpartition(mark)[0] for path in found)))
    return closed and len(listed) == len(found) and "" not in listed
