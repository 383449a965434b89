"""Retrieves and compares concepts of two taxonomies by all their names."""

from collections.abc import Hashable, Iterable

import numpy as np

from ...numerics.rows import Array
from ...support.threads import batch_slices
from ..cells import nearest_points
from ..corpus import Corpus, Encode
from ..dense import WithinClassWhitening
from ..pairwise import best_of_each, dense_dots, highest, to_csr, top_per_row, values_at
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
_MAX_NAMES = 8  # of each concept are always compared; the others only if the search finds them
_N_NAME_PAIRS = 3  # of those, the closest are also compared word by word


class NameIndex:
    """The labels, synonyms and related names of a source and a target taxonomy.

    Names are numbered: the source's labels, then the target's, and then the other names.
    `confirmed` is a (sources, targets) matrix of the pairs that are known to mean the same.
    """

    def __init__(
        self, source: Corpus, target: Corpus, confirmed: Sparse, encode: Encode, threads: int
    ) -> None:
        self._offset, size = source.size, source.size + target.size
        self.shape = source.size, target.size
        names, owners = [*source.labels.names, *target.labels.names], [np.arange(size)]
        for corpus, offset in ((source, 0), (target, self._offset)):
            others = slice(corpus.size, corpus.first_example)
            names += corpus.entries.names[others]
            owners.append(corpus.owners[others] + offset)
        self._owners = np.concatenate(owners)
        self._entries = target.queries(
            names, [""] * len(names), lambda texts: source.vectors_of(texts, encode)
        )
        groups = adjacency_matrix(self._owners, np.arange(len(names)), (size, len(names)))
        self._counts = groups.getnnz(axis=1)
        self._first_names = top_per_row(groups, _MAX_NAMES)
        self._spellings = _numbered(map(normalise_name, names))
        stems = map("".join, self._entries.name_tokens)
        self._stems = _numbered(stem or name for stem, name in zip(stems, names, strict=True))
        self.homonyms = self._homonyms(source, target)
        synonyms = self._synonym_sets(groups, confirmed)
        points = self._entries.embed()
        whitening = WithinClassWhitening(points, synonyms.T.tocsr(), _SHRINKAGE)
        self.points = whitening.transform_in_place(points)
        # Some encoders put all texts close together, so the typical cosine is mapped to zero.
        self._typical_cosine = min(float(whitening.mean @ whitening.mean), 0.99)
        self.wording = Wording(self._entries, synonyms)
        self._contrasts = Contrasts(self.wording.words, self.homonyms)
        results = self._search(threads)
        near, letters, words = (self._by_concept(found, found.scores) for found in results)
        self.cosines = top_per_row(near, _N_NEIGHBOURS)
        self.proposals = self.cosines + self.homonyms + 0.7 * (letters + words)
        found, is_late = SparseScores.concatenate(*results), self._first_names.getnnz(axis=0) == 0
        found = found.select(is_late[found.queries] | is_late[found.targets])
        self._late_names = [self._by_concept(found, rows) for rows in found[:2]]

    def compare(self, sources: Array, targets: Array) -> Features:
        """Return the features of each pair of concepts, from their closest pair of names."""
        pairs, own, other = self._name_pairs(sources, targets)
        n_pairs, targets = len(sources), targets + self._offset
        cosines = dense_dots(self.points, self.points, own, other)
        same = self._stems[own] == self._stems[other]
        n_same = np.bincount(pairs, same, n_pairs)
        mean = np.bincount(pairs, cosines, n_pairs) / np.bincount(pairs, minlength=n_pairs)
        kept = best_of_each(pairs, cosines + same, _N_NAME_PAIRS)
        pairs, own, other = pairs[kept], own[kept], other[kept]
        cosines, same = cosines[kept], same[kept]
        found = self.wording.compare(own, other)
        explained = found["words.source_explained"] + found["words.target_explained"]
        best = best_of_each(pairs, cosines + same + found["letters.cosine"] + explained, 1)
        own, other, rows = own[best], other[best], self._entries.name_rows
        plain = dense_dots(self._entries.vectors, self._entries.vectors, rows[own], rows[other])
        return {name: values[best] for name, values in found.items()} | {
            **self._contrasts.compare(own, other),
            "names.cosine": cosines[best_of_each(pairs, cosines, 1)],
            "names.mean_cosine": mean,
            "names.plain_cosine": self.centred(plain),
            "names.equal": self._spellings[own] == self._spellings[other],
            "names.same_stems": same[best],
            "names.n_same": np.log1p(n_same),
            "names.same_labels": self._stems[sources] == self._stems[targets],
            "names.source_label": own == sources,
            "names.target_label": other == targets,
            "names.source_count": np.log(np.minimum(self._counts[sources], 8)),
            "names.target_count": np.log(np.minimum(self._counts[targets], 8)),
        }

    def renamed_share(self, links: Sparse) -> float:
        """Return the share of the links' weight that joins concepts with different labels."""
        pairs = SparseScores.from_csr(links)
        differ = self._stems[pairs.queries] != self._stems[pairs.targets + self._offset]
        return float((pairs.scores @ differ + 0.5) / (pairs.scores.sum() + 5))

    def centred(self, cosines: Array) -> Array:
        """Rescale cosines of unwhitened vectors. Zero, which means that one is missing, stays."""
        scaled = (cosines - self._typical_cosine) / (1 - self._typical_cosine)
        return np.where(cosines != 0, np.clip(scaled, -1, 1), 0)

    def _homonyms(self, source: Corpus, target: Corpus) -> Sparse:
        """Return a matrix with a one for each source and target that share a name.

        A name that very many concepts have, such as "Other", counts only with its parent's label.
        """
        size, n_stems = sum(self.shape), self._stems.max() + 1
        children, parents = np.vstack([source.edges, target.edges + self._offset]).T
        keys = np.append(self._stems, n_stems * (1 + self._stems[parents]) + self._stems[children])
        distinct, columns = np.unique(keys, return_inverse=True)
        named = adjacency_matrix(np.append(self._owners, children), columns, (size, len(distinct)))
        own, other = named[: self._offset], named[self._offset :]
        rare = own.getnnz(axis=0).astype(float) * other.getnnz(axis=0) <= _MAX_HOMONYMS
        return (own[:, rare] @ other[:, rare].T).minimum(1).tocsr()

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

    def _search(self, threads: int) -> list[SparseScores]:
        """Return similar pairs of a source's and a target's name: by embedding, then by TF-IDF."""
        own = np.flatnonzero(self._owners < self._offset)
        other = np.flatnonzero(self._owners >= self._offset)
        results = [nearest_points(self.points[own], self.points[other], _N_NEIGHBOURS, threads)]
        groups = adjacency_matrix(
            np.arange(len(other)), self._owners[other] - self._offset, (len(other), self.shape[1])
        )
        for kind in ("letters", "words"):
            terms = self._entries.term_matrix(kind).matrix
            index, queries = TfidfIndex(terms[other], groups), terms[own]
            queries.data *= (terms[other].getnnz(axis=0) <= _MAX_POSTINGS)[queries.indices]
            queries.eliminate_zeros()
            parts = []
            for span in batch_slices(len(own), BATCH_SIZE):
                found = index.entry_scores(queries[span]).top_k(_N_SPELLINGS)
                parts.append(found._replace(queries=found.queries + span.start))
            results.append(SparseScores.concatenate(*parts))
        similar = (found.select(found.scores > 0) for found in results)
        return [SparseScores(own[s.queries], other[s.targets], s.scores) for s in similar]

    def _by_concept(self, found: SparseScores, values: Array) -> Sparse:
        """Return a (sources, targets) matrix of `values`, at the best-scoring pairs of names."""
        sources, targets = self._owners[found.queries], self._owners[found.targets] - self._offset
        pairs = SparseScores(sources, targets, found.scores)
        return to_csr(pairs.with_scores(values).select(highest(pairs)), self.shape)

    def _name_pairs(self, sources: Array, targets: Array) -> tuple[Array, Array, Array]:
        """Return the pairs of names to compare, after the position of their pair of concepts.

        They are all pairs of the concepts' first names, and the best pair that the search found
        among the other names.
        """
        positions, others = np.arange(len(sources)), targets + self._offset
        left = SparseScores(positions, sources, others).propagate(self._first_names)
        both = SparseScores(left.queries, left.scores, left.targets).propagate(self._first_names)
        own, other = (values_at(table, sources, targets).astype(int) for table in self._late_names)
        late = SparseScores(positions, other, own).select(other > 0)
        both = SparseScores.concatenate(both, late)
        both = both.select(np.argsort(both.queries, kind="stable"))
        return both.queries, both.scores, both.targets


def _numbered(keys: Iterable[Hashable]) -> Array:
    """Return a number for each key, which is the same for equal keys."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
