"""The top-k search in plain NumPy: every pair's score in float64, and a stable sort."""

import numpy as np

GAPS = {
    "d1": lambda x, y: x - y,
    "d2": lambda x, y: (x - y) / (x + y),
    "d3": lambda x, y: (x - y) / np.maximum(x, y),
}


def scores(queries, points, rule, distance="d2"):
    """A row for each query, with NaN where a rule of angles meets an all-zero vector."""
    queries, points = np.asarray(queries, np.float64), np.asarray(points, np.float64)
    if rule == "euclidean":
        return np.array([-np.square(points - query).sum(axis=1) / 2 for query in queries])
    x, y = np.linalg.norm(queries, axis=1)[:, None], np.linalg.norm(points, axis=1)
    with np.errstate(all="ignore"):
        # Not a matrix product, which may round equal rows differently.
        cosine = np.array([(points * query).sum(axis=1) for query in queries]) / (x * y)
        return {
            "similarity": cosine,
            "above": cosine - 1 - GAPS[distance](x, y),
            "below": cosine - 1 - GAPS[distance](y, x),
            "just_above": cosine - np.maximum(np.log(2 * x / y), 0) / 4,
        }[rule]


def top_k(queries, points, k, rule, distance="d2", skip=None, hidden=None):
    """The rows, their scores, and the table of all scores with minus infinity for barred pairs."""
    table = np.nan_to_num(scores(queries, points, rule, distance), nan=-np.inf)
    if skip is not None:
        table[np.arange(len(points)) == skip[:, None]] = -np.inf
    if hidden is not None:
        table[:, hidden] = -np.inf
    table = np.pad(table, ((0, 0), (0, k)), constant_values=-np.inf)
    rows = np.argsort(-table, kind="stable")[:, :k]
    best = np.take_along_axis(table, rows, axis=1)
    return np.where(best > -np.inf, rows, -1), best, table
