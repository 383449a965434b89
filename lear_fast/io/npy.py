"""NumPy's .npy format, read as a stream so that a false header cannot exhaust memory."""

import io
import math
from collections.abc import Callable, Sequence
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as layout

from ..numerics.rows import Array
from ..support.messages import printable
from ..support.threads import batch_slices
from ..support.words import Word
from .files import CHUNK, FileError, PathLike


def read_array(
    path: PathLike, stream: IO[bytes], limit: int | None = None, *, exact: bool = False
) -> tuple[Array, int]:
    """Return the first `limit` rows and the total row count. Rows are float32 unless `exact`."""
    try:
        short = layout.read_magic(stream) == (1, 0)
        reader = layout.read_array_header_1_0 if short else layout.read_array_header_2_0
        # NumPy would read as much as the header claims to have, before it checks that.
        prefix = stream.read(2 if short else 4)
        head = prefix + stream.read(min(int.from_bytes(prefix, "little"), CHUNK))
        shape, fortran, dtype = reader(io.BytesIO(head))
    except (ValueError, TokenError) as error:
        raise FileError(path, f"this is not a NumPy array ({printable(error)})") from None
    if dtype.kind not in "fiu" + "b" * exact or min(shape, default=-1) < 0:
        raise FileError(
            path, f"it holds {shape} of {dtype}, not rows of numbers; pickled objects are not read"
        )
    total_rows, kept = shape[0], dtype.newbyteorder("=") if exact else np.dtype(np.float32)
    if limit is not None and not fortran:
        shape = (min(limit, total_rows), *shape[1:])
    values = read_values(
        stream, dtype, math.prod(shape), lambda block: block.astype(kept, copy=False)
    )
    if len(values) < math.prod(shape):
        found = len(values) // math.prod(shape[1:])
        problem = f"the header says {total_rows:,} rows and there are {found:,}: fetch it again"
        raise FileError(path, problem)
    return values.reshape(shape, order="F" if fortran else "C")[:limit], total_rows


def read_values(
    stream: IO[bytes], dtype: np.dtype[Any], count: int, convert: Callable[[Array], Array]
) -> Array:
    """Read and convert `count` numbers, a block at a time. A short stream gives fewer."""
    values, left = bytearray(), count * dtype.itemsize
    while left and (data := stream.read(min(CHUNK, left))):
        left -= len(data)
        with np.errstate(over="ignore"):
            values += convert(np.frombuffer(data, dtype, len(data) // dtype.itemsize)).data
    return np.frombuffer(values, convert(np.empty(0, dtype)).dtype)


def check_words(path: PathLike, words: Sequence[Word]) -> None:
    if any(word != row for row, word in enumerate(words)):
        raise FileError(path, "a .npy file would lose the words: save as .npz or .vec")


def write(stream: IO[bytes], array: Array) -> None:
    layout.write_array_header_1_0(stream, layout.header_data_from_array_1_0(array))
    flat = array.reshape(-1)
    for span in batch_slices(len(flat), CHUNK // 16):
        stream.write(flat[span].data)
