"""`specialise`, and the model that takes a specialisation to new vectors."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..io import archive
from ..io.streams import PathLike
from ..lexicon.constraints import as_constraints
from ..numerics.rows import Array, row_lengths
from ..space.loading import as_vectors, has_words, is_frame
from ..space.reports import SpecialiseReport
from ..space.vectors import Vectors, checked_contents, checked_lengths, from_contents, with_rows
from ..support.progress import Watcher, check_watcher
from ..support.states import State, check_version
from ..support.threads import thread_count
from .carrying import Carrier
from .options import resolve
from .training import train


def specialise(
    vectors: Any, constraints: Any, *, progress: Watcher = None, **options: Any
) -> Vectors:
    """The same words in the same order, with angle as similarity and length as generality.

    The commonest options are `preset="balanced"`, which keeps ordinary relatedness, and
    `unseen="carry"`, which moves the words in no pair too. docs/specialise.md lists them all.
    """
    model = Specialiser(progress=progress, **options)
    return model._train(vectors, constraints, for_new_vectors=False)[0]


class Specialiser:
    """Specialises as `specialise` does, with the same options, and then places new vectors.

    After `fit`, `vectors_` is the specialised space. The model holds no reference to its input.
    """

    vectors_: Vectors

    def __init__(self, *, progress: Watcher = None, **options: Any) -> None:
        check_watcher(progress)
        self._options, self._progress = resolve(options), progress
        self._carrier: Carrier | None = None

    def fit(self, vectors: Any, constraints: Any) -> "Specialiser":
        self.vectors_, self._carrier = self._train(vectors, constraints, for_new_vectors=True)
        return self

    def transform(self, vectors: Any) -> Any:
        """Take vectors of the original space to the specialised one.

        An array or a single vector gives the same shape, and anything with words gives `Vectors`.
        A trained word's own vector goes to its trained place. All-zero rows stay zero.
        """
        carrier = self._fitted()
        named = has_words(vectors) or is_frame(vectors)
        single = not named and np.ndim(vectors) == 1
        given = as_vectors([vectors] if single else vectors)
        if (dim := given.matrix.shape[1]) != carrier.anchors.shape[1]:
            raise ValueError(
                f"these vectors have {dim} dimensions and the model has "
                f"{carrier.anchors.shape[1]}: embed them as those it was fitted on"
            )
        threads = thread_count(self._options.threads)
        lengths = checked_lengths(given, threads)
        placed = np.zeros(given.matrix.shape, np.float32)
        carrier.carry(given.matrix, np.flatnonzero(lengths), placed, threads, self._progress)
        if named:
            return with_rows(given, placed, self._options.distance, None)
        return placed[0] if single else placed

    def save(self, path: PathLike) -> None:
        """Write the model and `vectors_` as one .npz, which `lear_fast.load` opens too."""
        model = {
            "version": 1,
            "options": self._options.recorded(),
            "carrier": self._fitted().to_state(),
            "whitening": None,
        }
        vectors = archive.vectors_state(checked_contents(self.vectors_))
        archive.write(path, "specialiser", vectors | {"model": model})

    @classmethod
    def load(
        cls, path: PathLike, *, threads: int | None = None, progress: Watcher = None
    ) -> "Specialiser":
        model = cls(threads=threads, progress=progress)

        def build(state: State) -> Specialiser:
            check_version(state["model"], "model", 1)
            model._options = resolve(state["model"]["options"] | {"threads": threads})
            model._carrier = Carrier.from_state(state["model"]["carrier"])
            model.vectors_ = from_contents(archive.vectors_contents(state))
            return model

        return archive.read(path, "specialiser", build)

    def _fitted(self) -> Carrier:
        if self._carrier is None:
            raise ValueError("this Specialiser is not fitted: call fit(vectors, constraints) first")
        return self._carrier

    def _train(
        self, vectors: Any, constraints: Any, *, for_new_vectors: bool
    ) -> tuple[Vectors, Carrier | None]:
        options, progress = self._options, self._progress
        constraints, vectors = as_constraints(constraints), as_vectors(vectors)
        space, trained = train(vectors, constraints, options, progress)
        assert isinstance(space.report, SpecialiseReport)
        unseen = space.report.words_unmoved if options.unseen == "carry" else 0
        if not (unseen or for_new_vectors):
            return space, None
        threads = thread_count(options.threads)
        carrier = Carrier.fit(vectors.matrix[trained], space.matrix[trained], threads, progress)
        if unseen:
            waiting: Array = row_lengths(vectors.matrix, threads) > 0
            waiting[trained] = False
            carrier.carry(vectors.matrix, np.flatnonzero(waiting), space.matrix, threads, progress)
            space.report = replace(space.report, words_carried=unseen, words_unmoved=0)
        return space, carrier
