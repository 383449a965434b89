"""The words and letters of a text, as weighted keys. Nothing here needs to know the language."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TypeAlias

from ..support.words import fold

Words: TypeAlias = tuple[str, ...]
Keys: TypeAlias = dict[str, float]

_MAX_WORDS = 60
_MAX_CHARACTERS = 600
# Scripts written without spaces count by the character. Indic vowel signs are no letters to `re`.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|(?:[^\\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")


def words(text: str) -> Words:
    return tuple(map(_stem, _WORD.findall(fold(text[:_MAX_CHARACTERS]))[:_MAX_WORDS]))


def gloss(name: Words, definition: str) -> Words:
    """A definition's words, less the name if it opens with that."""
    found = words(definition)
    return found[len(name) :] if sorted(found[: len(name)]) == sorted(name) else found


def positions(gloss: Words) -> list[int]:
    """How many words come before each, not counting those as short as "a", "of" and "to"."""
    counts = (len(word) > 2 or word > "\u0e00" for word in gloss)
    return list(accumulate(counts, initial=0))[:-1]


@lru_cache(1 << 16)
def _stem(word: str) -> str:
    """Makes most plurals meet their singulars: berries and berry, boxes and box."""
    if len(word) > 3 and word[-1] == "s" and word[-2] != "s":
        word = word[:-1]
    if len(word) > 3 and word[-1] in "ey":
        word = word[:-1] + "i" * (word[-1] == "y")
    return word


def _each(keys: Iterable[str]) -> Keys:
    return dict.fromkeys(keys, 1.0)


def _letters(name: Words) -> Keys:
    text = f" {' '.join(name)} "
    return _each(text[start : start + 3] for start in range(len(text) - 2))


def _ending(name: Words) -> Keys:
    return _each((name[-1], " ".join(name[-2:]), f"-{name[-1][-3:]}", f"-{name[-1][-5:]}"))


def _beginning(name: Words) -> Keys:
    return _each((name[0], " ".join(name[:2]), f"{name[0][:4]}-"))


def _fading(gloss: Words) -> Keys:
    """A definition names the kind first, and the particulars after."""
    placed = zip(reversed(gloss), reversed(positions(gloss)), strict=True)
    return {word: 0.3 + 0.7 * 0.75**position for word, position in placed}


def _opening(gloss: Words) -> Keys:
    early = [(word, at) for word, at in zip(gloss, positions(gloss), strict=True) if at < 4]
    pairs = [(f"{first} {second}", at) for (first, at), (second, _) in pairwise(early)]
    return {key: 0.5**at for key, at in reversed(early + pairs)}


# Each takes at least one word.
NAME_KEYS: dict[str, Callable[[Words], Keys]] = {
    "letters": _letters,
    "words": _each,
    "ending": _ending,
    "beginning": _beginning,
}
GLOSS_KEYS: dict[str, Callable[[Words], Keys]] = {"gloss": _fading, "opening": _opening}
