"""Whitening as a scikit-learn transformer."""

from collections.abc import Mapping
from typing import Any, overload

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..io import archive
from ..io.files import PathLike
from ..numerics.rows import Array, Matrix
from ..numerics.whitening import DEFAULT_ROWS, Whitening
from ..space.vectors import Vectors, warn_if_specialised, with_rows
from ..support.checks import check_int
from ..support.progress import ProgressArg
from ..support.states import State, check_version
from ..support.threads import thread_count
from .estimators import attributes, index_by_words, output_container, validate_input

_SPECIALISED_WARNING = "whitening loses it. Whiten first, and then specialise"


class Whitener(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Centre vectors and equalise the variance of their principal components.

    This is the transformer behind `refine(method="whiten")`. Keep a fitted one to map later
    vectors of the same model into the same space. The output keeps the input's axes (ZCA
    whitening, with shrinkage). All-zero rows stay zero and are left out of the fit.

    Parameters
    ----------
    max_rows : int or None, default 50000
        Fit on this many leading rows, usually the most frequent words. None uses all rows.
    threads : int, optional
        The number of threads; by default, all usable CPUs. It does not change the result.
    progress : bool, None or callable, default False
        Whether to show a progress bar; None shows one on a terminal. A callable receives
        each `Progress` instead.

    Examples
    --------
    >>> import numpy as np
    >>> import lear_fast as lf
    >>> points = np.random.default_rng(0).normal(size=(1000, 2)) * [10, 5] + 3
    >>> white = lf.Whitener().fit_transform(points)
    >>> [round(float(spread), 1) for spread in white.std(axis=0)]
    [0.9, 0.7]
    """

    def __init__(
        self,
        *,
        max_rows: int | None = DEFAULT_ROWS,
        threads: int | None = None,
        progress: ProgressArg = False,
    ) -> None:
        self.max_rows = max_rows
        self.threads = threads
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> "Whitener":
        """Estimate the mean and the covariance.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or vectors with words
            An array, tensor or data frame, `Vectors`, a dict, a gensim or spaCy model, or a path.
        y : ignored

        Returns
        -------
        Whitener
            This estimator.

        Raises
        ------
        ValueError
            If X is not finite, has fewer than two distinct nonzero rows, has over 8,192
            dimensions, or has values whose squares overflow or underflow.
        """
        self.__dict__.pop("_whitening", None)
        limit, threads = self._limit(), thread_count(self.threads)
        X, _ = validate_input(self, X, reset=True)
        rows = np.flatnonzero(X.any(axis=1))[:limit]
        self._whitening = Whitening.fit(X, rows, threads, self.progress)
        return self

    @overload
    def transform(self, X: Vectors | Mapping[Any, Any] | PathLike) -> Vectors: ...
    @overload
    def transform(self, X: Array) -> Matrix: ...
    @overload
    def transform(self, X: object) -> Vectors | Matrix: ...
    def transform(self, X: Any) -> Any:
        """Whiten vectors.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or vectors with words
            An array, tensor or data frame, `Vectors`, a dict, a gensim or spaCy model, or a path.

        Returns
        -------
        ndarray or Vectors
            `Vectors` if X has words, and otherwise a float32 array. With
            `set_output(transform="pandas")` it is a data frame, indexed by the words if X has any.

        Raises
        ------
        ValueError
            If the model is not fitted, or X is not finite or has other features than `fit` saw.
        """
        check_is_fitted(self)
        matrix, vectors = validate_input(self, X, reset=False)
        whitened = self._whitening.apply(matrix, thread_count(self.threads), self.progress)
        if vectors is None:
            return whitened
        warn_if_specialised(vectors, _SPECIALISED_WARNING)
        if output_container(self) != "default":
            return index_by_words(self, whitened, vectors)
        return with_rows(vectors, whitened, vectors.distance, None)

    def save(self, path: PathLike) -> None:
        """Write the fitted model to an .npz file.

        Parameters
        ----------
        path : str or path-like
            The file to write.

        Raises
        ------
        ValueError
            If the model is not fitted.
        OSError
            If the file cannot be written.
        """
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None)
        state = {
            "version": 1,
            "max_rows": self._limit(),
            "feature_names": None if names is None else names.tolist(),
            "whitening": self._whitening.to_state(),
        }
        archive.write(path, "whitener", state)

    @classmethod
    def load(
        cls, path: PathLike, *, threads: int | None = None, progress: ProgressArg = False
    ) -> "Whitener":
        """Read a model that `save` wrote.

        Parameters
        ----------
        path : str or path-like
            The .npz file.
        threads, progress
            As for the constructor. They are not stored in the file.

        Returns
        -------
        Whitener
            The fitted model.

        Raises
        ------
        ValueError
            If the file is damaged, holds something else, or is from a newer release.
        OSError
            If the file cannot be read.
        """

        def build(state: State) -> Whitener:
            check_version(state, "Whitener", 1)
            loaded = cls(max_rows=state["max_rows"], threads=threads, progress=progress)
            loaded._whitening = Whitening.from_state(state["whitening"])
            loaded.n_features_in_ = len(loaded._whitening.mean)
            if state["feature_names"] is not None:
                loaded.feature_names_in_ = np.array(state["feature_names"], object)
            return loaded

        return archive.read(path, "whitener", build)

    def _limit(self) -> int | None:
        return None if self.max_rows is None else check_int("max_rows", self.max_rows, 2)

    def __getstate__(self) -> State:
        whitening = self._whitening.to_state() if self.__sklearn_is_fitted__() else None
        return {"version": 1, "attributes": attributes(self, "_whitening"), "whitening": whitening}

    def __setstate__(self, state: State) -> None:
        check_version(state, "Whitener", 1)
        self.__dict__.update(vars(Whitener()) | state["attributes"])
        if state["whitening"]:
            self._whitening = Whitening.from_state(state["whitening"])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_whitening")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
