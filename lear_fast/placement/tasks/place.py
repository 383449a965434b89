"""The `place` task: find the parent of a new term.

Terms with definitions have their own ranker, as the task "place_defined". These rankers are the
first stage. The later stages, for placing jointly, are in joint.py.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...lexicon.taxonomy import hierarchy_of
from ...numerics.calibration import candidate_probabilities
from ...numerics.rows import Array
from ...support.messages import warn
from ...support.threads import batch_slices, serial_blas
from ..answers import Suggestion
from ..baselines import hits, parent_baselines
from ..corpus import Corpus, Entries
from ..features import PASSED_ON
from ..features.joint import FirstStage
from ..model import Model, Runtime
from ..predict import map_batches, score, top_suggestions, warn_unanswered
from ..ranker import Ranker, RankingDataset
from ..report import Accuracy, measure
from ..retrieval import CandidateBatch
from ..sparse import ScoreLookup, SparseScores
from ..tokens import normalise_name
from ..training import (
    MIN_QUERIES,
    FittedTask,
    FoldResult,
    fit_ranker,
    load_presets,
    map_folds,
    n_baseline_folds,
)
from . import joint
from .episodes import Episode, fine_tune_second_stage, make_featurizer, run_episode
from .holdout import Holdout
from .joint import LEAF_SHARE

_MANY_QUERIES = 2000  # with more, further epochs gain nothing
_MIN_BATCH = 10  # terms, from which a plain call checks whether its batch is typical
_MAX_CHECKED = 2048  # terms that this check reads
_UNUSUAL_SHARE = 0.4  # of terms under leaves or under each other


class Placements(NamedTuple):
    """The result of one call. `suggestions` and `existing` have an element for each term."""

    suggestions: list[list[Suggestion]]
    existing: list[tuple[str, ...]]  # the ids of the concepts that have the term's name
    accuracy: Accuracy  # what to expect of these suggestions


class _Scored(NamedTuple):
    """The first stage's result for some queries."""

    batch: CandidateBatch  # without its features
    logits: Array
    first_stage: FirstStage  # has other logits if the model was saved before there were stages


def fit(
    corpus: Corpus,
    task: str,
    presets: Mapping[str, Ranker],
    folds: list[Holdout],
    rng: np.random.Generator,
    threads: int,
    on_fold: Callable[[], None],
) -> dict[str, FittedTask]:
    """Fine-tune the task's preset on all the folds, and measure it on those of single leaves.

    For terms with definitions, it also fine-tunes the second stage, because taxonomies differ in
    how reliably a definition names the parent.
    """
    preset, extras = presets[task], {"leaf_share": LEAF_SHARE}
    if not folds:
        return {task: FittedTask(preset, Accuracy(), extras)}
    sizes = [len(fold.asked) for fold in folds if fold.single_leaves]
    n_measured, n_reported = min(n_baseline_folds(sizes), len(sizes)), sum(sizes)

    def work(number: int) -> tuple[Episode, dict[str, Array]]:
        fold = folds[number]
        found = run_episode(corpus, task, fold, preset.feature_names)
        measured = number < n_measured
        predictions = parent_baselines(corpus, fold.hidden, found.queries) if measured else {}
        return found, hits(predictions, found.answers)

    results = map_folds(work, range(len(folds)), corpus, threads, on_fold)
    dataset, baselines = FoldResult.concatenate([FoldResult(e.dataset, h) for e, h in results])
    ends = np.cumsum([len(fold.asked) for fold in folds]).tolist()
    spans = [slice(*pair) for pair in pairwise([0, *ends])]
    # Views of the joined dataset replace its parts, which frees their memory.
    episodes = [e._replace(dataset=dataset.take(spans[i])) for i, (e, _) in enumerate(results)]
    results.clear()
    fitted = {}
    if n_reported < MIN_QUERIES:
        ranker, logits = preset, preset.logits(dataset.features, dataset.present)
    else:
        share = leaf_share(preset, dataset)
        start = with_leaf_share(preset, LEAF_SHARE, share)
        epochs = 3 if len(dataset.correct) > _MANY_QUERIES else 6
        ranker, logits = fit_ranker(start, dataset, rng, threads, epochs)
        ranker = with_leaf_share(ranker, share, LEAF_SHARE)
        inner, leaf = _prior_offsets(share, LEAF_SHARE)
        logits += np.where(_is_leaf(ranker, dataset), leaf, inner)
        if task == "place_defined":
            scored = [
                (episode, logits[span]) for episode, span in zip(episodes, spans, strict=True)
            ]
            second = fine_tune_second_stage(presets["joint_defined"], scored, rng)
            fitted["joint_defined"] = FittedTask(second, Accuracy(), {})
    probabilities, correct = candidate_probabilities(logits), dataset.correct
    weights = "preset" if ranker is preset else "learned"
    accuracy = measure(probabilities[:n_reported], correct[:n_reported], baselines, weights)
    fitted[task] = FittedTask(ranker, replace(accuracy, measured_on="held-out leaves"), extras)
    return fitted


