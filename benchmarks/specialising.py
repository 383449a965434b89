"""Timing `lf.specialise` and its training loop."""

import time
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple
from unittest.mock import patch

import inputs
from measuring import Cost, timed

import lear_fast as lf
from lear_fast.lear import training


class Run(NamedTuple):
    call: Cost
    training: Cost  # from making the trainer to the end of the last epoch
    in_rounds: float  # the seconds of that in which threads work: no shuffling, no Python
    pairs: int  # in all epochs, as are the batches
    batches: int
    round_size: int
    shape: tuple[int, int]
    report: Any
    checksum: int

    def floor(self, rate: float) -> float:
        """Seconds for 2 x batch x (2 x batch) x dim operations a batch."""
        return float(self.pairs * 4 * self.report.options["batch_size"] * self.shape[1] / rate)


class _Clock:
    """A proxy for the native trainer that records its running time."""

    _make_trainer = staticmethod(training.make_trainer)

    def make_trainer(self, *args: Any) -> "_Clock":
        self.started, self.in_rounds = time.perf_counter(), 0.0
        self.trainer = self._make_trainer(*args)
        return self

    def run(self, rounds: int) -> int:
        before = time.perf_counter()
        done = self.trainer.run(rounds)
        self.ended = time.perf_counter()
        self.in_rounds += self.ended - before
        return done

    def __getattr__(self, name: str) -> Any:
        return getattr(self.trainer, name)


def specialise(
    problem: Callable[[], tuple[lf.Vectors, lf.Constraints]] = inputs.problem,
    *,
    repeats: int = 5,
    patience: float = 3,
    **options: Any,
) -> Run:
    vectors, constraints = problem()
    words, matrix = vectors.words, vectors.matrix
    del vectors  # each repeat gets new Vectors, with nothing cached by the last
    lf.specialise(*inputs.synthetic(100, 100, 8), progress=False)
    calls: list[tuple[float, float, float, int, int]] = []

    def call(vectors: lf.Vectors) -> lf.Vectors:
        clock, started = _Clock(), time.perf_counter()
        with patch.object(training, "make_trainer", clock.make_trainer):
            space = lf.specialise(vectors, constraints, progress=False, **options)
        times = (time.perf_counter() - started, clock.ended - clock.started, clock.in_rounds)
        calls.append((*times, clock.batches, clock.round_size))
        return space

    cost, space = timed(
        call, lambda: (lf.Vectors(words, matrix),), repeats=repeats, patience=patience
    )
    _, seconds, in_rounds, batches, round_size = min(calls)
    epochs = len(space.report.loss)
    return Run(
        call=cost,
        training=Cost(seconds, cost.peak),
        in_rounds=in_rounds,
        pairs=epochs * sum(counts.trained for counts in space.report.pairs.values()),
        batches=epochs * batches,
        round_size=round_size,
        shape=matrix.shape,
        report=space.report,
        checksum=zlib.crc32(space.matrix),
    )
