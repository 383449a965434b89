import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import random_problem

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("unseen", ["keep", "carry"])
def test_it_is_refining_and_then_specialising(unseen):
    matrix, pairs = random_problem(300, 9, 60)
    expected = lf.specialise(lf.refine(matrix, method="whiten"), pairs, unseen=unseen)
    found = lf.specialise(matrix, pairs, whiten=True, unseen=unseen)
    assert_array_equal(found.matrix, expected.matrix)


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


def test_vectors_that_all_point_one_way_are_advised_to_be_whitened():
    matrix, pairs = random_problem(300, 9, 60)
    with pytest.warns(UserWarning, match="point one way.*whiten=True") as caught:
        lf.specialise(matrix + 10, pairs)
    assert caught[0].filename == __file__
    assert np.isfinite(lf.specialise(matrix + 10, pairs, whiten=True).matrix).all()
