"""Sparse (query, target, score) triples for a batch of queries, and lookups in them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix

from ..numerics.rows import Array, Matrix

Sparse: TypeAlias = Any  # SciPy's csr_matrix


def adjacency_matrix(sources: Array, targets: Array, shape: tuple[int, int]) -> Sparse:
    """Return a matrix with a one at each (source, target)."""
    return csr_matrix((np.ones(len(sources), np.float32), (sources, targets)), shape)


def row_indices(matrix: Sparse) -> Array:
    """Return the row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


class SparseScores(NamedTuple):
    """Scores in coordinate format. A (query, target) pair may occur more than once."""

    queries: Array
    targets: Array
    scores: Array

    @classmethod
    def from_table(cls, targets: Array, scores: Array) -> "SparseScores":
        """Build from two arrays of the same shape, with a row for each query."""
        queries = np.repeat(np.arange(len(targets)), targets.shape[1])
        return cls(queries, targets.ravel(), scores.ravel())

    @classmethod
    def from_lists(cls, targets: Sequence[Sequence[int] | Array]) -> "SparseScores":
        """Give a score of one to each target in each query's list."""
        queries = np.repeat(np.arange(len(targets)), list(map(len, targets)))
        return cls(queries, np.concatenate(targets).astype(np.int32), np.ones(len(queries)))

    @classmethod
    def from_csr(cls, matrix: Sparse) -> "SparseScores":
        return cls(row_indices(matrix), matrix.indices, matrix.data)

    @classmethod
    def concatenate(cls, *parts: "SparseScores") -> "SparseScores":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def with_scores(self, scores: Array) -> "SparseScores":
        return SparseScores(self.queries, self.targets, scores)

    def scaled(self, factor: float) -> "SparseScores":
        return self.with_scores(self.scores * factor)

    def relabelled(self, labels: Array) -> "SparseScores":
        """Replace each target `t` with `labels[t]`."""
        return SparseScores(self.queries, labels[self.targets], self.scores)

    def select(self, index: Array) -> "SparseScores":
        """Keep the triples chosen by a mask or by positions."""
        return SparseScores(self.queries[index], self.targets[index], self.scores[index])

    def propagate(self, graph: Sparse) -> "SparseScores":
        """Copy each score along every edge that leaves its target."""
        starts = graph.indptr[self.targets]
        counts = graph.indptr[self.targets + 1] - starts
        source = np.repeat(np.arange(len(counts)), counts)
        edges = np.arange(len(source)) + (starts - np.cumsum(counts) + counts)[source]
        return SparseScores(self.queries[source], graph.indices[edges], self.scores[source])

    def pair_keys(self) -> Array:
        """Return one integer for each (query, target) pair, which sorts as the pairs do."""
        keys: Array = self.queries.astype(np.int64) << 32 | self.targets
        return keys

    def contains(self, table: Array) -> Array:
        """Return which targets in `table`, which has a row for each query, have a score here."""
        keys = SparseScores.from_table(table, table).pair_keys()
        return np.isin(keys, self.pair_keys()).reshape(table.shape)

    def sum_duplicates(self) -> "SparseScores":
        """Return one score for each pair, sorted by query and then by target."""
        keys, inverse = np.unique(self.pair_keys(), return_inverse=True)
        sums = np.bincount(inverse, self.scores, len(keys))
        return SparseScores(keys >> 32, keys & 0xFFFFFFFF, sums)

    def top_k(self, k: int) -> "SparseScores":
        """Return each query's `k` highest scores, best first. The queries must be sorted."""
        kept = np.ones(len(self.scores), bool)
        starts = np.flatnonzero(np.diff(self.queries, prepend=-1, append=-1)).tolist()
        for start, stop in pairwise(starts):
            if stop - start > k:
                scores = self.scores[start:stop]
                kept[start:stop] = scores >= np.partition(scores, -k)[-k]
        best = self.select(np.flatnonzero(kept))
        best = best.select(np.lexsort((best.targets, -best.scores, best.queries)))
        return best.select(best.ranks() < k)

    def ranks(self) -> Array:
        """Return each triple's position among those of its query. The queries must be sorted."""
        ranks: Array = np.arange(len(self.scores)) - np.searchsorted(self.queries, self.queries)
        return ranks

    def top_targets(self, n_queries: int, k: int) -> Array:
        """Return each query's `k` targets with the highest summed scores, padded with -1."""
        best = self.sum_duplicates().top_k(k)
        targets = np.full((n_queries, k), -1, np.int32)
        targets[best.queries, best.ranks()] = best.targets
        return targets


class ScoreLookup:
    """Gathers sparse scores at a fixed table of targets, with a row for each query.

    A target of -1 is padding, and its score is zero. A row may repeat a target.
    """

    def __init__(self, table: Array, n_targets: int) -> None:
        used = np.unique(table[table >= 0])
        # Column 0 stands for every target that is not in the table, and column 1 for the padding.
        self._columns = np.zeros(n_targets + 1, np.int32)
        self._columns[used] = np.arange(2, len(used) + 2)
        self._columns[-1] = 1
        self._n_columns, self._n_slots = len(used) + 2, table.shape[1] + 1
        rows = np.arange(len(table))[:, None]
        cells = self._columns[table] + self._n_columns * rows
        # Slot 0 of each query collects the scores of the targets that its row lacks.
        self._slots = np.zeros(len(table) * self._n_columns, np.min_scalar_type(self._n_slots))
        self._slots[cells] = np.arange(1, self._n_slots)
        self._positions = self._slots[cells] + self._n_slots * rows

    def sum(self, scores: SparseScores) -> Matrix:
        return self._reduce(np.add, scores)

    def max(self, scores: SparseScores) -> Matrix:
        """Return the highest score of each target, or zero if that is higher."""
        return self._reduce(np.maximum, scores)

    def _reduce(self, combine: np.ufunc, scores: SparseScores) -> Matrix:
        queries = scores.queries.astype(np.intp, copy=False)
        slots = self._slots.take(self._columns.take(scores.targets) + self._n_columns * queries)
        totals = np.zeros(len(self._positions) * self._n_slots, np.float32)
        values = scores.scores.astype(np.float32, copy=False)
        combine.at(totals, slots + self._n_slots * queries, values)
        found: Matrix = totals.take(self._positions)
        return found
