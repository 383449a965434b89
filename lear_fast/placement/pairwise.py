"""Operations on sparse matrices whose cost follows the pairs asked for, never all pairs."""

import numpy as np
from scipy.sparse import csr_matrix, diags

from ..numerics.rows import Array, Matrix
from ..support.threads import batch_slices
from .sparse import Sparse, SparseScores

_PAIRS_AT_ONCE = 4096


def to_csr(scores: SparseScores, shape: tuple[int, int]) -> Sparse:
    """Return the scores as a matrix. Those of a repeated pair are summed."""
    return csr_matrix((scores.scores.astype(np.float32), (scores.queries, scores.targets)), shape)


def highest(scores: SparseScores) -> Array:
    """Return the position of each pair's highest score."""
    keys = scores.pair_keys()
    order = np.lexsort((-scores.scores, keys))
    best: Array = order[np.diff(keys[order], prepend=-1) != 0]
    return best


def top_per_row(matrix: Sparse, k: int) -> Sparse:
    """Keep only the `k` highest values of each row. Ties go to the lower column."""
    return to_csr(SparseScores.from_csr(matrix.tocsr()).top_k(k), matrix.shape)


def best_of_each(groups: Array, scores: Array, k: int) -> Array:
    """Return the positions of the `k` highest scores in each group. `groups` must be sorted."""
    return SparseScores(groups, np.arange(len(groups)), scores).top_k(k).targets


def row_sums(matrix: Sparse) -> Array:
    return np.asarray(matrix.sum(axis=1)).ravel()


def scale_rows(matrix: Sparse, factors: Array) -> Sparse:
    scaled = diags(factors.astype(np.float32)).tocsr() @ matrix
    scaled.sort_indices()
    return scaled


def row_shares(matrix: Sparse) -> Sparse:
    """Scale each row that is not empty so that it sums to one."""
    return scale_rows(matrix, 1 / np.maximum(row_sums(matrix), 1e-9))


def sparse_dots(left: Sparse, right: Sparse, rows: Array, others: Array) -> Array:
    """Return the dot product of `left[rows[i]]` and `right[others[i]]` for each i."""
    return row_sums(left[rows].multiply(right[others]))


def dense_dots(left: Matrix, right: Matrix, rows: Array, others: Array) -> Matrix:
    """Return the dot product of `left[rows[i]]` and `right[others[i]]` for each i."""
    dots = np.empty(len(rows), np.float32)
    for span in batch_slices(len(rows), _PAIRS_AT_ONCE):
        dots[span] = np.einsum("ij,ij->i", left[rows[span]], right[others[span]])
    return dots


def values_at(matrix: Sparse, rows: Array, columns: Array) -> Array:
    """Return `matrix[rows[i], columns[i]]` for each i."""
    if not len(rows):
        return np.zeros(0, np.float32)
    # SciPy checks the order of the whole matrix on each look-up, so the rows are cut out first.
    used, positions = np.unique(rows, return_inverse=True)
    return np.asarray(matrix[used][positions, columns]).ravel()
