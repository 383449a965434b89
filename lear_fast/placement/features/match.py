"""Retrieves the concepts that texts may name, and computes their features."""

import numpy as np

from ...numerics.rows import Array
from ..corpus import Corpus, Entries
from ..dense import gather_cosines
from ..retrieval import (
    CandidateBatch,
    CandidateRetriever,
    Features,
    SearchResult,
    group_proposals,
    select_candidates,
)
from ..sparse import SparseScores, adjacency_matrix, row_indices
from ..tokens import NAME_ANALYZERS
from . import TOPIC_FEATURES, embedding, lexical, structure
from .context import Context, asinh_scale

_SHRINKAGE = 0.3


class MatchFeaturizer:
    """An index of the labels, and of the other names and examples that are not `hidden`.

    The labels are the first entries, so a label's entry is its concept's row.
    """

    def __init__(self, corpus: Corpus, hidden: Array) -> None:
        self._corpus = corpus
        rows = np.setdiff1d(np.arange(len(corpus.entries)), hidden)
        self._owners, self._vector_rows = corpus.owners[rows], corpus.entries.name_rows[rows]
        groups = adjacency_matrix(np.arange(len(rows)), self._owners, (len(rows), corpus.size))
        self._retriever = CandidateRetriever(
            corpus.entries,
            rows,
            groups,
            definition_weight=0,
            shrinkage=_SHRINKAGE,
            analyzers=NAME_ANALYZERS,
        )
        self._n_children = np.bincount(corpus.edges[:, 1], minlength=corpus.size)
        words = self._retriever.terms["words"].matrix[rows]
        self._has_word = np.bincount(words.indices, minlength=words.shape[1]) > 0
        self._lengths = self._retriever.tfidf["words"].lengths(words)
        is_name = rows < corpus.first_example
        self._qualifiers = corpus.qualifiers.of_concepts(rows[is_name], groups[is_name])

    def transform(
        self, queries: Entries, within: Array | None = None, required: SparseScores | None = None
    ) -> CandidateBatch:
        """Retrieve candidates and compute their features. See `Featurizer`."""
        allowed = np.ones(self._corpus.size, bool) if within is None else within
        result, proposals = self.search(queries, allowed)
        candidates = select_candidates(proposals, len(queries), allowed, required)
        batch = self.describe(queries, result, candidates)
        batch.features.update(self.qualifier_features(queries, candidates))
        return batch

    def search(self, queries: Entries, allowed: Array) -> tuple[SearchResult, SparseScores]:
        """Return the search result, and the scores by which candidates are chosen."""
        retriever = self._retriever
        result = retriever.search(queries, queries.embed(), allowed[self._owners], allowed)
        similar = (s.top_k(6).propagate(retriever.groups) for s in result.entry_tfidf.values())
        return result, SparseScores.concatenate(
            *group_proposals(result), *(scores.scaled(0.05) for scores in similar)
        )

    def describe(self, queries: Entries, result: SearchResult, candidates: Array) -> CandidateBatch:
        """Compute the features that come from the search result."""
        context = Context(self._corpus, self._retriever, queries, result, candidates)
        features = self._embedding_features(context) | self._topic_features(context)
        features |= self._lexical_features(context) | self._coverage_features(context)
        features |= self._structure_features(context)
        votes = result.group_votes
        support = SparseScores.concatenate(votes["weights.entries"], votes["votes.broad"])
        return CandidateBatch(candidates, features, support)

    def qualifier_features(self, queries: Entries, candidates: Array) -> Features:
        """Compare the queries' negations and numbers with those of the candidates' names."""
        return self._corpus.qualifiers.compare(queries.names, self._qualifiers, candidates)

    def _topic_features(self, context: Context) -> Features:
        """Return unwhitened cosines to the nearest entries, and the share of known words."""
        rows, vectors = context.result.neighbours.rows, context.queries.embed()
        mean = self._retriever.whitening.mean
        typical = float(mean @ mean)

        def centred(values: Array) -> Array:
            """Map the typical cosine to zero, as some encoders put all texts close together."""
            return np.clip((values - typical) / (1 - typical), -1, 1)

        stored = self._corpus.entries.vectors
        cosines = centred(gather_cosines(vectors, stored, self._vector_rows[rows]))
        closest = context.at_candidate.max(SparseScores.from_table(self._owners[rows], cosines))
        nearest = -np.sort(-cosines, axis=1)[:, :10] if rows.size else np.zeros((len(rows), 1))
        means, labels = np.tile(mean, (len(rows), 1)), self._vector_rows[context.candidates]
        terms = context.result.terms["words"]
        known = np.bincount(row_indices(terms), self._has_word[terms.indices], len(vectors))
        return context.with_gap("plain.closest", closest) | {
            "topic.first": nearest[:, :1],
            "topic.ten": nearest.mean(axis=1, keepdims=True),
            "topic.centre": centred((vectors * mean).sum(axis=1, keepdims=True)),
            "plain.centre": centred(gather_cosines(means, stored, labels)),
            "topic.words": (known / np.maximum(np.diff(terms.indptr), 1))[:, None],
        }

    def _coverage_features(self, context: Context) -> Features:
        """Return the share of a name's word weight that is in the query."""
        cosines = context.result.entry_tfidf["words"]
        lengths = self._retriever.tfidf["words"].lengths(context.result.terms["words"])
        shares = cosines.with_scores(
            cosines.scores * lengths[cosines.queries] / self._lengths[cosines.targets]
        )
        of_labels = shares.select(shares.targets < self._corpus.size)
        best = context.at_candidate.max(shares.relabelled(self._owners))
        return context.with_gap("words.covered", best) | {
            "words.covered_own": context.at_candidate.max(of_labels)
        }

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


