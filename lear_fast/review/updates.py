"""A taxonomy with new terms added: those that a Placer is sure of, and those a person chose."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TypeAlias

from ..lexicon.concept import Concept
from ..lexicon.taxonomy import Taxonomy
from ..placement.inputs import concept_id
from ..support.messages import preview, warn
from ..support.words import fold
from .review import Entry, path_text

Decisions: TypeAlias = Sequence[tuple[str, str]]


def check(taxonomy: Taxonomy, accept: float | None, decisions: Decisions) -> None:
    """Raises whatever would stop `additions`."""
    if accept is not None and not 0 <= accept <= 1:
        raise ValueError(f"accept is {accept}: give a probability from 0 to 1, such as 0.9")
    for _, parent in decisions:
        if parent:
            concept_id(parent, taxonomy)


def additions(
    taxonomy: Taxonomy,
    entries: Iterable[Entry],
    accept: float | None,
    decisions: Decisions = (),
) -> list[Concept]:
    """A new concept for each term whose first parent has a probability of at least `accept`.

    `decisions` overrule that. Each is a term and its parent, or "" to leave it out. Without a
    decision, a term that the taxonomy has already is never added.
    """
    check(taxonomy, accept, decisions)
    decided: dict[str, list[str]] = {}
    for term, parent in decisions:
        decided.setdefault(term, []).extend([concept_id(parent, taxonomy)] if parent else [])
    chosen: dict[tuple[str, str], tuple[Entry, list[str]]] = {}
    unused = dict.fromkeys(decided)
    for entry in sorted(entries, key=lambda entry: entry.term not in decided):
        sure = [
            s.id for s in entry.suggestions[:1] if accept is not None and s.probability >= accept
        ]
        parents = decided.get(entry.term, [] if entry.existing else sure)
        chosen.setdefault((fold(entry.term), entry.definition), (entry, parents))
        unused.pop(entry.term, None)
    if unused:
        warn(f"{len(unused):,} decisions name none of the terms, and are unused: {preview(unused)}")
    added = [
        (entry, tuple(dict.fromkeys(parents))) for entry, parents in chosen.values() if parents
    ]
    ids = _new_ids(taxonomy, [(entry.term, parents[0]) for entry, parents in added])
    return [
        Concept(id, entry.term, parents, definition=entry.definition)
        for id, (entry, parents) in zip(ids, added, strict=True)
    ]


def _new_ids(taxonomy: Taxonomy, placed: list[tuple[str, str]]) -> Iterator[str]:
    """Paths or labels where those are the ids. A real id is for its owner to give out."""
    by_label = all(id == concept.label for id, concept in taxonomy.items())
    by_path = not by_label and all(
        id == path_text([*concept.parents[:1], concept.label]) for id, concept in taxonomy.items()
    )
    numbered, taken = (f"new-{number}" for number in count(1)), set(taxonomy)
    for term, parent in placed:
        id = term if by_label else path_text([parent, term]) if by_path else next(numbered)
        while id in taken:
            id = next(numbered)
        taken.add(id)
        yield id
