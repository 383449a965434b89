"""Which columns of a table hold what, according to its header or to `columns=`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...support.checks import check_names
from ...support.messages import quoted
from ..files import FileError
from ..table import schemas
from ..table.header import find_column, find_header, find_named_header, names_of
from ..table.rows import MAX_COLUMNS, Table
from ..table.schemas import LEVELS, Name
from ..table.values import has_lists, is_number, restore_ints
from . import codes, paths
from .builder import Column, Columns

STRUCTURES = ("parent", "children", "tree_number", "levels", "path")  # the first one found decides
ROLES = ("id", "label", *STRUCTURES, "synonyms", "definition", "obsolete")

_ROLE_ALIASES = {"parents": "parent", "parent_id": "parent", "name": "label", "child": "label"}
_CONCEPT_KINDS = ("child", "term", "item", "sublevel", "group", "rank")


class Level(NamedTuple):
    """The columns of one level."""

    label: int
    id: int | None = None


@dataclass
class ColumnMapping:
    """For each role, the columns that may have it, likeliest first."""

    start: int  # the first row under the header
    header: list[str]
    roles: dict[str, list[int]]
    level_ids: dict[int, int] = field(default_factory=dict)  # by the column of the level's labels
    stepped: bool = False  # the level columns hold codes, and each row's name is its label
    given: frozenset[str] = frozenset()  # the roles that columns= set

    def __getitem__(self, role: str) -> list[int]:
        return self.roles.get(role, [])

    @property
    def structure(self) -> str:
        """The role that holds the hierarchy, or ""."""
        return next((role for role in STRUCTURES if self[role]), "")

    def title(self, column: int) -> str:
        """Return a column's name, or "" if it has none."""
        return self.header[column] if column < len(self.header) else ""

    def name(self, column: int) -> Name:
        """Return a column's parsed name."""
        return schemas.parse(self.title(column))

    def having(self, kinds: Sequence[str]) -> list[int]:
        """Return the columns whose names are of these kinds."""
        return [column for column in range(len(self.header)) if self.name(column).kind in kinds]


def from_header(table: Table, language: str) -> ColumnMapping | None:
    """Return the mapping of the header that names a hierarchy, if there is one."""

    def score(index: int) -> int:
        names, below = names_of(table.sample[index]), table.data(index + 1)
        if not (known := schemas.count_known(names)):
            return 0
        if table.delimiter == " " and any(len(r.cells) > len(names) for r in below if not r.marked):
            return 0
        mapping = _map_header(table, index, language)
        if not mapping.structure:
            return 0
        # In "dog, is a, animal" the known name is a value, which other rows have too.
        column = mapping[mapping.structure][0]
        repeats = sum(row.cell(column) == mapping.title(column) for row in below)
        if known == 1 and 3 * repeats > len(below):
            return 0
        return 2 * known - table.sample[index].comment

    index = find_header(table.sample, score)
    return None if index is None else _map_header(table, index, language)


def from_option(table: Table, columns: Columns, language: str) -> ColumnMapping:
    """Return the mapping that `columns=` gives. The header supplies the roles that it omits."""
    wanted, sample = _by_role(columns), table.sample
    every = [column for group in wanted.values() for column in group]
    if any(isinstance(column, str) for column in every):
        index: int | None = find_named_header(table, every)
    else:
        index = find_header(sample, lambda i: schemas.count_known(sample[i].cells) > 1)
        index = 0 if index is None and table.named else index
    mapping = ColumnMapping(0, [], {}) if index is None else _map_header(table, index, language)
    width = min(max(table.width, len(mapping.header)), MAX_COLUMNS)
    if any(isinstance(column, int) and column >= width for column in every):
        raise FileError(table.source, f"it has {width} columns, numbered from 0: correct columns=")
    roles = {role: [find_column(c, mapping.header, width) for c in wanted[role]] for role in wanted}
    taken = {column for group in roles.values() for column in group}
    if not isinstance(columns, Mapping) and "label" in roles:
        roles["id"] = roles.pop("label") if mapping.name(roles["label"][0]).form == "id" else []
    kept = {role: [c for c in group if c not in taken] for role, group in mapping.roles.items()}
    if any(role in STRUCTURES for role in roles):
        kept = {role: group for role, group in kept.items() if role not in STRUCTURES}
        mapping.level_ids, mapping.stepped = {}, False
    mapping.roles, mapping.given = kept | roles, frozenset(roles)
    if "levels" in roles:
        cells = table.sample_columns(mapping.start, width)
        if not _map_steps(mapping, roles["levels"], cells) and "label" not in roles:
            mapping.roles["label"] = []
    if not mapping.structure:
        raise FileError(table.source, f"give columns= one of {', '.join(STRUCTURES)} as well")
    return mapping


