"""Pairs of terms under three relations."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ..io import taxonomy as taxonomies
from ..io.files import PathLike
from ..io.pairs import NO_PAIRS, Columns, Numbering, Pairs, check_columns, of_hierarchy
from ..io.sources import Source
from ..io.table import frames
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
    """Pairs of terms to train on: synonyms, antonyms and hypernyms.

    `a | b` joins two sets of constraints, and `len` counts the pairs, including repeats.

    Parameters
    ----------
    synonyms, antonyms, hypernyms : path, iterable of pairs, dict, data frame or Taxonomy, optional
        The pairs of each relation. A hypernym pair is (specific, general). A dict or a Series maps
        each head word to its related words. A taxonomy, or a file that `Taxonomy.load` reads, gives
        its direct edges or its synonyms, by label. Other `Constraints` give that one relation.
        A pair is left out, with a warning, if a column such as `score` or `label`, or its value in
        a nested dict, is false, zero or negative.
    columns : pair of str or int, or "all", optional
        The two columns to read from every file or frame, by name or by number from 0. "all" reads
        each row as a head word and its related words. By default the header decides.
    encoding : str, optional
        The encoding of text files. The default is UTF-8.

    Raises
    ------
    ValueError
        If a source is malformed or its columns are ambiguous. The message names the line.

    Examples
    --------
    >>> import lear_fast as lf
    >>> constraints = lf.Constraints(hypernyms=[("corgi", "dog"), ("dog", "animal")])
    >>> constraints |= lf.Constraints(synonyms={"dog": ["hound", "pooch"]})
    >>> constraints
    <Constraints: 2 synonyms, 2 hypernyms, 0 antonyms>
    >>> sorted(constraints.closure().hypernyms)
    [('corgi', 'animal'), ('corgi', 'dog'), ('dog', 'animal')]
    """

    _terms: list[Word]
    _pairs: dict[str, Indices]
    _by_sense: str  # whether "none", "some" or "all" of the hypernyms are closed sense by sense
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
        has_table = any(map(_is_table, sources.values()))
        if _is_taxonomy(synonyms):
            sources["synonyms"] = synonyms = as_constraints(synonyms)
        self._set_pairs(
            {
                name: _read(name, source, columns, encoding, has_table)
                for name, source in sources.items()
            }
        )
        if isinstance(hypernyms, Constraints):
            self._by_sense = hypernyms._by_sense
        if isinstance(synonyms, Constraints):
            self._aliases = synonyms._aliases

    @classmethod
    def from_wordnet(cls, folder: PathLike) -> "Constraints":
        """Read WordNet's synonyms and antonyms, and its noun and verb hypernyms.

        Parameters
        ----------
        folder : path
            The folder that holds data.noun and the other data files, or NLTK's zip of them.

        Returns
        -------
        Constraints
            The hypernyms are already transitively closed, sense by sense.

        Raises
        ------
        OSError or ValueError
            If a data file is missing or incomplete.
        """
        from ..io.taxonomy import wordnet

        return cls._of(*wordnet.read(folder), "all")

    @classmethod
    def from_obo(
        cls, path: PathLike, *, key: str = "label", encoding: str | None = None
    ) -> "Constraints":
        """Read an OBO ontology's direct is_a edges and its exact synonyms.

        Parameters
        ----------
        path : path
            The file, which may be compressed.
        key : {"label", "id"}, default "label"
            How concepts are named in the pairs. "id" gives no synonyms.
        encoding : str, optional
            The file's encoding. The default is UTF-8.

        Returns
        -------
        Constraints
            A concept with no label keeps its id, and so does a parent that is not defined.

        Raises
        ------
        ValueError
            If the file is not valid OBO.
        """
        check_choice("key", key, ("label", "id"))
        tree = taxonomies.read(Source(path, encoding), format="obo").build(path, keep_outside=True)
        return from_hierarchy(tree, key)

    @classmethod
    def from_skos(
        cls, path: PathLike, *, key: str = "label", language: str = "en"
    ) -> "Constraints":
        """Read a SKOS thesaurus's direct edges and its alternative labels.

        Parameters
        ----------
        path : path
            An RDF/XML, Turtle, N-Triples or JSON-LD file. Reading it needs the `rdf` extra.
        key : {"label", "id"}, default "label"
            How concepts are named in the pairs. "id" gives no synonyms.
        language : str, default "en"
            The language of the labels.

        Returns
        -------
        Constraints
            A concept with no label keeps its id, and so does a parent that is not defined.

        Raises
        ------
        ValueError
            If the file is not valid SKOS.
        """
        check_choice("key", key, ("label", "id"))
        wanted = str(language) if key == "label" else None
        builder = taxonomies.read(Source(path, None), format="skos", language=wanted)
        found = from_hierarchy(builder.build(path, keep_outside=True), key)
        ordered = cls(synonyms=sorted(found.synonyms), hypernyms=sorted(found.hypernyms))
        return ordered._with_aliases(found._aliases)

    @property
    def synonyms(self) -> list[Pair]:
        """The distinct synonym pairs, in the order given."""
        return self._listed("synonyms")

    @property
    def antonyms(self) -> list[Pair]:
        """The distinct antonym pairs, in the order given."""
        return self._listed("antonyms")

    @property
    def hypernyms(self) -> list[Pair]:
        """The distinct (specific, general) pairs, in the order given."""
        return self._listed("hypernyms")

    def closure(self) -> "Constraints":
        """Add every hypernym of a hypernym.

        The closure helps `hypernyms` queries and entailment scores. Do not use it to find direct
        parents, since a grandparent then trains as a parent does. Cycles are allowed. Only terms
        that are spelled alike are joined. WordNet's hypernyms are closed already and do not change.

        Returns
        -------
        Constraints
            A new set of constraints.

        Raises
        ------
        ValueError
            If the closure would have over 50,000,000 pairs.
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
        """Remove the pairs that contain any of the given words.

        Parameters
        ----------
        words : iterable of str or int
            Case is ignored, and an underscore matches a space.

        Returns
        -------
        Constraints
            A new set of constraints.
        """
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

    def _set_pairs(self, found: Mapping[str, Pairs]) -> "Constraints":
        numbers = Numbering()
        every = {name: found.get(name, NO_PAIRS) for name in RELATIONS}
        self._pairs = {name: numbers.of(terms)[rows] for name, (terms, rows) in every.items()}
        self._terms = as_words(numbers)
        self._by_sense = "none"
        return self

    def _warn_of_broken_chains(self) -> None:
        """Warn of terms that differ only in case. They are not merged: Turkey is not turkey."""
        below, above = (set(distinct(column).tolist()) for column in self._pairs["hypernyms"].T)
        roots = {fold(self._terms[term]): self._terms[term] for term in above - below}
        children = (self._terms[term] for term in sorted(below))
        if variants := [(roots[form], term) for term in children if (form := fold(term)) in roots]:
            warn(
                f"the closure does not join terms that are spelled differently "
                f"({preview(variants, 3)}): if they are one term, spell them alike"
            )

    def _listed(self, name: str) -> list[Pair]:
        rows = self._pairs[name]
        return [(self._terms[a], self._terms[b]) for a, b in rows[first_occurrences(rows)].tolist()]


