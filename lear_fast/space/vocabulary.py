"""Looking up words' rows: exactly, or ignoring case, underscores and a prefix."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import repeat
from numbers import Integral
from typing import Any, NoReturn

import numpy as np

from ..numerics.rows import Array, Indices
from ..support.messages import preview, quoted
from ..support.threads import locked_cached_property
from ..support.words import Word, fold


class UnknownWordError(KeyError):
    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes


class FixedWords(list[Word]):
    """A list that refuses edits, which would misalign the words and their rows."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise ValueError("the words are read-only: edit list(words), and make new Vectors from it")

    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> Any:
        return list, (list(self),)  # a copy is an ordinary list


class Vocabulary:
    def __init__(self, words: list[Word]) -> None:
        self.words: list[Word] = FixedWords(words)
        # Built backwards, so that a repeated word keeps its first row.
        self.index = dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))

    @locked_cached_property
    def numbered(self) -> bool:
        """Whether the words are just the row numbers."""
        return all(word == row for row, word in enumerate(self.words))

    @locked_cached_property
    def _folded(self) -> dict[str, int]:
        """The first row of each folded form that is not itself a word."""
        index = self.index
        return {form: row for word, row in index.items() if (form := fold(word)) not in index}

    def row(self, word: Any) -> int:
        if isinstance(word, str | Integral) and word in self.index:
            return self.index[word]  # type: ignore[index]
        raise self.unknown(word)

    def unknown(self, word: Any) -> UnknownWordError:
        if self.numbered:
            hint = f"the rows are numbered 0 to {len(self.words) - 1:,}"
        elif close := self._close_matches(str(word)):
            hint = f"did you mean {preview(close)}?"
        else:
            hint = "no word is spelled like it"
        return UnknownWordError(f"{quoted(word)} is not in the vocabulary: {hint}")

    def _close_matches(self, word: str) -> list[Word]:
        form = fold(word)[:100]
        # Comparing with every word takes seconds. A typo seldom changes both ends.
        near = [
            text
            for text in map(str, self.words)
            if abs(len(text) - len(form)) <= 2
            and (text[:1].lower() == form[:1] or text[-2:] == form[-2:])
        ]
        same = [self.words[row] for row in self.find([word])[0] if row >= 0]
        return list(dict.fromkeys([*same, *get_close_matches(form, near, 3)]))

    def find(self, terms: Sequence[Word], prefix: str = "") -> tuple[Indices, Array]:
        """Return each term's row or -1, and the positions of those matched only after folding.

        `prefix` is added to terms that lack it, and stripped from those that have it.
        """
        exact = self.index.get
        rows = np.fromiter(map(exact, terms, repeat(-1)), np.int32, len(terms))
        forms = [terms]
        if prefix:
            forms.append([_toggle_prefix(str(term), prefix) for term in terms])
            rows = np.where(rows < 0, [exact(term, -1) for term in forms[1]], rows).astype(np.int32)
        missing = np.flatnonzero(rows < 0)
        for spelled in forms:
            left = missing[rows[missing] < 0].tolist()
            folded = (fold(spelled[term]) for term in left)
            rows[left] = [exact(form, self._folded.get(form, -1)) for form in folded]
        return rows, missing[rows[missing] >= 0]


def _toggle_prefix(term: str, prefix: str) -> str:
    return term.removeprefix(prefix) if term.startswith(prefix) else prefix + term
