"""The CSV reader: text split at tabs, semicolons, commas, bars or spaces."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, takewhile, tee

from ..._texts import split
from ..files import FileError, PathLike
from ..sources import Source
from . import schemas
from .header import MAX_TITLE_ROWS
from .rows import SAMPLE, Block, Line, Row, Table, trimmed

DELIMITERS = "\t;,|"
FENCE = re.compile(r"```\w*\s*")  # around text that was pasted from Markdown

_COMMENT = re.compile(r"[ \t]*#(?!\w)")
_WORD = re.compile(r'"([^"]+)"(?![^ \t\r\n])|([^ \t\r\n]+)')
_TRAILING_COMMENT = re.compile(r"[ \t]#[ \t]+[^ \t\n]")
_NOT_DELIMITERS = re.compile(r'(?<![^ \t;,|\n])"[^"\t]*"(?![^ \t;,|\n])|&(amp|gt);')
_MARKED_LINE = re.compile(r'\n[^\S\n]*"?[^\S\n]*#')
_RULE = re.compile(r"[-+|: ]+\n")  # under the header, in Markdown and as databases print


def read(source: Source, delimiter: str | None = None, *, blocks: bool = True) -> Table:
    """Open a text file as a table. Without `blocks`, every row keeps its cells as written."""
    sample = [line for _, line in islice(filled([(1, source.head)]), SAMPLE)]
    hint = excel_hint(sample[0]) if sample else None
    delimiter = hint or delimiter or find_delimiter(sample, source.suffix)
    parts = _parts(source.path, source.blocks(), delimiter, blocks)
    return Table(source.path, delimiter, islice(parts, 1 if hint else 0, None))


def records(
    path: PathLike, lines: Iterable[str], delimiter: str, *, quoted: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the unstripped cells of every record, blank ones included.

    In TSV a quote that does not enclose a cell is an ordinary character, unless `quoted` is set.
    """
    found = _records(path, lines, delimiter, quoted=quoted)
    return ((number, cells) for number, _, cells, _ in found)


def excel_hint(line: str) -> str | None:
    """Return the delimiter that a first line such as "sep=;" declares."""
    return hint[1] if (hint := re.fullmatch(r"sep=(.)\s*", line)) else None


def filled(blocks: Iterable[Line]) -> Iterator[Line]:
    """Yield the lines that are not blank, with their numbers and without their ends."""
    for start, block in blocks:
        numbered = enumerate(block.split("\n"), start)
        yield from (item for item in numbered if item[1].strip(" \t"))


def is_comment(line: str) -> bool:
    """Return whether a line is a comment. "# note" is one, but "#love" is a term."""
    return bool(_COMMENT.match(line) or FENCE.fullmatch(line))


def has_header(source: Source) -> bool:
    """Return whether a text file clearly has a table's header, whatever its cells look like."""
    is_csv = source.suffix in (".csv", ".tsv")
    for line in source.head.split("\n", MAX_TITLE_ROWS)[: MAX_TITLE_ROWS if is_csv else 1]:
        names = re.split(f"[{DELIMITERS}]", line)
        is_prose = line[:1].isspace() or (", " in line and not is_csv)
        if not is_prose and schemas.count_known(names) > 1:
            return True
    return False


def find_delimiter(sample: list[str], suffix: str) -> str:
    """Return the delimiter that most lines have, or a space if there is none."""
    texts = [line.strip() for line in sample]
    lines = [text for text in texts if not text.lstrip('"').startswith("#")]
    lines = lines or [text for text in texts if not is_comment(text)]
    lines = _NOT_DELIMITERS.sub("x", "\n".join(lines)).split("\n")
    if suffix == ".tsv" and any("\t" in line for line in lines):
        return "\t"
    # A header that has only one candidate settles it, whatever the titles and the cells hold.
    for index, line in enumerate(lines[:MAX_TITLE_ROWS]):
        found = [delimiter for delimiter in DELIMITERS if delimiter in line]
        known = schemas.count_known(line.split(found[0])) if len(found) == 1 else 0
        # Two known names may be a title's words, so the rows must then have that delimiter too.
        rows = sum(found[0] in row for row in lines[index:]) if known > 1 else 0
        if 2 * rows > len(lines) - index + 1 or (known > 2 and f"{found[0]} " not in line):
            return found[0]
    counts = {delimiter: sum(delimiter in line for line in lines) for delimiter in DELIMITERS}
    # A line of one word says nothing about the delimiter.
    split_lines = [line for line in lines if re.search(r"[ \t;,]", line)]
    # Bars also separate the values within a cell, so every line but a title must have one.
    titles = lines[:1] if counts["|"] > 1 else []
    if any("|" not in line and line not in titles for line in split_lines):
        del counts["|"]
    best = max(counts, key=counts.__getitem__)
    is_common = 2 * counts[best] >= len(split_lines) or suffix == ".csv"
    return best if counts[best] and is_common else " "


