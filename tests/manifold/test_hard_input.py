"""Awkward points give a right result or a clear error, and never NaN."""

import numpy as np
import pytest
import reference_manifold as reference
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from lear_fast import GeodesicMLLE, refine
from lear_fast.manifold import costs
from lear_fast.manifold import geodesics as neighbours

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

POINTS = reference.cloud(60, 5)
metrics = pytest.mark.parametrize("metric", ["geodesic", "euclidean"])
weightings = pytest.mark.parametrize("weights", ["single", "multiple"])


def assert_is_an_embedding(model):
    found = model._window.embedding  # of the distinct points, which span so many axes at most
    assert not found[:, len(found) - 1 :].any()
    found = found[:, : len(found) - 1]
    assert_allclose(found.T @ found, np.eye(found.shape[1]), atol=1e-8)
    assert_allclose(found.sum(axis=0), 0, atol=1e-8)


def unexplained(found, points):
    """The share of `found` that no affine map of `points` gives."""
    design = np.column_stack([points, np.ones(len(points))])
    residual = found - design @ np.linalg.lstsq(design, found, -1)[0]
    return np.linalg.norm(residual) / np.linalg.norm(found)


@metrics
@weightings
def test_duplicates_and_zeros_are_ordinary_points(metric, weights):
    points = np.vstack([POINTS, POINTS, np.zeros((3, 5))])
    placed = GeodesicMLLE(n_neighbors=30, metric=metric, weights=weights).fit_transform(points)
    assert_allclose(placed[:60], placed[60:120], atol=1e-12)
    assert unexplained(placed, points) < 0.02


@metrics
@weightings
def test_more_duplicates_than_neighbours(metric, weights):
    points = np.vstack([POINTS, np.tile(POINTS[0], (40, 1))])
    model = GeodesicMLLE(n_neighbors=15, metric=metric, weights=weights).fit(points)
    assert_is_an_embedding(model)
    assert np.ptp(model.transform(points[60:]), axis=0).max() < 1e-12


@pytest.mark.parametrize("method", ["mlle", "lle", "whiten"])
def test_a_window_of_one_repeated_vector_is_refused(method):
    with pytest.raises(ValueError, match="all the same"):
        refine(np.full((30, 3), 0.1), method=method)


@metrics
def test_far_apart_clusters_stay_apart(metric):
    model = GeodesicMLLE(n_neighbors=12, n_components=1, metric=metric)
    first, second = np.split(model.fit_transform(np.vstack([POINTS, POINTS + 100])), 2)
    assert_allclose(first, -second, atol=1e-6)
    assert_allclose(np.abs(first), 120**-0.5, atol=1e-6)


@pytest.mark.parametrize("k", [60, 10**12])
def test_too_many_neighbours_are_cut_down_with_a_warning(k):
    with pytest.warns(UserWarning, match=f"n_neighbors is {k} but there are 60 points: using 59"):
        model = GeodesicMLLE(n_neighbors=k).fit(POINTS)
    assert (model.n_neighbors, model.n_neighbors_) == (k, 59)
    assert_array_equal(model.embedding_, GeodesicMLLE(n_neighbors=59).fit(POINTS).embedding_)


@weightings
@pytest.mark.parametrize(
    ("dtype", "scale", "shift"),
    [
        ("f8", 1e-300, 0),
        ("f8", 1e300, 0),
        ("f8", 1, 1e8),
        ("f4", 1e-36, 0),
        ("f4", 1e38, 0),
    ],
)
def test_the_unit_and_the_origin_do_not_matter(dtype, scale, shift, weights):
    model = GeodesicMLLE(n_neighbors=20, weights=weights)
    expected = model.fit_transform(POINTS)
    found = model.fit_transform((POINTS * scale + shift).astype(dtype))
    assert reference.gap_after_rotation(found, expected) < 1e-4


def test_values_whose_sum_overflows_are_refused():
    with pytest.raises(ValueError, match="rescale"):
        GeodesicMLLE(n_neighbors=20).fit(np.abs(POINTS) * 5e307)


@weightings
@pytest.mark.parametrize(("dtype", "size"), [("f4", 1e25), ("f4", 3e38), ("f8", 1e308)])
def test_a_point_out_of_all_proportion_to_the_window_is_refused(dtype, size, weights):
    model = GeodesicMLLE(n_neighbors=20, weights=weights).fit(POINTS / 100)
    with pytest.raises(ValueError, match=r"row 1 .* scale"):
        model.transform(np.array([[0] * 5, [size] * 5], dtype))


