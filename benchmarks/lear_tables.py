"""Every score of docs/results.md on the paper workload: python benchmarks/lear_tables.py

It prints the LEAR paper's Table 1 and Table 2, the three distances, the presets, and the disjoint
setting.
"""

from collections.abc import Iterable, Iterator

import workload

import lear_fast as lf
from lear_fast.evaluation import score
from lear_fast.numerics.rows import directions_and_lengths

CHAINS = (
    "terrier dog mammal vertebrate animal organism",
    "laptop computer machine device artifact object",
    "cabriolet car vehicle transport instrumentality",
)
SETS = ("hyperlex", "hyperlex-nouns", "bless", "wbless", "bibless", "simlex", "simverb", "men")


def row(name: str, scores: Iterable[float]) -> None:
    print(f"| {name} | {' | '.join(f'{value:.3f}' for value in scores)} |", flush=True)


def heading(title: str) -> None:
    print(f"\n{title}\n\n| | {' | '.join(SETS)} |\n|{'---|' * (len(SETS) + 1)}")


def scores(space: lf.Vectors) -> Iterator[float]:
    return (result.score for result in lf.evaluate(space, SETS, data_dir=workload.FOLDER).values())


def held_out(space: lf.Vectors) -> Iterator[float]:
    return (score(space, workload.parts(name)[1]).score for name in SETS)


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
    row("ASYM-ONLY", scores(lf.specialise(glove, constraints, attract_hypernyms=False)))
    row("FULL, D2", scores(full))
    for distance in ("d1", "d3"):
        space = lf.specialise(glove, constraints, distance=distance)
        row(f"FULL, {distance.upper()}", scores(space))

    heading("Presets")
    space = lf.specialise(glove, constraints, preset="balanced")
    row("balanced", scores(space))
    row("balanced, held-out parts", held_out(space))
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
