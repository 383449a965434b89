import warnings
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from problems import random_matrix, random_problem

import lear_fast as lf
from lear_fast.support import progress


def test_long_carrying_says_so_once_and_at_its_start(monkeypatch):
    seen = []
    model = lf.Specialiser(progress=seen.append).fit(*random_problem(30, 4, 60))
    new = random_matrix(20 * 512, 4)

    def carry(seconds_a_block):
        clock = SimpleNamespace(monotonic=count(0, seconds_a_block).__next__)
        monkeypatch.setattr(progress, "time", clock)
        model.transform(new)

    with pytest.warns(UserWarning, match="10,240 vectors will take about 3 minutes") as caught:
        carry(9)
    assert len(caught) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        carry(2)
        with pytest.raises(UserWarning, match=r"Specialiser\.transform"):
            carry(9)
    assert seen[-1].done == 2 * 512


def relative_error(found, expected):
    return (np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)).max()


def tree_problem():
    return random_matrix(200, 24), {"hypernyms": [(row, row // 6) for row in range(1, 180)]}


@pytest.mark.parametrize("preset", ["paper", "balanced", "refined"])
@pytest.mark.parametrize("duplicate", [False, True])
def test_rounding_a_trained_vector_hardly_moves_its_result(preset, duplicate):
    matrix, pairs = tree_problem()
    if duplicate:  # a leaf has the same vector as a general word
        matrix[170] = matrix[1]
    model = lf.Specialiser(preset=preset, epochs=20).fit(matrix, pairs)
    assert relative_error(model.transform(matrix.astype("f2")), model.transform(matrix)) < 2e-3


@pytest.mark.parametrize("gap", [0.02, 0.15, 1])
def test_transform_is_continuous_from_one_trained_vector_to_another(gap):
    matrix, pairs = tree_problem()
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    matrix[170] = matrix[1] + gap * matrix[170]
    model = lf.Specialiser(epochs=20).fit(matrix, pairs)
    assert model.vectors_.generality(1) > 1.5 * model.vectors_.generality(170)
    walk = model.transform(np.linspace(matrix[1], matrix[170], 2000))
    assert relative_error(walk[[0, -1]], model.vectors_[[1, 170]]) < 1e-6
    assert relative_error(walk[1:], walk[:-1]) < 0.03


@pytest.mark.parametrize(("whiten", "method"), [(False, "uniform"), (True, "hierarchy")])
def test_the_carrying_method_follows_whitening_unless_it_is_named(whiten, method):
    matrix, pairs = tree_problem()
    other = "uniform" if whiten else "hierarchy"
    default, same, different = (
        lf.specialise(matrix, pairs, unseen="carry", whiten=whiten, carrying=name).matrix
        for name in ("auto", method, other)
    )
    assert_array_equal(same, default)
    assert_array_equal(different[:180], default[:180])
    assert relative_error(different[180:], default[180:]) > 0.01


def test_hierarchy_carrying_of_whitened_vectors_is_what_whitening_first_does():
    matrix, pairs = tree_problem()
    whitened = lf.refine(matrix, method="whiten")
    assert_array_equal(
        lf.specialise(whitened, pairs, unseen="carry", carrying="hierarchy").matrix,
        lf.specialise(matrix, pairs, unseen="carry", whiten=True).matrix,
    )
