"""Scores against people's judgements."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..io.files import PathLike
from ..space.loading import as_vectors
from ..space.vectors import Vectors, checked_lengths, vocabulary_of
from ..support.messages import printable, quoted, warn
from . import datasets, protocols
from .datasets import DataSet


@dataclass(frozen=True)
class Result:
    score: float  # NaN if too few pairs are covered
    measure: str  # "spearman" or "accuracy"
    pairs: int  # those in the vocabulary
    total: int

    @property
    def coverage(self) -> float:
        return self.pairs / self.total


class Results(dict[str, Result]):
    def __repr__(self) -> str:
        names = {name: printable(name) for name in self}
        width = max(map(len, ["set", *names.values()]))
        lines = [f"{'set':{width}}   score  measure   coverage"]
        for name, result in self.items():
            lines.append(
                f"{names[name]:{width}}  {result.score:6.3f}  {result.measure:8}  "
                f"{result.coverage:6.1%} ({result.pairs:,} of {result.total:,})"
            )
        return "\n".join(lines)


def evaluate(
    vectors: Any,
    sets: PathLike | Iterable[PathLike] | None = None,
    *,
    data_dir: PathLike | None = None,
    prefix: str | None = None,
    scoring: str = "cosine",
    encoding: str | None = None,
) -> Results:
    """Score vectors on named sets, by default the main ones, or on files of scored pairs.

    Named sets are read from `data_dir`, or else downloaded once. `prefix` is put before their
    words; by default their language's, such as "en_", is added or removed where that covers more
    pairs. `scoring` ("cosine" or "entailment") and `encoding` are for your own files.
    """
    if isinstance(sets, str | os.PathLike):
        sets = [sets]
    if not isinstance(sets, Iterable | None):
        raise ValueError(f"sets is {quoted(sets)}: give names or paths")
    wanted = datasets.MAIN if sets is None else sets
    loaded = {str(name): datasets.load(name, data_dir, scoring, encoding) for name in wanted}
    space = as_vectors(vectors)
    checked_lengths(space)
    results = Results({name: score(space, data, prefix) for name, data in loaded.items()})
    for name, result in results.items():
        if np.isnan(result.score):
            warn(f"{name!r} has no score: {result.pairs} of its {result.total} pairs are covered")
    return results


def score(space: Vectors, data: DataSet, prefix: str | None = None) -> Result:
    words = [word for pair in data.pairs for word in pair]
    tries = [[""], [f"{code}_" for code in data.languages]] if prefix is None else [[prefix]]
    find = vocabulary_of(space).find
    found = (np.max([find(words, each)[0] for each in prefixes], axis=0) for prefixes in tries)
    rows = max(found, key=lambda rows: np.count_nonzero(rows >= 0)).reshape(-1, 2)
    known = np.flatnonzero(rows.min(axis=1) >= 0)
    covered = known[np.count_nonzero(space.matrix[rows[known]], axis=2).min(axis=1) > 0]
    left, right = (space.matrix[side] for side in rows[covered].T)
    measure, protocol = protocols.BY_NAME[data.protocol]
    pairs = protocols.Pairs.of(left, right, space.distance)
    value = protocol(pairs, data.gold[covered]) if len(covered) else np.nan
    return Result(float(value), measure, len(left), len(rows))
