"""The metrics, the calibration and the reading of constraints, against independent answers."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

import lear_fast as lf
from lear_fast.hierarchy import calibration, graph, metrics


@pytest.mark.parametrize("seed", range(5))
def test_metrics_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.random((12, 30)) < 0.15
    scores = (truth + random.normal(size=truth.shape)).round(1)  # with ties
    expected = [
        average_precision_score(t, s) for t, s in zip(truth, scores, strict=True) if t.any()
    ]
    assert metrics.mean_average_precision(scores, truth) == pytest.approx(np.mean(expected))
    area = roc_auc_score(truth.ravel(), scores.ravel())
    assert metrics.auc(scores[truth], scores[~truth]) == pytest.approx(area)
    precision, recall, _ = precision_recall_curve(truth.ravel(), scores.ravel())
    best = (2 * precision * recall / (precision + recall + 1e-12)).max()
    predicted = scores >= metrics.best_threshold(scores, truth)
    assert metrics.f1_score(predicted, truth) == pytest.approx(best)


def test_entailments_match_the_vectors_own():
    rows = np.random.default_rng(0).normal(size=(5, 4)).astype(np.float32)
    space = lf.Vectors(list("abcde"), rows)
    expected = [space.entailment(word, list(space)) for word in space]
    np.testing.assert_allclose(metrics.entailments(rows, rows), expected, atol=1e-6)


def test_the_vote_inherits_ancestors():
    ancestors = csr_matrix([[0, 0, 0], [1, 0, 0], [1, 1, 0]])
    votes = metrics.neighbours_vote(np.float32([[-1, 0.5, 0.5 + 0.05 * np.log(3)]]), ancestors)
    np.testing.assert_allclose(votes, [[1, 0.75 + 0.3 * 0.25, 0.3 * 0.75]], atol=1e-5)


def test_calibration_recovers_a_bent_curve():
    random = np.random.default_rng(0)
    scores = random.uniform(-1.5, 0.4, 200_000)
    true = 1 / (1 + np.exp(-np.where(scores < 0, 15 * scores, 4 * scores) + 0.5))
    truth = random.random(len(scores)) < true
    curve = calibration.fit_curve(calibration.histogram(scores, truth))
    found = calibration.probabilities(curve, scores)
    assert np.abs(found - true).max() < 0.03
    assert (
        metrics.calibration_error(found, truth) < 0.01 < metrics.calibration_error(found**2, truth)
    )


@pytest.mark.parametrize("truth", [[0, 0, 0], [1, 1, 1], [0, 0, 1], [1, 0, 0]])
def test_a_curve_rises_whatever_the_data(truth):
    counts = 1000 * calibration.histogram(np.array([-0.5, 0, 0.3]), np.array(truth, bool))
    curve = calibration.fit_curve(counts)
    assert np.isfinite(curve).all() and (np.diff(curve) > 0).all()


def stated(source, specific, general):
    rows = (np.array([source.catalogue.rows_by_id[term]]) for term in (specific, general))
    return source.catalogue.states(*rows)[0]


def test_synonyms_join_chains_of_hypernyms():
    hypernyms = [("puppy", "hound"), ("dog", "beast"), ("animal", "being")]
    source = graph.read(
        {"hypernyms": hypernyms, "synonyms": [("dog", "hound"), ("beast", "animal")]}
    )
    assert len(source.graph) == 4 and not source.graph.synonyms.nnz
    assert stated(source, "puppy", "being") and not stated(source, "being", "puppy")


def test_a_chain_of_synonyms_between_antonyms_is_not_merged():
    pairs = {"synonyms": [("hot", "warm"), ("warm", "cold")], "antonyms": [("hot", "cold")]}
    found = graph.read(pairs | {"hypernyms": [("a", "b")]}).graph
    assert (len(found), found.synonyms.nnz, found.antonyms.nnz) == (5, 4, 2)


def test_ambiguous_words_are_not_closed(sample):
    with pytest.warns(UserWarning, match="taken as closed already"):
        source = graph.read(lf.Constraints(hypernyms=sample[1]))
    assert source.graph.ancestors.nnz <= len(sample[1].hypernyms)


def test_a_label_comes_before_a_synonym_and_its_case_before_another():
    concepts = [("1", "Turkey", []), ("2", "turkey", ["bird"]), ("3", "Bird", ["fowl"])]
    catalogue = graph.read(lf.Taxonomy(lf.Concept(i, n, (), s) for i, n, s in concepts)).catalogue
    found = list(map(catalogue.find_name, ["Turkey", "turkey", "TURKEY", "bird", "Fowl", "hen"]))
    assert found == [[0], [1], [0, 1], [2], [2], []]
