"""Fits the rankers that `Placer.place` starts from, and those for placing jointly.

    python benchmarks/make_place_presets.py [--cache FOLDER]

writes lear_fast/placement/presets_place.npz. It needs the paper workload and the sets of
placing_sets.py and placing_growth.py. It sees none of the former's validation or test questions.
Of the real additions, it sees only Shopify's validation rows. Run it again whenever a feature
changes.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import placing_growth
import placing_sets as sets
from make_presets import all_encoders, read
from text_cache import FOLDER

import lear_fast as lf
from lear_fast.io import archive
from lear_fast.placement import training
from lear_fast.placement.corpus import Corpus
from lear_fast.placement.features import FEATURES
from lear_fast.placement.features.families import family_features
from lear_fast.placement.ranker import Ranker, RankingDataset
from lear_fast.placement.tasks import joint, place
from lear_fast.placement.tasks.episodes import (
    Call,
    Episode,
    log_share_ratios,
    make_call,
    run_episode,
    second_stage_data,
)
from lear_fast.placement.tasks.holdout import (
    Holdout,
    sample_groups,
    sample_holdout,
)
from lear_fast.support.threads import serial_blas

UNITS, RATE = 48, 0.006
SCHEDULES = {  # epochs and weight decay
    "place": (8, 1e-3),
    "place_defined": (8, 1e-3),
    "joint": (3, 4e-3),
    "families": (3, 5e-3),
}
REAL_CALLS = (40, 150, 500, 1500)  # the real additions are split into calls of each size
QUESTIONS = 1200  # single leaves from each whole taxonomy, and twice as many in groups
SAMPLES = 24  # small taxonomies cut from each
SOURCES = {"place": sets.MAIN, "place_defined": (*sets.SPLIT, "HPO")}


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


def episodes(task: str, name: str, encoders: list[Any]) -> list[Episode]:
    folds = holdouts(task, source(task, name), encoders, np.random.default_rng(0))
    found = [run_episode(c, task, fold, FEATURES[task]) for c, fold in folds if len(fold.asked)]
    print(f"{task}, {name}: {sum(len(e.queries) for e in found):,} questions", flush=True)
    return found


def real_episode(encoder: Any, rankers: dict[str, Ranker]) -> tuple[Episode, Ranker]:
    """Return Shopify's validation rows, and the first stage as `fit` learns it without them."""
    tree, terms = sets.whole("Google"), placing_growth.additions("shopify-added", "validation")
    corpus, rng = read(tree, encoder), np.random.default_rng(0)
    folds = sample_holdout(corpus, "place", rng)
    ranker = place.fit(corpus, "place", rankers, folds, rng, 1, lambda: None)["place"].ranker
    grown = read(lf.Taxonomy([*tree.values(), *terms]), encoder)
    added = np.arange(len(tree), grown.size)
    return run_episode(grown, "place", Holdout(added, added, False), FEATURES["place"]), ranker


def split(episode: Episode, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Split the queries into calls, keeping together those under one existing concept."""
    anchors = episode.answers.top_targets(len(episode.queries), 1)[:, 0]
    distinct, groups = np.unique(anchors, return_inverse=True)
    calls = (rng.permutation(len(distinct)) % max(round(len(groups) / size), 1))[groups]
    return [np.flatnonzero(calls == call) for call in np.unique(calls)]


def make_calls(found: list[Episode], ranker: Ranker) -> list[Call]:
    """Return a call for each episode, and for the large ones some small calls too."""
    rng, calls = np.random.default_rng(0), []
    for e in found:
        parts = [np.arange(len(e.queries))]
        if len(e.queries) > 200:
            parts += [split(e, size, rng)[0] for size in (1, 1, 3, 10, 30)]
        logits = ranker.logits(e.dataset.features, e.dataset.present)
        calls += [make_call(e, logits, rows) for rows in parts]
    return calls


def train(task: str, parts: list[tuple[RankingDataset, np.ndarray]]) -> Ranker:
    """Fit a ranker to datasets. Each comes with offsets that are added to its logits."""
    dataset, rng = RankingDataset.concatenate([part[0] for part in parts]), np.random.default_rng(0)
    (epochs, decay), offsets = SCHEDULES[task], np.vstack([part[1] for part in parts])
    order = np.hstack([rng.permutation(len(offsets)) for _ in range(epochs)])
    ranker = Ranker.initialise(FEATURES[task], dataset, UNITS, rng)
    return ranker.fine_tune(dataset, order, RATE, 0, decay, offsets)


def fit_first_stage(task: str, found: list[Episode]) -> Ranker:
    prior, parts = np.array([1 - joint.LEAF_SHARE, joint.LEAF_SHARE]), []
    for e in found:
        kinds = joint.parent_kinds(e.candidates, e.n_children)
        parts.append((e.dataset, log_share_ratios(e.dataset.correct, kinds, prior)))
    return train(task, parts)


def fit_later_stages(calls: list[Call], suffix: str) -> dict[str, Ranker]:
    second = train("joint", [second_stage_data(call, FEATURES["joint"]) for call in calls])
    rankers, parts = {"joint": second, "joint_defined": second}, []
    for corpus, n_children, found, correct in calls:
        probabilities = joint.second_stage(rankers, found, n_children)
        batch = found.batch._replace(features=family_features(corpus, found, probabilities))
        dataset = RankingDataset(batch.matrix(FEATURES["families"]), batch.candidates >= 0, correct)
        parts.append((dataset, joint.log_odds(probabilities)))
    return {f"joint{suffix}": second, f"families{suffix}": train("families", parts)}


def fit_presets(encoders: list[Any]) -> dict[str, Ranker]:
    rankers, calls, rng = {}, [], np.random.default_rng(0)
    found = {
        task: [e for name in names for e in episodes(task, name, encoders)]
        for task, names in SOURCES.items()
    }
    for task, some in found.items():
        rankers[task] = fit_first_stage(task, some)
        # With all the episodes, held-out concepts would outweigh the real additions.
        calls += make_calls(some[::3], rankers[task])
    real, ranker = real_episode(encoders[0], rankers)
    logits = ranker.logits(real.dataset.features, real.dataset.present)
    calls += [make_call(real, logits, rows) for n in REAL_CALLS for rows in split(real, n, rng)]
    defined = make_calls(found["place_defined"], rankers["place_defined"])
    return rankers | fit_later_stages(calls, "") | fit_later_stages(defined, "_defined")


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
