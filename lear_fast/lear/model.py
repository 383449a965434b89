"""The steps of a specialisation (whitening, training, carrying), and the fitted model."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..encoders.encoder import encoder_difference
from ..lexicon.constraints import RELATIONS, Constraints
from ..numerics.rows import Array, Doubles, Indices, Matrix, directions_and_lengths, row_lengths
from ..numerics.whitening import Whitening, default_rows
from ..space.reports import EncodeReport, SpecialiseReport
from ..space.vectors import Vectors, checked_lengths, warn_if_specialised, with_rows
from ..support.limits import check_address_space
from ..support.messages import preview, warn
from ..support.progress import ProgressArg
from ..support.states import State, check_version
from ..support.threads import thread_count
from .carrying import Carrier
from .familiarity import Familiarity
from .options import Options, resolve
from .training import train

_MAX_MEAN_COSINE = 0.7  # above it, the vectors should be whitened
_SAMPLE = 1000
_NO_PAIRS = np.empty((0, 2), np.int32)


@dataclass(eq=False)
class Model:
    """What a fitted `Specialiser` keeps besides its vectors."""

    options: Options
    whitening: Whitening | None
    carrier: Carrier
    rows: Array  # of the trained words, which are the carrier's anchors
    pairs: list[Indices]  # of such rows, in the order of RELATIONS; none in a first-release model
    aliases: Indices  # the rows of each (term, synonym that inherited its hypernym pairs)
    encoder: dict[str, Any] | None  # the record of the encoder that made the input, if known
    feature_names: list[str] | None = None  # the input's columns, if it was a data frame
    curves: Doubles | None = None  # from scores to probabilities; fitted on first use
    _familiarity: Familiarity | None = field(default=None, init=False)  # a cache, never stored

    def anchor_pairs(self) -> list[Indices]:
        """Return `pairs` as positions among the anchors."""
        if not len(self.rows):
            raise ValueError("this model was saved without its pairs: fit it again")
        return [np.searchsorted(self.rows, group).astype(np.int32) for group in self.pairs]

    def concepts(self) -> Indices:
        """Map each anchor to the term that it is an alias of, or else to itself."""
        concept = np.arange(len(self.rows), dtype=np.int32)
        terms, aliases = np.searchsorted(self.rows, self.aliases).T
        concept[aliases] = terms
        return concept

    def familiarity(self, vectors: Matrix, threads: int) -> Doubles:
        """Score specialised vectors from 1, in the trained words' field, to 0, outside it."""
        if self._familiarity is None:
            self._familiarity = Familiarity(self.carrier, self.whitening, self.concepts(), threads)
        return self._familiarity(vectors, threads)

    def carry_unmoved(self, vectors: Matrix, rows: Array, threads: int) -> Matrix:
        """Carry the words that training left unmoved, and return the other vectors unchanged.

        `rows` has each vector's row in the fitted space, or -1 if it is not one of its words.
        """
        unmoved = np.flatnonzero((rows >= 0) & ~np.isin(rows, self.rows) & vectors.any(axis=1))
        if self.options.unseen == "carry" or not len(unmoved):
            return vectors
        placed = vectors.copy()
        self.carrier.carry(vectors, unmoved, placed, threads, False)
        return placed

    def check_source(self, vectors: Vectors, feature_names: list[str] | None) -> None:
        """Raise for other columns than the model was fitted on, and warn of another encoder."""
        if feature_names and self.feature_names and feature_names != self.feature_names:
            raise ValueError(
                f"the feature names are {preview(feature_names)}, but fit saw "
                f"{preview(self.feature_names)}: give the same columns in the same order"
            )
        given = _encoder_of(vectors)
        if self.encoder and given and (difference := encoder_difference(self.encoder, given)):
            warn(
                f"the model was fitted with {difference}, so these results may be meaningless: "
                "encode the texts as for fit"
            )

    def transform(self, vectors: Vectors, threads: int, progress: ProgressArg) -> Matrix:
        if (dim := vectors.matrix.shape[1]) != self.carrier.anchors.shape[1]:
            raise ValueError(
                f"these vectors have {dim} dimensions and the model has "
                f"{self.carrier.anchors.shape[1]}: give vectors from the space that fit saw"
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
            "version": 3,
            "options": self.options.recorded(),
            "whitening": self.whitening.to_state() if self.whitening else None,
            "carrier": self.carrier.to_state(),
            "rows": self.rows,
            "pairs": dict(zip(RELATIONS, self.pairs, strict=True)),
            "aliases": self.aliases,
            "encoder": self.encoder,
            "feature_names": self.feature_names,
            "curves": self.curves,
        }

    @classmethod
    def from_state(cls, state: State) -> "Model":
        version = check_version(state, "model", 3)
        if version < 2:
            state = _from_version_1(state)
        if version < 3:
            state = state | {"aliases": _NO_PAIRS, "encoder": None, "feature_names": None}
        carrier = Carrier.from_state(state["carrier"])
        whitening = Whitening.from_state(state["whitening"]) if state["whitening"] else None
        rows, pairs = state["rows"], [state["pairs"][relation] for relation in RELATIONS]
        groups = [*pairs, state["aliases"]]
        if any(group.shape[1:] != (2,) for group in groups) or rows.ndim != 1:
            raise ValueError("its pairs have the wrong shape")
        if len(rows) not in (0, len(carrier.anchors)) or not all(
            np.isin(group, rows).all() for group in groups
        ):
            raise ValueError("its pairs do not name its trained words")
        if (curves := state["curves"]) is not None and curves.shape != (2, 2):
            raise ValueError("its probability curves have the wrong shape")
        options, sources = resolve(state["options"]), (state["encoder"], state["feature_names"])
        return cls(options, whitening, carrier, rows, pairs, state["aliases"], *sources, curves)


