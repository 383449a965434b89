"""Opening a text file, a workbook or a Parquet file as a table."""

from ...support.checks import import_extra
from ...support.messages import printable
from ..files import FileError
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


def _read_parquet(source: Source) -> Table:
    arrow, parquet = (import_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))
    data = source.data()
    try:
        file = parquet.ParquetFile(arrow.BufferReader(data))
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        # A run of one value takes no room in the file, but a pointer for each cell here.
        cells = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
        check_expansion(source.path, len(data), sum(g.total_byte_size for g in groups) + 8 * cells)
        names, columns = frames.lists_of(file.read(use_threads=False))
    except (arrow.ArrowException, OSError) as error:
        problem = f"this is not a readable Parquet file ({printable(error)[:200]})"
        raise FileError(source.path, f"{problem}: fetch it again") from None
    index = frames.range_index(file.schema_arrow)
    if index and len(index[1]) == file.metadata.num_rows:
        names, columns = [index[0], *names], [list(index[1]), *columns]
    return frames.to_table(source.path, names, columns)
