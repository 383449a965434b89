"""What goes into a batch: its pairs and its negatives."""

from collections import Counter

import numpy as np
import pytest
import reference_lear as reference
from problems import native_trainer, random_matrix, random_pairs, rounds
from reference_lear import ANTONYM, KINDS, SYNONYM

from lear_fast.lear.options import Options
from lear_fast.lear.training import make_trainer
from lear_fast.numerics.rows import directions_and_lengths
from lear_fast.support.native import core


def shortfalls(trainer, weights):
    """How far, by cosine, each negative of an epoch is from the hardest that its batch allows."""
    found = []
    for batches in rounds(trainer):
        for kind, pairs, negatives in batches:
            words, partners = np.ravel(pairs), np.ravel(np.fliplr(pairs))
            assert np.isin(negatives, words).all()
            assert ((negatives != words) & (negatives != partners)).all()
            sign = -1 if kind == ANTONYM else 1
            units = reference.unit(weights[words])
            allowed = (words != words[:, None]) & (words != partners[:, None])
            hardest = np.where(allowed, sign * units @ units.T, -np.inf).max(axis=1)
            found.extend(
                hardest - sign * np.sum(units * reference.unit(weights[negatives]), axis=1)
            )
    return np.array(found)


# Mining ranks by 8-bit rows. This is about six standard errors of the difference of two cosines.
ROUNDING = 0.03


@pytest.mark.parametrize("kernels", core.kernels())
@pytest.mark.parametrize("dim", [1, 7, 50, 300])
@pytest.mark.parametrize("batch_size", [5, 37, 128])
def test_mined_negatives_are_the_nearest_or_furthest(monkeypatch, kernels, dim, batch_size):
    monkeypatch.setenv("LEAR_FAST_KERNELS", kernels)
    pairs = {kind: random_pairs(150, 2 * batch_size, kind) for kind in KINDS}
    trainer, weights, _ = native_trainer(
        random_matrix(150, dim), pairs, batch_size=batch_size, random_negatives=0
    )
    found = shortfalls(trainer, weights)
    assert found.max() < ROUNDING and found.mean() < 0.001


@pytest.mark.parametrize("share", [0.2, 0.5, 1])
def test_the_share_of_random_negatives(share):
    pairs = {kind: random_pairs(3000, 1280, kind) for kind in KINDS}
    trainer, weights, _ = native_trainer(random_matrix(3000, 20), pairs, random_negatives=share)
    drawn = shortfalls(trainer, weights) > ROUNDING
    assert drawn.mean() == pytest.approx(share, abs=0.02)


def negatives_of(word, matrix, pairs, **given):
    trainer, _, _ = native_trainer(matrix, {SYNONYM: pairs}, **given)
    counts = Counter()
    for epoch in range(2000):
        trainer.shuffle(epoch)
        [(_, shuffled, negatives)] = trainer.preview()
        counts[negatives[np.ravel(shuffled).tolist().index(word)]] += 1
    return {row: count / 2000 for row, count in counts.items()}


def test_a_random_negative_is_any_word_of_another_pair():
    pairs = [(0, 1), (2, 3), (4, 3), (1, 5)]
    shares = negatives_of(0, random_matrix(9, 4), pairs, random_negatives=1)
    assert shares == pytest.approx({2: 0.2, 3: 0.4, 4: 0.2, 5: 0.2}, abs=0.04)


def test_a_batch_of_two_words_draws_a_nonzero_row_from_the_vocabulary():
    matrix = random_matrix(6, 4)
    matrix[3] = 0
    assert set(negatives_of(1, matrix, [(1, 4), (4, 1)])) == {0, 2, 5}


def test_each_epoch_takes_every_pair_once_in_a_new_order():
    pairs = {kind: random_pairs(500, 100 + kind, kind) for kind in KINDS}
    trainer, _, _ = native_trainer(random_matrix(500, 4), pairs, batch_size=16)
    orders, groups = set(), set()
    for epoch in range(3):
        trainer.shuffle(epoch)
        batches = [batch for batches in rounds(trainer) for batch in batches]
        for kind, given in pairs.items():
            taken = [list(pair) for k, group, _ in batches if k == kind for pair in group]
            assert sorted(taken) == sorted(given.tolist())
        assert sorted(len(group) for _, group, _ in batches) == [4, 5, 6] + [16] * 18
        orders.add(tuple(kind for kind, _, _ in batches))
        groups.update(frozenset(group) for _, group, _ in batches)
    assert (len(orders), len(groups)) == (3, 3 * 21)


@pytest.mark.parametrize(
    ("pair", "problem"),
    [([0, 5], "out of range"), ([-1, 0], "out of range"), ([2, 2], "twice"), ([0, 4], "all-zero")],
)
def test_the_core_refuses_a_pair_that_it_cannot_train(pair, problem):
    matrix = random_matrix(5, 3)
    matrix[4] = 0
    with pytest.raises(ValueError, match=problem):
        native_trainer(matrix, {SYNONYM: [pair]})


def test_the_core_refuses_arrays_of_the_wrong_shape():
    matrix, pairs = random_matrix(5, 3), random_pairs(5, 2)
    weights, lengths = directions_and_lengths(matrix)
    with pytest.raises(ValueError, match="shape"):
        make_trainer(weights, matrix[:4], lengths, [pairs] * 3, Options())
    with pytest.raises(ValueError, match="shape"):
        make_trainer(weights, matrix, lengths[:4], [pairs] * 3, Options())
    with pytest.raises(ValueError, match="two columns"):
        make_trainer(weights, matrix, lengths, [pairs.ravel()] * 3, Options())
