"""SKOS thesauri in any RDF syntax, through rdflib."""

from typing import Any

from ...support.checks import check_choice, import_extra
from ...support.wording import preview, printable
from ..streams import FileError, PathLike, as_path, plain_suffix, reading
from .obo import Pairs

# Not JSON-LD: rdflib would fetch whatever contexts the file names.
_SYNTAXES = {".rdf": "xml", ".xml": "xml", ".owl": "xml", ".nt": "nt", ".ttl": "turtle"}


def read(path: PathLike, key: str, language: str) -> tuple[Pairs, Pairs]:
    """Synonyms and hypernyms. A concept with no label in the language keeps its identifier."""
    check_choice("key", key, ("label", "id"))
    rdflib = import_extra("rdflib", "skos")
    syntax = _SYNTAXES.get(plain_suffix(path), "turtle")
    with reading(path) as stream:
        data = stream.read()
    try:
        if syntax != "xml":  # XML declares its own encoding
            data = data.decode("utf-8-sig").encode()
        graph = rdflib.Graph().parse(data=data, format=syntax, publicID=as_path(path).name)
    except MemoryError:
        raise
    except Exception as error:  # each of rdflib's parsers raises its own kinds
        raise FileError(
            path,
            f"this is not valid {syntax} ({printable(error)[:200]}); "
            f"the suffix gives the syntax: {', '.join(_SYNTAXES)}",
        ) from None
    skos = rdflib.SKOS
    edges = {*graph.subject_objects(skos.broader)}
    edges |= {(child, parent) for parent, child in graph.subject_objects(skos.narrower)}
    preferred = list(graph.subject_objects(skos.prefLabel))
    if not edges and not preferred:
        raise FileError(path, "it has no skos:prefLabel, broader or narrower: is this SKOS?")
    if key == "id":
        return [], sorted((str(a), str(b)) for a, b in edges)
    labels: dict[Any, str] = dict(reversed(_in_language(preferred, language)))
    if not labels:
        tags = sorted({getattr(label, "language", None) or "" for _, label in preferred})
        remedy = f"give language= one of {preview(tags, 20)}" if tags else "give key='id'"
        raise FileError(path, f"no prefLabel is in {language!r}: {remedy}")

    def name(concept: Any) -> str:
        return labels.get(concept, str(concept))

    others = _in_language(list(graph.subject_objects(skos.altLabel)), language)
    synonyms = [(name(concept), label) for concept, label in others]
    return sorted(synonyms), sorted((name(a), name(b)) for a, b in edges)


def _in_language(labels: list[tuple[Any, Any]], language: str) -> list[tuple[Any, str]]:
    """Best first: the very tag, then a regional one (en-GB for en), then no tag."""
    wanted = str(language).lower()
    ranked = []
    for concept, label in labels:
        tag = (getattr(label, "language", None) or "").lower()
        if tag in (wanted, "") or tag.startswith(wanted + "-"):
            ranked.append((tag != wanted, tag == "", str(label).strip(), concept))
    return [(concept, label) for *_, label, concept in sorted(ranked, key=lambda row: row[:3])]
