"""The signatures, and scikit-learn's conventions."""

import inspect
import pickle
from dataclasses import fields

import numpy as np
import pytest
from problems import random_problem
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
