"""LEAR's cost, its gradient and AdaGrad, in plain float64 NumPy: the native trainer's oracle.

A batch is (kind, pairs, negatives), as Trainer.preview() gives it. The negatives are rows, one for
each word of each pair, or -1 where the vocabulary has no third word.
"""

import numpy as np
from numpy.linalg import norm

SYNONYM, HYPERNYM, ANTONYM = KINDS = range(3)
CLIP = 2.0


def unit(rows):
    rows = np.asarray(rows, np.float64)
    return rows / norm(rows, axis=-1, keepdims=True)


def cosine(x, y):
    return unit(x) @ unit(y)


def cosine_by_first(x, y):
    return (unit(y) - cosine(x, y) * unit(x)) / norm(x)


def distance(name, x, y):
    """Eq. 3, 4 and 5, of two lengths."""
    return (x - y) / {"d1": 1, "d2": x + y, "d3": max(x, y)}[name]


def distance_by_lengths(name, x, y):
    if name == "d1":
        return 1, -1
    if name == "d2":
        return 2 * y / (x + y) ** 2, -2 * x / (x + y) ** 2
    return (y / x**2, -1 / x) if x > y else (1 / y, -x / y**2)


def hinges(weights, batch, options):
    """Eq. 1 and 2: the cost of each hinge that is active, with its (weight, a, b) cosines."""
    kind, pairs, negatives = batch
    if kind == HYPERNYM and not options.attract_hypernyms:
        return
    sign, weight, margin = 1, 1, options.attract_margin
    if kind == ANTONYM:
        sign, weight, margin = -1, options.repel_weight, options.repel_margin
    elif kind == HYPERNYM and options.hypernym_margin is not None:
        margin = options.hypernym_margin
    sides = [side for left, right in pairs for side in ((left, right), (right, left))]
    for (word, partner), negative in zip(sides, negatives, strict=True):
        terms = [(-sign, word, partner)] + [(sign, word, negative)] * (negative >= 0)
        excess = margin + sum(s * cosine(weights[a], weights[b]) for s, a, b in terms)
        if excess > 0:
            yield weight * excess, [(weight * s, a, b) for s, a, b in terms]


def cost(weights, original, batch, options):
    kind, pairs, _ = batch
    total = sum(value for value, _ in hinges(weights, batch, options))
    for pair in pairs if kind == HYPERNYM else []:
        lengths = norm(weights[list(pair)], axis=1)
        total += options.entailment_weight * distance(options.distance, *lengths)
    # Regularisation acts on the direction, once for each time that a word occurs.
    words = np.ravel(pairs)
    drift = unit(weights[words]) - unit(original[words])
    return total + options.regularisation * np.sum(drift**2) / 2


def gradient(weights, original, batch, options):
    kind, pairs, _ = batch
    total = np.zeros_like(weights)
    for _, terms in hinges(weights, batch, options):
        for weight, a, b in terms:
            total[a] += weight * cosine_by_first(weights[a], weights[b])
            total[b] += weight * cosine_by_first(weights[b], weights[a])
    for pair in pairs if kind == HYPERNYM else []:
        slopes = distance_by_lengths(options.distance, *norm(weights[list(pair)], axis=1))
        for word, slope in zip(pair, slopes, strict=True):
            total[word] += options.entailment_weight * slope * unit(weights[word])
    for word in np.ravel(pairs):
        total[word] -= options.regularisation * cosine_by_first(weights[word], original[word])
    return total


class AdaGrad:
    """One accumulator for each kind of batch and word, which grows by the mean squared gradient."""

    def __init__(self, original, options):
        self.original, self.options = original, options
        self.sums = np.full((len(KINDS), len(original)), 0.1)
        self.cost, self.pairs, self.clipped = 0.0, 0, 0

    def round(self, snapshot, batches):
        """The weights after batches that all read the same snapshot."""
        snapshot = snapshot.astype(np.float64)
        weights = snapshot.copy()
        for batch in batches:
            kind, pairs, _ = batch
            self.cost += cost(snapshot, self.original, batch, self.options)
            self.pairs += len(pairs)
            members = np.unique(pairs)  # a negative from outside the batch is not trained
            step = gradient(snapshot, self.original, batch, self.options)[members]
            self.clipped += np.count_nonzero(abs(step) > CLIP)
            step = step.clip(-CLIP, CLIP)
            self.sums[kind, members] += np.mean(step**2, axis=1)
            rates = self.options.learning_rate / np.sqrt(self.sums[kind, members])
            weights[members] -= rates[:, None] * step
        return weights
