"""The data behind a review: each input row with its suggestions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ..io.labels import Pair
from ..lexicon.taxonomy import Taxonomy
from ..placement.answers import Suggestion
from ..placement.report import Accuracy

Task: TypeAlias = Literal["place", "match", "audit", "align"]


def path_text(labels: Iterable[str]) -> str:
    return " > ".join(labels)


@dataclass(frozen=True)
class Entry:
    """One term, text, audited leaf or source concept, with its suggestions, best first."""

    term: str
    suggestions: Sequence[Suggestion] = ()
    row: int = 0  # in the input, and unique within a review
    id: str = ""  # the id that the user supplied, or that of the leaf or source concept
    definition: str = ""
    synonyms: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()  # one for each of `Results.columns`
    existing: tuple[str, ...] = ()  # the concepts that already have this name
    # For each suggestion that is another new term: its rank from 0, and that term's row.
    parent_rows: dict[int, int] = field(default_factory=dict)
    edge: tuple[str, float] | None = None  # an audited leaf's current parent, and its probability

    @property
    def probability(self) -> float:
        """The probability of the audited edge, or else of the first suggestion."""
        if self.edge:
            return self.edge[1]
        return self.suggestions[0].probability if self.suggestions else 0.0


class Group(NamedTuple):
    """Entries of one kind, with the held-out results for that kind of question."""

    title: str
    entries: Sequence[Entry]
    accuracy: Accuracy


@dataclass(frozen=True)
class Results:
    """Everything that the outputs are written from."""

    task: Task
    taxonomy: Taxonomy
    entries: Sequence[Entry]
    summary: str
    groups: Sequence[Group] = ()
    columns: Sequence[str] = ()  # the input's other columns
    jointly: bool = False
    source: Taxonomy | None = None  # the aligned taxonomy
    examples: Sequence[Pair] = ()  # the known pairs of an alignment
    estimate: float | None = None  # the Placer's own estimate of `expected_accuracy`

    @property
    def mean_probability(self) -> float | None:
        """The mean probability of the first suggestions, if there are any."""
        firsts = [entry.probability for entry in self.entries if entry.suggestions]
        return sum(firsts) / len(firsts) if firsts and self.task != "audit" else None

    @property
    def expected_accuracy(self) -> float | None:
        """The share of the first suggestions that is expected to be right."""
        return self.mean_probability if self.estimate is None else self.estimate
