"""The `match` task: find the concept that a text names. It learns from held-out names."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ...numerics.calibration import candidate_probabilities, softmax
from ...numerics.rows import Array
from ...support.threads import serial_blas
from ..answers import Suggestion
from ..baselines import hits, match_baselines
from ..corpus import Corpus, Entries
from ..features.match import MatchFeaturizer
from ..model import Model, Runtime
from ..predict import map_batches, score, top_suggestions, warn_unanswered
from ..ranker import Ranker
from ..report import Accuracy
from ..sparse import SparseScores
from ..tokens import normalise_name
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

_EXACT_PROBABILITY = 0.99  # shared by the concepts that have exactly the query's name


def sample_holdout(
    corpus: Corpus, rng: np.random.Generator, max_queries: int = MAX_QUERIES
) -> list[Array]:
    """Return the synonyms and examples to hold out in each fold.

    Every concept's first synonym is chosen before any second one, so that concepts with dozens do
    not dominate. Examples keep their natural frequencies. Names that occur twice are not used.
    """
    entries = enumerate(corpus.entries.names[corpus.size :], corpus.size)
    unique = [
        row for row, name in entries if len(corpus.entries_by_name[normalise_name(name)]) == 1
    ]
    rows = rng.permutation(np.array(unique, int))
    rows = rows[np.argsort(corpus.owners[rows], kind="stable")]
    ranks = np.arange(len(rows)) - np.searchsorted(corpus.owners[rows], corpus.owners[rows])
    pool = rows[np.argsort(np.where(rows < corpus.n_names, ranks, 0) + rng.random(len(rows)))]
    return folds_from_pool(pool, corpus.entries.has_name(), corpus.owners, max_queries)


def held_out_queries(corpus: Corpus, rows: Array) -> tuple[Entries, SparseScores]:
    """Return some entries as queries, and their correct answers."""
    answers = SparseScores.from_table(corpus.owners[rows, None], np.ones((len(rows), 1)))
    return corpus.entries.take(rows), answers


def evaluate_fold(corpus: Corpus, hidden: Array, feature_names: Sequence[str]) -> FoldResult:
    """Query an index that lacks the `hidden` entries with those entries."""
    queries, answers = held_out_queries(corpus, hidden)
    baselines = hits(match_baselines(corpus, hidden, queries), answers)
    dataset, _ = build_dataset(MatchFeaturizer(corpus, hidden), queries, answers, feature_names)
    return FoldResult(dataset, baselines)


def fit(
    corpus: Corpus,
    folds: list[Array],
    rng: np.random.Generator,
    threads: int,
    on_fold: Callable[[], None],
) -> FittedTask:
    """Fine-tune the preset ranker on the folds of `sample_holdout`."""
    preset = load_presets("match")["match"]
    if not folds:
        return FittedTask(preset, Accuracy(), {})
    work = partial(evaluate_fold, corpus, feature_names=preset.feature_names)
    held_out = FoldResult.concatenate(map_folds(work, folds, corpus, threads, on_fold))
    return FittedTask(*fit_and_measure(preset, held_out, rng, threads), {})


def predict(
    model: Model, texts: list[str], k: int, within: Array | None, runtime: Runtime
) -> list[list[Suggestion]]:
    """Return up to `k` concepts for each text."""
    distinct, corpus = list(dict.fromkeys(texts)), model.corpus
    queries = model.queries(distinct, [""] * len(distinct), runtime)
    found: dict[str, list[Suggestion]] = {}
    if len(readable := np.flatnonzero(queries.has_name())):
        with serial_blas():
            featurizer = model.featurizer(
                "match", lambda: MatchFeaturizer(corpus, np.empty(0, int))
            )
        ranker = model.tasks["match"].ranker

        def work(rows: Array) -> dict[str, list[Suggestion]]:
            batch = queries.take(rows)
            answers = _predict_batch(corpus, featurizer, ranker, batch, k, within)
            return dict(zip(batch.names, answers, strict=True))

        for part in map_batches(work, readable, "matching", runtime):
            found |= part
    warn_unanswered([text for text in distinct if text not in found])
    return [list(found.get(text, ())) for text in texts]


def _predict_batch(
    corpus: Corpus,
    featurizer: MatchFeaturizer,
    ranker: Ranker,
    queries: Entries,
    k: int,
    within: Array | None,
) -> list[list[Suggestion]]:
    exact = SparseScores.from_lists(
        [corpus.concepts_named(n, examples=True) for n in queries.names]
    )
    if within is not None:
        exact = exact.select(within[exact.targets])
    batch = featurizer.transform(queries, within, exact)
    logits = score(ranker, batch)
    predicted = candidate_probabilities(logits)
    is_exact = exact.contains(batch.candidates)
    rows = is_exact.any(axis=1)
    shares = softmax(np.where(is_exact, logits, -np.inf)[rows])
    predicted[rows] = _EXACT_PROBABILITY * shares + (1 - _EXACT_PROBABILITY) * predicted[rows]
    existing = list(map(corpus.concepts_named, queries.names))
    return top_suggestions(corpus, batch, predicted, k, existing)
