"""Finds candidate concepts for queries, by embedding and by TF-IDF.

Entries belong to groups, and vote for them. For `place`, an entry is a concept and its groups are
its parents. For `match`, an entry is a name and its group is the concept that it names.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from ..numerics.rows import Array, Matrix, row_lengths
from .corpus import Entries
from .dense import Neighbours, WithinClassWhitening, gather_cosines, nonzero_rows, normalise
from .sparse import Sparse, SparseScores
from .tfidf import TfidfIndex

Features: TypeAlias = dict[str, Array]  # each broadcasts to (queries, candidates)

BATCH_SIZE = 512  # queries
N_CANDIDATES = 48
N_NEIGHBOURS = 100
_N_CENTROIDS = 40
_RIDGE = 0.3  # of the barycenter weights


class CandidateBatch(NamedTuple):
    """The candidates of some queries, with their features."""

    candidates: Array  # (queries, N_CANDIDATES) rows of concepts, padded with -1
    features: Features
    supporting_concepts: SparseScores  # from which each suggestion's evidence is chosen

    def matrix(self, names: Sequence[str]) -> Matrix:
        """Return the named features, with the shape (queries, candidates, features)."""
        values = np.empty((len(names), *self.candidates.shape), np.float32)
        for plane, name in zip(values, names, strict=True):
            plane[:] = self.features[name]
        return np.ascontiguousarray(values.transpose(1, 2, 0))


class Featurizer(Protocol):
    """One task's index of a corpus."""

    def transform(
        self, queries: Entries, within: Array | None = None, required: SparseScores | None = None
    ) -> CandidateBatch:
        """Retrieve candidates and compute their features.

        `within` is a mask of the concepts that may be candidates. The `required` pairs become
        candidates whatever their scores.
        """


class SearchResult(NamedTuple):
    """What a search found. The keys are the prefixes of the features' names."""

    embeddings: Matrix  # of the queries, whitened
    neighbours: Neighbours
    entry_votes: dict[str, SparseScores]  # each query's votes sum to 1
    group_votes: dict[str, SparseScores]
    terms: dict[str, Sparse]  # the queries' rows for each analyzer
    entry_tfidf: dict[str, SparseScores]
    group_tfidf: dict[str, SparseScores]


class CandidateRetriever:
    """An index of the `rows` of `entries`. The other rows cannot affect any result.

    `groups` has a row for each of `rows`, and a column for each concept. In a search result, an
    entry is known by its position in `rows`.
    """

    def __init__(
        self,
        entries: Entries,
        rows: Array,
        groups: Sparse,
        *,
        definition_weight: float,
        shrinkage: float,
        analyzers: Iterable[str],
    ) -> None:
        self.groups = groups
        points = entries.embed(definition_weight, rows)
        self.whitening = WithinClassWhitening(points, groups, shrinkage)
        self.points = self.whitening.transform_in_place(points)
        self._has_vector = nonzero_rows(self.points)
        self.sizes = np.bincount(groups.indices, minlength=groups.shape[1])
        self._nonempty = np.flatnonzero(self.sizes)
        self._centroids = groups.T.tocsr()[self._nonempty] @ self.points
        self._centroid_rows = np.cumsum(self.sizes > 0) - 1
        self.cohesion = np.zeros(len(self.sizes))  # the length of the mean of each group
        self.cohesion[self._nonempty] = row_lengths(self._centroids) / self.sizes[self._nonempty]
        normalise(self._centroids)
        self.terms = {kind: entries.term_matrix(kind) for kind in analyzers}
        self.tfidf = {
            kind: TfidfIndex(terms.matrix[rows], groups) for kind, terms in self.terms.items()
        }

    def search(
        self, queries: Entries, vectors: Matrix, allowed_entries: Array, allowed_groups: Array
    ) -> SearchResult:
        """Search by the queries' `vectors` and by their terms. The masks restrict the former."""
        embeddings = self.whitening.transform_each(vectors)
        neighbours = self.nearest(embeddings, N_NEIGHBOURS, allowed_entries)
        usable = (allowed_groups & (self.cohesion > 0))[self._nonempty]
        centroids = Neighbours.find(embeddings, self._centroids, _N_CENTROIDS, usable)
        entry_votes = {
            "votes.sharp": neighbours.softmax(0.03),
            "votes.broad": neighbours.softmax(0.1),
            "weights.entries": neighbours.barycenter_weights(embeddings, self.points, _RIDGE),
        }
        centroid_votes = {
            "centroids.votes": centroids.softmax(0.05),
            "weights.centroids": centroids.barycenter_weights(embeddings, self._centroids, _RIDGE),
        }
        group_votes = {name: votes.propagate(self.groups) for name, votes in entry_votes.items()}
        group_votes |= {name: v.relabelled(self._nonempty) for name, v in centroid_votes.items()}
        terms = {kind: own.transform(*queries.analyzed(kind)) for kind, own in self.terms.items()}
        entry_tfidf: dict[str, SparseScores] = {}
        group_tfidf: dict[str, SparseScores] = {}
        for kind, index in self.tfidf.items():
            entry_tfidf[kind] = index.entry_scores(terms[kind])
            shares, cosines = index.group_scores(terms[kind])
            group_tfidf |= {f"{kind}.share": shares, f"{kind}.centroid": cosines}
        return SearchResult(
            embeddings, neighbours, entry_votes, group_votes, terms, entry_tfidf, group_tfidf
        )

    def nearest(self, embeddings: Matrix, k: int, allowed_entries: Array) -> Neighbours:
        return Neighbours.find(embeddings, self.points, k, allowed_entries & self._has_vector)

    def centroid_cosines(self, embeddings: Matrix, concepts: Array) -> Array:
        """Return the cosine to each concept's centroid, or zero where its group is empty."""
        if not len(self._nonempty):
            return np.zeros(concepts.shape)
        found = gather_cosines(embeddings, self._centroids, self._centroid_rows[concepts])
        return np.where((self.sizes[concepts] > 0) & (concepts >= 0), found, 0)


def group_proposals(result: SearchResult) -> list[SparseScores]:
    """Return the retrieval scores that every task uses to choose its candidates."""
    shares = (scores for name, scores in result.group_tfidf.items() if name.endswith(".share"))
    return [*result.group_votes.values(), *(scores.top_k(8).scaled(0.5) for scores in shares)]


def select_candidates(
    proposals: SparseScores, n_queries: int, allowed: Array, required: SparseScores | None
) -> Array:
    """Return the `required` concepts, then the allowed ones with the highest summed scores."""
    scores = proposals.with_scores(np.maximum(proposals.scores, 0))
    scores = scores.select(allowed[scores.targets])
    if required is not None:
        scores = SparseScores.concatenate(scores, required.scaled(1e6))
    return scores.top_targets(n_queries, N_CANDIDATES)
