"""Prints errors and warnings as single lines on stderr, with options spelled as flags.

Library messages name an option as `word_column=` or `encoding='cp1252'`. Here that becomes
`--word-column` or `--encoding cp1252`, if the running command has the flag. Quoted text and the
user's own arguments are never rewritten.
"""

import ast
import re
import shlex
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from ..io.files import FileError
from ..support.messages import printable

# Text in quotes, which `quoted` may have truncated with "...".
_QUOTED = r"""(?<![\w=])(?P<mark>['"])(?:\\.|[^\\])*?(?:(?P=mark)|\.\.\.(?=[,:; ]|$))"""
# A tuple, list or dict of names and numbers, as Python prints it.
_COLLECTION = r"""[(\[{](?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[\d,: ])+[)\]}]"""
# An option's name and `=`, with an optional value.
_OPTION = (
    r"""(?<=[ (])(?P<name>\w+)="""
    rf"""(?:['"](?P<text>[^'" ]+)['"]|(?P<number>\d+)|(?P<collection>{_COLLECTION})|True)?"""
)

_command: ContextVar[tuple[Collection[str], list[str]]] = ContextVar("command", default=((), []))


class CommandError(Exception):
    """A user's mistake, with its message ready to print."""


def say(kind: str, message: str) -> None:
    if sys.stderr is not None:  # print(file=None) would write to stdout
        with suppress(OSError):
            print(f"lear-fast: {kind}: {printable(message)}", file=sys.stderr)


def set_command(flags: Collection[str], arguments: Iterable[str]) -> None:
    """Record the running command's flags, and the arguments that must not be rewritten."""
    typed = {part for text in arguments for part in (text, *text.split("/")) if "=" in part}
    _command.set((flags, sorted(map(printable, typed), key=len, reverse=True)))


def as_flags(message: str, **flags: str) -> str:
    """Rewrite the options in a message as flags. `flags` maps options to other flag names."""
    known, typed = _command.get()

    def flag(found: re.Match[str]) -> str:
        name = found["name"] or ""
        name = "--" + flags.get(name, name.replace("_", "-"))
        value = found["text"] or found["number"] or _as_argument(found["collection"] or "")
        return f"{name} {value}".rstrip() if name in known else found[0]

    return re.sub("|".join([*map(re.escape, typed), _QUOTED, _OPTION]), flag, message)


def _as_argument(collection: str) -> str:
    """Spell a tuple, list or dict as a flag's value: a,b or id=a,label=b, quoted for the shell."""
    try:
        value = ast.literal_eval(collection)
    except (SyntaxError, ValueError):
        return collection
    if isinstance(value, dict):
        value = [f"{role}={column}" for role, column in value.items()]
    return shlex.quote(",".join(map(str, value))) if isinstance(value, list | tuple) else collection


@contextmanager
def in_flags(**flags: str) -> Iterator[None]:
    """Print warnings and turn user errors into CommandError, both through `as_flags`."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda text, *_, **__: say("warning", as_flags(str(text), **flags))
        try:
            yield
        except MemoryError as error:
            remedy = str(error) if "ulimit" in str(error) else "give less input, or more memory"
            raise CommandError(f"out of memory: {remedy}") from None
        except FileError as error:
            path, problem, line = error.args
            raise CommandError(str(FileError(path, as_flags(problem, **flags), line))) from error
        except (ValueError, KeyError, OSError, ImportError) as error:
            # A KeyError would put its message in quotes.
            text = error.args[0] if isinstance(error, KeyError) and error.args else error
            message = as_flags(getattr(error, "strerror", None) or str(text), **flags)
            filename = getattr(error, "filename", None)
            raise CommandError(f"{filename}: {message}" if filename else message) from error
