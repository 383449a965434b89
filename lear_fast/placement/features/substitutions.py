"""Measures how much of a candidate's label a term explains, token by token.

A token explains itself. It also explains the tokens that replace it between a child and its parent
in this taxonomy, as "abnormality" replaces "aplasia".
"""

import numpy as np

from ...numerics.rows import Array
from ..sparse import Sparse, SparseScores, row_indices

_MIN_PROBABILITY = 0.03


class TokenSubstitutions:
    """`tokens` has a row for each visible concept, and `edges` links them to their parents."""

    def __init__(self, tokens: Sparse, edges: Sparse) -> None:
        self._tokens = tokens

        def frequencies(matrix: Sparse) -> Array:
            return np.bincount(matrix.indices, minlength=tokens.shape[1])

        self._idf = np.log((tokens.shape[0] + 2) / (frequencies(tokens) + 1))
        pairs = edges.tocoo()
        children, parents = tokens[pairs.row], tokens[pairs.col]
        shared = children.multiply(parents)
        in_children, in_both = frequencies(children), frequencies(shared)
        self._in_parent = (in_both + 0.3) / (in_children + 1)  # given that a child has the token
        self._in_child = (in_both + 0.3) / (frequencies(parents) + 1)  # given that a parent has it
        substitutions = ((children - shared).T @ (parents - shared)).tocsr()
        substitutions.data /= (in_children - in_both + 1.0)[row_indices(substitutions)]
        substitutions.data[substitutions.data < _MIN_PROBABILITY] = 0
        substitutions.eliminate_zeros()
        self._substitutions = substitutions

    def features(self, queries: Sparse, candidates: Array) -> dict[str, Array]:
        """Compare the queries' tokens with those of the `candidates`, which index `tokens`."""
        labels = self._tokens[candidates.ravel()]
        slot, token = row_indices(labels), labels.indices
        keys = (slot // candidates.shape[1]).astype(np.int64) << 32 | token
        own = SparseScores.from_csr(queries)
        same = _look_up(own, keys) > 0
        replacements = SparseScores.from_csr(queries @ self._substitutions)
        explained = np.maximum(same, np.minimum(_look_up(replacements, keys), 1))

        def label_sum(values: Array) -> Array:
            return np.bincount(slot, values, candidates.size).reshape(candidates.shape)

        def query_sum(weights: Array) -> Array:
            return np.bincount(own.queries, weights[own.targets], len(candidates))[:, None]

        idf, drop_cost = self._idf[token], -np.log1p(-self._in_parent)
        total, shared = label_sum(idf) + 1e-6, label_sum(idf * same)
        dropped = query_sum(drop_cost) - label_sum(drop_cost[token] * same)
        return {
            "rewording.same": shared / total,
            "rewording.explained": label_sum(idf * np.sqrt(explained)) / total,
            "rewording.surprise": -np.log1p(label_sum(-np.log(0.02 + 0.98 * explained))),
            "rewording.missing": -np.log1p(label_sum(-np.log1p(-self._in_child[token]) * ~same)),
            "rewording.term": shared / (query_sum(self._idf) + 1e-6),
            "rewording.dropped": -np.log1p(np.abs(dropped)),
        }


def _look_up(scores: SparseScores, keys: Array) -> Array:
    """Return the summed score at each of the pair `keys`, or zero."""
    scores = scores.sum_duplicates()
    known = np.append(scores.pair_keys(), [np.iinfo(np.int64).max])
    at = np.searchsorted(known, keys)
    return np.where(known[at] == keys, np.append(scores.scores, [0])[at], 0)
