"""Geodesic MLLE as a scikit-learn transformer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ..numerics import search
from ..numerics.rows import Array, Doubles
from ..numerics.weights import BatchedSolver, blend, block_size, multiple_weights, single_weights
from ..space.loading import as_vectors, has_words
from ..support.checks import check_choice, check_float, check_int
from ..support.progress import Watcher, stage
from ..support.threads import in_order, serial_blas, spans, thread_count
from ..support.wording import warn
from . import embedding, geodesics

_METRICS = {
    "geodesic": geodesics.geodesic_neighbours,
    "euclidean": geodesics.euclidean_neighbours,
}
_FURTHEST = 1e9  # times the window's extent, so that sums of squares stay within float32


class GeodesicMLLE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Modified locally linear embedding, with neighbours chosen along the manifold.

    `fit` embeds a window of points, as `embedding_`. `transform` places any point from its nearest
    points of the window. `fit_transform(X)` is `fit(X).transform(X)`, so that a pipeline treats
    training and test data alike; it is close to `embedding_`, but not equal.

    Parameters
    ----------
    n_neighbors : the size of a neighbourhood. More than there are is cut down, with a warning.
    n_components : the output's dimension; by default the input's, or as many as the points allow.
    metric : "geodesic" or "euclidean", for the window's own neighbourhoods.
    weights : place new points by the "single" regularised vector or the paper's "multiple" ones.
    regularisation : of the single weights, as a share of the local Gram matrix's trace.
    threads : by default, all usable CPUs. The result does not depend on it.
    progress : True, False, None (a bar on a terminal) or a function.
    """

    _modified = True

    def __init__(
        self,
        *,
        n_neighbors: int = 500,
        n_components: int | None = None,
        metric: str = "geodesic",
        weights: str = "single",
        regularisation: float = 1e-3,
        threads: int | None = None,
        progress: Watcher = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.metric = metric
        self.weights = weights
        self.regularisation = regularisation
        self.threads = threads
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> "GeodesicMLLE":
        find_neighbours = _METRICS[check_choice("metric", self.metric, _METRICS)]
        _, ridge, threads = self._placing_options()
        X = self._validated(X, ensure_min_samples=2)
        count, dim = X.shape
        k = min(check_int("n_neighbors", self.n_neighbors, 1), count - 1)
        components = min(dim, count - 1)
        if self.n_components is not None:
            components = check_int("n_components", self.n_components, 1, components)
        embedding.check_size(count, k, dim, threads)
        if k < self.n_neighbors:
            warn(f"n_neighbors is {self.n_neighbors} but there are {count} points: using {k}")
        centre, unit = _frame(X)
        points = np.ascontiguousarray((X - centre) / unit)
        with serial_blas():
            near = np.sort(find_neighbours(points, k, threads), axis=1)
            eta = embedding.find_eta(points, near, components, threads) if self._modified else None
            matrix = embedding.alignment(points, near, ridge, eta, threads, self.progress)
            self.embedding_ = embedding.null_space(matrix, components)
        self.n_neighbors_ = k
        self._n_features_out = components
        self._centre, self._unit, self._points, self._eta = centre, unit, points, eta or 0.0
        return self

    def transform(self, X: Any) -> Array:
        """The result is float32 for float32 and float16 points, and otherwise float64."""
        check_is_fitted(self)
        X = self._validated(X, reset=False)
        placed, rows = np.empty((len(X), self._n_features_out), X.dtype), np.arange(len(X))
        self._place(X, rows, placed, rows)
        return placed

    def _place(self, X: Array, rows: Array, out: Array, out_rows: Array) -> None:
        """out[out_rows] = transform(X[rows]), with a copy of neither."""
        multiple, ridge, threads = self._placing_options()
        points, k = self._points, self.n_neighbors_
        bias = search.half_squares(points)

        def directly(queries: Doubles) -> Array:
            near = search.nearest(queries, points, bias, k)
            if multiple:
                weights = multiple_weights(points, queries, near, ridge, self._eta, False).means
            else:
                weights = single_weights(points, queries, near, ridge)
            return blend(weights, near, self.embedding_)

        # Only the batched solver works in the input's precision: it knows when that is too little.
        rough_points, rough_bias, rough_targets = (
            array.astype(X.dtype, copy=False) for array in (points, bias, self.embedding_)
        )

        def work(span: slice) -> None:
            queries = self._in_frame(X, rows[span])
            if solver is None:
                out[out_rows[span]] = directly(queries)
                return
            rough = queries.astype(X.dtype, copy=False)
            near = search.nearest(rough, rough_points, rough_bias, k)
            weights, solved = solver.solve(rough, near, ridge)
            out[out_rows[span]] = weights @ rough_targets
            if not solved.all():
                out[out_rows[span][~solved]] = directly(queries[~solved])

        batched = not multiple and BatchedSolver.pays(len(points), k, points.shape[1])
        size = min(256, int(3e8 / points.size)) if batched else block_size(k, points.shape[1])
        with serial_blas(), stage(self.progress, "placing", len(rows)) as advance:
            solver = BatchedSolver(rough_points) if batched else None
            in_order(work, spans(len(rows), size), threads, lambda span, _: advance(span.stop))

    def _placing_options(self) -> tuple[bool, float, int]:
        """Checked at each use, since set_params may change them after the fit."""
        return (
            check_choice("weights", self.weights, ("single", "multiple")) == "multiple",
            check_float("regularisation", self.regularisation, 1e-6, 1e6),
            thread_count(self.threads),
        )

    def _in_frame(self, X: Array, rows: Array) -> Doubles:
        with np.errstate(over="ignore"):
            queries: Doubles = np.ascontiguousarray((X[rows] - self._centre) / self._unit)
        if len(far := rows[np.abs(queries).max(axis=1) > _FURTHEST]):
            raise ValueError(
                f"row {far[0]:,} is over {_FURTHEST:.0e} times as far out as any fitted point: "
                "bring all vectors to one scale"
            )
        return queries

    def _validated(self, X: Any, **checks: Any) -> Array:
        X = as_vectors(X).matrix if has_words(X) else X
        if getattr(X, "dtype", None) == np.float16:
            X = X.astype(np.float32)
        with np.errstate(invalid="ignore"):  # its quick test for NaN is a sum, which may overflow
            checked: Array = validate_data(self, X, dtype=[np.float64, np.float32], **checks)
        return checked

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class PlainLLE(GeodesicMLLE):
    """One weight vector to a neighbourhood: Hasan and Curry's method, the paper's baseline."""

    _modified = False


def _frame(X: Array) -> tuple[Doubles, float]:
    """An origin and a unit. Weights depend on neither, and rounding is least with these."""
    if np.array_equal(X.min(axis=0), X.max(axis=0)):
        raise ValueError("the window's vectors are all the same: choose another window")
    with np.errstate(over="ignore", invalid="ignore"):
        centre = X.mean(axis=0, dtype=np.float64)
        unit = float(np.abs(X - centre).max())
    if not np.isfinite(unit):
        raise ValueError("sums of the vectors overflow: rescale them to ordinary sizes")
    return centre, unit
