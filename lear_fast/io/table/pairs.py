"""Pair lists, head-word lexicons and data frames, as pairs of terms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, product
from typing import Any, NamedTuple

import numpy as np

from ..._texts import number_pairs
from ...numerics.rows import Indices
from ...support.messages import preview, printable, warn
from ..files import FileError, PathLike
from ..sources import Source
from . import delimited, frames, headers, layouts, lists
from .layouts import ASK, Columns, Layout
from .rows import Block, Row, Table, warn_of_comments

MAX_TERMS = 1000  # on a line of a search engine's synonyms, all of which pair with one another

_NULLS = ("NULL", "\\N", "owl:Thing", "http://www.w3.org/2002/07/owl#Thing")
_RULE = re.compile(r"^[^#\t\n]*[^#\s,;\"] *=> *[^\s,;\"]", re.M)


class Pairs(NamedTuple):
    """Each term is held once, and the pairs as its number: millions of pairs stay small."""

    terms: list[Any]
    rows: Indices


class Numbering(defaultdict[Any, int]):
    def __init__(self) -> None:
        super().__init__()
        self.default_factory = self.__len__

    def of(self, terms: Iterable[Any]) -> Indices:
        return np.fromiter(map(self.__getitem__, terms), np.int32)


def numbered(pairs: Iterable[Iterable[Any]]) -> Pairs:
    numbers = Numbering()
    rows = numbers.of(chain.from_iterable(pairs)).reshape(-1, 2)
    return Pairs(list(numbers), rows)


def read(table: Table, relation: str, columns: Columns) -> Pairs:
    path = table.source
    layout, start = layouts.of_table(table, relation, columns)
    header = table.sample[start - 1].cells if start else []
    widths = {len(row.cells) for row in table.sample[start:] if not row.marked} - {1}
    numbers, parts = Numbering(), []
    doubtful, first = [], None
    parentless: dict[str, int] = {}
    loose: list[str] = []  # the terms of single rows, since the last block
    for piece in table.pieces(start):
        if isinstance(piece, Block) and (both := _plain_columns(piece, layout, header)):
            parts += [numbers.of(loose), number_pairs(numbers, *both)]
            loose = []
            continue
        for row in [piece] if isinstance(piece, Row) else piece.rows():
            if row.cells == header:  # files joined end to end repeat their header
                continue
            if row.comment:
                doubtful += [row] * (table.delimiter != " " and len(row.cells) in widths)
                continue
            first = first or row
            head, *related = _cells(table, row, layout, header)
            if header and relation == "hypernyms" and head and not any(related):
                parentless[head] = row.line
            for word in filter(None, related):
                loose += head, word
        if len(loose) > 1 << 16:
            parts.append(numbers.of(loose))
            loose = []
    rows = np.concatenate([*parts, numbers.of(loose)]).reshape(-1, 2)
    warn_of_comments(path, doubtful)
    if first and not len(rows):
        problem = f"no line holds a pair; this one has {preview(first.cells)}"
        remedy = "give two words, split by a tab, a comma, a semicolon or a space"
        raise FileError(path, f"{problem}: {remedy}", first.line)
    if not len(rows):
        warn(f"{printable(path)} holds no pairs")
    pairs = Pairs(list(numbers), rows)
    if header:
        name = header[min(layout[1] if layout else 1, len(header) - 1)]
        pairs = _split_cells(pairs, name, parentless)
        _warn_of_orphans(path, pairs, parentless)
    return pairs


def from_frame(names: list[Any], values: list[list[Any]], relation: str, columns: Columns) -> Pairs:
    """Unlike a file's, its whole numbers stay numbers."""
    titles = list(map(str, names))
    layout = layouts.of_frame(titles, relation, columns)
    missing = 0

    def given() -> Iterator[tuple[Any, Any]]:
        nonlocal missing
        for head, *related in zip(*(map(_term, values[at]) for at in layout), strict=True):
            for cell in related:
                for word in map(_term, cell) if frames.is_group(cell) else [cell]:
                    if frames.is_missing(word):
                        missing += 1
                    elif word != "":
                        yield head, word

    try:
        pairs = numbered(given())
    except TypeError as error:
        raise ValueError(f"{relation} holds something that is not a word: {error}") from None
    if missing:
        warn(
            f"{relation}: {missing:,} missing cells give no pair. pandas also reads the words "
            "null and nan as missing, unless it is given keep_default_na=False"
        )
    name = names[layout[-1]]
    return _split_cells(pairs, name, values[layout[0]]) if isinstance(name, str) else pairs


def has_rules(source: Source) -> bool:
    """Whether this is a list of synonyms as Solr and Elasticsearch take it, with "a, b => c"."""
    return any("=>" in text and _RULE.search(text) for _, text in source.blocks())


