"""Fits the rankers that `Placer.place` starts from, and the ranker for placing jointly.

    python benchmarks/make_place_presets.py [--cache FOLDER]

writes lear_fast/placement/presets_place.npz. It needs the paper workload and the sets of
placing_sets.py and placing_growth.py. It sees none of the former's validation or test questions.
Of the real additions, it sees only Shopify's validation rows. Run it again whenever a feature
changes.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import placing_growth
import placing_sets as sets
from make_presets import all_encoders, read
from text_cache import FOLDER

import lear_fast as lf
from lear_fast.io import archive
from lear_fast.placement import training
from lear_fast.placement.corpus import Corpus, Entries
from lear_fast.placement.features import FEATURES, PASSED_ON
from lear_fast.placement.features.families import family_features
from lear_fast.placement.features.joint import FirstStage, JointBatch, joint_features
from lear_fast.placement.ranker import Ranker, RankingDataset
from lear_fast.placement.sparse import SparseScores
from lear_fast.placement.tasks import joint, place
from lear_fast.placement.tasks.holdout import (
    Holdout,
    held_out_queries,
    sample_groups,
    sample_holdout,
)
from lear_fast.support.threads import serial_blas

UNITS, RATE = 48, 0.006
SCHEDULES = {  # epochs and weight decay
    "place": (8, 1e-3),
    "place_defined": (8, 1e-3),
    "joint": (3, 4e-3),
    "joint_families": (3, 5e-3),
}
REAL_CALLS = (40, 150, 500, 1500)  # the real additions are split into calls of each size
QUESTIONS = 1200  # single leaves from each whole taxonomy, and twice as many in groups
SAMPLES = 24  # small taxonomies cut from each
SOURCES = {"place": sets.MAIN, "place_defined": (*sets.SPLIT, "HPO")}


class Episode(NamedTuple):
    """One fold of one taxonomy, with the first stage's candidates and features."""

    corpus: Corpus
    fold: Holdout
    n_children: np.ndarray
    queries: Entries
    candidates: np.ndarray
    dataset: RankingDataset


class Call(NamedTuple):
    """Queries that are placed together, with the second stage's candidates and features."""

    corpus: Corpus
    n_children: np.ndarray
    joint: JointBatch
    correct: np.ndarray


def source(task: str, name: str) -> lf.Taxonomy:
    tree = sets.placing(name, "validation").tree
    if (task, name) == ("place_defined", "HPO"):
        return sets.part(sets.whole(name), set(tree))
    return tree


