"""Fits the weights that every Placer starts from, and that small taxonomies keep.

    python benchmarks/make_presets.py [--cache FOLDER]

writes lear_fast/placement/presets.npz. It needs the paper workload and the sets of placing_sets.py,
and sees none of their validation or test questions. Run it again whenever a feature changes.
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
from lear_fast.placement import lessons, model, teaching
from lear_fast.placement.corpus import Corpus
from lear_fast.placement.ranker import Lessons, Ranker
from lear_fast.support.threads import serial_blas

UNITS, EPOCHS, RATE, DECAY = 48, 10, 0.006, 1e-3
QUESTIONS = 1500  # from each whole taxonomy
SAMPLES = 24  # small taxonomies cut from each
SOURCES = {
    "place": sets.MAIN,
    "place_defined": sets.SPLIT,
    "match": ("Food", "Google", "HPO", "Google, shortened"),
}
Random = np.random.Generator


def source(job: str, name: str) -> lf.Taxonomy:
    if (job, name) == ("match", "HPO"):
        return sets.matching(name, "validation").tree
    if name == "Google, shortened":
        return sets.shortened(sets.placing("Google", "validation").tree)
    tree = sets.placing(name, "validation").tree
    return with_examples(tree) if job == "match" else tree


def with_examples(tree: lf.Taxonomy) -> lf.Taxonomy:
    """Leaves become names of their parents, as labelled product titles would be."""
    tips = {concept.id for concept in sets.leaves(tree)}
    return lf.Taxonomy(
        replace(c, synonyms=[tree[id].label for id in tree.children(c) if id in tips])
        for c in tree.values()
        if c.id not in tips
    )


def read(tree: lf.Taxonomy, encoder: Any) -> Corpus:
    return model.read(tree, [], Encoder(encoder, ""), 1, False)


def episodes(
    job: str, tree: lf.Taxonomy, encoders: list[Any], rng: Random
) -> Iterator[tuple[Corpus, np.ndarray]]:
    """Taxonomies of many shapes, each with some entries to hide."""
    for encoder, most in zip(encoders, (QUESTIONS, QUESTIONS // 5, QUESTIONS // 8), strict=True):
        corpus = read(tree, encoder)
        yield from ((corpus, fold) for fold in lessons.choose(corpus, job, rng, most))
    tips = sets.leaves(tree)
    for number in range(SAMPLES):
        small = sets.sample(tree, tips, np.exp(rng.uniform(np.log(15), np.log(400))), rng)
        encoder = encoders[rng.choice(3, p=[0.6, 0.25, 0.15])]
        corpus = read(small, encoder)
        folds = lessons.choose(corpus, job, rng)
        if number % 4 == 0 and folds:  # a bare list of categories, or labels with no synonyms
            yield corpus, rng.permutation(np.hstack(folds)) if job == "match" else flat(corpus)
        elif number % 4 == 1 and job == "place_defined":  # only the terms have definitions
            for fold in folds[:5]:
                listed = enumerate(small.values())
                concepts = (c if row in fold else replace(c, definition="") for row, c in listed)
                yield read(lf.Taxonomy(concepts), encoder), fold
        else:
            yield from ((corpus, fold) for fold in folds[: max(2, 1200 // len(corpus.entries))])


def flat(corpus: Corpus) -> np.ndarray:
    leaves = corpus.leaves()
    return leaves[corpus.entries.has_name()[leaves]]


def gather(job: str, name: str, encoders: list[Any]) -> tuple[list[str], Lessons]:
    """The features' names, and the lessons from one taxonomy."""
    tree, rng, names, parts = source(job, name), np.random.default_rng(0), [], []
    encoders[0].warm(tree)
    for corpus, hidden in episodes(job, tree, encoders, rng):
        if not len(hidden):
            continue
        seen, asked = lessons.view(corpus, job, hidden), rng.permutation(hidden)
        asked, truth = lessons.questions(corpus, job, asked[: max(corpus.size // 4, 20)])
        names = names or sorted(seen.slate(asked).features)
        parts.append(lessons.lessons(seen, asked, truth.holds, names))
    print(f"{job}, {name}: {sum(len(part.right) for part in parts):,} questions", flush=True)
    return names, Lessons.join(parts)


def fit(names: list[str], taught: Lessons) -> Ranker:
    rng = np.random.default_rng(0)
    order = np.hstack([rng.permutation(len(taught.right)) for _ in range(EPOCHS)])
    return Ranker.random(names, taught, UNITS, rng).taught(taught, order, RATE, 0, DECAY)


def all_encoders(cache: str) -> list[Any]:
    """A sentence model, word vectors, and mere letters: users bring all three."""
    letters = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), n_features=256)
    return [CachedEncoder(MINILM, cache), workload.glove(), letters.transform]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER")
    encoders, state = all_encoders(parser.parse_args().cache), {}
    sets.expect_warnings()
    with serial_blas():
        for job in lessons.JOBS:
            names, found = zip(*(gather(job, name, encoders) for name in SOURCES[job]), strict=True)
            state[job] = fit(names[0], Lessons.join(found)).to_state()
    archive.write(teaching.PRESETS, "presets", state)


if __name__ == "__main__":
    main()
