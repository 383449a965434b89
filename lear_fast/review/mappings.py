"""Express matches and alignments as SSSOM mappings."""

from collections.abc import Iterator, Mapping

from ..io import sssom
from ..io.labels import Pair
from ..lexicon.taxonomy import Taxonomy, hierarchy_of
from .entries import Entry, Results


def render(results: Results, accept: float, prefixes: Mapping[str, str]) -> Iterator[str]:
    """Yield an SSSOM file of the known pairs, and of each other entry's first suggestion.

    Later suggestions are alternatives to the first, so they are not asserted as mappings.
    """
    curies = sssom.Curies(prefixes)
    known: dict[str, list[Pair]] = {}
    for pair in results.examples:
        known.setdefault(pair.source, []).append(pair)
    ids = [entry.id for entry in results.entries]
    has_ids = all(ids) and len(set(ids)) == len(ids)
    source_is_obo = results.source is not None and _has_obo_ids(results.source)
    target_is_obo = _has_obo_ids(results.taxonomy)
    rows = []
    for entry in results.entries:
        for target, relation, confidence in _links(entry, known.get(entry.id, []), accept):
            row = {
                "subject_id": curies.shorten(
                    entry.id if has_ids else str(entry.row), "source", source_is_obo
                ),
                "subject_label": entry.term,
                "predicate_id": sssom.PREDICATES.get(relation, "skos:exactMatch"),
                "object_id": sssom.NO_TERM,
                "mapping_justification": sssom.MANUAL if confidence is None else sssom.COMPOSITE,
            }
            if target is not None:
                row["object_id"] = curies.shorten(target, "target", target_is_obo)
                row["object_label"] = results.taxonomy[target].label
                row["confidence"] = f"{1 if confidence is None else confidence:.6f}"
                row["predicate_modifier"] = "Not" if relation == "none" else ""
            rows.append(row)
    return sssom.render(rows, curies.declared)


def _links(
    entry: Entry, known: list[Pair], accept: float
) -> Iterator[tuple[str | None, str, float | None]]:
    """Yield each target, its relation, and its probability, which a known pair does not have."""
    yield from ((pair.target, pair.relation, None) for pair in known)
    if any(pair.relation != "none" or pair.target is None for pair in known):
        return
    rejected = {pair.target for pair in known}
    first = next((found for found in entry.suggestions if found.id not in rejected), None)
    if first is None:
        yield None, "none", 0.0
    elif first.probability >= accept:
        yield first.id, first.relation or "exact", first.probability


def _has_obo_ids(taxonomy: Taxonomy) -> bool:
    """The readers of ontologies write OBO addresses as ids such as HP:0000118."""
    return hierarchy_of(taxonomy).layout.startswith(("OBO", "OWL"))
