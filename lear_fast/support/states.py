"""What is stored of an object: spelled-out keys and a version, apart from its class's fields.

A state holds JSON values, arrays and further states. docs/saving.md lists each one's keys.
"""

from typing import Any, TypeAlias, TypeVar

State: TypeAlias = dict[str, Any]
Stored = TypeVar("Stored")


class NewerVersionError(ValueError):
    pass


def check_version(state: State, what: str, newest: int) -> int:
    """The state's version, which is one that this release reads."""
    version: int = state["version"]
    if version > newest:
        raise NewerVersionError(
            f"the {what}'s version is {version} and this release reads up to {newest}: "
            "upgrade lear_fast"
        )
    return version


def restore(kind: type[Stored], state: State) -> Stored:
    """An object from its state, as pickle would make it."""
    restored: Any = kind.__new__(kind)
    restored.__setstate__(state)
    return restored  # type: ignore[no-any-return]
