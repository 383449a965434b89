"""Checks and converts the arguments of a Placer's methods."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from ..io.files import PathLike
from ..io.labels import RELATIONS, Pair, read_examples, read_pairs
from ..lexicon.concept import Concept
from ..lexicon.taxonomy import Taxonomy, hierarchy_of
from ..numerics.rows import Array
from ..support.checks import check_choice
from ..support.messages import preview, quoted
from .corpus import Corpus

Name: TypeAlias = str | Concept  # see concept_id
Within: TypeAlias = Name | Iterable[Name] | None
Examples: TypeAlias = Mapping[str, Name] | Iterable[tuple[str, Name]] | PathLike | None
Pairs: TypeAlias = Mapping[str, Name | None] | Iterable[Sequence[Name | None]] | PathLike | None


def as_texts(name: str, values: Any) -> list[str]:
    """Return a list of texts. None, NaN and pandas' NA become blank texts."""
    if isinstance(values, str):
        return [values]
    if isinstance(values, bytes | Mapping) or not isinstance(values, Iterable) or _is_table(values):
        raise ValueError(f"{name} is {quoted(values)}: give a text, or a list or column of texts")
    return [_text(name, value) for value in values]


def as_definitions(values: Any, texts: list[str]) -> list[str]:
    """Return a definition for each text, which is blank where there is none."""
    if values is None:
        return [""] * len(texts)
    if isinstance(values, Mapping):
        values = [values.get(text) for text in texts]
    elif hasattr(values, "iloc") and not _is_table(values):
        values = _align_series(values, texts)
    if len(found := as_texts("definitions", values)) != len(texts):
        raise ValueError(
            f"there are {len(found):,} definitions for {len(texts):,} terms: give one each, "
            "with None or '' for a term that has none"
        )
    return found


def _align_series(series: Any, texts: list[str]) -> list[Any]:
    """Look up the texts in a pandas Series that is indexed by them. Otherwise keep its order."""
    index = list(series.index)
    if index == texts or set(texts).isdisjoint(index):
        return list(series)
    if len(set(index)) < len(index):
        raise ValueError(
            "the definitions are a Series whose index repeats a term: give a list in the order of "
            "the terms"
        )
    return [series.get(text) for text in texts]


def as_ids(values: Any, texts: list[str]) -> list[str]:
    """Return the id of each new term, which by default is its text."""
    if values is None:
        return texts
    if len(ids := as_texts("ids", values)) != len(texts):
        raise ValueError(f"there are {len(ids):,} ids for {len(texts):,} terms: give one each")
    owners: dict[str, str] = {}
    for id, text in zip(ids, texts, strict=True):
        if not id.strip():
            raise ValueError(f"the id of {quoted(text)} is blank: give each term an id")
        if owners.setdefault(id, text) != text:
            raise ValueError(
                f"the id {quoted(id)} is given to both {quoted(owners[id])} and {quoted(text)}: "
                "give each term its own"
            )
    return ids


def as_examples(examples: Any, taxonomy: Taxonomy) -> list[tuple[str, int]]:
    """Return each example as a text and the row of its concept. Repeats are kept."""
    if examples is None:
        return []
    if isinstance(examples, str | os.PathLike) or _is_table(examples):
        examples = read_examples(examples, taxonomy)
    pairs = examples.items() if hasattr(examples, "items") else examples
    rows = {id: row for row, id in enumerate(taxonomy)}
    found = []
    for pair in pairs if isinstance(pairs, Iterable) else [pairs]:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ValueError(
                f"examples hold {quoted(pair)}: give (text, id) pairs, or a mapping of text to id"
            )
        found.append((_text("examples", pair[0]), rows[concept_id(pair[1], taxonomy)]))
    return [(text, row) for text, row in found if text.strip()]


def as_pairs(
    examples: Any, source: Taxonomy, target: Taxonomy, encoding: str | None = None
) -> list[Pair]:
    """Return an alignment's known pairs, by id. A pair given twice keeps its last relation."""
    if not isinstance(source, Taxonomy):
        raise ValueError(f"source is {quoted(source)}: give a Taxonomy, as from Taxonomy.load")
    if examples is None:
        return []
    if isinstance(examples, str | os.PathLike) or _is_table(examples):
        examples = read_pairs(examples, source, target, encoding=encoding)
    items = examples.items() if hasattr(examples, "items") else examples
    found: dict[tuple[str, str | None], str] = {}
    for item in items if isinstance(items, Iterable) else [items]:
        if not isinstance(item, tuple | list | np.ndarray) or len(item) not in (2, 3):
            raise ValueError(
                f"examples hold {quoted(item)}: give (source, target) or (source, target, relation)"
            )
        name, other, relation = (*item, "exact")[:3]
        relation = "none" if relation is None else relation
        check_choice("a pair's relation", relation, RELATIONS)
        if isinstance(other, Concept) or _text("a concept's id", other).strip():
            found[concept_id(name, source), concept_id(other, target)] = relation
        else:
            found[concept_id(name, source), None] = "none"
    mapped = {id for (id, _), relation in found.items() if relation != "none"}
    if both := [id for id, other in found if other is None and id in mapped]:
        raise ValueError(
            f"the examples give both a counterpart and no counterpart for {preview(both)}: keep one"
        )
    return [Pair(*ids, relation) for ids, relation in found.items()]


def as_mask(within: Any, corpus: Corpus) -> Array | None:
    """Return a mask of the concepts that `within` names and their descendants."""
    if within is None:
        return None
    several = isinstance(within, Iterable) and not isinstance(within, str | bytes)
    if not (
        ids := [concept_id(name, corpus.taxonomy) for name in (within if several else [within])]
    ):
        raise ValueError("within is empty: name a concept, or give None for the whole taxonomy")
    mask = np.zeros(corpus.size, bool)
    for id in ids:
        mask[corpus.subtree(corpus.id_rows[id])] = True
    return mask


def concept_id(name: Any, taxonomy: Taxonomy) -> str:
    """Return the id of the concept that `name` refers to.

    It is tried as an id exactly as written, then without surrounding spaces, then as a name, the
    end of a path such as "B > C", a retired id, and a whole number that pandas has given a ".0".
    """
    text = name.id if isinstance(name, Concept) else _text("a concept's id", name)
    retired = hierarchy_of(taxonomy).retired
    if text in taxonomy:
        return text
    if text.strip() in taxonomy:
        return text.strip()
    found = [] if isinstance(name, Concept) else taxonomy.find(text) or _at_path(text, taxonomy)
    if not found and text.strip() in retired:
        return _replacement(text.strip(), taxonomy)
    if not found and (number := re.fullmatch(r"(-?\d+)\.0+", text.strip())):
        return concept_id(number[1], taxonomy)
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


def _replacement(id: str, taxonomy: Taxonomy) -> str:
    if len(current := taxonomy.replacements(id)) == 1:
        return current[0]
    remedy = f"choose among its replacements, {preview(current)}"
    raise KeyError(f"the id {quoted(id)} is obsolete: {remedy if current else 'give a current id'}")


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
    raise ValueError(f"{quoted(value)} is not a text: give {name} as text")


def _is_table(values: Any) -> bool:
    """Return whether `values` is a data frame, which iterates over its column names."""
    return hasattr(values, "columns")
