"""Inferring the layout of a table that has no known header from its cells.

These rules are kept for the files that earlier releases read. Do not add to them: any other table
gets an error with a value for `columns=`.
"""

import re
from itertools import pairwise

from ...support.messages import preview, quoted
from ..files import FileError
from ..table import schemas
from ..table.rows import Table
from ..table.values import NULLS, is_number
from . import codes, paths
from .mapping import ColumnMapping


def infer(table: Table) -> ColumnMapping | None:
    """Return the mapping, if the cells allow only one."""
    if not table.data() or table.delimiter == " ":
        return None
    has_names = table.named and not _header_is_data(table)
    mapping = ColumnMapping(_skip_title(table, int(has_names)), [], {})
    cells = table.sample_columns(mapping.start)
    used = [column for column, texts in enumerate(cells) if any(texts)]
    if len(used) in (2, 3) and (roles := _tree_numbers(cells, used)):
        mapping.roles, first = roles, cells[roles["tree_number"][0]][0]
        if len(first) > 1 and not re.search(r"\d", first):
            _take_header(table, mapping)
        return mapping
    if len(used) == 3:
        roles = _ids_and_parents(cells, used)
        if roles and has_names:
            mapping.header = table.sample[mapping.start - 1].cells
        elif not (roles or table.named) and (
            roles := _ids_and_parents([c[1:] for c in cells], used)
        ):
            _take_header(table, mapping)
        if roles and mapping.header:
            table.warn(
                f"{quoted(mapping.title(roles['parent'][0]))} was taken for the parents, as its "
                "cells are ids: if that is right, head it parent or say so with columns="
            )
        mapping.roles = roles
    if not mapping.roles:
        _paths_or_levels(table, mapping, cells, used, has_names)
    return mapping if mapping.structure else None


def as_pairs(table: Table) -> ColumnMapping:
    """Map two columns to (specific, general), or raise a FileError that suggests `columns=`."""
    if not table.data():
        raise FileError(table.source, "it holds no concepts: is this the right file?")
    start, first = int(table.named), table.data()[0]
    cells = table.sample_columns(start)
    used = [column for column, texts in enumerate(cells) if any(texts)]
    if len(used) == 2 and _are_pairs(cells[used[0]], cells[used[1]], table.delimiter):
        child, parent = (cells[column][0] for column in used)
        if not start and not any({child, parent}.intersection(cells[c][1:]) for c in used):
            remedy = "if that is a header, rename it child, parent"
            table.warn(f"{quoted(child)} was put under {quoted(parent)}: {remedy}", first.line)
        table.notes.append("no header tells the direction: the first column is the specific one")
        roles = {"label": used[:1], "parent": used[1:]}
        return ColumnMapping(start, first.cells if start else [], roles)
    heads_numbers = any(c[0] and not is_number(c[0]) and is_number(c[-1]) for c in cells if c)
    is_header = table.named or heads_numbers or schemas.count_known(first.cells) > 0
    # --columns cannot spell a name that is a number or has a comma or an equals sign.
    usable = re.compile(r"(?!\d+$)[^,=]+").fullmatch
    names = [first.cell(c) if is_header and usable(first.cell(c)) else c for c in used[:10]]
    advice = "name its columns (id, parent, label; child, parent; level 1, level 2; path)"
    if len(names) == 2:
        advice += f", or give columns={tuple(names)} for child and parent"
    elif len(names) > 2:
        roles_by_name = dict(zip(("id", "parent", "label"), names, strict=False))
        advice += f", or give columns={roles_by_name}, or columns={names} for levels"
    if len(names) > 1:
        coded = {"tree_number": names[-2], "label": names[-1]}
        advice += f", or columns={coded} if each code starts with its parent's"
    problem = f"the layout is unclear from {preview(first.cells, 8)}"
    raise FileError(table.source, f"{problem}: {advice}", first.line)


def _are_pairs(below: list[str], above: list[str], delimiter: str) -> bool:
    """Names beside codes are not pairs, and neither is a list of two-word labels."""
    narrows = len(set(below)) >= len(set(above)) and all(below) and 2 * above.count("") < len(above)
    is_chained = not set(below).isdisjoint(above)
    has_siblings = delimiter != " " and len(set(above)) < len(above)
    return narrows and (is_chained or has_siblings) and is_number(below[-1]) == is_number(above[-1])


