"""Concepts with ids, names and parents."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from .._texts import Index
from ..io import taxonomy as taxonomies
from ..io.files import PathLike
from ..io.hierarchy import Draft, Hierarchy, Listing, link, misspelled
from ..io.sources import Source
from ..io.table import frames
from ..io.taxonomy import export
from ..io.taxonomy.roles import Columns
from ..numerics.graphs import adjacency
from ..numerics.rows import Array, Indices
from ..support.checks import check_choice
from ..support.messages import preview, printable, quoted, warn
from ..support.states import check_version
from ..support.words import fold
from .concept import Concept
from .constraints import Constraints, from_hierarchy

_VERSION = 1


class Taxonomy(Mapping[str, Concept]):
    """A read-only mapping of id to `Concept`, in the order given. Printing it gives a summary.

    `concepts` is an iterable of `Concept`, or a data frame, which is read as `load` reads a table.
    A concept may have any number of parents, and two may share a label. A taxonomy is taken
    wherever constraints are.
    """

    def __init__(self, concepts: Iterable[Concept] | Any, *, columns: Columns = None) -> None:
        if frames.is_frame(concepts):
            self._tree = _linked(taxonomies.from_frame(concepts, columns), taxonomies.FRAME)
        elif columns is not None:
            raise ValueError("columns= is for a data frame: leave it out for Concepts")
        else:
            self._tree = link(_draft(concepts), "the taxonomy")

    @classmethod
    def load(
        cls,
        path: PathLike | Any,
        *,
        format: str | None = None,
        encoding: str | None = None,
        member: str | None = None,
        sheet: str | int | None = None,
        columns: Columns = None,
        language: str = "en",
    ) -> "Taxonomy":
        """Reads a table, a list of paths, an outline, nested JSON or YAML, OBO, OWL or SKOS.

        The form is told from the content, unless `format` is one of "table", "paths", "outline",
        "json", "yaml", "obo", "owl" and "skos". `member` picks a file in a zip, and `sheet` one in
        a workbook, by name or by number from 0. `columns` overrides a table's header: (child,
        parent), three or more levels, or roles as in {"id": "Nr", "parent": "Above", "label": 2}.
        `language` picks among labels. A data frame may stand for `path`. Nothing is fetched.
        """
        if not isinstance(language, str) or not language:
            raise ValueError(f"language is {quoted(language)}: give a tag such as 'en' or 'de-CH'")
        if frames.is_frame(path):
            draft, path = taxonomies.from_frame(path, columns, language), taxonomies.FRAME
        else:
            source = Source(path, encoding, member)
            draft = taxonomies.read(
                source, format=format, sheet=sheet, columns=columns, language=language
            )
        taxonomy = cls.__new__(cls)
        taxonomy._tree = _linked(draft, path)
        return taxonomy

    def save(self, path: PathLike, *, format: str | None = None) -> None:
        """Writes a table (.csv, .tsv, .xlsx), SKOS (.ttl, .nt, .rdf) or .json.

        Each loads back equal. `format` is such a suffix without its dot, and overrides it.
        """
        export.save(self._tree, path, format)

    def find(self, text: str) -> list[Concept]:
        """The concepts that have this name, in any case: first by label, then by synonym."""
        rows = self._named.get(_plain(text), [])
        return [self._concept(row) for row in dict.fromkeys(rows)]

    def children(self, id: str | Concept) -> list[str]:
        """The ids of the concepts directly under this one."""
        return [self._tree.ids[row] for row in _next(self._down, self._row(id))]

    def ancestors(self, id: str | Concept) -> list[str]:
        """The ids of all concepts above this one, nearest first."""
        queue = [self._row(id)]
        seen = set(queue)
        for row in queue:
            found = [parent for parent in _next(self._up, row) if parent not in seen]
            seen.update(found)
            queue += found
        return [self._tree.ids[row] for row in queue[1:]]

    def path(self, id: str | Concept) -> tuple[str, ...]:
        """The labels from a root down to this concept, by way of each one's first parent."""
        row: int | None = self._row(id)
        walked: dict[int, None] = {}
        while row is not None:
            walked[row] = None
            row = next((parent for parent in _next(self._up, row) if parent not in walked), None)
        return tuple(self._tree.labels[row] for row in reversed(walked))

    def constraints(self, *, key: str = "label") -> Constraints:
        """The direct edges as hypernyms: by "label", with the synonyms too, or by "id"."""
        check_choice("key", key, ("label", "id"))
        return from_hierarchy(self._tree, key)

    def __getitem__(self, id: str) -> Concept:
        return self._concept(self._row(id))

    def __contains__(self, id: object) -> bool:
        return isinstance(id, str) and self._rows.row(id) >= 0

    def __iter__(self) -> Iterator[str]:
        return iter(self._tree.ids)

    def __len__(self) -> int:
        return len(self._tree.ids)

    def __repr__(self) -> str:
        return f"<Taxonomy: {len(self):,} concepts, {len(self._tree.edges):,} edges>"

    def __str__(self) -> str:
        facts = summary(self)
        counts = (f"{facts[name]:,} {name}" for name in ("edges", "synonyms", "definitions"))
        path = facts["path"]
        lines = [
            f"{len(self):,} concepts, {', '.join(counts)}",
            f"Read as: {facts['layout']}",
            f"Roots: {len(facts['roots']):,} ({preview(facts['roots'])})",
            f"A path: {' > '.join(path if len(path) < 12 else [*path[:5], '...', *path[-5:]])}",
            *(line[0].upper() + line[1:] for line in facts["notes"]),
        ]
        return "\n".join(map(printable, lines))

    def __getstate__(self) -> dict[str, Any]:
        tree = self._tree
        return {
            "version": _VERSION,
            "layout": tree.layout,
            "notes": tree.notes,
            "ids": tree.ids,
            "labels": tree.labels,
            "definitions": tree.definitions if any(tree.definitions) else [],
            "edges": tree.edges,
            "synonym_rows": tree.synonyms.rows,
            "synonyms": tree.synonyms.texts,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state, "taxonomy", _VERSION)
        ids = state["ids"]
        self._tree = Hierarchy(
            state["layout"],
            ids,
            state["labels"],
            state["definitions"] or [""] * len(ids),
            state["edges"],
            Listing(state["synonym_rows"], state["synonyms"]),
            state["notes"],
        )

    @cached_property
    def _rows(self) -> Index:
        return self._tree.rows or Index(self._tree.ids)

    @cached_property
    def _up(self) -> tuple[Array, Indices]:
        return adjacency(self._tree.edges, len(self))

    @cached_property
    def _down(self) -> tuple[Array, Indices]:
        edges = self._tree.edges
        return adjacency(edges[np.argsort(edges[:, 1], kind="stable"), ::-1], len(self))

    @cached_property
    def _synonym_starts(self) -> Array:
        return np.searchsorted(self._tree.synonyms.rows, np.arange(len(self) + 1))

    @cached_property
    def _named(self) -> dict[str, list[int]]:
        named: dict[str, list[int]] = {}
        for rows, texts in ((range(len(self)), self._tree.labels), self._tree.synonyms):
            for row, text in zip(rows, texts, strict=True):
                named.setdefault(_plain(text), []).append(int(row))
        return named

    def _row(self, id: Any) -> int:
        name = id.id if isinstance(id, Concept) else id
        if name not in self:
            remedy = "find() looks up a label" if isinstance(name, str) else "ids are strings"
            raise KeyError(f"no concept has the id {quoted(name)}: {remedy}")
        return self._rows.row(name)

    def _concept(self, row: int) -> Concept:
        tree, (start, end) = self._tree, self._synonym_starts[row : row + 2].tolist()
        concept = Concept.__new__(Concept)  # its fields were checked on their way in
        vars(concept).update(
            id=tree.ids[row],
            label=tree.labels[row],
            parents=tuple(tree.ids[parent] for parent in _next(self._up, row)),
            synonyms=tuple(tree.synonyms.texts[start:end]),
            definition=tree.definitions[row],
        )
        return concept


