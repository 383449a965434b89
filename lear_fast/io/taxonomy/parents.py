"""Tables in which a row names its parents or its children: by id, or as pairs of labels."""

import re
from functools import reduce
from itertools import compress, filterfalse, islice
from operator import add

import numpy as np

from ..._texts import Index
from ...support.messages import preview, printable, warn
from ..files import FileError
from ..formulas import unguard
from ..hierarchy import Draft, Listing, note
from ..table import lists
from ..table.rows import SAMPLE
from . import paths
from .sheet import Sheet

_NULLS = {*lists.BLANKS, "Null", "None", "NONE", "NA"}
_NULLS |= {"owl:Thing", "http://www.w3.org/2002/07/owl#Thing"}
_NO_IDS = {"0", "-1", "0.0", "-1.0", "none", "nil", "root", "ROOT", "#", "false", "False"}
_WORDS = re.compile(r"[^\W\d]")
_FRACTION = re.compile(r"(?<=\d)\.0+$")


def are_paths(sheet: Sheet) -> bool:
    """Whether each parent is spelled out from its root, and is no row's id."""
    cells = sheet.cells[sheet.plan[sheet.plan.structure][0]]
    spelled = {cell for cell in cells[:1000] if paths.JOINT in cell}
    if sheet.plan.structure != "parent" or not spelled or not sheet.plan["label"]:
        return False
    others = (other for other in sheet.cells.values() if other is not cells)
    return not any(paths.JOINT in "\n".join(other[:1000]) for other in others) and bool(
        paths.mark_of(cells[:1000])
    )


def read(sheet: Sheet, by_label: bool) -> Draft:
    plan, role = sheet.plan, sheet.plan.structure
    links, key = _links(sheet)
    id_column, label_column = _own_columns(sheet, key, links[0], by_label)
    # In a list of pairs a concept need have no row of its own.
    kind = "child" if id_column is None else plan.name(id_column).kind
    pairs = kind == "child" or (label_column is None and kind != "id" and "id" not in plan.given)
    own = label_column if id_column is None else id_column
    if own is None:
        problem = (
            f"no column of {preview(plan.header, 10)} names the concepts: choose with columns="
        )
        raise FileError(sheet.source, problem)
    notes = [] if pairs or label_column is None else _drop_remarks(sheet, own, label_column, links)
    ids = sheet.column(own, ids=id_column is not None)
    labels = ids if label_column is None else sheet.column(label_column)
    if pairs and role == "parent":  # a parent that stands alone is a root
        ids = ids if all(ids) else list(map(_either, ids, sheet.cells[links[0]]))
        labels = ids if id_column is None else labels
    sheet.require(ids, "id" if id_column is not None else "label")
    keys = ids if key in (own, None) else sheet.column(key)
    rows, named = _named(sheet, links, keys, _NULLS if pairs else _NULLS | _NO_IDS)
    if keys is not ids:
        named = paths.owners(sheet.source, named, keys, ids, sheet.lines)
    layout = "pairs" if pairs else f"ids and {'parents' if role == 'parent' else role}"
    draft = Draft(layout, ids, labels, Listing(rows, named), lines=sheet.lines)
    draft.notes = notes
    given = _parents_labels(sheet, links[0])
    if pairs or role == "children":
        _complete(sheet, draft, given, define=pairs)
    elif given and (new := list(filterfalse(set(ids).__contains__, dict.fromkeys(named)))):
        _add(sheet, draft, [name for name in new if given.get(name)], given)
    return draft


def _either(first: str, second: str) -> str:
    return first or second


