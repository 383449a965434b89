"""A taxonomy as plain columns: what a reader found (`Draft`), and that made sound (`Hierarchy`).

Every reader ends in `link`, so a repeated id, a missing parent or a cycle has one result in
whatever form it comes.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from .._texts import Index
from ..numerics.graphs import first_occurrences, in_cycles
from ..numerics.rows import Array, Indices
from ..support.messages import preview, printable, quoted, warn
from ..support.words import fold
from .files import FileError, PathLike


class Listing(NamedTuple):
    """Texts, each with the row that it belongs to."""

    rows: Sequence[int] | Array
    texts: list[str]

    @classmethod
    def of(cls, groups: Iterable[Sequence[str]]) -> "Listing":
        groups = list(groups)
        rows = np.repeat(np.arange(len(groups)), np.fromiter(map(len, groups), int, len(groups)))
        return cls(rows, [text for group in groups for text in group])


NOTHING = Listing((), [])


@dataclass
class Draft:
    layout: str
    ids: list[str]  # may repeat
    labels: list[str]  # empty where there is none
    parents: Listing
    synonyms: Listing = NOTHING
    definitions: list[str] = field(default_factory=list)  # one for each row, or none at all
    lines: Sequence[int] | None = None
    notes: list[str] = field(default_factory=list)  # what was skipped, and why
    obsolete: Collection[str] = ()  # the ids that were left out as such
    related: Listing = NOTHING  # this and the next two are as in Hierarchy; the ids must not repeat
    retired: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    languages: Mapping[str, str] = field(default_factory=dict)


class Hierarchy(NamedTuple):
    layout: str
    ids: list[str]
    labels: list[str]
    definitions: list[str]
    edges: Indices  # (child, parent), by child and then in the order given
    synonyms: Listing  # by row likewise
    notes: list[str]
    outside: Listing = NOTHING  # parents that are no concept, if they were asked for
    rows: Index | None = None  # of the ids, where that is at hand
    related: Listing = NOTHING  # inexact synonyms and hidden labels, sorted by row
    retired: Mapping[str, tuple[str, ...]] = {}  # obsolete or merged id -> its replacements
    languages: Mapping[str, str] = {}  # text -> language tag; "" gives the tag of all other texts


def note(what: str, found: Sequence[object]) -> list[str]:
    """A line of the summary, if there is anything to tell."""
    return [f"{what}: {len(found):,} ({preview(found, 3)})"] if len(found) else []


def link(draft: Draft, source: PathLike, *, keep_outside: bool = False) -> Hierarchy:
    """`keep_outside` is for callers that use the parents which are no concept."""
    ids, labels, definitions = draft.ids, draft.labels, draft.definitions
    rows, merged = Index(ids), np.arange(len(ids), dtype=np.int32)
    if rows.distinct < len(ids):
        ids, labels, definitions = _merge(draft, source)
        rows = Index(ids)
        merged = rows.rows(draft.ids)
    if not all(labels):
        labels = [label or name for label, name in zip(labels, ids, strict=True)]

    named = draft.parents.texts
    children = merged[np.asarray(draft.parents.rows, np.intp)]
    parents = rows.rows(named)
    lost, own = parents < 0, parents == children
    places = np.flatnonzero(lost).tolist()
    stale = [named[at] for at in places if named[at] in draft.obsolete]
    places = [at for at in places if named[at] not in draft.obsolete]
    outside = Listing(children[places], [named[at] for at in places])
    edges = np.compress(~(lost | own), np.column_stack([children, parents]), axis=0)
    edges = edges[np.argsort(edges[:, 0], kind="stable")]
    if (edges[1:, 0] == edges[:-1, 0]).any():
        edges = edges[first_occurrences(edges)]

    missing = note("edges left out, as their parent is not defined", outside.texts)
    if missing and not keep_outside:
        warn(f"{printable(source)}: {missing[0]}. Add those parents, or correct their ids")
    cycles = note("concepts in cycles", [labels[row] for row in in_cycles(edges, len(ids))])
    if cycles:
        warn(f"{printable(source)}: {cycles[0]}. Each is its own ancestor: remove an edge")
    selves = note("own parent, so that edge is left out", [labels[row] for row in children[own]])
    return Hierarchy(
        draft.layout,
        ids,
        labels,
        definitions or [""] * len(ids),
        edges,
        _in_order(merged[np.asarray(draft.synonyms.rows, np.intp)], draft.synonyms.texts),
        [
            *draft.notes,
            *note("edges to an obsolete parent, left out", stale),
            *selves,
            *missing,
            *cycles,
        ],
        outside if keep_outside else NOTHING,
        rows,
        draft.related,
        draft.retired,
        draft.languages,
    )


def misspelled(tree: Hierarchy) -> list[str]:
    """Where names are the ids, "Tea" and "tea" are two, and a slip cuts off a whole branch."""
    above = [tree.ids[row] for row in np.flatnonzero(np.bincount(tree.edges[:, 1])).tolist()]
    spellings = {fold(name): name for name in above}
    names = tree.ids if tree.layout == "pairs" else above * (len(spellings) < len(above))
    twins = [(name, other) for name in names if (other := spellings.get(fold(name), name)) != name]
    return note("names that differ only in case or spelling of accents, kept apart", twins)


def _merge(draft: Draft, source: PathLike) -> tuple[list[str], list[str], list[str]]:
    """One row for each id, with the first label and definition that it is given."""
    labelled: dict[str, int] = {}
    for row in compress(range(len(draft.ids)), draft.labels):
        first = labelled.setdefault(draft.ids[row], row)
        if draft.labels[first] != draft.labels[row]:
            there = f"on line {draft.lines[first]}" if draft.lines else "earlier"
            raise FileError(
                source,
                f"the id {quoted(draft.ids[row])} is {quoted(draft.labels[row])} here and "
                f"{quoted(draft.labels[first])} {there}: give each concept its own id",
                draft.lines[row] if draft.lines else None,
            )
    ids = list(dict.fromkeys(draft.ids))
    defined = zip(draft.ids, draft.definitions, strict=False)
    definitions = dict(reversed([(name, text) for name, text in defined if text]))
    return (
        ids,
        [draft.labels[labelled[name]] if name in labelled else "" for name in ids],
        [definitions.get(name, "") for name in ids],
    )


def _in_order(rows: Indices, texts: list[str]) -> Listing:
    order = np.argsort(rows, kind="stable").tolist()
    kept = dict.fromkeys(zip(rows[order].tolist(), map(texts.__getitem__, order), strict=True))
    return Listing(np.array([row for row, _ in kept], np.int32), [text for _, text in kept])
