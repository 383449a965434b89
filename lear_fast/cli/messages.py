"""Errors and warnings as single lines on stderr, with flags where the library names options."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from ..support.wording import printable

_OPTIONS = "limit|member|encoding|columns|format|prefix|words|language|key|unseen|data_dir"
_MENTION = re.compile(rf"""(?<= )({_OPTIONS})=(?:['"]([\w-]+)['"]|(\d+))?""")


class CommandError(Exception):
    pass


def say(kind: str, message: str) -> None:
    print(f"lear-fast: {kind}: {printable(message)}", file=sys.stderr)


def as_flags(message: str, **flags: str) -> str:
    def flag(mention: re.Match[str]) -> str:
        name = flags.get(mention[1], mention[1].replace("_", "-"))
        return f"--{name} {mention[2] or mention[3] or ''}".rstrip()

    return _MENTION.sub(flag, message)


@contextmanager
def in_flags(**flags: str) -> Iterator[None]:
    """`flags` gives those that are not named as their options are."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda text, *_, **__: say("warning", as_flags(str(text), **flags))
        try:
            yield
        except MemoryError:
            raise CommandError("out of memory: read fewer words with --limit") from None
        except (ValueError, KeyError, OSError, ImportError) as error:
            message = getattr(error, "strerror", None) or str(error)
            if filename := getattr(error, "filename", None):
                message = f"{filename}: {message}"
            raise CommandError(as_flags(message, **flags)) from error
