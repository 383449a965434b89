"""The k smallest of each row, over tiles that arrive one at a time."""

from cython cimport floating
from libc.math cimport INFINITY
from libcpp.algorithm cimport nth_element
from libcpp.utility cimport pair
from libcpp.vector cimport vector

ctypedef pair[double, int] Candidate  # ties go to the lower column


def keep_smallest(
    const floating[:, ::1] tile,
    const floating[::1] bias,
    int first,
    const int[::1] skip,
    double[:, ::1] costs,
    int[:, ::1] columns,
):
    """Merge `bias - tile`, whose columns start at `first`, into each row's best so far.

    `costs` starts as infinity and `columns` as -1. A row never takes its column in `skip`.
    On return each row's worst is last, and the rest are in no order.
    """
    cdef Py_ssize_t k = costs.shape[1], row, j, count
    cdef vector[Candidate] pool = vector[Candidate](2 * k + 32)
    cdef Py_ssize_t room = pool.size()
    cdef const floating* values
    cdef const floating* offsets = &bias[0]
    cdef double cost, worst
    with nogil:
        for row in range(tile.shape[0]):
            count = 0
            while count < k and columns[row, count] >= 0:
                pool[count].first, pool[count].second = costs[row, count], columns[row, count]
                count += 1
            values, worst = &tile[row, 0], costs[row, k - 1]
            for j in range(tile.shape[1]):
                cost = offsets[j] - values[j]
                if cost < worst and first + j != skip[row]:
                    pool[count].first, pool[count].second = cost, <int>(first + j)
                    count += 1
                    if count == room:
                        worst, count = trim(pool, count, k), k
            trim(pool, count, k)
            for j in range(min(count, k)):
                costs[row, j], columns[row, j] = pool[j].first, pool[j].second


cdef double trim(vector[Candidate]& pool, Py_ssize_t count, Py_ssize_t k) noexcept nogil:
    """Bring the k best to the front, and return the cost to beat."""
    if count < k:
        return INFINITY
    nth_element(pool.begin(), pool.begin() + (k - 1), pool.begin() + count)
    return pool[k - 1].first
