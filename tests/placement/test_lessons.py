"""What is hidden is out of sight of every feature, and the ranker learns what it should."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from shops import bag, families

import lear_fast as lf
from lear_fast.encoders.encoder import Encoder
from lear_fast.placement import lessons, model, teaching
from lear_fast.placement.baselines import plain_parents
from lear_fast.placement.geometry import normalise
from lear_fast.placement.ranker import Lessons, Ranker, probabilities
from lear_fast.placement.report import measure


def read(concepts):
    return model.read(lf.Taxonomy(concepts), [], Encoder(bag, ""), 1, False)


@pytest.mark.parametrize("job", lessons.JOBS)
def test_a_lesson_looks_as_it_would_had_the_entry_never_been_there(job):
    tree = families(8, 4)
    whole, names = read(tree), teaching.presets()[job].names
    hidden = np.hstack(lessons.choose(whole, job, np.random.default_rng(0))[:5])
    taught = lessons.examine(whole, job, hidden, names).lessons

    gone = [tree[list(tree)[row]] for row in whole.owners[hidden]]
    if job == "match":
        rest = read(replace(c, synonyms=()) if c in gone else c for c in tree.values())
    else:
        rest = read(c for c in tree.values() if c not in gone)
    texts = [whole.entries.names[row] for row in hidden]
    definitions = [c.definition * (job == "place_defined") for c in gone]
    asked = rest.read(texts, definitions, lambda new: normalise(bag(new).astype(np.float32)))
    slate = lessons.view(rest, job, np.empty(0, int)).slate(asked)

    assert sorted(slate.features) == list(names)
    assert np.array_equal(slate.candidates >= 0, taught.present)
    fresh = slate.matrix(names)[taught.present]
    np.testing.assert_allclose(taught.features[taught.present], fresh, atol=1e-5)


def test_the_baselines_are_the_plain_formulas():
    corpus = read(families(10, 8, shuffled=True))
    hidden, units = corpus.leaves()[::3], corpus.entries.units
    found = plain_parents(corpus, hidden, corpus.entries.take(hidden))
    points = 0.35 * units[corpus.entries.name_rows] + units[corpus.entries.definition_rows]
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


def invented(count, rng):
    """The right candidate is drawn by known odds. The last of six is "none of these"."""
    features = rng.normal(size=(count, 5, 3)).astype(np.float32)
    scores = 2 * features[..., 0] - np.abs(features[..., 1])
    drawn = (np.pad(scores, [(0, 0), (0, 1)]) + rng.gumbel(size=(count, 6))).argmax(axis=1)
    return Lessons(features, np.ones((count, 5), bool), drawn[:, None] == np.arange(5)), scores


def test_the_slopes_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    taught = invented(20, rng)[0]
    taught.right[:5, :2] = True
    ranker = Ranker.random("abc", taught, 4, rng)
    weights = [ranker.inner, ranker.bias, ranker.outer, np.array([0.3])]
    weights = [part.astype(float) for part in weights]

    def loss(inner, bias, outer, none):
        standard = (taught.features - ranker.centre) / ranker.scale
        scores = np.maximum(standard @ inner + bias, 0) @ outer
        scores = np.column_stack([scores, np.full(20, none[0])])
        right = np.column_stack([taught.right, ~taught.right.any(axis=1)])
        return np.mean(logsumexp(scores, axis=1) - logsumexp(scores, axis=1, b=right))

    for part, slope in enumerate(ranker._slopes(weights, taught)):
        step = 1e-6 * rng.normal(size=slope.shape)
        moved = [w + step if i == part else w for i, w in enumerate(weights)]
        assert loss(*moved) - loss(*weights) == pytest.approx(np.sum(slope * step), rel=0.01)


def test_learning_recovers_known_probabilities():
    rng = np.random.default_rng(0)
    (taught, _), (fresh, scores) = invented(4000, rng), invented(500, rng)
    ranker = teaching.learn(Ranker.random("abc", taught, 32, rng), taught, rng, 1)[0]
    found = probabilities(ranker.scores(fresh.features, fresh.present))
    assert np.abs(found - probabilities(scores)).mean() < 0.04


def test_the_threshold_is_the_lowest_with_nine_in_ten_right():
    chances = np.linspace(0.99, 0, 100)[:, None]
    found = measure(chances, np.arange(100)[:, None] < 45, {"plain": np.arange(100) < 7}, "learned")
    assert (found.top1, found.baselines) == (0.45, {"plain": 0.07})
    assert (found.threshold, found.coverage) == pytest.approx((0.5, 0.5))
    assert found.curve[-1] == pytest.approx((0, 1, 0.45))
