"""Limits BLAS to one thread, so that results do not depend on the `threads` option."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from .limits import check_address_space


class _ThreadState(threading.local):
    """One thread's nesting depth of `serial_blas`, and the per-thread limits to restore."""

    def __init__(self) -> None:
        self.calls = 0
        self.limits: dict[Any, int] = {}


_local = _ThreadState()
_lock = threading.Lock()
_holders = 0  # the number of threads inside `serial_blas`
_shared_limits: dict[Any, int] = {}  # process-wide limits, restored when the last holder leaves


@contextmanager
def serial_blas() -> Iterator[None]:
    """Run BLAS on one thread, here and in the workers that `parallel_map` starts from here."""
    if not _local.calls:
        _acquire(_libraries())
    _local.calls += 1
    try:
        yield
    finally:
        _local.calls -= 1
        if not _local.calls:
            _release()


def is_serial() -> bool:
    return _local.calls > 0


def _acquire(libraries: list[Any]) -> None:
    global _holders
    with _lock:
        for library in libraries:
            if _is_per_thread(library):
                _local.limits[library] = library.num_threads
            elif not _holders:
                _shared_limits[library] = library.num_threads
        _set(dict.fromkeys(libraries, 1))
        _holders += 1


def _release() -> None:
    global _holders
    with _lock:
        _holders -= 1
        _set(_local.limits if _holders else _local.limits | _shared_limits)


@cache
def _libraries() -> list[Any]:
    check_address_space()
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _is_per_thread(library: Any) -> bool:
    return library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp"


def _set(limits: dict[Any, int]) -> None:
    for library, threads in limits.items():
        # threadpoolctl lets one thread own OpenBLAS's limit, and silently ignores the others.
        disown = getattr(library, "clear_controlling_thread", lambda force: None)
        disown(force=True)
        library.set_num_threads(threads)
        disown(force=True)


def _forget_other_threads() -> None:
    """Reset the state after a fork, since only the forking thread exists in the child."""
    global _lock, _holders
    if _holders and not is_serial():
        for library, threads in _shared_limits.items():
            library.set_num_threads(threads)
    _lock, _holders = threading.Lock(), int(is_serial())


os.register_at_fork(after_in_child=_forget_other_threads)