def _by_role(columns: Any) -> dict[str, list[Column]]:
    """Validate `columns=`. Two columns are (child, parent), and more are levels."""
    given = columns
    if isinstance(columns, list | tuple) and len(columns) > 1:
        are_levels = all(schemas.parse(str(column)).kind == "level" for column in columns)
        is_pair = len(columns) == 2 and not are_levels
        given = {"label": columns[0], "parent": columns[1]} if is_pair else {"levels": columns}
    if isinstance(given, Mapping) and given:
        wanted: dict[Any, list[Column]] = {
            _ROLE_ALIASES.get(role, role): list(c) if isinstance(c, list | tuple) else [c]
            for role, c in given.items()
        }
        check_names("role in columns=", wanted, ROLES)
        every = [column for group in wanted.values() for column in group]
        if every and all(isinstance(c, str) or (isinstance(c, int) and c >= 0) for c in every):
            return wanted
    raise ValueError(
        f"columns is {quoted(columns)}: give (child, parent), three or more levels, or roles as in "
        "{'id': 'Nr', 'parent': 'Above', 'label': 2}, by name or by number from 0"
    )


def _map_header(table: Table, index: int, language: str) -> ColumnMapping:
    header = names_of(table.sample[index])[:MAX_COLUMNS]
    names, language = list(map(schemas.parse, header)), language.lower()[:2]

    def having(kinds: Sequence[str], forms: Sequence[str] = ("", "id", "label")) -> list[int]:
        def rank(column: int) -> tuple[bool, bool, int, int]:
            name = names[column]
            is_foreign = name.language not in ("", language)
            return is_foreign, _is_qualified(name), kinds.index(name.kind), name.stem.count(" ")

        found = [c for c, name in enumerate(names) if name.kind in kinds and name.form in forms]
        return sorted(found, key=rank)

    forms = ["id", "", "label", "path"]
    labels = having(("label", *_CONCEPT_KINDS), ["label"]) + having(_CONCEPT_KINDS, [""])
    roles = {
        "id": having(("id", *_CONCEPT_KINDS), ["id"]),
        # "Group Name" beside "Term" is not the term's label.
        "label": sorted(labels, key=lambda c: names[c].kind in LEVELS or _is_qualified(names[c])),
        "parent": sorted(
            having(["parent"], forms),
            key=lambda c: ("ancestor" in names[c].stem, forms.index(names[c].form)),
        ),
        "tree_number": having(["tree_number"]),
        "synonyms": [c for c in having(["synonyms"]) if names[c].language in ("", language)],
        "definition": having(["definition"]),
        "obsolete": having(["obsolete"], [""]),
    }
    mapping = ColumnMapping(index + 1, header, roles)
    cells = table.sample_columns(index + 1, len(header))
    levels = _levels(mapping, cells)
    # In "Grandparent, Parent, Child" and "Parent Category, Category, Subcategory" it is a level.
    has_levels = {"group", "sublevel"} <= {name.kind for name in names}
    has_levels |= any(name.stem.startswith("grand") for name in names)
    if roles["parent"] and has_levels and not roles["id"]:
        levels = list(map(Level, sorted([*having([*LEVELS, "child"]), roles.pop("parent")[0]])))
    elif not roles["parent"]:
        _map_children(mapping, cells)
    if not mapping["children"] and len(levels) < 2 and (pair := schemas.pair_by_one_name(header)):
        child, parent = pair
        if names[child].kind != "id" and names[parent].kind not in LEVELS:
            mapping.roles = {"label": [child], "parent": [parent]}
    if not mapping.structure and not _map_steps(mapping, mapping.having(["level", *LEVELS]), cells):
        _map_positions(mapping, levels, cells)
    return mapping


