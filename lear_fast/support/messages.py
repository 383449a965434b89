"""Helpers for warnings and error messages."""

import os
import sys
import warnings
from collections.abc import Iterable
from itertools import islice
from types import FrameType

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def warn(message: str) -> None:
    """Issue a warning that is attributed to the user's line that called into the package."""
    frame: FrameType | None = sys._getframe()
    depth = outermost = 0
    while frame:
        depth += 1
        if frame.f_code.co_filename.startswith(_PACKAGE):
            outermost = depth
        frame = frame.f_back
    warnings.warn(message, stacklevel=outermost + 1)


def printable(text: object) -> str:
    """Escape control characters, so that a terminal does not interpret them."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def quoted(value: object, width: int = 60) -> str:
    """Return the repr of a value, truncated to `width` characters."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 3] + "..."


def preview(values: Iterable[object], count: int = 5) -> str:
    """List the first `count` values, followed by "..." if there are more."""
    shown = [quoted(value) for value in islice(values, count + 1)]
    return ", ".join(shown if len(shown) <= count else [*shown[:count], "..."])
