"""Which columns of a table hold what: by `columns=`, by the header, or else by the cells."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from ...support.checks import check_names
from ...support.messages import preview, quoted
from ..files import FileError
from ..table import headers
from ..table.rows import Table
from . import named, unnamed
from .plans import ROLES, STRUCTURES, Level, Plan

Column: TypeAlias = str | int
Columns: TypeAlias = Mapping[str, Column | Sequence[Column]] | Sequence[Column] | None

_SPELLINGS = {"parents": "parent", "parent_id": "parent", "name": "label", "child": "label"}


def find(table: Table, columns: Columns, language: str) -> Plan | None:
    if columns is not None:
        return _as_given(table, columns, language)
    return named.find(table, language) or unnamed.find(table)


def require(table: Table, columns: Columns, language: str) -> Plan:
    """As `find`, with a list of pairs as the last resort."""
    return find(table, columns, language) or unnamed.pair_plan(table)


def _as_given(table: Table, columns: Columns, language: str) -> Plan:
    wanted = _by_role(columns)
    names = {c.strip().casefold() for group in wanted.values() for c in group if isinstance(c, str)}
    if names:
        top = table.sample[: named.TITLE_ROWS]
        found = [
            at for at, row in enumerate(top) if names <= set(map(str.casefold, named.names_of(row)))
        ]
        if not found:
            first = preview(top[0].cells, 10) if top else "nothing"
            problem = f"no header has the columns {preview(sorted(names), 10)}: it starts {first}"
            raise FileError(table.source, problem)
    else:
        found = [
            at
            for at in named.possible_headers(table)
            if headers.count_known(table.sample[at].cells) > 1 or (table.named and at == 0)
        ]
    plan = named.plan_at(table, found[0], language) if found else Plan(0, [], {})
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
