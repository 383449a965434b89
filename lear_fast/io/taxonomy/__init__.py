"""Reading a taxonomy in any format.

To add a format, write a function that returns a `TaxonomyBuilder`, and list it in `REGISTRY`.
Readers other than those of plain text are imported on first use, so that commands start quickly.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ...support.checks import check_choice
from ..files import FileError
from ..sources import Source
from ..table import delimited, frames, reader, schemas
from ..table.header import MAX_TITLE_ROWS
from . import outline, path_lists, tabular
from .builder import TaxonomyBuilder
from .mapping import Columns

FORMATS = ("table", "paths", "outline", "json", "yaml", "obo", "owl", "skos")  # for format=

_ALIASES = {"csv": "table", "tsv": "table", "xlsx": "table", "rdf": None, "obographs": "json"}


class Options(NamedTuple):
    """The options of `Taxonomy.load`. With no `language`, any label will do."""

    format: str | None
    sheet: str | int | None
    columns: Columns
    language: str | None


class Format(NamedTuple):
    """A file format. `can_read` tests the start of a file, without comments, for its signature."""

    name: str
    suffixes: tuple[str, ...]
    can_read: Callable[[str], object]
    read: Callable[[Source, Options], TaxonomyBuilder]


def _read_table(source: Source, options: Options) -> TaxonomyBuilder:
    lists = options.format is None and reader.is_text(source)
    if lists and options.columns is None and is_outline(source):
        return outline.read(source)
    language = options.language or "en"
    found = tabular.open_file(source, options.sheet, options.columns, language, lists=lists)
    return tabular.read(*found, language) if found else path_lists.read(source)


def _read_document(syntax: str, source: Source, options: Options) -> TaxonomyBuilder:
    from . import documents, nested, rdf

    document = documents.yaml(source) if syntax == "yaml" else documents.json(source)
    if rdf.is_json_ld(document):
        return rdf.read(source, "json-ld", options.format, options.language, document)
    return nested.read(source.path, document, options.columns, options.language or "en")


def _read_rdf(syntax: str, source: Source, options: Options) -> TaxonomyBuilder:
    from . import rdf

    return rdf.read(source, syntax, options.format, options.language)


def _read_obo(source: Source, options: Options) -> TaxonomyBuilder:
    from . import obo

    return obo.read(source)


def _starts(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.I).match


REGISTRY = (
    Format(
        "xml",
        (".rdf", ".rdfs", ".owl", ".xml", ".skos"),
        # Not the words <s> and </s>, nor a pair of addresses in angle brackets.
        _starts(r"<(\?xml|!doctype|!--|[\w:.-]+\s+[\w:.-]+\s*=|(?!s>)([\w:.-]+)>(?s:.*)</\2>)"),
        partial(_read_rdf, "xml"),
    ),
    Format(
        "turtle",
        (".ttl", ".n3", ".trig"),
        _starts(
            r"@prefix\s|@base\s|prefix\s+[\w.-]*:\s*<|base\s+<"
            r"|(<[^\s>]*>|_:\S+)\s+(<[^\s>]*>|a)\s+\S.*[.;,][ \t]*(\n|$)"
        ),
        partial(_read_rdf, "turtle"),
    ),
    Format("nt", (".nt", ".nq"), lambda _: False, partial(_read_rdf, "nt")),
    Format(
        "obo",
        (".obo",),
        _starts(r"format-version:|\[(Term|Typedef)\]\s*\n"),
        _read_obo,
    ),
    Format(
        "json",
        (".json", ".jsonld", ".jsonl", ".ndjson"),
        _starts(r'\{\s*("[^\n]*"\s*:|\}\s*$)|\[\s*(\{\s*"|\[\s*"|"[^\n]*"\s*[,\]]|\]\s*$)'),
        partial(_read_document, "json"),
    ),
    Format(
        "yaml",
        (".yaml", ".yml"),
        _starts(r"%YAML|---[ \t]*\n(- |[^\n]*:\s)"),
        partial(_read_document, "yaml"),
    ),
    # These have no signature. The first also tells the other two from a table.
    Format("table", (), lambda _: False, _read_table),
    Format("outline", (), lambda _: False, lambda source, _: outline.read(source)),
    Format("paths", (), lambda _: False, lambda source, _: path_lists.read(source)),
)
_BY_NAME = {format.name: format for format in REGISTRY}
_UNSUPPORTED = {
    r"(<\?xml[^>]*>\s*)?<(!doctype html|(html|head|body|meta|script|table|div)[\s>])": (
        "this is a web page, and not the file that it shows: download the raw file"
    ),
    r"(Prefix|Ontology)(\(|: +\S*:? *<)": (
        "OWL's functional and Manchester syntaxes are not read: save it as RDF/XML or Turtle"
    ),
    r"(strict )?(di)?graph\b[^\n{]*\{|(graph|flowchart) +(TD|TB|BT|LR|RL)\b|@start\w+\n": (
        "Graphviz, Mermaid and PlantUML are not read: give columns headed child and parent"
    ),
    r"version https://git-lfs": (
        "this is a Git LFS pointer, and not the file itself: download the raw file"
    ),
}


def read(
    source: Source,
    *,
    format: str | None = None,
    sheet: str | int | None = None,
    columns: Columns = None,
    language: str | None = "en",
) -> TaxonomyBuilder:
    """Read a file in the given format, or else in the one that `detect` finds."""
    if format is not None:
        is_alias = isinstance(format, str) and format in _ALIASES
        format = _ALIASES[format] if is_alias else check_choice("format", format, FORMATS)
    chosen = detect(source)
    if format in ("owl", "skos"):  # these name a vocabulary, not a syntax
        chosen = chosen if chosen.name in ("xml", "nt", "json") else _BY_NAME["turtle"]
    elif format and reader.is_text(source):
        chosen = _BY_NAME[format]
    if sheet is not None and chosen.name != "table":
        raise FileError(source.path, "sheet= is for .xlsx workbooks only")
    if columns is not None and chosen.name not in ("table", "json", "yaml"):
        raise FileError(source.path, f"columns= is for tables, and this is read as {chosen.name}")
    return chosen.read(source, Options(format, sheet, columns, language))


def from_frame(frame: Any, columns: Columns = None, language: str = "en") -> TaxonomyBuilder:
    """Read a data frame as a table."""
    return tabular.read_frame(frames.FRAME, *frames.lists_of(frame, index=True), columns, language)


def detect(source: Source) -> Format:
    """Return a file's format: by its signature, else by its suffix. Plain text is a "table"."""
    if source.suffix == ".npz":
        remedy = "give the taxonomy's own file; a saved Placer has its own as .taxonomy"
        raise FileError(source.path, f"an .npz holds vectors or a model: {remedy}")
    if "\0" in source.head and source.head.replace("\0", "").lstrip("\ufffd").startswith("<?xml"):
        return _BY_NAME["xml"]  # in UTF-16, which the XML parser decodes
    if not reader.is_text(source):
        return _BY_NAME["table"]
    lines = [line for line in source.head.split("\n") if line.strip()[:1] not in ("", "#", "!")]
    start = "\n".join(lines).lstrip()
    for pattern, problem in _UNSUPPORTED.items():
        if re.match(pattern, start, re.I):
            raise FileError(source.path, problem)
    signed = next((each.name for each in REGISTRY if each.can_read(start)), "")
    named = next((each.name for each in REGISTRY if source.suffix in each.suffixes), "")
    if (signed, named) in (("turtle", "nt"), ("json", "yaml")):  # one is a subset of the other
        signed = named
    if signed == "json" and source.suffix in (".csv", ".tsv"):  # the first cell may be a list
        signed = "json" if start.rstrip()[-1] in "]}" or len(lines) > 1000 else ""
    return _BY_NAME[signed or named or _by_lines(source, lines[:100])]


