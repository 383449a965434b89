"""The `lear-fast` command: argument parsing, printing and exit statuses."""

import argparse
import json
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pkgutil import iter_modules
from typing import NoReturn

from .. import __version__
from ..support.limits import check_address_space
from . import commands
from .messages import CommandError, in_flags, say, set_command


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say("error", f"{message} (see {self.prog} --help)")
        sys.exit(2)


def _parser(wanted: str = "") -> argparse.ArgumentParser:
    """Build the parser. If `wanted` is a command, only it is imported, for a fast start."""
    names = [name.replace("_", "-") for _, name, _ in iter_modules(commands.__path__)]
    # No abbreviations: a new flag could make one ambiguous, and break a script.
    about = "Improve word vectors, and place terms in a taxonomy."
    parser = _Parser("lear-fast", description=about, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in [wanted] if wanted in names else names:
        module = import_module("." + name.replace("-", "_"), commands.__name__)
        command = subparsers.add_parser(
            name,
            aliases=["specialize"] if name == "specialise" else [],
            help=module.__doc__,
            description=module.__doc__,
            allow_abbrev=False,
        )
        module.declare(command)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        command.set_defaults(run=module.run, command=command)
    return parser


def _arguments(argv: Sequence[str]) -> argparse.Namespace:
    args, rest = _parser(*argv[:1]).parse_known_args(argv)
    if rest:  # only the subcommand's own parser accepts a flag between positional arguments
        args = args.command.parse_intermixed_args(argv[1:])
    set_command(args.command._option_string_actions, argv)
    return args


@contextmanager
def _interrupt_on_signals() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP like Ctrl-C, so that a half-written file is removed."""

    def stop(number: int, frame: object) -> NoReturn:
        raise KeyboardInterrupt(number)

    numbers = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    try:
        for number in numbers:
            signal.signal(number, stop)
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    try:
        with _interrupt_on_signals(), in_flags():
            check_address_space()
            args = _arguments(argv)
            text, data, status = args.run(args)
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # there may be no stdout
        shown = json.dumps(data) if args.json else text
        print(shown.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except CommandError as error:
        say("error", str(error))
        return 1
    except KeyboardInterrupt as stop:
        say("stopped", "interrupted")
        return 128 + int(stop.args[0] if stop.args else signal.SIGINT)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        if isinstance(error, BrokenPipeError):  # as under `| head`
            return 141
        say("error", f"cannot print the result: {error.strerror}")
        return 1
    return int(status)
