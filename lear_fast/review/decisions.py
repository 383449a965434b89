"""Resolve a reviewer's decisions to rows of the input and concepts of the taxonomy."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

from ..io.labels import Decision, read_decisions
from ..lexicon.concept import Concept
from ..lexicon.taxonomy import Taxonomy
from ..placement.inputs import concept_id
from ..support.checks import check_choice
from ..support.messages import preview, quoted, warn
from ..support.words import fold
from .entries import Entry

Target: TypeAlias = str | int  # a concept's id, or the row of another new term


class Choice(NamedTuple):
    """What becomes of one row. With no targets, it is left out."""

    targets: tuple[Target, ...] = ()
    is_synonym: bool = False  # of the targets; otherwise they are its parents


def normalise(text: str) -> str:
    """Return the form in which two spellings count as the same term."""
    return " ".join(fold(text).split())


def as_decisions(decisions: Any, encoding: str | None = None) -> list[Decision]:
    """Convert a file, a data frame, a mapping or tuples to a list of decisions."""
    if decisions is None:
        return []
    if isinstance(decisions, str | os.PathLike) or hasattr(decisions, "columns"):
        return read_decisions(decisions, encoding=encoding)
    items = decisions.items() if isinstance(decisions, Mapping) else decisions
    found = []
    for item in items if isinstance(items, Iterable) else [items]:
        if isinstance(item, Decision):
            found.append(item)
            continue
        if not isinstance(item, tuple | list) or len(item) not in (2, 3):
            raise ValueError(
                f"{quoted(item)} is not a decision: give a file, (term, parent) pairs, or a "
                "mapping from term to parent"
            )
        term, targets, add_as = (*item, "child")[:3]
        is_synonym = check_choice("add_as", add_as, ("child", "synonym")) == "synonym"
        text, row = (None, int(term)) if isinstance(term, Integral) else (str(term), None)
        for target in (targets or [None]) if isinstance(targets, tuple | list) else [targets]:
            name = target.id if isinstance(target, Concept) else "" if target is None else target
            found.append(Decision(text, str(name), row, None, is_synonym))
    return found


def resolve(
    decisions: Sequence[Decision], entries: Sequence[Entry], taxonomy: Taxonomy
) -> dict[int, Choice]:
    """Return the choice for each decided row. Several decisions on a row add up."""
    terms = _TermIndex(entries)
    choices: dict[int, Choice] = {}
    unused: dict[str | int | None, None] = {}
    for decision in decisions:
        target = _target(decision, terms, taxonomy)
        found = terms.find(decision.term, decision.row)
        if not found:
            unused[decision.term or decision.row] = None
        if target is not None:
            _check_one_sense(found)
        for entry in found:
            before = choices.setdefault(entry.row, Choice())
            if target is None or (
                target in before.targets and decision.is_synonym == before.is_synonym
            ):
                continue
            if before.targets and before.is_synonym != decision.is_synonym:
                raise ValueError(
                    f"the decisions make {quoted(entry.term)} both a new concept and a synonym: "
                    "keep one of the two"
                )
            choices[entry.row] = Choice((*before.targets, target), decision.is_synonym)
    if unused:
        warn(f"{len(unused):,} decisions name none of the terms, and are unused: {preview(unused)}")
    return choices


class _TermIndex:
    """Finds the input's terms by row, id or text."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.by_row = {entry.row: entry for entry in entries}
        self.by_id: dict[str, list[Entry]] = {}
        self._by_text: dict[str, list[Entry]] = {}
        self._by_name: dict[str, list[Entry]] = {}
        for entry in entries:
            self.by_id.setdefault(entry.id, []).append(entry)
            self._by_text.setdefault(entry.term.strip(), []).append(entry)
            self._by_name.setdefault(normalise(entry.term), []).append(entry)

    def find(self, text: str | None, row: int | None = None) -> list[Entry]:
        """Return the entries with this text, or only that of `row` if it is one of them.

        The text is checked because the rows may have moved since the decisions were made.
        """
        entry = None if row is None else self.by_row.get(row)
        if text is None:
            return [entry] if entry else []
        exact = self._by_text.get(text.strip())
        key = str.strip if exact else normalise
        if entry and key(entry.term) == key(text):
            return [entry]
        return exact or self._by_name.get(normalise(text), [])


def _target(decision: Decision, terms: _TermIndex, taxonomy: Taxonomy) -> Target | None:
    """Look up the decision's concept. Ids come before names, and concepts before new terms."""
    name = decision.concept
    if not name.strip():
        return None
    new = terms.by_id.get(name.strip(), [])
    if decision.parent_row is not None:
        new = new or terms.find(name, decision.parent_row)
        new = [entry for entry in new if entry.row == decision.parent_row] or new
        if not new:
            raise KeyError(
                f"{quoted(decision.term)} is to go under the new term {quoted(name)}, which is not "
                "among the terms: give the terms that were reviewed"
            )
    elif name in taxonomy or name.strip() in taxonomy or not new:
        try:
            return concept_id(name, taxonomy)
        except KeyError as error:
            if not (new := terms.find(name)):
                about = quoted(decision.term or decision.row)
                raise KeyError(f"in the decision on {about}, {error.args[0]}") from None
    _check_one_sense(new)
    return new[0].row


def _check_one_sense(entries: Sequence[Entry]) -> None:
    names = {normalise(entry.term) for entry in entries}
    definitions = {normalise(entry.definition) for entry in entries} - {""}
    if len(names) > 1 or len(definitions) > 1:
        raise ValueError(
            f"a decision could mean any of the rows {preview(entry.row for entry in entries)} "
            f"({quoted(entries[0].term)}), which differ: give the term's row in a column 'row', "
            "or a new parent's in 'parent_row'"
        )
