"""MLLE's embedding from a sample of the neighbourhoods.

Where the dimension is kept and k exceeds the rank d, with s = k - d, the alignment matrix sums

1. s (A - I)t (A - I), where row i of A is the mean of point i's weight vectors; and
2. for each neighbourhood, the projection on the complement of its affine functions, as in LTSA.

The first part needs two iterative solves per point, and is computed in full. The second costs a
factorisation per neighbourhood, but neighbourhoods overlap widely. So an entry is estimated as its
mean over the sampled neighbourhoods that hold both points, times the number of all that do. The
estimate is then projected so that, like the exact sum, it maps every affine function to zero.

The embedding from half of the sample differs from the whole sample's about as much as that differs
from the exact one. If the difference is too large the sample is doubled, and if it is still too
large the caller falls back on the exact fit.
"""

from collections.abc import Callable

import numpy as np

from ..numerics.rows import Array, Doubles, Indices, Matrix, directions_and_lengths
from ..numerics.weights import OverlapSolver
from ..support.native import core
from ..support.progress import Advance, ProgressArg, stage
from ..support.threads import batch_slices, parallel_map
from .alignment import WIDE, float32_blocks, whitened
from .embedding import null_space

_SAMPLES_PER_PAIR = 64  # sampled neighbourhoods that hold a typical pair of points
_MAX_COSINE_CHANGE = 0.005  # half of the error that `refine` allows
_MAX_POINTS = 8192  # the estimate holds about 50 bytes for each pair of points
_NO_RIDGE = 1e-6


def sample_size(count: int, k: int) -> int:
    return round(_SAMPLES_PER_PAIR * (count / k) ** 2)


