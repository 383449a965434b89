"""Tables of vectors as CSV and TSV: a column for each dimension, or a list in one cell."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from typing import IO, TypeAlias

from ...numerics.rows import Matrix
from ...support.messages import quoted
from ...support.native import core
from ...support.threads import batch_slices, parallel_map
from ...support.words import Word
from ..files import CHUNK, MAX_LINE, FileError, PathLike, codec, warn_about
from ..records import Contents, ReadOptions
from ..table.delimited import DELIMITERS, excel_hint, is_comment, records
from ..table.header import find_header
from ..table.rows import Row, is_footer, trimmed
from ..table.values import NULLS, guard, unguard
from . import cells, table, text, word_lists
from .cells import NUMERIC, kind_of
from .columns import SAMPLE, Layout

Record: TypeAlias = tuple[int, list[str]]  # its first line's number, and its cells

_USUAL_NAME = re.compile(r"|(# ?)?(word|text|token|term|label|name|key|id|item|sentence)s?", re.I)


def find_delimiter(head: bytes, options: ReadOptions) -> str | None:
    """Return the delimiter of a table, or None for word2vec or GloVe text and anything else."""
    decoded = head[: 2 * MAX_LINE].decode(codec(options.encoding), "replace")
    lines = [line + "\n" for line in re.split("\r\n?|\n", decoded, maxsplit=2000)[:2000]]
    first = next((line for line in lines if line.strip()), "")
    if first.startswith(("word,dim_0", "word\tdim_0")):
        return first[4]
    if hint := excel_hint(first.rstrip("\n")):
        return hint
    if options.format is None and options.words is None and _is_word2vec_line(first):
        return None
    scores = {}
    for delimiter in DELIMITERS if options.words is None else DELIMITERS + " ":
        scores[delimiter] = 0
        with suppress(FileError):  # the head may end inside a quoted cell
            for _, row in islice(_records("", lines, delimiter), 2 * SAMPLE):
                scores[delimiter] += len(row) > 1 and _has_numbers(row[:30] + row[-30:])
    if scores[best := max(scores, key=scores.__getitem__)]:
        return best
    return "," if options.format == "csv" or options.words is not None else None


def _is_word2vec_line(line: str) -> bool:
    """Return whether a first line is a `count dim` header, or a word and its numbers."""
    raw = line.encode()
    word, *rest = line.strip("\n").split("\t")
    if text.HEADER.match(raw):
        return True
    if re.search(r',"(\[|array\()', line):
        return False
    fields = line.split()[1:]
    if not rest and len(fields) > 1 and all(kind_of(field) in NUMERIC for field in fields):
        return not fields[0].endswith(",")  # in ", 0, 1" the commas are delimiters
    if not (count := text.count_numbers(raw)) or re.search(r'[,;\t]\s*"?\s*(\[|array\()', line):
        return False
    if not rest:  # "dog, 0.5, 1" ends in one number
        return count > 1 or not re.search("[,;|]", line)
    if re.fullmatch(r'"[^"]+"', word) or _is_numbered_header([word, *rest], ["0.5"]):
        return False
    return sum(len(cell.split()) for cell in rest) <= count


def _has_numbers(row: Sequence[str]) -> bool:
    return any(kind_of(cell) in ("list", *NUMERIC) for cell in row)


def _is_numbered_header(row: Sequence[str], below: Sequence[str]) -> bool:
    """Return whether a row is pandas' column labels 0, 1, 2, ... and not a word's vector."""
    numbers = [cell.strip() for cell in row if kind_of(cell) in NUMERIC]
    if not row[0].strip():  # above the index; a spreadsheet may have turned 1 into 1.0
        numbers = [f"{float(number.replace(',', '.')):g}" for number in numbers]
    names = [cell.strip() for cell in row if kind_of(cell) not in NUMERIC]
    start = int(numbers[:1] == ["1"])
    if not numbers or numbers != [str(start + i) for i in range(len(numbers))]:
        return False
    named = all(map(_USUAL_NAME.fullmatch, names)) or (start == 0 and len(numbers) > 3)
    return "" in names[:1] or (named and "float" in map(kind_of, below))


def _records(path: PathLike, lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    """Yield the records that are not blank."""
    lines = iter(lines)
    first = next(lines, "")
    # Many TSV files have no quoting, but the ones that we write do.
    split = records(path, chain([first], lines), delimiter, quoted=first.startswith("word\tdim_0"))
    return (record for record in split if any(map(str.strip, record[1])))


def read(path: PathLike, lines: Iterator[str], delimiter: str, options: ReadOptions) -> Contents:
    rows = _records(path, lines, delimiter)
    header, top = _split_header(path, list(islice(rows, 2 * SAMPLE)))
    width = len(top[0][1])
    names = header and _align_header(path, header, *top[0])
    rows = _data_records(path, chain(top, rows), header, width)
    top = list(islice(rows, SAMPLE))
    sample = list(zip(*(row for _, row in top if len(row) == width), strict=True))
    is_ours = names is not None and names == _column_names(len(names) - 1)
    if is_ours and options.word_column is None:
        options = options._replace(word_column=0)  # even if the first words look like numbers
    layout = table.file_layout(path, names, sample, options)
    decimal_commas = not any("." in cell for i in layout.values for cell in sample[i])

    def parse(batch: tuple[list[str], list[bytes]]) -> tuple[list[str], Matrix]:
        return batch[0], cells.from_text(batch[1], layout.dim)

    rows = chain(top, rows)
    batches = _batches(path, islice(rows, options.limit), layout, width, decimal_commas)
    # Splitting the lines is most of the work, so more threads would not help.
    threads = min(options.threads, 2)
    found, matrix = table.concatenate(batches, parse, layout.dim, partial(FileError, path), threads)
    if layout.word is None:
        return word_lists.attach(path, matrix, len(matrix) + sum(1 for _ in rows), options)
    words = list(map(str, found))
    stripped: list[Word] = [unguard(word) if is_ours else word.strip() or word for word in words]
    # In a tokeniser's vocabulary, " the" and "the" are different words.
    return Contents(stripped if is_ours or len(set(stripped)) == len(set(words)) else found, matrix)


def _split_header(path: PathLike, top: list[Record]) -> tuple[list[str] | None, list[Record]]:
    """Return the header, if there is one, and the records from the first row of data."""
    # A comment that is as wide as the data may be the header, as numpy.savetxt writes it.
    widths = {len(row) for _, row in top if _has_numbers(row)}
    top = [(n, r) for n, r in top if not _is_comment(r) or (len(r) in widths and any(r[1:]))]
    rows = [Row(line, trimmed([cell.strip() for cell in row]), raw=row) for line, row in top]
    numeric = [_has_numbers(row.cells) for row in rows] + [False]

    def has_names(i: int) -> bool:
        return not numeric[i] or (numeric[i + 1] and _is_numbered_header(top[i][1], top[i + 1][1]))

    def is_header(i: int) -> bool:
        # Never skip a vector as a title, or take a row of missing values for the header.
        skips_data = any(numeric[j] and rows[j].filled >= min(3, rows[i].filled) for j in range(i))
        has_nulls = not NULLS.union(["NA"]).isdisjoint(rows[i].cells)
        fits = rows[i].filled > 1 and has_names(i) and numeric[i + 1]
        return fits and not (skips_data or has_nulls)

    start = find_header(rows, is_header)
    if start is None:  # skip titles of one cell, but not the header ",vector" above an index
        width = max((row.filled for row in rows), default=0)
        kept = (
            i for i, r in enumerate(rows) if r.filled > 1 or len(r.cells) == width or numeric[i]
        )
        start = next(kept, len(rows))
    header = top[start][1] if start < len(top) and has_names(start) else None
    top = top[start if header is None else start + 1 :]
    if not top or not _has_numbers(top[0][1]):
        problem = "expected a row of a word and its numbers: is this a file of vectors?"
        raise FileError(path, problem, top[0][0] if top else None)
    return header, top


def _data_records(
    path: PathLike, rows: Iterable[Record], header: list[str] | None, width: int
) -> Iterator[Record]:
    """Skip comments, footers, and the repeated headers of concatenated files."""
    for line, row in rows:
        if row == header:
            continue
        if not (_is_comment(row) or (is_footer(row[:1]) and not any(row[1:]))):
            yield line, row
        elif not _is_comment(row) or (len(row) == width and any(row[1:])):
            warn_about(path, f"{quoted(row[0])} has no numbers and was skipped", line)


def _is_comment(row: list[str]) -> bool:
    return is_comment(row[0]) and not _has_numbers(row)  # "#" can be a word


def _align_header(path: PathLike, header: list[str], line: int, row: list[str]) -> list[str]:
    """Return a name for each cell of the first row of data."""
    if len(header) == len(row) - 1 and row[-1].strip():  # R leaves the row names' column unnamed
        header = ["", *header]
    filled = {sum(1 for cell in cells if cell.strip()) for cells in (header, row)}
    if len(filled) > 1 and "".join(header[len(row) :] + row[len(header) :]).strip():
        raise _width_error(path, line, row, len(header))
    return (header + [""] * len(row))[: len(row)]


def _width_error(path: PathLike, line: int, row: list[str], width: int) -> FileError:
    remedy = "fix it, and put quotes around any cell that holds the delimiter"
    return FileError(path, f"the row has {len(row):,} cells, not {width:,}: {remedy}", line)


def _batches(
    path: PathLike, rows: Iterator[Record], layout: Layout, width: int, decimal_commas: bool
) -> Iterator[tuple[list[int], tuple[list[str], list[bytes]]]]:
    """Yield batches of line numbers, words, and each row's numbers as text for the parser."""
    pick, needed = itemgetter(*layout.values), max(layout.used) + 1
    lines, words, texts, size = [], [], [], 0
    for line, row in rows:
        if len(row) < needed or "".join(row[width:]).strip():
            raise _width_error(path, line, row, width)
        if layout.has_lists:
            numbers = cells.strip_brackets(pick(row))
        else:
            joined = " ".join(pick(row)) if layout.dim > 1 else pick(row)
            numbers = (joined.replace(",", ".") if decimal_commas else joined).encode()
        lines.append(line)
        texts.append(numbers.replace(b"\n", b" "))
        if layout.word is not None:
            words.append(row[layout.word])
        if (size := size + len(numbers) + 1) > CHUNK:
            yield lines, (words, texts)
            lines, words, texts, size = [], [], [], 0
    yield lines, (words, texts)


def _column_names(dim: int) -> list[str]:
    return ["word", *(f"dim_{i}" for i in range(dim))]


def can_write(word: str) -> bool:
    """Return whether the word would be read back unchanged."""
    return len(word) < csv.field_size_limit() - 1 and not re.search("[\0\ud800-\udfff]", word)


def write(stream: IO[bytes], contents: Contents, delimiter: str, threads: int) -> None:
    words, matrix = contents.words, contents.matrix
    separator = delimiter.encode()
    needs_quotes = re.compile(r'[",;\s]').search

    def cell(word: Word) -> bytes:
        safe = guard(str(word))
        return ('"' + safe.replace('"', '""') + '"' if needs_quotes(safe) else safe).encode()

    def lines(span: slice) -> bytes:
        numbers = core.format_rows(b"", matrix[span]).replace(b" ", separator).splitlines(True)
        return b"".join(chain(*zip(map(cell, words[span]), numbers, strict=True)))

    stream.write(delimiter.join(_column_names(matrix.shape[1])).encode() + b"\n")
    blocks = batch_slices(len(matrix), (1 << 15) // matrix.shape[1])
    parallel_map(lines, blocks, threads, lambda _, block: stream.write(block))
