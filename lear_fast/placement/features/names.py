"""Retrieves and compares concepts of two taxonomies by all their names."""

from collections.abc import Hashable, Iterable

import numpy as np

from ...lexicon.taxonomy import hierarchy_of
from ...numerics.rows import Array
from ...support.threads import batch_slices
from ..cells import nearest_points
from ..corpus import Corpus, Encode
from ..dense import WithinClassWhitening
from ..pairwise import best_of_each, dense_dots, highest, to_csr, top_per_row
from ..retrieval import BATCH_SIZE, Features
from ..sparse import Sparse, SparseScores, adjacency_matrix
from ..tfidf import TfidfIndex
from ..tokens import normalise_name
from .contrasts import Contrasts
from .wording import Wording

_SHRINKAGE = 0.3
_N_NEIGHBOURS = 16  # for each name, by embedding
_N_SPELLINGS = 5  # for each name, by each analyzer
_MAX_POSTINGS = 500  # terms in more names are not searched for, which keeps the search linear
_MAX_HOMONYMS = 100  # pairs of concepts with one name; only the hierarchy can sort out more
_MAX_NAMES = 24  # of each concept, which are compared with the other concept's by embedding
_N_NAME_PAIRS = 3  # of those, the closest are also compared word by word


class NameIndex:
    """The labels, synonyms and related names of a source and a target taxonomy.

    `entries` starts with the source's labels, then has the target's, and then the other names.
    `confirmed` is a (sources, targets) matrix of the pairs that are known to mean the same.
    """

    def __init__(
        self, source: Corpus, target: Corpus, confirmed: Sparse, encode: Encode, threads: int
    ) -> None:
        self._offset, size = source.size, source.size + target.size
        self.shape = source.size, target.size
        names, owners = [*source.labels.names, *target.labels.names], [np.arange(size)]
        for corpus, offset in ((source, 0), (target, self._offset)):
            tree = hierarchy_of(corpus.taxonomy)
            for listing in (tree.synonyms, tree.related):
                names += listing.texts
                owners.append(np.asarray(listing.rows, int) + offset)
        self._owners = np.concatenate(owners)
        self.entries = target.queries(
            names, [""] * len(names), lambda texts: source.vectors_of(texts, encode)
        )
        groups = adjacency_matrix(self._owners, np.arange(len(names)), (size, len(names)))
        self.counts = groups.getnnz(axis=1)
        self._names = top_per_row(groups, _MAX_NAMES)
        self._spellings = _numbered(map(normalise_name, names))
        stems = map("".join, self.entries.name_tokens)
        self._stems = _numbered(stem or name for stem, name in zip(stems, names, strict=True))
        self.homonyms = self._homonyms()
        synonyms = self._synonym_sets(groups, confirmed)
        points = self.entries.embed()
        whitening = WithinClassWhitening(points, synonyms.T.tocsr(), _SHRINKAGE)
        self.points = whitening.transform_in_place(points)
        # Some encoders put all texts close together, so the typical cosine is mapped to zero.
        self.typical_cosine = min(float(whitening.mean @ whitening.mean), 0.99)
        self.wording = Wording(self.entries, synonyms)
        self._contrasts = Contrasts(self.wording.words, self.homonyms)
        self.cosines, self.proposals = self._search(threads)

    def compare(self, sources: Array, targets: Array) -> Features:
        """Return the features of each pair of concepts, from their closest pair of names."""
        n_pairs, targets = len(sources), targets + self._offset
        left = SparseScores(np.arange(n_pairs), sources, targets).propagate(self._names)
        both = SparseScores(left.queries, left.scores, left.targets).propagate(self._names)
        pairs, own, other = both.queries, both.scores, both.targets
        cosines = dense_dots(self.points, self.points, own, other)
        same = self._stems[own] == self._stems[other]
        n_same = np.bincount(pairs, same, n_pairs)
        mean = np.bincount(pairs, cosines, n_pairs) / np.bincount(pairs, minlength=n_pairs)
        kept = best_of_each(pairs, cosines + same, _N_NAME_PAIRS)
        pairs, own, other, cosines, same = (a[kept] for a in (pairs, own, other, cosines, same))
        found = self.wording.compare(own, other)
        explained = found["words.source_explained"] + found["words.target_explained"]
        best = best_of_each(pairs, cosines + same + found["letters.cosine"] + explained, 1)
        own, other, rows = own[best], other[best], self.entries.name_rows
        plain = dense_dots(self.entries.vectors, self.entries.vectors, rows[own], rows[other])
        return {name: values[best] for name, values in found.items()} | {
            **self._contrasts.compare(own, other),
            "names.cosine": cosines[best_of_each(pairs, cosines, 1)],
            "names.mean_cosine": mean,
            "names.plain_cosine": self.centred(plain),
            "names.equal": self._spellings[own] == self._spellings[other],
            "names.same_stems": same[best],
            "names.n_same": np.log1p(n_same),
            "names.same_labels": self._stems[sources] == self._stems[targets],
            "names.source_count": np.log(np.minimum(self.counts[sources], 8)),
            "names.target_count": np.log(np.minimum(self.counts[targets], 8)),
        }

    def renamed_share(self, links: Sparse) -> float:
        """Return the share of the links' weight that joins concepts with different labels."""
        pairs = SparseScores.from_csr(links)
        differ = self._stems[pairs.queries] != self._stems[pairs.targets + self._offset]
        return float((pairs.scores @ differ + 0.5) / (pairs.scores.sum() + 5))

    def centred(self, cosines: Array) -> Array:
        """Rescale cosines of unwhitened vectors. Zero, which means that one is missing, stays."""
        scaled = (cosines - self.typical_cosine) / (1 - self.typical_cosine)
        return np.where(cosines != 0, np.clip(scaled, -1, 1), 0)

    def _homonyms(self) -> Sparse:
        """Return a matrix with a one for each source and target that share a name."""
        shape = sum(self.shape), self._stems.max() + 1
        named = adjacency_matrix(self._owners, self._stems, shape)
        source, target = named[: self._offset], named[self._offset :]
        rare = source.getnnz(axis=0).astype(float) * target.getnnz(axis=0) <= _MAX_HOMONYMS
        return (source[:, rare] @ target[:, rare].T).minimum(1).tocsr()

    def _synonym_sets(self, groups: Sparse, confirmed: Sparse) -> Sparse:
        """Return a row of distinct names for each meaning, from which to learn how names vary.

        A source's names join its target's if the pair is confirmed, or if they share a name with
        each other and with no third concept.
        """
        pairs = SparseScores.from_csr(self.homonyms)
        n_targets, n_sources = self.homonyms.getnnz(axis=1), self.homonyms.getnnz(axis=0)
        mutual = pairs.select((n_targets[pairs.queries] == 1) & (n_sources[pairs.targets] == 1))
        meanings = np.arange(groups.shape[0])
        for known in (mutual, SparseScores.from_csr(confirmed)):
            meanings[known.queries] = known.targets + self._offset
        named = SparseScores(meanings[self._owners], self._stems, self._stems)
        rows = np.unique(named.pair_keys(), return_index=True)[1]
        return adjacency_matrix(named.queries[rows], rows, groups.shape)

    def _search(self, threads: int) -> tuple[Sparse, Sparse]:
        """Return each source's cosines to its nearest targets, and its retrieval scores."""
        own = np.flatnonzero(self._owners < self._offset)
        other = np.flatnonzero(self._owners >= self._offset)
        sources, targets = self._owners[own], self._owners[other] - self._offset

        def by_concept(found: SparseScores) -> Sparse:
            pairs = SparseScores(sources[found.queries], targets[found.targets], found.scores)
            return to_csr(highest(pairs.select(pairs.scores > 0)), self.shape)

        near = nearest_points(self.points[own], self.points[other], _N_NEIGHBOURS, threads)
        cosines = top_per_row(by_concept(near), _N_NEIGHBOURS)
        proposals = cosines + self.homonyms
        groups = adjacency_matrix(np.arange(len(other)), targets, (len(other), self.shape[1]))
        for kind in ("letters", "words"):
            terms = self.entries.term_matrix(kind).matrix
            indexed = terms[other]
            index = TfidfIndex(indexed, groups)
            queries = terms[own]
            queries.data *= (indexed.getnnz(axis=0) <= _MAX_POSTINGS)[queries.indices]
            queries.eliminate_zeros()
            parts = []
            for span in batch_slices(len(own), BATCH_SIZE):
                found = index.entry_scores(queries[span]).top_k(_N_SPELLINGS)
                parts.append(found._replace(queries=found.queries + span.start))
            proposals += 0.7 * by_concept(SparseScores.concatenate(*parts))
        return cosines, proposals


def _numbered(keys: Iterable[Hashable]) -> Array:
    """Return a number for each key, which is the same for equal keys."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
