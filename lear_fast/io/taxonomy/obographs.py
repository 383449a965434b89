"""OBO Graphs JSON."""

from typing import Any

from ..files import FileError, PathLike
from . import ontology
from .builder import TaxonomyBuilder, note
from .ontology import Term, short_id

_IS_A = ("is_a", "rdfs:subClassOf", "http://www.w3.org/2000/01/rdf-schema#subClassOf")
_THING = ("owl:Thing", "http://www.w3.org/2002/07/owl#Thing")


def is_graph(document: Any) -> bool:
    """Return whether a parsed JSON document is a graph, or a set of graphs."""
    if not isinstance(document, dict):
        return False
    graphs, edges = document.get("graphs"), document.get("edges")
    if isinstance(edges, list) and "nodes" in document:
        return any(isinstance(edge, dict) and "pred" in edge for edge in edges)
    return isinstance(graphs, list) and any(isinstance(g, dict) and "nodes" in g for g in graphs)


def read(path: PathLike, document: dict[str, Any]) -> TaxonomyBuilder:
    """Read the classes and is-a edges of all the graphs."""

    def entries(key: str) -> list[Any]:
        return [
            entry for graph in document.get("graphs", [document]) for entry in graph.get(key, ())
        ]

    terms: dict[str, Term] = {}
    relations = []
    try:
        for node in entries("nodes"):
            # A node with neither a type nor a label is only mentioned here.
            kind = node.get("type", node.get("lbl") and "CLASS")
            if kind == "CLASS" and node["id"] not in _THING:
                _describe(terms.setdefault(short_id(node["id"]), Term()), node)
        for edge in entries("edges"):
            term = terms.get(short_id(edge["sub"]))
            if term and edge["pred"] not in _IS_A:
                relations.append(short_id(edge["pred"]))
            elif term and edge["obj"] not in _THING:
                term.parents.append(short_id(edge["obj"]))
        for axiom in entries("logicalDefinitionAxioms"):
            if term := terms.get(short_id(axiom["definedClassId"])):
                term.genera += [short_id(g) for g in axiom.get("genusIds") or () if g not in _THING]
    except (KeyError, TypeError, AttributeError) as error:
        problem = f"this is not valid OBO Graphs JSON ({error!r}): fetch it again"
        raise FileError(path, problem) from None
    if not terms:
        raise FileError(path, "it has no node of the type CLASS: is this the right file?")
    ontology.sort_values(terms.values())
    builder = ontology.build(path, "OBO Graphs", terms, [])
    builder.notes += note("relationships other than is_a, left out", relations)
    return builder


def _describe(term: Term, node: dict[str, Any]) -> None:
    meta = node.get("meta") or {}
    term.label = (node.get("lbl") or term.label).strip()
    term.definition = ((meta.get("definition") or {}).get("val") or term.definition).strip()
    term.obsolete |= meta.get("deprecated") in (True, "true")
    for synonym in meta.get("synonyms") or ():
        exact = synonym.get("pred", "").endswith("hasExactSynonym")
        (term.synonyms if exact else term.related).append((synonym.get("val") or "").strip())
    for value in meta.get("basicPropertyValues") or ():
        if value.get("pred", "").endswith("hasAlternativeId"):
            term.alt_ids.append(short_id(value["val"]))
        elif value.get("pred", "").endswith("0100001"):  # IAO's "term replaced by"
            term.replaced_by.append(short_id(value["val"]))
