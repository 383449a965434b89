"""Every score of docs/results.md on the paper workload: python benchmarks/lear_tables.py

It prints the LEAR paper's Table 1 and Table 2, the three distances, the presets, and the disjoint
setting.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import workload

import lear_fast as lf
from lear_fast.evaluation import datasets, score
from lear_fast.numerics.rows import directions_and_lengths

CHAINS = (
    "terrier dog mammal vertebrate animal organism",
    "laptop computer machine device artifact object",
    "cabriolet car vehicle transport instrumentality",
)
SETS = ("hyperlex", "hyperlex-nouns", "bless", "wbless", "bibless", "simlex", "simverb", "men")
SHORT = 0.5  # about the least length that FULL gives a word of BIBLESS


def row(name: str, scores: Iterable[float]) -> None:
    print(f"| {name} | {' | '.join(f'{value:.3f}' for value in scores)} |", flush=True)


def heading(title: str) -> None:
    print(f"\n{title}\n\n| | {' | '.join(SETS)} |\n|{'---|' * (len(SETS) + 1)}")


def scores(space: lf.Vectors) -> Iterator[float]:
    return (result.score for result in lf.evaluate(space, SETS, data_dir=workload.FOLDER).values())


def held_out(space: lf.Vectors) -> Iterator[float]:
    return (score(space, workload.parts(name)[1]).score for name in SETS)


def asymmetric_only(glove: lf.Vectors, constraints: lf.Constraints, full: lf.Vectors) -> None:
    """ASYM-ONLY, and what its collapsed lengths cost it."""
    space = lf.specialise(glove, constraints, attract_hypernyms=False)
    row("ASYM-ONLY", scores(space))
    units, lengths = directions_and_lengths(space.matrix)
    for name, others in [
        ("at FULL's lengths", directions_and_lengths(full.matrix)[1]),
        (f"no length under {SHORT}", np.maximum(lengths, SHORT)),
    ]:
        mended = lf.Vectors(space.words, units * others[:, None].astype(np.float32))
        row(f"ASYM-ONLY, {name}", scores(mended))
    pairs = datasets.load("bibless", workload.FOLDER).pairs
    words = [word for word in set(sum(pairs, ())) if word in glove]
    for name, trained in [("ASYM-ONLY", space), ("FULL", full)]:
        short = np.mean(trained.generality(words) < SHORT)
        turned = np.mean((trained[words] * glove[words]).sum(axis=1) < 0)
        print(f"{name}, of BIBLESS's words: {short:.1%} under {SHORT}, {turned:.1%} turned round")


def main() -> None:
    glove, constraints = workload.glove(), workload.constraints()
    full = lf.specialise(glove, constraints)
    print("Table 1: lengths\n")
    for chain in CHAINS:
        print(", ".join(f"{word} {full.generality(word):.2f}" for word in chain.split()))

    heading("Table 2, and the three distances")
    row("GloVe", scores(glove))
    space = lf.specialise(glove, constraints, entailment_weight=0)
    row("SYM-ONLY", scores(space))
    row(
        "SYM-ONLY, at unit length",
        scores(lf.Vectors(space.words, directions_and_lengths(space.matrix)[0])),
    )
    asymmetric_only(glove, constraints, full)
    row("FULL, D2", scores(full))
    for distance in ("d1", "d3"):
        space = lf.specialise(glove, constraints, distance=distance)
        row(f"FULL, {distance.upper()}", scores(space))

    heading("Presets")
    for preset in ("balanced", "refined"):
        space = lf.specialise(glove, constraints, preset=preset)
        row(preset, scores(space))
        row(f"{preset}, held-out parts", held_out(space))
    row("paper, held-out parts", held_out(full))

    heading("The disjoint setting")
    model = lf.Specialiser().fit(glove, constraints.without(workload.held_out_words()))
    row("unseen words kept", scores(model.vectors_))
    # Only the sets' words are scored, so only they need carrying.
    words = {word for name in SETS for part in workload.parts(name) for word in sum(part.pairs, ())}
    words = [word for word in glove if word in words]
    space = model.transform(lf.Vectors(words, glove[words]))
    row("carried", scores(space))
    row("carried, held-out parts", held_out(space))


if __name__ == "__main__":
    main()
