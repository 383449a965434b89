"""Concepts that are named by their paths from a root."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from ..._texts import Index, cut_last
from ..files import FileError, PathLike
from ..sources import FREE_SIZE
from ..table import values
from .builder import Listing, TaxonomyBuilder, resolve

SEPARATOR = " > "  # within the id of a concept that has no other id
STEP = "\0"  # replaces it while reading, where a label may contain it
LIST = "["  # stands for the separator of paths that are printed lists
MAX_EXPANSION = 50  # the length of all paths over that of their labels: about the mean depth

_SEPARATORS = (SEPARATOR, "->", "\u2192", ">", "&gt;", "\u00bb", "\u203a", "::", "|", "/", "\\")
_GREATER = re.compile(r"\s+>\s+|(?<![-=<>])>(?![ =>]*[\d=>])")  # not in "Age >65" or "a -> b"


def find_separator(cells: Sequence[str], *, certain: bool = False) -> str:
    """Return what splits these cells into paths, or "". `certain` says that they are paths."""
    cells = list(filter(None, cells))
    are_lists = certain and all(values.parse_list(cell) is not None for cell in cells)
    if are_lists and any(len(_steps(cell, LIST)) > 1 for cell in cells):
        return LIST
    fallback = ""
    for separator in (*_SEPARATORS, ".", ":") if certain else _SEPARATORS:
        if not any(separator.strip() in cell for cell in cells):
            continue
        every = [tuple(_steps(cell, separator)) for cell in cells]
        split = [steps for steps in every if len(steps) > 1]
        if not split or (separator == "/" and "://" in cells[0]):
            continue
        if separator == ">" and any(steps[0][-1] in "-=" or "<" in steps[0] for steps in split):
            continue
        roots, whole = {steps[0] for steps in split}, set(every)
        childless = sum(separator not in cell and cell not in roots for cell in cells)
        if separator == SEPARATOR and (certain or childless < 4 * len(split)):
            # A few labels such as "Fat > 5%" do not outweigh another separator in most cells.
            is_shared = len(roots) < len(split) or not roots.isdisjoint(cells)
            if is_shared or 2 * len(split) >= len(cells):
                return separator
            fallback = separator
        is_closed = 2 * sum(steps[:-1] in whole for steps in split) > len(split)
        # "dog|animal" may as well be a pair, and "and/or" a word.
        is_pair = separator in ("|", "->", "\u2192") and max(map(len, split)) == 2
        is_clear = (len(roots) < len(split) and not is_pair) or separator in (">", "::", "&gt;")
        is_named = certain and separator not in ".:"
        if ((is_closed or is_named) and len(split) > childless) or (is_clear and childless <= 1):
            return separator
        fallback = fallback or (separator if is_named else "")
    return fallback


def has_paths(cells: Sequence[str]) -> bool:
    """Return whether any cell is clearly a path, however many childless roots are beside it."""
    listed = set(cells)
    for separator in _SEPARATORS:
        split = [_steps(cell, separator) for cell in cells if separator in cell]
        if split and (separator == SEPARATOR or all(s[:1] and s[0] in listed for s in split)):
            return True
    return False


def normalise(cells: list[str], separator: str) -> tuple[list[str], str]:
    """Return the paths without padding or empty steps, and the separator that they now have."""
    if separator == SEPARATOR:
        text = "\n".join(["", *cells, ""])
        irregular = ("  >", ">  ", "> >", "\xa0 >", "> \xa0")
        if text.count(">") == text.count(SEPARATOR) and not any(map(text.__contains__, irregular)):
            return cells, SEPARATOR
    return [STEP.join(_steps(cell, separator or STEP)) for cell in cells], STEP


def last_step(path: str, separator: str) -> str:
    """Return the label at the end of a path."""
    return path.rpartition(separator)[2]


def build(
    source: PathLike,
    layout: str,
    paths: list[str],
    separator: str,
    lines: Sequence[int],
    ids: list[str],
) -> tuple[TaxonomyBuilder, Sequence[int]]:
    """Return a concept for every prefix, listed or not, and the index of each path's concept."""
    places: Sequence[int] = range(len(paths))
    above, labels = cut_last(paths, separator)
    if any(compress(above, (Index(paths).rows(above) < 0).tolist())):
        paths, places = _with_prefixes(source, paths, above, separator)
        above, labels = cut_last(paths, separator)
        ids = spread(ids, places, len(paths)) if ids else ids
        lines = np.asarray(lines)[np.searchsorted(places, np.arange(len(paths)))].tolist()
    rows, parents = list(compress(range(len(paths)), above)), list(filter(None, above))
    if any(ids):
        ids = [name or path.replace(STEP, SEPARATOR) for name, path in zip(ids, paths, strict=True)]
        parents = resolve(source, parents, paths, ids, lines)
    elif separator == STEP:
        ids, parents = ([path.replace(STEP, SEPARATOR) for path in p] for p in (paths, parents))
    else:
        ids = paths
    return TaxonomyBuilder(layout, ids, labels, Listing(rows, parents), lines=lines), places


def spread(cells: list[str], places: Sequence[int], count: int) -> list[str]:
    """Return `count` cells: the given ones at their places, and empty ones elsewhere."""
    if len(cells) == count:
        return cells
    wide = [""] * count
    for place, cell in zip(places, cells, strict=True):
        wide[place] = cell
    return wide


class Budget:
    """A limit on the total length of paths, since each repeats all the labels above it."""

    def __init__(self, source: PathLike, texts: Iterable[str] = ()) -> None:
        self._source, self._left = source, FREE_SIZE + MAX_EXPANSION * sum(map(len, texts))

    def spend(self, path: str, label: str = "") -> str:
        """Count a path, and any new label in it, and return the path."""
        self._left += MAX_EXPANSION * len(label) - len(path)
        if self._left < 0:
            problem = f"its paths are over {MAX_EXPANSION} times as long as its labels, the limit"
            raise FileError(self._source, f"{problem}: give a table of ids and parents")
        return path


def _steps(cell: str, separator: str) -> list[str]:
    if separator == LIST:
        steps = values.parse_list(cell) or ([] if cell == "[]" else [cell])
    elif separator == SEPARATOR:
        steps = _GREATER.split(" ".join(cell.split()))
    else:
        steps = cell.split(separator)
    return list(filter(None, map(str.strip, steps)))


def _with_prefixes(
    source: PathLike, paths: list[str], above: list[str], separator: str
) -> tuple[list[str], list[int]]:
    budget, known = Budget(source, paths), {"", *paths}
    every: list[str] = []
    places = []
    for path, prefix in zip(paths, above, strict=True):
        implied = []
        while prefix not in known:
            known.add(prefix)
            implied.append(budget.spend(prefix))
            prefix = prefix.rpartition(separator)[0]
        every += reversed(implied)
        places.append(len(every))
        every.append(path)
    return every, places
