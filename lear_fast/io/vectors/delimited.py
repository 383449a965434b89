"""CSV and TSV: a column for each dimension, or a list in one cell."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from typing import IO, TypeAlias

import numpy as np

from ...numerics.rows import Matrix
from ...support.native import core
from ...support.threads import batch_slices, parallel_map
from ...support.words import Word
from ..files import CHUNK, MAX_LINE, FileError, PathLike, codec
from ..records import Contents
from ..table.values import guard, unguard
from . import cells, columns, labels, text
from .cells import RowError, kind_of
from .request import Request

Record: TypeAlias = tuple[int, list[str]]  # its first line, and its cells

_NUMERIC = ("whole", "fraction")
_USUAL_NAME = re.compile(r"|(word|text|token|term|label|name|key|id|item|sentence)s?", re.I)
_QUOTED = re.compile(r'"[^"]+"')


def recognise(head: bytes, ask: Request) -> str | None:
    """The delimiter, unless these are the plain rows of word2vec and GloVe, or no table at all."""
    decoded = head[: 2 * MAX_LINE].decode(codec(ask.encoding), "replace")
    lines = [line + "\n" for line in re.split("\r\n?|\n", decoded, maxsplit=2000)[:2000]]
    first = next((line for line in lines if line.strip()), "")
    if first.startswith(("word,dim_0", "word\tdim_0")):
        return first[4]
    if ask.format is None and ask.words is None and _is_plain(first):
        return None
    scores = {}
    for delimiter in "\t;," + " " * (ask.words is not None):
        rows = []
        with suppress(FileError):  # the head may end within a quote
            for _, row in islice(_records("", lines, delimiter), columns.SAMPLE):
                rows.append(row)
        # A lone cell says nothing of the delimiter.
        scores[delimiter] = sum(len(row) > 1 and _is_data(row[:30] + row[-30:]) for row in rows)
    best = max(scores, key=scores.__getitem__)
    if scores[best]:
        return best
    return "," if ask.format == "csv" or ask.words is not None else None


def _is_plain(line: str) -> bool:
    raw = line.encode()
    word, *rest = line.strip("\n").split("\t")
    if text.HEADER.match(raw):
        return True
    if re.search(r',"(\[|array\()', line):
        return False
    fields = line.split()[1:]
    if not rest and len(fields) > 1 and all(kind_of(field) in _NUMERIC for field in fields):
        return not fields[0].endswith(",")  # ", 0, 1" has no decimal commas
    if not (count := text.count_numbers(raw)) or re.search(r'[,;\t]\s*"?\s*(\[|array\()', line):
        return False
    if not rest:  # "dog, 0.5, 1" ends in one number
        return count > 1 or not re.search("[,;]", line)
    numbers = [field for cell in rest for field in cell.split()]
    table = _QUOTED.fullmatch(word) or _counts_up([word, *rest], ["0.5"]) or len(numbers) > count
    return not table


def _is_data(row: Sequence[str]) -> bool:
    kinds = list(map(kind_of, row))
    return "list" in kinds or any(kind in _NUMERIC for kind in kinds)


def _counts_up(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row is the numbers that pandas gives its columns, and not a word's values."""
    numbers = [cell.strip() for cell in row if kind_of(cell) in _NUMERIC]
    if not row[0].strip():  # over the index, where a spreadsheet may have made 1.0 of 1
        numbers = [f"{float(number.replace(',', '.')):g}" for number in numbers]
    names = [cell.strip() for cell in row if kind_of(cell) not in _NUMERIC]
    start = int(numbers[:1] == ["1"])
    if not numbers or numbers != [str(start + i) for i in range(len(numbers))]:
        return False
    named = all(map(_USUAL_NAME.fullmatch, names)) or (start == 0 and len(numbers) > 3)
    return "" in names[:1] or (named and "fraction" in map(kind_of, below))


