"""Lists of paths, with one on each line and no columns."""

import csv
import re
from itertools import islice

from ..files import FileError
from ..hierarchy import Draft, note
from ..sources import Source
from ..table import delimited, headers
from ..table.rows import SAMPLE
from . import outline, paths

_WITH_ID = re.compile(r"(\S+)[ \xa0]+[-:\u2013][ \xa0]+(.+)")
_WITH_NUMBER = re.compile(r"(?=\S*\d)(\S+?)[.:)]? +(?![>/|:])(.+)")


def is_list(source: Source) -> bool:
    """Of paths, or of numbered headings."""
    listed = outline.without_title(islice(delimited.filled([(1, source.head)]), SAMPLE))[0]
    texts = [_unquoted(text.strip()) for _, text in listed]
    if not texts or any("\t" in text for text in texts):
        return False
    if outline.numbered(source, listed):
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
    listed, notes = outline.without_title(delimited.filled(source.blocks()))
    if draft := outline.numbered(source, listed):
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
        return [], [re.sub(r"^[-*\u2022]\s+", "", text) for text in texts]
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
