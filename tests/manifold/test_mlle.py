import pickle
from pathlib import Path

import numpy as np
import pytest
import reference_manifold as reference
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr
from sklearn.datasets import make_blobs, make_swiss_roll
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from lear_fast import GeodesicMLLE, Vectors
from lear_fast.manifold.fitted_window import FittedWindow, SolverOptions
from lear_fast.numerics.weights import OverlapSolver
from lear_fast.support.threads import serial_blas

ROLL, ALONG = make_swiss_roll(500, random_state=0)


def both(points, k, components, method="modified"):
    options = {"n_neighbors": k, "n_components": components}
    theirs = LocallyLinearEmbedding(**options, method=method, eigen_solver="dense")
    with serial_blas():
        theirs.fit(points)
    ours = GeodesicMLLE(**options, metric="euclidean").fit(points)
    if method == "standard":  # which only `refine` offers
        solver = SolverOptions(False, 1e-3, 2, False)
        ours._window = FittedWindow.fit(points, k, components, "euclidean", solver, modified=False)[
            0
        ]
        ours.embedding_ = ours._window.embedding
    return ours, theirs


@pytest.mark.parametrize("method", ["modified", "standard"])
def test_cosines_of_real_words_agree_with_scikit_learn(sample, method):
    matrix = sample[0].matrix[:, :80]
    window, words = matrix[1000:1200], matrix[1150:1350]
    ours, theirs = both(window.astype(np.float64), 120, 80, method)
    assert OverlapSolver.is_faster(200, 120, 80)
    with serial_blas():
        expected = reference.cosines(theirs.transform(words.astype(np.float64)))
    for dtype in (np.float32, np.float64):
        assert_allclose(
            reference.cosines(ours.transform(words.astype(dtype))), expected, atol=0.005
        )


@pytest.mark.parametrize("method", ["modified", "standard"])
@pytest.mark.parametrize(
    ("points", "k", "components"),
    [
        pytest.param(ROLL, 12, 2, id="Swiss roll"),
        pytest.param(reference.cloud(140, 6), 20, 6, id="dimension kept"),
        pytest.param(reference.cloud(140, 10), 25, 3, id="fewer dimensions"),
        pytest.param(reference.cloud(140, 20), 12, 3, id="k below d"),
        pytest.param(reference.cloud(140, 12), 12, 3, id="k is d"),
        pytest.param(reference.cloud(140, 9, rank=4), 20, 2, id="deficient rank"),
        pytest.param(reference.cloud(140, 30, rank=5), 14, 2, id="deficient rank, k below d"),
    ],
)
def test_general_cases_agree_with_scikit_learn_up_to_rotation(points, k, components, method):
    # An even window: in an odd one, a neighbourhood lies exactly on the median ratio.
    ours, theirs = both(points[20:], k, components, method)
    found, expected = (np.vstack([m.embedding_, m.transform(points[:20])]) for m in (ours, theirs))
    assert reference.gap_after_rotation(found, expected) < 1e-5


def test_geodesic_neighbours_unroll_what_euclidean_ones_cut_across():
    points, along = make_swiss_roll(1000, random_state=0)

    def order(metric):
        model = GeodesicMLLE(n_neighbors=40, n_components=2, metric=metric).fit(points)
        return max(abs(spearmanr(axis, along)[0]) for axis in model.embedding_.T)

    assert order("geodesic") > 0.99 > 0.9 > order("euclidean")


@pytest.mark.parametrize(("k", "components"), [(20, 6), (20, 2), (5, 2)])
def test_multiple_weights_place_a_point_by_equation_8(k, components):
    points, queries = np.split(reference.cloud(90, 6), [80])
    model = GeodesicMLLE(n_neighbors=k, n_components=components, weights="multiple").fit(points)
    near = reference.nearest(queries, points, k)
    for query, rows, found in zip(queries, near, model.transform(queries), strict=True):
        w = reference.multiple_weights(points[rows] - query, 1e-3, model._window.eta)
        guesses = w.T @ model.embedding_[rows]
        assert_allclose(found, np.linalg.lstsq(np.ones((len(guesses), 1)), guesses, -1)[0][0])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rows_that_the_batched_solver_leaves_are_placed_directly(dtype):
    points = reference.cloud(300, 100).astype(dtype)
    points[:150] = 9 + points[:150] / 100
    model = GeodesicMLLE(n_neighbors=140).fit(points)
    assert OverlapSolver.is_faster(300, 140, 100)
    queries = points[140:160]
    near = reference.nearest(queries, points, 140)
    weights = [reference.barycenter_weights(g, 1e-3) for g in points[near] - queries[:, None]]
    expected = np.einsum("nk,nkd->nd", weights, model.embedding_[near])
    assert_allclose(model.transform(queries), expected, atol=1e-3)


