"""Sparse scores for a block of questions: who voted for what, and how much."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix

from ..numerics.rows import Array, Matrix

Sparse: TypeAlias = Any  # SciPy's csr_matrix


def links(sources: Array, targets: Array, shape: tuple[int, int]) -> Sparse:
    """A one for each (source, target)."""
    return csr_matrix((np.ones(len(sources), np.float32), (sources, targets)), shape)


def row_numbers(matrix: Sparse) -> Array:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


class Tally(NamedTuple):
    """A question may give a target several scores."""

    questions: Array
    targets: Array
    scores: Array

    @classmethod
    def of(cls, targets: Array, scores: Array) -> "Tally":
        """From two tables with a row for each question."""
        questions = np.repeat(np.arange(len(targets)), targets.shape[1])
        return cls(questions, targets.ravel(), scores.ravel())

    @classmethod
    def of_lists(cls, targets: Sequence[Sequence[int] | Array]) -> "Tally":
        """A one for each target in each question's list."""
        questions = np.repeat(np.arange(len(targets)), list(map(len, targets)))
        return cls(questions, np.concatenate(targets).astype(np.int32), np.ones(len(questions)))

    @classmethod
    def of_sparse(cls, matrix: Sparse) -> "Tally":
        return cls(row_numbers(matrix), matrix.indices, matrix.data)

    @classmethod
    def join(cls, *parts: "Tally") -> "Tally":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def scored(self, scores: Array) -> "Tally":
        return Tally(self.questions, self.targets, scores)

    def times(self, factor: float) -> "Tally":
        return self.scored(self.scores * factor)

    def where(self, kept: Array) -> "Tally":
        return Tally(self.questions[kept], self.targets[kept], self.scores[kept])

    def through(self, graph: Sparse) -> "Tally":
        """Each score handed on, whole, along every edge from its target."""
        starts = graph.indptr[self.targets]
        counts = graph.indptr[self.targets + 1] - starts
        source = np.repeat(np.arange(len(counts)), counts)
        edges = np.arange(len(source)) + (starts - np.cumsum(counts) + counts)[source]
        return Tally(self.questions[source], graph.indices[edges], self.scores[source])

    def pairs(self) -> Array:
        """One number for each question and target."""
        pairs: Array = self.questions.astype(np.int64) << 32 | self.targets
        return pairs

    def holds(self, table: Array) -> Array:
        """Which targets of a table, with a row for each question, have a score here."""
        return np.isin(Tally.of(table, table).pairs(), self.pairs()).reshape(table.shape)

    def summed(self) -> "Tally":
        """One score for each question and target, in order."""
        pairs, slots = np.unique(self.pairs(), return_inverse=True)
        return Tally(pairs >> 32, pairs & 0xFFFFFFFF, np.bincount(slots, self.scores, len(pairs)))

    def best(self, count: int) -> "Tally":
        """Each question's `count` highest, best first. The questions must be in order."""
        kept = np.ones(len(self.scores), bool)
        starts = np.flatnonzero(np.diff(self.questions, prepend=-1, append=-1)).tolist()
        for start, stop in pairwise(starts):
            if stop - start > count:
                scores = self.scores[start:stop]
                kept[start:stop] = scores >= np.partition(scores, -count)[-count]
        few = self.where(np.flatnonzero(kept))
        few = few.where(np.lexsort((few.targets, -few.scores, few.questions)))
        return few.where(few.ranks() < count)

    def ranks(self) -> Array:
        """Each entry's position among those of its question."""
        ranks: Array = np.arange(len(self.scores)) - np.searchsorted(self.questions, self.questions)
        return ranks

    def table(self, questions: int, count: int) -> Array:
        """The `count` targets with the highest sums for each question, filled up with -1."""
        best = self.summed().best(count)
        targets = np.full((questions, count), -1, np.int32)
        targets[best.questions, best.ranks()] = best.targets
        return targets


class Reader:
    """Reads tallies at a table of targets, where -1 is no target and reads as nothing."""

    def __init__(self, table: Array, targets: int) -> None:
        wanted = np.unique(table[table >= 0])
        self._columns = np.zeros(targets + 1, np.int32)  # 0 takes all that is not wanted
        self._columns[wanted] = np.arange(2, len(wanted) + 2)
        self._columns[-1] = 1
        self._width = len(wanted) + 2
        self._cells = self._columns[table] + self._width * np.arange(len(table))[:, None]

    def sum(self, tally: Tally) -> Matrix:
        return self._read(np.add, tally)

    def max(self, tally: Tally) -> Matrix:
        """Never below zero."""
        return self._read(np.maximum, tally)

    def _read(self, combine: np.ufunc, tally: Tally) -> Matrix:
        cells = np.zeros(len(self._cells) * self._width, np.float32)
        places = self._columns[tally.targets] + self._width * tally.questions
        combine.at(cells, places, tally.scores.astype(np.float32, copy=False))
        return cells.take(self._cells)
