"""OWL and RDFS classes, and SKOS concepts, in any RDF syntax."""

import re
from collections import Counter
from typing import Any
from urllib.parse import unquote

from ...support.messages import preview
from ..files import FileError, PathLike, warn_about
from ..sources import Source
from . import ontology, triples
from .builder import Options, TaxonomyBuilder, note
from .ontology import OBO, Term
from .triples import OWL, RDF, RDFS, SKOS, Statements, is_blank, is_literal

# In the files that we write: the prefix of an id that is not an IRI, and the concept scheme.
OUR_IDS, OUR_SCHEME = "urn:lear-fast:id:", "urn:lear-fast:scheme:1"

XL = "http://www.w3.org/2008/05/skos-xl#"
IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
_DCT = "http://purl.org/dc/terms/"

SUBCLASS, EXACT = RDFS + "subClassOf", IN_OWL + "hasExactSynonym"
LABELS = (SKOS + "prefLabel", XL + "prefLabel", RDFS + "label")
SYNONYMS = (SKOS + "altLabel", XL + "altLabel", EXACT, OBO + "IAO_0000118")
DEFINITIONS = (SKOS + "definition", OBO + "IAO_0000115", IN_OWL + "hasDefinition")
REMARKS = (SKOS + "scopeNote", RDFS + "comment")
_TITLES = (_DCT + "title", "http://purl.org/dc/elements/1.1/title")
_FALLBACK_LABELS = (*_TITLES, "http://schema.org/name", "https://schema.org/name")
INEXACT = tuple(f"{IN_OWL}has{scope}Synonym" for scope in ("Related", "Narrow", "Broad", ""))
_RELATED = (SKOS + "hiddenLabel", XL + "hiddenLabel", *INEXACT)
_FORMS = (XL + "literalForm", RDF + "value")  # the text of a name that is a node of its own
_REPLACED_BY = (OBO + "IAO_0100001", _DCT + "isReplacedBy")
_LINKS = [SKOS + name + end for name in ("broader", "narrower") for end in ("", "Transitive")]
WANTED = {RDF + "type", SUBCLASS, OWL + "deprecated", OWL + "imports", IN_OWL + "hasAlternativeId"}
WANTED.update(LABELS, _FALLBACK_LABELS, SYNONYMS, _RELATED, DEFINITIONS, REMARKS, _FORMS)
WANTED.update(_LINKS, _REPLACED_BY)

_NOT_CLASSES = (OWL + "Thing", OWL + "Nothing", RDFS + "Resource")
_NOT_CONCEPTS = [SKOS + name for name in ("ConceptScheme", "Collection", "OrderedCollection")]
_NOT_CONCEPTS += [OWL + "Ontology", XL + "Label", RDF + "Property", OWL + "ObjectProperty"]

Edges = list[tuple[Any, Any]]


def is_json_ld(document: Any) -> bool:
    """Return whether a parsed JSON document is JSON-LD."""
    first = document[0] if isinstance(document, list) and document else document
    if not isinstance(first, dict):
        return False
    return "@context" in first or "@graph" in first or ("@id" in first and "name" not in first)