def _links(sheet: Sheet) -> tuple[list[int], int | None]:
    """The columns of parents, and the column whose cells they name, if any does."""
    plan, role = sheet.plan, sheet.plan.structure
    named = [*plan["id"], *plan["label"]]
    others = [c for c in sheet.cells if c not in named + plan[role] and not plan.given]
    best: tuple[float, int, int | None] = 0, plan[role][0], None
    for keys in (named, [c for c in others if plan.name(c).kind in ("", "synonyms", "path")]):
        for link in plan[role]:
            cells = set(islice(filter(None, sheet.cells[link]), 1000)) - _NULLS - _NO_IDS
            for key in keys:
                if keys is not named and len(set(sheet.cells[key])) < len(sheet.lines):
                    continue
                share = _share(cells, sheet.cells[key])
                if share > 0.5:
                    return _alike(sheet, link), key
                if share > best[0] and keys is named:
                    best = share, link, key
    return _alike(sheet, best[1]), best[2]


def _share(cells: set[str], keys: list[str]) -> float:
    """Of these cells, the part that names one of the keys."""
    parts = [
        {cell, *map(str.strip, re.split(r"[|;,\n]", cell)), *lists.split(cell)} for cell in cells
    ]
    parts = [{*part, *(_FRACTION.sub("", text) for text in part)} for part in parts]
    parts = [{*part, *(text + ".0" for text in part)} for part in parts]
    texts = list(set().union(*parts))
    found = {texts[at] for at in np.flatnonzero(np.bincount(Index(texts).rows(keys) + 1)[1:])}
    return sum(not found.isdisjoint(part) for part in parts) / max(len(parts), 1)


def _alike(sheet: Sheet, link: int) -> list[int]:
    """ "parent 1" and "parent 2" are more of the same."""
    plan, name = sheet.plan, sheet.plan.name(link)
    every = plan[plan.structure]
    if plan.structure in plan.given:
        return every
    same = [c for c in every if plan.name(c)[:3] == name[:3] and name.form != "path"]
    return same or [link]


def _own_columns(
    sheet: Sheet, key: int | None, link: int, by_label: bool
) -> tuple[int | None, int | None]:
    """The ids' and the labels'."""
    plan = sheet.plan
    ids, labels = (
        [c for c in plan[role] if any(sheet.cells[c]) or not sheet.lines]
        for role in ("id", "label")
    )
    if key is not None and key not in labels and (key in ids or not ids):
        ids = [key]
    if ids and "label" not in plan.given:
        labels = _labels_beside(sheet, ids[0], labels, key)
    if len(labels) > 1 and key in labels[1:] and not ids:
        ids = [key] if key is not None and plan.name(labels[0]).form == "label" else []
        labels = labels if ids or key is None else [key]
    if labels and ids and key not in ids and plan.name(link).form != "id":
        # Parents go by label. Beside "child" an id numbers the pairs, and not the concepts.
        numbered = plan.name(labels[0]).kind == "child" and "id" not in plan.given
        named = set(sheet.cells[link][:SAMPLE]) - {""}
        worded = key is None and 2 * sum(map(str.isdigit, named)) <= len(named)
        if numbered or (by_label and (worded or key in labels)):
            ids = []
    return (ids[0] if ids else None), (labels[0] if labels else None)


def _labels_beside(sheet: Sheet, ids: int, named: list[int], key: int | None) -> list[int]:
    """A column "Type" may hold a few kinds, and a "Description" or one of any name the labels."""
    plan, own = sheet.plan, sheet.cells[ids][:SAMPLE]

    def has_names(column: int) -> bool:
        texts = {cell for cell in sheet.cells[column][:SAMPLE] if _WORDS.search(cell)}
        return 2 * len(texts) > len(set(own)) and not any("://" in text for text in texts)

    if found := [c for c in named if c == key or plan.name(c).form == "label" or has_names(c)]:
        return found
    coded = any(map(str.isdigit, "".join(own))) or "".join(own).isupper()
    free = [c for c in sheet.cells if c not in (ids, *plan[plan.structure]) and has_names(c)]
    others = [c for c in free if plan.name(c).kind in ("", "score")]
    found = [c for c in plan["definition"] if coded and c in free] or others * (len(others) == 1)
    if not found and not named and others and coded:
        warn(
            f"{printable(sheet.source)}: the ids stand for the labels: if one of "
            f"{preview(map(plan.title, others))} holds those, say so with columns="
        )
    return found or named


