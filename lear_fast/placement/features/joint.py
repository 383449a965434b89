"""Candidates and features for placing a batch of terms together.

This is a second ranking stage. A term's candidates are its best existing concepts from the first
stage, and the most similar other terms of the batch. The features compare the term with each
candidate, and with where the first stage put the term's neighbours in the batch.
"""

import re
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from ...numerics.calibration import candidate_probabilities
from ...numerics.rows import Array, Matrix
from ..corpus import Corpus, Entries
from ..dense import Neighbours, gather_cosines, nonzero_rows, normalise
from ..retrieval import CandidateBatch, Features
from ..sparse import ScoreLookup, Sparse, SparseScores
from ..tfidf import TermMatrix
from ..tokens import NAME_ANALYZERS, Tokens, normalise_name
from . import PASSED_ON
from .context import asinh_scale
from .mentions import find_mentions

_N_BEST = 14  # half are leaves and half have children, as far as there are enough of each
_N_VOTED = 4
N_EXISTING = _N_BEST + _N_VOTED
N_NEW = 8
_N_NEIGHBOURS = 16  # in the batch
_DEFINITION_WEIGHT = 1.0
_MEAN_SAMPLE = 2000  # concepts from which the mean embedding is estimated
_OPENING_TOKENS = 8  # of a definition
_MIN_LOG = -9.0
_WITH_GAPS = (
    "joint.cosine",
    "joint.name_cosine",
    "joint.gloss_cosine",
    "joint.covered",
    "joint.covers",
    "joint.opening_covered",
    "joint.in_gloss.early",
    "joint.to_siblings",
)
_LIST = re.compile("[&,/]| and ")  # as in "Taps & Dies"


class FirstStage(NamedTuple):
    """The first ranker's result. Each array's shape starts with (queries, candidates)."""

    candidates: Array
    logits: Array
    features: Array  # those in PASSED_ON

    def take(self, rows: Array) -> "FirstStage":
        return FirstStage(*(part[rows] for part in self))


class JointBatch(NamedTuple):
    """In `batch.candidates`, the query at row `i` is the concept `corpus.size + i`."""

    batch: CandidateBatch
    logits: Array  # from the first stage; the second learns a correction to them
    neighbours: Array  # (queries, neighbours) rows of the most similar other queries, or -1
    kernels: Features  # how similar each query is to each of its neighbours, in several ways


def joint_features(
    corpus: Corpus, n_children: Array, queries: Entries, first: FirstStage, is_new: Array
) -> JointBatch:
    """Return the second stage's candidates and features.

    `n_children` counts each concept's visible children, and is -1 for a hidden concept. Only the
    queries in the mask `is_new` may be parents or children of other queries.
    """
    means = {weight: _mean(corpus, n_children, weight) for weight in (0, _DEFINITION_WEIGHT)}
    n_queries, vectors = len(queries), _centred(queries, _DEFINITION_WEIGHT, means)
    neighbours = Neighbours.find(vectors, vectors, _N_NEIGHBOURS + 1, nonzero_rows(vectors))
    similar = neighbours.first(_N_NEIGHBOURS + 1)
    similar = similar.select(similar.queries != similar.targets)
    by_level = _probabilities_by_level(first, n_children)
    cells, cosines = (similar.queries, similar.targets), np.maximum(similar.scores, 0)
    votes = {
        name: SparseScores.from_csr(
            csr_matrix((cosines**power, cells), (n_queries, n_queries)) @ sum(by_level.values())
        )
        for name, power in {"sharp": 4, "broad": 1}.items()
    }
    proposals = votes["sharp"].select(is_new[votes["sharp"].queries])
    existing = _choose_existing(first, n_children, proposals)
    # The pool holds the queries, then the concepts that are candidates.
    concepts, inverse = np.unique(np.maximum(existing, 0), return_inverse=True)
    pool = _Pool(corpus, n_children, queries, concepts, means)
    new = _similar_queries(queries, similar, pool.mentions, is_new)
    table = np.hstack(
        [np.where(existing < 0, -1, inverse.reshape(existing.shape) + n_queries), new]
    )

    features = pool.pair_features(table)
    features |= _first_stage_features(first, existing, n_children)
    features |= _agreement_features(by_level, votes, existing, new)
    features |= _generality_features(pool, similar, table, features["joint.logit"])
    for name in _WITH_GAPS:
        best = np.where(table >= 0, features[name], -1).max(axis=1, keepdims=True)
        features[f"{name}_gap"] = best - features[name]
    candidates = np.hstack([existing, np.where(new < 0, -1, new + corpus.size)])
    others = similar.top_targets(n_queries, _N_NEIGHBOURS)
    batch = CandidateBatch(candidates, features, similar)
    return JointBatch(batch, features["joint.logit"], others, pool.kernels(others))


