"""A Placer's accuracy on held-out parts of its taxonomy."""

from dataclasses import dataclass, field

import numpy as np

from ..numerics.rows import Array
from ..support.states import State, check_version

_TARGET_PRECISION = 0.9
_MIN_ANSWERS = 20  # above a threshold, for its precision to be meaningful
_CURVE_POINTS = 50
_COLUMNS = ("", "held out", "top 1", "top 5", "top 10", "90% right", "baselines, top 1")
_TITLES = {"place": "place, by name", "place_defined": "place, with definition", "match": "match"}


@dataclass(frozen=True)
class Accuracy:
    """The accuracy of one task. With no questions, the figures are None.

    Attributes
    ----------
    questions : int
        The number of questions that the figures describe.
    weights : str
        "learned", or "preset" if the taxonomy had too little to learn from.
    top1, top5, top10 : float or None
        The share of questions with a correct answer among the first 1, 5 or 10 suggestions.
    baselines : dict of str to float
        The top-1 accuracy of simple methods on those questions, or on at least 800 of them.
    threshold : float or None
        The lowest probability from which 90% of the first answers were correct.
    coverage : float
        The share of questions whose first answer reached `threshold`.
    curve : tuple of (float, float, float)
        (probability, coverage, accuracy) for other thresholds, highest first.
    measured_on : str
        What the questions were, such as "held-out synonyms". It is empty in older models.
    """

    questions: int = 0
    weights: str = "preset"
    top1: float | None = None
    top5: float | None = None
    top10: float | None = None
    baselines: dict[str, float] = field(default_factory=dict)
    threshold: float | None = None
    coverage: float = 0.0
    curve: tuple[tuple[float, float, float], ...] = ()
    measured_on: str = ""


@dataclass(frozen=True)
class Report:
    """The held-out accuracy of each task. Printing it gives a table.

    Attributes
    ----------
    place : Accuracy
        Of `place`, for terms without definitions.
    match : Accuracy
        Of `match`.
    place_defined : Accuracy or None
        Of `place`, for terms with definitions. It is None if the taxonomy has no definitions.
    """

    place: Accuracy
    match: Accuracy
    place_defined: Accuracy | None = None

    def __str__(self) -> str:
        tasks = {title: found for task, title in _TITLES.items() if (found := getattr(self, task))}
        rows = [_COLUMNS, *((title, *_cells(found)) for title, found in tasks.items())]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        for basis in dict.fromkeys(found.measured_on for found in tasks.values()):
            if basis:
                titles = [title for title, found in tasks.items() if found.measured_on == basis]
                lines.append(f"Measured for {'; '.join(titles)}: on {basis}.")
        if self.place.questions:
            lines.append(
                "New terms that belong under leaves or under each other score lower: place them "
                "jointly."
            )
        if preset := [title for title, found in tasks.items() if found.weights == "preset"]:
            lines.append(
                f"Too little to learn from for {'; '.join(preset)}: the weights are those fitted "
                "in advance on public taxonomies, and the probabilities are rough."
            )
        return "\n".join(lines)


def measure(
    probabilities: Array, correct: Array, baselines: dict[str, Array], weights: str
) -> Accuracy:
    """Summarise predictions. The two arrays have the shape (questions, candidates).

    Where the answers are unknown, `correct` may hold each candidate's chance of being correct.
    """
    ranked = np.take_along_axis(correct, np.argsort(-probabilities, axis=1, kind="stable"), axis=1)
    top1, top5, top10 = (float(np.minimum(ranked[:, :k].sum(axis=1), 1).mean()) for k in (1, 5, 10))
    first = probabilities.max(axis=1)
    order = np.argsort(-first, kind="stable")
    counts = np.flatnonzero(np.diff(first[order], append=-1)) + 1  # a threshold cannot split ties
    precisions = np.cumsum(ranked[order, 0])[counts - 1] / counts
    points = np.column_stack([first[order][counts - 1], counts / len(order), precisions])
    precise = points[(precisions >= _TARGET_PRECISION) & (counts >= _MIN_ANSWERS)].tolist()
    threshold, coverage = precise[-1][:2] if precise else (None, 0.0)
    curve = points[:: -(len(points) // _CURVE_POINTS + 1)][::-1].tolist()
    simple = {name: float(hits.mean()) for name, hits in baselines.items()}
    figures = top1, top5, top10, simple, threshold, coverage, tuple(map(tuple, curve))
    return Accuracy(len(correct), weights, *figures)


def accuracy_to_state(accuracy: Accuracy) -> State:
    return {
        "version": 2,
        "questions": accuracy.questions,
        "weights": accuracy.weights,
        "top": [accuracy.top1, accuracy.top5, accuracy.top10],
        "baselines": accuracy.baselines,
        "threshold": accuracy.threshold,
        "coverage": accuracy.coverage,
        "curve": accuracy.curve,
        "measured_on": accuracy.measured_on,
    }


def accuracy_from_state(state: State) -> Accuracy:
    version = check_version(state, "report", 2)
    top1, top5, top10 = state["top"]
    return Accuracy(
        state["questions"],
        state["weights"],
        top1,
        top5,
        top10,
        state["baselines"],
        state["threshold"],
        state["coverage"],
        tuple(map(tuple, state["curve"])),
        state["measured_on"] if version > 1 else "",
    )


def _cells(accuracy: Accuracy) -> tuple[str, ...]:
    if not accuracy.questions:
        return "0", *[""] * 5
    precise = "not shown"
    if accuracy.threshold is not None:
        precise = f"from {accuracy.threshold:.2f} ({accuracy.coverage:.0%} of terms)"
    baselines = ", ".join(f"{name} {share:.3f}" for name, share in accuracy.baselines.items())
    tops = (f"{share:.3f}" for share in (accuracy.top1, accuracy.top5, accuracy.top10))
    return f"{accuracy.questions:,}", *tops, precise, baselines
