"""Whitening, which equalises the variance of the principal components."""

from dataclasses import dataclass

import numpy as np

from ..support.native import chosen_kernels, core
from ..support.progress import ProgressArg, stage
from ..support.states import State, check_version
from ..support.threads import batch_slices, parallel_map, serial_blas
from .rows import Array, Doubles, Matrix

SHRINKAGE = 0.3  # of the mean eigenvalue, so that the weakest components' noise is not blown up
MAX_DIMENSION = 8192
DEFAULT_ROWS = 50_000
_MIN_VARIANCE = np.finfo(np.float64).tiny
_MAX_VARIANCE = np.finfo(np.float64).max / MAX_DIMENSION  # so that the eigenvalues can be summed


def default_rows(lengths: Array) -> Array:
    """Return the first nonzero rows, which usually hold the most frequent words."""
    return np.flatnonzero(lengths)[:DEFAULT_ROWS]


@dataclass(frozen=True, eq=False)
class Whitening:
    """The map from x to (x - mean) / unit @ projection.

    Centring and dividing by `unit` keeps rows of any scale within float32. The projection rotates
    back to the original axes, so it does not depend on the eigenvectors' signs or order.
    """

    mean: Doubles
    unit: float
    projection: Matrix

    @classmethod
    def fit(cls, matrix: Array, rows: Array, threads: int, progress: ProgressArg) -> "Whitening":
        """Fit on `matrix[rows]`, which must be finite."""
        dim = matrix.shape[1]
        if dim > MAX_DIMENSION:
            raise ValueError(f"the dimension is {dim:,} and whitening's limit is {MAX_DIMENSION:,}")
        if len(rows) < 2:
            raise ValueError("whitening needs at least two vectors that are not all zeros")
        blocks = batch_slices(len(rows), _block_size(dim))
        if all((matrix[rows[span]] == matrix[rows[0]]).all() for span in blocks):
            raise ValueError("the vectors to fit on are all the same: choose others")
        mean, scatter = np.zeros(dim), np.zeros((dim, dim))

        def total(span: slice) -> Array:
            with np.errstate(over="ignore", invalid="ignore"):
                return np.asarray(matrix[rows[span]].sum(axis=0, dtype=np.float64))

        def work(span: slice) -> Array:
            with np.errstate(over="ignore", invalid="ignore"):
                centred = matrix[rows[span]] - mean
                product: Array = centred.T @ centred
            return product

        def collect(span: slice, product: Array) -> None:
            np.add(scatter, product, out=scatter)
            advance(span.stop)

        with serial_blas(), np.errstate(over="ignore", invalid="ignore"):
            parallel_map(total, blocks, threads, lambda _, part: np.add(mean, part, out=mean))
            mean /= len(rows)
            with stage(progress, "fitting", len(rows)) as advance:
                parallel_map(work, blocks, threads, collect)
            # Subnormal squares have lost their precision, even where they are not zero.
            variance = (scatter.diagonal() / len(rows) / dim).sum()
            if not (np.isfinite(scatter).all() and _MIN_VARIANCE < variance < _MAX_VARIANCE):
                raise ValueError(
                    "squares of the vectors overflow or vanish: rescale them to ordinary sizes"
                )
            variances, axes = np.linalg.eigh(scatter / len(rows))
            unit = float(np.sqrt(variances.mean()))
            projection = axes / np.sqrt(variances / unit**2 + SHRINKAGE) @ axes.T
        return cls(mean, unit, projection.astype(np.float32))

    def apply(
        self, matrix: Array, threads: int, progress: ProgressArg, rows: Array | None = None
    ) -> Matrix:
        """Whiten `matrix`, or `matrix[rows]`. All-zero rows stay zero.

        A row's result depends on neither the threads nor the other rows.
        """
        dim = len(self.mean)
        if matrix.shape[1] != dim:
            raise ValueError(
                f"the vectors have {matrix.shape[1]:,} dimensions, and those that the whitening "
                f"was fitted on had {dim:,}: give vectors of the same model"
            )
        out = np.empty((len(matrix if rows is None else rows), dim), np.float32)
        projection = core.Projection(self.mean, 1 / self.unit, self.projection, chosen_kernels())

        def work(span: slice) -> None:
            block = matrix[span] if rows is None else matrix[rows[span]]
            done = projection.apply(np.require(block, requirements=["C", "A"]), out[span])
            if done < len(block):
                far = span.start + done if rows is None else rows[span][done]
                raise ValueError(
                    f"row {far:,} is out of all proportion to the vectors that the whitening "
                    "was fitted on: bring all vectors to one scale"
                )

        # A multiple of the 192 rows that the native product takes at a time.
        blocks = batch_slices(len(out), 192 * max(1536 // dim, 1))
        with stage(progress, "placing", len(out)) as advance:
            parallel_map(work, blocks, threads, lambda span, _: advance(span.stop))
        return out

    def to_state(self) -> State:
        return {"version": 1, "mean": self.mean, "unit": self.unit, "projection": self.projection}

    @classmethod
    def from_state(cls, state: State) -> "Whitening":
        """Rebuild from `to_state`, validating the arrays because native code trusts them."""
        check_version(state, "whitening", 1)
        mean = np.ascontiguousarray(state["mean"], np.float64)
        projection = np.ascontiguousarray(state["projection"], np.float32)
        if mean.ndim != 1 or projection.shape != 2 * mean.shape:
            raise ValueError("the whitening's arrays differ in shape")
        unit = float(state["unit"])
        if not (np.isfinite(mean).all() and np.isfinite(projection).all() and 0 < unit < np.inf):
            raise ValueError("the whitening holds a value that is not finite")
        return cls(mean, unit, projection)


def _block_size(dim: int) -> int:
    return int(np.clip(1e9 / dim**2, 32, 2048))
