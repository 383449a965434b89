# A neighbourhood's Gram matrix and its regularised solution, which both kinds of weights need.
#
# G (k x d, row-major) holds the neighbours minus the point. LAPACK reads it as its transpose.

from libc.math cimport sqrt
from libcpp.algorithm cimport copy
from scipy.linalg.cython_blas cimport dgemv, dsyrk
from scipy.linalg.cython_lapack cimport dposv


cdef void gather(
    const double[:, ::1] points, const double* query, const int* neighbours,
    const double* scales, int k, double* g, double* gram,
) noexcept nogil:
    """Fill G, and the smaller of its two Gram matrices. Both are scaled to a trace of 1."""
    cdef int d = points.shape[1], m = min(k, d), inner = max(k, d)
    cdef char* form = "T" if k <= d else "N"
    cdef double one = 1, zero = 0, trace = 0, scale
    cdef const double* point
    cdef Py_ssize_t i, j
    for i in range(k):
        point, scale = &points[neighbours[i], 0], scales[i]
        for j in range(d):
            g[i * d + j] = scale * (point[j] - query[j])
    dsyrk("L", form, &m, &inner, &one, g, &d, &zero, gram, &m)
    for i in range(m):
        trace += gram[i * m + i]
    if trace > 0:
        for i in range(m):
            for j in range(i, m):
                gram[i * m + j] /= trace
        if k > d:  # otherwise G is not used again
            trace = 1 / sqrt(trace)
            for i in range(<Py_ssize_t>k * d):
                g[i] *= trace


cdef int solve(
    double* g, double* gram, const double* scales, int k, int d, double regularisation,
    double* z, double* w,
) except -1 nogil:
    """w is `scales` times the solution of (G Gt + regularisation I) y = scales, brought to sum 1.

    Uses Woodbury's identity if k > d. Spoils `gram`.
    """
    cdef int m = min(k, d), unit = 1, info
    cdef double one = 1, zero = 0, minus = -1
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(m):
        gram[i * m + i] += regularisation
    copy(scales, scales + k, w)
    if k > d:
        dgemv("N", &d, &k, &one, g, &d, w, &unit, &zero, z, &unit)
    dposv("L", &m, &unit, gram, &m, z if k > d else w, &m, &info)
    if k > d:
        dgemv("T", &d, &k, &minus, g, &d, z, &unit, &one, w, &unit)
    for i in range(k):
        w[i] *= scales[i]
        total += w[i]
    if info != 0 or not total > 0:
        raise ValueError("a neighbourhood has no weights: rescale the vectors to ordinary sizes")
    for i in range(k):
        w[i] /= total
    return 0
