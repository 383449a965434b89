"""Tables in which a row names its parents or its children, by id or by label."""

import re
from itertools import chain, compress, islice

import numpy as np

from ..._texts import Index
from ...support.messages import preview
from ..files import FileError
from ..table import schemas, values
from ..table.rows import SAMPLE
from . import paths
from .builder import Listing, TaxonomyBuilder, note, resolve
from .sheet import Sheet

# What databases put in a root's parent id.
_NO_ID = {"0", "-1", "0.0", "-1.0", "none", "nil", "root", "ROOT", "#", "false", "False"}
_NO_ID |= values.NO_PARENT
_LETTER = re.compile(r"[^\W\d]")
_ZERO_DECIMALS = re.compile(r"(?<=\d)\.0+$")
_PADDING = re.compile(r"^0+(?=\d+(\.0+)?$)|(?<=\d)\.0+$")


def names_paths(sheet: Sheet) -> bool:
    """Return whether the parents are written as paths, and no other column has those paths."""
    mapping = sheet.mapping
    if mapping.structure != "parent" or not mapping["label"]:
        return False
    with_paths = [
        c for c, cells in enumerate(sheet.cells) if paths.SEPARATOR in "\n".join(cells[:SAMPLE])
    ]
    column = mapping["parent"][0]
    return with_paths == [column] and bool(paths.find_separator(sheet.cells[column][:SAMPLE]))


def read(sheet: Sheet, by_label: bool) -> TaxonomyBuilder:
    """Read ids with their parents or children, or a list of pairs."""
    mapping, role = sheet.mapping, sheet.mapping.structure
    _drop_false_pairs(sheet)
    links, key = _link_columns(sheet)
    id_column, label_column = _own_columns(sheet, key, links[0], by_label)
    if (own := label_column if id_column is None else id_column) is None:
        problem = f"no column of {preview(mapping.header, 10)} names the concepts"
        raise FileError(sheet.source, f"{problem}: choose one with columns=")
    # In a list of pairs, a concept need not have a row of its own.
    kind = "child" if id_column is None else mapping.name(id_column).kind
    is_pairs = kind == "child" or (
        label_column is None and kind != "id" and "id" not in mapping.given
    )
    notes = (
        [] if is_pairs or label_column is None else _drop_remarks(sheet, own, label_column, links)
    )
    ids = sheet.column(own, "label" if id_column is None else "id")
    labels = (
        ids if label_column is None or label_column == own else sheet.column(label_column, "label")
    )
    if is_pairs and role == "parent" and not all(ids):  # a parent without a child is a root
        ids = [name or parent for name, parent in zip(ids, sheet.cells[links[0]], strict=True)]
        labels = ids if id_column is None else labels
    sheet.require(ids, "label" if id_column is None else "id")
    keys = ids if key is None or key == own else sheet.column(key, "parent_key")
    sheet.used["parent_key"] = [own if key is None else key]
    rows, named = _linked(sheet, links, keys, values.NO_PARENT if is_pairs else _NO_ID)
    if keys is not ids:
        named = resolve(sheet.source, named, keys, ids, sheet.lines)
    layout = "pairs" if is_pairs else f"ids and {'parents' if role == 'parent' else role}"
    parent_labels = _parent_labels(sheet, links[0])
    new: list[str] = []  # the concepts that get a further row
    if is_pairs or role == "children" or parent_labels:
        known = set(ids)
        new = [name for name in dict.fromkeys(named) if name not in known]
    if role == "children":
        repeats = len(set(named)) < len(named) or len(set(ids)) < len(ids)
        if mapping.name(links[0]).kind == "sublevel" and repeats:
            sheet.table.warn(
                f"{mapping.title(links[0])!r} was read as lists of children, so names are the ids "
                "and one that repeats is one concept: if it is a level, make its name singular"
            )
        if new and not is_pairs:
            notes += note("children with no row of their own", new)
            sheet.table.warn(f"{notes[-1]}. Each has its id for a label")
        new, rows, named = named, range(len(ids), len(ids) + len(named)), [ids[r] for r in rows]
    elif is_pairs:
        kept = [bool(sheet.cells[own][row]) for row in rows]
        rows, named = list(compress(rows, kept)), list(compress(named, kept))
    else:
        new = list(filter(parent_labels.get, new))
    lines = sheet.lines
    if new:
        ids, labels = ids + new, labels + [parent_labels.get(name, "") for name in new]
        lines = [*lines, *[lines[-1]] * len(new)]
    return TaxonomyBuilder(layout, ids, labels, Listing(rows, named), lines=lines, notes=notes)


