"""Geodesic MLLE as a scikit-learn transformer."""

from typing import Any, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..numerics.rows import Array
from ..support.checks import check_int
from ..support.progress import ProgressArg
from ..support.states import State, check_version
from . import costs
from .estimators import attributes, index_by_words, validate_input
from .fitted_window import FittedWindow, SolverOptions


class GeodesicMLLE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Modified locally linear embedding with geodesic neighbourhoods (Chu et al. 2019).

    `fit` embeds a window of points. `transform` embeds any point as a weighted sum over its
    nearest points in the window. `fit_transform(X)` equals `fit(X).transform(X)`, so a pipeline
    treats training and test data alike; it is close to `embedding_` but not equal to it.

    Parameters
    ----------
    n_neighbors : int, default 500
        The size of a neighbourhood. If the window is too small it is reduced, with a warning.
    n_components : int, optional
        The output dimension; by default the input's, or as many as the window allows.
    metric : {"geodesic", "euclidean"}, default "geodesic"
        The distance that chooses neighbours within the window.
    weights : {"single", "multiple"}, default "single"
        Whether `transform` uses one regularised weight vector or the paper's multiple ones.
    regularisation : float, default 0.001
        The ridge on the single weights, as a fraction of the local Gram matrix's trace.
    threads : int, optional
        The number of threads; by default, all usable CPUs. It does not change the result.
    progress : bool, None or callable, default False
        Whether to show a progress bar; None shows one on a terminal. A callable receives
        each `Progress` instead.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The window's embedding. Duplicate points count once in the fit and share a row's values.
    n_neighbors_ : int
        The neighbourhood size that was used.

    See Also
    --------
    refine : Fit on a window of a vocabulary and transform all of it in one call.

    Examples
    --------
    >>> import numpy as np
    >>> import lear_fast as lf
    >>> points = np.random.default_rng(0).normal(size=(100, 5))
    >>> model = lf.GeodesicMLLE(n_neighbors=20, n_components=2).fit(points[:80])
    >>> model.transform(points[80:]).shape
    (20, 2)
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
        """Embed a window of points.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or vectors with words
            An array, tensor or data frame, `Vectors`, a dict, a gensim or spaCy model, or a path.
        y : ignored

        Returns
        -------
        GeodesicMLLE
            This estimator.

        Raises
        ------
        ValueError
            If an option is invalid, or X is not finite, has fewer than two distinct points, or
            has too many for the memory or the limit of 20,000.
        """
        self.__dict__.pop("_window", None)
        k, solver = check_int("n_neighbors", self.n_neighbors, 1), self._solver()
        X, _ = validate_input(self, X, reset=True)
        self._window, inverse = FittedWindow.fit(X, k, self.n_components, self.metric, solver)
        self.embedding_, self.n_neighbors_ = self._window.embedding[inverse], self._window.k
        return self

    def transform(self, X: Any) -> Array:
        """Embed points from their nearest neighbours in the fitted window.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or vectors with words
            An array, tensor or data frame, `Vectors`, a dict, a gensim or spaCy model, or a path.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            Float32 for float32 or float16 input, and otherwise float64. With
            `set_output(transform="pandas")` it is a data frame, indexed by the words if X has any.

        Raises
        ------
        ValueError
            If the model is not fitted, or X is not finite or has other features than `fit` saw.
        """
        check_is_fitted(self)
        X, vectors = validate_input(self, X, reset=False)
        window, solver = self._window, self._solver()
        each = costs.transform_seconds(len(window.points), window.k, X.shape[1], solver.multiple)
        costs.announce(len(X) * each, solver.threads, X.shape[1])
        placed, rows = np.empty((len(X), self._n_features_out), X.dtype), np.arange(len(X))
        window.place(X, rows, placed, rows, solver)
        return cast(Array, index_by_words(self, placed, vectors))

    @property
    def _n_features_out(self) -> int:
        return int(self._window.embedding.shape[1])

    def _solver(self) -> SolverOptions:
        """Validate the options on each use, since `set_params` may change them after the fit."""
        return SolverOptions.checked(self.weights, self.regularisation, self.threads, self.progress)

    def __getstate__(self) -> State:
        window = self._window.to_state() if self.__sklearn_is_fitted__() else None
        return {"version": 1, "attributes": attributes(self, "_window"), "chart": window}

    def __setstate__(self, state: State) -> None:
        if "version" not in state:
            state = _from_first_release(state)
        check_version(state, "GeodesicMLLE", 1)
        self.__dict__.update(vars(GeodesicMLLE()) | state["attributes"])
        if state["chart"]:
            self._window = FittedWindow.from_state(state["chart"])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_window")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _from_first_release(fields: State) -> State:
    """Convert a pickle of the first release, which stored plain attributes, to version 1."""
    rest = {k: v for k, v in fields.items() if k not in ("_sklearn_version", "_n_features_out")}
    window = None
    if "_points" in rest:
        window = {key: rest.pop(f"_{key}") for key in ("centre", "unit", "points", "eta")}
        window |= {
            "version": 1,
            "embedding": rest["embedding_"],
            "neighbours": rest["n_neighbors_"],
        }
    return {"version": 1, "attributes": rest, "chart": window}
