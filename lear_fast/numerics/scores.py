"""The rules that score a pair of vectors."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .rows import Array, Doubles, Matrix

DISTANCES = ("d1", "d2", "d3")

# From the cosines, the queries' lengths, the candidates' lengths and the space's distance.
Rule: TypeAlias = Callable[[Array, Array, Array, str], Array]

_TINY = 1e-300


def asymmetry(specific: Array, general: Array, distance: str) -> Array:
    """D_j of two lengths (Eq. 3, 4, 5)."""
    gap: Array = specific - general
    if distance == "d1":
        return gap
    scale = specific + general if distance == "d2" else np.maximum(specific, general)
    gap /= scale + _TINY
    return gap


def similarity(cosine: Array, query: Array, candidate: Array, distance: str) -> Array:
    return cosine


def above(cosine: Array, query: Array, candidate: Array, distance: str) -> Array:
    score: Array = cosine - 1 - asymmetry(query, candidate, distance)
    return score


def below(cosine: Array, query: Array, candidate: Array, distance: str) -> Array:
    return above(cosine, candidate, query, distance)


def just_above(cosine: Array, query: Array, candidate: Array, distance: str) -> Array:
    """A parent is similar, and about twice as long. Unlike Eq. 7, more length earns nothing."""
    shortfall = np.log(2 * query) - np.log(candidate + _TINY)
    score: Array = cosine - 0.25 * np.maximum(shortfall, 0)
    return score


def cosines(left: Matrix, right: Matrix) -> Doubles:
    """Of unit rows, pair by pair."""
    products: Doubles = np.einsum("...d,...d", left, right, dtype=np.float64)
    return products
