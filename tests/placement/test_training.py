"""No feature can see what is held out, and the ranker learns what it should."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from shops import bag, families

import lear_fast as lf
from lear_fast.encoders.encoder import Encoder
from lear_fast.numerics.calibration import candidate_probabilities
from lear_fast.placement.baselines import parent_baselines
from lear_fast.placement.dense import normalise
from lear_fast.placement.features import FEATURES
from lear_fast.placement.features.match import MatchFeaturizer
from lear_fast.placement.model import Runtime, encode_corpus
from lear_fast.placement.ranker import Ranker, RankingDataset
from lear_fast.placement.report import measure
from lear_fast.placement.tasks import episodes, holdout, match
from lear_fast.placement.training import build_dataset, fit_ranker

RUNTIME = Runtime(Encoder(bag, ""), 1, False)
NOTHING = np.empty(0, int)


def read(concepts):
    return encode_corpus(lf.Taxonomy(concepts), [], RUNTIME)


def assert_same_features(dataset, batch, names):
    assert tuple(sorted(batch.features)) == names
    assert np.array_equal(batch.candidates >= 0, dataset.present)
    fresh = batch.matrix(names)[dataset.present]
    np.testing.assert_allclose(dataset.features[dataset.present], fresh, atol=1e-5)


def deep_families():
    """Return families under a few further concepts, so that there are subtrees to hold out."""
    tops = [lf.Concept(f"top{i}", f"top {i}", definition=f"the top {i}") for i in range(3)]
    concepts = families(24, 3).values()
    return lf.Taxonomy(
        [
            *tops,
            *(
                c if "." in c.id else replace(c, parents=f"top{i % 3}")
                for i, c in enumerate(concepts)
            ),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_groups_are_hidden_with_their_descendants_and_answered_by_visible_ancestors(seed):
    tree = deep_families()
    corpus, ids = read(tree), np.array(list(tree))
    fold = holdout.sample_groups(corpus, np.ones(len(tree), bool), 100, np.random.default_rng(seed))
    hidden = set(ids[fold.hidden])
    assert set(ids[fold.asked]) <= hidden and 8 < len(hidden) <= len(tree) / 6
    assert all(set(tree.children(id)) <= hidden for id in hidden)
    answers = holdout.held_out_queries(corpus, "place", fold)[1].sum_duplicates()
    nearest = [next(a for a in tree.ancestors(id) if a not in hidden) for id in ids[fold.asked]]
    assert ids[answers.targets].tolist() == nearest


@pytest.mark.parametrize("kind", [0, -1], ids=["leaves", "groups"])
@pytest.mark.parametrize("task", ["place", "place_defined"])
def test_a_held_out_concept_gets_the_features_of_a_new_term(task, kind):
    tree = deep_families()
    whole, concepts = read(tree), list(tree.values())
    fold = holdout.sample_holdout(whole, task, np.random.default_rng(0))[kind]
    assert fold.single_leaves == (kind == 0)
    dataset = episodes.run_episode(whole, task, fold, FEATURES[task]).dataset

    removed = [concepts[row] for row in fold.asked]
    rest = read(c for row, c in enumerate(concepts) if row not in fold.hidden)
    definitions = [c.definition if task == "place_defined" else "" for c in removed]
    queries = rest.queries([c.label for c in removed], definitions, RUNTIME.encode)
    batch = episodes.make_featurizer(rest, task, NOTHING).transform(queries)
    assert_same_features(dataset, batch, FEATURES[task])


def test_a_held_out_synonym_gets_the_features_of_a_new_text():
    tree = families(8, 4)
    whole = read(tree)
    hidden = np.hstack(match.sample_holdout(whole, np.random.default_rng(0))[:5])
    asked = match.held_out_queries(whole, hidden)
    dataset, _ = build_dataset(MatchFeaturizer(whole, hidden), *asked, FEATURES["match"])

    changed = {list(tree)[row] for row in whole.owners[hidden]}
    rest = read(replace(c, synonyms=()) if c.id in changed else c for c in tree.values())
    texts = [whole.entries.names[row] for row in hidden]
    queries = rest.queries(texts, [""] * len(texts), RUNTIME.encode)
    batch = MatchFeaturizer(rest, NOTHING).transform(queries)
    assert_same_features(dataset, batch, FEATURES["match"])


def test_the_baselines_are_the_plain_formulas():
    corpus = read(families(10, 8, shuffled=True))
    hidden, vectors = corpus.leaves()[::3], corpus.entries.vectors
    found = parent_baselines(corpus, hidden, corpus.entries.take(hidden))
    points = 0.35 * vectors[corpus.entries.name_rows] + vectors[corpus.entries.definition_rows]
    points = normalise(points[: corpus.size])
    queries, up = points[hidden], corpus.parents.toarray()
    points[hidden] = 0
    cosines = queries @ points.T
    votes = np.exp(cosines / 0.05)
    centres = normalise(normalise(up.T @ points) + 0.5 * points)
    centroids = np.where(up.any(axis=0), queries @ centres.T, -1)
    scores = {"cosine": cosines, "vote": votes @ up + 0.5 * votes, "centroid": centroids}
    for name, score in scores.items():
        assert found[name][:, 0].tolist() == score.argmax(axis=1).tolist(), name


def synthetic_dataset(count, rng):
    """The right candidate is drawn by known odds. The last of six is "none of these"."""
    features = rng.normal(size=(count, 5, 3)).astype(np.float32)
    scores = 2 * features[..., 0] - np.abs(features[..., 1])
    drawn = (np.pad(scores, [(0, 0), (0, 1)]) + rng.gumbel(size=(count, 6))).argmax(axis=1)
    return RankingDataset(
        features, np.ones((count, 5), bool), drawn[:, None] == np.arange(5)
    ), scores


def test_the_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    dataset = synthetic_dataset(20, rng)[0]
    dataset.correct[:5, :2] = True
    ranker = Ranker.initialise("abc", dataset, 4, rng)
    weights = [ranker.hidden_weight, ranker.hidden_bias, ranker.output_weight, np.array([0.3])]
    weights = [part.astype(float) for part in weights]

    def loss(hidden, bias, output, none):
        standard = (dataset.features - ranker.mean) / ranker.scale
        scores = np.maximum(standard @ hidden + bias, 0) @ output
        scores = np.column_stack([scores, np.full(20, none[0])])
        right = np.column_stack([dataset.correct, ~dataset.correct.any(axis=1)])
        return np.mean(logsumexp(scores, axis=1) - logsumexp(scores, axis=1, b=right))

    for part, gradient in enumerate(ranker._gradients(weights, dataset)):
        step = 1e-6 * rng.normal(size=gradient.shape)
        moved = [w + step if i == part else w for i, w in enumerate(weights)]
        assert loss(*moved) - loss(*weights) == pytest.approx(np.sum(gradient * step), rel=0.01)


def test_a_shifted_ranker_adds_the_offset_where_the_feature_is_one():
    rng = np.random.default_rng(0)
    features, present, _ = dataset = synthetic_dataset(20, rng)[0]
    features[..., 2] = features[..., 2] > 0
    ranker = Ranker.initialise("abc", dataset, 4, rng)
    shifted = ranker.shifted(0.5).shifted(-2, "c").logits(features, present)
    expected = ranker.logits(features, present) + 0.5 - 2 * features[..., 2]
    np.testing.assert_allclose(shifted, expected, atol=1e-5)


def test_learning_recovers_known_probabilities():
    rng = np.random.default_rng(0)
    (dataset, _), (fresh, scores) = synthetic_dataset(4000, rng), synthetic_dataset(500, rng)
    ranker = fit_ranker(Ranker.initialise("abc", dataset, 32, rng), dataset, rng, 1)[0]
    found = candidate_probabilities(ranker.logits(fresh.features, fresh.present))
    assert np.abs(found - candidate_probabilities(scores)).mean() < 0.04


def test_the_threshold_is_the_lowest_with_nine_in_ten_right():
    probabilities = np.linspace(0.99, 0, 100)[:, None]
    found = measure(
        probabilities, np.arange(100)[:, None] < 45, {"plain": np.arange(100) < 7}, "learned"
    )
    assert (found.top1, found.baselines) == (0.45, {"plain": 0.07})
    assert (found.threshold, found.coverage) == pytest.approx((0.5, 0.5))
    assert found.curve[-1] == pytest.approx((0, 1, 0.45))
