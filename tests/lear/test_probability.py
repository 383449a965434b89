import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lear_fast as lf


@pytest.fixture(scope="module")
def split(sample):
    """A model, and true pairs of its words that it never saw."""
    vectors, constraints = sample
    pairs = constraints.hypernyms
    hidden = np.random.RandomState(1).random_sample(len(pairs)) < 0.03
    seen = [pair for pair, out in zip(pairs, hidden, strict=True) if not out]
    model = lf.Specialiser(epochs=3).fit(vectors, {"hypernyms": seen})
    return model, [pair for pair, out in zip(pairs, hidden, strict=True) if out]


def test_it_answers_yes_and_no(split):
    model, _ = split
    assert model.probability("dog", "animal") > 0.8
    assert (model.probability(["animal", "dog"], ["dog", "hammer"]) < 0.4).all()
    assert isinstance(model.probability("dog", "animal"), float)


def test_it_is_reliable_on_pairs_that_training_did_not_see(split):
    model, true = split
    specific, general = map(list, zip(*true, strict=True))
    others = list(np.random.RandomState(0).permutation(general))
    false = np.concatenate(
        [model.probability(general, specific), model.probability(specific, others)]
    )
    found = model.probability(specific, general)
    for low, high in ((0, 0.3), (0.3, 0.7), (0.7, 1)):
        yes, no = (side[(low < side) & (side <= high)] for side in (found, false))
        weights = np.repeat([1 / len(found), 1 / len(false)], [len(yes), len(no)])
        said = np.average(np.concatenate([yes, no]), weights=weights)
        assert weights[: len(yes)].sum() / weights.sum() == pytest.approx(said, abs=0.1)


def test_it_rises_with_entailment(split):
    model, true = split
    specific, general = map(list, zip(*true[:200], strict=True))
    order = np.argsort(model.vectors_.entailment(specific, general))
    trained = np.array([model.vectors_.generality(word) != pytest.approx(1) for word in specific])
    assert (np.diff(model.probability(specific, general)[order][trained[order]]) >= 0).all()


def test_a_word_in_no_pair_is_carried_first(sample):
    vectors, constraints = lf.Vectors(sample[0].words, sample[0].matrix[:, :50]), sample[1]
    pairs = {"hypernyms": constraints.without(["terrier"]).hypernyms[::3]}
    kept = lf.Specialiser(preset="refined").fit(vectors, pairs)
    carried = lf.Specialiser(preset="refined", unseen="carry", threads=1).fit(vectors, pairs)
    asked = ["animal", "idea"]
    expected = carried.probability("terrier", asked)
    assert expected[0] > max(expected[1], 0.5)
    assert_allclose(kept.probability("terrier", asked), expected, atol=1e-3)
    assert_allclose(kept.probability(kept.transform(vectors["terrier"]), asked), expected, 1e-3)


def test_it_is_saved_with_the_model_and_forgotten_by_the_next_fit(sample, tmp_path):
    vectors, constraints = lf.Vectors(sample[0].words, sample[0].matrix[:, :20]), sample[1]
    stages = []
    model = lf.Specialiser(epochs=1).fit(vectors, {"hypernyms": constraints.hypernyms[::20]})
    model.save(tmp_path / "before.npz")
    expected = model.probability("dog", ["animal", "car"])
    model.save(tmp_path / "after.npz")
    after = lf.Specialiser.load(tmp_path / "after.npz", progress=stages.append)
    for copy in (
        after,
        lf.Specialiser.load(tmp_path / "before.npz"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert_array_equal(copy.probability("dog", ["animal", "car"]), expected)
    assert not stages
    model.fit(vectors, {"hypernyms": constraints.hypernyms[::30]})
    assert (model.probability("dog", ["animal", "car"]) != expected).all()


@pytest.mark.parametrize(
    "pairs",
    [
        [(i, 0) for i in range(1, 31)],  # one parent
        [(i, i + 1) for i in range(30)],  # a chain
        [(2 * i, 2 * i + 1) for i in range(30)],  # no pair shares a word
        [(i, (i + 1) % 30) for i in range(30)],  # a cycle
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_smallest_taxonomies_of_any_shape(pairs):
    model = lf.Specialiser().fit(np.random.RandomState(0).randn(60, 8), {"hypernyms": pairs})
    found = model.probability(*map(list, zip(*pairs, strict=True)))
    assert ((found >= 0) & (found <= 1)).all()


@pytest.mark.parametrize("seed", range(4))
def test_noise_never_makes_a_pair_less_likely_than_its_reverse(seed):
    matrix = np.random.RandomState(0).standard_normal((200, 6))
    model = lf.Specialiser(seed=seed).fit(
        matrix, {"hypernyms": [(i, i // 4) for i in range(1, 60)]}
    )
    assert model.vectors_.entailment(5, 1) > model.vectors_.entailment(1, 5)
    assert model.probability(5, 1) >= model.probability(1, 5)


def field(random, count, centres, shared):
    """Unit vectors that share a direction and cluster about topics, as one field's texts do."""
    rows = (
        shared + centres[np.arange(count) % len(centres)] + 0.5 * random.randn(count, len(shared))
    )
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("preset", ["paper", "balanced", "refined"])
def test_an_outsider_is_not_confidently_a_kind_of_the_root(preset, tmp_path):
    random = np.random.RandomState(0)
    inside, outside = (
        field(random, count, random.randn(8, 200), random.randn(200)) for count in (400, 40)
    )
    pairs = [(row, above) for row in range(9, 300) for above in (row % 8, 8)]
    model = lf.Specialiser(preset=preset, epochs=10).fit(
        np.vstack([inside[:300], outside[:1]]), {"hypernyms": pairs}
    )
    new, outsiders = model.transform(inside[300:]), model.transform(outside)
    assert np.median(model.probability(new, 8)) > 0.7
    assert model.probability(outsiders, 8).max() < 0.05
    assert model.probability(9, outsiders).max() < 0.05
    assert model.probability(300, 8) < 0.05  # a word of the vocabulary that is in no pair
    assert_allclose(model.probability(outsiders, outsiders[::-1]), 0.5, atol=0.05)
    model.save(tmp_path / "model.npz")
    loaded = lf.Specialiser.load(tmp_path / "model.npz", threads=3)
    assert_array_equal(loaded.probability(new, 8), model.probability(new, 8))


def test_what_cannot_be_calibrated_says_why(split):
    with pytest.raises(ValueError, match="not fitted"):
        lf.Specialiser().probability("dog", "animal")
    with pytest.raises(ValueError, match=r"holds 1 hypernyms.*takes 30"):
        lf.Specialiser().fit(np.eye(3), {"hypernyms": [(0, 1)]}).probability(0, 1)
    released = lf.Specialiser.load(Path(__file__).parents[1] / "compat/released/specialiser.npz")
    with pytest.raises(ValueError, match="without its pairs: fit it again"):
        released.probability("oak", "oak")
    with pytest.raises(KeyError, match="did you mean 'terrier'"):
        split[0].probability("terier", "dog")
    with pytest.raises(ValueError, match="all zeros"):
        split[0].probability(np.zeros(300), "dog")
