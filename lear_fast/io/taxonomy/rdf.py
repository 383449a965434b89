"""OWL and RDFS classes, and SKOS concepts, in any syntax of RDF."""

import re
from typing import Any
from urllib.parse import unquote

from ...support.messages import preview, printable, warn
from ..files import FileError
from ..hierarchy import Draft, note
from ..sources import Source
from . import obo, triples
from .triples import Statements

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
# In the files that we write: the start of an id that is no address, and their scheme.
OUR_IDS, OUR_SCHEME = "urn:lear-fast:id:", "urn:lear-fast:scheme:1"

_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_OWL = "http://www.w3.org/2002/07/owl#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_OBO = "http://purl.obolibrary.org/obo/"
_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

_TYPE, _SUBCLASS, _FORM = RDF + "type", _RDFS + "subClassOf", _XL + "literalForm"
_LABELS = (SKOS + "prefLabel", _XL + "prefLabel", _RDFS + "label")
_TITLES = (
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
    "http://schema.org/name",
    "https://schema.org/name",
)
_SYNONYMS = (SKOS + "altLabel", _XL + "altLabel", _IN_OWL + "hasExactSynonym", _OBO + "IAO_0000118")
_DEFINITIONS = (SKOS + "definition", _OBO + "IAO_0000115")
_REMARKS = (SKOS + "scopeNote", _RDFS + "comment")
_LINKS = [SKOS + name + end for name in ("broader", "narrower") for end in ("", "Transitive")]
_WANTED = [_TYPE, _SUBCLASS, _FORM, RDF + "value", *_LABELS, *_TITLES, *_SYNONYMS, *_DEFINITIONS]
_WANTED += [*_REMARKS, *_LINKS, _OWL + "deprecated", _OWL + "imports", _IN_OWL + "hasAlternativeId"]
_NO_CLASSES = {_OWL + "Thing", _OWL + "Nothing", _RDFS + "Resource", _IN_OWL + "ObsoleteClass"}
_NO_CONCEPTS = {SKOS + "ConceptScheme", SKOS + "Collection", SKOS + "OrderedCollection"}
_NO_CONCEPTS |= {_OWL + "Ontology", _XL + "Label", RDF + "Property", _OWL + "ObjectProperty"}
_MAX_STEPS = 50_000_000  # in finding the direct edges among transitive ones


