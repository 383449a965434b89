"""The alignment matrix, which sums the reconstruction cost of every neighbourhood."""

import numpy as np

from ..numerics.rows import Doubles, Indices, Matrix
from ..numerics.weights import (
    MultipleWeights,
    OverlapSolver,
    barycenter_weights,
    block_size,
    multiple_weights,
)
from ..support.native import chosen_kernels, core
from ..support.progress import ProgressArg, stage
from ..support.threads import batch_slices, parallel_map

# Float32 is enough where both spaces are this wide: the matrix then has a wide gap in its spectrum.
WIDE = 128
_NEGLIGIBLE = 1e-11  # of the variance, as in pyx/multiple.pyx


def matrix(
    points: Doubles,
    near: Indices,
    overlap: OverlapSolver | None,
    regularisation: float,
    eta: float | None,
    threads: int,
    progress: ProgressArg,
) -> Doubles:
    """Build the lower triangle of MLLE's alignment matrix (Eq. 6), or LLE's if `eta` is None.

    Each row of `near` must be sorted. Blocks are added in order, so threads do not change the sum.
    """
    (count, k), dim = near.shape, points.shape[1]
    total = np.zeros((count, count))
    white = whitened(points) if overlap and eta == 0 else np.empty((count, 0), np.float32)
    rank = white.shape[1]

    def work(span: slice) -> MultipleWeights:
        if eta is None:
            w = barycenter_weights(points, points[span], near[span], regularisation)
            return MultipleWeights(w, np.ones(len(w), np.int32), w[:, :, None] * w[:, None, :])
        if overlap and min(rank, k - rank) >= WIDE:
            queries = points[span].astype(np.float32)
            w, solved = overlap.solve(queries, near[span], regularisation, 1e-6)
            w = np.take_along_axis(w, near[span], axis=1).astype(np.float64)
            if solved.all() and (local := float32_blocks(white, white[span], near[span], w)):
                return MultipleWeights(local[0], np.full(len(w), k - rank, np.int32), local[1])
        return multiple_weights(points, points[span], near[span], regularisation, eta, True)

    def collect(span: slice, local: MultipleWeights) -> None:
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


def float32_blocks(
    white: Matrix, queries: Matrix, near: Indices, weights: Doubles
) -> tuple[Doubles, Matrix] | None:
    """Return each query's mean weight vector and block W Wt, or None if float32 is too coarse."""
    means = np.empty_like(weights)
    blocks = np.zeros((weights.size, core.padded(near.shape[1])), np.float32)
    done = core.alignment_blocks(white, queries, near, weights, means, blocks, chosen_kernels())
    return (means, blocks) if done else None


def whitened(points: Doubles) -> Matrix:
    """Project the points on their principal axes at unit variance, dropping axes with none.

    This keeps each neighbourhood's null space and makes it well enough conditioned for float32.
    Sentence encoders need it: they have a few directions of zero or nearly zero variance.
    """
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
    live = variances > _NEGLIGIBLE * variances.sum()
    return np.asarray(centred @ (axes[:, live] / np.sqrt(variances[live])), np.float32)
