"""MLLE's multiple weights in float64, for any neighbourhood. docs/methods.md has the formulas."""

from libcpp.algorithm cimport fill
from libcpp.vector cimport vector
from scipy.linalg.cython_blas cimport dgemm, dtrsm
from scipy.linalg.cython_lapack cimport dpocon, dpotrf, dpotrs, dsyevd

include "neighbourhood.pxi"

# A direction with less than this share of a neighbourhood's variance is rounding error.
cdef double NEGLIGIBLE = 1e-11


def spectra(
    const double[:, ::1] points,
    const double[:, ::1] queries,
    const int[:, ::1] neighbours,
    double[:, ::1] out,
):
    """The min(k, d) squared singular values of each G, ascending, as shares of their sum."""
    cdef int k = neighbours.shape[1], d = points.shape[1], m = min(k, d)
    cdef vector[double] g = vector[double](<size_t>k * d), gram = vector[double](<size_t>m * m)
    cdef vector[double] ones = vector[double](k, 1)
    cdef Py_ssize_t i
    with nogil:
        for i in range(queries.shape[0]):
            gather(points, &queries[i, 0], &neighbours[i, 0], ones.data(), k, g.data(), gram.data())
            diagonalise(gram.data(), m, &out[i, 0], False)


def multiple_weights(
    const double[:, ::1] points,
    const double[:, ::1] queries,
    const int[:, ::1] neighbours,
    double regularisation,
    double eta,
    double[:, ::1] means,
    int[::1] counts,
    double[:, :, ::1] blocks,
):
    """MLLE's s weight vectors W for each query: their mean, s, and the lower triangle of W Wt.

    `eta` bounds the variance left outside the tangent space, relative to that inside it.
    `blocks` may be None. Where there is no null space to draw on, W is the single vector.
    """
    cdef int k = neighbours.shape[1], d = points.shape[1], m = min(k, d), rank, s, j
    cdef vector[double] g = vector[double](<size_t>k * d), q
    cdef vector[double] gram = vector[double](<size_t>m * m), spare = vector[double](<size_t>m * m)
    cdef vector[double] w = vector[double](k), v = vector[double](k), z = vector[double](d)
    cdef vector[double] ones = vector[double](k, 1)
    cdef double alpha, beta, rcond, one = 1
    cdef double* block
    cdef bint wanted = blocks is not None, with_p
    cdef Py_ssize_t i
    with nogil:
        for i in range(queries.shape[0]):
            block = &blocks[i, 0, 0] if wanted else NULL
            gather(points, &queries[i, 0], &neighbours[i, 0], ones.data(), k, g.data(), gram.data())
            copy(gram.begin(), gram.end(), spare.begin())
            solve(g.data(), spare.data(), ones.data(), k, d, regularisation, z.data(), w.data())
            copy(gram.begin(), gram.end(), spare.begin())
            rcond = factorise(spare.data(), d) if eta == 0 and k > d else 0
            if rcond >= 100 * NEGLIGIBLE:  # full rank, so Q is G inv(L)t
                rank = d
                alpha = project_ones(g.data(), spare.data(), k, d, z.data(), v.data())
                if wanted:
                    dtrsm("L", "L", "N", "N", &d, &k, &one, spare.data(), &d, g.data(), &d)
                    projector(g.data(), k, d, block)
            else:
                q.resize(<size_t>k * m)
                rank = basis_by_spectrum(g.data(), gram.data(), k, d, eta, z.data(), q.data())
                alpha = project_ones(q.data(), NULL, k, rank, z.data(), v.data())
                if wanted:
                    projector(q.data(), k, rank, block)
            s = k - rank
            with_p = not (s == 0 or alpha < NEGLIGIBLE * k)
            if not with_p:
                s, beta = 1, 1
                fill(v.begin(), v.end(), 0)
            else:
                alpha = sqrt(alpha / s)
                beta = 1 - alpha
                for j in range(k):
                    v[j] /= alpha
            counts[i] = s
            for j in range(k):
                means[i, j] = v[j] / s + beta * w[j]
                v[j] += 0.5 * beta * s * w[j]
            if wanted:
                finish_block(k, with_p, beta, v.data(), w.data(), block)


