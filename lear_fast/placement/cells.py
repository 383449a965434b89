"""Approximate nearest neighbours for many queries, by an inverted file of k-means cells."""

import numpy as np

from ..numerics.rows import Matrix
from ..numerics.search import top_k
from .dense import nonzero_rows, normalise
from .sparse import Sparse, SparseScores, adjacency_matrix

_MAX_EXACT = 32_000  # points; up to here, every query is compared with every point
_CELL_SIZE = 400
_N_PROBES = 16
_N_ITERATIONS = 2


def nearest_points(queries: Matrix, points: Matrix, k: int, threads: int) -> SparseScores:
    """Return each query's cosines to about its `k` nearest points. Rows of zeros are ignored."""
    rows = np.full((len(queries), k), -1, np.int32)
    cosines = np.full((len(queries), k), -np.inf, np.float32)
    asking = np.flatnonzero(nonzero_rows(queries))
    members = np.flatnonzero(nonzero_rows(points))
    cells = [(asking, members)]
    if len(members) > _MAX_EXACT:
        centres = points[members[::_CELL_SIZE]]
        for _ in range(_N_ITERATIONS):
            centres = normalise(_assign(points, centres, 1, threads) @ points)
        probing = _assign(queries, centres, _N_PROBES, threads)
        holding = _assign(points, centres, 1, threads)
        cells = [(a.indices, b.indices) for a, b in zip(probing, holding, strict=True)]
    for asking, members in cells:
        if len(asking) and len(members):
            near = top_k(queries[asking], points[members], k, "similarity", threads=threads)
            merged = np.hstack([cosines[asking], near.scores])
            order = np.argsort(-merged, axis=1, kind="stable")[:, :k]
            cosines[asking] = np.take_along_axis(merged, order, axis=1)
            merged_rows = np.hstack([rows[asking], members[near.rows]])
            rows[asking] = np.take_along_axis(merged_rows, order, axis=1)
    found = SparseScores.from_table(rows, cosines)
    return found.select(np.isfinite(found.scores))


def _assign(rows: Matrix, centres: Matrix, k: int, threads: int) -> Sparse:
    """Return a (centres, rows) matrix that links each row to its `k` nearest centres."""
    empty = ~nonzero_rows(centres)
    nearest = top_k(rows, centres, k, "similarity", hidden=empty, ordered=False, threads=threads)
    links = SparseScores.from_table(nearest.rows, nearest.scores)
    links = links.select(links.targets >= 0)
    return adjacency_matrix(links.targets, links.queries, (len(centres), len(rows)))