def read(source: Source, options: Options, document: Any = None) -> TaxonomyBuilder:
    """Read a file in one of rdflib's syntaxes. With no `language`, missing labels are allowed.

    A file with both classes and concepts is read as `format`, or as whichever has more edges.
    """
    path, format, language = source.path, options.format, options.language
    facts = triples.read(source, options.syntax, WANTED, document)
    classes = [(a, b) for a, b in facts[SUBCLASS] if _is_class(a) and _is_class(b)]
    genera, concepts = _genera(facts), _broader(facts)
    declared = facts.of_type(OWL + "Class", RDFS + "Class")
    if format in ("skos", "owl") and (concepts if format == "skos" else classes or genera):
        skos = format == "skos"
    else:
        typed = bool(facts.of_type(SKOS + "Concept") or not (declared or genera))
        skos = len(concepts) > len(classes) or (not classes and typed)
    edges = concepts if skos else classes + genera
    nodes = _concepts(facts, edges) if skos else _classes(facts, edges, declared)
    ours = is_saved_taxonomy(facts)
    if not nodes and not ours:
        problem = "it has no skos:prefLabel, broader or narrower, and no class"
        raise FileError(path, f"{problem}: is this SKOS or OWL?")
    if len(nodes) > 1 and not edges and not ours:
        links = "skos:broader or narrower" if skos else "rdfs:subClassOf"
        warn_about(path, f"no {links} joins its concepts: is this the whole file?")

    ids = {node: id_of(node, skos, at) for at, node in enumerate(nodes)}
    terms = {node: Term() for node in nodes}
    for child, parent in concepts if skos else classes:
        terms[child].parents.append(ids.get(parent) or id_of(parent, skos))
    for child, genus in () if skos else genera:
        terms[child].genera.append(id_of(genus, skos))
    languages = _add_texts(path, facts, terms, language, skos, ours)
    _add_status(facts, terms, skos)
    unnamed = [ids[node] for node, term in terms.items() if not term.label and not term.obsolete]
    if not skos:
        _complete_labels(facts, terms)
        ontology.sort_values(terms.values())
    imports = [str(iri) for _, iri in facts[OWL + "imports"]]
    by_id = {ids[node]: term for node, term in terms.items()}
    builder = ontology.build(path, "SKOS" if skos else "OWL", by_id, imports)
    builder.languages = languages
    builder.notes += note(f"concepts with no label in {language!r}", unnamed)
    other = [str(child) for child, _ in (classes if skos else concepts)]
    builder.notes += note(f"edges that format='{'owl' if skos else 'skos'}' would read", other)
    return builder


def is_saved_taxonomy(facts: Statements) -> bool:
    """Return whether `Taxonomy.save` wrote these statements."""
    return any(str(node) == OUR_SCHEME for node, _ in facts[RDF + "type"][:1])


def id_of(node: Any, skos: bool, place: int = -1) -> str:
    """Return a node's id. A blank node is numbered by its `place` in the file."""
    if is_blank(node):
        return f"_:{place}"
    iri = str(node).removeprefix(triples.BASE) or "."
    if iri.startswith(OUR_IDS):
        return unquote(iri.removeprefix(OUR_IDS))
    return iri if skos else ontology.short_id(iri)


def _is_class(node: Any) -> bool:
    """Return whether this is a named class, other than those of OWL's and OBO's own vocabulary."""
    named = not is_blank(node) and not is_literal(node)
    return named and str(node) not in _NOT_CLASSES and not str(node).startswith(IN_OWL)


def _genera(facts: Statements) -> Edges:
    """Pair each class with the named members of the intersections that it equals or is under."""
    first, rest = dict(facts[RDF + "first"]), dict(facts[RDF + "rest"])
    members, same = dict(facts[OWL + "intersectionOf"]), facts[OWL + "equivalentClass"]
    links = [*same, *((b, a) for a, b in same), *facts[SUBCLASS]]
    starts = [(a, members[b]) for a, b in links if b in members and is_blank(b)]
    found = []
    for node, start in [*starts, *members.items()]:
        cells, seen = [start] if _is_class(node) else [], set()
        for cell in cells:
            if cell in first and cell not in seen:
                seen.add(cell)
                cells.append(rest.get(cell))
                if _is_class(first[cell]):
                    found.append((node, first[cell]))
                else:
                    cells.append(members.get(first[cell]))
    return found


