"""The signatures, and scikit-learn's conventions."""

import inspect
import pickle
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from problems import random_problem
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

import lear_fast as lf
from lear_fast.lear.options import BY_PRESET, PRESETS, Options


@pytest.mark.parametrize("function", [lf.specialise, lf.Specialiser])
def test_the_signature_shows_each_option_with_its_default(function):
    parameters = inspect.signature(function).parameters.values()
    shown = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
    varied = {name for preset in PRESETS.values() for name in preset}
    expected = {f.name: BY_PRESET if f.name in varied else f.default for f in fields(Options)}
    assert shown == expected | {"progress": None}


def test_a_clone_is_unfitted_and_trains_to_the_same_bits():
    model = lf.Specialiser(preset="balanced", hypernym_margin=None, seed=3).fit(*random_problem())
    copy = clone(model)
    assert copy.get_params() == model.get_params()
    assert repr(copy) == "Specialiser(preset='balanced', hypernym_margin=None, seed=3)"
    check_is_fitted(model)
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)
    assert np.array_equal(copy.fit(*random_problem()).vectors_.matrix, model.vectors_.matrix)


def test_a_new_preset_leaves_given_options_alone_and_brings_the_rest():
    model = pickle.loads(pickle.dumps(lf.Specialiser(epochs=2))).set_params(preset="balanced")
    options = model.fit(*random_problem()).vectors_.report.options
    assert (options["epochs"], options["batch_size"]) == (2, 32)


def test_a_loaded_model_takes_a_new_preset_too(tmp_path):
    model = lf.Specialiser(preset="balanced", epochs=2, hypernym_margin=None).fit(*random_problem())
    model.save(tmp_path / "model.npz")
    loaded = lf.Specialiser.load(tmp_path / "model.npz")
    assert loaded.get_params() == model.get_params()
    options = loaded.set_params(preset="refined").fit(*random_problem()).vectors_.report.options
    assert (options["epochs"], options["whiten"]) == (2, True)


def test_a_wrong_parameter_changes_nothing():
    model = lf.Specialiser()
    with pytest.raises(ValueError, match="did you mean 'epochs'"):
        model.set_params(seed=1, epoch=2)
    with pytest.raises(ValueError, match="epochs is 0"):
        model.set_params(seed=1, epochs=0)
    assert model.get_params() == lf.Specialiser().get_params()


def test_in_a_pipeline():
    matrix, pairs = random_problem()
    pipeline = make_pipeline(StandardScaler(), lf.Specialiser()).set_params(specialiser__epochs=2)
    scaled = StandardScaler().fit_transform(matrix)
    expected = lf.Specialiser(epochs=2).fit(scaled, pairs).transform(scaled)
    assert np.array_equal(pipeline.fit_transform(matrix, pairs), expected)
    assert np.array_equal(clone(pipeline).fit(matrix, pairs).transform(matrix), expected)


def test_every_option_is_documented():
    for option in fields(Options):
        assert f"{option.name} : " in lf.specialise.__doc__


def test_an_unfitted_model_raises_scikit_learns_error():
    model = lf.Specialiser()
    for call in (
        lambda: model.transform(np.eye(3)),
        lambda: model.score(np.eye(3), {"hypernyms": [(0, 1)]}),
        lambda: model.probability(0, 1),
        model.get_feature_names_out,
    ):
        with pytest.raises(NotFittedError):
            call()
    assert not hasattr(model, "n_features_in_")


def word_frame(library="pandas"):
    matrix, pairs = random_problem(dim=3)
    words = [f"w{row}" for row in range(len(matrix))]
    columns = {"word": words} | dict(zip("xyz", matrix.T, strict=True))
    named = {"hypernyms": [(words[a], words[b]) for a, b in pairs["hypernyms"]]}
    return pytest.importorskip(library).DataFrame(columns), named


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_reordered_columns_are_refused_also_after_saving(library, tmp_path):
    frame, pairs = word_frame(library)
    lf.Specialiser().fit(frame, pairs).save(tmp_path / "model.npz")
    model = lf.Specialiser.load(tmp_path / "model.npz")
    assert list(model.feature_names_in_) == list(model.get_feature_names_out()) == list("xyz")
    assert model.transform(frame[["x", "y", "z", "word"]]).words == list(frame["word"])
    for columns in (["word", "z", "y", "x"], ["z", "y", "x"]):
        with pytest.raises(ValueError, match="feature names are 'z', 'y', 'x'"):
            model.transform(frame[columns])
    model.fit(*random_problem(dim=2))
    assert (model.n_features_in_, list(model.get_feature_names_out())) == (2, ["x0", "x1"])
    assert not hasattr(model, "feature_names_in_")


def test_pandas_output_is_indexed_by_word():
    frame, pairs = word_frame()
    model = lf.Specialiser().fit(frame, pairs)
    expected = model.transform(frame)
    with config_context(transform_output="pandas"):
        configured = model.transform(lf.load(frame))
    own = clone(model.set_output(transform="pandas")).fit_transform(frame, pairs)
    for result in (configured, own):
        assert (list(result.index), list(result.columns)) == (expected.words, list("xyz"))
        assert np.array_equal(result, expected.matrix)
    with pytest.raises(ValueError, match="transform is 'numpy'"):
        model.set_output(transform="numpy")


def test_polars_output_has_a_column_of_words():
    frame, pairs = word_frame("polars")
    model = lf.Specialiser().set_output(transform="polars")
    result = model.fit_transform(frame, pairs)
    assert result.columns == frame.columns and result["word"].equals(frame["word"])
    assert model.transform(np.ones((2, 3))).columns == list("xyz")


@pytest.mark.filterwarnings("error")
def test_the_encoder_is_recorded_and_another_ones_vectors_get_a_warning(tmp_path):
    words = ["tea", "drink", "green", "cake"]
    for seed, name in enumerate(["one.npz", "two.npz"]):
        lf.Vectors(words, np.random.RandomState(seed).randn(4, 5)).save(tmp_path / name)
    one, two = str(tmp_path / "one.npz"), str(tmp_path / "two.npz")
    lf.encode(words, one).save(tmp_path / "encoded.npz")
    fitted = lf.Specialiser(whiten=True).fit(tmp_path / "encoded.npz", {"hypernyms": [words[:2]]})
    fitted.save(tmp_path / "model.npz")
    for model in (lf.Specialiser.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(fitted))):
        assert model.encoder_ == {"name": one, "prefix": ""}
        model.transform(lf.encode(["green tea"], one))
        with pytest.warns(UserWarning, match=r"fitted with the encoder .*one\.npz', not .*two"):
            model.transform(lf.encode(["green tea"], two))
    assert lf.Specialiser().fit(*random_problem()).encoder_ is None


def test_a_model_of_state_version_3_opens():
    """The kept file was saved when version 3 was introduced. Never save it again."""
    model = lf.Specialiser.load(Path(__file__).parent / "version3" / "specialiser.npz")
    assert (model.carrying, model.encoder_["name"]) == ("hierarchy", "words.csv")
    assert model._model.aliases.tolist() == [[1, 2]]
    assert model.transform([1, 2, 3]) == pytest.approx([0.36769, 0.58091, 0.45186], abs=1e-4)
