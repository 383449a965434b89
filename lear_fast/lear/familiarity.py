"""Out-of-distribution detection: whether a specialised vector comes from the trained words' field.

Carrying places every vector among the trained words, so an unrelated text can score as high as a
related one. What still tells them apart is the reconstruction error: the part of a direction that
its nearest trained words cannot rebuild. It is compared with the errors of trained words that are
held out and carried as if they were new, and with those of random directions. This needs no
training and no examples of outsiders.
"""

from dataclasses import replace

import numpy as np

from ..numerics.rows import Array, Doubles, Matrix, directions_and_lengths, row_lengths
from ..numerics.search import top_k
from ..numerics.weights import barycenter_weights, blend
from ..numerics.whitening import Whitening
from ..support.threads import batch_slices, parallel_map, serial_blas
from .carrying import Carrier

_FOLDS = 20
_HELD_OUT = 1000  # words, over all the folds that are used
# Familiarity falls from 1 to 0 between two quantiles of the held-out errors. Lower ones would catch
# more outsiders, but doubt more words of the field.
_QUANTILES = (0.85, 0.97)
# In a tight field, outsiders are far away, so both ends are raised towards these shares of a random
# direction's error. The limit is for encoders whose texts are all much closer than random vectors.
_SHARES_OF_RANDOM = (0.64, 0.76)
_MAX_RAISE = 1.25
_MIN_ERROR = 0.1  # smaller errors, as in a space of few dimensions, never mark an outsider
_RANDOM_ROWS = 64
_BLOCK = 256


class Familiarity:
    """Scores vectors of the specialised space from 1 (in the field) to 0 (outside it)."""

    def __init__(
        self, carrier: Carrier, whitening: Whitening | None, groups: Array, threads: int
    ) -> None:
        """Anchors with the same number in `groups` are held out together."""
        self._carrier, self._whitening = carrier, whitening
        if whitening:
            with serial_blas():
                inverse = np.linalg.inv(whitening.projection.astype(np.float64))
            self._inverse = Whitening(np.zeros(len(inverse)), 1.0, inverse.astype(np.float32))
        self._trained = self._unwhitened(carrier.directions, threads)
        held_out = np.quantile(self._held_out_errors(groups, threads), _QUANTILES)
        raised = np.multiply(_SHARES_OF_RANDOM, self._random_error(threads))
        low, high = np.clip(raised, held_out, _MAX_RAISE * held_out)
        self._start = max(low, _MIN_ERROR)
        self._width = max(high - low, _MIN_ERROR / 10)

    def __call__(self, vectors: Matrix, threads: int) -> Doubles:
        """Return the familiarity of each row."""
        errors = self._errors(vectors, self._trained, threads)
        scores: Doubles = np.clip(1 - (errors - self._start) / self._width, 0, 1)
        return scores

    def _held_out_errors(self, groups: Array, threads: int) -> Doubles:
        full, errors = self._carrier, []
        order = np.random.RandomState(0).permutation(np.unique(groups))
        for fold in batch_slices(min(len(order), _HELD_OUT), max(len(order) // _FOLDS, 1)):
            rest = ~np.isin(groups, order[fold])
            arrays = ("anchors", "directions", "lengths", "heights")
            carrier = replace(full, **{name: getattr(full, name)[rest] for name in arrays})
            placed = _carried(carrier, full.anchors[order[fold]], threads)
            errors.append(self._errors(placed, self._trained[rest], threads))
        return np.concatenate(errors)

    def _random_error(self, threads: int) -> float:
        shape = _RANDOM_ROWS, self._trained.shape[1]
        rows: Array = np.random.RandomState(0).standard_normal(shape)
        if whitening := self._whitening:
            variance = np.square(whitening.mean).mean() + whitening.unit**2
            rows = whitening.apply(rows * np.sqrt(variance), threads, False)
        placed = _carried(self._carrier, rows.astype(np.float32), threads)
        return float(np.median(self._errors(placed, self._trained, threads)))

    def _errors(self, vectors: Matrix, trained: Matrix, threads: int) -> Doubles:
        """Return the distance from each direction to its reconstruction from `trained`."""
        errors, k = np.empty(len(vectors)), min(self._carrier.neighbours, len(trained))

        def work(span: slice) -> None:
            units = self._unwhitened(vectors[span], 1)
            near, scores = top_k(units, trained, k, "euclidean", ordered=False)
            penalties = np.maximum(-2 * scores, 1e-4)
            regularisation = self._carrier.regularisation
            weights = barycenter_weights(trained, units, near, regularisation, penalties)
            errors[span] = row_lengths(units - blend(weights, near, trained))

        with serial_blas():
            parallel_map(work, batch_slices(len(vectors), _BLOCK), threads)
        return errors

    def _unwhitened(self, vectors: Matrix, threads: int) -> Matrix:
        """Return the directions with any whitening undone.

        Whitening removes what the words of a field have in common, which is what outsiders lack.
        The scale is lost, so each row gets the root mean square length of the original vectors.
        """
        if not self._whitening:
            return directions_and_lengths(vectors, threads)[0]
        offsets = directions_and_lengths(self._inverse.apply(vectors, threads, False), threads)[0]
        mean = (self._whitening.mean / self._whitening.unit).astype(np.float32)
        # Solve |mean + t * offset|^2 = |mean|^2 + dim for t > 0.
        along = np.einsum("nd,d->n", offsets, mean)[:, None]
        offsets *= np.sqrt(np.square(along) + len(mean)) - along
        offsets += mean
        return directions_and_lengths(offsets, threads)[0]


def _carried(carrier: Carrier, rows: Matrix, threads: int) -> Matrix:
    placed = np.empty_like(rows)
    carrier.carry(rows, np.arange(len(rows)), placed, threads, False)
    return placed