def leaf_share(ranker: Ranker, dataset: RankingDataset) -> float:
    """Return the share of the correct candidates that are leaves, smoothed towards LEAF_SHARE."""
    weights = dataset.correct / np.maximum(dataset.correct.sum(axis=1, keepdims=True), 1)
    return float((weights[_is_leaf(ranker, dataset)].sum() + LEAF_SHARE) / (weights.sum() + 1))


def with_leaf_share(ranker: Ranker, old: float, new: float) -> Ranker:
    """Change the prior probability with which `ranker` expects the parent to be a leaf."""
    inner, leaf = _prior_offsets(old, new)
    return ranker.shifted(inner).shifted(leaf - inner, "shape.leaf")


def _prior_offsets(old: float, new: float) -> tuple[float, float]:
    return float(np.log((1 - new) / (1 - old))), float(np.log(new / old))


def _is_leaf(ranker: Ranker, dataset: RankingDataset) -> Array:
    return dataset.features[..., ranker.feature_names.index("shape.leaf")] > 0


def predict(
    model: Model,
    names: list[str],
    definitions: list[str],
    k: int,
    within: Array | None,
    ids: list[str] | None,
    runtime: Runtime,
) -> Placements:
    """Return up to `k` parents for each term. With `ids`, the terms are placed jointly."""
    corpus, terms = model.corpus, list(zip(names, definitions, strict=True))
    if ids is not None:  # spellings of one name are one term, which cannot be its own ancestor
        spellings: dict[tuple[str, str], tuple[str, str]] = {}
        terms = [spellings.setdefault((normalise_name(t[0]), t[1]), t) for t in terms]
    first_rows = {term: row for row, term in reversed(list(enumerate(terms)))}
    distinct = list(dict.fromkeys(terms))
    queries = model.queries([t[0] for t in distinct], [t[1] for t in distinct], runtime)
    defined = queries.has_definition()
    masks = {"place": queries.has_name() & ~defined, "place_defined": defined}
    rows = {task: np.flatnonzero(mask) for task, mask in masks.items() if mask.any()}
    suggestions, accuracy = {}, Accuracy()
    if rows:
        parts = [
            part
            for task, some in rows.items()
            for part in _first_stage(model, task, queries.take(some), within, runtime)
        ]
        order = np.hstack(list(rows.values()))
        answered = [distinct[row] for row in order]
        own_ids = None if ids is None else [ids[first_rows[term]] for term in answered]
        with serial_blas():
            answers, accuracy = _answer(model, queries.take(order), parts, k, own_ids)
        suggestions = dict(zip(answered, answers, strict=True))
    warn_unanswered([term[0] for term in distinct if term not in suggestions])
    concept_ids = hierarchy_of(corpus.taxonomy).ids
    existing = [tuple(concept_ids[row] for row in corpus.concepts_named(name)) for name in names]
    return Placements([list(suggestions.get(term, ())) for term in terms], existing, accuracy)


