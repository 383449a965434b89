"""Which columns hold what, by the names in the header."""

import re
from collections.abc import Sequence
from typing import Any

from ..table import headers, lists
from ..table.headers import LEVELS, Name
from ..table.rows import Row, Table, is_number
from . import paths
from .plans import Level, Plan, sample_columns

TITLE_ROWS = 20

_THINGS = ("child", "term", "item", "sublevel", "group", "rank")


def find(table: Table, language: str) -> Plan | None:
    plans = (plan_at(table, at, language) for at in possible_headers(table))
    found = [plan for plan in plans if plan.structure and not _recurs(table, plan)]
    return max(found, key=lambda plan: headers.count_known(plan.header), default=None)


def possible_headers(table: Table) -> list[int]:
    """The rows that have only titles above them: comments, shorter rows, or rows set apart."""
    found, widest, top = [], 0, table.sample[:TITLE_ROWS]
    for at, row in enumerate(top):
        if at and row.line > top[at - 1].line + 1 and (at < 4 or row.filled > 2):
            widest = 0
        if row.filled > widest and (not row.comment or row.filled > 1):
            found.append(at)
        if not row.marked and not (table.named and at == 0 and row.filled == 1):
            widest = max(widest, row.filled)
    return [at for at in found if table.delimiter != " " or _fits(table, at)]


def _recurs(table: Table, plan: Plan) -> bool:
    """In "dog, is a, animal" the telling name is a value, which other rows have too."""
    at, below = plan[plan.structure][0], table.sample[plan.start :]
    same = sum(row.cells[at : at + 1] == plan.header[at : at + 1] != row.cells for row in below)
    return 3 * same > len(below) and headers.count_known(plan.header) < 2


def _fits(table: Table, at: int) -> bool:
    """Words that are split by spaces are a header only if the rows below have no more."""
    width = len(names_of(table.sample[at]))
    return all(len(row.cells) <= width for row in table.sample[at + 1 :] if not row.marked)


def names_of(row: Row) -> list[str]:
    return [row.cells[0].lstrip("# "), *row.cells[1:]]


def plan_at(table: Table, at: int, language: str) -> Plan:
    header = names_of(table.sample[at])
    names = list(map(headers.parse, header))
    cells = sample_columns(table, at + 1)
    cells += [[""] * len(cells[0]) if cells else []] * (len(header) - len(cells))
    tongue = language.lower()[:2]

    def having(kinds: Sequence[str], forms: Sequence[str] = ("", "id", "label")) -> list[int]:
        found = [c for c, name in enumerate(names) if name.kind in kinds and name.form in forms]
        return sorted(found, key=lambda c: _rank(names[c], kinds, tongue))

    def numeric(column: int) -> bool:
        return any(cells[column]) and all(map(is_number, filter(None, cells[column])))

    levels = _levels(names, [column for column in range(len(names)) if numeric(column)])
    levels = _sound(levels, names, cells)
    roles = {
        "id": having(("id", *_THINGS), ["id"]),
        "label": having(("label", *_THINGS), ["label"]) + having(_THINGS, [""]),
        "parent": sorted(
            having(["parent"], ["id", "", "label", "path"]), key=lambda c: _far(names[c])
        ),
        "tree_number": having(["tree_number"]),
        "synonyms": [c for c in having(["synonyms"]) if names[c].language in ("", tongue)],
        "definition": having(["definition"]),
        "obsolete": having(["obsolete"], [""]),
    }
    # "Group Name" beside "Term" is not the term's.
    roles["label"].sort(key=lambda c: names[c].kind in LEVELS or _is_qualified(names[c]))
    if roles["parent"] and _parent_is_a_level(names, roles):
        first = roles.pop("parent")[0]
        ranks = [*having(LEVELS), *having(["child"]), first]
        levels = list(map(Level, sorted(ranks)))
    elif not roles["parent"] and (below := _children(header, names, roles, cells)):
        roles["children"] = below
        for role in ("id", "label"):
            roles[role] = [column for column in roles[role] if column not in below]
    plan = Plan(at + 1, header, roles)
    if sum(map(bool, header)) == 2 and not plan["children"] and len(levels) < 2:
        _name_a_pair(plan)
    if not plan.structure:
        _place_by_cells(plan, cells, levels)
    return plan


def _rank(name: Name, kinds: Sequence[str], tongue: str) -> tuple[bool, bool, int, int]:
    foreign = name.language not in ("", tongue)
    return foreign, _is_qualified(name), kinds.index(name.kind), name.stem.count(" ")


def _is_qualified(name: Name) -> bool:
    """As "Image Name" and "Store ID" are."""
    return name.kind in ("id", "label") and name.stem not in ("", "unique", "pref", "preferred")


def _far(name: Name) -> tuple[bool, int]:
    return "ancestor" in name.stem, ["id", "", "label", "path"].index(name.form)


def _parent_is_a_level(names: list[Name], roles: dict[str, list[int]]) -> bool:
    """As in "Grandparent, Parent, Child" and "Parent Category, Category, Subcategory"."""
    kinds = {name.kind for name in names}
    grand = any(name.stem.startswith("grand") for name in names)
    return not roles["id"] and (grand or {"group", "sublevel"} <= kinds)


