"""What the scikit-learn transformers share."""

from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from ..numerics.rows import Array, as_array, has_tensors
from ..space.loading import as_vectors, has_words
from ..support.states import State


def validated(estimator: Any, X: Any, **checks: Any) -> Array:
    """A finite matrix of float32 or float64, from vectors in any form."""
    X = as_vectors(X).matrix if has_words(X) else X
    X = as_array(X) if has_tensors(X) else X
    if getattr(X, "dtype", None) == np.float16:
        X = X.astype(np.float32)
    with np.errstate(invalid="ignore"):  # its quick test for NaN is a sum, which may overflow
        checked: Array = validate_data(estimator, X, dtype=[np.float64, np.float32], **checks)
    return checked


def attributes(estimator: Any, *left_out: str) -> State:
    """The parameters, and whatever scikit-learn or the caller has set."""
    return {name: value for name, value in vars(estimator).items() if name not in left_out}