def test_fit_transform_is_transform_and_close_to_the_embedding():
    model = GeodesicMLLE(n_neighbors=12, n_components=2)
    placed = model.fit_transform(ROLL)
    assert_array_equal(placed, model.transform(ROLL))
    assert 0 < np.linalg.norm(placed - model.embedding_) < 0.01 * np.linalg.norm(placed)


@pytest.mark.parametrize(
    "options", [{}, {"metric": "euclidean", "n_components": 5}, {"weights": "multiple"}]
)
def test_the_thread_count_does_not_change_the_result(sample, options):
    matrix = sample[0].matrix[:600, :80]
    one, *others = (
        GeodesicMLLE(n_neighbors=150, threads=threads, **options)
        .fit(matrix[:270])
        .transform(matrix)
        for threads in (1, 2, 5)
    )
    for other in others:
        assert_array_equal(other, one)


@pytest.mark.filterwarnings("ignore:n_neighbors is")
@parametrize_with_checks(
    [GeodesicMLLE(), GeodesicMLLE(n_neighbors=6, metric="euclidean", weights="multiple")]
)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_a_pickled_model_places_points_alike():
    model = GeodesicMLLE(n_neighbors=12, n_components=2).fit(ROLL[:200])
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(ROLL), model.transform(ROLL))


def test_it_is_tuned_within_a_pipeline():
    points, labels = make_blobs(150, n_features=6, cluster_std=2, random_state=0)
    pipeline = make_pipeline(GeodesicMLLE(n_components=3), LogisticRegression(C=1000))
    search = GridSearchCV(pipeline, {"geodesicmlle__n_neighbors": [15, 40]}, cv=2)
    assert search.fit(points, labels).best_score_ > 0.9
    names = search.best_estimator_[0].get_feature_names_out()
    assert names.tolist() == ["geodesicmlle0", "geodesicmlle1", "geodesicmlle2"]


def test_vectors_are_taken_in_any_form(tmp_path):
    matrix = reference.cloud(40, 4).astype(np.float16).astype(np.float32)
    vectors = Vectors([f"w{row}" for row in range(40)], matrix)
    vectors.save(tmp_path / "in.vec")
    frozen = matrix.copy()
    frozen.flags.writeable = False
    arrays = [frozen, np.asfortranarray(matrix), matrix.repeat(2, 1)[:, ::2], matrix.astype("f2")]
    expected = GeodesicMLLE(n_neighbors=10).fit_transform(matrix)
    for form in [vectors, dict(zip(vectors, matrix, strict=True)), tmp_path / "in.vec", *arrays]:
        assert_allclose(GeodesicMLLE(n_neighbors=10).fit_transform(form), expected, atol=1e-6)


def test_a_pickle_holds_a_versioned_state():
    model = GeodesicMLLE(n_neighbors=12, n_components=2).fit(ROLL[:60])
    state = model.__getstate__()
    assert set(state) == {"version", "attributes", "chart"}
    assert " ".join(state["chart"]) == "version centre unit points embedding neighbours eta"
    with pytest.raises(ValueError, match="upgrade lear_fast"):
        model.__setstate__(state | {"version": 2})


def test_each_duplicate_has_its_row_of_the_embedding():
    once = GeodesicMLLE(n_neighbors=12, n_components=2).fit(ROLL[:100])
    rows = [*range(100), 7, 7, 50]
    repeated = GeodesicMLLE(n_neighbors=12, n_components=2).fit(ROLL[rows])
    assert_allclose(repeated.embedding_, once.embedding_[rows], atol=1e-6)


def test_the_kept_pickle_opens():
    window = np.arange(24.0).reshape(8, 3) ** 2 % 11  # what it was fitted on
    model = pickle.loads((Path(__file__).parents[1] / "compat/version2/mlle.pickle").read_bytes())
    expected = GeodesicMLLE(n_neighbors=5).fit(window).transform(window + 0.1)
    assert_allclose(model.transform(window + 0.1), expected, atol=1e-6)
