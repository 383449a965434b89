"""Text that has a concept on each line and no columns: outlines, and lists of paths."""

import csv
import re
from collections.abc import Iterable
from itertools import islice

from ..files import FileError
from ..hierarchy import Draft, note
from ..sources import Source
from ..table import delimited, headers
from ..table.rows import SAMPLE, Line
from . import paths

_BULLET = re.compile(
    r"(?:[-*+\u2022\u25e6\u25aa\u2023\u2013\u2014\u00b7]|o(?=\t)|\d{1,3}[.)]|[a-z][.)])\s+"
)
_CAPITAL = re.compile(r"(?:[A-Z]|[IVX]+|[ivx]+)[.)]\s+")  # a bullet only if every line has one
# Also as `tree` draws it, and as a wiki or a shop's menu repeats its bullet.
_INDENT = re.compile(
    r"(?:[\s\u2502\u251c\u2514\u2500]|[|`+]--+|\|(?=\s)|[-\u2014]{1,4}(?= [-\u2014]{1,4} ))*"
    r"(?:[-*\u2014]{1,20}(?=[-*\u2014] ))?"
)
_MARKDOWN = (".md", ".markdown")
_HEADING = re.compile(r"(#{1,6}) +(?=\S)")
_MARKUP = re.compile(r"\*\*([^*]+)\*\*|\[([^][]+)\]\([^() ]*\)")
_WITH_ID = re.compile(r"(\S+)[ \xa0]+[-:\u2013][ \xa0]+(.+)")
_WITH_NUMBER = re.compile(r"(?=\S*\d)(\S+?)[.:)]? +(?![>/|:])(.+)")
_NUMBERED = re.compile(r"\s*([A-Z]?\d+(?:\.\d+)*)[.)]?\s+(?:[-:] +)?(\S.*)")


def _sample(source: Source) -> list[Line]:
    lines = delimited.filled([(1, source.head)])
    return list(islice((line for line in lines if not delimited.is_comment(line[1])), SAMPLE))


def is_outline(source: Source) -> bool:
    texts = [text.rstrip() for _, text in _without_title(_sample(source))[0]]
    if _has_headings(source):
        return True
    indents = [_indent(text) for text in texts]
    bare = [text[len(indent) :] for text, indent in zip(texts, indents, strict=True)]
    labels = list(map(_unbulleted, bare))
    depths = [2 * len(i) + (b != label) for i, b, label in zip(indents, bare, labels, strict=True)]
    deeper = sum(depth > depths[0] for depth in depths)
    if 4 * deeper < len(texts) or not deeper or any("\t" in label for label in labels):
        return False
    if 2 * sum(" | " in label for label in labels) > len(labels):
        return False
    # Pairs and paths may be padded too.
    split = any(all(mark in label for label in labels) for mark in (",", ";", "  "))
    split = split or 2 * sum(label.startswith((",", ";")) for label in labels) > deeper
    ragged = max(map(len, indents)) < 2 and all(label.count(" ") == 1 for label in labels)
    ragged = ragged and "\t" not in "".join(indents) and labels == bare
    return not split and not ragged and 2 * sum(paths.JOINT in t for t in labels) < len(labels)


def _has_headings(source: Source) -> bool:
    """Elsewhere than in Markdown, # starts a comment."""
    found = re.search(r"^#{1,6} +\S", source.head, re.M) and not re.search(
        r"^\|", source.head, re.M
    )
    return source.suffix in _MARKDOWN and bool(found)


def _indent(text: str) -> str:
    match = _INDENT.match(text)
    return match[0] if match else ""


def _unbulleted(text: str) -> str:
    return text[bullet.end() :] if (bullet := _BULLET.match(text)) else text


def outline(source: Source) -> Draft:
    markdown, budget = _has_headings(source), paths.Budget(source.path)
    above: list[tuple[int, str]] = []  # the depth and the path of each concept that is still open
    found, lines, kinds = [], [], set()
    listed, notes = _without_title(delimited.filled(source.blocks()), markdown)
    numbered = _numbered(source, listed)
    if numbered and len(numbered.parents.texts) and not markdown:
        return numbered
    bare = [text[len(_indent(text)) :].strip() for _, text in listed]
    lettered = all(_BULLET.match(label) or _CAPITAL.match(label) for label in bare)
    bulleted, prose = markdown and any(map(_BULLET.match, bare)), []
    for (line, text), label in zip(listed, bare, strict=True):
        indent = _indent(text)
        depth = len(indent)
        if markdown and (heading := _HEADING.match(text)):
            depth, label = len(heading[1]) - 7, text[heading.end() :].strip()
        elif bullet := _BULLET.match(label) or (lettered and _CAPITAL.match(label)):
            depth, label = 2 * depth + 1, label[bullet.end() :]  # it may stand flush under its head
        elif bulleted:
            prose.append(label)
            continue
        else:
            depth *= 2
        if source.suffix in _MARKDOWN:
            label = _MARKUP.sub(r"\1\2", label)
        label = label.removesuffix(":")
        if label in ("", "."):  # `tree` starts with a dot
            continue
        kinds.update({"\t", " "}.intersection(indent[:1]))
        closed = None
        while above and above[-1][0] >= depth:
            closed = above.pop()[0]
        if len(kinds) > 1 or (closed is not None and closed > depth + 1 and above and depth > 0):
            problem = "this line is indented like none above it: indent each level alike"
            raise FileError(source.path, f"{problem}, by tabs or by spaces", line)
        path = budget.spend(above[-1][1] + paths.STEP + label if above else label, label)
        above.append((depth, path))
        found.append(path)
        lines.append(line)
    draft = paths.draft(source.path, "an outline", found, paths.STEP, lines, [])[0]
    draft.notes = notes + note("lines with no bullet, left out", prose)
    return draft


