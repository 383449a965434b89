"""One relation's pairs from a file or a data frame, be that a list of pairs or a taxonomy."""

import re
from collections import Counter
from typing import Any

import numpy as np

from ..support.messages import preview, printable, warn
from . import taxonomy as taxonomies
from .files import FileError, PathLike
from .hierarchy import NOTHING, Draft, Hierarchy, Listing, link
from .sources import Source
from .table import cells, frames, headers, pairs
from .table.layouts import Columns
from .table.pairs import Pairs
from .table.rows import SAMPLE, Table
from .taxonomy import doubts, lines, outline, roles, syntax, tabular, traversal
from .taxonomy.plans import Plan, sample_columns

NO_PAIRS = Pairs([], np.empty((0, 2), np.int32))

_ARROWS = {"->", "<-", "-->", "=>", "<", ">", "\u2192", "\u2190"}


def from_file(path: PathLike, relation: str, columns: Columns, encoding: str | None) -> Pairs:
    source = Source(path, encoding)
    found = syntax.of(source)
    text = found == "text" and columns is None
    if text and relation == "synonyms" and pairs.has_rules(source):
        return pairs.read_rules(source)
    if found not in ("text", "sheet") or (text and outline.can_read(source)):
        chosen = None if isinstance(columns, str) or found != "json" else columns
        return _of_draft(taxonomies.read(source, columns=chosen), path, relation)
    if columns is not None:
        return pairs.read(cells.table(source), relation, columns)
    if (planned := taxonomies.planned(source, None, None, "en", lists=text)) is None:
        return _of_draft(lines.read_list(source), path, relation)
    table, plan = planned
    if plan and _is_taxonomy(table, plan, relation):
        return _of_draft(tabular.read(table, plan, by_label=True), path, relation)
    if relation == "hypernyms":
        _check_pairs(table, plan)
    return pairs.read(table, relation, None)


def from_frame(names: list[Any], values: list[list[Any]], relation: str, columns: Columns) -> Pairs:
    if columns is None:
        top = frames.table(relation, names, [column[:SAMPLE] for column in values])
        plan = roles.find(top, None, "en")
        if plan and (plan.start > top.named or _is_taxonomy(top, plan, relation)):
            draft = tabular.read(frames.table(taxonomies.FRAME, names, values), plan, by_label=True)
            return _of_draft(draft, taxonomies.FRAME, relation)
        if relation == "hypernyms":
            _check_pairs(top, plan)
    return pairs.from_frame(names, values, relation, columns)


def of_hierarchy(tree: Hierarchy, key: str) -> dict[str, Pairs]:
    """The terms may repeat. A concept has one id, so by id there are no synonyms."""
    if key == "label" and len(set(tree.labels)) < len(tree.labels):
        shared = [label for label, count in Counter(tree.labels).items() if count > 1]
        warn(
            f"concepts that share a label are merged in the constraints ({len(shared):,} "
            f"labels: {preview(shared, 3)}): a taxonomy's key='id' keeps them apart"
        )
    names = tree.ids if key == "id" else tree.labels

    def beside(listing: Listing) -> Pairs:
        places = len(names) + np.arange(len(listing.texts))
        return Pairs(
            names + listing.texts, np.column_stack([listing.rows, places]).astype(np.int32)
        )

    terms, outside = beside(tree.outside)
    edges = np.concatenate([tree.edges, outside])
    return {
        "synonyms": beside(NOTHING if key == "id" else tree.synonyms),
        "hypernyms": Pairs(terms, edges[np.argsort(edges[:, 0], kind="stable")]),
    }


def _of_draft(draft: Draft, path: PathLike, relation: str) -> Pairs:
    if relation == "antonyms" or (relation == "synonyms" and not draft.synonyms.texts):
        problem = f"this reads as a taxonomy ({draft.layout}), and has no {relation}"
        raise FileError(path, f"{problem}: give it as hypernyms, or give pairs of words")
    if not draft.ids:
        warn(f"{printable(path)} holds no pairs")
    if draft.layout == traversal.NESTED_KEYS and len(
        set(draft.parents.texts) & set(draft.labels)
    ) == len(set(draft.parents.texts)):
        warn(
            f"{printable(path)}: each key was taken for the parent of the words in its list: if "
            "those are its hypernyms, load the file yourself and pass the dict"
        )
    return of_hierarchy(link(draft, path), "label")[relation]


def _check_pairs(table: Table, plan: Plan | None) -> None:
    """The cells may speak against reading pairs, above all where no header tells of a hierarchy."""
    if plan:
        doubts.warn_of_relations(table.source, plan.header, sample_columns(table, plan.start))
        return
    rows = [row for row in table.sample if row.filled > 1 and not row.comment]
    marked = [row for row in rows if _ARROWS.intersection(row.cells[1:-1])]
    if 2 * len(marked) > len(rows):
        problem = "an arrow does not tell which word is the general one: give two columns"
        raise FileError(table.source, f"{problem}, headed child and parent", marked[0].line)
    keyed = [row for row in rows if re.search(r"\w:( |$)", row.cells[0])]
    if table.delimiter in (",", ";", " ") and len(keyed) == len(rows) > 1:
        problem = "a colon does not tell which side is the general one: give two columns"
        raise FileError(table.source, f"{problem}, headed child and parent", keyed[0].line)
    pairs = {tuple(row.cells) for row in rows[1:]}
    if len(pairs) < 5 or any(len(pair) != 2 for pair in pairs):
        return
    first, second = ({pair[side] for pair in pairs} for side in (0, 1))
    coded = [all(re.search(r"\d", cell) for cell in side) for side in (first, second)]
    if len(second) < len(pairs) or headers.layout(rows[0].cells, "hypernyms"):
        return
    if coded[0] != coded[1]:
        doubt = "these seem to be codes beside labels, with no parents: add a column of those"
    elif len(first) < 0.75 * len(second):
        doubt = "it seems to be the general one: if so, head the columns parent and child"
    else:
        return
    warn(
        f"{printable(table.source)}: the first column was taken for the specific word, but {doubt}"
    )


def _is_taxonomy(table: Table, plan: Plan, relation: str) -> bool:
    """Whether there is more to this table than pairs of words."""
    names = list(filter(None, plan.header))
    paired = headers.layout(plan.header, relation) is not None
    if relation != "hypernyms":
        return not paired and len(names) > 2 and bool(plan["synonyms"])
    if plan.structure == "levels" and plan.header:
        kinds = {plan.name(column).kind for column in range(len(plan.header))}
        if len(names) == 2 and paired:  # as pairs, unless cells are left blank to repeat
            return any(not row.cells[plan["levels"][0]] for row in table.sample[plan.start :])
        # A lexicon may start with words such as "family group".
        worded = kinds <= {"group", "rank", "term", ""} and all(map(str.islower, names))
        sheet = table.delimiter != " " and (len(names) > 2 or not worded)
        return (sheet or "level" in kinds) and not (paired and len(plan.levels) < 2)
    if plan.structure == "parent":
        described = bool((plan["id"] and (plan["label"] or plan["definition"])) or plan["obsolete"])
        described |= not paired and len(plan["label"]) > 1  # "item, itemLabel"
        described |= bool(plan["id"]) and [headers.parse(n).kind for n in names].count("level") > 1
        spelled = " > " in "".join(cell for row in table.sample[:50] for cell in row.cells)
        unpaired = not paired and len(plan["parent"]) == 1 and (len(names) > 2 or bool(plan["id"]))
        return described or spelled or (unpaired and (len(names) > 2 or bool(table.delimiter)))
    return not (paired and plan.structure == "children" and not headers.is_plural(names[-1]))