def fit(
    vectors: Vectors,
    constraints: Constraints,
    options: Options,
    progress: ProgressArg,
    *,
    keep: bool,
) -> tuple[Vectors, Model | None]:
    """Return the specialised vectors, and the model if `keep` is true or carrying needed one."""
    check_address_space()
    threads = thread_count(options.threads)
    warn_if_specialised(vectors, "this erases it. Specialise the originals with all the pairs")
    whitening, encoder = None, _encoder_of(vectors)
    if options.whiten:
        fitted = default_rows(checked_lengths(vectors, threads))
        whitening = Whitening.fit(vectors.matrix, fitted, threads, progress)
        whitened = whitening.apply(vectors.matrix, threads, progress)
        vectors = with_rows(vectors, whitened, vectors.distance, None)
    else:
        _warn_if_anisotropic(vectors.matrix)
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
        is_unseen: Array = row_lengths(vectors.matrix, threads) > 0
        is_unseen[found.rows] = False
        carrier.carry(vectors.matrix, np.flatnonzero(is_unseen), space.matrix, threads, progress)
        space.report = replace(space.report, words_carried=unseen, words_unmoved=0)
    return space, Model(
        options, whitening, carrier, found.rows, found.pairs, found.aliases, encoder
    )


def ranked_rows(pairs: list[Indices], rows: Array, options: Options) -> Array:
    """Return `Carrier.fit`'s `ranked`: the positions in `rows` of the words in a hypernym pair.

    The uniform method treats all trained words alike, so for it the result is empty.
    """
    by_hierarchy = options.whiten if options.carrying == "auto" else options.carrying == "hierarchy"
    hypernyms = pairs[RELATIONS.index("hypernyms")]
    return np.flatnonzero(np.isin(rows, hypernyms) & by_hierarchy)


def _encoder_of(vectors: Vectors) -> dict[str, Any] | None:
    return vectors.report.encoder if isinstance(vectors.report, EncodeReport) else None


def _warn_if_anisotropic(matrix: Matrix) -> None:
    """Warn if all the cosines are high, since the margins are cosines and then do little."""
    units, lengths = directions_and_lengths(matrix[:: len(matrix) // _SAMPLE + 1].copy())
    units = units[np.isfinite(lengths) & (lengths > 0)]
    if len(units) >= 50 and (cosine := np.square(units.mean(axis=0)).sum()) > _MAX_MEAN_COSINE:
        warn(
            f"these vectors all point one way (their mean cosine is {cosine:.2f}), and will gain "
            "little unless they are centred first: give whiten=True"
        )


def _from_version_1(state: State) -> State:
    """Add what version 1 lacked: whitening, the trained pairs and the curves."""
    pairs = dict.fromkeys(RELATIONS, _NO_PAIRS)
    rows = np.empty(0, np.int64)
    return state | {"whitening": None, "rows": rows, "pairs": pairs, "curves": None}
