"""Texts made ready for comparison: their vectors, words and keys."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from ..lexicon.taxonomy import Taxonomy, hierarchy_of
from ..numerics.rows import Array, Matrix
from ..support.words import fold
from . import spelling
from .spelling import Keys, Words
from .tally import Sparse, links


@dataclass(frozen=True)
class Entries:
    """Names, each with a definition or none: a taxonomy's own, or those that are asked about."""

    units: Matrix  # of the distinct texts. The first is the empty text, and all zeros
    name_rows: Array  # in `units`
    definition_rows: Array
    names: list[str]
    words: list[Words]
    glosses: list[Words]
    keys: dict[str, Sparse]  # of each kind, a row for each entry

    def __len__(self) -> int:
        return len(self.names)

    def take(self, rows: Array) -> "Entries":
        listed = rows.tolist()
        return Entries(
            self.units,
            self.name_rows[rows],
            self.definition_rows[rows],
            [self.names[row] for row in listed],
            [self.words[row] for row in listed],
            [self.glosses[row] for row in listed],
            {kind: keys[rows] for kind, keys in self.keys.items()},
        )

    def without_definitions(self) -> "Entries":
        none = csr_matrix(self.keys["gloss"].shape, dtype=np.float32)
        return replace(
            self,
            definition_rows=np.zeros_like(self.definition_rows),
            glosses=[()] * len(self),
            keys=self.keys | dict.fromkeys(spelling.GLOSS_KEYS, none),
        )

    def has_name(self) -> Array:
        """Whether the encoder made anything of it."""
        known: Array = np.asarray(self.units.any(axis=1))[self.name_rows]
        return known

    def has_definition(self) -> Array:
        known: Array = np.asarray(self.units.any(axis=1))[self.definition_rows]
        return known


class Corpus:
    """A taxonomy's texts. The entries are its labels, then its synonyms, then the examples."""

    def __init__(
        self, taxonomy: Taxonomy, examples: Sequence[tuple[str, int]], units: Matrix
    ) -> None:
        """`units` has a row for each of `distinct_texts`."""
        tree = hierarchy_of(taxonomy)
        self.taxonomy, self.examples, self.size = taxonomy, examples, len(taxonomy)
        self.concepts = {id: row for row, id in enumerate(tree.ids)}
        self.rows = {text: row for row, text in enumerate(distinct_texts(taxonomy, examples))}
        names = [*tree.labels, *tree.synonyms.texts, *(text for text, _ in examples)]
        owners = (range(self.size), tree.synonyms.rows, [row for _, row in examples])
        self.owners = np.concatenate([np.asarray(rows, np.int32) for rows in owners])
        self.proper_names = len(names) - len(examples)
        self.edges = tree.edges
        self.parents = links(self.edges[:, 0], self.edges[:, 1], (self.size, self.size))
        self.children = self.parents.T.tocsr()
        self.first_parents = np.full(self.size + 1, -1)  # the last is that of no concept
        children, first = np.unique(self.edges[:, 0], return_index=True)
        self.first_parents[children] = self.edges[first, 1]
        self.depths = self._depths()
        self._columns: dict[str, int] = {}
        definitions = tree.definitions + [""] * (len(names) - self.size)
        self.entries = self._read(names, definitions, self.rows, units, learn=True)
        self.word_counts = np.array([len(words) for words in self.entries.words])
        self.named: dict[str, list[int]] = {}  # the entries that have each plain name
        for entry, name in enumerate(names):
            self.named.setdefault(plain(name), []).append(entry)

    def read(
        self, names: list[str], definitions: list[str], encode: Callable[[list[str]], Matrix]
    ) -> Entries:
        """New entries. Only texts that the taxonomy lacks are encoded."""
        texts = _distinct(names, definitions)
        known = np.array([self.rows.get(text, -1) for text in texts])
        units = self.entries.units[known]
        if len(new := np.flatnonzero(known < 0)):
            units[new] = encode([texts[row] for row in new])
        rows = {text: row for row, text in enumerate(texts)}
        return self._read(names, definitions, rows, units, learn=False)

    def bearers(self, name: str, examples: bool = False) -> list[int]:
        """The concepts that have this name."""
        limit = len(self.owners) if examples else self.proper_names
        entries = self.named.get(plain(name), [])
        return list(dict.fromkeys(int(self.owners[row]) for row in entries if row < limit))

    def subtree(self, concept: int) -> Array:
        """The concept and all that lie under it."""
        if self.children.indptr[concept] == self.children.indptr[concept + 1]:
            return np.array([concept])
        found: Array = breadth_first_order(self.children, concept, return_predecessors=False)
        return found

    def leaves(self) -> Array:
        """The concepts that have a parent and no child."""
        placed, above = (np.bincount(rows, minlength=self.size) > 0 for rows in self.edges.T)
        return np.flatnonzero(placed & ~above)

    def _depths(self) -> Array:
        """Steps down from the nearest root; 0 under a cycle that has none."""
        roots = np.flatnonzero(self.first_parents[:-1] < 0)
        steps = dijkstra(self.children, indices=roots, unweighted=True, min_only=True)
        return np.where(np.isfinite(steps), steps, 0)

    def _read(
        self,
        names: list[str],
        definitions: list[str],
        rows: dict[str, int],
        units: Matrix,
        learn: bool,
    ) -> Entries:
        words = list(map(spelling.words, names))
        glosses = list(map(spelling.gloss, words, definitions))
        listed = {
            kind: self._list_keys(keys_of, texts, learn)
            for kinds, texts in ((spelling.NAME_KEYS, words), (spelling.GLOSS_KEYS, glosses))
            for kind, keys_of in kinds.items()
        }
        shape = len(names), len(self._columns) + 1
        keys = {kind: csr_matrix(parts, shape) for kind, parts in listed.items()}
        name_rows, definition_rows = (
            np.array([rows.get(text, 0) for text in texts], np.int32)
            for texts in (names, definitions)
        )
        return Entries(units, name_rows, definition_rows, names, words, glosses, keys)

    def _list_keys(
        self, keys_of: Callable[[Words], Keys], texts: list[Words], learn: bool
    ) -> tuple[Array, Array, Array]:
        """Sparse rows. Keys that the taxonomy lacks all fall in column 0, each by itself."""
        known = self._columns
        weights, columns, starts = array("f"), array("i"), array("i", [0])
        for text in texts:
            keys = keys_of(text) if text else {}
            weights.extend(keys.values())
            if learn:
                columns.extend([known.setdefault(key, len(known) + 1) for key in keys])
            else:
                columns.extend([known.get(key, 0) for key in keys])
            starts.append(len(columns))
        return np.array(weights), np.array(columns), np.array(starts)


def distinct_texts(taxonomy: Taxonomy, examples: Sequence[tuple[str, int]]) -> list[str]:
    tree = hierarchy_of(taxonomy)
    return _distinct(tree.labels, tree.synonyms.texts, [t for t, _ in examples], tree.definitions)


def plain(text: str) -> str:
    """The form in which two names count as one, as in `Taxonomy.find`."""
    return " ".join(fold(text).split())


def _distinct(*groups: list[str]) -> list[str]:
    """The empty text comes first, and stands for all blank ones."""
    return ["", *dict.fromkeys(text for texts in groups for text in texts if text.strip())]
