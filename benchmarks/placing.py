"""The accuracy of placing, matching and auditing, beside plain baselines and published systems.

    python benchmarks/placing.py [TABLE ...] [--side validation] [--encoder NAME] [--sets NAME ...]

prints the tables of docs/benchmarks.md, and fails if a target is missed. It needs the sets of
placing_sets.py. The first run encodes them, which takes most of its time.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence

import numpy as np
import placing_sets as sets
from baselines import placing as plain
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf
from lear_fast.placement.report import Accuracy

# TEMP and TacoPrompt: the predictions published with FoodTaxo, scored on these test questions.
PUBLISHED = {"Food": (0.585, 0.675), "MeSH": (0.378, 0.475), "Verb": (0.221, 0.333)}
AT_LEAST = {
    "place, top 1": {"Food": 0.62, "MeSH": 0.57, "Verb": 0.29, "Google": 0.54, "HPO": 0.64},
    "place, top 10": {"MeSH": 0.88, "Google": 0.85, "HPO": 0.87},
    "place, joint top 1": {"Food": 0.62, "MeSH": 0.57, "Verb": 0.29, "Google": 0.54, "HPO": 0.64},
    "match, top 1": {"HPO": 0.58},
    "audit, found": {"Food": 65},
}
# Plain `place` allows for more parents that are leaves than these questions have.
AT_MOST = {"place, gap": dict.fromkeys(sets.MAIN, 0.1)}
PLANTED = 100

Row = dict[str, float | None]
Rows = Iterator[tuple[str, Row]]
Answers = list[list[lf.Suggestion]]


def place(encode: CachedEncoder, side: str, names: Sequence[str]) -> Rows:
    for name in names:
        tree, asked = sets.placing(name, side)
        placer, found = answer(tree, asked, encode)
        report = placer.report.place_defined or placer.report.place
        guesses = plain.parents(tree, asked, encode)
        row: Row = {method: share_right(asked, ids) for method, ids in guesses.items()}
        if side == "test" and name in PUBLISHED:
            row |= zip(("TEMP", "TacoPrompt"), PUBLISHED[name], strict=True)
        row |= scores(asked, found) | sure(asked, found, report)
        texts, definitions = [c.label for c in asked], [c.definition for c in asked]
        ids = [c.id for c in asked]
        found = placer.place(texts, k=10, definitions=definitions, jointly=True, ids=ids)
        row |= {f"joint {key}": scores(asked, found)[key] for key in ("top 1", "top 10", "gap")}
        yield name, {"questions": len(asked)} | row


def match(encode: CachedEncoder, side: str, names: Sequence[str]) -> Rows:
    tasks = {name: sets.matching(name, side) for name in ("HPO", "Cancer") if name in names}
    if "Cancer" in names:
        tasks["Cancer, no synonyms"] = tasks["Cancer"]._replace(
            tree=sets.bare(tasks["Cancer"].tree)
        )
    if "IAB" in names:
        tree = sets.shortened(sets.whole("IAB"))
        asked = [lf.Concept(c.id, full, [c.id]) for c in tree.values() for full in c.synonyms]
        tasks["IAB, short labels"] = sets.Task(sets.bare(tree), asked)
    for name, (tree, asked) in tasks.items():
        texts, placer = [c.label for c in asked], lf.Placer(encode, progress=False).fit(tree)
        found = placer.match(texts, k=10)
        nearest = share_right(asked, plain.nearest_name(tree, texts, encode))
        row = {"questions": len(asked), "nearest name": nearest} | scores(asked, found)
        yield name, row | sure(asked, found, placer.report.match)


def audit(encode: CachedEncoder, side: str, names: Sequence[str]) -> Rows:
    """Of the planted errors, how many are among as many first doubts. The mean of three draws."""
    for name in (name for name in ("Food", "Google") if name in names):
        counts = []
        for seed in range(3):
            rng = np.random.default_rng([seed, side == "test"])
            tree, planted = sets.spoiled(name, PLANTED, rng)
            doubts = lf.Placer(encode, progress=False).fit(tree).audit()
            orders = plain.farthest_edges(tree, encode), [(d.id, d.parent) for d in doubts]
            counts.append([len(planted.intersection(order[:PLANTED])) for order in orders])
        cosine, found = np.mean(counts, axis=0)
        yield name, {"leaves' edges": len(doubts), "cosine": cosine, "found": found}


def small(encode: CachedEncoder, side: str, names: Sequence[str]) -> Rows:
    """Many taxonomies of about 20 or 100 concepts, cut from those that no preset has seen."""
    for name in (name for name in sets.UNSEEN if name in names):
        whole, rng = sets.whole(name), np.random.default_rng(int(side == "test"))
        tips = sets.leaves(whole)
        for size, count in ((20, 60), (100, 12)):
            questions, found, guesses = [], [], []
            for _ in range(count):
                sample = sets.sample(whole, tips, size, rng)
                tree, asked = sets.hide(sample, size // 8, rng)
                questions += asked
                found += answer(tree, asked, encode)[1]
                guesses.append(plain.parents(tree, asked, encode))
            pooled = {method: [id for g in guesses for id in g[method]] for method in guesses[0]}
            row = {method: share_right(questions, ids) for method, ids in pooled.items()}
            yield f"{name}, {size}", {"questions": len(questions)} | row | scores(questions, found)


def answer(
    tree: lf.Taxonomy, asked: list[lf.Concept], encode: CachedEncoder
) -> tuple[lf.Placer, Answers]:
    placer = lf.Placer(encode, threads=1 if len(tree) < 1000 else None, progress=False).fit(tree)
    texts, definitions = [c.label for c in asked], [c.definition for c in asked]
    return placer, placer.place(texts, k=10, definitions=definitions)


def share_right(asked: list[lf.Concept], ids: list[str]) -> float:
    return float(np.mean([id in c.parents for c, id in zip(asked, ids, strict=True)]))


def firsts(asked: list[lf.Concept], found: Answers) -> tuple[np.ndarray, np.ndarray]:
    """The first answers' probabilities, and whether each was right."""
    pairs = zip(asked, found, strict=True)
    return tuple(np.array([(f[0].probability, f[0].id in c.parents) for c, f in pairs]).T)


