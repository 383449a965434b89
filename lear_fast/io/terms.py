"""Lists of terms to place or match, and of texts with the concepts that they belong to."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..support.messages import preview, printable, quoted, warn
from .files import FileError, PathLike
from .formulas import unguard
from .sources import Source
from .table import cells, delimited, headers, lists
from .table.rows import Line, Row, Table, warn_of_comments

_TITLES = 10  # rows that may stand above a header
# The first that a header has decides. docs/place.md lists them.
_TEXT_NAMES = (
    r"(new |candidate )?(term|text)s?|new (concept|label|name|item|product|word)s?",
    r"((product|item|term|concept) ?)?(name|title)s?",
    r"(word|phrase|keyword|mention|item|product)s?|query|queries",
    r"(label|concept)s?",
)
_CONCEPT_NAMES = (
    r"(\w+ )*(concept|category|class|parent) ?(id|code)",
    r"(\w+ )*(concept|category|class|parent)( name| label| path)?",
    r"id|code",
    r"path",
    r"label",
)
_FENCE = re.compile(r"```\w*\s*")  # around a list that was pasted from Markdown
_MARKUP = re.compile(r'\s*(<[?!]|<html|\{\s*"|\[\s*["{])', re.I)


class Terms(NamedTuple):
    texts: list[str]
    definitions: list[str]  # "" where a term has none
    layout: str  # what was read, in words


def read_terms(
    path: PathLike,
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
    term_column: str | None = None,
    definition_column: str | None = None,
    defined: bool = True,
) -> Terms:
    """From a text file of one to a line, or a table. A column is a name, or a number from 0.

    Definitions are read only if `defined`.
    """
    chosen = [name for name in (term_column, definition_column) if name is not None]
    table = _table(Source(path, encoding), sheet, bool(chosen))
    if isinstance(table, list):
        return _not_empty(path, Terms(table, [""] * len(table), "one to a line"))
    start, names = _header(table, chosen)
    definitions = [i for i, name in enumerate(names) if headers.parse(name).kind == "definition"]
    if definition_column is not None:
        definitions = [_find(table, names, definition_column)]
    term = _text_column(table, names, term_column, definitions)
    definitions = [column for column in definitions if column != term and defined]
    if len(definitions) > 1:
        raise _several(table, names, definitions, "definitions", "definition_column")
    lines, found = _columns(table, start)
    given = found[definitions[0]] if definitions else [""] * len(lines)
    _warn_of_gaps(path, lines, found[term], "text")
    kept = [i for i, text in enumerate(found[term]) if text]
    shown = [quoted(names[column]) if names else column for column in (term, *definitions)]
    layout = ", with definitions from ".join(f"column {name}" for name in shown)
    texts = [unguard(found[term][i]) for i in kept]
    return _not_empty(path, Terms(texts, [given[i] for i in kept], layout))


def read_labelled(
    path: PathLike, *, encoding: str | None = None, unlabelled: bool = False
) -> list[tuple[str, str]]:
    """Each text with its concept's id or label. `unlabelled` keeps those that have none."""
    table = _table(Source(path, encoding), None, True)
    assert isinstance(table, Table)
    start, names = _header(table, [])
    width, text = _width(table), _named(names, _TEXT_NAMES)[:1]
    # An id that stands before the text, with more columns after it, is the row's own.
    others = [
        "" if i in text or (width > 2 and [i] < text and _plain(name) == "id") else name
        for i, name in enumerate(names)
    ]
    concept = _named(others, _CONCEPT_NAMES)
    if width == 2:
        text = text or [1 - concept[0] if concept else 0]
        concept = [1 - text[0]]
    if not text or len(concept) != 1:
        problem = "it needs a column of texts and one of their concepts"
        raise FileError(path, f"{problem}: head them 'text' and 'concept id'")
    lines, found = _columns(table, start)
    texts, labels = found[text[0]], lists.whole(found[concept[0]])
    _warn_of_gaps(path, lines, texts, "text")
    if not unlabelled:
        _warn_of_gaps(path, lines, labels, "concept")
    pairs = zip(map(unguard, texts), map(unguard, labels), strict=True)
    kept = [(text, label) for text, label in pairs if text and (label or unlabelled)]
    if not kept:
        raise FileError(path, "no row has a text and its concept: is this the right file?")
    if _named(names, ["rank"]) and len(dict(kept)) < len(set(kept)):
        raise FileError(path, "it ranks several concepts for one text: keep only the right rows")
    return kept


def _table(source: Source, sheet: str | int | None, asked: bool) -> Table | list[str]:
    """A list where it is plain lines, in which a comma, a quote or a # is part of the term."""
    if not cells.is_text(source) or sheet is not None:
        return cells.table(source, sheet)
    if _MARKUP.match(source.head):
        problem = "this is JSON or markup: give one term to a line, or a CSV, TSV or .xlsx table"
        raise FileError(source.path, problem)
    top = _lines([(1, source.head)])
    split = re.split("[,;]", top[0]) if top else []
    even = len(top) > 2 and all(len(re.split("[,;]", line)) >= len(split) for line in top[:-1])
    headed = len(split) > 1 and (even or headers.count_known(split) == len(split))
    headed = headed and bool(_named(split, _TEXT_NAMES))
    tabs = any("\t" in line for line in top)
    if not (asked or headed or tabs or source.suffix in (".csv", ".tsv")):
        return list(filter(None, _lines(source.blocks())))
    mark = delimited.delimiter_of(top[: cells.SAMPLE], source.suffix)
    # Under a lone "term", a comma in a few rows is part of them.
    lone = len(split) == 1 and _named(split, _TEXT_NAMES) and not (asked or tabs)
    lone = lone and 2 * sum(mark in line for line in top) < len(top) - 1
    if mark == " " or lone or (source.suffix == ".tsv" and not tabs and not headed):
        return Table(source.path, "", _one_column(source))
    return cells.table(source, None)


