"""Finds the compiled modules, and chooses the kernels."""

import os
from pathlib import Path

from .fingerprint import fingerprint

_REMEDY = "run `pip install .` in the project's root"

try:
    import lear_fast._core as core  # `from . import` would blame a circular import
except ImportError as error:
    raise ImportError(f"lear_fast's native core is not built ({error}): {_REMEDY}") from error

_root = Path(__file__).parents[2]
if (_root / "csrc" / "trainer.h").exists() and fingerprint(_root) != core.FINGERPRINT:
    raise ImportError(f"{core.__file__} was built from other sources than these: {_REMEDY}")

__all__ = ["chosen_kernels", "core"]


def chosen_kernels() -> str:
    """The fastest kernels that this processor runs, unless LEAR_FAST_KERNELS names others."""
    available = core.kernels()
    name = os.environ.get("LEAR_FAST_KERNELS") or available[0]
    if name not in available:
        raise ValueError(f"LEAR_FAST_KERNELS is {name!r}: this processor runs {available}")
    return name
