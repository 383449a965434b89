"""From a window's vectors to the distinct points that are embedded."""

import numpy as np

from ..numerics.rows import Array, Doubles
from ..support.threads import batch_slices, parallel_map

# Of a vector's length. An encoder gives one text vectors this far apart, in different batches.
_SAME = 1e-5
_ROUNDING = 1e-7  # of a distance that is found from products


def frame(window: Array) -> tuple[Doubles, float]:
    """An origin and a unit. Weights depend on neither, and rounding is least with these."""
    if np.array_equal(window.min(axis=0), window.max(axis=0)):
        raise ValueError("the window's vectors are all the same: choose another window")
    with np.errstate(over="ignore", invalid="ignore"):
        centre = window.mean(axis=0, dtype=np.float64)
        unit = float(np.abs(window - centre).max())
    if not np.isfinite(unit):
        raise ValueError("sums of the vectors overflow: rescale them to ordinary sizes")
    return centre, unit


def distinct_rows(points: Doubles, zero: Doubles, threads: int) -> tuple[Array, Array]:
    """The rows that repeat no earlier one, and for each row its place among those.

    A neighbourhood full of copies would give all points near it one place. The points are
    centred, and `zero` is where that took the zero vector.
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
    kept, became = np.unique(first, return_inverse=True)
    if len(kept) < 2:
        raise ValueError("the window's vectors are all the same: choose another window")
    return kept, became
