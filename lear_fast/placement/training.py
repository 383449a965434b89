"""Fine-tunes a ranker on held-out parts of a taxonomy, calibrates it and measures it.

Each task decides what to hold out. The functions here are common to all tasks.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from ..io import archive
from ..numerics.calibration import temperature_scaling
from ..numerics.rows import Array
from ..support.states import State
from ..support.threads import batch_slices, parallel_map
from .corpus import Corpus, Entries
from .ranker import Ranker, RankingDataset
from .report import Accuracy
from .retrieval import BATCH_SIZE, Featurizer
from .sparse import SparseScores

Fold = TypeVar("Fold")
Result = TypeVar("Result")

N_FOLDS = 12  # at most a twelfth of the pool is held out at a time
MAX_QUERIES = 2000
MIN_QUERIES = 30  # with fewer, the preset weights are kept
_N_MEMBERS = 3
_EPOCHS = 6
_LEARNING_RATE = 0.003
_ANCHOR = 10
_N_TRAINED_CANDIDATES = 20  # the others are too improbable to affect the gradient
_BASELINE_QUERIES = 800
_MAX_INDEXED_ENTRIES = 100_000  # in all the featurizers that threads hold at one time


class FittedTask(NamedTuple):
    """What `fit` learns for one task. `extras` holds any further state that the task saves."""

    ranker: Ranker
    accuracy: Accuracy
    extras: State


class FoldResult(NamedTuple):
    dataset: RankingDataset
    baselines: dict[str, Array]  # whether each baseline's first answer was correct, if run

    @classmethod
    def concatenate(cls, parts: Sequence["FoldResult"]) -> "FoldResult":
        measured = [part.baselines for part in parts if part.baselines]
        hits = {name: np.hstack([found[name] for found in measured]) for name in measured[0]}
        return cls(RankingDataset.concatenate([part.dataset for part in parts]), hits)


def presets_path(family: str) -> Path:
    """Return the file that benchmarks/make_presets.py writes for "place" or "match"."""
    return Path(__file__).with_name(f"presets_{family}.npz")


@cache
def load_presets(family: str) -> dict[str, Ranker]:
    """Return the rankers that fine-tuning starts from, by task."""

    def build(state: State) -> dict[str, Ranker]:
        return {task: Ranker.from_state(ranker) for task, ranker in state.items()}

    return archive.read(presets_path(family), "presets", build)


def stratified_folds(rows: Array, groups: Array, n_folds: int) -> list[Array]:
    """Split `rows` into folds, spreading each group evenly across them.

    Holding out one fold then leaves most siblings of each held-out leaf in the taxonomy.
    """
    ordered = rows[np.argsort(groups[rows], kind="stable")]
    return [np.sort(ordered[fold::n_folds]) for fold in range(min(n_folds, len(rows)))]


def folds_from_pool(pool: Array, usable: Array, groups: Array, max_queries: int) -> list[Array]:
    """Split the first usable rows of `pool` into folds of at most 1 / N_FOLDS of the pool."""
    rows = pool[usable[pool]][:max_queries]
    return stratified_folds(rows, groups, -(-N_FOLDS * len(rows) // max(len(pool), 1)))


def n_baseline_folds(sizes: Sequence[int]) -> int:
    """Return how many of the first folds to run the baselines on. A sample is precise enough."""
    return int(np.searchsorted(np.cumsum(sizes), _BASELINE_QUERIES)) + 1


def map_folds(
    work: Callable[[Fold], Result],
    folds: Sequence[Fold],
    corpus: Corpus,
    threads: int,
    on_fold: Callable[[], None],
) -> list[Result]:
    """Run `work` on each fold. Each builds an index, so large corpora get fewer threads."""
    results = []

    def collect(_: Fold, result: Result) -> None:
        results.append(result)
        on_fold()

    parallel_map(
        work, folds, min(threads, 1 + _MAX_INDEXED_ENTRIES // len(corpus.entries)), collect
    )
    return results


def build_dataset(
    featurizer: Featurizer, queries: Entries, answers: SparseScores, names: Sequence[str]
) -> tuple[RankingDataset, Array]:
    """Return the features called `names` of the queries' candidates, and those candidates."""
    features, tables = [], []
    for span in batch_slices(len(queries), BATCH_SIZE):
        batch = featurizer.transform(queries.take(span))
        features.append(batch.matrix(names))
        tables.append(batch.candidates)
    candidates = np.concatenate(tables)
    correct = answers.contains(candidates)
    return RankingDataset(np.concatenate(features), candidates >= 0, correct), candidates


def fit_ranker(
    preset: Ranker,
    dataset: RankingDataset,
    rng: np.random.Generator,
    threads: int,
    epochs: int = _EPOCHS,
    all_candidates: bool = False,
) -> tuple[Ranker, Array]:
    """Return a calibrated ensemble, and each query's logits from the member that never saw it.

    With too few queries, it returns `preset` itself and its logits. `all_candidates` is slower,
    but calibrates better on noisy labels, where the improbable candidates matter.
    """
    if len(dataset.correct) < MIN_QUERIES:
        return preset, preset.logits(dataset.features, dataset.present)
    splits = rng.permutation(len(dataset.correct)) % _N_MEMBERS
    orders = [
        np.hstack([rng.permutation(np.flatnonzero(splits != split)) for _ in range(epochs)])
        for split in range(_N_MEMBERS)
    ]
    members, logits = [], np.empty(dataset.correct.shape)

    hardest = dataset if all_candidates else _hardest_candidates(preset, dataset)

    def work(split: int) -> Ranker:
        return preset.fine_tune(hardest, orders[split], _LEARNING_RATE, _ANCHOR / len(splits))

    def collect(split: int, member: Ranker) -> None:
        members.append(member)
        unseen = dataset.take(splits == split)
        logits[splits == split] = member.logits(unseen.features, unseen.present)

    parallel_map(work, range(_N_MEMBERS), threads, collect)
    inverse_temperature, shift = temperature_scaling(logits, dataset.correct)
    ranker = Ranker.average(members).calibrated(inverse_temperature, shift)
    return ranker, logits * inverse_temperature - shift


def _hardest_candidates(ranker: Ranker, dataset: RankingDataset) -> RankingDataset:
    """Keep each query's correct candidates, and the wrong ones that `ranker` scores highest."""
    logits = np.where(dataset.correct, np.inf, ranker.logits(dataset.features, dataset.present))
    columns = np.argsort(-logits, axis=1, kind="stable")[:, :_N_TRAINED_CANDIDATES]
    return RankingDataset(*(part[np.arange(len(columns))[:, None], columns] for part in dataset))
