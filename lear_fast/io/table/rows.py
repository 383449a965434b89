"""A table as rows of text cells, whatever it came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from ...support.messages import printable, quoted, warn
from ..files import FileError, PathLike

SAMPLE = 1000  # the rows from which a file's layout is judged
MAX_COLUMNS = 1000  # of a taxonomy

Line: TypeAlias = tuple[int, str]


class Row(NamedTuple):
    line: int
    cells: list[str]  # with no empty one at the end
    comment: bool = False
    whole: bool = False  # the line has no delimiter and no quote
    width: int = 0  # its cells in a text file, with the empty ones at the end

    @property
    def marked(self) -> bool:
        """A comment or a hashtag. Either may be prose, so neither tells of the file's layout."""
        return self.cells[0].startswith("#")

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Block(NamedTuple):
    """Rows by column, which is many times quicker. None is empty, or a comment."""

    lines: Sequence[int]
    columns: list[list[str]]

    def rows(self) -> Iterator[Row]:
        for line, *cells in zip(self.lines, *self.columns, strict=True):
            yield Row(line, trimmed(cells))


class Table:
    """`sample` is there at any time, and the rest is read as it is asked for.

    `delimiter` is empty where the cells were never text. `named` says that the first row is
    surely a header, as a data frame's is.
    """

    def __init__(
        self, source: PathLike, delimiter: str, pieces: Iterable[Row | Block], named: bool = False
    ) -> None:
        self.source, self.delimiter, self.named = source, delimiter, named
        self.notes: list[str] = []
        self.spaced = False  # as people type lists: a space follows each delimiter
        self.sample: list[Row] = []
        self._rest: Iterable[Row | Block] = iter(pieces)
        for piece in self._rest:
            self.sample += [piece] if isinstance(piece, Row) else piece.rows()
            if len(self.sample) >= SAMPLE:
                break
        self._rest = chain(self.sample[SAMPLE:], self._rest)
        self.sample = self.sample[:SAMPLE]

    def pieces(self, start: int = 0) -> Iterator[Row | Block]:
        return chain(islice(self.sample, start, None), self._rest)

    def rows(self, start: int = 0) -> Iterator[Row]:
        for piece in self.pieces(start):
            yield from [piece] if isinstance(piece, Row) else piece.rows()

    def columns(
        self, start: int, width: int, *, headed: bool
    ) -> tuple[Sequence[int], dict[int, list[str]]]:
        """The lines and the cells from row `start` on. If `headed`, a header stands before it."""
        header = self.sample[start - 1] if headed else Row(0, [])
        most = header.width if self.delimiter != "\t" else 0  # no label holds a stray tab
        most, above = (most, "names") if headed else (width, "others")
        if width > MAX_COLUMNS:
            problem = f"it has over {MAX_COLUMNS:,} columns, the limit: is this the right file?"
            raise FileError(self.source, problem)
        runs: list[Sequence[int]] = []
        found: dict[int, list[str]] = {column: [] for column in range(width)}
        comments = []
        for piece in self.pieces(start):
            if isinstance(piece, Block) and not _holds_odd_row(piece, header.cells, most):
                runs.append(piece.lines)
                for column, cells in found.items():
                    inside = column < len(piece.columns)
                    cells += piece.columns[column] if inside else [""] * len(piece.lines)
                continue
            for row in [piece] if isinstance(piece, Row) else piece.rows():
                if row.comment:
                    comments += [row] * (self.delimiter != " " and row.width == header.width)
                elif most and len(row.cells) > most:
                    problem = f"{len(row.cells)} cells stand under {most} {above}"
                    remedy = f"quote a cell that holds {self.delimiter!r}, or name each column"
                    raise FileError(self.source, f"{problem}: {remedy}", row.line)
                elif row.cells != header.cells:  # files joined end to end repeat their header
                    runs.append((row.line,))
                    for column, cells in found.items():
                        cells.append(row.cells[column] if column < len(row.cells) else "")
        warn_of_comments(self.source, comments)
        runs, count = list(filter(None, runs)), sum(map(len, runs))
        if runs and runs[-1][-1] == runs[0][0] + count - 1:
            return range(runs[0][0], runs[-1][-1] + 1), found
        return list(chain.from_iterable(runs)), found


def _holds_odd_row(block: Block, header: list[str], most: int) -> bool:
    if most and any(map(any, block.columns[most:])):
        return True
    return bool(header) and all(map(list.__contains__, block.columns, header))


def trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def warn_of_comments(path: PathLike, rows: list[Row]) -> None:
    """`rows` were skipped, and have the shape of data."""
    if rows:
        warn(
            f"{printable(path)}, line {rows[0].line}: {quoted(rows[0].cells[0])} was taken for the "
            f"start of a comment ({len(rows):,} in all): if it is a term, put it in quotes"
        )


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", cell, re.I | re.A) is not None
