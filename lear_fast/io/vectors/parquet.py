"""Parquet, through pyarrow."""

import re
from collections.abc import Iterator
from typing import IO, Any

from ...numerics.rows import Array, row_spans
from ...support.checks import import_extra
from ..files import FileError, PathLike, as_path, is_from_system, plain_suffix
from ..records import Contents
from . import columns, frames, labels
from .request import Request

_BATCH_VALUES = 1 << 20


def library() -> tuple[Any, Any]:
    return import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")


def check_name(path: PathLike) -> None:
    if as_path(path).suffix.lower() != plain_suffix(path):
        raise FileError(path, "Parquet has its own compression: use a plain .parquet file")


def read(path: PathLike, ask: Request) -> Contents:
    check_name(path)
    arrow, parquet = library()
    try:
        # An open file: pyarrow would take a name for an address.
        with as_path(path).open("rb") as stream:
            file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            head = next(file.iter_batches(columns.SAMPLE, use_threads=False), None)
            if head is None:
                raise ValueError("there are no vectors in it: is this the right file?")
            names, sample = frames.split(head)
            layout = columns.choose(names, sample, ask)
            if layout.word is None and ask.words is None:
                raise ValueError(columns.NO_WORDS)
            words, matrix = frames.gather(_batches(file, names, layout, ask), layout)
    except (arrow.ArrowException, OSError) as error:
        if is_from_system(error) or isinstance(error, MemoryError):
            raise
        raise FileError(path, f"it is cut short or damaged ({error}): fetch it again") from None
    except ValueError as error:
        raise FileError(path, str(error)) from None
    if layout.word is None:
        return labels.attach(path, matrix, file.metadata.num_rows, ask)
    return Contents(words, matrix)


def _batches(
    file: Any, names: list[str], layout: columns.Layout, ask: Request
) -> Iterator[dict[int, Array]]:
    used = layout.numbers + ([] if layout.word is None else [layout.word])
    left = ask.limit or file.metadata.num_rows
    size, wanted = min(left, _BATCH_VALUES // layout.dim), [names[i] for i in used]
    for batch in file.iter_batches(size, columns=wanted, use_threads=False):
        found = dict(zip(*frames.split(batch.slice(0, left)), strict=True))
        yield {i: found[names[i]] for i in used}
        if (left := left - batch.num_rows) <= 0:
            return


def fits(word: str) -> bool:
    return not re.search("[\ud800-\udfff]", word)


def write(stream: IO[bytes], contents: Contents) -> None:
    """A column of words, and one of lists of float32."""
    arrow, parquet = library()
    words, matrix = contents.words, contents.matrix
    numbered = all(isinstance(word, int) and abs(word) < 1 << 63 for word in words)
    kind = arrow.int64() if numbered and words else arrow.string()
    lists = arrow.list_(arrow.float32(), matrix.shape[1])
    schema = arrow.schema({"word": kind, "vector": lists})
    with parquet.ParquetWriter(stream, schema, use_dictionary=False) as writer:
        for span in row_spans(matrix):
            named = arrow.array(words[span] if numbered else list(map(str, words[span])), kind)
            rows = arrow.FixedSizeListArray.from_arrays(matrix[span].ravel(), matrix.shape[1])
            writer.write_batch(arrow.record_batch([named, rows], schema=schema))
