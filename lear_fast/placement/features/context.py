"""The input that feature functions share, and two transformations that many features use."""

import numpy as np

from ...numerics.rows import Array
from ..corpus import Corpus, Entries
from ..retrieval import CandidateRetriever, Features, SearchResult
from ..sparse import ScoreLookup


class Context:
    """A batch of queries, their search result and their candidates."""

    def __init__(
        self,
        corpus: Corpus,
        retriever: CandidateRetriever,
        queries: Entries,
        result: SearchResult,
        candidates: Array,
    ) -> None:
        self.corpus, self.retriever, self.queries, self.result = corpus, retriever, queries, result
        self.candidates = candidates
        self.parents = corpus.first_parents[candidates]
        self.at_candidate = ScoreLookup(candidates, corpus.size)
        self.at_parent = ScoreLookup(self.parents, corpus.size)

    def with_gap(self, name: str, values: Array) -> Features:
        """Return a feature, and as `name`_gap its distance below the best candidate's value."""
        best = np.where(self.candidates >= 0, values, -1).max(axis=1, keepdims=True)
        return {name: values, f"{name}_gap": best - values}


def asinh_scale(votes: Array) -> Array:
    """Rescale votes so that 0.01 differs from 0 about as much as 1 does from 0.3."""
    scaled: Array = np.arcsinh(votes * 100) / 5
    return scaled
