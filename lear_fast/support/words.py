"""The `Word` type, and the normalisation used to match words."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, TypeAlias
from unicodedata import normalize

from .messages import quoted

Word: TypeAlias = str | int


def as_words(values: Iterable[Any]) -> list[Word]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise ValueError(f"expected a list of words, got {quoted(values)}")
    words = list(values)
    return words if set(map(type, words)) <= {str, int} else list(map(_as_word, words))


def _as_word(value: Any) -> Word:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    raise ValueError(f"{quoted(value)} is not a word: give strings, or whole numbers")


def fold(word: Word) -> str:
    """Normalise case, Unicode composition, underscores and non-breaking spaces."""
    return normalize("NFC", str(word)).casefold().replace("_", " ").replace("\xa0", " ")
