"""HierarchyEncoder on WordNet's nouns, in the mixed-hop task of He et al. (2024).

    python benchmarks/hierarchy_wordnet.py [--seed 0]

The model trains on 90% of the direct edges. Validation and test each get 5% of the direct edges
and 5% of the indirect pairs. Each such pair has ten negatives with the same child: random
non-ancestors or, for "hard", its siblings filled up with random ones. Thresholds and the weight
of the length term are chosen on validation.

Every method here knows a concept by its id and uses the closure of the training edges, whereas
HiT, the model of that paper, sees only names and direct edges.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import workload
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf
from lear_fast.hierarchy.metrics import best_threshold, f1_score
from lear_fast.numerics.graphs import adjacency, pack_pairs, transitive_closure, unpack_pairs
from lear_fast.numerics.rows import directions_and_lengths

NEGATIVES = 10
LENGTH_WEIGHTS = (0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5)


class Pairs(NamedTuple):
    rows: np.ndarray  # (child, candidate)
    truth: np.ndarray


def nouns() -> tuple[list[str], np.ndarray]:
    """Return the first lemma of each noun synset on a hypernym edge, and those edges."""
    labels, edges = {}, []
    for line in (workload.WORDNET / "data.noun").read_text("latin-1").splitlines():
        if not line.startswith(" "):
            fields = line.partition("|")[0].split()
            labels[fields[0]] = fields[4].replace("_", " ")
            edges += [(fields[0], fields[i + 1]) for i, mark in enumerate(fields) if mark == "@"]
    ids, rows = np.unique(edges, return_inverse=True)
    return [labels[id] for id in ids], rows.reshape(-1, 2).astype(np.int32)


def taxonomy(labels: list[str], edges: np.ndarray) -> lf.Taxonomy:
    parents = [[] for _ in labels]
    for child, parent in edges.tolist():
        parents[child].append(str(parent))
    return lf.Taxonomy(lf.Concept(str(i), label, parents[i]) for i, label in enumerate(labels))


def split(edges: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, dict[str, list[Pairs]]]:
    """Return the training edges, and the validation and test pairs for each kind of negative."""
    random = np.random.default_rng(seed)
    closure = np.sort(pack_pairs(transitive_closure(edges, count)))
    indirect = random.permutation(unpack_pairs(closure[~np.isin(closure, pack_pairs(edges))]))
    shuffled = random.permutation(edges)
    direct_parts, indirect_parts = np.array_split(shuffled, 20), np.array_split(indirect, 20)
    siblings = _siblings(edges, count)
    tasks = {"random": [], "hard": []}
    for part in (0, 1):
        true = np.concatenate([direct_parts[part], indirect_parts[part]])
        children = np.repeat(true[:, 0], NEGATIVES)
        for kind, sides in tasks.items():
            false = np.column_stack([children, random.integers(count, size=len(children))])
            if kind == "hard":
                for start, child in enumerate(true[:, 0]):
                    chosen = random.permutation(siblings(child))[:NEGATIVES]
                    false[start * NEGATIVES :][: len(chosen), 1] = chosen
            while (wrong := np.isin(pack_pairs(false), closure) | (children == false[:, 1])).any():
                false[wrong, 1] = random.integers(count, size=wrong.sum())
            rows = np.concatenate([true, false])
            sides.append(Pairs(rows, np.arange(len(rows)) < len(true)))
    return np.concatenate(direct_parts[2:]), tasks


def _siblings(edges: np.ndarray, count: int) -> Callable[[int], np.ndarray]:
    from scipy.sparse import csr_matrix

    starts, parents = adjacency(edges[np.argsort(edges[:, 0], kind="stable")], count)
    up = csr_matrix((np.ones(len(parents)), parents, starts), (count, count))
    shared = up @ up.T

    def siblings(row: int) -> np.ndarray:
        found = shared.indices[shared.indptr[row] : shared.indptr[row + 1]]
        return found[found != row]

    return siblings


def tuned_f1(scorings: Iterable[list[np.ndarray]], sides: list[Pairs]) -> float:
    """Return the test F1 of the scoring and threshold that are best on validation."""
    results = []
    for scores in scorings:
        threshold = best_threshold(scores[0], sides[0].truth)
        results.append(
            [f1_score(s >= threshold, p.truth) for s, p in zip(scores, sides, strict=True)]
        )
    return max(results, key=lambda result: result[0])[1]


def vectors_f1(matrix: np.ndarray, sides: list[Pairs]) -> float:
    units, lengths = directions_and_lengths(matrix)
    terms = []
    for side in sides:
        blocks = np.array_split(side.rows, 100)
        cosines = [np.einsum("ij,ij->i", units[b[:, 0]], units[b[:, 1]]) for b in blocks]
        specific, general = lengths[side.rows.T]
        terms.append((np.concatenate(cosines), (general - specific) / (general + specific)))
    return tuned_f1(([c + weight * d for c, d in terms] for weight in LENGTH_WEIGHTS), sides)


def lookup_f1(edges: np.ndarray, count: int, sides: list[Pairs]) -> float:
    """Look up the closure of the training edges, and then rank by the number of descendants."""
    closure = transitive_closure(edges, count)
    descendants = np.bincount(closure[:, 1], minlength=count)
    scores = [
        count * np.isin(pack_pairs(side.rows), pack_pairs(closure)) + descendants[side.rows[:, 1]]
        for side in sides
    ]
    return tuned_f1([scores], sides)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the split (default: 0)")
    args = parser.parse_args()
    labels, edges = nouns()
    training, tasks = split(edges, len(labels), args.seed)
    started = time.perf_counter()
    model = lf.HierarchyEncoder(CachedEncoder(MINILM, FOLDER)).fit(taxonomy(labels, training))
    print(f"{len(labels):,} concepts, fitted in {time.perf_counter() - started:.0f} s")
    for kind, sides in tasks.items():
        ours = vectors_f1(model.vectors_.matrix, sides)
        print(f"{kind:7} F1 {ours:.3f}, look-up {lookup_f1(training, len(labels), sides):.3f}")


if __name__ == "__main__":
    main()
