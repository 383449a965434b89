"""A taxonomy as plain columns: what a reader found, and the checked result.

Every reader fills a `TaxonomyBuilder`, so a repeated id, a missing parent or a cycle has the same
result in every format.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np

from ..._texts import Index
from ...numerics.graphs import first_occurrences, in_cycles
from ...numerics.rows import Array, Indices
from ...support.messages import preview, quoted
from ...support.words import fold
from ..files import FileError, PathLike, warn_about
from ..table.values import split, unguard

Column: TypeAlias = str | int
Columns: TypeAlias = Mapping[str, Column | Sequence[Column]] | Sequence[Column] | None


class Options(NamedTuple):
    """The options of `Taxonomy.load`, as a reader gets them."""

    syntax: str = ""  # the name of the file's format in the registry
    format: str | None = None
    sheet: str | int | None = None
    columns: Columns = None
    language: str | None = "en"  # with None, any label will do


class Listing(NamedTuple):
    """Texts, each with the row that it belongs to."""

    rows: Sequence[int] | Array
    texts: list[str]

    @classmethod
    def of(cls, groups: Iterable[Sequence[str]]) -> "Listing":
        """Flatten one group of texts for each row."""
        groups = list(groups)
        rows = np.repeat(np.arange(len(groups)), np.fromiter(map(len, groups), int, len(groups)))
        return cls(rows, [text for group in groups for text in group])

    @classmethod
    def from_pairs(cls, pairs: list[tuple[int, str]]) -> "Listing":
        """Convert (row, text) pairs."""
        return cls([row for row, _ in pairs], [text for _, text in pairs])

    @classmethod
    def from_cells(cls, columns: Sequence[list[str]]) -> "Listing":
        """Split columns whose cells may each hold several texts."""
        filled = ((row, cell) for cells in columns for row, cell in enumerate(cells) if cell)
        return cls.from_pairs([(row, t) for row, cell in filled for t in split(unguard(cell))])


NOTHING = Listing((), [])


class TableLayout(NamedTuple):
    """How a table or a list of paths was read, so that rows can be added to a copy of it.

    The roles in `columns` are those of `columns=`, and: "level_ids" for the levels' codes,
    "parent_key" for the column that parents refer to, and "parent_label".
    """

    delimiter: str = ""  # empty for a workbook, Parquet or a list of paths
    sheet: str | None = None
    last_line: int = 0  # on which the last row of data starts
    header: Sequence[str] = ()
    columns: Mapping[str, list[int]] = {}  # the columns that were used, by role
    separator: str = ""  # between the steps of a path; "[" if paths are printed lists


class Hierarchy(NamedTuple):
    """A taxonomy whose ids are distinct and whose edges are indices."""

    layout: str
    ids: list[str]
    labels: list[str]
    definitions: list[str]
    edges: Indices  # (child, parent), sorted by child and otherwise in the order given
    synonyms: Listing  # sorted by row
    notes: list[str]
    outside: Listing = NOTHING  # undefined parents, if they were asked for
    rows: Index | None = None  # of the ids, if it has been built
    related: Listing = NOTHING  # inexact synonyms and hidden labels, sorted by row
    retired: Mapping[str, tuple[str, ...]] = {}  # obsolete or merged id -> its replacements
    languages: Mapping[str, str] = {}  # text -> language tag; "" gives the tag of all other texts


@dataclass
class TaxonomyBuilder:
    """The rows that a reader found, with their parents named by id."""

    layout: str
    ids: list[str]  # may repeat
    labels: list[str]  # empty where there is none
    parents: Listing
    synonyms: Listing = NOTHING
    definitions: list[str] = field(default_factory=list)  # one for each row, or none at all
    lines: Sequence[int] | None = None
    notes: list[str] = field(default_factory=list)  # what was skipped, and why
    obsolete: Collection[str] = ()  # the ids that were left out as obsolete
    related: Listing = NOTHING  # this and the next two are as in Hierarchy; the ids must not repeat
    retired: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    languages: Mapping[str, str] = field(default_factory=dict)
    table: TableLayout | None = None

    def build(self, source: PathLike, *, keep_outside: bool = False) -> Hierarchy:
        """Merge repeated ids and resolve the parents. `keep_outside` keeps undefined parents."""
        ids, labels, definitions = self.ids, self.labels, self.definitions
        rows, merged = Index(ids), np.arange(len(ids), dtype=np.int32)
        if rows.distinct < len(ids):
            ids, labels, definitions = self._merge_rows(source)
            rows = Index(ids)
            merged = rows.rows(self.ids)
        unnamed = []
        if not all(labels):
            if self.layout not in ("pairs", "OWL", "SKOS"):  # these need no such note
                unnamed = [name for label, name in zip(labels, ids, strict=True) if not label]
            labels = [label or name for label, name in zip(labels, ids, strict=True)]

        named = self.parents.texts
        children = merged[np.asarray(self.parents.rows, np.intp)]
        parents = rows.rows(named)
        lost, own = parents < 0, parents == children
        places = np.flatnonzero(lost).tolist()
        stale = [named[i] for i in places if named[i] in self.obsolete]
        places = [i for i in places if named[i] not in self.obsolete]
        outside = Listing(children[places], [named[i] for i in places])
        edges = np.compress(~(lost | own), np.column_stack([children, parents]), axis=0)
        edges = edges[np.argsort(edges[:, 0], kind="stable")]
        if (edges[1:, 0] == edges[:-1, 0]).any():
            edges = edges[first_occurrences(edges)]

        missing = note("edges left out, as their parent is not defined", outside.texts)
        if missing and not keep_outside:
            warn_about(source, f"{missing[0]}. Add those parents, or correct their ids")
        cycles = note("concepts in cycles", [labels[row] for row in in_cycles(edges, len(ids))])
        if cycles:
            warn_about(source, f"{cycles[0]}. Each is its own ancestor: remove an edge")
        selves = note(
            "own parent, so that edge is left out", [labels[row] for row in children[own]]
        )
        return Hierarchy(
            self.layout,
            ids,
            labels,
            definitions or [""] * len(ids),
            edges,
            _sorted_distinct(merged[np.asarray(self.synonyms.rows, np.intp)], self.synonyms.texts),
            [
                *self.notes,
                *note("edges to an obsolete parent, left out", stale),
                *note("concepts with no label, named by their id", unnamed),
                *selves,
                *missing,
                *cycles,
            ],
            outside if keep_outside else NOTHING,
            rows,
            self.related,
            self.retired,
            self.languages,
        )

    def _merge_rows(self, source: PathLike) -> tuple[list[str], list[str], list[str]]:
        """Return the distinct ids, each with its first label and its first definition."""
        labelled: dict[str, int] = {}
        for row in compress(range(len(self.ids)), self.labels):
            first = labelled.setdefault(self.ids[row], row)
            if self.labels[first] != self.labels[row]:
                there = f"on line {self.lines[first]}" if self.lines else "earlier"
                raise FileError(
                    source,
                    f"the id {quoted(self.ids[row])} is {quoted(self.labels[row])} here and "
                    f"{quoted(self.labels[first])} {there}: give each concept its own id",
                    self.lines[row] if self.lines else None,
                )
        ids = list(dict.fromkeys(self.ids))
        defined = zip(self.ids, self.definitions, strict=False)
        definitions = dict(reversed([(name, text) for name, text in defined if text]))
        return (
            ids,
            [self.labels[labelled[name]] if name in labelled else "" for name in ids],
            [definitions.get(name, "") for name in ids],
        )


def note(what: str, found: Sequence[object]) -> list[str]:
    """Return a line for the summary, or no line if nothing was found."""
    return [f"{what}: {len(found):,} ({preview(found, 3)})"] if len(found) else []


def resolve(
    source: PathLike, wanted: list[str], keys: list[str], ids: list[str], lines: Sequence[int]
) -> list[str]:
    """Replace each wanted key by the id of the row that has it. An unknown key is left as it is."""
    owners = dict(zip(keys, ids, strict=True))
    asked = set(wanted) if len(owners) < len(keys) else set()
    for key, name, line in zip(keys, ids, lines, strict=True) if asked else ():
        if owners[key] != name and key in asked:
            shown = quoted(key.replace("\0", " > "))
            problem = f"the parent {shown} may be {quoted(name)} or {quoted(owners[key])}"
            raise FileError(source, f"{problem}: name parents by id, or rename one", line)
    return list(map(owners.get, wanted, wanted))


def misspelled(tree: Hierarchy) -> list[str]:
    """Note names such as "Tea" and "tea", which cut off a branch where names are the ids."""
    parents = [tree.ids[row] for row in np.flatnonzero(np.bincount(tree.edges[:, 1])).tolist()]
    spellings = {fold(name): name for name in parents}
    names = tree.ids if tree.layout == "pairs" else parents if len(spellings) < len(parents) else []
    pairs = [(name, other) for name in names if (other := spellings.get(fold(name), name)) != name]
    return note("names that differ only in case or spelling of accents, kept apart", pairs)


def _sorted_distinct(rows: Indices, texts: list[str]) -> Listing:
    order = np.argsort(rows, kind="stable").tolist()
    kept = dict.fromkeys(zip(rows[order].tolist(), map(texts.__getitem__, order), strict=True))
    return Listing(np.array([row for row, _ in kept], np.int32), [text for _, text in kept])
