"""A taxonomy's texts, vectors and edges as arrays. Whatever is costly is built on first use."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..lexicon.taxonomy import Taxonomy, hierarchy_of
from ..numerics.rows import Array, Matrix, row_spans
from ..support.threads import locked_cached_property
from .dense import nonzero_rows, normalise
from .qualifiers import QualifierMatrix
from .sparse import SparseScores, adjacency_matrix
from .tfidf import TermMatrix
from .tokens import (
    DEFINITION_ANALYZERS,
    NAME_ANALYZERS,
    Analyzer,
    Tokens,
    normalise_name,
    tokenize,
    tokenize_definition,
)

Example: TypeAlias = tuple[str, int]  # a text, and the row of its concept
Encode: TypeAlias = Callable[[list[str]], Matrix]  # returns unit rows


@dataclass(frozen=True, eq=False)
class Entries:
    """Names, each with an optional definition. They are a taxonomy's own, or queries."""

    vectors: Matrix  # unit rows of the distinct texts; row 0 is the empty text, and all zeros
    name_rows: Array  # into `vectors`
    definition_rows: Array
    names: list[str]
    definitions: list[str]

    def __len__(self) -> int:
        return len(self.names)

    @locked_cached_property
    def name_tokens(self) -> list[Tokens]:
        return list(map(tokenize, self.names))

    @locked_cached_property
    def definition_tokens(self) -> list[Tokens]:
        return list(map(tokenize_definition, self.definitions, self.name_tokens))

    @locked_cached_property
    def token_counts(self) -> Array:
        """The number of tokens in each name."""
        return np.array(list(map(len, self.name_tokens)))

    def analyzed(self, kind: str) -> tuple[list[Tokens], Analyzer]:
        """Return the tokens that the analyzer named `kind` reads, and that analyzer."""
        if kind in NAME_ANALYZERS:
            return self.name_tokens, NAME_ANALYZERS[kind]
        return self.definition_tokens, DEFINITION_ANALYZERS[kind]

    def term_matrix(self, kind: str) -> TermMatrix:
        """Return the document-term matrix for the analyzer named `kind`. It is cached."""
        if kind not in self._term_matrices:
            self._term_matrices[kind] = TermMatrix(*self.analyzed(kind))
        return self._term_matrices[kind]

    @locked_cached_property
    def _term_matrices(self) -> dict[str, TermMatrix]:
        return {}

    def take(self, rows: Array | slice) -> "Entries":
        listed = np.arange(len(self))[rows].tolist()
        return Entries(
            self.vectors,
            self.name_rows[rows],
            self.definition_rows[rows],
            [self.names[row] for row in listed],
            [self.definitions[row] for row in listed],
        )

    def without_definitions(self) -> "Entries":
        blank = np.zeros_like(self.definition_rows)
        return replace(self, definition_rows=blank, definitions=[""] * len(self))

    def has_name(self) -> Array:
        """Return a mask of the entries whose name has a vector that is not zero."""
        known: Array = nonzero_rows(self.vectors)[self.name_rows]
        return known

    def has_definition(self) -> Array:
        """Return a mask of the entries whose definition has a vector that is not zero."""
        known: Array = nonzero_rows(self.vectors)[self.definition_rows]
        return known

    def embed(self, definition_weight: float = 0, rows: Array | slice = slice(None)) -> Matrix:
        """Return the unit vector of name + `definition_weight` * definition for each of `rows`."""
        mixed: Matrix = self.vectors[self.name_rows[rows]]
        definitions = self.definition_rows[rows]
        if definition_weight and definitions.any():
            for span in row_spans(mixed):
                mixed[span] += definition_weight * self.vectors[definitions[span]]
            normalise(mixed)
        return mixed


