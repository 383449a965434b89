"""Searches over graphs in compressed sparse rows."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

cdef struct Entry:
    double distance
    int node


def shortest_paths(
    const int64_t[::1] starts,
    const int[::1] targets,
    const double[::1] lengths,
    int first,
    double[:, ::1] out,
):
    """Dijkstra from nodes `first`, `first + 1`, ...: one to each row of `out`."""
    cdef Py_ssize_t nodes = out.shape[1], row, edge, size
    cdef vector[Entry] heap = vector[Entry](nodes)
    cdef vector[int] places = vector[int](nodes)
    cdef double* known
    cdef Entry nearest, found
    with nogil:
        for row in range(out.shape[0]):
            known = &out[row, 0]
            for edge in range(nodes):
                known[edge] = INFINITY
            heap[0].distance, heap[0].node, size = 0, <int>(first + row), 1
            known[first + row] = 0
            while size:
                nearest = heap[0]
                size -= 1
                sink(heap.data(), places.data(), size, heap[size])
                for edge in range(starts[nearest.node], starts[nearest.node + 1]):
                    found.node, found.distance = targets[edge], nearest.distance + lengths[edge]
                    if found.distance < known[found.node]:
                        if known[found.node] == INFINITY:
                            places[found.node] = <int>size
                            size += 1
                        known[found.node] = found.distance
                        rise(heap.data(), places.data(), places[found.node], found)


cdef inline void rise(Entry* heap, int* places, Py_ssize_t at, Entry entry) noexcept nogil:
    while at and entry.distance < heap[(at - 1) // 2].distance:
        heap[at] = heap[(at - 1) // 2]
        places[heap[at].node] = <int>at
        at = (at - 1) // 2
    heap[at] = entry
    places[entry.node] = <int>at


cdef inline void sink(Entry* heap, int* places, Py_ssize_t size, Entry entry) noexcept nogil:
    """Refill the root. The gap sinks to a leaf with no branch to mispredict; `entry` rises there."""
    cdef Py_ssize_t at = 0, child = 1
    while child < size:
        child += heap[child + 1].distance < heap[child].distance  # heap[size] is `entry` itself
        if child == size:
            break
        heap[at] = heap[child]
        places[heap[at].node] = <int>at
        at, child = child, 2 * child + 1
    rise(heap, places, at, entry)


def reach(
    const int64_t[::1] starts,
    const int[::1] targets,
    int first,
    int[::1] seen_by,
    int[:, ::1] out,
):
    """Write (node, reachable node) pairs to `out`, for nodes from `first` on.

    `out` needs a row per node at least, and `seen_by` starts as -1. It stops when `out` might
    overflow or after about 0.1 s of work, and returns the next node and the number of pairs.
    """
    cdef Py_ssize_t nodes = starts.shape[0] - 1, count = 0, work = 0, cursor, edge
    cdef int source = first, node
    with nogil:
        while source < nodes and count + nodes <= out.shape[0] and work < 50_000_000:
            seen_by[source] = node = source
            cursor = count  # the pairs written so far are the queue
            while True:
                work += starts[node + 1] - starts[node]
                for edge in range(starts[node], starts[node + 1]):
                    if seen_by[targets[edge]] != source:
                        seen_by[targets[edge]] = source
                        out[count, 0], out[count, 1] = source, targets[edge]
                        count += 1
                if cursor == count:
                    break
                node = out[cursor, 1]
                cursor += 1
            source += 1
    return source, count
