"""Euclidean and geodesic (Eq. 2) nearest neighbours, each listed in ascending row order."""

import numpy as np

from .._graphs import shortest_paths
from ..numerics.graphs import adjacency, pack_pairs, unpack_pairs
from ..numerics.rows import Array, Doubles, Indices, distinct
from ..numerics.search import nearest_rows
from ..support.threads import batch_slices, parallel_map

GRAPH_DEGREE = 10


def euclidean_neighbours(points: Doubles, k: int, threads: int) -> Indices:
    found = np.empty((len(points), k), np.int32)

    def work(span: slice) -> None:
        found[span] = nearest_rows(points[span], points, k, skip=np.arange(span.start, span.stop))

    parallel_map(work, batch_slices(len(points), 128), threads)
    return found


def neighbour_graph(points: Doubles, threads: int) -> tuple[Array, Indices, Doubles]:
    """Build a connected, undirected neighbour graph: CSR offsets, targets and edge lengths.

    Duplicate points are joined by explicit edges of length zero.
    """
    count = len(points)
    near = euclidean_neighbours(points, min(GRAPH_DEGREE, count - 1), threads)
    edges = np.column_stack([np.repeat(np.arange(count), near.shape[1]), near.ravel()])
    while len(bridges := _shortest_bridges(points, edges)):
        edges = np.concatenate([edges, bridges])
    edges = unpack_pairs(distinct(np.append(pack_pairs(edges), pack_pairs(edges[:, ::-1]))))
    lengths = np.empty(len(edges))

    def work(span: slice) -> None:
        lengths[span] = np.linalg.norm(points[edges[span, 0]] - points[edges[span, 1]], axis=1)

    parallel_map(work, batch_slices(len(edges), 256), threads)
    return *adjacency(edges, count), lengths


def _shortest_bridges(points: Doubles, edges: Array) -> Array:
    """Find each component's shortest link to another: one step of Borůvka's algorithm."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    graph = coo_matrix((np.ones(len(edges)), tuple(edges.T)), (len(points), len(points)))
    count, labels = connected_components(graph, directed=False)
    if count == 1:
        return edges[:0]
    bias = np.einsum("nd,nd->n", points, points) / 2
    partner, cost = np.empty(len(points), int), np.empty(len(points))
    for span in batch_slices(len(points), 128):
        costs = bias[span, None] + bias - points[span] @ points.T
        costs[labels[span, None] == labels] = np.inf
        partner[span], cost[span] = costs.argmin(axis=1), costs.min(axis=1)
    order = np.lexsort((cost, labels))
    firsts = order[np.searchsorted(labels[order], np.arange(count))]
    return np.column_stack([firsts, partner[firsts]])


def geodesics(starts: Array, targets: Indices, lengths: Doubles, threads: int) -> Doubles:
    """Return the lengths of the shortest paths between all pairs of nodes."""
    count = len(starts) - 1
    distances = np.empty((count, count))
    parallel_map(
        lambda span: shortest_paths(starts, targets, lengths, span.start, distances[span]),
        batch_slices(count, 32),
        threads,
    )
    return distances


def geodesic_neighbours(points: Doubles, k: int, threads: int) -> Indices:
    """Find the k nearest by f(i, j) / sqrt(m_i m_j), with m_i the mean geodesic distance from i."""
    distances = geodesics(*neighbour_graph(points, threads), threads)
    means = distances.mean(axis=1)
    scale = 1 / np.sqrt(np.where(means > 0, means, 1))  # m_i does not change row i's order
    found = np.empty((len(points), k), np.int32)

    def work(span: slice) -> None:
        costs = distances[span] * scale
        np.fill_diagonal(costs[:, span], np.inf)
        worst = np.partition(costs, k - 1)[:, k - 1 : k]
        better, tied = costs < worst, costs == worst  # ties go to the lower row
        room = k - better.sum(axis=1, keepdims=True)
        found[span] = np.nonzero(better | tied & (tied.cumsum(axis=1) <= room))[1].reshape(-1, k)

    parallel_map(work, batch_slices(len(points), 128), threads)
    return found
