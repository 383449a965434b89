"""What `match` has learned, and how it turns a text's candidates into probabilities.

Three steps give the probabilities. The ranker scores the candidates. The topic gate scales them all
by the chance that the text is on the taxonomy's topic. Exact matches then override the result.
"""

from typing import NamedTuple

import numpy as np

from ..numerics.calibration import candidate_probabilities, sigmoid
from ..numerics.rows import Array, Matrix
from ..support.states import State
from .exact import Trust
from .ranker import Ranker

_MIN_PASSED = 0.9  # the gate's mean on a taxonomy's own held-out texts


class Matcher(NamedTuple):
    """`gate` is a ranker with one candidate. Models saved by earlier releases have none."""

    ranker: Ranker
    gate: Ranker | None = None
    trust: Trust = Trust()

    @property
    def indexes_examples(self) -> bool:
        """Whether the ranker reads a separate index of the examples."""
        return "examples.frequency" in self.ranker.feature_names

    def probabilities(self, logits: Array, features: Matrix) -> Array:
        """Return the probabilities before exact matches. `features` are the ranker's."""
        return candidate_probabilities(logits) * self.on_topic(features)

    def on_topic(self, features: Matrix) -> Array:
        """Return a column of the gate's value for each text."""
        if self.gate is None:
            return np.ones((len(features), 1))
        columns = [self.ranker.feature_names.index(name) for name in self.gate.feature_names]
        # In row order, so that rounding does not depend on the batch.
        own = np.ascontiguousarray(features[:, :1, columns])
        return sigmoid(self.gate.logits(own, np.ones((len(own), 1), bool)))

    def passing(self, features: Matrix) -> "Matcher":
        """Open the gate until it passes most of these texts, which are known to be on topic.

        The preset gate may be too strict for an unusual encoder or kind of text.
        """
        matcher = self
        while matcher.gate and matcher.on_topic(features).mean() < _MIN_PASSED:
            matcher = matcher._replace(gate=matcher.gate.shifted(0.25))
        return matcher

    def extras(self) -> State:
        """Return the state that is saved beside the ranker."""
        return {"gate": self.gate.to_state(), "trust": list(self.trust)} if self.gate else {}

    @classmethod
    def restore(cls, ranker: Ranker, extras: State) -> "Matcher":
        if not extras:
            return cls(ranker)
        gate, trust = Ranker.from_state(extras["gate"]), Trust(*extras["trust"])
        if not set(gate.feature_names) <= set(ranker.feature_names):
            raise ValueError("its topic gate reads features that its ranker lacks")
        if not all(0 < share < 1 for share in trust):
            raise ValueError("its trust in exact matches is not between 0 and 1")
        return cls(ranker, gate, trust)