def read_rules(source: Source) -> Pairs:
    def given() -> Iterator[Iterable[tuple[str, ...]]]:
        for line, text in delimited.filled(source.blocks()):
            if text.lstrip().startswith("#"):
                continue
            sides = [_listed(side) for side in re.split(r"(?<!\\)=>", text)]
            unsplit = any(len(side) == 1 and re.search(r"\t|; ", side[0]) for side in sides)
            if len(sides) > 2 or not all(sides) or unsplit or sum(map(len, sides)) > MAX_TERMS:
                problem = f"give 'a, b, c' or 'a, b => c', with {MAX_TERMS:,} terms at most"
                raise FileError(source.path, problem, line)
            yield product(*sides) if len(sides) == 2 else combinations(sides[0], 2)

    return numbered((a, b) for a, b in chain.from_iterable(given()) if a != b)


def _listed(text: str) -> list[str]:
    terms = (re.sub(r"\\(.)", r"\1", term).strip() for term in re.split(r"(?<!\\),", text))
    return list(filter(None, terms))


def _term(cell: Any) -> Any:
    return cell.strip() or cell if isinstance(cell, str) else frames.whole(cell)


def _plain_columns(block: Block, layout: Layout, header: list[str]) -> list[list[str]] | None:
    """The heads and their partners, if each row is one pair and no more."""
    layout = layout or list(range(len(block.columns)))
    if (
        len(layout) != 2
        or max(layout) >= len(block.columns)
        or len(block.columns) > len(header) == 2
    ):
        return None
    both = [block.columns[column] for column in layout]
    repeated = len(header) > layout[0] and header[layout[0]] in both[0]
    return both if all(map(all, both)) and not repeated else None


def _cells(table: Table, row: Row, layout: Layout, header: list[str]) -> list[str]:
    cells, delimiter = row.cells, table.delimiter
    if layout and len(cells) > len(header) == 2:
        problem = f"{len(cells)} cells stand under 2 names: quote a term that holds "
        raise FileError(table.source, f"{problem}{delimiter!r}, or {ASK}", row.line)
    if row.whole and (mixed := _other_delimiter(cells[0], delimiter, table.sample)):
        problem = f"this line is split by {mixed!r} and the others by {delimiter!r}: use one"
        raise FileError(table.source, problem, row.line)
    if layout is not None:
        cells = [cells[column] if column < len(cells) else "" for column in layout]
    if not cells[0] and any(cells):
        problem = f"{preview(filter(None, cells), 1)} has no partner: fill in the empty cell"
        raise FileError(table.source, problem, row.line)
    return cells


def _split_cells(pairs: Pairs, name: str, lone: Iterable[Any]) -> Pairs:
    """Under a header, a cell may hold several terms, or a database's word for none."""
    terms, rows = pairs
    texts = [term for term in terms if isinstance(term, str)]
    if not lists.holds_several(texts) and set(_NULLS).isdisjoint(texts):
        return pairs
    heads = {terms[at] for at in np.unique(rows[:, 0]).tolist()}.union(lone)
    several = {text: lists.split(text) for text in texts if text not in heads}
    # A semicolon may be a letter, unless the name is plural or the file knows such pieces.
    pieces = (part for parts in several.values() if len(set(parts)) > 1 for part in parts)
    known = heads.union(texts)
    listed = headers.is_plural(name) or any(len(part) > 2 and part in known for part in pieces)
    several = {text: parts for text, parts in several.items() if parts and (listed or "|" in text)}
    if headers.parse(name).kind == "parent":
        several |= {null: [] for null in _NULLS if null not in heads}
    return numbered(
        (terms[head], word)
        for head, cell in rows.tolist()
        for word in several.get(terms[cell], [terms[cell]])
    )


def _warn_of_orphans(path: PathLike, pairs: Pairs, parentless: dict[str, int]) -> None:
    above = np.unique(pairs.rows[:, 1]).tolist() if parentless else []
    parents = {pairs.terms[at] for at in above}
    if lines := {term: line for term, line in parentless.items() if term not in parents}:
        warn(
            f"{printable(path)}, line {min(lines.values())}: {len(lines):,} terms have no parent "
            f"and no child ({preview(lines, 3)}): if cells were merged, fill in each row's parent"
        )


def _other_delimiter(cell: str, delimiter: str, sample: list[Row]) -> str:
    """The mark that splits a lone cell, where the file's other terms are single words."""
    for mark in set("\t ,;") - {delimiter}:
        if len(cell.split(mark)) == 2 and [cell] != sample[0].cells:
            terms = (term for row in sample if len(row.cells) > 1 for term in row.cells)
            if not any(mark in term for term in terms):
                return mark
    return ""
