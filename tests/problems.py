"""Seeded random inputs for the trainer."""

import numpy as np

from lear_fast.lear.options import resolve
from lear_fast.lear.training import make_trainer
from lear_fast.lexicon.constraints import RELATIONS
from lear_fast.numerics.rows import directions_and_lengths


def random_matrix(rows, dim, seed=0):
    """Rows of many lengths."""
    random = np.random.default_rng(seed)
    return (random.normal(size=(rows, dim)) * random.uniform(0.2, 5, (rows, 1))).astype(np.float32)


def random_pairs(rows, count, seed=0):
    random = np.random.default_rng(seed)
    left = random.integers(rows, size=count)
    right = (left + random.integers(1, rows, count)) % rows
    return np.column_stack([left, right]).astype(np.int32)


def random_problem(rows=60, dim=13, count=40):
    """A matrix, and constraints with `count` pairs of each relation."""
    pairs = {name: random_pairs(rows, count, seed) for seed, name in enumerate(RELATIONS)}
    return random_matrix(rows, dim), pairs


def native_trainer(original, pairs, **given):
    """The trainer at the start of an epoch, the weights that it changes, and its options.

    `pairs` maps a kind of batch to its pairs.
    """
    options = resolve(given)
    weights, lengths = directions_and_lengths(original)
    arrays = [np.array(pairs.get(kind, []), np.int32).reshape(-1, 2) for kind in range(3)]
    trainer = make_trainer(weights, original, lengths, arrays, options)
    trainer.shuffle(0)
    return trainer, weights, options


def rounds(trainer):
    """The batches of each round of the epoch. A round is run once it has been looked at."""
    while batches := trainer.preview():
        yield batches
        trainer.run(1)
