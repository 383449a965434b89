"""Pair lists, head-word lexicons and taxonomies, as pairs of terms.

A layout is a list of columns: the head word's, then its related words'. None stands for all.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, dropwhile
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._texts import number_pairs
from ..numerics.rows import Indices
from ..support.messages import preview, printable, quoted, warn
from .files import FileError, PathLike, plain_suffix
from .table import schemas, values
from .table.header import find_column, find_header, find_named_header, has_names, is_index, names_of
from .table.rows import NO_HEADER, Block, Row, Table, rows_of
from .taxonomy.builder import NOTHING, Hierarchy, Listing

Columns: TypeAlias = Sequence[str | int] | str | None
Layout: TypeAlias = list[int] | None

_ASK = "say which two hold the words with columns=, or give columns='all' for head-word lists"
_DIRECTION = "the first column for the specific word: name the columns child and parent to be sure"


class Pairs(NamedTuple):
    """Pairs as indices into a list of terms, which keeps millions of them small."""

    terms: list[Any]
    rows: Indices


NO_PAIRS = Pairs([], np.empty((0, 2), np.int32))


class Numbering(defaultdict[Any, int]):
    """Gives each new term the next index."""

    def __init__(self) -> None:
        super().__init__()
        self.default_factory = self.__len__

    def of(self, terms: Iterable[Any]) -> Indices:
        """Return the index of each term."""
        return np.fromiter(map(self.__getitem__, terms), np.int32)


def numbered(pairs: Iterable[Iterable[Any]]) -> Pairs:
    """Convert pairs of terms to `Pairs`."""
    numbers = Numbering()
    rows = numbers.of(chain.from_iterable(pairs)).reshape(-1, 2)
    return Pairs(list(numbers), rows)


def check_columns(columns: Any) -> None:
    """Raise a ValueError unless this is a valid value of `columns=`."""
    is_two = isinstance(columns, list | tuple) and len(columns) == 2 and columns[0] != columns[1]
    if is_two and all(isinstance(c, str) or (isinstance(c, int) and c >= 0) for c in columns):
        return
    if columns is not None and columns != "all":
        raise ValueError(f"columns is {quoted(columns)}: give two names or numbers, or 'all'")


def read(table: Table, relation: str, columns: Columns) -> Pairs:
    """Read one relation's pairs from a table of text."""
    layout, start = _find_layout(table, relation, columns)
    header = table.sample[start - 1] if start else NO_HEADER
    names = _names(table, header)
    truth = _truth_columns(names, layout, relation)
    numbers, parts, first, denied = Numbering(), [], None, 0
    parentless: dict[str, int] = {}
    pending: list[str] = []  # the terms of single rows, since the last block
    for part in table.body(start, header):
        if isinstance(part, Block) and (both := _two_columns(part, layout, names, truth)):
            parts += [numbers.of(pending), number_pairs(numbers, *both)]
            pending = []
            continue
        for row in rows_of(part):
            first = first or row
            head, *related = _words(table, row, layout, names)
            if any(values.is_false(row.cell(column)) for column in truth):
                denied += any(related)
                continue
            if names and relation == "hypernyms" and head and not any(related):
                parentless[head] = row.line
            for word in filter(None, related):
                pending += head, word
        if len(pending) > 1 << 16:
            parts.append(numbers.of(pending))
            pending = []
    rows = np.concatenate([*parts, numbers.of(pending)]).reshape(-1, 2)
    pairs = Pairs(list(numbers), rows)
    table.check(pairs.terms)
    values.warn_of_false_pairs(table.source, denied, preview(names[column] for column in truth))
    if first and not len(rows) and not denied:
        problem = f"no line holds a pair; this one has {preview(first.cells)}"
        remedy = "give two words, split by a tab, a comma, a semicolon or a space"
        raise FileError(table.source, f"{problem}: {remedy}", first.line)
    if not len(rows):
        warn(f"{printable(table.source)} holds no pairs")
    elif table.delimiter == " " and plain_suffix(table.source) in (".csv", ".tsv"):
        lone = sum(row.filled == 1 for row in table.data())
        if 2 * lone > len(table.data()):
            table.warn(f"it seems to list terms, but was split into {preview(pairs.terms, 2)}")
    if names:
        pairs = _split_lists(pairs, header.cell(layout[1] if layout else 1), parentless)
        _warn_of_orphans(table, pairs, parentless)
    return pairs


