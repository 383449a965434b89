"""Estimates of the memory and time that a window needs, made before the work starts."""

from ..numerics.weights import OverlapSolver
from ..support.limits import cpus, memory
from ..support.progress import warn_if_slow
from .alignment import WIDE

MAX_WINDOW = 20_000
_RATE = 6e10  # float32 operations a second on one thread; the counts below are in those terms


def check_size(count: int, k: int, dim: int, threads: int) -> None:
    """Raise ValueError if a window of `count` points exceeds the limit or the memory."""
    needed = 8 * (2 * count**2 + 2 * count * k + 4 * count * dim + 4 * threads * k * (k + dim))
    if count > MAX_WINDOW or needed > memory():
        raise ValueError(
            f"a window of {count:,} points needs {needed / 1e9:,.1f} GB of memory; there are "
            f"{memory() / 1e9:,.1f} GB, and the limit is {MAX_WINDOW:,} points: "
            "fit on a few thousand, and transform the rest"
        )


def fit_seconds(
    count: int, k: int, dim: int, components: int, modified: bool, blocks: int
) -> float:
    """Estimate the seconds on one thread of a fit that factorises `blocks` neighbourhoods."""
    least = min(k, dim)
    if not modified:
        block = 50 * k**2
    elif components < least or k <= dim:
        block = 10 * k * dim * least + 40 * least**3
    else:
        block = (2 * k * dim**2 + k**2 * dim) * (1 if min(dim, k - dim) >= WIDE else 3)
    return (
        count * transform_seconds(count, k, dim, False) + (blocks * block + 10 * count**3) / _RATE
    )


def transform_seconds(count: int, k: int, dim: int, multiple: bool) -> float:
    """Estimate the seconds that transforming one point takes on one thread."""
    least = min(k, dim)
    if not multiple and OverlapSolver.is_faster(count, k, dim):
        return (60 * k + 6 * count) * dim / _RATE
    return (2 * count * dim + 4 * k * dim * least + 4 * least**3) / _RATE


def announce(seconds: float, threads: int, dim: int) -> None:
    """Warn if work estimated at `seconds` on one thread will take long."""
    warn_if_slow(
        seconds / min(threads, cpus()),
        f"embedding these vectors of {dim:,} dimensions on their manifold",
        'refine with method="whiten" takes seconds',
    )
