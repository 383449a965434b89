"""What the scripts that print the papers' tables share: their arguments, and their output."""

import argparse
from collections.abc import Collection, Iterable

import numpy as np
import workload

import lear_fast as lf
from lear_fast.evaluation import datasets
from lear_fast.lear.matching import match
from lear_fast.space.vectors import vocabulary_of


def parse_arguments(description: str, parts: Collection[str] = ()) -> tuple[lf.Vectors, list[str]]:
    """Return the input vectors, and which of the script's `parts` to run."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = "any file that lear_fast.load reads; by default, the workload's GloVe set"
    parser.add_argument("vectors", nargs="?", help=source)
    parser.add_argument("--limit", type=int, help="read only the first rows")
    if parts:
        parser.add_argument("--only", nargs="+", choices=parts, help="run only these parts")
    args = parser.parse_args()
    if not workload.is_ready():  # it also holds WordNet and the evaluation sets
        parser.error("the paper workload is not set up: run `python benchmarks/workload.py`")
    vectors = lf.load(args.vectors or workload.GLOVE, limit=args.limit)
    return vectors, getattr(args, "only", None) or list(parts)


def words_in_use(
    vectors: lf.Vectors, sets: Iterable[str], constraints: lf.Constraints | None = None
) -> lf.Vectors:
    """Keep only the words that the sets or the constraints name, in their original order."""
    vocabulary = vocabulary_of(vectors)
    pairs = (pair for name in sets for pair in datasets.load(name, workload.FOLDER).pairs)
    rows = vocabulary.find([word for pair in pairs for word in pair])[0]
    if constraints:
        rows = np.append(rows, match(constraints, vocabulary, vectors.matrix.any(axis=1), "").rows)
    rows = np.unique(rows[rows >= 0])
    return lf.Vectors([vectors.words[row] for row in rows], vectors.matrix[rows])


def print_row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)
