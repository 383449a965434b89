"""What the LEAR baselines share. They know the default options only.

They leave out the regularisation, as the native trainer does: 1e-9 is below float32's resolution.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

import lear_fast as lf
from lear_fast.lear.matching import match
from lear_fast.lear.options import Options
from lear_fast.numerics.rows import Array, Matrix, directions_and_lengths

OPTIONS = Options()
SYNONYM, HYPERNYM, ANTONYM = range(3)
ACCUMULATOR, CLIP = 0.1, 2.0

Batch: TypeAlias = tuple[int, Array]  # a kind, and pairs of rows
Epoch: TypeAlias = Callable[[list[Batch]], float]  # trains, and gives the summed cost


class Problem(NamedTuple):
    """Only the constrained words, which spares a baseline the rest of the vocabulary."""

    rows: Array
    units: Matrix
    pairs: list[Array]  # by kind, as positions in `rows`

    def batches(self, epoch: int) -> list[Batch]:
        random, size = np.random.default_rng(epoch), OPTIONS.batch_size
        shuffled = [pairs[random.permutation(len(pairs))] for pairs in self.pairs]
        batches = [
            (kind, pairs[first : first + size])
            for kind, pairs in enumerate(shuffled)
            for first in range(0, len(pairs) - 2, size)  # two last pairs may offer no negative
        ]
        return [batches[at] for at in random.permutation(len(batches))]

    def train(self, run: Epoch, epochs: int) -> list[float]:
        """Gives each epoch's mean cost of a pair."""
        return [run(self.batches(epoch)) / sum(map(len, self.pairs)) for epoch in range(epochs)]


def prepare(vectors: lf.Vectors, constraints: lf.Constraints) -> Problem:
    found = match(constraints, vectors._vocabulary, vectors.matrix.any(axis=1), "")
    pairs = [np.searchsorted(found.rows, pairs) for pairs in found.pairs]
    return Problem(found.rows, directions_and_lengths(vectors.matrix[found.rows])[0], pairs)
