"""Words with their vectors."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..io import archive
from ..io import vectors as formats
from ..io.files import PathLike
from ..io.records import Contents
from ..numerics.rows import Array, Doubles, Matrix, as_matrix, row_lengths
from ..numerics.scores import DISTANCES
from ..support.checks import check_choice
from ..support.messages import preview, warn
from ..support.states import State
from ..support.words import Word, as_words
from . import index, queries, reports
from .checks import check_finite, check_shape, looks_specialised
from .vocabulary import Vocabulary

_FIELDS = ("_vocabulary", "_matrix", "_distance", "report")


class Vectors:
    """`words`, and a float32 `matrix` with a row for each.

    `report` says how the vectors were made.

    A query is a word or a vector of this space, and gives a list of (word, score), best first.
    A list of words or a 2-D array gives one such list for each. With `skip_variants`, spellings
    that differ only in case or underscores count as one word: the query's are left out, and of
    any other word only the best is given. `threads` is by default all that the process may use.
    """

    def __init__(self, words: Iterable[Word], matrix: Any, *, distance: str = "d2") -> None:
        self.distance = distance
        self.report: reports.Report | None = None
        self._vocabulary = Vocabulary(as_words(words))
        self.matrix = matrix
        checked_lengths(self)
        if len(self._vocabulary.index) < len(self.words):
            self._drop_repeats()

    @property
    def words(self) -> list[Word]:
        """A read-only list."""
        return self._vocabulary.words

    @property
    def matrix(self) -> Matrix:
        """It shares the memory of a float32 array that it was made from, and may be edited."""
        return self._matrix

    @matrix.setter
    def matrix(self, values: Any) -> None:
        matrix = as_matrix(values)
        check_shape(self.words, matrix)
        self._matrix = matrix

    @property
    def distance(self) -> str:
        """The D_j that `entailment` uses: "d1", "d2" or "d3"."""
        return self._distance

    @distance.setter
    def distance(self, name: str) -> None:
        self._distance = check_choice("distance", name, DISTANCES)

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

    def save(
        self, path: PathLike, *, format: str | None = None, threads: int | None = None
    ) -> None:
        """Write a file in the suffix's format. A failure leaves any old file as it was."""
        formats.write(path, checked_contents(self), format, threads)

    def to_gensim(self) -> Any:
        """A copy, as gensim KeyedVectors."""
        return formats.gensim.export(self.words, self.matrix)

    def to_spacy(self, vocab: Any = None) -> Any:
        """A copy, as a new spaCy Vocab or in place of the vectors of `vocab`."""
        return formats.spacy.export(self.words, self.matrix, vocab)

    def entailment(self, specific: Any, general: Any) -> Any:
        """How far `specific` is a kind of `general`: minus Eq. 7. Two lists give an array."""
        x, y = (queries.resolve(self.matrix, self._vocabulary, q) for q in (specific, general))
        return queries.entailment(x, y, self.distance)

    def generality(self, query: Any) -> Any:
        """The vector's length, which grows with generality in a specialised space."""
        return queries.generality(self.matrix, self._vocabulary, query)

    def most_similar(
        self, query: Any, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> queries.Answer:
        """The nearest words by cosine."""
        return self._rank("most_similar", query, k, skip_variants, threads)

    def hypernyms(
        self, query: Any, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> queries.Answer:
        """The words that the query entails most: its ancestors, the very general ones included."""
        return self._rank("hypernyms", query, k, skip_variants, threads)

    def parents(
        self, query: Any, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> queries.Answer:
        """The words most likely to stand directly above the query."""
        return self._rank("parents", query, k, skip_variants, threads)

    def hyponyms(
        self, query: Any, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> queries.Answer:
        """The words that entail the query most."""
        return self._rank("hyponyms", query, k, skip_variants, threads)

    def index_vectors(self) -> Matrix:
        """A row for each word, to store in an inner-product index such as faiss or pgvector.

        A row is the word's direction, and 32 columns that stand for its length.
        """
        return index.index_vectors(self.matrix, self._vocabulary)

    def index_queries(self, queries: Any, *, kind: str = "hypernyms") -> Matrix:
        """A row for each query, whose inner products with `index_vectors()` rank as `kind` does.

        `kind` is "hypernyms", "hyponyms", "parents" or "most_similar". The products are not the
        scores, and an index does not leave out the query's own word.
        """
        return index.index_queries(self.matrix, self._vocabulary, self.distance, kind, queries)

    def __getstate__(self) -> State:
        added = {name: value for name, value in vars(self).items() if name not in _FIELDS}
        report = self.report
        if not isinstance(report, reports.Report | None):  # a caller's own, which only pickles keep
            added["report"], report = report, None
        return archive.vectors_state(_contents(self, report)) | {"attributes": added}

    def __setstate__(self, state: State) -> None:
        if "_vocabulary" in state:  # the first release pickled its attributes
            added = {name: value for name, value in state.items() if f"_{name}" not in _FIELDS}
            words, matrix = state["_vocabulary"].words, state["matrix"]
            distance, report = state["distance"], state["report"]
        else:
            added = state["attributes"]
            words, matrix, distance, stored = archive.vectors_contents(state)
            report = reports.from_state(stored)
        vars(self).update({"report": report} | added)
        self._vocabulary, self._matrix, self._distance = Vocabulary(words), matrix, distance

    def _rank(
        self, kind: str, query: Any, k: int, skip_variants: bool, threads: int | None
    ) -> queries.Answer:
        space = self.matrix, self._vocabulary, self.distance
        return queries.rank(*space, kind, query, k, skip_variants, threads)

    def _drop_repeats(self) -> None:
        firsts = self._vocabulary.index
        repeats = [word for row, word in enumerate(self.words) if firsts[word] != row]
        warn(f"{len(repeats):,} repeated words keep their first vector: {preview(repeats)}")
        rows = sorted(firsts.values())
        self._vocabulary = Vocabulary([self.words[row] for row in rows])
        self.matrix = self.matrix[rows]


def vocabulary_of(space: Vectors) -> Vocabulary:
    return space._vocabulary


def checked_lengths(space: Vectors, threads: int = 1, units: Matrix | None = None) -> Doubles:
    """The rows' lengths, and their directions in `units`. The caller may have edited the rows."""
    check_shape(space.words, space.matrix)
    lengths = row_lengths(space.matrix, threads, units)
    check_finite(space.words, lengths)
    return lengths


def with_rows(
    space: Vectors, matrix: Matrix, distance: str, report: reports.Report | None
) -> Vectors:
    """The same words with other rows, without indexing them again."""
    other = object.__new__(type(space))
    vars(other).update(vars(space))
    other.matrix, other.distance, other.report = matrix, distance, report
    return other


def checked_contents(space: Vectors) -> Contents:
    """What a file gets: only what will load again."""
    checked_lengths(space)
    return _contents(space, space.report)


def from_contents(contents: Contents) -> Vectors:
    vectors = Vectors(contents.words, contents.matrix, distance=contents.distance)
    vectors.report = reports.from_state(contents.report)
    return vectors


def warn_if_specialised(space: Vectors, loss: str) -> None:
    """`loss` says what the work at hand does to a hierarchy, and the remedy."""
    report = space.report
    if isinstance(report, reports.SpecialiseReport) and report.pairs["hypernyms"].used:
        warn(f"these vectors are already specialised, and their lengths hold a hierarchy: {loss}")
    elif report is None and looks_specialised(space.matrix):
        warn(f"these vectors look already specialised, with a hierarchy in their lengths: {loss}")


def _contents(space: Vectors, report: reports.Report | None) -> Contents:
    return Contents(space.words, space.matrix, space.distance, reports.to_state(report))
