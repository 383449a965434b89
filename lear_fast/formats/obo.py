"""OBO ontologies, through obonet."""

import io
import re

from ..checks import choice, extra, printable
from .streams import FileError, PathLike, text_lines

Pairs = list[tuple[str, str]]

_EXACT = re.compile(r'"((?:[^"\\]|\\.)*)"\s+EXACT\b')


def read(path: PathLike, key: str, encoding: str | None) -> tuple[Pairs, Pairs]:
    """Synonyms and hypernyms. A concept has one identifier, so those have no synonyms."""
    choice("key", key, ("label", "id"))
    obonet = extra("obonet", "obo")
    text = io.StringIO("".join(text_lines(path, encoding)))
    try:
        graph = obonet.read_obo(text, ignore_obsolete=True)
    except (ValueError, KeyError) as error:
        raise FileError(path, f"this is not valid OBO: {printable(error)[:200]}") from None
    # A parent that is obsolete, or defined in another file, is a node with no data.
    terms = {term: data for term, data in graph.nodes(data=True) if data}
    if not terms:
        raise FileError(path, "it has no [Term] stanza: is this an OBO file?")
    edges = [(term, parent) for term, data in terms.items() for parent in data.get("is_a", ())]
    edges = [(term, parent) for term, parent in edges if parent in graph]
    if key == "id":
        return [], edges
    labels = {term: _unescape(data["name"]) for term, data in terms.items() if "name" in data}
    synonyms = [
        (labels.get(term, term), _unescape(exact[1]))
        for term, data in terms.items()
        for exact in map(_EXACT.match, data.get("synonym", ()))
        if exact
    ]
    return synonyms, [(labels.get(a, a), labels.get(b, b)) for a, b in edges]


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda m: " " if m[1] in "Wnt" else m[1], text.strip())
