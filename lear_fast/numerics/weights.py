"""The weights that rebuild a point from its neighbours, and so place it in another space.

Placing words on the manifold and carrying a specialisation both come down to this.
"""

from typing import NamedTuple

import numpy as np

from .. import _weights
from .rows import Array, Doubles, Indices
from .search import half_squares

_TOLERANCE = 1e-4  # of the weights, relative to their length
_MAX_STEPS = 100


def block_size(k: int, dim: int) -> int:
    """How many neighbourhoods to solve in one go: some hundredths of a second of work."""
    return int(np.clip(2e9 / (k * dim * min(k, dim) + 10 * min(k, dim) ** 3), 1, 256))


def single_weights(
    points: Array, queries: Array, near: Indices, regularisation: float, penalties: Array | int = 1
) -> Array:
    """Solves (G Gt + regularisation * trace(G Gt / P) P) w = 1, with w scaled to sum to 1.

    P is the diagonal matrix of each neighbour's penalty.
    """
    weights = np.empty(near.shape, points.dtype)
    scales = np.full_like(weights, 1 / np.sqrt(penalties))
    _weights.single_weights(points, queries, near, regularisation, scales, weights)
    return weights


class Multiple(NamedTuple):
    means: Doubles  # of each point's weight vectors: the solution of Eq. 8
    counts: Indices
    blocks: Doubles | None


def multiple_weights(
    points: Doubles,
    queries: Doubles,
    near: Indices,
    regularisation: float,
    eta: float,
    blocks: bool,
) -> Multiple:
    count, k = near.shape
    result = Multiple(
        np.empty(near.shape), np.empty(count, np.int32), np.empty((count, k, k)) if blocks else None
    )
    _weights.multiple_weights(points, queries, near, regularisation, eta, *result)
    return result


def blend(weights: Array, near: Indices, targets: Array) -> Array:
    """Each row's weighted sum of its neighbours' targets."""
    from scipy.sparse import csr_matrix

    starts = np.arange(0, near.size + 1, near.shape[1])
    matrix = csr_matrix((weights.ravel(), near.ravel(), starts), (len(near), len(targets)))
    blended: Array = matrix @ targets
    return blended


class BatchedSolver:
    """The single weights of a block of queries at once, where neighbourhoods overlap widely.

    With C the neighbours less their mean m, w = 1/k + C z and (Ct C + lambda I) z = x - m.
    Conjugate gradients solves that with two masked matrix products a step. Every Ct C resembles
    the window's covariance, which is diagonal on its principal axes and serves as preconditioner.
    """

    def __init__(self, points: Array) -> None:
        """The points are centred."""
        variances, self._axes = np.linalg.eigh(points.T @ points / len(points))
        self._variances = np.maximum(variances, 0)
        self._points = points @ self._axes
        self._squares = 2 * half_squares(self._points)

    @staticmethod
    def pays(count: int, k: int, dim: int) -> bool:
        return dim < count and k * min(k, dim) > 40 * count

    def solve(self, queries: Array, near: Indices, regularisation: float) -> tuple[Array, Array]:
        """Weights over all the points, and which rows to trust."""
        points, k = self._points, near.shape[1]
        x = queries @ self._axes
        mask = np.zeros((len(x), len(points)), points.dtype)
        np.put_along_axis(mask, near, 1, axis=1)
        mean = mask @ points / k
        residual = x - mean
        magnitude = (mask @ self._squares)[:, None]
        trace = magnitude - k * _dots(mean, mean) + k * _dots(residual, residual)
        # Far from the centre, a tight neighbourhood is lost in the rounding of these products.
        trusted = trace > 0.01 * magnitude
        ridge = np.where(trusted, regularisation * trace, 1).astype(points.dtype)
        scale = 1 / (k * self._variances + ridge)

        def spread(z: Array) -> Array:
            products: Array = z @ points.T
            products -= _dots(mean, z)
            products *= mask
            return products

        z, direction = np.zeros_like(x), residual * scale
        size = _dots(residual, direction)
        # Not relative to `size`, which is mostly directions that the window lacks if x has any.
        goal = _TOLERANCE**2 * (1 / k + _dots(direction, k * self._variances * direction))
        for _ in range(_MAX_STEPS):
            # A row stops once it has converged, so that it does not depend on its block.
            if not (active := trusted & (size > goal)).any():
                break
            image = spread(direction) @ points + ridge * direction
            step = _ratio(size, _dots(direction, image), active)
            z += step * direction
            residual -= step * image
            previous, size = size, _dots(residual, residual * scale)
            direction = residual * scale + _ratio(size, previous, active) * direction
        return spread(z) + mask / k, (trusted & (size <= goal)).ravel()


def _dots(a: Array, b: Array) -> Array:
    dots: Array = np.einsum("nd,nd->n", a, b)[:, None]
    return dots


def _ratio(a: Array, b: Array, where: Array) -> Array:
    ratio: Array = np.divide(a, b, out=np.zeros_like(a), where=where)
    return ratio
