"""A whole specialisation: whitening, training and carrying in turn, and what is kept of them."""

from dataclasses import dataclass, replace

import numpy as np

from ..lexicon.constraints import RELATIONS, Constraints
from ..numerics.rows import Array, Doubles, Indices, Matrix, directions_and_lengths, row_lengths
from ..numerics.whitening import Whitening, default_rows
from ..space.reports import SpecialiseReport
from ..space.vectors import Vectors, checked_lengths, warn_if_specialised, with_rows
from ..support.limits import check_address_space
from ..support.messages import warn
from ..support.progress import ProgressArg
from ..support.states import State, check_version
from ..support.threads import thread_count
from .carrying import Carrier
from .options import Options, resolve
from .training import train

_ONE_WAY = 0.7  # the mean cosine of two rows
_SAMPLE = 1000


@dataclass(frozen=True, eq=False)
class Model:
    options: Options
    whitening: Whitening | None
    carrier: Carrier
    rows: Array  # of the trained words, which are the carrier's anchors
    pairs: list[Indices]  # of such rows, in the order of RELATIONS; none in a first-release model
    curves: Doubles | None = None  # from scores to probabilities, once they were asked for

    def transform(self, vectors: Vectors, threads: int, progress: ProgressArg) -> Matrix:
        if (dim := vectors.matrix.shape[1]) != self.carrier.anchors.shape[1]:
            raise ValueError(
                f"these vectors have {dim} dimensions and the model has "
                f"{self.carrier.anchors.shape[1]}: embed them as those it was fitted on"
            )
        matrix, lengths = vectors.matrix, checked_lengths(vectors, threads)
        if self.whitening:
            matrix = self.whitening.apply(matrix, threads, progress)
            lengths = row_lengths(matrix, threads)
        placed = np.zeros(matrix.shape, np.float32)
        self.carrier.carry(matrix, np.flatnonzero(lengths), placed, threads, progress)
        return placed

    def to_state(self) -> State:
        return {
            "version": 2,
            "options": self.options.recorded(),
            "whitening": self.whitening.to_state() if self.whitening else None,
            "carrier": self.carrier.to_state(),
            "rows": self.rows,
            "pairs": dict(zip(RELATIONS, self.pairs, strict=True)),
            "curves": self.curves,
        }

    @classmethod
    def from_state(cls, state: State) -> "Model":
        if check_version(state, "model", 2) == 1:
            state = _from_version_1(state)
        carrier = Carrier.from_state(state["carrier"])
        whitening = Whitening.from_state(state["whitening"]) if state["whitening"] else None
        rows, pairs = state["rows"], [state["pairs"][relation] for relation in RELATIONS]
        if any(group.shape[1:] != (2,) for group in pairs) or rows.ndim != 1:
            raise ValueError("its pairs have the wrong shape")
        if len(rows) not in (0, len(carrier.anchors)) or not all(
            np.isin(group, rows).all() for group in pairs
        ):
            raise ValueError("its pairs do not name its trained words")
        if (curves := state["curves"]) is not None and curves.shape != (2, 2):
            raise ValueError("its probability curves have the wrong shape")
        return cls(resolve(state["options"]), whitening, carrier, rows, pairs, curves)


def fit(
    vectors: Vectors,
    constraints: Constraints,
    options: Options,
    progress: ProgressArg,
    *,
    keep: bool,
) -> tuple[Vectors, Model | None]:
    """The specialised vectors, and a model if the caller would `keep` it or carrying took one."""
    check_address_space()
    threads = thread_count(options.threads)
    warn_if_specialised(vectors, "this erases it. Specialise the originals with all the pairs")
    whitening = None
    if options.whiten:
        fitted = default_rows(checked_lengths(vectors, threads))
        whitening = Whitening.fit(vectors.matrix, fitted, threads, progress)
        whitened = whitening.apply(vectors.matrix, threads, progress)
        vectors = with_rows(vectors, whitened, vectors.distance, None)
    else:
        _warn_if_one_way(vectors.matrix)
    space, found = train(vectors, constraints, options, progress)
    assert isinstance(space.report, SpecialiseReport)
    unseen = space.report.words_unmoved if options.unseen == "carry" else 0
    if not (unseen or keep):
        return space, None
    ranked = ranked_rows(found.pairs, found.rows, options)
    original, trained = vectors.matrix[found.rows], space.matrix[found.rows]
    carrier = Carrier.fit(original, trained, ranked, threads, progress)
    del original, trained
    if unseen:
        waiting: Array = row_lengths(vectors.matrix, threads) > 0
        waiting[found.rows] = False
        carrier.carry(vectors.matrix, np.flatnonzero(waiting), space.matrix, threads, progress)
        space.report = replace(space.report, words_carried=unseen, words_unmoved=0)
    return space, Model(options, whitening, carrier, found.rows, found.pairs)


def ranked_rows(pairs: list[Indices], rows: Array, options: Options) -> Array:
    """Return `Carrier.fit`'s `ranked`: the positions in `rows` of the words in a hypernym pair.

    The uniform method treats all trained words alike, so for it the result is empty.
    """
    by_hierarchy = options.whiten if options.carrying == "auto" else options.carrying == "hierarchy"
    hypernyms = pairs[RELATIONS.index("hypernyms")]
    return np.flatnonzero(np.isin(rows, hypernyms) & by_hierarchy)


def _warn_if_one_way(matrix: Matrix) -> None:
    """The margins are cosines, so they mean little where every cosine is high."""
    units, lengths = directions_and_lengths(matrix[:: len(matrix) // _SAMPLE + 1].copy())
    units = units[np.isfinite(lengths) & (lengths > 0)]
    if len(units) >= 50 and (cosine := np.square(units.mean(axis=0)).sum()) > _ONE_WAY:
        warn(
            f"these vectors all point one way (their mean cosine is {cosine:.2f}), and will gain "
            "little unless they are centred first: give whiten=True"
        )


def _from_version_1(state: State) -> State:
    """It had no whitening, and kept no pairs."""
    pairs = dict.fromkeys(RELATIONS, np.empty((0, 2), np.int32))
    rows = np.empty(0, np.int64)
    return state | {"whitening": None, "rows": rows, "pairs": pairs, "curves": None}
