"""Labelled pairs in memory, and average precision."""

import numpy as np
import pytest
from problems import random_matrix
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

import lear_fast as lf

SPACE = lf.Vectors([f"w{row}" for row in range(12)], random_matrix(12, 4))
RANDOM = np.random.RandomState(0)
# Pairs repeat, so that scores tie.
FIRST, SECOND = ([f"w{row}" for row in RANDOM.randint(low, low + 6, 80)] for low in (0, 6))
LABELS = RANDOM.rand(80) < 0.4
TRIPLES = list(zip(FIRST, SECOND, LABELS, strict=True))


@pytest.mark.parametrize("scoring", ["cosine", "entailment"])
def test_true_and_false_pairs_get_scikit_learns_average_precision(scoring):
    scores = (SPACE.similarity if scoring == "cosine" else SPACE.entailment)(FIRST, SECOND)
    results = lf.evaluate(SPACE, iter([*TRIPLES, ("elf", "w0", True)]), scoring=scoring)
    result = results["pairs"]
    assert result.average_precision == pytest.approx(average_precision_score(LABELS, scores))
    assert result.score == pytest.approx(spearmanr(scores, LABELS)[0])
    assert (result.pairs, result.total) == (80, 81)
    assert f"average precision {result.average_precision:.3f}" in repr(results)


def test_a_dict_names_sets_of_any_kind(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("".join(f"{a},{b},{int(label)}\n" for a, b, label in TRIPLES))
    rated = list(zip(FIRST, SECOND, range(80), strict=True))
    results = lf.evaluate(SPACE, {"file": path, "memory": TRIPLES, "rated": rated})
    assert results["file"] == results["memory"]
    assert results["rated"].average_precision is None


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_data_frames_header_gives_the_direction(library):
    columns = {"parent": SECOND, "child": FIRST, "label": LABELS}
    frame = pytest.importorskip(library).DataFrame(columns)
    expected = lf.evaluate(SPACE, TRIPLES, scoring="entailment")
    assert lf.evaluate(SPACE, frame, scoring="entailment") == expected


def test_rows_of_a_bare_matrix_are_named_by_number():
    triples = np.array([[0, 1, 1], [0, 2, 0]])
    assert lf.evaluate([[1, 0], [1, 1], [0, 1]], triples)["pairs"].average_precision == 1


def test_covered_pairs_of_one_class_have_no_average_precision():
    with pytest.warns(UserWarning, match="has no score"):
        result = lf.evaluate(SPACE, [("w0", "w1", 1), ("w0", "elf", 0)])["pairs"]
    assert np.isnan(result.average_precision)


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ([("w0", "w1")], "pair 0 is"),
        ([("w0", "w1", 1), ("w0", "w2", "yes")], "pair 1 is"),
        ([("w0", "w1", float("nan"))], "pair 0 is"),
        ([("w0", None, 1)], "pair 0 is"),
        (["simlex", TRIPLES], "name each set in a dict"),
        ({("w0", "w1"): 1}, "keys are names of sets"),
        ({"mine": []}, "give a list of"),
    ],
)
def test_malformed_pairs_are_named(sets, message):
    with pytest.raises(ValueError, match=message):
        lf.evaluate(SPACE, sets)
