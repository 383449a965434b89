"""A fitted Placer: the taxonomy's texts, and a ranker for each job."""

from itertools import count

import numpy as np

from ..encoders.encoder import Encoder
from ..lexicon import taxonomy as taxonomies
from ..lexicon.taxonomy import Taxonomy
from ..numerics.rows import Array, Matrix
from ..support.messages import preview, quoted, warn
from ..support.progress import ProgressArg, stage
from ..support.states import State, check_version
from ..support.threads import batch_slices, parallel_map, serial_blas
from .answers import Doubt, Suggestion
from .asking import doubts, suggest
from .corpus import Corpus, distinct_texts
from .electorate import BLOCK
from .geometry import normalise
from .lessons import FOLDS, JOBS, View, choose, deal, view
from .ranker import Ranker
from .report import Accuracy, Report, accuracy_from, accuracy_state
from .teaching import teach, workers

Question = tuple[str, str]  # a name and its definition

_PROBES = 16  # texts by which an encoder is recognised
_CROWDED = 200_000  # labels, synonyms and examples
_DRIFT = 0.02  # between unit vectors: more than another device or precision makes


class Model:
    def __init__(
        self, corpus: Corpus, rankers: dict[str, Ranker], results: dict[str, Accuracy]
    ) -> None:
        self.corpus, self._rankers, self._results = corpus, rankers, results
        defined = results["place_defined"] if corpus.entries.definition_rows.any() else None
        self.report = Report(results["place"], results["match"], defined)
        self._views: dict[str, View] = {}
        self._trusted: Encoder | None = None

    @classmethod
    def fit(
        cls,
        taxonomy: Taxonomy,
        examples: list[tuple[str, int]],
        encoder: Encoder,
        seed: int,
        threads: int,
        progress: ProgressArg,
    ) -> "Model":
        corpus = read(taxonomy, examples, encoder, threads, progress)
        rngs = {job: np.random.default_rng([seed, number]) for number, job in enumerate(JOBS)}
        folds = {job: choose(corpus, job, rngs[job]) for job in JOBS}
        rankers, results, done = {}, {}, count(1)
        with serial_blas(), stage(progress, "learning", sum(map(len, folds.values()))) as advance:
            for job in JOBS:
                rankers[job], results[job] = teach(
                    corpus, job, folds[job], rngs[job], threads, lambda: advance(next(done))
                )
        model = cls(corpus, rankers, results)
        model._trusted = encoder
        return model

    def ask(
        self,
        job: str,
        questions: list[Question],
        k: int,
        within: Array | None,
        encoder: Encoder,
        threads: int,
        progress: ProgressArg,
    ) -> dict[Question, list[Suggestion]]:
        """The answers to those questions that the encoder can read."""

        def encode(texts: list[str]) -> Matrix:
            self.check(encoder, progress)
            return normalise(self._as_wide(encoder(texts, threads, progress), encoder))

        asked = self.corpus.read([q[0] for q in questions], [q[1] for q in questions], encode)
        defined = asked.has_definition()
        plan = {job: asked.has_name() & ~defined, "place_defined": defined}
        blocks = [
            (kind, rows[span])
            for kind, rows in zip(plan, map(np.flatnonzero, plan.values()), strict=True)
            for span in batch_slices(len(rows), BLOCK)
        ]
        found: dict[Question, list[Suggestion]] = {}

        def work(block: tuple[str, Array]) -> list[list[Suggestion]]:
            kind, rows = block
            seen, ranker = views[kind], self._rankers[kind]
            return suggest(self.corpus, seen, ranker, asked.take(rows), k, within)

        def collect(block: tuple[str, Array], answers: list[list[Suggestion]]) -> None:
            found.update(zip((questions[row] for row in block[1]), answers, strict=True))
            advance(len(found))

        title, total = job.rstrip("e") + "ing", sum(len(rows) for _, rows in blocks)
        with serial_blas(), stage(progress, title, total) as advance:
            views = {kind: self._view(kind) for kind in dict(blocks)}
            parallel_map(work, blocks, min(threads, len(blocks)), collect)
        return found

    def _view(self, job: str) -> View:
        """Kept for the next call. Past some size, only the last two that were used are."""
        if (seen := self._views.pop(job, None)) is None:
            if len(self.corpus.entries) > _CROWDED:
                self._views = dict(list(self._views.items())[-1:])
            seen = view(self.corpus, job, np.empty(0, int))
        self._views[job] = seen
        return seen

    def audit(
        self, k: int, within: Array | None, threads: int, progress: ProgressArg
    ) -> list[Doubt]:
        corpus, leaves = self.corpus, self.corpus.leaves()
        leaves = leaves if within is None else leaves[within[leaves]]
        named, defined = corpus.entries.has_name()[leaves], corpus.entries.has_definition()[leaves]
        if lost := [corpus.entries.names[leaf] for leaf in leaves[~named & ~defined]]:
            warn(f"leaves with no known word go unchecked ({len(lost):,}): {preview(lost)}")
        plan = {"place": leaves[named & ~defined], "place_defined": leaves[defined]}
        turns = [
            (job, fold) for job in plan for fold in deal(plan[job], corpus.first_parents, FOLDS)
        ]
        found: list[Doubt] = []
        done = count(1)

        def work(turn: tuple[str, Array]) -> list[Doubt]:
            return doubts(corpus, turn[0], self._rankers[turn[0]], turn[1], k)

        def collect(_: object, some: list[Doubt]) -> None:
            found.extend(some)
            advance(next(done))

        with serial_blas(), stage(progress, "auditing", len(turns)) as advance:
            parallel_map(work, turns, workers(corpus, threads), collect)
        return sorted(found, key=lambda doubt: (doubt.probability, corpus.concepts[doubt.id]))

    def check(self, encoder: Encoder, progress: ProgressArg) -> None:
        """That it gives the vectors that were fitted."""
        if encoder is self._trusted:
            return
        texts, units = list(self.corpus.rows), self.corpus.entries.units
        rows = np.flatnonzero(units.any(axis=1))
        rows = rows[:: len(rows) // _PROBES + 1]
        again = self._as_wide(encoder([texts[row] for row in rows], 1, progress), encoder)
        drift = np.linalg.norm(normalise(again) - units[rows], axis=1)
        if drift.max() > _DRIFT:
            raise _other(encoder, f"another vector for {quoted(texts[rows[drift.argmax()]])}")
        self._trusted = encoder

    def _as_wide(self, rows: Matrix, encoder: Encoder) -> Matrix:
        if rows.shape[1] != (dim := self.corpus.entries.units.shape[1]):
            raise _other(encoder, f"{rows.shape[1]:,} columns and not {dim:,}")
        return rows

    def to_state(self) -> State:
        return {
            "version": 1,
            "taxonomy": self.corpus.taxonomy.__getstate__(),
            "examples": self.corpus.examples,
            "vectors": self.corpus.entries.units,
            "rankers": {job: ranker.to_state() for job, ranker in self._rankers.items()},
            "results": {job: accuracy_state(found) for job, found in self._results.items()},
        }

    @classmethod
    def from_state(cls, state: State) -> "Model":
        check_version(state, "placer", 1)
        taxonomy, units = taxonomies.from_state(state["taxonomy"]), state["vectors"]
        examples = [(text, row) for text, row in state["examples"]]
        if not all(0 <= row < len(taxonomy) for _, row in examples):
            raise ValueError("an example names no concept")
        if units.ndim != 2 or len(units) != len(distinct_texts(taxonomy, examples)):
            raise ValueError("its vectors do not fit its texts")
        if units.dtype != np.float32 or not np.isfinite(units).all():
            raise ValueError("its vectors are not finite float32")
        rankers = {job: Ranker.from_state(state["rankers"][job]) for job in JOBS}
        results = {job: accuracy_from(state["results"][job]) for job in JOBS}
        return cls(Corpus(taxonomy, examples, units), rankers, results)


def read(
    taxonomy: Taxonomy,
    examples: list[tuple[str, int]],
    encoder: Encoder,
    threads: int,
    progress: ProgressArg,
) -> Corpus:
    texts = distinct_texts(taxonomy, examples)[1:]
    if not texts or not (rows := normalise(encoder(texts, threads, progress))).any():
        raise ValueError(
            f"the encoder ({encoder}) knows no word of the taxonomy: choose one for its language"
        )
    rows = np.concatenate([np.zeros_like(rows[:1]), rows])
    corpus = Corpus(taxonomy, examples, rows)
    unread = ~(corpus.entries.has_name() | corpus.entries.has_definition())[: corpus.size]
    if lost := [corpus.entries.names[row] for row in np.flatnonzero(unread)]:
        warn(f"concepts with no known word are hard to find ({len(lost):,}): {preview(lost)}")
    return corpus


def _other(encoder: Encoder, difference: str) -> ValueError:
    return ValueError(
        f"the encoder ({encoder}) is not the one that was fitted, since it gives {difference}: "
        "give that one, or fit again"
    )