def _is_qualified(name: Name) -> bool:
    """Return whether this names something else's id or label, as "Image Name" does."""
    return name.kind in ("id", "label") and name.stem not in ("", "unique", "pref", "preferred")


def _map_children(mapping: ColumnMapping, cells: list[list[str]]) -> None:
    """Find a column that lists a row's children: "id, child" or "Category, Subcategories"."""
    roles, sublevels = mapping.roles, mapping.having(["sublevel"])
    plural = [column for column, title in enumerate(mapping.header) if schemas.is_plural(title)]
    below = sorted(mapping.having(["child"]) + [c for c in sublevels if c in plural])
    owners = {*roles["id"], *roles["label"]} - {*below}
    if not below or not owners:
        return
    has_own_name = any(mapping.name(column).kind in ("id", "label", "term") for column in owners)
    # "Subcategories" is a level's name too, so its cells must show that they are lists.
    is_level = below[0] in sublevels and not has_lists(cells[below[0]])
    if has_own_name or (below[0] in plural and not is_level):
        roles["children"] = below[:1]
        for role in ("id", "label"):
            roles[role] = [column for column in roles[role] if column != below[0]]


def _levels(mapping: ColumnMapping, cells: list[list[str]]) -> list[Level]:
    """Return the levels, general first. One may have two columns: "Class Code, Class Title"."""
    name = mapping.name

    def is_numeric(column: int) -> bool:
        return any(cells[column]) and all(map(is_number, filter(None, cells[column])))

    groups: dict[Any, list[int]] = {}
    for column in mapping.having(["level", *LEVELS]):
        key = name(column).number if name(column).kind == "level" else name(column).stem
        is_repeated = any(name(other) == name(column) for other in groups.get(key, ()))
        groups.setdefault((key, column) if is_repeated else key, []).append(column)
    only_levels = len(mapping.having(LEVELS)) == sum(map(bool, mapping.header))
    levels = []
    for group in groups.values():
        group.sort(key=lambda column: ["label", "", "id"].index(name(column).form))
        first, last, beside = group[0], group[-1], group[0] + 1
        if first != last:
            levels.append(
                Level(first, last if name(last).form == "id" or is_numeric(last) else None)
            )
        elif not is_numeric(first):
            levels += [] if name(first).form == "id" else [Level(first)]
        elif not mapping.title(beside) and any(map(any, cells[beside : beside + 1])):
            levels.append(Level(beside, first))  # one name is merged over the code and the label
        elif name(first).form != "id" and name(first).stem != "order":
            # Beside other kinds of column, numbers under "Class" or "Section" may be anything.
            is_level = only_levels or name(first).kind in ("level", "sublevel")
            levels += [Level(first)] if is_level else []
    stems = [name(level.label).stem for level in levels]
    if all(name(level.label).kind == "level" for level in levels):
        levels.sort(key=lambda level: name(level.label).number or 0)
    elif any(stem.startswith("sub") and stem[3:] in stems[i:] for i, stem in enumerate(stems)):
        levels.reverse()
    return _without_own_columns(mapping, levels, cells)


def _without_own_columns(
    mapping: ColumnMapping, levels: list[Level], cells: list[list[str]]
) -> list[Level]:
    """Leave out the columns that describe the whole row, as "Category" may beside "L1, L2"."""
    numbered = [cells[label] for label, _ in levels if mapping.name(label).kind == "level"]
    last = [next(filter(None, reversed(row)), "") for row in zip(*numbered, strict=True)]
    kept: list[Level] = []
    for label, code in levels:
        if len(numbered) > 1 and mapping.name(label).kind != "level":
            ends = (paths.last_step(text, paths.SEPARATOR) for text in cells[label])
            if 2 * sum(map(str.__eq__, ends, last)) > len(last):
                continue
        ids = set(filter(None, cells[code])) if code is not None else set()
        rows = zip(*(cells[level.label] for level in kept), cells[label], strict=True)
        concepts = {row for row in rows if row[-1]}
        kept.append(Level(label, code if len(ids) <= 1.5 * len(concepts) else None))
    return kept