def from_columns(
    names: list[Any], cells: list[list[Any]], relation: str, columns: Columns
) -> Pairs:
    """Read one relation's pairs from columns of Python values. Whole numbers stay numbers."""
    titles = ["" if is_index(title) else title for title in map(str, names)]
    if len(set(names)) < len(names):
        raise ValueError(f"{relation} has the columns {preview(names, 10)}: give each its own name")
    layout = _frame_layout(titles, relation, columns)
    if not layout or max(layout) >= len(names):
        raise ValueError(f"{relation} has the columns {preview(names, 10)}: {_ASK}")
    for column in _truth_columns(titles, layout, relation):
        kept = [not values.is_false(values.to_text(cell)) for cell in cells[column]]
        values.warn_of_false_pairs(relation, kept.count(False), quoted(titles[column]))
        cells = [list(compress(each, kept)) for each in cells]
    missing = 0

    def given() -> Iterator[tuple[Any, Any]]:
        nonlocal missing
        for head, *related in zip(*(map(_term, cells[column]) for column in layout), strict=True):
            for cell in related:
                for word in map(_term, cell) if values.is_list(cell) else [cell]:
                    if values.is_missing(word):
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
    return _split_lists(pairs, name, cells[layout[0]]) if isinstance(name, str) else pairs


def of_hierarchy(tree: Hierarchy, key: str) -> dict[str, Pairs]:
    """Return a taxonomy's edges and synonyms as pairs of labels, or its edges as pairs of ids."""
    if key == "label" and len(set(tree.labels)) < len(tree.labels):
        shared = [label for label, count in Counter(tree.labels).items() if count > 1]
        warn(
            f"concepts that share a label are merged in the constraints ({len(shared):,} "
            f"labels: {preview(shared, 3)}): a taxonomy's key='id' keeps them apart"
        )
    names = tree.ids if key == "id" else tree.labels

    def paired(listing: Listing) -> Pairs:
        places = len(names) + np.arange(len(listing.texts))
        return Pairs(
            names + listing.texts, np.column_stack([listing.rows, places]).astype(np.int32)
        )

    terms, outside = paired(tree.outside)
    edges = np.concatenate([tree.edges, outside])
    return {
        "synonyms": paired(NOTHING if key == "id" else tree.synonyms),
        "hypernyms": Pairs(terms, edges[np.argsort(edges[:, 0], kind="stable")]),
    }


def is_header(names: list[str], relation: str, in_sheet: bool) -> bool:
    """Return whether these are column names, rather than a pair such as "term word"."""
    words, kinds = list(map(schemas.main_word, names)), list(map(schemas.word_kind, names))
    known = ["term", "edge", *(["parent", "child"] if relation == "hypernyms" else [relation])]
    directed = sum(kind in ("parent", "child") for kind in kinds)
    if relation == "hypernyms" and len(names) == 2 and all(words) and directed == 1:
        return False
    found = [word for word, kind in zip(words, kinds, strict=True) if kind in known]
    return len(found) >= 2 and (in_sheet or len(set(found)) == 1 or found == schemas.EDGE_COLUMNS)


def _frame_layout(names: list[str], relation: str, columns: Columns) -> Layout:
    if columns is not None:
        found = has_names(Row(1, names), columns) or columns == "all"
        return (_chosen(names, columns) or list(range(len(names)))) if found else None
    layout = schemas.pair_columns(names, relation)
    if relation == "hypernyms":
        layout = layout or schemas.pair_by_one_name(names)
        if not layout and schemas.may_be_reversed(names):
            warn(f"hypernyms has the columns {preview(names)}, and we took {_DIRECTION}")
    named = [0, 1] if len(names) == 2 else _after_index(names)
    return layout or (named if len(named) == 2 else None)


def _after_index(names: list[str]) -> list[int]:
    """Return the columns to the right of any unnamed ones, such as pandas's row numbers."""
    return list(dropwhile(lambda column: is_index(names[column]), range(len(names))))


