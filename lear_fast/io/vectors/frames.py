"""Tables whose cells have types: those of pandas, polars and pyarrow, and batches of them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...numerics.rows import Array, Matrix, as_matrix
from ...support.messages import quoted
from ...support.words import Word, as_words
from ..records import Contents
from . import cells, columns, labels
from .cells import RowError, kind_of
from .request import Request


def library_of(source: Any) -> str | None:
    """Whose table this is, if it is one."""
    if (
        hasattr(source, "column_names")
        and hasattr(source, "num_rows")
        and hasattr(source, "column")
    ):
        return "pyarrow"
    if hasattr(source, "columns") and hasattr(source, "to_series"):
        return "polars"
    return "pandas" if hasattr(source, "iloc") and hasattr(source, "index") else None


def split(table: Any) -> tuple[list[str], list[Array]]:
    """The names and the columns."""
    library = library_of(table)
    if library == "pyarrow":
        return list(table.column_names), [_from_arrow(column) for column in table.columns]
    if library == "polars":
        return list(table.columns), [column.to_numpy() for column in table.get_columns()]
    named = list(table.items()) if table.ndim == 2 else [("vectors", table)]
    return [str(name) for name, _ in named], [column.to_numpy() for _, column in named]


def _from_arrow(column: Any) -> Array:
    column = column.combine_chunks() if hasattr(column, "chunks") else column
    if hasattr(column, "dictionary_decode"):
        column = column.dictionary_decode()
    return np.asarray(getattr(column, "storage", column).to_numpy(zero_copy_only=False))


def is_mixed(source: Any) -> bool:
    """Whether this is a table with more in it than numbers."""
    if library_of(source) is None:
        return False
    head = source.slice(0, 1) if hasattr(source, "slice") else source.iloc[:1]
    return any(column.dtype.kind not in "fiub" or column.ndim > 1 for column in split(head)[1])


def adopt(source: Any, ask: Request) -> Contents:
    """From a table, or a bare matrix. Lacking words, rows are named by the index or numbered."""
    words = source.index if library_of(source) == "pandas" else None
    chosen = ask.word_column is not None and ask.words is None
    if is_mixed(source) or (chosen and library_of(source)):
        names, data = split(source)
        if words is not None and len(words) and isinstance(words[0], str) and ask.words is None:
            names, data = [*names, str(words.name or "index")], [*data, words.to_numpy()]
        layout = columns.choose(names, [column[: columns.SAMPLE] for column in data], ask)
        found, matrix = gather([data], layout)
        words = words if layout.word is None else found
    else:
        matrix = as_matrix(source)
    if words is None or ask.words is not None:
        return labels.attach("the matrix", matrix[: ask.limit], len(matrix), ask)
    return Contents(as_words(words)[: ask.limit], matrix[: ask.limit])


def dimension_names(source: Any) -> list[str] | None:
    """Return the names of the columns that are read as dimensions, in order.

    The result is None unless `source` is a data frame with a string-named column per dimension.
    """
    if not hasattr(source, "columns") or library_of(source) is None:
        return None
    names = list(getattr(source, "column_names", source.columns))
    if is_mixed(source):
        head = (
            source.iloc[: columns.SAMPLE] if hasattr(source, "iloc") else source[: columns.SAMPLE]
        )
        layout = columns.choose(*split(head), Request())
        names = [] if layout.listed else [names[column] for column in layout.numbers]
    return names if names and all(isinstance(name, str) for name in names) else None


def gather(batches: Iterable[Any], layout: columns.Layout) -> tuple[list[Word], Matrix]:
    """Each batch gives a column by its number."""
    words: list[Word] = []
    values = bytearray()
    for batch in batches:
        try:
            new_words, rows = convert(batch, layout)
        except RowError as error:
            row = len(values) // 4 // layout.dim + error.row
            raise ValueError(f"row {row:,}: {error}") from None
        words += new_words
        values += rows.ravel().data
    return words, np.frombuffer(values, np.float32).reshape(-1, layout.dim)


def convert(batch: Any, layout: columns.Layout) -> tuple[list[Word], Matrix]:
    words = [] if layout.word is None else _words(batch[layout.word])
    if not layout.listed:
        return words, as_matrix(np.array([_numbers(batch[i]) for i in layout.numbers]).T)
    column = batch[layout.numbers[0]]
    if isinstance(column, np.ndarray) and column.ndim == 2:
        return words, as_matrix(column)
    return words, cells.from_lists(column, layout.dim)


def _words(column: Sequence[Any]) -> list[Word]:
    try:
        return as_words(column)
    except ValueError:
        odd = (row for row, cell in enumerate(column) if not isinstance(cell, str))
        row = next(row for row in odd if kind_of(column[row]) != "whole")
        problem = f"{quoted(column[row])} is not a word: mend or remove the row"
        raise RowError(problem, row) from None


def _numbers(column: Sequence[Any]) -> Array:
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiu":
        return column
    return cells.from_text([str(cell).encode().replace(b"\n", b" ") for cell in column], 1)[:, 0]
