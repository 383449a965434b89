"""Additions to OBO Graphs JSON, as nodes and edges."""

from typing import Any

from ...io.taxonomy.ontology import OBO, short_id
from .document import DocumentEditor
from .update import Update


def write(update: Update, syntax: str) -> bytes:
    editor = DocumentEditor(update.source, syntax)
    update.assign_ids(update.next_id)
    graphs = [g for g in editor.document.get("graphs", [editor.document]) if "nodes" in g]
    nodes = {short_id(node["id"]): node for graph in graphs for node in graph["nodes"]}
    uses_iris = any(node["id"] != name for name, node in nodes.items())

    def iri(name: str) -> str:
        expanded = OBO + name.replace(":", "_", 1)
        if name in nodes:
            return str(nodes[name]["id"])
        return expanded if uses_iris and short_id(expanded) == name else name

    def exact(texts: Any) -> list[dict[str, str]]:
        return [{"pred": "hasExactSynonym", "val": text} for text in texts]

    for name, texts in update.synonyms.items():
        if isinstance(meta := nodes[name].get("meta"), dict):
            editor.extend(meta, "synonyms", exact(texts))
        else:
            editor.put(nodes[name], "meta", {"synonyms": exact(texts)})
    for concept in update.concepts:
        node: dict[str, Any] = {"id": iri(concept.id), "lbl": concept.label, "type": "CLASS"}
        if concept.definition:
            node["meta"] = {"definition": {"val": concept.definition}}
        if concept.synonyms:
            node.setdefault("meta", {})["synonyms"] = exact(concept.synonyms)
        editor.append(graphs[0]["nodes"], node)
    edges = [(iri(c.id), iri(parent)) for c in update.concepts for parent in c.parents]
    editor.extend(graphs[0], "edges", [{"sub": a, "pred": "is_a", "obj": b} for a, b in edges])
    return editor.result()
