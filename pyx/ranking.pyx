# cython: boundscheck=True
"""The inner loops of candidate retrieval, over sparse (query, target, score) triples."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.algorithm cimport partial_sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

ctypedef fused Target:
    int32_t
    int64_t

ctypedef fused Score:
    float
    double

# Minus the score, then the target and the position, so that the best sorts first.
ctypedef pair[double, pair[int64_t, int64_t]] Ranked

cdef extern from *:
    void __builtin_prefetch(const void*) nogil


cdef inline void keep_best(vector[Ranked]& found, size_t k) noexcept nogil:
    k = min(k, found.size())
    partial_sort(found.begin(), found.begin() + k, found.end())
    found.resize(k)


def top_k(
    const int32_t[::1] queries,
    const Target[::1] targets,
    const Score[::1] scores,
    size_t k,
    int64_t[::1] out,
):
    """Write the positions of each query's `k` best triples to `out`, and return their number.

    The queries must be sorted, and `k` positive. Ties go to the lower target.
    """
    cdef Py_ssize_t i = 0, count = 0, n = queries.shape[0]
    cdef int32_t query
    cdef double floor
    cdef vector[Ranked] found
    cdef Ranked item
    found.reserve(4 * k)
    with nogil:
        while i < n:
            query, floor = queries[i], -1e300
            found.clear()
            while i < n and queries[i] == query:
                if scores[i] >= floor:
                    item.first, item.second.first, item.second.second = -scores[i], targets[i], i
                    found.push_back(item)
                    if found.size() == 4 * k:
                        keep_best(found, k)
                        floor = -found.back().first
                i += 1
            keep_best(found, k)
            for item in found:
                out[count] = item.second.second
                count += 1
    return count


def top_targets(
    const int32_t[::1] queries,
    const Target[::1] targets,
    const Score[::1] scores,
    int32_t[::1] slots,
    int32_t[:, ::1] out,
):
    """Write each query's targets with the highest summed scores to its row of `out`.

    `slots` is scratch space, with a zero for each target. Scores are summed in their given order.
    """
    cdef Py_ssize_t i, query, n = queries.shape[0]
    cdef vector[int64_t] next_of = vector[int64_t](n)
    cdef vector[int64_t] first_of = vector[int64_t](out.shape[0], -1)
    cdef vector[Ranked] found
    cdef Ranked item
    found.reserve(slots.shape[0])
    for i in range(n - 1, -1, -1):
        next_of[i] = first_of.at(queries[i])
        first_of[queries[i]] = i
    with nogil:
        for query in range(out.shape[0]):
            found.clear()
            i = first_of[query]
            while i >= 0:
                if not slots[targets[i]]:
                    item.first, item.second.first = 0, targets[i]
                    found.push_back(item)
                    slots[targets[i]] = found.size()
                found[slots[targets[i]] - 1].first -= scores[i]
                i = next_of[i]
            for item in found:
                slots[item.second.first] = 0
            keep_best(found, out.shape[1])
            for i in range(<Py_ssize_t>found.size()):
                out[query, i] = found[i].second.first


def accumulate(
    const int32_t[::1] queries,
    const Target[::1] targets,
    const Score[::1] scores,
    const int32_t[::1] columns,
    const uint8_t[:, ::1] slots,
    bint maximum,
    float[:, ::1] out,
):
    """Add each score to `out[query, slots[query, columns[target]]]`, or keep the maximum there.

    Slot 0 is skipped.
    """
    cdef Py_ssize_t i
    cdef uint8_t slot
    cdef float* cell
    with nogil:
        for i in range(queries.shape[0]):
            slot = slots[queries[i], columns[targets[i]]]
            if slot:
                cell = &out[queries[i], slot]
                cell[0] = max(cell[0], <float>scores[i]) if maximum else cell[0] + <float>scores[i]


def gather_products(
    const float[:, ::1] queries,
    const float[:, ::1] points,
    const int64_t[:, ::1] table,
    float[:, ::1] out,
):
    """Write the dot product of each query with each point in its row of `table`."""
    cdef Py_ssize_t row, column, i, lane, dim = points.shape[1]
    cdef const float* query
    cdef const float* point
    cdef const float* ahead
    cdef float[16] sums
    cdef float total
    if queries.shape[1] != dim:
        raise ValueError("the queries and the points differ in width")
    with nogil:
        for row in range(table.shape[0]):
            query = &queries[row, 0]
            for column in range(table.shape[1]):
                point = &points[table[row, column], 0]
                ahead = &points[table[row, min(column + 2, table.shape[1] - 1)], 0]
                for lane in range(16):
                    sums[lane] = 0
                for i in range(0, dim - 15, 16):
                    __builtin_prefetch(ahead + i)
                    for lane in range(16):
                        sums[lane] += query[i + lane] * point[i + lane]
                total = 0
                for i in range(dim - dim % 16, dim):
                    total += query[i] * point[i]
                for lane in range(16):
                    total += sums[lane]
                out[row, column] = total
