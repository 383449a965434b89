"""Normalisation of a window's vectors, and removal of its duplicates."""

import numpy as np

from ..numerics.rows import Array, Doubles
from ..support.threads import batch_slices, parallel_map

# Relative to a vector's length. One text encoded in two batches can differ by this much.
_SAME = 1e-5
_ROUNDING = 1e-7  # the relative error of a distance computed from dot products


def centre_and_scale(window: Array) -> tuple[Doubles, float]:
    """Return the window's mean and its largest deviation from it.

    The weights depend on neither, and normalising by them minimises rounding error.
    """
    if np.array_equal(window.min(axis=0), window.max(axis=0)):
        raise ValueError("the window's vectors are all the same: choose another window")
    with np.errstate(over="ignore", invalid="ignore"):
        centre = window.mean(axis=0, dtype=np.float64)
        unit = float(np.abs(window - centre).max())
    if not np.isfinite(unit):
        raise ValueError("sums of the vectors overflow: rescale them to ordinary sizes")
    return centre, unit


def distinct_rows(points: Doubles, zero: Doubles, threads: int) -> tuple[Array, Array]:
    """Return the rows that duplicate no earlier row, and each row's index among them.

    A neighbourhood full of duplicates would map all nearby points to one place. `points` are
    centred, and `zero` is the origin in their coordinates.
    """
    squares = np.einsum("nd,nd->n", points, points)
    with np.errstate(over="ignore"):
        sizes = np.minimum(squares, np.square(points - zero).sum(axis=1))
    reach = np.maximum(_SAME**2 * sizes, _ROUNDING**2 * squares)
    first = np.empty(len(points), int)

    def work(span: slice) -> None:
        gaps = squares[: span.stop] - 2 * (points[span] @ points[: span.stop].T)
        same = gaps <= (reach - squares)[span, None]
        np.fill_diagonal(same[:, span], True)
        first[span] = same.argmax(axis=1)

    parallel_map(work, batch_slices(len(points), 128), threads)
    while (first != first[first]).any():
        first = first[first]
    kept, inverse = np.unique(first, return_inverse=True)
    if len(kept) < 2:
        raise ValueError("the window's vectors are all the same: choose another window")
    return kept, inverse
