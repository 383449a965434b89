"""Which syntax a file has: by how it starts, or else by its suffix."""

import re

from ..files import FileError
from ..sources import Source
from ..table import cells

_SUFFIXES = {
    "obo": ".obo",
    "json": ".json .jsonld .jsonl .ndjson",
    "yaml": ".yaml .yml",
    "xml": ".rdf .rdfs .owl .xml .skos",
    "turtle": ".ttl .n3 .trig",
    "nt": ".nt .nq",
}
_STARTS = {
    "page": r"(<\?xml[^>]*>\s*)?<(!doctype html|(html|head|body|meta|script|table|div)[\s>])",
    # Not the words <s> and </s>, nor a pair of addresses in angle brackets.
    "xml": r"<(\?xml|!doctype|!--|[\w:.-]+\s+[\w:.-]+\s*=|(?!s>)([\w:.-]+)>(?s:.*)</\2>)",
    "turtle": r"@prefix\s|@base\s|prefix\s+[\w.-]*:\s*<|base\s+<"
    r"|(<[^\s>]*>|_:\S+)\s+(<[^\s>]*>|a)\s+\S.*[.;,][ \t]*(\n|$)",
    "obo": r"format-version:|\[(Term|Typedef)\]\s*\n",
    "json": r'\{\s*("[^\n]*"\s*:|\}\s*$)|\[\s*(\{\s*"|\[\s*"|"[^\n]*"\s*[,\]]|\]\s*$)',
    "yaml": r"%YAML|---[ \t]*\n(- |[^\n]*:\s)",
    "owl": r"(Prefix|Ontology)(\(|: +\S*:? *<)",
    "diagram": r"(strict )?(di)?graph\b[^\n{]*\{|(graph|flowchart) +(TD|TB|BT|LR|RL)\b|@start\w+\n",
    "pointer": r"version https://git-lfs",
}
_REFUSED = {
    "page": "this is a web page, and not the file that it shows: download the raw file",
    "owl": "OWL's functional and Manchester syntaxes are not read: save it as RDF/XML or Turtle",
    "diagram": "Graphviz, Mermaid and PlantUML are not read: give columns headed child and parent",
    "pointer": "this is a Git LFS pointer, and not the file itself: download the raw file",
}


def of(source: Source) -> str:
    """One of _SUFFIXES, or "text", or "sheet" for cells that are not text."""
    if source.suffix == ".npz":
        remedy = "give the taxonomy's own file; a saved Placer has its own as .taxonomy"
        raise FileError(source.path, f"an .npz holds vectors or a model: {remedy}")
    if source.head.replace("\0", "").lstrip("\ufffd").startswith("<?xml") and "\0" in source.head:
        return "xml"  # in UTF-16, which the XML parser decodes
    if not cells.is_text(source):
        return "sheet"
    lines = [line for line in source.head.split("\n") if line.strip()[:1] not in ("", "#", "!")]
    start = "\n".join(lines).lstrip()
    found = next((name for name, form in _STARTS.items() if re.match(form, start, re.I)), "")
    named = next((name for name in _SUFFIXES if source.suffix in _SUFFIXES[name].split()), "")
    if found in _REFUSED:
        raise FileError(source.path, _REFUSED[found])
    if (found, named) in (("turtle", "nt"), ("json", "yaml")):
        return named
    if found == "json" and source.suffix in (".csv", ".tsv"):
        found = "json" if start.rstrip()[-1] in "]}" or len(lines) > 1000 else ""
    return found or named or _by_lines(source, lines[:100])


def _by_lines(source: Source, lines: list[str]) -> str:
    if re.search(r"^\[Term\][ \t]*\n\s*id:", source.head, re.M):
        return "obo"
    keyed = [re.match(r"[^\t]*:( |$)", line.lstrip()) is not None for line in lines]
    listed = [line.lstrip().startswith("- ") for line in lines]
    opened = lines and (lines[0].rstrip().endswith(":") or re.match(r"- \w+: ", lines[0]))
    nested = any(line.startswith((" ", "- ")) for line in lines)
    # YAML would join a bullet with no colon and the bullets under it into one label.
    outline = re.search(r"^( *)- (?!.*:( |$)).*\n\1 +- ", "\n".join(lines), re.M)
    return "yaml" if opened and nested and not outline and all(map(max, keyed, listed)) else "text"
