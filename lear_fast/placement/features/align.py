"""Retrieves the targets that source concepts may correspond to, and computes their features."""

import numpy as np

from ...numerics.rows import Array, Matrix
from ..cells import nearest_points
from ..corpus import Corpus, Encode
from ..dense import gather_cosines, normalise
from ..pairwise import (
    dense_dots,
    row_shares,
    row_sums,
    sparse_dots,
    to_csr,
    top_per_row,
    values_at,
)
from ..retrieval import CandidateBatch, Features
from ..sparse import Sparse, SparseScores
from .context import asinh_scale
from .names import NameIndex
from .relatives import Lineage, Links, Relatives

N_CANDIDATES = 16
_DEFINITION_WEIGHT = 2
_N_BY_DEFINITION = 3
_MAX_FAN_OUT = 200  # children of the parent's counterpart; with more, none is proposed
_WITH_GAPS = (
    "names.cosine",
    "letters.cosine",
    "paths.cosine",
    "definitions.cosine",
    "names.score",
    "paths.label_below",
)


class AlignFeaturizer:
    """An index of a source and a target taxonomy. `confirmed` holds the known exact matches."""

    def __init__(
        self, source: Corpus, target: Corpus, confirmed: Sparse, encode: Encode, threads: int
    ) -> None:
        self._source, self._target = source, target
        self._names = names = NameIndex(source, target, confirmed, encode, threads)
        self._lineages = Lineage(source), Lineage(target)
        spans = slice(source.size), slice(source.size, source.size + target.size)
        self._labels = [names.points[span] for span in spans]
        words = [names.wording.words[span] for span in spans]
        self._label_words = [names.wording.shares[span] for span in spans]
        # A path is the weighted sum of its labels' vectors, so it needs no encoding of its own.
        self._contexts: list[dict[str, Matrix]] = []
        self._path_words: list[Sparse] = []
        for lineage, labels, own in zip(self._lineages, self._labels, words, strict=True):
            above, below = (normalise(g @ labels) for g in (lineage.ancestors, lineage.children))
            self._contexts.append({"label": labels, "above": above, "below": below})
            self._path_words.append((own + lineage.ancestors.sign() @ own).sign().sorted_indices())
        odds = names.cosines.copy()
        odds.data = np.exp(odds.data / 0.1)
        self.votes = row_shares(odds)
        self._votes_below = self.votes @ self._lineages[1].parents
        self._n_homonyms = row_sums(names.homonyms)
        rivals = SparseScores.from_csr(names.cosines.T.tocsr()).top_k(2)
        self._rivals = np.zeros((target.size, 2), np.float32)  # the two highest cosines to each
        is_second = np.diff(rivals.queries, prepend=-1) == 0
        self._rivals[rivals.queries, is_second.astype(int)] = rivals.scores
        known_words = words[1].getnnz(axis=0) > 0
        self._overall = {
            "overall.shared_words": np.array((self._label_words[0] @ known_words).mean()),
            "overall.cosine": np.array(names.cosines.max(axis=1).mean()),
        }
        self._proposals = names.proposals
        if source.labels.definition_rows.any() or target.labels.definition_rows.any():
            defined = (corpus.labels.embed(_DEFINITION_WEIGHT) for corpus in (source, target))
            near = nearest_points(next(defined), next(defined), _N_BY_DEFINITION, threads)
            self._proposals = names.proposals + to_csr(near, names.shape).maximum(0)

    def initial_links(self) -> Links:
        """Link the concepts that share a name. Paths decide among several of one name."""
        pairs = SparseScores.from_csr(self._names.homonyms)
        sides = pairs.queries, pairs.targets
        similarity = dense_dots(self._contexts[0]["above"], self._contexts[1]["above"], *sides)
        similarity += dense_dots(self._labels[0], self._labels[1], *sides)
        odds = to_csr(pairs.with_scores(np.exp(similarity / 0.1)), self._names.shape)
        shares = row_shares(odds).minimum(row_shares(odds.T.tocsr()).T.tocsr())
        return Links(shares, shares)

    def relatives(self, links: Links) -> Relatives:
        """Return what an estimate of the alignment says about each source's relatives."""
        return Relatives(*self._lineages, links, self._names.renamed_share(links.exact))

    def transform(self, rows: Array, relatives: Relatives) -> CandidateBatch:
        """Return the candidates of the sources `rows`, with their features."""
        candidates = self._select(rows, relatives)
        present = candidates >= 0
        sources, targets = rows[np.nonzero(present)[0]], candidates[present]
        found = self._names.compare(sources, targets) | relatives.compare(sources, targets)
        found |= self._compare(sources, targets, found)
        features: Features = dict(self._overall)
        for name, values in found.items():
            features[name] = np.zeros(candidates.shape, np.float32)
            features[name][present] = values
        features |= self._path_cosines(rows, candidates)
        for name in _WITH_GAPS:
            best = np.where(present, features[name], -1).max(axis=1, keepdims=True)
            features[f"{name}_gap"] = best - features[name]
        return CandidateBatch(candidates, features, SparseScores.from_csr(self.votes[rows]))

    def _select(self, rows: Array, relatives: Relatives) -> Array:
        target, of_parents = self._lineages[1], relatives.of_parents[rows]
        # Names such as "Accessories" are too common to search for, but not among few children.
        above = SparseScores.from_csr(top_per_row(of_parents + relatives.inherited[rows], 2))
        above = above.select(target.n_children[above.targets] <= _MAX_FAN_OUT)
        below = above.propagate(target.children)
        cosines = dense_dots(self._labels[0], self._labels[1], rows[below.queries], below.targets)
        below = below.with_scores(np.minimum(below.scores, 1) * (0.5 + cosines)).top_k(3)
        structural = (
            2 * top_per_row(of_parents, 2)
            + 2 * top_per_row(relatives.inherited[rows], 2)
            + 2 * top_per_row(relatives.above_children[rows], 2)
            + 2 * top_per_row(self._votes_below[rows], 2)
        )
        proposals = self._proposals[rows] + structural + 10 * relatives.links.best[rows]
        scores = SparseScores.concatenate(SparseScores.from_csr(proposals), below)
        return scores.top_targets(len(rows), N_CANDIDATES)

    def _compare(self, sources: Array, targets: Array, found: Features) -> Features:
        """Return the features from definitions, paths' words, and other concepts' names."""
        cosines, (first, second) = found["names.cosine"], self._rivals[targets].T
        explained = found["words.source_explained"] * found["words.target_explained"]
        words, paths = self._label_words, self._path_words
        own, other = self._source.labels, self._target.labels

        def plain(own_rows: Array, other_rows: Array) -> Array:
            rows, others = own_rows[sources], other_rows[targets]
            if not (rows.any() and others.any()):
                return np.zeros(len(rows))
            return self._names.centred(dense_dots(own.vectors, other.vectors, rows, others))

        return {
            "names.score": (cosines + found["letters.cosine"] + explained) / 3,
            "names.lead": cosines - np.where(cosines > first - 1e-4, second, first),
            "names.homonyms": np.log1p(np.minimum(self._n_homonyms[sources], 5)),
            "votes.own": asinh_scale(values_at(self.votes, sources, targets)),
            "votes.below": asinh_scale(values_at(self._votes_below, sources, targets)),
            "votes.beside": asinh_scale(
                sparse_dots(self._votes_below, self._lineages[1].parents, sources, targets)
            ),
            "paths.source_words": sparse_dots(words[0], paths[1], sources, targets),
            "paths.target_words": sparse_dots(paths[0], words[1], sources, targets),
            "definitions.both": (own.definition_rows[sources] > 0)
            & (other.definition_rows[targets] > 0),
            "definitions.cosine": plain(own.definition_rows, other.definition_rows),
            "definitions.source": plain(own.definition_rows, other.name_rows),
            "definitions.target": plain(own.name_rows, other.definition_rows),
        }

    def _path_cosines(self, rows: Array, candidates: Array) -> Features:
        features = {
            f"paths.{own}_{other}": gather_cosines(queries[rows], points, candidates)
            for own, queries in self._contexts[0].items()
            for other, points in self._contexts[1].items()
        }
        upward = [values for name, values in features.items() if "below" not in name]
        return features | {"paths.cosine": np.sum(upward, axis=0) / 3}
