"""safetensors: the length of a JSON header, the header, and the tensors' bytes.

The format's own library gives bfloat16 only to PyTorch and its like, and reads no stream.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...numerics.rows import Matrix, check_dimension
from ...support.messages import preview, printable, quoted
from ..files import CHUNK, FileError, PathLike, as_path
from .request import Request

_MAX_HEADER = 100_000_000  # the format's own limit
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I8": "i1", "U8": "u1"}


def recognise(head: bytes) -> bool:
    return head[8:9] == b"{" and int.from_bytes(head[:8], "little") <= _MAX_HEADER


class _Bytes:
    def __init__(self, path: PathLike, chunks: Iterator[bytes]) -> None:
        self._path, self._chunks, self._held = path, chunks, bytearray()

    def take(self, count: int) -> bytearray:
        while len(self._held) < count:
            if not (chunk := next(self._chunks, b"")):
                raise FileError(self._path, "it is cut short: fetch it again")
            self._held += chunk
        taken = self._held[:count]
        del self._held[:count]
        return taken


def read(path: PathLike, chunks: Iterator[bytes], ask: Request) -> tuple[Matrix, int]:
    """The first rows of its matrix, and how many it has."""
    source = _Bytes(path, chunks)
    size = int.from_bytes(source.take(8), "little")
    name = None if as_path(path).suffix.lower() == ".zip" else ask.member
    kind, rows, dim, start = _choose(path, source.take(size) if size <= _MAX_HEADER else b"", name)
    for skipped in range(0, start, CHUNK):
        source.take(min(CHUNK, start - skipped))
    dtype, values = np.dtype(_TYPES[kind]), bytearray()
    wanted = min(rows, ask.limit or rows) * dim * dtype.itemsize
    for done in range(0, wanted, CHUNK):
        block = np.frombuffer(source.take(min(CHUNK, wanted - done)), dtype)
        if kind == "BF16":  # the upper half of a float32
            block = (block.astype(np.uint32) << 16).view(np.float32)
        with np.errstate(over="ignore"):
            values += block.astype(np.float32, copy=False).data
    return np.frombuffer(values, np.float32).reshape(-1, dim), rows


def _choose(
    path: PathLike, header: bytes | bytearray, name: str | None
) -> tuple[str, int, int, int]:
    """The type, shape and offset of the named matrix, or of the only one."""
    damaged = FileError(path, "its safetensors header is damaged: fetch it again")
    try:
        tensors: dict[str, Any] = json.loads(header)
        tensors.pop("__metadata__", None)
        matrices = [key for key, tensor in tensors.items() if len(tensor["shape"]) == 2]
        if name is None and len(matrices) == 1:
            name = matrices[0]
        if tensor := tensors[name] if name in matrices else None:
            kind, (rows, dim) = str(tensor["dtype"]), tensor["shape"]
            start, end = tensor["data_offsets"]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise damaged from None
    if not matrices:
        raise FileError(path, "it holds no matrix: vectors need one row to a word")
    if not tensor:
        raise FileError(path, f"choose one of its matrices with member=: {preview(matrices, 20)}")
    if kind not in _TYPES:
        raise FileError(path, f"its type is {quoted(kind)}: save it as one of {', '.join(_TYPES)}")
    if not all(type(number) is int and number >= 0 for number in (rows, dim, start, end)):
        raise damaged
    check_dimension(dim, printable(path))
    if end - start != rows * dim * np.dtype(_TYPES[kind]).itemsize:
        raise damaged
    return kind, rows, dim, start
