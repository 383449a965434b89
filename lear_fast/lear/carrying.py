"""Carrying: extending a specialisation to vectors that no constraint names.

The trained words are the anchors. A new direction is written as a weighted sum of its nearest
anchors plus a residual. The same weights blend the anchors' specialised directions, and a ridge
regression that is corrected by the anchors' errors predicts the length. Very near an anchor, the
prediction fades into the anchor's trained vector. docs/methods.md describes the method.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..numerics.rows import Array, Doubles, Indices, Matrix, as_matrix, directions_and_lengths
from ..numerics.search import top_k
from ..numerics.weights import barycenter_weights, blend
from ..support.checks import check_int
from ..support.progress import ProgressArg, stage
from ..support.states import State, check_version
from ..support.threads import batch_slices, locked_cached_property, parallel_map, serial_blas

_CALIBRATION_ROWS = 2000  # anchors that are predicted from the others, to calibrate on
_MAX_STRETCH = 4.0  # where lengths can hardly be predicted, more would only amplify the noise
_MAX_WEIGHT_NORM = 20  # the largest L1 norm of reweighted weights that sum to 1
_ROUNDING = 1e-8  # a smaller squared distance between directions is rounding error
_MIN_PENALTY = 1e-4  # keeps each system of weights well conditioned
_FADE_RADIUS = 0.1  # between directions (a cosine of 0.995); beyond it, only the prediction counts


class _Prediction(NamedTuple):
    weights: Matrix  # shape (n, k)
    near: Indices  # the anchors that the weights belong to, in ascending order
    squared_distances: Doubles  # to those anchors
    log_lengths: Doubles  # shape (n,), before the stretch


@dataclass(frozen=True)
class Carrier:
    """A continuous map from original directions to specialised vectors.

    The field names are also the keys of the stored state.
    """

    anchors: Matrix  # the trained words' original directions
    directions: Matrix  # their specialised directions
    lengths: Matrix  # their specialised lengths, as one column
    heights: Array  # the regression's targets: log lengths, or lengths rescaled to their spread
    slope: Array  # the regression's coefficients
    pull: float = 0.0  # an anchor's weight in the direction is multiplied by length ** pull
    neighbours: int = 160
    regularisation: float = 0.006
    smoothing: float = 0.4  # lengths are noisy, so this share of their weights is spread evenly
    kept: float = 0.0  # the share of the residual that is added to the direction
    stretch: float = 1.0  # log length = stretch * prediction + shift
    shift: float = 0.0

    def __post_init__(self) -> None:
        """Check the shapes, since native code trusts them and a file may be damaged."""
        count, dim = self.anchors.shape
        arrays = self.directions, self.lengths, self.heights, self.slope
        if [array.shape for array in arrays] != [(count, dim), (count, 1), (count,), (dim,)]:
            raise ValueError("its arrays differ in shape")
        check_int("the number of neighbours", min(self.neighbours, count), 1)

    @classmethod
    def fit(
        cls, original: Matrix, trained: Matrix, ranked: Array, threads: int, progress: ProgressArg
    ) -> "Carrier":
        """Fit the map that takes each row of `original` to that row of `trained`.

        If `ranked` is empty, every anchor counts equally. Otherwise it lists the anchors in the
        hierarchy: only their lengths are learned from, and longer anchors get more weight.
        """
        anchors = directions_and_lengths(original, threads)[0]
        directions, lengths = directions_and_lengths(trained, threads)
        column = np.maximum(lengths, 1e-30).astype(np.float32)[:, None]
        with serial_blas():
            if len(ranked):
                heights, slope = _fit_hierarchy_lengths(anchors, column[:, 0], ranked)
                carrier = cls(anchors, directions, column, heights, slope, pull=0.5, smoothing=0.6)
            else:
                ranked, logs = np.arange(len(anchors)), np.log(column[:, 0])
                carrier = cls(anchors, directions, column, logs, _ridge(anchors, logs))
            return carrier._calibrated(ranked, threads, progress)

    def to_state(self) -> State:
        return {
            "version": 2,
            "anchors": self.anchors,
            "directions": self.directions,
            "lengths": self.lengths,
            "heights": self.heights,
            "slope": self.slope,
            "pull": self.pull,
            "neighbours": self.neighbours,
            "regularisation": self.regularisation,
            "smoothing": self.smoothing,
            "kept": self.kept,
            "stretch": self.stretch,
            "shift": self.shift,
        }

    @classmethod
    def from_state(cls, state: State) -> "Carrier":
        if check_version(state, "carrier", 2) == 1:
            state = state | {"heights": np.log(as_matrix(state["lengths"])[:, 0]), "pull": 0.0}
        return cls(
            anchors=as_matrix(state["anchors"]),
            directions=as_matrix(state["directions"]),
            lengths=as_matrix(state["lengths"]),
            heights=np.asarray(state["heights"], np.float32),
            slope=np.asarray(state["slope"], np.float32),
            pull=float(state["pull"]),
            neighbours=state["neighbours"],
            regularisation=float(state["regularisation"]),
            smoothing=float(state["smoothing"]),
            kept=float(state["kept"]),
            stretch=float(state["stretch"]),
            shift=float(state["shift"]),
        )

    def carry(
        self, matrix: Matrix, rows: Array, out: Matrix, threads: int, progress: ProgressArg
    ) -> None:
        """Write the specialised form of `matrix[rows]` to `out[rows]`. No row may be all zeros."""

        def work(span: slice) -> None:
            out[rows[span]] = self._place(directions_and_lengths(matrix[rows[span]])[0])

        job = f"carrying {len(rows):,} vectors"
        advice = "it is quicker to carry only those that you need, with Specialiser.transform"
        reporting = stage(progress, "carrying", len(rows), job=job, advice=advice)
        with serial_blas(), reporting as advance:
            parallel_map(work, self._blocks(len(rows)), threads, lambda span, _: advance(span.stop))

    def _place(self, units: Matrix) -> Matrix:
        """Return the specialised vectors of these unit rows."""
        prediction = self._predict(units)
        weights, near, _, log_lengths = prediction
        blended = blend(weights, near, self._targets)
        if self.pull:
            blended += blend(self._by_generality(weights, near) - weights, near, self.directions)
        directions, sizes = directions_and_lengths(blended + np.float32(self.kept) * units)
        directions[sizes == 0] = units[sizes == 0]  # exact opposites cancel
        limits = self._log_lengths.min(), self._log_lengths.max()
        lengths = np.exp(np.clip(self.stretch * log_lengths + self.shift, *limits))[:, None]
        self._fade_into_anchors(prediction, directions, lengths)
        placed: Matrix = (directions * lengths).astype(np.float32)
        return placed

    def _fade_into_anchors(
        self, prediction: _Prediction, directions: Matrix, lengths: Doubles
    ) -> None:
        """Move the predictions that are near an anchor towards its trained vector, in place.

        This is Shepard interpolation: an anchor at the distance d has the weight (R / d - 1) ** 2
        within the radius R, and the prediction has the weight 1.
        """
        _, near, squares, _ = prediction
        closest, least = near[np.arange(len(near)), squares.argmin(axis=1)], squares.min(axis=1)
        exact = least < _ROUNDING
        directions[exact] = self.directions[closest[exact]]
        lengths[exact] = self.lengths[closest[exact]]
        rows = np.flatnonzero(~exact & (least < _FADE_RADIUS**2))
        if not len(rows):
            return
        near = near[rows]
        weights = np.square(np.maximum(_FADE_RADIUS / np.sqrt(squares[rows]) - 1, 0))
        weights[self._is_duplicate[near]] = 0  # an exact match takes the first of them too
        own = 1 / (1 + weights.sum(axis=1, keepdims=True))
        weights *= own
        mixed = own * directions[rows] + blend(weights.astype(np.float32), near, self.directions)
        units, sizes = directions_and_lengths(mixed.astype(np.float32))
        directions[rows[sizes > 0]] = units[sizes > 0]
        anchors_part = (weights * self._log_lengths[near]).sum(axis=1, keepdims=True)
        lengths[rows] = np.exp(own * np.log(lengths[rows]) + anchors_part)

    def _calibrated(self, ranked: Array, threads: int, progress: ProgressArg) -> "Carrier":
        """Fit `kept`, `stretch` and `shift` on leave-one-out predictions of the anchors."""
        count = min(len(ranked), _CALIBRATION_ROWS)
        rows = ranked[np.linspace(0, len(ranked) - 1, count).astype(int)]
        predicted, products = np.empty(len(rows)), np.empty((2, len(rows)))

        def work(span: slice) -> None:
            own = rows[span]
            weights, near, _, predicted[span] = self._predict(self.anchors[own], own)
            blended = blend(weights, near, self.directions)
            residuals = self.anchors[own] - blend(weights, near, self.anchors)
            products[0, span] = ((self.directions[own] - blended) * residuals).sum(axis=1)
            products[1, span] = np.square(residuals).sum(axis=1)

        with stage(progress, "calibrating", len(rows)) as advance:
            parallel_map(work, self._blocks(len(rows)), threads, lambda span, _: advance(span.stop))
        along, total = products.sum(axis=1)
        # Averaging shrinks lengths towards their mean. Undo that, so that words of a given true
        # length are right on average.
        truth = self._log_lengths[rows].astype(np.float64)
        (variance, covariance), _ = np.cov(truth, predicted)
        stretch = float(np.clip(variance / covariance, 1, _MAX_STRETCH)) if covariance > 0 else 1.0
        return replace(
            self,
            kept=float(np.clip(along / total, 0, 1)) if total > _ROUNDING else 1.0,
            stretch=stretch,
            shift=float(truth.mean() - stretch * predicted.mean()),
        )

    def _predict(self, units: Matrix, skip: Array | None = None) -> _Prediction:
        """Reconstruct each row from its nearest anchors, without the one in `skip`."""
        k = min(self.neighbours, len(self.anchors) - (skip is not None))
        near, scores = top_k(units, self.anchors, k, "euclidean", skip=skip, ordered=False)
        squares = -2 * scores
        penalties = np.maximum(squares, _MIN_PENALTY)
        weights = barycenter_weights(self.anchors, units, near, self.regularisation, penalties)
        smooth = (1 - self.smoothing) * weights + self.smoothing / k
        logs = units @ self.slope + (smooth * self._regression_errors[near]).sum(axis=1)
        return _Prediction(weights, near, squares, logs.astype(np.float64))

    def _by_generality(self, weights: Matrix, near: Indices) -> Matrix:
        """Reweight towards long anchors, whose directions were trained on the most pairs."""
        pulled = weights * self.lengths[near, 0] ** np.float32(self.pull)
        totals = pulled.sum(axis=1, keepdims=True)
        # Weights may be negative, and a total that nearly cancels would blow them up.
        stable = totals > np.abs(pulled).sum(axis=1, keepdims=True) / _MAX_WEIGHT_NORM
        result: Matrix = np.divide(pulled, totals, out=weights.copy(), where=stable)
        return result

    def _blocks(self, count: int) -> list[slice]:
        """Each block rounds all the anchors anew, so a long job takes larger blocks."""
        size = 1024 if count > 16_384 else 512
        return batch_slices(count, min(size, int(2e10 / self.anchors.size)))

    @locked_cached_property
    def _targets(self) -> Matrix:
        """Blending these gives the blended directions minus the kept share of the anchors."""
        return self.directions - np.float32(self.kept) * self.anchors

    @locked_cached_property
    def _is_duplicate(self) -> Array:
        """Whether an earlier anchor is identical, as "Tea" and "tea" are to an uncased encoder."""
        first: dict[int, int] = {}
        keys = (hash(anchor.tobytes()) for anchor in self.anchors)
        return np.array([first.setdefault(key, row) != row for row, key in enumerate(keys)])

    @locked_cached_property
    def _log_lengths(self) -> Array:
        return np.log(self.lengths[:, 0])

    @locked_cached_property
    def _regression_errors(self) -> Array:
        errors: Array = self.heights - self.anchors @ self.slope
        return errors


def _fit_hierarchy_lengths(anchors: Matrix, lengths: Array, ranked: Array) -> tuple[Array, Array]:
    """Return the regression's targets and coefficients, from the anchors in the hierarchy.

    It fits lengths, because their logarithms would magnify the noise among the short leaves.
    The target of an anchor outside the hierarchy is the regression's own prediction.
    """
    known = lengths[ranked]
    known = known * np.float32(np.log(known).std() / (known.std() or 1))
    slope = _ridge(anchors[ranked], known)
    heights = anchors @ slope
    heights += (known - heights[ranked]).mean()
    heights[ranked] = known
    return heights, slope


def _ridge(points: Matrix, values: Array) -> Array:
    """Return ridge regression coefficients. Conjugate gradients need no dim x dim matrix."""
    from scipy.sparse.linalg import LinearOperator, cg

    def transposed_product(per_point: Array) -> Array:
        product: Array = (per_point - per_point.mean()) @ points
        return product

    normal = LinearOperator(
        (points.shape[1],) * 2,
        lambda slope: transposed_product(points @ slope) + slope,
        dtype=np.float32,
    )
    slope: Array = cg(normal, transposed_product(values), atol=0.0, maxiter=60)[0]
    return slope
