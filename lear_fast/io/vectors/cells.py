"""Classifies the cells of a table of vectors, and converts them to numbers."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np

from ...numerics.rows import Matrix, as_array, is_tensor
from ...support.messages import quoted
from ...support.native import core

Kind: TypeAlias = Literal["empty", "integer", "float", "list", "text", "other"]
NUMERIC = ("integer", "float")

_INTEGER = re.compile(r"[-+]?\d+", re.A)
_NUMBER = re.compile(
    r"[-+]?(?:(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.A | re.I
)
# What Python, NumPy and PyTorch print around their numbers.
_WRAPPING = re.compile(r"\b(?:np\.\w+|array|tensor)\(|\b(?:dtype|device|grad_fn)=[^\s,)]+")
_NESTED_LIST = re.compile(r"[\[{].*?\[\s*-?\d+\.\d", re.S)
# Hashes and sequences are long too, but they have one case and no padding.
_BASE64 = re.compile(r"(?=.*=|(?=.{32})(?=.*[a-z]).*[A-Z])[A-Za-z0-9+/]{6,}={0,2}")
_BLANKED = bytes.maketrans(b"[]{}(),\n", b" " * 8)


class RowError(ValueError):
    """An error in one row of a batch. The caller converts `row` to a position in the file."""

    def __init__(self, problem: str, row: int) -> None:
        super().__init__(problem)
        self.row = row


def kind_of(cell: Any) -> Kind:
    if isinstance(cell, str):
        return _kind_of_text(cell.strip())
    if cell is None or isinstance(cell, bool | np.bool_):
        return "empty" if cell is None else "other"
    if isinstance(cell, Real):
        return "integer" if isinstance(cell, Integral) else "float" if cell == cell else "empty"
    if is_tensor(cell):
        return "list"
    if isinstance(cell, list | tuple | np.ndarray):
        if not len(cell):
            return "empty"
        return "list" if isinstance(cell[0], Real) or kind_of(cell[0]) == "list" else "other"
    return "other"


def find_unreadable_form(sample: Iterable[Any]) -> str | None:
    """Describe how a column seems to hold vectors that are not plain lists, if it does."""
    texts = [str(cell).strip() for cell in sample if kind_of(cell) != "empty"]
    if any(_NESTED_LIST.match(text) for text in texts):
        return "nested inside its cells"
    if len(set(map(len, texts))) == 1 and all(map(_BASE64.fullmatch, texts)):
        return "encoded as base64"
    return None


def _kind_of_text(text: str) -> Kind:
    if not text:
        return "empty"
    if _NUMBER.fullmatch(text):
        return "integer" if _INTEGER.fullmatch(text) else "float"
    fields = [field for field in strip_brackets(text).decode().split(None, 8)[:8] if field != "..."]
    listed = text.startswith("[") or (len(fields) > 1 and (len(fields) > 3 or "." in text))
    return "list" if fields and listed and all(map(_NUMBER.fullmatch, fields)) else "text"


def strip_brackets(text: str) -> bytes:
    """Return the numbers of a printed list, separated by whitespace."""
    if "(" in text:
        text = _WRAPPING.sub(" ", text)
    return text.encode("ascii", "replace").translate(_BLANKED)


def length_of(cell: Any) -> int:
    """Count the numbers in a list or a printed list."""
    return len(strip_brackets(cell).split()) if isinstance(cell, str) else as_array(cell).size


def from_lists(cells: Sequence[Any], dim: int) -> Matrix:
    """Build a matrix from lists of numbers, or from printed lists."""
    if all(isinstance(cell, str) for cell in cells):
        return from_text(list(map(strip_brackets, cells)), dim)
    matrix = np.empty((len(cells), dim), np.float32)
    with np.errstate(over="ignore"):  # it becomes infinity, which is reported with its word
        for row, cell in enumerate(cells):
            try:
                values = as_array(cell)
            except ValueError:  # lists within lists, of several lengths
                values = np.array(None)
            if values.dtype.kind not in "fiu" or values.shape[-1:] != (values.size,):
                problem = f"{quoted(cell)} is not one list of numbers: fix or remove the row"
                raise RowError(problem, row)
            if values.size != dim:
                raise RowError(_wrong_length(values.size, dim), row)
            matrix[row] = values
    return matrix


def from_text(rows: Sequence[bytes], dim: int) -> Matrix:
    """Build a matrix from rows of whitespace-separated numbers."""
    # The native parser needs a word on each line. A field that is not a number joins that word.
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
            return f"{quoted(field.decode())} is not a finite float32 number: fix or remove the row"
    return _wrong_length(len(fields), dim)


def _wrong_length(length: int, dim: int) -> str:
    return f"the row has {length:,} numbers, not {dim:,}: fix or remove it"
