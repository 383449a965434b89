"""Pairs of terms under three relations."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from typing import Any, TypeAlias

import numpy as np

from ..io import hierarchy
from ..io.ontologies import obo, skos, wordnet
from ..io.streams import PathLike
from ..io.tables import pairs
from ..io.tables.pairs import Columns
from ..numerics.graphs import first_occurrences, transitive_closure
from ..numerics.rows import Indices, distinct
from ..support.checks import check_names
from ..support.wording import preview, quoted, warn
from ..support.words import Word, as_words, fold

RELATIONS = ("synonyms", "hypernyms", "antonyms")  # in the native trainer's order

Relation: TypeAlias = PathLike | Iterable[Any] | None
Pair: TypeAlias = tuple[Word, Word]


class Constraints:
    """Synonyms, antonyms, and hypernyms as (specific, general).

    Each is an iterable of pairs, a dict of head word to related words, a data frame or a path.
    `columns` picks two columns of a file or frame, by name or by number from 0; "all" reads each
    row as a head word and its related words.
    """

    def __init__(
        self,
        *,
        synonyms: Relation = None,
        antonyms: Relation = None,
        hypernyms: Relation = None,
        columns: Columns = None,
        encoding: str | None = None,
    ) -> None:
        # Each term is held once, and the pairs as its number: millions of pairs stay small.
        numbers = _numbering()
        self._pairs = {
            name: _number(name, _read(name, source, columns, encoding), numbers)
            for name, source in zip(RELATIONS, (synonyms, hypernyms, antonyms), strict=True)
        }
        self._terms = as_words(numbers)

    @classmethod
    def from_wordnet(cls, folder: PathLike) -> "Constraints":
        """WordNet's synonyms and antonyms, and its noun and verb hypernyms, already closed."""
        return cls._of(*wordnet.read(folder))

    @classmethod
    def from_obo(
        cls, path: PathLike, *, key: str = "label", encoding: str | None = None
    ) -> "Constraints":
        """An OBO ontology's direct is_a edges, by "label" (with exact synonyms) or by "id"."""
        synonyms, hypernyms = obo.read(path, key, encoding)
        return cls(synonyms=synonyms, hypernyms=hypernyms)

    @classmethod
    def from_skos(
        cls, path: PathLike, *, key: str = "label", language: str = "en"
    ) -> "Constraints":
        """A SKOS thesaurus's direct edges, by "label" (with alternative labels) or by "id"."""
        synonyms, hypernyms = skos.read(path, key, language)
        return cls(synonyms=synonyms, hypernyms=hypernyms)

    @property
    def synonyms(self) -> list[Pair]:
        return self._listed("synonyms")

    @property
    def antonyms(self) -> list[Pair]:
        return self._listed("antonyms")

    @property
    def hypernyms(self) -> list[Pair]:
        return self._listed("hypernyms")

    def closure(self) -> "Constraints":
        """The same, with every hypernym of a hypernym added."""
        self._warn_of_broken_chains()
        closed = transitive_closure(self._pairs["hypernyms"], len(self._terms))
        return self._of(self._terms, self._pairs | {"hypernyms": closed})

    def without(self, words: Iterable[Word]) -> "Constraints":
        """The pairs that name none of `words`, in any case and with spaces or underscores."""
        banned = set(map(fold, as_words(words)))
        named = np.array([fold(term) in banned for term in self._terms], bool)
        kept = {name: rows[~named[rows].any(axis=1)] for name, rows in self._pairs.items()}
        return self._of(self._terms, kept)

    def __or__(self, other: "Constraints | Mapping[str, Relation]") -> "Constraints":
        other = as_constraints(other)
        numbers = _numbering()
        ours, theirs = (
            np.array([numbers[term] for term in side._terms], np.int32) for side in (self, other)
        )
        joined = {
            name: np.concatenate([ours[self._pairs[name]], theirs[other._pairs[name]]])
            for name in RELATIONS
        }
        return self._of(list(numbers), joined)

    def __ror__(self, other: Mapping[str, Relation]) -> "Constraints":
        return as_constraints(other) | self

    def __len__(self) -> int:
        """The number of pairs as given, repeats included."""
        return sum(map(len, self._pairs.values()))

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(rows):,} {name}" for name, rows in self._pairs.items())
        return f"<Constraints: {counts}>"

    @classmethod
    def _of(cls, terms: list[Word], numbered: dict[str, Indices]) -> "Constraints":
        constraints = cls()
        constraints._terms, constraints._pairs = terms, numbered
        return constraints

    def _warn_of_broken_chains(self) -> None:
        """Spellings are not merged, since Turkey is no turkey; but a slip would go unseen."""
        below, above = (set(distinct(column).tolist()) for column in self._pairs["hypernyms"].T)
        roots = {fold(self._terms[term]): self._terms[term] for term in above - below}
        children = (self._terms[term] for term in sorted(below))
        if twins := [(roots[form], term) for term in children if (form := fold(term)) in roots]:
            warn(
                f"the closure does not join terms that are spelled differently "
                f"({preview(twins, 3)}): if they are one term, spell them alike"
            )

    def _listed(self, name: str) -> list[Pair]:
        """Each pair once, in the order given."""
        rows = self._pairs[name]
        return [(self._terms[a], self._terms[b]) for a, b in rows[first_occurrences(rows)].tolist()]