def _lines(blocks: Iterable[Line]) -> list[str]:
    return [line.strip() for _, line in delimited.filled(blocks) if not _FENCE.fullmatch(line)]


def _one_column(source: Source) -> Iterator[Row]:
    lines = (line + "\n" for line in source.text().split("\n"))
    reader = csv.reader(lines, delimiter="\t", strict=source.suffix == ".csv")
    try:
        for row in reader:
            if (text := " ".join(row).strip()) and not _FENCE.fullmatch(text):
                yield Row(reader.line_num, [text.rstrip(",;") or text])
    except csv.Error as error:
        problem = f"{error}: close each quote, and double those in a cell"
        raise FileError(source.path, problem, reader.line_num) from None


def _header(table: Table, chosen: list[str]) -> tuple[int, list[str]]:
    """Where the rows start, and the columns' names if they have any. Titles are skipped."""
    wanted = [re.escape(_plain(name)) for name in chosen if not name.isdecimal()]
    known = wanted or [*_TEXT_NAMES, "id|definitions?|descriptions?|category|concept id"]
    top = list(enumerate(table.sample[:_TITLES], 1))
    # Only the first row that is as full as any can be the header. A term may well be "label".
    most = max((row.filled for _, row in top), default=0)
    full = [(start, row) for start, row in top if row.filled >= min(most, 2) and not row.comment]
    for start, row in full[: _TITLES if wanted else 1] + top[:1]:
        if table.named or _named(row.cells, known):
            return start, row.cells
    for (_, above), (start, row) in pairwise(top[:4] if most == 1 else []):
        if (above.marked or row.line > above.line + 1) and _named(row.cells, _TEXT_NAMES[:1]):
            return start, row.cells  # set apart from a title
    return 0, []


def _columns(table: Table, start: int) -> tuple[Sequence[int], dict[int, list[str]]]:
    """A row that has all its cells is no comment: "#10 envelopes" is a product."""
    first = next((row for row in table.sample[max(start - 1, 0) :] if not row.comment), Row(0, []))
    rows = [row._replace(comment=row.comment and row.width != first.width) for row in table.rows()]
    warn_of_comments(table.source, [row for row in rows[start:] if row.comment and not row.whole])
    return Table(table.source, table.delimiter, rows).columns(
        start, _width(table), headed=start > 0
    )


def _text_column(table: Table, names: list[str], chosen: str | None, others: list[int]) -> int:
    if chosen is not None:
        return _find(table, names, chosen)
    if _width(table) == 1 or len(names) == 1:
        return 0
    free = [i for i, name in enumerate(names) if name and headers.parse(name).kind != "id"]
    found = _named(names, _TEXT_NAMES) or [i for i in free if i not in others] or free
    if len(found) == 1:
        return found[0]
    if names:
        raise _several(table, names, found or list(range(len(names))), "terms", "term_column")
    row = max(table.sample, key=lambda row: len(row.cells))
    raise FileError(
        table.source,
        f"it has several columns ({preview(row.cells, 3)}) and no header that names one 'term': "
        "add one, or give term_column=0 and perhaps definition_column=1. If each line is one "
        "term, end the file's name in .txt",
        row.line,
    )


def _find(table: Table, names: list[str], wanted: str) -> int:
    if found := _named(names, [re.escape(_plain(wanted))]):
        return found[0]
    if wanted.isdecimal() and int(wanted) < _width(table):
        return int(wanted)
    choices = preview(names or table.sample[0].cells if table.sample else [], 20)
    problem = f"there is no column {quoted(wanted)}: give a number from 0, or one of {choices}"
    raise FileError(table.source, problem)


def _named(names: list[str], patterns: Sequence[str]) -> list[int]:
    """The columns that fit the first pattern that any fits."""
    plain = list(map(_plain, names))
    fitting = ([i for i, name in enumerate(plain) if re.fullmatch(p, name)] for p in patterns)
    return next(filter(None, fitting), [])


def _plain(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold() or name[:200].strip()


def _width(table: Table) -> int:
    return max((len(row.cells) for row in table.sample if not row.comment), default=1)


def _several(table: Table, names: list[str], found: list[int], what: str, option: str) -> FileError:
    choices = preview((names[column] for column in found), 10)
    problem = f"several columns could hold the {what} ({choices}): choose one with {option}="
    return FileError(table.source, problem)


def _warn_of_gaps(path: PathLike, lines: Sequence[int], column: list[str], what: str) -> None:
    if gaps := [line for line, cell in zip(lines, column, strict=True) if not cell]:
        warn(
            f"{printable(path)}, line {gaps[0]}: a row with no {what} is left out "
            f"({len(gaps):,} in all)"
        )


def _not_empty(path: PathLike, terms: Terms) -> Terms:
    if not terms.texts:
        raise FileError(path, "there are no terms in it: is this the right file?")
    return terms
