import numpy as np
import pytest
import reference_manifold as reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.datasets import make_swiss_roll
from sklearn.neighbors import kneighbors_graph

from lear_fast.manifold import geodesics as neighbours
from lear_fast.numerics import search

seeds = st.integers(0, 2**32 - 1)


def scipy_geodesics(points):
    return dijkstra(kneighbors_graph(points, 10, mode="distance"), directed=False)


def our_geodesics(points, threads=1):
    return neighbours.geodesics(*neighbours.neighbour_graph(points, threads), threads)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("count", "k"), [(1, 1), (30, 30), (5000, 1), (5000, 40), (5000, 700)])
def test_nearest_agrees_with_argsort(count, k, dtype):
    points, queries = (
        reference.cloud(count, 7).astype(dtype),
        reference.cloud(9, 7, 1).astype(dtype),
    )
    found = search.nearest_rows(queries, points, k)
    assert_array_equal(found, reference.nearest(queries, points, k))


def test_nearest_refuses_distances_that_overflow():
    points = 1e200 * np.arange(10.0).reshape(5, 2)
    with pytest.raises(ValueError, match="rescale"):
        search.nearest_rows(points, points, 2)


@pytest.mark.parametrize("threads", [1, 3])
def test_euclidean_neighbours_agree_with_argsort(threads):
    points = reference.cloud(300, 6)
    found = neighbours.euclidean_neighbours(points, 25, threads)
    assert_array_equal(np.sort(found), reference.nearest(points, points, 25, skip_self=True))


@pytest.mark.parametrize("find", [neighbours.euclidean_neighbours, neighbours.geodesic_neighbours])
def test_a_duplicate_is_the_nearest_neighbour_and_the_point_itself_is_none(find):
    points = np.tile(reference.cloud(40, 5), (2, 1))
    assert_array_equal(find(points, 1, 1).ravel(), (np.arange(80) + 40) % 80)


@given(seeds, st.integers(1, 70), st.floats(0, 0.5), st.booleans())
def test_dijkstra_equals_scipys_on_any_graph(seed, count, density, ties):
    rng = np.random.default_rng(seed)
    graph = csr_matrix((rng.random((count, count)) < density).astype(float))
    graph.data[:] = rng.integers(0, 3, graph.nnz) if ties else rng.random(graph.nnz)
    found = neighbours.geodesics(graph.indptr.astype(np.int64), graph.indices, graph.data, 2)
    assert_array_equal(found, dijkstra(graph))


def test_geodesics_of_real_vectors_equal_scipys(sample):
    points = sample[0].matrix[:400].astype(np.float64)
    assert_allclose(our_geodesics(points, 2), scipy_geodesics(points), rtol=1e-9)


def test_components_are_joined_by_their_shortest_links():
    # Two pairs of clusters, so that one round of joining is not enough.
    centres = np.array([[0, 0, 0], [30, 0, 0], [0, 500, 0], [40, 500, 0]])
    points = reference.cloud(60, 3) + np.repeat(centres, 15, axis=0)
    graph = kneighbors_graph(points, 10, mode="distance")
    assert np.isinf(dijkstra(graph, directed=False)).any()
    tree = minimum_spanning_tree(cdist(points, points))
    expected = dijkstra(graph.maximum(tree.multiply(tree > 20)), directed=False)
    assert_allclose(our_geodesics(points), expected, rtol=1e-9)


@pytest.mark.parametrize("threads", [1, 3])
def test_geodesic_neighbours_follow_equation_2(threads):
    points = make_swiss_roll(300, random_state=0)[0].copy()
    f = scipy_geodesics(points)
    scaled = f / np.sqrt(np.outer(f.mean(axis=1), f.mean(axis=1)))
    np.fill_diagonal(scaled, np.inf)
    expected = np.sort(np.argsort(scaled)[:, :40])
    assert_array_equal(np.sort(neighbours.geodesic_neighbours(points, 40, threads)), expected)
    assert (expected != np.sort(np.argsort(f)[:, 1:41])).any(), "the scaling must matter here"
