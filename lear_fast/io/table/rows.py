"""A table as rows of text cells, whatever its source."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple, TypeAlias

from ..._texts import any_starts
from ...support.messages import quoted
from ..files import FileError, PathLike, warn_about
from . import values

SAMPLE = 1000  # the number of rows that are available before the table is read
MAX_COLUMNS = 1000

Line: TypeAlias = tuple[int, str]

_FOOTER = re.compile(
    r"(sources?|notes?|totals?|exported|generated|(last )?updated)( [\w ]{,20})?: |(copyright )?©",
    re.I,
)
_UNREADABLE = {
    values.UNCALCULATED: "is a formula with no stored value: open the workbook and save it again",
    values.NOT_TEXT: "is binary or nested data, not UTF-8 text: convert the column to text",
}


class Row(NamedTuple):
    """A row that is not empty."""

    line: int
    cells: list[str]  # stripped, with no empty cell at the end
    comment: bool = False
    raw: Sequence[str] = ()  # all the cells of a line of text, as written

    @property
    def marked(self) -> bool:
        """Whether it starts with "#". It may then be prose, and says nothing about the layout."""
        return self.cells[0].startswith("#")

    @property
    def filled(self) -> int:
        """The number of cells that are not empty."""
        return sum(map(bool, self.cells))

    def cell(self, column: int) -> str:
        """Return a cell, or "" past the end of the row."""
        return self.cells[column] if column < len(self.cells) else ""

    def is_apart_from(self, above: "Row") -> bool:
        """Return whether a blank line separates this row from the one above."""
        return self.line > above.line + 1 + "".join(above.raw).count("\n")


class Block(NamedTuple):
    """Consecutive rows stored by column, which is much faster. None is empty or a comment."""

    lines: Sequence[int]
    columns: list[list[str]]

    def rows(self) -> Iterator[Row]:
        """Yield the rows one by one."""
        for line, *cells in zip(self.lines, *self.columns, strict=True):
            yield Row(line, trimmed(cells))

    def without_empty_rows(self) -> "Block":
        """Return a block with only the rows that have a cell."""
        if any(map(all, self.columns)):
            return self
        kept = list(map(any, zip(*self.columns, strict=True)))
        columns = [list(compress(cells, kept)) for cells in self.columns]
        return Block(list(compress(self.lines, kept)), columns)


NO_HEADER = Row(0, [])


class Table:
    """Rows that can be read once, with the first of them always available as `sample`.

    `delimiter` is empty if the source is not text. `named` says that the first row is certainly
    a header, as in a data frame.
    """

    def __init__(
        self, source: PathLike, delimiter: str, parts: Iterable[Row | Block], named: bool = False
    ) -> None:
        self.source, self.delimiter, self.named = source, delimiter, named
        self.notes: list[str] = []
        self.sheet: str | None = None
        rows: list[Row] = []
        parts = iter(parts)
        while len(rows) < SAMPLE and (part := next(parts, None)) is not None:
            rows += rows_of(part)
        self.sample, self._rest = rows[:SAMPLE], chain(rows[SAMPLE:], parts)

    @property
    def width(self) -> int:
        """The number of cells in the widest row of the sample."""
        return max((len(row.cells) for row in self.data()), default=0)

    def data(self, start: int = 0) -> list[Row]:
        """Return the sample's rows from `start` on, without comments."""
        return [row for row in self.sample[start:] if not row.comment]

    def sample_columns(self, start: int, width: int = 0) -> list[list[str]]:
        """Return `data(start)` as at least `width` columns."""
        rows = [row for row in self.data(start) if not is_footer(row.cells)]
        width = min(max([width, *(len(row.cells) for row in rows)]), MAX_COLUMNS)
        return [[row.cell(column) for row in rows] for column in range(width)]

    def parts(self, start: int = 0) -> Iterator[Row | Block]:
        """Yield everything from row `start` on."""
        return chain(self.sample[start:], self._rest)

    def body(self, start: int, header: Row = NO_HEADER) -> Iterator[Row | Block]:
        """Yield the data from row `start` on, without comments, repeated headers and footers."""
        rows = [header, *(row for row in self.sample[start:] if not row.marked)]
        widths = {len(cells) for row in rows for cells in (row.cells, row.raw)} - {1}
        comments, above, last = [], header, header
        for part in self.parts(start):
            if isinstance(part, Block) and _is_all_data(part, header.cells):
                above = last = NO_HEADER
                yield part
                continue
            for row in rows_of(part):
                above, last = last, row
                if row.comment:
                    if self.delimiter != " " and {len(row.cells), len(row.raw)} & widths:
                        comments.append(row)
                elif is_footer(row.cells):
                    self.warn(f"{quoted(row.cells[0])} was skipped as a footer", row.line)
                elif row.cells != header.cells:  # concatenated files repeat their header
                    yield row
        if comments:
            self.warn(
                f"{quoted(comments[0].cells[0])} was taken for the start of a comment "
                f"({len(comments):,} in all): if it is a term, put it in quotes",
                comments[0].line,
            )
        is_short = len(last.cells) == 1 < header.filled and len(last.raw) < 2
        is_skipped = last.comment or is_footer(last.cells)
        if is_short and not is_skipped and above.line and last.is_apart_from(above):
            problem = f"{quoted(last.cells[0])} was read as data: if it is a footer, delete it"
            self.warn(problem, last.line)

    def columns(self, start: int, header: Row = NO_HEADER) -> Block:
        """Read `body(start, header)` into columns, refusing a row that is wider than the header."""
        width = max(self.width, len(header.cells))
        if width > MAX_COLUMNS:
            problem = f"it has over {MAX_COLUMNS:,} columns, the limit: is this the right file?"
            raise FileError(self.source, problem)
        # A wide row usually has an unquoted delimiter in a label, but no label contains a tab.
        limit = width if not header.cells else len(header.raw) if self.delimiter != "\t" else 0
        runs: list[Sequence[int]] = []
        columns: list[list[str]] = [[] for _ in range(width)]
        for part in self.body(start, header):
            if isinstance(part, Row):
                part = Block([part.line], [[cell] for cell in part.cells])
            lines, found = part
            if limit and any(map(any, found[limit:])):
                row = next(row for row in part.rows() if len(row.cells) > limit)
                problem = f"the row has {len(row.cells)} cells, but the table has {limit} columns"
                remedy = f"quote a cell that holds {self.delimiter!r}, or name each column"
                raise FileError(self.source, f"{problem}: {remedy}", row.line)
            runs.append(lines)
            for column, cells in enumerate(columns):
                cells += found[column] if column < len(found) else [""] * len(lines)
        runs, count = list(filter(None, runs)), sum(map(len, runs))
        if runs and runs[-1][-1] == runs[0][0] + count - 1:
            return Block(range(runs[0][0], runs[-1][-1] + 1), columns)
        return Block(list(chain.from_iterable(runs)), columns)

    def check(self, cells: list[str], lines: Sequence[int] = (), name: object = None) -> None:
        """Refuse cells that are about to be used but have no value, such as #REF!.

        In a text file #REF! may be meant literally, so there it only gets a warning.
        """
        if not any_starts(cells, "#"):
            return
        for row, cell in enumerate(cells):
            if cell in _UNREADABLE or cell in values.ERRORS:
                place = "a cell" if name is None else f"the cell in column {quoted(name)}"
                problem = _UNREADABLE.get(cell, f"is the spreadsheet error {cell}: correct it")
                line = lines[row] if lines else None
                if not self.delimiter:
                    raise FileError(self.source, f"{place} {problem}", line)
                self.warn(f"{place} {problem}", line)
                return

    def warn(self, message: str, line: int | None = None) -> None:
        """Issue a warning that names the file and the line."""
        warn_about(self.source, message, line)


def rows_of(part: Row | Block) -> Iterable[Row]:
    """Return the rows of either kind of part."""
    return [part] if isinstance(part, Row) else part.rows()


def trimmed(cells: list[str]) -> list[str]:
    """Remove the empty cells at the end of a list, in place, and return it."""
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_footer(cells: Sequence[str]) -> bool:
    """Return whether a row is a lone remark such as "Source: ..."."""
    return len(cells) == 1 and _FOOTER.match(cells[0]) is not None


def _is_all_data(block: Block, header: list[str]) -> bool:
    repeats_header = bool(header) and all(map(list.__contains__, block.columns, header))
    ends = (cell for cells in block.columns[:1] for cell in cells[-5:])
    return not repeats_header and not any(map(_FOOTER.match, ends))