def _find_layout(table: Table, relation: str, columns: Columns) -> tuple[Layout, int]:
    """Return the layout, and the index of the first row under any title and header."""
    path, sample = table.source, table.sample
    data = [row for row in sample if not row.marked] or table.data()
    width = max((len(row.cells) for row in data), default=0)
    in_sheet = table.delimiter in ",;|" or plain_suffix(path) in (".csv", ".tsv")
    if columns not in (None, "all") and columns and any(isinstance(c, str) for c in columns):
        header = find_named_header(table, columns)
        return _chosen(_names(table, sample[header]), columns), header + 1

    def by_names(index: int) -> Layout:
        layout = schemas.pair_columns(_names(table, sample[index]), relation)
        return layout or (_by_one_name(table, index, in_sheet) if relation == "hypernyms" else None)

    def score(index: int) -> bool:
        names = _names(table, sample[index])
        if sample[index].marked and len(names) != width:
            return False
        below_pairs = not in_sheet and any(r.filled > 1 and not r.marked for r in sample[:index])
        if below_pairs and any(len(row.cells) > len(names) for row in table.data(index + 1)):
            return False  # a row of a ragged lexicon
        return bool(by_names(index)) or is_header(names, relation, in_sheet)

    if data and (index := find_header(sample, score)) is not None:
        layout, names, line = by_names(index), _names(table, sample[index]), sample[index].line
        named = _after_index(names)
        if not layout and columns is None and len(named) > 2:
            raise FileError(path, f"the columns are {preview(names, 10)}: {_ASK}", line)
        plain = all(name.isalpha() and name.islower() for name in sample[index].cells)
        known = layout and schemas.count_known(names) > 1
        if plain and not known and names[:2] != schemas.EDGE_COLUMNS:
            remedy = "if these are words, put the header word1, word2 above them"
            table.warn(f"{preview(names)} was taken for a header: {remedy}", line)
        return (layout or named if columns is None else _chosen([], columns)), index + 1
    if columns is not None:
        if (layout := _chosen([], columns)) and data and max(layout) >= width:
            raise FileError(path, f"it has {width} columns, numbered from 0: correct columns=")
        return layout, 0
    # A search engine's list of synonyms has no columns, however even its lines are.
    is_typed = table.delimiter == "," and all(c[:1] == " " for row in data for c in row.raw[1:])
    is_solr = relation == "synonyms" and is_typed and plain_suffix(path) == ".txt"
    _refuse_unclear(path, data, in_sheet and not is_solr)
    if relation == "hypernyms" and data and schemas.may_be_reversed(data[0].cells):
        table.warn(f"{preview(data[0].cells)} was taken for a pair, and {_DIRECTION}", data[0].line)
    # A spreadsheet's table need not start in the first column.
    blank = min((next(i for i, cell in enumerate(row.cells) if cell) for row in data), default=0)
    return (list(range(blank, width)) if blank else None), 0


def _names(table: Table, header: Row) -> list[str]:
    names = names_of(header)
    return names[1:] if table.delimiter == " " and header.cells[:1] == ["#"] else names


def _chosen(names: list[str], columns: Sequence[str | int]) -> Layout:
    if columns == "all":
        return None
    return [find_column(c, names, len(names)) if isinstance(c, str) else c for c in columns]


def _by_one_name(table: Table, index: int, in_sheet: bool) -> Layout:
    """Recognise a header such as "parent, item", though "child, person" may be a pair."""
    names = _names(table, table.sample[index])
    layout, rows = schemas.pair_by_one_name(names), table.data(index + 1)
    if not layout or any(len(row.cells) > len(names) for row in rows):
        return None
    below, above = ({row.cell(column) for row in rows} - {""} for column in layout)
    if (below | above) & set(names) and all(row.cells != names for row in rows):
        return None
    narrows = len(above) <= len(below)
    if any(name.isalpha() and name.islower() and not schemas.parse(name).kind for name in names):
        return layout if in_sheet and narrows and names[min(layout)] != "child" else None
    is_plain = {"parent", "child"} & set(map(str.lower, names))
    return layout if narrows or is_plain or schemas.count_known(names) == 2 else None


def _refuse_unclear(path: PathLike, data: list[Row], in_sheet: bool) -> None:
    """Without a header, cells past the second must be related words, not scores or labels."""
    rows = [row for row in data if row.filled > 1]
    if not (wide := [row for row in rows if row.filled > 2]):
        return
    if wide == data[:1] and len(rows) > 1 and data[1].is_apart_from(data[0]):
        problem = "is this a title or a head word's list? Start it with #, or give columns='all'"
        raise FileError(path, problem, wide[0].line)
    body = wide[1:] or wide  # the first may be a header in words that we do not know
    even = len(wide) == len(rows) and len({len(row.cells) for row in wide}) == 1
    columns = list(zip(*(row.cells for row in body), strict=False))
    scores = any(all(map(values.is_number, column)) for column in columns)
    labels = even and any(2 * len(set(column)) <= len(body) for column in columns[1:])
    if scores or labels or (even and in_sheet):
        problem = f"the columns are like {preview(body[0].cells)}"
        raise FileError(path, f"{problem}: {_ASK}", body[0].line)


