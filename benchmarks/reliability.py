"""The calibration of `Specialiser.probability` on WBLESS, and its answers for outsiders.

    python benchmarks/reliability.py [VECTORS] [--only PART ...]

The part "outsiders" does not use VECTORS. It encodes the labels of WordNet's branches with MiniLM.
"""

import numpy as np
import text_cache
import workload
from table_tools import parse_arguments, print_row

import lear_fast as lf
from lear_fast.evaluation import datasets

GROUPS = 5
# The constants were chosen on other branches: disease, vehicle, bird and beverage.
BRANCHES = ("mammal", "tree", "garment", "drug")


def print_calibration(name: str, predicted: np.ndarray, true: np.ndarray) -> None:
    groups = np.array_split(np.argsort(predicted, kind="stable"), GROUPS)
    cells = [f"{predicted[group].mean():.2f}, {true[group].mean():.2f}" for group in groups]
    error = np.mean([abs(predicted[group].mean() - true[group].mean()) for group in groups])
    print_row([name, *cells, f"{error:.3f}", f"{((predicted > 0.5) == true).mean():.3f}"])


def wbless(vectors: lf.Vectors, constraints: lf.Constraints) -> None:
    data = datasets.load("wbless", workload.FOLDER)
    covered = [a in vectors and b in vectors for a, b in data.pairs]
    specific, general = np.array(data.pairs)[covered].T.tolist()
    true = data.gold[covered] > 0
    print(f"{len(true):,} pairs. Each group has its mean probability, and its share of true pairs.")
    print_row(["", *map(str, range(1, GROUPS + 1)), "calibration error", "accuracy"])
    disjoint = constraints.without(workload.held_out_words())
    for name, preset, pairs in (
        ("the defaults", "paper", constraints),
        ("refined", "refined", constraints),
        ("refined, disjoint", "refined", disjoint),
    ):
        model = lf.Specialiser(preset=preset).fit(vectors, pairs)
        print_calibration(name, model.probability(specific, general), true)
    scores = model.vectors_.entailment(*(model.transform(vectors[w]) for w in (specific, general)))
    print_calibration("the same, entailment + 1, clipped", np.clip(scores + 1, 0, 1), true)


def outsiders(_: lf.Vectors, constraints: lf.Constraints) -> None:
    """Fit one branch, and ask whether its held-out words, and other branches', are under it."""
    encode = text_cache.CachedEncoder(text_cache.MINILM, text_cache.FOLDER)
    pairs = [(a.replace("_", " "), b.replace("_", " ")) for a, b in constraints.hypernyms]
    under = {root: {a for a, b in pairs if b == root} - {root} for root in BRANCHES}
    random = np.random.RandomState(0)
    print("Mean probability of being a kind of the root, and the share above 0.5.")
    print_row(["branch", "preset", "held-out words", "other branches' words"])
    for root, members in under.items():
        new = random.choice(sorted(members), len(members) // 10, replace=False).tolist()
        known = (members | {root}) - set(new)
        others = random.choice(sorted(set().union(*under.values()) - members), 300).tolist()
        vectors = lf.Vectors(sorted(known), encode(sorted(known)))
        inside = {"hypernyms": [pair for pair in pairs if known.issuperset(pair)]}
        for preset in ("paper", "refined"):
            model = lf.Specialiser(preset=preset).fit(vectors, inside)
            found = (model.probability(model.transform(encode(x)), root) for x in (new, others))
            print_row([root, preset, *(f"{p.mean():.2f}, {(p > 0.5).mean():.2f}" for p in found)])


def main() -> None:
    parts = {part.__name__: part for part in (wbless, outsiders)}
    vectors, chosen = parse_arguments(__doc__, parts)
    constraints = workload.constraints()
    for name in chosen:
        parts[name](vectors, constraints)


if __name__ == "__main__":
    main()