class Corpus:
    """A taxonomy and its examples. A concept is known by its row, from 0 to `size` - 1.

    `entries` holds the labels, the synonyms, the related names and then the distinct examples, and
    `owners` gives the concept of each. `labels` holds the first `size` entries alone. `vectors` has
    a row for each of `distinct_texts`.
    """

    def __init__(self, taxonomy: Taxonomy, examples: Sequence[Example], vectors: Matrix) -> None:
        tree = hierarchy_of(taxonomy)
        self.taxonomy, self.examples, self.size = taxonomy, examples, len(taxonomy)
        self.text_rows = {text: row for row, text in enumerate(distinct_texts(taxonomy, examples))}
        counts = Counter(examples)
        names = [*tree.labels, *tree.synonyms.texts, *tree.related.texts, *(t for t, _ in counts)]
        owners = (range(self.size), tree.synonyms.rows, tree.related.rows, [r for _, r in counts])
        self.owners = np.concatenate([np.asarray(rows, np.int32) for rows in owners])
        self.n_names = self.size + len(tree.synonyms.texts)  # labels and synonyms
        self.first_example = len(names) - len(counts)
        self.example_counts = np.array(list(counts.values()), int)  # of each distinct example
        definitions = tree.definitions + [""] * (len(names) - self.size)
        self.entries = _entries(names, definitions, self.text_rows, vectors)
        self.labels = self.entries.take(slice(self.size))
        self.edges = tree.edges
        self.parents = adjacency_matrix(self.edges[:, 0], self.edges[:, 1], (self.size, self.size))
        self.children = self.parents.T.tocsr()
        self.first_parents = np.full(self.size + 1, -1)  # the extra element serves the row -1
        children, first = np.unique(self.edges[:, 0], return_index=True)
        self.first_parents[children] = self.edges[first, 1]

    @locked_cached_property
    def id_rows(self) -> dict[str, int]:
        """The row of each concept id."""
        return {id: row for row, id in enumerate(self.taxonomy)}

    @locked_cached_property
    def entries_by_name(self) -> dict[str, list[int]]:
        """The entries that have each normalised name."""
        found: dict[str, list[int]] = {}
        for entry, name in enumerate(map(normalise_name, self.entries.names)):
            found.setdefault(name, []).append(entry)
        return found

    @locked_cached_property
    def qualifiers(self) -> QualifierMatrix:
        """The negations and numbers in the names. Those in the examples are not read."""
        return QualifierMatrix(self.entries.names[: self.first_example])

    @locked_cached_property
    def concepts_by_tokens(self) -> dict[Tokens, list[int]]:
        """The concepts that have each tokenised label or synonym. A concept may be repeated."""
        synonyms = map(tokenize, self.entries.names[self.size : self.n_names])
        names = [*self.labels.name_tokens, *synonyms]
        found: dict[Tokens, list[int]] = {}
        for tokens, owner in zip(names, self.owners[: self.n_names].tolist(), strict=True):
            found.setdefault(tokens, []).append(owner)
        return found

    @locked_cached_property
    def depths(self) -> Array:
        """Each concept's distance from the nearest root, or 0 if it has no root above it."""
        depths = np.zeros(self.size)
        for depth, level in enumerate(self._levels(np.flatnonzero(self.first_parents[:-1] < 0))):
            depths[level] = depth
        return depths

    def queries(self, names: list[str], definitions: list[str], encode: Encode) -> Entries:
        """Return entries for new texts. Only those that the corpus lacks are encoded."""
        texts = _distinct(names, definitions)
        rows = {text: row for row, text in enumerate(texts)}
        return _entries(names, definitions, rows, self.vectors_of(texts, encode))

    def vectors_of(self, texts: list[str], encode: Encode) -> Matrix:
        """Return a row for each text. Only those that the corpus lacks are encoded."""
        known = np.array([self.text_rows.get(text, -1) for text in texts])
        vectors: Matrix = self.entries.vectors[known]
        if len(new := np.flatnonzero(known < 0)):
            vectors[new] = encode([texts[row] for row in new])
        return vectors

    def concepts_named(self, name: str, *, examples: bool = False) -> list[int]:
        """Return the concepts that have `name` as a label or synonym, or also as an example."""
        limit = len(self.owners) if examples else self.n_names
        entries = self.entries_by_name.get(normalise_name(name), [])
        return list(dict.fromkeys(int(self.owners[row]) for row in entries if row < limit))

    def subtree(self, concept: int) -> Array:
        """Return the concept and its descendants."""
        return np.concatenate(list(self._levels(np.array([concept]))))

    def _levels(self, level: Array) -> Iterator[Array]:
        """Yield the levels of a breadth-first search down from the concepts in `level`."""
        seen = np.zeros(self.size, bool)
        while len(level):
            yield level
            seen[level] = True
            children = SparseScores(level, level, level).propagate(self.children).targets
            level = np.unique(children[~seen[children]])

    def leaves(self) -> Array:
        """Return the concepts that have a parent and no child."""
        is_child, is_parent = (np.bincount(rows, minlength=self.size) > 0 for rows in self.edges.T)
        return np.flatnonzero(is_child & ~is_parent)


def distinct_texts(taxonomy: Taxonomy, examples: Sequence[Example]) -> list[str]:
    """Return the texts that have a stored vector, in the order of those vectors."""
    tree = hierarchy_of(taxonomy)
    names = tree.labels, tree.synonyms.texts, tree.related.texts, [text for text, _ in examples]
    return _distinct(*names, tree.definitions)


def _distinct(*groups: list[str]) -> list[str]:
    """Drop repeats. The empty text comes first, and stands for every blank text."""
    return ["", *dict.fromkeys(text for texts in groups for text in texts if text.strip())]


def _entries(
    names: list[str], definitions: list[str], rows: dict[str, int], vectors: Matrix
) -> Entries:
    name_rows, definition_rows = (
        np.array([rows.get(text, 0) for text in texts], np.int32) for texts in (names, definitions)
    )
    return Entries(vectors, name_rows, definition_rows, names, definitions)