def _mean(corpus: Corpus, n_children: Array, weight: float) -> Array:
    """Return the mean embedding of the visible concepts, with that weight on definitions."""
    visible = np.flatnonzero(n_children >= 0)
    sample = corpus.labels.embed(weight, visible[:: len(visible) // _MEAN_SAMPLE + 1])
    mean: Array = sample.sum(axis=0) / (len(sample) + 2)
    return mean


def _centred(entries: Entries, weight: float, means: dict[float, Array]) -> Matrix:
    """Return the entries' embeddings as unit vectors from the mean."""
    rows = entries.embed(weight)
    return normalise((rows - means[weight]) * nonzero_rows(rows)[:, None])


class _Pool:
    """The embeddings and tokens of the queries, followed by those of some concepts."""

    def __init__(
        self,
        corpus: Corpus,
        n_children: Array,
        queries: Entries,
        concepts: Array,
        means: dict[float, Array],
    ) -> None:
        labels, self.queries = corpus.labels, queries
        self.name_vectors, self.vectors = (
            np.vstack([_centred(e, weight, means) for e in (queries, labels.take(concepts))])
            for weight in (0, _DEFINITION_WEIGHT)
        )
        self.tokens = queries.name_tokens + [labels.name_tokens[row] for row in concepts]
        self._terms = TermMatrix(self.tokens, NAME_ANALYZERS["words"])
        self._words = self._terms.matrix
        texts = queries.names + [labels.names[row] for row in concepts]
        self._is_list = np.array([bool(_LIST.search(text)) for text in texts])
        self._idf, self.parent_odds = self._token_statistics(corpus, n_children, concepts)
        self._max_idf = np.log(np.count_nonzero(n_children >= 0) + 2)
        names: dict[Tokens, list[int]] = {}
        for row, tokens in enumerate(self.tokens):
            names.setdefault(tokens, []).append(row)
        everything, sizes = np.ones(len(self.tokens), bool), np.zeros(len(self.tokens), int)
        self.mentions = {
            "in_name": find_mentions(queries.name_tokens, names, everything, sizes, skip_own=True),
            "in_gloss": find_mentions(
                queries.definition_tokens, names, everything, sizes, skip_own=True
            ),
        }

    def _token_statistics(
        self, corpus: Corpus, n_children: Array, concepts: Array
    ) -> tuple[Array, Array]:
        """Return each token's IDF, and how typical each name's last token is of parents."""
        words = corpus.labels.term_matrix("words")
        known = words.matrix[np.flatnonzero(n_children >= 0)]
        counts = np.bincount(known.indices, minlength=known.shape[1])
        in_parents = words.matrix[np.flatnonzero(n_children > 0)].sum(axis=0).A1
        # These rows list the same tokens in the same order as those of `self._words`.
        rows = vstack([words.transform(*self.queries.analyzed("words")), words.matrix[concepts]])
        idf = np.zeros(self._words.shape[1])
        idf[self._words.indices] = np.log((known.shape[0] + 2) / (counts[rows.indices] + 1))
        last = np.append(rows.indices, [0])[np.where(np.diff(rows.indptr), rows.indptr[1:] - 1, -1)]
        prior = (np.count_nonzero(n_children > 0) + 1) / (known.shape[0] + 2)
        return idf, np.log((in_parents[last] + 2 * prior) / (counts[last] + 2) / prior)

    def _one_token(self, position: int) -> Sparse:
        """Return a matrix like `self._words` that has only each name's token at `position`."""
        tokens = [(name[position],) if name else () for name in self.tokens]
        return self._terms.transform(tokens, NAME_ANALYZERS["words"])

    def kernels(self, table: Array) -> Features:
        """Return similarities from 0 to 1 between each query and those in its row of `table`."""
        cosines = np.maximum(gather_cosines(self.vectors[: len(table)], self.vectors, table), 0)
        totals = self._words @ self._idf + 1e-6
        shared = _row_products(self._words, self._words, table, self._idf)
        ends = {"head": self._one_token(-1), "first": self._one_token(0)}
        found = {
            "broad": cosines,
            "sharp": cosines**4,
            "words": shared / np.sqrt(totals[: len(table), None] * totals[table]),
            **{name: _row_products(rows, rows, table) for name, rows in ends.items()},
        }
        return {name: values * (table >= 0) for name, values in found.items()}

    def pair_features(self, table: Array) -> Features:
        """Compare each query with the members of the pool in its row of `table`."""
        n_queries, own = len(table), np.arange(len(table))[:, None]
        totals = self._words @ self._idf + 1e-6
        shared = _row_products(self._words, self._words, table, self._idf)
        lengths = np.array(list(map(len, self.tokens)))
        is_head, is_first = (self._one_token(end) for end in (-1, 0))
        has_head, head_idf = _row_products(is_head, self._words, table), is_head @ self._idf
        tails = [(name[-1][-4:],) if name else () for name in self.tokens]
        is_tail = TermMatrix(tails, NAME_ANALYZERS["words"]).matrix
        openings = [tokens[:_OPENING_TOKENS] for tokens in self.queries.definition_tokens]
        in_opening = self._terms.transform(openings, NAME_ANALYZERS["words"])
        in_opening = _row_products(in_opening, self._words, table, self._idf)
        head_shared = _row_products(self._words, is_head, table, self._idf)
        glosses = self.queries.vectors[self.queries.definition_rows]
        # How many queries end in each member's last token.
        head_counts = is_head @ (is_head[:n_queries].T @ np.ones(n_queries))
        features = {
            "joint.cosine": gather_cosines(self.vectors[:n_queries], self.vectors, table),
            "joint.name_cosine": gather_cosines(
                self.name_vectors[:n_queries], self.name_vectors, table
            ),
            "joint.gloss_cosine": gather_cosines(glosses, self.name_vectors, table),
            "joint.opening_covered": in_opening / totals[table],
            "joint.modifiers_covered": (shared - head_shared) / (totals - head_idf + 0.5)[table],
            "joint.missing": np.log1p(np.maximum(totals[table] - shared, 0)),
            "joint.extra": np.log1p(np.maximum(totals[own] - shared, 0)),
            "joint.head_idf": head_idf[table] / self._max_idf,
            "joint.own_head_idf": head_idf[own] / self._max_idf,
            "joint.same_tail": _row_products(is_tail, is_tail, table),
            "joint.covered": shared / totals[table],
            "joint.covers": shared / totals[own],
            "joint.same_head": _row_products(is_head, is_head, table),
            "joint.has_head": has_head,
            "joint.has_first": _row_products(is_first, self._words, table),
            "joint.head_inside": _row_products(self._words, is_head, table),
            "joint.head_count": np.log1p(np.minimum(head_counts[table], 12)),
            "joint.own_head_count": np.log1p(np.minimum(head_counts[own], 12)),
            "joint.is_list": self._is_list[table],
            "joint.own_is_list": self._is_list[own],
            "joint.words": np.log1p(lengths[own]),
            "joint.longer": np.log1p(lengths[table]) - np.log1p(lengths[own]),
            "joint.parent_odds": self.parent_odds[table],
            "joint.own_parent_odds": self.parent_odds[own],
            "joint.defined": self.queries.has_definition()[:, None],
        }
        lookup = ScoreLookup(table, len(self.tokens))
        for side, mentions in self.mentions.items():
            for aspect in ("early", "first", "cover", "late"):
                features[f"joint.{side}.{aspect}"] = lookup.max(mentions[aspect])
            found = mentions["first"]
            counts = np.bincount(found.targets, found.scores, len(self.tokens))
            features[f"joint.{side}.count"] = np.log1p(np.minimum(counts[table], 6))
            found = found.select(found.targets < n_queries)
            reverse = SparseScores(found.targets, found.queries, found.scores)
            features[f"joint.{side}.reverse"] = lookup.max(reverse)
        return features


def _row_products(left: Sparse, right: Sparse, table: Array, weights: Array | None = None) -> Array:
    """Return the weighted dot product of each `left[i]` with the rows `right[table[i]]`."""
    own = np.repeat(np.arange(len(table)), table.shape[1])
    weights = np.ones(left.shape[1]) if weights is None else weights
    products: Array = left[own].multiply(right[table.ravel()]) @ weights
    return products.reshape(table.shape)


def _probabilities_by_level(first: FirstStage, n_children: Array) -> dict[str, Sparse]:
    """Return each query's probable parents if only leaves could be, and if only the others."""
    is_leaf, found = n_children[first.candidates] == 0, {}
    for level, mask in {"leaf": is_leaf, "inner": ~is_leaf}.items():
        values = candidate_probabilities(np.where(mask, first.logits, -np.inf))
        kept = values > 0.01
        cells = np.nonzero(kept)[0], first.candidates[kept]
        found[level] = csr_matrix((values[kept], cells), (len(values), len(n_children)))
    return found


def _choose_existing(first: FirstStage, n_children: Array, votes: SparseScores) -> Array:
    """Return the existing concepts that go on to the second stage.

    They are each query's best leaves and best other concepts, then those with the most `votes`.
    """
    order = np.argsort(-first.logits, axis=1, kind="stable")
    ranked = np.take_along_axis(first.candidates, order, axis=1)
    is_leaf = n_children[ranked] == 0
    ranks = np.where(is_leaf, is_leaf.cumsum(axis=1), (~is_leaf).cumsum(axis=1))
    ranks[ranked < 0] = ranked.shape[1] + 1
    best = np.take_along_axis(ranked, np.argsort(ranks, axis=1, kind="stable")[:, :_N_BEST], axis=1)
    votes = votes.select(~(best[votes.queries] == votes.targets[:, None]).any(axis=1))
    return np.hstack([best, votes.top_targets(len(best), _N_VOTED)])


def _similar_queries(
    queries: Entries,
    similar: SparseScores,
    mentions: dict[str, dict[str, SparseScores]],
    is_new: Array,
) -> Array:
    """Return the other queries that may be each query's parent, padded with -1."""
    found = SparseScores.concatenate(similar, *(side["early"] for side in mentions.values()))
    found = found.select(found.targets < len(queries))
    _, names = np.unique(list(map(normalise_name, queries.names)), return_inverse=True)
    allowed = is_new[found.queries] & is_new[found.targets]
    found = found.select(allowed & (names[found.queries] != names[found.targets]))
    return found.top_targets(len(queries), N_NEW)


def _first_stage_features(first: FirstStage, existing: Array, n_children: Array) -> Features:
    """Return the first stage's log probabilities and features. They are zero where it has none."""
    same = existing[:, :, None] == first.candidates[:, None, :]
    seen, cells = same.any(axis=2), (np.arange(len(same))[:, None], same.argmax(axis=2))
    total = np.logaddexp.reduce(first.logits, axis=1, initial=0, keepdims=True)
    logs = np.where(seen, np.maximum(first.logits[cells] - total, _MIN_LOG), _MIN_LOG)
    is_leaf = n_children[existing] == 0
    best_leaf, best_inner = (
        np.where(mask, logs, _MIN_LOG).max(axis=1, keepdims=True) for mask in (is_leaf, ~is_leaf)
    )
    passed_on = np.moveaxis(first.features[cells] * seen[..., None], 2, 0)
    of_existing = {
        **dict(zip(PASSED_ON, passed_on, strict=True)),
        "joint.is_existing": np.ones_like(logs),
        "joint.is_leaf": is_leaf,
        "joint.is_voted": ~seen,
        "joint.logit": logs,
        "joint.level_gap": np.where(is_leaf, best_leaf, best_inner) - logs,
    }
    return {
        **{name: np.pad(values, [(0, 0), (0, N_NEW)]) for name, values in of_existing.items()},
        "joint.best_leaf": best_leaf,
        "joint.best_inner": best_inner,
        "joint.best_none": np.maximum(-total, _MIN_LOG),
    }


def _agreement_features(
    by_level: dict[str, Sparse], votes: dict[str, SparseScores], existing: Array, new: Array
) -> Features:
    """Return how far the other queries share each query's candidates."""
    n_concepts, features = by_level["leaf"].shape[1], {}
    for level, placed in by_level.items():
        overlap = _row_products(placed, placed, new)
        best = placed.max(axis=1).toarray().ravel()
        features[f"joint.same_{level}"] = np.pad(np.sqrt(overlap), [(0, 0), (N_EXISTING, 0)])
        features[f"joint.their_{level}"] = np.pad(best[new], [(0, 0), (N_EXISTING, 0)])
    lookup = ScoreLookup(existing, n_concepts)
    for name, scores in votes.items():
        found = asinh_scale(np.minimum(lookup.sum(scores), 2))
        features[f"joint.votes_{name}"] = np.pad(found, [(0, 0), (0, N_NEW)])
    return features


def _generality_features(
    pool: _Pool, similar: SparseScores, table: Array, logits: Array
) -> Features:
    """Return whether a candidate is closer than the query to the query's context.

    A parent lies nearer than its child to the child's siblings, and to the concept above both.
    """
    n_queries, vectors = len(table), pool.vectors
    weights = np.maximum(similar.scores, 0) ** 4
    blend = csr_matrix((weights, (similar.queries, similar.targets)), (n_queries, len(vectors)))
    sums, own = blend @ vectors, np.arange(n_queries)[:, None]
    both = np.hstack([own, table])
    totals = np.bincount(similar.queries, weights, n_queries)[:, None]
    # A candidate from the batch is one of the neighbours, and must not count as its own sibling.
    own_weight = ScoreLookup(both, len(vectors)).sum(similar.with_scores(weights))
    to_siblings = (gather_cosines(sums, vectors, both) - own_weight) / (totals - own_weight + 0.05)
    best = table[own[:, 0], logits[:, :N_EXISTING].argmax(axis=1)]
    to_best = gather_cosines(vectors[best], vectors, both)
    return {
        "joint.to_siblings": to_siblings[:, 1:],
        "joint.own_to_siblings": to_siblings[:, :1],
        "joint.to_best": to_best[:, 1:],
        "joint.own_to_best": to_best[:, :1],
    }
