"""Document-term matrices, and TF-IDF search over entries and their groups."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count, repeat

import numpy as np
from scipy.sparse import csr_matrix

from ..numerics.rows import Array
from .sparse import Sparse, SparseScores, adjacency_matrix, row_indices
from .tokens import NAME_ANALYZERS, Analyzer, Tokens

_MIN_SHARE = 1 / 150  # of a term's weight in one group; this keeps the group matrices sparse
_MAX_FREQUENCY = 600  # a term in more entries than this, and in over 3% of them, is a stop word


class TermMatrix:
    """The document-term matrix of some texts, with its vocabulary.

    Column 0 is reserved for terms outside the vocabulary. A row may hold it several times.
    """

    def __init__(self, texts: Sequence[Tokens], analyzer: Analyzer) -> None:
        if analyzer is NAME_ANALYZERS["letters"]:
            self._vocabulary, self.matrix = _trigram_matrix(texts)
            return
        self._vocabulary = defaultdict(count(1).__next__)
        parts = _analyze(texts, analyzer, lambda terms: map(self._vocabulary.__getitem__, terms))
        self.matrix = csr_matrix(parts, (len(texts), len(self._vocabulary) + 1))

    def terms(self) -> list[str]:
        """Return the term of each column."""
        return ["", *self._vocabulary]

    def transform(self, texts: Sequence[Tokens], analyzer: Analyzer) -> Sparse:
        """Return the rows of other texts, in this vocabulary."""
        parts = _analyze(texts, analyzer, lambda terms: map(self._vocabulary.get, terms, repeat(0)))
        return csr_matrix(parts, (len(texts), self.matrix.shape[1]))


class TfidfIndex:
    """TF-IDF search. `terms` has a row for each entry, and `groups` links entries to concepts."""

    def __init__(self, terms: Sparse, groups: Sparse) -> None:
        n_entries, n_terms = terms.shape
        frequencies = np.bincount(terms.indices, minlength=n_terms)
        self._idf = np.log((n_entries + 2) / (frequencies + 1)).astype(np.float32)
        postings = self._unit_rows(terms).T.tocsr()
        posting_terms = row_indices(postings)
        sums = postings @ groups
        totals = np.bincount(posting_terms, postings.data, n_terms)
        shares = sums.data / (totals * (1 + 0.5 / np.maximum(frequencies, 1)))[row_indices(sums)]
        lengths = np.sqrt(np.bincount(sums.indices, sums.data**2))
        kept = shares >= _MIN_SHARE
        self._shares = _with_values(sums, shares * kept)
        self._centroids = _with_values(sums, sums.data / lengths[sums.indices] * kept)
        rare = frequencies <= max(_MAX_FREQUENCY, 0.03 * n_entries)
        self._postings = _with_values(postings, postings.data * rare[posting_terms])

    def entry_scores(self, terms: Sparse) -> SparseScores:
        """Return each query's cosine to each entry."""
        return SparseScores.from_csr(self._unit_rows(terms) @ self._postings)

    def group_scores(self, terms: Sparse) -> tuple[SparseScores, SparseScores]:
        """Return each group's share of the query's terms, and the cosine to its centroid."""
        rows = self._unit_rows(terms)
        squares = csr_matrix((rows.data**2, rows.indices, rows.indptr), rows.shape)
        shares, cosines = squares @ self._shares, rows @ self._centroids
        return SparseScores.from_csr(shares), SparseScores.from_csr(cosines)

    def lengths(self, terms: Sparse) -> Array:
        """Return the length of each row's TF-IDF vector."""
        squares = (terms.data * self._idf[terms.indices]) ** 2
        return np.sqrt(np.bincount(row_indices(terms), squares, terms.shape[0]))

    def _unit_rows(self, terms: Sparse) -> Sparse:
        values, rows = terms.data * self._idf[terms.indices], row_indices(terms)
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        return csr_matrix((values, terms.indices, terms.indptr), terms.shape)


def _analyze(
    texts: Sequence[Tokens],
    analyzer: Analyzer,
    columns_of: Callable[[Iterable[str]], Iterable[int]],
) -> tuple[Array, Array, Array]:
    """Return the data, indices and indptr of a CSR matrix."""
    weights, columns, starts = array("f"), array("i"), array("i", [0])
    for text in texts:
        if text:
            terms = analyzer(text)
            weights.extend(terms.values())
            columns.extend(columns_of(terms))
        starts.append(len(columns))
    return np.array(weights), np.array(columns), np.array(starts)


def _trigram_matrix(texts: Sequence[Tokens]) -> tuple[dict[str, int], Sparse]:
    """Return what the "letters" analyzer would give. NumPy is several times faster at it."""
    joined = "".join([f" {' '.join(text)} " for text in texts])
    characters = np.frombuffer(joined.encode("utf-32-le"), np.uint32).astype(np.int64)
    codes = characters[:-2] << 42 | characters[1:-1] << 21 | characters[2:]
    # Each text is padded with a space at both ends, and a trigram lies within one text.
    lengths = [sum(map(len, text)) + max(len(text), 1) + 1 for text in texts]
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
    inside = rows[:-2] == rows[2:]
    codes = np.sort(unsorted := codes[inside])
    distinct = codes[np.diff(codes, prepend=-1) > 0]
    columns = np.searchsorted(distinct, unsorted) + 1
    matrix = adjacency_matrix(rows[:-2][inside], columns, (len(texts), len(distinct) + 1))
    matrix.data[:] = 1
    terms = (chr(c >> 42) + chr(c >> 21 & 0x1FFFFF) + chr(c & 0x1FFFFF) for c in distinct.tolist())
    return dict(zip(terms, count(1))), matrix


def _with_values(pattern: Sparse, values: Array) -> Sparse:
    parts = values.astype(np.float32), pattern.indices.copy(), pattern.indptr.copy()
    matrix = csr_matrix(parts, pattern.shape)
    matrix.eliminate_zeros()
    return matrix