def _paths_or_levels(
    table: Table, mapping: ColumnMapping, cells: list[list[str]], used: list[int], has_names: bool
) -> None:
    ends = (used[0], used[-1]) if len(used) > 1 else ()
    mapping.roles["id"] = [column for column in ends if _are_ids(cells[column])][:1]
    used = [column for column in used if column not in mapping["id"]]
    columns = [cells[column] for column in used]
    if len(used) == 1 and (mapping["id"] or not table.delimiter):
        if paths.find_separator(columns[0]) or paths.has_paths(columns[0]):
            mapping.roles["path"] = used
    elif len(used) > 1 and _are_levels(columns):
        mapping.roles["levels"] = used
    elif len(used) > 2 and (_fan_out(columns) or _fan_out([texts[1:] for texts in columns])):
        mapping.roles["levels"], first = used, [texts[0] for texts in columns]
        if not has_names and all(first) and first[0] not in columns[0][1:]:
            table.warn(
                f"{preview(first)} was taken for the header of level columns: if it is a path, "
                "put level 1, level 2, ... above it",
                _take_header(table, mapping),
            )


def _take_header(table: Table, mapping: ColumnMapping) -> int:
    """Make the first row the header, and return its line."""
    row = table.data(mapping.start)[0]
    mapping.start, mapping.header = table.sample.index(row) + 1, row.cells
    return row.line


def _tree_numbers(cells: list[list[str]], used: list[int]) -> dict[str, list[int]]:
    """Recognise tree numbers and labels, with or without ids."""
    numbers = [c for c in used if any(map(codes.are_tree_numbers, (cells[c][1:], cells[c])))]
    ids = [c for c in used if c not in numbers and len(used) > 2 and _are_ids(cells[c])]
    labels = [c for c in used if c not in numbers + ids and not is_number(cells[c][0])]
    is_clear = len(numbers) == len(labels) == len(used) - len(ids) - 1 == 1
    return {"tree_number": numbers, "id": ids, "label": labels} if is_clear else {}


def _ids_and_parents(cells: list[list[str]], used: list[int]) -> dict[str, list[int]]:
    """Recognise ids, followed by labels and by parents that are all among those ids."""
    ids = cells[used[0]]
    for parent, label in (used[1:], used[:0:-1]) if _are_ids(ids) else ():
        named = set(cells[parent]) - {"", "0", "-1", *NULLS}
        are_words = not any(map(is_number, cells[label])) and not _are_ids(cells[label])
        # Depths and sort orders are small numbers too, but they skip none and fill every cell.
        are_depths = set(map(str, range(1, len(named) + 1))) == set(cells[parent]) - {"0"}
        is_varied = 2 * len(set(cells[label])) > len(ids) > len(named)
        if named and named <= set(ids) and are_words and is_varied and not are_depths:
            return {"id": used[:1], "parent": [parent], "label": [label]}
    return {}


def _fan_out(columns: list[list[str]]) -> bool:
    """Return whether each column subdivides the last, and rows share their first two cells."""
    for left, right in pairwise(columns):
        pairs = {pair for pair in zip(left, right, strict=True) if pair[1]}
        above, below = ({pair[side] for pair in pairs} for side in (0, 1))
        divides = len(below) >= max(len(above), len(pairs) / 1.5)
        if "" in above or all(map(is_number, below)) or not divides:
            return False
    deep = [row for row in set(zip(*columns[:3], strict=True)) if row[2]]
    return len({row[:2] for row in deep}) < 0.8 * len(deep)


def _header_is_data(table: Table) -> bool:
    """pandas makes a header of the first row, whatever it holds."""
    return any(
        paths.SEPARATOR in cell or any(t == cell or t.startswith(cell + " >") for t in texts)
        for cell, texts in zip(table.sample[0].cells, table.sample_columns(1), strict=False)
        if cell
    )


def _skip_title(table: Table, start: int) -> int:
    """Skip lone cells that a blank line separates from wider rows."""
    top = table.sample[start : start + 4]
    for count, (above, row) in enumerate(pairwise(top), 1):
        if above.filled > 1:
            break
        if row.is_apart_from(above) and row.filled > 1 and row.cells[0] != top[0].cells[0]:
            return start + count if row.cells[0] else start
    return start


def _are_ids(cells: list[str]) -> bool:
    digits = sum(re.search(r"\d", cell) is not None for cell in cells)
    are_plain = all(cell and " " not in cell for cell in cells)
    return are_plain and min(digits, len(set(cells))) > 0.8 * len(cells)


def _are_levels(columns: list[list[str]]) -> bool:
    """Recognise a staircase of lone cells, or rows that each extend another."""
    rows = {tuple(filter(None, row)) for row in zip(*columns, strict=True)}
    if set(map(len, rows)) == {1}:
        return bool(columns[0][0])
    return max(map(len, rows)) > 2 and all(row[:-1] in rows for row in rows if len(row) > 1)
