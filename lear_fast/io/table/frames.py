"""The data-frame adapter: pandas, polars, pyarrow and whatever else narwhals supports."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..files import PathLike
from .header import is_index
from .rows import MAX_COLUMNS, SAMPLE, Block, Row, Table, trimmed
from .values import is_missing, to_text

FRAME = "the data frame"  # stands for the file's name in messages


def is_frame(source: Any) -> bool:
    """Return whether an object is a data frame, without importing any library."""
    return hasattr(type(source), "columns") or hasattr(source, "columns")


def columns_of(frame: Any, *, index: bool = False) -> tuple[list[Any], list[Any]]:
    """Return a frame's column names, which may repeat, and its columns as narwhals Series.

    With `index`, the levels of a named pandas index come first.
    """
    import narwhals

    # narwhals needs distinct names, so the columns are numbered first.
    names = None
    if narwhals.dependencies.is_pandas_like_dataframe(frame):
        if index and any(frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        names = list(frame.columns)
        frame = frame.copy(deep=False)
        frame.columns = list(map(str, range(len(names))))
    elif (arrow := narwhals.dependencies.get_pyarrow()) and isinstance(
        frame, arrow.Table | arrow.RecordBatch
    ):
        names = frame.schema.names
        frame = arrow.table(frame.columns, names=list(map(str, range(len(names)))))
    try:
        table = narwhals.from_native(frame).lazy().collect()
    except (TypeError, AttributeError):
        problem = f"a {type(frame).__name__} is not a supported data frame"
        raise ValueError(f"{problem}: give a pandas, polars or pyarrow table") from None
    return names or table.columns, list(table.iter_columns())


def lists_of(frame: Any, *, index: bool = False) -> tuple[list[Any], list[list[Any]]]:
    """Return `columns_of` a frame as lists of Python values."""
    names, columns = columns_of(frame, index=index)
    return names, [column.to_list() for column in columns]


def to_table(source: PathLike, names: Sequence[Any], columns: list[list[Any]]) -> Table:
    """Convert columns of Python values to a table of text. The header, if any, is line 1."""
    named = any(isinstance(name, str) for name in names)
    flat = [each for column in zip(names, columns, strict=True) for each in _flatten(*column)]
    header = trimmed(["" if is_index(name) else name for name, _ in flat]) if named else []
    first = 2 if header else 1
    lines = range(first, first + len(columns[0] if columns else ()))
    body = Block(lines, [_to_texts(cells) for _, cells in flat]).without_empty_rows()
    parts: list[Row | Block] = [Row(1, header)] if header else []
    for span in (slice(SAMPLE), slice(SAMPLE, None)):
        parts.append(Block(body.lines[span], [cells[span] for cells in body.columns]))
    return Table(source, "", parts, named=bool(header))


def _flatten(name: Any, cells: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Turn a column of structs into a column for each field: "name" into "name_en", "name_de"."""
    keys = {}
    if all(isinstance(cell, Mapping) or is_missing(cell) for cell in cells):
        keys = {key: None for cell in cells if isinstance(cell, Mapping) for key in cell}
    if not 0 < len(keys) * len(cells) <= MAX_COLUMNS * SAMPLE + 20 * len(cells):
        yield to_text(name), cells
        return
    for key in keys:
        yield f"{name}_{key}", [c.get(key) if isinstance(c, Mapping) else None for c in cells]


def _to_texts(cells: list[Any]) -> list[str]:
    types = set(map(type, cells))
    return list(map(str.strip if types == {str} else str if types == {int} else to_text, cells))
