"""Weights that rebuild a point from its neighbours. docs/refine.md has the formulas.

G (k x d, row-major) holds the neighbours minus the point. LAPACK reads it as its transpose.
"""

from cython cimport floating
from libc.math cimport sqrt
from libcpp.algorithm cimport copy, fill
from libcpp.vector cimport vector
from scipy.linalg.cython_blas cimport dgemm, dgemv, dsyrk, dtrsm, sgemv, ssyrk, strsm
from scipy.linalg.cython_lapack cimport dpocon, dposv, dpotrf, dpotrs, dsyevd, sposv

# A direction with less than this share of a neighbourhood's variance is rounding error.
cdef double NEGLIGIBLE = 1e-11
# Most of a large fit goes on the projectors. Float32 halves that, and is enough where G is well
# conditioned and both spaces are wide: the alignment matrix then has a wide gap in its spectrum.
cdef double WELL_CONDITIONED = 1e-6
cdef int WIDE = 128


def single_weights(
    const floating[:, ::1] points,
    const floating[:, ::1] queries,
    const int[:, ::1] neighbours,
    double regularisation,
    const floating[:, ::1] scales,
    floating[:, ::1] out,
):
    """The regularised weights of each query: they sum to 1. `scales` multiply G's rows."""
    cdef int k = neighbours.shape[1], d = points.shape[1], m = min(k, d)
    cdef vector[floating] g = vector[floating](<size_t>k * d)
    cdef vector[floating] gram = vector[floating](<size_t>m * m), z = vector[floating](d)
    cdef Py_ssize_t i
    with nogil:
        for i in range(queries.shape[0]):
            gather(points, &queries[i, 0], &neighbours[i, 0], &scales[i, 0], k, g.data(), gram.data())
            solve(g.data(), gram.data(), &scales[i, 0], k, d, regularisation, z.data(), &out[i, 0])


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
    cdef vector[float] rough_q, rough
    cdef double alpha, beta, rcond, one = 1
    cdef double* block
    cdef bint wanted = blocks is not None, roughly, with_p
    cdef Py_ssize_t i
    with nogil:
        for i in range(queries.shape[0]):
            block = &blocks[i, 0, 0] if wanted else NULL
            gather(points, &queries[i, 0], &neighbours[i, 0], ones.data(), k, g.data(), gram.data())
            copy(gram.begin(), gram.end(), spare.begin())
            solve(g.data(), spare.data(), ones.data(), k, d, regularisation, z.data(), w.data())
            copy(gram.begin(), gram.end(), spare.begin())
            rcond = factorise(spare.data(), d) if eta == 0 and k > d else 0
            roughly = wanted and rcond >= WELL_CONDITIONED and min(d, k - d) >= WIDE
            if rcond >= 100 * NEGLIGIBLE:  # full rank, so Q is G inv(L)t
                rank = d
                alpha = project_ones(g.data(), spare.data(), k, d, z.data(), v.data())
                if roughly:
                    rough_projector(g.data(), spare.data(), k, d, rough_q, rough)
                elif wanted:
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
            if roughly:
                finish_block(k, with_p, beta, v.data(), w.data(), rough.data(), block)
            elif wanted:
                finish_block(k, with_p, beta, v.data(), w.data(), block, block)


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
    const floating[:, ::1] points, const floating* query, const int* neighbours,
    const floating* scales, int k, floating* g, floating* gram,
) noexcept nogil:
    """Fill G, and the smaller of its two Gram matrices. Both are scaled to a trace of 1."""
    cdef int d = points.shape[1], m = min(k, d), inner = max(k, d)
    cdef char* form = "T" if k <= d else "N"
    cdef floating one = 1, zero = 0, trace = 0, scale
    cdef const floating* point
    cdef Py_ssize_t i, j
    for i in range(k):
        point, scale = &points[neighbours[i], 0], scales[i]
        for j in range(d):
            g[i * d + j] = scale * (point[j] - query[j])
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
    floating* g, floating* gram, const floating* scales, int k, int d, double regularisation,
    floating* z, floating* w,
) except -1 nogil:
    """w is `scales` times the solution of (G Gt + regularisation I) y = scales, brought to sum 1.

    Uses Woodbury's identity if k > d. Spoils `gram`.
    """
    cdef int m = min(k, d), unit = 1, info
    cdef floating one = 1, zero = 0, minus = -1
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(m):
        gram[i * m + i] += <floating>regularisation
    copy(scales, scales + k, w)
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
        w[i] *= scales[i]
        total += w[i]
    if info != 0 or not total > 0:
        raise ValueError("a neighbourhood has no weights: rescale the vectors to ordinary sizes")
    for i in range(k):
        w[i] = <floating>(w[i] / total)
    return 0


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


cdef int rough_projector(
    double* g, double* factor, int k, int d, vector[float]& q, vector[float]& square
) except -1 nogil:
    """The same in float32, from G and its factor L."""
    cdef Py_ssize_t i, j, part
    cdef float one = 1, zero = 0
    q.resize(<size_t>k * d)
    square.resize(<size_t>k * k)
    for part in range(0, k, 16):  # transposed, since BLAS solves much faster from the right
        for j in range(d):
            for i in range(part, min(part + 16, k)):
                q[j * k + i] = <float>g[i * d + j]
    copy(factor, factor + <Py_ssize_t>d * d, square.data())
    strsm("R", "L", "T", "N", &k, &d, &one, square.data(), &d, q.data(), &k)
    ssyrk("U", "N", &k, &d, &one, q.data(), &k, &zero, square.data(), &k)
    return 0


cdef void finish_block(
    int k, bint with_p, double beta, double* u, double* w, floating* qqt, double* block
) noexcept nogil:
    """From Q Qt to P + beta (u wt + w ut), or to that without P."""
    cdef Py_ssize_t i, j
    cdef double left, right, share = with_p
    for i in range(k):
        left, right = beta * u[i], beta * w[i]
        for j in range(i + 1):
            block[i * k + j] = left * w[j] + right * u[j] - share * qqt[i * k + j]
        block[i * k + i] += share
