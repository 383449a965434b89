"""Tables of vectors whose cells have types: data frames, Parquet and JSON Lines."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import IO, Any, TypeVar

import numpy as np

from ...numerics.rows import Array, Matrix, as_matrix, row_spans
from ...support.checks import import_extra
from ...support.messages import quoted
from ...support.threads import parallel_map
from ...support.words import Word, as_words
from ..files import FileError, PathLike, as_path, codec, errors_in, plain_suffix
from ..records import Contents, ReadOptions
from ..table import frames
from ..table.reader import open_parquet, range_index
from . import cells, word_lists
from .cells import RowError, kind_of
from .columns import SAMPLE, Layout, choose_layout, is_row_number

Batch = TypeVar("Batch")

_PARQUET_BATCH = 1 << 20  # values
_JSON_LIST = re.compile(r"\[[-+.\deE,\[\] ]*[\],]\s*")
_ONE_PER_LINE = (
    "save one to a line, as to_json(orient='records', lines=True) does. A JSON object of word to "
    "vector can be passed as a dict"
)


def file_layout(
    path: PathLike,
    names: Sequence[str] | None,
    sample: Sequence[Collection[Any]],
    options: ReadOptions,
    index: Sequence[str] = (),
) -> Layout:
    """Call `choose_layout` for a file, which must have words unless `words=` gives them."""
    with errors_in(path):
        layout = choose_layout(names, sample, options, index)
    if layout.word is None and options.words is None:
        remedy = "name a file of them with words=, or a column with word_column="
        raise FileError(path, f"its rows have no words: {remedy}")
    return layout


def concatenate(
    batches: Iterable[tuple[Sequence[int], Batch]],
    convert: Callable[[Batch], tuple[Sequence[Word], Matrix]],
    dim: int,
    error_at: Callable[[str, int], Exception],
    threads: int = 1,
) -> tuple[list[Word], Matrix]:
    """Convert and join batches of rows. Each batch comes with its rows' positions, for errors."""
    words: list[Word] = []
    values = bytearray()  # it grows in place, so the matrix is never copied

    def work(batch: tuple[Sequence[int], Batch]) -> tuple[Sequence[Word], Matrix]:
        try:
            return convert(batch[1])
        except RowError as error:
            raise error_at(str(error), batch[0][error.row]) from None

    def collect(_: object, converted: tuple[Sequence[Word], Matrix]) -> None:
        words.extend(converted[0])
        values.extend(converted[1].ravel().data)

    parallel_map(work, batches, threads, collect)
    return words, np.frombuffer(values, np.float32).reshape(-1, dim)


def _convert(layout: Layout, columns: Any) -> tuple[list[Word], Matrix]:
    """Return the words and vectors of a batch, which is indexed by column number."""
    words = [] if layout.word is None else _words(columns[layout.word])
    if not layout.has_lists:
        return words, as_matrix(np.array([_numbers(columns[i]) for i in layout.values]).T)
    lists = columns[layout.values[0]]
    if isinstance(lists, np.ndarray) and lists.ndim == 2:
        return words, as_matrix(lists)
    return words, cells.from_lists(lists, layout.dim)


def _words(column: Sequence[Any]) -> list[Word]:
    try:
        return as_words(column)
    except ValueError:
        others = (row for row, cell in enumerate(column) if not isinstance(cell, str))
        row = next(row for row in others if kind_of(column[row]) != "integer")
        raise RowError(f"{quoted(column[row])} is not a word: fix or remove the row", row) from None


def _numbers(column: Sequence[Any]) -> Array:
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiu":
        return column
    return cells.from_text([str(cell).encode().replace(b"\n", b" ") for cell in column], 1)[:, 0]


# Data frames


def is_mixed(source: Any) -> bool:
    """Return whether `source` is a data frame that holds more than plain numbers."""
    if not frames.is_frame(frame := _as_frame(source)):
        return False
    return any(array.dtype.kind not in "fiub" or array.ndim > 1 for array in _head(frame, 1)[1])


