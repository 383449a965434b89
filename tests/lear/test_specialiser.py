import json
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from problems import random_problem

import lear_fast as lf

HIDDEN = ["terrier", "laptop", "sedan", "sparrow", "tulip", "salmon"]


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def small(rows=60, dim=7, seed=0):
    matrix = np.random.RandomState(seed).standard_normal((rows, dim)).astype(np.float32)
    return matrix, {"hypernyms": [(row, row // 3) for row in range(1, 40)]}


@pytest.fixture(scope="module")
def model(sample):
    vectors, constraints = sample
    return lf.Specialiser().fit(vectors, constraints.without(HIDDEN))


def test_fit_gives_what_specialise_gives():
    fitted = lf.Specialiser(seed=3).fit(*small())
    assert np.array_equal(fitted.vectors_.matrix, lf.specialise(*small(), seed=3).matrix)


def test_transform_agrees_with_a_numpy_reference(sample, model):
    carrier, x = model._model.carrier, unit(sample[0][HIDDEN].astype(np.float64))
    anchors, logs = carrier.anchors.astype(np.float64), np.log(carrier.lengths[:, 0])
    centred = anchors - anchors.mean(axis=0)
    slope = np.linalg.solve(centred.T @ centred + np.eye(300), centred.T @ logs)
    for point, placed in zip(x, model.transform(sample[0][HIDDEN]), strict=True):
        near = np.argsort(-anchors @ point)[:160]
        gram = (anchors[near] - point) @ (anchors[near] - point).T
        w = np.linalg.solve(gram + 0.006 * 160 * np.diag(gram.diagonal()), np.ones(160))
        w /= w.sum()
        residual = point - w @ anchors[near]
        v = 0.6 * w + 0.4 / 160
        guess = v @ logs[near] + (point - v @ anchors[near]) @ slope
        log = carrier.stretch * guess + carrier.shift
        direction = unit(w @ carrier.directions[near] + carrier.kept * residual)
        length = np.exp(np.clip(log, logs.min(), logs.max()))
        np.testing.assert_allclose(placed, direction * length, atol=1e-3)


def test_hidden_words_find_their_ancestors(sample, model):
    placed, space = model.transform(sample[0][HIDDEN]), model.vectors_
    above = ["animal", "device", "vehicle", "animal", "plant", "animal"]
    assert (space.entailment(placed, above) > space.entailment(HIDDEN, above)).all()
    assert (space.generality(placed) < space.generality(above)).all()


def test_calibration_undoes_the_shrinking_of_lengths(model):
    carrier = model._model.carrier
    rows = np.arange(1, len(carrier.anchors), 3)
    predicted = carrier._predict(carrier.anchors[rows], rows).log_lengths
    guesses = carrier.stretch * predicted + carrier.shift
    truth = np.log(carrier.lengths[rows, 0])
    assert carrier.stretch > 1.5
    assert np.polyfit(truth, guesses, 1)[0] == pytest.approx(1, abs=0.15)
    assert guesses.mean() == pytest.approx(truth.mean(), abs=0.08)


def test_a_trained_word_goes_to_its_trained_place(sample, model):
    placed = model.transform(3 * sample[0][["dog", "animal"]])
    np.testing.assert_allclose(placed, model.vectors_[["dog", "animal"]], rtol=1e-5, atol=1e-7)


def test_the_result_has_the_form_of_the_input(sample, model):
    rows = sample[0][HIDDEN]
    expected = model.transform(rows)
    named = model.transform(dict(zip(HIDDEN, rows, strict=True)))
    assert named.words == HIDDEN and np.array_equal(named.matrix, expected)
    np.testing.assert_allclose(model.transform(rows[0].tolist()), expected[0], atol=1e-5)
    assert model.transform(rows[:0]).shape == (0, 300)
    assert not model.transform(np.zeros((2, 300))).any()


def test_carry_moves_the_unseen_words_and_no_others():
    matrix, constraints = small()
    matrix[50] = 0
    kept = lf.Specialiser().fit(matrix, constraints)
    carried = lf.specialise(matrix, constraints, unseen="carry")
    assert np.array_equal(carried.matrix[:40], kept.vectors_.matrix[:40])
    assert np.array_equal(carried.matrix[40:], kept.transform(matrix[40:]))
    assert (carried.report.words_carried, carried.report.words_unmoved) == (19, 0)
    assert '19 words in no pair were left unmoved: unseen="carry"' in str(kept.vectors_.report)


def test_carrying_is_the_same_on_any_number_of_threads():
    first, *others = (lf.specialise(*small(900), unseen="carry", threads=n) for n in (1, 2, 5))
    assert all(np.array_equal(first.matrix, other.matrix) for other in others)


def test_the_model_does_not_follow_later_changes_to_its_input():
    matrix, constraints = small()
    fitted, new = lf.Specialiser().fit(matrix, constraints), matrix[45:].copy()
    before = fitted.transform(new)
    matrix[:] = fitted.vectors_.matrix[:] = 1
    assert np.array_equal(fitted.transform(new), before)


def test_progress_covers_each_stage():
    seen = []
    lf.specialise(*small(), unseen="carry", progress=seen.append)
    finished = [step.stage for step in seen if step.done == step.total]
    assert finished == ["training", "calibrating", "carrying"]


@given(st.integers(1, 12), st.integers(1, 9), st.integers(0, 99), st.booleans())
def test_few_or_repeated_anchors_give_lengths_within_the_trained_range(pairs, dim, seed, repeated):
    matrix = small(20, dim, seed)[0]
    if repeated:
        matrix[:14] = matrix[0]
    space = lf.specialise(matrix, {"hypernyms": [(i + 1, 0) for i in range(pairs)]}, unseen="carry")
    trained, carried = np.split(np.linalg.norm(space.matrix, axis=1), [pairs + 1])
    assert 0.999 * trained.min() <= carried.min() and carried.max() <= 1.001 * trained.max()


def test_a_handful_of_pairs_does_not_collapse_the_other_words(sample):
    vectors = sample[0]
    space = lf.specialise(vectors, {"hypernyms": [("dog", "animal")]}, unseen="carry")
    assert space.most_similar("laptop", 1)[0][0] == vectors.most_similar("laptop", 1)[0][0]


def test_mistakes_are_named(model):
    with pytest.raises(ValueError, match="not fitted"):
        lf.Specialiser().transform(np.ones((1, 3)))
    with pytest.raises(ValueError, match="3 dimensions and the model has 300"):
        model.transform(np.ones((1, 3)))
    with pytest.raises(ValueError, match="NaN"):
        model.transform(np.full((1, 300), np.nan))
    with pytest.raises(ValueError, match="did you mean 'epochs'"):
        lf.Specialiser(epoch=3)


def test_saved_and_pickled_models_give_the_same_numbers(tmp_path):
    matrix, constraints = small()
    fitted = lf.Specialiser(distance="d1", preset="balanced").fit(matrix, constraints)
    fitted.save(path := tmp_path / "model.npz")
    for other in (lf.Specialiser.load(path), pickle.loads(pickle.dumps(fitted))):
        assert np.array_equal(other.transform(matrix), fitted.transform(matrix))
        assert np.array_equal(other.vectors_.matrix, fitted.vectors_.matrix)
        assert other.vectors_.report == fitted.vectors_.report
        assert other._model.options == fitted._model.options
    assert lf.load(path).distance == "d1"
    with np.load(path, allow_pickle=False) as arrays:
        assert json.loads(arrays["header"].tobytes())["format_version"] == 2
        assert all(arrays[name].dtype != object for name in arrays)


def test_a_model_of_format_version_1_still_opens():
    model = lf.Specialiser.load(Path(__file__).parents[1] / "compat/version1/specialiser.npz")
    assert model.vectors_.words == ["terrier", "dog", "cat", "animal", "stone"]
    assert model.vectors_.report.words_moved == 4
    np.testing.assert_allclose(
        model.transform([1, 2, 3]), [0.458443, 0.722660, 0.754743], rtol=1e-4
    )


def test_files_that_hold_no_whole_model_are_refused(tmp_path):
    fitted = lf.Specialiser().fit(*small())
    fitted.vectors_.save(tmp_path / "vectors.npz")
    with pytest.raises(ValueError, match="holds vectors and no model"):
        lf.Specialiser.load(tmp_path / "vectors.npz")
    fitted.save(tmp_path / "model.npz")
    with zipfile.ZipFile(tmp_path / "model.npz") as good:
        members = {name: good.read(name) for name in good.namelist()}
    swapped = {"model.carrier.directions.npy": members["model.carrier.lengths.npy"]}
    with zipfile.ZipFile(tmp_path / "bad.npz", "w") as bad:
        for name, data in (members | swapped).items():
            bad.writestr(name, data)
    with pytest.raises(ValueError, match=r"bad\.npz: the model is damaged"):
        lf.Specialiser.load(tmp_path / "bad.npz")


def test_any_mapping_or_frame_keeps_its_words():
    matrix, pairs = random_problem()
    model, words = lf.Specialiser().fit(matrix, pairs), ["x", "y"]
    frame = pytest.importorskip("pandas").DataFrame(matrix[:2], words)
    for source in (OrderedDict(zip(words, matrix, strict=False)), frame):
        placed = model.transform(source)
        assert placed.words == words
        assert np.array_equal(placed.matrix, model.transform(matrix[:2]))
