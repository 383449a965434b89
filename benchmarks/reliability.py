"""`Specialiser.probability` on WBLESS, as in docs/results.md: python benchmarks/reliability.py"""

import numpy as np
import workload

import lear_fast as lf
from lear_fast.evaluation import datasets

GROUPS = 5


def show(name: str, said: np.ndarray, true: np.ndarray) -> None:
    groups = np.array_split(np.argsort(said, kind="stable"), GROUPS)
    cells = [f"{said[group].mean():.2f}, {true[group].mean():.2f}" for group in groups]
    gap = np.mean([abs(said[group].mean() - true[group].mean()) for group in groups])
    accuracy = ((said > 0.5) == true).mean()
    print(f"| {name} | {' | '.join(cells)} | {gap:.3f} | {accuracy:.3f} |", flush=True)


def main() -> None:
    constraints, wbless = workload.constraints(), datasets.load("wbless", workload.FOLDER)
    glove = workload.glove()
    covered = [a in glove and b in glove for a, b in wbless.pairs]
    specific, general = np.array(wbless.pairs)[covered].T.tolist()
    true = wbless.gold[covered] > 0
    print(f"{len(true):,} pairs. Each group has its mean probability, and its share of true pairs")
    for name, options, pairs in (
        ("the defaults", {}, constraints),
        ("refined", {"preset": "refined"}, constraints),
        (
            "refined, disjoint",
            {"preset": "refined"},
            constraints.without(workload.held_out_words()),
        ),
    ):
        model = lf.Specialiser(**options).fit(glove, pairs)
        show(name, model.probability(specific, general), true)
    scores = model.vectors_.entailment(
        model.transform(glove[specific]), model.transform(glove[general])
    )
    show("the same, entailment + 1, clipped", np.clip(scores + 1, 0, 1), true)


if __name__ == "__main__":
    main()