def dimension_names(source: Any) -> list[str] | None:
    """Return the names of a frame's dimension columns in order, if they are all strings."""
    if not frames.is_frame(source):
        return None
    names = list(getattr(source, "column_names", source.columns))
    if is_mixed(source):
        layout = choose_layout(*_head(source, SAMPLE), ReadOptions())
        names = [] if layout.has_lists else [names[column] for column in layout.values]
    return names if names and all(isinstance(name, str) for name in names) else None


def from_memory(source: Any, options: ReadOptions) -> Contents:
    """Take a data frame or a matrix. Without words, a pandas index or numbers name the rows."""
    frame = _as_frame(source)
    words = index = frame.index if hasattr(frame, "iloc") else None
    is_chosen = options.word_column is not None and options.words is None
    if is_mixed(frame) or (is_chosen and frames.is_frame(frame)):
        names, data = _arrays(frame)
        index_names = []
        if index is not None and options.words is None and _identifies_rows(index):
            index_names = [str(index.name or "index")]
            data.append(index.to_numpy())
        sample = [column[:SAMPLE] for column in data]
        layout = choose_layout(names + index_names, sample, options, index_names)
        batch = range(len(data[0])), data
        found, matrix = concatenate([batch], partial(_convert, layout), layout.dim, _row_error)
        words = index if layout.word is None else found
    else:
        matrix = as_matrix(source)
    if words is None or options.words is not None:
        return word_lists.attach("the matrix", matrix[: options.limit], len(matrix), options)
    return Contents(as_words(words)[: options.limit], matrix[: options.limit])


def _as_frame(source: Any) -> Any:
    is_pandas_series = hasattr(source, "iloc") and source.ndim == 1
    return source.to_frame("vectors") if is_pandas_series else source


def _identifies_rows(index: Any) -> bool:
    return len(index) > 0 and (isinstance(index[0], str) or index.name is not None)


def _head(frame: Any, rows: int) -> tuple[list[str], list[Array]]:
    return _arrays(frame.iloc[:rows] if hasattr(frame, "iloc") else frame.slice(0, rows))


def _arrays(frame: Any) -> tuple[list[str], list[Array]]:
    names, columns = frames.columns_of(frame)
    return list(map(str, names)), [_to_numpy(column.to_native()) for column in columns]


def _to_numpy(column: Any) -> Array:
    if not type(column).__module__.startswith("pyarrow"):
        return np.asarray(column.to_numpy())
    column = column.combine_chunks() if hasattr(column, "chunks") else column
    if hasattr(column, "dictionary_decode"):
        column = column.dictionary_decode()
    # An extension type, such as a tensor, keeps its values in `storage`.
    return np.asarray(getattr(column, "storage", column).to_numpy(zero_copy_only=False))


def _row_error(problem: str, row: int) -> ValueError:
    return ValueError(f"row {row:,}: {problem}")


# Parquet


def import_pyarrow(path: PathLike) -> tuple[Any, Any]:
    """Check the name of a Parquet file, and return the modules pyarrow and pyarrow.parquet."""
    if as_path(path).suffix.lower() != plain_suffix(path):
        raise FileError(path, "Parquet has its own compression: use a plain .parquet file")
    return import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")


def read_parquet(path: PathLike, options: ReadOptions) -> Contents:
    import_pyarrow(path)
    with errors_in(path), as_path(path).open("rb") as stream, open_parquet(path, stream) as file:
        return _read_parquet_file(path, file, options)


