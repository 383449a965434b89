"""Recall at 10 of `index_vectors` in faiss, against the exact search, on the paper workload.

    python benchmarks/index_recall.py [--distance d1|d2|d3] [--flat-only] [--queries N]

It fails if a figure misses its target. Most of its time goes to building the HNSW graph.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial

import faiss
import numpy as np
import workload

import lear_fast as lf
from lear_fast.support.words import Word

K, LINKS, CANDIDATES = 10, 32, 300
BREADTHS = (64, 256, 1024)  # HNSW's efSearch; the targets hold at the last
FLAT = {"hypernyms": 0.99, "hyponyms": 0.99, "parents": 0.95, "most_similar": 0.99}
GRAPH = dict.fromkeys(FLAT, 0.93)


# For some words and a kind of search, the best words of each.
Search = Callable[[list[Word], str], list[list[Word]]]


def exact(space: lf.Vectors, words: list[Word], kind: str) -> list[list[Word]]:
    return [[word for word, _ in answer] for answer in getattr(space, kind)(words, K)]


def indexed(
    space: lf.Vectors, index: faiss.Index, words: list[Word], kind: str
) -> list[list[Word]]:
    found = index.search(space.index_queries(words, kind=kind), K + 1)[1]
    return [
        [space.words[row] for row in rows if row >= 0 and space.words[row] != word][:K]
        for word, rows in zip(words, found, strict=True)
    ]


def reranked(space: lf.Vectors, words: list[Word], kind: str) -> list[list[Word]]:
    """Rerank the exact nearest words by cosine, the best that an index of directions can do."""
    answers = []
    for word, nearest in zip(words, space.most_similar(words, CANDIDATES), strict=True):
        names = [word, *dict(nearest)]
        answers += exact(lf.Vectors(names, space[names], distance=space.distance), [word], kind)
    return answers


def report(space: lf.Vectors, trained: np.ndarray, count: int, flat_only: bool) -> list[str]:
    """Print the table, and return the targets that were missed."""
    random = np.random.default_rng(0)
    groups = {"trained words": trained, "any words": np.flatnonzero(space.matrix.any(axis=1))}
    asked = {
        name: [space.words[row] for row in random.choice(rows, count, replace=False)]
        for name, rows in groups.items()
    }
    truths = {(name, kind): exact(space, asked[name], kind) for name in asked for kind in FLAT}
    missed = []

    def line(title: str, search: Search, targets: dict[str, float] | None) -> None:
        for name, words in asked.items():
            recalls = {}
            for kind in FLAT:
                pairs = zip(search(words, kind), truths[name, kind], strict=True)
                recalls[kind] = np.mean([len({*found} & {*truth}) / K for found, truth in pairs])
                if targets and recalls[kind] < targets[kind]:
                    missed.append(f"{title}, {kind} of {name}: under {targets[kind]}")
            cells = " | ".join(f"{recall:.3f}" for recall in recalls.values())
            print(f"| {title} | {name} | {cells} |", flush=True)

    print(f"| Index | Queries | {' | '.join(FLAT)} |\n|---|---|{'--:|' * len(FLAT)}")
    line(f"{CANDIDATES} nearest by cosine, ranked again", partial(reranked, space), None)
    rows = space.index_vectors()
    graph = faiss.IndexHNSWFlat(rows.shape[1], LINKS, faiss.METRIC_INNER_PRODUCT)
    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    line("flat", partial(indexed, space, index), FLAT)
    del index
    if not flat_only:
        graph.add(rows)
        for breadth in BREADTHS:
            graph.hnsw.efSearch = breadth
            targets = GRAPH if breadth == BREADTHS[-1] else None
            line(f"HNSW, efSearch {breadth:,}", partial(indexed, space, graph), targets)
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--distance", default="d2")
    parser.add_argument("--flat-only", action="store_true")
    parser.add_argument("--queries", type=int, default=1000, help="to a line of the table")
    args = parser.parse_args()
    glove, constraints = workload.glove(), workload.constraints()
    space = lf.specialise(glove, constraints, preset="balanced", distance=args.distance)
    del glove
    # The words in no pair were only scaled to unit length.
    lengths = np.sqrt(np.einsum("nd,nd->n", space.matrix, space.matrix, dtype=np.float64))
    trained = np.flatnonzero((lengths > 0) & (abs(lengths - 1) > 1e-6))
    sys.exit("\n".join(report(space, trained, args.queries, args.flat_only)) or None)


if __name__ == "__main__":
    main()
