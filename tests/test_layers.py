"""import-linter holds the layers' order. This holds their private parts."""

import ast
from pathlib import Path

import lear_fast

PACKAGE = Path(__file__).parent.parent / lear_fast.__name__
NAMED_TUPLES = {"_replace", "_asdict", "_fields", "_make"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def defined(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            yield getattr(node, "attr", getattr(node, "id", ""))


def used(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from (alias.name for alias in node.names)


def test_no_layer_uses_a_private_name_of_another():
    names = {}
    for path in PACKAGE.rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        own, uses = names.setdefault(path.relative_to(PACKAGE).parts[0], (set(), set()))
        own.update(filter(is_private, defined(tree)))
        uses.update(filter(is_private, used(tree)))
    ours = set().union(*(own for own, _ in names.values())) - NAMED_TUPLES
    assert len(names) > 8 and "_vocabulary" in ours
    borrowed = {layer: (uses - own) & ours for layer, (own, uses) in names.items()}
    assert {layer: found for layer, found in borrowed.items() if found} == {}
