"""Array types, conversion to them, and operations on a matrix's rows."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..support.native import core
from ..support.threads import batch_slices, parallel_map

Matrix: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int32]
Array: TypeAlias = NDArray[Any]

MAX_DIMENSION = 65_536
_BLOCK_VALUES = 1 << 21


def check_dimension(dim: int, where: str) -> None:
    if not 1 <= dim <= MAX_DIMENSION:
        raise ValueError(f"{where}: the dimension is {dim:,}; it must be 1 to {MAX_DIMENSION:,}")


def row_spans(matrix: Array) -> list[slice]:
    """Split a matrix's rows into slices of a few megabytes each."""
    return batch_slices(len(matrix), _BLOCK_VALUES // matrix.shape[1])


def as_array(values: Any) -> Array:
    """Convert like np.asarray, also accepting dense tensors and lists or columns of vectors."""
    if is_tensor(values):
        return _from_tensor(values)
    if has_tensors(values):
        values = list(map(as_array, values))
    array = np.asarray(values)
    if array.dtype == object and array.ndim == 1 and len(array):
        first = array[0]
        if is_tensor(first) or isinstance(first, list | tuple | np.ndarray):
            return as_array(list(array))
    return array


def is_tensor(values: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(values, torch.Tensor)


def has_tensors(values: Any) -> bool:
    """Return whether `values` is a PyTorch tensor or a list of them."""
    return is_tensor(values[0] if isinstance(values, list | tuple) and values else values)


def _from_tensor(tensor: Any) -> Array:
    try:
        tensor = tensor.detach().cpu()
        if tensor.is_floating_point() and tensor.element_size() < 4:  # NumPy has no bfloat16
            tensor = tensor.float()
        return np.asarray(tensor.numpy(force=True))
    except (TypeError, RuntimeError) as error:
        raise ValueError(
            f"cannot convert this tensor ({error}): pass a dense one that holds its values"
        ) from None


def as_matrix(values: Any) -> Matrix:
    """Convert `values` to a C-ordered float32 matrix, without copying if it already is one."""
    values = _from_tensor(values) if is_tensor(values) else values
    try:
        array = as_array(values)
    except (TypeError, ValueError) as error:
        raise ValueError(f"vectors must be rows of numbers of one length: {error}") from None
    if array.ndim != 2 or array.dtype.kind not in "fiub":
        raise ValueError(
            f"vectors must be a dense 2-D array of real numbers, one row to a word; "
            f"got shape {array.shape} of {array.dtype}"
        )
    check_dimension(array.shape[1], "vectors")
    if array.dtype == np.float32 and array.flags.c_contiguous and array.flags.aligned:
        return array
    matrix = np.empty(array.shape, np.float32)
    with np.errstate(over="ignore"):  # it becomes infinity, which is reported with its word
        for span in row_spans(matrix):
            matrix[span] = array[span]
    return matrix


def row_lengths(matrix: Matrix, threads: int = 1, units: Matrix | None = None) -> Doubles:
    """Return each row's norm, and write the normalised rows to `units` if it is given."""
    lengths = np.empty(len(matrix))

    def work(span: slice) -> None:
        lengths[span] = core.measure_rows(matrix[span], None if units is None else units[span])

    parallel_map(work, row_spans(matrix), threads)
    return lengths


def directions_and_lengths(matrix: Matrix, threads: int = 1) -> tuple[Matrix, Doubles]:
    """Return the normalised rows and their norms. An all-zero row stays zero."""
    units = np.empty_like(matrix)
    return units, row_lengths(matrix, threads, units)


def distinct(keys: Array) -> Array:
    """Return the sorted unique keys. np.unique is many times slower where NumPy hashes."""
    ordered = np.sort(keys)
    return np.compress(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)], ordered)