def terms_of(constraints: Constraints) -> list[Word]:
    """Return the distinct terms. Some may be in no pair."""
    return constraints._terms


def pairs_of(constraints: Constraints, relation: str) -> Indices:
    """Return a relation's pairs as indices into `terms_of`, including repeats."""
    return constraints._pairs[relation]


def aliases_of(constraints: Constraints) -> frozenset[Word]:
    """Return the terms that a taxonomy lists as synonyms of its concepts."""
    return constraints._aliases


def from_hierarchy(tree: Hierarchy, key: str) -> Constraints:
    """Return a taxonomy's edges and synonyms, by "label" or by "id"."""
    aliases = tree.synonyms.texts if key == "label" else ()
    return Constraints()._set_pairs(of_hierarchy(tree, key))._with_aliases(aliases)


def as_constraints(source: Any) -> Constraints:
    """Convert a taxonomy, or a mapping from relation to pairs, to Constraints."""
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
    """Test for a Taxonomy by its method, since its module imports this one."""
    return isinstance(source, Mapping) and hasattr(source, "constraints")


def _is_table(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) or frames.is_frame(source)


def _read(name: str, source: Any, columns: Columns, encoding: str | None, has_table: bool) -> Pairs:
    """Read one relation. If the call `has_table`, `columns` may be meant only for that."""
    from ..io import relations

    if source is None:
        return NO_PAIRS
    if isinstance(source, str | os.PathLike):
        return relations.from_file(source, name, columns, encoding)
    if frames.is_frame(source):
        return relations.from_frame(source, name, columns)
    if isinstance(source, Constraints) or _is_taxonomy(source):
        found = as_constraints(source)
        return Pairs(found._terms, found._pairs[name])
    return from_objects.read(name, source, columns, has_table)
