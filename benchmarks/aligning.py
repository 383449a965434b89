"""The accuracy of `Placer.align`, beside cosine baselines.

    python benchmarks/aligning.py [development] [shopify] [anatomy] [--cache FOLDER]

Settings were chosen on "development". The other two parts are for testing only.
"""

import argparse
from collections.abc import Iterable
from typing import Any

import aligning_sets as sets
import numpy as np
from placing_sets import expect_warnings
from table_tools import print_row
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf

Answers = dict[str, list[lf.Suggestion]]
Scored = list[tuple[str, str, float]]  # a source, a target and a score


def calibration_gap(probabilities: Iterable[float], correct: Iterable[bool]) -> float:
    """Return the expected calibration error, over ten bins of equal width."""
    probabilities, correct = np.array(list(probabilities)), np.array(list(correct))
    bins = np.minimum(probabilities * 10, 9).astype(int)
    return np.abs(np.bincount(bins, probabilities - correct)).sum() / len(bins)


def nearest(source: lf.Taxonomy, target: lf.Taxonomy, encoder: Any, kind: str) -> Scored:
    """Return each source's five nearest texts, by the cosine of "labels", "names" or "paths"."""

    def texts(tree: lf.Taxonomy, id: str) -> list[str]:
        if kind == "paths":
            return [" > ".join(tree.path(id))]
        others = [*tree[id].synonyms, *tree.related_names(id)] if kind == "names" else []
        return [tree[id].label, *others]

    own, other = ([(id, t) for id in tree for t in texts(tree, id)] for tree in (source, target))
    cosines = encoder([text for _, text in own]) @ encoder([text for _, text in other]).T
    best = np.argpartition(-cosines, 5, axis=1)[:, :5]
    found = [(own[i][0], other[j][0], cosines[i, j]) for i, row in enumerate(best) for j in row]
    return sorted(found, key=lambda triple: -triple[2])


def one_to_one(scored: Scored) -> Scored:
    sources, targets, kept = set(), set(), []
    for source, target, score in scored:
        if source not in sources and target not in targets:
            sources.add(source)
            targets.add(target)
            kept.append((source, target, score))
    return kept


def exact_matches(found: Answers) -> Scored:
    pairs = ((id, s) for id, some in found.items() for s in some)
    return [(id, s.id, s.probability) for id, s in pairs if s.relation == "exact"]


def print_ranking(name: str, task: sets.Task, found: Answers, baselines: dict[str, Scored]) -> None:
    """Score each source's first suggestion. An empty list is right if there is no counterpart."""
    first = [(found[id][0], known) for id, known in task.answers.items() if found[id]]
    correct = [suggestion.id in known for suggestion, known in first]
    empty = sum(not found[id] and not known for id, known in task.answers.items())
    relation = np.mean([s.relation == known[s.id] for s, known in first if s.id in known])
    gap = calibration_gap((suggestion.probability for suggestion, _ in first), correct)
    cells = [f"top-1 {(sum(correct) + empty) / len(task.answers):.3f}", f"relation {relation:.3f}"]
    cells.append(f"calibration gap {gap:.3f}")
    for kind, scored in baselines.items():
        best = {source: target for source, target, _ in reversed(scored)}
        share = np.mean([best[id] in known for id, known in task.answers.items()])
        cells.append(f"cosine of {kind} {share:.3f}")
    print_row([name, *cells])


def print_f1(name: str, gold: set, found: Answers, baselines: dict[str, Scored]) -> None:
    """Score the exact matches at probability .5. Each baseline gets its best threshold."""
    scored = exact_matches(found)
    hits = [(source, target) in gold for source, target, p in scored if p >= 0.5]
    gap = calibration_gap((p for *_, p in scored if p >= 0.5), hits)
    cells = [f"F1 {2 * sum(hits) / (len(hits) + len(gold)):.3f}", f"precision {np.mean(hits):.3f}"]
    cells += [f"recall {sum(hits) / len(gold):.3f}", f"calibration gap {gap:.3f}"]
    for kind, pairs in baselines.items():
        right = np.cumsum([pair[:2] in gold for pair in one_to_one(pairs)])
        best = (2 * right / (np.arange(len(right)) + 1 + len(gold))).max()
        cells.append(f"cosine of {kind} {best:.3f}")
    print_row([name, *cells])


def shopify(encoder: Any, side: str = "test") -> None:
    task = sets.shopify(side)
    asked = lf.Taxonomy(lf.Concept(id, " > ".join(task.source.path(id))) for id in task.answers)
    baselines = {"labels": nearest(task.source, task.target, encoder, "labels")}
    if side == "test":
        baselines["paths"] = nearest(asked, task.target, encoder, "paths")
    placer = lf.Placer(encoder, progress=False).fit(task.target)
    print_ranking(f"Shopify, {side}", task, placer.align(task.source), baselines)
    if side == "test":
        known = list(sets.shopify("validation").answers.items())[::10]
        pairs = [(id, *pair) for id, answers in known for pair in answers.items()]
        found = placer.align(task.source, examples=pairs)
        print_ranking(f"  with {len(pairs):,} known pairs", task, found, {})


def anatomy(encoder: Any) -> None:
    gold = {(row["source"], row["target"]) for row in sets.rows("anatomy-gold")}
    for suffix in ("tsv", "owl"):
        source, target = sets.anatomy(suffix)
        found = lf.Placer(encoder, progress=False).fit(target).align(source, one_to_one=True)
        baselines = {kind: nearest(source, target, encoder, kind) for kind in ("labels", "names")}
        ids = [{id.rpartition("#")[2]: id for id in tree} for tree in (source, target)]
        print_f1(f"anatomy, {suffix}", {(ids[0][s], ids[1][t]) for s, t in gold}, found, baselines)


def development(encoder: Any) -> None:
    shopify(encoder, "validation")
    task = sets.cancers()
    found = lf.Placer(encoder, progress=False).fit(task.target).align(task.source)
    baselines = {kind: nearest(*task[:2], encoder, kind) for kind in ("labels", "names")}
    print_ranking("cancers to HPO", task, found, baselines)


def main() -> None:
    parts = {part.__name__: part for part in (development, shopify, anatomy)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER")
    parser.add_argument("parts", nargs="*", default=list(parts))
    args = parser.parse_args()
    expect_warnings()
    for name in args.parts:
        parts[name](CachedEncoder(MINILM, args.cache))


if __name__ == "__main__":
    main()
