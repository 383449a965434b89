"""Reachability and cycles in directed graphs given as (source, target) rows."""

from collections.abc import Iterator

import numpy as np

from .._graphs import reach
from .rows import Array, Indices, distinct

MAX_PAIRS = 50_000_000


def pack_pairs(pairs: Array) -> Array:
    """Pack each pair into one integer that sorts in the same order."""
    keys: Array = pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]
    return keys


def unpack_pairs(keys: Array) -> Indices:
    pairs = np.empty((len(keys), 2), np.int32)
    pairs[:, 0], pairs[:, 1] = keys >> 32, keys & 0xFFFFFFFF
    return pairs


def adjacency(edges: Indices, nodes: int) -> tuple[Array, Indices]:
    """Convert sorted edges to compressed sparse rows: offsets and targets."""
    starts = np.append(0, np.cumsum(np.bincount(edges[:, 0], minlength=nodes)))
    return starts.astype(np.int64), np.ascontiguousarray(edges[:, 1])


def transitive_closure(edges: Indices, nodes: int) -> Indices:
    """Return every pair (a, b) such that b is reachable from a and differs from it."""
    starts, targets = adjacency(unpack_pairs(distinct(pack_pairs(edges))), nodes)
    buffer = np.empty((2 * nodes + (1 << 20), 2), np.int32)

    def pieces() -> Iterator[Indices]:
        seen_by, node = np.full(nodes, -1, np.int32), 0
        while node < nodes:
            node, count = reach(starts, targets, node, seen_by, buffer)
            yield buffer[:count]

    # Count first, so that too large a closure is refused without being held.
    total = 0
    for piece in pieces():
        total += len(piece)
        if total > MAX_PAIRS:
            raise ValueError(
                f"the closure has more than {MAX_PAIRS:,} pairs, the limit. Ambiguous words join "
                "unrelated branches: close the taxonomy by identifier, or use the direct pairs"
            )
    closed, filled = np.empty((total, 2), np.int32), 0
    for piece in pieces():
        closed[filled : filled + len(piece)] = piece
        filled += len(piece)
    return closed


def first_occurrences(pairs: Array) -> Array:
    """Return the index of each distinct pair's first occurrence, in ascending order."""
    return np.sort(np.unique(pack_pairs(pairs), return_index=True)[1])


def count_cycles(edges: Indices, nodes: int) -> int:
    """Count the strongly connected components of two or more nodes. Edges must be sorted."""
    return int(np.count_nonzero(np.bincount(_strong_components(edges, nodes)) > 1))


def in_cycles(edges: Indices, nodes: int) -> Array:
    """Return the nodes on a cycle of two or more nodes. Edges must be sorted by source."""
    rising = edges[:, 0] < edges[:, 1]
    if rising.all() or not rising.any():  # as in most files, and it saves importing SciPy
        return np.empty(0, np.intp)
    groups = _strong_components(edges, nodes)
    return np.flatnonzero(np.bincount(groups)[groups] > 1)


def _strong_components(edges: Indices, nodes: int) -> Array:
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import connected_components

    starts, targets = adjacency(edges, nodes)
    graph = csr_matrix((np.ones(len(targets)), targets, starts), (nodes, nodes))
    groups: Array = connected_components(graph, connection="strong")[1]
    return groups
