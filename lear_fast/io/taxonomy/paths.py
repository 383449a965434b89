"""Concepts that are named by their place: paths from a root, and tree numbers."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from ..._texts import Index, cut_last
from ...support.messages import quoted
from ..files import FileError, PathLike
from ..hierarchy import Draft, Listing
from ..sources import FREE_SIZE
from ..table import lists

JOINT = " > "  # within the id of a concept that has no other
STEP = "\0"  # stands in for it where a label may hold it
MAX_SPELLED = 50  # the text of all paths over that of their labels: about the mean depth

_ARROW = re.compile(r"\s+>\s+|(?<![-=<>])>(?![ =>]*[\d=>])")  # not as in "Age >65" or "a -> b"
_ARROWS = ("->", "\u2192")
_NUMBER = re.compile(r"[A-Za-z]{0,3}\d*(\.[A-Za-z]{0,2}\d+)*")


def mark_of(cells: Sequence[str], *, sure: bool = False) -> str:
    """What splits these into paths, if anything does. `sure` says that they are paths."""
    cells = list(filter(None, cells))
    for mark in (
        JOINT,
        *_ARROWS,
        ">",
        "&gt;",
        "\u00bb",
        "\u203a",
        "::",
        "|",
        "/",
        "\\",
        *".:" * sure,
    ):
        split = [
            steps for cell in cells if mark.strip() in cell and len(steps := _steps(cell, mark)) > 1
        ]
        if not split or (mark == "/" and "://" in cells[0]):
            continue
        roots = {steps[0] for steps in split}
        lone = [cell for cell in cells if mark not in cell]
        strays = sum(cell not in roots for cell in lone)
        if mark == JOINT and (sure or strays < 4 * len(split)):
            return mark
        whole = {tuple(_steps(cell, mark)) for cell in cells}
        listed = sum(tuple(steps[:-1]) in whole for steps in split)
        # "dog|animal" may as well be a pair, and "and/or" a word.
        paired = mark in ("|", *_ARROWS) and max(map(len, split)) == 2
        branching = len(roots) < len(split) and not paired
        if mark == ">" and any(steps[0][-1] in "-=" or "<" in steps[0] for steps in split):
            continue
        if 2 * listed > len(split) > strays or (
            strays <= 1 and (branching or mark in (">", "::", "&gt;"))
        ):
            return mark
        if sure and len(split) > strays and mark not in ".:":
            return mark
    return ""


def _steps(cell: str, mark: str) -> list[str]:
    steps = _ARROW.split(" ".join(cell.split())) if mark == JOINT else cell.split(mark)
    return [step for step in map(str.strip, steps) if step]


def tidied(cells: list[str], mark: str) -> tuple[list[str], str]:
    """The paths with no space or empty step in them, and what now splits them."""
    if mark == JOINT:
        text = "\n".join(["", *cells, ""])
        odd = ("  >", ">  ", "> >", "\xa0 >", "> \xa0")
        if text.count(">") == text.count(JOINT) and not any(part in text for part in odd):
            return cells, JOINT
    return [STEP.join(_steps(cell, mark or STEP)) for cell in cells], STEP


def last_step(path: str, mark: str) -> str:
    return path.rpartition(mark)[2]


def draft(
    source: PathLike, layout: str, paths: list[str], mark: str, lines: Sequence[int], ids: list[str]
) -> tuple[Draft, Sequence[int]]:
    """A concept for each prefix, listed or not; and the row there of each path."""
    places: Sequence[int] = range(len(paths))
    above, labels = cut_last(paths, mark)
    if any(compress(above, (Index(paths).rows(above) < 0).tolist())):
        listed = paths
        paths, places = _with_prefixes(source, listed, above, mark)
        above, labels = cut_last(paths, mark)
        ids = spread(ids, places, len(paths)) if ids else ids
        lines = np.asarray(lines)[np.searchsorted(places, np.arange(len(paths)))].tolist()
    rows = list(compress(range(len(paths)), above))
    parents = list(filter(None, above))
    if any(ids):
        ids = [name or path.replace(mark, JOINT) for name, path in zip(ids, paths, strict=True)]
        parents = owners(source, parents, paths, ids, lines, mark)
    elif mark != JOINT:
        ids, parents = ([path.replace(mark, JOINT) for path in part] for part in (paths, parents))
    else:
        ids = paths
    return Draft(layout, ids, labels, Listing(rows, parents), lines=lines), places


def join_chains(draft: Draft) -> None:
    """Two levels are a list of pairs, if most of the upper one stands in the lower one too."""
    (rows, parents), labels = draft.parents, dict(zip(draft.ids, draft.labels, strict=True))
    above = {labels[parent] for parent in parents}
    lower = [
        draft.labels[r] for r, p in zip(rows, parents, strict=True) if draft.labels[r] != labels[p]
    ]
    chained = len(above.intersection(lower))
    if (
        chained > 1
        and 2 * chained >= len(above)
        and set(parents).isdisjoint(draft.ids[r] for r in rows)
    ):
        draft.layout, draft.ids = "pairs", list(draft.labels)
        parents[:] = map(labels.__getitem__, parents)


def spread(cells: list[str], places: Sequence[int], count: int) -> list[str]:
    """The cells at those places, and empty ones between."""
    if len(cells) == count:
        return cells
    wide = [""] * count
    for place, cell in zip(places, cells, strict=True):
        wide[place] = cell
    return wide


def owners(
    source: PathLike,
    wanted: list[str],
    keys: list[str],
    ids: list[str],
    lines: Sequence[int],
    mark: str = JOINT,
) -> list[str]:
    """The id that has each wanted key. One that none has stays as it is."""
    owner = dict(zip(keys, ids, strict=True))
    if len(owner) < len(keys):
        asked = set(wanted)
        for key, name, line in zip(keys, ids, lines, strict=True):
            if owner[key] != name and key in asked:
                raise FileError(
                    source,
                    f"the parent {quoted(key.replace(mark, JOINT))} may be {quoted(name)} or "
                    f"{quoted(owner[key])}: name parents by id, or give each its own name",
                    line,
                )
    return list(map(owner.get, wanted, wanted))


class Budget:
    """A path repeats all the labels above it, so a small file can spell out a great deal."""

    def __init__(self, source: PathLike, texts: Iterable[str] = ()) -> None:
        self._source, self._left = source, FREE_SIZE + MAX_SPELLED * sum(map(len, texts))

    def spend(self, path: str, label: str = "") -> str:
        self._left += MAX_SPELLED * len(label) - len(path)
        if self._left < 0:
            problem = f"its paths spell out over {MAX_SPELLED} times its labels, the limit"
            raise FileError(self._source, f"{problem}: give a table of ids and parents")
        return path


def _with_prefixes(
    source: PathLike, paths: list[str], above: list[str], mark: str
) -> tuple[list[str], list[int]]:
    budget, known = Budget(source, paths), {"", *paths}
    every: list[str] = []
    places = []
    for path, prefix in zip(paths, above, strict=True):
        if prefix not in known:
            implied = []
            while prefix not in known:
                known.add(prefix)
                implied.append(budget.spend(prefix))
                prefix = prefix.rpartition(mark)[0]
            every += reversed(implied)
        places.append(len(every))
        every.append(path)
    return every, places


def are_tree_numbers(cells: Sequence[str]) -> bool:
    """Dotted numbers, most of which extend another."""
    numbers = {number.rstrip(".") for cell in cells for number in lists.split(cell)}
    dotted = [number for number in numbers if "." in number]
    if not dotted or 10 * sum(not _NUMBER.fullmatch(n) for n in numbers) > len(numbers):
        return False
    return 2 * sum(number.rpartition(".")[0] in numbers for number in dotted) > len(dotted)


def by_tree_numbers(
    source: PathLike, ids: list[str], labels: list[str], cells: list[str], lines: Sequence[int]
) -> Draft:
    rows, numbers = lists.listing([cells])
    numbers = [number.rstrip(".") for number in numbers]
    above = [number.rpartition(".")[0] for number in numbers]
    holders, places = [ids[row] for row in rows], [lines[row] for row in rows]
    parents = owners(source, list(filter(None, above)), numbers, holders, places)
    edges = Listing(list(compress(rows, above)), parents)
    return Draft("tree numbers", ids, labels, edges, lines=lines)
