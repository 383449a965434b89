"""How well a Placer did on the parts of its taxonomy that it could not see."""

from dataclasses import dataclass, field

import numpy as np

from ..numerics.rows import Array
from ..support.states import State, check_version

_GOAL = 0.9
_FEWEST = 20  # answers above a threshold, for it to mean anything
_POINTS = 50
_COLUMNS = ("", "held out", "top 1", "top 5", "top 10", "90% right", "baselines, top 1")
_TITLES = {"place": "place, by name", "place_defined": "place, with definition", "match": "match"}


@dataclass(frozen=True)
class Accuracy:
    """One job's results on held-out `questions`. With none, there are no figures.

    `weights` is "learned", or "preset" if the taxonomy had too little to learn from. `top1`, `top5`
    and `top10` are the shares with a right answer among so many, and `baselines` gives the top-1 of
    plain methods. Of the first answers with a probability of at least `threshold`, 90% were right,
    and `coverage` is the share that reached it. `curve` has (probability, coverage, accuracy) for
    other thresholds, surest first.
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


@dataclass(frozen=True)
class Report:
    """The `Accuracy` of `place` for terms without definitions, of `match`, and of `place` for terms
    with definitions, which is None if the taxonomy has none. Printing it gives a table."""

    place: Accuracy
    match: Accuracy
    place_defined: Accuracy | None = None

    def __str__(self) -> str:
        jobs = {title: found for job, title in _TITLES.items() if (found := getattr(self, job))}
        rows = [_COLUMNS, *((title, *_cells(found)) for title, found in jobs.items())]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        if preset := [title for title, found in jobs.items() if found.weights == "preset"]:
            lines.append(
                f"Too little to learn from for {'; '.join(preset)}: the weights are those fitted "
                "in advance on public taxonomies, and the probabilities are rough."
            )
        return "\n".join(lines)


def measure(chances: Array, right: Array, baselines: dict[str, Array], weights: str) -> Accuracy:
    """`chances` and `right` have a row of candidates for each question."""
    ranked = np.take_along_axis(right, np.argsort(-chances, axis=1, kind="stable"), axis=1)
    top1, top5, top10 = (float(ranked[:, :k].any(axis=1).mean()) for k in (1, 5, 10))
    first = chances.max(axis=1)
    order = np.argsort(-first, kind="stable")
    counts = np.flatnonzero(np.diff(first[order], append=-1)) + 1  # a threshold cannot split ties
    shares = np.cumsum(ranked[order, 0])[counts - 1] / counts
    points = np.column_stack([first[order][counts - 1], counts / len(order), shares])
    good = points[(shares >= _GOAL) & (counts >= _FEWEST)].tolist()
    threshold, coverage = good[-1][:2] if good else (None, 0.0)
    curve = points[:: -(len(points) // _POINTS + 1)][::-1].tolist()
    plain = {name: float(hits.mean()) for name, hits in baselines.items()}
    figures = top1, top5, top10, plain, threshold, coverage, tuple(map(tuple, curve))
    return Accuracy(len(right), weights, *figures)


def accuracy_state(found: Accuracy) -> State:
    return {
        "version": 1,
        "questions": found.questions,
        "weights": found.weights,
        "top": [found.top1, found.top5, found.top10],
        "baselines": found.baselines,
        "threshold": found.threshold,
        "coverage": found.coverage,
        "curve": found.curve,
    }


def accuracy_from(state: State) -> Accuracy:
    check_version(state, "report", 1)
    top1, top5, top10 = state["top"]
    sure = state["threshold"], state["coverage"], tuple(map(tuple, state["curve"]))
    return Accuracy(
        state["questions"], state["weights"], top1, top5, top10, state["baselines"], *sure
    )


def _cells(found: Accuracy) -> tuple[str, ...]:
    if not found.questions:
        return "0", *[""] * 5
    sure = "not shown"
    if found.threshold is not None:
        sure = f"from {found.threshold:.2f} ({found.coverage:.0%} of terms)"
    plain = ", ".join(f"{name} {share:.3f}" for name, share in found.baselines.items())
    tops = (f"{share:.3f}" for share in (found.top1, found.top5, found.top10))
    return f"{found.questions:,}", *tops, sure, plain
