"""How much of a candidate's label a term accounts for, word by word.

A word accounts for itself, and for those that this taxonomy's parents have where their children
have it: "aplasia" for "abnormality", say.
"""

import numpy as np

from ..numerics.rows import Array
from .tally import Sparse, Tally, row_numbers

_FAINTEST = 0.03


class Rewording:
    def __init__(self, words: Sparse, edges: Sparse) -> None:
        """`words` has a row for each concept in sight, and `edges` links them to their parents."""
        self._words = words
        counts = np.bincount(words.indices, minlength=words.shape[1])
        self._rarity = np.log((words.shape[0] + 2) / (counts + 1))
        links = edges.tocoo()
        below, above = words[links.row], words[links.col]
        shared = below.multiply(above)
        seen, kept = (np.bincount(m.indices, minlength=len(counts)) for m in (below, shared))
        self._stays = (kept + 0.3) / (seen + 1)  # how often a child's word is its parent's too
        dropped, added = below - shared, above - shared
        self._inherited = (kept + 0.3) / (np.bincount(above.indices, minlength=len(counts)) + 1)
        swaps = (dropped.T @ added).tocsr()
        swaps.data /= (seen - kept + 1.0)[row_numbers(swaps)]
        swaps.data[swaps.data < _FAINTEST] = 0
        swaps.eliminate_zeros()
        self._swaps = swaps

    def features(self, asked: Sparse, candidates: Array) -> dict[str, Array]:
        """`candidates` are rows of the words."""
        slots = candidates.size
        theirs = self._words[candidates.ravel()]
        slot, word = row_numbers(theirs), theirs.indices
        cells = (slot // candidates.shape[1]).astype(np.int64) << 32 | word
        own = Tally.of_sparse(asked)
        same = _look_up(own.summed(), cells) > 0
        swapped = np.minimum(_look_up(Tally.of_sparse(asked @ self._swaps).summed(), cells), 1)
        explained = np.maximum(same, swapped)

        def total(values: Array) -> Array:
            return np.bincount(slot, values, slots).reshape(candidates.shape)

        def of_term(weights: Array) -> Array:
            return np.bincount(own.questions, weights[own.targets], len(candidates))[:, None]

        rarity = self._rarity[word]
        whole, firm = total(rarity) + 1e-6, -np.log1p(-self._stays)
        return {
            "rewording.same": total(rarity * same) / whole,
            "rewording.explained": total(rarity * np.sqrt(explained)) / whole,
            "rewording.surprise": -np.log1p(total(-np.log(0.02 + 0.98 * explained))),
            "rewording.missing": -np.log1p(total(-np.log1p(-self._inherited[word]) * ~same)),
            "rewording.term": total(rarity * same) / (of_term(self._rarity) + 1e-6),
            "rewording.dropped": -np.log1p(np.abs(of_term(firm) - total(firm[word] * same))),
        }


def _look_up(tally: Tally, cells: Array) -> Array:
    pairs = np.append(tally.pairs(), np.iinfo(np.int64).max)
    at = np.searchsorted(pairs, cells)
    return np.where(pairs[at] == cells, np.append(tally.scores, 0)[at], 0)
