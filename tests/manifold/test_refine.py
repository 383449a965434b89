import threading
import warnings

import numpy as np
import pytest
import reference_manifold as reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import fractional_matrix_power
from sklearn.manifold import LocallyLinearEmbedding

import lear_fast as lf
from lear_fast.evaluation import datasets
from lear_fast.manifold import fitted_window, refining

methods = pytest.mark.parametrize("method", refining.METHODS)


@pytest.fixture
def vectors(sample):
    return lf.Vectors(sample[0].words[:300], sample[0].matrix[:300, :12])


def test_mlle_is_the_transformer_fitted_on_the_window(vectors):
    options = {
        "n_neighbors": 30,
        "n_components": 5,
        "metric": "euclidean",
        "weights": "multiple",
        "regularisation": 0.01,
    }
    refined = lf.refine(vectors, window=(50, 150), **options)
    model = lf.GeodesicMLLE(**options).fit(vectors.matrix[50:150])
    assert_array_equal(refined.matrix, model.transform(vectors))
    assert refined.report.options == options


def test_lle_is_scikit_learns_standard_method(vectors):
    matrix = vectors.matrix.astype(np.float64)
    model = LocallyLinearEmbedding(n_neighbors=50, n_components=12, eigen_solver="dense")
    expected = model.fit(matrix[50:150]).transform(matrix)
    found = lf.refine(vectors, method="lle", window=(50, 150)).matrix
    assert reference.gap_after_rotation(found, expected) < 1e-4


def test_whitening_follows_its_formula(vectors):
    window = vectors.matrix[50:150].astype(np.float64)
    covariance = np.cov(window.T, bias=True)
    covariance += 0.3 * np.trace(covariance) / 12 * np.eye(12)
    expected = (vectors.matrix - window.mean(axis=0)) @ fractional_matrix_power(covariance, -0.5)
    found = lf.refine(vectors, method="whiten", window=(50, 150)).matrix
    assert_allclose(found, expected, atol=1e-5)


@methods
def test_the_words_are_kept_and_the_input_is_not_touched(vectors, method):
    words, matrix = list(vectors.words), vectors.matrix.copy()
    refined = lf.refine(vectors, method=method)
    assert (refined.matrix.shape, refined.matrix.dtype) == (matrix.shape, np.float32)
    assert refined.words == words
    refined.matrix[:] = 0
    assert (vectors.words, vectors.report) == (words, None)
    assert_array_equal(vectors.matrix, matrix)


@methods
def test_chosen_words_get_what_the_whole_vocabulary_would_give_them(vectors, method):
    words = [vectors.words[row] for row in (250, 3, 250, 77)]
    some = lf.refine(vectors, method=method, words=iter(words))
    assert some.words == [words[0], words[1], words[3]]
    assert_allclose(some.matrix, lf.refine(vectors, method=method)[some.words], atol=1e-5)
    assert lf.refine(vectors, method=method, words=[]).matrix.shape == (0, 12)


@methods
def test_zero_rows_stay_zero_and_change_nothing_else(vectors, method):
    padded = np.insert(vectors.matrix, [0, 40, 40, 300], 0, axis=0)
    refined, zero = lf.refine(padded, method=method), ~padded.any(axis=1)
    assert not refined.matrix[zero].any()
    assert_array_equal(refined.matrix[~zero], lf.refine(vectors, method=method).matrix)
    assert (refined.report.words, refined.report.zero_rows) == (300, 4)
    assert str(refined.report).endswith("4 all-zero rows stay zero")


@methods
@pytest.mark.parametrize("scale", [1e-35, 1e37])
def test_the_scale_does_not_matter(vectors, method, scale):
    found = lf.refine(vectors.matrix * np.float32(scale), method=method).matrix
    assert reference.gap_after_rotation(found, lf.refine(vectors, method=method).matrix) < 1e-3


@methods
def test_a_word_out_of_all_proportion_is_refused(vectors, method):
    matrix = vectors.matrix * np.float32(1e-20)
    matrix[200] = 1e30
    with pytest.raises(ValueError, match="row 200"):
        lf.refine(matrix, method=method, window=(0, 100))


@pytest.mark.parametrize(
    ("count", "dim", "window", "k"),
    [
        (400_000, 300, (7000, 9001), 1000),
        (5000, 50, (2999, 5000), 1000),
        (500, 300, (0, 500), 450),
        (100, 300, (0, 100), 99),
        (400_000, 768, (7000, 9305), 1152),
        (400_000, 3072, (7000, 12_001), 4608),
    ],
)
def test_the_default_window_fits_the_vocabulary_and_the_dimension(count, dim, window, k):
    assert refining._default_window(np.arange(count), dim, "mlle") == window
    assert fitted_window.default_neighbours(window[1] - window[0], dim) == k
    assert refining._default_window(np.arange(count), dim, "whiten") == (0, min(count, 50_000))


