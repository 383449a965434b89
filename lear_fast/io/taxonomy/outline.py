"""Outlines: one concept on each line, nested by indentation, Markdown headings or numbers."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ..files import FileError, warn_about
from ..sources import Source
from ..table import delimited
from ..table.rows import SAMPLE, Line
from . import codes, paths
from .builder import Options, TaxonomyBuilder, note

_BULLET = re.compile(r"(?:[-*+\u2022\u25e6\u25aa\u2023\u2013\u2014\u00b7]|o(?=\t)|\d{1,3}[.)])\s+")
_LETTER = re.compile(r"([a-zA-Z]|[IVX]+|[ivx]+)([.)])\s+")
_ROMAN = [
    tens + ones
    for tens in ("", "x", "xx")
    for ones in ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
]
# White space, the branches that `tree` draws, or a repeated bullet as in a wiki or a menu.
_INDENT = re.compile(
    r"(?:[\s\u2502\u251c\u2514\u2500]|[|`+]--+|\|(?=\s)|[-\u2014]{1,4}(?= [-\u2014]{1,4} ))*"
    r"(?:[-*\u2014]{1,20}(?=[-*\u2014] ))?"
)
_MARKDOWN = (".md", ".markdown")
_HEADING = re.compile(r"(#{1,6}) +(?=\S)")
_MARKUP = re.compile(r"\*\*([^*]+)\*\*|\[([^][]+)\]\([^() ]*\)")
_NUMBERED = re.compile(r"\s*([A-Z]?\d+(?:\.\d+)*)[.)]?\s+(?:[-:] +)?(\S.*)")


class Entry(NamedTuple):
    """One line, split into its parts."""

    line: int
    indent: str
    bullet: str
    label: str

    @property
    def depth(self) -> int:
        if self.bullet.startswith("#"):  # headings are above all list items
            return self.bullet.count("#") - 7
        return 2 * len(self.indent) + bool(self.bullet)  # a list may be flush with its parent


def can_read(source: Source) -> bool:
    """Return whether some lines are nested under others, and are not padded rows of a table."""
    if delimited.has_header(source):
        return False
    if has_headings(source):
        return True
    if not re.search(r'^(?:[^\w"#\n]|\w{1,4}[.)]\s|o\t)', source.head, re.M):
        return False
    entries = split(without_title(delimited.filled([(1, source.head)]))[0])
    steps = [(a, b) for a, b in pairwise(entries) if b.depth > entries[0].depth]
    if any("\t" in entry.label for entry in entries) or all(_is_padded(*step) for step in steps):
        return False
    nested = [entry for _, entry in steps]
    if any(entry.bullet or " " not in entry.label for entry in nested):
        return True
    # Every nested line has several words, so this may be a list of word pairs with stray spaces.
    pairs = all(entry.label.count(" ") == 1 for entry in entries)
    if pairs and all(entry.indent in ("", " ") for entry in entries):
        return False
    return 4 * len(nested) >= len(entries) or not (pairs or entries[0].label.islower())


def _is_padded(above: Entry, below: Entry) -> bool:
    """Return whether an indented line looks like a row of a table, or a path."""
    if paths.SEPARATOR in above.label + below.label or re.match(r"[,;]|[-+|:]{3}", below.label):
        return True
    return not below.bullet and any(
        mark in below.label and (mark in above.label or below.label.startswith(above.label + mark))
        for mark in (",", ";", "  ", "|", "/", "\\", ">", "::")
    )


def has_headings(source: Source) -> bool:
    """Return whether # starts a heading. Outside Markdown, and above a table, it is a comment."""
    if source.suffix not in _MARKDOWN or re.search(r"^\|", source.head, re.M):
        return False
    return re.search(r"^#{1,6} +\S", source.head, re.M) is not None


def read(source: Source, options: Options | None = None) -> TaxonomyBuilder:
    """Read an outline. Each concept's id is its path, or its number."""
    markdown = has_headings(source)
    listed, notes = without_title(delimited.filled(source.blocks()), markdown)
    if not markdown and (builder := numbered(source, listed)) and builder.parents.texts:
        return builder
    entries, prose = split(listed, markdown), []
    if markdown and any(entry.bullet and entry.depth > 0 for entry in entries):
        prose = [entry.label for entry in entries if not entry.bullet]
        entries = [entry for entry in entries if entry.bullet]
    found = dict(_paths(source, entries))
    builder = paths.build(source.path, "an outline", [*found.values()], paths.STEP, [*found], [])[0]
    if len(builder.ids) > 1 and not builder.parents.texts:
        warn_about(source.path, "read as an outline, it has no edges: indent the children")
    builder.notes = notes + note("lines with no bullet, left out", prose)
    return builder


