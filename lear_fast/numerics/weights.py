"""Barycentric weights, which reconstruct a point from its neighbours.

Refining, carrying a specialisation to unseen words and placing terms all use them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..support.native import chosen_kernels, core
from .rows import Array, Doubles, Indices


def block_size(k: int, dim: int) -> int:
    """Return how many neighbourhoods make a task of some hundredths of a second."""
    return int(np.clip(2e9 / (k * dim * min(k, dim) + 10 * min(k, dim) ** 3), 1, 256))


def barycenter_weights(
    points: Array, queries: Array, near: Indices, regularisation: float, penalties: Array | int = 1
) -> Array:
    """Solve (G Gt + regularisation * trace(G Gt / P) P) w = 1, and scale w to sum to 1.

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


class MultipleWeights(NamedTuple):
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
) -> MultipleWeights:
    """Compute MLLE's weight vectors W for each query, and W Wt too if `blocks` is true."""
    from .. import _multiple

    count, k = near.shape
    result = MultipleWeights(
        np.empty(near.shape), np.empty(count, np.int32), np.empty((count, k, k)) if blocks else None
    )
    _multiple.multiple_weights(points, queries, near, regularisation, eta, *result)
    return result


def blend(weights: Array, near: Indices, targets: Array) -> Array:
    """Return each query's weighted sum of its neighbours' rows in `targets`."""
    dtype = np.result_type(weights, targets)
    weights, targets = (np.require(array, dtype, ["C", "A"]) for array in (weights, targets))
    blended = np.empty((len(near), targets.shape[1]), dtype)
    core.blend(weights, np.require(near, np.int32, ["C", "A"]), targets, blended, chosen_kernels())
    return blended


class OverlapSolver:
    """An iterative solver for barycentric weights in heavily overlapping neighbourhoods.

    csrc/local.h describes the method.
    """

    def __init__(self, points: Doubles, k: int, typical: Doubles | float = 0.0) -> None:
        """Take the k points nearest a `typical` query as the base. Points are centred."""
        squares = np.einsum("nd,nd->n", points - typical, points - typical)
        base = np.sort(np.argsort(squares, kind="stable")[:k]).astype(np.int32)
        self._origin = points[base].mean(axis=0)
        centred = points[base] - self._origin
        axes = np.linalg.eigh(centred.T @ centred)[1]
        rotated, kernels = (points - self._origin) @ axes, chosen_kernels()
        single = core.OverlapSolver32(rotated.astype(np.float32), base[None], kernels)
        self._relative_spread = np.sqrt(np.mean(centred**2)) / np.abs(points).max()
        self._base, self._affine_base = base, np.column_stack([rotated[base], np.ones(k)])
        self._by_precision: dict[type, tuple[Array, core.OverlapSolver32]] = {
            np.float32: (axes.astype(np.float32), single),
            np.float64: (axes, core.OverlapSolver64(rotated, base[None], kernels)),
        }

    @staticmethod
    def is_faster(count: int, k: int, dim: int) -> bool:
        """Return whether this solver beats a direct solve for a window of `count` points."""
        return dim < count and k * min(k, dim) > 40 * count

    def solve(
        self, queries: Array, near: Indices, regularisation: float, tolerance: float = 1e-4
    ) -> tuple[Array, Array]:
        """Return weights over all the points, in the queries' dtype, and a mask of accurate rows.

        `tolerance` is relative to the weights' norm. Solve the other rows directly.
        """
        solver, rotated, resolved = self._prepare(queries)
        weights, solved = solver.solve(rotated, near, regularisation, tolerance)
        return weights, solved & resolved

    def blender(
        self, targets: Array, regularisation: float, tolerance: float
    ) -> Callable[[Array, Indices], tuple[Array, Array]]:
        """Return a function like `solve` that gives `weights @ targets`, at a lower cost."""
        from_base = (self._affine_base.T @ targets[self._base]).astype(targets.dtype)

        def blend_targets(queries: Array, near: Indices) -> tuple[Array, Array]:
            solver, rotated, resolved = self._prepare(queries)
            partial, coefficients, solved = solver.blend(
                rotated, near, regularisation, tolerance, targets
            )
            return partial + coefficients @ from_base, solved & resolved

        return blend_targets

    def _prepare(self, queries: Array) -> tuple[core.OverlapSolver32, Array, bool]:
        """Return the native solver, the queries on its axes, and whether their dtype suffices."""
        axes, solver = self._by_precision[queries.dtype.type]
        # A few far outliers set the window's scale, and rounding then blurs all the other points.
        resolved = self._relative_spread > 1e3 * np.finfo(queries.dtype).eps
        return solver, (queries - self._origin.astype(queries.dtype)) @ axes, resolved
