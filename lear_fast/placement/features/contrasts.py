"""Judges the words in which two names differ by the minimal pairs among the labels.

A minimal pair is two labels that differ in one word. Within one taxonomy, it shows that the word
tells concepts apart ("left" and "right"). Across the taxonomies, between concepts that have no
namesake, a difference that recurs is often just a house style ("hyoid" and "hyoid bone").
"""

import numpy as np

from ...numerics.rows import Array
from ..pairwise import row_sums, scale_rows, values_at
from ..retrieval import Features
from ..sparse import Sparse, SparseScores, adjacency_matrix

_MAX_FILLERS = 40  # words in one frame; larger frames are skipped, which keeps the cost linear
_MAX_DIFFERENCE = 3  # words on each side; names that differ in more are not judged


class Contrasts:
    """`words` has a row for each name, starting with the source's and then the target's labels.

    Its column 0 is empty, and here stands for no word. `homonyms` links concepts of one name.
    """

    def __init__(self, words: Sparse, homonyms: Sparse) -> None:
        self._words, n_sources = words, homonyms.shape[0]
        labels, frames, fillers = _frames(words[: sum(homonyms.shape)])
        shape, in_source = (frames.max(initial=0) + 1, words.shape[1]), labels < n_sources

        def filled(mask: Array) -> Sparse:
            matrix = adjacency_matrix(frames[mask], fillers[mask], shape).sign()
            return scale_rows(matrix, matrix.getnnz(axis=1) <= _MAX_FILLERS)

        source, target = filled(in_source), filled(~in_source)
        self._within = (source.T @ source + target.T @ target).tocsr()
        alone = np.append(homonyms.getnnz(axis=1), homonyms.getnnz(axis=0))[labels] == 0
        self._across = (filled(in_source & alone).T @ filled(~in_source & alone)).tocsr()
        # How often each word stands in a minimal pair of one taxonomy, among all its uses.
        varied = sum(side.T @ (side.getnnz(axis=1) > 1) for side in (source, target))
        self._distinctive = (varied + 0.3) / (row_sums(source.T) + row_sums(target.T) + 1)
        self._distinctive[0] = 0

    def compare(self, sources: Array, targets: Array) -> Features:
        """Return the features of each pair of names."""
        own, other = self._words[sources], self._words[targets]
        shared = own.multiply(other)
        removed, added = _or_no_word(own - shared), _or_no_word(other - shared)
        close = np.maximum(removed.getnnz(axis=1), added.getnnz(axis=1)) <= _MAX_DIFFERENCE
        left = SparseScores.from_csr(scale_rows(removed, close))
        swaps = SparseScores(left.queries, left.queries, left.targets).propagate(added)
        swaps = swaps.select(swaps.scores != swaps.targets)
        within, across = (
            values_at(t, swaps.scores, swaps.targets) for t in (self._within, self._across)
        )
        sizes = np.maximum(np.bincount(swaps.queries, minlength=len(sources)), 1)

        def mean(counts: Array) -> Array:
            return np.bincount(swaps.queries, np.log1p(np.clip(counts, 0, 20)), len(sizes)) / sizes

        return {
            "words.contrast": mean(within),
            "words.recurrence": mean(across - 1),  # one of them may be this very pair
            "words.source_distinctive": np.minimum(removed @ self._distinctive, 2),
            "words.target_distinctive": np.minimum(added @ self._distinctive, 2),
        }


def _frames(words: Sparse) -> tuple[Array, Array, Array]:
    """Split each label into a frame and a filler, for each of its words and for no word.

    It returns the label, the number of the frame and the filler of each split. A frame is a set of
    words that is not empty, and is recognised by the sum of their random codes.
    """
    codes = np.random.default_rng(0).integers(1, 2**56, words.shape[1])
    codes[0], used = 0, SparseScores.from_csr(words)
    labels = np.append(used.queries, np.arange(words.shape[0]))
    fillers = np.append(used.targets, np.zeros(words.shape[0], int))
    keys = (words.astype(np.int64) @ codes)[labels] - codes[fillers]
    kept = keys > 0
    return labels[kept], np.unique(keys[kept], return_inverse=True)[1], fillers[kept]


def _or_no_word(words: Sparse) -> Sparse:
    empty = np.flatnonzero(words.getnnz(axis=1) == 0)
    return words + adjacency_matrix(empty, np.zeros_like(empty), words.shape)
