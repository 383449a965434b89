"""Evidence from spelling: the entries that share keys with a question, and their groups."""

import numpy as np
from scipy.sparse import csr_matrix

from ..numerics.rows import Array
from .tally import Sparse, Tally, row_numbers

_MIN_SHARE = 1 / 150  # of a key's entries in one group; so a key speaks for few groups
_COMMON = 600  # a key in more entries than this, and in over 3% of them, finds no entry


class KeyIndex:
    """TF-IDF over one kind of key. `groups` links each entry to the concepts it speaks for."""

    def __init__(self, keys: Sparse, groups: Sparse) -> None:
        entries, width = keys.shape
        counts = np.bincount(keys.indices, minlength=width)
        self._rarity = np.log((entries + 2) / (counts + 1)).astype(np.float32)
        self._holders = self._weigh(keys).T.tocsr()
        sums = self._holders @ groups
        totals = np.bincount(row_numbers(self._holders), self._holders.data, width)
        shares = sums.data / (totals * (1 + 0.5 / np.maximum(counts, 1)))[row_numbers(sums)]
        lengths = np.sqrt(np.bincount(sums.indices, sums.data**2))
        kept = shares >= _MIN_SHARE
        self._shares = _with_values(sums, shares * kept)
        self._centroids = _with_values(sums, sums.data / lengths[sums.indices] * kept)
        rare = counts <= max(_COMMON, 0.03 * entries)
        self._holders = _with_values(
            self._holders, self._holders.data * rare[row_numbers(self._holders)]
        )

    def entries(self, keys: Sparse) -> Tally:
        """The cosine to each entry."""
        return Tally.of_sparse(self._weigh(keys) @ self._holders)

    def groups(self, keys: Sparse) -> tuple[Tally, Tally]:
        """The share of each group in the question's keys, and the cosine to its centroid."""
        units = self._weigh(keys)
        squares = csr_matrix((units.data**2, units.indices, units.indptr), units.shape)
        return Tally.of_sparse(squares @ self._shares), Tally.of_sparse(units @ self._centroids)

    def _weigh(self, keys: Sparse) -> Sparse:
        values, rows = keys.data * self._rarity[keys.indices], row_numbers(keys)
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        return csr_matrix((values, keys.indices, keys.indptr), keys.shape)


def _with_values(pattern: Sparse, values: Array) -> Sparse:
    parts = values.astype(np.float32), pattern.indices.copy(), pattern.indptr.copy()
    matrix = csr_matrix(parts, pattern.shape)
    matrix.eliminate_zeros()
    return matrix
