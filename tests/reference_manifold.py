"""The manifold kernels again, in plain NumPy and as the papers write them."""

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import cdist


def cloud(count, dim, seed=0, rank=None):
    """Points with unequal variances, in a subspace if `rank` is given."""
    rng = np.random.default_rng(seed)
    rank = rank or dim
    axes = np.linalg.qr(rng.normal(size=(dim, rank)))[0]
    return rng.normal(size=(count, rank)) * np.linspace(1, 0.3, rank) @ axes.T


def nearest(queries, points, k, skip_self=False):
    distances = cdist(queries, points)
    if skip_self:
        np.fill_diagonal(distances, np.inf)
    return np.sort(np.argsort(distances, kind="stable")[:, :k]).astype(np.int32)


def barycenter_weights(g, regularisation):
    """`g` holds the neighbours minus the point."""
    u, values, _ = np.linalg.svd(g.astype(np.float64))
    squares = np.pad(values**2, (0, len(g) - len(values)))
    w = u @ (u.sum(axis=0) / (squares + regularisation * squares.sum()))
    return w / w.sum()


def multiple_weights(g, regularisation, eta):
    """Zhang and Wang's k x s matrix, with its Householder reflection."""
    u, values, _ = np.linalg.svd(g)
    squares, w = values**2, barycenter_weights(g, regularisation)
    rank = np.linalg.matrix_rank(g, tol=1e-7 * values[0])
    rank = next((r for r in range(1, rank) if squares[r:].sum() < eta * squares[:r].sum()), rank)
    null = u[:, rank:]
    if np.linalg.norm(sums := null.sum(axis=0)) < 1e-7:
        return w[:, None]
    alpha = np.linalg.norm(sums) / np.sqrt(len(sums))
    h = alpha - sums
    h = h / np.linalg.norm(h) if np.linalg.norm(h) > 1e-12 else 0 * h
    return null - 2 * np.outer(null @ h, h) + (1 - alpha) * w[:, None]


def cosines(matrix):
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    return units @ units.T


def gap_after_rotation(ours, theirs):
    """Relative to the size of `theirs`."""
    rotation = orthogonal_procrustes(ours, theirs)[0]
    return np.linalg.norm(ours @ rotation - theirs) / np.linalg.norm(theirs)
