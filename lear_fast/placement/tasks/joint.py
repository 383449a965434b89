"""Places a batch of terms together.

A second ranker lets a term's parent be another term of the batch. The shares of the three kinds of
parent are then estimated from the batch by expectation-maximisation, and the probabilities are
reweighted to them (Saerens, Latinne and Decaestecker, 2002). A third ranker corrects each term's
probabilities by those of the other terms. Terms with definitions have their own rankers.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...numerics.calibration import candidate_probabilities
from ...numerics.rows import Array
from ..answers import Suggestion
from ..corpus import Corpus, Entries
from ..features.families import family_features
from ..features.joint import FirstStage, JointBatch, joint_features
from ..predict import score
from ..ranker import Ranker
from ..retrieval import CandidateBatch

STAGES = ("joint", "joint_defined", "families", "families_defined")
INNER, LEAF, NEW = range(3)  # the kinds of parent: with children, without, or another new term
PRIOR = np.array([0.7, 0.2, 0.1])  # their shares, which every saved joint ranker assumes
LEAF_SHARE = 0.15  # the share of leaves among parents, which every saved first stage assumes

PRIOR_TERMS = 4  # the weight of the prior against the batch, in terms
_EM_STEPS = 200
_FIRST_STAGE_WEIGHT = 0.7  # in a batch whose parents all have children already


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
    corpus: Corpus, rankers: Mapping[str, Ranker], queries: Entries, first: FirstStage
) -> JointResult:
    """Rerank the first stage's candidates together with the other queries."""
    n_children = np.diff(corpus.children.indptr)
    is_new = np.array([not corpus.concepts_named(name) for name in queries.names])
    joint = joint_features(corpus, n_children, queries, first, is_new)
    second = second_stage(rankers, joint, n_children)
    batch = joint.batch._replace(features=family_features(corpus, joint, second))
    third = candidate_probabilities(_score(rankers, "families", batch) + log_odds(second))
    third = _blend_with_first_stage(third, joint, parent_kinds(batch.candidates, n_children))
    # The first stage's other candidates divide up "none of these".
    seen = (first.candidates[:, :, None] == batch.candidates[:, None, :]).any(axis=2)
    rest = _remainder(third) * candidate_probabilities(np.where(seen, -np.inf, first.logits))
    candidates = np.hstack([batch.candidates, np.where(seen, -1, first.candidates)])
    probabilities = np.hstack([third, rest])
    cyclic = _would_close_a_cycle(np.maximum(candidates - corpus.size, -1), probabilities)
    probabilities = reweight(probabilities, ~cyclic)
    masses = np.bincount(parent_kinds(candidates, n_children).ravel(), probabilities.ravel(), 3)
    return JointResult(np.where(cyclic, -1, candidates), probabilities, masses / len(queries))


def second_stage(rankers: Mapping[str, Ranker], joint: JointBatch, n_children: Array) -> Array:
    """Return the candidates' probabilities, given the batch's own shares of the kinds of parent."""
    probabilities = candidate_probabilities(_score(rankers, "joint", joint.batch) + joint.logits)
    kinds = parent_kinds(joint.batch.candidates, n_children)
    return reweight(probabilities, (estimate_shares(probabilities, kinds, PRIOR) / PRIOR)[kinds])


def _score(rankers: Mapping[str, Ranker], stage: str, batch: CandidateBatch) -> Array:
    defined, logits = batch.features["joint.defined"], np.zeros(batch.candidates.shape)
    for task, rows in ((stage, ~defined), (f"{stage}_defined", defined)):
        if rows.any():
            logits = np.where(rows, score(rankers[task], batch), logits)
    return logits


def _blend_with_first_stage(probabilities: Array, joint: JointBatch, kinds: Array) -> Array:
    """Average the logits with the first stage's, as far as the batch resembles held-out leaves.

    The first stage was fine-tuned on those leaves, and ranks them best. It knows nothing about new
    parents, so it takes over their probabilities.
    """
    masses = np.bincount(kinds.ravel(), probabilities.ravel(), 3) + PRIOR_TERMS * PRIOR
    factors = masses / masses[:NEW].sum() / [1 - LEAF_SHARE, LEAF_SHARE, np.inf]
    first = np.exp(joint.logits) * (kinds != NEW) * (joint.batch.candidates >= 0)
    first /= np.maximum(first.sum(axis=1, keepdims=True) + 1e-4, 1)
    new = probabilities * (kinds == NEW)
    first = new + _remainder(new) * reweight(first, factors[kinds])
    weight = _FIRST_STAGE_WEIGHT * masses[INNER] / masses.sum()
    logits = (1 - weight) * log_odds(probabilities) + weight * log_odds(first)
    return candidate_probabilities(logits)


def log_odds(probabilities: Array) -> Array:
    """Return the logits from which `candidate_probabilities` would give `probabilities`."""
    logits: Array = np.log(np.maximum(probabilities, 1e-30) / _remainder(probabilities))
    return logits


def _remainder(probabilities: Array) -> Array:
    """Return a column with each query's probability of "none of these"."""
    none: Array = np.maximum(1 - probabilities.sum(axis=1, keepdims=True), 1e-12)
    return none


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
    weighted: Array = probabilities * factors
    weighted /= weighted.sum(axis=1, keepdims=True) + _remainder(probabilities)
    return weighted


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
