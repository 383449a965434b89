import pickle
from pathlib import Path

import numpy as np
import pytest
import reference_manifold as reference
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import fractional_matrix_power
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

import lear_fast as lf
from lear_fast.io import archive

KEPT = Path(__file__).parents[1] / "compat" / "version2"
POINTS = (reference.cloud(500, 37) + 2).astype(np.float32)


def by_formula(window, points):
    covariance = np.cov(window.T, bias=True)
    covariance += 0.3 * covariance.diagonal().mean() * np.eye(len(covariance))
    return (points - window.mean(axis=0, dtype=float)) @ fractional_matrix_power(covariance, -0.5)


@parametrize_with_checks([lf.Whitener()])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("max_rows", [None, 100])
def test_it_follows_the_formula(max_rows, dtype):
    found = lf.Whitener(max_rows=max_rows).fit_transform(POINTS.astype(dtype))
    assert_allclose(found, by_formula(POINTS[:max_rows], POINTS), atol=1e-5)


def test_it_gives_the_bits_of_refine_and_keeps_words_and_zeros():
    vectors = lf.Vectors([f"w{row}" for row in range(501)], np.insert(POINTS, 3, 0, axis=0))
    found = lf.Whitener().fit_transform(vectors)
    assert found.words == vectors.words
    assert not found["w3"].any()
    assert_array_equal(found.matrix, lf.refine(vectors, method="whiten").matrix)


def test_a_row_depends_on_neither_the_threads_nor_the_other_rows():
    points = np.tile(POINTS, (9, 1))
    expected = lf.Whitener(threads=1).fit_transform(points)
    model = lf.Whitener(threads=3).fit(points)
    assert_array_equal(model.transform(np.asfortranarray(points)), expected)
    assert_array_equal(model.transform(points[77:78]), expected[77:78])


def test_saved_and_pickled_models_give_the_same_bits(tmp_path):
    model = lf.Whitener(max_rows=np.int64(99)).fit(POINTS)
    model.save(tmp_path / "white.npz")
    for again in (lf.Whitener.load(tmp_path / "white.npz"), pickle.loads(pickle.dumps(model))):
        assert again.get_params() == model.get_params()
        assert_array_equal(again.transform(POINTS), model.transform(POINTS))
        with pytest.raises(ValueError, match="expecting 37 features"):
            again.transform(POINTS[:, :5])
    with pytest.raises(ValueError, match=r"Whitener\.load"):
        lf.load(tmp_path / "white.npz")


def test_a_frames_columns_are_saved(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame(POINTS[:, :3], columns=list("abc"))
    lf.Whitener().fit(frame).save(tmp_path / "white.npz")
    loaded = lf.Whitener.load(tmp_path / "white.npz")
    assert loaded.get_feature_names_out().tolist() == list("abc")
    with pytest.raises(ValueError, match="same order"):
        loaded.transform(frame[list("cba")])


def test_the_kept_files_open():
    window = np.arange(24.0).reshape(8, 3) ** 2 % 11  # what they were fitted on
    pickled = pickle.loads((KEPT / "whitener.pickle").read_bytes())
    for model in (lf.Whitener.load(KEPT / "whitener.npz"), pickled):
        assert model.max_rows == 1000
        assert_allclose(model.transform(window + 1), by_formula(window, window + 1), atol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"projection": np.eye(3)}, "damaged"),
        ({"unit": 0}, "damaged"),
        ({"version": 2}, "upgrade lear_fast"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, change, message):
    path = tmp_path / "white.npz"
    lf.Whitener().fit(POINTS).save(path)
    state = archive.read(path, "whitener", dict)
    archive.write(path, "whitener", state | {"whitening": state["whitening"] | change})
    with pytest.raises(ValueError, match=message):
        lf.Whitener.load(path)


def test_a_mistake_is_explained(tmp_path):
    with pytest.raises(NotFittedError):
        lf.Whitener().save(tmp_path / "white.npz")
    with pytest.raises(ValueError, match="max_rows is 1"):
        lf.Whitener(max_rows=1).fit(POINTS)
    with pytest.raises(ValueError, match="all zeros"):
        lf.Whitener().fit(np.zeros((5, 3)))
    with pytest.raises(ValueError, match="all the same"):
        lf.Whitener().fit(np.full((7, 3), 0.1))  # their mean is not quite 0.1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e200, 1e-155, 1e-160, 1e-162, 1e-200])
def test_values_whose_squares_leave_the_range_are_refused(scale):
    with pytest.raises(ValueError, match="rescale"):
        lf.Whitener().fit(POINTS.astype(float) * scale)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_extreme_scales_within_the_range_give_the_same_result(scale):
    found = lf.Whitener().fit_transform(POINTS.astype(float) * scale)
    assert_allclose(found, by_formula(POINTS, POINTS), atol=1e-5)
