"""Concepts with ids, names and parents."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from .._texts import Index
from ..io import taxonomy as taxonomies
from ..io.files import PathLike
from ..io.sources import Source
from ..io.table import frames
from ..io.taxonomy.builder import Columns, Hierarchy, Listing, TaxonomyBuilder, misspelled
from ..numerics.graphs import adjacency
from ..numerics.rows import Array, Indices
from ..support.checks import check_choice
from ..support.messages import preview, printable, quoted, warn
from ..support.states import check_version
from ..support.words import fold
from .concept import Concept
from .constraints import Constraints, from_hierarchy

_VERSION = 2


class Taxonomy(Mapping[str, Concept]):
    """A read-only mapping from id to `Concept`, in the order given.

    A concept may have any number of parents, and two concepts may share a label. Printing a
    taxonomy shows a summary of what was read. A taxonomy is accepted wherever constraints are.

    Parameters
    ----------
    concepts : iterable of Concept, or data frame
        A data frame is read in the same way as `load` reads a table.
    columns : sequence or mapping, optional
        The roles of a data frame's columns, as for `load`.

    Raises
    ------
    ValueError
        If one id has two labels, or the data frame's layout is unclear.

    Examples
    --------
    >>> import lear_fast as lf
    >>> tree = lf.Taxonomy([lf.Concept("1", "Drinks"), lf.Concept("2", "Tea", ["1"], ["cha"])])
    >>> tree["2"].label, tree.children("1"), tree.path("2")
    ('Tea', ['2'], ('Drinks', 'Tea'))
    >>> [concept.id for concept in tree.find("CHA")]
    ['2']
    """

    def __init__(self, concepts: Iterable[Concept] | Any, *, columns: Columns = None) -> None:
        if frames.is_frame(concepts):
            self._tree = _build(taxonomies.from_frame(concepts, columns), frames.FRAME)
        elif columns is not None:
            raise ValueError("columns= is for a data frame: leave it out for Concepts")
        else:
            self._tree = _builder_of(concepts).build("the taxonomy")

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
        """Read a table, a list of paths, an outline, nested JSON or YAML, OBO, OWL or SKOS.

        Nothing is fetched, whatever the file imports or refers to.

        Parameters
        ----------
        path : path or data frame
            The file may be compressed (.gz, .bz2, .xz or .zip).
        format : {"table", "paths", "outline", "json", "yaml", "obo", "owl", "skos"}, optional
            By default it is taken from the start of the file, or else from its suffix.
        encoding : str, optional
            UTF-8 by default. RDF/XML declares its own.
        member : str, optional
            The file to read within a zip archive.
        sheet : str or int, optional
            A workbook's sheet, by name or by number from 0.
        columns : sequence or mapping, optional
            Overrides a table's header: ``(child, parent)``, three or more levels, or roles as in
            ``{"id": "Nr", "parent": "Above", "label": 2}``.
        language : str, default "en"
            The language of the labels, where the file has several.

        Returns
        -------
        Taxonomy

        Raises
        ------
        ValueError
            If the file is invalid or ambiguous. The message gives the line and the remedy.
        OSError
            If the file cannot be opened.

        Examples
        --------
        >>> import pathlib
        >>> import lear_fast as lf
        >>> _ = pathlib.Path("shop.csv").write_text("id,parent,name\\n1,,Drinks\\n2,1,Tea\\n")
        >>> lf.Taxonomy.load("shop.csv")
        <Taxonomy: 2 concepts, 1 edges>
        """
        if not isinstance(language, str) or not language:
            raise ValueError(f"language is {quoted(language)}: give a tag such as 'en' or 'de-CH'")
        if frames.is_frame(path):
            builder, path = taxonomies.from_frame(path, columns, language), frames.FRAME
        else:
            source = Source(path, encoding, member)
            builder = taxonomies.read(
                source, format=format, sheet=sheet, columns=columns, language=language
            )
        taxonomy = cls.__new__(cls)
        taxonomy._tree = _build(builder, path)
        return taxonomy

    def save(self, path: PathLike, *, format: str | None = None) -> None:
        """Write the taxonomy as a table (.csv, .tsv, .xlsx), SKOS (.ttl, .nt, .rdf) or .json.

        Each format loads back equal. Only SKOS keeps language tags and related names.

        Parameters
        ----------
        path : path
            An existing file is replaced only once the new one is complete.
        format : str, optional
            One of the suffixes above, without its dot. It overrides the suffix of `path`.

        Raises
        ------
        ValueError
            If the format is unknown, or cannot hold one of the texts.
        OSError
            If the file cannot be written.

        Examples
        --------
        >>> import lear_fast as lf
        >>> tree = lf.Taxonomy([lf.Concept("1", "Drinks"), lf.Concept("2", "Tea", ["1"])])
        >>> tree.save("shop.csv")
        >>> lf.Taxonomy.load("shop.csv") == tree
        True
        """
        from ..io.taxonomy import export

        export.save(self._tree, path, format)

    def find(self, text: str) -> list[Concept]:
        """Find the concepts that have a given label or synonym.

        Parameters
        ----------
        text : str
            Case and repeated spaces are ignored.

        Returns
        -------
        list of Concept
            Matches by label come before matches by synonym. The list may be empty.
        """
        rows = self._rows_by_name.get(_name_key(text), [])
        return [self._concept(row) for row in dict.fromkeys(rows)]

    def children(self, id: str | Concept) -> list[str]:
        """Return the concepts directly under a concept.

        Parameters
        ----------
        id : str or Concept

        Returns
        -------
        list of str
            Their ids, in the taxonomy's order.

        Raises
        ------
        KeyError
            If no concept has this id.
        """
        return [self._tree.ids[row] for row in _neighbours(self._child_graph, self._row(id))]

    def ancestors(self, id: str | Concept) -> list[str]:
        """Return all concepts above a concept.

        Parameters
        ----------
        id : str or Concept

        Returns
        -------
        list of str
            Their ids, nearest first.

        Raises
        ------
        KeyError
            If no concept has this id.
        """
        queue = [self._row(id)]
        seen = set(queue)
        for row in queue:
            found = [
                parent for parent in _neighbours(self._parent_graph, row) if parent not in seen
            ]
            seen.update(found)
            queue += found
        return [self._tree.ids[row] for row in queue[1:]]

    def path(self, id: str | Concept) -> tuple[str, ...]:
        """Return the path from a root to a concept, following each concept's first parent.

        Parameters
        ----------
        id : str or Concept

        Returns
        -------
        tuple of str
            The labels, with the root first.

        Raises
        ------
        KeyError
            If no concept has this id.
        """
        row: int | None = self._row(id)
        walked: dict[int, None] = {}
        while row is not None:
            walked[row] = None
            row = next(
                (parent for parent in _neighbours(self._parent_graph, row) if parent not in walked),
                None,
            )
        return tuple(self._tree.labels[row] for row in reversed(walked))

    def related_names(self, id: str | Concept) -> list[str]:
        """Return a concept's inexact names, which are used for matching but are not synonyms.

        These are OBO's related, narrow and broad synonyms, and SKOS's hidden labels.

        Parameters
        ----------
        id : str or Concept

        Returns
        -------
        list of str
            They repeat neither the label nor a synonym.

        Raises
        ------
        KeyError
            If no concept has this id.
        """
        rows, texts = self._tree.related
        row = self._row(id)
        return texts[bisect_left(rows, row) : bisect_left(rows, row + 1)]

    def replacements(self, id: str) -> list[str]:
        """Return the concepts that replace an ontology's obsolete or alternative id.

        Parameters
        ----------
        id : str
            An id that the file marks as obsolete, or lists as an ``alt_id``.

        Returns
        -------
        list of str
            The ids of current concepts. The list is empty if the file names no replacement.

        Raises
        ------
        KeyError
            If the id is not a retired one.
        """
        if id not in self._tree.retired:
            raise KeyError(f"{quoted(id)} is not an obsolete or alternative id of this taxonomy")
        return list(self._tree.retired[id])

    def constraints(self, *, key: str = "label") -> Constraints:
        """Return the direct edges as hypernym constraints.

        Parameters
        ----------
        key : {"label", "id"}, default "label"
            What names a concept. With "label", the synonyms are included.

        Returns
        -------
        Constraints
        """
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
        state = {
            "version": 1,
            "layout": tree.layout,
            "notes": tree.notes,
            "ids": tree.ids,
            "labels": tree.labels,
            "definitions": tree.definitions if any(tree.definitions) else [],
            "edges": tree.edges,
            "synonym_rows": tree.synonyms.rows,
            "synonyms": tree.synonyms.texts,
        }
        # Version 2 only adds keys. A taxonomy that needs none stays readable by earlier releases.
        if tree.related.texts or tree.retired or tree.languages:
            state |= {
                "version": _VERSION,
                "related_rows": np.asarray(tree.related.rows, np.int32),
                "related": tree.related.texts,
                "retired": [[old, *new] for old, new in tree.retired.items()],
                "languages": [list(pair) for pair in tree.languages.items()],
            }
        return state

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
            related=Listing(state.get("related_rows", ()), state.get("related", [])),
            retired={old: tuple(new) for old, *new in state.get("retired", ())},
            languages=dict(state.get("languages", ())),
        )

    @cached_property
    def _rows(self) -> Index:
        return self._tree.rows or Index(self._tree.ids)

    @cached_property
    def _parent_graph(self) -> tuple[Array, Indices]:
        return adjacency(self._tree.edges, len(self))

    @cached_property
    def _child_graph(self) -> tuple[Array, Indices]:
        edges = self._tree.edges
        return adjacency(edges[np.argsort(edges[:, 1], kind="stable"), ::-1], len(self))

    @cached_property
    def _synonym_starts(self) -> Array:
        return np.searchsorted(self._tree.synonyms.rows, np.arange(len(self) + 1))

    @cached_property
    def _rows_by_name(self) -> dict[str, list[int]]:
        named: dict[str, list[int]] = {}
        for rows, texts in ((range(len(self)), self._tree.labels), self._tree.synonyms):
            for row, text in zip(rows, texts, strict=True):
                named.setdefault(_name_key(text), []).append(int(row))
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
            parents=tuple(tree.ids[parent] for parent in _neighbours(self._parent_graph, row)),
            synonyms=tuple(tree.synonyms.texts[start:end]),
            definition=tree.definitions[row],
        )
        return concept


def hierarchy_of(taxonomy: Taxonomy) -> Hierarchy:
    """Return a taxonomy's columns. They are not copied, so callers must not modify them."""
    return taxonomy._tree


