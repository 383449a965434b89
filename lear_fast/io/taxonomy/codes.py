"""Hierarchies that are held in codes: tree numbers, code prefixes, and a code in each level.

NAICS, ISCO and GICS extend the parent's code by digits, and MeSH by a dotted part. NACE does both.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

from ...support.messages import preview, quoted
from ..files import FileError, PathLike, warn_about
from ..table import values
from .builder import Listing, TaxonomyBuilder, resolve

_TREE_NUMBER = re.compile(r"[A-Za-z]{0,3}\d*(\.[A-Za-z]{0,2}\d+)*")
_CODE = re.compile(r"[A-Z]{1,3}|[A-Z]{0,3}\d[\dA-Z./\u2013-]{0,30}")
_RANGE = re.compile(r"(\d{1,9})[-\u2013](\d{1,9})")
_SECTION = re.compile(r"section ([A-Z])\W+(.+)", re.I | re.S)
_NO_CODE = {"", "na", *values.NULLS}


def are_codes(cells: Sequence[str]) -> bool:
    """Return whether most of a column's values are codes such as "A", "01" or "01.11"."""
    filled = [cell for cell in cells if cell not in _NO_CODE]
    return not filled or 2 * sum(map(bool, map(_CODE.fullmatch, filled))) > len(filled)


def are_tree_numbers(cells: Sequence[str]) -> bool:
    """Return whether these are dotted numbers, most of which extend another."""
    numbers = {number.rstrip(".") for cell in cells for number in values.split(cell)}
    dotted = [number for number in numbers if "." in number]
    if not dotted or 10 * sum(not _TREE_NUMBER.fullmatch(n) for n in numbers) > len(numbers):
        return False
    return 2 * sum(number.rpartition(".")[0] in numbers for number in dotted) > len(dotted)


def is_hierarchy(cells: Sequence[str], *, named: bool = False) -> bool:
    """Return whether codes start with their parents' codes, as serial numbers only seem to.

    Less evidence is needed if the column is `named` as one of codes.
    """
    codes = set(filter(None, cells))
    if any("." in code for code in codes):
        return are_tree_numbers(cells)
    if 10 * sum(not _CODE.fullmatch(code) for code in codes) > len(codes) or _are_serial(codes):
        return False
    owners = _prefix_owners(codes)
    letters = {code for code in codes if code.isalpha()}
    if not any(code[0] in letters for code in codes - letters):  # sections, as in ISIC
        codes -= letters
    lengths = sorted({len(prefix) for prefix, code in owners.items() if code in codes})
    shorter = {length: above for above, length in pairwise(lengths)}
    deep = [code for code in codes if code in owners and len(code) in shorter]
    parents = [owners.get(code[: shorter[len(code)]]) for code in deep]
    roots = codes.difference(deep)
    if not deep or 10 * parents.count(None) > len(deep):
        return False
    return (4 if named else 2) * len(roots.intersection(parents)) >= len(roots)


def are_steps(columns: Sequence[Sequence[str]]) -> bool:
    """Return whether columns of codes give each row its own code, starting with a top-level row."""
    rows = [[code for code in row if code not in _NO_CODE] for row in zip(*columns, strict=True)]
    rows = list(filter(None, rows))
    deeper = "".join(cell for cells in columns[1:] for cell in cells)
    if not rows or not re.search(r"\d", deeper):
        return False
    own = {row[-1] for row in rows}
    return (
        len(rows[0]) == 1 and rows[0][0] in columns[0] and all(own.issuperset(row) for row in rows)
    )


def build(
    source: PathLike, ids: list[str], labels: list[str], cells: list[str], lines: Sequence[int]
) -> TaxonomyBuilder:
    """Give each row the parents that own the start of its codes. A cell may have several codes."""
    rows, codes = Listing.from_cells([cells])
    codes = [code.rstrip(".") for code in codes]
    plain = [code for code in codes if "." not in code]
    is_dotted = len(plain) < len(codes)
    parents = _by_dots(set(codes))
    if is_hierarchy(plain, named=True) or not (is_dotted or _are_serial(set(plain))):
        parents |= _by_prefix(source, set(plain))
    parents |= _by_section(codes, parents)
    found = ((row, parents.get(code)) for row, code in zip(rows, codes, strict=True))
    children, above = Listing.from_pairs([(row, parent) for row, parent in found if parent])
    owners, places = [ids[row] for row in rows], [lines[row] for row in rows]
    edges = Listing(children, resolve(source, above, codes, owners, places))
    layout = "tree numbers" if is_dotted else "code prefixes"
    return TaxonomyBuilder(layout, ids, labels, edges, lines=lines)


