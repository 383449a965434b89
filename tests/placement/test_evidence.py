"""The sparse arithmetic of placing, against dense NumPy and scikit-learn."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize

from lear_fast.placement.geometry import Metric, Neighbours
from lear_fast.placement.keys import KeyIndex
from lear_fast.placement.rewording import Rewording
from lear_fast.placement.tally import Reader, Tally, links

seeded = pytest.mark.parametrize("seed", range(5))


def dense(tally, shape):
    return csr_matrix((tally.scores, (tally.questions, tally.targets)), shape).toarray()


def ones(rng, shape):
    return csr_matrix(rng.random(shape) < 0.3, dtype=np.float32)


@seeded
def test_tallies_add_up_as_matrices_do(seed):
    rng = np.random.default_rng(seed)
    tally, graph = Tally.of(rng.integers(9, size=(6, 7)), rng.random((6, 7))), ones(rng, (9, 9))
    sums = dense(tally, (6, 9))
    np.testing.assert_allclose(dense(tally.through(graph), (6, 9)), sums @ graph.toarray())
    order = np.argsort(-sums, axis=1)[:, :8]
    table = tally.table(6, 8)
    assert np.array_equal(table, np.where(np.take_along_axis(sums, order, 1) > 0, order, -1))
    expected = np.take_along_axis(np.pad(sums, [(0, 0), (0, 1)]), table, 1)
    np.testing.assert_allclose(Reader(table, 9).sum(tally), expected, rtol=1e-6)
    assert np.array_equal(tally.holds(table), table >= 0)


@seeded
def test_keys_give_tf_idf_cosines(seed):
    rng = np.random.default_rng(seed)
    keys, asked, groups = ones(rng, (20, 15)), ones(rng, (4, 15)), ones(rng, (20, 5))
    rarity = np.log(22 / (keys.toarray().sum(axis=0) + 1))
    points, queries = (normalize(rows.toarray() * rarity) for rows in (keys, asked))
    index = KeyIndex(keys, groups)
    np.testing.assert_allclose(dense(index.entries(asked), (4, 20)), queries @ points.T, atol=1e-6)
    centroids = normalize(groups.T @ points)
    found = dense(index.groups(asked)[1], (4, 5))
    np.testing.assert_allclose(found, queries @ centroids.T, atol=1e-6)


def test_the_metric_plays_down_what_differs_within_groups():
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(100), 6)
    points = rng.normal(size=(100, 12))[owners]
    points[:, :3] = 5 * rng.normal(size=(600, 3))
    points = normalize(points).astype(np.float32)

    def with_kin(rows):
        nearest = Neighbours.find(rows, rows, 2, np.ones(600, bool)).rows[:, 1]
        return np.mean(owners[nearest] == owners)

    metric = Metric(points, links(np.arange(600), owners, (600, 100)), 0.3)
    each = metric.apply_each(points)
    assert with_kin(each) > with_kin(points) + 0.3
    np.testing.assert_allclose(metric.apply(points), each, atol=1e-6)


def test_a_word_accounts_for_those_that_parents_have_in_its_place():
    labels = ["odd arm", "short arm", "odd leg", "short leg", "odd toe", "big toe", "short toe"]
    words = sorted({word for label in labels for word in label.split()})
    keys = csr_matrix([[word in label.split() for word in words] for label in labels], dtype="f")
    rewording = Rewording(keys[:6], links([1, 3], [0, 2], (6, 6)))
    found = rewording.features(keys[6], np.array([[4, 5, 0]]))
    odd_toe, big_toe, odd_arm = found["rewording.explained"][0]
    assert odd_toe > 0.9 and max(big_toe, odd_arm) < 0.5
    assert found["rewording.same"][0, 2] == 0
