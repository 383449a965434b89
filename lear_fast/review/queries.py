"""Ask a Placer about a batch of inputs, and collect its answers with their accuracy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..io.labels import RELATIONS
from ..lexicon.taxonomy import Taxonomy
from ..placement.answers import Suggestion
from ..placement.inputs import Within, as_definitions, as_pairs
from ..placement.placer import Placer, placements
from ..support.checks import check_int
from ..support.messages import quoted
from .entries import Entry, Group, Results
from .inputs import Inputs


def place(
    placer: Placer, inputs: Inputs, definitions: Any, k: int, within: Within, jointly: bool
) -> Results:
    entries, tree = inputs.entries, _taxonomy(placer)
    terms = [entry.term for entry in entries]
    if definitions is not None:
        given = zip(entries, as_definitions(definitions, terms), strict=True)
        entries = [replace(entry, definition=definition) for entry, definition in given]
    # Texts and the user's ids may repeat, or equal a concept's id. These keys cannot.
    by_key = {f"\0{entry.row}": entry for entry in entries}
    found = placements(
        placer,
        terms,
        k=k,
        definitions=[entry.definition for entry in entries],
        within=within,
        jointly=jointly,
        ids=list(by_key) if jointly else None,
    )
    answers = zip(entries, found.suggestions, found.existing, strict=True)
    entries = [_placed(entry, some, existing, by_key) for entry, some, existing in answers]
    summary = _summary(entries, "term", tree)
    groups = _place_groups(placer, entries, "term")
    estimate = found.accuracy.top1
    return Results(
        "place", tree, entries, summary, groups, inputs.columns, jointly, estimate=estimate
    )


def match(placer: Placer, inputs: Inputs, k: int, within: Within, leaves_only: bool) -> Results:
    tree, texts = _taxonomy(placer), [entry.term for entry in inputs.entries]
    found = placer.match(texts, k=k, within=within, leaves_only=leaves_only)
    entries = [
        replace(entry, suggestions=some, existing=some[0].existing if some else ())
        for entry, some in zip(inputs.entries, found, strict=True)
    ]
    groups = [Group("Held-out questions", entries, placer.report.match)]
    return Results("match", tree, entries, _summary(entries, "text", tree), groups, inputs.columns)


def audit(placer: Placer, top: int, k: int, within: Within) -> Results:
    top = check_int("top", top, 1)
    tree, edges = _taxonomy(placer), placer.audit(k=k, within=within)
    doubts = [doubt for doubt in edges if doubt.suggested]
    entries = [
        replace(
            _of_concept(tree, doubt.id, row, doubt.suggested),
            edge=(doubt.parent, doubt.probability),
        )
        for row, doubt in enumerate(doubts[:top], 1)
    ]
    summary = f"Another parent looks better for {len(doubts):,} of {len(edges):,} edges of leaves."
    if len(entries) < len(doubts):
        summary += f" The {len(entries):,} most doubtful are listed."
    return Results("audit", tree, entries, summary, _place_groups(placer, entries, "listed edge"))


def align(
    placer: Placer, source: Taxonomy, k: int, one_to_one: bool, known: Any, encoding: str | None
) -> Results:
    examples = as_pairs(known, source, _taxonomy(placer), encoding)
    found = placer.align(source, k=k, one_to_one=one_to_one, examples=examples)
    entries = [_of_concept(source, id, row, found[id]) for row, id in enumerate(source, 1)]
    relations = [
        entry.suggestions[0].relation if entry.suggestions else "none" for entry in entries
    ]
    counts = ", ".join(
        f"{relations.count(relation):,} {relation.replace('none', 'with no counterpart')}"
        for relation in RELATIONS
        if relation in relations
    )
    summary = f"{_count(len(source), 'source concept')} against {len(placer.taxonomy):,}: {counts}."
    return Results("align", placer.taxonomy, entries, summary, source=source, examples=examples)


def _taxonomy(placer: Placer) -> Taxonomy:
    if not isinstance(placer, Placer):
        raise ValueError(f"placer is {quoted(placer)}: give a fitted Placer")
    return placer.taxonomy


def _placed(
    entry: Entry, found: list[Suggestion], existing: tuple[str, ...], by_key: dict[str, Entry]
) -> Entry:
    """Attach the suggestions, and name new parents by the user's id or else by their text."""

    def shown(id: str) -> str:
        return by_key[id].id or by_key[id].term if id in by_key else id

    rows = {rank: by_key[one.id].row for rank, one in enumerate(found) if one.is_new}
    found = [replace(one, id=shown(one.id), evidence=(*map(shown, one.evidence),)) for one in found]
    return replace(entry, suggestions=found, existing=existing, parent_rows=rows)


def _of_concept(tree: Taxonomy, id: str, row: int, found: Sequence[Suggestion]) -> Entry:
    concept = tree[id]
    return Entry(concept.label, found, row, id, concept.definition, concept.synonyms)


def _place_groups(placer: Placer, entries: list[Entry], noun: str) -> list[Group]:
    report = placer.report
    if report.place_defined is None:
        return [Group("Held-out questions", entries, report.place)]
    defined = [entry for entry in entries if entry.definition]
    plain = [entry for entry in entries if not entry.definition]
    groups = [
        Group(f"For the {_count(len(plain), noun)} with no definition", plain, report.place),
        Group(
            f"For the {_count(len(defined), noun)} with a definition", defined, report.place_defined
        ),
    ]
    return [group for group in groups if group.entries]


def _summary(entries: list[Entry], noun: str, tree: Taxonomy) -> str:
    parts = [f"{_count(len(entries), noun)} against {len(tree):,} concepts"]
    if known := sum(bool(entry.existing) for entry in entries):
        parts.append(f"{known:,} already in the taxonomy")
    if nested := sum(0 in entry.parent_rows for entry in entries):
        parts.append(f"{nested:,} under another new term")
    if lost := sum(not entry.suggestions for entry in entries):
        parts.append(f"{lost:,} with no suggestion")
    return "; ".join(parts) + "."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
