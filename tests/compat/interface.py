"""The public interface as plain data, for comparing one release with another."""

import contextlib
import inspect
import io
import json
import os
from dataclasses import fields

import lear_fast as lf
from lear_fast.cli import _parser, main
from lear_fast.lear.options import Options

# Between them these print every key that --json has. Each may read what an earlier one wrote.
COMMANDS = [
    "demo",
    "specialise in.vec --hypernyms pairs.txt -o out.npz",
    "specialize in.vec --hypernyms pairs.txt --preset balanced --unseen carry -o out.vec",
    "refine in.vec -o refined.npz",
    "refine in.vec --method whiten -o refined.vec",
    "evaluate out.npz scored.txt",
    "query out.npz dog",
    "plot out.npz --loss -o loss.svg",
    "join in.vec out.npz -o joined.npz",
    "taxonomy tree.txt -o tree.csv",
    "place tree.txt terms.txt --encoder in.vec --save placer.npz -o placed.csv",
    "place placer.npz terms.txt --encoder in.vec --accept 0.01 --update grown.csv",
    "match tree.txt terms.txt --encoder in.vec -o matched.csv",
    "audit misplaced.txt --encoder in.vec -o audited.csv",
]
TABLES = ("tree.csv", "placed.csv", "grown.csv", "matched.csv", "audited.csv")
INPUTS = {
    "in.vec": "dog 1 2 0\ncat 2 1 1\nanimal 1 1 3\noak -1 2 1\ntree -2 1 1\nrock 0 -1 1\n",
    "pairs.txt": "dog animal\ncat animal\noak tree\ndog unicorn\n",
    "scored.txt": "dog cat 8\ndog oak 2\noak tree 9\n",
    "tree.txt": "animal > dog\nanimal > cat\ntree > oak\n",
    "misplaced.txt": "animal > dog\nanimal > cat\nanimal > oak tree\ntree > oak\ntree > cat dog\n",
    "terms.txt": "rock\ndog\n",
}


def signature(function):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def names():
    """Each public function's and method's signature. An attribute has None."""
    found = {}
    for name in lf.__all__:
        value = getattr(lf, name)
        found[name] = signature(value)
        for kind in inspect.getmro(value) if inspect.isclass(value) else ():
            for member in vars(kind) if kind.__module__.startswith("lear_fast") else ():
                if member.startswith("_") and not member.endswith("__"):
                    continue
                if inspect.isroutine(method := getattr(value, member)):
                    if method.__module__.startswith(("lear_fast", "sklearn.utils._set_output")):
                        found.setdefault(f"{name}.{member}", signature(method))
                elif not member.startswith("_"):
                    found.setdefault(f"{name}.{member}", None)
    return found


def options():
    """Those of `specialise`, with the values that they take when they are not given."""
    return {option.name: repr(option.default) for option in fields(Options)}


def flags():
    commands = next(action.choices for action in _parser()._actions if action.choices)
    return {
        f"{command} {flag}": {
            "nargs": action.nargs,
            "required": action.required,
            "default": repr(action.default),
            "choices": sorted(action.choices or ()),
        }
        for command, parser in commands.items()
        for action in parser._actions
        for flag in action.option_strings or [action.dest]
    }


def keys(value, above=""):
    """The path of every key in some JSON."""
    if isinstance(value, list):
        return {path for item in value for path in keys(item, above + "[]")}
    items = value.items() if isinstance(value, dict) else ()
    return {
        path for key, item in items for path in {f"{above}/{key}", *keys(item, f"{above}/{key}")}
    }


def json_keys(folder, commands=COMMANDS):
    found, before = {}, os.getcwd()
    for name, text in INPUTS.items():
        (folder / name).write_text(text)
    os.chdir(folder)
    try:
        for command in commands:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                assert main([*command.split(), "--json"]) == 0
            found[command] = sorted(keys(json.loads(printed.getvalue())))
    finally:
        os.chdir(before)
    return found


def csv_columns(folder):
    """Return the header of each table that `json_keys` wrote into `folder`."""
    return {
        name: (folder / name).read_text("utf-8-sig").splitlines()[0].split(",") for name in TABLES
    }
