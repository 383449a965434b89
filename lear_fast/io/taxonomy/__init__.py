"""Reading a taxonomy in any format.

To add a format, write a module whose `read(source, options)` returns a `TaxonomyBuilder`, and list
it in `REGISTRY`. The modules are imported on first use, so that commands start quickly.
"""

import re
from importlib import import_module
from typing import Any, NamedTuple

from ...support.checks import check_choice
from ..files import FileError
from ..sources import Source
from ..table import delimited, frames, reader
from .builder import Columns, Options, TaxonomyBuilder

FORMATS = ("table", "paths", "outline", "json", "yaml", "obo", "owl", "skos")  # for format=
WRITABLE = ("csv", "tsv", "xlsx", "json", "ttl", "nt", "rdf")

_ALIASES = {"csv": "table", "tsv": "table", "xlsx": "table", "rdf": None, "obographs": "json"}


class Format(NamedTuple):
    """A file format, and the module that reads it."""

    name: str
    module: str
    suffixes: tuple[str, ...] = ()
    signature: str = ""  # a pattern for the start of a file, without comments

    def can_read(self, start: str) -> bool:
        """Return whether a file starts with this format's signature."""
        return bool(self.signature and re.match(self.signature, start, re.I))


REGISTRY = (
    Format(
        "xml",
        "rdf",
        (".rdf", ".rdfs", ".owl", ".xml", ".skos"),
        # Not the words <s> and </s>, nor a pair of addresses in angle brackets.
        r"<(\?xml|!doctype|!--|[\w:.-]+\s+[\w:.-]+\s*=|(?!s>)([\w:.-]+)>(?s:.*)</\2>)",
    ),
    Format(
        "turtle",
        "rdf",
        (".ttl", ".n3", ".trig"),
        r"@prefix\s|@base\s|prefix\s+[\w.-]*:\s*<|base\s+<"
        r"|(<[^\s>]*>|_:\S+)\s+(<[^\s>]*>|a)\s+\S.*[.;,][ \t]*(\n|$)",
    ),
    Format("nt", "rdf", (".nt", ".nq")),
    Format("obo", "obo", (".obo",), r"format-version:|\[(Term|Typedef)\]\s*\n"),
    Format(
        "json",
        "nested",
        (".json", ".jsonld", ".jsonl", ".ndjson"),
        r'\{\s*("[^\n]*"\s*:|\}\s*$)|\[\s*(\{\s*"|\[\s*"|"[^\n]*"\s*[,\]]|\]\s*$)',
    ),
    Format("yaml", "nested", (".yaml", ".yml"), r"%YAML|---[ \t]*\n(- |[^\n]*:\s)"),
    Format("table", "tabular"),  # it also recognises the next two
    Format("outline", "outline"),
    Format("paths", "path_lists"),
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
    module = import_module(f".{chosen.module}", __name__)
    builder: TaxonomyBuilder = module.read(
        source, Options(chosen.name, format, sheet, columns, language)
    )
    return builder


def from_frame(frame: Any, columns: Columns = None, language: str = "en") -> TaxonomyBuilder:
    """Read a data frame as a table."""
    from . import tabular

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


def _by_lines(source: Source, lines: list[str]) -> str:
    """Recognise OBO or YAML that has neither its signature nor its suffix."""
    if delimited.has_header(source):
        return "table"
    if re.search(r"^\[Term\][ \t]*\n\s*id:", source.head, re.M):
        return "obo"
    opens = lines and (lines[0].rstrip().endswith(":") or re.match(r"- \w+: ", lines[0]))
    nests = any(line.startswith((" ", "- ")) for line in lines)
    is_valid = all(re.match(r"- |[^\t]*:( |$)", line.lstrip()) for line in lines)
    # YAML would join a bullet with no colon and the bullets under it into one label.
    has_bullets = re.search(r"^( *)- (?!.*:( |$)).*\n\1 +- ", "\n".join(lines), re.M)
    return "yaml" if opens and nests and is_valid and not has_bullets else "table"
