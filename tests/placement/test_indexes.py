"""The sparse arithmetic of placing, against dense NumPy and scikit-learn."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize

from lear_fast.placement.dense import (
    Neighbours,
    WithinClassWhitening,
    _invert_upper,
    gather_cosines,
)
from lear_fast.placement.features.substitutions import TokenSubstitutions
from lear_fast.placement.sparse import ScoreLookup, SparseScores, adjacency_matrix
from lear_fast.placement.tfidf import TermMatrix, TfidfIndex
from lear_fast.placement.tokens import NAME_ANALYZERS, tokenize

seeded = pytest.mark.parametrize("seed", range(5))


def dense(scores, shape):
    return csr_matrix((scores.scores, (scores.queries, scores.targets)), shape).toarray()


def ones(rng, shape):
    return csr_matrix(rng.random(shape) < 0.3, dtype=np.float32)


@seeded
def test_sparse_scores_agree_with_dense_matrices(seed):
    rng = np.random.default_rng(seed)
    scores, graph = (
        SparseScores.from_table(rng.integers(9, size=(6, 7)), rng.random((6, 7))),
        ones(rng, (9, 9)),
    )
    sums = dense(scores, (6, 9))
    np.testing.assert_allclose(dense(scores.propagate(graph), (6, 9)), sums @ graph.toarray())
    order = np.argsort(-sums, axis=1)[:, :8]
    table = scores.top_targets(6, 8)
    assert np.array_equal(table, np.where(np.take_along_axis(sums, order, 1) > 0, order, -1))
    expected = np.take_along_axis(np.pad(sums, [(0, 0), (0, 1)]), table, 1)
    np.testing.assert_allclose(ScoreLookup(table, 9).sum(scores), expected, rtol=1e-6)
    assert np.array_equal(scores.contains(table), table >= 0)


@seeded
def test_top_k_and_max_agree_with_sorting(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(1, 6, (7, 90)) * (rng.random((7, 90)) < rng.random((7, 1)))
    scores = SparseScores.from_csr(csr_matrix(values, dtype=np.float32))
    order = np.argsort(-values, axis=1, kind="stable")[:, :4]
    expected = [(q, t, values[q, t]) for q, row in enumerate(order) for t in row if values[q, t]]
    assert list(zip(*scores.top_k(4), strict=True)) == expected
    table = rng.integers(-1, 90, (7, 40))
    twice = SparseScores.concatenate(scores, scores.scaled(0.5))
    highest = np.take_along_axis(np.pad(values, [(0, 0), (0, 1)]), table, 1)
    assert np.array_equal(ScoreLookup(table, 90).max(twice), highest)


@pytest.mark.parametrize("dim", [1, 15, 16, 50])
def test_gathered_cosines_agree_with_numpy(dim):
    rng = np.random.default_rng(0)
    queries, points = rng.standard_normal((2, 9, dim), np.float32)
    table = rng.integers(-1, 9, (9, 5))
    expected = np.einsum("qd,qcd->qc", queries, points[table])
    np.testing.assert_allclose(gather_cosines(queries, points, table), expected, atol=1e-5)
    with pytest.raises(IndexError):
        gather_cosines(queries, points, table + 9)


@pytest.mark.parametrize("texts", [["banana bandana", "", "a", "緑茶 \U00020000x", "?"], ["?"]])
def test_the_trigram_matrix_agrees_with_its_analyzer(texts):
    tokens, analyzer = list(map(tokenize, texts)), NAME_ANALYZERS["letters"]
    terms = TermMatrix(tokens, analyzer)
    assert np.array_equal(terms.matrix.toarray(), terms.transform(tokens, analyzer).toarray())


@seeded
def test_the_index_gives_tfidf_cosines(seed):
    rng = np.random.default_rng(seed)
    terms, query_terms, groups = ones(rng, (20, 15)), ones(rng, (4, 15)), ones(rng, (20, 5))
    idf = np.log(22 / (terms.toarray().sum(axis=0) + 1))
    points, queries = (normalize(rows.toarray() * idf) for rows in (terms, query_terms))
    index = TfidfIndex(terms, groups)
    np.testing.assert_allclose(
        dense(index.entry_scores(query_terms), (4, 20)), queries @ points.T, atol=1e-6
    )
    centroids = normalize(groups.T @ points)
    found = dense(index.group_scores(query_terms)[1], (4, 5))
    np.testing.assert_allclose(found, queries @ centroids.T, atol=1e-6)


@pytest.mark.parametrize("size", [1, 49, 201])
def test_a_triangular_inverse_equals_numpys(size):
    upper = np.triu(np.random.default_rng(size).normal(size=(size, size))) + 20 * np.eye(size)
    np.testing.assert_allclose(_invert_upper(upper), np.linalg.inv(upper), atol=1e-12)


def test_whitening_shrinks_the_directions_that_vary_within_groups():
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(100), 6)
    points = rng.normal(size=(100, 12))[owners]
    points[:, :3] = 5 * rng.normal(size=(600, 3))
    points = normalize(points).astype(np.float32)

    def same_group_rate(rows):
        nearest = Neighbours.find(rows, rows, 2, np.ones(600, bool)).rows[:, 1]
        return np.mean(owners[nearest] == owners)

    whitening = WithinClassWhitening(
        points, adjacency_matrix(np.arange(600), owners, (600, 100)), 0.3
    )
    each = whitening.transform_each(points)
    assert same_group_rate(each) > same_group_rate(points) + 0.3
    np.testing.assert_allclose(whitening.transform_in_place(points), each, atol=1e-6)


def test_a_token_explains_the_tokens_that_replace_it_in_parents():
    labels = ["odd arm", "short arm", "odd leg", "short leg", "odd toe", "big toe", "short toe"]
    words = sorted({word for label in labels for word in label.split()})
    terms = csr_matrix([[word in label.split() for word in words] for label in labels], dtype="f")
    substitutions = TokenSubstitutions(terms[:6], adjacency_matrix([1, 3], [0, 2], (6, 6)))
    found = substitutions.features(terms[6], np.array([[4, 5, 0]]))
    odd_toe, big_toe, odd_arm = found["rewording.explained"][0]
    assert odd_toe > 0.9 and max(big_toe, odd_arm) < 0.5
    assert found["rewording.same"][0, 2] == 0
