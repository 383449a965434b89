"""Weights that rebuild a point from its neighbours. docs/refine.md has the formulas.

G (k x d, row-major) holds the neighbours minus the point. LAPACK reads it as its transpose.
"""

from cython cimport floating
from libc.math cimport sqrt
from libcpp.algorithm cimport copy, fill
from libcpp.vector cimport vector
from scipy.linalg.cython_blas cimport dgemm, dgemv, dsyr2, dsyrk, dtrsm, sgemv, ssyrk
from scipy.linalg.cython_lapack cimport dpocon, dposv, dpotrf, dsyevd, sposv

# A direction with less than this share of a neighbourhood's variance is rounding error.
cdef double NEGLIGIBLE = 1e-11


def single_weights(
    const floating[:, ::1] points,
    const floating[:, ::1] queries,
    const int[:, ::1] neighbours,
    double regularisation,
    floating[:, ::1] out,
):
    """The regularised weights of each query: they sum to 1."""
    cdef int k = neighbours.shape[1], d = points.shape[1], m = min(k, d)
    cdef vector[floating] g = vector[floating](<size_t>k * d)
    cdef vector[floating] gram = vector[floating](<size_t>m * m), z = vector[floating](d)
    cdef Py_ssize_t i
    with nogil:
        for i in range(queries.shape[0]):
            gather(&points[0, 0], &queries[i, 0], &neighbours[i, 0], k, d, g.data(), gram.data())
            solve(g.data(), gram.data(), k, d, regularisation, z.data(), &out[i, 0])


def spectra(
    const double[:, ::1] points,
    const double[:, ::1] queries,
    const int[:, ::1] neighbours,
    double[:, ::1] out,
):
    """The min(k, d) squared singular values of each G, ascending, as shares of their sum."""
    cdef int k = neighbours.shape[1], d = points.shape[1], m = min(k, d)
    cdef vector[double] g = vector[double](<size_t>k * d), gram = vector[double](<size_t>m * m)
    cdef Py_ssize_t i
    with nogil:
        for i in range(queries.shape[0]):
            gather(&points[0, 0], &queries[i, 0], &neighbours[i, 0], k, d, g.data(), gram.data())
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
    cdef vector[double] g = vector[double](<size_t>k * d), q = vector[double](<size_t>k * m)
    cdef vector[double] gram = vector[double](<size_t>m * m), spare = vector[double](<size_t>m * m)
    cdef vector[double] w = vector[double](k), v = vector[double](k), z = vector[double](d)
    cdef double alpha, beta
    cdef bint wanted = blocks is not None
    cdef Py_ssize_t i
    with nogil:
        for i in range(queries.shape[0]):
            gather(&points[0, 0], &queries[i, 0], &neighbours[i, 0], k, d, g.data(), gram.data())
            copy(gram.begin(), gram.end(), spare.begin())
            solve(g.data(), spare.data(), k, d, regularisation, z.data(), w.data())
            copy(gram.begin(), gram.end(), spare.begin())
            if eta == 0 and k > d and basis_by_cholesky(g.data(), spare.data(), k, d, q.data()):
                rank = d
            else:
                rank = basis_by_spectrum(g.data(), gram.data(), k, d, eta, z.data(), q.data())
            s = k - rank
            alpha = project_ones(q.data(), k, rank, z.data(), v.data())
            if s == 0 or alpha < NEGLIGIBLE * k:
                rank, s, beta = -1, 1, 1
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
                write_block(q.data(), k, rank, beta, v.data(), w.data(), &blocks[i, 0, 0])


def add_blocks(
    double[:, ::1] matrix, const int[:, ::1] neighbours, const double[:, :, ::1] blocks
):
    """Add each block at its neighbours, which ascend. Lower triangles only."""
    cdef Py_ssize_t i, a, b
    cdef double* row
    with nogil:
        for i in range(blocks.shape[0]):
            for a in range(blocks.shape[1]):
                row = &matrix[neighbours[i, a], 0]
                for b in range(a + 1):
                    row[neighbours[i, b]] += blocks[i, a, b]


