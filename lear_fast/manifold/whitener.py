"""Whitening as a scikit-learn transformer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..io import archive
from ..io.files import PathLike
from ..numerics.whitening import DEFAULT_ROWS, Whitening
from ..space.loading import as_vectors, has_words
from ..space.vectors import warn_if_specialised, with_rows
from ..support.checks import check_int
from ..support.progress import ProgressArg
from ..support.states import State, check_version
from ..support.threads import thread_count
from .estimators import attributes, validated

_LOSS = "whitening loses it. Whiten first, and then specialise"


class Whitener(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Centres vectors and evens out their principal components, as `refine` does by "whiten".

    Keep a fitted one, and later vectors of the same model land in the same space. The result has
    the input's axes. All-zero rows stay zero, and take no part in the fit.

    Parameters
    ----------
    max_rows : fit on so many of the first rows, which are the commonest words; None for all.
    threads : by default, all usable CPUs. The result does not depend on it.
    progress : True, False, None (a bar on a terminal) or a function.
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
        """Learn the mean and the covariance of an array, or of vectors in any form."""
        self.__dict__.pop("_whitening", None)
        limit, threads = self._limit(), thread_count(self.threads)
        X = validated(self, X, ensure_min_samples=2)
        rows = np.flatnonzero(X.any(axis=1))[:limit]
        self._whitening = Whitening.fit(X, rows, threads, self.progress)
        return self

    def transform(self, X: Any) -> Any:
        """A float32 array for an array, and `Vectors` for anything with words."""
        check_is_fitted(self)
        vectors = as_vectors(X) if has_words(X) else None
        matrix = validated(self, X if vectors is None else vectors, reset=False)
        whitened = self._whitening.apply(matrix, thread_count(self.threads), self.progress)
        if vectors is None:
            return whitened
        warn_if_specialised(vectors, _LOSS)
        return with_rows(vectors, whitened, vectors.distance, None)

    def save(self, path: PathLike) -> None:
        """Write the fitted model as an .npz."""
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
        """Read what `save` wrote."""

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
