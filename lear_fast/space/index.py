"""Rows and queries whose plain inner product ranks as the exact searches do.

Each score is the cosine plus f(x, y), where x is the query's length and y is the row's. A row holds
its direction and a cosine basis in y. A query holds its direction and the coefficients of f(x, .)
in that basis. The basis is fixed, so making a query reads few rows, and rows can be added to an
index later. Users store the rows, so changing a constant here would break their indexes.
"""

from functools import cache
from typing import Any

import numpy as np

from ..numerics import scores
from ..numerics.rows import Array, Doubles, Matrix, directions_and_lengths, row_lengths
from ..support.checks import check_choice
from ..support.messages import warn
from ..support.threads import batch_slices
from .checks import check_finite, check_shape
from .queries import KINDS, check_directions, resolve
from .vocabulary import Vocabulary

_COLUMNS = 32
# The basis; the length itself, for d1; padding that equalises the norms; a flag for all-zero rows.
_BASIS, _LENGTH, _PADDING, _IS_ZERO = slice(-_COLUMNS, -3), -3, -2, -1
_FREQUENCIES = np.arange(1, _COLUMNS - 2)
# These do not change the products, but set how much length counts in a graph index's links.
_AMPLITUDES = _FREQUENCIES**-1.5
_EXTRA_NORM2 = 1 + np.square(_AMPLITUDES).sum()  # the squared norm of the extra columns
_SHORTEST, _LONGEST = 0.02, 500.0
_BLOCK = 4096


def index_vectors(matrix: Matrix, vocabulary: Vocabulary) -> Matrix:
    check_shape(vocabulary.words, matrix)
    lengths = row_lengths(matrix)
    check_finite(vocabulary.words, lengths)
    lengths /= _length_scale(matrix)
    if outliers := _count_out_of_range(lengths):
        warn(
            f"{outliers:,} vectors are far longer or shorter than the rest, and an index ranks "
            "them only roughly: rank its answers again by `entailment`"
        )
    rows = np.empty((len(matrix), matrix.shape[1] + _COLUMNS), np.float32)
    for span in batch_slices(len(rows), _BLOCK):
        block, y = rows[span], lengths[span]
        block[:, :-_COLUMNS] = directions_and_lengths(matrix[span])[0]
        basis = _basis(_phase(np.clip(y, _SHORTEST, _LONGEST)))
        spare = _EXTRA_NORM2 - np.square(basis).sum(axis=1) - np.square(y / _LONGEST)
        block[:, _BASIS], block[:, _LENGTH] = basis, y / _LONGEST
        block[:, _PADDING], block[:, _IS_ZERO] = np.sqrt(np.maximum(spare, 0)), 0
        block[y == 0] = 0
        block[y == 0, _IS_ZERO] = np.sqrt(1 + _EXTRA_NORM2)
    return rows


def index_queries(
    matrix: Matrix, vocabulary: Vocabulary, distance: str, kind: str, query: Any
) -> Matrix:
    rule: scores.Rule = getattr(scores, KINDS[check_choice("kind", kind, tuple(KINDS))])
    queries, unit = resolve(matrix, vocabulary, query), _length_scale(matrix)
    check_directions(queries, vocabulary)
    rows = np.zeros((len(queries.rows), matrix.shape[1] + _COLUMNS), np.float32)
    rows[:, :-_COLUMNS] = queries.units
    if distance == "d1" and kind in ("hypernyms", "hyponyms"):
        rows[:, _LENGTH] = _LONGEST * unit * (1 if kind == "hypernyms" else -1)
    elif kind != "most_similar":
        lengths, fit = _least_squares()
        for span in batch_slices(len(rows), _BLOCK):
            x = queries.lengths[span, None] / unit
            rows[span, _BASIS] = rule(np.zeros(1), x, lengths, distance) @ fit
    rows[:, _IS_ZERO] = -row_lengths(rows)  # no other row can score as low
    return rows


def _length_scale(matrix: Matrix) -> float:
    """Return the divisor of the lengths: 1, unless the whole space is far from the usual scale."""
    lengths = row_lengths(matrix[:: len(matrix) // 64 + 1].copy())
    lengths = lengths[np.isfinite(lengths) & (lengths > 0)]
    usual = np.median(lengths) if len(lengths) else 1
    # A few rows to add to an index may all be very general, and must not get a scale of their own.
    if 0.15 < usual < 30 or not (
        _count_out_of_range(lengths) or _count_out_of_range(row_lengths(matrix))
    ):
        return 1.0
    scale = float(2 ** np.round(np.log2(usual)))
    warn(
        f"these vectors have a median length of {usual:.3g}, so for the index they are divided by "
        f"{scale:.3g}, and will not match rows or queries from other Vectors: make all the rows "
        "and queries from one Vectors"
    )
    return scale


def _count_out_of_range(lengths: Doubles) -> int:
    return int(np.count_nonzero((lengths > 0) & (lengths < _SHORTEST) | (lengths > _LONGEST)))


def _phase(lengths: Array) -> Array:
    """Map lengths to angles from 0 to pi, with the finest resolution at the usual lengths."""
    phase: Array = np.pi / 2 + np.arctan((np.log(lengths) - 0.8) / 1.5)
    return phase


def _basis(phases: Array) -> Doubles:
    basis: Doubles = _AMPLITUDES * np.cos(phases[:, None] * _FREQUENCIES)
    return basis


@cache
def _least_squares() -> tuple[Doubles, Doubles]:
    """Return sample lengths, and the matrix from a function's values there to its coefficients."""
    fine = np.geomspace(_SHORTEST, _LONGEST, 4096)
    phases = _phase(fine)
    lengths = np.interp(np.linspace(phases[0], phases[-1], 256), phases, fine)
    basis = _basis(_phase(lengths))
    basis -= basis.mean(axis=0)  # a constant changes no ranking
    ridge = 1e-4 * np.diag(np.square(_AMPLITUDES * _FREQUENCIES))
    return lengths, np.linalg.solve(basis.T @ basis + ridge, basis.T).T
