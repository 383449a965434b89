"""The parameters of a Placer, and how it is saved, loaded and pickled."""

from typing import Any, TypeVar

from ..encoders.encoder import DEFAULT, Encoder, Source
from ..io import archive
from ..io.files import PathLike
from ..support.checks import check_int, check_names, suggest_keywords
from ..support.progress import ProgressArg, check_progress
from ..support.states import State, check_version
from ..support.threads import thread_count
from .model import Model, Runtime

Self = TypeVar("Self", bound="BasePlacer")

_PARAMETERS = ("encoder", "prefix", "seed", "threads", "progress")


class BasePlacer:
    """Holds the parameters, the encoder and the fitted model. `Placer` adds the tasks."""

    @suggest_keywords
    def __init__(
        self,
        encoder: Source = DEFAULT,
        *,
        prefix: str = "",
        seed: int = 0,
        threads: int | None = None,
        progress: ProgressArg = None,
    ) -> None:
        thread_count(threads)
        check_progress(progress)
        self.encoder, self.prefix, self.seed = encoder, prefix, seed
        self.threads, self.progress = threads, progress
        # These stay as they were at the last fit, whatever `set_params` changes afterwards.
        self._seed = check_int("seed", seed, 0, 2**64 - 1)
        self._encoder = Encoder(encoder, prefix)
        self._model: Model | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments.

        Parameters
        ----------
        deep : bool
            Ignored. scikit-learn passes it.

        Returns
        -------
        dict
            The value of each parameter, by name.
        """
        return {name: getattr(self, name) for name in _PARAMETERS}

    def set_params(self: Self, **params: Any) -> Self:
        """Change parameters. `threads` and `progress` apply at once, the others at the next `fit`.

        Parameters
        ----------
        **params
            Any of the constructor's arguments.

        Returns
        -------
        Placer
            This Placer.

        Raises
        ------
        ValueError
            If a name or a value is invalid. Nothing is changed then.
        """
        check_names("option", params, _PARAMETERS)
        type(self)(**self.get_params() | params)
        vars(self).update(params)
        return self

    def __sklearn_clone__(self: Self) -> Self:
        """Return an unfitted Placer that shares the encoder, which may be too large to copy."""
        return type(self)(**self.get_params())

    def save(self, path: PathLike) -> None:
        """Write the taxonomy, its vectors, the rankers and the encoder's name to an .npz file.

        Parameters
        ----------
        path : str or path
            The file to write. It contains no pickle.

        Raises
        ------
        ValueError
            If the Placer is not fitted.
        OSError
            If the file cannot be written.
        """
        self._fitted()
        archive.write(path, "placer", self._state())

    @classmethod
    def load(
        cls: type[Self],
        path: PathLike,
        *,
        encoder: Source | None = None,
        threads: int | None = None,
        progress: ProgressArg = None,
    ) -> Self:
        """Read a Placer that `save` wrote.

        Parameters
        ----------
        path : str or path
            The saved file.
        encoder : optional
            The fitted encoder. It is needed unless that was given by a name or path that still
            works.
        threads, progress : optional
            As in the constructor.

        Returns
        -------
        Placer
            A fitted Placer that gives the same answers as the saved one.

        Raises
        ------
        ValueError
            If the file is damaged, or the encoder is missing or gives other vectors.
        OSError
            If the file cannot be read.
        """
        placer = cls(threads=threads, progress=progress)
        name = archive.read(path, "placer", placer._restore)
        if encoder is None and name is None:
            raise ValueError(
                "this Placer was fitted with a loaded model, a function or word vectors, which its "
                "file does not hold: give the same again, as Placer.load(path, encoder=...)"
            )
        placer.encoder = name if encoder is None else encoder
        placer._encoder = Encoder(placer.encoder, placer.prefix)
        if encoder is not None:
            placer._fitted().check_encoder(placer._runtime())
        return placer

    def __getstate__(self) -> State:
        source = self._encoder.name or self._encoder.source
        pending: State = {"seed": self.seed}  # parameters that were set since the last fit
        if self._encoder_changed():
            pending |= {"encoder": self.encoder, "prefix": self.prefix}
        return self._state() | {"source": source, "threads": self.threads, "pending": pending}

    def __setstate__(self, state: State) -> None:
        self._restore(state)
        self.encoder, self.threads, self.progress = state["source"], state["threads"], None
        self._encoder = Encoder(self.encoder, self.prefix)
        vars(self).update(state.get("pending", {}))

    def __repr__(self) -> str:
        if self._model is None:
            return f"<Placer: not fitted, encoded by {Encoder(self.encoder, self.prefix)}>"
        return f"<Placer: {self._model.corpus.size:,} concepts, encoded by {self._encoder}>"

    def _state(self) -> State:
        return {
            "version": 1,
            "encoder": self._encoder.name,
            "prefix": self._encoder.prefix,
            "seed": self._seed,
            "model": self._model and self._model.to_state(),
        }

    def _restore(self, state: State) -> Any:
        """Restore everything but the encoder, and return the encoder's name or None."""
        check_version(state, "placer", 1)
        self.prefix = state["prefix"]
        self.seed = self._seed = state["seed"]
        self._model = state["model"] and Model.from_state(state["model"])
        return state["encoder"]

    def _encoder_changed(self) -> bool:
        used = self._encoder.source
        same = self.encoder is used or (isinstance(used, str) and self.encoder == used)
        return not same or self.prefix != self._encoder.prefix

    def _runtime(self) -> Runtime:
        return Runtime(self._encoder, thread_count(self.threads), self.progress)

    def _fitted(self) -> Model:
        if self._model is None:
            raise ValueError("this Placer is not fitted: call fit(taxonomy) first")
        return self._model
