"""The `place` task: find the parent of a new term. It learns from held-out leaves.

Terms with definitions have their own ranker, as the task "place_defined".
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...lexicon.taxonomy import hierarchy_of
from ...numerics.calibration import candidate_probabilities
from ...numerics.rows import Array
from ...support.threads import serial_blas
from ..answers import Suggestion
from ..baselines import hits, parent_baselines
from ..corpus import Corpus, Entries
from ..features.place import ParentFeaturizer
from ..model import Model, Runtime
from ..predict import map_batches, score, top_suggestions, warn_unanswered
from ..report import Accuracy
from ..sparse import SparseScores
from ..training import (
    MAX_QUERIES,
    FittedTask,
    FoldResult,
    build_dataset,
    fit_and_measure,
    folds_from_pool,
    load_presets,
    map_folds,
)


class Placements(NamedTuple):
    """The result of one call. `suggestions` and `existing` have an element for each term."""

    suggestions: list[list[Suggestion]]
    existing: list[tuple[str, ...]]  # the ids of the concepts that have the term's name
    accuracy: Accuracy  # what to expect of these suggestions


def make_featurizer(corpus: Corpus, task: str, hidden: Array) -> ParentFeaturizer:
    return ParentFeaturizer(corpus, hidden, defined=task == "place_defined")


def sample_holdout(
    corpus: Corpus, task: str, rng: np.random.Generator, max_queries: int = MAX_QUERIES
) -> list[Array]:
    """Return the leaves to hold out in each fold."""
    labels = corpus.labels
    usable = labels.has_definition() if task == "place_defined" else labels.has_name()
    pool = rng.permutation(corpus.leaves())
    return folds_from_pool(pool, usable, corpus.first_parents, max_queries)


def held_out_queries(corpus: Corpus, task: str, rows: Array) -> tuple[Entries, SparseScores]:
    """Return some concepts as queries, and their parents."""
    queries = corpus.labels.take(rows)
    answers = SparseScores.from_csr(corpus.parents[rows])
    return queries.without_definitions() if task == "place" else queries, answers


def evaluate_fold(
    corpus: Corpus, task: str, hidden: Array, feature_names: Sequence[str]
) -> FoldResult:
    """Query an index that lacks the `hidden` concepts with those concepts."""
    queries, answers = held_out_queries(corpus, task, hidden)
    baselines = hits(parent_baselines(corpus, hidden, queries), answers)
    featurizer = make_featurizer(corpus, task, hidden)
    return FoldResult(build_dataset(featurizer, queries, answers, feature_names)[0], baselines)


def fit(
    corpus: Corpus,
    task: str,
    folds: list[Array],
    rng: np.random.Generator,
    threads: int,
    on_fold: Callable[[], None],
) -> FittedTask:
    """Fine-tune the preset ranker on the folds of `sample_holdout`."""
    preset = load_presets("place")[task]
    if not folds:
        return FittedTask(preset, Accuracy(), {})
    work = partial(evaluate_fold, corpus, task, feature_names=preset.feature_names)
    held_out = FoldResult.concatenate(map_folds(work, folds, corpus, threads, on_fold))
    return FittedTask(*fit_and_measure(preset, held_out, rng, threads), {})


def predict(
    model: Model,
    names: list[str],
    definitions: list[str],
    k: int,
    within: Array | None,
    runtime: Runtime,
) -> Placements:
    """Return up to `k` parents for each term."""
    terms, corpus = list(zip(names, definitions, strict=True)), model.corpus
    distinct = list(dict.fromkeys(terms))
    queries = model.queries([t[0] for t in distinct], [t[1] for t in distinct], runtime)
    defined = queries.has_definition()
    found: dict[tuple[str, str], list[Suggestion]] = {}

    def work(task: str, featurizer: ParentFeaturizer, rows: Array) -> list[list[Suggestion]]:
        batch = featurizer.transform(queries.take(rows), within)
        predicted = candidate_probabilities(score(model.tasks[task].ranker, batch))
        existing = [corpus.concepts_named(queries.names[row]) for row in rows]
        return top_suggestions(corpus, batch, predicted, k, existing)

    for task, mask in {"place": queries.has_name() & ~defined, "place_defined": defined}.items():
        if len(rows := np.flatnonzero(mask)):
            with serial_blas():
                build = partial(make_featurizer, corpus, task, np.empty(0, int))
                featurizer = model.featurizer(task, build)
            parts = map_batches(partial(work, task, featurizer), rows, "placing", runtime)
            answers = (answer for part in parts for answer in part)
            found.update(zip((distinct[row] for row in rows), answers, strict=True))
    warn_unanswered([term[0] for term in distinct if term not in found])
    ids = hierarchy_of(corpus.taxonomy).ids
    existing = [tuple(ids[row] for row in corpus.concepts_named(name)) for name in names]
    accuracy = model.tasks[
        "place_defined" if 2 * defined.sum() > len(defined) else "place"
    ].accuracy
    return Placements([list(found.get(term, ())) for term in terms], existing, accuracy)