def _first_stage(
    model: Model, task: str, queries: Entries, within: Array | None, runtime: Runtime
) -> list[_Scored]:
    """Score each query's existing candidates, independently of the other queries."""
    with serial_blas():
        build = partial(make_featurizer, model.corpus, task, np.empty(0, int))
        featurizer, ranker = model.featurizer(task, build), model.tasks[task].ranker

    def work(rows: Array) -> _Scored:
        batch = featurizer.transform(queries.take(rows), within)
        logits = joint_logits = score(ranker, batch)
        if "joint" not in model.tasks:  # its own ranker has hardly seen a leaf as a parent
            joint_logits = score(load_presets("place")[task], batch)
        first = FirstStage(batch.candidates, joint_logits, batch.matrix(PASSED_ON))
        return _Scored(batch._replace(features={}), logits, first)

    return map_batches(work, np.arange(len(queries)), "placing", runtime)


def _answer(
    model: Model, queries: Entries, parts: list[_Scored], k: int, ids: list[str] | None
) -> tuple[list[list[Suggestion]], Accuracy]:
    """Return the suggestions, and their expected accuracy."""
    first = FirstStage(*map(np.vstack, zip(*(part.first_stage for part in parts), strict=True)))
    corpus, candidates = model.corpus, first.candidates
    predicted = expected = candidate_probabilities(np.vstack([part.logits for part in parts]))
    checked = np.arange(len(queries))
    shares = None
    if ids is not None:
        candidates, predicted, _ = _place_jointly(model, queries, first)
        expected = predicted
    elif len(queries) >= _MIN_BATCH:
        checked = _runs_of_rows(len(queries))
        result = _place_jointly(model, queries.take(checked), first.take(checked))
        shares = result.shares
        revised = SparseScores.from_table(result.candidates, result.probabilities)
        lookup = ScoreLookup(candidates[checked], corpus.size + len(checked))
        expected = lookup.sum(revised.select(revised.targets >= 0))

    concepts = np.where(candidates < corpus.size, candidates, -1)
    of_concepts = np.where(concepts < 0, -1, predicted)
    answers: list[list[Suggestion]] = []
    for batch, *_ in parts:
        span = slice(len(answers), len(answers) + len(batch.candidates))
        existing = list(map(corpus.concepts_named, queries.names[span]))
        batch = batch._replace(candidates=concepts[span])
        answers += top_suggestions(corpus, batch, of_concepts[span], k, existing)
    if ids is not None:
        answers = joint.add_new_parents(
            answers, queries.names, ids, candidates - corpus.size, predicted, k
        )
    weights = model.tasks[
        "place_defined" if queries.definition_rows.any() else "place"
    ].accuracy.weights
    accuracy = measure(predicted[checked], expected, {}, weights)
    if shares is not None:
        _warn_if_unusual(shares, accuracy)
    basis = "these terms, estimated from their probabilities"
    return answers, replace(accuracy, measured_on=basis)


def _place_jointly(model: Model, queries: Entries, first: FirstStage) -> joint.JointResult:
    saved = {task: fitted.ranker for task, fitted in model.tasks.items()}
    rankers = saved if saved.keys() >= set(joint.STAGES) else load_presets("place")
    return joint.place_jointly(model.corpus, rankers, queries, first)


def _runs_of_rows(count: int) -> Array:
    """Return at most _MAX_CHECKED rows, in runs, because related terms are often adjacent."""
    runs = batch_slices(count, _MAX_CHECKED // 16)
    return np.hstack([np.arange(count)[run] for run in runs[:: -(-len(runs) // 16)]])


def _warn_if_unusual(shares: Array, accuracy: Accuracy) -> None:
    _, leaf, new = shares
    if leaf + new > _UNUSUAL_SHARE:
        warn(
            f"these terms are unlike the held-out leaves of the report: about {leaf:.0%} seem to "
            f"belong under leaves and {new:.0%} under each other, so expect only about "
            f"{accuracy.top1:.0%} of the first suggestions to be right. Use jointly=True"
        )
