import warnings
from itertools import product

import numpy as np
import pytest
import reference_search as reference
from hypothesis import given
from hypothesis import strategies as st

import lear_fast as lf

KINDS = {
    "most_similar": "similarity",
    "hypernyms": "above",
    "hyponyms": "below",
    "parents": "just_above",
}


@pytest.fixture
def space():
    rows = {"terrier": [1, 0], "dog": [2, 0.2], "animal": [6, 3], "stone": [0, 1], "void": [0, 0]}
    return lf.Vectors(rows, list(rows.values()))


@given(
    search=st.sampled_from(list(KINDS)),
    distance=st.sampled_from(list(reference.GAPS)),
    count=st.sampled_from([2, 30, 9000]),
    k=st.sampled_from([1, 7, 5000]),
    seed=st.integers(0, 99),
)
def test_searches_are_exact(search, distance, count, k, seed):
    matrix = np.random.RandomState(seed).standard_normal((count, 5)).astype(np.float32)
    found = getattr(lf.Vectors(range(count), matrix, distance=distance), search)(1, k)
    scores = reference.scores(matrix[1:2], matrix, KINDS[search], distance)[0]
    best = np.sort(np.delete(scores, 1))[::-1][:k]
    np.testing.assert_allclose([score for _, score in found], best, atol=1e-12)
    np.testing.assert_allclose(scores[[row for row, _ in found]], best, atol=1e-12)
    assert len({row for row, _ in found} - {1}) == len(best)


def test_parents_are_near_where_hypernyms_are_general(space):
    assert [word for word, _ in space.hypernyms("terrier")] == ["animal", "dog", "stone"]
    assert [word for word, _ in space.parents("terrier")] == ["dog", "animal", "stone"]
    assert space.hyponyms("animal", 1)[0][0] == "terrier"


def test_a_query_is_a_word_a_vector_or_a_batch(space):
    by_vector = space.hypernyms([1.0, 0.0], 2)
    assert by_vector == space.hypernyms("terrier", 2) == space.hypernyms([1, 0], 2)
    assert space.hypernyms(["terrier", "dog"], 2) == [by_vector, space.hypernyms("dog", 2)]
    assert space.hypernyms(np.array([[1, 0], [1, 0]]), 2) == [by_vector] * 2
    assert space.hypernyms([]) == []


def test_entailment_is_minus_equation_7(space):
    cosine, length = 6 / np.sqrt(45), np.sqrt(45)
    expected = -(1 - cosine + (1 - length) / (1 + length))
    assert space.entailment("terrier", "animal") == pytest.approx(expected)
    both = space.entailment(["terrier", "animal"], ["animal", "terrier"])
    assert both[0] == pytest.approx(expected) and both[1] < 0
    assert space.generality("animal") == pytest.approx(length)
    assert space.generality(["terrier", "void"]).tolist() == [1, 0]


def test_mistakes_are_named(space):
    with pytest.raises(KeyError, match="did you mean 'terrier'"):
        space.parents("terier")
    for query, problem in (([1, 2, 3], "3 dimensions"), ([np.nan, 1], "NaN"), ("void", "zeros")):
        with pytest.raises(ValueError, match=problem):
            space.parents(query)
    with pytest.raises(ValueError, match="k is 0"):
        space.parents("dog", 0)
    with pytest.raises(ValueError, match="2 and 3 entries"):
        space.entailment(["dog"] * 2, ["animal"] * 3)


def test_parents_are_found_in_the_sample(sample):
    space = lf.specialise(*sample)
    assert "computer" in dict(space.parents("laptop", 3))
    assert "car" in dict(space.parents("sedan", 3))


