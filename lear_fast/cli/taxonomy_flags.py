"""The flags for reading a taxonomy, which several commands share."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ..io.files import PathLike
from ..io.taxonomy import FORMATS
from ..lexicon.taxonomy import Taxonomy
from .messages import in_flags

_FLAGS: dict[str, dict[str, Any]] = {
    "format": {"choices": FORMATS, "help": "by default, by the content"},
    "encoding": {"metavar": "NAME", "help": "by default UTF-8"},
    "member": {"help": "the file within a zip"},
    "sheet": {"help": "of a workbook, by name or by number from 0"},
    "columns": {"help": "child,parent; three or more levels; or id=Nr,parent=Above,label=Text"},
    "language": {"default": "en", "help": "of the labels (default: en)"},
}


def declare(parser: ArgumentParser) -> None:
    """Add the flags to a command.

    If it already has --format or --member, ours get the prefix --taxonomy-. If it already has
    --encoding, --columns or --language, those apply to the taxonomy too.
    """
    group = parser.add_argument_group("reading the taxonomy")
    for name, settings in _FLAGS.items():
        if f"--{name}" not in parser._option_string_actions:
            group.add_argument(f"--{name}", **settings)
        elif name in ("format", "member"):
            group.add_argument(f"--taxonomy-{name}", **settings)


def options(args: Namespace) -> dict[str, Any]:
    """Return the keyword arguments for `Taxonomy.load`."""
    given = vars(args)
    found = {name: given.get(f"taxonomy_{name}", given.get(name)) for name in _FLAGS}
    return found | {"columns": columns(found["columns"])}


def read(args: Namespace, path: PathLike) -> Taxonomy:
    """Load a taxonomy as the flags say. Errors name flags, not keyword arguments."""
    flags = {name: f"taxonomy-{name}" for name in _FLAGS if hasattr(args, f"taxonomy_{name}")}
    with in_flags(**flags):
        return Taxonomy.load(path, **options(args))


def columns(text: str | None) -> Any:
    """Parse --columns: "a,b" is a list, and "id=a,levels=b,c" a dict. Digits are column numbers."""
    if text is None or text == "all":
        return text
    roles: dict[str, list[str | int]] = {}
    role = ""
    for part in text.split(","):
        if "=" in part and (role or not roles):
            role, _, part = part.partition("=")
        part = part.strip()
        roles.setdefault(role.strip(), []).append(int(part) if part.isdecimal() else part)
    return roles.get("", roles)