def hierarchy_of(taxonomy: Taxonomy) -> Hierarchy:
    """Its columns, for work on all concepts at once. They are shared: do not change them."""
    return taxonomy._tree


def from_state(state: dict[str, Any]) -> Taxonomy:
    taxonomy = Taxonomy.__new__(Taxonomy)
    taxonomy.__setstate__(state)
    return taxonomy


def summary(taxonomy: Taxonomy) -> dict[str, Any]:
    tree = taxonomy._tree
    placed, above = (np.bincount(rows, minlength=len(taxonomy)) > 0 for rows in tree.edges.T)
    leaves = np.flatnonzero(placed & ~above)
    samples = leaves[:: len(leaves) // 5 + 1] if len(leaves) else range(len(taxonomy))[:1]
    return {
        "layout": tree.layout,
        "concepts": len(taxonomy),
        "edges": len(tree.edges),
        "synonyms": len(tree.synonyms.texts),
        "definitions": sum(map(bool, tree.definitions)),
        "roots": [tree.labels[row] for row in np.flatnonzero(~placed).tolist()],
        "path": max((taxonomy.path(tree.ids[row]) for row in samples), key=len, default=()),
        "notes": tree.notes,
    }


def _linked(draft: Draft, source: PathLike) -> Hierarchy:
    tree = link(draft, source)
    if not tree.ids:
        warn(f"{printable(source)} holds no concepts")
    if tree.layout in ("pairs", "paths", "level columns") and (slips := misspelled(tree)):
        tree.notes.extend(slips)
        warn(f"{printable(source)}: {slips[0]}. If they are one concept, spell them alike")
    return tree


def _draft(concepts: Any) -> Draft:
    if isinstance(concepts, str | bytes) or not isinstance(concepts, Iterable):
        raise ValueError(
            f"concepts are {quoted(concepts)}: give Concepts or a data frame, "
            "or open a file with Taxonomy.load"
        )
    listed = list(concepts.values() if isinstance(concepts, Mapping) else concepts)
    for concept in listed:
        if not isinstance(concept, Concept):
            raise ValueError(f"{quoted(concept)} is no Concept: give Concept(id, label, parents)")
    return Draft(
        "concepts",
        [concept.id for concept in listed],
        [concept.label for concept in listed],
        Listing.of(concept.parents for concept in listed),
        Listing.of(concept.synonyms for concept in listed),
        [concept.definition for concept in listed],
    )


def _next(graph: tuple[Array, Indices], row: int) -> list[int]:
    starts, targets = graph
    found: list[int] = targets[starts[row] : starts[row + 1]].tolist()
    return found


def _plain(text: str) -> str:
    return " ".join(fold(text).split())
