"""The reference against finite differences, and the native trainer against the reference."""

from dataclasses import replace

import numpy as np
import pytest
import reference_lear as reference
from problems import native_trainer, random_matrix, random_pairs
from reference_lear import ANTONYM, HYPERNYM, KINDS, SYNONYM

from lear_fast.lear.options import resolve
from lear_fast.support.native import core

# Every term is large enough to show, and no two settings are equal.
LOUD = {
    "attract_margin": 0.45,
    "hypernym_margin": 0.2,
    "repel_margin": 0.1,
    "repel_weight": 1.7,
    "entailment_weight": 0.8,
    "regularisation": 0.3,
    "learning_rate": 0.07,
}
COSTS = {
    "synonyms": (SYNONYM, {}),
    "antonyms": (ANTONYM, {}),
    "d1": (HYPERNYM, {"distance": "d1"}),
    "d2": (HYPERNYM, {"distance": "d2"}),
    "d3": (HYPERNYM, {"distance": "d3"}),
    "asym-only": (HYPERNYM, {"attract_hypernyms": False}),
}
each_cost = pytest.mark.parametrize(("kind", "given"), COSTS.values(), ids=list(COSTS))


@pytest.fixture(params=core.kernels())
def kernels(request, monkeypatch):
    monkeypatch.setenv("LEAR_FAST_KERNELS", request.param)


@each_cost
def test_the_reference_gradient_is_that_of_its_cost(kind, given):
    options = resolve(LOUD | given)
    weights, original = (random_matrix(7, 5, seed).astype(float) for seed in (1, 2))
    batch = kind, [(0, 1), (2, 1), (3, 4), (0, 5)], [2, 4, 0, 3, 6, -1, 3, 1]

    def slope(step):
        ahead, behind = (
            reference.cost(weights + s, original, batch, options) for s in (step, -step)
        )
        return (ahead - behind) / 2e-6

    steps = 1e-6 * np.eye(weights.size).reshape(-1, *weights.shape)
    found = reference.gradient(weights, original, batch, options)
    np.testing.assert_allclose(found.ravel(), list(map(slope, steps)), atol=1e-7)
    assert abs(found).max() > 0.1


@pytest.mark.parametrize(
    ("kind", "given", "expected"),
    [
        (SYNONYM, {}, (0.6 + 0.8 - 0.6) + (0.6 + 0.96 - 0.6)),
        (ANTONYM, {"repel_margin": 0.3}, (0.3 + 0.6 - 0.8) + 0),
        (HYPERNYM, {"distance": "d1", "attract_hypernyms": False}, 2 - 5),
        (HYPERNYM, {"distance": "d3", "attract_hypernyms": False}, (2 - 5) / 5),
        (HYPERNYM, {"distance": "d2"}, 0.8 + 0.96 + (2 - 5) / (2 + 5)),
    ],
)
def test_the_reference_cost_on_a_worked_example(kind, given, expected):
    weights = np.array([[2.0, 0], [3, 4], [4, 3]])
    batch = kind, [(0, 1)], [2, 2]
    assert reference.cost(weights, weights, batch, resolve(given)) == pytest.approx(expected)


def follow(original, pairs, epochs=2, mistaken=None, **given):
    """Checks each native round, and each epoch's loss. Returns the trainer and its reference.

    The reference alone gets the `mistaken` options.
    """
    trainer, weights, options = native_trainer(original, pairs, **given)
    options = replace(options, **mistaken or {})
    np.testing.assert_allclose(weights, reference.unit(original), atol=1e-7)
    start, oracle = weights.copy(), reference.AdaGrad(original, options)
    # Rounding remains where a gradient's terms cancel, as they all do in one dimension.
    floor = 2e-3 if original.shape[1] == 1 else 3e-4
    for epoch in range(epochs):
        trainer.shuffle(epoch)
        oracle.cost = oracle.pairs = 0
        while batches := trainer.preview():
            before, expected = weights.copy(), oracle.round(weights, batches)
            trainer.run(1)
            # Directions and gradients are held in 16 bits, so a step has about three digits.
            error, step = np.linalg.norm(weights - expected), np.linalg.norm(expected - before)
            assert error < floor + 3e-3 * step, "the step differs"
        assert oracle.pairs == sum(map(len, pairs.values()))
        assert trainer.loss == pytest.approx(oracle.cost / oracle.pairs, rel=1e-4, abs=1e-4)
    assert abs(weights - start).max() > 0.01
    return trainer, oracle


@each_cost
@pytest.mark.parametrize("dim", [3, 33, 300])
def test_each_cost_with_repeated_words_and_a_short_last_batch(kernels, kind, given, dim):
    follow(random_matrix(12, dim), {kind: random_pairs(12, 23)}, batch_size=10, **LOUD | given)


@pytest.mark.parametrize(
    "name", ["learning_rate", "repel_weight", "entailment_weight", "regularisation"]
)
def test_the_tolerance_catches_a_setting_that_is_five_percent_off(name):
    pairs = {kind: random_pairs(12, 23, kind) for kind in KINDS}
    follow(random_matrix(12, 33), pairs, batch_size=10, **LOUD)
    with pytest.raises(AssertionError, match="the step differs"):
        follow(random_matrix(12, 33), pairs, 2, {name: 1.05 * LOUD[name]}, batch_size=10, **LOUD)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_extreme_rows_fit_the_fixed_point_types(kernels, scale):
    """A row's whole length is in one value or two, or is spread evenly over all of them."""
    rows = np.vstack([np.eye(6, 70), -np.eye(6, 70), np.eye(6, 70) - np.eye(6, 70, 1), np.ones(70)])
    rows = (rows + 0.01 * random_matrix(19, 70)) * scale
    follow(rows.astype(np.float32), {kind: random_pairs(19, 40, kind) for kind in KINDS}, **LOUD)


@pytest.mark.parametrize("dim", [1, 2, 7, 16, 17, 65, 129, 257])
def test_all_kinds_together_at_the_defaults(kernels, dim):
    follow(random_matrix(15, dim), {kind: random_pairs(15, 9, kind) for kind in KINDS})


@pytest.mark.parametrize("batch_size", [1, 2])  # a lone pair reads a word from outside its batch
def test_rounds_of_several_batches_read_one_snapshot(kernels, batch_size):
    pairs = {kind: random_pairs(10, 180, kind) for kind in KINDS}
    given = LOUD | {"batch_size": batch_size, "threads": 3}
    trainer, _ = follow(random_matrix(10, 9), pairs, epochs=1, **given)
    assert trainer.round_size > 2


def test_gradients_are_summed_and_then_clipped(kernels):
    pairs = {HYPERNYM: [(word, 0) for word in range(1, 12)], ANTONYM: random_pairs(12, 8)}
    _, oracle = follow(random_matrix(12, 19), pairs, distance="d1", repel_weight=9)
    assert oracle.clipped > 0


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [2, 9])
def test_one_pair_with_or_without_a_third_word(kernels, kind, rows):
    follow(random_matrix(rows, 6), {kind: [(1, 0)]}, **LOUD | {"repel_margin": 1.5})
