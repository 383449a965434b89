"""Training without some concepts, to calibrate the probabilities and to report honest scores."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..numerics.rows import Array, Doubles, Matrix, directions_and_lengths
from ..support.threads import batch_slices
from . import calibration, metrics
from .field import Field, choose_exemplars, nearest_cosines
from .graph import Graph, row_sizes
from .report import Report
from .training import Job, train

_SHARE = 0.1  # of the concepts, hidden in one fold
_ENOUGH = 250  # held-out concepts; a small taxonomy takes several folds to reach it
_MAX_FOLDS = 5
_MOST = 2000
_MAX_PAIRS = 30_000_000  # of a held-out concept and a known one
_FEWEST = 100  # held-out concepts, whatever _MAX_PAIRS says
_BLOCK_PAIRS = 4_000_000
_HIDDEN = -10  # the score of a concept in its own fold, which is below any other


class Fold(NamedTuple):
    """A row for each held-out concept, and a column for each concept."""

    truth: Array
    scores: Matrix
    votes: Matrix
    nearest: Doubles  # each label's cosine to the nearest known text
    background_scores: Matrix  # the best score of each unseen background text
    background_nearest: Doubles
    as_general: Array  # the histogram of the pairs whose general side is a held-out label


def validate(
    graph: Graph, job: Job, random: np.random.RandomState
) -> tuple[Doubles, Field, Report]:
    """Return two calibration curves, the test for outsiders, and the report.

    The curves are for a known concept as the general side, and for a new text.
    """
    eligible = random.permutation(learnable(graph))
    size = min(math.ceil(_SHARE * len(eligible)), _MOST, max(_MAX_PAIRS // len(graph), _FEWEST))
    count = min(math.ceil(_ENOUGH / size), _MAX_FOLDS) if size >= _SHARE * len(eligible) else 1
    folds = []
    for number, hidden in enumerate(eligible[: count * size].reshape(count, size), 1):
        name = f"validating, {number} of {count}" if count > 1 else "validating"
        folds.append(_run_fold(graph, hidden, job, random, name))
    pooled = Fold(*(np.concatenate(parts) for parts in zip(*folds, strict=True)))
    as_general = np.sum([fold.as_general for fold in folds], axis=0)
    del folds

    scores, truth = pooled.scores, pooled.truth
    halves = [calibration.histogram(scores[start::2], truth[start::2]) for start in (0, 1)]
    curves = np.array([calibration.fit_curve(c) for c in (halves[0] + halves[1], as_general)])
    best = scores.max(axis=1)
    model = *metrics.pair_scores(scores, truth), metrics.auc(best, pooled.background_scores)
    vote = (
        *metrics.pair_scores(pooled.votes, truth),
        metrics.auc(pooled.nearest, pooled.background_nearest),
    )
    exemplars = choose_exemplars(job.embeddings, graph, random)
    field = Field.fit(exemplars, pooled.nearest, job.embeddings[job.outsiders])
    error = _cross_fitted_error(scores, truth, field.of_cosines(pooled.nearest), halves)
    return (
        curves,
        field,
        Report(len(graph), len(truth), metrics.Scores(*model), metrics.Scores(*vote), error),
    )


def learnable(graph: Graph) -> Array:
    """Return the concepts that have both an ancestor and a text."""
    return np.flatnonzero((row_sizes(graph.ancestors) > 0) & (row_sizes(graph.names) > 0))


def _run_fold(
    graph: Graph, hidden: Array, job: Job, random: np.random.RandomState, name: str
) -> Fold:
    known = np.setdiff1d(np.arange(len(graph)), hidden)
    visible = graph.subgraph(known)
    unseen, seen = np.array_split(random.permutation(job.background), [len(job.background) // 3])
    job = replace(job, background=seen, outsiders=np.intersect1d(job.outsiders, seen))
    network, rows = train(visible, job, random, name)

    embeddings = job.embeddings[np.append(graph.labels(hidden), unseen)]
    vectors, count = network(embeddings, job.threads), len(hidden)
    scores = np.full((len(vectors), len(graph)), _HIDDEN, np.float32)
    scores[:, known] = metrics.entailments(vectors, rows)
    votes = np.full((count, len(graph)), _HIDDEN, np.float32)
    cosines = _concept_cosines(embeddings[:count], visible, job.embeddings)
    for span in batch_slices(count, _BLOCK_PAIRS // len(graph)):
        votes[span, known] = metrics.neighbours_vote(cosines[span], visible.ancestors)
    del cosines
    nearest = nearest_cosines(embeddings, choose_exemplars(job.embeddings, visible, random))
    truth = graph.ancestors[hidden].toarray()
    truth[:, hidden] = False

    # What lies beneath a held-out label: the known concepts, and the other held-out labels.
    beneath = graph.ancestors[:, hidden].toarray()
    among = metrics.entailments(vectors[:count], vectors[:count])
    np.fill_diagonal(among, _HIDDEN)
    as_general = calibration.histogram(among, beneath[hidden])
    as_general += calibration.histogram(metrics.entailments(rows, vectors[:count]), beneath[known])
    background = scores[count:].max(axis=1), nearest[count:]
    return Fold(truth, scores[:count], votes, nearest[:count], *background, as_general)


def _concept_cosines(queries: Matrix, graph: Graph, embeddings: Matrix) -> Matrix:
    """Return each query's highest cosine with each concept's texts, or -1 if it has none."""
    units = directions_and_lengths(queries)[0]
    cosines = np.full((len(units), len(graph)), -1, np.float32)
    named = np.flatnonzero(row_sizes(graph.names))
    for span in batch_slices(len(named), 1024):
        names = graph.names[named[span]]
        products = units @ directions_and_lengths(embeddings[names.indices])[0].T
        cosines[:, named[span]] = np.maximum.reduceat(products, names.indptr[:-1], axis=1)
    return cosines


def _cross_fitted_error(
    scores: Matrix, truth: Array, in_field: Doubles, halves: list[Array]
) -> float:
    """Calibrate on each half of the rows, and measure the error on the other."""
    predicted, observed = [], []
    for start, counts in enumerate(reversed(halves)):
        curve, half = calibration.fit_curve(counts), scores[start::2]
        likely = half > np.interp(-4, curve, calibration.KNOTS)  # the rest are under 0.02
        weights = in_field[start::2][np.nonzero(likely)[0]]
        predicted.append(weights * calibration.probabilities(curve, half[likely]))
        observed.append(truth[start::2][likely])
    return metrics.calibration_error(np.concatenate(predicted), np.concatenate(observed))
