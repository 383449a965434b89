"""Operations on embeddings: nearest neighbours, their weights, and within-class whitening."""

from math import ceil
from typing import NamedTuple

import numpy as np

from .. import _ranking
from ..numerics.rows import Array, Matrix, row_lengths, row_spans
from ..numerics.search import top_k
from ..numerics.weights import barycenter_weights
from ..support.threads import batch_slices
from .sparse import Sparse, SparseScores, row_indices

_SMALL_SAMPLE_SHRINKAGE = 2  # added in proportion to the dimensions per sample
_MAX_SAMPLES = 10_000  # from which the covariance is estimated
_MAX_COLUMNS = 768  # wider vectors are whitened in blocks of columns, so the cost stays linear
_PANEL = 96


def nonzero_rows(rows: Matrix) -> Array:
    """Return a mask of the rows that are not all zeros."""
    found: Array = rows[:, 0] != 0  # which settles nearly every row of a dense embedding
    found[~found] = rows[~found].any(axis=1)
    return found


def normalise(rows: Matrix) -> Matrix:
    """Scale rows to unit length, in place. Rows of zeros are unchanged."""
    for span in row_spans(rows):
        rows[span] /= np.maximum(row_lengths(rows[span]), 1e-30).astype(np.float32)[:, None]
    return rows


def gather_cosines(queries: Matrix, points: Matrix, table: Array) -> Matrix:
    """Return each query's dot products with the points in its row of `table`."""
    cosines = np.empty(table.shape, np.float32)
    rows = np.ascontiguousarray(np.where(table < 0, len(points) - 1, table), np.int64)
    queries, points = (np.ascontiguousarray(matrix, np.float32) for matrix in (queries, points))
    _ranking.gather_products(queries, points, rows, cosines)
    return cosines


class Neighbours(NamedTuple):
    """The nearest points of each query, nearest first."""

    rows: Array
    cosines: Matrix

    @classmethod
    def find(cls, queries: Matrix, points: Matrix, k: int, usable: Array) -> "Neighbours":
        """Search the points in the mask `usable`, which must exclude rows of zeros."""
        if not (k := min(k, int(usable.sum()))):
            return cls(np.empty((len(queries), 0), np.int32), queries[:, :0])
        rows, scores = top_k(queries, points, k, "similarity", hidden=~usable)
        # A query of zeros finds nothing, but its cosine to every point counts as zero.
        if (empty := rows[:, 0] < 0).any():
            rows[empty], scores[empty] = np.flatnonzero(usable)[:k], 0
        return cls(rows, scores.astype(np.float32))

    def cosine_at(self, rank: int) -> Matrix:
        """Return a column of the cosines at `rank`, or at the last rank if there are fewer."""
        found = self.cosines[:, : rank + 1][:, -1:]
        return found if found.size else np.zeros((len(found), 1), np.float32)

    def first(self, k: int) -> SparseScores:
        return SparseScores.from_table(self.rows[:, :k], self.cosines[:, :k])

    def softmax(self, temperature: float) -> SparseScores:
        odds = np.exp((self.cosines - self.cosines[:, :1]) / temperature)
        return SparseScores.from_table(self.rows, odds / odds.sum(axis=1, keepdims=True))

    def barycenter_weights(self, queries: Matrix, points: Matrix, ridge: float) -> SparseScores:
        """Return the weights with which the neighbours best reconstruct each query."""
        if not self.rows.size:
            return self.first(0)
        weights = barycenter_weights(points, queries, self.rows, ridge / self.rows.shape[1])
        return SparseScores.from_table(self.rows, weights)


class WithinClassWhitening:
    """Centres vectors, and shrinks the directions in which the members of a group differ."""

    def __init__(self, points: Matrix, groups: Sparse, shrinkage: float) -> None:
        dim = points.shape[1]
        # The mean of very few points is unreliable, so it is shrunk towards zero.
        self.mean = (points.sum(axis=0, dtype=float) / (len(points) + 2)).astype(np.float32)
        members = groups.T.tocsr()
        sizes = np.diff(members.indptr)
        group = row_indices(members)
        samples = np.flatnonzero(sizes[group] > 1)
        samples = samples[:: len(samples) // _MAX_SAMPLES + 1]
        chosen, inverse = np.unique(group[samples], return_inverse=True)
        size = sizes[chosen, None].astype(np.float32)
        residuals = points[members.indices[samples]] - (members[chosen] @ points / size)[inverse]
        residuals *= np.sqrt(size / (size - 1))[inverse]
        self._blocks = []
        for span in batch_slices(dim, ceil(dim / ceil(dim / _MAX_COLUMNS))):
            scatter = (residuals[:, span].T @ residuals[:, span]).astype(float)
            width = len(scatter)
            scatter *= width / max(np.trace(scatter), 1e-6)
            ridge = shrinkage + _SMALL_SAMPLE_SHRINKAGE * width / (len(samples) + 1)
            # NumPy's linear algebra, because SciPy's is slow to import.
            factor = np.linalg.cholesky((scatter + ridge * np.eye(width)) / (1 + ridge)).T
            self._blocks.append((span, _invert_upper(factor).astype(np.float32)))

    def transform_in_place(self, rows: Matrix) -> Matrix:
        """Whiten and normalise. Rows of zeros are unchanged."""
        for part in row_spans(rows):
            centred = rows[part] - self.mean
            centred[~nonzero_rows(rows[part])] = 0
            for span, matrix in self._blocks:
                # The matrix is upper triangular, so a panel needs only the columns up to its own.
                for panel in batch_slices(len(matrix), _PANEL):
                    factors = centred[:, span][:, : panel.stop], matrix[: panel.stop, panel]
                    np.matmul(*factors, out=rows[part, span][:, panel])
        return normalise(rows)

    def transform_each(self, rows: Matrix) -> Matrix:
        """Whiten and normalise row by row, so that rounding does not depend on the batch."""
        centred = (rows - self.mean)[:, None]
        parts = [(centred[..., span] @ matrix)[:, 0] for span, matrix in self._blocks]
        return normalise(np.hstack(parts))


def _invert_upper(matrix: Array) -> Array:
    """Invert an upper triangular matrix by halves, which is faster than a general inverse."""
    if len(matrix) <= _PANEL // 2:
        return np.triu(np.linalg.inv(matrix))
    half, inverse = len(matrix) // 2, np.zeros(matrix.shape)
    inverse[:half, :half] = _invert_upper(matrix[:half, :half])
    inverse[half:, half:] = _invert_upper(matrix[half:, half:])
    inverse[:half, half:] = -inverse[:half, :half] @ matrix[:half, half:] @ inverse[half:, half:]
    return inverse
