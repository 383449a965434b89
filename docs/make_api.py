"""Write reference/api.md from the signatures and docstrings: python docs/make_api.py"""

import inspect
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import lear_fast as lf

PAGE = Path(__file__).parent / "reference" / "api.md"
GROUPS = {
    "Vectors": ("Vectors", "load", "encode", "join"),
    "Taxonomies and constraints": ("Taxonomy", "Concept", "Constraints"),
    "Specialising": ("specialise", "specialize", "specialise_from_config", "Specialiser"),
    "Is-a for any text": ("HierarchyEncoder",),
    "Refining": ("refine", "Whitener", "GeodesicMLLE"),
    "Maintaining a taxonomy": ("Placer", "Suggestion", "Doubt", "Review"),
    "Scores and plots": ("evaluate", "plot_words", "plot_loss"),
}
_HEAD = """# API reference

Every public name of `lear_fast`; the modules are private. `python docs/make_api.py` writes this
page from the code, and a test keeps the two equal. Each command lists its flags under `--help`."""


def page() -> str:
    blocks = [_HEAD]
    for title, names in GROUPS.items():
        blocks.append(f"## {title}")
        for name in names:
            blocks += [f"### {name}", *_described(name, getattr(lf, name))]
    return "\n\n".join(blocks) + "\n"


def _described(name: str, value: Any) -> Iterator[str]:
    if name != value.__name__:
        yield f"The same as `{value.__name__}`."
        return
    yield f"`{_call(name, value)}`"
    yield from _markdown(value.__doc__)
    for member, item in _members(value).items() if inspect.isclass(value) else ():
        yield f"#### {name}.{member}"
        if not isinstance(item, property | cached_property):
            yield f"`{_call(member, getattr(value, member))}`"
        yield from _markdown(getattr(value, member).__doc__ or "")


def _markdown(docstring: str) -> Iterator[str]:
    """Convert a NumPy-style docstring to blocks of Markdown."""
    summary, *sections = re.split(r"^(.+)\n-{3,}\n", inspect.cleandoc(docstring), flags=re.M)
    if summary:
        yield summary.strip()
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        yield f"**{title}**"
        if title == "Examples":
            yield f"```pycon\n{body.strip()}\n```"
        elif title in ("Notes", "References"):
            yield body.strip()
        else:
            yield "\n".join(map(_list_item, re.split(r"\n+(?=\S)", body.strip())))


def _list_item(entry: str) -> str:
    head, _, description = entry.partition("\n")
    name, _, kind = head.partition(" : ")
    text = f"- `{name}`" + (f" ({kind})" if kind else "")
    return f"{text}: {' '.join(description.split())}" if description else text


def _members(cls: type) -> dict[str, Any]:
    """Return a class's own methods and properties. scikit-learn's differ between its versions."""
    own = [base for base in reversed(cls.__mro__) if base.__module__.startswith("lear_fast")]
    stored = [field.name for field in fields(cls)] if is_dataclass(cls) else []
    return {
        name: item
        for base in own
        for name, item in vars(base).items()
        if not name.startswith("_") and name not in stored and _is_ours(item)
    }


def _is_ours(item: Any) -> bool:
    function = getattr(item, "fget", None) or getattr(item, "func", None) or item
    return str(getattr(inspect.unwrap(function), "__module__", "")).startswith("lear_fast")


def _call(name: str, function: Any) -> str:
    """Format a signature without annotations, which each Python version prints differently."""
    given = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
