"""The LEAR paper's tables, the presets and the disjoint setting, as Markdown.

    python benchmarks/lear_tables.py [VECTORS] [--only PART ...]

Give the paper's other input spaces, such as fastText or SGNS, as VECTORS.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import workload
from table_tools import parse_arguments, print_row, words_in_use

import lear_fast as lf
from lear_fast.evaluation import datasets, protocols, score
from lear_fast.lear.matching import match
from lear_fast.numerics.graphs import pack_pairs
from lear_fast.numerics.rows import directions_and_lengths
from lear_fast.space.vectors import vocabulary_of

CHAINS = (
    "terrier dog mammal vertebrate animal organism",
    "laptop computer machine device artifact object",
    "cabriolet car vehicle transport instrumentality",
)
SETS = ("hyperlex", "hyperlex-nouns", "bless", "wbless", "bibless", "simlex", "simverb", "men")
SHORT = 0.5  # about the least length that FULL gives a word of BIBLESS


def row(name: str, scores: Iterable[float]) -> None:
    print_row([name, *(f"{value:.3f}" for value in scores)])


def heading(title: str) -> None:
    print(f"\n{title}\n\n| | {' | '.join(SETS)} |\n|{'---|' * (len(SETS) + 1)}")


def scores(space: lf.Vectors) -> Iterator[float]:
    return (result.score for result in lf.evaluate(space, SETS, data_dir=workload.FOLDER).values())


def held_out(space: lf.Vectors) -> Iterator[float]:
    return (score(space, workload.parts(name)[1]).score for name in SETS)


def asymmetric_only(vectors: lf.Vectors, constraints: lf.Constraints, full: lf.Vectors) -> None:
    """Print ASYM-ONLY, and how much of its shortfall comes from its collapsed lengths."""
    space = lf.specialise(vectors, constraints, attract_hypernyms=False)
    row("ASYM-ONLY", scores(space))
    units, lengths = directions_and_lengths(space.matrix)
    for name, others in [
        ("at FULL's lengths", directions_and_lengths(full.matrix)[1]),
        (f"no length under {SHORT}", np.maximum(lengths, SHORT)),
    ]:
        rescaled = lf.Vectors(space.words, units * others[:, None].astype(np.float32))
        row(f"ASYM-ONLY, {name}", scores(rescaled))
    pairs = datasets.load("bibless", workload.FOLDER).pairs
    words = [word for word in set(sum(pairs, ())) if word in vectors]
    for name, result in [("ASYM-ONLY", space), ("FULL", full)]:
        short = np.mean(result.generality(words) < SHORT)
        reversed_ = np.mean((result[words] * vectors[words]).sum(axis=1) < 0)
        print(f"{name}, of BIBLESS's words: {short:.1%} under {SHORT}, {reversed_:.1%} reversed")


def look_up(vectors: lf.Vectors, constraints: lf.Constraints, synonyms: bool) -> Iterator[float]:
    """Score the baseline that looks each pair up in the constraints, on the covered pairs.

    Entailment is 1 for a listed hypernym (or, with `synonyms`, a synonym), and otherwise 0.
    Similarity is 1 for a synonym, 0.5 for a hypernym in either direction, and -1 for an antonym.
    """
    vocabulary, usable = vocabulary_of(vectors), vectors.matrix.any(axis=1)
    listed = list(map(pack_pairs, match(constraints, vocabulary, usable, "").pairs))
    for name in SETS:
        data = datasets.load(name, workload.FOLDER)
        rows = vocabulary.find([word for pair in data.pairs for word in pair])[0].reshape(-1, 2)
        covered = ((rows >= 0) & usable[rows]).all(axis=1)
        same, up, opposite = (np.isin(pack_pairs(rows[covered]), keys) for keys in listed)
        down = np.isin(pack_pairs(rows[covered, ::-1]), listed[1])
        forward, backward = ((side | (same & synonyms)).astype(float) for side in (up, down))
        # BLESS averages `longer`, so a pair whose direction is not listed counts as a coin toss.
        longer = (1 + forward - backward) / 2
        pairs = protocols.Pairs(
            np.maximum(same, (up | down) / 2) - opposite, forward, backward, longer
        )
        yield protocols.BY_NAME[data.protocol][1](pairs, data.gold[covered])


def baselines(vectors: lf.Vectors, constraints: lf.Constraints) -> None:
    heading("Baselines")
    row("the input vectors", scores(vectors))
    row("WordNet look-up", look_up(vectors, constraints, synonyms=False))
    row("WordNet look-up, synonyms entail too", look_up(vectors, constraints, synonyms=True))


def variants(vectors: lf.Vectors, constraints: lf.Constraints) -> None:
    full = lf.specialise(vectors, constraints)
    print("\nTable 1: lengths\n")
    for chain in CHAINS:
        known = [word for word in chain.split() if word in full]
        print(", ".join(f"{word} {full.generality(word):.2f}" for word in known))

    heading("Table 2, and the three distances of Figures 2 and 3")
    space = lf.specialise(vectors, constraints, entailment_weight=0)
    row("SYM-ONLY", scores(space))
    units = lf.Vectors(space.words, directions_and_lengths(space.matrix)[0])
    row("SYM-ONLY, at unit length", scores(units))
    asymmetric_only(vectors, constraints, full)
    row("FULL, D2", scores(full))
    row("FULL, D2, held-out parts", held_out(full))
    for distance in ("d1", "d3"):
        space = lf.specialise(vectors, constraints, distance=distance)
        row(f"FULL, {distance.upper()}", scores(space))


def presets(vectors: lf.Vectors, constraints: lf.Constraints) -> None:
    heading("Presets")
    for preset in ("balanced", "refined"):
        space = lf.specialise(vectors, constraints, preset=preset)
        row(preset, scores(space))
        row(f"{preset}, held-out parts", held_out(space))


def disjoint(vectors: lf.Vectors, constraints: lf.Constraints) -> None:
    heading("The disjoint setting")
    model = lf.Specialiser().fit(vectors, constraints.without(workload.held_out_words()))
    row("unseen words kept", scores(model.vectors_))
    space = model.transform(words_in_use(vectors, SETS))  # only the scored words need carrying
    row("carried", scores(space))
    row("carried, held-out parts", held_out(space))


def main() -> None:
    parts = {part.__name__: part for part in (baselines, variants, presets, disjoint)}
    vectors, chosen = parse_arguments(__doc__, parts)
    constraints = workload.constraints()
    for name in chosen:
        parts[name](vectors, constraints)


if __name__ == "__main__":
    main()
