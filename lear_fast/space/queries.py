"""Exact searches of a space. Nothing is cached, so no answer can be stale."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from .._selection import keep_smallest
from ..numerics.rows import (
    Doubles,
    Indices,
    Matrix,
    as_matrix,
    directions_and_lengths,
    row_lengths,
)
from ..numerics.scores import (
    Rule,
    above,
    cosines,
)
from ..support.checks import check_int
from ..support.threads import spans
from ..support.wording import quoted
from ..support.words import Word

if TYPE_CHECKING:
    from .vectors import Vectors


Ranking: TypeAlias = list[tuple[Word, float]]
Answer: TypeAlias = Any  # a Ranking, or a list of them for a batch


class _Queries(NamedTuple):
    units: Matrix
    lengths: Doubles
    rows: Indices  # -1 for a vector
    single: bool


def is_word(query: Any) -> bool:
    return isinstance(query, str | Integral)


def _resolve(space: Vectors, query: Any) -> _Queries:
    single = is_word(query)
    if not single and not isinstance(query, Iterable):
        raise ValueError(f"{quoted(query)} is no query: give a word, a vector, or a list of either")
    # Iterating a data frame or Vectors would give its labels, not its rows.
    items: Any = (
        [query] if single else np.asarray(query) if hasattr(query, "__array__") else list(query)
    )
    dim = space.matrix.shape[1]
    # Whole numbers are words only where words are whole numbers; elsewhere they are a vector.
    numbers = len(space) > 0 and isinstance(space.words[0], int)
    if single or all(isinstance(item, str) or (numbers and is_word(item)) for item in items):
        rows = np.array(list(map(space._vocabulary.row, items)), np.int32)
        return _Queries(*directions_and_lengths(space.matrix[rows]), rows, single)
    single = np.ndim(items[0]) == 0
    units, lengths = directions_and_lengths(as_matrix([items] if single else items))
    if units.shape[1] != dim:
        raise ValueError(f"the query has {units.shape[1]} dimensions and the space has {dim}")
    if not np.isfinite(lengths).all():
        raise ValueError("the query holds NaN or infinity: give finite numbers")
    return _Queries(units, lengths, np.full(len(units), -1, np.int32), single)


def generality(space: Vectors, query: Any) -> float | Doubles:
    queries = _resolve(space, query)
    return float(queries.lengths[0]) if queries.single else queries.lengths


def entailment(space: Vectors, specific: Any, general: Any) -> float | Doubles:
    x, y = _resolve(space, specific), _resolve(space, general)
    if len(x.rows) != len(y.rows) and not (x.single or y.single):
        raise ValueError(f"the lists have {len(x.rows)} and {len(y.rows)} entries: pair them up")
    scores = above(cosines(x.units, y.units), x.lengths, y.lengths, space.distance)
    return float(scores[0]) if x.single and y.single else scores


def rank(space: Vectors, query: Any, k: int, rule: Rule) -> Ranking | list[Ranking]:
    """The k best words by `rule`. The query's own word and all-zero rows are left out."""
    queries = _resolve(space, query)
    k = min(check_int("k", k, 1), max(len(space), 1))
    if not queries.lengths.all():
        raise ValueError("a query's vector is all zeros, so it has no direction to search in")
    costs = np.full((len(queries.rows), k), np.inf)
    found = np.full(costs.shape, -1, np.int32)
    for tile in spans(len(space), max(4096, k)):
        units = np.empty_like(space.matrix[tile])
        lengths = row_lengths(space.matrix[tile], units=units)
        bias = np.where(lengths > 0, 0, np.inf)
        for block in spans(len(costs), 128):
            cosine = (queries.units[block] @ units.T).astype(np.float64)
            scores = rule(cosine, queries.lengths[block, None], lengths, space.distance)
            keep_smallest(scores, bias, tile.start, queries.rows[block], costs[block], found[block])
    rankings = [
        [
            (space.words[row], -cost)
            for cost, row in sorted(zip(row_costs.tolist(), rows.tolist(), strict=True))
            if row >= 0
        ]
        for row_costs, rows in zip(costs, found, strict=True)
    ]
    return rankings[0] if queries.single else rankings
