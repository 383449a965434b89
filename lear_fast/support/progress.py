"""Progress reporting, to a bar on stderr or to a callback, and warnings about long jobs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple, Protocol, TypeAlias

from .messages import warn

_SLOW = 60  # seconds: a job that will take longer gets a warning
_TRIAL = 2  # seconds of work from which the total time is estimated


class Progress(NamedTuple):
    """The argument of a `progress` callback: `done` of `total` steps of `stage` are finished."""

    stage: str
    done: int
    total: int
    loss: float | None = None


# None shows a bar if stderr is a terminal.
ProgressArg: TypeAlias = bool | Callable[[Progress], object] | None


class Advance(Protocol):
    def __call__(self, done: int, loss: float | None = None) -> None: ...


def check_progress(progress: ProgressArg) -> None:
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise ValueError(f"progress is {progress!r}: give True, False, None or a function")


def warn_if_slow(seconds: float, job: str, advice: str) -> None:
    """Warn that "`job` will take about 3 minutes: `advice`", if it will take over a minute."""
    if seconds > _SLOW:
        count, unit = (seconds / 3600, "hour") if seconds > 7200 else (seconds / 60, "minute")
        plural = "s" if round(count) > 1 else ""
        warn(f"{job} will take about {round(count):,} {unit}{plural}: {advice}")


class _TimeEstimate:
    """Extrapolates a job's total time from its first seconds, and warns once if it is long."""

    def __init__(self, total: int, job: str, advice: str) -> None:
        self._total, self._job, self._advice = total, job, advice
        self._started, self._first_done, self._estimated = 0.0, 0, False

    def update(self, done: int) -> None:
        if not self._first_done:  # the first step includes one-off setup, so it is not timed
            self._started, self._first_done = time.monotonic(), done
        elif not self._estimated and self._first_done < done < self._total:
            elapsed = time.monotonic() - self._started
            if elapsed >= _TRIAL:
                self._estimated = True
                seconds = elapsed * self._total / (done - self._first_done)
                warn_if_slow(seconds, self._job, self._advice)


@contextmanager
def stage(
    progress: ProgressArg, name: str, total: int, *, job: str = "", advice: str = ""
) -> Iterator[Advance]:
    """Report one stage of `total` steps. Yields a function to call with the steps done so far.

    If `advice` is given, the stage is timed, and `warn_if_slow` is called early with the estimate.
    `job` describes the work in that warning, and defaults to `name`.
    """
    check_progress(progress)
    estimate = _TimeEstimate(total, job or name, advice)
    with ExitStack() as stack:
        bar = None
        if _shows_bar(progress):
            from .progress_bar import ProgressBar  # tqdm is slow to import

            bar = stack.enter_context(ProgressBar(name, total))

        def advance(done: int, loss: float | None = None) -> None:
            if callable(progress):
                progress(Progress(name, done, total, loss))
            if bar is not None:
                bar.show(done, loss)
            if advice:
                estimate.update(done)

        advance(0)
        yield advance


def _shows_bar(progress: ProgressArg) -> bool:
    if sys.stderr is None or getattr(sys.stderr, "closed", False):
        return False
    if progress is None:
        return hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
    return progress is True
