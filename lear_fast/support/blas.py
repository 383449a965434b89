"""BLAS on one thread, which is what makes its results the same on any number of ours."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from .limits import check_address_space


class _Hold(threading.local):
    """This thread's calls under way, and the limits of its own that it found."""

    def __init__(self) -> None:
        self.calls = 0
        self.limits: dict[Any, int] = {}


_here = _Hold()
_lock = threading.Lock()
_holders = 0  # threads
_shared_limits: dict[Any, int] = {}  # those of the whole process, as the first holder found them


@contextmanager
def serial_blas() -> Iterator[None]:
    """Holds for this thread, and for the workers that `parallel_map` starts from it."""
    if not _here.calls:
        _acquire(_libraries())
    _here.calls += 1
    try:
        yield
    finally:
        _here.calls -= 1
        if not _here.calls:
            _release()


def is_serial() -> bool:
    return _here.calls > 0


def _acquire(libraries: list[Any]) -> None:
    global _holders
    with _lock:
        for library in libraries:
            if _is_per_thread(library):
                _here.limits[library] = library.num_threads
            elif not _holders:
                _shared_limits[library] = library.num_threads
        _set(dict.fromkeys(libraries, 1))
        _holders += 1


def _release() -> None:
    global _holders
    with _lock:
        _holders -= 1
        _set(_here.limits if _holders else _here.limits | _shared_limits)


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
        # threadpoolctl lets one thread own OpenBLAS's limit, and ignores the others in silence.
        disown = getattr(library, "clear_controlling_thread", lambda force: None)
        disown(force=True)
        library.set_num_threads(threads)
        disown(force=True)


def _forget_other_threads() -> None:
    """Only the thread that forked exists in the child."""
    global _lock, _holders
    if _holders and not is_serial():
        for library, threads in _shared_limits.items():
            library.set_num_threads(threads)
    _lock, _holders = threading.Lock(), int(is_serial())


os.register_at_fork(after_in_child=_forget_other_threads)
