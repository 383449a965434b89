"""Several values in one cell, and text that a cell cannot hold as it is."""

import json
import re
from collections.abc import Container, Sequence

from ..._texts import any_starts
from ..formulas import guard, unguard
from ..hierarchy import Listing

# How a spreadsheet or a database says that a cell is empty.
BLANKS = {"NULL", "null", "\\N", "N/A", "n/a", "#N/A", "NaN", "nan", "-", "\u2013", "\u2014"}

_PLAIN_LIST = re.compile(r"\[(?:\s*(?:'[^'\\]*'|\"[^\"\\]*\"|\d+),?(?!\d))*\s*\]")
_LISTED = re.compile(r"'([^']*)'|\"([^\"]*)\"|(\d+)")
# What a reader would trim, take for a comment, a list or a number, or not take as a cell at all.
_FRAGILE = re.compile(r"^[\s#\[]|\s$|[\0-\t\v-\x1f\ufffe\uffff]|^-?\d+\.0+$|_x[\dA-Fa-f]{4}_")
_WHOLE = re.compile(r"-?\d+(\.0+)?|")
_MARKS = re.compile(r"[|;\n\[]")


def split(cell: str, known: Container[str] = ()) -> list[str]:
    """By bars, or else by line breaks or semicolons. A cell that is `known` is one value."""
    if cell.startswith("[") and (listed := _listed(cell)) is not None:
        return listed
    if cell in known:
        return [cell]
    mark = next((mark for mark in "|\n;" if mark in cell), ",")
    values = [value for value in map(str.strip, cell.split(mark)) if value]
    return values if mark != "," or all(value in known for value in values) else [cell]


def listing(columns: Sequence[list[str]]) -> Listing:
    found = [
        (row, value)
        for cells in columns
        for row, cell in enumerate(cells)
        if cell
        for value in split(unguard(cell))
    ]
    return Listing([row for row, _ in found], [value for _, value in found])


def holds_several(cells: list[str]) -> bool:
    text = "".join(cells)
    return any(mark in text for mark in "|;\n[")


def to_cell(text: str) -> str:
    """`singles` reads it back the same, and a spreadsheet does not run it."""
    fragile = _FRAGILE.search(text) or text.count("\n") > 50
    return _as_list([text]) if fragile else guard(text)


def to_cell_of_several(texts: Sequence[str]) -> str:
    lone = len(texts) == 1 and "," in texts[0]  # it would look like a list
    if lone or any(_FRAGILE.search(text) or _MARKS.search(text) for text in texts):
        return _as_list(texts)
    return guard("|".join(texts))


def whole(cells: list[str]) -> list[str]:
    """A spreadsheet's 12.0 is 12. Beside a 12.1 or a 12, it is a code of its own."""
    if ".0" not in "".join(cells) or not all(map(_WHOLE.fullmatch, cells)):
        return cells
    whole = [cell.partition(".")[0] for cell in cells]
    return whole if len(set(whole)) == len(set(cells)) else cells


def singles(cells: list[str]) -> list[str]:
    if not any_starts(cells, "'["):
        return cells
    return [_single(cell) if cell.startswith(("'", "[")) else cell for cell in cells]


def _single(cell: str) -> str:
    listed = _listed(cell) if cell.startswith('["') else None
    return listed[0] if listed and len(listed) == 1 else unguard(cell)


def _as_list(texts: Sequence[str]) -> str:
    text = json.dumps(list(texts), ensure_ascii=False)
    return re.sub(r"_(?=x)|[\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _listed(cell: str) -> list[str] | None:
    """A list as JSON, Python or NumPy prints it."""
    if _PLAIN_LIST.fullmatch(cell):
        return list(filter(None, map("".join, _LISTED.findall(cell))))
    try:
        values = json.loads(cell)
    except (ValueError, RecursionError):
        return None
    return list(filter(None, values)) if all(isinstance(v, str) for v in values) else None
