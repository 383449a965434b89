"""Text files as rows of cells, split by tabs, commas, semicolons or spaces."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from ...support.wording import printable, quoted, warn
from ..streams import FileError, PathLike, plain_suffix, text_lines

SAMPLE = 1000  # the rows from which a file's layout is judged

_CELL_LINES = 100  # a quote that stays open for longer was never meant as one
_WORD = re.compile(r'"([^"]+)"(?![^ \t\r\n])|([^ \t\r\n]+)')
_REMARK = re.compile(r"[ \t]#[ \t]+[^ \t\n]")
_EXCEL_HINT = re.compile(r"sep=(.)\s*")

Line: TypeAlias = tuple[int, str]


class Row(NamedTuple):
    line: int
    cells: list[str]  # with no empty one at the end
    comment: bool
    whole: bool  # the line has no delimiter and no quote

    @property
    def marked(self) -> bool:
        """A comment or a hashtag. Either may be prose, so neither tells of the file's layout."""
        return self.cells[0].startswith("#")


def read(path: PathLike, encoding: str | None) -> tuple[str, Iterator[Row]]:
    """The delimiter, and the rows that are not empty."""
    if (suffix := plain_suffix(path)) in (".xlsx", ".xls", ".ods", ".numbers", ".parquet"):
        raise FileError(path, f"a {suffix} file is not text: save it as CSV (UTF-8)")
    lines = enumerate(text_lines(path, encoding), 1)
    filled = ((number, line) for number, line in lines if line.strip(" \t\n"))
    sample = list(islice(filled, SAMPLE))
    if sample and (hint := _EXCEL_HINT.fullmatch(sample[0][1])):
        delimiter, sample = hint[1], sample[1:]
    else:
        texts = [line.strip() for _, line in sample]
        plain = [text for text in texts if not text.lstrip('"').startswith("#")]
        tagged = [text for text in texts if not _is_comment(text)]
        delimiter = _delimiter(plain or tagged, suffix)
    return delimiter, (row for row in _rows(path, chain(sample, filled), delimiter) if row.cells)


def _is_comment(line: str) -> bool:
    """ "# note" is one. "#love" is a term, and so is whatever stands in quotes."""
    return re.match(r"[ \t]*#(?!\w)", line) is not None


def _delimiter(lines: list[str], suffix: str) -> str:
    """The mark that most lines have. Spaces split only where no other mark does."""
    bare = re.sub(r'(?<![^ \t;,\n])"[^"\t]*"(?![^ \t;,\n])', "x", "\n".join(lines)).split("\n")
    counts = {mark: sum(mark in line for line in bare) for mark in "\t;,"}
    if suffix == ".tsv" and counts["\t"]:
        return "\t"
    best = max(counts, key=counts.__getitem__)
    # Lone head words have no delimiter, and say nothing about it.
    split = sum(re.search(r"[ \t;,]", line) is not None for line in bare)
    if counts[best] and (2 * counts[best] >= split or suffix == ".csv"):
        return best
    return " "


def _rows(path: PathLike, lines: Iterator[Line], delimiter: str) -> Iterator[Row]:
    ahead: deque[Line] = deque()
    while item := (ahead.popleft() if ahead else next(lines, None)):
        number, line = item
        comment = "#" in line and _is_comment(line)
        if delimiter == " ":
            cells = _words(line, comment)
        elif comment or '"' not in line:
            cells = line.split(delimiter)
        else:
            ahead.extend(islice(lines, _CELL_LINES - len(ahead)))
            try:
                cells = _quoted(line, ahead, delimiter)
            except csv.Error as error:
                if delimiter != "\t":
                    problem = f"{error}: close each quote, and double those in a cell"
                    raise FileError(path, problem, number) from None
                cells = line.split(delimiter)  # plain TSV has no quoting, so a quote is a letter
        cells = [cell.strip() or cell.strip(" \t\n") for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        comment = comment or (len(cells) == 1 and cells[0].startswith("#"))
        yield Row(number, cells, comment, delimiter not in line and '"' not in line)


def _words(line: str, comment: bool) -> list[str]:
    if "#" in line and not comment and (remark := _REMARK.search(line)):
        before = line[: remark.start()]
        line = line if before.count('"') % 2 else before
    return [inside or word for inside, word in _WORD.findall(line)]


def _quoted(line: str, ahead: deque[Line], delimiter: str) -> list[str]:
    """A spreadsheet's cell may hold line breaks. Its further lines are taken from `ahead`."""
    padded = re.compile(rf'("(?:[^"]|"")*")(?: +(?={re.escape(delimiter)}|$))?')
    texts = (padded.sub(r"\1", text) for text in chain([line], (text for _, text in ahead)))
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True)
    cells = next(reader)
    if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
        raise csv.Error("two stray quotes enclose whole rows")
    for _ in range(reader.line_num - 1):
        ahead.popleft()
    return cells


def warn_of_comments(path: PathLike, rows: list[Row]) -> None:
    """`rows` were skipped, and have the shape of data."""
    if rows:
        warn(
            f"{printable(path)}, line {rows[0].line}: {quoted(rows[0].cells[0])} was taken for the "
            f"start of a comment ({len(rows):,} in all): if it is a term, put it in quotes"
        )


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", cell, re.I | re.A) is not None
