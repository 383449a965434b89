"""Scores for a matrix of (text, concept) pairs, and the neighbours' vote that is the baseline."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..numerics.rows import Array, Matrix, directions_and_lengths
from ..numerics.scores import above

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_VOTE_TEMPERATURE = 0.05
_VOTE_OWN_SHARE = 0.3
_MIN_DESCENDANTS = 3
_REMOTE = 0.05


class Scores(NamedTuple):
    """How well held-out texts are related to the known concepts. NaN means too few to measure.

    Attributes
    ----------
    up : float
        The mean average precision of a text's ancestors, among all concepts.
    down : float
        The mean average precision of a concept's descendants, among the held-out texts. Only
        concepts with at least three, and at most half, of the texts beneath them count.
    f1 : float
        F1 over all pairs of half of the texts, at the threshold that is best for the other half.
    outside : float
        The AUC with which a text's best score tells the held-out texts from those of other
        fields. For the vote, that score is the cosine to the nearest known text.
    """

    up: float
    down: float
    f1: float
    outside: float


def pair_scores(scores: Array, truth: Array) -> tuple[float, float, float]:
    """Return `up`, `down` and `f1`. Rows are texts in random order, and columns are concepts."""
    beneath = truth.sum(axis=0)
    columns = np.flatnonzero((beneath >= _MIN_DESCENDANTS) & (beneath <= len(truth) / 2))
    half = len(truth) // 2
    threshold = best_threshold(scores[:half], truth[:half])
    return (
        mean_average_precision(scores, truth),
        mean_average_precision(scores[:, columns].T, truth[:, columns].T),
        f1_score(scores[half:] >= threshold, truth[half:]),
    )


def mean_average_precision(scores: Array, truth: Array) -> float:
    """Average over the rows that have a true entry. A tie counts against the true entry."""
    precisions = [
        np.mean(np.divide(*_counts_at_true_scores(row, true)[1:]))
        for row, true in zip(scores, truth, strict=True)
        if true.any()
    ]
    return float(np.mean(precisions)) if precisions else np.nan


def best_threshold(scores: Array, truth: Array) -> float:
    """Return the lowest score to accept for the highest F1."""
    if not truth.any():
        return np.inf
    thresholds, correct, accepted = _counts_at_true_scores(scores, truth)
    return float(thresholds[np.argmax(correct / (accepted + len(thresholds)))])


def f1_score(predicted: Array, truth: Array) -> float:
    """Return the F1 of two boolean arrays, or NaN if nothing is true."""
    if not truth.any():
        return np.nan
    count = np.count_nonzero
    return float(2 * count(predicted & truth) / (count(predicted) + count(truth)))


def auc(positive: Array, negative: Array) -> float:
    """Return the probability that a positive score exceeds a negative one. Ties count half."""
    if not (len(positive) and len(negative)):
        return np.nan
    ordered = np.sort(negative)
    ranks = np.searchsorted(ordered, positive, "left") + np.searchsorted(ordered, positive, "right")
    return float(ranks.mean() / (2 * len(negative)))


def calibration_error(probabilities: Array, truth: Array) -> float:
    """Return the expected calibration error, over ten bins, of the pairs that are not remote.

    Nearly all pairs are plainly false, and counting them would make any error look tiny.
    """
    counted = probabilities >= _REMOTE
    if not counted.any():
        return np.nan
    probabilities, truth = probabilities[counted], truth[counted]
    bins = np.minimum(10 * probabilities, 9).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - truth)).sum() / len(truth))


def entailments(specific: Matrix, general: Matrix) -> Matrix:
    """Return LEAR's entailment, with D2, of each row of `specific` with each row of `general`."""
    (left, left_lengths), (right, right_lengths) = map(directions_and_lengths, (specific, general))
    scores: Matrix = left @ right.T
    for row, length in zip(scores, left_lengths, strict=True):
        row[:] = above(row, length, right_lengths, "d2")
    return scores


def neighbours_vote(cosines: Matrix, ancestors: "csr_matrix") -> Matrix:
    """Let each text inherit the ancestors of the concepts that it resembles.

    `cosines` has a row for each text and a column for each concept. `ancestors` has a 1 at each
    (concept, ancestor).
    """
    weights = np.exp((cosines - cosines.max(axis=1, keepdims=True)) / _VOTE_TEMPERATURE)
    weights /= weights.sum(axis=1, keepdims=True)
    votes: Matrix = weights @ ancestors + _VOTE_OWN_SHARE * weights
    return votes


def _counts_at_true_scores(scores: Array, truth: Array) -> tuple[Array, Array, Array]:
    """Return the true entries' scores, and how many true and how many entries reach each."""
    thresholds = np.sort(scores[truth])
    reaching = np.sort(scores[scores >= thresholds[0]])
    correct = len(thresholds) - np.searchsorted(thresholds, thresholds)
    return thresholds, correct, len(reaching) - np.searchsorted(reaching, thresholds)