def extended(taxonomy: Taxonomy, concepts: Iterable[Concept]) -> Taxonomy:
    """Return a copy with more concepts. One with an existing id replaces that concept.

    Related names, retired ids and language tags are kept.
    """
    old = taxonomy._tree
    result = Taxonomy({**taxonomy, **{concept.id: concept for concept in concepts}})
    # Existing concepts keep their rows, and a related name may have become a synonym.
    names = set(zip(*result._tree.synonyms, strict=True))
    related = [pair for pair in zip(*old.related, strict=True) if pair not in names]
    result._tree = result._tree._replace(
        related=Listing(np.array([r for r, _ in related], np.int32), [t for _, t in related]),
        retired={name: new for name, new in old.retired.items() if name not in result},
        languages=old.languages,
    )
    return result


def from_builder(builder: TaxonomyBuilder, source: PathLike) -> Taxonomy:
    """Make a taxonomy of what a reader found in `source`."""
    taxonomy = Taxonomy.__new__(Taxonomy)
    taxonomy._tree = _build(builder, source)
    return taxonomy


def from_state(state: dict[str, Any]) -> Taxonomy:
    """Rebuild a taxonomy from its stored state."""
    taxonomy = Taxonomy.__new__(Taxonomy)
    taxonomy.__setstate__(state)
    return taxonomy


