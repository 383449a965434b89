"""What `HierarchyEncoder.report_` holds."""

import math
from dataclasses import dataclass
from typing import Any

from ..support.states import State, check_version
from .metrics import Scores

_FEW = 100  # held-out concepts
_MEASURES = {
    "up": "a text's ancestors (mean average precision)",
    "down": "a concept's descendants (mean average precision)",
    "f1": "all pairs (F1)",
    "outside": "texts from other fields (AUC)",
}


@dataclass(frozen=True)
class Report:
    """Scores on held-out concepts, whose labels a model trained without them took as new texts.

    Printing it gives a table. Real texts, such as product titles, are often harder than labels.

    Attributes
    ----------
    concepts : int
        The number of concepts in the final model.
    held_out : int
        The number of concepts that were scored.
    model, vote : Scores
        The model's `up`, `down`, `f1` and `outside`, and those of the baseline, in which a text
        inherits the ancestors of the concepts whose texts it resembles.
    calibration_error : float
        The mean gap between `probability` and the observed frequency, over ten bins of the
        held-out pairs with a probability of at least 0.05. Each half of the labels is scored
        with the calibration from the other half.
    """

    concepts: int
    held_out: int
    model: Scores
    vote: Scores
    calibration_error: float

    def __str__(self) -> str:
        title = f"{self.concepts:,} concepts, scored on {self.held_out:,} held out"
        lines = [f"{title:60} {'model':>6} {'vote':>6}"]
        for (name, text), *scores in zip(_MEASURES.items(), self.model, self.vote, strict=True):
            lines.append(f"  {name + ':':9}{text:49} {' '.join(map(_cell, scores))}")
        lines.append(f"  {'calibration error':58} {_cell(self.calibration_error)}")
        if self.held_out < _FEW:
            lines.append("With so few concepts, these scores and the probabilities are rough.")
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        """Return the fields as JSON values, with None for NaN."""
        return {
            "concepts": self.concepts,
            "held_out": self.held_out,
            "model": {name: _or_none(score) for name, score in self.model._asdict().items()},
            "vote": {name: _or_none(score) for name, score in self.vote._asdict().items()},
            "calibration_error": _or_none(self.calibration_error),
        }

    def to_state(self) -> State:
        return {"version": 1, **self.to_json()}

    @classmethod
    def from_state(cls, state: State) -> "Report":
        check_version(state, "report", 1)
        model, vote = (
            Scores(*(_or_nan(state[side][name]) for name in Scores._fields))
            for side in ("model", "vote")
        )
        counts = int(state["concepts"]), int(state["held_out"])
        return cls(*counts, model, vote, _or_nan(state["calibration_error"]))


def _cell(score: float) -> str:
    return f"{'n/a':>6}" if math.isnan(score) else f"{score:6.3f}"


def _or_none(score: float) -> float | None:
    return None if math.isnan(score) else score


def _or_nan(score: float | None) -> float:
    return math.nan if score is None else float(score)
