"""A window of points and their embedding, from which any other point is interpolated."""

from dataclasses import dataclass, field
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
from . import alignment, costs, embedding, geodesics
from .window import centre_and_scale, distinct_rows

_METRICS = {
    "geodesic": geodesics.geodesic_neighbours,
    "euclidean": geodesics.euclidean_neighbours,
}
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
    ) -> tuple["FittedWindow", Array]:
        """Embed a window by MLLE, or by standard LLE if `modified` is false.

        Duplicate rows are embedded once, so this also returns the index of each row's point.
        `to_place` is the number of rows to be transformed next; it is only used to estimate time.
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
            seconds = costs.fit_seconds(count, k, dim, width, modified)
            seconds += to_place * costs.transform_seconds(count, k, dim, solver.multiple)
            costs.announce(seconds, threads, dim)
            near = find_neighbours(points, k, threads)
            eta = embedding.find_eta(points, near, width, threads) if modified else None
            overlap = OverlapSolver(points, k) if OverlapSolver.is_faster(count, k, dim) else None
            matrix = alignment.matrix(
                points, near, overlap, solver.regularisation, eta, threads, solver.progress
            )
            embedded = embedding.null_space(matrix, min(width, count - 1))
        embedded = np.pad(embedded, [(0, 0), (0, width - embedded.shape[1])])
        return cls(centre, unit, points, embedded, k, eta or 0.0, overlap), inverse

    def place(
        self, matrix: Array, rows: Array, out: Array, out_rows: Array, solver: SolverOptions
    ) -> None:
        """Write the embedding of `matrix[rows]` to `out[out_rows]`, copying neither matrix."""
        points, k, ridge, dtype = self.points, self.k, solver.regularisation, matrix.dtype
        batched = not solver.multiple and OverlapSolver.is_faster(len(points), k, points.shape[1])

        def solve_directly(queries: Doubles) -> Array:
            near = nearest_rows(queries, points, k)
            if solver.multiple:
                weights = multiple_weights(points, queries, near, ridge, self.eta, False).means
            else:
                weights = barycenter_weights(points, queries, near, ridge)
            return blend(weights, near, self.embedding)

        # Only the batched solver uses the input's precision, since it reports inaccurate rows.
        cast_points, targets = (a.astype(dtype, copy=False) for a in (points, self.embedding))

        def work(span: slice) -> None:
            queries = self._normalise(matrix, rows[span])
            if not (batched and self.overlap):
                out[out_rows[span]] = solve_directly(queries)
                return
            cast = queries.astype(dtype, copy=False)
            weights, solved = self.overlap.solve(cast, nearest_rows(cast, cast_points, k), ridge)
            out[out_rows[span]] = weights @ targets
            if not solved.all():
                out[out_rows[span][~solved]] = solve_directly(queries[~solved])

        size = min(128, int(1e9 / points.size)) if batched else block_size(k, points.shape[1])
        with serial_blas(), stage(solver.progress, "placing", len(rows)) as advance:
            if batched and not self.overlap:
                self.overlap = OverlapSolver(points, k)
            parallel_map(
                work, batch_slices(len(rows), size), solver.threads, lambda at, _: advance(at.stop)
            )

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
