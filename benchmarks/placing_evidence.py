"""What each kind of evidence adds to placing: python benchmarks/placing_evidence.py

A ranker is trained from nothing with each kind left out, and with LEAR's features put in. It is
scored on the validation leaves and, by cross-validation, on the leaves that `fit` would learn from.
The candidates stay the same throughout.
"""

import argparse
from collections.abc import Sequence

import numpy as np
import placing_sets as sets
from placing import Row, show
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf
from lear_fast.encoders.encoder import Encoder
from lear_fast.numerics.calibration import candidate_probabilities
from lear_fast.numerics.rows import directions_and_lengths
from lear_fast.numerics.scores import above, just_above
from lear_fast.placement.corpus import Corpus, Entries
from lear_fast.placement.dense import gather_cosines
from lear_fast.placement.model import Runtime, encode_corpus
from lear_fast.placement.ranker import Ranker, RankingDataset
from lear_fast.placement.sparse import SparseScores
from lear_fast.placement.tasks import episodes, holdout
from lear_fast.support.threads import serial_blas

# The features whose names start so.
KINDS = {
    "local weights": ("weights.", "carried."),
    "softmax votes": ("votes.", "centroids.votes"),
    "all votes": ("weights.", "carried.", "votes.", "centroids.votes"),
    "cosines": ("cosines.", "centroids.c", "centroids.above", "plain."),
    "spelling": ("letters.", "words.", "ending.", "beginning.", "rewording."),
    "definitions' words": ("gloss.", "opening.", "in_gloss."),
    "all words and letters": (
        *("letters.", "words.", "ending.", "beginning.", "rewording.", "in_name."),
        *("gloss.", "opening.", "in_gloss."),
    ),
    "shape": ("shape.",),
}
LEAR = ("lear.cosine", "lear.entailment", "lear.parent", "lear.length", "lear.longer")
QUESTIONS = 3500
UNITS, EPOCHS, RATE, DECAY, FOLDS = 32, 5, 0.006, 4, 3


def lear(corpus: Corpus, hidden: np.ndarray, asked: Entries, table: np.ndarray) -> np.ndarray:
    """Of a space that is specialised on the concepts in sight, with the questions carried in."""
    ids, weight = list(corpus.taxonomy), 2.0 * asked.has_definition().any()
    rows = np.setdiff1d(np.arange(corpus.size), hidden)
    edges = corpus.edges[~np.isin(corpus.edges[:, 0], hidden)].tolist()
    pairs = lf.Constraints(hypernyms=[(ids[child], ids[parent]) for child, parent in edges])
    vectors = lf.Vectors([ids[row] for row in rows], corpus.labels.embed(weight, rows))
    space = lf.Specialiser(preset="balanced", threads=1, progress=False)
    points, lengths = directions_and_lengths(space.fit(vectors, pairs.closure()).vectors_.matrix)
    queries, own = directions_and_lengths(space.transform(asked.embed(weight)))
    slots = np.searchsorted(rows, table)
    sides = gather_cosines(queries, points, slots), own[:, None], lengths[slots]
    rules = above(*sides, "d2"), just_above(*sides, "d2")
    planes = sides[0], *rules, np.log(sides[2]), np.log(sides[2] / sides[1])
    return np.stack(planes, axis=2, dtype=np.float32)


def gather(name: str, encode: CachedEncoder) -> tuple[list[str], RankingDataset, RankingDataset]:
    """The features' names, the questions from the taxonomy's own leaves, and the validation's."""
    tree, questions = sets.placing(name, "validation")
    runtime = Runtime(Encoder(encode, ""), 1, False)
    corpus = encode_corpus(tree, [], runtime)
    task = "place_defined" if questions[0].definition else "place"
    texts = [c.label for c in questions], [c.definition for c in questions]
    asked = corpus.queries(*texts, runtime.encode)
    truth = SparseScores.from_lists([[corpus.id_rows[id] for id in c.parents] for c in questions])
    folds = [
        (fold.hidden, *holdout.held_out_queries(corpus, task, fold))
        for fold in holdout.sample_holdout(corpus, task, np.random.default_rng(0), QUESTIONS)
        if fold.single_leaves
    ]
    parts = []
    for hidden, entries, right in [*folds, (np.empty(0, int), asked, truth)]:
        batch = episodes.make_featurizer(corpus, task, hidden).transform(entries)
        names, table = sorted(batch.features), batch.candidates
        features = np.dstack([batch.matrix(names), lear(corpus, hidden, entries, table)])
        parts.append(RankingDataset(features, table >= 0, right.contains(table)))
    return [*names, *LEAR], RankingDataset.concatenate(parts[:-1]), parts[-1]


def score(
    names: Sequence[str], own: RankingDataset, new: RankingDataset, out: tuple[str, ...]
) -> np.ndarray:
    """Top-1, and the mean of minus the log probability of the truth."""
    kept = [column for column, name in enumerate(names) if not name.startswith(out)]
    own, new = (part._replace(features=part.features.take(kept, 2)) for part in (own, new))
    rng, folds = np.random.default_rng(0), np.arange(len(own.correct)) % FOLDS
    members, tried = [], []
    for fold in range(FOLDS):
        rows = np.flatnonzero(folds != fold)
        order = np.hstack([rng.permutation(rows) for _ in range(EPOCHS)])
        start = Ranker.initialise([names[column] for column in kept], own, UNITS, rng)
        members.append(start.fine_tune(own, order, RATE, 0, DECAY / len(rows)))
        tried.append(_top1_and_loss(members[-1], own.take(folds == fold)))
    return np.hstack([*tried, _top1_and_loss(Ranker.average(members), new)]).mean(axis=1)


def _top1_and_loss(ranker: Ranker, asked: RankingDataset) -> np.ndarray:
    probabilities, right = (
        candidate_probabilities(ranker.logits(asked.features, asked.present)),
        asked.correct,
    )
    truth = np.where(
        right.any(axis=1), (probabilities * right).sum(axis=1), 1 - probabilities.sum(axis=1)
    )
    return np.stack(
        [right[np.arange(len(right)), probabilities.argmax(axis=1)], -np.log(truth + 1e-4)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition(":")[0])
    parser.add_argument("--sets", nargs="+", default=sets.MAIN, metavar="NAME")
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER", help="for the encodings")
    args = parser.parse_args()
    sets.expect_warnings()
    cases = {"everything": LEAR, "with LEAR's features": ()}
    cases |= {f"without {kind}": LEAR + starts for kind, starts in KINDS.items()}
    rows: dict[str, Row] = {case: {} for case in cases}
    totals = {case: np.zeros(2) for case in cases}
    with serial_blas():
        for name in args.sets:
            gathered = gather(name, CachedEncoder(MINILM, args.cache))
            for case, out in cases.items():
                found = score(*gathered, out)
                rows[case][name] = found[0]
                totals[case] += found / len(args.sets)
    for case, (top1, loss) in totals.items():
        rows[case] |= {"mean": top1, "log loss": loss}
    show("top 1", rows)


if __name__ == "__main__":
    main()
