import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from lear_fast.numerics.calibration import (
    candidate_probabilities,
    platt_scaling,
    sigmoid,
    temperature_scaling,
)

pytestmark = pytest.mark.filterwarnings("error")


def test_sigmoid_agrees_with_scipy_and_does_not_overflow():
    logits = np.array([-1e4, -3, 0, 0.5, 1e4])
    assert_allclose(sigmoid(logits), expit(logits), atol=1e-15)


def test_platt_scaling_agrees_with_balanced_logistic_regression():
    random = np.random.default_rng(0)
    positives, negatives = random.normal(1, 1, 3000), random.normal(-0.5, 1, 9000)
    reference = LogisticRegression(C=1e6, class_weight="balanced").fit(
        np.concatenate([positives, negatives])[:, None], np.repeat([1, 0], [3000, 9000])
    )
    expected = [reference.coef_[0, 0], reference.intercept_[0]]
    assert_allclose(platt_scaling(positives, negatives), expected, atol=0.01)


def test_platt_scaling_of_separable_or_reversed_classes():
    high, low = np.ones(8), -np.ones(8)
    assert_allclose(platt_scaling(high, low), [np.log(9), 0], atol=1e-3)
    assert_array_equal(platt_scaling(low, high), [0, 0])


def test_candidate_probabilities_leave_a_remainder():
    scores = np.array([[np.log(2), 0, -np.inf]])
    assert_allclose(candidate_probabilities(scores), [[0.5, 0.25, 0]])


def test_temperature_scaling_recovers_a_known_distortion():
    random = np.random.default_rng(0)
    logits = np.column_stack([random.normal(-1, 2, (8000, 4)), np.zeros(8000)])
    drawn = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    found = temperature_scaling((logits[:, :4] + 1) / 0.5, drawn[:, None] == np.arange(4))
    assert_allclose(found, [0.5, 1], rtol=0.1)
