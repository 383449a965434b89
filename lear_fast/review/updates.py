"""Turn accepted suggestions and a reviewer's decisions into additions to a taxonomy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import count, product
from typing import Any, NamedTuple

from ..io.files import PathLike
from ..io.labels import Decision
from ..lexicon.concept import Concept
from ..lexicon.taxonomy import Taxonomy, hierarchy_of
from ..support.messages import preview, quoted, warn
from .decisions import Choice, Target, normalise, resolve
from .entries import Entry, path_text


class Additions(NamedTuple):
    concepts: list[Concept]  # the new ones, parents first
    synonyms: dict[str, list[str]]  # the new synonyms of existing concepts, by id
    generated: set[str]  # the new ids that the user did not supply

    def changes(self, taxonomy: Taxonomy) -> list[Concept]:
        """Return the existing concepts that gain synonyms, followed by the new concepts."""
        changed = [
            replace(taxonomy[id], synonyms=(*taxonomy[id].synonyms, *names))
            for id, names in self.synonyms.items()
        ]
        return changed + self.concepts


def check_accept(accept: float | None) -> None:
    if accept is not None and not (isinstance(accept, int | float) and 0 <= accept <= 1):
        raise ValueError(f"accept is {accept!r}: give a probability from 0 to 1, such as 0.9")


def additions(
    taxonomy: Taxonomy,
    entries: Sequence[Entry],
    accept: float | None,
    decisions: Sequence[Decision] = (),
) -> Additions:
    """Return what the decisions add, and the undecided terms whose first parent reaches `accept`.

    The result never has a cycle, or a parent that is neither in the taxonomy nor added.
    """
    check_accept(accept)
    decided = resolve(decisions, entries, taxonomy)
    terms, first_rows = _merge_repeats(entries, decided)
    choices = {}
    for row, term in terms.items():
        choice = decided[row] if row in decided else _accepted(term, accept)
        targets = (first_rows[t] if isinstance(t, int) else t for t in choice.targets)
        choices[row] = choice._replace(targets=tuple(dict.fromkeys(targets)))
    return _build(taxonomy, terms, choices, _order(terms, choices, decided))


def write_back(
    taxonomy: Taxonomy,
    found: Additions,
    source: PathLike,
    destination: PathLike,
    options: dict[str, Any],
) -> Additions:
    """Write a copy of `source` with the additions, and return them with their ids in that file."""
    from ..lexicon.write_back import write_back

    ids = write_back(source, found.changes(taxonomy), destination, mint=found.generated, **options)
    concepts = [
        replace(concept, id=ids[concept.id], parents=(*(ids.get(p, p) for p in concept.parents),))
        for concept in found.concepts
    ]
    return found._replace(concepts=concepts)


def _accepted(entry: Entry, accept: float | None) -> Choice:
    if accept is None or entry.existing or not entry.suggestions or entry.probability < accept:
        return Choice()
    return Choice((entry.parent_rows.get(0, entry.suggestions[0].id),))


def _merge_repeats(
    entries: Sequence[Entry], decided: dict[int, Choice]
) -> tuple[dict[int, Entry], dict[int, int]]:
    """Merge the rows that have one name, unless their definitions or their decisions differ.

    Returns the merged terms by row, with the decided ones first, and the row of each row's term.
    """
    terms: dict[int, Entry] = {}
    first_rows: dict[int, int] = {}
    lost_ids = []
    # Keyed by name, definition and choice, where None stands for any.
    seen: dict[tuple[str, str | None, Choice | None], int] = {}
    for entry in sorted(entries, key=lambda e: (e.row not in decided, not e.definition)):
        name, definition = normalise(entry.term), normalise(entry.definition)
        choice = decided.get(entry.row)
        row = seen.get((name, definition or None, choice))
        if row is None:  # a row that has no definition can take one, but only once
            row = seen.pop((name, "", choice), entry.row)
        first_rows[entry.row] = row
        for meaning, decision in product((definition, None), (choice, None)):
            if meaning != "" or row == entry.row:
                seen.setdefault((name, meaning, decision), row)
        term = terms.setdefault(row, entry)
        if term is not entry:
            terms[row] = replace(
                term,
                id=term.id or entry.id,
                definition=term.definition or entry.definition,
                synonyms=term.synonyms + entry.synonyms,
            )
            if entry.id and entry.id != terms[row].id:
                lost_ids.append(entry.id)
    if lost_ids:
        warn(
            f"a repeated term is added only once, so {len(lost_ids):,} ids are unused: "
            f"{preview(lost_ids)}"
        )
    return dict(
        sorted(terms.items(), key=lambda item: (item[0] not in decided, item[0]))
    ), first_rows


def _order(
    terms: dict[int, Entry], choices: dict[int, Choice], decided: dict[int, Choice]
) -> list[int]:
    """Return the rows to add, each after the new terms that it refers to.

    A term whose new parent is not added is an error if it was decided, and is left out if it was
    only accepted. A new parent that the taxonomy already has is replaced, in `choices`, by that
    concept.
    """
    graph = {}
    for row, choice in choices.items():
        targets = [_existing(target, terms, choices) for target in choice.targets]
        choices[row] = choice._replace(targets=tuple(targets))
        graph[row] = [target for target in targets if isinstance(target, int)]
    sorter = TopologicalSorter(graph)
    cycle: list[int] = []
    try:
        sorter.prepare()
    except CycleError as error:  # the sorter still yields all that no cycle blocks
        cycle = error.args[1]
    position = {row: index for index, row in enumerate(terms)}
    added: dict[int, None] = {}
    while ready := sorted(sorter.get_ready(), key=position.__getitem__):
        sorter.done(*ready)
        for row in ready:
            if choices[row].targets and all(parent in added for parent in graph[row]):
                added[row] = None
    blocked = [row for row in terms if choices[row].targets and row not in added]
    if any(row in decided for row in cycle):
        names = " > ".join(quoted(terms[row].term) for row in cycle[:10])
        raise ValueError(f"the decisions make a cycle ({names}): give one of them another parent")
    for row in blocked:
        if row in decided:
            parent = next(terms[parent] for parent in graph[row] if parent not in added)
            raise ValueError(
                f"{quoted(terms[row].term)} is to go under the new term {quoted(parent.term)}, "
                "which is not added: choose a parent for that term too"
            )
    if blocked:
        warn(
            "terms whose new parent is not added are left out too "
            f"({len(blocked):,}): {preview(terms[row].term for row in blocked)}"
        )
    return list(added)


def _existing(target: Target, terms: dict[int, Entry], choices: dict[int, Choice]) -> Target:
    if isinstance(target, int) and not choices[target].targets and len(terms[target].existing) == 1:
        return terms[target].existing[0]
    return target


def _build(
    taxonomy: Taxonomy, terms: dict[int, Entry], choices: dict[int, Choice], order: list[int]
) -> Additions:
    ids = _Ids(taxonomy, [terms[row] for row in order if not choices[row].is_synonym])
    concepts: dict[str, Concept] = {}
    synonyms: dict[str, list[str]] = {}
    concepts_of: dict[Target, tuple[str, ...]] = {}  # what each row became
    for row in order:
        term, choice = terms[row], choices[row]
        targets = (id for target in choice.targets for id in concepts_of.get(target, [str(target)]))
        concepts_of[row] = tuple(dict.fromkeys(targets))
        if choice.is_synonym:
            for id in concepts_of[row]:
                synonyms.setdefault(id, []).extend([term.term, *term.synonyms])
        else:
            id = ids.assign(term, concepts_of[row][0])
            concepts[id] = Concept(id, term.term, concepts_of[row], definition=term.definition)
            synonyms[id], concepts_of[row] = list(term.synonyms), (id,)
    new = [replace(c, synonyms=(*_new_names(c, synonyms.pop(id)),)) for id, c in concepts.items()]
    gained = {id: _new_names(taxonomy[id], names) for id, names in synonyms.items()}
    return Additions(new, {id: names for id, names in gained.items() if names}, ids.generated)


def _new_names(concept: Concept, names: list[str]) -> list[str]:
    known = {concept.label, *concept.synonyms}
    return [name for name in dict.fromkeys(names) if name not in known]


class _Ids:
    """Assigns the supplied id if it is free, or else one in the taxonomy's own style."""

    def __init__(self, taxonomy: Taxonomy, terms: Sequence[Entry]) -> None:
        self.generated: set[str] = set()
        self._taken = {*taxonomy, *hierarchy_of(taxonomy).retired}
        self._supplied: dict[int, str] = {}
        for term in terms:
            if term.id and term.id not in self._taken:
                self._taken.add(term.id)
                self._supplied[term.row] = term.id
        if clashes := [term.id for term in terms if term.id and term.row not in self._supplied]:
            warn(
                f"{len(clashes):,} of the terms' ids are already in use, so those terms get new "
                f"ids: {preview(clashes)}"
            )
        self._by_label = all(id == concept.label for id, concept in taxonomy.items())
        self._by_path = all(
            id == path_text([*concept.parents[:1], concept.label])
            for id, concept in taxonomy.items()
        )
        self._numbered: Iterator[str] = (f"new-{number}" for number in count(1))

    def assign(self, term: Entry, parent: str) -> str:
        if term.row in self._supplied:
            return self._supplied[term.row]
        id = (
            term.term if self._by_label else path_text([parent, term.term]) if self._by_path else ""
        )
        while not id or id in self._taken:
            id = next(self._numbered)
        self._taken.add(id)
        self.generated.add(id)
        return id
