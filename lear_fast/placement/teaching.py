"""Fitting one job's ranker to a taxonomy, and measuring it there."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from ..io import archive
from ..numerics.rows import Array
from ..support.threads import parallel_map
from .corpus import Corpus
from .lessons import JOBS, Exam, examine
from .ranker import Lessons, Ranker, probabilities
from .report import Accuracy, measure

PRESETS = Path(__file__).with_name("presets.npz")  # benchmarks/make_presets.py writes it
MEMBERS = 3
_FEWEST = 30  # questions to learn from
_EPOCHS = 6
_RATE = 0.003
_ANCHOR = 10
_AT_ONCE = 100_000  # entries in the views that threads hold together


@cache
def presets() -> dict[str, Ranker]:
    return archive.read(
        PRESETS, "presets", lambda state: {job: Ranker.from_state(state[job]) for job in JOBS}
    )


def workers(corpus: Corpus, threads: int) -> int:
    """How many turns of hiding may run at once."""
    return min(threads, 1 + _AT_ONCE // len(corpus.entries))


def teach(
    corpus: Corpus,
    job: str,
    folds: list[Array],
    rng: np.random.Generator,
    threads: int,
    tick: Callable[[], None],
) -> tuple[Ranker, Accuracy]:
    """`tick` is called after each fold."""
    preset = presets()[job]
    if not folds:
        return preset, Accuracy()
    exams: list[Exam] = []

    def collect(_: Array, exam: Exam) -> None:
        exams.append(exam)
        tick()

    ask = partial(examine, corpus, job, names=preset.names)
    parallel_map(ask, folds, workers(corpus, threads), collect)
    lessons = Lessons.join([exam.lessons for exam in exams])
    plain = {name: np.hstack([e.baselines[name] for e in exams]) for name in exams[0].baselines}
    exams.clear()
    if len(lessons.right) < _FEWEST:
        chances = probabilities(preset.scores(lessons.features, lessons.present))
        return preset, measure(chances, lessons.right, plain, "preset")
    ranker, scores = learn(preset, lessons, rng, threads)
    return ranker, measure(probabilities(scores), lessons.right, plain, "learned")


def learn(
    start: Ranker, lessons: Lessons, rng: np.random.Generator, threads: int
) -> tuple[Ranker, Array]:
    """The mean of a few rankers, and each lesson's scores from the one that never saw it."""
    groups = rng.permutation(len(lessons.right)) % MEMBERS
    orders = [
        np.hstack([rng.permutation(np.flatnonzero(groups != group)) for _ in range(_EPOCHS)])
        for group in range(MEMBERS)
    ]
    members, scores = [], np.empty(lessons.right.shape)

    def collect(group: int, member: Ranker) -> None:
        members.append(member)
        unseen = lessons.take(groups == group)
        scores[groups == group] = member.scores(unseen.features, unseen.present)

    def work(group: int) -> Ranker:
        return start.taught(lessons, orders[group], _RATE, _ANCHOR / len(groups))

    parallel_map(work, range(MEMBERS), threads, collect)
    sharpness, shift = calibration(scores, lessons.right)
    return Ranker.mean(members).adjusted(sharpness, shift), scores * sharpness - shift


def calibration(scores: Array, right: Array) -> tuple[float, float]:
    """The sharpness and shift that make the first answers' probabilities truest."""
    rows, first = np.arange(len(scores)), scores.argmax(axis=1)
    hit, answered = right[rows, first], right.any(axis=1)

    def loss(point: Array) -> float:
        chances = probabilities(scores * np.exp(point[0]) - point[1])
        claims = np.stack([chances[rows, first], chances.sum(axis=1)])
        truths = np.where([hit, answered], claims, 1 - claims)
        return float(20 * point[0] ** 2 + point[1] ** 2 - np.log(truths + 1e-6).sum())

    found = minimize(loss, [0, 0], method="L-BFGS-B", bounds=[(-2, 1), (-9, 9)], tol=1e-5).x
    return float(np.exp(found[0])), float(found[1])
