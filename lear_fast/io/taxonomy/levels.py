"""Level columns, which spell out a path from left to right."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise

from ..._texts import join_rows
from ...support.messages import quoted
from ..files import FileError
from ..table.rows import SAMPLE
from ..table.values import NULLS
from . import paths
from .builder import TaxonomyBuilder, note
from .paths import SEPARATOR, STEP
from .sheet import Sheet


def read(sheet: Sheet) -> tuple[TaxonomyBuilder, Sequence[int]]:
    """Return the taxonomy, and the index in it of each row's concept."""
    mapping, nulls = sheet.mapping, _clear_nulls(sheet)
    _move_descriptions(sheet)
    fill_down(sheet)
    columns = [sheet.column(column, "levels") for column in mapping["levels"]]
    ids, leaves = sheet.take("id"), sheet.take("label")
    separator = STEP if any(">" in "".join(cells) for cells in [*columns, leaves]) else SEPARATOR
    found = join_rows(_own_steps(columns) if separator == STEP else columns, separator)
    if leaves:
        may_repeat = mapping.name(mapping["label"][0]).kind == "label"  # the last level's name
        for row, (path, leaf) in enumerate(zip(found, leaves, strict=True)):
            if leaf and not (may_repeat and leaf == paths.last_step(path, separator)):
                found[row] = path + separator + leaf if path else leaf
    sheet.require(found, "level")
    builder, places = paths.build(sheet.source, "level columns", found, separator, sheet.lines, ids)
    if mapping.level_ids:
        _use_level_ids(sheet, builder, columns)
    if len(columns) > 1 and "levels" not in mapping.given:
        _warn_of_other_layouts(sheet, columns, is_pair=len(columns) == 2 and not (leaves or ids))
    builder.notes += note("cells taken for empty", nulls)
    return builder, places


def fill_down(sheet: Sheet) -> None:
    """Fill the blank cells that start a row from the row above, as for merged cells."""
    mapping = sheet.mapping
    columns = [sheet.cells[column] for column in mapping["levels"]]
    leaves = sheet.cells[mapping["label"][0]] if mapping["label"] else []
    blank = [] if all(columns[0]) else [row for row, cell in enumerate(columns[0]) if not cell]
    for row in blank:
        first = next((depth for depth, cells in enumerate(columns) if cells[row]), len(columns))
        if row == 0 and first < len(columns):
            problem = f"there is no level above {quoted(columns[first][0])}: fill in its first"
            raise FileError(sheet.source, problem, sheet.lines[0])
        if row and (first < len(columns) or (leaves and leaves[row])):
            for cells in columns[:first]:
                cells[row] = cells[row - 1]
    for left, cells, right in zip(columns, columns[1:], columns[2:], strict=False):
        for row in () if all(compress(cells, right)) else range(1, len(cells)):
            if not cells[row] and right[row] and cells[row - 1] and left[row] == left[row - 1]:
                sheet.table.warn(
                    f"a level is blank, so {quoted(right[row])} was put directly under "
                    f"{quoted(left[row])}: if it belongs under {quoted(cells[row - 1])}, add that",
                    sheet.lines[row],
                )
                return


def _clear_nulls(sheet: Sheet) -> list[str]:
    found: list[str] = []
    for column in sheet.mapping["levels"][1:]:
        if not NULLS.isdisjoint(cells := sheet.cells[column]):
            found += filter(NULLS.__contains__, cells)
            cells[:] = ["" if cell in NULLS else cell for cell in cells]
    return found


def _move_descriptions(sheet: Sheet) -> None:
    """Make a definition of a cell that has no code, under the last level's label, as in GICS."""
    mapping, last = sheet.mapping, sheet.mapping["levels"][-1]
    if last not in mapping.level_ids or mapping.title(last):
        return
    ids, texts = sheet.cells[mapping.level_ids[last]], sheet.cells[last]
    rows = {row for row in range(1, len(ids)) if texts[row] and ids[row - 1] and not ids[row]}
    if rows:
        mapping.roles["definition"] = [*mapping["definition"], len(sheet.cells)]
        sheet.cells.append([texts[row + 1] if row + 1 in rows else "" for row in range(len(ids))])
        sheet.drop(rows)


def _own_steps(columns: list[list[str]]) -> list[list[str]]:
    """Remove the path above each label, which a search index repeats in every level."""
    return columns[:1] + [
        [cell.removeprefix(left + SEPARATOR) for left, cell in zip(above, cells, strict=True)]
        for above, cells in pairwise(columns)
    ]


def _warn_of_other_layouts(sheet: Sheet, columns: list[list[str]], *, is_pair: bool) -> None:
    """Warn where the cells suggest levels in the opposite order, or a list of pairs."""
    mapping = sheet.mapping
    first, last = (
        mapping.title(mapping["levels"][end]) or mapping["levels"][end] for end in (0, -1)
    )
    kind = mapping.name(mapping["levels"][-1]).kind
    rows = {row for row in zip(columns[0][:SAMPLE], columns[-1], strict=False) if all(row)}
    left, right = {a for a, _ in rows}, {b for a, b in rows if a != b}
    if kind not in ("level", "sublevel") and len(left) == len(rows) > max(3, 1.5 * len(right)):
        remedy = "if so, list the levels in columns=, general first"
        sheet.table.warn(f"{quoted(first)} seems more specific than {quoted(last)}: {remedy}")
    elif is_pair and kind != "level" and 2 * len(both := left & right) >= max(len(left), 3):
        sheet.table.warn(
            f"the columns were read as two levels, so {quoted(min(both))} is a different concept "
            f"in each: if every row is a parent and its child, give columns=({last!r}, {first!r})"
        )


def _use_level_ids(sheet: Sheet, builder: TaxonomyBuilder, columns: list[list[str]]) -> None:
    """Use the levels' codes as ids, unless they repeat, as when each level counts from 1."""
    codes: dict[str, str] = {}
    for depth, label in enumerate(sheet.mapping["levels"]):
        if (column := sheet.mapping.level_ids.get(label)) is not None:
            rows = zip(sheet.column(column, "level_ids"), *columns[: depth + 1], strict=True)
            for code, *steps in dict.fromkeys(rows):
                if code and steps[-1]:
                    codes.setdefault(SEPARATOR.join(filter(None, steps)), code)
    ids = list(map(codes.get, builder.ids, builder.ids))
    if len(set(ids)) < len(set(builder.ids)):
        repeated = [code for code, count in Counter(codes.values()).items() if count > 1]
        builder.notes += note("codes that repeat, so paths are the ids", repeated or ids)
        sheet.table.warn(f"{builder.notes[-1]}. To use the codes, give each concept its own")
        return
    builder.ids = ids
    builder.parents.texts[:] = map(codes.get, builder.parents.texts, builder.parents.texts)
