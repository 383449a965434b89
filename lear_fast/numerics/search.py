"""The exact top-k search, which csrc/search.h describes. It keeps nothing between calls."""

from typing import NamedTuple

import numpy as np

from ..support.native import chosen_kernels, core
from ..support.threads import batch_slices
from .rows import Array, Doubles, Indices
from .scores import DISTANCES

# The first four are the functions of scores.py, and pass over all-zero vectors. The last scores
# minus half the squared distance.
RULES = ("similarity", "above", "below", "just_above", "euclidean")

_BLOCK_BYTES = 1 << 25  # of the codes and shortlists of the queries that are searched together


class Found(NamedTuple):
    """k columns for each query. Where it has fewer answers, the last are -1 and minus infinity."""

    rows: Indices
    scores: Doubles


class NotFiniteError(ValueError):
    """A query, or a point that is not hidden, holds NaN or infinity."""


def top_k(
    queries: Array,
    points: Array,
    k: int,
    rule: str,
    *,
    distance: str = "d2",
    skip: Array | None = None,
    hidden: Array | None = None,
    ordered: bool = True,
    threads: int = 1,
) -> Found:
    """Each query's k best points by one of RULES: best first, or else in ascending rows.

    Ties go to the lower row. `skip` gives each query a row that it must not take, or -1, and
    `hidden` is a mask of the points that none may take. A call reads all the points, so give it
    some hundreds of queries at a time.
    """
    found = Found(np.empty((len(queries), k), np.int32), np.empty((len(queries), k)))
    _search(queries, points, rule, distance, skip, hidden, found.rows, found.scores, threads)
    for span in batch_slices(len(queries) if ordered else 0, 2**18 // max(k, 1)):
        order = np.argsort(-found.scores[span], kind="stable")
        for part in found:
            part[span] = np.take_along_axis(part[span], order, axis=1)
    return found


def nearest_rows(
    queries: Array, points: Array, k: int, *, skip: Array | None = None, threads: int = 1
) -> Indices:
    """The ascending rows of `top_k` by Euclidean distance. Without scores, a large k is faster."""
    rows = np.empty((len(queries), k), np.int32)
    _search(queries, points, "euclidean", "d2", skip, None, rows, None, threads)
    return rows


def _search(
    queries: Array,
    points: Array,
    rule: str,
    distance: str,
    skip: Array | None,
    hidden: Array | None,
    rows: Indices,
    scores: Doubles | None,
    threads: int,
) -> None:
    dtype = np.float64 if rule == "euclidean" and points.dtype == np.float64 else np.float32
    points = np.require(points, dtype, ["C", "A"])
    size = _BLOCK_BYTES // (2 * points.shape[1] + 96 * rows.shape[1] + 4096)
    for span in batch_slices(len(queries), max(size, 6 * threads)):
        try:
            core.top_k(
                np.require(queries[span], dtype, ["C", "A"]),
                points,
                RULES.index(rule),
                DISTANCES.index(distance),
                None if skip is None else skip[span].astype(np.int32),
                hidden,
                rows[span],
                None if scores is None else scores[span],
                threads,
                chosen_kernels(),
            )
        except OverflowError:
            raise NotFiniteError(
                "a vector holds NaN or infinity, or distances overflow: "
                "mend it, or rescale the vectors to ordinary sizes"
            ) from None
