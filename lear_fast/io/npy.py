"""NumPy's .npy format, read as a stream so that a false header cannot exhaust memory."""

import io
import math
from collections.abc import Iterator, Sequence
from itertools import chain
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as layout

from ..numerics.rows import Array
from ..support.messages import printable
from ..support.threads import batch_slices
from ..support.words import Word
from .files import CHUNK, FileError, PathLike


def read_array(
    path: PathLike, chunks: Iterator[bytes], limit: int | None = None, *, exact: bool = False
) -> tuple[Array, int]:
    """Return the first `limit` rows and the total row count. Rows are float32 unless `exact`."""
    head = io.BytesIO(next(chunks, b""))
    try:
        short = layout.read_magic(head) == (1, 0)
        reader = layout.read_array_header_1_0 if short else layout.read_array_header_2_0
        shape, fortran, dtype = reader(head)
    except (ValueError, TokenError) as error:
        raise FileError(path, f"this is not a NumPy array ({printable(error)})") from None
    if dtype.kind not in "fiu" + "b" * exact or min(shape, default=-1) < 0:
        raise FileError(
            path, f"it holds {shape} of {dtype}, not rows of numbers; pickled objects are not read"
        )
    total_rows, kept = shape[0], dtype.newbyteorder("=") if exact else np.dtype(np.float32)
    if limit is not None and not fortran:
        shape = (min(limit, total_rows), *shape[1:])
    wanted, values, rest = math.prod(shape), bytearray(), b""
    for chunk in chain([head.read()], chunks):
        data = rest + chunk
        count = min(len(data) // dtype.itemsize, wanted - len(values) // kept.itemsize)
        with np.errstate(over="ignore"):
            values += np.frombuffer(data, dtype, count).astype(kept, copy=False).data
        if len(values) == kept.itemsize * wanted:
            array = np.frombuffer(values, kept)
            return array.reshape(shape, order="F" if fortran else "C")[:limit], total_rows
        rest = data[count * dtype.itemsize :]
    found = len(values) // kept.itemsize // math.prod(shape[1:])
    raise FileError(
        path, f"the header says {total_rows:,} rows and there are {found:,}: fetch it again"
    )


def check_words(path: PathLike, words: Sequence[Word]) -> None:
    if any(word != row for row, word in enumerate(words)):
        raise FileError(path, "a .npy file would lose the words: save as .npz or .vec")


def write(stream: IO[bytes], array: Array) -> None:
    layout.write_array_header_1_0(stream, layout.header_data_from_array_1_0(array))
    flat = array.reshape(-1)
    for span in batch_slices(len(flat), CHUNK // 16):
        stream.write(flat[span].data)
