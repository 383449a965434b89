"""Fits the rankers that `Placer.place` starts from, and the ranker for placing jointly.

    python benchmarks/make_place_presets.py [--cache FOLDER]

writes lear_fast/placement/presets_place.npz. It needs the paper workload and the sets of
placing_sets.py and placing_growth.py. It sees none of the former's validation or test questions.
Of the real additions, it sees only Shopify's validation rows. Run it again whenever a feature
changes.
"""

import argparse
from collections.abc import Callable, Iterator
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
from lear_fast.placement.features import FEATURES
from lear_fast.placement.features.joint import FirstStage, joint_features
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

UNITS, EPOCHS, RATE, DECAY = 48, 8, 0.006, 1e-3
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


def real_holdouts(encoder: Any) -> Iterator[tuple[Corpus, Holdout]]:
    """Yield Google's taxonomy with Shopify's validation rows, which are held out call by call."""
    tree, calls = dict(placing_growth.growths("validation"))["Shopify"]
    corpus = read(lf.Taxonomy([*tree.values(), *(t for call in calls for t in call)]), encoder)
    for call in calls:
        asked = np.array([corpus.id_rows[term.id] for term in call])
        yield corpus, Holdout(np.arange(len(tree), corpus.size), asked, False)


def episode(task: str, corpus: Corpus, fold: Holdout) -> Episode:
    featurizer = place.make_featurizer(corpus, task, fold.hidden)
    queries, answers = held_out_queries(corpus, task, fold)
    dataset, candidates = training.build_dataset(featurizer, queries, answers, FEATURES[task])
    n_children = np.where(featurizer.visible, featurizer.n_children, -1)
    return Episode(corpus, fold, n_children, queries, candidates, dataset)


def gather(task: str, encoders: list[Any]) -> list[Episode]:
    folds = list(real_holdouts(encoders[0])) if task == "place" else []
    for name in SOURCES[task]:
        folds += holdouts(task, source(task, name), encoders, np.random.default_rng(0))
    print(f"{task}: {sum(len(fold.asked) for _, fold in folds):,} questions", flush=True)
    return [episode(task, corpus, fold) for corpus, fold in folds if len(fold.asked)]


def fit(task: str, parts: list[tuple[RankingDataset, np.ndarray]], prior: np.ndarray) -> Ranker:
    """Fit a ranker whose probabilities assume the `prior` shares of the kinds of parent.

    Each part is an episode's dataset and the kind of each candidate. The episode's own shares are
    added to the logits during training, so the network has no reason to guess them itself.
    """
    dataset, rng = RankingDataset.concatenate([part[0] for part in parts]), np.random.default_rng(0)
    offsets = np.vstack([log_share_ratios(data.correct, kinds, prior) for data, kinds in parts])
    order = np.hstack([rng.permutation(len(offsets)) for _ in range(EPOCHS)])
    ranker = Ranker.initialise(FEATURES[task], dataset, UNITS, rng)
    return ranker.fine_tune(dataset, order, RATE, 0, DECAY, offsets)


def log_share_ratios(correct: np.ndarray, kinds: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return log(share / prior) of each candidate's kind, among the other queries' answers."""
    weights = correct / np.maximum(correct.sum(axis=1, keepdims=True), 1)
    own = np.column_stack([(weights * (kinds == kind)).sum(axis=1) for kind in range(len(prior))])
    counts = own.sum(axis=0) - own + joint.PRIOR_TERMS * prior
    ratios = counts / counts.sum(axis=1, keepdims=True) / prior
    return np.take_along_axis(np.log(ratios), kinds, axis=1)


def second_stage(episode: Episode, ranker: Ranker) -> tuple[RankingDataset, np.ndarray]:
    """Return the joint ranker's training data, and the kind of each candidate."""
    corpus, fold, n_children, queries, candidates, dataset = episode
    first = FirstStage(candidates, ranker.logits(dataset.features, dataset.present))
    batch, _ = joint_features(corpus, n_children, queries, first, np.ones(len(queries), bool))
    # A query whose parent is another query belongs there, and not under a more distant ancestor.
    as_candidate = np.arange(corpus.size)
    as_candidate[fold.asked] = corpus.size + np.arange(len(fold.asked))
    parents = SparseScores.from_csr(corpus.parents[fold.asked]).relabelled(as_candidate)
    features, correct = batch.matrix(FEATURES["joint"]), parents.contains(batch.candidates)
    dataset = RankingDataset(features, batch.candidates >= 0, correct)
    return dataset, joint.parent_kinds(batch.candidates, n_children)


def fit_presets(episodes_of: Callable[[str], list[Episode]]) -> dict[str, Any]:
    rankers, second = {}, []
    for task in SOURCES:
        episodes = episodes_of(task)
        parts = [(e.dataset, joint.parent_kinds(e.candidates, e.n_children)) for e in episodes]
        rankers[task] = fit(task, parts, np.array([1 - place.LEAF_SHARE, place.LEAF_SHARE]))
        second += [second_stage(episode, rankers[task]) for episode in episodes]
    rankers["joint"] = fit("joint", second, joint.PRIOR)
    return {task: ranker.to_state() for task, ranker in rankers.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER")
    encoders = all_encoders(parser.parse_args().cache)
    sets.expect_warnings()
    with serial_blas():
        state = fit_presets(lambda task: gather(task, encoders))
    archive.write(training.presets_path("place"), "presets", state)


if __name__ == "__main__":
    main()