def _records(path: PathLike, lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    """The rows that are not empty."""
    lines, number, may_be_bare = iter(lines), 0, delimiter == "\t"
    blank = re.compile(rf'[\s"{delimiter}]*').fullmatch
    for line in lines:
        number += 1
        first = number
        if blank(line) and line.count('"') % 2 == 0:  # an open quote starts a cell
            continue
        row = line.split() if delimiter == " " else line.rstrip("\r\n").split(delimiter)
        if '"' in line and delimiter != " " and not (may_be_bare and _is_bare(row)):
            reader = csv.reader(chain([line], lines), delimiter=delimiter, skipinitialspace=True)
            try:
                row = next(reader)
            except csv.Error as error:
                problem = f"{error}: close each quote, or save such long vectors as Parquet"
                raise FileError(path, problem, first) from None
            number += reader.line_num - 1
        may_be_bare &= not (first == 1 and _is_ours(row))
        yield first, row


def _is_bare(row: list[str]) -> bool:
    """Many a TSV has no quoting, so that a quote which its cell does not close is a letter."""
    return any(cell.startswith('"') and cell.count('"') % 2 for cell in row[:-1])


def read(path: PathLike, lines: Iterator[str], delimiter: str, ask: Request) -> Contents:
    records = _records(path, lines, delimiter)
    names, sample = _header(path, records)
    width = len(sample[0][1])
    by_column = list(zip(*(row for _, row in sample if len(row) == width), strict=True))
    if _is_ours(names) and ask.word_column is None:
        ask = ask._replace(word_column=0)  # whatever its first words look like
    try:
        layout = columns.choose(names, by_column, ask)
    except ValueError as error:
        raise FileError(path, str(error)) from None
    if layout.word is None and ask.words is None:
        raise FileError(path, columns.NO_WORDS)
    # Commas are decimal only in a table that has no points.
    commas = not any("." in cell for i in layout.numbers for cell in by_column[i])
    records = chain(sample, records)
    words, matrix = _gather(path, islice(records, ask.limit), layout, width, commas, ask)
    if layout.word is None:
        return labels.attach(path, matrix, len(matrix) + sum(1 for _ in records), ask)
    if _is_ours(names):
        return Contents(list(map(unguard, words)), matrix)
    trimmed: list[Word] = [word.strip() or word for word in words]
    # In a tokeniser's vocabulary, " the" is not "the".
    return Contents(trimmed if len(set(trimmed)) == len(set(words)) else list(words), matrix)


def _header(path: PathLike, records: Iterator[Record]) -> tuple[list[str] | None, list[Record]]:
    """The names of the columns, if they have any, and the first rows. A title is skipped."""
    top = list(islice(records, columns.SAMPLE))
    width = max((_filled(row) for _, row in top), default=0)
    while width > 1 and _filled(top[0][1]) == 1 and not _is_data(top[0][1]):
        if len(top[0][1]) > 1 and width == 2 and top[0][1][0] == "":  # over pandas's index
            break
        top.pop(0)
    names = None
    if top and (not _is_data(top[0][1]) or (len(top) > 1 and _counts_up(top[0][1], top[1][1]))):
        names = top.pop(0)[1]
    if not top or not _is_data(top[0][1]):
        problem = "expected a row of a word and its numbers: is this a file of vectors?"
        raise FileError(path, problem, top[0][0] if top else None)
    line, row = top[0]
    if names and len(names) == len(row) - 1 and row[-1].strip():  # R has no name over row names
        names = ["", *names]
    if names and _filled(names) != _filled(row):
        for longer, length in ((names, len(row)), (row, len(names))):
            if "".join(longer[length:]).strip():
                raise FileError(path, _wrong_width(len(row), len(names)), line)
    return names and (names + [""] * len(row))[: len(row)], top


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _wrong_width(found: int, width: int) -> str:
    return (
        f"the row has {found:,} cells, not {width:,}: mend it, and put in quotes any cell that "
        "holds the delimiter"
    )


def _gather(
    path: PathLike,
    records: Iterator[Record],
    layout: columns.Layout,
    width: int,
    commas: bool,
    ask: Request,
) -> tuple[list[str], Matrix]:
    words: list[str] = []
    values = bytearray()
    pick = itemgetter(*layout.numbers)
    needed = max(*layout.numbers, layout.word or 0) + 1

    def batches() -> Iterator[tuple[list[int], list[bytes]]]:
        lines: list[int] = []
        rows: list[bytes] = []
        size = 0
        for line, row in records:
            if len(row) < needed or "".join(row[width:]).strip():
                raise FileError(path, _wrong_width(len(row), width), line)
            if layout.word is not None:
                words.append(row[layout.word])
            if layout.listed:
                numbers = cells.unwrapped(pick(row))
            else:
                joined = " ".join(pick(row)) if layout.dim > 1 else pick(row)
                numbers = (joined.replace(",", ".") if commas else joined).encode()
            lines.append(line)
            rows.append(numbers.replace(b"\n", b" "))
            if (size := size + len(numbers) + 1) > CHUNK:
                yield lines, rows
                lines, rows, size = [], [], 0
        yield lines, rows

    def parse(batch: tuple[list[int], list[bytes]]) -> Matrix:
        try:
            return cells.from_text(batch[1], layout.dim)
        except RowError as error:
            raise FileError(path, str(error), batch[0][error.row]) from None

    # Splitting the lines is most of the work, so one thread keeps up with it.
    parallel_map(
        parse, batches(), min(ask.threads, 2), lambda _, rows: values.extend(rows.ravel().data)
    )
    return words, np.frombuffer(values, np.float32).reshape(-1, layout.dim)


def _names(dim: int) -> list[str]:
    return ["word", *(f"dim_{i}" for i in range(dim))]


def _is_ours(names: list[str] | None) -> bool:
    return names is not None and names == _names(len(names) - 1)


def fits(word: str) -> bool:
    """Whether it reads back as it is."""
    return len(word) < csv.field_size_limit() - 1 and not re.search("[\0\ud800-\udfff]", word)


def write(stream: IO[bytes], contents: Contents, delimiter: str, threads: int) -> None:
    words, matrix = contents.words, contents.matrix
    mark = delimiter.encode()
    needs_quotes = re.compile(r'[",;\s]').search

    def cell(word: Word) -> bytes:
        safe = guard(str(word))
        return ('"' + safe.replace('"', '""') + '"' if needs_quotes(safe) else safe).encode()

    def lines(span: slice) -> bytes:
        numbers = core.format_rows(b"", matrix[span]).replace(b" ", mark).splitlines(True)
        return b"".join(chain(*zip(map(cell, words[span]), numbers, strict=True)))

    stream.write(delimiter.join(_names(matrix.shape[1])).encode() + b"\n")
    blocks = batch_slices(len(matrix), (1 << 15) // matrix.shape[1])
    parallel_map(lines, blocks, threads, lambda _, block: stream.write(block))
