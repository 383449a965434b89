"""OBO Graphs JSON."""

from typing import Any

from ..files import FileError, PathLike
from ..hierarchy import Draft
from . import obo

_IS_A = ("is_a", "rdfs:subClassOf", "http://www.w3.org/2000/01/rdf-schema#subClassOf")
_THING = ("owl:Thing", "http://www.w3.org/2002/07/owl#Thing")


def is_graph(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    graphs, edges = document.get("graphs"), document.get("edges")
    if isinstance(edges, list) and "nodes" in document:  # one graph, with nothing around it
        return any(isinstance(edge, dict) and "pred" in edge for edge in edges)
    return isinstance(graphs, list) and any(isinstance(g, dict) and "nodes" in g for g in graphs)


def read(path: PathLike, document: dict[str, Any]) -> Draft:
    terms: dict[str, obo.Term] = {}
    graphs = document.get("graphs", [document])
    try:
        for node in (node for graph in graphs for node in graph.get("nodes", ())):
            # A node with neither a type nor a label is only mentioned here.
            if (
                node.get("type", node.get("lbl") and "CLASS") == "CLASS"
                and node["id"] not in _THING
            ):
                _describe(terms.setdefault(obo.short_id(node["id"]), obo.Term()), node)
        for edge in (edge for graph in graphs for edge in graph.get("edges", ())):
            term = terms.get(obo.short_id(edge["sub"]))
            if term and edge["pred"] in _IS_A and edge["obj"] not in _THING:
                term.parents.append(obo.short_id(edge["obj"]))
    except (KeyError, TypeError, AttributeError) as error:
        problem = f"this is not valid OBO Graphs JSON ({error!r}): fetch it again"
        raise FileError(path, problem) from None
    if not terms:
        raise FileError(path, "it has no node of the type CLASS: is this the right file?")
    obo.tidy(terms.values())
    return obo.draft(path, "OBO Graphs", terms, [])


def _describe(term: obo.Term, node: dict[str, Any]) -> None:
    meta = node.get("meta") or {}
    term.label = (node.get("lbl") or term.label).strip()
    term.definition = ((meta.get("definition") or {}).get("val") or term.definition).strip()
    term.obsolete |= meta.get("deprecated") in (True, "true")
    for synonym in meta.get("synonyms") or ():
        if synonym.get("pred", "").endswith("hasExactSynonym"):
            term.synonyms.append(synonym["val"].strip())
    for value in meta.get("basicPropertyValues") or ():
        if value.get("pred", "").endswith("hasAlternativeId"):
            term.other_ids.append(obo.short_id(value["val"]))
