"""Text with one concept on each line: "Food > Tea", "12 - Food > Tea" or "2.1 Tea"."""

import re

from ...support.messages import quoted
from ..files import FileError, warn_about
from ..sources import Source
from ..table import delimited, schemas
from ..table.rows import SAMPLE, is_footer
from . import outline, paths
from .builder import Options, TableLayout, TaxonomyBuilder, note

_WITH_ID = re.compile(r"(\S+)[ \xa0]+[-:\u2013][ \xa0]+(.+)")
_WITH_NUMBER = re.compile(r"(?=\S*\d)(\S+?)[.:)]? +(?![>/|:])(.+)")


def can_read(source: Source) -> bool:
    """Return whether the lines are paths or numbered headings, rather than rows of cells."""
    lines = outline.without_title(delimited.filled([(1, source.head)]))[0][:SAMPLE]
    texts = [_unquoted(text.strip()) for _, text in lines]
    if not texts or any("\t" in text for text in texts):
        return False
    if outline.numbered(source, lines):
        return True
    bare = _split_ids(texts)[1]
    separator = paths.find_separator(bare)
    for delimiter in ",;" if separator in (paths.SEPARATOR, ">", "") else ",; ":
        rows = [text.replace("&gt;", ">").split(delimiter) for text in texts]
        if all(len(row) > 1 for row in rows[1:] or rows) and not _WITH_ID.match(texts[-1]):
            # These are cells side by side, unless the root's own name has that character.
            starts = {row[0] for row in rows}
            if 2 * len(starts) > len(rows) or all(separator in cell for r in rows for cell in r):
                return False
    return bool(separator) or paths.has_paths(bare)


def read(source: Source, options: Options | None = None) -> TaxonomyBuilder:
    """Read a list of paths, with or without ids, or of numbered headings."""
    listed, notes = outline.without_title(delimited.filled(source.blocks()))
    if builder := outline.numbered(source, listed):
        builder.notes = notes
        return builder
    if not listed:
        raise FileError(source.path, "it holds no concepts: is this the right file?")
    if len(listed) > 1 and is_footer([listed[-1][1]]) and paths.SEPARATOR not in listed[-1][1]:
        line, footer = listed.pop()
        warn_about(source.path, f"{quoted(footer)} was skipped as a footer", line)
    lines = [line for line, _ in listed]
    ids, texts = _split_ids([_unquoted(text.strip()) for _, text in listed])
    written = paths.find_separator(texts[:SAMPLE], certain=True)
    found, separator = paths.normalise(texts, written)
    is_alone = separator not in found[0] and not any(
        p.startswith(found[0]) for p in found[1:SAMPLE]
    )
    is_name = not ids[0] if ids else schemas.parse(found[0]).kind in ("path", "group", "label")
    if is_alone and is_name:
        notes += note("header skipped", found[:1])
        lines, ids, found = lines[1:], ids[1:], found[1:]
    for cells, what in ((ids, "id"), (found, "label")):
        if not all(cells):
            problem = f"this line has no {what}, though the others have: add one, or delete it"
            raise FileError(source.path, problem, lines[cells.index("")])
    builder = paths.build(source.path, "paths", found, separator, lines, ids)[0]
    builder.notes, builder.table = notes, TableLayout(last_line=listed[-1][0], separator=written)
    return builder


def _unquoted(text: str) -> str:
    """Remove the quotes and the empty cells that a spreadsheet adds to a lone cell."""
    if text[-1:] not in '",;':
        return text
    text = text.rstrip(",; ")
    is_quoted = re.fullmatch(r'"[^"]*(""[^"]*)*"', text)
    return text[1:-1].replace('""', '"').strip() if is_quoted else text


def _split_ids(texts: list[str]) -> tuple[list[str], list[str]]:
    """Return the ids, if the lines start with one, and the paths."""
    top = texts[:SAMPLE]
    if all(text.startswith(("- ", "* ", "\u2022 ")) for text in top):
        return [], [re.sub(r"^[-*\u2022]\s+", "", text) for text in texts]
    for form, least in ((_WITH_ID, 0), (_WITH_NUMBER, 1)):
        # Ids differ, whereas "Books - Used > ..." and "3D Printing > ..." start alike each time.
        distinct = {match[1] for match in map(form.match, top) if match}
        is_plausible = form is _WITH_ID or paths.SEPARATOR in "".join(top)
        if len(distinct) > max(0.6 * len(top), least) and is_plausible:
            split = [m.groups() if (m := form.match(text)) else ("", text) for text in texts]
            return [name for name, _ in split], [path for _, path in split]
    return [], texts
