"""Labelled pairs that are given in memory."""

from collections.abc import Iterable
from math import isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..support.checks import check_choice
from ..support.messages import quoted
from ..support.words import as_words
from .datasets import DataSet


def from_triples(triples: Any, scoring: str) -> DataSet:
    """Convert (word, word, label) triples. A label is a finite number, or True or False."""
    check_choice("scoring", scoring, ("cosine", "entailment"))
    if not isinstance(triples, Iterable) or not (rows := list(triples)):
        raise ValueError(f"the pairs are {quoted(triples)}: give a list of (word, word, label)")
    for at, row in enumerate(rows):
        if not _is_triple(row):
            raise ValueError(
                f"pair {at:,} is {quoted(row)}: give (word, word, label), with a number or True "
                "or False as the label"
            )
    first, second, labels = zip(*rows, strict=True)
    pairs: list[Any] = list(zip(as_words(first), as_words(second), strict=True))
    return DataSet(pairs, np.array(labels, np.float64), scoring)


def _is_triple(row: Any) -> bool:
    if not isinstance(row, tuple | list | np.ndarray) or len(row) != 3:
        return False
    *words, label = row
    are_words = all(isinstance(word, str | Integral) for word in words)
    return are_words and isinstance(label, Real | np.bool_) and isfinite(label)
