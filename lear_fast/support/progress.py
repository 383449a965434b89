"""Progress goes to a bar on stderr, or to the caller's function."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol, TypeAlias

from tqdm import tqdm

from .messages import warn

_SLOW = 60  # seconds


class Progress(NamedTuple):
    stage: str
    done: int
    total: int
    loss: float | None = None


# None shows a bar if stderr is a terminal.
ProgressArg: TypeAlias = bool | Callable[[Progress], object] | None


class Advance(Protocol):
    def __call__(self, done: int, loss: float | None = None) -> None: ...


class _Bar(tqdm):  # type: ignore[misc]
    monitor_interval = 0  # tqdm would leave a thread running
    _lock = threading.RLock()  # and create a lock shared between processes


# The thread that holds the lock at a fork does not exist in the child.
os.register_at_fork(after_in_child=lambda: _Bar.set_lock(threading.RLock()))


def check_progress(progress: ProgressArg) -> None:
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise ValueError(f"progress is {progress!r}: give True, False, None or a function")


def warn_if_slow(seconds: float, what: str, quicker: str) -> None:
    """Call this before the work: "`what` will take about 3 minutes: `quicker`"."""
    if seconds > _SLOW:
        count, unit = (seconds / 3600, "hour") if seconds > 7200 else (seconds / 60, "minute")
        plural = "s" * (round(count) > 1)
        warn(f"{what} will take about {round(count):,} {unit}{plural}: {quicker}")


@contextmanager
def stage(progress: ProgressArg, name: str, total: int) -> Iterator[Advance]:
    check_progress(progress)
    hidden = None if progress is None else progress is not True
    if sys.stderr is None or getattr(sys.stderr, "closed", False):
        hidden = True
    layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    with _Bar(desc=name, total=total, disable=hidden, bar_format=layout, miniters=1) as bar:

        def advance(done: int, loss: float | None = None) -> None:
            if callable(progress):
                progress(Progress(name, done, total, loss))
            if loss is not None:
                bar.set_postfix_str(f"loss {loss:.4f}", refresh=False)
            bar.update(done - bar.n)

        advance(0)
        yield advance
