"""Reads the `words` option, which names the rows of a source that holds only numbers."""

import os
import re

from ...numerics.rows import Array, check_dimension
from ...support.messages import printable, quoted
from ...support.words import Word, as_words
from ..files import FileError, PathLike, errors_in, plain_suffix, text_lines, warn_about
from ..records import Contents, ReadOptions
from ..table.delimited import records
from ..table.header import find_column
from .cells import kind_of
from .columns import SAMPLE


def attach(path: PathLike, matrix: Array, rows: int, options: ReadOptions) -> Contents:
    """Name or number the rows of `matrix`, which is the start of a source with `rows` rows."""
    if matrix.ndim != 2:
        raise FileError(path, f"its shape is {matrix.shape}: vectors need one row per word")
    check_dimension(matrix.shape[1], printable(path))
    if options.words is None:
        return Contents(list(range(len(matrix))), matrix)
    is_file = isinstance(options.words, str | os.PathLike)
    words = _read(options.words, rows, options) if is_file else as_words(options.words)  # type: ignore[arg-type]
    # Check this under a limit too: an extra line at the top would shift every word by a row.
    if len(words) != rows:
        raise FileError(
            path,
            f"it has {rows:,} rows and there are {len(words):,} words: list one word for each "
            "row, with no header, or name a header's column with word_column=",
        )
    return Contents(words[: len(matrix)], matrix)


def _read(path: PathLike, rows: int, options: ReadOptions) -> list[Word]:
    """Read one word per line, or a table such as the TensorFlow projector's metadata.tsv."""
    lines = list(text_lines(path, options.encoding))
    filled = [line for line in lines if line.strip(" \t\n")]
    if plain_suffix(path) in (".json", ".jsonl", ".ndjson"):
        raise FileError(path, "words are not read from JSON: give a list, or one word to a line")
    delimiter = "\t"
    if plain_suffix(path) == ".csv":
        delimiter = max(
            ",;", key=lambda candidate: all(candidate in line for line in filled[:SAMPLE])
        )
    if not filled or (options.word_column is None and delimiter not in filled[0].strip()):
        # A line of whitespace is a word only if there would otherwise be too few words.
        kept = filled if len(filled) >= rows else [line for line in lines if line != "\n"]
        if delimiter == "\t":
            _warn_of_counts(path, kept)
            return [line.strip(" \t\n") or line.strip("\n") for line in kept]
        return [cells[0] for cells in _table(path, kept, delimiter)]
    table = [cells for cells in _table(path, filled, delimiter) if any(cells)]
    # Column names are not numbers, so a first line such as "the 4127" is a word and its count.
    has_header = any(kind_of(cell) == "text" for cell in table[0]) and (
        len(table) != rows or all(kind_of(cell) in ("text", "empty") for cell in table[0])
    )
    names, width = table.pop(0) if has_header else None, len(table[0] if table else [])
    if options.word_column is None:  # the first column that holds text
        texts = (i for row in table[:SAMPLE] for i, c in enumerate(row) if kind_of(c) == "text")
        column = min(texts, default=0)
    else:
        with errors_in(path):
            column = find_column(options.word_column, names, width)
    if short := [row for row, cells in enumerate(table, 1) if len(cells) <= column]:
        raise FileError(path, f"row {short[0]:,} has no cell for its word: fix it")
    _warn_of_order(path, table, column)
    return [cells[column].strip() or cells[column] for cells in table]


def _warn_of_counts(path: PathLike, lines: list[str]) -> None:
    """Warn of lines like "the 4127" in falling order, as in GloVe's and gensim's vocabularies."""
    found = [re.fullmatch(r".*\S (\d{1,18})\s*", line) for line in lines[:SAMPLE]]
    counts = [int(match[1]) for match in found if match]
    if len(counts) == len(found) and counts == sorted(counts, reverse=True) != counts[::-1]:
        warn_about(
            path,
            f"{quoted(lines[0].strip())} and the other lines were each taken "
            "for one word: if those numbers are counts, put a tab before them",
        )


def _warn_of_order(path: PathLike, table: list[list[str]], column: int) -> None:
    """Warn if another column numbers the rows in a different order from the file's."""
    rows = list(map(str, range(len(table))))
    for other in set(range(len(table[0]) if len(table) > 2 else 0)) - {column}:
        cells = [row[other].strip() for row in table if other < len(row)]
        if cells != rows and set(cells) == set(rows):
            warn_about(
                path,
                f"the words were taken in the file's order: if column {other} "
                "gives each one's row, sort the file by it",
            )


def _table(path: PathLike, lines: list[str], delimiter: str) -> list[list[str]]:
    # The projector's files have no quoting. R quotes the header too.
    if delimiter == "\t" and not re.fullmatch(r'("[^"]*"\s*)+', lines[0]):
        return [line.rstrip("\n").split("\t") for line in lines]
    return [cells or [""] for _, cells in records(path, lines, delimiter)]
