"""From a window's neighbourhoods to its embedding: the alignment matrix and its null space."""

from contextlib import suppress

import numpy as np
from scipy.linalg import eigh_tridiagonal

from .. import _tridiagonal, _weights
from ..numerics.rows import Doubles, Indices
from ..numerics.weights import Multiple, block_size, multiple_weights, single_weights
from ..support.limits import memory
from ..support.progress import Watcher, stage
from ..support.threads import in_order, spans

MAX_WINDOW = 20_000


def check_size(count: int, k: int, dim: int, threads: int) -> None:
    needed = 8 * (2 * count**2 + 2 * count * k + 4 * count * dim + 4 * threads * k * (k + dim))
    if count > MAX_WINDOW or needed > memory():
        raise ValueError(
            f"a window of {count:,} points needs {needed / 1e9:,.1f} GB of memory; there are "
            f"{memory() / 1e9:,.1f} GB, and the limit is {MAX_WINDOW:,} points: "
            "fit on a few thousand, and transform the rest"
        )


def find_eta(points: Doubles, near: Indices, components: int, threads: int) -> float:
    """The median ratio of a neighbourhood's variance past its leading components to theirs."""
    k, dim = near.shape[1], points.shape[1]
    if components >= min(k, dim):
        return 0.0
    ratios = np.empty(len(points))

    def work(span: slice) -> None:
        spectra = np.empty((span.stop - span.start, min(k, dim)))
        _weights.spectra(points, points[span], near[span], spectra)
        inside = spectra[:, -components:].sum(axis=1)
        ratios[span] = spectra[:, :-components].sum(axis=1) / np.where(inside > 0, inside, 1)

    in_order(work, spans(len(points), block_size(k, dim)), threads)
    return max(float(np.median(ratios)), 0.0)


def alignment(
    points: Doubles,
    near: Indices,
    regularisation: float,
    eta: float | None,
    threads: int,
    progress: Watcher,
) -> Doubles:
    """The lower triangle of the matrix of Eq. 6; of plain LLE's, if `eta` is None.

    Each row of `near` ascends. Blocks are added in order, whichever thread made them.
    """
    count, k = near.shape
    matrix = np.zeros((count, count))

    def work(span: slice) -> Multiple:
        if eta is not None:
            return multiple_weights(points, points[span], near[span], regularisation, eta, True)
        w = single_weights(points, points[span], near[span], regularisation)
        return Multiple(w, np.ones(len(w), np.int32), w[:, :, None] * w[:, None, :])

    def collect(span: slice, local: Multiple) -> None:
        assert local.blocks is not None
        _weights.add_blocks(matrix, near[span], local.blocks)
        own = np.arange(span.start, span.stop)[:, None]
        lower = np.maximum(own, near[span]), np.minimum(own, near[span])
        np.subtract.at(matrix, lower, local.means * local.counts[:, None])
        matrix[own, own] += local.counts[:, None]
        advance(span.stop)

    with stage(progress, "fitting", count) as advance:
        size = min(block_size(k, points.shape[1]), (1 << 20) // k**2)
        in_order(work, spans(count, size), threads, collect)
    return matrix


def null_space(matrix: Doubles, components: int) -> Doubles:
    """The least eigenvectors of a lower triangle, but for the constant one. Spoils `matrix`."""
    count = len(matrix)
    # Lift the constant vector out of the way: among equal eigenvalues it need not come first.
    matrix += 2 * np.trace(matrix) / count
    off, tau = np.zeros(count), np.zeros(count)
    width = int(np.clip(4e8 / count**2, 2, 32))
    for size in range(count, 0, -width):
        _tridiagonal.reduce_panel(matrix, size, min(width, size), off, tau)
    vectors = np.ascontiguousarray(_least_eigenvectors(matrix.diagonal(), off[:-1], components).T)
    for span in spans(components, int(2e9 / count**2)):
        _tridiagonal.restore(matrix, tau, vectors[span])
    peaks = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
    return np.ascontiguousarray((vectors * np.sign(peaks)).T)


def _least_eigenvectors(diagonal: Doubles, off: Doubles, count: int) -> Doubles:
    """The fast solver can fail in silence where eigenvalues are equal, as duplicates make them."""
    columns: Doubles
    with suppress(np.linalg.LinAlgError):
        wanted = {"select": "i", "select_range": (0, count - 1)}
        columns = eigh_tridiagonal(diagonal, off, lapack_driver="stemr", **wanted)[1]
        probe = np.linspace(1, 2, count)
        if np.allclose(columns @ probe @ columns, probe, rtol=0, atol=1e-8):  # orthonormal
            return columns
    columns = eigh_tridiagonal(diagonal, off, lapack_driver="stev")[1][:, :count]
    return columns
