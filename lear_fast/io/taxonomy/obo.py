"""OBO ontologies: the few tags of a [Term] stanza that make a taxonomy."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...support.messages import preview, printable, warn
from ..files import FileError, PathLike
from ..hierarchy import Draft, Listing, note
from ..sources import Source

_LINE = re.compile(
    r"\n[ \t]*(?:\[(\w+)\]|(?:relationship: *(?=is_a ))?"  # as some exporters write an is_a
    r"(id|name|is_a|def|synonym|exact_synonym|alt_id|is_obsolete|import)(?::|(?<=is_a) )(.*))"
)
_QUOTED = re.compile(r'\s*"([^"\\]*(?:\\.[^"\\]*)*)"\s*(\w*)')
_COMMENT = re.compile(r'\\.|(\{[\w:.-]+ ?=(?:[^"{}]|"(?:[^"\\]|\\.)*")*\}\s*(?=!|$))|((?<!\S)!)')
_ADDRESS = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z][A-Za-z0-9_]*?)_([^_/#]+)")


@dataclass
class Term:
    label: str = ""
    definition: str = ""
    obsolete: bool = False
    parents: list[str] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    other_ids: list[str] = field(default_factory=list)


def read(source: Source) -> Draft:
    text = "\n" + source.text()
    terms: dict[str, Term] = {}
    imports, conditional = [], []
    for start, tags in _stanzas(text):
        if start is None:
            imports = [_value(value)[0] for tag, value in tags if tag == "import"]
            continue
        name = next((_value(value)[0] for tag, value in tags if tag == "id"), "")
        if not name:
            problem = "this is not valid OBO: give this [Term] an id"
            raise FileError(source.path, problem, text.count("\n", 0, start + 1))
        term = terms.setdefault(name, Term())
        for tag, value in tags:
            if tag in ("def", "synonym", "exact_synonym"):
                quoted = _QUOTED.match(value)
                if tag == "def":
                    term.definition = _unescape(quoted[1]) if quoted else _value(value)[0]
                elif quoted and (quoted[2] == "EXACT" or tag == "exact_synonym"):
                    term.synonyms.append(_unescape(quoted[1]))
                continue
            value, qualifiers = _value(value)
            if tag == "name":
                term.label = value
            elif tag == "is_a" and re.search(r"[{,]\s*gci_", qualifiers):
                conditional.append(name)
            elif tag in ("is_a", "alt_id"):
                (term.parents if tag == "is_a" else term.other_ids).extend(
                    re.findall(r"^[^\s!]+", value)
                )
            elif tag == "is_obsolete":
                term.obsolete = value.lower() == "true"
    if not terms:
        raise FileError(source.path, "it has no [Term] stanza: is this an OBO file?")
    found = draft(source.path, "OBO", terms, imports)
    found.notes += note("conditional is_a, left out", conditional)
    return found


def draft(path: PathLike, layout: str, terms: dict[str, Term], imports: list[str]) -> Draft:
    """For every syntax that an ontology comes in."""
    live = {name: term for name, term in terms.items() if not term.obsolete}
    merged = {old: name for name, term in live.items() for old in term.other_ids if old not in live}
    rows, parents = Listing.of(term.parents for term in live.values())
    obsolete = [name for name in terms if name not in live]
    notes = note("obsolete, and left out", [terms[name].label or name for name in obsolete])
    if imports:
        notes += note("imports, not fetched", imports)
        warn(
            f"{printable(path)} imports {preview(imports, 3)}, which is not fetched: for its "
            "concepts, use a release with the imports merged in"
        )
    return Draft(
        layout,
        list(live),
        [term.label for term in live.values()],
        Listing(rows, list(map(merged.get, parents, parents))),
        Listing.of(list(filter(None, term.synonyms)) for term in live.values()),
        [term.definition for term in live.values()],
        notes=notes,
        obsolete=set(obsolete),
    )


def tidy(terms: Iterable[Term]) -> None:
    """Puts parents and synonyms in the order that a released OBO file has them in."""
    for term in terms:
        term.parents.sort()
        term.synonyms.sort(key=lambda text: (text.lower(), text))


def short_id(address: str) -> str:
    """As the OBO file has it, so that an ontology's ids are the same in each of its forms."""
    match = _ADDRESS.fullmatch(address)
    return f"{match[1]}:{match[2]}" if match else address


def _stanzas(text: str) -> Iterable[tuple[int | None, list[tuple[str, str]]]]:
    """The tags of the file's header, and then those of each term with the place that it starts."""
    start, wanted = None, True
    tags: list[tuple[str, str]] = []
    for match in _LINE.finditer(text):
        kind, tag, value = match.groups()
        if tag:
            tags.append((tag, value))
            continue
        if wanted:
            yield start, tags
        start, wanted, tags = match.start(), kind == "Term", []
    if wanted:
        yield start, tags


def _value(text: str) -> tuple[str, str]:
    """The value, and its trailing {qualifiers}."""
    if "!" in text or "{" in text:
        for match in _COMMENT.finditer(text):
            if match.lastindex:
                return _unescape(text[: match.start()]), match[1] or ""
    return _unescape(text), ""


def _unescape(text: str) -> str:
    if "\\" in text:
        text = re.sub(r"\\(.)", lambda match: " " if match[1] in "Wnt" else match[1], text)
    return text.strip()
