"""Reports on how vectors were made. They hold no timings, so that equal runs save equal files."""

from dataclasses import dataclass
from typing import Any

from ..support.messages import preview, quoted
from ..support.states import State, check_version
from ..support.words import Word


@dataclass(frozen=True)
class PairCounts:
    """How one relation's pairs were used: `given == used + sum(dropped.values())`."""

    given: int
    used: int
    trained: int  # both directions of a symmetric pair, and the hypernyms that synonyms inherit
    dropped: dict[str, int]  # by reason
    examples: dict[str, list[tuple[Word, Word]]]  # by reason


@dataclass(frozen=True)
class SpecialiseReport:
    """The pairs that `specialise` used and dropped, the words that it moved, and its loss."""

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
            if kind == "hypernyms" and counts.trained > counts.used:
                lines.append(f"  {counts.trained - counts.used:,} more inherited by synonyms")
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
    """The method, window and options that `refine` used."""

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


@dataclass(frozen=True)
class EncodeReport:
    """The encoder that made the vectors, so that a model can recognise another one's."""

    encoder: dict[str, Any]  # "name", "prefix", and whatever else identifies it

    def __str__(self) -> str:
        name, prefix = self.encoder["name"], self.encoder["prefix"]
        text = f"encoded by {quoted(name, 200) if name else 'an unnamed encoder'}"
        return f"{text} with the prefix {quoted(prefix)}" if prefix else text


Report = SpecialiseReport | RefineReport | EncodeReport
_KINDS = {SpecialiseReport: "specialise", RefineReport: "refine", EncodeReport: "encode"}


def to_json(report: Report | None) -> State:
    if report is None:
        return {}
    if isinstance(report, EncodeReport):
        return {"encoder": report.encoder}
    if isinstance(report, RefineReport):
        return {
            "method": report.method,
            "window": report.window,
            "words": report.words,
            "zero_rows": report.zero_rows,
            "options": report.options,
        }
    pairs = {
        relation: {
            "given": counts.given,
            "used": counts.used,
            "trained": counts.trained,
            "dropped": counts.dropped,
            "examples": counts.examples,
        }
        for relation, counts in report.pairs.items()
    }
    return {
        "pairs": pairs,
        "terms_folded": report.terms_folded,
        "cycles": report.cycles,
        "words_moved": report.words_moved,
        "words_carried": report.words_carried,
        "words_unmoved": report.words_unmoved,
        "zero_rows": report.zero_rows,
        "loss": report.loss,
        "options": report.options,
        "kernels": report.kernels,
    }


def to_state(report: Report | None) -> State | None:
    if report is None:
        return None
    if not isinstance(report, Report):
        raise ValueError(f"report is {quoted(report)}: leave it as it was, or set it to None")
    kind = next(name for cls, name in _KINDS.items() if isinstance(report, cls))
    # Version 2 added the kind "encode". The other kinds stay readable by earlier releases.
    return {"version": 2 if kind == "encode" else 1, "kind": kind, **to_json(report)}


def from_state(state: State | None) -> Report | None:
    if state is None:
        return None
    check_version(state, "report", 2)
    if state["kind"] == "encode":
        return EncodeReport(dict(state["encoder"]))
    if state["kind"] == "refine":
        start, stop = state["window"]
        return RefineReport(
            state["method"], (start, stop), state["words"], state["zero_rows"], state["options"]
        )
    pairs = {}
    for relation, counts in state["pairs"].items():
        examples = {why: list(map(tuple, rows)) for why, rows in counts["examples"].items()}
        pairs[relation] = PairCounts(
            counts["given"], counts["used"], counts["trained"], counts["dropped"], examples
        )
    return SpecialiseReport(
        pairs=pairs,
        terms_folded=state["terms_folded"],
        cycles=state["cycles"],
        words_moved=state["words_moved"],
        words_carried=state["words_carried"],
        words_unmoved=state["words_unmoved"],
        zero_rows=state["zero_rows"],
        loss=state["loss"],
        options=state["options"],
        kernels=state["kernels"],
    )