def holdouts(
    task: str, tree: lf.Taxonomy, encoders: list[Any], rng: np.random.Generator
) -> Iterator[tuple[Corpus, Holdout]]:
    """Yield taxonomies of many sizes and shapes, each with a fold to hold out."""
    for encoder, limit in zip(encoders, (QUESTIONS, QUESTIONS // 5, QUESTIONS // 8), strict=True):
        corpus = read(tree, encoder)
        labels = corpus.labels
        usable = labels.has_definition() if task == "place_defined" else labels.has_name()
        folds = [fold for fold in sample_holdout(corpus, task, rng, limit) if fold.single_leaves]
        folds += [sample_groups(corpus, usable, limit // 2, rng) for _ in range(4)]
        if limit == QUESTIONS:  # real additions often come in large families
            folds += [sample_groups(corpus, usable, limit // 2, rng, 16) for _ in range(3)]
        yield from ((corpus, fold) for fold in folds)
    leaves = sets.leaves(tree)
    for number in range(SAMPLES):
        small = sets.sample(tree, leaves, np.exp(rng.uniform(np.log(15), np.log(400))), rng)
        encoder = encoders[rng.choice(3, p=[0.6, 0.25, 0.15])]
        corpus = read(small, encoder)
        folds = sample_holdout(corpus, task, rng)
        singles = [fold for fold in folds if fold.single_leaves]
        groups = folds[len(singles) :]
        if number % 8 == 0 and singles:  # a bare list of categories
            hidden = np.sort(np.hstack([fold.asked for fold in singles]))
            yield corpus, Holdout(hidden, np.sort(rng.permutation(hidden)[:20]), False)
        elif number % 4 == 1 and task == "place_defined":  # only the terms have definitions
            for fold in singles[:4] + groups[:1]:
                listed = enumerate(small.values())
                concepts = (c if i in fold.asked else replace(c, definition="") for i, c in listed)
                yield read(lf.Taxonomy(concepts), encoder), fold
        else:
            yield from (
                (corpus, fold) for fold in singles[: max(2, 1200 // corpus.size)] + groups[:2]
            )


def episode(task: str, corpus: Corpus, fold: Holdout) -> Episode:
    featurizer = place.make_featurizer(corpus, task, fold.hidden)
    queries, answers = held_out_queries(corpus, task, fold)
    dataset, candidates = training.build_dataset(featurizer, queries, answers, FEATURES[task])
    n_children = np.where(featurizer.visible, featurizer.n_children, -1)
    return Episode(corpus, fold, n_children, queries, candidates, dataset)


def episodes(task: str, name: str, encoders: list[Any]) -> list[Episode]:
    folds = holdouts(task, source(task, name), encoders, np.random.default_rng(0))
    found = [episode(task, corpus, fold) for corpus, fold in folds if len(fold.asked)]
    print(f"{task}, {name}: {sum(len(e.queries) for e in found):,} questions", flush=True)
    return found


def real_episode(encoder: Any, preset: Ranker) -> tuple[Episode, Ranker]:
    """Return Shopify's validation rows, and the first stage as `fit` learns it without them."""
    tree, terms = sets.whole("Google"), placing_growth.additions("shopify-added", "validation")
    corpus, rng = read(tree, encoder), np.random.default_rng(0)
    folds = sample_holdout(corpus, "place", rng)
    ranker = place.fit(corpus, "place", preset, folds, rng, 1, lambda: None).ranker
    grown = read(lf.Taxonomy([*tree.values(), *terms]), encoder)
    added = np.arange(len(tree), grown.size)
    return episode("place", grown, Holdout(added, added, False)), ranker


def split(episode: Episode, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Split the queries into calls, keeping together those under one existing concept."""
    _, answers = held_out_queries(episode.corpus, "place", episode.fold)
    anchors = answers.top_targets(len(episode.queries), 1)[:, 0]
    distinct, groups = np.unique(anchors, return_inverse=True)
    calls = (rng.permutation(len(distinct)) % max(round(len(groups) / size), 1))[groups]
    return [np.flatnonzero(calls == call) for call in np.unique(calls)]


def make_call(episode: Episode, ranker: Ranker, rows: np.ndarray) -> Call:
    """Return the second stage's candidates and features for some of the episode's queries."""
    corpus, fold, n_children, queries, candidates, dataset = episode
    features, present, _ = dataset.take(rows)
    passed_on = features[..., [ranker.feature_names.index(name) for name in PASSED_ON]]
    first = FirstStage(candidates[rows], ranker.logits(features, present), passed_on)
    batch = joint_features(corpus, n_children, queries.take(rows), first, np.ones(len(rows), bool))
    # A query whose parent is another query belongs there, and not under a more distant ancestor.
    as_candidate = np.arange(corpus.size)
    as_candidate[fold.asked[rows]] = corpus.size + np.arange(len(rows))
    parents = SparseScores.from_csr(corpus.parents[fold.asked[rows]]).relabelled(as_candidate)
    return Call(corpus, n_children, batch, parents.contains(batch.batch.candidates))


def make_calls(found: list[Episode], ranker: Ranker) -> list[Call]:
    """Return a call for each episode, and for the large ones some small calls too."""
    rng, calls = np.random.default_rng(0), []
    for e in found:
        parts = [np.arange(len(e.queries))]
        if len(e.queries) > 200:
            parts += [split(e, size, rng)[0] for size in (1, 1, 3, 10, 30)]
        calls += [make_call(e, ranker, rows) for rows in parts]
    return calls


def train(task: str, parts: list[tuple[RankingDataset, np.ndarray]]) -> Ranker:
    """Fit a ranker to datasets. Each comes with offsets that are added to its logits."""
    dataset, rng = RankingDataset.concatenate([part[0] for part in parts]), np.random.default_rng(0)
    (epochs, decay), offsets = SCHEDULES[task], np.vstack([part[1] for part in parts])
    order = np.hstack([rng.permutation(len(offsets)) for _ in range(epochs)])
    ranker = Ranker.initialise(FEATURES[task], dataset, UNITS, rng)
    return ranker.fine_tune(dataset, order, RATE, 0, decay, offsets)


def log_share_ratios(correct: np.ndarray, kinds: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return log(share / prior) of each candidate's kind, among the other queries' answers.

    With these offsets, a ranker has no reason to guess an episode's shares of the kinds of parent,
    and its probabilities assume the `prior` shares.
    """
    weights = correct / np.maximum(correct.sum(axis=1, keepdims=True), 1)
    own = np.column_stack([(weights * (kinds == kind)).sum(axis=1) for kind in range(len(prior))])
    counts = own.sum(axis=0) - own + joint.PRIOR_TERMS * prior
    ratios = counts / counts.sum(axis=1, keepdims=True) / prior
    return np.take_along_axis(np.log(ratios), kinds, axis=1)


def fit_first_stage(task: str, found: list[Episode]) -> Ranker:
    prior, parts = np.array([1 - joint.LEAF_SHARE, joint.LEAF_SHARE]), []
    for e in found:
        kinds = joint.parent_kinds(e.candidates, e.n_children)
        parts.append((e.dataset, log_share_ratios(e.dataset.correct, kinds, prior)))
    return train(task, parts)


def fit_second_stage(calls: list[Call]) -> Ranker:
    parts = []
    for _, n_children, (batch, logits, *_), correct in calls:
        dataset = RankingDataset(batch.matrix(FEATURES["joint"]), batch.candidates >= 0, correct)
        kinds = joint.parent_kinds(batch.candidates, n_children)
        parts.append((dataset, logits + log_share_ratios(correct, kinds, joint.PRIOR)))
    return train("joint", parts)


def fit_third_stage(calls: list[Call], second: Ranker) -> Ranker:
    parts = []
    for corpus, n_children, found, correct in calls:
        probabilities = joint.second_stage(second, found, n_children)
        batch = found.batch._replace(features=family_features(corpus, found, probabilities))
        features = batch.matrix(FEATURES["joint_families"])
        dataset = RankingDataset(features, batch.candidates >= 0, correct)
        parts.append((dataset, joint.log_odds(probabilities)))
    return train("joint_families", parts)


def fit_presets(encoders: list[Any]) -> dict[str, Ranker]:
    rankers, calls, rng = {}, [], np.random.default_rng(0)
    for task, names in SOURCES.items():
        found = [e for name in names for e in episodes(task, name, encoders)]
        rankers[task] = fit_first_stage(task, found)
        # With all the episodes, held-out concepts would outweigh the real additions.
        calls += make_calls(found[::3], rankers[task])
    real, ranker = real_episode(encoders[0], rankers["place"])
    calls += [make_call(real, ranker, rows) for n in REAL_CALLS for rows in split(real, n, rng)]
    rankers["joint"] = fit_second_stage(calls)
    return rankers | {"joint_families": fit_third_stage(calls, rankers["joint"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER")
    encoders = all_encoders(parser.parse_args().cache)
    sets.expect_warnings()
    with serial_blas():
        state = {task: ranker.to_state() for task, ranker in fit_presets(encoders).items()}
    archive.write(training.presets_path("place"), "presets", state)


if __name__ == "__main__":
    main()