def _broader(facts: Statements) -> Edges:
    """Return SKOS's edges. A concept with no direct parent gets its nearest transitive ones."""
    below: dict[str, list[str]] = {}
    for narrow, wide in facts[RDFS + "subPropertyOf"]:
        if not str(narrow).startswith(SKOS):  # SKOS itself puts broadMatch under broader
            below.setdefault(str(wide), []).append(str(narrow))
    for name in ("broader", "narrower"):
        iso = f"http://purl.org/iso25964/skos-thes#{name}"
        kinds = [iso + kind for kind in ("Generic", "Partitive", "Instantial")]
        below.setdefault(SKOS + name, []).extend(kinds)

    def links(predicate: str) -> Edges:
        predicates = [predicate]
        for name in predicates:
            predicates += below.pop(name, [])
        return [link for name in predicates for link in facts[name]]

    direct, transitive = (
        dict.fromkeys([*links(up), *((b, a) for a, b in links(down))])
        for up, down in zip(_LINKS[:2], _LINKS[2:], strict=True)
    )
    placed = {child for child, _ in direct}
    wanted = [(a, b) for a, b in transitive if a not in placed and a != b]
    others = (edge for edge in direct | transitive if edge[0] in placed)
    schemes = facts.of_type(SKOS + "ConceptScheme") - facts.of_type(SKOS + "Concept")
    return [
        e for e in (*direct, *ontology.without_implied(wanted, others)) if schemes.isdisjoint(e)
    ]


def _classes(facts: Statements, edges: Edges, declared: set[Any]) -> list[Any]:
    if not declared:  # RDFS needs no declarations
        return list(dict.fromkeys(node for edge in edges for node in edge))
    nodes = declared | facts.of_type(OWL + "DeprecatedClass") | {a for a, _ in facts[SUBCLASS]}
    return _with_linked(facts, set(filter(_is_class, nodes)), edges)


def _concepts(facts: Statements, edges: Edges) -> list[Any]:
    labelled = {node for name in (*LABELS[:2], *SYNONYMS[:2]) for node, _ in facts[name]}
    typed = facts.of_type(SKOS + "Concept")
    others = {node for node, _ in facts[RDF + "type"]} if typed else facts.of_type(*_NOT_CONCEPTS)
    return _with_linked(facts, typed | (labelled - others), edges)


def _with_linked(facts: Statements, nodes: set[Any], edges: Edges) -> list[Any]:
    """Add every child, and every parent that the file describes. Return them in file order."""
    described = dict.fromkeys(subject for subject, _, _ in facts.ordered)
    nodes = nodes | {a for a, _ in edges} | {b for _, b in edges if b in described}
    return [node for node in described | dict.fromkeys(a for a, _ in edges) if node in nodes]


