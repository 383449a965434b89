"""The evidence that placing and matching share.

In both, entries vote for groups: a concept for its parents, and a name for its concept.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..numerics.rows import Array, Matrix, row_lengths
from .corpus import Corpus, Entries
from .geometry import Metric, Neighbours, cosines, mix, normalise
from .keys import KeyIndex
from .tally import Reader, Sparse, Tally

Features: TypeAlias = dict[str, Array]  # each broadcasts to (questions, candidates)

BLOCK = 128  # questions to a slate
CANDIDATES = 48
_NEIGHBOURS = 100
_CENTROIDS = 40
_SPELLED_ALIKE = 24
_RIDGE = 0.3  # of the local weights


class Slate(NamedTuple):
    """The candidates for some questions, and what speaks for each."""

    candidates: Array  # concepts, and then -1
    features: Features
    witnesses: Tally  # the concepts that rebuild each question, by their weights

    def matrix(self, names: Sequence[str]) -> Matrix:
        """(questions, candidates, features)"""
        values = np.empty((len(names), *self.candidates.shape), np.float32)
        for plane, name in zip(values, names, strict=True):
            plane[:] = self.features[name]
        return np.ascontiguousarray(values.transpose(1, 2, 0))


class Poll(NamedTuple):
    queries: Matrix
    near: Neighbours
    by_entry: dict[str, Tally]  # weights that sum to 1
    by_group: dict[str, Tally]
    alike: dict[str, Tally]  # cosines to entries, by their keys
    alike_groups: dict[str, Tally]


class Electorate:
    """Built from the entries in sight and from nothing else, so that hidden ones cannot leak."""

    def __init__(
        self,
        corpus: Corpus,
        entries: Entries,
        groups: Sparse,
        *,
        definition_weight: float,
        shrinkage: float,
        kinds: Iterable[str],
    ) -> None:
        self.groups = groups
        points = mix(entries, definition_weight)
        self.metric = Metric(points, groups, shrinkage)
        self.points = self.metric.apply(points)
        self.sizes = np.bincount(groups.indices, minlength=corpus.size)
        self._heads = np.flatnonzero(self.sizes)
        self._centroids = groups.T.tocsr()[self._heads] @ self.points
        self._slots = np.cumsum(self.sizes > 0) - 1
        self._cohesion = np.zeros(corpus.size)
        self._cohesion[self._heads] = row_lengths(self._centroids) / self.sizes[self._heads]
        normalise(self._centroids)
        self._usable = self.points.any(axis=1)
        self.keys = {kind: KeyIndex(entries.keys[kind], groups) for kind in kinds}

    def poll(self, asked: Entries, vectors: Matrix, voters: Array, allowed: Array) -> Poll:
        """`voters` is a mask of the entries that may be neighbours, and `allowed` of the groups."""
        queries = self.metric.apply_each(vectors)
        near = self.nearest(queries, _NEIGHBOURS, voters)
        usable = (allowed & (self._cohesion > 0))[self._heads]
        centres = Neighbours.find(queries, self._centroids, _CENTROIDS, usable)
        by_entry = {
            "votes.sharp": near.softmax(0.03),
            "votes.broad": near.softmax(0.1),
            "weights.entries": near.local_weights(queries, self.points, _RIDGE),
        }
        by_centroid = {
            "centroids.votes": centres.softmax(0.05),
            "weights.centroids": centres.local_weights(queries, self._centroids, _RIDGE),
        }
        by_group = {name: votes.through(self.groups) for name, votes in by_entry.items()}
        by_group |= {n: t._replace(targets=self._heads[t.targets]) for n, t in by_centroid.items()}
        alike: dict[str, Tally] = {}
        alike_groups: dict[str, Tally] = {}
        for kind, index in self.keys.items():
            alike[kind] = index.entries(asked.keys[kind])
            shares, centroids = index.groups(asked.keys[kind])
            alike_groups |= {f"{kind}.share": shares, f"{kind}.centroid": centroids}
        return Poll(queries, near, by_entry, by_group, alike, alike_groups)

    def nearest(self, queries: Matrix, count: int, voters: Array) -> Neighbours:
        return Neighbours.find(queries, self.points, count, voters & self._usable)

    def nominations(self, poll: Poll) -> list[Tally]:
        spelled = (votes for name, votes in poll.alike_groups.items() if name.endswith(".share"))
        return [*poll.by_group.values(), *(votes.best(8).times(0.5) for votes in spelled)]

    def features(self, poll: Poll, candidates: Array, reader: Reader) -> Features:
        near, sizes = poll.near, self.sizes[candidates]
        found = {name: loudness(reader.sum(votes)) for name, votes in poll.by_group.items()}
        found["weights.plain"] = reader.sum(poll.by_group["weights.entries"])
        members = near.first(_NEIGHBOURS).through(self.groups)
        closest = np.maximum(reader.max(members), near.cosine_at(_NEIGHBOURS))
        present = reader.sum(members.scored(np.ones(len(members.scores))))
        found |= contrasted("cosines.closest", closest, candidates)
        found |= contrasted("centroids.cosine", self.to_centroids(poll, candidates), candidates)
        found |= {
            "votes.present": np.log1p(present),
            "votes.share_present": present / np.maximum(sizes, 1),
            "centroids.cohesion": self._cohesion[candidates],
            "shape.members": np.log1p(np.minimum(sizes, 500)),
            "cosines.first": near.cosine_at(0),
            "cosines.fifth": near.cosine_at(4),
            "cosines.last": near.cosine_at(_NEIGHBOURS),
        }
        for kind, alike in poll.alike.items():
            best = reader.max(alike.best(_SPELLED_ALIKE).through(self.groups))
            found |= contrasted(f"{kind}.closest", best, candidates)
        return found | {name: np.sqrt(reader.sum(t)) for name, t in poll.alike_groups.items()}

    def to_centroids(self, poll: Poll, concepts: Array) -> Array:
        if not len(self._heads):
            return np.zeros(concepts.shape)
        found = cosines(poll.queries, self._centroids, self._slots[concepts])
        return np.where((self.sizes[concepts] > 0) & (concepts >= 0), found, 0)


def shortlist(votes: Tally, questions: int, allowed: Array, wanted: Tally | None) -> Array:
    """The best-supported concepts that are allowed. Those `wanted` come first, whatever else."""
    votes = votes.scored(np.maximum(votes.scores, 0)).where(allowed[votes.targets])
    votes = votes if wanted is None else Tally.join(votes, wanted.times(1e6))
    return votes.table(questions, CANDIDATES)


def loudness(votes: Array) -> Array:
    """A scale on which a vote of 0.01 differs from none as much as 1 does from 0.3."""
    scaled: Array = np.arcsinh(votes * 100) / 5
    return scaled


def contrasted(name: str, values: Array, candidates: Array) -> Features:
    """The values, and how far each falls short of the best candidate's."""
    best = np.where(candidates >= 0, values, -1).max(axis=1, keepdims=True)
    return {name: values, f"{name}_gap": best - values}
