"""What a run did. Reports hold no timings, so that equal runs save equal files."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from ..support.wording import preview
from ..support.words import Word


@dataclass(frozen=True)
class PairCounts:
    """given == used + sum(dropped.values())"""

    given: int
    used: int
    trained: int  # ordered pairs: a symmetric relation trains in both directions
    dropped: dict[str, int]  # by reason
    examples: dict[str, list[tuple[Word, Word]]]  # by reason


@dataclass(frozen=True)
class SpecialiseReport:
    pairs: dict[str, PairCounts]
    terms_folded: int
    cycles: int
    words_moved: int
    words_carried: int
    words_unmoved: int
    zero_rows: int
    loss: list[float]  # the mean cost of a pair, by epoch
    options: dict[str, Any]
    kernels: str

    def __str__(self) -> str:
        lines = []
        for kind, counts in self.pairs.items():
            if counts.given:
                lines.append(f"{kind}: {counts.used:,} of {counts.given:,} pairs used")
            for reason, count in counts.dropped.items():
                lines.append(
                    f"  {count:,} dropped, {reason}: {preview(counts.examples[reason], 2)}"
                )
        notes = [
            (self.terms_folded, "terms matched across case or underscores"),
            (self.cycles, "cycles among the hypernyms"),
            (self.words_moved, "words moved"),
            (self.words_carried, "words carried along with their neighbours"),
            (self.words_unmoved, 'words in no pair were left unmoved: unseen="carry" moves them'),
            (self.zero_rows, "all-zero rows stay zero"),
        ]
        lines += [f"{count:,} {note}" for count, note in notes if count]
        return "\n".join([*lines, "loss by epoch: " + " ".join(f"{x:.4f}" for x in self.loss)])


@dataclass(frozen=True)
class RefineReport:
    method: str
    window: tuple[int, int]
    words: int
    zero_rows: int
    options: dict[str, Any]  # as used, after fitting them to the vocabulary

    def __str__(self) -> str:
        start, stop = self.window
        lines = [f"{self.words:,} words refined by {self.method}, fitted on rows {start}:{stop}"]
        if self.options:
            lines.append(", ".join(f"{name}={value}" for name, value in self.options.items()))
        if self.zero_rows:
            lines.append(f"{self.zero_rows:,} all-zero rows stay zero")
        return "\n".join(lines)


Report = SpecialiseReport | RefineReport


def to_json(report: Report | None) -> dict[str, Any] | None:
    return None if report is None else asdict(report)


def from_json(fields: dict[str, Any] | None) -> Report | None:
    if fields is None:
        return None
    if "method" in fields:
        return replace(RefineReport(**fields), window=tuple(fields["window"]))
    pairs = {}
    for kind, counts in fields["pairs"].items():
        examples = {why: list(map(tuple, rows)) for why, rows in counts["examples"].items()}
        pairs[kind] = PairCounts(**counts | {"examples": examples})
    return replace(SpecialiseReport(**fields), pairs=pairs)
