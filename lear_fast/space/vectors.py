"""`Vectors`: a vocabulary with a matrix, and the queries on it."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, overload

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
from .queries import Batch, Query, Ranking
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from spacy.vocab import Vocab

_FIELDS = ("_vocabulary", "_matrix", "_distance", "report")


class Vectors:
    """A list of words and a float32 matrix with one row for each.

    `space[word]` is a copy of a word's row, and `space[words]` of several. `len`, `in` and
    iteration apply to the words, and `np.asarray(space)` is the matrix.

    Parameters
    ----------
    words : iterable of str or int
        A repeated word keeps its first row, with a warning.
    matrix : array-like of shape (n_words, dim)
        A C-ordered float32 array is shared, and anything else is copied.
    distance : {"d1", "d2", "d3"}, default "d2"
        The asymmetric distance of `entailment`. See `specialise`.

    Attributes
    ----------
    report : object or None
        How `specialise`, `refine` or `encode` made the vectors. Print it for a summary.

    Raises
    ------
    ValueError
        If the numbers of words and rows differ, or a value is not finite.

    Examples
    --------
    >>> import lear_fast as lf
    >>> space = lf.Vectors(["terrier", "dog", "stone"], [[1, 0], [3, 0], [0, 1]])
    >>> space
    <Vectors: 3 words, 2 dimensions>
    >>> space.similarity("terrier", "dog"), space.entailment("terrier", "dog")
    (1.0, 0.5)
    >>> space.hypernyms("terrier", 1)
    [('dog', 0.5)]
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
        """The words, as a read-only list."""
        return self._vocabulary.words

    @property
    def matrix(self) -> Matrix:
        """The float32 rows. They may be edited in place or replaced."""
        return self._matrix

    @matrix.setter
    def matrix(self, values: Any) -> None:
        matrix = as_matrix(values)
        check_shape(self.words, matrix)
        self._matrix = matrix

    @property
    def distance(self) -> str:
        """The asymmetric distance that `entailment` uses: "d1", "d2" or "d3"."""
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
        """Return a copy of the word's row, or of the rows of a list of words."""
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
        """Write the vectors to a file. A failure leaves any existing file unchanged.

        Parameters
        ----------
        path : str or path-like
            The file to write. Only .npz keeps `distance` and `report`.
        format : str, optional
            The format. By default the suffix decides it.
        threads : int, optional
            By default, all usable CPUs.

        Raises
        ------
        ValueError
            If the format is unknown or cannot hold a word, or a value is not finite.
        OSError
            If the file cannot be written.
        """
        formats.write(path, checked_contents(self), format, threads)

    def to_gensim(self) -> "KeyedVectors":
        """Convert the vectors for gensim.

        Returns
        -------
        gensim.models.KeyedVectors
            A copy of the words and rows.

        Raises
        ------
        ImportError
            If gensim is not installed.
        """
        return formats.adapters.to_gensim(self.words, self.matrix)

    def to_spacy(self, vocab: "Vocab | None" = None) -> "Vocab":
        """Convert the vectors for spaCy.

        Parameters
        ----------
        vocab : spacy.vocab.Vocab, optional
            A vocabulary whose vectors are replaced. By default a new one is made.

        Returns
        -------
        spacy.vocab.Vocab
            The vocabulary, with a copy of the rows.

        Raises
        ------
        ImportError
            If spaCy is not installed.
        """
        filled: Vocab = formats.adapters.to_spacy(self.words, self.matrix, vocab)
        return filled

    @overload
    def similarity(self, first: Word, second: Word) -> float: ...
    @overload
    def similarity(self, first: Batch, second: Query) -> Doubles: ...
    @overload
    def similarity(self, first: Query, second: Batch) -> Doubles: ...
    @overload
    def similarity(self, first: Query, second: Query) -> float | Doubles: ...
    def similarity(self, first: Query, second: Query) -> float | Doubles:
        """Return the cosine of two words or vectors.

        Parameters
        ----------
        first, second : word, vector, or list of either
            Two lists are paired up, and a single query is paired with each entry of a list.

        Returns
        -------
        float or ndarray
            From -1 to 1, and 0 for an all-zero vector. An array if either argument is a list.

        Raises
        ------
        KeyError
            If a word is not in the vocabulary.
        ValueError
            If the lists differ in length, or a vector is not finite or has another dimension.
        """
        x, y = (queries.resolve(self.matrix, self._vocabulary, q) for q in (first, second))
        return queries.similarity(x, y)

    @overload
    def entailment(self, specific: Word, general: Word) -> float: ...
    @overload
    def entailment(self, specific: Batch, general: Query) -> Doubles: ...
    @overload
    def entailment(self, specific: Query, general: Batch) -> Doubles: ...
    @overload
    def entailment(self, specific: Query, general: Query) -> float | Doubles: ...
    def entailment(self, specific: Query, general: Query) -> float | Doubles:
        """Score how strongly `specific` is a kind of `general`.

        The score is the cosine, minus 1, minus the asymmetric distance of the lengths: the negative
        of LEAR's Eq. 7. It ranks pairs. For a probability, use `Specialiser.probability`.

        Parameters
        ----------
        specific, general : word, vector, or list of either
            Two lists are paired up, and a single query is paired with each entry of a list.

        Returns
        -------
        float or ndarray
            Higher is stronger. An array if either argument is a list.

        Raises
        ------
        KeyError
            If a word is not in the vocabulary.
        ValueError
            If the lists differ in length, or a vector is not finite or has another dimension.
        """
        x, y = (queries.resolve(self.matrix, self._vocabulary, q) for q in (specific, general))
        return queries.entailment(x, y, self.distance)

    @overload
    def generality(self, query: Word) -> float: ...
    @overload
    def generality(self, query: Batch) -> Doubles: ...
    @overload
    def generality(self, query: Query) -> float | Doubles: ...
    def generality(self, query: Query) -> float | Doubles:
        """Return the vector's length, which grows with generality in a specialised space.

        Parameters
        ----------
        query : word, vector, or list of either

        Returns
        -------
        float or ndarray
            An array for a list.

        Raises
        ------
        KeyError
            If a word is not in the vocabulary.
        ValueError
            If a vector is not finite or has another dimension.
        """
        return queries.generality(self.matrix, self._vocabulary, query)

    @overload
    def most_similar(
        self, query: Word, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking: ...
    @overload
    def most_similar(
        self, query: Batch, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> list[Ranking]: ...
    @overload
    def most_similar(
        self, query: Query, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking | list[Ranking]: ...
    def most_similar(
        self, query: Query, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking | list[Ranking]:
        """Find the nearest words by cosine. The search is exact.

        Parameters
        ----------
        query : word, vector, or list of either
            A query's own word and all-zero rows are never returned.
        k : int, default 10
            The number of words to return.
        skip_variants : bool, default False
            Treat spellings that differ only in case or underscores as one word. The query's
            variants are left out, and any other word appears once, in its best spelling.
        threads : int, optional
            By default, all usable CPUs.

        Returns
        -------
        list of (word, score)
            Best first. A list of queries or a 2-D array gives one such list for each.

        Raises
        ------
        KeyError
            If a word is not in the vocabulary.
        ValueError
            If `k` is not positive, or a query is all zeros, not finite or of another dimension.
        """
        return self._rank("most_similar", query, k, skip_variants, threads)

    @overload
    def hypernyms(
        self, query: Word, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking: ...
    @overload
    def hypernyms(
        self, query: Batch, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> list[Ranking]: ...
    @overload
    def hypernyms(
        self, query: Query, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking | list[Ranking]: ...
    def hypernyms(
        self, query: Query, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking | list[Ranking]:
        """Find the query's ancestors: the words w with the highest `entailment(query, w)`.

        Parameters
        ----------
        query, k, skip_variants, threads
            As in `most_similar`.

        Returns
        -------
        list of (word, score)
            Best first. A list of queries or a 2-D array gives one such list for each.

        Raises
        ------
        KeyError
            If a word is not in the vocabulary.
        ValueError
            If `k` is not positive, or a query is all zeros, not finite or of another dimension.
        """
        return self._rank("hypernyms", query, k, skip_variants, threads)

    @overload
    def parents(
        self, query: Word, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking: ...
    @overload
    def parents(
        self, query: Batch, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> list[Ranking]: ...
    @overload
    def parents(
        self, query: Query, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking | list[Ranking]: ...
    def parents(
        self, query: Query, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking | list[Ranking]:
        """Find the query's direct parents: similar words that are about twice as long.

        The score is the cosine, minus a quarter of any shortfall in log length.

        Parameters
        ----------
        query, k, skip_variants, threads
            As in `most_similar`.

        Returns
        -------
        list of (word, score)
            Best first. A list of queries or a 2-D array gives one such list for each.

        Raises
        ------
        KeyError
            If a word is not in the vocabulary.
        ValueError
            If `k` is not positive, or a query is all zeros, not finite or of another dimension.
        """
        return self._rank("parents", query, k, skip_variants, threads)

    @overload
    def hyponyms(
        self, query: Word, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking: ...
    @overload
    def hyponyms(
        self, query: Batch, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> list[Ranking]: ...
    @overload
    def hyponyms(
        self, query: Query, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking | list[Ranking]: ...
    def hyponyms(
        self, query: Query, k: int = 10, *, skip_variants: bool = False, threads: int | None = None
    ) -> Ranking | list[Ranking]:
        """Find the query's descendants: the words w with the highest `entailment(w, query)`.

        Parameters
        ----------
        query, k, skip_variants, threads
            As in `most_similar`.

        Returns
        -------
        list of (word, score)
            Best first. A list of queries or a 2-D array gives one such list for each.

        Raises
        ------
        KeyError
            If a word is not in the vocabulary.
        ValueError
            If `k` is not positive, or a query is all zeros, not finite or of another dimension.
        """
        return self._rank("hyponyms", query, k, skip_variants, threads)

    def index_vectors(self) -> Matrix:
        """Return rows to store in an inner-product index, such as faiss or pgvector.

        A row is the word's direction and 32 columns that encode its length. All rows have the same
        norm. They do not depend on each other, so later words can be added to an index. Only a
        space with extreme lengths is rescaled as a whole, with a warning.

        Returns
        -------
        ndarray of shape (n_words, dim + 32)
            Float32 rows, in the order of `words`.

        Raises
        ------
        ValueError
            If a value is not finite.
        """
        return index.index_vectors(self.matrix, self._vocabulary)

    def index_queries(self, queries: Query, *, kind: str = "hypernyms") -> Matrix:
        """Return rows whose inner products with `index_vectors()` rank as the exact search does.

        The products are not the scores, and an index does not leave out the query's own word.

        Parameters
        ----------
        queries : word, vector, or list of either
        kind : {"hypernyms", "hyponyms", "parents", "most_similar"}, default "hypernyms"
            The search to imitate.

        Returns
        -------
        ndarray of shape (n_queries, dim + 32)
            Float32 rows. A single query gives one row.

        Raises
        ------
        KeyError
            If a word is not in the vocabulary.
        ValueError
            If `kind` is unknown, or a query is all zeros, not finite or of another dimension.
        """
        return index.index_queries(self.matrix, self._vocabulary, self.distance, kind, queries)

    def __getstate__(self) -> State:
        added = {name: value for name, value in vars(self).items() if name not in _FIELDS}
        report = self.report
        if not isinstance(report, reports.Report | None):  # the user's own; only pickles keep it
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
    ) -> Ranking | list[Ranking]:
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
    """Return the rows' lengths, after checking the rows, which the user may have edited.

    Their directions are written to `units`, if it is given.
    """
    check_shape(space.words, space.matrix)
    lengths = row_lengths(space.matrix, threads, units)
    check_finite(space.words, lengths)
    return lengths


def with_rows(
    space: Vectors, matrix: Matrix, distance: str, report: reports.Report | None
) -> Vectors:
    """Return the same words with other rows. The vocabulary is shared, not rebuilt."""
    other = object.__new__(type(space))
    vars(other).update(vars(space))
    other.matrix, other.distance, other.report = matrix, distance, report
    return other


def checked_contents(space: Vectors) -> Contents:
    """Return what a file stores, after checking that it would load again."""
    checked_lengths(space)
    return _contents(space, space.report)


def from_contents(contents: Contents) -> Vectors:
    vectors = Vectors(contents.words, contents.matrix, distance=contents.distance)
    vectors.report = reports.from_state(contents.report)
    return vectors


def warn_if_specialised(space: Vectors, loss: str) -> None:
    """Warn if the lengths hold a hierarchy. `loss` says what happens to it, and the remedy."""
    report = space.report
    if isinstance(report, reports.SpecialiseReport) and report.pairs["hypernyms"].used:
        warn(f"these vectors are already specialised, and their lengths hold a hierarchy: {loss}")
    elif isinstance(report, reports.EncodeReport | None) and looks_specialised(space.matrix):
        warn(f"these vectors look already specialised, with a hierarchy in their lengths: {loss}")


def _contents(space: Vectors, report: reports.Report | None) -> Contents:
    return Contents(space.words, space.matrix, space.distance, reports.to_state(report))
