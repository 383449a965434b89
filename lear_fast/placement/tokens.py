"""Tokenisation, and the analyzers that turn tokens into weighted terms for TF-IDF.

Saved rankers depend on these functions through their features, so their output must not change.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TypeAlias

from ..support.words import fold

Tokens: TypeAlias = tuple[str, ...]
Analyzer: TypeAlias = Callable[[Tokens], dict[str, float]]  # is given at least one token

_MAX_TOKENS = 60
_MAX_CHARACTERS = 600
# In scripts without spaces, each character is a token. `\w` does not match Indic vowel signs.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(f"[{_UNSPACED}]|(?:[^\\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
_ASCII_TOKEN = re.compile("[a-z0-9]+")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201b\u02bc\u00b4`", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u00ad\u200b\ufeff")  # invisible characters
)


def normalise_name(text: str) -> str:
    """Return the form in which two names count as the same.

    It ignores case, spacing, and the style of apostrophes, quotation marks and dashes.
    """
    if not text.isascii() or "`" in text:
        text = text.translate(_TYPOGRAPHY)
    return " ".join(fold(text).split())


def tokenize(text: str) -> Tokens:
    """Split a text into lower-case, stemmed words."""
    text = text[:_MAX_CHARACTERS]
    words = _ASCII_TOKEN.findall(text.lower()) if text.isascii() else _TOKEN.findall(fold(text))
    return tuple(map(_stem, words[:_MAX_TOKENS]))


def tokenize_definition(definition: str, name: Tokens) -> Tokens:
    """Tokenise a definition, and drop the name if the definition starts with it."""
    tokens = tokenize(definition)
    return tokens[len(name) :] if sorted(tokens[: len(name)]) == sorted(name) else tokens


def positions(tokens: Tokens) -> list[int]:
    """Return each token's position, not counting words as short as "a", "of" and "to"."""
    counted = [len(token) > 2 or token > "\u0e00" for token in tokens]
    return list(accumulate(counted, initial=0))[:-1]


@lru_cache(1 << 16)
def _stem(word: str) -> str:
    """Give most English plurals the stem of their singular: berries and berry, boxes and box."""
    if len(word) > 3 and word[-1] == "s" and word[-2] != "s":
        word = word[:-1]
    if len(word) > 3 and word[-1] in "ey":
        word = word[:-1] + ("i" if word[-1] == "y" else "")
    return word


def _unweighted(terms: Iterable[str]) -> dict[str, float]:
    return dict.fromkeys(terms, 1.0)


def _trigrams(name: Tokens) -> dict[str, float]:
    text = f" {' '.join(name)} "
    return _unweighted([text[start : start + 3] for start in range(len(text) - 2)])


def _suffixes(name: Tokens) -> dict[str, float]:
    return _unweighted((name[-1], " ".join(name[-2:]), f"-{name[-1][-3:]}", f"-{name[-1][-5:]}"))


def _prefixes(name: Tokens) -> dict[str, float]:
    return _unweighted((name[0], " ".join(name[:2]), f"{name[0][:4]}-"))


def _words_by_position(definition: Tokens) -> dict[str, float]:
    """Weight early words most, because a definition usually starts with the broader class."""
    placed = zip(reversed(definition), reversed(positions(definition)), strict=True)
    return {word: 0.3 + 0.7 * 0.75**position for word, position in placed}


def _opening_words(definition: Tokens) -> dict[str, float]:
    placed = zip(definition, positions(definition), strict=True)
    words = [(word, position) for word, position in placed if position < 4]
    pairs = [(f"{first} {second}", position) for (first, position), (second, _) in pairwise(words)]
    return {term: 0.5**position for term, position in reversed(words + pairs)}


# The keys are the prefixes of the features' names.
NAME_ANALYZERS: dict[str, Analyzer] = {
    "letters": _trigrams,
    "words": _unweighted,
    "ending": _suffixes,
    "beginning": _prefixes,
}
DEFINITION_ANALYZERS: dict[str, Analyzer] = {"gloss": _words_by_position, "opening": _opening_words}
