"""Time and peak memory. Each case runs in a process of its own, so none inherits another's heap."""

import math
import multiprocessing
import pkgutil
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from lear_fast.support.native import chosen_kernels
from lear_fast.support.threads import thread_count

CPUS = thread_count(None)
MB = 1e6
_FOLDER = Path(__file__).resolve().parent
_PROCESS = Path("/proc/self")  # only Linux has it; elsewhere memory goes unmeasured


class Cost(NamedTuple):
    seconds: float
    peak: float = math.nan  # resident bytes of the whole process, during the first call

    def scaled(self, factor: float) -> "Cost":
        return self._replace(seconds=self.seconds * factor)


def timed(
    call: Callable[..., Any],
    prepare: Callable[[], tuple[Any, ...]] = tuple,
    *,
    repeats: int = 5,
    patience: float = 3,
) -> tuple[Cost, Any]:
    """The best time of call(*prepare()), and its result. Repeats end after `patience` seconds."""
    times: list[float] = []
    peaks = []
    while len(times) < repeats and sum(times) < patience:
        result = arguments = None  # the last repeat's
        arguments = prepare()
        _reset_peak()
        started = time.perf_counter()
        result = call(*arguments)
        times.append(time.perf_counter() - started)
        peaks.append(_peak())
    return Cost(min(times), peaks[0]), result


def limit(ratio: float) -> float | None:
    """Return a regression limit against BLAS, or None on machines where it is not known to hold.

    The limits were set on two x86 cores. BLAS gains more than our kernels do from many cores, and
    from matrix units such as Apple's.
    """
    return ratio if CPUS <= 4 and chosen_kernels().startswith("avx") else None


def best_threads(probe: Callable[[int], object]) -> int:
    """One thread or all, whichever runs `probe` faster: small products lose by more threads."""

    def seconds(threads: int) -> float:
        with threadpool_limits(threads):
            return timed(lambda: probe(threads), repeats=3)[0].seconds

    return min({1, CPUS}, key=seconds)


def isolated(case: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Call a module's function in a fresh process, where BLAS has all the CPUs."""
    # pytest's own name for a test module cannot be imported.
    module = Path(case.__code__.co_filename).resolve().relative_to(_FOLDER).with_suffix("")
    name = f"{'.'.join(module.parts)}:{case.__name__}"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call, name, args, options).result()


def _call(name: str, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    sys.path.insert(0, str(_FOLDER))
    case = pkgutil.resolve_name(name)
    with threadpool_limits(CPUS):
        return case(*args, **options)


def _reset_peak() -> None:
    if _PROCESS.exists():
        (_PROCESS / "clear_refs").write_text("5")


def _peak() -> float:
    if not _PROCESS.exists():
        return math.nan
    return 1024 * float(re.findall(r"VmHWM:\s*(\d+)", (_PROCESS / "status").read_text())[0])
