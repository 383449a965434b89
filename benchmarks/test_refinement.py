"""MLLE against scikit-learn, geodesics against SciPy, and refining a whole vocabulary."""

from functools import partial

import inputs
import numpy as np
import pytest
from measuring import CPUS, MB, best_threads, isolated, limit, timed
from threadpoolctl import threadpool_limits

import lear_fast as lf
from lear_fast.manifold import geodesics as neighbours
from lear_fast.numerics.rows import directions_and_lengths

# The window's first row, its size, the neighbours, the dimension and the words to place.
START, N, K, DIM, WORDS = (
    (7000, 1001, 500, 300, 5000) if inputs.PAPER else (2000, 301, 150, 100, 2000)
)
COUNTS = (WORDS // 5, WORDS)
COMPARED = 300  # scikit-learn places only so many


def points(size):
    """A window, and words to place."""
    matrix = inputs.vectors().matrix[:, :DIM]
    return matrix[START : START + size].copy(), matrix[:WORDS].copy()


def cosines(matrix):
    units = directions_and_lengths(np.ascontiguousarray(matrix[:COMPARED], np.float32))[0]
    return units @ units.T


def ours(size, k, metric):
    """The costs of the fit and of placing each of COUNTS, and the placed words' cosines."""
    window, words = points(size)
    lf.GeodesicMLLE(n_neighbors=10, metric=metric).fit_transform(window[:30, :5])
    model = lf.GeodesicMLLE(n_neighbors=k, metric=metric)
    fit = timed(partial(model.fit, window))[0]
    placing = [timed(partial(model.transform, words[:count]))[0] for count in COUNTS]
    return fit, placing, cosines(model.transform(words[:COMPARED]))


def scikit_learn():
    """Each step runs on the number of threads that suits it."""
    from scipy.linalg import svd
    from sklearn.manifold import LocallyLinearEmbedding

    window, words = points(N)
    model = LocallyLinearEmbedding(
        n_neighbors=K, n_components=DIM, method="modified", eigen_solver="dense"
    )
    with threadpool_limits(best_threads(lambda _: svd(window[:K].astype(float)))):  # most of a fit
        fit = timed(lambda: model.fit(window))[0]
    with threadpool_limits(best_threads(lambda _: model.transform(words[:20]))):
        transform, placed = timed(lambda: model.transform(words[:COMPARED]))
    return fit, transform, cosines(placed)


def geodesics(threads):
    """By SciPy, which has no threads, if `threads` is None."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import dijkstra

    starts, targets, lengths = neighbours.neighbour_graph(points(2 * N - 1)[0].astype(float), 1)
    if threads is None:
        graph = csr_matrix((lengths, targets, starts))
        return timed(lambda: dijkstra(graph, directed=True))  # it holds both directions already
    return timed(lambda: neighbours.geodesics(starts, targets, lengths, threads))


def refine_all(method):
    vectors = inputs.vectors()
    lf.refine(vectors.matrix[:30, :5], method=method, progress=False)
    cost, refined = timed(lambda: lf.refine(vectors, method=method, progress=False))
    assert refined.words == vectors.words
    return cost, len(vectors), cosines(refined.matrix[-COMPARED:])


def whiten_in_numpy():
    matrix = inputs.vectors().matrix

    def whiten():
        window = matrix[:50_000][matrix[:50_000].any(axis=1)]
        variances, axes = np.linalg.eigh(np.cov(window.T, dtype=np.float32))
        return (matrix - window.mean(axis=0)) @ (axes / np.sqrt(variances + 0.3 * variances.mean()))

    cost, whitened = timed(whiten)
    return cost, cosines(whitened[-COMPARED:])


@pytest.fixture(scope="module")
def default():
    return isolated(ours, N, K, "geodesic")


@pytest.fixture(scope="module")
def whitening():
    return isolated(refine_all, "whiten")


def test_scikit_learn(row, default):
    their_fit, their_transform, expected = isolated(scikit_learn)
    euclidean = isolated(ours, N, K, "euclidean")
    np.testing.assert_allclose(euclidean[2], expected, atol=0.005)
    row(f"fit N={N:,}, k={K}, d={DIM}: scikit-learn", their_fit)
    for metric, (fit, _, _) in {"Euclidean": euclidean, "geodesic": default}.items():
        ratio = their_fit.seconds / fit.seconds
        row(f"  lear_fast, {metric}", fit, ratio, "x as fast", at_least=25, fail_below=limit(10))
    for count, cost in zip(COUNTS, euclidean[1], strict=True):
        theirs = their_transform.scaled(count / COMPARED)
        row(f"transform {count:,} words: scikit-learn, scaled from {COMPARED}", theirs)
        ratio = theirs.seconds / cost.seconds
        row("  lear_fast", cost, ratio, "x as fast", at_least=150, fail_below=limit(40))


@pytest.mark.whole
def test_large_window(row, default):
    fit, (_, transform), found = isolated(ours, 2 * N - 1, 2 * K, "geodesic")
    assert np.corrcoef(found.ravel(), default[2].ravel())[0, 1] > 0.8
    case = f"fit N={2 * N - 1:,}, k={2 * K:,}"
    row(case, fit, fit.peak / (1000 * MB), "of 1 GB", at_most=1, fail_above=1.2)
    ratio = transform.seconds / default[1][1].seconds
    row(f"  transform {WORDS:,} words", transform, ratio, f"x the time at N={N:,}")


def test_geodesics(row):
    theirs, expected = isolated(geodesics, None)
    row(f"geodesics, N={2 * N - 1:,}: SciPy's Dijkstra", theirs)
    for threads in sorted({1, CPUS}):
        cost, found = isolated(geodesics, threads)
        np.testing.assert_allclose(found, expected, rtol=1e-12)
        ratio = theirs.seconds / cost.seconds
        row(f"  lear_fast, threads={threads}", cost, ratio, "x as fast", at_least=1, fail_below=0.6)


def test_whiten_all(row, whitening):
    (cost, words, found), (theirs, expected) = whitening, isolated(whiten_in_numpy)
    np.testing.assert_allclose(found, expected, atol=1e-3)
    row(f"whiten all {words:,} words: plain NumPy in float32", theirs)
    ratio = theirs.seconds / cost.seconds
    row("  lear_fast", cost, ratio, "x as fast", at_least=1, fail_below=limit(0.4))
    row("  its memory", None, cost.peak / theirs.peak, "x NumPy's", at_most=0.8, fail_above=1)
