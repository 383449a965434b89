"""Sparse (query, target, score) triples for a batch of queries, and lookups in them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix

from .. import _ranking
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
        queries = np.repeat(np.arange(len(targets), dtype=np.int32), targets.shape[1])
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
        positions = np.empty(len(self.scores), np.int64)
        return self.select(positions[: _ranking.top_k(*self.native(), k, positions)])

    def top_targets(self, n_queries: int, k: int) -> Array:
        """Return each query's `k` targets with the highest summed scores, padded with -1."""
        targets = np.full((n_queries, k), -1, np.int32)
        scratch = np.zeros(self.targets.max(initial=0) + 1, np.int32)
        _ranking.top_targets(*self.native(), scratch, targets)
        return targets

    def native(self) -> tuple[Array, Array, Array]:
        """Return the three arrays in the types that native code takes."""
        precision = np.float32 if self.scores.dtype == np.float32 else np.float64
        return (
            np.ascontiguousarray(self.queries, np.int32),
            np.ascontiguousarray(self.targets),
            np.ascontiguousarray(self.scores, precision),
        )


class ScoreLookup:
    """Gathers sparse scores at a fixed table of targets, with a row for each query.

    A target of -1 is padding, and its score is zero. A row may repeat a target, and has at
    most 255.
    """

    def __init__(self, table: Array, n_targets: int) -> None:
        used = np.unique(table[table >= 0])
        # Column 0 stands for every target that is not in the table, and column 1 for the padding.
        self._columns = np.zeros(n_targets + 1, np.int32)
        self._columns[used] = np.arange(2, len(used) + 2)
        self._columns[-1] = 1
        rows, columns = np.arange(len(table))[:, None], self._columns[table]
        # A query's slots number the targets in its row from 1, and are 0 for the others.
        self._slots = np.zeros((len(table), len(used) + 2), np.uint8)
        self._slots[rows, columns] = np.array(range(1, table.shape[1] + 1), np.uint8)
        self._positions = self._slots[rows, columns] + (table.shape[1] + 1) * rows

    def sum(self, scores: SparseScores) -> Matrix:
        return self._reduce(scores, maximum=False)

    def max(self, scores: SparseScores) -> Matrix:
        """Return the highest score of each target, or zero if that is higher."""
        return self._reduce(scores, maximum=True)

    def _reduce(self, scores: SparseScores, maximum: bool) -> Matrix:
        totals = np.zeros((len(self._positions), self._positions.shape[1] + 1), np.float32)
        _ranking.accumulate(*scores.native(), self._columns, self._slots, maximum, totals)
        found: Matrix = totals.take(self._positions)
        return found
