"""The alignment matrix: the sum of each neighbourhood's cost."""

import numpy as np

from ..numerics.rows import Doubles, Indices, Matrix
from ..numerics.weights import Multiple, Overlap, barycenter_weights, block_size, multiple_weights
from ..support.native import chosen_kernels, core
from ..support.progress import ProgressArg, stage
from ..support.threads import batch_slices, parallel_map

# Float32 is enough where both spaces are this wide: the matrix then has a wide gap in its spectrum.
WIDE = 128
_NEGLIGIBLE = 1e-11  # of the variance, as in pyx/multiple.pyx


def matrix(
    points: Doubles,
    near: Indices,
    overlap: Overlap | None,
    regularisation: float,
    eta: float | None,
    threads: int,
    progress: ProgressArg,
) -> Doubles:
    """The lower triangle of the matrix of Eq. 6; of plain LLE's, if `eta` is None.

    Each row of `near` ascends. Blocks are added in order, whichever thread made them.
    """
    (count, k), dim = near.shape, points.shape[1]
    total = np.zeros((count, count))
    even = _evened(points) if overlap and eta == 0 else np.empty((count, 0), np.float32)
    rank = even.shape[1]

    def work(span: slice) -> Multiple:
        if eta is None:
            w = barycenter_weights(points, points[span], near[span], regularisation)
            return Multiple(w, np.ones(len(w), np.int32), w[:, :, None] * w[:, None, :])
        if overlap and min(rank, k - rank) >= WIDE:
            rough = points[span].astype(np.float32)
            w, solved = overlap.solve(rough, near[span], regularisation, 1e-6)
            w = np.take_along_axis(w, near[span], axis=1).astype(np.float64)
            means, blocks = np.empty_like(w), np.empty((w.size, core.padded(k)), np.float32)
            if solved.all() and core.alignment_blocks(
                even, even[span], near[span], w, means, blocks, chosen_kernels()
            ):
                return Multiple(means, np.full(len(w), k - rank, np.int32), blocks)
        return multiple_weights(points, points[span], near[span], regularisation, eta, True)

    def collect(span: slice, local: Multiple) -> None:
        assert local.blocks is not None
        core.add_blocks(total, near[span], local.blocks.reshape(-1, local.blocks.shape[-1]))
        own = np.arange(span.start, span.stop)[:, None]
        lower = np.maximum(own, near[span]), np.minimum(own, near[span])
        np.subtract.at(total, lower, local.means * local.counts[:, None])
        total[own, own] += local.counts[:, None]
        advance(span.stop)

    with stage(progress, "fitting", count) as advance:
        parallel_map(
            work, batch_slices(count, min(block_size(k, dim), (1 << 20) // k**2)), threads, collect
        )
    return total


def _evened(points: Doubles) -> Matrix:
    """The points on their principal axes, each at unit variance, less the axes that have none.

    No neighbourhood's null space changes, and float32 can now find it. Sentence encoders need
    this: they have a few dead directions, and more that are nearly so.
    """
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
    live = variances > _NEGLIGIBLE * variances.sum()
    return np.asarray(centred @ (axes[:, live] / np.sqrt(variances[live])), np.float32)
