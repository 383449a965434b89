"""What is saved in format version 2 opens whole. Other models' kept files are tested with them."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lear_fast as lf

KEPT = Path(__file__).parent / "version2"
EXPECTED = json.loads((KEPT / "specialiser.json").read_text())


def opened(name, load):
    return pickle.loads((KEPT / name).read_bytes()) if "pickle" in name else load(KEPT / name)


@pytest.mark.parametrize("name", ["specialised.npz", "specialised.pickle", "specialiser.npz"])
def test_vectors(name):
    space = opened(name, lf.load)
    assert space.words == [f"w{i}" for i in range(48)]
    assert_array_equal(space.matrix, np.array(EXPECTED["matrix"], np.float32))
    assert (space.report.options, space.report.loss) == (EXPECTED["options"], EXPECTED["loss"])


@pytest.mark.parametrize("name", ["specialiser.npz", "specialiser.pickle"])
def test_specialiser(name):
    model = opened(name, lf.Specialiser.load)
    assert (model.preset, model.seed) == ("refined", 3)
    assert_allclose(model.transform(np.array(EXPECTED["new"])), EXPECTED["carried"], atol=1e-4)
    found = model.probability(["w4", "w0", "w47"], "w0")
    assert_allclose(found, EXPECTED["probabilities"], atol=1e-4)


def test_constraints():
    constraints = opened("constraints.pickle", None)
    for relation, pairs in EXPECTED["pairs"].items():
        assert getattr(constraints, relation) == list(map(tuple, pairs))