def _drop_false_pairs(sheet: Sheet) -> None:
    """In a list such as "child, parent, score", remove the edges that the last column denies."""
    mapping = sheet.mapping
    pair = schemas.pair_columns(mapping.header, "hypernyms")
    if not pair or mapping.structure != "parent" or set(mapping["id"]) - set(pair):
        return
    for column in schemas.find_columns(mapping.header, schemas.TRUTH_COLUMNS):
        cells = sheet.cells[column]
        if all(
            values.is_number(c) or c.lower() in ("", "true", "false", "yes", "no")
            for c in set(cells)
        ):
            rows = {
                row for row, cell in enumerate(sheet.use(column, "truth")) if values.is_false(cell)
            }
            mapping.roles["label"] = [other for other in mapping["label"] if other != column]
            values.warn_of_false_pairs(sheet.source, len(rows), repr(mapping.title(column)))
            for parents in (sheet.cells[link] for link in mapping["parent"]):
                parents[:] = ["" if row in rows else cell for row, cell in enumerate(parents)]


def _link_columns(sheet: Sheet) -> tuple[list[int], int | None]:
    """Return the columns of parents or children, and the column that their cells refer to."""
    mapping, links = sheet.mapping, sheet.mapping[sheet.mapping.structure]
    named = [*mapping["id"], *mapping["label"]]
    # "parent code" refers to "code", though there is an "id" too, unless the cells say otherwise.
    title = schemas.normalise(mapping.title(links[0])).removeprefix("parent ")
    alike = [column for column in named if schemas.normalise(mapping.title(column)) == title]
    others = [
        column
        for column, cells in enumerate(sheet.cells)
        if column not in named + links and not mapping.given
        if mapping.name(column).kind in ("", "synonyms", "path")
    ]
    samples = {c: set(islice(filter(None, sheet.cells[c]), SAMPLE)) - _NO_ID for c in links}
    best = 0.0, links[0], alike[0] if alike and not samples[links[0]] else None
    tried = [(link, key) for keys in (alike + named, others) for link in links for key in keys]
    for link, key in dict.fromkeys(tried):
        if key in others and len(set(sheet.cells[key])) < len(sheet.lines):
            continue
        share = _share(samples[link], values.from_cells(sheet.cells[key]))
        if share > (best[0] if key in named else 0.5):
            best = share, link, key
        if share > 0.5:
            break
    _, link, key_column = best
    if mapping.structure not in mapping.given:  # "parent 1" and "parent 2" are both read
        name = mapping.name(link)
        links = [c for c in links if mapping.name(c)[:3] == name[:3] and name.form != "path"]
    return links or [link], key_column


def _share(cells: set[str], keys: list[str]) -> float:
    """Return the share of these cells that name one of the keys."""
    plain = map(values.unguard, cells)
    parts = [{c, *map(str.strip, re.split(r"[|;,\n]", c)), *values.split(c)} for c in plain]
    parts = [{*part, *(_ZERO_DECIMALS.sub("", text) for text in part)} for part in parts]
    parts = [{*part, *(text + ".0" for text in part)} for part in parts]
    texts = list(set().union(*parts))
    found = {texts[i] for i in np.flatnonzero(np.bincount(Index(texts).rows(keys) + 1)[1:])}
    return sum(not found.isdisjoint(part) for part in parts) / max(len(parts), 1)


def _own_columns(
    sheet: Sheet, key: int | None, link: int, by_label: bool
) -> tuple[int | None, int | None]:
    """Return the column of the rows' own ids, and that of their labels."""
    mapping = sheet.mapping
    ids, labels = (
        [column for column in mapping[role] if any(sheet.cells[column]) or not sheet.lines]
        for role in ("id", "label")
    )
    if key is not None and key not in labels and (key in ids or not ids):
        ids = [key]
    if ids and "label" not in mapping.given:
        labels = _label_columns(sheet, ids[0], labels, key)
    if key is not None and key in labels[1:] and not ids:
        ids, labels = ([key], labels) if mapping.name(labels[0]).form == "label" else ([], [key])
    if labels and ids and key not in ids and mapping.name(link).form != "id":
        # The parents are named by label. Beside "child", an id numbers the pairs.
        numbers_pairs = mapping.name(labels[0]).kind == "child" and "id" not in mapping.given
        named = set(sheet.cells[link][:SAMPLE]) - {""}
        are_words = key is None and 2 * sum(map(str.isdigit, named)) <= len(named)
        if numbers_pairs or (by_label and (are_words or key in labels)):
            ids = []
    return (ids[0] if ids else None), (labels[0] if labels else None)


