"""Text as rows of cells, split by tabs, commas, semicolons or spaces."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice, tee

from ..._texts import split
from ..files import FileError, PathLike
from . import headers
from .rows import SAMPLE, Block, Line, Row, Table, trimmed

CELL_LINES = 100  # a quote that stays open for longer was never meant as one

_WORD = re.compile(r'"([^"]+)"(?![^ \t\r\n])|([^ \t\r\n]+)')
_REMARK = re.compile(r"[ \t]#[ \t]+[^ \t\n]")
_NO_DELIMITERS = re.compile(r'(?<![^ \t;,\n])"[^"\t]*"(?![^ \t;,\n])|&(amp|gt);')
_EXCEL_HINT = re.compile(r"sep=(.)\s*")
_MARKED = re.compile(r'\n[^\S\n]*"?[^\S\n]*#')
_RULE = re.compile(r"[-+|: ]+\n")  # under the header, in Markdown and as databases print


def read(path: PathLike, suffix: str, head: str, blocks: Iterator[Line]) -> Table:
    sample = list(islice(filled([(1, head)]), SAMPLE))
    hint = _EXCEL_HINT.fullmatch(sample[0][1]) if sample else None
    delimiter = hint[1] if hint else delimiter_of([line for _, line in sample], suffix)
    table = Table(path, delimiter, islice(_pieces(path, blocks, delimiter), bool(hint), None))
    table.spaced = head.count(delimiter) == head.count(delimiter + " ")
    return table


def filled(blocks: Iterable[Line]) -> Iterator[Line]:
    """The lines that are not blank, without their ends."""
    for start, block in blocks:
        numbered = enumerate(block.split("\n"), start)
        yield from (item for item in numbered if item[1].strip(" \t"))


def is_comment(line: str) -> bool:
    """ "# note" is one. "#love" is a term, and so is whatever stands in quotes."""
    fence = line.startswith("```")  # around a table that was pasted from Markdown
    return fence or ("#" in line and re.match(r"[ \t]*#(?!\w)", line) is not None)


def delimiter_of(sample: list[str], suffix: str) -> str:
    """The mark that most lines have. Spaces split only where no other mark does."""
    texts = [line.strip() for line in sample]
    lines = [text for text in texts if not text.lstrip('"').startswith("#")]
    lines = lines or [text for text in texts if not is_comment(text)]
    if lines and headers.count_known(lines[0].split("|")) > 1 and "|" in "".join(lines[-2:]):
        return "|"
    bare = _NO_DELIMITERS.sub("x", "\n".join(lines)).split("\n")
    counts = {mark: sum(mark in line for line in bare) for mark in "\t;,"}
    if suffix == ".tsv" and counts["\t"]:
        return "\t"
    best = max(counts, key=counts.__getitem__)
    # Lone head words have no delimiter, and say nothing about it.
    split = sum(re.search(r"[ \t;,]", line) is not None for line in bare)
    if counts[best] and (2 * counts[best] >= split or suffix == ".csv"):
        return best
    return " "


def _pieces(path: PathLike, blocks: Iterator[Line], delimiter: str) -> Iterator[Row | Block]:
    ahead: deque[Line] = deque()

    def queue(start: int, text: str) -> None:
        ahead.extend(enumerate((line + "\n" for line in text[:-1].split("\n")), start))

    def further() -> Iterator[str]:
        for place in range(CELL_LINES):
            if place == len(ahead):
                if (following := next(blocks, None)) is None:
                    return
                queue(*following)
            yield ahead[place][1]

    given = widest = 0
    for start, text in blocks:
        if given >= SAMPLE and (block := _block(start, text, delimiter, widest)):
            yield block
            continue
        queue(start, text)
        widest = 0  # of these lines, which tell what to expect of the next
        while ahead:
            number, line = ahead.popleft()
            comment = is_comment(line)
            if delimiter == " ":
                cells = _words(line, comment)
            elif comment or '"' not in line:
                cells = [] if delimiter == "|" and _RULE.fullmatch(line) else line.split(delimiter)
            else:
                cells, used = _quoted(path, number, line, further(), delimiter)
                for _ in range(used):
                    ahead.popleft()
            width, cells = len(cells), trimmed([c.strip() or c.strip(" \t\n") for c in cells])
            if cells:
                given += 1
                widest = widest if comment else max(widest, width)
                comment = comment or (len(cells) == 1 and cells[0].startswith("#"))
                yield Row(number, cells, comment, delimiter not in line and '"' not in line, width)


def _block(start: int, text: str, delimiter: str, width: int) -> Block | None:
    """All the lines at once, where none of them needs a closer look."""
    if "#" in text and (delimiter == " " or _MARKED.search("\n" + text)):
        return None
    if delimiter == " " and "\t" in text:
        return None
    count = text.count("\n")
    sparse = width * count > 4 * len(text)  # padding would cost more than it saves
    columns = [] if sparse else split(text, delimiter, width) or []
    while len(columns) > 2 and not any(columns[-1]):
        columns.pop()
    if len(columns) < 2 or (delimiter == " " and not all(map(all, columns))):
        return None
    lines: list[int] | range = range(start, start + count)
    if not any(map(all, columns)):
        kept = list(map(any, zip(*columns, strict=True)))
        lines, columns = list(compress(lines, kept)), [list(compress(c, kept)) for c in columns]
    return Block(lines, columns)


def _words(line: str, comment: bool) -> list[str]:
    if "#" in line and not comment and (remark := _REMARK.search(line)):
        before = line[: remark.start()]
        line = line if before.count('"') % 2 else before
    return [inside or word for inside, word in _WORD.findall(line)]


def _quoted(
    path: PathLike, number: int, line: str, further: Iterator[str], delimiter: str
) -> tuple[list[str], int]:
    """The cells, and how many further lines they took: a cell may hold line breaks."""
    lines, again = tee(chain([line], further))
    try:
        try:
            cells, used = _first_row(lines, delimiter)
        except csv.Error:  # spaces may follow a closing quote
            padded = re.compile(rf'("(?:[^"]|"")*")(?: +(?={re.escape(delimiter)}|$))?')
            cells, used = _first_row((padded.sub(r"\1", text) for text in again), delimiter)
        if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
            raise csv.Error("two stray quotes enclose whole rows")
    except csv.Error as error:
        if delimiter != "\t":
            problem = f"{error}: close each quote, and double those in a cell"
            raise FileError(path, problem, number) from None
        return line.split(delimiter), 0  # plain TSV has no quoting, so a quote is a letter
    return cells, used


def _first_row(lines: Iterator[str], delimiter: str) -> tuple[list[str], int]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    return next(reader), reader.line_num - 1
