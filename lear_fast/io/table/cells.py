"""The one table reader: text, a workbook or Parquet in, rows of text cells out."""

from collections.abc import Iterator

from ...support.checks import import_extra
from ...support.messages import printable
from ..files import FileError, PathLike
from ..sources import Source, check_expansion
from . import delimited, frames, workbooks
from .rows import SAMPLE, Row, Table, is_number, warn_of_comments

__all__ = ["SAMPLE", "Row", "is_number", "is_text", "read", "table", "warn_of_comments"]

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHERS = (".xls", ".xlsb", ".ods", ".numbers", ".docx", ".pdf")


def read(
    path: PathLike,
    encoding: str | None,
    *,
    member: str | None = None,
    sheet: str | int | None = None,
) -> tuple[str, Iterator[Row]]:
    """The delimiter, which is empty unless the file is text, and the rows that are not empty."""
    found = table(Source(path, encoding, member), sheet)
    return found.delimiter, found.rows()


def is_text(source: Source) -> bool:
    return source.suffix not in (*_WORKBOOKS, *_OTHERS, ".parquet")


def table(source: Source, sheet: str | int | None = None) -> Table:
    if source.suffix in _WORKBOOKS:
        return workbooks.read(source, sheet)
    if sheet is not None:
        raise FileError(source.path, "sheet= is for .xlsx workbooks only")
    if source.suffix == ".parquet":
        return _parquet(source)
    if source.suffix in _OTHERS:
        problem = f"a {source.suffix} file is not read: save it as CSV (UTF-8) or .xlsx"
        raise FileError(source.path, problem)
    return delimited.read(source.path, source.suffix, source.head, source.blocks())


def _parquet(source: Source) -> Table:
    arrow, parquet = (import_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))
    data = source.data()
    try:
        file = parquet.ParquetFile(arrow.BufferReader(data))
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        # A run of one value takes no room in the file, and a pointer for each cell here.
        cells = sum(g.column(at).num_values for g in groups for at in range(g.num_columns))
        check_expansion(source.path, len(data), sum(g.total_byte_size for g in groups) + 8 * cells)
        return frames.table(source.path, *frames.columns_of(file.read(use_threads=False)))
    except (arrow.ArrowException, OSError) as error:
        problem = f"this is no readable Parquet file ({printable(error)[:200]}): fetch it again"
        raise FileError(source.path, problem) from None