def terms_of(constraints: Constraints) -> list[Word]:
    """Each term once. Some may stand in no pair."""
    return constraints._terms


def pairs_of(constraints: Constraints, relation: str) -> Indices:
    """Places in `terms_of`, repeats included."""
    return constraints._pairs[relation]


def from_hierarchy(tree: hierarchy.Hierarchy, key: str) -> Constraints:
    terms, synonyms, hypernyms = hierarchy.pairs(tree, key)
    numbers = _numbering()
    merged = np.fromiter(map(numbers.__getitem__, terms), np.int32, len(terms))
    numbered = {"synonyms": merged[synonyms], "hypernyms": merged[hypernyms]}
    return Constraints._of(list(numbers), numbered | {"antonyms": np.empty((0, 2), np.int32)})


def as_constraints(source: Any) -> Constraints:
    if isinstance(source, Constraints):
        return source
    if _is_taxonomy(source):
        return as_constraints(source.constraints())
    if not isinstance(source, Mapping):
        raise ValueError(
            f"constraints are {quoted(source)}: say which relation they hold, "
            "as in Constraints(synonyms=...) or {'hypernyms': ...}"
        )
    check_names("relation", source, RELATIONS)
    return Constraints(**source)


def _is_taxonomy(source: Any) -> bool:
    """By its method, since Taxonomy imports this module."""
    return isinstance(source, Mapping) and hasattr(source, "constraints")


def _numbering() -> defaultdict[Any, int]:
    numbers: defaultdict[Any, int] = defaultdict()
    numbers.default_factory = numbers.__len__
    return numbers


def _read(name: str, source: Any, columns: Columns, encoding: str | None) -> Iterator[Any]:
    if source is None:
        return iter(())
    if isinstance(source, str | os.PathLike):
        return pairs.read(source, name, columns, encoding)
    if hasattr(source, "columns"):
        return pairs.from_frame(source, name, columns)
    if isinstance(source, Mapping):
        return (
            (head, word)
            for head, related in source.items()
            for word in (related if _is_group(related) else [related])
        )
    if not _is_group(source):
        raise ValueError(f"{name} is {quoted(source)}: give pairs of words, or a path")
    listed: Iterable[Any] = source.tolist() if isinstance(source, np.ndarray) else source
    return iter(listed)


def _is_group(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _is_pair(value: Any, *, ordered: bool) -> bool:
    """A set has no first word, and a record would give its keys."""
    if isinstance(value, Mapping) or (ordered and isinstance(value, set | frozenset)):
        return False
    return _is_group(value) and isinstance(value, Sized) and len(value) == 2


def _number(name: str, source: Iterator[Any], numbers: dict[Any, int]) -> Indices:
    pieces = [np.empty(0, np.int32)]
    while piece := list(islice(source, 1 << 16)):
        if not set(map(type, piece)) <= {tuple, list} or set(map(len, piece)) != {2}:
            for pair in piece:
                if not _is_pair(pair, ordered=name == "hypernyms"):
                    raise ValueError(f"{name} holds {quoted(pair)}: give (word, word) pairs")
        try:
            pieces.append(np.fromiter(map(numbers.__getitem__, chain(*piece)), np.int32))
        except TypeError as error:
            raise ValueError(f"{name} holds something that is not a word: {error}") from None
    return np.concatenate(pieces).reshape(-1, 2)