class ExampleFeaturizer:
    """Two indexes: one of the taxonomy's names, and one of its labels and the examples.

    In a single index, many synonyms would crowd out the examples, and the ranker could not trust
    one kind more than the other. `names` is the result of `index_names`.
    """

    def __init__(self, corpus: Corpus, names: MatchFeaturizer, hidden: Array) -> None:
        self._corpus, self._names = corpus, names
        other_names = np.arange(corpus.size, corpus.first_example)
        self._examples = MatchFeaturizer(corpus, np.concatenate([other_names, hidden]))
        rows = np.setdiff1d(np.arange(corpus.first_example, len(corpus.entries)), hidden)
        counts = np.bincount(corpus.owners[rows], minlength=corpus.size)
        # The extra element serves the row -1.
        self._family_counts = np.append(corpus.children @ counts, [0])
        self._frequencies = np.log((counts + 0.3) / (counts.mean() + 0.3))

    @staticmethod
    def index_names(corpus: Corpus) -> MatchFeaturizer:
        """Return the index without any example, which all folds can share."""
        return MatchFeaturizer(corpus, np.arange(corpus.first_example, len(corpus.entries)))

    def transform(
        self, queries: Entries, within: Array | None = None, required: SparseScores | None = None
    ) -> CandidateBatch:
        """Retrieve candidates and compute their features. See `Featurizer`."""
        allowed = np.ones(self._corpus.size, bool) if within is None else within
        by_name, name_scores = self._names.search(queries, allowed)
        by_example, example_scores = self._examples.search(queries, allowed)
        proposals = SparseScores.concatenate(name_scores, example_scores)
        candidates = select_candidates(proposals, len(queries), allowed, required)
        names = self._names.describe(queries, by_name, candidates)
        examples = self._examples.describe(queries, by_example, candidates)
        features = names.features | self._names.qualifier_features(queries, candidates)
        for name, values in examples.features.items():
            if name in TOPIC_FEATURES:  # a text is on topic if it is near a name or an example
                features[name] = np.maximum(features[name], values)
            features[f"examples.{name}"] = values
        parents = self._corpus.first_parents[candidates]
        features["examples.frequency"] = self._frequencies[candidates]
        features["examples.family"] = np.log1p(np.minimum(self._family_counts[parents], 500))
        support = SparseScores.concatenate(names.supporting_concepts, examples.supporting_concepts)
        return CandidateBatch(candidates, features, support)
