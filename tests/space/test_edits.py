"""Editing `Vectors` is refused or harmless."""

import copy
import pickle

import numpy as np
import pytest

import lear_fast as lf


@pytest.fixture
def vectors():
    return lf.Vectors(["a", "b", "c"], np.eye(3))


@pytest.mark.parametrize(
    "edit",
    [
        "v.words.reverse()",
        "v.words.sort(reverse=True)",
        "v.words.append('d')",
        "v.words.extend('de')",
        "v.words.insert(0, 'd')",
        "v.words.pop()",
        "v.words.remove('a')",
        "v.words.clear()",
        "v.words[0] = 'b'",
        "del v.words[0]",
        "v.words += ['d']",
        "v.words = ['c', 'b', 'a']",
        "v.matrix = v.matrix[:2]",
        "v.matrix = v.matrix[0]",
        "v.distance = 'D1'",
    ],
)
def test_an_edit_that_would_misalign_words_and_rows_is_refused(vectors, edit):
    with pytest.raises((ValueError, AttributeError)):
        exec(edit, {"v": vectors})
    assert (vectors.words, vectors.distance) == (["a", "b", "c"], "d2")
    assert vectors.most_similar(vectors["a"], 1)[0][0] == "a"


def test_copies_of_the_words_are_ordinary_lists(vectors):
    words = vectors.words
    for own in (words[:], words.copy(), copy.copy(words), pickle.loads(pickle.dumps(words))):
        own.append("d")
        assert own == [*words, "d"]


def test_the_callers_list_is_not_shared_and_the_callers_array_is():
    words, matrix = ["a", "b"], np.eye(2, dtype=np.float32)
    vectors = lf.Vectors(words, matrix)
    words.reverse()
    matrix[0, 0] = 5
    assert vectors["a"].tolist() == [5, 0]


@pytest.mark.parametrize("name", ["out.npz", "out.vec", "out.bin"])
@pytest.mark.parametrize(
    ("edit", "message"), [("v.matrix[1, 0] = nan", "'b'"), ("v.matrix.resize(1, 9)", "3 words")]
)
def test_non_finite_rows_do_not_replace_a_good_file(vectors, tmp_path, name, edit, message):
    vectors.save(path := tmp_path / name)
    exec(edit, {"v": vectors, "nan": np.nan})
    with pytest.raises(ValueError, match=message):
        vectors.save(path)
    assert np.array_equal(lf.load(path).matrix, np.eye(3))


def test_a_model_with_non_finite_rows_does_not_replace_a_good_one(vectors, tmp_path):
    model = lf.Specialiser().fit(vectors, {"hypernyms": [("a", "b")]})
    model.save(path := tmp_path / "model.npz")
    good = model.vectors_.matrix.copy()
    model.vectors_.matrix[2, 2] = np.nan
    with pytest.raises(ValueError, match="'c'"):
        model.save(path)
    assert np.array_equal(lf.Specialiser.load(path).vectors_.matrix, good)


def test_a_report_of_the_callers_own_is_pickled_and_copied():
    vectors = lf.Vectors(["a", "b"], np.eye(2))
    vectors.report = {"made": "by us"}
    for duplicate in copy.deepcopy(vectors), pickle.loads(pickle.dumps(vectors)):
        assert duplicate.report == {"made": "by us"}
