"""The cells of a table of vectors: what each holds, and numbers from them."""

import re
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np

from ...numerics.rows import Matrix, as_array, is_tensor
from ...support.messages import quoted
from ...support.native import core

Kind: TypeAlias = Literal["empty", "whole", "fraction", "list", "text", "other"]

_WHOLE = re.compile(r"[-+]?\d+", re.A)
_NUMBER = re.compile(
    r"[-+]?(?:(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.A | re.I
)
# What Python, NumPy and PyTorch print around their numbers.
_WRAPPING = re.compile(r"\b(?:np\.\w+|array|tensor)\(|\b(?:dtype|device|grad_fn)=[^\s,)]+")
_BLANKED = bytes.maketrans(b"[]{}(),\n", b" " * 8)


class RowError(ValueError):
    """A fault in one row of a batch. The reader knows where that row is in its file."""

    def __init__(self, problem: str, row: int) -> None:
        super().__init__(problem)
        self.row = row


def kind_of(cell: Any) -> Kind:
    if isinstance(cell, str):
        return _kind_of_text(cell.strip())
    if cell is None or isinstance(cell, bool | np.bool_):
        return "empty" if cell is None else "other"
    if isinstance(cell, Real):
        return "whole" if isinstance(cell, Integral) else "fraction" if cell == cell else "empty"
    if is_tensor(cell):
        return "list"
    if isinstance(cell, list | tuple | np.ndarray):
        if not len(cell):
            return "empty"
        return "list" if isinstance(cell[0], Real) or kind_of(cell[0]) == "list" else "other"
    return "other"


def _kind_of_text(text: str) -> Kind:
    if not text:
        return "empty"
    if _NUMBER.fullmatch(text):
        return "whole" if _WHOLE.fullmatch(text) else "fraction"
    fields = [field for field in unwrapped(text).decode().split(None, 8)[:8] if field != "..."]
    listed = text.startswith("[") or (len(fields) > 1 and (len(fields) > 3 or "." in text))
    return "list" if fields and listed and all(map(_NUMBER.fullmatch, fields)) else "text"


def unwrapped(text: str) -> bytes:
    """A printed list's numbers, split by blanks."""
    if "(" in text:
        text = _WRAPPING.sub(" ", text)
    return text.encode("ascii", "replace").translate(_BLANKED)


def length_of(cell: Any) -> int:
    """How many numbers a list holds."""
    return len(unwrapped(cell).split()) if isinstance(cell, str) else as_array(cell).size


def from_lists(cells: Sequence[Any], dim: int) -> Matrix:
    """Rows from lists of numbers, or from such lists as they are printed."""
    if all(isinstance(cell, str) for cell in cells):
        return from_text(list(map(unwrapped, cells)), dim)
    matrix = np.empty((len(cells), dim), np.float32)
    with np.errstate(over="ignore"):  # it becomes infinity, which is reported with its word
        for row, cell in enumerate(cells):
            try:
                values = as_array(cell)
            except ValueError:  # lists within lists, of several lengths
                values = np.array(None)
            if values.dtype.kind not in "fiu" or values.shape[-1:] != (values.size,):
                problem = f"{quoted(cell)} is not one list of numbers: mend or remove the row"
                raise RowError(problem, row)
            if values.size != dim:
                raise RowError(_wrong_length(values.size, dim), row)
            matrix[row] = values
    return matrix


def from_text(rows: Sequence[bytes], dim: int) -> Matrix:
    """Rows from numbers split by blanks."""
    # The native parser wants a word on each line. What is no number would become a part of it.
    words, values, _, _ = core.parse_rows(b"w " + b"\nw ".join(rows) if rows else b"", dim)
    if words != b"w\n" * len(rows):
        row = next(row for row, word in enumerate(words.split(b"\n")) if word != b"w")
        raise RowError(_diagnose(rows[row].split(), dim), row)
    return np.reshape(values, (-1, dim))


def _diagnose(fields: list[bytes], dim: int) -> str:
    if b"..." in fields:
        return (
            "the list was shortened with ... when it was printed, and its middle is lost: "
            "save the table again as Parquet, or with each array's tolist()"
        )
    for field in fields:
        if core.parse_rows(b"w " + field, 1)[3] == 0:
            return (
                f"{quoted(field.decode())} is not a finite float32 number: mend or remove the row"
            )
    return _wrong_length(len(fields), dim)


def _wrong_length(length: int, dim: int) -> str:
    return f"the row has {length:,} numbers, not {dim:,}: mend or remove it"
