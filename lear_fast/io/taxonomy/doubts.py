"""What a table holds beyond its reading: columns left over, and cells that may mean more."""

import re
from collections.abc import Iterable
from itertools import compress

from ...support.messages import preview, printable, quoted, warn
from ..files import PathLike
from ..hierarchy import Draft
from ..table import headers, lists
from ..table.rows import SAMPLE, is_number
from .sheet import Sheet

_RELATION = re.compile(r"predicate|rel(ation(ship)?)?(.?type)?|(edge|link).?type", re.I)


def warn_of_relations(source: PathLike, header: list[str], columns: Iterable[list[str]]) -> None:
    for title, cells in zip(header, columns, strict=False):
        if _RELATION.fullmatch(title) and len(kinds := sorted(set(cells) - {""})) > 1:
            warn(
                f"{printable(source)}: every row was read as is-a, though {quoted(title)} "
                f"has {preview(kinds)}: delete the rows of other relations, or that column"
            )


def warn_of_commas(sheet: Sheet, draft: Draft) -> None:
    """ "Cancer, Breast" is one name. But a column of such cells may well be lists."""
    plan = sheet.plan
    plural = [c for c in plan["levels"][-1:] if headers.is_plural(str(plan.title(c)))]
    for column in plan["synonyms"] + plan["children"] + plural:
        cells = list(filter(None, sheet.cells[column][:SAMPLE]))
        found = [cell for cell in cells if "," in cell]
        if 3 * len(found) > len(cells) and not lists.holds_several(cells):
            whole = set(draft.synonyms.texts if column in plan["synonyms"] else draft.labels)
            if found := [cell for cell in found if cell in whole]:
                warn(
                    f"{printable(sheet.source)}: {preview(found, 2)} in "
                    f"{quoted(plan.title(column))} were not split: if they are lists, use | or ;"
                )


def unused(sheet: Sheet) -> list[str]:
    plan = sheet.plan
    left = [c for c, cells in sheet.cells.items() if c not in sheet.used and any(cells)]
    if plan.structure == "levels" and not plan.given:
        words = [
            not plan.name(c).kind
            and not re.search("note|comment|remark|url|slug|date", str(plan.title(c)), re.I)
            and not is_number(next(filter(None, sheet.cells[c])))
            for c in left
        ]
        if doubtful := [plan.title(column) for column in compress(left, words)]:
            warn(
                f"{printable(sheet.source)}: the columns {preview(doubtful)} were not read: if "
                "they are levels too, list all the levels in columns="
            )
    titles = [plan.title(column) for column in left]
    return [f"columns not used: {preview(titles, 30)}"] if left else []
