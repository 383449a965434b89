"""Which columns of a table hold what: by `columns=`, by the header, or else by the cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ...support.checks import check_names
from ...support.wording import preview, quoted
from ..streams import FileError
from ..tables import headers
from ..tables.headers import LEVELS, Name
from ..tables.rows import Row, Table, is_number
from . import paths

Column: TypeAlias = str | int
Columns: TypeAlias = Mapping[str, Column | Sequence[Column]] | Sequence[Column] | None

STRUCTURES = ("parent", "children", "tree_number", "levels", "path")  # the first one found decides
ROLES = ("id", "label", *STRUCTURES, "synonyms", "definition", "obsolete")
ASK = (
    "name its columns (id, parent, label; child, parent; level 1, level 2; path), or say what "
    "they hold with columns="
)

_TITLE_ROWS = 20
_THINGS = ("child", "term", "item", "sublevel", "group", "rank")
_SPELLINGS = {"parents": "parent", "parent_id": "parent", "name": "label", "child": "label"}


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


def find(table: Table, columns: Columns, language: str) -> Plan | None:
    if columns is not None:
        return _as_given(table, columns, language)
    plans = (_by_header(table, at, language) for at in _possible_headers(table))
    found = [plan for plan in plans if plan.structure and not _recurs(table, plan)]
    if found:
        return max(found, key=lambda plan: headers.count_known(plan.header))
    return _by_cells(table)


def sample_columns(table: Table, start: int) -> list[list[str]]:
    rows = [row.cells for row in table.sample[start:] if not row.comment]
    width = min(max(map(len, rows), default=0), 1000)
    return [[cells[at] if at < len(cells) else "" for cells in rows] for at in range(width)]


def _possible_headers(table: Table) -> list[int]:
    """The rows that have only titles above them: comments, shorter rows, or rows set apart."""
    found, widest, top = [], 0, table.sample[:_TITLE_ROWS]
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
    width = len(_names(table.sample[at]))
    return all(len(row.cells) <= width for row in table.sample[at + 1 :] if not row.marked)


def _names(row: Row) -> list[str]:
    return [row.cells[0].lstrip("# "), *row.cells[1:]]


def _by_header(table: Table, at: int, language: str) -> Plan:
    header = _names(table.sample[at])
    names = list(map(headers.parse, header))
    cells = sample_columns(table, at + 1)
    cells += [[]] * (len(header) - len(cells))
    tongue = language.lower()[:2]

    def having(kinds: Sequence[str], forms: Sequence[str] = ("", "id", "label")) -> list[int]:
        found = [c for c, name in enumerate(names) if name.kind in kinds and name.form in forms]
        return sorted(found, key=lambda c: _rank(names[c], kinds, tongue))

    def numeric(column: int) -> bool:
        return any(cells[column]) and all(map(is_number, filter(None, cells[column])))

    levels = _levels(names, [column for column in range(len(names)) if numeric(column)])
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
    elif not roles["parent"] and (below := _children(header, names, roles)):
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


def _children(header: list[str], names: list[Name], roles: dict[str, list[int]]) -> list[int]:
    below = [
        column
        for column, name in enumerate(names)
        if name.kind == "child" or (name.kind == "sublevel" and headers.is_plural(header[column]))
    ]
    owners = {names[column].kind for column in {*roles["id"], *roles["label"]} - {*below}}
    listed = below and (headers.is_plural(header[below[0]]) and names[below[0]].kind == "child")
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


def _by_cells(table: Table) -> Plan | None:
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


def _as_given(table: Table, columns: Columns, language: str) -> Plan:
    wanted = _by_role(columns)
    names = {c.strip().casefold() for group in wanted.values() for c in group if isinstance(c, str)}
    if names:
        top = table.sample[:_TITLE_ROWS]
        found = [at for at, row in enumerate(top) if names <= set(map(str.casefold, _names(row)))]
        if not found:
            first = preview(top[0].cells, 10) if top else "nothing"
            problem = f"no header has the columns {preview(sorted(names), 10)}: it starts {first}"
            raise FileError(table.source, problem)
    else:
        found = [
            at
            for at in _possible_headers(table)
            if headers.count_known(table.sample[at].cells) > 1 or (table.named and at == 0)
        ]
    plan = _by_header(table, found[0], language) if found else Plan(0, [], {})
    folded = [name.casefold() for name in plan.header]
    roles = {
        role: [folded.index(c.strip().casefold()) if isinstance(c, str) else c for c in group]
        for role, group in wanted.items()
    }
    taken = {column for group in roles.values() for column in group}
    if max(taken) >= (width := max((len(row.cells) for row in table.sample), default=0)):
        raise FileError(table.source, f"it has {width} columns, numbered from 0: correct columns=")
    if not isinstance(columns, Mapping) and "label" in roles:
        if plan.name(roles["label"][0]).form == "id":
            roles["id"] = roles.pop("label")
        else:
            roles["id"] = []
    if "levels" in roles:
        plan.levels = list(map(Level, roles["levels"]))
        roles.setdefault("label", [])
    replaced = STRUCTURES if any(role in STRUCTURES for role in roles) else ()
    kept = {role: group for role, group in plan.roles.items() if role not in replaced}
    plan.roles = {
        role: [c for c in group if c not in taken] for role, group in kept.items()
    } | roles
    plan.given = frozenset(roles)
    if not plan.structure:
        raise FileError(table.source, f"give columns= one of {', '.join(STRUCTURES)} as well")
    return plan


def _by_role(columns: Any) -> dict[str, list[Column]]:
    """Two columns are (child, parent), as they are for constraints. More are levels."""
    given = columns
    if isinstance(columns, list | tuple) and len(columns) > 1:
        tiers = [headers.parse(str(column)).kind == "level" for column in columns]
        pair = len(columns) == 2 and not all(tiers)
        given = {"label": columns[0], "parent": columns[1]} if pair else {"levels": columns}
    if isinstance(given, Mapping) and given:
        wanted: dict[Any, list[Column]] = {
            _SPELLINGS.get(role, role): list(group) if isinstance(group, list | tuple) else [group]
            for role, group in given.items()
        }
        check_names("role in columns=", wanted, ROLES)
        every = [column for group in wanted.values() for column in group]
        if every and all(isinstance(c, str) or (isinstance(c, int) and c >= 0) for c in every):
            return wanted
    raise ValueError(
        f"columns is {quoted(columns)}: give (child, parent), three or more levels, or roles as in "
        "{'id': 'Nr', 'parent': 'Above', 'label': 2}, by name or by number from 0"
    )
