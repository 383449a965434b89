"""Data frames of pandas, polars and pyarrow, and other cells that are not yet text."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from ..files import PathLike
from .rows import SAMPLE, Block, Row, Table, trimmed

_MISSING = {"None", "nan", "<NA>", "NaT"}


def is_frame(source: Any) -> bool:
    return hasattr(source, "column_names") or hasattr(source, "columns")


def columns_of(frame: Any, *, index: bool = False) -> tuple[list[Any], list[list[Any]]]:
    """The names and the values. `index` adds a pandas index that is more than row numbers."""
    if hasattr(frame, "column_names"):
        return list(frame.column_names), [column.to_pylist() for column in frame.columns]
    if not hasattr(frame, "iloc"):
        names = list(frame.columns)
        columns = (frame[name] for name in names)
        return names, [c.to_list() if hasattr(c, "to_list") else list(c) for c in columns]
    if index and any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return list(frame.columns), [frame.iloc[:, at].tolist() for at in range(frame.shape[1])]


def table(source: PathLike, names: Sequence[Any], values: list[list[Any]]) -> Table:
    """Columns that are only numbered have no header. Lines count from 1, the header's."""
    named = any(isinstance(name, str) for name in names)
    header = [re.sub(r"^Unnamed: \d+$", "", text(name)) for name in names] if named else []
    return Table(source, "", _pieces(trimmed(header), list(map(_texts, values))), any(header))


def _pieces(header: list[str], columns: list[list[str]]) -> Iterator[Row | Block]:
    lines: Sequence[int] = range(1 + bool(header), 1 + bool(header) + len((columns or [[]])[0]))
    if not any(map(all, columns)):
        kept = list(map(any, zip(*columns, strict=True)))
        lines, columns = list(compress(lines, kept)), [list(compress(c, kept)) for c in columns]
    if header:
        yield Row(1, header)
    for span in (slice(SAMPLE), slice(SAMPLE, None)):
        yield Block(lines[span], [column[span] for column in columns])


def _texts(values: list[Any]) -> list[str]:
    kinds = set(map(type, values))
    return list(map(str.strip if kinds == {str} else str if kinds == {int} else text, values))


def text(value: Any) -> str:
    """A cell as a text file would hold it. Several values are a JSON list."""
    if isinstance(value, str):
        return value.strip()
    if is_group(value):
        return json.dumps([cell for cell in map(text, value) if cell], ensure_ascii=False)
    return "" if is_missing(value) else str(whole(value))


def is_group(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def is_missing(value: Any) -> bool:
    return not isinstance(value, str | int) and str(value) in _MISSING


def whole(cell: Any) -> Any:
    """pandas turns a column of identifiers into floats if one is missing, as a root's parent is."""
    exact = isinstance(cell, float | np.floating) and cell.is_integer() and abs(float(cell)) < 2**53
    return int(cell) if exact else cell
