"""One concept of a taxonomy."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ..support.messages import quoted


@dataclass(frozen=True)
class Concept:
    """A concept: its id, its label, its parents' ids, its other names, and what it means.

    Ids are strings, and a whole number is taken as its digits. With no label, the id is the label.
    """

    id: str
    label: str = ""
    parents: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    definition: str = ""

    def __post_init__(self) -> None:
        name = _name("id", self.id)
        vars(self).update(
            id=name,
            label=_text("label", self.label) or name,
            parents=_names("parents", self.parents),
            synonyms=_names("synonyms", self.synonyms),
            definition=_text("definition", self.definition),
        )


def _text(field: str, value: Any) -> str:
    if isinstance(value, str) or (isinstance(value, Integral) and not isinstance(value, bool)):
        return str(value)
    raise ValueError(f"a concept has {quoted(value)} as its {field}: give a string")


def _name(field: str, value: Any) -> str:
    if text := _text(field, value):
        return text
    raise ValueError(f"a concept has '' as its {field}: give a string that is not empty")


def _names(field: str, values: Any) -> tuple[str, ...]:
    """A lone string is one name, as ("7") is so easily written for ("7",)."""
    several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    return tuple(_name(field, value) for value in (values if several else [values]))