def build_steps(
    source: PathLike,
    ids: list[str],
    labels: list[str],
    columns: list[list[str]],
    lines: Sequence[int],
) -> TaxonomyBuilder:
    """Put each row's last code under the latest code in a column to its left.

    A row with no code may be a heading such as "SECTION A - FARMING", which is the top level.
    """
    labels, sections = labels.copy(), [""] * len(labels)
    for row, cells in enumerate(zip(*columns, strict=True)):
        if _NO_CODE.issuperset(cells) and (heading := _SECTION.fullmatch(labels[row])):
            sections[row], labels[row] = heading.groups()
    columns = [sections, *columns] if any(sections) else columns
    codes, rows, parents = [], [], []
    latest = [""] * len(columns)
    for row, cells in enumerate(zip(*columns, strict=True)):
        filled = [depth for depth, cell in enumerate(cells) if cell not in _NO_CODE]
        if not filled:
            raise FileError(source, "this row has no code: fill it in, or delete it", lines[row])
        first, depth = filled[0], filled[-1]
        latest[first:] = ["" if cell in _NO_CODE else cell for cell in cells[first:]]
        codes.append(cells[depth])
        if parent := next(filter(None, reversed(latest[:depth])), ""):
            rows.append(row)
            parents.append(parent)
        elif depth:
            problem = f"no row above {quoted(cells[depth])} has a code further left: add one"
            raise FileError(source, problem, lines[row])
    edges = Listing(rows, resolve(source, parents, codes, ids or codes, lines))
    return TaxonomyBuilder("codes in level columns", ids or codes, labels, edges, lines=lines)


def _are_serial(codes: Collection[str]) -> bool:
    """Return whether codes mostly count upwards, as 1 to 13 or P1 to P13 do."""
    series = defaultdict(set)
    for code in codes:
        if match := re.fullmatch(r"([A-Z]*)(\d{1,18})", code):
            if match[2].startswith("0") and len(match[2]) > 1:
                return False
            series[match[1]].add(int(match[2]))
    span = sum(max(numbers) - min(numbers) + 1 for numbers in series.values())
    carries = any(numbers >= {8, 9, 10, 11} for numbers in series.values())
    is_uneven = any(len(str(min(numbers))) < len(str(max(numbers))) for numbers in series.values())
    return carries or (is_uneven and sum(map(len, series.values())) > 0.7 * span)


def _prefix_owners(codes: Collection[str]) -> dict[str, str]:
    """Map each prefix to the code that stands for it. The range 31-33 stands for three."""
    owners: dict[str, str] = {}
    for code in sorted(codes):
        span, numbers = _RANGE.fullmatch(code), range(0)
        if span and len(span[1]) == len(span[2]) and span[1] not in codes:
            numbers = range(int(span[1]), int(span[2]) + 1)
        prefixes = [str(number).zfill(len(code) // 2) for number in numbers[:100]]
        owners |= dict.fromkeys(prefixes or [code], code)
    return owners


def _by_prefix(source: PathLike, codes: set[str]) -> dict[str, str]:
    """Map each code to the longest code that it starts with."""
    owners, parents = _prefix_owners(codes), {}
    lengths = sorted(set(map(len, owners)), reverse=True)
    for prefix, code in owners.items():
        starts = [prefix.rpartition("-")[0], *(prefix[:n] for n in lengths if n < len(prefix))]
        parents[code] = next((owners[start] for start in starts if start in owners), "")
    top = min((len(prefix) for prefix in owners if not prefix.isalpha()), default=0)
    if lost := [code for code in owners if len(code) > top and parents.get(code) == ""]:
        problem = f"{len(lost):,} codes start with no other code, and were made roots"
        warn_about(source, f"{problem} ({preview(lost, 3)}). Add rows for their parents")
    return parents


def _by_dots(codes: set[str]) -> dict[str, str]:
    """Map each dotted code to its parent: 01.11 is under 01.1 in NACE, but 1.11 is under 1."""
    parents = {code: code.rpartition(".")[0] for code in codes if "." in code}
    longer = {code: code[:-1] for code, above in parents.items() if len(code) > len(above) + 2}
    groups = parents.keys() - longer.keys()
    counts_to_ten = any(
        all(f"{parents[code]}.{number}" in codes for number in range(1, 11))
        for code in longer
        if code.endswith(".10")
    )
    is_decimal = codes.issuperset(longer.values()) and 2 * len(set(longer.values())) > len(groups)
    return parents | longer if is_decimal and not counts_to_ten else parents


def _by_section(codes: list[str], parents: dict[str, str]) -> dict[str, str]:
    """Put numbered divisions under the letter above them, as NACE and ISIC list their sections."""
    roots = [code for code in codes if not parents.get(code)]
    shape = "".join(
        "A" if len(c) == 1 and c.isupper() else "1" if c.isdigit() else "?" for c in roots
    )
    sections, section = {}, ""
    for code in roots if re.fullmatch("(A1+)+", shape) else ():
        if code.isdigit():
            sections[code] = section
        else:
            section = code
    return sections