def _add_texts(
    path: PathLike,
    facts: Statements,
    terms: dict[Any, Term],
    language: str | None,
    skos: bool,
    ours: bool,
) -> dict[str, str]:
    """Fill in names and definitions, and return their language tags as in `Hierarchy.languages`."""
    forms: dict[Any, list[Any]] = {}
    for node, form in (pair for name in _FORMS for pair in facts[name]):
        forms.setdefault(node, []).append(form)
    explicit = set(forms)
    for node, form in facts[RDFS + "label"]:
        if node not in explicit and node not in terms:
            forms.setdefault(node, []).append(form)
    wanted = (language or "en").lower().replace("_", "-")
    if ours:  # it was saved in one language, which need not be named again
        saved = {getattr(value, "language", None) or "" for *_, value in facts.ordered} - {""}
        if len(primary := {tag.lower().split("-")[0] for tag in saved}) == 1:
            wanted = primary.pop()
    seen_tags, tags = set(), {}

    def texts(*groups: tuple[str, ...]) -> list[tuple[tuple[int, ...], str, str, Any]]:
        """Return (rank, text, tag, node). A later group of predicates is only a fallback."""
        found: list[tuple[tuple[int, ...], str, str, Any]] = []
        for tier, group in enumerate(groups):
            if ours:  # synonyms keep their order across predicates
                listed = [(0, s, value) for s, name, value in facts.ordered if name in group]
            else:
                listed = [(at, *pair) for at, name in enumerate(group) for pair in facts[name]]
            for place, node, value in listed:
                for form in filter(is_literal, forms.get(value, [value]) if node in terms else ()):
                    tag = (form.language or "").lower()
                    seen_tags.add(tag)
                    regional = f"{tag}-".startswith(f"{wanted}-") or wanted.startswith(f"{tag}-")
                    text = str(form) if ours else str(form).strip()
                    if text and (regional or not tag):
                        rank = (tier, not tag, place, tag != wanted)
                        found.append((rank, text, form.language or "", node))
        return found

    labels = texts(LABELS if skos else LABELS[::-1], _FALLBACK_LABELS)
    if not labels and language is not None and seen_tags:
        problem = f"no {'prefLabel' if skos else 'label'} is in {language!r}"
        raise FileError(path, f"{problem}: give language= one of {preview(sorted(seen_tags), 20)}")
    # In an OBO ontology, a comment is an editor's remark and not a definition.
    from_obo = any(facts[name] for name in (*DEFINITIONS[1:], EXACT))
    definitions = texts(DEFINITIONS, *((name,) for name in (() if from_obo else REMARKS)))
    for field, found in (("definition", definitions), ("label", labels)):
        best = {n: (t, tag) for _, t, tag, n in sorted(found, key=lambda f: f[:2], reverse=True)}
        for node, (text, tag) in best.items():
            setattr(terms[node], field, text)
            tags[text] = tag
    exact = SYNONYMS[:3] if facts[EXACT] else SYNONYMS
    for field, found in (("synonyms", texts(exact)), ("related", texts(_RELATED))):
        for _, text, tag, node in found:
            getattr(terms[node], field).append(text)
            tags.setdefault(text, tag)
    if not any(tags.values()):
        return {}
    usual = Counter(tags.values()).most_common(1)[0][0]
    return {"": usual} | {text: tag for text, tag in tags.items() if tag != usual}


def _add_status(facts: Statements, terms: dict[Any, Term], skos: bool) -> None:
    """Mark obsolete terms, and record alternative ids and replacements."""
    gone = {node for node, flag in facts[OWL + "deprecated"] if str(flag).lower() in ("true", "1")}
    gone |= {node for node, kind in facts[SUBCLASS] if str(kind) == IN_OWL + "ObsoleteClass"}
    for node in (gone | facts.of_type(OWL + "DeprecatedClass")) & terms.keys():
        terms[node].obsolete = True
    for node, value in facts[IN_OWL + "hasAlternativeId"]:
        terms.get(node, Term()).alt_ids.append(str(value))
    replaced = [pair for name in _REPLACED_BY for pair in facts[name]]
    for old, new in replaced + [(old, new) for new, old in facts[_DCT + "replaces"]]:
        terms.get(old, Term()).replaced_by.append(id_of(new, skos))


def _complete_labels(facts: Statements, terms: dict[Any, Term]) -> None:
    """Name unlabelled classes by their IRIs, and handle labels that are written as identifiers."""
    for node, term in terms.items():
        if not term.label and not term.obsolete and ontology.short_id(str(node)) == str(node):
            term.label = unquote(re.split("[#/]", str(node).rstrip("#/"))[-1])
    if sum(("_" in term.label) - (" " in term.label) for term in terms.values()) <= 0:
        return
    # Early OBO-to-OWL exports, which hold synonyms and definitions in nodes of their own, replaced
    # spaces by underscores. Elsewhere an underscore may be meant, so the label is kept.
    annotations = (facts[name] for name in (EXACT, *INEXACT, DEFINITIONS[2]))
    exported = any(not is_literal(value) for pairs in annotations for _, value in pairs)
    for term in terms.values():
        if " " in term.label:
            continue
        spaced = re.sub(r"(?<=[^_])_+(?=[^_])", " ", term.label)
        if exported:
            term.label = spaced
        else:
            term.related.append(spaced)
