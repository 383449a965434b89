"""The `match` task: find the concept that a text names.

With enough examples, it learns, calibrates and reports on those alone. Otherwise it has only
held-out synonyms, which are easier than real texts, so it stays close to a preset that has seen
real texts.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ...numerics.calibration import temperature_scaling
from ...numerics.rows import Array
from ...support.threads import serial_blas
from ..answers import Suggestion
from ..baselines import hits, match_baselines
from ..corpus import Corpus, Entries
from ..exact import ExactMatches
from ..features.match import ExampleFeaturizer, MatchFeaturizer
from ..matcher import Matcher
from ..model import Model, Runtime
from ..predict import map_batches, top_suggestions, warn_unanswered
from ..ranker import Ranker, RankingDataset
from ..report import Accuracy, measure
from ..retrieval import Featurizer
from ..sparse import SparseScores
from ..tokens import normalise_name
from ..training import (
    MAX_QUERIES,
    MIN_QUERIES,
    FittedTask,
    FoldResult,
    build_dataset,
    fit_ranker,
    folds_from_pool,
    load_presets,
    map_folds,
    n_baseline_folds,
)

_MAX_EXAMPLES = 5000
_TUNED_SHARE = 0.4  # of the logits, when the ranker is fine-tuned on synonyms


def sample_holdout(corpus: Corpus, rng: np.random.Generator) -> list[Array]:
    """Return the entries to hold out in each fold: examples, and synonyms if those are too few.

    Every concept's first synonym is chosen before any second one, so that concepts with dozens do
    not dominate. Synonyms that occur twice are not used. The examples of one text share a fold.
    """
    entries, examples = corpus.entries, rng.permutation(_example_texts(corpus))
    if len(examples) >= MIN_QUERIES:
        pool, limit = examples, _MAX_EXAMPLES
    else:
        names = enumerate(entries.names[corpus.size : corpus.n_names], corpus.size)
        unique = [r for r, name in names if len(corpus.entries_by_name[normalise_name(name)]) == 1]
        rows = rng.permutation(np.array(unique, int))
        rows = rows[np.argsort(corpus.owners[rows], kind="stable")]
        ranks = np.arange(len(rows)) - np.searchsorted(corpus.owners[rows], corpus.owners[rows])
        pool = np.concatenate([examples, rows[np.argsort(ranks + rng.random(len(rows)))]])
        limit = MAX_QUERIES
    texts, first = entries.name_rows, corpus.first_example
    return [
        np.union1d(fold, first + np.flatnonzero(np.isin(texts[first:], texts[fold[fold >= first]])))
        for fold in folds_from_pool(pool, entries.has_name(), corpus.owners, limit)
    ]


def _example_texts(corpus: Corpus) -> Array:
    """Return one entry for each distinct text among the examples that the encoder can read."""
    rows = np.arange(corpus.first_example, len(corpus.entries))
    rows = rows[corpus.entries.has_name()[rows]]
    distinct: Array = rows[np.unique(corpus.entries.name_rows[rows], return_index=True)[1]]
    return distinct


def _are_spread_evenly(corpus: Corpus) -> bool:
    """Return whether the examples share concepts clearly less often than a random sample would.

    If each concept was given one example, the held-out one's concept is the only one with none,
    and a ranker that counts examples would learn that. Such examples are indexed as names.
    """
    counts = np.bincount(corpus.owners[corpus.first_example :])
    expected = counts.sum() * (counts.sum() - 1) / corpus.size
    return bool(expected >= 10 and (counts * (counts - 1)).sum() < 0.7 * expected)


def featurizer_factory(corpus: Corpus, indexes_examples: bool) -> Callable[[Array], Featurizer]:
    """Return a function that indexes the corpus without some hidden entries."""
    if indexes_examples:
        return partial(ExampleFeaturizer, corpus, ExampleFeaturizer.index_names(corpus))
    return partial(MatchFeaturizer, corpus)


def held_out_queries(corpus: Corpus, rows: Array) -> tuple[Entries, SparseScores]:
    """Return some entries as queries, and their correct answers."""
    answers = SparseScores.from_table(corpus.owners[rows, None], np.ones((len(rows), 1)))
    return corpus.entries.take(rows), answers


def fit(
    corpus: Corpus,
    folds: list[Array],
    rng: np.random.Generator,
    threads: int,
    on_fold: Callable[[], None],
) -> FittedTask:
    """Fine-tune the preset ranker on the folds of `sample_holdout`, and measure the result."""
    presets, on_examples = load_presets("match"), len(_example_texts(corpus)) >= MIN_QUERIES
    is_sample = on_examples and not _are_spread_evenly(corpus)
    preset = presets["match_examples" if is_sample else "match"]
    if not folds:
        return FittedTask(preset, Accuracy(), Matcher(preset, presets["gate"]).extras())
    held_out, candidates = _ask(corpus, folds, Matcher(preset), threads, on_fold)
    dataset, rows = held_out.dataset, np.concatenate(folds)
    ranker, logits = fit_ranker(preset, dataset, rng, threads, all_candidates=is_sample)
    matcher = Matcher(ranker, presets["gate"])
    if ranker is not preset:
        matcher = matcher.passing(dataset.features)
        final = ranker
        if not is_sample:
            final, logits = _blend(ranker, logits, preset, dataset)
        if on_examples:  # calibrate again, now with the gate
            passed = matcher.on_topic(dataset.features)
            scale, shift = temperature_scaling(logits, dataset.correct, passed)
            final, logits = final.calibrated(scale, shift), logits * scale - shift
        matcher = matcher._replace(ranker=final)
    probabilities = matcher.probabilities(logits, dataset.features)

    if (is_example := rows >= corpus.first_example).any():
        texts = corpus.entries.take(rows[is_example]).names
        tables = candidates[is_example], logits[is_example]
        repeats = corpus.example_counts[rows[is_example] - corpus.first_example]
        trust = (
            ExactMatches.find(corpus, texts)
            .evidence(*tables)
            .fit_trust(probabilities[is_example], dataset.correct[is_example], repeats)
        )
        # The report is for new texts, so an example does not get to see its own repeats.
        others = ExactMatches.find(corpus, texts, identical_weight=0).evidence(*tables)
        probabilities[is_example] = others.combine(probabilities[is_example], trust)
        matcher = matcher._replace(trust=trust)

    weights = "preset" if ranker is preset else "learned"
    accuracy = measure(probabilities, dataset.correct, held_out.baselines, weights)
    accuracy = replace(accuracy, measured_on=_description(is_example))
    return FittedTask(matcher.ranker, accuracy, matcher.extras())


def _ask(
    corpus: Corpus, folds: list[Array], preset: Matcher, threads: int, on_fold: Callable[[], None]
) -> tuple[FoldResult, Array]:
    """Query an index that lacks each fold with that fold. Also return the queries' candidates."""
    without = featurizer_factory(corpus, preset.indexes_examples)
    n_measured = n_baseline_folds(list(map(len, folds)))

    def work(number: int) -> tuple[FoldResult, Array]:
        hidden = folds[number]
        queries, answers = held_out_queries(corpus, hidden)
        # Examples are the user's own measure, so their baseline is not left to a sample.
        is_measured = preset.indexes_examples or number < n_measured
        baselines = hits(match_baselines(corpus, hidden, queries), answers) if is_measured else {}
        names = preset.ranker.feature_names
        dataset, candidates = build_dataset(without(hidden), queries, answers, names)
        return FoldResult(dataset, baselines), candidates

    parts = map_folds(work, range(len(folds)), corpus, threads, on_fold)
    results, tables = zip(*parts, strict=True)
    return FoldResult.concatenate(results), np.concatenate(tables)


