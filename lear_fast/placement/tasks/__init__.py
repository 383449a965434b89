"""The tasks of a Placer. Each module has its task's training questions and its prediction."""

from itertools import count

import numpy as np

from ...support.progress import stage
from ...support.threads import serial_blas
from ..corpus import Corpus
from ..model import Model, Runtime
from ..report import Accuracy
from ..training import FittedTask, load_presets
from . import holdout, joint, match, place


def fit_model(corpus: Corpus, seed: int, runtime: Runtime) -> Model:
    """Fit a ranker for each task."""
    rngs = [np.random.default_rng([seed, number]) for number in range(3)]
    by_name = holdout.sample_holdout(corpus, "place", rngs[0])
    defined = holdout.sample_holdout(corpus, "place_defined", rngs[1])
    names = match.sample_holdout(corpus, rngs[2])
    n_folds, done, threads = len(by_name) + len(defined) + len(names), count(1), runtime.threads
    presets = load_presets("place")

    def on_fold() -> None:
        advance(next(done))

    with serial_blas(), stage(runtime.progress, "learning", n_folds) as advance:
        tasks = {task: FittedTask(presets[task], Accuracy(), {}) for task in joint.STAGES}
        for task, folds, rng in (("place", by_name, rngs[0]), ("place_defined", defined, rngs[1])):
            tasks |= place.fit(corpus, task, presets, folds, rng, threads, on_fold)
        tasks["match"] = match.fit(corpus, names, rngs[2], threads, on_fold)
    return Model(corpus, tasks, runtime.encoder)
