"""Several spaces as one."""

from typing import Any

import numpy as np

from ..numerics.rows import check_dimension, directions_and_lengths, row_spans
from ..support.messages import preview, warn
from ..support.words import Word
from .loading import as_vectors
from .vectors import Vectors, checked_lengths, vocabulary_of, warn_if_specialised


def join(first: Any, second: Any, *others: Any) -> Vectors:
    """The words that all the spaces have, in the first's order, their unit directions side by side.

    Words match exactly. Each space counts alike, whatever its dimension and its scale.
    """
    spaces = list(map(as_vectors, (first, second, *others)))
    dim = sum(space.matrix.shape[1] for space in spaces)
    check_dimension(dim, "the joined vectors")
    words = spaces[0].words
    for space in spaces:
        checked_lengths(space)
        warn_if_specialised(space, "joining loses it. Join first, and then specialise")
        words = _shared(words, space)
    joined, start = np.empty((len(words), dim), np.float32), 0
    for space in spaces:
        columns = slice(start, start := start + space.matrix.shape[1])
        for span in row_spans(joined):
            joined[span, columns] = directions_and_lengths(space[words[span]])[0]
    return Vectors(words, joined)


def _shared(words: list[Word], space: Vectors) -> list[Word]:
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
