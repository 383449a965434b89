import numpy as np
import pytest
import reference_manifold as reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from lear_fast.numerics import weights

TOLERANCE = {np.float32: 2e-3, np.float64: 1e-9}
seeds, sizes = st.integers(0, 2**32 - 1), st.integers(1, 24)
floats = st.sampled_from(list(TOLERANCE))


def problem(k, dim, seed=0, rank=None, dtype=np.float64, count=40):
    points, queries = np.split(reference.cloud(count + 6, dim, seed, rank).astype(dtype), [count])
    return points, queries, reference.nearest(queries, points, k)


def assert_multiple_weights_match(points, queries, near, eta):
    found = weights.multiple_weights(points, queries, near, 1e-3, eta, True)
    for query, rows, mean, count, block in zip(queries, near, *found, strict=True):
        w = reference.multiple_weights(points[rows] - query, 1e-3, eta)
        assert count == w.shape[1]
        assert_allclose(mean, w.mean(axis=1), atol=1e-6)
        assert_allclose(np.tril(block), np.tril(w @ w.T), atol=1e-6)
    without_blocks = weights.multiple_weights(points, queries, near, 1e-3, eta, False)
    assert_array_equal(without_blocks.means, found.means)
    return found.counts


@given(seeds, sizes, sizes, sizes, floats, st.sampled_from([1e-3, 0.1, 50]))
def test_single_weights_agree_with_the_svd(seed, k, dim, rank, dtype, regularisation):
    points, queries, near = problem(k, dim, seed, min(rank, dim), dtype)
    found = weights.barycenter_weights(points, queries, near, regularisation)
    expected = [
        reference.barycenter_weights(g, regularisation) for g in points[near] - queries[:, None]
    ]
    assert found.dtype == dtype
    assert_allclose(found, expected, atol=TOLERANCE[dtype])


@given(seeds, sizes, sizes, floats)
def test_each_neighbour_can_have_its_own_penalty(seed, k, dim, dtype):
    points, queries, near = problem(k, dim, seed, dtype=dtype)
    penalties = np.random.default_rng(seed).uniform(0.01, 4, near.shape)
    found = weights.barycenter_weights(points, queries, near, 0.01, penalties)
    for g, penalty, w in zip(points[near] - queries[:, None], penalties, found, strict=True):
        gram = g.astype(float) @ g.T
        ridge = 0.01 * np.sum(gram.diagonal() / penalty) * np.diag(penalty)
        expected = np.linalg.solve(gram + ridge, np.ones(k))
        assert_allclose(w, expected / expected.sum(), atol=TOLERANCE[dtype])


@pytest.mark.parametrize("kernels", weights.core.kernels())
@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])  # the extremes are solved directly
@pytest.mark.parametrize(
    ("k", "dim", "rank"), [(96, 1, 1), (97, 7, 7), (160, 300, 300), (99, 65, 9), (96, 40, 40)]
)
def test_many_neighbours_under_a_large_ridge(monkeypatch, kernels, scale, k, dim, rank):
    monkeypatch.setenv("LEAR_FAST_KERNELS", kernels)
    points, queries, near = problem(k, dim, rank=rank, dtype=np.float32, count=200)
    points, queries = points * np.float32(scale), queries * np.float32(scale)
    found = weights.barycenter_weights(points, queries, near, 0.006)
    for g, w in zip(points[near].astype(float) - queries[:, None], found, strict=True):
        expected = reference.barycenter_weights(g, 0.006)
        assert np.linalg.norm(w - expected) < 1e-4 * np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("k", "dim", "rank", "eta", "counts"),
    [
        pytest.param(30, 8, None, 0, {22}, id="fast"),
        pytest.param(9, 8, None, 0, {1}, id="one null direction"),
        pytest.param(30, 8, 3, 0, {27}, id="deficient rank"),
        pytest.param(6, 8, None, 0, {1}, id="no null space"),
        pytest.param(8, 8, 3, 0, {5}, id="k is d, deficient rank"),
        pytest.param(30, 8, None, 1e9, {29}, id="one direction always stays"),
    ],
)
def test_multiple_weights_agree_with_the_svd(k, dim, rank, eta, counts):
    assert set(assert_multiple_weights_match(*problem(k, dim, rank=rank), eta)) == counts


@given(seeds, sizes, sizes, sizes, st.sampled_from([0, 0.01, 0.3, 2]))
def test_multiple_weights_agree_with_the_svd_for_any_shape(seed, k, dim, rank, eta):
    assert_multiple_weights_match(*problem(k, dim, seed, min(rank, dim)), eta)


def test_a_point_off_its_neighbours_plane_takes_the_single_vector():
    points, queries, near = problem(12, 4)
    points[:, 0], queries[:, 0] = 0, 1  # no null vector has a sum, so none can be scaled to 1
    assert set(assert_multiple_weights_match(points, queries, near, 0)) == {1}


@pytest.mark.parametrize("k", [2, 9])
def test_neighbours_that_equal_the_point_weigh_alike(k):
    points, near = np.ones((k, 4)), np.arange(k, dtype=np.int32)[None]
    assert_allclose(weights.barycenter_weights(points, points[:1], near, 1e-3), 1 / k)
    assert_allclose(weights.multiple_weights(points, points[:1], near, 1e-3, 0, True).means, 1 / k)


def test_blend_is_the_weighted_sum():
    points, _, near = problem(5, 3)
    w = np.random.default_rng(0).normal(size=near.shape)
    assert_allclose(weights.blend(w, near, points), np.einsum("nk,nkd->nd", w, points[near]))


@pytest.mark.parametrize("dtype", TOLERANCE)
@pytest.mark.parametrize(("k", "dim", "rank"), [(150, 60, None), (50, 90, None), (150, 60, 10)])
def test_the_batched_solver_agrees_with_the_direct_solve(k, dim, rank, dtype):
    points, queries, near = problem(k, dim, rank=rank, dtype=dtype, count=200)
    found, solved = weights.OverlapSolver(points.astype(float), k).solve(queries, near, 1e-3)
    expected = np.zeros_like(found)
    np.put_along_axis(
        expected, near, weights.barycenter_weights(points, queries, near, 1e-3), axis=1
    )
    assert solved.all()
    assert_allclose(found, expected, atol=1e-3 * np.abs(expected).max())

    targets = reference.cloud(200, 13, 5).astype(dtype)
    solver = weights.OverlapSolver(points.astype(float), k, queries[0])
    blended, solved = solver.blender(targets, 1e-3, 1e-4)(queries, near)
    assert solved.all()
    assert_allclose(blended, expected @ targets, atol=1e-3 * np.abs(expected @ targets).max())


def test_the_batched_solver_leaves_a_tight_far_neighbourhood_to_the_direct_solve():
    points = reference.cloud(200, 20).astype(np.float32)
    points[:60] = 9 + points[:60] / 1000
    points -= points.mean(axis=0)
    queries = points[[0, 100]]
    near = reference.nearest(queries, points, 50)
    solver = weights.OverlapSolver(points.astype(float), 50)
    assert solver.solve(queries, near, 1e-3)[1].tolist() == [False, True]
