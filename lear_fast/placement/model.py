"""The state of a fitted Placer: a corpus, and a ranker for each task."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

import numpy as np

from ..encoders.encoder import Encoder
from ..lexicon import taxonomy as taxonomies
from ..lexicon.taxonomy import Taxonomy, hierarchy_of
from ..numerics.rows import Matrix
from ..support.messages import preview, warn
from ..support.progress import ProgressArg
from ..support.states import State, check_version
from .corpus import Corpus, Entries, Example, distinct_texts
from .dense import normalise
from .features import FEATURES
from .matcher import Matcher
from .ranker import Ranker
from .report import Report, accuracy_from_state, accuracy_to_state
from .training import FittedTask

Index = TypeVar("Index")

_LARGE_CORPUS = 200_000  # labels, synonyms and examples


class Runtime(NamedTuple):
    """What a call needs that is not part of the fitted state."""

    encoder: Encoder
    threads: int
    progress: ProgressArg

    def encode(self, texts: list[str]) -> Matrix:
        return normalise(self.encoder(texts, self.threads, self.progress))


class Model:
    """`encoder` is the one that made the corpus's vectors, if that is known."""

    def __init__(
        self, corpus: Corpus, tasks: dict[str, FittedTask], encoder: Encoder | None = None
    ) -> None:
        self.corpus, self.tasks, self._checked_encoder = corpus, tasks, encoder
        defined = tasks["place_defined"].accuracy if corpus.labels.definition_rows.any() else None
        self.report = Report(tasks["place"].accuracy, tasks["match"].accuracy, defined)
        self._featurizers: dict[str, object] = {}

    def queries(self, names: list[str], definitions: list[str], runtime: Runtime) -> Entries:
        """Return entries for new texts, encoding only those that the corpus lacks."""
        return self.corpus.queries(names, definitions, lambda texts: self.encode(texts, runtime))

    def encode(self, texts: list[str], runtime: Runtime) -> Matrix:
        """Return unit vectors, after checking that the encoder is the fitted one."""
        self.check_encoder(runtime)
        rows, dim = runtime.encode(texts), self.corpus.entries.vectors.shape[1]
        if rows.shape[1] != dim:
            raise runtime.encoder.mismatch(f"{rows.shape[1]:,} columns and not {dim:,}")
        return rows

    def featurizer(self, task: str, build: Callable[[], Index]) -> Index:
        """Return the task's cached index. A large corpus keeps only the last two that were used."""
        if (found := self._featurizers.pop(task, None)) is None:
            if len(self.corpus.entries) > _LARGE_CORPUS:
                self._featurizers = dict(list(self._featurizers.items())[-1:])
            found = build()
        self._featurizers[task] = found
        return cast(Index, found)

    def check_encoder(self, runtime: Runtime) -> None:
        """Raise ValueError unless the encoder reproduces some of the stored vectors."""
        if runtime.encoder is not self._checked_encoder:
            texts, vectors = list(self.corpus.text_rows), self.corpus.entries.vectors
            runtime.encoder.verify(texts, vectors, runtime.progress)
            self._checked_encoder = runtime.encoder

    def to_state(self) -> State:
        return {
            "version": 2,
            "taxonomy": self.corpus.taxonomy.__getstate__(),
            "examples": self.corpus.examples,
            "vectors": self.corpus.entries.vectors,
            "rankers": {name: task.ranker.to_state() for name, task in self.tasks.items()},
            "results": {name: accuracy_to_state(t.accuracy) for name, t in self.tasks.items()},
            "extras": {name: task.extras for name, task in self.tasks.items()},
        }

    @classmethod
    def from_state(cls, state: State) -> "Model":
        version = check_version(state, "placer", 2)
        tasks = {}
        for name, stored in state["rankers"].items():
            ranker = Ranker.from_state(stored)
            known = FEATURES["match_examples" if name == "match" else name]
            if unknown := sorted(set(ranker.feature_names) - set(known)):
                raise ValueError(f"its ranker reads unknown features: {preview(unknown)}")
            accuracy = accuracy_from_state(state["results"][name])
            tasks[name] = FittedTask(ranker, accuracy, state["extras"][name] if version > 1 else {})
        Matcher.restore(tasks["match"].ranker, tasks["match"].extras)  # which checks them
        return cls(_corpus_from_state(state), tasks)


def encode_corpus(
    taxonomy: Taxonomy, examples: list[Example], runtime: Runtime, previous: Model | None = None
) -> Corpus:
    """Encode a taxonomy and its examples, reusing the vectors of a `previous` model."""
    texts = distinct_texts(taxonomy, examples)
    if previous is not None and _has_same_encoder(previous, runtime):
        vectors = previous.corpus.vectors_of(texts, lambda new: previous.encode(new, runtime))
    else:
        rows = runtime.encode(texts[1:]) if texts[1:] else np.zeros((0, 1), np.float32)
        vectors = np.concatenate([np.zeros((1, rows.shape[1]), np.float32), rows])
    if not vectors.any():
        raise ValueError(
            f"the encoder ({runtime.encoder}) knows no word of the taxonomy: choose one for its "
            "language"
        )
    corpus = Corpus(taxonomy, examples, vectors)
    labels = corpus.labels
    unknown = np.flatnonzero(~(labels.has_name() | labels.has_definition()))
    if names := [labels.names[row] for row in unknown]:
        warn(f"concepts with no known word are hard to find ({len(names):,}): {preview(names)}")
    return corpus


def _has_same_encoder(model: Model, runtime: Runtime) -> bool:
    try:
        model.check_encoder(runtime)
    except ValueError:
        return False
    return True


def _corpus_from_state(state: State) -> Corpus:
    taxonomy, vectors = taxonomies.from_state(state["taxonomy"]), state["vectors"]
    tree, examples = hierarchy_of(taxonomy), [(text, row) for text, row in state["examples"]]
    for rows in (tree.edges, tree.synonyms.rows, tree.related.rows, [row for _, row in examples]):
        if not np.isin(rows, np.arange(len(taxonomy))).all():
            raise ValueError("an edge, synonym or example refers to a concept that it lacks")
    sizes = {len(tree.ids), len(tree.labels), len(tree.definitions)}
    if len(sizes) > 1 or any(
        len(rows) != len(texts) for rows, texts in (tree.synonyms, tree.related)
    ):
        raise ValueError("its taxonomy's columns differ in length")
    corpus = Corpus(taxonomy, examples, vectors)
    if vectors.ndim != 2 or vectors.dtype != np.float32 or len(vectors) != len(corpus.text_rows):
        raise ValueError("it does not have one float32 vector for each text")
    squares = np.einsum("ij,ij->i", vectors, vectors)
    if squares[0] or not squares.any() or not (squares < 1.01).all():
        raise ValueError("its vectors do not have unit length")
    return corpus
