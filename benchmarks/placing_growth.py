"""The accuracy of placing terms that people really added to two taxonomies.

    python benchmarks/placing_growth.py [--side validation] [--cache FOLDER]

It needs, in $LEAR_FAST_DATA, Google's taxonomy as placing_sets.py does, and these tables in `real`:

- shopify-added.tsv.gz: categories that Shopify added under those of Google's product taxonomy.
- cancer-2021.tsv.gz and cancer-added-by-2026.tsv.gz: the Disease Ontology's cancer subset, and the
  terms added since, with their definitions. They are for testing only.

A table of additions has the columns new_id, term and parents (joined by "|"), and optionally
definition and split. An answer is correct if it is a direct parent, which may be another addition.
"""

import argparse
import csv
import gzip
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import placing_sets as sets
from baselines import placing as plain
from placing import Row, Rows, scores, share_right, show
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf
from lear_fast.placement.placer import placements

REAL = sets.FOLDER.parent / "real"
BATCH = 490  # validation terms are placed in calls of about the test's size


class Growth(NamedTuple):
    tree: lf.Taxonomy
    calls: list[list[lf.Concept]]


def additions(name: str, side: str) -> list[lf.Concept]:
    with gzip.open(REAL / f"{name}.tsv.gz", "rt", encoding="utf-8", newline="") as file:
        return [
            lf.Concept(r["new_id"], r["term"], r["parents"].split("|"), (), r.get("definition", ""))
            for r in csv.DictReader(file, delimiter="\t")
            if r.get("split", "test") == side
        ]


def in_calls(terms: list[lf.Concept]) -> list[list[lf.Concept]]:
    """Split terms at random, keeping together those that are under one existing concept."""
    parents = {term.id: term.parents[0] for term in terms}

    def anchor(id: str) -> str:
        return anchor(parents[id]) if id in parents else id

    anchors, groups = np.unique([anchor(term.id) for term in terms], return_inverse=True)
    n_calls = round(len(terms) / BATCH)
    calls = (np.random.default_rng(0).permutation(len(anchors)) % n_calls)[groups]
    return [[terms[row] for row in np.flatnonzero(calls == call)] for call in range(n_calls)]


def growths(side: str) -> Iterator[tuple[str, Growth]]:
    terms = additions("shopify-added", side)
    yield "Shopify", Growth(sets.whole("Google"), [terms] if side == "test" else in_calls(terms))
    if side == "test":
        tree = lf.Taxonomy.load(REAL / "cancer-2021.tsv.gz")
        yield "Cancer", Growth(tree, [additions("cancer-added-by-2026", side)])


def evaluate(placer: lf.Placer, calls: list[list[lf.Concept]], jointly: bool) -> Row:
    """Return the scores, the top-1 that the calls predicted for themselves, and their warnings."""
    found, expected = [], []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for terms in calls:
            result = placements(
                placer,
                [term.label for term in terms],
                k=10,
                definitions=[term.definition for term in terms],
                jointly=jointly,
                ids=[term.id for term in terms],
            )
            found += result.suggestions
            expected.append(result.accuracy.top1)
    return scores([term for terms in calls for term in terms], found) | {
        "mean probability": np.mean([answers[0].probability for answers in found]),
        "estimated top 1": np.average(expected, weights=list(map(len, calls))),
        "warnings": sum("jointly" in str(warning.message) for warning in caught),
    }


def table(encode: CachedEncoder, side: str) -> Rows:
    for name, (tree, calls) in growths(side):
        terms = [term for call in calls for term in call]
        guesses = {"nearest name": plain.nearest_name(tree, [t.label for t in terms], encode)}
        for method, ids in (guesses | plain.parents(tree, terms, encode)).items():
            yield f"{name}, {method}", {"questions": len(terms), "top 1": share_right(terms, ids)}
        placer = lf.Placer(encode, progress=False).fit(tree)
        report = placer.report.place_defined or placer.report.place
        yield f"{name}, report", {"questions": report.questions, "top 1": report.top1}
        for title, jointly in (("place", False), ("place jointly", True)):
            yield f"{name}, {title}", {"questions": len(terms)} | evaluate(placer, calls, jointly)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--side", choices=("test", "validation"), default="test")
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER", help="for the encodings")
    args = parser.parse_args()
    sets.expect_warnings()
    show("real additions", dict(table(CachedEncoder(MINILM, args.cache), args.side)))


if __name__ == "__main__":
    main()
