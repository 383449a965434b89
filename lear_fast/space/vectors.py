"""Words with their vectors."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..io import vectors as formats
from ..io.streams import PathLike
from ..numerics import scores
from ..numerics.rows import Array, Doubles, Matrix, as_matrix, row_lengths
from ..numerics.scores import DISTANCES
from ..support.checks import check_choice
from ..support.wording import preview, quoted, warn
from ..support.words import Word, as_words
from . import queries, reports
from .vocabulary import Vocabulary


class Vectors:
    """`words`, and a float32 `matrix` with a row for each.

    `distance` is the D_j that `entailment` uses. `report` says how the vectors were made.

    A query is a word or a vector of this space, and gives a list of (word, score), best first.
    A list of words or a 2-D array gives one such list for each.
    """

    def __init__(self, words: Iterable[Word], matrix: Any, *, distance: str = "d2") -> None:
        self.distance = check_choice("distance", distance, DISTANCES)
        self.report: reports.Report | None = None
        self.matrix = as_matrix(matrix)
        self._vocabulary = Vocabulary(as_words(words))
        if len(self.words) != len(self.matrix):
            raise ValueError(
                f"there are {len(self.words):,} words and {len(self.matrix):,} rows: "
                "give one row to a word"
            )
        self._check_finite(row_lengths(self.matrix))
        if len(self._vocabulary.index) < len(self.words):
            self._drop_repeats()

    @property
    def words(self) -> list[Word]:
        return self._vocabulary.words

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self._vocabulary.index

    def __getitem__(self, word: Word | Iterable[Word]) -> Matrix:
        """A copy of the word's row, or of the rows of a list of words."""
        if queries.is_word(word):
            return np.array(self.matrix[self._vocabulary.row(word)])
        return self.matrix[list(map(self._vocabulary.row, as_words(word)))]  # type: ignore[arg-type]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.matrix, dtype) if copy else np.asarray(self.matrix, dtype)

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.matrix.shape[1]} dimensions>"

    def save(self, path: PathLike, *, format: str | None = None) -> None:
        """Write a file in the suffix's format. A failure leaves any old file as it was."""
        self._check_finite(row_lengths(self.matrix))
        formats.write(path, self._contents(), format)

    def to_gensim(self) -> Any:
        """A copy, as gensim KeyedVectors."""
        return formats.gensim.export(self.words, self.matrix)

    def to_spacy(self, vocab: Any = None) -> Any:
        """A copy, as a new spaCy Vocab or in place of the vectors of `vocab`."""
        return formats.spacy.export(self.words, self.matrix, vocab)

    def entailment(self, specific: Any, general: Any) -> Any:
        """How far `specific` is a kind of `general`: minus Eq. 7. Two lists give an array."""
        return queries.entailment(self, specific, general)

    def generality(self, query: Any) -> Any:
        """The vector's length, which grows with generality in a specialised space."""
        return queries.generality(self, query)

    def most_similar(self, query: Any, k: int = 10) -> queries.Answer:
        """The nearest words by cosine."""
        return queries.rank(self, query, k, scores.similarity)

    def hypernyms(self, query: Any, k: int = 10) -> queries.Answer:
        """The words that the query entails most: its ancestors, the very general ones included."""
        return queries.rank(self, query, k, scores.above)

    def parents(self, query: Any, k: int = 10) -> queries.Answer:
        """The words most likely to stand directly above the query."""
        return queries.rank(self, query, k, scores.just_above)

    def hyponyms(self, query: Any, k: int = 10) -> queries.Answer:
        """The words that entail the query most."""
        return queries.rank(self, query, k, scores.below)

    def _with(self, matrix: Matrix, distance: str, report: reports.Report | None) -> "Vectors":
        """The same words with other rows, without indexing them again."""
        other = copy.copy(self)
        other._vocabulary = copy.copy(self._vocabulary)
        other._vocabulary.words = list(self.words)
        other.matrix, other.distance, other.report = matrix, distance, report
        return other

    def _contents(self) -> formats.Contents:
        return formats.Contents(
            self.words, self.matrix, self.distance, reports.to_json(self.report)
        )

    @classmethod
    def _from_contents(cls, contents: formats.Contents) -> "Vectors":
        vectors = cls(contents.words, contents.matrix, distance=contents.distance)
        vectors.report = reports.from_json(contents.report)
        return vectors

    def _check_finite(self, lengths: Doubles) -> None:
        if len(bad := np.flatnonzero(~np.isfinite(lengths))):
            raise ValueError(
                f"the vector of {quoted(self.words[bad[0]])} (row {bad[0]:,}) holds NaN, infinity "
                f"or a value past float32's range: mend or remove such rows ({len(bad):,} in all)"
            )

    def _drop_repeats(self) -> None:
        index = self._vocabulary.index
        repeats = [word for row, word in enumerate(self.words) if index[word] != row]
        warn(f"{len(repeats):,} repeated words keep their first vector: {preview(repeats)}")
        rows = sorted(index.values())
        self.matrix = self.matrix[rows]
        self._vocabulary = Vocabulary([self.words[row] for row in rows])
