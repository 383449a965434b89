"""The reranker: a small neural network that turns candidates' features into probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..numerics.calibration import candidate_probabilities, softmax
from ..numerics.rows import Array, Matrix
from ..support.states import State, check_version
from ..support.threads import batch_slices

_BATCH_SIZE = 32
_STORED_ARRAYS = ("centre", "scale", "inner", "bias", "outer")  # in the order of Ranker's fields


class RankingDataset(NamedTuple):
    """Queries with their candidates. A query may have any number of correct candidates."""

    features: Matrix  # (queries, candidates, features)
    present: Array  # (queries, candidates): false for padding
    correct: Array  # (queries, candidates)

    def take(self, rows: Array | slice) -> "RankingDataset":
        return RankingDataset(*(part[rows] for part in self))

    @classmethod
    def concatenate(cls, parts: Sequence["RankingDataset"]) -> "RankingDataset":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Ranker:
    """Scores each candidate with one hidden layer of ReLU units.

    A softmax runs over a query's candidates and one more class, "none of these".
    """

    feature_names: tuple[str, ...]
    mean: Matrix  # with `scale`, it standardises the features
    scale: Matrix
    hidden_weight: Matrix  # (features, units)
    hidden_bias: Matrix
    output_weight: Matrix
    none_logit: float

    @classmethod
    def initialise(
        cls, names: Sequence[str], dataset: RankingDataset, n_units: int, rng: np.random.Generator
    ) -> "Ranker":
        """Return random weights, with the mean and scale of the features in `dataset`."""
        sample = dataset.take(slice(None, None, len(dataset.correct) // 2000 + 1))
        rows = sample.features[sample.present]
        hidden = rng.standard_normal((len(names), n_units), np.float32) / (2 * len(names) ** 0.5)
        output = rng.standard_normal(n_units, np.float32) / (2 * n_units**0.5)
        mean, scale = rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.05)
        return cls(tuple(names), mean, scale, hidden, np.zeros_like(output), output, 0.0)

    @classmethod
    def average(cls, members: Sequence["Ranker"]) -> "Ranker":
        """Return one network whose logits are the members' mean. They must standardise alike."""
        return replace(
            members[0],
            hidden_weight=np.hstack([member.hidden_weight for member in members]),
            hidden_bias=np.hstack([member.hidden_bias for member in members]),
            output_weight=np.hstack([member.output_weight / len(members) for member in members]),
            none_logit=sum(member.none_logit for member in members) / len(members),
        )

    def calibrated(self, inverse_temperature: float, shift: float) -> "Ranker":
        """Return a ranker whose logits are `inverse_temperature` * logits - `shift`."""
        return replace(
            self,
            output_weight=self.output_weight * np.float32(inverse_temperature),
            none_logit=self.none_logit * inverse_temperature + shift,
        )

    def shifted(self, offset: float, feature: str | None = None) -> "Ranker":
        """Return a ranker that adds `offset` to every logit, or to those where `feature` is 1.

        The feature must be 0 or 1. One more hidden unit passes it through.
        """
        if feature is None:
            return replace(self, none_logit=self.none_logit - float(offset))
        column = self.feature_names.index(feature)
        weight = np.zeros((len(self.mean), 1), np.float32)
        weight[column] = self.scale[column]
        return replace(
            self,
            hidden_weight=np.hstack([self.hidden_weight, weight]),
            hidden_bias=np.append(self.hidden_bias, self.mean[column]),
            output_weight=np.append(self.output_weight, np.float32(offset)),
        )

    def logits(self, features: Matrix, present: Array) -> Array:
        """Return each candidate's log odds against "none of these". Padding gets -inf."""
        weight, bias = self._for_raw_features(self.hidden_weight, self.hidden_bias)
        logits = np.empty(present.shape)
        for span in batch_slices(len(logits), 64):
            activations = np.maximum(features[span] @ weight + bias, 0)
            logits[span] = activations @ self.output_weight - self.none_logit
        return np.where(present, logits, -np.inf)

    def fine_tune(
        self,
        dataset: RankingDataset,
        order: Array,
        learning_rate: float,
        anchor: float,
        weight_decay: float = 0,
        offsets: Array | None = None,
    ) -> "Ranker":
        """Return the ranker after Adam has visited the queries in `order`.

        The learning rate falls linearly to zero. `anchor` is an L2 penalty on the distance from the
        initial weights. `offsets` are added to the candidates' logits during training.
        """
        none_logit = np.array([self.none_logit], np.float32)
        initial = [self.hidden_weight, self.hidden_bias, self.output_weight, none_logit]
        weights = [part.copy() for part in initial]
        means, squares = ([np.zeros_like(part) for part in initial] for _ in range(2))
        batches = batch_slices(len(order), _BATCH_SIZE)
        for step, span in enumerate(batches, 1):
            offset = 0 if offsets is None else offsets[order[span]]
            gradients = self._gradients(weights, dataset.take(order[span]), offset)
            rate = learning_rate * min(step / 10, 1) * (1 - (step - 1) / len(batches))
            for w, start, gradient, mean, square in zip(
                weights, initial, gradients, means, squares, strict=True
            ):
                gradient += anchor * (w - start) + weight_decay * w
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                w -= rate / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
        hidden, bias, output, none = weights
        return Ranker(
            self.feature_names, self.mean, self.scale, hidden, bias, output, float(none[0])
        )

    def _gradients(
        self, weights: list[Matrix], batch: RankingDataset, offset: Array | int = 0
    ) -> list[Matrix]:
        """Return the gradients of the mean negative log probability of any correct answer."""
        weight, bias = self._for_raw_features(*weights[:2])
        output, none = weights[2:]
        features = batch.features.reshape(-1, len(self.feature_names))
        activations = features @ weight
        activations += bias
        np.maximum(activations, 0, out=activations)
        logits = (activations @ output).reshape(batch.correct.shape) - none + offset
        logits = np.where(batch.present, logits, -np.inf)
        errors = candidate_probabilities(logits)
        answered = batch.correct.any(axis=1)
        errors[answered] -= softmax(np.where(batch.correct, logits, -np.inf)[answered])
        errors = (errors.ravel() / len(logits)).astype(np.float32)
        # Most candidates are clearly wrong, and their gradients are negligible.
        active = np.flatnonzero(np.abs(errors) * len(logits) > 1e-3)
        errors, activations = errors[active], activations[active]
        deltas = (activations > 0) * output * errors[:, None]
        standardised = (features[active] - self.mean) / self.scale
        return [
            standardised.T @ deltas,
            deltas.sum(axis=0),
            errors @ activations,
            -errors.sum(keepdims=True),
        ]

    def _for_raw_features(self, weight: Matrix, bias: Matrix) -> tuple[Matrix, Matrix]:
        """Fold the standardisation into the hidden layer."""
        weight = weight / self.scale[:, None]
        return weight, bias - self.mean @ weight

    def to_state(self) -> State:
        arrays = self.mean, self.scale, self.hidden_weight, self.hidden_bias, self.output_weight
        return {
            "version": 1,
            "features": list(self.feature_names),
            **dict(zip(_STORED_ARRAYS, arrays, strict=True)),
            "none": self.none_logit,
        }

    @classmethod
    def from_state(cls, state: State) -> "Ranker":
        check_version(state, "ranker", 1)
        names, n_units = tuple(state["features"]), len(state["bias"])
        arrays, none_logit = [state[key] for key in _STORED_ARRAYS], float(state["none"])
        shapes = [(len(names),), (len(names),), (len(names), n_units), (n_units,), (n_units,)]
        if [array.shape for array in arrays] != shapes:
            raise ValueError("its ranker's weights have inconsistent shapes")
        mean, scale, hidden, bias, output = arrays
        # The bound is far above any trained weight, and keeps the logits within float32.
        if not all((np.abs(values) < 1e6).all() for values in (*arrays, np.array(none_logit))):
            raise ValueError("its ranker's weights are not finite, or are too large")
        if not (scale > 1e-6).all():
            raise ValueError("its ranker's feature scales are not positive")
        return cls(names, mean, scale, hidden, bias, output, none_logit)
