"""Bare float32 matrix products on all CPUs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from measuring import CPUS, timed
from threadpoolctl import threadpool_limits

from lear_fast.numerics.rows import Array, Matrix
from lear_fast.support.threads import batch_slices


def rate(size: int = 4096) -> float:
    a, b, out = np.random.default_rng(0).random((3, size, size), np.float32)
    return 2 * size**3 / timed(lambda: np.matmul(a, b, out=out))[0].seconds


def search_product(queries: Matrix, points: Matrix) -> Array:
    """queries @ points.T, tile by tile, with no search in it. Gives the product's last column."""
    last = np.empty(len(queries), np.float32)

    def work(rows: slice) -> None:
        block = queries[rows]
        scratch = np.empty((len(block), 2048), np.float32)
        for tile in batch_slices(len(points), 2048):
            out = np.matmul(block, points[tile].T, out=scratch[:, : tile.stop - tile.start])
        last[rows] = out[:, -1]

    with threadpool_limits(1), ThreadPoolExecutor(CPUS) as pool:
        list(pool.map(work, batch_slices(len(queries), min(512, len(queries) // CPUS + 1))))
    return last
