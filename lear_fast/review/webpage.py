"""Render the review page: one offline HTML file, whose script draws the embedded data."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..lexicon.taxonomy import hierarchy_of
from .entries import Group, Results

_FOLDER = Path(__file__).with_name("page")
_SCRIPTS = ("concepts.js", "decisions.js", "view.js", "controls.js")


def render(results: Results) -> Iterator[str]:
    """Yield the page in pieces."""
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": "{:.0%}".format, "thousands": "{:,}".format}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = "\n".join((_FOLDER / name).read_text("utf-8") for name in _SCRIPTS)
    return templates.get_template("review.html").generate(
        results=results,
        is_overconfident=_is_overconfident(results),
        held_out=_held_out_top1(results.groups),
        data=_data(results),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=(_FOLDER / "review.css").read_text("utf-8"),
    )


def _is_overconfident(results: Results) -> bool:
    """Placing terms one by one can be far too sure of a batch that is unlike the leaves."""
    return (results.mean_probability or 0) - (results.expected_accuracy or 0) > 0.1


def _held_out_top1(groups: Sequence[Group]) -> float | None:
    """Average the held-out accuracies over the page's own mix of entries."""
    scores = [group.accuracy.top1 for group in groups for _ in group.entries]
    return None if not scores or None in scores else sum(filter(None, scores)) / len(scores)


def _data(results: Results) -> dict[str, Any]:
    """Number the concepts from 0, followed by the entries, which can be parents too."""
    tree = hierarchy_of(results.taxonomy)
    nodes = {id: node for node, id in enumerate(tree.ids)}
    entry_nodes = {entry.row: node for node, entry in enumerate(results.entries, len(nodes))}
    entries = [
        {
            "term": entry.term,
            "row": entry.row,
            "id": entry.id,
            "path": results.source.path(entry.id)[:-1] if results.source else [],
            "definition": entry.definition,
            "synonyms": entry.synonyms,
            "cells": entry.cells,
            "existing": [nodes[id] for id in entry.existing if results.task == "place"],
            "current": nodes[entry.edge[0]] if entry.edge else None,
            "probability": entry.probability,
            "suggestions": [
                {
                    "node": entry_nodes[entry.parent_rows[rank]]
                    if rank in entry.parent_rows
                    else nodes[found.id],
                    "probability": round(found.probability, 4),
                    "evidence": [nodes[id] for id in found.evidence if id in nodes],
                    "relation": found.relation,
                }
                for rank, found in enumerate(entry.suggestions)
            ],
        }
        for entry in results.entries
    ]
    source_nodes = {entry.id: index for index, entry in enumerate(results.entries)}
    known = [[source_nodes[s], nodes.get(t or ""), relation] for s, t, relation in results.examples]
    # Stored choices refer to node numbers, so they are only valid for the same concepts and terms.
    terms = [[entry.row, entry.id, entry.term, entry.definition] for entry in results.entries]
    identity = json.dumps([results.task, tree.ids, terms, known])
    return {
        "task": results.task,
        "key": hashlib.sha256(identity.encode()).hexdigest()[:32],
        "ids": tree.ids,
        "labels": tree.labels,
        "definitions": tree.definitions if any(tree.definitions) else [],
        "edges": tree.edges.ravel().tolist(),
        "synonymNodes": list(map(int, tree.synonyms.rows)),
        "synonyms": tree.synonyms.texts,
        "columns": results.columns,
        "entries": entries,
        "known": known,
    }
