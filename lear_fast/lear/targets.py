"""scikit-learn's `X` and `y`, as vectors with words and their constraints."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..lexicon.constraints import RELATIONS, Constraints, as_constraints
from ..space.loading import has_words
from ..support.checks import check_names
from ..support.messages import quoted
from ..support.words import Word, as_words


def has_row_names(X: Any) -> bool:
    """Return whether X has words, or is a pandas data frame, whose index serves as its words."""
    return has_words(X) or (hasattr(X, "iloc") and X.ndim == 2)


def as_pairs(y: Any, X: Any, words: list[Word]) -> Constraints:
    """Convert constraints in any form, or one record for each of `words`, the rows of X.

    Cross-validation splits X and y by row, which only the records allow.
    """
    is_sequence = isinstance(y, list | tuple) or getattr(y, "ndim", 0) == 1
    records = list(y) if is_sequence else []
    if not records or not all(isinstance(record, Mapping) for record in records):
        return as_constraints(y)
    if not has_row_names(X):
        raise ValueError(
            "constraints with one dict for each row need vectors with words, since row numbers "
            "change when rows are split: give a data frame that is indexed by word"
        )
    if len(records) != len(words):
        raise ValueError(
            f"there are {len(words):,} words and {len(records):,} dicts of constraints: "
            "give one dict for each word"
        )
    pairs: dict[str, list[tuple[Word, Word]]] = {relation: [] for relation in RELATIONS}
    for word, record in zip(words, records, strict=True):
        check_names("relation", record, RELATIONS)
        for relation, others in record.items():
            if not isinstance(others, list | tuple | set | frozenset | np.ndarray):
                raise ValueError(
                    f"the {relation} of {quoted(word)} are {quoted(others)}: give a list of words"
                )
            pairs[relation] += [(word, other) for other in as_words(others)]
    return as_constraints(pairs)
