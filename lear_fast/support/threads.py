"""Threads for work that releases the GIL. Blocks never depend on the number of threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from .checks import check_int

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """By default the CPUs that this process may use, by its affinity and its container's quota."""
    if threads is not None:
        return check_int("threads", threads, 1, MAX_THREADS)
    from joblib import cpu_count

    return int(cpu_count())


def spans(total: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def in_order(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    collect: Callable[[Item, Result], object] = lambda item, result: None,
) -> None:
    """Run `work` on threads and `collect` here, in the items' order. No thread outlives the call.

    Few results wait at a time. Keep each item short: Ctrl-C waits for those under way.
    """
    if threads == 1:
        for item in items:
            collect(item, work(item))
        return
    pending: deque[tuple[Item, Future[Result]]] = deque()

    def drain(leave: int) -> None:
        while len(pending) > leave:
            item, future = pending.popleft()
            collect(item, future.result())

    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append((item, pool.submit(work, item)))
            drain(2 * threads)
        drain(0)
    finally:
        pool.shutdown(cancel_futures=True)


class _SerialBlas:
    """BLAS's thread limit is global to the process, so overlapping callers share one."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
        from threadpoolctl import threadpool_limits

        with self._lock:
            if self._users == 0:
                self._limit = threadpool_limits(1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._limit.restore_original_limits()


serial_blas = _SerialBlas()
os.register_at_fork(after_in_child=serial_blas.reset)
