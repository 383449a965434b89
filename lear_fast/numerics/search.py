"""The top-k search."""

import numpy as np

from .._selection import keep_smallest
from ..support.threads import spans
from .rows import Array, Doubles, Indices

_TILE = 2048  # columns of products that are still in the cache when they are scanned


def half_squares(points: Array) -> Array:
    squares: Array = np.einsum("nd,nd->n", points, points) / 2
    return squares


def nearest(
    queries: Array, points: Array, bias: Array, k: int, skip: Array | None = None
) -> Indices:
    """Each query's k nearest points, in no order. `bias` is half_squares(points).

    `skip` gives a point that each query must not take: itself.
    """
    return nearest_with_costs(queries, points, bias, k, skip)[0]


def nearest_with_costs(
    queries: Array, points: Array, bias: Array, k: int, skip: Array | None
) -> tuple[Indices, Doubles]:
    """A cost is half the squared distance, less a constant for each query."""
    costs, found, skip = _empty_result(len(queries), k, skip)
    for tile in spans(len(points), max(_TILE, 4 * k)):
        keep_smallest(queries @ points[tile].T, bias[tile], tile.start, skip, costs, found)
    if (found < 0).any():
        raise ValueError("distances overflow: rescale the vectors to ordinary sizes")
    return found, costs


def _empty_result(count: int, k: int, skip: Array | None) -> tuple[Doubles, Indices, Indices]:
    skip = np.full(count, -1) if skip is None else skip
    return np.full((count, k), np.inf), np.full((count, k), -1, np.int32), skip.astype(np.int32)