def test_a_frame_or_vectors_query_by_their_rows():
    space = lf.Vectors(["a", "b"], [[1, 0], [0, 1]])
    rows = [[3, 4], [0, 2]]
    for query in (lf.Vectors(["a", "new"], rows), pytest.importorskip("pandas").DataFrame(rows)):
        assert space.generality(query).tolist() == [5, 2]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("row", [0, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_a_non_finite_edit_of_any_row_names_its_word(space, kind, row, bad):
    space.matrix[row, 0] = bad
    word = space.words[row]
    for query in ("terrier", ["terrier"] * 9, [1.0, 2.0], np.ones((9, 2))):
        with pytest.raises(ValueError, match=f"'{word}'.*NaN"):
            getattr(space, kind)(query)
    for ask in (
        lambda: space.generality(word),
        lambda: space.generality(["dog", word]),
        lambda: space.entailment("dog", word),
        lambda: space.entailment([word], "dog"),
    ):
        with pytest.raises(ValueError, match=f"'{word}'.*NaN"):
            ask()


@pytest.mark.parametrize("batch", [1, 40])
def test_no_answer_is_stale_after_an_edit_of_the_shared_array(batch):
    matrix = np.random.default_rng(0).standard_normal((5000, 20), np.float32)
    space = lf.Vectors(range(5000), matrix)
    assert space.parents([0] * batch, 1)[-1][0][0] != 4321
    matrix[4321] = 2 * matrix[0]
    assert space.parents([0] * batch, 1)[-1] == [(4321, pytest.approx(1))]
    matrix[4321] = 0
    assert 4321 not in dict(space.parents([0] * batch, 5000)[-1])


def test_whole_numbers_that_could_be_words_or_a_vector():
    numbered = lf.Vectors(range(3), [[3, 4], [1, 0], [0, 2]])
    with pytest.warns(UserWarning, match="pass floats for a vector"):
        assert numbered.generality(np.array([0, 2])).tolist() == [5, 2]
    mixed = lf.Vectors(["a", 3, 4], np.ones((3, 2)))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert numbered.generality([0, 2]).tolist() == [5, 2]
        assert numbered.generality(np.arange(3)).tolist() == [5, 1, 2]
        assert numbered.generality(np.array([0.0, 2.0])) == 2
        assert numbered.generality(np.array(2)) == 2
        for words in ([3, 4], ["a", 4], [3], np.array([3, 4, 3])):
            assert mixed.generality(words).tolist() == [2**0.5] * len(words)
        assert mixed.generality([3.0, 4.0]) == mixed.generality([0, 5]) == 5
    with pytest.raises(KeyError, match="7 is not"):
        mixed.generality([3, 4, 7])


def test_variants_of_the_query_and_repeats_among_the_answers_can_be_left_out():
    words = ["dog", "Dog", "DOG", "Hot_Dog", "hot dog", "cat", "Cat", "stone"]
    space = lf.Vectors(words, [[10, turn] for turn in range(8)])

    def similar(query, k, **options):
        return [word for word, _ in space.most_similar(query, k, **options)]

    assert similar("dog", 2) == ["Dog", "DOG"]
    assert similar("dog", 2, skip_variants=True) == ["Hot_Dog", "cat"]
    assert similar("Cat", 9, skip_variants=True) == ["stone", "hot dog", "DOG"]
    assert similar(space["dog"], 2, skip_variants=True) == ["dog", "Hot_Dog"]


@pytest.mark.parametrize("kind", KINDS)
def test_many_variants_do_not_shorten_the_answer(kind):
    crowd = list(map("".join, product(*zip("terriers", "TERRIERS", strict=True))))
    space = lf.Vectors([*crowd, "cat", "stone"], [[1, 0]] * len(crowd) + [[1, 1], [0, 1]])
    first, second = getattr(space, kind)(["terriers", "stone"], 2, skip_variants=True)
    assert (list(dict(first)), list(dict(second))) == (["cat", "stone"], ["cat", "terriers"])


@pytest.mark.parametrize("kind", KINDS)
def test_threads_change_nothing(sample, kind):
    search, words = getattr(sample[0], kind), sample[0].words[:100]
    assert search(words, threads=1) == search(words, threads=5) == search(words)
    assert search(words[7]) == search(words)[7]


def test_odd_queries_and_options_are_named(space):
    for query in (None, 1.5, b"dog", [[1, 2], [3]], np.ones((1, 1, 2))):
        with pytest.raises(ValueError, match=r"not a query|vectors must be"):
            space.hypernyms(query)
    for query, problem in (
        ([[1, 2], [np.inf, 0]], "query 1 holds NaN"),
        ([[1, 2], [0, 0]], "query 1 is all zeros"),
        (["dog", "void"], "'void' is all zeros"),
        (["dog", None], "query 1 is None, among words"),
        (np.array([np.nan, "dog"], object), "query 0 is nan, among words"),
    ):
        with pytest.raises(ValueError, match=problem):
            space.hypernyms(query)
    for option in ({"threads": 0}, {"skip_variants": "no"}):
        with pytest.raises(ValueError, match=f"{next(iter(option))} is"):
            space.hypernyms("dog", **option)
    assert len(space.hypernyms("dog", 10**30)) == 3
    assert lf.Vectors([], np.empty((0, 2))).hypernyms([1.0, 0.0]) == []


def test_similarity_is_the_cosine_of_words_vectors_or_lists():
    space = lf.Vectors(["a", "b", "void"], [[2, 0], [3, 4], [0, 0]])
    assert isinstance(space.similarity("a", "b"), float)
    assert space.similarity("a", "b") == space.similarity([3.0, 4.0], "a") == pytest.approx(0.6)
    assert space.similarity("b", space.words) == pytest.approx([0.6, 1, 0])
    assert space.similarity(["a", "b"], np.array([[-1.0, 0], [0, 1]])) == pytest.approx([-1, 0.8])
    with pytest.raises(ValueError, match="2 and 3 entries"):
        space.similarity(["a", "b"], space.words)
    with pytest.raises(KeyError, match="'c' is not in the vocabulary"):
        space.similarity("a", "c")
