"""Vectors, and the objects that are taken in their place."""

import numpy as np
import pytest

import lear_fast as lf
from lear_fast.space.loading import as_vectors

WORDS = ["dog", "Cat", "animal"]
MATRIX = np.array([[1, 2], [3, 4.5], [-5, 6]], np.float32)
PAIRS = {"hypernyms": [("dog", "animal")]}


def test_vectors_behave_as_a_table_of_words():
    vectors = lf.Vectors(iter(WORDS), MATRIX.tolist())
    assert (vectors.words, list(vectors), len(vectors)) == (WORDS, WORDS, 3)
    assert "Cat" in vectors and "cat" not in vectors
    assert vectors["Cat"].tolist() == [3, 4.5]
    assert vectors[["animal", "dog"]].tolist() == [[-5, 6], [1, 2]]
    assert np.asarray(vectors).dtype == np.float32
    vectors["dog"][:] = np.array(vectors)[:] = 0  # both are copies
    np.testing.assert_array_equal(np.asarray(vectors, np.float64), MATRIX)


@pytest.mark.parametrize(("word", "meant"), [("cat", "Cat"), ("aminal", "animal")])
def test_an_unknown_word_suggests_a_spelling(word, meant):
    with pytest.raises(KeyError, match=f"'{word}' is not in the vocabulary.*'{meant}'"):
        lf.Vectors(WORDS, MATRIX)[word]


def test_numpy_words_become_plain_ones():
    assert list(map(type, lf.Vectors(np.array(WORDS), MATRIX))) == [str] * 3
    assert list(map(type, lf.Vectors(np.arange(3), MATRIX))) == [int] * 3


def test_a_repeated_word_keeps_its_first_row():
    with pytest.warns(UserWarning, match="1 repeated words"):
        vectors = lf.Vectors(["a", "a", "b"], MATRIX)
    assert (vectors.words, vectors.matrix.tolist()) == (["a", "b"], [[1, 2], [-5, 6]])


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        (WORDS[:2], MATRIX, "2 words and 3 rows"),
        ("dog", MATRIX, "a list of words"),
        (["a", None, "b"], MATRIX, "None is not a word"),
        (WORDS, [1, 2, 3], r"shape \(3,\)"),
        (WORDS, [[1], [1, 2], [3]], "one length"),
        (WORDS, MATRIX * 1j, "real numbers"),
        (WORDS, np.empty((3, 0)), "dimension is 0"),
        (WORDS, [[1], [np.nan], [1]], r"'Cat' \(row 1\)"),
        (WORDS, [[1], [1], [-np.inf]], "'animal'"),
        (WORDS, [[1e300], [1], [1]], "'dog'.*float32's range"),
    ],
)
def test_wrong_vectors_are_refused(words, matrix, message):
    with pytest.raises(ValueError, match=message):
        lf.Vectors(words, matrix)


def mapped(folder):
    np.save(folder / "a.npy", MATRIX)
    return np.load(folder / "a.npy", mmap_mode="r")


ARRAYS = {
    "float64": lambda _: MATRIX.astype(np.float64),
    "float16": lambda _: MATRIX.astype(np.float16),
    "big-endian": lambda _: MATRIX.astype(">f4"),
    "fortran": lambda _: np.asfortranarray(MATRIX),
    "strided": lambda _: np.repeat(MATRIX, 2, axis=1)[:, ::2],
    "reversed": lambda _: MATRIX[::-1].copy()[::-1],
    "read-only": lambda _: np.frombuffer(MATRIX.tobytes(), np.float32).reshape(3, 2),
    "unaligned": lambda _: np.frombuffer(b"x" + MATRIX.tobytes(), "f4", offset=1).reshape(3, 2),
    "mapped": mapped,
}


@pytest.fixture(scope="module")
def expected():
    return lf.specialise(lf.Vectors(WORDS, MATRIX), PAIRS).matrix


@pytest.mark.parametrize("kind", ARRAYS)
def test_any_array_gives_the_same_result_and_is_left_alone(tmp_path, expected, kind):
    array = ARRAYS[kind](tmp_path)
    space = lf.specialise(array, {"hypernyms": [(0, 2)]})
    assert space.words == [0, 1, 2]
    np.testing.assert_array_equal(space.matrix, expected)
    np.testing.assert_array_equal(array, MATRIX)


def test_dicts_and_paths_are_taken_as_vectors(write, expected):
    path = write("dog 1 2\nCat 3 4.5\nanimal -5 6\n")
    for source in (dict(zip(WORDS, MATRIX, strict=True)), path, str(path)):
        space = lf.specialise(source, PAIRS)
        assert (space.words, space.matrix.tolist()) == (WORDS, expected.tolist())


def test_a_data_frame_is_named_by_its_index():
    vectors = as_vectors(pytest.importorskip("pandas").DataFrame(MATRIX, index=WORDS))
    assert (vectors.words, vectors.matrix.tolist()) == (WORDS, MATRIX.tolist())


def test_an_all_zero_row_stays_zero_and_joins_nothing(write):
    vectors = lf.load(write("dog 1 2\npad 0 0\nanimal -5 6\n"))
    space = lf.specialise(vectors, PAIRS | {"synonyms": [("dog", "pad")]})
    assert (space["pad"].tolist(), space.report.zero_rows) == ([0, 0], 1)
    assert space.report.pairs["synonyms"].dropped == {"all-zero vector": 1}
    assert [word for word, _ in space.most_similar("dog")] == ["animal"]
