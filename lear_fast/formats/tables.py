"""Text files as rows of cells, split by tabs, commas, semicolons or spaces."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from .streams import FileError, PathLike, plain_suffix, text_lines

SAMPLE = 1000  # the rows from which a file's layout is judged

_WORD = re.compile(r'"([^"]+)"(?![^ \t\r\n])|([^ \t\r\n]+)')
_EXCEL_HINT = re.compile(r"sep=(.)\s*")


class Row(NamedTuple):
    line: int
    cells: list[str]  # with no empty one at the end
    comment: bool


def read(path: PathLike, encoding: str | None) -> tuple[str, Iterator[Row]]:
    """The delimiter, and the rows that are not empty."""
    lines = enumerate(text_lines(path, encoding), 1)
    filled = ((number, line) for number, line in lines if line.strip(" \t\n"))
    sample = list(islice(filled, SAMPLE))
    if sample and (hint := _EXCEL_HINT.fullmatch(sample[0][1])):
        delimiter, sample = hint[1], sample[1:]
    else:
        data = [line.strip() for _, line in sample if not _is_comment(line)]
        delimiter = _delimiter(data, plain_suffix(path))
    rows = (_row(path, number, line, delimiter) for number, line in chain(sample, filled))
    return delimiter, (row for row in rows if row.cells)


def _is_comment(line: str) -> bool:
    return line.lstrip(' \t"').startswith("#")


def _delimiter(lines: list[str], suffix: str) -> str:
    """The mark that most lines have. Spaces split only where no other mark does."""
    bare = [re.sub(r'"[^"]*"', "x", line) for line in lines]
    counts = {mark: sum(mark in line for line in bare) for mark in "\t;,"}
    if suffix == ".tsv" and counts["\t"]:
        return "\t"
    best = max(counts, key=counts.__getitem__)
    # Lone head words have no delimiter, and say nothing about it.
    split = sum(re.search(r"[ \t;,]", line) is not None for line in bare)
    if counts[best] and (2 * counts[best] >= split or suffix == ".csv"):
        return best
    return " "


def _row(path: PathLike, number: int, line: str, delimiter: str) -> Row:
    comment = _is_comment(line)
    if comment:
        line = line.replace('"', "").lstrip(" \t#")
    if delimiter == " ":
        cells = [inside or word for inside, word in _WORD.findall(line)]
    elif '"' not in line:
        cells = line.split(delimiter)
    else:
        try:
            tidy = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)
            cells = next(
                csv.reader([tidy], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
        except csv.Error as error:
            if delimiter != "\t":
                problem = f"{error}: close each quote on its line, and double those in a cell"
                raise FileError(path, problem, number) from None
            cells = line.split(delimiter)  # plain TSV has no quoting, so a quote is a letter
    cells = [cell.strip() or cell.strip(" \t\n") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, cells, comment)


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", cell, re.I) is not None