def _truth_columns(names: list[str], layout: Layout, relation: str) -> list[int]:
    """Return the columns that say whether a pair holds. Antonyms may well have low scores."""
    found = schemas.find_columns(names, schemas.TRUTH_COLUMNS) if layout else []
    scores = [c for c in found if relation == "antonyms" and "score" in names[c].lower()]
    return [column for column in found if column not in (*(layout or ()), *scores)]


def _term(cell: Any) -> Any:
    if isinstance(cell, bytes):
        return cell.decode().strip()
    return cell.strip() or cell if isinstance(cell, str) else values.restore_int(cell)


def _two_columns(
    block: Block, layout: Layout, names: list[str], truth: list[int]
) -> list[list[str]] | None:
    """Return the heads and their partners, if each row of the block is exactly one true pair."""
    width = len(block.columns)
    layout = layout or list(range(width))
    if len(layout) != 2 or max(layout + truth) >= width or width > len(names) == 2:
        return None
    both = [block.columns[column] for column in layout]
    is_denied = any(any(map(values.is_false, set(block.columns[column]))) for column in truth)
    return both if all(map(all, both)) and not is_denied else None


def _words(table: Table, row: Row, layout: Layout, names: list[str]) -> list[str]:
    """Return a row's head word and its related words."""
    cells, delimiter = row.cells, table.delimiter
    if layout and len(cells) > len(names) == 2:
        problem = f"the row has {len(cells)} cells, but the table has 2 columns: quote a term that"
        raise FileError(table.source, f"{problem} holds {delimiter!r}, or {_ASK}", row.line)
    if len(row.raw) == 1 and not row.marked and (other := _other_delimiter(table, cells[0])):
        problem = f"this line is split by {other!r} and the others by {delimiter!r}: use one"
        raise FileError(table.source, problem, row.line)
    cells = cells if layout is None else list(map(row.cell, layout))
    if not cells[0] and any(cells):
        problem = f"{preview(filter(None, cells), 1)} has no partner: fill in the empty cell"
        raise FileError(table.source, problem, row.line)
    return cells


def _other_delimiter(table: Table, cell: str) -> str:
    """Return the delimiter that splits a lone cell in two, if no other term of the file has it."""
    for other in "\t ,;".replace(table.delimiter, ""):
        if (
            cell.count(other) == 1
            and [cell] != table.sample[0].cells
            and table.delimiter not in cell
        ):
            terms = (term for row in table.sample if len(row.cells) > 1 for term in row.cells)
            if not any(other in term for term in terms):
                return other
    return ""


def _split_lists(pairs: Pairs, name: str, lone: Iterable[Any]) -> Pairs:
    """Under a header, a cell may hold several terms, or a null."""
    terms, rows = pairs
    texts = [term for term in terms if isinstance(term, str)]
    nulls = values.NO_PARENT if schemas.parse(name).kind == "parent" else set()
    if not values.has_lists(texts) and nulls.isdisjoint(texts):
        return pairs
    heads = {terms[index] for index in np.unique(rows[:, 0]).tolist()}.union(lone)
    lists = {text: values.split(text) for text in texts if text not in heads}
    # A semicolon may be part of a term, unless the name is plural or the parts are terms too.
    pieces = (part for parts in lists.values() if len(set(parts)) > 1 for part in parts)
    known = heads.union(texts)
    listed = schemas.is_plural(name) or any(len(part) > 2 and part in known for part in pieces)
    lists = {text: parts for text, parts in lists.items() if parts and (listed or "|" in text)}
    lists |= {null: [] for null in nulls - heads}
    return numbered(
        (terms[head], word)
        for head, cell in rows.tolist()
        for word in lists.get(terms[cell], [terms[cell]])
    )


def _warn_of_orphans(table: Table, pairs: Pairs, parentless: dict[str, int]) -> None:
    above = np.unique(pairs.rows[:, 1]).tolist() if parentless else []
    parents = {pairs.terms[index] for index in above}
    if lines := {term: line for term, line in parentless.items() if term not in parents}:
        table.warn(
            f"{len(lines):,} terms have no parent and no child ({preview(lines, 3)}): if cells "
            "were merged, fill in each row's parent",
            min(lines.values()),
        )
