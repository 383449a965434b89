"""Checks of words and their rows, which are repeated because users may edit the rows."""

import numpy as np

from ..numerics.rows import Doubles, Matrix, as_matrix, row_lengths
from ..support.messages import quoted
from ..support.words import Word

_SAMPLE = 5000


def check_shape(words: list[Word], matrix: Matrix) -> None:
    if len(words) != len(as_matrix(matrix)):
        raise ValueError(
            f"there are {len(words):,} words and {len(matrix):,} rows: give one row for each word"
        )


def check_finite(words: list[Word], lengths: Doubles) -> None:
    if len(bad := np.flatnonzero(~np.isfinite(lengths))):
        raise ValueError(
            f"the vector of {quoted(words[bad[0]])} (row {bad[0]:,}) holds NaN, infinity "
            f"or a value past float32's range: fix or remove such rows ({len(bad):,} in all)"
        ) from None


def looks_specialised(matrix: Matrix) -> bool:
    """Guess whether LEAR made these rows: many have length 1, and others are short or long."""
    lengths = row_lengths(matrix[:: len(matrix) // _SAMPLE + 1].copy())
    unit, short = np.abs(lengths - 1) < 1e-6, (lengths > 0) & (lengths < 0.9)
    return bool(unit.sum() > 2 + len(lengths) / 100 and short.any() and (lengths > 1.5).any())
