"""Exact top-k search without an index. csrc/search.h describes the algorithm."""

import math
from typing import NamedTuple

import numpy as np

from ..support.native import chosen_kernels, core
from ..support.threads import batch_slices
from .rows import Array, Doubles, Indices
from .scores import DISTANCES

# The first four are the functions of scores.py, and skip all-zero vectors. The last scores
# minus half the squared distance.
RULES = ("similarity", "above", "below", "just_above", "euclidean")

_BLOCK_BYTES = 1 << 25  # of the codes and shortlists of the queries that are searched together
_SAMPLE_STEP = 29  # a prime, so that rows in a repeating pattern are sampled evenly


class TopK(NamedTuple):
    """Arrays of shape (n_queries, k). Missing results have row -1 and score minus infinity."""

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
) -> TopK:
    """Find each query's k best points under one of RULES.

    Results are best first if `ordered`, and otherwise in ascending row order. Ties go to the lower
    row. `skip` gives each query one row to exclude, or -1. `hidden` is a mask of the points to
    exclude for all queries. Each call reads all the points, so pass hundreds of queries at a time.
    """

    def search(
        chosen: Array | slice, step: int, count: int, skip: Array | None, floors: Doubles | None
    ) -> TopK:
        asked, mask = queries[chosen], None if hidden is None else hidden[::step]
        found = TopK(np.empty((len(asked), count), np.int32), np.empty((len(asked), count)))
        _search(asked, points[::step], rule, distance, skip, mask, floors, *found, threads)
        return found

    if k >= 64 and len(points) >= 64 * k and len(queries) >= 32:
        # For a large k, much of the time goes on rows that lead only until better ones come. A
        # sample gives a score that k rows almost surely reach, and the rest are passed over.
        expected = k / _SAMPLE_STEP
        rank = math.ceil(expected + 4 * math.sqrt(expected) + 1)
        floors = search(slice(None), _SAMPLE_STEP, rank, None, None).scores.min(axis=1)
        found = search(slice(None), 1, k, skip, floors)
        missed = np.flatnonzero(found.scores.min(axis=1) < floors)
        again = search(missed, 1, k, None if skip is None else skip[missed], None)
        found.rows[missed], found.scores[missed] = again
    else:
        found = search(slice(None), 1, k, skip, None)
    for span in batch_slices(len(queries) if ordered else 0, 2**18 // max(k, 1)):
        order = np.argsort(-found.scores[span], kind="stable")
        for part in found:
            part[span] = np.take_along_axis(part[span], order, axis=1)
    return found


def nearest_rows(
    queries: Array, points: Array, k: int, *, skip: Array | None = None, threads: int = 1
) -> Indices:
    """Find each query's k nearest points by Euclidean distance, in ascending row order.

    For a large k this is faster than `top_k`, because it returns no scores.
    """
    rows = np.empty((len(queries), k), np.int32)
    _search(queries, points, "euclidean", "d2", skip, None, None, rows, None, threads)
    return rows


def _search(
    queries: Array,
    points: Array,
    rule: str,
    distance: str,
    skip: Array | None,
    hidden: Array | None,
    floors: Doubles | None,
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
                None if floors is None else floors[span],
                rows[span],
                None if scores is None else scores[span],
                threads,
                chosen_kernels(),
            )
        except OverflowError:
            raise NotFiniteError(
                "a vector holds NaN or infinity, or distances overflow: "
                "fix it, or rescale the vectors to ordinary sizes"
            ) from None
