"""Retrieves the concepts that texts may name, and computes their features."""

import numpy as np

from ...numerics.rows import Array
from ..corpus import Corpus, Entries
from ..dense import gather_cosines
from ..retrieval import (
    CandidateBatch,
    CandidateRetriever,
    Features,
    group_proposals,
    select_candidates,
)
from ..sparse import SparseScores, adjacency_matrix
from ..tokens import NAME_ANALYZERS
from . import embedding, lexical, structure
from .context import Context, asinh_scale

_SHRINKAGE = 0.3


class MatchFeaturizer:
    """An index of the labels, and of the synonyms and examples that are not `hidden`.

    The labels are the first entries, so a label's entry is its concept's row.
    """

    def __init__(self, corpus: Corpus, hidden: Array) -> None:
        self._corpus = corpus
        rows = np.setdiff1d(np.arange(len(corpus.entries)), hidden)
        self._owners = corpus.owners[rows]
        self._retriever = CandidateRetriever(
            corpus.entries,
            rows,
            adjacency_matrix(np.arange(len(rows)), self._owners, (len(rows), corpus.size)),
            definition_weight=0,
            shrinkage=_SHRINKAGE,
            analyzers=NAME_ANALYZERS,
        )
        self._n_children = np.bincount(corpus.edges[:, 1], minlength=corpus.size)

    def transform(
        self, queries: Entries, within: Array | None = None, required: SparseScores | None = None
    ) -> CandidateBatch:
        """Retrieve candidates and compute their features. See `Featurizer`."""
        retriever, corpus = self._retriever, self._corpus
        allowed = np.ones(corpus.size, bool) if within is None else within
        result = retriever.search(queries, queries.embed(), allowed[self._owners], allowed)
        similar = (s.top_k(6).propagate(retriever.groups) for s in result.entry_tfidf.values())
        proposals = SparseScores.concatenate(
            *group_proposals(result), *(scores.scaled(0.05) for scores in similar)
        )
        candidates = select_candidates(proposals, len(queries), allowed, required)

        context = Context(corpus, retriever, queries, result, candidates)
        features = self._embedding_features(context)
        features |= self._lexical_features(context) | self._structure_features(context)
        votes = result.group_votes
        support = SparseScores.concatenate(votes["weights.entries"], votes["votes.broad"])
        return CandidateBatch(candidates, features, support)

    def _embedding_features(self, context: Context) -> Features:
        result, features = context.result, embedding.group_features(context)
        for name in ("votes.broad", "weights.entries", "weights.centroids"):
            features |= embedding.relative_votes(context, name)
            for_parents = result.group_votes[name].propagate(self._corpus.parents)
            features[f"{name}_beside"] = asinh_scale(context.at_parent.sum(for_parents))
        to_label = gather_cosines(result.embeddings, self._retriever.points, context.candidates)
        features |= context.with_gap("cosines.own", to_label)
        return features | embedding.raw_cosines(context, "name", context.queries.embed())

    def _lexical_features(self, context: Context) -> Features:
        features = lexical.group_features(context)
        for kind in ("letters", "words"):
            scores = context.result.entry_tfidf[kind]
            to_labels = scores.select(scores.targets < self._corpus.size)
            features |= lexical.own_features(context, f"{kind}.own", to_labels)
        return features

    def _structure_features(self, context: Context) -> Features:
        corpus, candidates = self._corpus, context.candidates
        features = structure.size_features(context, corpus.size)
        longer = np.log1p(corpus.entries.token_counts[candidates]) - features["shape.words"]
        return features | {
            "shape.longer": longer,
            "shape.unlike": np.abs(longer),
            "shape.children": np.log1p(np.minimum(self._n_children[candidates], 500)),
            "shape.synonyms": np.log(min(len(self._owners) / corpus.size, 4)),
        }
