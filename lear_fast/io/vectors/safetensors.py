"""The safetensors format: the length of a JSON header, the header, and the tensors' bytes.

The safetensors library is not used, because it cannot read a stream or give NumPy bfloat16.
"""

import json
import math
from typing import IO, NamedTuple

import numpy as np

from ...numerics.rows import Array, Matrix, check_dimension
from ...support.messages import preview, printable, quoted
from .. import npy
from ..files import CHUNK, FileError, PathLike

_MAX_HEADER = 100_000_000  # the format's own limit
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I8": "i1", "U8": "u1"}
_INDEX_TYPES = {"I64": "<i8", "I32": "<i4"}
_CUT_SHORT = "it is cut short: fetch it again"
_DAMAGED = "its safetensors header is damaged: fetch it again"


class _Tensor(NamedTuple):
    dtype: str
    shape: list[int]
    start: int
    end: int


def can_read(head: bytes) -> bool:
    return head[8:9] == b"{" and int.from_bytes(head[:8], "little") <= _MAX_HEADER


def read(
    path: PathLike, stream: IO[bytes], name: str | None, limit: int | None
) -> tuple[Matrix, int]:
    """Return the first `limit` rows of the named or only matrix, and its total row count.

    In a model2vec file, the vector of token i is `embeddings[mapping[i]] * weights[i]`, where
    the tensors `mapping` and `weights` are optional.
    """
    tensors = _read_header(path, stream)
    matrices = [key for key, tensor in tensors.items() if len(tensor.shape) == 2]
    if not matrices:
        raise FileError(path, "it holds no matrix: vectors need one row per word")
    if (name := matrices[0] if name is None and len(matrices) == 1 else name) not in matrices:
        raise FileError(path, f"choose one of its matrices with member=: {preview(matrices, 20)}")
    check_dimension(tensors[name].shape[1], printable(path))
    is_model2vec = matrices == ["embeddings"] and {*tensors} <= {name, "mapping", "weights"}
    used = tensors if is_model2vec else {name: tensors[name]}
    rows = used.get("mapping", used[name]).shape[:1]
    if any(len(used[key].shape) != 1 or used[key].shape != rows for key in used if key != name):
        raise FileError(path, "its model2vec weights and mapping must have one entry per token")

    arrays, position = {}, 0
    for key, tensor in sorted(used.items(), key=lambda item: item[1].start):
        types = _INDEX_TYPES if is_model2vec and key == "mapping" else _TYPES
        if tensor.dtype not in types:
            remedy = f"save it as one of {', '.join(types)}"
            raise FileError(path, f"its type is {quoted(tensor.dtype)}: {remedy}")
        dtype = np.dtype(types[tensor.dtype])
        size = math.prod(tensor.shape) * dtype.itemsize
        if tensor.start < position or tensor.end - tensor.start != size:
            raise FileError(path, _DAMAGED)
        for skipped in range(position, tensor.start, CHUNK):
            _read_exactly(path, stream, min(CHUNK, tensor.start - skipped))
        count = tensor.shape[0]
        if limit is not None and not (key == name and "mapping" in used.keys() - {name}):
            count = min(count, limit)
        shape = (count, *tensor.shape[1:])
        values = npy.read_values(stream, dtype, math.prod(shape), _convert)
        if len(values) < math.prod(shape):
            raise FileError(path, _CUT_SHORT)
        arrays[key] = values.reshape(shape)
        position = tensor.start + arrays[key].size * dtype.itemsize

    matrix = arrays.pop(name)
    if "mapping" in arrays:
        if not np.all((arrays["mapping"] >= 0) & (arrays["mapping"] < len(matrix))):
            raise FileError(path, "its model2vec mapping names a missing row: fetch it again")
        matrix = matrix[arrays["mapping"]]
    if "weights" in arrays:
        with np.errstate(all="ignore"):  # a value that is not finite is reported with its word
            matrix *= arrays["weights"][:, None]
    return matrix, rows[0]


def _read_header(path: PathLike, stream: IO[bytes]) -> dict[str, _Tensor]:
    size = int.from_bytes(_read_exactly(path, stream, 8), "little")
    text = _read_exactly(path, stream, size) if size <= _MAX_HEADER else b""
    try:
        tensors = {
            key: _Tensor(str(entry["dtype"]), list(entry["shape"]), *entry["data_offsets"])
            for key, entry in json.loads(text).items()
            if key != "__metadata__"
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise FileError(path, _DAMAGED) from None
    numbers = (n for tensor in tensors.values() for n in (*tensor.shape, tensor.start, tensor.end))
    if not all(type(number) is int and number >= 0 for number in numbers):
        raise FileError(path, _DAMAGED)
    return tensors


def _convert(block: Array) -> Array:
    """Keep indexes as they are stored, and make other numbers float32."""
    if block.dtype == _TYPES["BF16"]:  # the upper half of a float32
        return (block.astype(np.uint32) << 16).view(np.float32)
    is_index = block.dtype.str in _INDEX_TYPES.values()
    return block if is_index else block.astype(np.float32, copy=False)


def _read_exactly(path: PathLike, stream: IO[bytes], count: int) -> bytes:
    if len(data := stream.read(count)) < count:
        raise FileError(path, _CUT_SHORT)
    return data