def _drop_remarks(sheet: Sheet, ids: int, labels: int, links: list[int]) -> list[str]:
    """A line such as "Source: ..." under the table has a cell in the ids' column alone."""
    if all(sheet.cells[labels]):
        return []
    cells = sheet.cells[ids]
    bare = [row for row, label in enumerate(sheet.cells[labels]) if not label]
    named = {cell for link in links for cell in sheet.cells[link]}
    rows = [
        row
        for row in bare
        if cells[row] not in named
        and not any(c[row] for c in sheet.cells.values() if c is not cells)
    ]
    notes = note("rows with no label and no edge, left out", [cells[row] for row in rows])
    if notes:
        warn(f"{printable(sheet.source)}, line {sheet.lines[rows[0]]}: {notes[0]}")
    sheet.drop(set(rows))
    return notes


def _named(sheet: Sheet, links: list[int], keys: list[str], nulls: set[str]) -> Listing:
    """Each parent, with its row."""
    sheet.used.update(links)
    cells = reduce(add, (sheet.cells[link] for link in links))
    rows = np.tile(np.arange(len(keys)), len(links))
    text = "\0".join(cells)
    if not any(mark in text for mark in ("|", ";", ",", "\n", "[", "'", ".0")):
        blanks = ["", *nulls]
        found = Index(blanks).rows(cells)
        used = [blanks[at] for at in np.unique(found[found > 0]).tolist()]
        kept = np.isin(found, [-1, *(blanks.index(null) for null in used if null in keys)])
        return Listing(rows[kept], list(compress(cells, kept.tolist())))
    known = set(keys)
    nothing = {""} | (nulls - known)
    values = {
        cell: [
            value if value in known or whole not in known else whole
            for value in lists.split(unguard(cell), known)
            for whole in [_FRACTION.sub("", value)]
            if value not in nothing
        ]
        for cell in set(cells)
    }
    places, named = Listing.of(map(values.__getitem__, cells))
    return Listing(rows[np.asarray(places, np.intp)], named)


def _parents_labels(sheet: Sheet, link: int) -> dict[str, str]:
    """By id, where a column has them: such a parent needs no row of its own."""
    plan = sheet.plan
    forms = ("label", "") if plan.name(link).form == "id" else ("label",)
    beside = [c for c in plan["parent"] if c not in sheet.used and plan.name(c).form in forms]
    beside = [c for c in beside if plan.name(c).stem == plan.name(link).stem]  # not "parent type"
    return dict(zip(sheet.cells[link], sheet.column(beside[0]), strict=True)) if beside else {}


def _complete(sheet: Sheet, draft: Draft, labels: dict[str, str], *, define: bool) -> None:
    """Adds rows: for the concepts that are only named, and for each child that a row lists."""
    rows, named = draft.parents
    plan, known = sheet.plan, set(draft.ids)
    new = [name for name in dict.fromkeys(named) if name not in known]
    if plan.structure == "children":
        if new and not define:
            draft.notes += note("children with no row of their own", new)
            warn(f"{printable(sheet.source)}: {draft.notes[-1]}. Each has its id for a label")
        count = len(draft.ids)
        draft.parents = Listing(range(count, count + len(named)), [draft.ids[row] for row in rows])
        new = named
    else:  # the rows of roots that stand alone name themselves
        kept = [
            name != draft.ids[row]
            or bool(sheet.cells[plan["label"][0]][row] if plan["label"] else 1)
            for row, name in zip(rows, named, strict=True)
        ]
        draft.parents = Listing(list(compress(rows, kept)), list(compress(named, kept)))
    _add(sheet, draft, new, labels)


def _add(sheet: Sheet, draft: Draft, new: list[str], labels: dict[str, str]) -> None:
    draft.ids = draft.ids + new  # anew, as the labels may be the same list
    draft.labels = draft.labels + [labels.get(name, "") for name in new]
    draft.lines = [*sheet.lines, *list(sheet.lines[-1:]) * len(new)]
