"""Carrying a specialisation to vectors that no constraint names. docs/specialise.md has the method.

The trained words are the anchors. A new direction is a weighted sum of its nearest anchors plus a
residual, and each part is taken to the specialised space in its own way.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.rows import Array, Doubles, Indices, Matrix, as_matrix, directions_and_lengths
from ..numerics.search import top_k
from ..numerics.weights import barycenter_weights, blend
from ..support.checks import check_int
from ..support.progress import Advance, ProgressArg, stage, warn_if_slow
from ..support.states import State, check_version
from ..support.threads import batch_slices, locked_cached_property, parallel_map, serial_blas

_LEFT_OUT = 2000  # anchors to calibrate on
_MAX_STRETCH = 4.0  # where lengths can hardly be predicted, more would only blow up the noise
_CANCELLING = 20  # the most that pulled weights' sizes may add up to
_TRIAL = 1.0  # seconds of carrying, by which the whole is judged
_SAME = 1e-8  # a smaller squared distance between directions is rounding
_NEAR = 1e-4  # no anchor's penalty is less, so that each system stays well conditioned


@dataclass(frozen=True)
class Carrier:
    anchors: Matrix  # original directions
    directions: Matrix  # specialised
    lengths: Matrix  # specialised, as one column
    heights: Array  # what is predicted in place of the log length, on its scale
    slope: Array  # of the height, by the original direction
    pull: float = 0.0  # in the direction, an anchor counts by its length to this power
    neighbours: int = 160
    regularisation: float = 0.006
    smoothing: float = 0.4  # lengths are noisy, so this share of their weights is spread evenly
    kept: float = 0.0  # the share of the residual that stays in the direction
    stretch: float = 1.0
    shift: float = 0.0

    def __post_init__(self) -> None:
        """Native code will trust these, and they may come from a damaged file."""
        count, dim = self.anchors.shape
        arrays = self.directions, self.lengths, self.heights, self.slope
        if [array.shape for array in arrays] != [(count, dim), (count, 1), (count,), (dim,)]:
            raise ValueError("its arrays differ in shape")
        check_int("the number of neighbours", min(self.neighbours, count), 1)

    @classmethod
    def fit(
        cls, original: Matrix, trained: Matrix, ranked: Array, threads: int, progress: ProgressArg
    ) -> "Carrier":
        """With some rows as `ranked`, only their lengths are trusted, and the longest most."""
        anchors = directions_and_lengths(original, threads)[0]
        directions, lengths = directions_and_lengths(trained, threads)
        column = np.maximum(lengths, 1e-30).astype(np.float32)[:, None]
        with serial_blas():
            if len(ranked):
                heights, slope = _ranked_heights(anchors, column[:, 0], ranked)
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
        """Writes the specialised form of `matrix[rows]`, none of them all zeros, to `out[rows]`."""
        low, high = self._logs.min(), self._logs.max()

        def work(span: slice) -> None:
            units = directions_and_lengths(matrix[rows[span]])[0]
            weights, near, logs, closest = self._predict(units)
            blended = blend(weights, near, self._moves)
            if self.pull:
                blended += blend(self._pulled(weights, near) - weights, near, self.directions)
            directions, sizes = directions_and_lengths(blended + np.float32(self.kept) * units)
            directions[sizes == 0] = units[sizes == 0]  # exact opposites cancel
            lengths = np.exp(np.clip(self.stretch * logs + self.shift, low, high))[:, None]
            known = np.square(units - self.anchors[closest]).sum(axis=1) < _SAME
            directions[known] = self.directions[closest[known]]
            lengths[known] = self.lengths[closest[known]]
            out[rows[span]] = directions * lengths

        with serial_blas(), stage(progress, "carrying", len(rows)) as advance:
            parallel_map(work, self._blocks(len(rows)), threads, _paced(advance, len(rows)))

    def _calibrated(self, ranked: Array, threads: int, progress: ProgressArg) -> "Carrier":
        """Fitted on anchors that are left out of their own neighbourhoods."""
        rows = ranked[np.linspace(0, len(ranked) - 1, min(len(ranked), _LEFT_OUT)).astype(int)]
        guesses, products = np.empty(len(rows)), np.empty((2, len(rows)))

        def work(span: slice) -> None:
            own = rows[span]
            weights, near, guesses[span], _ = self._predict(self.anchors[own], own)
            blended = blend(weights, near, self.directions)
            residuals = self.anchors[own] - blend(weights, near, self.anchors)
            products[0, span] = ((self.directions[own] - blended) * residuals).sum(axis=1)
            products[1, span] = np.square(residuals).sum(axis=1)

        with stage(progress, "calibrating", len(rows)) as advance:
            parallel_map(work, self._blocks(len(rows)), threads, lambda span, _: advance(span.stop))
        along, total = products.sum(axis=1)
        # Averaging shrinks lengths towards their mean. Undo that, so that words of a given true
        # length are right on average.
        truth = self._logs[rows].astype(np.float64)
        (variance, covariance), _ = np.cov(truth, guesses)
        stretch = float(np.clip(variance / covariance, 1, _MAX_STRETCH)) if covariance > 0 else 1.0
        return replace(
            self,
            kept=float(np.clip(along / total, 0, 1)) if total > _SAME else 1.0,
            stretch=stretch,
            shift=float(truth.mean() - stretch * guesses.mean()),
        )

    def _predict(
        self, units: Matrix, skip: Array | None = None
    ) -> tuple[Matrix, Indices, Doubles, Indices]:
        """Weights, their anchors, log lengths before the stretch, and the closest anchors."""
        k = min(self.neighbours, len(self.anchors) - (skip is not None))
        near, scores = top_k(units, self.anchors, k, "euclidean", skip=skip, ordered=False)
        closest = near[np.arange(len(near)), scores.argmax(axis=1)]
        squares = np.maximum(-2 * scores, _NEAR)
        weights = barycenter_weights(self.anchors, units, near, self.regularisation, squares)
        smooth = (1 - self.smoothing) * weights + self.smoothing / k
        logs = units @ self.slope + (smooth * self._unexplained[near]).sum(axis=1)
        return weights, near, logs.astype(np.float64), closest

    def _pulled(self, weights: Matrix, near: Indices) -> Matrix:
        """General words were in many pairs, so their directions are the surest."""
        pulled = weights * self.lengths[near, 0] ** np.float32(self.pull)
        totals = pulled.sum(axis=1, keepdims=True)
        # Weights may be negative, and a total that nearly cancels would blow them up.
        sound = totals > np.abs(pulled).sum(axis=1, keepdims=True) / _CANCELLING
        result: Matrix = np.divide(pulled, totals, out=weights.copy(), where=sound)
        return result

    def _blocks(self, count: int) -> list[slice]:
        return batch_slices(count, min(512, int(9e9 / self.anchors.size)))

    @locked_cached_property
    def _moves(self) -> Matrix:
        """One blend of these does for the directions' and the residual's."""
        return self.directions - np.float32(self.kept) * self.anchors

    @locked_cached_property
    def _logs(self) -> Array:
        return np.log(self.lengths[:, 0])

    @locked_cached_property
    def _unexplained(self) -> Array:
        errors: Array = self.heights - self.anchors @ self.slope
        return errors


def _paced(advance: Advance, total: int) -> Callable[[slice, None], None]:
    """Reports each finished block, and warns early if their pace makes the work long."""
    first: tuple[float, int] | None = None  # that block also paid for setting up
    judged = False

    def collect(span: slice, _: None) -> None:
        nonlocal first, judged
        advance(span.stop)
        if first is None:
            first = time.monotonic(), span.stop
        elif not judged and (spent := time.monotonic() - first[0]) >= _TRIAL:
            judged = True
            warn_if_slow(
                spent * total / (span.stop - first[1]),
                f"carrying {total:,} vectors",
                "it is quicker to carry only those that you need, with Specialiser.transform",
            )

    return collect


def _ranked_heights(anchors: Matrix, lengths: Array, ranked: Array) -> tuple[Array, Array]:
    """Heights and their slope, from the plain lengths of the words in the hierarchy.

    Logs would spend the fit on the noise among leaves. Other words get the slope's own guess.
    """
    known = lengths[ranked]
    known = known * np.float32(np.log(known).std() / (known.std() or 1))
    slope = _ridge(anchors[ranked], known)
    heights = anchors @ slope
    heights += (known - heights[ranked]).mean()
    heights[ranked] = known
    return heights, slope


def _ridge(points: Matrix, values: Array) -> Array:
    """The slope of a ridge regression, by conjugate gradients so that any dimension fits."""
    from scipy.sparse.linalg import LinearOperator, cg

    def back(per_point: Array) -> Array:
        product: Array = (per_point - per_point.mean()) @ points
        return product

    normal = LinearOperator(
        (points.shape[1],) * 2, lambda slope: back(points @ slope) + slope, dtype=np.float32
    )
    slope: Array = cg(normal, back(values), atol=0.0, maxiter=60)[0]
    return slope
