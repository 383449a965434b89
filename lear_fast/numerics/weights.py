"""The weights that rebuild a point from its neighbours, and so place it in another space.

Placing words on the manifold, carrying a specialisation and placing terms all come down to this.
"""

from typing import NamedTuple

import numpy as np

from ..support.native import chosen_kernels, core
from .rows import Array, Doubles, Indices


def block_size(k: int, dim: int) -> int:
    """How many neighbourhoods to solve in one go: some hundredths of a second of work."""
    return int(np.clip(2e9 / (k * dim * min(k, dim) + 10 * min(k, dim) ** 3), 1, 256))


def barycenter_weights(
    points: Array, queries: Array, near: Indices, regularisation: float, penalties: Array | int = 1
) -> Array:
    """Solves (G Gt + regularisation * trace(G Gt / P) P) w = 1, with w scaled to sum to 1.

    G holds the neighbours minus the query, and P is the diagonal matrix of their penalties.
    """
    weights = np.empty(near.shape, points.dtype)
    scales = np.full_like(weights, 1 / np.sqrt(penalties))
    if points.dtype == np.float64:
        from .. import _weights  # it loads SciPy's BLAS, which importing the package must not

        _weights.barycenter_weights(points, queries, near, regularisation, scales, weights)
    elif not core.barycenter_weights(
        points, queries, near, scales, regularisation, weights, chosen_kernels()
    ):
        raise ValueError("a neighbourhood has no weights: rescale the vectors to ordinary sizes")
    return weights


class Multiple(NamedTuple):
    means: Doubles  # of each point's weight vectors: the solution of Eq. 8
    counts: Indices
    blocks: Array | None


def multiple_weights(
    points: Doubles,
    queries: Doubles,
    near: Indices,
    regularisation: float,
    eta: float,
    blocks: bool,
) -> Multiple:
    from .. import _multiple

    count, k = near.shape
    result = Multiple(
        np.empty(near.shape), np.empty(count, np.int32), np.empty((count, k, k)) if blocks else None
    )
    _multiple.multiple_weights(points, queries, near, regularisation, eta, *result)
    return result


def blend(weights: Array, near: Indices, targets: Array) -> Array:
    """Each row's weighted sum of its neighbours' targets."""
    dtype = np.result_type(weights, targets)
    weights, targets = (np.require(array, dtype, ["C", "A"]) for array in (weights, targets))
    blended = np.empty((len(near), targets.shape[1]), dtype)
    core.blend(weights, np.require(near, np.int32, ["C", "A"]), targets, blended, chosen_kernels())
    return blended


class Overlap:
    """Single weights where neighbourhoods overlap widely: csrc/local.h's OverlapSolver."""

    def __init__(self, points: Doubles, k: int) -> None:
        """The points are centred, and those nearest the centre are in most neighbourhoods."""
        squares = np.einsum("nd,nd->n", points, points)
        base = np.sort(np.argsort(squares, kind="stable")[:k]).astype(np.int32)
        self._origin = points[base].mean(axis=0)
        centred = points[base] - self._origin
        axes = np.linalg.eigh(centred.T @ centred)[1]
        turned, kernels = (points - self._origin) @ axes, chosen_kernels()
        rough = core.OverlapSolver32(turned.astype(np.float32), base[None], kernels)
        self._by_precision: dict[type, tuple[Array, core.OverlapSolver32]] = {
            np.float32: (axes.astype(np.float32), rough),
            np.float64: (axes, core.OverlapSolver64(turned, base[None], kernels)),
        }

    @staticmethod
    def pays(count: int, k: int, dim: int) -> bool:
        return dim < count and k * min(k, dim) > 40 * count

    def solve(
        self, queries: Array, near: Indices, regularisation: float, tolerance: float = 1e-4
    ) -> tuple[Array, Array]:
        """Weights over all the points, in the queries' precision, and which rows to trust.

        `tolerance` is relative to the weights' length.
        """
        axes, solver = self._by_precision[queries.dtype.type]
        turned = (queries - self._origin.astype(queries.dtype)) @ axes
        return solver.solve(turned, near, regularisation, tolerance)
