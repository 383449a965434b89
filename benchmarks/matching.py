"""The accuracy of `match` on real texts, and how well it tells texts that are off topic.

    python benchmarks/matching.py [--side validation] [--encoder NAME] [--cache FOLDER]

It needs the sets of matching_sets.py and placing_sets.py, and fails if a target is missed. The
examples are validation texts. With `--side validation`, the questions are other validation texts,
which the presets have seen. placing.py has the table for held-out synonyms.
"""

import argparse
import sys
from collections.abc import Iterator

import matching_sets as texts
import numpy as np
import placing_sets as sets
from matching_sets import Pairs
from placing import Row, scores, show, sure
from sklearn.metrics import roc_auc_score
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf

SETS = {"Vacancies": (texts.vacancies, (0, 200, 4000)), "Shopify": (texts.shopify, (0, 200, 4000))}
# The least top-1, the greatest gap, and the greatest error of the report.
TARGETS = {"Vacancies, 0": (0.28, 0.1, 1), "Vacancies, 4,000": (0.46, 0.05, 0.04)}


def off_topic(name: str) -> dict[str, list[str]]:
    """Return texts from other fields. No preset has seen those of the first two kinds."""
    other = texts.shopify if name == "Vacancies" else texts.vacancies
    return {
        "diseases": [concept.label for concept in sets.whole("Cancer").values()][:500],
        "prose": [concept.definition for concept in sets.placing("Verb", "test").questions][:500],
        "each other": [text for text, _ in other("test").texts][:500],
    }


def nearest(names: Pairs, asked: list[str], encode: CachedEncoder) -> tuple[list[str], np.ndarray]:
    """Return the concept of each text's nearest name, and the cosine to that name."""
    cosines = encode(asked) @ encode([name for name, _ in names]).T
    return [names[row][1] for row in cosines.argmax(axis=1)], cosines.max(axis=1)


def evaluate(name: str, side: str, encode: CachedEncoder) -> Iterator[tuple[str, Row, Row]]:
    """Yield the accuracy and the off-topic scores with each number of examples."""
    load, counts = SETS[name]
    (tree, pool), others = load("validation"), off_topic(name)
    pool = [pool[row] for row in np.random.default_rng(0).permutation(len(pool))]
    pairs, pool = (load(side).texts, pool) if side == "test" else (pool[:1000], pool[1000:])
    asked = [lf.Concept(str(row), text, [id]) for row, (text, id) in enumerate(pairs)]
    queries = [text for text, _ in pairs] + [text for some in others.values() for text in some]
    kinds = np.repeat(["", *others], [len(pairs), *map(len, others.values())])
    names = [(text, c.id) for c in tree.values() for text in (c.label, *c.synonyms)]
    for examples in (pool[:count] for count in counts):
        placer = lf.Placer(encode, progress=False).fit(tree, examples=examples)
        found = placer.match(queries, k=10)
        guesses, cosines = nearest(names + examples, queries, encode)
        row = {"questions": len(asked), "nearest name": _top1(pairs, guesses)}
        row |= scores(asked, found[: len(asked)])
        row["report"] = sure(asked, found[: len(asked)], placer.report.match)["report"]
        leaves = placer.match(queries[: len(asked)], k=1, leaves_only=True)
        row["leaves only"] = _top1(pairs, [first.id for (first,) in leaves])
        signals = {"cosine": cosines, "match": np.array([f[0].probability for f in found])}
        separation = {
            f"{kind}: {method}": roc_auc_score(kinds[rows] == "", values[rows])
            for kind, rows in ((kind, np.isin(kinds, ["", kind])) for kind in others)
            for method, values in signals.items()
        }
        yield f"{name}, {len(examples):,}", row, separation


def _top1(pairs: Pairs, guesses: list[str]) -> float:
    return float(np.mean([id == guess for (_, id), guess in zip(pairs, guesses, strict=False)]))


def missed(rows: dict[str, Row]) -> Iterator[str]:
    for name, (top1, gap, error) in TARGETS.items():
        row = rows[name]
        if row["top 1"] < top1 or row["gap"] > gap or abs(row["report"] - row["top 1"]) > error:
            yield f"{name}: wanted top-1 {top1}, gap {gap} and the report within {error}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--side", choices=("test", "validation"), default="test")
    parser.add_argument("--encoder", default=MINILM, help="a model, or several joined by +")
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER", help="for the encodings")
    args = parser.parse_args()
    sets.expect_warnings()
    encode = CachedEncoder(args.encoder, args.cache)
    results = [result for name in SETS for result in evaluate(name, args.side, encode)]
    accuracy = {title: row for title, row, _ in results}
    show("Texts, examples", accuracy)
    show("Off-topic AUC", {title: row for title, _, row in results})
    if (args.side, args.encoder) == ("test", MINILM) and (misses := list(missed(accuracy))):
        sys.exit("\nMissed:\n" + "\n".join(misses))


if __name__ == "__main__":
    main()
