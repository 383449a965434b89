"""Opening a text file, a workbook or a Parquet file as a table."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from ...support.checks import import_extra
from ...support.messages import printable
from ..files import FileError, PathLike, is_from_system
from ..sources import Source, check_expansion
from . import delimited, excel, frames
from .rows import Table

_WORKBOOKS = (".xlsx", ".xlsm")
_UNSUPPORTED = (".xls", ".xlsb", ".ods", ".numbers", ".docx", ".pdf")


def is_text(source: Source) -> bool:
    """Return whether a file's suffix leaves open that it is text."""
    return source.suffix not in (*_WORKBOOKS, *_UNSUPPORTED, ".parquet")


def open_table(source: Source, sheet: str | int | None = None) -> Table:
    """Open a file as a table. `sheet` selects one of a workbook's, by name or by number from 0."""
    if source.suffix in _WORKBOOKS:
        return excel.read(source, sheet)
    if sheet is not None:
        raise FileError(source.path, "sheet= is for .xlsx workbooks only")
    if source.suffix in _UNSUPPORTED:
        problem = f"a {source.suffix} file is not read: save it as CSV (UTF-8) or .xlsx"
        raise FileError(source.path, problem)
    return _read_parquet(source) if source.suffix == ".parquet" else delimited.read(source)


@contextmanager
def open_parquet(path: PathLike, stream: IO[bytes]) -> Iterator[Any]:
    """Yield a pyarrow ParquetFile, and report its errors as damage to the file."""
    arrow, parquet = (import_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))
    try:
        yield parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except (arrow.ArrowException, OSError) as error:
        if is_from_system(error) or isinstance(error, MemoryError):
            raise
        problem = f"it is cut short, damaged or not Parquet ({printable(error)[:200]})"
        raise FileError(path, f"{problem}: fetch it again") from None


def range_index(file: Any) -> tuple[str, range] | None:
    """Return a named pandas RangeIndex, which a Parquet file holds only as metadata."""
    with suppress(ValueError, TypeError, LookupError):  # absent, or not what pandas writes
        [index] = file.schema_arrow.pandas_metadata["index_columns"]
        numbers = range(index["start"], index["stop"], index["step"])
        if index["name"] is not None and len(numbers) == file.metadata.num_rows:
            return str(index["name"]), numbers
    return None


def _read_parquet(source: Source) -> Table:
    data = source.data()
    with open_parquet(source.path, io.BytesIO(data)) as file:
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        # A run of one value takes no room in the file, but a pointer for each cell here.
        cells = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
        check_expansion(source.path, len(data), sum(g.total_byte_size for g in groups) + 8 * cells)
        names, columns = frames.lists_of(file.read(use_threads=False))
    if index := range_index(file):
        names, columns = [index[0], *names], [list(index[1]), *columns]
    return frames.to_table(source.path, names, columns)
