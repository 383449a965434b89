"""Evidence from vectors: neighbours, local weights and centroids, in a metric fitted to groups."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from ..numerics.rows import Array, Matrix, row_lengths, row_spans
from ..numerics.search import top_k
from ..numerics.weights import barycenter_weights
from ..support.threads import batch_slices
from .corpus import Entries
from .tally import Sparse, Tally, row_numbers

_CAUTION = 2  # more shrinkage where there are few members for each column
_SAMPLE = 10_000  # members from which the spread is measured
_MAX_COLUMNS = 768  # whitened together; wider vectors go in parts, so the cost stays linear


def nonzero(rows: Matrix) -> Array:
    return np.asarray(rows.any(axis=1))


def normalise(rows: Matrix) -> Matrix:
    """In place. Rows of zeros stay so."""
    for span in row_spans(rows):
        rows[span] /= np.maximum(row_lengths(rows[span]), 1e-30).astype(np.float32)[:, None]
    return rows


def mix(entries: Entries, definition_weight: float, part: slice = slice(None)) -> Matrix:
    """Each entry's direction: its name's, plus so much of its definition's."""
    rows: Matrix = entries.units[entries.name_rows[part]]
    if definition_weight and entries.definition_rows.any():
        for span in row_spans(rows):
            rows[span] += definition_weight * entries.units[entries.definition_rows[part][span]]
        normalise(rows)
    return rows


def cosines(queries: Matrix, points: Matrix, table: Array) -> Matrix:
    """Of each query with the points in its row of `table`."""
    return np.stack([points[row] @ query for query, row in zip(queries, table, strict=True)])


class Neighbours(NamedTuple):
    """A row for each question, nearest first."""

    rows: Array
    cosines: Matrix

    @classmethod
    def find(cls, queries: Matrix, points: Matrix, count: int, usable: Array) -> "Neighbours":
        """`usable` is a mask that leaves out at least the rows of zeros."""
        if not (count := min(count, int(usable.sum()))):
            return cls(np.empty((len(queries), 0), np.int32), queries[:, :0])
        rows, scores = top_k(queries, points, count, "similarity", hidden=~usable)
        return cls(rows, scores.astype(np.float32))

    def cosine_at(self, rank: int) -> Matrix:
        """A column: that of the last neighbour if there are fewer."""
        found = self.cosines[:, : rank + 1][:, -1:]
        return found if found.size else np.zeros((len(found), 1), np.float32)

    def first(self, count: int) -> Tally:
        return Tally.of(self.rows[:, :count], self.cosines[:, :count])

    def softmax(self, temperature: float) -> Tally:
        odds = np.exp((self.cosines - self.cosines[:, :1]) / temperature)
        return Tally.of(self.rows, odds / odds.sum(axis=1, keepdims=True))

    def local_weights(self, queries: Matrix, points: Matrix, regularisation: float) -> Tally:
        """The weights by which the neighbours rebuild each question."""
        if not self.rows.size:
            return self.first(0)
        ridge = regularisation / self.rows.shape[1]
        return Tally.of(self.rows, barycenter_weights(points, queries, self.rows, ridge))


class Metric:
    """Centres, and shrinks the directions in which the members of one group differ."""

    def __init__(self, points: Matrix, groups: Sparse, shrinkage: float) -> None:
        dim = points.shape[1]
        # A few points say little of where the centre is, and would be spread around their own.
        self.centre = (points.sum(axis=0, dtype=float) / (len(points) + 2)).astype(np.float32)
        members = groups.T.tocsr()
        sizes = np.diff(members.indptr)
        group = row_numbers(members)
        pairs = np.flatnonzero(sizes[group] > 1)
        pairs = pairs[:: len(pairs) // _SAMPLE + 1]
        chosen, slots = np.unique(group[pairs], return_inverse=True)
        size = sizes[chosen, None].astype(np.float32)
        spread = points[members.indices[pairs]] - (members[chosen] @ points / size)[slots]
        spread *= np.sqrt(size / (size - 1))[slots]
        self._parts = []
        for span in batch_slices(dim, -(-dim // -(-dim // _MAX_COLUMNS))):
            scatter = (spread[:, span].T @ spread[:, span]).astype(float)
            width = len(scatter)
            scatter *= width / max(np.trace(scatter), 1e-6)
            ridge = shrinkage + _CAUTION * width / (len(pairs) + 1)
            factor = cholesky((scatter + ridge * np.eye(width)) / (1 + ridge))
            self._parts.append((span, solve_triangular(factor, np.eye(width)).astype(np.float32)))

    def apply(self, rows: Matrix) -> Matrix:
        """In place, to unit rows. Rows of zeros stay so."""
        for block in row_spans(rows):
            centred = (rows[block] - self.centre) * rows[block].any(axis=1, keepdims=True)
            for span, matrix in self._parts:
                rows[block, span] = centred[:, span] @ matrix
        return normalise(rows)

    def apply_each(self, rows: Matrix) -> Matrix:
        """Row by row, so that no row's rounding depends on its companions."""
        centred = (rows - self.centre)[:, None]
        parts = [(centred[..., span] @ matrix)[:, 0] for span, matrix in self._parts]
        return normalise(np.hstack(parts))
