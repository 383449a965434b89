"""Fits the rankers of `Placer.align`.

    python benchmarks/make_align_presets.py [--cache FOLDER]

writes lear_fast/placement/presets_align.npz. It learns from the synthetic pairs of
aligning_views.py and from Shopify's validation rows. It never sees the anatomy ontologies or the
Disease Ontology. Run it again whenever a feature changes.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import aligning_sets as sets
import aligning_views as views
import numpy as np
from make_presets import all_encoders, read
from placing_sets import expect_warnings
from text_cache import FOLDER

from lear_fast.io import archive
from lear_fast.placement.features import FEATURES
from lear_fast.placement.features.align import AlignFeaturizer
from lear_fast.placement.ranker import Ranker, RankingDataset
from lear_fast.placement.tasks import align
from lear_fast.placement.training import presets_path
from lear_fast.support.threads import serial_blas

MEMBERS, UNITS, EPOCHS, RATE, DECAY = 2, 48, 5, 0.006, 1.5e-3
SIZES = (25, 1000, 3000)  # the least, usual and most concepts that a synthetic pair is cut from
QUESTIONS = 500  # at most, from each synthetic pair
SHOPIFY_QUESTIONS, SHOPIFY_EXCERPTS = 2000, 8
# The number of pairs from each taxonomy with MiniLM, with word vectors, and with mere letters.
SOURCES = {
    "HPO": (50, 4, 4),
    "Nouns": (22, 20, 2),
    "ESCO": (10, 0, 2),
    "Food": (6, 2, 0),
    "MeSH": (8, 0, 2),
    "Google": (12, 2, 2),
    "Shortened": (14, 2, 2),
}
WITHOUT_DEFINITIONS = {("Nouns", 0)}  # which would take long to encode
UNRELATED = {"HPO": "Google", "ESCO": "Food", "MeSH": "ESCO", "Shortened": "HPO"}
CODES = {relation: code for code, relation in enumerate([*align.RELATIONS, "unknown"])}


class Episode:
    """One pair of taxonomies, taken through the rounds as `Placer.align` would."""

    def __init__(self, task: sets.Task, encoder: Any, most: int, rng: np.random.Generator) -> None:
        encode = views.simulating(encoder)
        self.task = task
        self.source, self.target = read(task.source, encode), read(task.target, encode)
        nothing = align.Known([], self.source, self.target).exact
        self.featurizer = AlignFeaturizer(self.source, self.target, nothing, encode, 1)
        self.links = self.featurizer.initial_links()
        self.asked = rng.permutation([self.source.id_rows[id] for id in task.answers])[:most]

    def featurize(self) -> None:
        relatives = self.featurizer.relatives(self.links)
        batch = self.featurizer.transform(np.arange(self.source.size), relatives)
        self.candidates, self.features = batch.candidates, batch.matrix(FEATURES["align"])

    def advance(self, rankers: dict[str, Ranker], round: str) -> None:
        ranking = align.rank(rankers, round, self.candidates, self.features)
        self.links = ranking.links(self.target.size)

    def relations(self, known: dict[str, dict[str, str]]) -> np.ndarray:
        """Return the code of each candidate's relation in `known`, or -1."""
        sources, targets = list(self.task.source), [*self.task.target, None]
        tables = ((known.get(sources[row], {}), self.candidates[row]) for row in self.asked)
        return np.array([[CODES.get(of.get(targets[t]), -1) for t in row] for of, row in tables])


def without_doubtful_relations(task: sets.Task) -> sets.Task:
    """A "broader" target may just be renamed, unless another source has its label."""
    labels = {concept.label.casefold() for concept in task.source.values()}
    answers = {
        id: {
            t: kind if task.target[t].label.casefold() in labels else "unknown"
            for t, kind in known.items()
        }
        for id, known in task.answers.items()
    }
    return task._replace(answers=answers)


def episodes(encoders: list[Any]) -> Iterator[Episode]:
    rng = np.random.default_rng(0)
    shopify = without_doubtful_relations(sets.shopify("validation"))
    yield Episode(shopify, encoders[0], SHOPIFY_QUESTIONS, rng)
    for number in range(SHOPIFY_EXCERPTS):
        yield Episode(views.excerpt(shopify, number % 2 == 0, rng), encoders[0], QUESTIONS, rng)
    for index, (name, counts) in enumerate(SOURCES.items()):
        for kind, (encoder, count) in enumerate(zip(encoders, counts, strict=True)):
            for number in range(count):
                rng = np.random.default_rng([index, kind, number])
                size = int(np.exp(rng.triangular(*np.log(SIZES))))
                defined = (name, kind) not in WITHOUT_DEFINITIONS
                task = views.synthetic(name, size, defined, rng)
                yield Episode(task, encoder, QUESTIONS, rng)
                if kind == 0 and number % 4 == 1:
                    yield Episode(views.translated(task), encoder, QUESTIONS, rng)
                if name in UNRELATED and number % 6 == 0:
                    other = views.synthetic(UNRELATED[name], size, False, rng)
                    yield Episode(
                        views.unrelated(*[task, other][:: rng.choice([1, -1])]),
                        encoder,
                        QUESTIONS // 3,
                        rng,
                    )


def fit(dataset: RankingDataset) -> Ranker:
    rng, members = np.random.default_rng(0), []
    for _ in range(MEMBERS):
        order = np.hstack([rng.permutation(len(dataset.correct)) for _ in range(EPOCHS)])
        ranker = Ranker.initialise(FEATURES["align"], dataset, UNITS, rng)
        members.append(ranker.fine_tune(dataset, order, RATE, 0, DECAY))
    return Ranker.average(members)


def fit_binary(features: np.ndarray, correct: np.ndarray) -> Ranker:
    """With one candidate, the ranker's softmax is a logistic function."""
    return fit(
        RankingDataset(features[:, None], np.ones((len(correct), 1), bool), correct[:, None])
    )


def fit_round(pairs: list[Episode], round: str) -> dict[str, Ranker]:
    for pair in pairs:
        pair.featurize()
    features = np.concatenate([pair.features[pair.asked] for pair in pairs])
    present = np.concatenate([pair.candidates[pair.asked] >= 0 for pair in pairs])
    best = np.concatenate([pair.relations(pair.task.answers) for pair in pairs])
    others = np.concatenate([pair.relations(pair.task.related) for pair in pairs])
    # Some of the other relatives are included, since they will be suggested in second place.
    others[np.random.default_rng(0).random(others.shape) > 0.25] = -1
    relations = np.where(best >= 0, best, others)
    related = (relations >= 0) & (relations != CODES["unknown"])
    inexact = related & (relations != CODES["exact"])
    return {
        f"{round}_best": fit(RankingDataset(features, present, best >= 0)),
        f"{round}_exact": fit_binary(features[related], ~inexact[related]),
        "narrower": fit_binary(features[inexact], relations[inexact] == CODES["narrower"]),
    }


def fit_presets(pairs: list[Episode]) -> dict[str, Ranker]:
    rankers: dict[str, Ranker] = {}
    for round in align.ROUNDS:
        rankers |= fit_round(pairs, round)
        for pair in pairs:
            pair.advance(rankers, round)
    return rankers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER")
    encoders = all_encoders(parser.parse_args().cache)
    expect_warnings()
    with serial_blas():
        rankers = fit_presets(list(episodes(encoders)))
    state = {name: ranker.to_state() for name, ranker in rankers.items()}
    archive.write(presets_path("align"), "presets", state)


if __name__ == "__main__":
    main()
