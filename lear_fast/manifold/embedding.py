"""Eigenvalue problems: the neighbourhoods' spectra and the alignment matrix's null space."""

from contextlib import suppress

import numpy as np
from scipy.linalg import eigh_tridiagonal

from .. import _multiple, _tridiagonal
from ..numerics.rows import Doubles, Indices
from ..numerics.weights import block_size
from ..support.threads import batch_slices, parallel_map


def find_eta(points: Doubles, near: Indices, components: int, threads: int) -> float:
    """Return MLLE's eta, the median ratio of a neighbourhood's residual to leading variance."""
    k, dim = near.shape[1], points.shape[1]
    if components >= min(k, dim):
        return 0.0
    ratios = np.empty(len(points))

    def work(span: slice) -> None:
        spectra = np.empty((span.stop - span.start, min(k, dim)))
        _multiple.spectra(points, points[span], near[span], spectra)
        inside = spectra[:, -components:].sum(axis=1)
        ratios[span] = spectra[:, :-components].sum(axis=1) / np.where(inside > 0, inside, 1)

    parallel_map(work, batch_slices(len(points), block_size(k, dim)), threads)
    return max(float(np.median(ratios)), 0.0)


def null_space(matrix: Doubles, components: int) -> Doubles:
    """Return the eigenvectors with the smallest eigenvalues, leaving out the constant one.

    Only the lower triangle of `matrix` is read, and it is overwritten.
    """
    count = len(matrix)
    # Lift the constant vector out of the way: among equal eigenvalues it need not come first.
    matrix += 2 * np.trace(matrix) / count
    off, tau = np.zeros(count), np.zeros(count)
    width = int(np.clip(4e8 / count**2, 2, 32))
    for size in range(count, 0, -width):
        _tridiagonal.reduce_panel(matrix, size, min(width, size), off, tau)
    vectors = np.ascontiguousarray(
        _smallest_eigenvectors(matrix.diagonal(), off[:-1], components).T
    )
    for span in batch_slices(components, int(2e9 / count**2)):
        _tridiagonal.restore(matrix, tau, vectors[span])
    peaks = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
    return np.ascontiguousarray((vectors * np.sign(peaks)).T)


def _smallest_eigenvectors(diagonal: Doubles, off: Doubles, count: int) -> Doubles:
    """Return a tridiagonal matrix's eigenvectors for its `count` smallest eigenvalues.

    LAPACK's fast driver can silently fail on repeated eigenvalues, so its result is checked.
    """
    columns: Doubles
    with suppress(np.linalg.LinAlgError):
        wanted = {"select": "i", "select_range": (0, count - 1)}
        columns = eigh_tridiagonal(diagonal, off, lapack_driver="stemr", **wanted)[1]
        probe = np.linspace(1, 2, count)
        if np.allclose(columns @ probe @ columns, probe, rtol=0, atol=1e-8):  # orthonormal
            return columns
    columns = eigh_tridiagonal(diagonal, off, lapack_driver="stev")[1][:, :count]
    return columns