def is_outline(source: Source) -> bool:
    """Return whether plain text is an outline. A table's quoted cells may look like one."""
    return not _has_header(source) and outline.can_read(source)


def _has_header(source: Source) -> bool:
    is_csv = source.suffix in (".csv", ".tsv")
    for line in source.head.split("\n", MAX_TITLE_ROWS)[: MAX_TITLE_ROWS if is_csv else 1]:
        names = re.split(f"[{delimited.DELIMITERS}]", line)
        is_prose = line[:1].isspace() or (", " in line and not is_csv)
        if not is_prose and schemas.count_known(names) > 1:
            return True
    return False


def _by_lines(source: Source, lines: list[str]) -> str:
    """Recognise OBO or YAML that has neither its signature nor its suffix."""
    if _has_header(source):
        return "table"
    if re.search(r"^\[Term\][ \t]*\n\s*id:", source.head, re.M):
        return "obo"
    opens = lines and (lines[0].rstrip().endswith(":") or re.match(r"- \w+: ", lines[0]))
    nests = any(line.startswith((" ", "- ")) for line in lines)
    is_valid = all(re.match(r"- |[^\t]*:( |$)", line.lstrip()) for line in lines)
    # YAML would join a bullet with no colon and the bullets under it into one label.
    has_bullets = re.search(r"^( *)- (?!.*:( |$)).*\n\1 +- ", "\n".join(lines), re.M)
    return "yaml" if opens and nests and is_valid and not has_bullets else "table"
