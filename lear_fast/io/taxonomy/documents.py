"""JSON and YAML parsed into dicts, lists and text. Numbers stay text, so 007 is not 7."""

import json as jsonlib
import re
from functools import partial
from typing import Any

from ...support.checks import import_extra
from ...support.messages import printable, quoted
from ..files import FileError, PathLike
from ..sources import Source

MAX_DEPTH = 400  # of lists and mappings within one another
MAX_REPEATED = 1_000_000  # the values that YAML's aliases may stand for, beyond those written out

_NULLS = ("", "~", "null", "Null", "NULL")
_TAGS = re.compile(
    "str|int|float|bool|null|timestamp|merge|map|seq|set|omap|pairs"
    "|python/(str|unicode|long|tuple|list|dict)"
)


def json(source: Source) -> Any:
    """Parse JSON. Several values in a row, as in JSON Lines, are returned as a list."""
    text, values = source.text(), []
    decoder = jsonlib.JSONDecoder(
        object_pairs_hook=partial(_mapping, source.path),
        parse_int=str,
        parse_float=lambda number: re.sub(r"\.0+$", "", number),
        parse_constant=lambda _: None,
    )
    at, filled = 0, re.compile(r"\S")
    try:
        while start := filled.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except jsonlib.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}): correct it, or fetch it again"
        raise FileError(source.path, problem, error.lineno) from None
    except RecursionError:
        raise too_deep(source.path) from None
    return values[0] if len(values) == 1 else values


def yaml(source: Source) -> Any:
    """Parse YAML from its events, since a loader turns "No" into False and has no depth limit."""
    library = import_extra("yaml", "yaml")
    loader = getattr(library, "CBaseLoader", library.BaseLoader)
    anchors: dict[str, tuple[Any, int]] = {}
    unfinished: list[tuple[Any, list[Any], int]] = [(None, [], 0)]  # start, values, `size` then
    text, size, repeated = source.text(), 0, 0
    try:
        for event in library.parse(text, loader):
            line, start, before = event.start_mark.line + 1, event, size
            tag = _checked_tag(source.path, event, scalar=isinstance(event, library.ScalarEvent))
            if isinstance(event, library.CollectionStartEvent):
                unfinished.append((event, [], size))
                if len(unfinished) > MAX_DEPTH:
                    raise too_deep(source.path)
                continue
            if isinstance(event, library.AliasEvent):
                if event.anchor not in anchors:
                    problem = f"the alias {quoted(event.anchor)} has no finished anchor above it"
                    raise FileError(source.path, f"{problem}: quote text that starts with *", line)
                value, count = anchors[event.anchor]
                size, repeated = size + count, repeated + count
                if repeated > MAX_REPEATED:
                    problem = f"its aliases stand for over {MAX_REPEATED:,} values, the limit"
                    raise FileError(
                        source.path, f"{problem}: give a table of ids and parents", line
                    )
                unfinished[-1][1].append(value)
                continue
            if isinstance(event, library.ScalarEvent):
                opener, values, _ = unfinished[-1]
                is_key = isinstance(opener, library.MappingStartEvent) and len(values) % 2 == 0
                if isinstance(opener, library.SequenceStartEvent) and not event.style:
                    _check_list_item(source.path, event, text)
                null = event.value in _NULLS[: 2 if is_key else None] and not (event.style or tag)
                value = None if null or tag == "null" else event.value
                size += len(event.value) // 100
            elif isinstance(event, library.CollectionEndEvent):
                start, value, before = unfinished.pop()
                if isinstance(event, library.MappingEndEvent):
                    value = _yaml_mapping(source.path, value, start.start_mark.line + 1)
            else:
                continue
            size += 1
            if start.anchor:
                anchors[start.anchor] = value, size - before
            unfinished[-1][1].append(value)
    except library.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        if "nesting depth" in str(problem):  # libyaml scans ahead, and may meet its own limit first
            raise too_deep(source.path) from None
        problem = f"this is not valid YAML ({printable(problem)[:200]}): correct it"
        raise FileError(source.path, problem, mark and mark.line + 1) from None
    values = unfinished[0][1]
    return values[0] if len(values) == 1 else values


def _checked_tag(path: PathLike, event: Any, *, scalar: bool) -> str:
    """Return the event's tag, refusing one that changes what the value means."""
    tag: str = getattr(event, "tag", None) or ""
    name = tag.removeprefix("tag:yaml.org,2002:")
    # A tag such as !Category only names a record's type, whereas !include stands for other data.
    if tag in ("", "!") or _TAGS.fullmatch(name) or (name == tag and not scalar):
        return name
    problem = f"the YAML tag {quoted(name)} is not read: save plain mappings, lists and text"
    raise FileError(path, problem, event.start_mark.line + 1)


def _check_list_item(path: PathLike, event: Any, text: str) -> None:
    """Refuse bullets nested under a bullet with no colon, which YAML joins into one label."""
    start, end = event.start_mark, event.end_mark
    if start.line < end.line and re.match(r"[^\n]{,70}\n\s*- ", text[start.index : end.index]):
        problem = "YAML joins this item and those under it into one label: end it with a colon"
        raise FileError(path, f"{problem}, or give format='outline'", start.line + 1)


def too_deep(path: PathLike) -> FileError:
    problem = f"it is nested over {MAX_DEPTH} deep, the limit: give a table of ids and parents"
    return FileError(path, problem)


def _yaml_mapping(path: PathLike, values: list[Any], line: int) -> dict[str, Any]:
    keys = ["null" if key is None else key for key in values[::2]]
    if not all(isinstance(key, str) for key in keys):
        raise FileError(path, "a key of this mapping is not text: put it in quotes", line)
    found = _mapping(path, list(zip(keys, values[1::2], strict=True)), line)
    merged = found.pop("<<", [])
    for other in merged if isinstance(merged, list) else [merged]:
        found = other | found if isinstance(other, dict) else found
    return found


def _mapping(
    path: PathLike, pairs: list[tuple[str, Any]], line: int | None = None
) -> dict[str, Any]:
    found = dict(pairs)
    for key, value in pairs if len(found) < len(pairs) else ():
        if found[key] is not value and not (isinstance(value, str) and found[key] == value):
            problem = f"the key {quoted(key)} appears twice in one mapping: merge the two"
            raise FileError(path, problem, line)
    return found
