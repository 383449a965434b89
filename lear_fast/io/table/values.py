"""Cell values: nulls, numbers, lists, and text that a spreadsheet would run as a formula."""

import json
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..._texts import any_starts
from ..files import PathLike, warn_about

# How spreadsheets and databases write an empty cell.
NULLS = {"NULL", "null", "\\N", "N/A", "n/a", "#N/A", "NaN", "nan", "-", "\u2013", "\u2014"}
# The further words are plausible labels, so they are null only in a column of parents.
NO_PARENT = NULLS | {"Null", "None", "NONE", "NA"}
NO_PARENT |= {"owl:Thing", "http://www.w3.org/2002/07/owl#Thing"}
ERRORS = {"#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
# Placeholders for cells that have no text. They are an error only in a column that is read.
UNCALCULATED, NOT_TEXT = "#\0formula", "#\0binary"

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.I | re.A)
_FALSE = re.compile(r"false|f|no|n|[-+]?0*[.,]?0+|0\.|0%|-[\d.,]+", re.I)
_WHOLE = re.compile(r"-?\d+(\.0+)?|")
_PLAIN_LIST = re.compile(r"\[(?:\s*(?:'[^'\\]*'|\"[^\"\\]*\"|\d+),?(?!\d))*\s*\]")
_LIST_ITEM = re.compile(r"'([^']*)'|\"([^\"]*)\"|(\d+)")
# Leading apostrophes are matched too, so that the one we add can be told from the user's.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20])")
# Text that a reader would trim, or take for a comment, a list, a number or an escape.
_FRAGILE = re.compile(r"^[\s#\[]|\s$|[\0-\t\v-\x1f\ufffe\uffff]|^-?\d+\.0+$|_x[\dA-Fa-f]{4}_")


def is_number(cell: str) -> bool:
    """Return whether a cell is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


def is_false(cell: str) -> bool:
    """Return whether a score or a flag denies its row: false, no, zero or negative."""
    return _FALSE.fullmatch(cell) is not None


def warn_of_false_pairs(place: PathLike, count: int, column: str = "their value") -> None:
    """Report the pairs that were left out because a score or a flag denies them."""
    if count:
        problem = f"{count:,} pairs were left out, as {column} is false, zero or negative"
        warn_about(place, f"{problem}. To keep them, give only the words")


def is_list(value: Any) -> bool:
    """Return whether a Python value holds several cell values."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def is_missing(value: Any) -> bool:
    """Return whether a Python value is None, NaN, or one of pandas's missing values."""
    return not isinstance(value, str | int) and str(value) in ("None", "nan", "<NA>", "NaT")


def restore_int(value: Any) -> Any:
    """Turn 12.0 into 12, since pandas makes floats of a column of ids that has a gap."""
    is_whole = isinstance(value, float | np.floating) and value.is_integer()
    return int(value) if is_whole and abs(float(value)) < 2**53 else value


def restore_ints(cells: list[str]) -> list[str]:
    """Turn "12.0" into "12" throughout a column, unless it also has codes like "12.1" or "12"."""
    if ".0" not in "".join(cells) or not all(map(_WHOLE.fullmatch, cells)):
        return cells
    whole = [cell.partition(".")[0] for cell in cells]
    return whole if len(set(whole)) == len(set(cells)) else cells


def to_text(value: Any) -> str:
    """Convert a Python value to the cell that a text file would hold. A list becomes JSON."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bytes):
        try:
            return value.decode().strip()
        except UnicodeError:
            return NOT_TEXT
    if is_list(value):
        items = list(filter(None, map(to_text, value)))
        return NOT_TEXT if NOT_TEXT in items else json.dumps(items, ensure_ascii=False)
    if isinstance(value, Mapping):
        return NOT_TEXT
    return "" if is_missing(value) else str(restore_int(value))


def split(cell: str, known: Container[str] = ()) -> list[str]:
    """Split a printed list, or else split at bars, line breaks or semicolons.

    A cell that is in `known` is one value. Commas split a cell only if every part is known.
    """
    if (items := parse_list(cell)) is not None:
        return items
    if cell in known:
        return [cell]
    separator = next((separator for separator in "|\n;" if separator in cell), ",")
    parts = list(filter(None, map(str.strip, cell.split(separator))))
    return parts if separator != "," or all(part in known for part in parts) else [cell]


def has_lists(cells: Iterable[str]) -> bool:
    """Return whether any cell may hold several values."""
    return any(map("".join(cells).__contains__, "|;\n["))


def parse_list(cell: str) -> list[str] | None:
    """Parse a list as JSON, Python or NumPy prints it. Return None for any other cell."""
    if not cell.startswith("["):
        return None
    if _PLAIN_LIST.fullmatch(cell):
        return list(filter(None, map("".join, _LIST_ITEM.findall(cell))))
    try:
        items = json.loads(cell)
    except (ValueError, RecursionError):
        return None
    return list(filter(None, items)) if all(isinstance(item, str) for item in items) else None


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    """Undo `guard`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def to_cell(text: str) -> str:
    """Escape text so that `from_cells` reads it back unchanged and no spreadsheet runs it."""
    is_fragile = _FRAGILE.search(text) or text.count("\n") > 50
    return _to_json([text]) if is_fragile else guard(text)


def to_cell_of_several(texts: Sequence[str], known: Container[str] = ()) -> str:
    """Join texts into one cell that `split` reads back unchanged, given the same `known`."""
    looks_like_list = "," in texts[0] if len(texts) == 1 else "|".join(texts) in known
    if looks_like_list or has_lists(texts) or any(map(_FRAGILE.search, texts)):
        return _to_json(texts)
    return guard("|".join(texts))


def from_cells(cells: list[str]) -> list[str]:
    """Undo `to_cell` for a whole column."""
    return list(map(_from_cell, cells)) if any_starts(cells, "'[") else cells


def _from_cell(cell: str) -> str:
    items = parse_list(cell) if cell.startswith('["') else None
    return items[0] if items and len(items) == 1 else unguard(cell)


def _to_json(texts: Sequence[str]) -> str:
    text = json.dumps(list(texts), ensure_ascii=False)
    return re.sub(r"_(?=x)|[\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)
