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
    """All but the file itself. A flag that the command has already, as --format, is declared as
    --taxonomy-format; --encoding, --columns and --language then hold for the taxonomy too."""
    group = parser.add_argument_group("reading the taxonomy")
    for name, settings in _FLAGS.items():
        if f"--{name}" not in parser._option_string_actions:
            group.add_argument(f"--{name}", **settings)
        elif name in ("format", "member"):
            group.add_argument(f"--taxonomy-{name}", **settings)


def read(args: Namespace, path: PathLike) -> Taxonomy:
    flags = {name: f"taxonomy-{name}" for name in _FLAGS if hasattr(args, f"taxonomy_{name}")}
    options = {name: getattr(args, flags.get(name, name).replace("-", "_")) for name in _FLAGS}
    with in_flags(**flags):
        return Taxonomy.load(path, **options | {"columns": columns(options["columns"])})


def columns(text: str | None) -> Any:
    """ "a,b" is a list, and "id=a,levels=b,c" a dict of lists. Digits count columns from 0."""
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
