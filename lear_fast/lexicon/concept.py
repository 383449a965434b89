"""One concept of a taxonomy."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ..support.messages import quoted


@dataclass(frozen=True)
class Concept:
    """One concept of a `Taxonomy`.

    Parameters
    ----------
    id : str
        A whole number is converted to its digits.
    label : str, optional
        The preferred name. By default it is the id.
    parents : iterable of str, optional
        The ids of its parents. A single string is one id.
    synonyms : iterable of str, optional
        Other names with exactly the same meaning. A single string is one name.
    definition : str, optional

    Raises
    ------
    ValueError
        If a value is not text, or if the id, a parent or a synonym is empty.

    Examples
    --------
    >>> import lear_fast as lf
    >>> lf.Concept(12, "Tea", parents=[1], synonyms="cha")
    Concept(id='12', label='Tea', parents=('1',), synonyms=('cha',), definition='')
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
    """Return the values as a tuple. A string is one value, since ("7") is a common slip."""
    several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    return tuple(_name(field, value) for value in (values if several else [values]))
