"""Places a batch of terms together.

A second ranker lets a term's parent be another term of the batch. The shares of the three kinds of
parent are then estimated from the batch by expectation-maximisation, and the probabilities are
reweighted to them (Saerens, Latinne and Decaestecker, 2002).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...numerics.calibration import candidate_probabilities
from ...numerics.rows import Array
from ..answers import Suggestion
from ..corpus import Corpus, Entries
from ..features.joint import FirstStage, joint_features
from ..predict import score
from ..ranker import Ranker

INNER, LEAF, NEW = range(3)  # the kinds of parent: with children, without, or another new term
PRIOR = np.array([0.7, 0.2, 0.1])  # their shares, which every saved joint ranker assumes

PRIOR_TERMS = 4  # the weight of the prior against the batch, in terms
_EM_STEPS = 200


class JointResult(NamedTuple):
    """A candidate is a concept, another query as `corpus.size` + its row, or -1 for padding."""

    candidates: Array
    probabilities: Array
    shares: Array  # of INNER, LEAF and NEW parents in the batch


def parent_kinds(candidates: Array, n_children: Array) -> Array:
    """Return INNER, LEAF or NEW for each candidate."""
    is_leaf = n_children[np.minimum(candidates, len(n_children) - 1)] == 0
    return np.where(candidates >= len(n_children), NEW, np.where(is_leaf, LEAF, INNER))


def place_jointly(
    corpus: Corpus, ranker: Ranker, queries: Entries, first: FirstStage
) -> JointResult:
    """Rerank the first stage's candidates together with the other queries."""
    n_children = np.diff(corpus.children.indptr)
    is_new = np.array([not corpus.concepts_named(name) for name in queries.names])
    batch, remainder = joint_features(corpus, n_children, queries, first, is_new)
    second = candidate_probabilities(score(ranker, batch))
    # The candidates that the second stage did not see divide up its "none of these".
    unseen = np.maximum(1 - second.sum(axis=1, keepdims=True), 0)
    rest = unseen * candidate_probabilities(remainder.logits)
    candidates = np.hstack([batch.candidates, remainder.candidates])
    probabilities = np.hstack([second, rest])
    kinds = parent_kinds(candidates, n_children)
    shares = estimate_shares(probabilities, kinds, PRIOR)
    probabilities = reweight(probabilities, (shares / PRIOR)[kinds])
    cyclic = _would_close_a_cycle(np.maximum(candidates - corpus.size, -1), probabilities)
    return JointResult(np.where(cyclic, -1, candidates), reweight(probabilities, ~cyclic), shares)


def estimate_shares(probabilities: Array, kinds: Array, prior: Array) -> Array:
    """Return the share of each kind of answer in a batch, given probabilities under `prior`."""
    masses = np.column_stack(
        [(probabilities * (kinds == k)).sum(axis=1) for k in range(len(prior))]
    )
    shares = prior
    for _ in range(_EM_STEPS):
        counts = reweight(masses, shares / prior).sum(axis=0) + PRIOR_TERMS * prior
        shares = counts / counts.sum()
    return shares


def reweight(probabilities: Array, factors: Array) -> Array:
    """Multiply the odds against "none of these" by `factors`."""
    none = np.maximum(1 - probabilities.sum(axis=1, keepdims=True), 1e-12)
    weighted: Array = probabilities * factors
    return weighted / (weighted.sum(axis=1, keepdims=True) + none)


def _would_close_a_cycle(parents: Array, probabilities: Array) -> Array:
    """Mark candidates, so that the most probable unmarked ones form a forest.

    `parents` holds rows of the batch, or -1 for other candidates. Edges are accepted greedily, in
    order of their odds against the term's best existing concept. A candidate is marked if it is
    then below the term.
    """
    fallback = np.where(parents < 0, probabilities, 0).max(axis=1, keepdims=True)
    odds = probabilities / np.maximum(fallback, 1e-30)
    rows, columns = np.nonzero(parents >= 0)
    order = np.argsort(-odds[rows, columns], kind="stable")
    edges = list(zip(rows[order].tolist(), columns[order].tolist(), strict=True))
    chosen = [-1] * len(parents)

    def is_below(row: int, top: int) -> bool:
        while row not in (top, -1):
            row = chosen[row]
        return row == top

    for row, column in edges:
        if odds[row, column] > 1 and chosen[row] < 0 and not is_below(parents[row, column], row):
            chosen[row] = int(parents[row, column])
    cyclic = np.zeros(parents.shape, bool)
    for row, column in edges:
        cyclic[row, column] = is_below(parents[row, column], row)
    return cyclic


def add_new_parents(
    answers: list[list[Suggestion]],
    names: list[str],
    ids: list[str],
    parents: Array,
    probabilities: Array,
    k: int,
) -> list[list[Suggestion]]:
    """Merge other terms into each term's suggestions of existing concepts.

    `parents` holds rows of the batch, and is negative for other candidates.
    """
    merged = []
    for row, existing in enumerate(answers):
        new = [
            (Suggestion(ids[parent], names[parent], (), probability, is_new=True), parent)
            for parent, probability in zip(
                parents[row].tolist(), probabilities[row].tolist(), strict=True
            )
            if parent >= 0
        ]
        ranked = sorted([*((s, -1) for s in existing), *new], key=lambda pair: -pair[0].probability)
        merged.append(ranked[:k])

    def path(row: int) -> tuple[str, ...]:
        """Follow first suggestions up to an existing concept."""
        labels = [names[row]]
        while merged[row] and merged[row][0][1] >= 0:
            row = merged[row][0][1]
            labels.append(names[row])
        return (*(merged[row][0][0].path if merged[row] else ()), *reversed(labels))

    return [
        [replace(s, path=path(parent)) if s.is_new else s for s, parent in ranked]
        for ranked in merged
    ]
