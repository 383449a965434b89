"""Whether a text belongs to the taxonomy's field, judged by its cosine to the nearest known text.

The network is also trained on outsiders, but that cosine recognises them more reliably.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.calibration import platt_scaling, sigmoid
from ..numerics.rows import Array, Doubles, Matrix, directions_and_lengths
from ..support.states import State, check_version
from ..support.threads import batch_slices, serial_blas
from .graph import Graph

_MAX_EXEMPLARS = 30_000
_PROBES = 300
_OUTSIDER_QUANTILE = 0.1
_MIN_OUTSIDERS = 10
_PRIOR_ODDS = 4.0  # that a text is in the field; real texts lie further out than labels do
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Field:
    exemplars: Array  # float16 unit embeddings of known texts
    curve: Doubles  # the slope and intercept of the logit, or nothing if there were no outsiders

    @classmethod
    def fit(cls, exemplars: Array, insiders: Array, outsiders: Matrix) -> "Field":
        """Fit to the nearest cosines of held-out labels, and the embeddings of outsiders."""
        curve = np.zeros(2)
        if len(outsiders) >= _MIN_OUTSIDERS:
            curve = platt_scaling(insiders, nearest_cosines(outsiders, exemplars))
        return cls(exemplars, curve + np.log([1, _PRIOR_ODDS]) if curve[0] else curve[:0])

    def probability(self, embeddings: Matrix) -> Doubles:
        return self.of_cosines(nearest_cosines(embeddings, self.exemplars))

    def of_cosines(self, nearest: Array) -> Doubles:
        if not len(self.curve):
            return np.ones(len(nearest))
        return sigmoid(self.curve[0] * nearest + self.curve[1])

    def to_state(self) -> State:
        return {"version": 1, "exemplars": self.exemplars, "curve": self.curve.tolist()}

    @classmethod
    def from_state(cls, state: State) -> "Field":
        check_version(state, "field", 1)
        exemplars, curve = (
            np.asarray(state["exemplars"], np.float16),
            np.array(state["curve"], float),
        )
        if curve.shape not in ((0,), (2,)) or not all(
            np.isfinite(a).all() for a in (exemplars, curve)
        ):
            raise ValueError("the field's curve or exemplars are invalid")
        return cls(exemplars, curve)


def choose_exemplars(embeddings: Matrix, graph: Graph, random: np.random.RandomState) -> Array:
    rows = np.sort(random.permutation(np.unique(graph.names.indices))[:_MAX_EXEMPLARS])
    return directions_and_lengths(embeddings[rows])[0].astype(np.float16)


def nearest_cosines(queries: Matrix, exemplars: Array) -> Doubles:
    units, nearest = directions_and_lengths(queries)[0], np.full(len(queries), -1.0)
    with serial_blas():
        for columns in batch_slices(len(exemplars), _BLOCK):
            block = exemplars[columns].astype(np.float32).T
            for rows in batch_slices(len(units), _BLOCK):
                nearest[rows] = np.maximum(nearest[rows], (units[rows] @ block).max(axis=1))
    return nearest


def far_texts(
    embeddings: Matrix, background: Array, graph: Graph, random: np.random.RandomState
) -> Array:
    """Select the `background` rows that are further from the concepts than labels usually are.

    The limit is a quantile of the labels' own nearest cosines, since encoders differ in scale.
    """
    concepts = random.permutation(np.flatnonzero(np.diff(graph.names.indptr)))
    probes, others = np.array_split(concepts, [min(_PROBES, len(concepts) // 3)])
    exemplars = choose_exemplars(embeddings, graph.subgraph(others), random)
    limit = np.quantile(
        nearest_cosines(embeddings[graph.labels(probes)], exemplars), _OUTSIDER_QUANTILE
    )
    exemplars = np.vstack([exemplars, directions_and_lengths(embeddings[graph.labels(probes)])[0]])
    far: Array = background[nearest_cosines(embeddings[background], exemplars) < limit]
    return far