cdef double factorise(double* gram, int d) except -1 nogil:
    """Overwrite `gram` with its Cholesky factor L. Returns its reciprocal condition number."""
    cdef vector[double] work
    cdef vector[int] indices
    cdef double one = 1, rcond = 0
    cdef int info
    work.resize(3 * d)
    indices.resize(d)
    dpotrf("L", &d, gram, &d, &info)
    if info == 0:
        dpocon("L", &d, gram, &d, &one, &rcond, work.data(), indices.data(), &info)
    return rcond


# Q (k x rank, row-major) is an orthonormal basis of the tangent space, and P = I - Q Qt.

cdef int basis_by_spectrum(
    double* g, double* gram, int k, int d, double eta, double* values, double* q
) except -1 nogil:
    """The fewest leading singular vectors that leave out less than `eta`. Returns their number."""
    cdef int m = min(k, d), dropped = 0, rank
    cdef double one = 1, zero = 0, tail = 0
    cdef double* kept
    cdef Py_ssize_t i, j
    diagonalise(gram, m, values, True)
    while dropped < m:
        tail += values[dropped]
        if values[dropped] > NEGLIGIBLE and (dropped == m - 1 or tail >= eta * (1 - tail)):
            break
        dropped += 1
    rank, kept = m - dropped, gram + <Py_ssize_t>dropped * m
    if k <= d:
        for i in range(k):
            for j in range(rank):
                q[i * rank + j] = kept[j * m + i]
    elif rank:
        for j in range(rank):
            for i in range(d):
                kept[j * m + i] /= sqrt(values[dropped + j])
        dgemm("T", "N", &rank, &k, &d, &one, kept, &d, g, &d, &zero, q, &rank)
    return rank


cdef int diagonalise(double* gram, int m, double* values, bint vectors) except -1 nogil:
    cdef int size = 1 + 40 * m + (2 * m * m if vectors else 0), count = 3 + 5 * m, info
    cdef char* job = "V" if vectors else "N"
    cdef vector[double] work
    cdef vector[int] indices
    work.resize(size)
    indices.resize(count)
    dsyevd(job, "L", &m, gram, &m, values, work.data(), &size, indices.data(), &count, &info)
    if info != 0:
        raise ValueError("a neighbourhood has no spectrum: rescale the vectors to ordinary sizes")
    return 0


cdef double project_ones(
    double* q, double* factor, int k, int rank, double* z, double* v
) noexcept nogil:
    """v = P 1, from Q or else from G and its factor L. Returns v's squared length."""
    cdef int unit = 1, info, j
    cdef double one = 1, zero = 0, minus = -1, square = 0
    fill(v, v + k, one)
    if rank:
        dgemv("N", &rank, &k, &one, q, &rank, v, &unit, &zero, z, &unit)
        if factor != NULL:
            dpotrs("L", &rank, &unit, factor, &rank, z, &rank, &info)
        dgemv("T", &rank, &k, &minus, q, &rank, z, &unit, &one, v, &unit)
    for j in range(k):
        square += v[j] * v[j]
    return square


cdef void projector(double* q, int k, int rank, double* block) noexcept nogil:
    """The lower triangle of Q Qt."""
    cdef double one = 1, zero = 0
    if rank:
        dsyrk("U", "T", &k, &rank, &one, q, &rank, &zero, block, &k)
    else:
        fill(block, block + <Py_ssize_t>k * k, zero)


cdef void finish_block(
    int k, bint with_p, double beta, double* u, double* w, double* block
) noexcept nogil:
    """From Q Qt to P + beta (u wt + w ut), or to that without P."""
    cdef Py_ssize_t i, j
    cdef double left, right, share = with_p
    for i in range(k):
        left, right = beta * u[i], beta * w[i]
        for j in range(i + 1):
            block[i * k + j] = left * w[j] + right * u[j] - share * block[i * k + j]
        block[i * k + i] += share