cdef void gather(
    const floating* points, const floating* query, const int* neighbours, int k, int d,
    floating* g, floating* gram,
) noexcept nogil:
    """Fill G, and the smaller of its two Gram matrices. Both are scaled to a trace of 1."""
    cdef int m = min(k, d), inner = max(k, d)
    cdef char* form = "T" if k <= d else "N"
    cdef floating one = 1, zero = 0, trace = 0
    cdef const floating* point
    cdef Py_ssize_t i, j
    for i in range(k):
        point = points + <Py_ssize_t>neighbours[i] * d
        for j in range(d):
            g[i * d + j] = point[j] - query[j]
    if floating is float:
        ssyrk("L", form, &m, &inner, &one, g, &d, &zero, gram, &m)
    else:
        dsyrk("L", form, &m, &inner, &one, g, &d, &zero, gram, &m)
    for i in range(m):
        trace += gram[i * m + i]
    if trace > 0:
        for i in range(m):
            for j in range(i, m):
                gram[i * m + j] /= trace
        if k > d:  # otherwise G is not used again
            trace = <floating>(1 / sqrt(trace))
            for i in range(<Py_ssize_t>k * d):
                g[i] *= trace


cdef int solve(
    floating* g, floating* gram, int k, int d, double regularisation, floating* z, floating* w
) except -1 nogil:
    """Solve (G Gt + regularisation I) w = 1, by Woodbury's identity if k > d. Spoils `gram`."""
    cdef int m = min(k, d), unit = 1, info
    cdef floating one = 1, zero = 0, minus = -1
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(m):
        gram[i * m + i] += <floating>regularisation
    fill(w, w + k, one)
    if floating is float:
        if k > d:
            sgemv("N", &d, &k, &one, g, &d, w, &unit, &zero, z, &unit)
        sposv("L", &m, &unit, gram, &m, z if k > d else w, &m, &info)
        if k > d:
            sgemv("T", &d, &k, &minus, g, &d, z, &unit, &one, w, &unit)
    else:
        if k > d:
            dgemv("N", &d, &k, &one, g, &d, w, &unit, &zero, z, &unit)
        dposv("L", &m, &unit, gram, &m, z if k > d else w, &m, &info)
        if k > d:
            dgemv("T", &d, &k, &minus, g, &d, z, &unit, &one, w, &unit)
    for i in range(k):
        total += w[i]
    if info != 0 or not total > 0:
        raise ValueError("a neighbourhood has no weights: rescale the vectors to ordinary sizes")
    for i in range(k):
        w[i] = <floating>(w[i] / total)
    return 0


# Both bases are orthonormal, span the tangent space, and are written as Q (k x rank, row-major).

cdef int basis_by_cholesky(double* g, double* gram, int k, int d, double* q) except -1 nogil:
    """Q = G inv(L)t. Returns 0 if G's rank is in doubt."""
    cdef vector[double] work
    cdef vector[int] indices
    cdef double one = 1, rcond = 0
    cdef int info
    work.resize(3 * d)
    indices.resize(d)
    dpotrf("L", &d, gram, &d, &info)
    if info == 0:
        dpocon("L", &d, gram, &d, &one, &rcond, work.data(), indices.data(), &info)
    if rcond < 100 * NEGLIGIBLE:
        return 0
    copy(g, g + <Py_ssize_t>k * d, q)
    dtrsm("L", "L", "N", "N", &d, &k, &one, gram, &d, q, &d)
    return 1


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


cdef double project_ones(double* q, int k, int rank, double* z, double* v) noexcept nogil:
    """v = P 1, where P = I - Q Qt projects on the null space. Returns v's squared length."""
    cdef int unit = 1, j
    cdef double one = 1, zero = 0, minus = -1, square = 0
    fill(v, v + k, one)
    if rank:
        dgemv("N", &rank, &k, &one, q, &rank, v, &unit, &zero, z, &unit)
        dgemv("T", &rank, &k, &minus, q, &rank, z, &unit, &one, v, &unit)
    for j in range(k):
        square += v[j] * v[j]
    return square


cdef void write_block(
    double* q, int k, int rank, double beta, double* u, double* w, double* block
) noexcept nogil:
    """P + beta (u wt + w ut). A negative rank leaves P out."""
    cdef int unit = 1
    cdef double one = 1, minus = -1
    cdef Py_ssize_t i
    for i in range(k):
        fill(block + i * k, block + i * k + i, 0.0)
        block[i * k + i] = rank >= 0
    if rank > 0:
        dsyrk("U", "T", &k, &rank, &minus, q, &rank, &one, block, &k)
    dsyr2("U", &k, &beta, u, &unit, w, &unit, block, &k)
