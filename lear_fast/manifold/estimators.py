"""Input and output handling that the scikit-learn transformers share."""

from importlib import import_module
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.utils.validation import check_array, validate_data

from ..numerics.rows import Array, as_array, has_tensors
from ..space.loading import as_vectors, dimension_names, has_words
from ..space.vectors import Vectors
from ..support.messages import preview
from ..support.states import State


def validate_input(estimator: Any, X: Any, *, reset: bool) -> tuple[Array, Vectors | None]:
    """Return X as a finite float32 or float64 matrix, and also as `Vectors` if it has words.

    With `reset`, as in `fit`, this records the features. Otherwise it checks them.
    """
    checks = {"dtype": [np.float64, np.float32], "ensure_min_samples": 2 if reset else 1}
    with np.errstate(invalid="ignore"):  # scikit-learn tests for NaN by a sum, which may overflow
        if has_words(X):
            vectors = as_vectors(X)
            matrix = check_array(vectors.matrix, estimator=estimator, input_name="X", **checks)
            if reset:
                _record_features(estimator, matrix, dimension_names(X))
            else:
                _check_features(estimator, matrix, dimension_names(X))
            return matrix, vectors
        X = as_array(X) if has_tensors(X) else X
        if getattr(X, "dtype", None) == np.float16:
            X = X.astype(np.float32)
        return validate_data(estimator, X, reset=reset, **checks), None


def _record_features(estimator: Any, matrix: Array, names: list[str] | None) -> None:
    estimator.n_features_in_ = matrix.shape[1]
    vars(estimator).pop("feature_names_in_", None)
    if names is not None:
        estimator.feature_names_in_ = np.array(names, object)


def _check_features(estimator: Any, matrix: Array, names: list[str] | None) -> None:
    if matrix.shape[1] != estimator.n_features_in_:
        raise ValueError(
            f"X has {matrix.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input."
        )
    fitted = getattr(estimator, "feature_names_in_", None)
    if names is not None and fitted is not None and names != list(fitted):
        raise ValueError(
            f"the feature names are {preview(names)}, but fit saw {preview(fitted)}: "
            "give the same columns in the same order"
        )


def output_container(estimator: Any) -> str:
    """Return "default", "pandas" or "polars", as set by `set_output` or `sklearn.set_config`."""
    own = getattr(estimator, "_sklearn_output_config", {})
    return str(own.get("transform", get_config()["transform_output"]))


def index_by_words(estimator: Any, matrix: Array, vectors: Vectors | None) -> Any:
    """Under pandas output, index the rows by their words. scikit-learn then names the columns."""
    if vectors is None or output_container(estimator) != "pandas":
        return matrix
    return import_module("pandas").DataFrame(matrix, index=vectors.words, copy=False)


def attributes(estimator: Any, *left_out: str) -> State:
    """Return the estimator's parameters and any attributes set by scikit-learn or the caller."""
    return {name: value for name, value in vars(estimator).items() if name not in left_out}