def scores(asked: list[lf.Concept], found: Answers) -> Row:
    """`chance gap` is the gap that true probabilities would show, with so few questions."""
    chances, right = firsts(asked, found)
    groups = np.array_split(np.argsort(chances, kind="stable"), 5)

    def gap(right: np.ndarray) -> float:
        return float(np.mean([abs(chances[rows].mean() - right[rows].mean()) for rows in groups]))

    draws = np.random.default_rng(0).random((1000, len(chances))) < chances
    among = [any(s.id in c.parents for s in f) for c, f in zip(asked, found, strict=True)]
    return {
        "top 1": right.mean(),
        "top 10": np.mean(among),
        "gap": gap(right),
        "chance gap": np.mean(list(map(gap, draws))),
    }


def sure(asked: list[lf.Concept], found: Answers, report: Accuracy) -> Row:
    """What the report foretold, and how the answers above its 90% threshold fared."""
    chances, right = firsts(asked, found)
    taken = chances >= (report.threshold or np.inf)
    return {
        "report": report.top1,
        "sure": taken.mean(),
        "right": right[taken].mean() if taken.any() else None,
    }


def show(title: str, rows: dict[str, Row]) -> None:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(_cell(row.get(c)) for c in columns)} |", flush=True)


def _cell(value: float | None) -> str:
    if value is None or isinstance(value, int):
        return "" if value is None else f"{value:,}"
    return f"{value:.3f}".removeprefix("0") if abs(value) < 10 else f"{value:.1f}"


def missed(tables: dict[str, dict[str, Row]]) -> Iterator[str]:
    for targets, sign, word in ((AT_LEAST, 1, "least"), (AT_MOST, -1, "most")):
        for measure, bounds in targets.items():
            table, column = measure.split(", ")
            for name, row in tables.get(table, {}).items():
                if name in bounds and sign * row[column] < sign * bounds[name]:
                    yield f"{name}, {measure}: {row[column]:.3f}, not at {word} {bounds[name]}"


def main() -> None:
    makers = {maker.__name__: maker for maker in (place, match, audit, small)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(makers))
    parser.add_argument("--side", choices=("test", "validation"), default="test")
    parser.add_argument("--encoder", default=MINILM, help="a model, or several joined by +")
    parser.add_argument("--sets", nargs="+", default=sets.MAIN + sets.UNSEEN, metavar="NAME")
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER", help="for the encodings")
    args = parser.parse_args()
    sets.expect_warnings()
    encode, tables = CachedEncoder(args.encoder, args.cache), {}
    for title in args.tables or makers:
        tables[title] = dict(makers[title](encode, args.side, args.sets))
        show(title, tables[title])
    if (args.side, args.encoder) == ("test", MINILM) and (misses := list(missed(tables))):
        sys.exit("\nMissed:\n" + "\n".join(misses))


if __name__ == "__main__":
    main()
