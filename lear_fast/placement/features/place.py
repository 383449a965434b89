"""Retrieves the candidate parents of terms, and computes their features."""

import numpy as np
from scipy.sparse import csr_matrix

from ...numerics.rows import Array, Matrix
from ..corpus import Corpus, Entries
from ..dense import gather_cosines, normalise
from ..retrieval import (
    CandidateBatch,
    CandidateRetriever,
    Features,
    SearchResult,
    group_proposals,
    select_candidates,
)
from ..sparse import SparseScores, row_indices
from ..tokens import DEFINITION_ANALYZERS, NAME_ANALYZERS, tokenize_definition
from . import embedding, lexical, structure
from .context import Context, asinh_scale
from .mentions import find_mentions
from .substitutions import TokenSubstitutions

_DEFINITION_WEIGHT = 2.0  # relative to the name, where both sides have definitions
_ONE_SIDED_WEIGHT = 0.7
_SHRINKAGE = 1.0


class ParentFeaturizer:
    """An index of the concepts that are not `hidden`, for terms with or without definitions.

    The descendants of a hidden concept must be hidden too.
    """

    def __init__(self, corpus: Corpus, hidden: Array, *, defined: bool) -> None:
        self._corpus, self._defined = corpus, defined
        self.visible = np.ones(corpus.size, bool)
        self.visible[hidden] = False
        self._concepts = np.flatnonzero(self.visible)  # the concept of each indexed entry
        self._entry_of = np.cumsum(self.visible) - 1
        groups = corpus.parents[self._concepts]
        both = float(np.mean(corpus.labels.definition_rows[self._concepts] > 0)) if defined else 0
        self._definition_weight = both * _DEFINITION_WEIGHT + (1 - both) * _ONE_SIDED_WEIGHT
        self._retriever = CandidateRetriever(
            corpus.labels,
            self._concepts,
            groups,
            definition_weight=self._definition_weight,
            shrinkage=_SHRINKAGE,
            analyzers=NAME_ANALYZERS | DEFINITION_ANALYZERS if defined else NAME_ANALYZERS,
        )
        edges = groups[:, self._concepts]
        tokens = self._retriever.terms["words"].matrix[self._concepts]
        self._substitutions = TokenSubstitutions(tokens, edges)
        shares = 1 / np.diff(edges.indptr)[row_indices(edges)].astype(np.float32)
        self._parent_mean = csr_matrix((shares, edges.indices, edges.indptr), edges.shape)
        self.n_children = self._retriever.sizes
        is_leaf = (self.n_children[self._concepts] == 0).astype(float)
        self._leaf_shares = groups.T @ is_leaf / np.maximum(self.n_children, 1)

    def transform(
        self, queries: Entries, within: Array | None = None, required: SparseScores | None = None
    ) -> CandidateBatch:
        """Retrieve candidates and compute their features. See `Featurizer`."""
        retriever, corpus = self._retriever, self._corpus
        allowed = self.visible if within is None else self.visible & within
        allowed_entries = allowed[self._concepts]
        vectors = queries.embed(self._definition_weight)
        result = retriever.search(queries, vectors, allowed_entries, allowed)
        votes = {name: v.relabelled(self._concepts) for name, v in result.entry_votes.items()}
        mentions, tfidf = self._mentions(queries), self._own_tfidf(queries, result)
        predicted = self._predict_parent_vectors(result)
        near_predicted = retriever.nearest(predicted["carried.moved"], 10, allowed_entries)
        proposals = SparseScores.concatenate(
            near_predicted.softmax(0.05).relabelled(self._concepts).scaled(0.3),
            *group_proposals(result),
            *(scores.scaled(0.5) for scores in votes.values()),
            *(scores.top_k(4).scaled(0.05) for scores in tfidf.values()),
            *(found["early"].scaled(0.15) for found in mentions.values()),
            *(found["first"].scaled(0.03).propagate(corpus.parents) for found in mentions.values()),
            result.group_votes["votes.broad"].propagate(corpus.parents).scaled(0.3),
        )
        proposals = proposals.select(~self._is_excluded(queries, proposals))
        candidates = select_candidates(proposals, len(queries), allowed, required)

        context = Context(corpus, retriever, queries, result, candidates)
        features = self._embedding_features(context, votes, predicted)
        features |= self._lexical_features(context, tfidf, mentions)
        features |= structure.size_features(context, len(self._concepts))
        features |= structure.level_features(context, votes["votes.broad"], self._leaf_shares)
        support = SparseScores.concatenate(votes["weights.entries"], votes["votes.broad"])
        return CandidateBatch(candidates, features, support)

    def _mentions(self, queries: Entries) -> dict[str, dict[str, SparseScores]]:
        texts = {"in_name": queries.name_tokens}
        if self._defined:
            texts["in_gloss"] = queries.definition_tokens
        names = self._corpus.concepts_by_tokens
        return {
            side: find_mentions(tokens, names, self.visible, self.n_children)
            for side, tokens in texts.items()
        }

    def _own_tfidf(self, queries: Entries, result: SearchResult) -> dict[str, SparseScores]:
        """Return TF-IDF cosines to the concepts themselves, and from definitions to labels."""
        found = {f"{kind}.own": scores for kind, scores in result.entry_tfidf.items()}
        for kind in DEFINITION_ANALYZERS if self._defined else ():
            terms = self._retriever.terms["words"].transform(*queries.analyzed(kind))
            found[f"{kind}.name"] = self._retriever.tfidf["words"].entry_scores(terms)
        return {name: scores.relabelled(self._concepts) for name, scores in found.items()}

    def _predict_parent_vectors(self, result: SearchResult) -> dict[str, Matrix]:
        """Return the mean of the neighbours' parents, and the query moved by the same offset."""
        points, weights = self._retriever.points, result.entry_votes["weights.entries"]
        cells = weights.queries, weights.targets
        blend = csr_matrix((weights.scores, cells), (len(result.embeddings), len(points)))
        parents = blend @ self._parent_mean @ points
        moved = result.embeddings - blend @ points + parents
        return {"carried.up": normalise(parents), "carried.moved": normalise(moved)}

    def _is_excluded(self, queries: Entries, proposals: SparseScores) -> Array:
        """Mark the proposals that would put a term under a concept of its name, or below one.

        A term whose definition differs from the concept's may be another sense of the name. It
        may then go under that concept's descendants.
        """
        corpus, labels = self._corpus, self._corpus.labels
        homonyms = list(map(corpus.concepts_named, queries.names))
        pairs, excluded = SparseScores.from_lists(homonyms), np.zeros(len(proposals.scores), bool)
        if len((pairs := pairs.select(self.visible[pairs.targets])).targets):
            excluded = np.isin(proposals.pair_keys(), pairs.pair_keys())
        queries_of: dict[int, list[int]] = {}
        for query, concepts in enumerate(homonyms):
            definition = queries.definition_tokens[query]
            for row in concepts:
                if not (self.visible[row] and self.n_children[row]):
                    continue
                own = tokenize_definition(labels.definitions[row], labels.name_tokens[row])
                if not definition or own in (definition, ()):
                    queries_of.setdefault(row, []).append(query)
        for row, same in queries_of.items():
            at = np.flatnonzero(np.isin(proposals.queries, same))
            excluded[at] |= np.isin(proposals.targets[at], corpus.subtree(row))
        return excluded

    def _embedding_features(
        self, context: Context, votes: dict[str, SparseScores], predicted: dict[str, Matrix]
    ) -> Features:
        queries, result, points = context.queries, context.result, self._retriever.points
        features = embedding.group_features(context)
        for name, vectors in (predicted | {"cosines.own": result.embeddings}).items():
            cosines = gather_cosines(vectors, points, self._entry_of[context.candidates])
            features |= context.with_gap(name, cosines)
        to_parent = gather_cosines(result.embeddings, points, self._entry_of[context.parents])
        features["cosines.above"] = to_parent * (context.parents >= 0)
        for name, scores in votes.items():
            features[f"{name}_own"] = asinh_scale(context.at_candidate.sum(scores))
            features[f"{name}_own_above"] = asinh_scale(context.at_parent.sum(scores))
        for name in result.group_votes:
            features |= embedding.relative_votes(context, name)
        features |= embedding.raw_cosines(context, "name", queries.embed())
        if self._defined:
            definitions = queries.vectors[queries.definition_rows]
            features |= embedding.raw_cosines(context, "gloss", definitions)
        return features

    def _lexical_features(
        self,
        context: Context,
        tfidf: dict[str, SparseScores],
        mentions: dict[str, dict[str, SparseScores]],
    ) -> Features:
        features = lexical.group_features(context)
        tokens, entries = context.result.terms["words"], self._entry_of[context.candidates]
        for name, values in self._substitutions.features(tokens, entries).items():
            features |= context.with_gap(name, values)
        for name, scores in tfidf.items():
            features |= lexical.own_features(context, name, scores)
        for name, found in mentions.items():
            features |= lexical.mention_features(context, name, found)
        return features