def _blend(
    tuned: Ranker, logits: Array, preset: Ranker, dataset: RankingDataset
) -> tuple[Ranker, Array]:
    """Return the weighted mean of two rankers, and its held-out logits given those of `tuned`."""
    shares = _TUNED_SHARE, 1 - _TUNED_SHARE
    members = [tuned.calibrated(2 * shares[0], 0), preset.calibrated(2 * shares[1], 0)]
    preset_logits = preset.logits(dataset.features, dataset.present)
    return Ranker.average(members), shares[0] * logits + shares[1] * preset_logits


def _description(is_example: Array) -> str:
    """Return what the report's questions were."""
    if is_example.all():
        return "held-out examples"
    if is_example.any():
        return f"held-out synonyms and examples. Give {MIN_QUERIES} examples to measure those alone"
    return "held-out synonyms. Real texts are usually harder: give examples to measure them"


def predict(
    model: Model, texts: list[str], k: int, within: Array | None, runtime: Runtime
) -> list[list[Suggestion]]:
    """Return up to `k` concepts for each text."""
    distinct, corpus = list(dict.fromkeys(texts)), model.corpus
    queries = model.queries(distinct, [""] * len(distinct), runtime)
    matcher = Matcher.restore(model.tasks["match"].ranker, model.tasks["match"].extras)
    found: dict[str, list[Suggestion]] = {}
    # A text that the encoder cannot read may still equal a name.
    answerable = queries.has_name()
    if len(unread := np.flatnonzero(~answerable)):
        exact = _exact_matches(corpus, matcher, queries.take(unread).names, within)
        answerable[unread[exact.concepts().queries]] = True
    if answerable.any():
        with serial_blas():
            featurizer = model.featurizer(
                "match",
                lambda: featurizer_factory(corpus, matcher.indexes_examples)(np.empty(0, int)),
            )

        def work(rows: Array) -> dict[str, list[Suggestion]]:
            batch = queries.take(rows)
            answers = _predict_batch(corpus, featurizer, matcher, batch, k, within)
            return dict(zip(batch.names, answers, strict=True))

        for part in map_batches(work, np.flatnonzero(answerable), "matching", runtime):
            found |= part
    warn_unanswered([text for text in distinct if text not in found])
    return [list(found.get(text, ())) for text in texts]


def _exact_matches(
    corpus: Corpus, matcher: Matcher, texts: list[str], within: Array | None
) -> ExactMatches:
    if matcher.gate is None:
        found = ExactMatches.find_as_released(corpus, texts)
    else:
        found = ExactMatches.find(corpus, texts, matcher.trust.identical_weight)
    return found if within is None else found.within(within)


def _predict_batch(
    corpus: Corpus,
    featurizer: Featurizer,
    matcher: Matcher,
    queries: Entries,
    k: int,
    within: Array | None,
) -> list[list[Suggestion]]:
    exact = _exact_matches(corpus, matcher, queries.names, within)
    batch = featurizer.transform(queries, within, exact.concepts())
    is_read = queries.has_name()[:, None]
    kept = is_read | exact.concepts().contains(batch.candidates)
    batch = batch._replace(candidates=np.where(kept, batch.candidates, -1))
    features = batch.matrix(matcher.ranker.feature_names)
    logits = matcher.ranker.logits(features, batch.candidates >= 0)
    ranked = matcher.probabilities(logits, features) * is_read
    predicted = exact.evidence(batch.candidates, logits).combine(ranked, matcher.trust)
    existing = list(map(corpus.concepts_named, queries.names))
    return top_suggestions(corpus, batch, predicted, k, existing)
