"""Calibration: fitting a scale and an offset that turn scores into probabilities.

`platt_scaling` is for yes-or-no scores. `temperature_scaling` is for a softmax over candidates.
"""

import numpy as np

from .rows import Array, Doubles


def sigmoid(logits: Array) -> Doubles:
    """Return the logistic function of `logits`, without overflow."""
    values: Doubles = (1 + np.tanh(logits / 2)) / 2
    return values


def platt_scaling(positives: Array, negatives: Array) -> Doubles:
    """Fit a logistic curve to the scores of true and false examples (Platt, 1999).

    Both classes get the same total weight, so `sigmoid(slope * score + intercept)` assumes that
    half of the questions are true. For a share s, add log(s / (1 - s)) to the intercept.
    Platt's smoothed targets keep the slope finite when the classes are separable.

    Parameters
    ----------
    positives, negatives : ndarray of shape (n,)
        The scores of the true and of the false examples.

    Returns
    -------
    ndarray of shape (2,)
        The slope and the intercept. Both are 0 if higher scores are not more often true.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    counts = [len(positives), len(negatives)]
    scores = np.concatenate([positives, negatives])
    targets = np.repeat([(counts[0] + 1) / (counts[0] + 2), 1 / (counts[1] + 2)], counts)
    weights = np.repeat(1 / np.maximum(counts, 1), counts)

    def loss_and_gradient(curve: Doubles) -> tuple[float, Doubles]:
        logits = curve[0] * scores + curve[1]
        errors = weights * (expit(logits) - targets)
        loss = (weights * (np.logaddexp(0, logits) - targets * logits)).sum()
        return loss, np.array([(errors * scores).sum(), errors.sum()])

    curve: Doubles = minimize(loss_and_gradient, np.zeros(2), jac=True, method="BFGS").x
    # A negative slope is noise, and would reverse the ranking.
    return curve if curve[0] > 0 else np.zeros(2)


def softmax(scores: Array) -> Array:
    """Return the softmax of each row."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Array = odds / odds.sum(axis=1, keepdims=True)
    return shares


def candidate_probabilities(scores: Array) -> Array:
    """Return each row's softmax against an extra "none of these" candidate with the score 0.

    A row sums to less than 1. The remainder is the probability that no candidate is correct.
    """
    return softmax(np.column_stack([scores, np.zeros(len(scores))]))[:, :-1]


def temperature_scaling(
    scores: Array, correct: Array, factors: Array | float = 1.0
) -> tuple[float, float]:
    """Calibrate `candidate_probabilities(scores * inverse_temperature - shift)`.

    It minimises the log loss of two events, that the top candidate is correct and that any
    candidate is, under a Gaussian prior that leaves the scores unchanged.

    Parameters
    ----------
    scores : ndarray of shape (n_queries, n_candidates)
        Logits from a model that was not trained on these queries; -inf for a missing candidate.
    correct : bool ndarray of the same shape
        Which candidates are correct.
    factors : ndarray of shape (n_queries, 1), optional
        What each query's probabilities will be multiplied by.

    Returns
    -------
    inverse_temperature, shift : float
    """
    from scipy.optimize import minimize

    rows, top = np.arange(len(scores)), scores.argmax(axis=1)
    events = [correct[rows, top], correct.any(axis=1)]

    def loss(point: Array) -> float:
        probabilities = factors * candidate_probabilities(scores * np.exp(point[0]) - point[1])
        predicted = np.stack([probabilities[rows, top], probabilities.sum(axis=1)])
        likelihoods = np.where(events, predicted, 1 - predicted)
        return float(20 * point[0] ** 2 + point[1] ** 2 - np.log(likelihoods + 1e-6).sum())

    found = minimize(loss, [0, 0], method="L-BFGS-B", bounds=[(-2, 1), (-9, 9)], tol=1e-5).x
    return float(np.exp(found[0])), float(found[1])
