"""Recall at 10 of `index_vectors` in faiss, against the exact search, on the paper workload.

    python benchmarks/index_recall.py [--distance d1|d2|d3] [--flat-only]

It fails if a figure misses its target. Most of its time goes to building the HNSW graph.
"""

import argparse
import sys

import faiss
import numpy as np
import workload

import lear_fast as lf

K, QUERIES, LINKS = 10, 1000, 32
BREADTHS = (64, 256, 1024)  # HNSW's efSearch; the targets hold at the last
FLAT = {"hypernyms": 0.99, "hyponyms": 0.99, "parents": 0.95, "most_similar": 0.99}
GRAPH = dict.fromkeys(FLAT, 0.93)


def report(space: lf.Vectors, trained: np.ndarray, flat_only: bool) -> list[str]:
    """Prints the table, and gives the targets that were missed."""
    random = np.random.default_rng(0)
    groups = {"trained words": trained, "any words": np.flatnonzero(space.matrix.any(axis=1))}
    asked = {name: random.choice(rows, QUERIES, replace=False) for name, rows in groups.items()}
    words = {name: [space.words[row] for row in rows] for name, rows in asked.items()}
    exact = {(name, kind): getattr(space, kind)(words[name], K) for name in asked for kind in FLAT}
    missed = []

    def line(title: str, index: faiss.Index, targets: dict[str, float] | None) -> None:
        for name, rows in asked.items():
            recalls = {}
            for kind in FLAT:
                found = index.search(space.index_queries(words[name], kind=kind), K + 1)[1]
                hits = 0
                for own, answer, truth in zip(rows, found, exact[name, kind], strict=True):
                    others = answer[(answer != own) & (answer >= 0)][:K]
                    hits += len({space.words[row] for row in others} & dict(truth).keys())
                recalls[kind] = hits / (K * QUERIES)
                if targets and recalls[kind] < targets[kind]:
                    missed.append(f"{title}, {kind} of {name}: under {targets[kind]}")
            cells = " | ".join(f"{recall:.3f}" for recall in recalls.values())
            print(f"| {title} | {name} | {cells} |", flush=True)

    print(f"| Index | Queries | {' | '.join(FLAT)} |\n|---|---|{'--:|' * len(FLAT)}")
    rows = space.index_vectors()
    graph = faiss.IndexHNSWFlat(rows.shape[1], LINKS, faiss.METRIC_INNER_PRODUCT)
    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    line("flat", index, FLAT)
    del index
    if not flat_only:
        graph.add(rows)
        for graph.hnsw.efSearch in BREADTHS:
            breadth = graph.hnsw.efSearch
            line(f"HNSW, efSearch {breadth:,}", graph, GRAPH if breadth == BREADTHS[-1] else None)
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--distance", default="d2")
    parser.add_argument("--flat-only", action="store_true")
    args = parser.parse_args()
    glove, constraints = workload.glove(), workload.constraints()
    space = lf.specialise(glove, constraints, preset="balanced", distance=args.distance)
    del glove
    # The words in no pair were only scaled to unit length.
    lengths = np.sqrt(np.einsum("nd,nd->n", space.matrix, space.matrix, dtype=np.float64))
    trained = np.flatnonzero((lengths > 0) & (abs(lengths - 1) > 1e-6))
    sys.exit("\n".join(report(space, trained, args.flat_only)) or None)


if __name__ == "__main__":
    main()