def _map_steps(mapping: ColumnMapping, levels: list[int], cells: list[list[str]]) -> bool:
    """Recognise level columns that hold codes, beside a column of labels."""
    coded = [column for column in levels if codes.are_codes(cells[column])]
    unknown = [c for c in mapping.having([""]) if mapping.title(c)]
    others = [*mapping["label"], *levels[-1:], *mapping["definition"], *unknown]
    labels = [c for c in others if any(cells[c]) and not codes.are_codes(cells[c])]
    if not labels or set(levels) - {*coded, labels[0]}:
        return False
    if codes.are_steps([cells[column] for column in coded]):
        ids = [column for column in mapping["id"] if column not in coded]
        mapping.roles |= {"levels": coded, "label": labels[:1], "id": ids}
        mapping.stepped = True
    return mapping.stepped


def _map_positions(mapping: ColumnMapping, levels: list[Level], cells: list[list[str]]) -> None:
    """Where no column names parents, find the levels, paths or codes that hold the hierarchy."""
    roles, name = mapping.roles, mapping.name
    every = range(len(mapping.header))
    texts = [column for column in every if name(column).kind not in ("definition", "synonyms")]
    named = [column for column in texts if name(column).kind == "path"]
    found = []
    if not any(paths.SEPARATOR in title for title in mapping.header):
        separators = {c: paths.find_separator(cells[c], certain=c in named) for c in texts}
        found = [c for c in texts if separators[c] == paths.SEPARATOR]
        found += [c for c in named if separators[c]]
        if len(levels) < 2:
            found += [c for c in texts if separators[c] and mapping.title(c)]
    in_levels = {column for level in levels for column in level}
    leaves = [c for c in roles["label"] if name(c).kind not in LEVELS and c not in in_levels]
    if levels:  # under "Category, Item", a few items such as "Fat > 5%" are not paths
        others = [c for c in found if separators[c] == paths.SEPARATOR and name(c).kind != "path"]
        few = {c for c in others if 2 * sum(">" in cell for cell in cells[c]) < len(cells[c])}
        found = [c for c in found if c not in few or c in in_levels]
    if found and (len(levels) < 2 or named or found[0] == levels[0].label):
        roles["path"] = found[:1]
    elif len(levels) < 2 and (column := _code_column(mapping, texts, cells)) is not None:
        roles["tree_number"] = [column]
    elif len(levels) > 1 or (levels and leaves):
        roles["levels"], roles["label"] = [level.label for level in levels], leaves
        roles["id"] = [column for column in roles["id"] if column not in in_levels]
        mapping.level_ids = {label: code for label, code in levels if code is not None}
    else:
        roles["path"] = named[:1] if schemas.count_known(mapping.header) > 1 else []
    roles["label"] = [c for c in roles["label"] if c not in mapping["path"] + roles["tree_number"]]


def _code_column(mapping: ColumnMapping, texts: list[int], cells: list[list[str]]) -> int | None:
    """Return the column whose codes extend one another: by dotted parts, or else by prefix."""
    for column in texts:
        if codes.are_tree_numbers(cells[column]) and not mapping.title(column)[-1:].isdigit():
            return column
    if not (mapping["label"] or mapping["definition"]):
        return None
    for column in (c for c in texts if c in mapping["id"] or not mapping.name(c).kind):
        named = re.search("code|notation", mapping.title(column), re.I) is not None
        if mapping.title(column) and codes.is_hierarchy(restore_ints(cells[column]), named=named):
            # Concepts are known by their codes, unless a column is simply called "id".
            mapping.roles["id"] = [c for c in mapping["id"] if mapping.title(c).lower() == "id"]
            return column
    return None
