"""The public class."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, TypeAlias, overload

from ..encoders.encoder import DEFAULT, Encoder, Source
from ..io import archive
from ..io.files import PathLike
from ..lexicon.concept import Concept
from ..lexicon.constraints import Constraints
from ..lexicon.taxonomy import Taxonomy
from ..numerics.rows import Doubles, Matrix
from ..space.vectors import Vectors
from ..support.checks import check_int, suggest_keywords
from ..support.messages import quoted
from ..support.progress import ProgressArg, check_progress
from ..support.states import State, check_version
from ..support.threads import thread_count
from .export import write_folder
from .model import Items, Model
from .report import Report

Query: TypeAlias = str | int | Concept


class NotFittedError(ValueError, AttributeError):
    """Also an AttributeError, so that `hasattr(model, "vectors_")` works."""


class HierarchyEncoder:
    """An encoder that knows is-a for any text, learned from a taxonomy.

    It maps another encoder's vectors to LEAR's space, where angle means similarity and length
    means generality. Each known concept has a vector of its own there. There is nothing to tune.

    Parameters
    ----------
    encoder : str, path, callable or Vectors, default "sentence-transformers/all-MiniLM-L6-v2"
        Anything that `encode` accepts. It is not changed. `fit` also gives it about 300 everyday
        texts, from which the model learns what lies outside the taxonomy's field.
    prefix : str, default ""
        Put before each text, for models that need it, as e5 needs "query: ".
    seed : int, default 0
        Chooses the held-out concepts and the batches.
    threads : int, optional
        By default, all usable CPUs. Results are the same for any number.
    progress : bool or callable, optional
        Whether to show progress bars, or a function that receives each `Progress`. By default,
        bars are shown on a terminal.

    Examples
    --------
    >>> from lear_fast import data
    >>> words, _ = data.sample()
    >>> model = HierarchyEncoder(words).fit(data.sample_taxonomy())
    >>> model.probability("puppy", "animal") > 0.5 > model.probability("puppy", "vehicle")
    True
    >>> model.encode(["puppy", "red truck"]).shape
    (2, 256)
    """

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
        self.threads, self.progress = threads, progress
        self._seed = check_int("seed", seed, 0, 2**64 - 1)
        self._encoder = Encoder(encoder, prefix)
        self._model: Model | None = None
        self._verified = False

    def fit(self, tree: Taxonomy | Constraints | dict[str, Any]) -> "HierarchyEncoder":
        """Learn from a hierarchy, after validating and calibrating on held-out concepts.

        Parameters
        ----------
        tree : Taxonomy, Constraints or dict
            A taxonomy's labels, synonyms and definitions are all used. The terms of constraints
            must be texts; their synonyms are drawn together and their antonyms pushed apart.
            Direct edges are enough, since `fit` closes the hierarchy itself.

        Returns
        -------
        HierarchyEncoder
            This model. If `fit` fails or is interrupted, the model is unchanged.

        Raises
        ------
        ValueError
            If fewer than 20 concepts have a parent.
        """
        threads = thread_count(self.threads)
        self._model = Model.fit(tree, self._encoder, self._seed, threads, self.progress)
        self._verified = True
        return self

    @property
    def vectors_(self) -> Vectors:
        """The known concepts' vectors, keyed by id, or by term for constraints.

        Their queries, such as `hypernyms` and `index_queries`, also take the result of `encode`.
        """
        return self._fitted().vectors

    @property
    def report_(self) -> Report:
        """The scores on held-out concepts, beside those of a vote of neighbours. Print it."""
        return self._fitted().report

    def encode(self, texts: str | Iterable[str]) -> Matrix:
        """Return the texts' vectors in the space of `vectors_`.

        Parameters
        ----------
        texts : str or iterable of str
            A concept's label or synonym, in any case, gets that concept's vector. If several
            concepts share the name, the first is taken, with a warning.

        Returns
        -------
        float32 ndarray of shape (n_texts, 256)
            One row for each text, also for a single one. Do not normalise the rows: their
            lengths hold the hierarchy.

        Raises
        ------
        ValueError
            If an item is not a text, or the encoder is not the one that was fitted.
        """
        return self._embed(_as_list("texts", texts), ids=False).vectors

    @overload
    def probability(  # type: ignore[overload-overlap]
        self, specific: Query, general: Query
    ) -> float: ...
    @overload
    def probability(
        self, specific: Query | Iterable[Query], general: Query | Iterable[Query]
    ) -> Doubles: ...
    def probability(
        self, specific: Query | Iterable[Query], general: Query | Iterable[Query]
    ) -> float | Doubles:
        """Return the probability that `specific` is a kind of `general`.

        It is calibrated on all pairs of a held-out label and a concept, and is low for a text
        from outside the taxonomy's field. A pair that the hierarchy states, directly or not, gets
        1. A leaf has no examples beneath it, so few texts are likely to be a kind of a leaf; rank
        by the probability there, or ask about its parent.

        Parameters
        ----------
        specific, general : str, Concept, or iterable of them
            A string is taken as a concept's id, or else as its name, or else as a new text. A
            whole number is an id. Two lists are compared pair by pair, and a single item with
            each item of a list. Answers are much more certain if `general` is a known concept.

        Returns
        -------
        float or ndarray of shape (n_pairs,)
            A float for two single items.

        Raises
        ------
        KeyError
            If a number or a `Concept` is not a known concept.
        ValueError
            If two lists differ in length, or the encoder is not the one that was fitted.
        """
        left, right = _as_list("specific", specific), _as_list("general", general)
        single = [isinstance(side, str | Integral | Concept) for side in (specific, general)]
        if len(left) != len(right) and not any(single):
            raise ValueError(f"the lists have {len(left):,} and {len(right):,} items: pair them up")
        values = self._fitted().probability(*(self._embed(s, ids=True) for s in (left, right)))
        return float(values[0]) if all(single) else values

    def save(self, path: PathLike) -> None:
        """Write the model to an .npz file. It records the encoder, but does not contain it.

        Parameters
        ----------
        path : str or path
            An existing file is replaced only when the new one is complete.
        """
        self._fitted()
        archive.write(path, "hierarchy", self._state())

    @classmethod
    def load(
        cls,
        path: PathLike,
        encoder: Source | None = None,
        *,
        threads: int | None = None,
        progress: ProgressArg = None,
    ) -> "HierarchyEncoder":
        """Open a file that `save` wrote.

        Parameters
        ----------
        path : str or path
            The .npz file.
        encoder : str, path, callable or Vectors, optional
            Needed if the model was fitted with an object and not a name, or if the encoder's
            folder has moved. By default, the recorded encoder is loaded at its first use.
        threads, progress : optional
            As in the constructor.

        Returns
        -------
        HierarchyEncoder

        Raises
        ------
        ValueError
            If the file is damaged or newer than this release, or if `encoder` is missing or gives
            other vectors than the one that was fitted.
        """
        model = cls(threads=threads, progress=progress)
        name, prefix = archive.read(path, "hierarchy", model._restore)
        if encoder is None and name is None:
            raise ValueError(
                "this model was fitted with an encoder object, which its file does not hold: give "
                "the same one again, as HierarchyEncoder.load(path, encoder=...)"
            )
        model._encoder = Encoder(name if encoder is None else encoder, prefix)
        if encoder is not None:
            model._verify()
        return model

    def export(self, folder: PathLike) -> None:
        """Write a sentence-transformers model that needs neither this package nor remote code.

        `SentenceTransformer(folder).encode` gives the same vectors as `encode` does for new texts.
        The concepts' own vectors go to concepts.npy, and their ids and labels to concepts.json.
        The folder's README.md shows how to score pairs. Exporting does not need PyTorch.

        Parameters
        ----------
        folder : str or path
            A new or empty folder, or an earlier export, which is replaced.

        Raises
        ------
        ValueError
            If the encoder is a function or word vectors.
        OSError
            If the folder holds other files or cannot be written.
        """
        self._verify()
        write_folder(self._fitted(), self._encoder, folder)

    def __getstate__(self) -> State:
        source = self._encoder.name or self._encoder.source
        return self._state() | {"source": source, "threads": self.threads}

    def __setstate__(self, state: State) -> None:
        self._encoder = Encoder(state["source"], self._restore(state)[1])
        self.threads, self.progress = state["threads"], None

    def __repr__(self) -> str:
        fitted = f"{len(self._model.vectors):,} concepts" if self._model else "not fitted"
        return f"<HierarchyEncoder: {fitted}, encoded by {self._encoder}>"

    def _state(self) -> State:
        return {
            "version": 1,
            "encoder": self._encoder.name,
            "prefix": self._encoder.prefix,
            "seed": self._seed,
            "model": self._model and self._model.to_state(),
        }

    def _restore(self, state: State) -> tuple[Any, str]:
        """Restore all but the encoder, and return its name and prefix."""
        check_version(state, "hierarchy encoder", 1)
        self._seed, self._verified = state["seed"], False
        self._model = state["model"] and Model.from_state(state["model"])
        return state["encoder"], state["prefix"]

    def _fitted(self) -> Model:
        if self._model is None:
            raise NotFittedError("this HierarchyEncoder is not fitted: call fit(tree) first")
        return self._model

    def _verify(self) -> None:
        model = self._fitted()
        if not self._verified:
            self._encoder.verify(model.probe_texts, model.probe_embeddings)
            self._verified = True

    def _embed(self, items: list[Any], *, ids: bool) -> Items:
        """Embed the arguments of `probability`, which may be `ids`, or else those of `encode`."""
        model = self._fitted()
        texts = [_as_text(item, model, ids=ids) for item in items]
        rows = model.find(texts, ids=ids)
        if (rows < 0).any():
            self._verify()
        effort = thread_count(self.threads), self.progress
        return model.embed(texts, rows, self._encoder, *effort, check_field=ids)


def model_of(estimator: HierarchyEncoder) -> Model:
    """Return the fitted model, for the commands."""
    return estimator._fitted()


def embed(estimator: HierarchyEncoder, queries: list[str]) -> Items:
    """Resolve ids, names and new texts as `probability` does, for the commands."""
    return estimator._embed(queries, ids=True)


def _as_list(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | Integral | Concept):
        return [values]
    is_table = getattr(values, "ndim", 1) != 1 or hasattr(values, "columns")
    if isinstance(values, bytes | Mapping) or not isinstance(values, Iterable) or is_table:
        raise ValueError(f"{name} is {quoted(values)}: give a text, or a list or column of texts")
    return values.to_pylist() if hasattr(values, "to_pylist") else list(values)


def _as_text(item: Any, model: Model, *, ids: bool) -> str:
    if isinstance(item, str):
        return str(item)
    if not ids or isinstance(item, bool) or not isinstance(item, Integral | Concept):
        raise ValueError(f"{quoted(item)} is not a text: remove it, or give a string")
    id = item.id if isinstance(item, Concept) else str(item)
    if id not in model.catalogue.rows_by_id:
        raise KeyError(f"no concept has the id {quoted(id)}: give a new text as a string")
    return id
