"""Concatenating several spaces."""

from typing import Any

import numpy as np

from ..numerics.rows import check_dimension, directions_and_lengths, row_spans
from ..support.messages import preview, warn
from ..support.words import Word
from .loading import as_vectors
from .vectors import Vectors, checked_lengths, vocabulary_of, warn_if_specialised


def join(first: Any, second: Any, *others: Any) -> Vectors:
    """Concatenate the unit vectors of several spaces, for the words that all of them have.

    Each space counts equally, whatever its dimension and scale. Words must match exactly. Join
    before specialising, since the lengths are lost.

    Parameters
    ----------
    first, second, *others : Vectors, or any form that `specialise` takes
        The spaces.

    Returns
    -------
    Vectors
        The shared words, in the order of `first`. The dimension is the sum of the spaces'.

    Raises
    ------
    ValueError
        If the spaces share no word, or a value is not finite.

    Examples
    --------
    >>> import lear_fast as lf
    >>> both = lf.join({"tea": [3, 0], "cake": [0, 1]}, {"tea": [0, 2]})
    >>> both.words, both.matrix.tolist()
    (['tea'], [[1.0, 0.0, 0.0, 1.0]])
    """
    spaces = list(map(as_vectors, (first, second, *others)))
    dim = sum(space.matrix.shape[1] for space in spaces)
    check_dimension(dim, "the joined vectors")
    words = spaces[0].words
    for space in spaces:
        checked_lengths(space)
        warn_if_specialised(space, "joining loses it. Join first, and then specialise")
        words = _shared_words(words, space)
    joined, start = np.empty((len(words), dim), np.float32), 0
    for space in spaces:
        columns = slice(start, start := start + space.matrix.shape[1])
        for span in row_spans(joined):
            joined[span, columns] = directions_and_lengths(space[words[span]])[0]
    return Vectors(words, joined)


def _shared_words(words: list[Word], space: Vectors) -> list[Word]:
    shared = [word for word in words if word in space]
    if not shared:
        raise ValueError(
            f"the spaces share no word: one has {preview(words, 3) or 'none'}, and another "
            f"{preview(space, 3) or 'none'}. Spell their words alike"
        )
    rows, folded = vocabulary_of(space).find(words)
    taken = set(shared)
    if lost := [words[at] for at in folded if space.words[rows[at]] not in taken]:
        warn(
            f"{len(lost):,} words are left out that differ between the spaces only by case or "
            f"underscores: {preview(lost, 3)}. Spell them alike to keep them"
        )
    return shared
