import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lear_fast as lf

GAPS = {
    "d1": lambda x, y: x - y,
    "d2": lambda x, y: (x - y) / (x + y),
    "d3": lambda x, y: (x - y) / np.maximum(x, y),
}


def oracle(search, matrix, query, distance):
    matrix, query = matrix.astype(np.float64), query.astype(np.float64)
    lengths, own = np.linalg.norm(matrix, axis=1), np.linalg.norm(query)
    cosine = matrix @ query / lengths / own
    return {
        "most_similar": cosine,
        "hypernyms": cosine - 1 - GAPS[distance](own, lengths),
        "hyponyms": cosine - 1 - GAPS[distance](lengths, own),
        "parents": cosine - np.maximum(np.log(2 * own / lengths), 0) / 4,
    }[search]


@pytest.fixture
def space():
    rows = {"terrier": [1, 0], "dog": [2, 0.2], "animal": [6, 3], "stone": [0, 1], "void": [0, 0]}
    return lf.Vectors(rows, list(rows.values()))


@given(
    search=st.sampled_from(["most_similar", "hypernyms", "hyponyms", "parents"]),
    distance=st.sampled_from(list(GAPS)),
    count=st.sampled_from([2, 30, 9000]),
    k=st.sampled_from([1, 7, 5000]),
    seed=st.integers(0, 99),
)
def test_searches_are_exact(search, distance, count, k, seed):
    matrix = np.random.RandomState(seed).standard_normal((count, 5)).astype(np.float32)
    found = getattr(lf.Vectors(range(count), matrix, distance=distance), search)(1, k)
    scores = oracle(search, matrix, matrix[1], distance)
    best = np.sort(np.delete(scores, 1))[::-1][:k]
    np.testing.assert_allclose([score for _, score in found], best, atol=1e-5)
    np.testing.assert_allclose(scores[[row for row, _ in found]], best, atol=1e-5)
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


def test_the_sample_knows_its_parents(sample):
    space = lf.specialise(*sample)
    assert "computer" in dict(space.parents("laptop", 3))
    assert "car" in dict(space.parents("sedan", 3))


def test_a_frame_or_vectors_query_by_their_rows():
    space = lf.Vectors(["a", "b"], [[1, 0], [0, 1]])
    rows = [[3, 4], [0, 2]]
    for query in (lf.Vectors(["a", "new"], rows), pytest.importorskip("pandas").DataFrame(rows)):
        assert space.generality(query).tolist() == [5, 2]
