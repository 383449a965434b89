"""Scoring rules for a pair of vectors. The native search implements the same ones."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .rows import Array, Doubles, Matrix

DISTANCES = ("d1", "d2", "d3")

# Takes the cosines, the queries' norms, the candidates' norms and the name of the distance.
Rule: TypeAlias = Callable[[Array, Array, Array, str], Array]

_TINY = 1e-300


def asymmetry(specific: Array, general: Array, distance: str) -> Array:
    """Return LEAR's asymmetric distance D_j between two norms (Eq. 3, 4 and 5)."""
    gap: Array = specific - general
    if distance == "d1":
        return gap
    scale = specific + general if distance == "d2" else np.maximum(specific, general)
    gap /= scale + _TINY
    return gap


def similarity(cosine: Array, query: Array, candidate: Array, distance: str) -> Array:
    """Score by cosine similarity alone."""
    return cosine


def above(cosine: Array, query: Array, candidate: Array, distance: str) -> Array:
    """Score the candidate as a hypernym of the query: the negative of LEAR's Eq. 7."""
    score: Array = cosine - 1 - asymmetry(query, candidate, distance)
    return score


def below(cosine: Array, query: Array, candidate: Array, distance: str) -> Array:
    """Score the candidate as a hyponym of the query."""
    return above(cosine, candidate, query, distance)


def just_above(cosine: Array, query: Array, candidate: Array, distance: str) -> Array:
    """Score the candidate as a direct parent: similar, and about twice as long.

    Unlike `above`, this gives no credit for being longer than that.
    """
    shortfall = np.log(2 * query) - np.log(candidate + _TINY)
    score: Array = cosine - 0.25 * np.maximum(shortfall, 0)
    return score


def cosines(left: Matrix, right: Matrix) -> Doubles:
    """Return the dot product of each pair of unit rows, in float64."""
    products: Doubles = np.einsum("...d,...d", left, right, dtype=np.float64)
    return products