@pytest.mark.filterwarnings("error")
@given(st.integers(2, 40), st.integers(1, 60), st.sampled_from(refining.METHODS))
def test_the_defaults_suit_any_small_or_wide_vocabulary(count, dim, method):
    refined = lf.refine(reference.cloud(count, dim), method=method, threads=1)
    assert refined.report.window == (0, count)
    assert refined.matrix.shape == (count, dim if method == "whiten" else min(dim, count - 1))
    assert np.linalg.matrix_rank(refined.matrix, 1e-4) == min(dim, count - 1)


def test_the_report_says_what_was_used_and_is_saved(vectors, tmp_path):
    with pytest.warns(UserWarning, match="using 99"):
        refined = lf.refine(vectors, window=[100, 200], n_neighbors=100)
    assert str(refined.report) == (
        "300 words refined by mlle, fitted on rows 100:200\n"
        "n_neighbors=99, n_components=12, metric=geodesic, weights=single, regularisation=0.001"
    )
    refined = lf.refine(vectors, n_neighbors=np.int64(40), regularisation=np.float32(0.5))
    refined.save(tmp_path / "out.npz")
    assert lf.load(tmp_path / "out.npz").report == refined.report


@methods
def test_progress_runs_from_nothing_to_all_in_each_stage(vectors, method, capsys):
    seen = []
    lf.refine(vectors, method=method, window=(0, 280), progress=seen.append)
    assert list(dict.fromkeys(step.stage for step in seen)) == ["fitting", "placing"]
    for stage, total in [("fitting", 280), ("placing", 300)]:
        done = [step.done for step in seen if (step.stage, step.total) == (stage, total)]
        assert (done[0], done[-1], done) == (0, total, sorted(done))
    assert capsys.readouterr() == ("", "")


@methods
@pytest.mark.parametrize("stage", ["fitting", "placing"])
def test_an_interrupt_leaves_no_thread(vectors, method, stage):
    def interrupt(step):
        if step.stage == stage and step.done:
            raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        lf.refine(vectors, method=method, threads=3, progress=interrupt)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "pca"}, "method is 'pca'"),
        ({"window": (200, 301)}, "200:301 and there are 300 words"),
        ({"window": (9, 9)}, "9:9"),
        ({"window": (9, 10)}, "at least two"),
        ({"window": (-5, 10)}, "window is -5"),
        ({"window": 100}, r"give \(start, stop\)"),
        ({"n_neighbours": 5}, "did you mean 'n_neighbors'"),
        ({"method": "whiten", "n_neighbors": 5}, "whitening takes no n_neighbors"),
        ({"progress": 3}, "progress is 3"),
    ],
)
def test_a_mistake_is_explained(vectors, options, message):
    with pytest.raises(ValueError, match=message):
        lf.refine(vectors, **options)


def test_unknown_words_zeros_and_nan_are_refused(vectors):
    with pytest.raises(KeyError, match="qwzx"):
        lf.refine(vectors, words=["qwzx"])
    with pytest.raises(ValueError, match="all are zeros"):
        lf.refine(np.zeros((9, 3)))
    vectors.matrix[7, 0] = np.nan
    with pytest.raises(ValueError, match="row 7"):
        lf.refine(vectors)


@methods
def test_refined_vectors_feed_specialise(sample, method):
    vectors, constraints = sample
    narrow = lf.Vectors(vectors.words, vectors.matrix[:, :32])
    space = lf.specialise(lf.refine(narrow, method=method, window=(0, 150)), constraints)
    assert space.generality("terrier") < space.generality("dog") < space.generality("animal")


@pytest.mark.parametrize(("method", "target"), [("whiten", 0.695), ("mlle", 0.684)])
def test_the_mean_over_the_papers_eight_sets(workload, method, target):
    glove, names = workload.glove(), list(datasets.SIMILARITY)
    pairs = [pair for name in names for pair in datasets.load(name, workload.FOLDER).pairs]
    words = sorted({word.lower() for pair in pairs for word in pair} & set(glove))
    refined = lf.refine(glove, method=method, words=words)
    results = lf.evaluate(refined, names, data_dir=workload.FOLDER).values()
    assert min(result.coverage for result in results) > 0.98
    assert np.mean([result.score for result in results]) >= target


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["mlle", "lle"])
@pytest.mark.parametrize("noise", [0, 1e-6], ids=["equal", "equal but for rounding"])
def test_duplicates_in_the_window_count_once(method, noise):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(900, 30)).astype(np.float32)
    matrix[:160] = 0.01 * (1 + noise * random.normal(size=(160, 30)))
    found = lf.refine(matrix, method=method, window=(0, 300)).matrix
    assert len(np.unique(found[300:].round(4), axis=0)) == 600
    expected = lf.refine(matrix[159:], method=method, window=(0, 141)).matrix
    assert reference.gap_after_rotation(found[159:], expected) < 1e-4


def test_slow_work_is_announced_before_it_starts():
    matrix = np.random.default_rng(0).standard_normal((5100, 1536), np.float32)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(UserWarning, match=r'about \d+ minutes: .*method="whiten"'):
            lf.refine(matrix, threads=1, progress=lambda _: pytest.fail("the work began"))
