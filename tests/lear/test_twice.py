"""A hierarchy lives in the lengths, which a second specialisation starts by dropping."""

import pytest
from problems import random_problem

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("error")


def test_specialising_again_warns_even_after_saving(tmp_path):
    matrix, pairs = random_problem(100, 9, 30)
    lf.specialise(matrix, pairs).save(tmp_path / "once.npz")
    with pytest.warns(UserWarning, match="already specialised.*this erases it"):
        lf.specialise(tmp_path / "once.npz", {"synonyms": [(0, 1)]})


def test_a_file_with_no_report_is_recognised_by_its_lengths(sample, tmp_path):
    vectors, constraints = sample
    more = {"synonyms": [("car", "automobile")]}
    lf.specialise(vectors, constraints).save(tmp_path / "once.vec")
    with pytest.warns(UserWarning, match="look already specialised.*this erases it"):
        lf.specialise(tmp_path / "once.vec", more)
    lf.specialise(vectors, {"synonyms": constraints.synonyms}).save(tmp_path / "flat.vec")
    assert lf.specialise(tmp_path / "flat.vec", more).report.words_moved == 2


def test_there_is_no_warning_without_a_hierarchy():
    matrix, pairs = random_problem(100, 9, 30)
    once = lf.specialise(matrix, {"synonyms": [(0, 1)]})
    assert lf.specialise(once, pairs).report.pairs["hypernyms"].used


def test_transforming_the_result_warns():
    model = lf.Specialiser().fit(*random_problem(100, 9, 30))
    for specialised in (model.vectors_, model.vectors_.matrix[:5]):
        with pytest.warns(UserWarning, match="already specialised.*Transform the original"):
            model.transform(specialised)
