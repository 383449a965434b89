"""OBO flat files: the tags of a [Term] stanza that make a taxonomy."""

import re
from collections.abc import Iterator

from ..files import FileError
from ..sources import Source
from . import ontology
from .builder import Options, TaxonomyBuilder, note

_LINE = re.compile(
    r"\n[ \t]*(?:\[(\w+)\]|(?:relationship: *(?=is_a ))?"  # some exporters write is_a this way
    r"(id|name|is_a|def|(?:exact_|related_|narrow_|broad_)?synonym|alt_id|is_obsolete|replaced_by"
    r"|intersection_of|relationship|import|synonymtypedef)(?::|(?<=is_a) )(.*))"
)
_QUOTED = re.compile(r'\s*"([^"\\]*(?:\\.[^"\\]*)*)"\s*([^\s\[{!]*)\s*([^\s\[{!]*)')
_TRAILER = r'\\.|(\{[\w:.-]+ ?=(?:[^"{}]|"(?:[^"\\]|\\.)*")*\}\s*(?=!|$))|(%s!)'
# Within a name, as in "Yahoo! Mail", writers rarely escape "!", so a comment needs a space there.
_AFTER_ID, _AFTER_TEXT = re.compile(_TRAILER % ""), re.compile(_TRAILER % r"(?<!\S)")
_SCOPES = ("EXACT", "RELATED", "NARROW", "BROAD")


def read(source: Source, options: Options | None = None) -> TaxonomyBuilder:
    """Read the [Term] stanzas. Stanzas with the same id are merged."""
    text = "\n" + "".join(block for _, block in source.blocks())
    terms: dict[str, ontology.Term] = {}
    imports, conditional, relations, scopes = [], [], [], {}
    for start, tags in stanzas(text):
        if start is None:
            imports = [_value(value)[0] for tag, value in tags if tag == "import"]
            types = (value.strip().partition(" ") for tag, value in tags if tag == "synonymtypedef")
            scopes = {name: m[2] for name, _, rest in types if (m := _QUOTED.match(rest))}
            continue
        if not (name := id_of(tags)):
            problem = "this is not valid OBO: give this [Term] an id"
            raise FileError(source.path, problem, text.count("\n", 0, start + 1))
        term = terms.setdefault(name, ontology.Term())
        for tag, value in tags:
            if tag == "def":
                quoted = _QUOTED.match(value)
                term.definition = _unescape(quoted[1]) if quoted else _value(value)[0]
            elif tag == "name":
                term.label = _value(value)[0]
            elif tag.endswith("synonym"):
                if quoted := _QUOTED.match(value):
                    # The scope of a synonym's type overrides its own.
                    own = "EXACT" if tag == "exact_synonym" else quoted[2]
                    typed = scopes.get(quoted[3] if quoted[2] in _SCOPES else quoted[2])
                    exact = (typed if typed in _SCOPES else own) == "EXACT"
                    (term.synonyms if exact else term.related).append(_unescape(quoted[1]))
            elif tag != "id":
                value, qualifiers = _value(value, _AFTER_ID)
                words = value.split()
                if tag == "is_a" and re.search(r"[{,]\s*gci_", qualifiers):
                    conditional.append(name)
                elif tag == "is_a":
                    term.parents += words[:1]
                elif tag == "intersection_of" and len(words) == 1:
                    term.genera += words
                elif tag == "relationship":
                    relations += words[:1]
                elif tag in ("alt_id", "replaced_by"):
                    (term.alt_ids if tag == "alt_id" else term.replaced_by).extend(words[:1])
                elif tag == "is_obsolete":
                    term.obsolete = value.lower() == "true"
    if not terms:
        raise FileError(source.path, "it has no [Term] stanza: is this an OBO file?")
    builder = ontology.build(source.path, "OBO", terms, imports)
    builder.notes += note("conditional is_a, left out", conditional)
    builder.notes += note("relationships other than is_a, left out", relations)
    return builder


def stanzas(text: str) -> Iterator[tuple[int | None, list[tuple[str, str]]]]:
    """Yield the header's tags with None, and then each term's tags with its offset in `text`."""
    start, wanted = None, True
    tags: list[tuple[str, str]] = []
    # A backslash continues a line. Replacing it by as many characters keeps the offsets.
    continued = "\\\n" in text
    if continued:
        text = re.sub(r"\\[\\\n]", lambda match: "\0\0" if "\n" in match[0] else match[0], text)
    for match in _LINE.finditer(text):
        kind, tag, value = match.groups()
        if tag:
            tags.append((tag, value.replace("\0", "") if continued else value))
            continue
        if wanted:
            yield start, tags
        start, wanted, tags = match.start(), kind == "Term", []
    if wanted:
        yield start, tags


def id_of(tags: list[tuple[str, str]]) -> str:
    """Return a stanza's id, or "" if it has none."""
    return next((_value(value, _AFTER_ID)[0] for tag, value in tags if tag == "id"), "")


def _value(text: str, trailer: re.Pattern[str] = _AFTER_TEXT) -> tuple[str, str]:
    """Split off a trailing comment, and return the value and its {qualifiers}."""
    if "!" in text or "{" in text:
        for match in trailer.finditer(text):
            if match.lastindex:
                return _unescape(text[: match.start()]), match[1] or ""
    return _unescape(text), ""


def _unescape(text: str) -> str:
    if "\\" in text:
        text = re.sub(r"\\(.)", lambda match: " " if match[1] in "Wnt" else match[1], text)
    return text.strip()
