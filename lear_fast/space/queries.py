"""Exact queries on a matrix and its vocabulary. Nothing is cached, so edits show at once."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..numerics.rows import (
    Array,
    Doubles,
    Indices,
    Matrix,
    as_array,
    as_matrix,
    directions_and_lengths,
    row_lengths,
)
from ..numerics.scores import above, cosines
from ..numerics.search import NotFiniteError, top_k
from ..support.checks import check_int
from ..support.messages import quoted, warn
from ..support.threads import thread_count
from ..support.words import Word, fold
from .checks import check_finite, check_shape
from .vocabulary import Vocabulary

Ranking: TypeAlias = list[tuple[Word, float]]
# A list of numbers is one vector, unless they are whole numbers that are words of the space.
Batch: TypeAlias = list[str] | list[Word] | tuple[Word, ...] | Sequence[Array]
Query: TypeAlias = Word | Iterable[Any]

# Each kind of search, and its rule in numerics/scores.py.
KINDS = {
    "hypernyms": "above",
    "hyponyms": "below",
    "parents": "just_above",
    "most_similar": "similarity",
}

_SINGLE_THREADED = 1 << 22  # multiplications; fewer take less time than counting the CPUs


class Queries(NamedTuple):
    vectors: Matrix
    units: Matrix
    lengths: Doubles
    rows: Indices  # -1 for a vector
    single: bool


def is_word(query: Any) -> bool:
    return isinstance(query, str | Integral)


def resolve(matrix: Matrix, vocabulary: Vocabulary, query: Any) -> Queries:
    """Convert a word, a vector, or a batch of either to finite vectors of the space."""
    check_shape(vocabulary.words, matrix)
    dim = matrix.shape[1]
    if hasattr(query, "__array__"):  # iterating a data frame or Vectors would give its labels
        query = as_array(query)
        query = query if query.ndim else query.item()
    single = is_word(query)
    if not single and (isinstance(query, bytes) or not isinstance(query, Iterable)):
        raise ValueError(
            f"{quoted(query)} is not a query: give a word, a vector, or a list of either"
        )
    items = [query] if single else query if isinstance(query, np.ndarray) else list(query)
    if single or _are_words(items, vocabulary, dim):
        rows = np.array(list(map(vocabulary.row, items)), np.int32)
        vectors = matrix[rows]
    else:
        single = not isinstance(items[0], Iterable) or getattr(items[0], "ndim", 1) == 0
        vectors = as_matrix([items] if single else items)
        rows = np.full(len(vectors), -1, np.int32)
        if vectors.shape[1] != dim:
            raise ValueError(f"the query has {vectors.shape[1]} dimensions and the space has {dim}")
    units, lengths = directions_and_lengths(vectors)
    if not np.isfinite(lengths).all():
        if rows[0] >= 0:
            check_finite(vocabulary.words, row_lengths(matrix))
        which = "the query" if single else f"query {np.isfinite(lengths).argmin():,}"
        raise ValueError(f"{which} holds NaN or infinity: give finite numbers")
    return Queries(vectors, units, lengths, rows, single)


def _are_words(items: Any, vocabulary: Vocabulary, dim: int) -> bool:
    """Tell a list of words from one vector. Whole numbers could be either."""
    if not all(map(is_word, items)):
        if any(isinstance(item, str) for item in items):
            at, odd = next((at, item) for at, item in enumerate(items) if not is_word(item))
            raise ValueError(
                f"query {at:,} is {quoted(odd)}, among words: remove it or give a word"
            )
        return False
    if not len(items) or any(isinstance(item, str) for item in items):
        return True
    known = [item in vocabulary.index for item in items]
    numbered = bool(vocabulary.words) and isinstance(vocabulary.words[0], int)
    if len(items) != dim:
        return numbered or any(known)
    words = numbered or all(known)
    if words and isinstance(items, np.ndarray):
        warn(
            f"this array of {dim:,} whole numbers is taken as {dim:,} words: "
            "pass floats for a vector, or a list for words"
        )
    return words


def check_directions(queries: Queries, vocabulary: Vocabulary) -> None:
    if not queries.lengths.all():
        first = queries.lengths.argmin()
        row = queries.rows[first]
        name = quoted(vocabulary.words[row]) if row >= 0 else f"query {first:,}"
        raise ValueError(f"the vector of {name} is all zeros, so it has no direction to search in")


def generality(matrix: Matrix, vocabulary: Vocabulary, query: Any) -> float | Doubles:
    queries = resolve(matrix, vocabulary, query)
    return float(queries.lengths[0]) if queries.single else queries.lengths


def entailment(specific: Queries, general: Queries, distance: str) -> float | Doubles:
    x, y = specific, general
    scores = above(_paired_cosines(x, y), x.lengths, y.lengths, distance)
    return float(scores[0]) if x.single and y.single else scores


def similarity(x: Queries, y: Queries) -> float | Doubles:
    scores = np.clip(_paired_cosines(x, y), -1, 1)
    return float(scores[0]) if x.single and y.single else scores


def _paired_cosines(x: Queries, y: Queries) -> Doubles:
    """Pair two batches row by row, or a single query with each row of the other side."""
    if len(x.rows) != len(y.rows) and not (x.single or y.single):
        raise ValueError(f"the lists have {len(x.rows)} and {len(y.rows)} entries: pair them up")
    return cosines(x.units, y.units)


def rank(
    matrix: Matrix,
    vocabulary: Vocabulary,
    distance: str,
    kind: str,
    query: Any,
    k: int,
    skip_variants: bool,
    threads: int | None,
) -> Ranking | list[Ranking]:
    """Return the k best words for each query, without its own word or all-zero rows."""
    queries, words = resolve(matrix, vocabulary, query), vocabulary.words
    k = check_int("k", k, 1)
    if not isinstance(skip_variants, bool | np.bool_):
        raise ValueError(f"skip_variants is {quoted(skip_variants)}: give True or False")
    small = threads is None and matrix.size * len(queries.rows) < _SINGLE_THREADED
    threads = 1 if small else thread_count(threads)
    check_directions(queries, vocabulary)

    def search(which: Any, count: int) -> list[Ranking]:
        vectors, own, count = queries.vectors[which], queries.rows[which], min(count, len(words))
        try:
            found = top_k(
                vectors, matrix, count, KINDS[kind], distance=distance, skip=own, threads=threads
            )
        except NotFiniteError:
            check_finite(words, row_lengths(matrix))
            raise
        return [
            [(words[r], s) for r, s in zip(rows.tolist(), scores.tolist(), strict=True) if r >= 0]
            for rows, scores in zip(*found, strict=True)
        ]

    if not skip_variants:
        rankings = search(slice(None), k)
        return rankings[0] if queries.single else rankings
    rankings = [[] for _ in queries.rows]
    unfinished, count = list(range(len(rankings))), 3 * k + 8
    while unfinished:
        for at, ranking in zip(unfinished, search(unfinished, count), strict=True):
            own = {fold(words[queries.rows[at]])} if queries.rows[at] >= 0 else set()
            rankings[at] = _without_variants(ranking, own)[:k]
        unfinished = [at for at in unfinished if len(rankings[at]) < k and count < len(words)]
        count *= 4
    return rankings[0] if queries.single else rankings


def _without_variants(ranking: Ranking, excluded: set[str]) -> Ranking:
    firsts: dict[str, tuple[Word, float]] = {}
    for entry in ranking:
        firsts.setdefault(fold(entry[0]), entry)
    return [entry for form, entry in firsts.items() if form not in excluded]
