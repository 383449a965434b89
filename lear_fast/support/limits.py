"""What this process may use: memory, address space and CPUs."""

import math
import os
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_SYSTEM = Path("/")
_BLAS_SPACE = 150e6  # bytes of address space needed to load SciPy's BLAS
_THREAD_SPACE = 150e6  # bytes for a thread's stack, allocator arena and BLAS buffers


def memory() -> int:
    """Return the usable memory in bytes, given the limits on the process and its cgroups."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), _address_limit()]
    for folder in _cgroups("memory"):
        limits += _numbers(folder / "memory.max") + _numbers(folder / "memory.limit_in_bytes")
    return int(min(limits))


def cpus() -> int:
    """Count the usable CPUs, given the affinity, cgroup quotas and the free address space."""
    affinity = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    limits = [len(affinity) or os.cpu_count() or 1, _free_address_space() / (2 * _THREAD_SPACE)]
    # Honour joblib's setting, as scikit-learn does. joblib itself is too slow to import here.
    if (setting := os.environ.get("LOKY_MAX_CPU_COUNT", "")).isdecimal():
        limits.append(int(setting))
    for folder in _cgroups("cpu"):
        share = _numbers(folder / "cpu.max") or [
            *_numbers(folder / "cpu.cfs_quota_us"),
            *_numbers(folder / "cpu.cfs_period_us"),
        ]
        if len(share) == 2:
            limits.append(math.ceil(share[0] / share[1]))
    return max(int(min(limits)), 1)


def check_address_space() -> None:
    """Raise MemoryError if BLAS would not fit: OpenBLAS hangs or exits when allocation fails."""
    needed = _THREAD_SPACE + _BLAS_SPACE * ("scipy.linalg" not in sys.modules)
    if (short := needed - _free_address_space()) > 0:
        raise MemoryError(f"the address space is {short / 1e6:,.0f} MB short: raise `ulimit -v`")


def _address_limit() -> float:
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return math.inf if limit == resource.RLIM_INFINITY else limit


def _free_address_space() -> float:
    pages = _numbers(_SYSTEM / "proc/self/statm")[:1]
    return _address_limit() - sum(pages) * os.sysconf("SC_PAGE_SIZE")


def _cgroups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's cgroup and its ancestors, for cgroups v1 and v2."""
    for line in _text(_SYSTEM / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            root = _SYSTEM / "sys/fs/cgroup" / (controller if controllers else "")
            own = PurePosixPath(path.lstrip("/"))
            yield from (root / folder for folder in (own, *own.parents))


def _numbers(path: Path) -> list[int]:
    """Read the non-negative integers in a file. "max" and -1, meaning no limit, are skipped."""
    return [int(word) for word in _text(path).split() if word.isdecimal()]


def _text(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes())
    return ""
