"""A small network that turns each candidate's features into its probability."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..numerics.rows import Array, Matrix
from ..support.states import State, check_version
from ..support.threads import batch_slices

_BATCH = 32


class Lessons(NamedTuple):
    features: Matrix  # (questions, candidates, features)
    present: Array  # (questions, candidates): which slots hold a candidate
    right: Array

    def take(self, rows: Array | slice) -> "Lessons":
        return Lessons(*(part[rows] for part in self))

    @classmethod
    def join(cls, parts: Sequence["Lessons"]) -> "Lessons":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Ranker:
    """One layer of rectified units scores each candidate. A softmax runs over the candidates and
    a slot for "none of these"."""

    names: tuple[str, ...]  # of the features
    centre: Matrix
    scale: Matrix
    inner: Matrix  # (features, units)
    bias: Matrix
    outer: Matrix
    none: float

    @classmethod
    def random(
        cls, names: Sequence[str], lessons: Lessons, units: int, rng: np.random.Generator
    ) -> "Ranker":
        sample = lessons.take(slice(None, None, len(lessons.right) // 2000 + 1))
        seen = sample.features[sample.present]
        inner = rng.standard_normal((len(names), units), np.float32) / (2 * len(names) ** 0.5)
        outer = rng.standard_normal(units, np.float32) / (2 * units**0.5)
        centre, scale = seen.mean(axis=0), np.maximum(seen.std(axis=0), 0.05)
        return cls(tuple(names), centre, scale, inner, np.zeros_like(outer), outer, 0.0)

    @classmethod
    def mean(cls, members: Sequence["Ranker"]) -> "Ranker":
        """One network whose scores are the mean of theirs. They share a centre and scale."""
        return replace(
            members[0],
            inner=np.hstack([member.inner for member in members]),
            bias=np.hstack([member.bias for member in members]),
            outer=np.hstack([member.outer / len(members) for member in members]),
            none=sum(member.none for member in members) / len(members),
        )

    def adjusted(self, sharpness: float, shift: float) -> "Ranker":
        outer = self.outer * np.float32(sharpness)
        return replace(self, outer=outer, none=self.none * sharpness + shift)

    def scores(self, features: Matrix, present: Array) -> Array:
        """Log odds against "none of these"."""
        inner, bias = self._folded(self.inner, self.bias)
        scores = np.empty(present.shape)
        for span in batch_slices(len(scores), 64):
            scores[span] = np.maximum(features[span] @ inner + bias, 0) @ self.outer - self.none
        return np.where(present, scores, -np.inf)

    def taught(
        self, lessons: Lessons, order: Array, rate: float, anchor: float, decay: float = 0
    ) -> "Ranker":
        """After Adam has gone through the lessons in `order`, with a rate that falls to zero.

        `anchor` pulls the weights back to where they began, and `decay` to zero.
        """
        start = [self.inner, self.bias, self.outer, np.array([self.none], np.float32)]
        weights = [part.copy() for part in start]
        means, squares = ([np.zeros_like(part) for part in start] for _ in range(2))
        batches = batch_slices(len(order), _BATCH)
        for step, span in enumerate(batches, 1):
            slopes = self._slopes(weights, lessons.take(order[span]))
            pace = rate * min(step / 10, 1) * (1 - (step - 1) / len(batches))
            for w, first, slope, mean, square in zip(
                weights, start, slopes, means, squares, strict=True
            ):
                slope += anchor * (w - first) + decay * w
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                w -= pace / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
        inner, bias, outer, none = weights
        return replace(self, inner=inner, bias=bias, outer=outer, none=float(none[0]))

    def _slopes(self, weights: list[Matrix], lessons: Lessons) -> list[Matrix]:
        """Of minus the log probability of any right answer."""
        inner, bias = self._folded(*weights[:2])
        outer, none = weights[2:]
        features = lessons.features.reshape(-1, len(self.names))
        units = features @ inner
        units += bias
        np.maximum(units, 0, out=units)
        scores = np.where(
            lessons.present, (units @ outer).reshape(lessons.right.shape) - none, -np.inf
        )
        errors = probabilities(scores)
        answered = lessons.right.any(axis=1)
        errors[answered] -= softmax(np.where(lessons.right, scores, -np.inf)[answered])
        errors = (errors.ravel() / len(scores)).astype(np.float32)
        # Most candidates are plainly wrong, and add nothing.
        live = np.flatnonzero(np.abs(errors) * len(scores) > 1e-3)
        errors, units = errors[live], units[live]
        back = (units > 0) * outer * errors[:, None]
        standard = (features[live] - self.centre) / self.scale
        return [standard.T @ back, back.sum(axis=0), errors @ units, -errors.sum(keepdims=True)]

    def _folded(self, inner: Matrix, bias: Matrix) -> tuple[Matrix, Matrix]:
        """The first layer for features as they come, unstandardised."""
        inner = inner / self.scale[:, None]
        return inner, bias - self.centre @ inner

    def to_state(self) -> State:
        return {
            "version": 1,
            "features": list(self.names),
            "centre": self.centre,
            "scale": self.scale,
            "inner": self.inner,
            "bias": self.bias,
            "outer": self.outer,
            "none": self.none,
        }

    @classmethod
    def from_state(cls, state: State) -> "Ranker":
        check_version(state, "ranker", 1)
        names, units = tuple(state["features"]), len(state["bias"])
        parts = [state[key] for key in ("centre", "scale", "inner", "bias", "outer")]
        shapes = [(len(names),), (len(names),), (len(names), units), (units,), (units,)]
        if [part.shape for part in parts] != shapes or not all(np.isfinite(p).all() for p in parts):
            raise ValueError("its ranker's weights do not fit together")
        centre, scale, inner, bias, outer = parts
        return cls(names, centre, scale, inner, bias, outer, float(state["none"]))


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Array = odds / odds.sum(axis=1, keepdims=True)
    return shares


def probabilities(scores: Array) -> Array:
    """What is missing from a row's sum is the chance that no candidate is right."""
    return softmax(np.column_stack([scores, np.zeros(len(scores))]))[:, :-1]
