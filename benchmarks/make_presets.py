"""Fits the weights that every Placer starts from, and that small taxonomies keep.

    python benchmarks/make_presets.py [place] [match] [--cache FOLDER]

writes lear_fast/placement/presets_*.npz. It needs the paper workload and the sets of
placing_sets.py, and sees none of their validation or test questions. Run it again whenever a
feature changes.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import placing_sets as sets
import workload
from sklearn.feature_extraction.text import HashingVectorizer
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf
from lear_fast.encoders.encoder import Encoder
from lear_fast.io import archive
from lear_fast.placement import training
from lear_fast.placement.corpus import Corpus
from lear_fast.placement.features import FEATURES
from lear_fast.placement.features.match import MatchFeaturizer
from lear_fast.placement.model import Runtime, encode_corpus
from lear_fast.placement.ranker import Ranker, RankingDataset
from lear_fast.placement.tasks import match, place
from lear_fast.support.threads import serial_blas

UNITS, EPOCHS, RATE, DECAY = 48, 10, 0.006, 1e-3
QUESTIONS = 1500  # from each whole taxonomy
SAMPLES = 24  # small taxonomies cut from each
SOURCES = {
    "place": sets.MAIN,
    "place_defined": sets.SPLIT,
    "match": ("Food", "Google", "HPO", "Google, shortened"),
}
FAMILIES = {"place": ("place", "place_defined"), "match": ("match",)}
Random = np.random.Generator


def source(task: str, name: str) -> lf.Taxonomy:
    if (task, name) == ("match", "HPO"):
        return sets.matching(name, "validation").tree
    if name == "Google, shortened":
        return sets.shortened(sets.placing("Google", "validation").tree)
    tree = sets.placing(name, "validation").tree
    return with_examples(tree) if task == "match" else tree


def with_examples(tree: lf.Taxonomy) -> lf.Taxonomy:
    """Leaves become names of their parents, as labelled product titles would be."""
    tips = {concept.id for concept in sets.leaves(tree)}
    return lf.Taxonomy(
        replace(c, synonyms=[tree[id].label for id in tree.children(c) if id in tips])
        for c in tree.values()
        if c.id not in tips
    )


def read(tree: lf.Taxonomy, encoder: Any) -> Corpus:
    return encode_corpus(tree, [], Runtime(Encoder(encoder, ""), 1, False))


def holdout(corpus: Corpus, task: str, rng: Random, most: int = QUESTIONS) -> list[np.ndarray]:
    if task == "match":
        return match.sample_holdout(corpus, rng, most)
    return place.sample_holdout(corpus, task, rng, most)


def episodes(
    task: str, tree: lf.Taxonomy, encoders: list[Any], rng: Random
) -> Iterator[tuple[Corpus, np.ndarray]]:
    """Taxonomies of many shapes, each with some entries to hide."""
    for encoder, most in zip(encoders, (QUESTIONS, QUESTIONS // 5, QUESTIONS // 8), strict=True):
        corpus = read(tree, encoder)
        yield from ((corpus, fold) for fold in holdout(corpus, task, rng, most))
    tips = sets.leaves(tree)
    for number in range(SAMPLES):
        small = sets.sample(tree, tips, np.exp(rng.uniform(np.log(15), np.log(400))), rng)
        encoder = encoders[rng.choice(3, p=[0.6, 0.25, 0.15])]
        corpus = read(small, encoder)
        folds = holdout(corpus, task, rng)
        if number % 4 == 0 and folds:  # a bare list of categories, or labels with no synonyms
            yield corpus, rng.permutation(np.hstack(folds)) if task == "match" else flat(corpus)
        elif number % 4 == 1 and task == "place_defined":  # only the terms have definitions
            for fold in folds[:5]:
                listed = enumerate(small.values())
                concepts = (c if row in fold else replace(c, definition="") for row, c in listed)
                yield read(lf.Taxonomy(concepts), encoder), fold
        else:
            yield from ((corpus, fold) for fold in folds[: max(2, 1200 // len(corpus.entries))])


def flat(corpus: Corpus) -> np.ndarray:
    leaves = corpus.leaves()
    return leaves[corpus.entries.has_name()[leaves]]


def gather(task: str, name: str, encoders: list[Any]) -> RankingDataset:
    """Return the training questions from one taxonomy."""
    tree, rng, parts = source(task, name), np.random.default_rng(0), []
    encoders[0].warm(tree)
    for corpus, hidden in episodes(task, tree, encoders, rng):
        if not len(hidden):
            continue
        rows = rng.permutation(hidden)[: max(corpus.size // 4, 20)]
        if task == "match":
            featurizer, asked = (
                MatchFeaturizer(corpus, hidden),
                match.held_out_queries(corpus, rows),
            )
        else:
            featurizer = place.make_featurizer(corpus, task, hidden)
            asked = place.held_out_queries(corpus, task, rows)
        parts.append(training.build_dataset(featurizer, *asked, FEATURES[task])[0])
    print(f"{task}, {name}: {sum(len(part.correct) for part in parts):,} questions", flush=True)
    return RankingDataset.concatenate(parts)


def fit(names: tuple[str, ...], dataset: RankingDataset) -> Ranker:
    rng = np.random.default_rng(0)
    order = np.hstack([rng.permutation(len(dataset.correct)) for _ in range(EPOCHS)])
    return Ranker.initialise(names, dataset, UNITS, rng).fine_tune(dataset, order, RATE, 0, DECAY)


def all_encoders(cache: str) -> list[Any]:
    """A sentence model, word vectors, and mere letters: users bring all three."""
    letters = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), n_features=256)
    return [CachedEncoder(MINILM, cache), workload.glove(), letters.transform]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER")
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    args = parser.parse_args()
    encoders = all_encoders(args.cache)
    sets.expect_warnings()
    with serial_blas():
        for family in args.families:
            state = {}
            for task in FAMILIES[family]:
                parts = [gather(task, name, encoders) for name in SOURCES[task]]
                state[task] = fit(FEATURES[task], RankingDataset.concatenate(parts)).to_state()
            archive.write(training.presets_path(family), "presets", state)


if __name__ == "__main__":
    main()