def _parts(
    path: PathLike, blocks: Iterator[Line], delimiter: str, as_blocks: bool
) -> Iterator[Row | Block]:
    rows = width = 0
    unread = 1  # the first line that is not yet read: a quoted cell may run into the next block
    while (block := next(blocks, None)) is not None:
        start, text = block
        is_fast = as_blocks and rows >= SAMPLE and unread <= start
        if is_fast and (whole := _split_block(start, text, delimiter, width)):
            yield whole
            continue
        unread, end, width = max(unread, start), start + text.count("\n"), 0
        blocks, later = tee(blocks)
        lines = (line + "\n" for _, t in chain([block], later) for line in t[:-1].split("\n"))
        found = _records(
            path, islice(lines, unread - start, None), delimiter, unread, comments=True
        )
        while unread < end:
            number, line, raw, unread = next(found)
            if cells := trimmed([cell.strip() or cell.strip(" \t\n") for cell in raw]):
                comment = is_comment(line)
                rows, width = rows + 1, width if comment else max(width, len(raw))
                # A lone "#todo" is a comment too, but "#10 envelopes" is a name.
                is_name = rows > 1 and cells[0][1:2].isdigit()
                comment |= len(cells) == 1 and cells[0].startswith("#") and not is_name
                yield Row(number, cells, comment, raw)
        del found, lines, later  # or tee would keep every later block


def _split_block(start: int, text: str, delimiter: str, width: int) -> Block | None:
    """Split all the lines at once, or return None if one of them needs a closer look."""
    if "#" in text and (delimiter == " " or _MARKED_LINE.search("\n" + text)):
        return None
    size = text.count("\n")
    is_sparse = width * size > 4 * len(text)  # padding would cost more than it saves
    if is_sparse or (delimiter == " " and "\t" in text):
        return None
    columns = split(text, delimiter, width) or []
    while len(columns) > 2 and not any(columns[-1]):
        columns.pop()
    if len(columns) < 2 or (delimiter == " " and not all(map(all, columns))):
        return None
    return Block(range(start, start + size), columns).without_empty_rows()


def _records(
    path: PathLike,
    lines: Iterable[str],
    delimiter: str,
    number: int = 1,
    *,
    comments: bool = False,
    quoted: bool = False,
) -> Iterator[tuple[int, str, list[str], int]]:
    """Yield each record's line number, first line and cells, and the next record's number."""
    lines = iter(lines)
    while (line := next(lines, None)) is not None:
        used = 1
        if delimiter == " ":
            cells = _split_words(line) if comments else line.split()
        elif delimiter == "|" and _RULE.fullmatch(line):
            cells = []
        elif '"' not in line or (comments and is_comment(line)):
            cells = line.rstrip("\r\n").split(delimiter)
        else:
            lines, ahead = tee(lines)
            cells, used = _split_quoted(path, number, line, ahead, delimiter, quoted)
            del ahead  # or tee would keep every later line
            next(islice(lines, used - 1, used - 1), None)
        yield number, line, cells, number + used
        number += used


def _split_words(line: str) -> list[str]:
    if "#" in line and not is_comment(line) and (comment := _TRAILING_COMMENT.search(line)):
        before = line[: comment.start()]
        line = line if before.count('"') % 2 else before
    return [inside or word for inside, word in _WORD.findall(line)]


def _split_quoted(
    path: PathLike, number: int, line: str, ahead: Iterator[str], delimiter: str, quoted: bool
) -> tuple[list[str], int]:
    """Return the cells of a record that may span lines, and the number of its lines."""
    problem, may_be_plain = "", delimiter == "\t" and not quoted
    if may_be_plain:  # every line may start this search again, so it must end soon
        tabbed = count()
        ahead = takewhile(lambda text: "\t" not in text or next(tabbed) < 100, ahead)
    lines, again = tee(chain([line], ahead))
    # The csv module refuses spaces after a closing quote, so a second attempt removes them.
    padded = rf'("(?:[^"]|"")*")(?: +(?={re.escape(delimiter)}|\r?$))?'
    for attempt in (lines, (re.sub(padded, r"\1", text) for text in again)):
        reader = csv.reader(attempt, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            problem = str(error)
            continue
        # In plain TSV, two stray quotes may enclose whole rows.
        if not may_be_plain or not any("\t" in cell and "\n" in cell for cell in cells):
            return cells, reader.line_num
    if may_be_plain:  # plain TSV has no quoting, so a quote is an ordinary character
        return line.rstrip("\r\n").split(delimiter), 1
    if "field limit" in problem:
        problem = f"a quoted cell has over {csv.field_size_limit():,} characters, the limit"
        raise FileError(path, f"{problem}: shorten it, or close its quote", number)
    raise FileError(path, f"{problem}: close each quote, and double those in a cell", number)