def _children(
    header: list[str], names: list[Name], roles: dict[str, list[int]], cells: list[list[str]]
) -> list[int]:
    below = [
        column
        for column, name in enumerate(names)
        if name.kind == "child" or (name.kind == "sublevel" and headers.is_plural(header[column]))
    ]
    owners = {names[column].kind for column in {*roles["id"], *roles["label"]} - {*below}}
    listed = below and headers.is_plural(header[below[0]])
    listed = listed and (names[below[0]].kind == "child" or lists.holds_several(cells[below[0]]))
    return below[:1] if owners & {"id", "label", "term"} or (owners and listed) else []


def _name_a_pair(plan: Plan) -> None:
    """One telling name is enough."""
    both = [column for column, name in enumerate(plan.header) if name]
    if order := headers.by_one_name([plan.header[column] for column in both]):
        child, parent = (both[at] for at in order)
        if plan.name(child).kind != "id" and plan.name(parent).kind not in LEVELS:
            plan.roles = {"label": [child], "parent": [parent]}


def _levels(names: list[Name], numeric: list[int]) -> list[Level]:
    """General first. A level may have two columns, as in "Class Code, Class Title"."""
    groups: dict[Any, list[int]] = {}
    for column, name in enumerate(names):
        if name.kind in ("level", *LEVELS):
            key = name.number if name.kind == "level" else name.stem
            repeated = any(names[other] == name for other in groups.get(key, ()))
            groups.setdefault((key, column) if repeated else key, []).append(column)
    levels = []
    for group in groups.values():
        group.sort(key=lambda column: ["label", "", "id"].index(names[column].form))
        if len(group) > 1 or (names[group[0]].form != "id" and group[0] not in numeric):
            last = group[-1]
            coded = len(group) > 1 and (names[last].form == "id" or last in numeric)
            levels.append(Level(group[0], last if coded else None))
    found = [names[level.label] for level in levels]
    if all(name.kind == "level" for name in found):
        return sorted(levels, key=lambda level: names[level.label].number or 0)
    stems = [name.stem for name in found]
    turned = any(stem.startswith("sub") and stem[3:] in stems[at:] for at, stem in enumerate(stems))
    return levels[::-1] if turned else levels


def _sound(levels: list[Level], names: list[Name], cells: list[list[str]]) -> list[Level]:
    """Without what belongs to the row as a whole: its own name, its path, its own id."""
    tiers = [cells[level.label] for level in levels if names[level.label].kind == "level"]
    last = [next(filter(None, reversed(row)), "") for row in zip(*tiers, strict=True)]
    kept: list[Level] = []
    for label, code in levels:
        texts = cells[label]
        if len(tiers) > 1 and names[label].kind != "level":
            ends = (paths.last_step(text, paths.JOINT) for text in texts)
            if 2 * sum(map(str.__eq__, ends, last)) > len(last):
                continue
        codes = list(filter(None, cells[code])) if code is not None else []
        steps = [cells[level.label] for level in [*kept, Level(label)]]
        places = {row for row in zip(*steps, strict=True) if row[-1]}
        kept.append(Level(label, code if len(set(codes)) <= 1.5 * len(places) else None))
    return kept


def _place_by_cells(plan: Plan, cells: list[list[str]], levels: list[Level]) -> None:
    """With no parents named, a concept's place is in its levels, its path or its number."""
    roles, columns = plan.roles, range(len(plan.header))
    texts = [c for c in columns if plan.name(c).kind not in ("definition", "synonyms")]
    named = [c for c in texts if plan.name(c).kind == "path"]
    known = headers.count_known(plan.header) > 0
    if known and not any(paths.JOINT in name for name in plan.header):
        marks = {c: paths.mark_of(cells[c], sure=c in named) for c in texts}
        found = [c for c in texts if marks[c] == paths.JOINT] + [c for c in named if marks[c]]
        found += [c for c in texts if marks[c] and (plan.name(c).kind or plan.header[c])][:1] * (
            len(levels) < 2
        )
        if found and (len(levels) < 2 or found[0] in (lv.label for lv in levels[:1]) or named):
            roles["path"] = found[:1]
    in_levels = {column for level in levels for column in level}
    leaves = [c for c in roles["label"] if plan.name(c).kind not in LEVELS and c not in in_levels]
    if len(levels) > 1 and not plan["path"]:
        plan.levels = levels
    elif not plan["path"]:
        dotted = [c for c in texts if paths.are_tree_numbers(cells[c])]
        if known and dotted and not re.search(r"\d$", plan.header[dotted[0]]):
            roles["tree_number"] = dotted[:1]
        elif levels and leaves:
            plan.levels = levels
    if plan.levels:
        roles["levels"] = [level.label for level in levels]
        roles["label"] = leaves
        roles["id"] = [column for column in roles["id"] if column not in in_levels]
    roles["label"] = [c for c in roles["label"] if c not in plan["path"] + plan["tree_number"]]