def _without_title(lines: Iterable[Line], markdown: bool = False) -> tuple[list[Line], list[str]]:
    """A title is a first line with an empty one under it, and nothing below that leans on it."""
    kept = [line for line in lines if markdown or not delimited.is_comment(line[1])]
    for at in (1, 2):
        if markdown or len(kept) < at + 2:
            break
        (before, title), (line, text), (after, _) = kept[at - 1 : at + 2]
        leaned = _indent(text) or any(other.startswith(title) for _, other in kept[at:SAMPLE])
        if line > before + 1 and after == line + 1 and not leaned and paths.JOINT not in title:
            titles = [text.strip() for _, text in kept[:at]]
            if not _indent(title) and not _WITH_ID.match(title):
                return kept[at:], note("title rows skipped", titles)
    return kept, []


def is_list(source: Source) -> bool:
    """Of paths, or of numbered headings."""
    listed = _without_title(_sample(source))[0]
    texts = [_unquoted(text.strip()) for _, text in listed]
    if not texts or any("\t" in text for text in texts):
        return False
    if _numbered(source, listed):
        return True
    mark = paths.mark_of(_apart(texts)[1])
    for delimiter in ",;" if mark in (paths.JOINT, ">") else ",; ":
        rows = [text.replace("&gt;", ">").split(delimiter) for text in texts]
        if all(len(row) > 1 for row in rows[1:] or rows) and not _WITH_ID.match(texts[-1]):
            # Cells side by side, unless the root's own name holds that mark.
            starts = {row[0] for row in rows}
            if 2 * len(starts) > len(rows) or all(mark in cell for row in rows for cell in row):
                return False
    return bool(mark)


def read_list(source: Source) -> Draft:
    listed, notes = _without_title(delimited.filled(source.blocks()))
    if draft := _numbered(source, listed):
        draft.notes = notes
        return draft
    lines = [line for line, _ in listed]
    ids, texts = _apart([_unquoted(text.strip()) for _, text in listed])
    mark = paths.mark_of(texts[:SAMPLE], sure=True)
    found, mark = paths.tidied(texts, mark)
    alone = mark not in found[0] and not any(path.startswith(found[0]) for path in found[1:SAMPLE])
    if alone and (
        not ids[0] if ids else headers.parse(found[0]).kind in ("path", "group", "label")
    ):
        notes += note("header skipped", found[:1])
        lines, ids, found = lines[1:], ids[1:], found[1:]
    for cells, what in ((ids, "id"), (found, "label")):
        if not all(cells):
            problem = f"this line has no {what}, though the others have: add one, or delete it"
            raise FileError(source.path, problem, lines[cells.index("")])
    draft = paths.draft(source.path, "paths", found, mark, lines, ids)[0]
    draft.notes = notes
    return draft


def _unquoted(text: str) -> str:
    """A spreadsheet quotes a lone cell that holds a comma, and may add empty ones."""
    if text[-1:] not in '",;':
        return text
    text = text.rstrip(",; ")
    if re.fullmatch(r'"[^"]*(""[^"]*)*"', text) and len(text) < csv.field_size_limit():
        return next(csv.reader([text]))[0].strip()
    return text


def _apart(texts: list[str]) -> tuple[list[str], list[str]]:
    """The ids, if the lines start with one, and the paths."""
    top = texts[:SAMPLE]
    if all(text.startswith(("- ", "* ", "\u2022 ")) for text in top):
        return [], list(map(_unbulleted, texts))
    for form in (_WITH_ID, _WITH_NUMBER):
        # "Books - Used > ..." and "3D Printing > ..." start alike each time.
        if len({match[1] for match in map(form.match, top) if match}) > max(
            0.6 * len(top), form is _WITH_NUMBER
        ):
            split = [
                match.groups() if (match := form.match(text)) else ("", text) for text in texts
            ]
            if form is _WITH_ID or paths.JOINT in "".join(top):
                return [name for name, _ in split], [path for _, path in split]
    return [], texts


def _numbered(source: Source, listed: list[Line]) -> Draft | None:
    """Lines such as "2.1 Tea"."""
    found = []
    for _, text in listed:
        if not (match := _NUMBERED.match(text)) or paths.JOINT in text:
            return None
        found.append(match)
    numbers, labels = [match[1] for match in found], [match[2].strip() for match in found]
    if not paths.are_tree_numbers(numbers[:SAMPLE]) or paths.are_tree_numbers(labels[:SAMPLE]):
        return None
    return paths.by_tree_numbers(source.path, numbers, labels, numbers, [at for at, _ in listed])
