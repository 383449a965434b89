"""Chooses the columns that hold the words and the vectors, in any kind of table."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ...numerics.rows import check_dimension
from ...support.messages import preview, quoted, warn
from ..records import ReadOptions
from ..table.header import find_column, is_index
from .cells import NUMERIC, Kind, find_unreadable_form, kind_of, length_of

SAMPLE = 20  # the number of rows from which the layout is chosen

_NUMBERED = re.compile(r"(.*?)(\d{1,9})", re.S)
_ID = re.compile(r"(.*[_ ])?id", re.I)


class Layout(NamedTuple):
    word: int | None
    values: list[int]  # a column for each dimension, or the one column of lists
    has_lists: bool
    dim: int

    @property
    def used(self) -> list[int]:
        return self.values if self.word is None else [*self.values, self.word]


class _Column(NamedTuple):
    number: int
    name: str | int  # its number, if the table has no header
    kind: Kind
    cells: Collection[Any]
    is_index: bool  # of a pandas frame

    @property
    def is_key(self) -> bool:
        """Whether its name, or being the index, says that it identifies the rows."""
        name = self.name
        if isinstance(name, int):
            return False
        return self.is_index or is_row_number(name) or _ID.fullmatch(name.strip()) is not None


def choose_layout(
    names: Sequence[str] | None,
    sample: Sequence[Collection[Any]],
    options: ReadOptions,
    index: Collection[str] = (),
) -> Layout:
    """Choose the layout from the header (if any) and the first cells of each column.

    `index` names the columns that come from a pandas index. They are never dimensions.
    """
    labels: Sequence[str | int] = names or range(len(sample))
    columns = [
        _Column(number, name, _majority_kind(cells), cells, name in index)
        for number, (name, cells) in enumerate(zip(labels, sample, strict=True))
    ]
    needs_words = options.words is None
    word, vector = (
        None if wanted is None else find_column(wanted, names, len(columns))
        for wanted in (options.word_column if needs_words else None, options.vector_column)
    )
    free = [column for column in columns if column.number != word]

    lists = [c for c in free if c.kind == "list"] if vector is None else [columns[vector]]
    _only(lists, "vectors", "vector_column")
    series = [] if lists else _numbered_series(free)
    values = lists or series or [column for column in free if column.kind in NUMERIC]
    if not (lists or series) and _are_incidental(values):
        _refuse_unreadable_vectors(free)

    texts = [column for column in _except(free, values) if column.kind == "text"]
    if not needs_words:
        # A field with the same value in every record, such as a model's name, is not the words.
        if varying := [column for column in texts if len(set(map(str, column.cells))) > 1]:
            raise ValueError(f"column {quoted(varying[0].name)} has its words: leave out words=")
    elif word is None:
        word = _only(texts, "words", "word_column")
    if not (lists or series):
        values = _except(values, _non_dimensions(values, word, needs_words))
    if word is None and needs_words:
        word = _integer_word_column(_except(free, values))

    if lists:
        dim = _list_length(lists[0])
    else:
        dim = len(values)
        _check_unused(values, [c for c in _except(free, values) if c.number != word], bool(series))
    check_dimension(dim, "the table")
    return Layout(word, [column.number for column in values], bool(lists), dim)


def is_row_number(name: str) -> bool:
    """Return whether this is what pandas, R or a database calls a column of row numbers."""
    return is_index(name) or name.strip().lower() in ("index", "idx", "row")


def _majority_kind(cells: Iterable[Any]) -> Kind:
    """Return the kind of most cells, so that 1990 can be a word and a bad number is an error."""
    counts = Counter(map(kind_of, cells))
    if counts["integer"] + counts["float"] > counts["text"] + counts["list"] + counts["other"]:
        return "float" if counts["float"] else "integer"
    if counts["list"] and counts["list"] >= counts["text"]:
        return "list"
    return "text" if counts["text"] else "other" if counts["other"] else "empty"


def _numbered_series(columns: list[_Column]) -> list[_Column]:
    """Return the longest series of columns named like V1, V2, V3, in numerical order."""
    stems: dict[str, list[tuple[int, _Column]]] = defaultdict(list)
    for column in columns:
        if isinstance(column.name, str) and (match := _NUMBERED.fullmatch(column.name.strip())):
            stems[match[1].casefold()].append((int(match[2]), column))
    longest = max(map(sorted, stems.values()), key=len) if stems else []
    if len(longest) < 2 or any(a[0] == b[0] for a, b in pairwise(longest)):
        return []
    return [column for _, column in longest]


def _non_dimensions(numeric: list[_Column], word: int | None, needs_words: bool) -> list[_Column]:
    """Return the numeric columns that identify rows, or are on the wrong side of the words."""
    keys = [c for c in numeric if c.is_index or (c.is_key and c.kind == "integer")]
    if word is None:
        if needs_words and not keys and _count_floats(numeric):
            return [c for c in numeric if c.number == 0 and c.kind == "integer"]
        return keys
    sides = [c for c in numeric if c.number < word], [c for c in numeric if c.number > word]
    return keys + min(sides, key=lambda side: (_count_floats(side), len(side)))


def _integer_word_column(columns: list[_Column]) -> int | None:
    """Choose the words of a table that has no text, preferring ids to row numbers."""
    if raw := [c for c in columns if any(isinstance(cell, bytes) for cell in c.cells)]:
        raise ValueError(
            f"column {quoted(raw[0].name)} holds bytes: if they are the words, decode them to "
            "text; if not, name the words' column with word_column="
        )
    integers = [column for column in columns if column.kind == "integer"]
    named = [c for c in integers if isinstance(c.name, str) and not is_row_number(c.name)]
    return _only(named or integers[:1], "words", "word_column")


def _list_length(column: _Column) -> int:
    first = next((cell for cell in column.cells if kind_of(cell) == "list"), None)
    if first is None:
        _refuse_unreadable_vectors([column])
        raise ValueError(f"column {quoted(column.name)} holds no lists of numbers")
    return length_of(first)


def _refuse_unreadable_vectors(columns: list[_Column]) -> None:
    for column in columns:
        if form := find_unreadable_form(column.cells):
            raise ValueError(
                f"if the vectors are in {quoted(column.name)}, they are {form}, which is not "
                "supported: save them in a column of their own, as plain lists of numbers"
            )


def _check_unused(values: list[_Column], unused: list[_Column], is_series: bool) -> None:
    """Raise or warn if a column that is not read might hold the vectors or some dimensions."""
    if not values:
        raise ValueError("it has no column of numbers, or of lists of them: are these vectors?")
    named = [column for column in unused if isinstance(column.name, str)]
    others = [column.name for column in named if column.name and column.kind not in NUMERIC]
    if others and not is_series and _are_incidental(values):
        raise ValueError(
            f"its only numbers are in {preview(column.name for column in values)}: if the "
            f"vectors are in {preview(others)}, save them as plain lists of numbers; if not, "
            "drop the columns that are neither words nor dimensions"
        )
    if skipped := [
        c.name
        for c in unused
        if c.kind == "float"
        or (c.kind in ("integer", "empty") and isinstance(c.name, str) and not c.is_key)
    ]:
        warn(f"{len(values):,} columns were read as the dimensions, and not {preview(skipped)}")


def _are_incidental(numeric: list[_Column]) -> bool:
    """Return whether these are too few to be vectors for certain, like a price and some counts."""
    return len(numeric) < 5 and _count_floats(numeric) < 2


def _count_floats(columns: list[_Column]) -> int:
    return sum(column.kind == "float" for column in columns)


def _except(columns: list[_Column], excluded: list[_Column]) -> list[_Column]:
    numbers = {column.number for column in excluded}
    return [column for column in columns if column.number not in numbers]


def _only(candidates: list[_Column], what: str, option: str) -> int | None:
    """Return the number of the only candidate, or None. Several candidates are an error."""
    if len(candidates) > 1:
        names = preview((column.name for column in candidates), 10)
        raise ValueError(
            f"several columns could hold the {what} ({names}): choose one with {option}="
        )
    return candidates[0].number if candidates else None
