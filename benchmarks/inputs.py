"""What the benchmarks run on: the paper workload once it is set up, or else the sample."""

import numpy as np
import workload

import lear_fast as lf
from lear_fast import data
from lear_fast.numerics.rows import Array

PAPER = workload.is_ready()
NAME = (
    "the paper workload"
    if PAPER
    else "the embedded sample: cases are scaled down and only outputs are checked. "
    "`python benchmarks/workload.py` sets up the paper workload"
)


def size(full: int, sample: int) -> int:
    """Choose a case's size: `full` on the paper workload, and a few seconds' worth otherwise."""
    return full if PAPER else sample


def vectors() -> lf.Vectors:
    return workload.glove() if PAPER else data.sample()[0]


def problem() -> tuple[lf.Vectors, lf.Constraints]:
    return (workload.glove(), workload.constraints()) if PAPER else data.sample()


def synthetic(words: int, pairs: int, dim: int) -> tuple[lf.Vectors, lf.Constraints]:
    """Random vectors, and about so many ordered pairs in the paper workload's mix of kinds.

    As in WordNet, a few very general words stand in a large share of the hypernym pairs.
    """
    random = np.random.default_rng(0)

    def symmetric(share: float) -> Array:
        return random.integers(words, size=(int(share * pairs / 2), 2), dtype=np.int32)

    specific = random.integers(2, words, int(0.63 * pairs))
    general = specific ** random.random(len(specific)) - 1  # Zipf's law, and no cycles
    numbered = {
        "synonyms": symmetric(0.11),
        "hypernyms": np.column_stack([specific, general]).astype(np.int32),
        "antonyms": symmetric(0.26),
    }
    constraints = lf.Constraints._of([f"w{term}" for term in range(words)], numbered)
    matrix = random.standard_normal((words, dim), np.float32)
    return lf.Vectors([f"w{term}" for term in random.permutation(words)], matrix), constraints
