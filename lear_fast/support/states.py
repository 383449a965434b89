"""The stored form of an object: a versioned dict that is independent of its class's attributes.

A state holds JSON values, arrays and further states. The manual lists each one's keys.
"""

from typing import Any, TypeAlias, TypeVar

State: TypeAlias = dict[str, Any]
Stored = TypeVar("Stored")


class NewerVersionError(ValueError):
    pass


def check_version(state: State, what: str, newest: int) -> int:
    """Return the state's version, or raise NewerVersionError if this release cannot read it."""
    version: int = state["version"]
    if version > newest:
        raise NewerVersionError(
            f"the {what}'s version is {version} and this release reads up to {newest}: "
            "upgrade lear_fast"
        )
    return version


def restore(kind: type[Stored], state: State) -> Stored:
    """Create an object from its state without calling `__init__`, as pickle does."""
    restored: Any = kind.__new__(kind)
    restored.__setstate__(state)
    return restored  # type: ignore[no-any-return]
