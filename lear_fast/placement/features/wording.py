"""Compares pairs of names word by word, allowing for what the taxonomies' synonyms teach.

Two names of one concept that differ in a word or two show that those words can replace each other
("renal" and "kidney"), or that a word can be left out ("bone" in "hyoid bone").
"""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_matrix, diags

from ...numerics.rows import Array
from ..corpus import Entries
from ..pairwise import row_shares, row_sums, scale_rows, sparse_dots, top_per_row
from ..retrieval import Features
from ..sparse import Sparse, SparseScores, adjacency_matrix
from ..tokens import tokenize

_N_NAMES = 6  # of each concept, which are compared with each other
_N_SUBSTITUTES = 6  # for each word
_MAX_FAMILY = 30  # words that begin alike; a longer list means that the beginning says little
_NEGATIONS = tokenize("no non not without except excluding")
_NUMBERS = {
    word: number
    for words in (
        "1 2 3 4 5 6 7 8 9 10 11 12",
        "I II III IV V VI VII VIII IX X XI XII",
        "one two three four five six seven eight nine ten eleven twelve",
        "1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th 11th 12th",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    )
    for number, word in enumerate(tokenize(words))
}


class Wording:
    """The words and trigrams of `names`. `groups` has a row of names for each concept."""

    def __init__(self, names: Entries, groups: Sparse) -> None:
        terms = names.term_matrix("words")
        self.words = terms.matrix.sorted_indices()
        vocabulary = terms.terms()
        idf = _idf(self.words)
        substitutes, optional = _learn_from_synonyms(self.words, groups)
        similar = substitutes.maximum(_shared_beginnings(vocabulary))
        similar = top_per_row(similar.maximum(_same_numbers(vocabulary)), _N_SUBSTITUTES)
        # For each name, how far it accounts for each word.
        self._explained = (self.words + self.words @ similar).minimum(1).sorted_indices()
        self.shares = row_shares(self.words @ diags(idf))
        self._essential = (self.words @ diags(idf / idf.max() * (1 - optional))).sorted_indices()
        is_index = list(map(_is_index, vocabulary))
        self._indexes = (self.words @ diags(np.array(is_index, np.float32))).sorted_indices()
        letters = names.term_matrix("letters").matrix
        letters = letters @ diags(_idf(letters))
        self.letters = scale_rows(letters, np.maximum(row_sums(letters.power(2)), 1e-9) ** -0.5)
        word_rows = {word: row for row, word in enumerate(vocabulary)}
        self._last = np.array([word_rows[name[-1]] if name else 0 for name in names.name_tokens])
        self._lengths = names.token_counts

    def compare(self, sources: Array, targets: Array) -> Features:
        """Return the features of each pair of names."""
        features = {
            "letters.cosine": sparse_dots(self.letters, self.letters, sources, targets),
            "words.same_ending": self._last[sources] == self._last[targets],
        }
        for side, own, other in (("source", sources, targets), ("target", targets, sources)):
            present, explained = self.words[other], self._explained[other]
            shares, essential, indexes = self.shares[own], self._essential[own], self._indexes[own]
            shared = row_sums(self.words[own].multiply(present))
            unexplained = row_sums(essential) - row_sums(essential.multiply(explained))
            features |= {
                f"words.{side}_shared": row_sums(shares.multiply(present)),
                f"words.{side}_explained": row_sums(shares.multiply(explained)),
                f"words.{side}_unexplained": np.sqrt(np.clip(unexplained, 0, 4)),
                f"words.{side}_extra": np.log1p(shares.getnnz(axis=1) - shared),
                f"words.{side}_index": row_sums(indexes)
                > row_sums(indexes.multiply(explained)) + 0.5,
                f"words.{side}_length": np.log1p(self._lengths[own]),
            }
        return features


def _is_index(word: str) -> bool:
    """Return whether the word is a letter, a number or a negation, which embeddings blur."""
    return len(word) == 1 or word in _NUMBERS or word in _NEGATIONS or any(map(str.isdigit, word))


def _idf(terms: Sparse) -> Array:
    frequencies = np.bincount(terms.indices, minlength=terms.shape[1])
    idf: Array = np.log((terms.shape[0] + 2) / (frequencies + 1)).astype(np.float32)
    return idf


def _learn_from_synonyms(words: Sparse, groups: Sparse) -> tuple[Sparse, Array]:
    """Return how well each word replaces each other, and how often each can be left out."""
    groups = top_per_row(groups, _N_NAMES)
    pairs = SparseScores.from_csr((groups.T @ groups).tocsr())
    first, second = words[pairs.queries], words[pairs.targets]
    shared = first.multiply(second)
    removed, added = first - shared, second - shared
    n_removed, n_added = row_sums(removed), row_sums(added)
    weights = (n_removed <= 2) * (n_added <= 2) / np.maximum(n_removed * n_added, 1) ** 2
    counts = (removed.T @ scale_rows(added, weights)).tocsr()
    counts.data /= counts.data + 0.7
    dropped = removed.T @ ((n_added == 0) & (n_removed <= 2)).astype(np.float32)
    seen = first.T @ (n_removed + n_added > 0).astype(np.float32)
    return counts, np.minimum(2 * dropped / (seen + 2), 0.9)


def _shared_beginnings(vocabulary: list[str]) -> Sparse:
    """Link words that differ only in their endings, as "vertebra" and "vertebral" do."""
    families: dict[str, list[int]] = {}
    for row, word in enumerate(vocabulary):
        if len(word) >= 4 and word.isalpha():
            for cut in range(max(4, len(word) - 3), len(word) + 1):
                families.setdefault(word[:cut], []).append(row)
    similar = _shared_families(families.values(), len(vocabulary))
    similar.data = np.minimum(0.4 + 0.15 * similar.data, 0.85)
    return similar


def _same_numbers(vocabulary: list[str]) -> Sparse:
    """Link the ways to write a small number: "2", "II", "two", "2nd" and "second"."""
    families: dict[int, list[int]] = {}
    for row, word in enumerate(vocabulary):
        if word in _NUMBERS:
            families.setdefault(_NUMBERS[word], []).append(row)
    return _shared_families(families.values(), len(vocabulary))


def _shared_families(families: Iterable[list[int]], n_words: int) -> Sparse:
    """Return the number of families that each two words share."""
    kept = [rows for rows in families if 1 < len(rows) <= _MAX_FAMILY]
    if not kept:
        return csr_matrix((n_words, n_words), dtype=np.float32)
    links = SparseScores.from_lists(kept)
    members = adjacency_matrix(links.queries, links.targets, (len(kept), n_words))
    return (members.T @ members).tocsr()
