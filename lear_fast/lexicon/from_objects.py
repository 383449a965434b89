"""Pairs from Python objects: lists, arrays, dicts and Series."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from numbers import Real
from typing import Any

import numpy as np

from ..io.pairs import Columns, Numbering, Pairs, is_header
from ..io.table import schemas
from ..io.table.values import restore_int, warn_of_false_pairs
from ..support.messages import preview, quoted, warn


def read(name: str, source: Any, columns: Columns, has_table: bool) -> Pairs:
    """Read one relation. If the call `has_table`, `columns` may be meant only for that."""
    if not _is_iterable(source):
        raise ValueError(f"{name} is {quoted(source)}: give pairs of words, or a path")
    chosen = list(columns) if columns not in (None, "all") and columns else []
    if isinstance(source, Mapping) and _is_by_column(source):
        titles = list(map(str, source))
        named = {title.casefold() for title in titles}
        if chosen and all(
            c.casefold() in named if isinstance(c, str) else not has_table for c in chosen
        ):
            from ..io import relations

            return relations.from_columns(titles, list(map(list, source.values())), name, columns)
        if schemas.pair_columns(titles, name) or is_header(titles, name, True):
            warn(
                f"{name}: the keys {preview(titles)} were taken for head words: if they name "
                "columns, say which two with columns="
            )
    if isinstance(source, Mapping) or _has_heads(name, source):
        pairs = _number(name, _expand(name, source.items()))
    else:
        listed = iter(source.tolist() if isinstance(source, np.ndarray) else source)
        if chosen and not has_table:
            return _number(name, _picked(name, listed, chosen))
        pairs = _number(name, listed)
    if chosen and (not has_table or (name == "hypernyms" and chosen == [1, 0])):
        warn(f"columns= was not applied to {name}, which is not a table: give (specific, general)")
    return pairs


def _is_iterable(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _is_by_column(source: Mapping[Any, Any]) -> bool:
    values = source.values()
    if not 1 < len(source) < 1000 or not all(
        _is_iterable(v) and isinstance(v, Sized) for v in values
    ):
        return False
    return len(set(map(len, values))) == 1


def _has_heads(name: str, source: Any) -> bool:
    """Return whether this is a Series that is indexed by head word, rather than one of pairs."""
    if not hasattr(source, "iloc") or not all(isinstance(head, str) for head in source.index):
        return False
    if len(source) and all(isinstance(value, tuple) and len(value) == 2 for value in source):
        warn(f"{name}: the tuples were taken for pairs: if the index has their heads, give lists")
        return False
    return True


def _expand(name: str, items: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
    """Yield each head word with each related word. Those may be keys, with scores as values."""
    denied = 0
    for head, related in items:
        if isinstance(related, Mapping) and name != "antonyms":  # whose similarity may well be low
            scores = {w: s for w, s in related.items() if isinstance(s, Real | np.bool_)}
            kept = [word for word in related if not float(scores.get(word, 1)) <= 0]
            related, denied = kept, denied + len(related) - len(kept)
        yield from ((head, word) for word in (related if _is_iterable(related) else [related]))
    warn_of_false_pairs(name, denied)


def _picked(name: str, rows: Iterator[Any], columns: list[Any]) -> Iterator[Any]:
    for row in rows:
        try:
            yield [restore_int(row[column]) for column in columns] if _is_iterable(row) else row
        except (LookupError, TypeError):
            if not _is_pair(row, ordered=False):
                raise ValueError(f"{name} holds {quoted(row)}: correct columns=") from None
            warn(f"columns= was not applied to {name}, whose pairs have no such columns")
            yield row
            yield from rows


def _is_pair(value: Any, *, ordered: bool) -> bool:
    """Test for a pair. A set has no order, and iterating over a record would give its keys."""
    if isinstance(value, Mapping) or (ordered and isinstance(value, set | frozenset)):
        return False
    return _is_iterable(value) and isinstance(value, Sized) and len(value) == 2


def _number(name: str, source: Iterator[Any]) -> Pairs:
    numbers, pieces = Numbering(), [np.empty(0, np.int32)]
    while piece := list(islice(source, 1 << 16)):
        if not set(map(type, piece)) <= {tuple, list} or set(map(len, piece)) != {2}:
            for pair in piece:
                if not _is_pair(pair, ordered=name == "hypernyms"):
                    raise ValueError(f"{name} holds {quoted(pair)}: give (word, word) pairs")
        try:
            pieces.append(numbers.of(chain(*piece)))
        except TypeError as error:
            raise ValueError(f"{name} holds something that is not a word: {error}") from None
    return Pairs(list(numbers), np.concatenate(pieces).reshape(-1, 2))
