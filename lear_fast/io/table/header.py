"""Finding a table's header, and a column in it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from numbers import Integral

from ...support.messages import preview, quoted
from ..files import FileError
from .rows import NO_HEADER, Row, Table

MAX_TITLE_ROWS = 20

_DATED = re.compile(r"\b\d{4}-\d\d-\d\d|\b\d\d?[./]\d\d?[./]\d{4}\b|\w:$")
_INDEX = re.compile(r"|unnamed: \d+|__index_level_\d+__", re.I)


def find_header(
    rows: Sequence[Row], score: Callable[[int], int], *, anywhere: bool = False
) -> int | None:
    """Return the index of the header among the first rows, or None if there is none.

    `score` says how well the row at an index fits the reader's schema, with 0 for not at all. The
    best row wins, and the first on a tie. Only rows that have nothing but titles above them are
    considered, unless `anywhere` is set because the header cannot be mistaken for data.
    """
    uncommented = (index for index, row in enumerate(rows) if not row.comment)
    top = rows[: max(islice(uncommented, MAX_TITLE_ROWS), default=len(rows)) + 1]
    indices = range(len(top)) if anywhere else _below_titles(top, rows)
    scores = {index: found for index in indices if (found := score(index))}
    return max(scores, key=scores.__getitem__, default=None)


def _below_titles(top: Sequence[Row], rows: Sequence[Row]) -> Iterator[int]:
    """A title is a comment, is followed by a blank line, or differs in width from the table."""
    widest = 0
    for index, row in enumerate(top):
        if index and row.is_apart_from(top[index - 1]) and (index < 4 or row.filled > 2):
            widest = 0
        if row.filled > widest and (row.filled > 1 or not row.comment):
            yield index
        is_sentence = index < 4 and all(row.filled > r.filled for r in rows[index + 1 :])
        is_dated = row.filled == 2 and any(map(_DATED.search, row.cells))
        if not (row.marked or is_sentence or is_dated):
            widest = max(widest, row.filled)


def names_of(row: Row) -> list[str]:
    """Return the column names in a header, which may be commented out."""
    return [row.cells[0].lstrip("# "), *row.cells[1:]] if row.cells else []


def is_index(name: str) -> bool:
    """Return whether this is the name under which pandas saves its row numbers."""
    return _INDEX.fullmatch(name.strip()) is not None


def find_column(wanted: str | int, names: Sequence[str] | None, width: int) -> int:
    """Return the number of a column that is given by name, in any case, or by number from 0."""
    if isinstance(wanted, str):
        for normalise in (str, lambda name: " ".join(name.split()).casefold()):
            if (name := normalise(wanted)) in (known := list(map(normalise, names or []))):
                return known.index(name)
    if isinstance(wanted, str | Integral) and str(wanted).isdecimal() and int(wanted) < width:
        return int(wanted)
    choices = f"one of {preview(names, 10)}, or " if names else ""
    raise ValueError(f"there is no column {quoted(wanted)}: give {choices}0 to {width - 1}")


def find_named_header(table: Table, columns: Sequence[str | int]) -> int:
    """Return the index of the row that has the names in `columns=`, or raise a FileError."""
    index = find_header(table.sample, lambda i: has_names(table.sample[i], columns), anywhere=True)
    if index is None:
        names = preview((column for column in columns if isinstance(column, str)), 10)
        first = preview((table.data() or [NO_HEADER])[0].cells, 10) or "nothing"
        raise FileError(table.source, f"no header has the columns {names}: it starts {first}")
    return index


def has_names(row: Row, columns: Sequence[str | int]) -> bool:
    """Return whether a row has every column that is given by name."""
    names = {" ".join(name.split()).casefold() for name in names_of(row)}
    return all(" ".join(c.split()).casefold() in names for c in columns if isinstance(c, str))
