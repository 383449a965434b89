"""JSON Lines: a record on each line, with a word and its vector."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from ...support.words import Word
from ..files import FileError, PathLike, codec
from ..records import Contents
from . import columns, frames, labels
from .cells import RowError
from .request import Request

_NUMBERS = re.compile(r"\[[-+.\deE,\[\] ]*[\],]\s*")
_REMEDY = (
    "save one to a line, as to_json(orient='records', lines=True) does. A JSON object of word to "
    "vector can be passed as a dict"
)


def recognise(head: bytes, encoding: str | None) -> bool:
    """By a quoted name and a colon, or a line that is a list of numbers: no row of GloVe is."""
    text = head.decode(codec(encoding), "replace").lstrip()
    start, line = "".join(text[:4000].split()), text.partition("\n")[0]
    named = start.startswith(('{"', '[{"')) and '":' in start
    return named or ("," in line and _NUMBERS.fullmatch(line) is not None)


def _records(path: PathLike, lines: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            problem = f"this is not one whole JSON record ({getattr(error, 'msg', 'too large')})"
            raise FileError(path, f"{problem}: {_REMEDY}", number) from None
        if isinstance(record, list) and not any(isinstance(item, dict) for item in record[:1]):
            record = {"vector": record}
        if not isinstance(record, dict):
            raise FileError(path, f"this is not one JSON record: {_REMEDY}", number)
        yield number, record


def read(path: PathLike, lines: Iterator[str], ask: Request) -> Contents:
    words: list[Word] = []
    values = bytearray()
    records = _records(path, lines)
    sample = list(islice(records, columns.SAMPLE))
    names = list(dict.fromkeys(name for _, record in sample for name in record))
    if len(sample) == 1 and len(names) > 1 and ask.vector_column is None:
        line, record = sample[0]
        if all(isinstance(value, list) for value in record.values()):
            raise FileError(path, f"this is a whole table, not one record: {_REMEDY}", line)
    try:
        cells = [[record.get(name) for _, record in sample] for name in names]
        layout = columns.choose(names, cells, ask)
    except ValueError as error:
        raise FileError(path, str(error)) from None
    if layout.word is None and ask.words is None:
        raise FileError(path, columns.NO_WORDS)
    used = layout.numbers + ([] if layout.word is None else [layout.word])
    records = chain(sample, records)
    wanted = islice(records, ask.limit)
    while batch := list(islice(wanted, 1 + (1 << 16) // layout.dim)):
        table = {i: [record.get(names[i]) for _, record in batch] for i in used}
        try:
            new_words, rows = frames.convert(table, layout)
        except RowError as error:
            raise FileError(path, str(error), batch[error.row][0]) from None
        words += new_words
        values += rows.ravel().data
    matrix = np.frombuffer(values, np.float32).reshape(-1, layout.dim)
    if layout.word is None:
        return labels.attach(path, matrix, len(matrix) + sum(1 for _ in records), ask)
    return Contents(words, matrix)
