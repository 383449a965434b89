"""A window of points and their embedding, from which any other point is interpolated."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from ..numerics.rows import Array, Doubles
from ..numerics.search import nearest_rows
from ..numerics.weights import (
    OverlapSolver,
    barycenter_weights,
    blend,
    block_size,
    multiple_weights,
)
from ..support.checks import check_choice, check_float, check_int
from ..support.messages import warn
from ..support.progress import ProgressArg, check_progress, stage
from ..support.states import State, check_version
from ..support.threads import batch_slices, parallel_map, serial_blas, thread_count
from . import alignment, costs, embedding, geodesics, sampled_alignment
from .window import centre_and_scale, distinct_rows

_METRICS = {
    "geodesic": geodesics.geodesic_neighbours,
    "euclidean": geodesics.euclidean_neighbours,
}
_TOLERANCE = 1e-4  # of the iterative solver, relative to the weights' norm
_APPROXIMATE_TOLERANCE = 2e-3
_FURTHEST = 1e9  # times the window's extent, so that sums of squares stay within float32


class SolverOptions(NamedTuple):
    """The options that both fitting and transforming use."""

    multiple: bool
    regularisation: float
    threads: int
    progress: ProgressArg

    @classmethod
    def checked(
        cls, weights: str, regularisation: float, threads: int | None, progress: ProgressArg
    ) -> "SolverOptions":
        check_progress(progress)
        return cls(
            check_choice("weights", weights, ("single", "multiple")) == "multiple",
            check_float("regularisation", regularisation, 1e-6, 1e6),
            thread_count(threads),
            progress,
        )


def default_neighbours(count: int, dim: int) -> int:
    return min(max(count // 2, 3 * dim // 2), count - 1)


@dataclass(eq=False)
class FittedWindow:
    """The distinct points of a window, and a row of `embedding` for each.

    Points are stored normalised: a vector x becomes (x - centre) / unit.
    """

    centre: Doubles
    unit: float
    points: Doubles
    embedding: Doubles
    k: int
    eta: float
    overlap: OverlapSolver | None = field(default=None, repr=False)  # a cache, not stored
    approximate: bool = False  # only `refine` approximates, and it stores no window

    @classmethod
    def fit(
        cls,
        window: Array,
        k: int | None,
        components: int | None,
        metric: str,
        solver: SolverOptions,
        *,
        modified: bool = True,
        to_place: int = 0,
        exact: bool = True,
    ) -> tuple["FittedWindow", Array]:
        """Embed a window by MLLE, or by standard LLE if `modified` is false.

        Duplicate rows are embedded once, so this also returns the index of each row's point.
        `to_place` is the number of rows to be transformed next; it is only used to estimate time.
        Unless `exact`, a window that allows it is fitted from a sample of its neighbourhoods.
        """
        find_neighbours = _METRICS[check_choice("metric", metric, _METRICS)]
        (rows, dim), threads = window.shape, solver.threads
        requested = k if k is None else check_int("n_neighbors", k, 1)
        most = min(dim, rows - 1)
        width = most if components is None else check_int("n_components", components, 1, most)
        costs.check_size(
            rows, min(requested or default_neighbours(rows, dim), rows - 1), dim, threads
        )
        centre, unit = centre_and_scale(window)
        points = np.ascontiguousarray((window - centre) / unit)
        with serial_blas():
            kept, inverse = distinct_rows(points, -centre / unit, threads)
            points, count = points[kept], len(kept)
            k = min(requested or default_neighbours(count, dim), count - 1)
            if requested and k < requested:
                what = "points" if count == rows else "distinct points"
                warn(f"n_neighbors is {requested} but there are {count} {what}: using {k}")
            sampled = modified and width == dim and not exact
            sampled &= sampled_alignment.is_suitable(count, k, dim)
            blocks = sampled_alignment.sample_size(count, k) if sampled else count
            seconds = costs.fit_seconds(count, k, dim, width, modified, blocks)
            seconds += to_place * costs.transform_seconds(count, k, dim, solver.multiple)
            costs.announce(seconds, threads, dim)
            near = find_neighbours(points, k, threads)
            eta = embedding.find_eta(points, near, width, threads) if modified else None
            overlap = OverlapSolver(points, k) if OverlapSolver.is_faster(count, k, dim) else None
            ridge, progress, embedded = solver.regularisation, solver.progress, None
            if sampled and overlap:
                embedded = sampled_alignment.embed(points, near, overlap, ridge, threads, progress)
            approximate = embedded is not None
            if embedded is None:
                if sampled:
                    costs.announce(
                        costs.fit_seconds(count, k, dim, width, True, count), threads, dim
                    )
                matrix = alignment.matrix(points, near, overlap, ridge, eta, threads, progress)
                embedded = embedding.null_space(matrix, min(width, count - 1))
        embedded = np.pad(embedded, [(0, 0), (0, width - embedded.shape[1])])
        return cls(centre, unit, points, embedded, k, eta or 0.0, overlap, approximate), inverse

    def place(
        self, matrix: Array, rows: Array, out: Array, out_rows: Array, solver: SolverOptions
    ) -> None:
        """Write the embedding of `matrix[rows]` to `out[out_rows]`, copying neither matrix."""
        points, k = self.points, self.k
        batched = not solver.multiple and OverlapSolver.is_faster(len(points), k, points.shape[1])
        size = min(128, int(1e9 / points.size)) if batched else block_size(k, points.shape[1])
        with serial_blas(), stage(solver.progress, "placing", len(rows)) as advance:
            embed = (
                self._iterative(matrix, solver) if batched else partial(self._direct, solver=solver)
            )

            def work(span: slice) -> None:
                out[out_rows[span]] = embed(self._normalise(matrix, rows[span]))

            parallel_map(
                work, batch_slices(len(rows), size), solver.threads, lambda at, _: advance(at.stop)
            )

    def _direct(self, queries: Doubles, solver: SolverOptions) -> Array:
        """Embed normalised queries by solving each one's weights directly."""
        points, ridge = self.points, solver.regularisation
        near = nearest_rows(queries, points, self.k)
        if solver.multiple:
            weights = multiple_weights(points, queries, near, ridge, self.eta, False).means
        else:
            weights = barycenter_weights(points, queries, near, ridge)
        return blend(weights, near, self.embedding)

    def _iterative(self, matrix: Array, solver: SolverOptions) -> Callable[[Doubles], Array]:
        """Return a function that embeds normalised rows of `matrix` by the overlap solver.

        It works in the matrix's precision, and solves inaccurate rows again directly.
        """
        k, dtype = self.k, matrix.dtype
        points, targets = (np.ascontiguousarray(a, dtype) for a in (self.points, self.embedding))
        if self.approximate:
            # The solver is quickest near its base, and a vocabulary differs from its window.
            typical = np.median(matrix[:: len(matrix) // 1000 + 1], axis=0)
            self.overlap = OverlapSolver(self.points, k, (typical - self.centre) / self.unit)
        self.overlap = self.overlap or OverlapSolver(self.points, k)
        tolerance = _APPROXIMATE_TOLERANCE if self.approximate else _TOLERANCE
        blend_targets = self.overlap.blender(targets, solver.regularisation, tolerance)

        def embed(queries: Doubles) -> Array:
            cast = queries.astype(dtype, copy=False)
            # Always exact: swapping the last neighbour for a near tie can move a cosine by 0.02.
            near = nearest_rows(cast, points, k)
            embedded, solved = blend_targets(cast, np.ascontiguousarray(near, np.int32))
            if not solved.all():
                embedded[~solved] = self._direct(queries[~solved], solver)
            return embedded

        return embed

    def _normalise(self, matrix: Array, rows: Array) -> Doubles:
        with np.errstate(over="ignore"):
            queries: Doubles = np.ascontiguousarray((matrix[rows] - self.centre) / self.unit)
        if len(far := rows[np.abs(queries).max(axis=1) > _FURTHEST]):
            raise ValueError(
                f"row {far[0]:,} is over {_FURTHEST:.0e} times as far from the centre as any "
                "fitted point: bring all vectors to one scale"
            )
        return queries

    def to_state(self) -> State:
        return {
            "version": 1,
            "centre": self.centre,
            "unit": self.unit,
            "points": self.points,
            "embedding": self.embedding,
            "neighbours": self.k,
            "eta": self.eta,
        }

    @classmethod
    def from_state(cls, state: State) -> "FittedWindow":
        check_version(state, "fitted window", 1)
        keys = ("centre", "unit", "points", "embedding", "neighbours", "eta")
        return cls(*(state[key] for key in keys))
