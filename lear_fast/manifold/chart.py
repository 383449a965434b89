"""A fitted window: its points and their embedding, from which any other point is placed."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..numerics.rows import Array, Doubles
from ..numerics.search import nearest_rows
from ..numerics.weights import Overlap, barycenter_weights, blend, block_size, multiple_weights
from ..support.checks import check_choice, check_float, check_int
from ..support.messages import warn
from ..support.progress import ProgressArg, check_progress, stage
from ..support.states import State, check_version
from ..support.threads import batch_slices, parallel_map, serial_blas, thread_count
from . import alignment, costs, embedding, geodesics
from .window import distinct_rows, frame

_METRICS = {
    "geodesic": geodesics.geodesic_neighbours,
    "euclidean": geodesics.euclidean_neighbours,
}
_FURTHEST = 1e9  # times the window's extent, so that sums of squares stay within float32


class Solving(NamedTuple):
    """The options that placing reads as well as fitting."""

    multiple: bool
    regularisation: float
    threads: int
    progress: ProgressArg

    @classmethod
    def checked(
        cls, weights: str, regularisation: float, threads: int | None, progress: ProgressArg
    ) -> "Solving":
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
class Chart:
    """A vector x is the point (x - centre) / unit. `embedding` has a row for each of `points`."""

    centre: Doubles
    unit: float
    points: Doubles
    embedding: Doubles
    k: int
    eta: float
    overlap: Overlap | None = field(default=None, repr=False)  # follows from the rest

    @classmethod
    def fit(
        cls,
        window: Array,
        k: int | None,
        components: int | None,
        metric: str,
        solving: Solving,
        *,
        modified: bool = True,
        to_place: int = 0,
    ) -> tuple["Chart", Array]:
        """The chart, and the point that each row of the window became: duplicates count once.

        Unless `modified`, this is plain LLE. `to_place` only joins the estimate of the time.
        """
        find_neighbours = _METRICS[check_choice("metric", metric, _METRICS)]
        (rows, dim), threads = window.shape, solving.threads
        asked = k if k is None else check_int("n_neighbors", k, 1)
        most = min(dim, rows - 1)
        width = most if components is None else check_int("n_components", components, 1, most)
        costs.check_size(rows, min(asked or default_neighbours(rows, dim), rows - 1), dim, threads)
        centre, unit = frame(window)
        points = np.ascontiguousarray((window - centre) / unit)
        with serial_blas():
            kept, became = distinct_rows(points, -centre / unit, threads)
            points, count = points[kept], len(kept)
            k = min(asked or default_neighbours(count, dim), count - 1)
            if asked and k < asked:
                what = "points" if count == rows else "distinct points"
                warn(f"n_neighbors is {asked} but there are {count} {what}: using {k}")
            seconds = costs.fitting(count, k, dim, width, modified)
            seconds += to_place * costs.placing(count, k, dim, solving.multiple)
            costs.warn_of(seconds, threads, dim)
            near = find_neighbours(points, k, threads)
            eta = embedding.find_eta(points, near, width, threads) if modified else None
            overlap = Overlap(points, k) if Overlap.pays(count, k, dim) else None
            matrix = alignment.matrix(
                points, near, overlap, solving.regularisation, eta, threads, solving.progress
            )
            embedded = embedding.null_space(matrix, min(width, count - 1))
        embedded = np.pad(embedded, [(0, 0), (0, width - embedded.shape[1])])
        return cls(centre, unit, points, embedded, k, eta or 0.0, overlap), became

    def place(
        self, matrix: Array, rows: Array, out: Array, out_rows: Array, solving: Solving
    ) -> None:
        """Places `matrix[rows]` in `out[out_rows]`, with a copy of neither."""
        points, k, ridge, dtype = self.points, self.k, solving.regularisation, matrix.dtype
        batched = not solving.multiple and Overlap.pays(len(points), k, points.shape[1])

        def directly(queries: Doubles) -> Array:
            near = nearest_rows(queries, points, k)
            if solving.multiple:
                weights = multiple_weights(points, queries, near, ridge, self.eta, False).means
            else:
                weights = barycenter_weights(points, queries, near, ridge)
            return blend(weights, near, self.embedding)

        # Only the batched solver works in the input's precision: it knows when that is too little.
        rough_points, targets = (a.astype(dtype, copy=False) for a in (points, self.embedding))

        def work(span: slice) -> None:
            queries = self._in_frame(matrix, rows[span])
            if not (batched and self.overlap):
                out[out_rows[span]] = directly(queries)
                return
            rough = queries.astype(dtype, copy=False)
            weights, solved = self.overlap.solve(rough, nearest_rows(rough, rough_points, k), ridge)
            out[out_rows[span]] = weights @ targets
            if not solved.all():
                out[out_rows[span][~solved]] = directly(queries[~solved])

        size = min(128, int(1e9 / points.size)) if batched else block_size(k, points.shape[1])
        with serial_blas(), stage(solving.progress, "placing", len(rows)) as advance:
            if batched and not self.overlap:
                self.overlap = Overlap(points, k)
            parallel_map(
                work, batch_slices(len(rows), size), solving.threads, lambda at, _: advance(at.stop)
            )

    def _in_frame(self, matrix: Array, rows: Array) -> Doubles:
        with np.errstate(over="ignore"):
            queries: Doubles = np.ascontiguousarray((matrix[rows] - self.centre) / self.unit)
        if len(far := rows[np.abs(queries).max(axis=1) > _FURTHEST]):
            raise ValueError(
                f"row {far[0]:,} is over {_FURTHEST:.0e} times as far out as any fitted point: "
                "bring all vectors to one scale"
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
    def from_state(cls, state: State) -> "Chart":
        check_version(state, "fitted window", 1)
        keys = ("centre", "unit", "points", "embedding", "neighbours", "eta")
        return cls(*(state[key] for key in keys))
