"""Whitening: it evens out the variance of the principal components, as MLLE mostly does."""

from collections.abc import Callable

import numpy as np

from ..numerics.rows import Array, Matrix
from ..support.progress import Watcher, stage
from ..support.threads import in_order, spans

SHRINKAGE = 0.3  # of the mean eigenvalue, so that the weakest components' noise is not blown up
MAX_DIMENSION = 8192


def fit(matrix: Matrix, rows: Array, threads: int, progress: Watcher) -> Callable[[Matrix], Array]:
    """The map that whitens the given rows.

    It turns back to the original axes, so it does not depend on the eigenvectors' signs or order.
    """
    dim = matrix.shape[1]
    if dim > MAX_DIMENSION:
        raise ValueError(f"the dimension is {dim:,} and whitening's limit is {MAX_DIMENSION:,}")
    blocks = spans(len(rows), block_size(dim))
    mean = sum(matrix[rows[span]].sum(axis=0, dtype=np.float64) for span in blocks) / len(rows)
    scatter = np.zeros((dim, dim))

    def work(span: slice) -> Array:
        centred = matrix[rows[span]] - mean
        product: Array = centred.T @ centred
        return product

    def collect(span: slice, product: Array) -> None:
        np.add(scatter, product, out=scatter)
        advance(span.stop)

    with stage(progress, "fitting", len(rows)) as advance:
        in_order(work, blocks, threads, collect)
    if not scatter.any():
        raise ValueError("the window's vectors are all the same: choose another window")
    variances, axes = np.linalg.eigh(scatter / len(rows))
    # Centred and at this scale, rows of any size are safe in float32, which is twice as fast.
    unit = np.sqrt(variances.mean())
    projection = (axes / np.sqrt(variances / unit**2 + SHRINKAGE) @ axes.T).astype(np.float32)

    def whiten(block: Matrix) -> Matrix:
        centred = block - mean
        centred *= 1 / unit
        whitened: Matrix = centred.astype(np.float32) @ projection
        return whitened

    return whiten


def block_size(dim: int) -> int:
    return int(np.clip(1e9 / dim**2, 32, 2048))