@pytest.mark.parametrize(("k", "dim", "rank"), [(40, 30, 3), (150, 100, 3), (90, 100, 100)])
def test_the_least_regularisation_works_in_float32(k, dim, rank):
    points = reference.cloud(200, dim, rank=rank)
    queries = np.vstack([points[:20], 30 * reference.cloud(20, dim, 1)])
    model = GeodesicMLLE(n_neighbors=k, n_components=2, regularisation=1e-6).fit(points)
    expected = model.transform(queries)
    found = model.transform(queries.astype(np.float32))
    assert np.linalg.norm(found - expected) < 0.01 * np.linalg.norm(expected)


@pytest.mark.parametrize("count", [*range(3, 40), 300])
def test_one_point_among_duplicates_gives_equal_eigenvalues(count):
    points = np.ones((count, 2))
    points[0, 0] = 0
    assert_is_an_embedding(GeodesicMLLE(n_neighbors=1, n_components=1).fit(points))


@pytest.mark.filterwarnings("ignore:n_neighbors is")
@settings(max_examples=150)
@given(
    arrays(
        st.sampled_from([np.float32, np.float64]),
        array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=16),
        elements=st.floats(width=32, allow_nan=False, allow_infinity=False) | st.integers(-2, 2),
    ).filter(lambda points: (points != points[0]).any()),
    st.sampled_from(["geodesic", "euclidean"]),
    st.sampled_from(["single", "multiple"]),
    st.data(),
)
def test_any_finite_points_are_embedded(points, metric, weights, data):
    count, dim = points.shape
    model = GeodesicMLLE(
        n_neighbors=data.draw(st.integers(1, count - 1)),
        n_components=data.draw(st.integers(1, min(dim, count - 1))),
        metric=metric,
        weights=weights,
        threads=1,
    )
    assert np.isfinite(model.fit_transform(points)).all()
    assert_is_an_embedding(model)


@pytest.mark.parametrize(
    ("count", "memory", "message"),
    [(20_001, 10**13, "20,001 points.* limit"), (10_000, 10**9, r"10,000 points.* 1\.0 GB")],
)
def test_too_large_a_window_is_refused_before_any_work(monkeypatch, count, memory, message):
    monkeypatch.setattr(costs, "memory", lambda: memory)
    monkeypatch.setattr(neighbours, "nearest_rows", lambda *_: pytest.fail("the work began"))
    points = reference.cloud(count, 2)
    with pytest.raises(ValueError, match=message):
        GeodesicMLLE(n_neighbors=5).fit(points)
    with pytest.raises(ValueError, match=message):
        refine(points, window=(0, count), n_neighbors=5)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_neighbors", 0),
        ("n_neighbors", 2.5),
        ("n_components", 0),
        ("n_components", 6),
        ("metric", "cosine"),
        ("weights", None),
        ("regularisation", 0),
        ("regularisation", float("nan")),
        ("threads", 0),
        ("progress", "yes"),
    ],
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} is {value!r}"):
        GeodesicMLLE(**{"n_neighbors": 10, name: value}).fit(POINTS)
    if name in ("weights", "regularisation", "threads", "progress"):  # read again when placing
        model = GeodesicMLLE(n_neighbors=10).fit(POINTS).set_params(**{name: value})
        with pytest.raises(ValueError, match=f"{name} is {value!r}"):
            model.transform(POINTS)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("every", [9, 220])
@pytest.mark.parametrize("scale", [1e2, 1e4, 1e7])
def test_long_rows_in_the_window_do_not_spoil_the_transform(scale, every, dtype):
    window, queries = np.split(reference.cloud(230, 97).astype(dtype), [220])
    window[::every] *= scale
    model = GeodesicMLLE(n_neighbors=190, n_components=5).fit(window)
    near = reference.nearest(queries, window, 190)
    weights = [reference.barycenter_weights(g, 1e-3) for g in window[near] - queries[:, None]]
    expected = np.einsum("nk,nkd->nd", weights, model.embedding_[near])
    errors = np.linalg.norm(model.transform(queries) - expected, axis=1)
    assert (errors < 5e-3 * np.linalg.norm(expected, axis=1)).all()
