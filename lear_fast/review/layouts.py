"""Lay out a review as table rows, as JSON records, or as lines for a terminal."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, TypeAlias

from ..support.messages import printable
from .entries import Entry, Results, path_text

Cell: TypeAlias = str | int | float

_COLUMNS = ("term", "rank", "id", "label", "path", "probability")
_TASK_COLUMNS = {
    "place": ("row",),
    "match": ("row",),
    "audit": ("term_id", "parent_id", "parent_path", "parent_probability"),
    "align": ("relation", "source_id", "source_path"),
}
# The table may be edited and read back as decisions, so these have a meaning in it too.
_RESERVED = ("parent_row", "add_as")


def rows(results: Results) -> Iterator[tuple[Cell, ...]]:
    """Yield a header and a row for each suggestion. A term that has none keeps one row."""
    own = [*_COLUMNS, *_TASK_COLUMNS[results.task], *(["parent_row"] if results.jointly else [])]
    yield *own, *input_columns(results)
    for entry in results.entries:
        shared = _entry_cells(results, entry)
        suggested: list[dict[str, Cell]] = [
            {
                "rank": rank + 1,
                "id": found.id,
                "label": found.label,
                "path": path_text(found.path),
                "probability": found.probability,
                "relation": found.relation or "",
                "parent_row": entry.parent_rows.get(rank, ""),
            }
            for rank, found in enumerate(entry.suggestions)
        ]
        for cells in suggested or [{}]:
            yield *(cells.get(name, shared.get(name, "")) for name in own), *entry.cells


def input_columns(results: Results) -> list[str]:
    """Return unique names for the input's other columns: `id` becomes `input_id`."""
    taken = {*_COLUMNS, *_TASK_COLUMNS[results.task], *_RESERVED}
    names = []
    for number, name in enumerate(results.columns, 1):
        name = name or f"column_{number}"
        while (key := "_".join(name.casefold().split())) in taken:
            name = f"input_{name}"
        taken.add(key)
        names.append(name)
    return names


def _entry_cells(results: Results, entry: Entry) -> dict[str, Cell]:
    cells: dict[str, Cell] = {"term": entry.term, "row": entry.row}
    if entry.edge:
        parent, probability = entry.edge
        cells |= {
            "term_id": entry.id,
            "parent_id": parent,
            "parent_path": path_text(results.taxonomy.path(parent)),
            "parent_probability": probability,
        }
    if results.source is not None:
        cells |= {"source_id": entry.id, "source_path": path_text(results.source.path(entry.id))}
    return cells


def records(results: Results) -> list[dict[str, Any]]:
    """Return a dict for each entry, as `--json` prints them."""
    names = input_columns(results)
    found = []
    for entry in results.entries:
        record: dict[str, Any] = {"term": entry.term}
        if entry.edge:
            record |= {"id": entry.id, "parent": entry.edge[0], "probability": entry.edge[1]}
        elif results.source is not None:
            record |= {"id": entry.id, "path": results.source.path(entry.id)}
        else:
            columns = dict(zip(names, entry.cells, strict=True))
            record |= {"existing": entry.existing, "row": entry.row, "columns": columns}
        found.append(record | {"suggestions": list(map(asdict, entry.suggestions))})
    return found


def lines(results: Results) -> Iterator[str]:
    """Yield each term followed by its suggestions, with control characters escaped."""
    for entry in results.entries:
        yield printable(_heading(results, entry))
        for found in entry.suggestions:
            path = path_text(found.path)
            parts = [f"{found.probability:.2f}", path]
            if found.id not in (found.label, path):
                parts.append(f"[{found.id}]")
            if found.relation or found.is_new:
                parts.append(f"({found.relation or 'new term'})")
            yield printable("  " + "  ".join(parts))
        if not entry.suggestions:
            yield "  no counterpart" if results.task == "align" else "  no suggestion"


def _heading(results: Results, entry: Entry) -> str:
    tree = results.taxonomy
    if results.source is not None:
        return path_text(results.source.path(entry.id))
    if entry.edge:
        parent, probability = entry.edge
        return f"{entry.term}  (now under {path_text(tree.path(parent))}: {probability:.2f})"
    known = entry.existing if results.task == "place" else ()
    return entry.term + "".join(f"  (already at {path_text(tree.path(id))})" for id in known)
