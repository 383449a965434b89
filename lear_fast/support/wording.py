"""The wording of what we say back."""

import warnings
from collections.abc import Iterable
from itertools import islice


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def printable(text: object) -> str:
    """Users' text with control characters spelled out, so that a terminal cannot obey them."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def quoted(value: object, width: int = 60) -> str:
    text = repr(value)
    return text if len(text) <= width else text[: width - 3] + "..."


def preview(values: Iterable[object], count: int = 5) -> str:
    shown = [quoted(value) for value in islice(values, count + 1)]
    return ", ".join(shown[:count] + ["..."] * (len(shown) > count))
