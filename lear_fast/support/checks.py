"""Validation of arguments."""

import importlib
import inspect
import math
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import wraps
from numbers import Integral, Real
from types import ModuleType
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class UnknownNameError(ValueError, TypeError):
    """An unknown name. It is also a TypeError, which Python raises for an unknown keyword."""


def check_int(name: str, value: Any, low: int, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} is {value!r}: give a whole number {_between(low, high)}")
    return int(value)


def check_float(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            if low <= (number := float(value)) <= high:
                return number
    raise ValueError(f"{name} is {value!r}: give a number {_between(low, high)}")


def check_choice(name: str, value: Any, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} is {value!r}: choose from {', '.join(options)}")
    return value


def check_names(what: str, names: Iterable[Any], options: Collection[str]) -> None:
    for name in names:
        if name not in options:
            close = get_close_matches(str(name), options, 1)
            hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(options)}"
            raise UnknownNameError(f"there is no {what} {name!r}: {hint}")


def suggest_keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a function so that the error for a misspelt keyword suggests the closest one."""
    names = [name for name in inspect.signature(function).parameters if name != "self"]

    @wraps(function)
    def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        check_names("option", options, names)
        return function(*arguments, **options)

    return checked


def import_extra(module: str, name: str) -> ModuleType:
    """Import an optional dependency. If it is missing, the error says to install extra `name`."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {module.partition('.')[0]}: install it, or run "
            f'`pip install ".[{name}]"` in lear_fast\'s folder'
        ) from error


def _between(low: float, high: float) -> str:
    return f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
