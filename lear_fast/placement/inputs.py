"""Checks of what callers give a Placer."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from ..lexicon.concept import Concept
from ..lexicon.taxonomy import Taxonomy, hierarchy_of
from ..numerics.rows import Array
from ..support.messages import preview, quoted
from .corpus import Corpus

Name: TypeAlias = str | Concept  # see concept_id
Within: TypeAlias = Name | Iterable[Name] | None
Examples: TypeAlias = Mapping[str, Name] | Iterable[tuple[str, Name]] | None


def as_texts(name: str, values: Any) -> list[str]:
    """A table's empty cell, None or NaN, is a blank text."""
    if isinstance(values, str):
        return [values]
    if isinstance(values, bytes | Mapping) or not isinstance(values, Iterable) or _is_table(values):
        raise ValueError(f"{name} is {quoted(values)}: give a text, or a list or column of texts")
    return [_text(name, value) for value in values]


def as_definitions(values: Any, texts: list[str]) -> list[str]:
    if values is None:
        return [""] * len(texts)
    if isinstance(values, Mapping):
        values = [values.get(text) for text in texts]
    if len(found := as_texts("definitions", values)) != len(texts):
        raise ValueError(
            f"there are {len(found):,} definitions for {len(texts):,} terms: give one each, "
            "with None or '' for a term that has none"
        )
    return found


def as_examples(examples: Any, taxonomy: Taxonomy) -> list[tuple[str, int]]:
    """Each distinct text with the row of its concept."""
    if examples is None:
        return []
    pairs = examples.items() if hasattr(examples, "items") and not _is_table(examples) else examples
    rows = {id: row for row, id in enumerate(taxonomy)}
    found: dict[tuple[str, int], None] = {}
    for pair in pairs if isinstance(pairs, Iterable) else [pairs]:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ValueError(
                f"examples hold {quoted(pair)}: give (text, id) pairs, or a mapping of text to id"
            )
        found[_text("examples", pair[0]), rows[concept_id(pair[1], taxonomy)]] = None
    return [(text, row) for text, row in found if text.strip()]


def as_mask(within: Any, corpus: Corpus) -> Array | None:
    """The concepts at or under those named."""
    if within is None:
        return None
    several = isinstance(within, Iterable) and not isinstance(within, str | bytes)
    if not (
        ids := [concept_id(name, corpus.taxonomy) for name in (within if several else [within])]
    ):
        raise ValueError("within is empty: name a concept, or give None for the whole taxonomy")
    mask = np.zeros(corpus.size, bool)
    for id in ids:
        mask[corpus.subtree(corpus.concepts[id])] = True
    return mask


def concept_id(name: Any, taxonomy: Taxonomy) -> str:
    """Of a Concept, an id, a name that one concept has, or the end of a path: "B > C"."""
    text = name.id if isinstance(name, Concept) else _text("a concept's id", name)
    if text in taxonomy:
        return text
    found = [] if isinstance(name, Concept) else taxonomy.find(text) or _at_path(text, taxonomy)
    if len(found) > 1:
        raise ValueError(
            f"{len(found):,} concepts are named {quoted(text)}: give a path, as 'A > B', or an id "
            f"({preview(concept.id for concept in found)})"
        )
    if not found:
        labels = hierarchy_of(taxonomy).labels
        close = get_close_matches(text[:200], labels, 1, 0.7)
        remedy = f"did you mean {quoted(close[0])}?" if close else "give one that the taxonomy has"
        raise KeyError(f"no concept has the id or name {quoted(text)}: {remedy}")
    return found[0].id


def _at_path(text: str, taxonomy: Taxonomy) -> list[Concept]:
    first, *rest = text.split(" > ")
    found = taxonomy.find(first)
    for label in rest:
        above = {concept.id for concept in found}
        found = [concept for concept in taxonomy.find(label) if above & set(concept.parents)]
    return found


def _text(name: str, value: Any) -> str:
    if value is None or (isinstance(value, float) and np.isnan(value)) or repr(value) == "<NA>":
        return ""
    if isinstance(value, str | Integral) and not isinstance(value, bool):
        return str(value)
    raise ValueError(f"{quoted(value)} is no text: give {name} as text")


def _is_table(values: Any) -> bool:
    """Iterating over a data frame would give its column names."""
    return hasattr(values, "columns")
