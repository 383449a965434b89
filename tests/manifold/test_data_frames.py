"""Input with words follows scikit-learn's conventions for feature names and output."""

import pytest
import reference_manifold as reference
import sklearn
from numpy.testing import assert_array_equal

import lear_fast as lf

pd = pytest.importorskip("pandas")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

WORDS = list("abcdefgh")
MATRIX = reference.cloud(8, 3).astype("f4")
COLUMNS = {"word": WORDS, **dict(zip("xyz", MATRIX.T, strict=True))}


@pytest.fixture(params=["whitener", "mlle"])
def model(request):
    return lf.Whitener() if request.param == "whitener" else lf.GeodesicMLLE(n_neighbors=5)


def values(result):
    return getattr(result, "matrix", result)


@pytest.mark.parametrize("form", ["vectors", "dict", "frame"])
def test_pandas_output_is_indexed_by_the_words(model, form):
    given = {
        "vectors": lf.Vectors(WORDS, MATRIX),
        "dict": dict(zip(WORDS, MATRIX, strict=True)),
        "frame": pd.DataFrame(COLUMNS),
    }[form]
    expected = values(model.fit_transform(given))
    with sklearn.config_context(transform_output="pandas"):
        by_config = model.transform(given)
    for found in (by_config, model.set_output(transform="pandas").fit_transform(given)):
        assert list(found.index) == WORDS
        assert list(found.columns) == list(model.get_feature_names_out())
        assert_array_equal(found, expected)


def test_polars_output_holds_the_rows_in_order(model):
    pytest.importorskip("polars")
    vectors = lf.Vectors(WORDS, MATRIX)
    expected = values(model.fit_transform(vectors))
    assert_array_equal(model.set_output(transform="polars").transform(vectors), expected)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_columns_beside_the_words_must_be_those_of_the_fit(model, library):
    module = pytest.importorskip(library)

    def frame(*names):
        make = module.table if library == "pyarrow" else module.DataFrame
        return make({name: COLUMNS[name] for name in names})

    expected = values(model.fit_transform(frame("word", *"xyz")))
    assert list(model.feature_names_in_) == list("xyz")
    for same in (frame(*"xyz", "word"), lf.Vectors(WORDS, MATRIX)):
        assert_array_equal(values(model.transform(same)), expected)
    for reordered in (frame("word", *"zyx"), pd.DataFrame(MATRIX, columns=list("zyx"))):
        with pytest.raises(ValueError, match="feature names"):
            model.transform(reordered)
    with pytest.raises(ValueError, match="expecting 3 features"):
        model.transform(frame("word", *"xy"))
    assert not hasattr(model.fit(lf.Vectors(WORDS, MATRIX)), "feature_names_in_")


def test_numbered_columns_may_come_in_any_order(model):
    frame = pd.DataFrame(MATRIX, columns=["v1", "v2", "v3"]).assign(word=WORDS)
    expected = values(model.fit_transform(frame))
    assert_array_equal(values(model.transform(frame[["word", "v3", "v1", "v2"]])), expected)
