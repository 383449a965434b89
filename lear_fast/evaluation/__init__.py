"""Scoring vectors on labelled word pairs: the standard data sets, or the user's own."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..io.files import PathLike
from ..io.table.frames import is_frame
from ..space.loading import as_vectors
from ..space.metrics import average_precision
from ..space.vectors import Vectors, checked_lengths, vocabulary_of
from ..support.messages import printable, quoted, warn
from . import datasets, protocols
from .datasets import DataSet
from .triples import from_triples

_UNNAMED = "pairs"  # the key of a single set that is given in memory


@dataclass(frozen=True)
class Result:
    """The scores on one data set. The fields are described in `evaluate`."""

    score: float
    measure: str
    pairs: int
    total: int
    average_precision: float | None = None

    @property
    def coverage(self) -> float:
        return self.pairs / self.total


class Results(dict[str, Result]):
    """A dict from each set's name to its `Result`, which prints as a table."""

    def __repr__(self) -> str:
        names = {name: printable(name) for name in self}
        width = max(map(len, ["set", *names.values()]))
        lines = [f"{'set':{width}}   score  measure   coverage"]
        for name, result in self.items():
            line = (
                f"{names[name]:{width}}  {result.score:6.3f}  {result.measure:8}  "
                f"{result.coverage:6.1%} ({result.pairs:,} of {result.total:,})"
            )
            if result.average_precision is not None:
                line += f"  average precision {result.average_precision:.3f}"
            lines.append(line)
        return "\n".join(lines)


def evaluate(
    vectors: Any,
    sets: PathLike | Iterable[Any] | None = None,
    *,
    data_dir: PathLike | None = None,
    prefix: str | None = None,
    scoring: str = "cosine",
    encoding: str | None = None,
) -> Results:
    """Score vectors on standard data sets, or on your own labelled pairs.

    A pair is covered if both its words have a vector that is not all zeros. The other pairs are
    left out, so compare scores only at equal coverage.

    Parameters
    ----------
    vectors : Vectors, or any form that `specialise` takes
        The vectors to score.
    sets : name, path, triples, data frame, list of names and paths, or dict, optional
        A name is a standard set, such as "hyperlex", "wbless" or "simlex"; by default the main ones
        are scored. Your own pairs are a file, a data frame, or a list of (word, word, label)
        triples, in which a label is a rating, or True or False. Pairs in memory get the name
        "pairs". A dict gives several sets of any kind names of your choice.
    data_dir : str or path-like, optional
        The folder of the standard sets. By default it is $LEAR_FAST_DATA, or else each set is
        downloaded once and cached.
    prefix : str, optional
        A prefix of the vectors' words. By default a set's language, such as "en_", is added or
        removed where that covers more pairs.
    scoring : {"cosine", "entailment"}, default "cosine"
        How your own pairs are scored. With "entailment" the first word is the specific one.
    encoding : str, optional
        The encoding of your own files. The default is UTF-8.

    Returns
    -------
    dict of str to Result
        It prints as a table. A result has `score`, which is NaN (with a warning) if too few pairs
        are covered; `measure`, "spearman" or "accuracy"; `pairs`, the number covered; `total`;
        `coverage`; and `average_precision`. The last is None unless the labels are all true or
        false (1 or 0), as in WBLESS.

    Raises
    ------
    ValueError
        If a name is unknown, or a pair or file is malformed.
    OSError
        If a file cannot be read or downloaded.

    Examples
    --------
    >>> import lear_fast as lf
    >>> space = lf.Vectors(["dog", "animal", "stone"], [[1, 0], [3, 0], [0, 1]])
    >>> pairs = [("dog", "animal", True), ("animal", "dog", False), ("dog", "stone", False)]
    >>> lf.evaluate(space, pairs, scoring="entailment")
    set     score  measure   coverage
    pairs   0.866  spearman  100.0% (3 of 3)  average precision 1.000
    """
    loaded = {
        name: datasets.load(source, data_dir, scoring, encoding)
        if _is_name(source) or is_frame(source)
        else from_triples(source, scoring)
        for name, source in _named_sources(sets).items()
    }
    space = as_vectors(vectors)
    checked_lengths(space)
    results = Results({name: score(space, data, prefix) for name, data in loaded.items()})
    for name, result in results.items():
        if np.isnan(result.score):
            warn(f"{name!r} has no score: {result.pairs} of its {result.total} pairs are covered")
    return results


def score(space: Vectors, data: DataSet, prefix: str | None = None) -> Result:
    """Score one data set on the pairs that the space covers."""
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
    gold = data.gold[covered]
    value = protocol(pairs, gold) if len(covered) else np.nan
    precision = None
    if data.protocol != "bibless" and set(data.gold.tolist()) == {0, 1}:
        scores = pairs.cosine if data.protocol == "cosine" else pairs.forward
        has_both = 0 < gold.sum() < len(gold)
        precision = average_precision(scores[gold == 1], scores[gold == 0]) if has_both else np.nan
    return Result(float(value), measure, len(left), len(rows), precision)


def _is_name(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _named_sources(sets: Any) -> dict[str, Any]:
    """Return the name and the source of each set that `evaluate` was given."""
    if isinstance(sets, Mapping):
        if not all(isinstance(name, str) for name in sets):
            raise ValueError(
                f"sets is {quoted(sets)}: a dict's keys are names of sets; give labelled pairs as "
                "a list of (word, word, label)"
            )
        return dict(sets)
    if is_frame(sets):
        return {_UNNAMED: sets}
    if not (_is_name(sets) or isinstance(sets, Iterable | None)):
        raise ValueError(f"sets is {quoted(sets)}: give names or paths, or labelled pairs")
    items = list(datasets.MAIN if sets is None else [sets] if _is_name(sets) else sets)
    if all(map(_is_name, items)):
        return {str(name): name for name in items}
    if any(_is_name(item) or is_frame(item) for item in items):
        raise ValueError(
            "sets mixes names or paths with other things: name each set in a dict, as in "
            "{'simlex': 'simlex', 'mine': pairs}"
        )
    return {_UNNAMED: items}
