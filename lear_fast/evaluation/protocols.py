"""The evaluation protocol of each kind of data set."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..numerics.rows import Array, Doubles, Matrix, directions_and_lengths
from ..numerics.scores import above, cosines

_DRAWS = 1000
_TUNING_SHARE = 0.02


class Pairs(NamedTuple):
    cosine: Doubles
    forward: Doubles  # entailment(first, second)
    backward: Doubles  # entailment(second, first)
    longer: Array  # whether the second word's vector is the longer

    @classmethod
    def of(cls, left: Matrix, right: Matrix, distance: str) -> "Pairs":
        (x, x_length), (y, y_length) = directions_and_lengths(left), directions_and_lengths(right)
        cosine = cosines(x, y)
        return cls(
            cosine,
            above(cosine, x_length, y_length, distance),
            above(cosine, y_length, x_length, distance),
            y_length > x_length * (1 + 1e-6),  # unit vectors differ by rounding, and are not longer
        )


def spearman(scores: Array, gold: Array) -> float:
    from scipy.stats import spearmanr

    if np.ptp(scores) == 0 or np.ptp(gold) == 0:
        return np.nan
    return float(spearmanr(scores, gold)[0])


def thresholded_accuracy(scores: Array, related: Array, correct_if_detected: Array) -> float:
    """Return the mean accuracy over seeded draws, in which 2% of the pairs choose a threshold.

    The threshold is chosen to detect the `related` pairs, and tested on the other 98%. There, a
    pair above the threshold counts only if it is marked in `correct_if_detected`.
    """
    count = len(scores)
    if count < 2:
        return np.nan
    size = max(1, round(_TUNING_SHARE * count))
    random = np.random.RandomState(0)  # the one generator whose stream NumPy keeps fixed
    total = 0.0
    for _ in range(_DRAWS):
        tuning, testing = np.split(random.permutation(count), [size])
        thresholds = np.sort(scores[tuning])
        right = (scores[tuning] >= thresholds[:, None]) == related[tuning]
        best = thresholds[right.sum(axis=1).argmax()]
        total += np.where(scores >= best, correct_if_detected, ~related)[testing].mean()
    return total / _DRAWS


def _detection(pairs: Pairs, gold: Array) -> float:
    return thresholded_accuracy(pairs.forward, gold == 1, gold == 1)


def _detection_and_direction(pairs: Pairs, gold: Array) -> float:
    direction = np.where(pairs.forward >= pairs.backward, 1, -1)
    best = np.maximum(pairs.forward, pairs.backward)
    return thresholded_accuracy(best, gold != 0, gold == direction)


BY_NAME: dict[str, tuple[str, Callable[[Pairs, Array], float]]] = {
    "cosine": ("spearman", lambda pairs, gold: spearman(pairs.cosine, gold)),
    "entailment": ("spearman", lambda pairs, gold: spearman(pairs.forward, gold)),
    "bless": ("accuracy", lambda pairs, gold: float(pairs.longer.mean())),
    "wbless": ("accuracy", _detection),
    "bibless": ("accuracy", _detection_and_direction),
}
