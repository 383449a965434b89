"""Threads for work that releases the GIL. Blocks never depend on the number of threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import nullcontext
from functools import cached_property
from queue import SimpleQueue
from typing import Any, TypeVar

from . import limits
from .blas import is_serial, serial_blas
from .checks import check_int

__all__ = [
    "MAX_THREADS",
    "batch_slices",
    "locked_cached_property",
    "parallel_map",
    "serial_blas",
    "thread_count",
]

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """Validate a `threads` option. None means all the CPUs that this process may use."""
    return limits.cpus() if threads is None else check_int("threads", threads, 1, MAX_THREADS)


def batch_slices(total: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def parallel_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    collect: Callable[[Item, Result], object] = lambda item, result: None,
) -> None:
    """Run `work` on worker threads, and `collect` on this thread in the order of the items.

    No thread outlives the call, and at most two results per thread are pending. Keep each item
    short, because Ctrl-C waits for the running ones.
    """
    jobs: SimpleQueue[tuple[Item, Future[Result]] | None] = SimpleQueue()
    pending: deque[tuple[Item, Future[Result]]] = deque()
    workers: list[threading.Thread] = []
    blas = serial_blas if is_serial() else nullcontext

    def serve() -> None:
        with blas():
            for item, future in iter(jobs.get, None):
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(work(item))
                    except BaseException as error:
                        future.set_exception(error)

    def drain(leave: int) -> None:
        while len(pending) > leave:
            item, future = pending.popleft()
            collect(item, future.result())

    try:
        for item in items:
            if threads > max(len(workers), 1):
                workers.append(threading.Thread(target=serve))
                try:
                    workers[-1].start()
                except RuntimeError:  # the system cannot start another thread
                    workers.pop()
                    threads = len(workers)
            if workers:
                pending.append((item, Future()))
                jobs.put(pending[-1])
                drain(2 * threads)
            else:
                collect(item, work(item))
        drain(0)
    finally:
        for _, future in pending:
            future.cancel()
        for _ in workers:
            jobs.put(None)
        for worker in filter(threading.Thread.is_alive, workers):
            worker.join()


class locked_cached_property(cached_property[Result]):
    """A cached property computed once across threads. The standard one lost its lock in 3.12."""

    def __init__(self, build: Callable[[Any], Result]) -> None:
        super().__init__(build)
        self._renew_lock()
        os.register_at_fork(after_in_child=self._renew_lock)

    def _renew_lock(self) -> None:
        self.lock = threading.RLock()

    def __get__(self, instance: Any, owner: Any = None) -> Result:  # type: ignore[override]
        with self.lock:
            built: Result = super().__get__(instance, owner)
        return built
