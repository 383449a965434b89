"""Which columns of a table hold the words and the vectors. One set of rules for every table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

from ...numerics.rows import check_dimension
from ...support.messages import preview, quoted, warn
from .cells import Kind, kind_of, length_of
from .request import Request

SAMPLE = 20  # the rows from which a table's layout is judged
NO_WORDS = "its rows have no words: name a file of them with words=, or a column with word_column="

_NUMBERED = re.compile(r"(.*?)(\d{1,9})", re.S)
# What pandas, R and databases call a column that numbers the rows.
_COUNTER = re.compile(r"|unnamed: \d+|__index_level_\d+__|index|idx|row|(.*[_ ])?id", re.I)


class Layout(NamedTuple):
    word: int | None
    numbers: list[int]  # a column for each dimension, or the one that holds lists
    listed: bool
    dim: int


def choose(names: Sequence[str] | None, sample: Sequence[Iterable[Any]], ask: Request) -> Layout:
    """`sample` has the first cells of each column. `names` is the header, if there is one."""
    kinds = list(map(_kind_of_column, sample))
    shown: list[Any] = list(names or range(len(sample)))
    word = None if ask.words is not None else find(ask.word_column, names, len(sample))
    free = [column for column in range(len(sample)) if column != word]
    vector = find(ask.vector_column, names, len(sample))
    lists = [column for column in free if kinds[column] == "list"] if vector is None else [vector]
    if len(lists) > 1:
        raise ValueError(_several("vectors", "vector_column", lists, shown))
    series = [] if lists else _series(names or [], free)
    numbers = lists or series or [column for column in free if kinds[column] in _NUMERIC]
    rest = sorted(set(free).difference(numbers))

    texts = [column for column in rest if kinds[column] == "text"]
    if texts and ask.words is not None:
        raise ValueError(f"column {quoted(shown[texts[0]])} has its words: leave out words=")
    if word is None and len(texts) > 1:
        raise ValueError(_several("words", "word_column", texts, shown))
    if word is None and texts:
        word = texts[0]
    if not lists and not series:
        counters = _counters(names, kinds, numbers, word, ask.words is None)
        numbers = [column for column in numbers if column not in counters]
        rest = sorted(rest + counters)
    if word is None and ask.words is None:  # whole numbers will do, and best those with a name
        if raw := [shown[i] for i in rest if any(isinstance(cell, bytes) for cell in sample[i])]:
            raise ValueError(
                f"column {quoted(raw[0])} holds bytes: if they are the words, decode them to "
                "text; if not, name the words' column with word_column="
            )
        wholes = [column for column in rest if kinds[column] == "whole"]
        named = [column for column in wholes if not _is_index(shown[column])]
        if len(named) > 1:
            raise ValueError(_several("words", "word_column", named, shown))
        word = next(iter(named or wholes), None)

    if lists:
        first = next((cell for cell in sample[lists[0]] if kind_of(cell) == "list"), None)
        if first is None:
            raise ValueError(f"column {quoted(shown[lists[0]])} holds no lists of numbers")
        dim = length_of(first)
    elif not (dim := len(numbers)):
        raise ValueError("it has no column of numbers, or of lists of them: are these vectors?")
    elif (
        not series
        and _are_incidental(kinds, numbers)
        and (
            unread := [
                shown[column]
                for column in rest
                if column != word and kinds[column] not in _NUMERIC and names and names[column]
            ]
        )
    ):
        raise ValueError(
            f"its only numbers are in {preview(shown[column] for column in numbers)}: if the "
            f"vectors are in {preview(unread)}, save them as plain lists of numbers; if not, "
            "drop what is neither a word nor a dimension"
        )
    elif unused := [
        shown[column]
        for column in rest
        if column != word
        and kinds[column] in (*_NUMERIC, "empty")
        and (kinds[column] == "fraction" or not _is_counter(shown[column]))
    ]:
        warn(f"{dim:,} columns were read as the dimensions, and not {preview(unused)}")
    check_dimension(dim, "the table")
    return Layout(word, numbers, bool(lists), dim)


def find(wanted: str | int | None, names: Sequence[str] | None, width: int) -> int | None:
    """A column by its name, in any case, or else by its number from 0."""
    if wanted is None:
        return None
    for spelled in (str, lambda name: name.strip().casefold()) if isinstance(wanted, str) else ():
        if (name := spelled(wanted)) in (known := list(map(spelled, names or []))):
            return known.index(name)
    if isinstance(wanted, str | Integral) and str(wanted).isdecimal() and int(wanted) < width:
        return int(wanted)
    choices = f"one of {preview(names, 10)}, or " if names else ""
    raise ValueError(f"there is no column {quoted(wanted)}: give {choices}0 to {width - 1}")


_NUMERIC = ("whole", "fraction")


def _kind_of_column(cells: Iterable[Any]) -> Kind:
    """That of most cells. So a word such as 1990 is still a word, and a bad number an error."""
    counts = Counter(map(kind_of, cells))
    if counts["whole"] + counts["fraction"] > counts["text"] + counts["list"] + counts["other"]:
        return "fraction" if counts["fraction"] else "whole"
    if counts["list"] and counts["list"] >= counts["text"]:
        return "list"
    return "text" if counts["text"] else "other" if counts["other"] else "empty"


def _are_incidental(kinds: list[Kind], numbers: list[int]) -> bool:
    """A price or a few counts, as may stand beside vectors in a form that we do not read."""
    return len(numbers) < 5 and sum(kinds[column] == "fraction" for column in numbers) < 2


def _series(names: Sequence[str], free: list[int]) -> list[int]:
    """The columns named as V1, V2, V3 are. Other columns of numbers are then no dimensions."""
    stems: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for column in free if names else []:
        if match := _NUMBERED.fullmatch(names[column].strip()):
            stems[match[1].casefold()].append((int(match[2]), column))
    longest = max(map(sorted, stems.values()), key=len) if stems else []
    if len(longest) < 2 or any(a[0] == b[0] for a, b in pairwise(longest)):
        return []
    return [column for _, column in longest]


def _counters(
    names: Sequence[str] | None,
    kinds: list[Kind],
    numbers: list[int],
    word: int | None,
    needs_words: bool,
) -> list[int]:
    """The columns of numbers that only tell the rows apart, or stand across the words."""
    wholes = [column for column in numbers if kinds[column] == "whole"]
    left = [column for column in numbers if word is not None and column < word]
    right = numbers[len(left) :]
    across = min(left, right, key=lambda side: (len(set(side) - set(wholes)), len(side)))
    named = [column for column in wholes if names and _is_counter(names[column])]
    if word is None and needs_words and not named and len(wholes) < len(numbers):
        return [column for column in wholes if column == 0]
    return sorted({*across, *named})


def _is_counter(name: str | int) -> bool:
    return isinstance(name, int) or _COUNTER.fullmatch(name.strip()) is not None


def _is_index(name: str | int) -> bool:
    return _is_counter(name) and not str(name).strip().lower().endswith("id")


def _several(what: str, option: str, columns: list[int], shown: list[Any]) -> str:
    choices = preview((shown[column] for column in columns), 10)
    return f"several columns could hold the {what} ({choices}): choose one with {option}="