def is_suitable(count: int, k: int, dim: int) -> bool:
    """Return whether sampling can work, and is much quicker, for a window of this shape."""
    return (
        dim >= WIDE
        and k >= max(3 * dim // 2, dim + WIDE)
        and 3 * sample_size(count, k) <= count <= _MAX_POINTS
    )


def embed(
    points: Doubles,
    near: Indices,
    overlap: OverlapSolver,
    regularisation: float,
    threads: int,
    progress: ProgressArg,
) -> Doubles | None:
    """Embed the points in their own dimension. Return None if they need the exact fit."""
    (count, k), dim, white = near.shape, points.shape[1], whitened(points)
    # An axis of no variance adds an eigenvector from beyond the spectral gap. Those are nearly
    # degenerate, so two samples could agree on one that the exact fit leaves out.
    if white.shape[1] < dim:
        return None
    # One row at random from each stretch, so that neither sorted nor periodic rows bias it.
    size = sample_size(count, k)
    bounds = np.linspace(0, count, 2 * size + 1).astype(int)
    sample = np.random.RandomState(0).randint(bounds[:-1], bounds[1:])
    with stage(progress, "fitting", 3 * count) as advance:
        means = mean_weights(points, white, near, overlap, regularisation, threads, advance)
        if means is None:
            return None
        estimate, previous = AlignmentEstimate(white, near, means, threads), None
        for rows in (sample[::4], sample[2::4], sample[1::2]):
            if not estimate.add(rows, lambda done: advance(count + count * done // size)):
                return None
            embedding = null_space(estimate.matrix(), dim)
            placed = _product(means, embedding.astype(np.float32), threads)
            units, _ = directions_and_lengths(placed)
            cosines = _product(units, units.T, threads)
            if previous is not None and np.abs(cosines - previous).max() <= _MAX_COSINE_CHANGE:
                advance(3 * count)
                return embedding
            previous = cosines
    return None


def mean_weights(
    points: Doubles,
    white: Matrix,
    near: Indices,
    overlap: OverlapSolver,
    regularisation: float,
    threads: int,
    advance: Advance,
) -> Matrix | None:
    """Return the matrix A, or None if the iterative solver cannot find all of it."""
    (count, k), rank = near.shape, white.shape[1]
    means, solved = np.empty((count, count), np.float32), np.empty(count, bool)
    unregularised = OverlapSolver(white.astype(np.float64), k)

    def work(span: slice) -> None:
        w, found = overlap.solve(points[span].astype(np.float32), near[span], regularisation, 5e-3)
        # These need less precision, since alpha is about 1 / sqrt(d).
        bare, also_found = unregularised.solve(white[span], near[span], _NO_RIDGE, 0.02)
        solved[span] = found & also_found
        if solved[span].all():
            alpha = 1 / np.sqrt((k - rank) * np.square(bare).sum(axis=1, keepdims=True))
            means[span] = alpha * bare + (1 - alpha) * w

    size = min(128, max(int(2.5e8 / points.size), 8))
    parallel_map(work, batch_slices(count, size), threads, lambda span, _: advance(span.stop))
    return means if solved.all() else None


class AlignmentEstimate:
    """The alignment matrix, estimated from the neighbourhoods that have been added so far."""

    def __init__(self, white: Matrix, near: Indices, means: Matrix, threads: int) -> None:
        count, k = near.shape
        self._white, self._near, self._threads = white, near, threads
        self._vectors = k - white.shape[1]  # weight vectors per neighbourhood
        errors = means - np.eye(count, dtype=np.float32)
        self._from_means = self._vectors * _product(errors.T, errors, threads)
        self._together = self._pair_counts(np.arange(count))
        self._projections = np.zeros((count, count))
        self._added: list[int] = []

    def add(self, rows: Array, report: Callable[[int], object]) -> bool:
        """Add the neighbourhoods of `rows`. Return False if float32 is too coarse for one."""
        wanted = len(self._added) + len(rows)

        def collect(row: int, block: Matrix | None) -> None:
            if block is not None:
                core.add_blocks(self._projections, self._near[[row]], block)
                self._added.append(row)
            report(len(self._added))

        parallel_map(self._projection, rows.tolist(), self._threads, collect)
        return len(self._added) == wanted

    def matrix(self) -> Doubles:
        count, threads = len(self._near), self._threads
        estimate = np.tril(self._projections.astype(np.float32))
        estimate += np.tril(estimate, -1).T
        estimate *= self._together
        estimate /= np.maximum(self._pair_counts(np.array(self._added)), 1)
        affine = np.column_stack([self._white, np.ones(count, np.float32)]) / count**0.5
        for _ in range(2):  # from the right, and after transposing from the left
            estimate -= _product(_product(estimate, affine, threads), affine.T, threads)
            estimate = estimate.T
        return np.asarray(estimate.astype(np.float64) + self._from_means)

    def _projection(self, row: int) -> Matrix | None:
        """Return one neighbourhood's projection, of which only the lower triangle is valid."""
        near = self._near[[row]]
        # With zero weights the block projects on the complement of the linear functions.
        local = float32_blocks(self._white, self._white[[row]], near, np.zeros(near.shape))
        if local is None:
            return None
        (mean,), block = local
        constant = (mean * self._vectors**0.5).astype(np.float32)
        block[:, : len(constant)] -= constant[:, None] * constant
        return block

    def _pair_counts(self, rows: Array) -> Matrix:
        """Count, for each pair of points, the neighbourhoods of `rows` that hold both."""
        members = np.zeros((len(rows), len(self._near)), np.float32)
        np.put_along_axis(members, self._near[rows], 1, axis=1)
        return _product(members.T, members, self._threads)


def _product(left: Matrix, right: Matrix, threads: int) -> Matrix:
    """Multiply in fixed blocks of rows, so that the threads do not change the rounding."""
    out = np.empty((len(left), right.shape[1]), np.float32)
    blocks = batch_slices(len(left), 256)
    parallel_map(lambda rows: np.matmul(left[rows], right, out=out[rows]), blocks, threads)
    return out