def is_json_ld(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else document
    if not isinstance(first, dict):
        return False
    return "@context" in first or "@graph" in first or ("@id" in first and "name" not in first)


def read(
    source: Source, syntax: str, format: str | None, language: str | None, document: Any = None
) -> Draft:
    """A file with both classes and concepts is read as whichever has more edges, or as `format`."""
    facts = triples.read(source, syntax, _WANTED, document)
    classes = [(a, b) for a, b in facts[_SUBCLASS] if _is_class(a) and _is_class(b)]
    schemes = _typed(facts, SKOS + "ConceptScheme") - _typed(facts, SKOS + "Concept")
    concepts = [edge for edge in _broader(source, facts) if schemes.isdisjoint(edge)]
    if format in ("skos", "owl") and (concepts if format == "skos" else classes):
        skos = format == "skos"
    else:
        typed = _typed(facts, SKOS + "Concept") or not _typed(
            facts, _OWL + "Class", _RDFS + "Class"
        )
        skos = len(concepts) > len(classes) or (not classes and bool(typed))
    edges = concepts if skos else classes
    nodes = _concepts(facts, edges) if skos else _classes(facts, edges)
    if not nodes and not _is_ours(facts):
        problem = "it has no skos:prefLabel, broader or narrower, and no class"
        raise FileError(source.path, f"{problem}: is this SKOS or OWL?")
    if len(nodes) > 1 and not edges and not _is_ours(facts):
        links = "skos:broader or narrower" if skos else "rdfs:subClassOf"
        warn(f"{printable(source.path)}: no {links} joins its concepts: is this the whole file?")
    names = {node: _id(node, at, skos) for at, node in enumerate(nodes)}
    terms = {node: obo.Term() for node in nodes}
    for child, parent in edges:
        terms[child].parents.append(names.get(parent) or _id(parent, -1, skos))
    unnamed = _describe(source, facts, terms, language, skos)
    obo.tidy(() if skos else terms.values())
    imports = [str(address) for _, address in facts[_OWL + "imports"]]
    named = {names[node]: term for node, term in terms.items()}
    draft = obo.draft(source.path, "SKOS" if skos else "OWL", named, imports)
    draft.notes += note(f"concepts with no label in {language!r}", [names[n] for n in unnamed])
    other = [str(child) for child, _ in (classes if skos else concepts)]
    draft.notes += note(f"edges that format='{'owl' if skos else 'skos'}' would read", other)
    return draft


def _is_blank(node: Any) -> bool:
    return type(node).__name__ == "BNode"


def _is_text(node: Any) -> bool:
    return hasattr(node, "language")


def _is_class(node: Any) -> bool:
    return not _is_blank(node) and not _is_text(node) and str(node) not in _NO_CLASSES


def _is_ours(facts: Statements) -> bool:
    return any(str(node) == OUR_SCHEME for node, _ in facts[_TYPE][:1])


def _typed(facts: Statements, *kinds: str) -> set[Any]:
    return {node for node, kind in facts[_TYPE] if str(kind) in kinds}


def _id(node: Any, place: int, skos: bool) -> str:
    if _is_blank(node):
        return f"_:{place}"
    if str(node).startswith(OUR_IDS):
        return unquote(str(node).removeprefix(OUR_IDS))
    return str(node) if skos else obo.short_id(str(node))


def _in_order(facts: Statements, nodes: set[Any], edges: list[tuple[Any, Any]]) -> list[Any]:
    met = dict.fromkeys(node for node, _ in [*facts[""], *edges])
    return [node for node in met if node in nodes]


def _classes(facts: Statements, edges: list[tuple[Any, Any]]) -> list[Any]:
    nodes = _typed(facts, _OWL + "Class", _RDFS + "Class", _OWL + "DeprecatedClass")
    described = {node for node, _ in facts[""]}
    nodes |= {child for child, _ in facts[_SUBCLASS]} | {b for _, b in edges if b in described}
    # RDFS needs no declaration: where there is none at all, a parent is a class by being one.
    if not _typed(facts, _OWL + "Class", _RDFS + "Class"):
        return list(dict.fromkeys(node for edge in edges for node in edge))
    return _in_order(facts, set(filter(_is_class, nodes)), edges)


def _concepts(facts: Statements, edges: list[tuple[Any, Any]]) -> list[Any]:
    labelled = {
        node for predicate in (*_LABELS[:2], *_SYNONYMS[:2]) for node, _ in facts[predicate]
    }
    typed = _typed(facts, SKOS + "Concept")
    nodes = typed | (
        labelled - ({n for n, _ in facts[_TYPE]} if typed else _typed(facts, *_NO_CONCEPTS))
    )
    described = {node for node, _ in facts[""]}
    nodes |= {child for child, _ in edges} | {parent for _, parent in edges if parent in described}
    return _in_order(facts, nodes, edges)


def _broader(source: Source, facts: Statements) -> list[tuple[Any, Any]]:
    """A concept with no direct parent takes the nearest of its transitive ones."""
    direct, far = (
        dict.fromkeys([*facts[_LINKS[at]], *((b, a) for a, b in facts[_LINKS[at + 2]])])
        for at in (0, 1)
    )
    placed = {child for child, _ in direct}
    wanted = [(a, b) for a, b in far if a not in placed and a != b]
    above: dict[Any, set[Any]] = {}
    for child, parent in (direct | far) if wanted else ():
        above.setdefault(child, set()).update([parent] * (child != parent))
    indirect: dict[Any, set[Any]] = {}
    steps = 0
    for child in dict.fromkeys(child for child, _ in wanted):
        seen: set[Any] = set()
        queue = list(above[child]) if len(above[child]) > 1 else []
        for node in queue:
            steps += 1 + len(above.get(node, ()))
            new = above.get(node, set()) - seen - {child}
            seen |= new
            queue += new
        if steps > _MAX_STEPS:
            problem = f"its transitive links take over {_MAX_STEPS:,} steps to reduce, the limit"
            raise FileError(source.path, f"{problem}: give skos:broader")
        nearest = above[child] - seen
        indirect[child] = above[child] - nearest if nearest else set()  # none is, in a cycle
    return [*direct, *((a, b) for a, b in wanted if b not in indirect[a])]


def _describe(
    source: Source, facts: Statements, terms: dict[Any, obo.Term], language: str | None, skos: bool
) -> list[Any]:
    """Fills in the terms, and gives those that have no label."""
    forms: dict[Any, list[Any]] = {}
    for node, text in facts[_FORM] + facts[RDF + "value"]:
        forms.setdefault(node, []).append(text)
    exact, wanted = _is_ours(facts), (language or "en").lower().replace("_", "-")
    tags = set()

    def texts(predicates: tuple[str, ...]) -> list[tuple[tuple[int, int], str, Any]]:
        """The very tag ranks first, then a regional one (en-GB for en), then none."""
        found = []
        for place, predicate in enumerate(predicates):
            for node, value in facts[predicate]:
                for text in filter(_is_text, forms.get(value, [value]) if node in terms else ()):
                    tag = (text.language or "").lower()
                    tags.add(tag)
                    near = tag.startswith(wanted + "-") or wanted.startswith(tag + "-")
                    rank = 0 if tag == wanted else 1 if near else 2 if not tag else None
                    if rank is not None and (plain := str(text) if exact else str(text).strip()):
                        found.append(((place, rank), plain, node))
        return found

    labels = texts((*(_LABELS if skos else _LABELS[::-1]), *_TITLES))
    if not labels and language is not None and (tags or skos) and terms:
        remedy = f"give language= one of {preview(sorted(tags), 20)}" if tags else ""
        if remedy:
            what = "prefLabel" if skos else "label"
            raise FileError(source.path, f"no {what} is in {language!r}: {remedy}")
    for *_, text, node in sorted(labels, key=lambda found: found[:2], reverse=True):
        terms[node].label = text
    # In an OBO ontology a comment is an editor's remark, and only exact synonyms count.
    from_obo = bool(facts[_DEFINITIONS[1]] or facts[_SYNONYMS[2]])
    definitions = texts(_DEFINITIONS if from_obo else _DEFINITIONS + _REMARKS)
    for *_, text, node in sorted(definitions, key=lambda found: found[:2], reverse=True):
        terms[node].definition = text
    for _, text, node in texts(_SYNONYMS[:3] if facts[_SYNONYMS[2]] else _SYNONYMS):
        terms[node].synonyms.append(text)
    for node, value in facts[_IN_OWL + "hasAlternativeId"]:
        if node in terms:
            terms[node].other_ids.append(str(value))
    gone = {node for node, flag in facts[_OWL + "deprecated"] if str(flag).lower() in ("true", "1")}
    gone |= {node for node, kind in facts[_SUBCLASS] if str(kind) == _IN_OWL + "ObsoleteClass"}
    for node in (gone | _typed(facts, _OWL + "DeprecatedClass")) & terms.keys():
        terms[node].obsolete = True
    unnamed = [node for node, term in terms.items() if not term.label and not term.obsolete]
    for node in () if skos else unnamed:  # many ontologies name a class by its address alone
        if obo.short_id(str(node)) == str(node):
            terms[node].label = unquote(re.split("[#/]", str(node).rstrip("#/"))[-1])
    return unnamed
