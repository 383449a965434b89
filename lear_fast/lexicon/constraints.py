"""Pairs of terms under three relations."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ..io import relations
from ..io import taxonomy as taxonomies
from ..io.files import PathLike
from ..io.pairs import Columns, Numbering, Pairs, check_columns
from ..io.sources import Source
from ..io.table import frames
from ..io.taxonomy import obo, wordnet
from ..io.taxonomy.builder import Hierarchy
from ..numerics.graphs import first_occurrences, transitive_closure
from ..numerics.rows import Indices, distinct
from ..support.checks import check_choice, check_names
from ..support.messages import preview, quoted, warn
from ..support.states import State, check_version
from ..support.words import Word, as_words, fold
from . import from_objects

RELATIONS = ("synonyms", "hypernyms", "antonyms")  # in the native trainer's order

_VERSION = 2

Relation: TypeAlias = "PathLike | Iterable[Any] | Constraints | None"
Pair: TypeAlias = tuple[Word, Word]


class Constraints:
    """Synonyms, antonyms, and hypernyms as (specific, general).

    Each is an iterable of pairs, a dict of head word to related words, a data frame or a path.
    `columns` picks two columns of a file or frame, by name or by number from 0; "all" reads each
    row as a head word and its related words. A taxonomy, in any form that `Taxonomy.load`
    reads, gives its direct edges or its synonyms, by label. Other `Constraints` give their
    pairs of that one relation.
    """

    _terms: list[Word]
    _pairs: dict[str, Indices]
    _by_sense: str
    _aliases: frozenset[Word] = frozenset()

    def __init__(
        self,
        *,
        synonyms: Relation = None,
        antonyms: Relation = None,
        hypernyms: Relation = None,
        columns: Columns = None,
        encoding: str | None = None,
    ) -> None:
        check_columns(columns)
        sources = dict(zip(RELATIONS, (synonyms, hypernyms, antonyms), strict=True))
        tabled = any(map(_is_table, sources.values()))
        if _is_taxonomy(synonyms):
            sources["synonyms"] = synonyms = as_constraints(synonyms)
        self._hold(
            {
                name: _read(name, source, columns, encoding, tabled)
                for name, source in sources.items()
            }
        )
        if isinstance(hypernyms, Constraints):
            self._by_sense = hypernyms._by_sense
        if isinstance(synonyms, Constraints):
            self._aliases = synonyms._aliases

    @classmethod
    def from_wordnet(cls, folder: PathLike) -> "Constraints":
        """WordNet's synonyms and antonyms, and its noun and verb hypernyms, already closed.

        `folder` holds data.noun and the others, or is a zip of them as NLTK keeps it.
        """
        return cls._of(*wordnet.read(folder), "all")

    @classmethod
    def from_obo(
        cls, path: PathLike, *, key: str = "label", encoding: str | None = None
    ) -> "Constraints":
        """An OBO ontology's direct is_a edges, by "label" (with exact synonyms) or by "id"."""
        check_choice("key", key, ("label", "id"))
        tree = obo.read(Source(path, encoding)).build(path, keep_outside=True)
        return from_hierarchy(tree, key)

    @classmethod
    def from_skos(
        cls, path: PathLike, *, key: str = "label", language: str = "en"
    ) -> "Constraints":
        """A SKOS thesaurus's direct edges, by "label" (with alternative labels) or by "id"."""
        check_choice("key", key, ("label", "id"))
        wanted = str(language) if key == "label" else None
        draft = taxonomies.read(Source(path, None), format="skos", language=wanted)
        found = from_hierarchy(draft.build(path, keep_outside=True), key)
        ordered = cls(synonyms=sorted(found.synonyms), hypernyms=sorted(found.hypernyms))
        return ordered._with_aliases(found._aliases)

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
        """The same, with every hypernym of a hypernym added.

        It helps `hypernyms` queries and entailment scores. To find direct parents, do not close:
        a grandparent would train as a parent does. WordNet is closed already, and stays as it is.
        """
        if self._by_sense == "all":
            return self._of(self._terms, self._pairs, "all")._with_aliases(self._aliases)
        if self._by_sense == "some":
            warn(
                "WordNet's hypernyms are closed already, and closing them by word chains through "
                "unrelated senses: close the other pairs first, and then add WordNet's"
            )
        self._warn_of_broken_chains()
        closed = transitive_closure(self._pairs["hypernyms"], len(self._terms))
        return self._of(self._terms, self._pairs | {"hypernyms": closed})._with_aliases(
            self._aliases
        )

    def without(self, words: Iterable[Word]) -> "Constraints":
        """The pairs that name none of `words`, in any case and with spaces or underscores."""
        banned = set(map(fold, as_words(words)))
        named = np.array([fold(term) in banned for term in self._terms], bool)
        kept = {name: rows[~named[rows].any(axis=1)] for name, rows in self._pairs.items()}
        return self._of(self._terms, kept, self._by_sense)._with_aliases(self._aliases)

    def __or__(self, other: "Constraints | Mapping[str, Relation]") -> "Constraints":
        other = as_constraints(other)
        numbers = Numbering()
        ours, theirs = numbers.of(self._terms), numbers.of(other._terms)
        joined = {
            name: np.concatenate([ours[self._pairs[name]], theirs[other._pairs[name]]])
            for name in RELATIONS
        }
        kinds = {side._by_sense for side in (self, other) if len(side._pairs["hypernyms"])}
        return self._of(
            list(numbers), joined, "some" if len(kinds) > 1 else max(kinds, default="none")
        )._with_aliases(self._aliases | other._aliases)

    def __ror__(self, other: Mapping[str, Relation]) -> "Constraints":
        return as_constraints(other) | self

    def __len__(self) -> int:
        """The number of pairs as given, repeats included."""
        return sum(map(len, self._pairs.values()))

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(rows):,} {name}" for name, rows in self._pairs.items())
        return f"<Constraints: {counts}>"

    def __getstate__(self) -> State:
        return {
            "version": _VERSION,
            "terms": self._terms,
            **self._pairs,
            "by_sense": self._by_sense,
            "aliases": [term for term in self._terms if term in self._aliases],
        }

    def __setstate__(self, state: State) -> None:
        if "version" not in state:  # the attributes, as the first release pickled them
            state = {"version": 1, "terms": state["_terms"], **state["_pairs"], "by_sense": "none"}
        check_version(state, "set of constraints", _VERSION)
        self._terms, self._by_sense = state["terms"], state["by_sense"]
        self._pairs = {name: state[name] for name in RELATIONS}
        self._aliases = frozenset(state.get("aliases", ()))  # added in version 2

    @classmethod
    def _of(
        cls, terms: list[Word], numbered: dict[str, Indices], by_sense: str = "none"
    ) -> "Constraints":
        constraints = cls()
        constraints._terms, constraints._pairs, constraints._by_sense = terms, numbered, by_sense
        return constraints

    def _with_aliases(self, aliases: Iterable[Word]) -> "Constraints":
        self._aliases = frozenset(aliases)
        return self

    def _hold(self, found: Mapping[str, Pairs]) -> "Constraints":
        numbers = Numbering()
        every = {name: found.get(name, relations.NO_PAIRS) for name in RELATIONS}
        self._pairs = {name: numbers.of(terms)[rows] for name, (terms, rows) in every.items()}
        self._terms = as_words(numbers)
        self._by_sense = "none"  # of the hypernyms are closed sense by sense; or "some", or "all"
        return self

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


def aliases_of(constraints: Constraints) -> frozenset[Word]:
    """Return the terms that a taxonomy lists as synonyms of its concepts."""
    return constraints._aliases


def from_hierarchy(tree: Hierarchy, key: str) -> Constraints:
    aliases = tree.synonyms.texts if key == "label" else ()
    return Constraints()._hold(relations.of_hierarchy(tree, key))._with_aliases(aliases)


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


def _is_table(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) or frames.is_frame(source)


def _read(name: str, source: Any, columns: Columns, encoding: str | None, tabled: bool) -> Pairs:
    """`tabled` says that some relation is a file or a frame, for which `columns` is then meant."""
    if source is None:
        return relations.NO_PAIRS
    if isinstance(source, str | os.PathLike):
        return relations.from_file(source, name, columns, encoding)
    if frames.is_frame(source):
        return relations.from_frame(*frames.lists_of(source), name, columns)
    if isinstance(source, Constraints) or _is_taxonomy(source):
        found = as_constraints(source)
        return Pairs(found._terms, found._pairs[name])
    return from_objects.read(name, source, columns, tabled)
