"""The flags that choose what turns texts into vectors."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ..encoders.encoder import DEFAULT


def declare(parser: ArgumentParser, *, default: str | None = DEFAULT) -> None:
    """`default` is only for the help: a flag that was not given stays None."""
    group = parser.add_argument_group("encoding texts")
    kinds = "a sentence-transformers model's name or folder, or a file of word vectors"
    group.add_argument(
        "--encoder", metavar="MODEL", help=kinds + (f" (default: {default})" if default else "")
    )
    group.add_argument(
        "--encoder-prefix", metavar="TEXT", help="put before each text, as e5 needs 'query: '"
    )


def options(args: Namespace) -> dict[str, Any]:
    """Those that were given, as `encode` and `Placer` take them."""
    given = {"encoder": args.encoder, "prefix": args.encoder_prefix}
    return {name: value for name, value in given.items() if value is not None}
