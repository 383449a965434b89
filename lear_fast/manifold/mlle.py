"""Geodesic MLLE as a scikit-learn transformer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..numerics.rows import Array
from ..support.checks import check_int
from ..support.progress import ProgressArg
from ..support.states import State, check_version
from . import costs
from .chart import Chart, Solving
from .estimators import attributes, validated


class GeodesicMLLE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Modified locally linear embedding, with neighbours chosen along the manifold.

    `fit` embeds a window of points, as `embedding_`. `transform` places any point from its nearest
    points of the window. `fit_transform(X)` is `fit(X).transform(X)`, so that a pipeline treats
    training and test data alike; it is close to `embedding_`, but not equal. Duplicates in the
    window count once.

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

    def __init__(
        self,
        *,
        n_neighbors: int = 500,
        n_components: int | None = None,
        metric: str = "geodesic",
        weights: str = "single",
        regularisation: float = 1e-3,
        threads: int | None = None,
        progress: ProgressArg = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.metric = metric
        self.weights = weights
        self.regularisation = regularisation
        self.threads = threads
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> "GeodesicMLLE":
        """Embed a window of points: an array, or vectors in any form."""
        self.__dict__.pop("_chart", None)
        k, solving = check_int("n_neighbors", self.n_neighbors, 1), self._solving()
        X = validated(self, X, ensure_min_samples=2)
        self._chart, became = Chart.fit(X, k, self.n_components, self.metric, solving)
        self.embedding_, self.n_neighbors_ = self._chart.embedding[became], self._chart.k
        return self

    def transform(self, X: Any) -> Array:
        """The result is float32 for float32 and float16 points, and otherwise float64."""
        check_is_fitted(self)
        X, chart, solving = validated(self, X, reset=False), self._chart, self._solving()
        each = costs.placing(len(chart.points), chart.k, X.shape[1], solving.multiple)
        costs.warn_of(len(X) * each, solving.threads, X.shape[1])
        placed, rows = np.empty((len(X), self._n_features_out), X.dtype), np.arange(len(X))
        chart.place(X, rows, placed, rows, solving)
        return placed

    @property
    def _n_features_out(self) -> int:
        return int(self._chart.embedding.shape[1])

    def _solving(self) -> Solving:
        """Checked at each use, since set_params may change them after the fit."""
        return Solving.checked(self.weights, self.regularisation, self.threads, self.progress)

    def __getstate__(self) -> State:
        chart = self._chart.to_state() if self.__sklearn_is_fitted__() else None
        return {"version": 1, "attributes": attributes(self, "_chart"), "chart": chart}

    def __setstate__(self, state: State) -> None:
        if "version" not in state:
            state = _from_first_release(state)
        check_version(state, "GeodesicMLLE", 1)
        self.__dict__.update(vars(GeodesicMLLE()) | state["attributes"])
        if state["chart"]:
            self._chart = Chart.from_state(state["chart"])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_chart")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _from_first_release(fields: State) -> State:
    """It pickled its attributes."""
    rest = {k: v for k, v in fields.items() if k not in ("_sklearn_version", "_n_features_out")}
    chart = None
    if "_points" in rest:
        chart = {key: rest.pop(f"_{key}") for key in ("centre", "unit", "points", "eta")}
        chart |= {"version": 1, "embedding": rest["embedding_"], "neighbours": rest["n_neighbors_"]}
    return {"version": 1, "attributes": rest, "chart": chart}
