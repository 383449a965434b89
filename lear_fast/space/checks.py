"""What must hold of words and their rows, although callers may edit the rows."""

import numpy as np

from ..numerics.rows import Doubles, Matrix, as_matrix
from ..support.wording import quoted
from ..support.words import Word


def check_shape(words: list[Word], matrix: Matrix) -> None:
    if len(words) != len(as_matrix(matrix)):
        raise ValueError(
            f"there are {len(words):,} words and {len(matrix):,} rows: give one row to a word"
        )


def check_finite(words: list[Word], lengths: Doubles) -> None:
    if len(bad := np.flatnonzero(~np.isfinite(lengths))):
        raise ValueError(
            f"the vector of {quoted(words[bad[0]])} (row {bad[0]:,}) holds NaN, infinity "
            f"or a value past float32's range: mend or remove such rows ({len(bad):,} in all)"
        ) from None
