"""What OBO, OBO Graphs, OWL and SKOS have in common: terms, and the edges between them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...support.messages import preview
from ..files import PathLike, warn_about
from .builder import Listing, TaxonomyBuilder, note

OBO = "http://purl.obolibrary.org/obo/"

_OBO_IRI = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z][A-Za-z0-9_]*?)_([^_/#]+)")
_BITS = 4096  # ancestors tracked in one pass, which bounds the memory per concept


@dataclass(slots=True)
class Term:
    label: str = ""
    definition: str = ""
    obsolete: bool = False
    parents: list[str] = field(default_factory=list)
    genera: list[str] = field(default_factory=list)  # named classes of a defining intersection
    synonyms: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    alt_ids: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)


def build(
    path: PathLike, layout: str, terms: dict[str, Term], imports: list[str]
) -> TaxonomyBuilder:
    """Make a taxonomy of the current terms, and record what replaces the retired ones."""
    live = {name: term for name, term in terms.items() if not term.obsolete}
    merged = {old: name for name, term in live.items() for old in term.alt_ids if old not in live}
    parents = {name: [merged.get(p, p) for p in term.parents] for name, term in live.items()}
    # A genus is a parent unless the stated edges already imply it, as after a reasoner has run.
    genera = [(name, merged.get(g, g)) for name, term in live.items() for g in term.genera]
    genera = [(name, genus) for name, genus in genera if genus in live or not parents[name]]
    stated = ((name, parent) for name in parents for parent in parents[name])
    for name, genus in without_implied(genera, stated):
        parents[name].append(genus)

    obsolete = [name for name in terms if name not in live]
    successors = {name: terms[name].replaced_by for name in obsolete}
    successors |= {old: [new] for new in obsolete for old in terms[new].alt_ids if old not in terms}
    successors |= {old: [new] for old, new in merged.items()}
    current: dict[str, tuple[str, ...]] = {}
    for name in _postorder(successors):
        found = (new for step in successors.get(name, ()) for new in current.get(step, ()))
        current[name] = (name,) if name in live else tuple(dict.fromkeys(found))

    notes = note("obsolete, and left out", [terms[name].label or name for name in obsolete])
    if layout.startswith("OBO") and len(live) > 1 and not any(parents.values()):
        warn_about(path, "no is_a joins its terms: is this the whole file?")
    if imports:
        notes += note("imports, not fetched", imports)
        warn_about(
            path,
            f"it imports {preview(imports, 3)}, which is not fetched: for its "
            "concepts, use a release with the imports merged in",
        )
    return TaxonomyBuilder(
        layout,
        list(live),
        [term.label for term in live.values()],
        Listing.of(parents.values()),
        Listing.of(list(filter(None, term.synonyms)) for term in live.values()),
        [term.definition for term in live.values()],
        notes=notes,
        obsolete=set(obsolete),
        related=Listing.of(
            [t for t in dict.fromkeys(term.related) if t not in known]
            for term in live.values()
            for known in [{"", term.label, *term.synonyms}]
        ),
        retired={name: current[name] for name in successors},
    )


def sort_values(terms: Iterable[Term]) -> None:
    """Sort parents and synonyms as OBO releases do, so that every syntax gives the same order."""
    for term in terms:
        term.parents.sort()
        for names in (term.synonyms, term.related):
            names.sort(key=lambda text: (text.lower(), text))


def short_id(iri: str) -> str:
    """Shorten an OBO IRI to the id used in OBO files, such as HP:0000001. Keep any other IRI."""
    match = _OBO_IRI.fullmatch(iri)
    return f"{match[1]}:{match[2]}" if match else iri


def without_implied(
    candidates: list[tuple[Any, Any]], others: Iterable[tuple[Any, Any]]
) -> list[tuple[Any, Any]]:
    """Drop each (child, parent) candidate that a longer path through all the edges implies."""
    if not candidates:
        return []
    parents: dict[Any, list[Any]] = {}
    for child, parent in (*others, *candidates):
        parents.setdefault(child, []).append(parent)
    rank = {node: at for at, node in enumerate(_postorder(parents))}
    # Edges that close a cycle are not followed, so a cycle never removes all of a node's parents.
    above = [[rank[p] for p in parents.get(node, ()) if rank[p] < at] for node, at in rank.items()]
    children: dict[int, list[int]] = {}
    for child, parent in candidates:
        children.setdefault(rank[parent], []).append(rank[child])
    targets, implied = sorted(children), set()
    for start in range(0, len(targets), _BITS):
        bits = {node: 1 << at for at, node in enumerate(targets[start : start + _BITS])}
        direct, indirect = [0] * len(rank), [0] * len(rank)  # each node's ancestors, as bit sets
        for node in range(targets[start], len(rank)):
            for parent in above[node]:
                direct[node] |= bits.get(parent, 0)
                indirect[node] |= direct[parent] | indirect[parent]
        implied |= {(c, p) for p, bit in bits.items() for c in children[p] if indirect[c] & bit}
    return [(a, b) for a, b in candidates if (rank[a], rank[b]) not in implied]


def _postorder(graph: Mapping[Any, Iterable[Any]]) -> list[Any]:
    """List the nodes so that each follows those it points to, as far as cycles allow."""
    order, seen, stack = list[Any](), set(), [(None, iter(graph))]
    while stack:
        node = next((node for node in stack[-1][1] if node not in seen), None)
        if node is None:
            order.append(stack.pop()[0])
        else:
            seen.add(node)
            stack.append((node, iter(graph.get(node, ()))))
    return order[:-1]
