"""The public face of placing."""

from collections.abc import Iterable, Mapping
from typing import Any, overload

from ..encoders.encoder import DEFAULT, Encoder, Source
from ..io import archive
from ..io.files import PathLike
from ..lexicon.taxonomy import Taxonomy
from ..support.checks import check_int, suggest_keywords
from ..support.messages import preview, quoted, warn
from ..support.progress import ProgressArg, check_progress
from ..support.states import State, check_version
from ..support.threads import thread_count
from .answers import Doubt, Suggestion
from .inputs import Examples, Within, as_definitions, as_examples, as_mask, as_texts
from .model import Model
from .report import Report

Definitions = str | Iterable[str | None] | Mapping[str, str] | None


class Placer:
    """Places new terms in a taxonomy, finds the concepts that texts name, and audits its edges.

    `encoder` and `prefix` are as in `encode`. `seed` picks the leaves and synonyms that `fit`
    learns from. Results are the same for any number of `threads`.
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

    def fit(self, taxonomy: Taxonomy, *, examples: Examples = None) -> "Placer":
        """Encode the taxonomy, and learn from its own leaves and synonyms what evidence to trust.

        `examples` are labelled texts, as (text, id) pairs or a mapping, which `match` takes as
        further names.
        """
        if not isinstance(taxonomy, Taxonomy):
            raise ValueError(
                f"{quoted(taxonomy)} is no Taxonomy: give Taxonomy.load(path) or Taxonomy(concepts)"
            )
        if not taxonomy:
            raise ValueError("the taxonomy is empty: give it at least one concept")
        labelled = as_examples(examples, taxonomy)
        self._model = Model.fit(taxonomy, labelled, self._encoder, self._seed, *self._effort())
        return self

    @property
    def taxonomy(self) -> Taxonomy:
        """The taxonomy that was fitted."""
        return self._fitted().corpus.taxonomy

    @property
    def report(self) -> Report:
        """The accuracy on held-out parts of this taxonomy, beside plain baselines. Print it."""
        return self._fitted().report

    @overload
    def place(  # type: ignore[overload-overlap]
        self, texts: str, *, k: int = 5, definitions: Definitions = None, within: Within = None
    ) -> list[Suggestion]: ...
    @overload
    def place(
        self,
        texts: Iterable[str],
        *,
        k: int = 5,
        definitions: Definitions = None,
        within: Within = None,
    ) -> list[list[Suggestion]]: ...
    def place(
        self,
        texts: str | Iterable[str],
        *,
        k: int = 5,
        definitions: Definitions = None,
        within: Within = None,
    ) -> Any:
        """Up to `k` parents for each new term, best first. One text gives one list.

        `definitions` has one for each term, or None where it has none. `within` keeps to the
        subtree of a concept, or of several. A term that the taxonomy has already is flagged in
        `Suggestion.existing`, and is never put under itself.
        """
        names = as_texts("texts", texts)
        found = self._ask("place", names, as_definitions(definitions, names), k, within)
        if known := [name for name in dict.fromkeys(names) if self._fitted().corpus.bearers(name)]:
            warn(f"already in the taxonomy ({len(known):,} of the terms): {preview(known)}")
        return found[0] if isinstance(texts, str) else found

    @overload
    def match(  # type: ignore[overload-overlap]
        self, texts: str, *, k: int = 5, within: Within = None
    ) -> list[Suggestion]: ...
    @overload
    def match(
        self, texts: Iterable[str], *, k: int = 5, within: Within = None
    ) -> list[list[Suggestion]]: ...
    def match(self, texts: str | Iterable[str], *, k: int = 5, within: Within = None) -> Any:
        """Up to `k` concepts that each text may name, best first. One text gives one list."""
        names = as_texts("texts", texts)
        found = self._ask("match", names, [""] * len(names), k, within)
        return found[0] if isinstance(texts, str) else found

    def audit(self, *, k: int = 3, within: Within = None) -> list[Doubt]:
        """A `Doubt` for each edge of a leaf, most doubtful first, with up to `k` better parents.

        `within` keeps to the leaves of a subtree. Their better parents may lie anywhere.
        """
        model = self._fitted()
        return model.audit(check_int("k", k, 1), as_mask(within, model.corpus), *self._effort())

    def save(self, path: PathLike) -> None:
        """Write an .npz with the taxonomy, its vectors, the weights and the encoder's name."""
        self._fitted()
        archive.write(path, "placer", self._state())

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        encoder: Source | None = None,
        threads: int | None = None,
        progress: ProgressArg = None,
    ) -> "Placer":
        """Open what `save` wrote.

        Give the `encoder` if it was a function or `Vectors`, or if its folder has moved. One that
        gives other vectors than the fitted one is an error.
        """
        placer = cls(threads=threads, progress=progress)
        name, prefix = archive.read(path, "placer", placer._restore)
        if encoder is None and name is None:
            raise ValueError(
                "this Placer was fitted with a function or word vectors, which its file does not "
                "hold: give the same again, as Placer.load(path, encoder=...)"
            )
        placer._encoder = Encoder(name if encoder is None else encoder, prefix)
        if encoder is not None:
            placer._fitted().check(placer._encoder, progress)
        return placer

    def __getstate__(self) -> State:
        options = {"source": self._encoder.name or self._encoder.source, "threads": self.threads}
        return self._state() | options

    def __setstate__(self, state: State) -> None:
        self._encoder = Encoder(state["source"], self._restore(state)[1])
        self.threads, self.progress = state["threads"], None

    def __repr__(self) -> str:
        fitted = f"{self._model.corpus.size:,} concepts" if self._model else "not fitted"
        return f"<Placer: {fitted}, encoded by {self._encoder}>"

    def _state(self) -> State:
        return {
            "version": 1,
            "encoder": self._encoder.name,
            "prefix": self._encoder.prefix,
            "seed": self._seed,
            "model": self._model and self._model.to_state(),
        }

    def _restore(self, state: State) -> tuple[Any, str]:
        """All but the encoder, whose name and prefix are returned."""
        check_version(state, "placer", 1)
        self._seed = state["seed"]
        self._model = state["model"] and Model.from_state(state["model"])
        return state["encoder"], state["prefix"]

    def _ask(
        self, job: str, names: list[str], definitions: list[str], k: int, within: Within
    ) -> list[list[Suggestion]]:
        model = self._fitted()
        k, mask = check_int("k", k, 1), as_mask(within, model.corpus)
        questions = list(zip(names, definitions, strict=True))
        found = model.ask(
            job, list(dict.fromkeys(questions)), k, mask, self._encoder, *self._effort()
        )
        if lost := [question[0] for question in dict.fromkeys(questions) if question not in found]:
            warn(
                f"no suggestion where a text is blank or has no known word ({len(lost):,} of "
                f"them): {preview(lost)}"
            )
        return [list(found.get(question, ())) for question in questions]

    def _effort(self) -> tuple[int, ProgressArg]:
        return thread_count(self.threads), self.progress

    def _fitted(self) -> Model:
        if self._model is None:
            raise ValueError("this Placer is not fitted: call fit(taxonomy) first")
        return self._model