def _label_columns(sheet: Sheet, ids: int, named: list[int], key: int | None) -> list[int]:
    """Choose the labels: "Type" may have only a few values, and "Description" the real names."""
    mapping, own = sheet.mapping, sheet.cells[ids][:SAMPLE]

    def has_names(column: int) -> bool:
        texts = {cell for cell in sheet.cells[column][:SAMPLE] if _LETTER.search(cell)}
        return 2 * len(texts) > len(set(own)) and not any("://" in text for text in texts)

    if found := [c for c in named if c == key or mapping.name(c).form == "label" or has_names(c)]:
        return found
    are_codes = any(map(str.isdigit, "".join(own))) or "".join(own).isupper()
    others = [c for c in mapping.having(["", "score"]) if c != ids and has_names(c)]
    others = [column for column in others if column not in mapping[mapping.structure]]
    found = [column for column in mapping["definition"] if are_codes and has_names(column)]
    if not found and len(others) > 1 and are_codes and not named:
        choices = preview(mapping.title(column) or column for column in others)
        sheet.table.warn(
            f"the ids are used as labels: if one of {choices} holds those, say so with columns="
        )
    return found or (others if len(others) == 1 else named)


def _drop_remarks(sheet: Sheet, ids: int, labels: int, links: list[int]) -> list[str]:
    """Drop the rows that have only an id that nothing refers to, or a total, and return a note."""
    if all(sheet.cells[labels]):
        return []
    own, named = sheet.cells[ids], {cell for link in links for cell in sheet.cells[link]}
    rows = [
        row
        for row, label in enumerate(sheet.cells[labels])
        if not label and own[row] not in named
        if own[row] == "Total" or not any(cells[row] for cells in sheet.cells if cells is not own)
    ]
    if notes := note("rows with no label and no edge, left out", [own[row] for row in rows]):
        sheet.table.warn(notes[0], sheet.lines[rows[0]])
    sheet.drop(set(rows))
    return notes


def _linked(sheet: Sheet, links: list[int], keys: list[str], nulls: set[str]) -> Listing:
    """Return each parent or child that a row names. A null that is also a key is that key."""
    columns = [sheet.use(link, sheet.mapping.structure) for link in links]
    cells = columns[0] if len(columns) == 1 else list(chain(*columns))
    rows = np.tile(np.arange(len(keys)), len(links))
    # In a workbook, the number 7 may be shown as 007 in one column only.
    is_padded = sheet.table.sheet is not None
    if not is_padded and not any(map("\0".join(cells).__contains__, [*"|;,\n['", ".0"])):
        blanks = ["", *nulls]
        found = Index(blanks).rows(cells)
        real = [index for index in np.unique(found[found > 0]).tolist() if blanks[index] in keys]
        kept = np.isin(found, [-1, *real])
        return Listing(rows[kept], list(compress(cells, kept.tolist())))
    known, padding = set(keys), _PADDING if is_padded else _ZERO_DECIMALS
    spellings = {padding.sub("", key): key for key in keys} if is_padded else {k: k for k in known}
    nothing = {""} | (nulls - known)
    split = {
        cell: [
            name if name in known else spellings.get(padding.sub("", name), name)
            for name in values.split(values.unguard(cell), known)
            if name not in nothing
        ]
        for cell in set(cells)
    }
    places, named = Listing.of(map(split.__getitem__, cells))
    return Listing(rows[np.asarray(places, np.intp)], named)


def _parent_labels(sheet: Sheet, link: int) -> dict[str, str]:
    """Map parents' ids to their labels, if a column has them. Such a parent needs no row."""
    mapping, name = sheet.mapping, sheet.mapping.name(link)
    forms = ("label", "") if name.form == "id" else ("label",)
    for column in mapping["parent"]:
        other = mapping.name(column)
        if not sheet.is_used(column) and other.form in forms and other.stem == name.stem:
            return dict(zip(sheet.cells[link], sheet.column(column, "parent_label"), strict=True))
    return {}
