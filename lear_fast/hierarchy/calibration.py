"""From entailment scores to probabilities, by a curve whose logit is piecewise linear.

The curve is fitted to all pairs of a held-out text and a known concept, of which few are true. A
plain logistic curve would be bent by the many remote pairs, away from the ones that matter.
"""

import numpy as np

from ..numerics.calibration import sigmoid
from ..numerics.rows import Array, Doubles

# Entailment lies between -3 and 1. Stored curves depend on these values.
KNOTS = np.array([-3, -1, -0.6, -0.4, -0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.4, 1])

_BINS = 800
_USUAL_SLOPE = 12.0
_MIN_SLOPE = 0.5  # so that probabilities rank as the scores do
_MAX_SLOPE = 25.0  # easy held-out labels must not make other texts' answers look certain


def histogram(scores: Array, truth: Array) -> Array:
    """Count the true pairs, and all pairs, in narrow bins of the score. Histograms add up."""
    span = (KNOTS[0], KNOTS[-1])
    return np.array([np.histogram(part, _BINS, span)[0] for part in (scores[truth], scores)])


def fit_curve(counts: Array) -> Doubles:
    """Return the logits at KNOTS that best explain a histogram.

    A weak prior keeps the curve straight and typical where there are few pairs.
    """
    from scipy.optimize import lsq_linear

    true, total = counts
    edges = np.linspace(KNOTS[0], KNOTS[-1], _BINS + 1)
    design = _design((edges[:-1] + edges[1:]) / 2)
    size = design.shape[1]
    usual = np.append(0, np.full(size - 1, _USUAL_SLOPE))
    prior = np.vstack([np.eye(size) / 20, np.diff(np.eye(size)[1:], axis=0) / 4])
    bounds = np.transpose([(-np.inf, np.inf)] + [(_MIN_SLOPE, _MAX_SLOPE)] * (size - 1))

    def loss(point: Doubles) -> float:
        logits, penalties = design @ point, prior @ (point - usual)
        return float(total @ np.logaddexp(0, logits) - true @ logits + penalties @ penalties / 2)

    point = usual
    for _ in range(50):  # Newton's method, as iteratively reweighted least squares
        logits = design @ point
        predicted = sigmoid(logits)
        weights = np.sqrt(total * predicted * (1 - predicted) + 1e-9)
        targets = weights * logits + (true - total * predicted) / weights
        system = np.vstack([weights[:, None] * design, prior]), np.append(targets, prior @ usual)
        step = lsq_linear(*system, bounds=bounds, method="bvls").x - point
        while np.abs(step).max() > 1e-4 and loss(point + step) > loss(point):
            step /= 2
        if np.abs(step).max() <= 1e-4:
            break
        point = point + step
    curve: Doubles = _design(KNOTS) @ point
    return curve


def probabilities(curve: Doubles, scores: Array) -> Doubles:
    return sigmoid(np.interp(scores, KNOTS, curve))


def _design(scores: Array) -> Doubles:
    """The parameters are the logit at the score 0, and each segment's slope."""
    covered = np.clip(scores[:, None], KNOTS[:-1], KNOTS[1:]) - np.clip(0, KNOTS[:-1], KNOTS[1:])
    return np.column_stack([np.ones(len(scores)), covered])