def _read_parquet_file(path: PathLike, file: Any, options: ReadOptions) -> Contents:
    if not (total := file.metadata.num_rows):
        raise ValueError("there are no vectors in it: is this the right file?")
    schema = file.schema_arrow
    names, sample = _arrays(next(file.iter_batches(SAMPLE, use_threads=False)))
    index = list((schema.pandas_metadata or {}).get("index_columns", []))
    # pandas stores an index of consecutive numbers in the metadata, not as a column.
    index_name, ids = range_index(file) or ("", range(0))
    if ids and index_name not in names and not is_row_number(index_name):
        names, sample = [*names, index_name], [*sample, np.array(ids[:SAMPLE])]
        index.append(index_name)
    layout = file_layout(path, names, sample, options, index)

    def batches() -> Iterator[tuple[range, dict[int, Any]]]:
        left = range(total)[: options.limit]
        size = min(len(left), _PARQUET_BATCH // layout.dim)
        stored = [names[i] for i in layout.used if i < len(schema)]
        for batch in file.iter_batches(size, columns=stored, use_threads=False):
            rows, left = left[: batch.num_rows], left[batch.num_rows :]
            found: dict[str, Any] = {index_name: ids[rows.start : rows.stop]}
            arrays = map(_to_numpy, batch.slice(0, len(rows)).columns)
            found.update(zip(batch.schema.names, arrays, strict=True))
            yield rows, {i: found[names[i]] for i in layout.used}
            if not left:
                return

    words, matrix = concatenate(batches(), partial(_convert, layout), layout.dim, _row_error)
    if layout.word is None:
        return word_lists.attach(path, matrix, total, options)
    return Contents(words, matrix)


def write_parquet(path: PathLike, stream: IO[bytes], contents: Contents) -> None:
    """Write a column of words and a column of float32 lists."""
    arrow, parquet = import_pyarrow(path)
    words, matrix = contents.words, contents.matrix
    numbered = all(isinstance(word, int) and abs(word) < 1 << 63 for word in words)
    kind = arrow.int64() if numbered and words else arrow.string()
    schema = arrow.schema({"word": kind, "vector": arrow.list_(arrow.float32(), matrix.shape[1])})
    with parquet.ParquetWriter(stream, schema, use_dictionary=False) as writer:
        for span in row_spans(matrix):
            named = arrow.array(words[span] if numbered else list(map(str, words[span])), kind)
            rows = arrow.FixedSizeListArray.from_arrays(matrix[span].ravel(), matrix.shape[1])
            writer.write_batch(arrow.record_batch([named, rows], schema=schema))


# JSON Lines


def is_jsonl(head: bytes, encoding: str | None) -> bool:
    """Look for a quoted key and a colon, or a list of numbers. No GloVe row starts that way."""
    text = head.decode(codec(encoding), "replace").lstrip()
    start, line = "".join(text[:4000].split()), text.partition("\n")[0]
    has_key = start.startswith(('{"', '[{"')) and '":' in start
    return has_key or ("," in line and _JSON_LIST.fullmatch(line) is not None)


def read_jsonl(path: PathLike, lines: Iterator[str], options: ReadOptions) -> Contents:
    records = _json_records(path, lines)
    top = list(islice(records, SAMPLE))
    names = list(dict.fromkeys(name for _, record in top for name in record))
    if len(top) == 1 and len(names) > 1 and options.vector_column is None:
        line, record = top[0]
        if all(isinstance(value, list) for value in record.values()):
            raise FileError(path, f"this is a whole table, not one record: {_ONE_PER_LINE}", line)
    sample = [[record.get(name) for _, record in top] for name in names]
    layout = file_layout(path, names, sample, options)
    records = chain(top, records)

    def batches() -> Iterator[tuple[list[int], dict[int, list[Any]]]]:
        wanted = islice(records, options.limit)
        while batch := dict(islice(wanted, 1 + (1 << 16) // layout.dim)):
            yield list(batch), {i: [r.get(names[i]) for r in batch.values()] for i in layout.used}

    convert, error_at = partial(_convert, layout), partial(FileError, path)
    words, matrix = concatenate(batches(), convert, layout.dim, error_at)
    if layout.word is None:
        return word_lists.attach(path, matrix, len(matrix) + sum(1 for _ in records), options)
    return Contents(words, matrix)


def _json_records(path: PathLike, lines: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            problem = f"this is not one whole JSON record ({getattr(error, 'msg', 'too large')})"
            raise FileError(path, f"{problem}: {_ONE_PER_LINE}", number) from None
        if isinstance(record, list) and not any(isinstance(item, dict) for item in record[:1]):
            record = {"vector": record}
        if not isinstance(record, dict):
            raise FileError(path, f"this is not one JSON record: {_ONE_PER_LINE}", number)
        yield number, record
