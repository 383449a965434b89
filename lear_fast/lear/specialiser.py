"""`specialise`, and the model that takes a specialisation to new vectors."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..io import archive
from ..io.streams import FileError, PathLike, writing
from ..lexicon.constraints import as_constraints
from ..numerics.rows import Array, row_lengths
from ..space.loading import as_vectors, has_words, is_frame
from ..space.reports import SpecialiseReport
from ..space.vectors import Vectors
from ..support.progress import Watcher, check_watcher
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
        lengths = row_lengths(given.matrix, threads)
        given._check_finite(lengths)
        placed = np.zeros(given.matrix.shape, np.float32)
        carrier.carry(given.matrix, np.flatnonzero(lengths), placed, threads, self._progress)
        if named:
            return given._with(placed, self._options.distance, None)
        return placed[0] if single else placed

    def save(self, path: PathLike) -> None:
        """Write the model and `vectors_` as one .npz, which `lear_fast.load` opens too."""
        parts = {name: getattr(self._fitted(), name) for name in Carrier.__dataclass_fields__}
        arrays = {name: parts.pop(name) for name in list(parts) if np.ndim(parts[name])}
        model = {"options": self._options.recorded(), "carrier": parts}
        archive.check_name(path)
        with writing(path) as stream:
            archive.write(stream, "specialiser", self.vectors_._contents(), model, arrays)

    @classmethod
    def load(
        cls, path: PathLike, *, threads: int | None = None, progress: Watcher = None
    ) -> "Specialiser":
        model = cls(threads=threads, progress=progress)
        contents, settings, arrays = archive.read(path, "specialiser")
        try:
            model._options = resolve(settings["options"] | {"threads": threads})
            model._carrier = Carrier(**settings["carrier"] | arrays)
            model.vectors_ = Vectors._from_contents(contents)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise FileError(path, f"the model is damaged ({error}): save it again") from None
        return model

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
