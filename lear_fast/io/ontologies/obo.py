"""OBO ontologies, through obonet."""

import io
import re

from ...support.checks import check_choice, import_extra
from ...support.wording import printable
from ..streams import FileError, PathLike, text_lines

Pairs = list[tuple[str, str]]

_EXACT = re.compile(r'"((?:[^"\\]|\\.)*)"\s+EXACT\b')


def read(path: PathLike, key: str, encoding: str | None) -> tuple[Pairs, Pairs]:
    """Synonyms and hypernyms. A concept has one identifier, so those have no synonyms."""
    check_choice("key", key, ("label", "id"))
    obonet = import_extra("obonet", "obo")
    # obonet ends a stanza at a blank line, and would lose a term that is spaced in another way.
    lines = filter(None, map(str.strip, text_lines(path, encoding)))
    kept = ("\n" * line.startswith("[") + line + "\n" for line in lines if line[0] != "!")
    text = io.StringIO("".join(kept))
    try:
        graph = obonet.read_obo(text, ignore_obsolete=False)
    except (ValueError, KeyError) as error:
        raise FileError(path, f"this is not valid OBO: {printable(error)[:200]}") from None
    obsolete = {term for term, flag in graph.nodes(data="is_obsolete") if flag == "true"}
    # A parent that is defined in another file is a node with no data.
    terms = {term: data for term, data in graph.nodes(data=True) if data and term not in obsolete}
    if not terms:
        raise FileError(path, "it has no [Term] stanza: is this an OBO file?")
    edges = [(term, parent) for term, data in terms.items() for parent in data.get("is_a", ())]
    edges = [(term, parent) for term, parent in edges if parent not in obsolete]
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
