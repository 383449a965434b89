import numpy as np
import pytest
import reference_search as reference
from numpy.testing import assert_allclose, assert_array_equal

import lear_fast as lf
from lear_fast.space.queries import KINDS

each_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture(scope="module", params=["d1", "d2", "d3"])
def space(request, sample):
    return lf.specialise(*sample, preset="balanced", distance=request.param, epochs=2)


def recall(space, kind):
    queries = space.matrix[::80]
    exact = reference.top_k(queries, space.matrix, 10, KINDS[kind], space.distance)[0]
    products = np.inner(space.index_queries(queries, kind=kind), space.index_vectors())
    found = np.argsort(-products)[:, :10]
    return (found[:, :, None] == exact[:, None]).any(axis=2).mean()


@each_kind
def test_a_plain_product_ranks_as_the_exact_search(space, kind):
    assert recall(space, kind) >= (0.97 if kind == "parents" else 0.99)


@each_kind
@pytest.mark.parametrize("distance", ["d1", "d2", "d3"])
@pytest.mark.parametrize("scale", [1e-6, 0.1, 20, 1e4])
@pytest.mark.filterwarnings("ignore:these vectors have a median length")
def test_a_space_may_have_any_scale(kind, distance, scale):
    random = np.random.default_rng(0)
    matrix = scale * random.normal(0, 0.25, (2000, 16)) * random.lognormal(0, 0.7, (2000, 1))
    space = lf.Vectors(range(2000), matrix, distance=distance)
    assert recall(space, kind) >= (0.95 if kind == "parents" else 0.98)


def test_rows_have_one_length_so_that_cosine_and_euclidean_indexes_agree(space):
    rows = space.index_vectors()
    assert (rows.shape, rows.dtype, rows.flags.c_contiguous) == ((4000, 332), np.float32, True)
    assert np.ptp(np.linalg.norm(rows, axis=1)) < 1e-5


@each_kind
@pytest.mark.parametrize("distance", ["d1", "d2", "d3"])
def test_all_zero_rows_come_last(kind, distance):
    space = lf.Vectors(list("abcd"), [[0, 0], [-0.1, 0], [-90, 0], [1, 0]], distance=distance)
    rows = space.index_vectors()
    assert (space.index_queries(list("bcd"), kind=kind) @ rows.T).argmin(axis=1).tolist() == [0] * 3
    assert np.ptp(np.linalg.norm(rows, axis=1)) < 1e-5


def test_rows_can_be_added_to_an_index_later(space):
    later = lf.Vectors(space.words[:7], space.matrix[:7], distance=space.distance)
    assert_array_equal(later.index_vectors(), space.index_vectors()[:7])
    assert_array_equal(later.index_queries(later), space.index_queries(later.words))


@pytest.mark.parametrize("length", [0.03, 70, 450])
def test_one_very_long_or_short_row_can_be_added_later(length):
    whole = lf.Vectors(list("abc"), [[1, 0], [0, 1], [length, 0]], distance="d1")
    later = lf.Vectors(["c"], whole[["c"]], distance="d1")
    assert_array_equal(later.index_vectors(), whole.index_vectors()[2:])
    assert_array_equal(later.index_queries("c"), whole.index_queries("c"))


@pytest.mark.parametrize("length", [0.01, 900])
def test_a_late_row_that_is_rescaled_gets_a_warning(length):
    later = lf.Vectors(["c"], [[length, 0]])
    for call in later.index_vectors, lambda: later.index_queries("c"):
        with pytest.warns(UserWarning, match="will not match rows or queries from other Vectors"):
            call()


def test_stored_rows_stay_valid():
    """Users keep these in their databases, so no release may change them."""
    rows = lf.Vectors(list("ab"), [[0.6, 0.8], [3, 4]]).index_vectors()
    stored = [
        [0.6, 0.8, 0.470588, -0.196962, 0.006387, 0.002, 1.374768, 0.0],
        [0.6, 0.8, -0.474894, -0.194084, -0.006258, 0.01, 1.373593, 0.0],
    ]
    assert_allclose(rows[:, [0, 1, 2, 3, 30, 31, 32, 33]], stored, atol=1e-5)


def test_edits_show_at_once_and_a_single_query_is_one_row():
    space = lf.Vectors(list("ab"), [[1, 0], [0, 2]])
    rows, query = space.index_vectors(), space.index_queries("b")
    assert (query.shape, query.dtype) == ((1, 34), np.float32)
    space.matrix[:] = space.matrix[::-1].copy()
    assert_array_equal(space.index_vectors(), rows[::-1])
    assert_array_equal(space.index_queries(["a"], kind="hypernyms"), query)
    assert_array_equal(space.index_queries([0.0, 2.0]), query)
    assert space.index_queries([]).shape == (0, 34)
    assert lf.Vectors([], np.empty((0, 2))).index_vectors().shape == (0, 34)


def test_bad_input_is_named():
    space = lf.Vectors(["dog", "cat", "void"], [[1, 0], [0, 2], [0, 0]])
    with pytest.raises(ValueError, match=r"kind is 'parent'.*parents"):
        space.index_queries(["dog"], kind="parent")
    with pytest.raises(KeyError, match="dgo"):
        space.index_queries(["dgo"])
    with pytest.raises(ValueError, match="'void' is all zeros"):
        space.index_queries(["void"])
    with pytest.raises(ValueError, match="3 dimensions"):
        space.index_queries(np.ones((1, 3)))
    space.matrix[1, 0] = np.nan
    for call in space.index_vectors, lambda: space.index_queries(["cat"]):
        with pytest.raises(ValueError, match=r"'cat'.*NaN"):
            call()


def test_lengths_that_the_columns_cannot_tell_apart_get_a_warning():
    space = lf.Vectors(list("abcde"), [[1e-9], [1], [1], [2], [1e9]])
    with pytest.warns(UserWarning, match="2 vectors are far longer or shorter"):
        assert np.isfinite(space.index_vectors()).all()