def summary(taxonomy: Taxonomy) -> dict[str, Any]:
    """Return the counts, roots, sample path and notes that describe a taxonomy."""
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


def _build(builder: TaxonomyBuilder, source: PathLike) -> Hierarchy:
    tree = builder.build(source)
    if not tree.ids:
        warn(f"{printable(source)} holds no concepts")
    if tree.layout in ("pairs", "paths", "level columns") and (slips := misspelled(tree)):
        tree.notes.extend(slips)
        warn(f"{printable(source)}: {slips[0]}. If they are one concept, spell them alike")
    return tree


def _builder_of(concepts: Any) -> TaxonomyBuilder:
    if isinstance(concepts, str | bytes) or not isinstance(concepts, Iterable):
        raise ValueError(
            f"concepts are {quoted(concepts)}: give Concepts or a data frame, "
            "or open a file with Taxonomy.load"
        )
    listed = list(concepts.values() if isinstance(concepts, Mapping) else concepts)
    for concept in listed:
        if not isinstance(concept, Concept):
            raise ValueError(f"{quoted(concept)} is not a Concept: use Concept(id, label, parents)")
    return TaxonomyBuilder(
        "concepts",
        [concept.id for concept in listed],
        [concept.label for concept in listed],
        Listing.of(concept.parents for concept in listed),
        Listing.of(concept.synonyms for concept in listed),
        [concept.definition for concept in listed],
    )


def _neighbours(graph: tuple[Array, Indices], row: int) -> list[int]:
    starts, targets = graph
    found: list[int] = targets[starts[row] : starts[row + 1]].tolist()
    return found


def _name_key(text: str) -> str:
    return " ".join(fold(text).split())