def _paths(source: Source, entries: list[Entry]) -> Iterator[tuple[int, str]]:
    """Yield each concept's line and path."""
    budget, indents = paths.Budget(source.path), set()
    stack: list[tuple[int, str]] = []  # the depth and path of each ancestor
    for entry in entries:
        label = _MARKUP.sub(r"\1\2", entry.label) if source.suffix in _MARKDOWN else entry.label
        label, depth = label.removesuffix(":"), entry.depth
        if label in ("", "."):  # the output of `tree` starts with a dot
            continue
        indents.update({"\t", " "}.intersection(entry.indent[:1]))
        closed = depth
        while stack and stack[-1][0] >= depth:
            closed = stack.pop()[0]
        if len(indents) > 1 or (closed > depth + 1 and stack and depth > 0):
            problem = "this line's indentation matches no level above it: indent each level alike"
            raise FileError(source.path, f"{problem}, by tabs or by spaces", entry.line)
        stack.append(
            (depth, budget.spend(stack[-1][1] + paths.STEP + label if stack else label, label))
        )
        yield entry.line, stack[-1][1]


def split(lines: Iterable[Line], markdown: bool = False) -> list[Entry]:
    """Split each line into its indentation, bullet and label."""
    entries = []
    for line, text in lines:
        indent = match[0] if (match := _INDENT.match(text)) else ""
        rest = text[len(indent) :].strip()
        match = (markdown and _HEADING.match(text)) or _BULLET.match(rest) or _LETTER.match(rest)
        bullet = match[0] if match else ""
        entries.append(Entry(line, indent, bullet, rest[len(bullet) :]))
    # The "e." of "e. coli" is not a bullet. Letters are bullets only where they count upwards.
    everywhere = all(entry.bullet for entry in entries)
    previous: dict[str, str] = {}
    initials = set()  # the indents at which they do not
    for entry in entries:
        if letter := _LETTER.match(entry.bullet):
            mark = letter[1].lower()
            if letter[2] == "." and mark not in (
                "a",
                "i",
                *following_marks(previous.get(entry.indent, "")),
            ):
                initials.add(entry.indent)
            previous[entry.indent] = mark
    initials.update(entry.indent for entry in entries if entry.indent and not entry.bullet)
    for at, (line, indent, bullet, label) in enumerate(entries):
        if letter := _LETTER.match(bullet):
            plain = everywhere or (len(letter[1]) == 1 and letter[1].islower())
            if not plain or (indent in initials and letter[2] == "."):
                entries[at] = Entry(line, indent, "", bullet + label)
    return entries


def following_marks(mark: str) -> list[str]:
    """Return the letter and the Roman numeral that may follow `mark`."""
    letters = [chr(ord(mark) + 1)] if len(mark) == 1 else []
    return letters + [after for before, after in pairwise(_ROMAN) if before == mark]


def without_title(lines: Iterable[Line], markdown: bool = False) -> tuple[list[Line], list[str]]:
    """Drop comments and a title, and return the remaining lines and a note.

    A title is one or two lines and then an empty one, with nothing nested under it.
    """
    kept = [line for line in lines if markdown or not delimited.is_comment(line[1])]
    for at in () if markdown else range(1, min(3, len(kept) - 1)):
        (before, title), (line, text), (after, _) = kept[at - 1 : at + 2]
        indented = any(entry.indent for entry in split([(before, title), (line, text)]))
        is_root = indented or any(other.startswith(title) for _, other in kept[at:SAMPLE])
        is_path = paths.SEPARATOR in title or re.match(r"\S+[ \xa0]+[-:\u2013][ \xa0]+.", title)
        if line > before + 1 and after == line + 1 and not is_root and not is_path:
            return kept[at:], note("title rows skipped", [text.strip() for _, text in kept[:at]])
    return kept, []


def numbered(source: Source, listed: list[Line]) -> TaxonomyBuilder | None:
    """Read lines such as "2.1 Tea". Return None if the lines are not all of that form."""
    found = []
    for _, text in listed:
        if not (match := _NUMBERED.match(text)) or paths.SEPARATOR in text:
            return None
        found.append(match)
    numbers, labels = [match[1] for match in found], [match[2].strip() for match in found]
    if not codes.are_tree_numbers(numbers[:SAMPLE]) or codes.are_tree_numbers(labels[:SAMPLE]):
        return None
    return codes.build(source.path, numbers, labels, numbers, [at for at, _ in listed])
