"""The single weights that rebuild a point from its neighbours, in float64."""

from libcpp.vector cimport vector

include "neighbourhood.pxi"


def barycenter_weights(
    const double[:, ::1] points,
    const double[:, ::1] queries,
    const int[:, ::1] neighbours,
    double regularisation,
    const double[:, ::1] scales,
    double[:, ::1] out,
):
    """The regularised weights of each query: they sum to 1. `scales` multiply G's rows."""
    cdef int k = neighbours.shape[1], d = points.shape[1], m = min(k, d)
    cdef vector[double] g = vector[double](<size_t>k * d)
    cdef vector[double] gram = vector[double](<size_t>m * m), z = vector[double](d)
    cdef Py_ssize_t i
    with nogil:
        for i in range(queries.shape[0]):
            gather(points, &queries[i, 0], &neighbours[i, 0], &scales[i, 0], k, g.data(), gram.data())
            solve(g.data(), gram.data(), &scales[i, 0], k, d, regularisation, z.data(), &out[i, 0])
