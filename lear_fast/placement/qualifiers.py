"""Negations and numbers, which change a name's meaning but hardly move its embedding.

A qualifier is a key with a value. A word is a key whose value is "+", or "-" if it is negated. The
word before a number is another key, whose value is that number, so "type 4" and "type IV" are
alike. A text conflicts with a concept if they share a key but none of its values.

Saved rankers depend on these functions through their features, so their output must not change.
"""

import re
from collections.abc import Sequence

import numpy as np

from ..numerics.rows import Array
from .sparse import Sparse
from .tfidf import TermMatrix
from .tokens import Analyzer, Tokens, normalise_name

_MAX_CHARACTERS = 600
# A key is at most six letters, so that "alcohol" and "alcoholic" share one. "Low fat" and "sugar
# free" are skipped, because the word is neither plainly present nor plainly negated.
_WORD = re.compile(
    r"\b(?:low[ -][a-z]+|[a-z]+ free\b|"
    r"(non[- ]?|un(?!der|i[^n])-?|(?:not|no|without|zero) (?:an? |any |the |added )?)?"
    r"([a-z]{3,6})[a-z]*(-free\b)?)"
)
_NUMBER = re.compile(r"\b([a-z]{2,}[ -])(\d+|[ivx]+)(?=[a-c]?\b)")
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: str(number) for number in range(1, 40)}
_ARABIC = {number: numeral for numeral, number in _ROMAN.items()}


def other_numerals(name: str) -> list[str]:
    """Return a normalised name with Arabic numerals only, and with Roman ones where possible."""

    def convert(table: dict[str, str]) -> str:
        return _NUMBER.sub(lambda found: found[1] + table.get(found[2], found[2]), name)

    return [convert(_ROMAN), convert(_ARABIC)]


def qualifiers(text: str) -> Tokens:
    """Return the qualifiers of a text, each as "key=value". Only English negations are known."""
    text = normalise_name(text[:_MAX_CHARACTERS])
    found = [
        f"{word.removesuffix('s')}={'-' if before or after else '+'}"
        for before, word, after in _WORD.findall(text)
        if word
    ]
    found += [f"{key[:-1]}#={_ROMAN.get(number, number)}" for key, number in _NUMBER.findall(text)]
    return tuple(found)


class QualifierMatrix:
    """The qualifiers of some names."""

    def __init__(self, names: Sequence[str]) -> None:
        self._terms = TermMatrix(list(map(qualifiers, names)), _keys_and_values)

    def of_concepts(self, rows: Array, groups: Sparse) -> Sparse:
        """Return each concept's keys and values. `groups` links the names at `rows` to concepts."""
        return (groups.T.tocsr() @ self._terms.matrix[rows]).minimum(1)

    def compare(self, texts: list[str], concepts: Sparse, candidates: Array) -> dict[str, Array]:
        """Return whether each candidate conflicts with its text, or shares a negation or number."""
        tokens, own = list(map(qualifiers, texts)), concepts[candidates.ravel()]
        asked = np.repeat(np.arange(len(texts)), candidates.shape[1])

        def is_positive(analyzer: Analyzer) -> Array:
            sums = own.multiply(self._terms.transform(tokens, analyzer)[asked]).sum(axis=1)
            return np.asarray(sums).reshape(candidates.shape) > 0

        return {
            "qualifiers.conflict": is_positive(_keys_less_values),
            "qualifiers.shared": is_positive(_marked_values),
        }


def _keys_and_values(tokens: Tokens) -> dict[str, float]:
    return dict.fromkeys([token.partition("=")[0] for token in tokens] + list(tokens), 1.0)


def _keys_less_values(tokens: Tokens) -> dict[str, float]:
    """Weight the terms so that a dot product counts the shared keys whose values differ."""
    return _keys_and_values(tokens) | dict.fromkeys(tokens, -1.0)


def _marked_values(tokens: Tokens) -> dict[str, float]:
    return {token: 1.0 for token in tokens if not token.endswith("+")}
