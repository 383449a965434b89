"""LAPACK's reduction of a symmetric matrix to tridiagonal form, one panel to a call.

As one call (dsytrd) it takes minutes on a large window, and cannot be interrupted.
"""

from libcpp.vector cimport vector
from scipy.linalg.cython_blas cimport dsyr2k
from scipy.linalg.cython_lapack cimport dlatrd, dormtr


def reduce_panel(double[:, ::1] matrix, int size, int width, double[::1] off, double[::1] tau):
    """Reduce the last `width` rows of the leading `size` x `size` lower triangle."""
    cdef int n = matrix.shape[0], rest = size - width
    cdef vector[double] w = vector[double](<size_t>size * width)
    cdef double one = 1, minus = -1
    with nogil:
        dlatrd("U", &size, &width, &matrix[0, 0], &n, &off[0], &tau[0], w.data(), &size)
        dsyr2k(
            "U", "N", &rest, &width, &minus, &matrix[rest, 0], &n, w.data(), &size,
            &one, &matrix[0, 0], &n,
        )


def restore(double[:, ::1] matrix, double[::1] tau, double[:, ::1] vectors):
    """Turn eigenvectors of the tridiagonal form, one to a row, into those of the matrix."""
    cdef int n = matrix.shape[0], count = vectors.shape[0], size = 64 * (count + 65), info
    cdef vector[double] work = vector[double](size)
    with nogil:
        dormtr(
            "L", "U", "N", &n, &count, &matrix[0, 0], &n, &tau[0], &vectors[0, 0], &n,
            work.data(), &size, &info,
        )
