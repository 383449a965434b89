import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import random_problem

import lear_fast as lf
from lear_fast.lear.carrying import Carrier

pytestmark = pytest.mark.filterwarnings("error")


def test_whiten_equals_refining_and_then_specialising():
    matrix, pairs = random_problem(300, 9, 60)
    expected = lf.specialise(lf.refine(matrix, method="whiten"), pairs)
    assert_array_equal(lf.specialise(matrix, pairs, whiten=True).matrix, expected.matrix)


def test_new_vectors_are_whitened_too_and_after_saving(tmp_path):
    matrix, pairs = random_problem(300, 9, 60)
    matrix += 3
    model = lf.Specialiser(preset="refined", unseen="carry").fit(matrix, pairs)
    model.save(tmp_path / "model.npz")
    for copy in (
        model,
        lf.Specialiser.load(tmp_path / "model.npz"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert_allclose(copy.transform(matrix), model.vectors_.matrix, atol=1e-5)


def test_lengths_outside_the_hierarchy_do_not_affect_carried_ones():
    random = np.random.RandomState(0)
    original, new = random.randn(400, 6).astype("f"), random.randn(50, 6).astype("f")
    lengths = np.exp(original[:, :1] / np.linalg.norm(original, axis=1, keepdims=True))
    trained = original / np.linalg.norm(original, axis=1, keepdims=True) * lengths
    trained[200:] /= lengths[200:]  # as words with only synonyms are left
    errors = []
    for ranked in (np.arange(200), np.arange(0)):
        out = np.empty_like(new)
        Carrier.fit(original, trained, ranked, 1, False).carry(new, np.arange(50), out, 1, False)
        expected = new[:, 0] / np.linalg.norm(new, axis=1)
        errors.append(np.abs(np.log(np.linalg.norm(out, axis=1)) - expected).mean())
    assert errors[0] < 0.06 and errors[0] < errors[1] / 2


def test_vectors_that_all_point_one_way_are_advised_to_be_whitened():
    matrix, pairs = random_problem(300, 9, 60)
    with pytest.warns(UserWarning, match="point one way.*whiten=True") as caught:
        lf.specialise(matrix + 10, pairs)
    assert caught[0].filename == __file__
    assert np.isfinite(lf.specialise(matrix + 10, pairs, whiten=True).matrix).all()
