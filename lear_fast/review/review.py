"""A Placer's answers laid out for people and programs: as lines, as a table, and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..lexicon.taxonomy import Taxonomy
from ..placement.answers import Suggestion
from ..placement.inputs import Within
from ..placement.placer import Placer
from ..placement.report import Accuracy
from ..support.checks import check_int
from ..support.messages import printable

_COLUMNS = ("term", "rank", "id", "label", "path", "probability")
_EDGE_COLUMNS = ("term_id", "parent_id", "parent_path", "parent_probability")


def path_text(labels: Iterable[str]) -> str:
    return " > ".join(labels)


@dataclass(frozen=True)
class Entry:
    """A term with its answers. `probability` is the first one's, or a doubted edge's own."""

    term: str
    suggestions: Sequence[Suggestion]
    probability: float
    definition: str = ""
    edge: tuple[str, str] | None = None  # the ids of a doubted leaf and its parent

    @property
    def existing(self) -> tuple[str, ...]:
        return self.suggestions[0].existing if self.suggestions and not self.edge else ()


@dataclass(frozen=True)
class Review:
    """`accuracy` is what held-out questions of this kind gave."""

    job: Literal["place", "match", "audit"]
    taxonomy: Taxonomy
    entries: list[Entry]
    accuracy: Accuracy
    summary: str

    def rows(self) -> Iterator[Sequence[str]]:
        """A header, and a row for each suggestion. A term that has none keeps a row."""
        yield _COLUMNS + _EDGE_COLUMNS * (self.job == "audit")
        for entry in self.entries:
            edge = entry.edge and (
                *entry.edge,
                self.path(entry.edge[1]),
                f"{entry.probability:.6g}",
            )
            for rank, found in enumerate(entry.suggestions, 1):
                concept = found.id, found.label, path_text(found.path)
                yield entry.term, str(rank), *concept, f"{found.probability:.6g}", *(edge or ())
            if not entry.suggestions:
                yield entry.term, *[""] * 5, *(edge or ())

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"term": entry.term}
            | (
                {"id": entry.edge[0], "parent": entry.edge[1], "probability": entry.probability}
                if entry.edge
                else {"existing": entry.existing}
            )
            | {"suggestions": list(map(asdict, entry.suggestions))}
            for entry in self.entries
        ]

    def path(self, id: str) -> str:
        return path_text(self.taxonomy.path(id))

    def __str__(self) -> str:
        lines = []
        for entry in self.entries:
            notes = [f"already at {self.path(id)}" for id in entry.existing if self.job == "place"]
            if entry.edge:
                notes = [f"now under {self.path(entry.edge[1])}: {entry.probability:.2f}"]
            lines.append(entry.term + "".join(f"  ({note})" for note in notes))
            lines += [
                f"  {found.probability:.2f}  {path_text(found.path)}"
                + f"  [{found.id}]" * (found.id not in (found.label, path_text(found.path)))
                for found in entry.suggestions
            ] or ["  no suggestion"]
        return "\n".join(map(printable, lines))


def of_places(
    placer: Placer, terms: list[str], definitions: list[str], k: int = 5, within: Within = None
) -> Review:
    found = placer.place(terms, k=k, definitions=definitions, within=within)
    entries = list(map(_entry, terms, found, definitions))
    accuracy = _place_accuracy(placer, definitions)
    return Review("place", placer.taxonomy, entries, accuracy, _summary(placer, entries, "term"))


def of_matches(placer: Placer, texts: list[str], k: int = 5, within: Within = None) -> Review:
    entries = list(map(_entry, texts, placer.match(texts, k=k, within=within)))
    summary = _summary(placer, entries, "text")
    return Review("match", placer.taxonomy, entries, placer.report.match, summary)


def of_doubts(placer: Placer, top: int = 100, k: int = 3, within: Within = None) -> Review:
    """The `top` most doubtful edges, among those for which another parent looks better."""
    tree, edges = placer.taxonomy, placer.audit(k=k, within=within)
    doubts = [doubt for doubt in edges if doubt.suggested]
    entries = [
        Entry(tree[d.id].label, d.suggested, d.probability, tree[d.id].definition, (d.id, d.parent))
        for d in doubts[: check_int("top", top, 1)]
    ]
    summary = f"Another parent looks better for {len(doubts):,} of {len(edges):,} edges of leaves."
    if len(entries) < len(doubts):
        summary += f" The {len(entries):,} most doubtful are listed."
    accuracy = _place_accuracy(placer, [tree[edge.id].definition for edge in edges])
    return Review("audit", tree, entries, accuracy, summary)


def _entry(term: str, found: list[Suggestion], definition: str = "") -> Entry:
    return Entry(term, found, found[0].probability if found else 0.0, definition)


def _place_accuracy(placer: Placer, definitions: list[str]) -> Accuracy:
    mostly = 2 * sum(map(bool, definitions)) > len(definitions)
    return (placer.report.place_defined if mostly else None) or placer.report.place


def _summary(placer: Placer, entries: list[Entry], noun: str) -> str:
    plural = "s" * (len(entries) != 1)
    parts = [f"{len(entries):,} {noun}{plural} against {len(placer.taxonomy):,} concepts"]
    if known := sum(bool(entry.existing) for entry in entries):
        parts.append(f"{known:,} already in the taxonomy")
    if lost := sum(not entry.suggestions for entry in entries):
        parts.append(f"{lost:,} with no suggestion")
    return "; ".join(parts) + "."
