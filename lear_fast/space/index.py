"""Rows and queries whose plain inner product ranks as the exact searches do.

Each rule is the cosine plus f(x, y), of the query's length and the row's. A row is its direction
and some waves in y. A query is its direction and the coefficients that fit f(x, .) by those waves.
The waves are not fitted to the space, so making a query reads few rows, and rows can be added
to an index later. Users store them: a change to a constant here would break their indexes.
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
# The waves; the length itself, for d1; what gives all rows one length; a mark of all-zero rows.
_WAVES, _LENGTH, _FILL, _VOID = slice(-_COLUMNS, -3), -3, -2, -1
_FREQUENCIES = np.arange(1, _COLUMNS - 2)
# They leave products alone, but set how much length counts in a graph index's links.
_AMPLITUDES = _FREQUENCIES**-1.5
_ROOM = 1 + np.square(_AMPLITUDES).sum()  # the square of the extra columns' length
_SHORTEST, _LONGEST = 0.02, 500.0
_BLOCK = 4096


def index_vectors(matrix: Matrix, vocabulary: Vocabulary) -> Matrix:
    check_shape(vocabulary.words, matrix)
    lengths = row_lengths(matrix)
    check_finite(vocabulary.words, lengths)
    lengths /= _unit(matrix)
    if odd := _uncovered(lengths):
        warn(
            f"{odd:,} vectors are far longer or shorter than the rest, and an index ranks them "
            "only roughly: rank its answers again by `entailment`"
        )
    rows = np.empty((len(matrix), matrix.shape[1] + _COLUMNS), np.float32)
    for span in batch_slices(len(rows), _BLOCK):
        block, y = rows[span], lengths[span]
        block[:, :-_COLUMNS] = directions_and_lengths(matrix[span])[0]
        waves = _waves(_phase(np.clip(y, _SHORTEST, _LONGEST)))
        spare = _ROOM - np.square(waves).sum(axis=1) - np.square(y / _LONGEST)
        block[:, _WAVES], block[:, _LENGTH] = waves, y / _LONGEST
        block[:, _FILL], block[:, _VOID] = np.sqrt(np.maximum(spare, 0)), 0
        block[y == 0] = 0
        block[y == 0, _VOID] = np.sqrt(1 + _ROOM)
    return rows


def index_queries(
    matrix: Matrix, vocabulary: Vocabulary, distance: str, kind: str, query: Any
) -> Matrix:
    rule: scores.Rule = getattr(scores, KINDS[check_choice("kind", kind, tuple(KINDS))])
    queries, unit = resolve(matrix, vocabulary, query), _unit(matrix)
    check_directions(queries, vocabulary)
    rows = np.zeros((len(queries.rows), matrix.shape[1] + _COLUMNS), np.float32)
    rows[:, :-_COLUMNS] = queries.units
    if distance == "d1" and kind in ("hypernyms", "hyponyms"):
        rows[:, _LENGTH] = _LONGEST * unit * (1 if kind == "hypernyms" else -1)
    elif kind != "most_similar":
        lengths, fit = _least_squares()
        for span in batch_slices(len(rows), _BLOCK):
            x = queries.lengths[span, None] / unit
            rows[span, _WAVES] = rule(np.zeros(1), x, lengths, distance) @ fit
    rows[:, _VOID] = -row_lengths(rows)  # no other row can score as low
    return rows


def _unit(matrix: Matrix) -> float:
    """1 for a space as training leaves it, and about its usual length if that was scaled far."""
    lengths = row_lengths(matrix[:: len(matrix) // 64 + 1].copy())
    lengths = lengths[np.isfinite(lengths) & (lengths > 0)]
    usual = np.median(lengths) if len(lengths) else 1
    # A few rows to add to an index may all be very general, and must not get a scale of their own.
    if 0.15 < usual < 30 or not (_uncovered(lengths) or _uncovered(row_lengths(matrix))):
        return 1.0
    return float(2 ** np.round(np.log2(usual)))


def _uncovered(lengths: Doubles) -> int:
    return int(np.count_nonzero((lengths > 0) & (lengths < _SHORTEST) | (lengths > _LONGEST)))


def _phase(lengths: Array) -> Array:
    """From 0 to pi, and fastest over the lengths that most words have."""
    phase: Array = np.pi / 2 + np.arctan((np.log(lengths) - 0.8) / 1.5)
    return phase


def _waves(phases: Array) -> Doubles:
    waves: Doubles = _AMPLITUDES * np.cos(phases[:, None] * _FREQUENCIES)
    return waves


@cache
def _least_squares() -> tuple[Doubles, Doubles]:
    """Some lengths, and the matrix that takes a function's values at them to its coefficients."""
    fine = np.geomspace(_SHORTEST, _LONGEST, 4096)
    phases = _phase(fine)
    lengths = np.interp(np.linspace(phases[0], phases[-1], 256), phases, fine)
    waves = _waves(_phase(lengths))
    waves -= waves.mean(axis=0)  # a constant changes no ranking
    ridge = 1e-4 * np.diag(np.square(_AMPLITUDES * _FREQUENCIES))
    return lengths, np.linalg.solve(waves.T @ waves + ridge, waves.T).T
