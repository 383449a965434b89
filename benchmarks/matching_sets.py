"""Texts with the concepts that they name, for scoring `match` and fitting its presets.

Beside the sets of placing_sets.py, it needs these tables in $LEAR_FAST_DATA/real:

- esco.tsv.gz: ESCO's occupations under the ISCO groups (id, label, parents, synonyms).
- jobs-val.tsv.gz and jobs-test.tsv.gz: vacancy titles coded to ESCO (text, concept id).
- shopify-google.tsv.gz: Shopify's own mapping to Google's taxonomy (source_path, target, sample).
"""

import csv
import gzip
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import placing_sets as sets

import lear_fast as lf

Pairs = list[tuple[str, str]]  # a text, and the id of its concept

_ADJECTIVES = (
    *("New", "Premium", "Classic", "Heavy-Duty", "Compact", "Professional", "Vintage", "Deluxe"),
    "Original",
)
_DETAILS = (
    *("Black", "White", "Navy Blue", "Red", "Large", "Size M", "Pack of 6", "2-Piece Set"),
    *("500 ml", "12 x 18 in", "Stainless Steel", "for Home and Travel", "Gift Idea", "Made in USA"),
)


class Labelled(NamedTuple):
    """A taxonomy, and texts that are not among its synonyms."""

    tree: lf.Taxonomy
    texts: Pairs


def vacancies(side: str) -> Labelled:
    """Vacancy titles with their ESCO occupations. `side` is "validation" or "test"."""
    rows = _rows("jobs-test" if side == "test" else "jobs-val")
    return Labelled(_esco(), [(row["text"], row["concept id"]) for row in rows])


def shopify(side: str) -> Labelled:
    """Shopify's labels that Google's taxonomy lacks, with the categories they are mapped to."""
    tree = sets.whole("Google")
    rows = (row for row in _rows("shopify-google") if (row["sample"] == "1") == (side == "test"))
    pairs = ((row["source_path"].split(" > ")[-1], row["target"]) for row in rows)
    return Labelled(tree, [(text, id) for text, id in pairs if id in tree and not tree.find(text)])


def invented_titles(count: int) -> Labelled:
    """Shopify's labels, made to look like product titles by a random brand and details."""
    (tree, labels), rng, titles = shopify("validation"), np.random.default_rng(0), []
    labels += [(leaf.label, leaf.id) for leaf in sets.leaves(tree)]
    for row in rng.permutation(len(labels))[:count]:
        (label, id), letters = labels[row], rng.choice(list("bdklmnrstvz"), 3)
        brand = "".join(letter + rng.choice(list("aeio")) for letter in letters).title()
        details = rng.choice(_DETAILS, rng.integers(1, 4), replace=False)
        name = " ".join([brand, *rng.choice(_ADJECTIVES, rng.integers(2)), label.removesuffix("s")])
        titles.append((", ".join([name, *details]), id))
    return Labelled(tree, titles)


def synonyms(tree: lf.Taxonomy) -> Labelled:
    """The synonyms that are not also labels."""
    bare = sets.bare(tree)
    pairs = ((text, c.id) for c in tree.values() for text in c.synonyms)
    return Labelled(bare, [(text, id) for text, id in pairs if not bare.find(text)])


def variants(tree: lf.Taxonomy, names: Pairs) -> Labelled:
    """The names, each with a slip: a lost letter, swapped words, or one more word."""
    rng, found = np.random.default_rng(0), []
    for name, id in names:
        words = name.split()
        at, slip = rng.integers(len(words)), rng.integers(3)
        if slip == 0 and len(words[at]) > 4:
            cut = rng.integers(1, len(words[at]))
            words[at] = words[at][:cut] + words[at][cut + 1 :]
        elif slip == 1 and len(words) > 1:
            words = [f"{words[-1]},", *words[:-1]]
        else:
            words.insert(0, str(rng.choice(["the", "a", "other", "misc", "general", "any"])))
        found.append((" ".join(words), id))
    return Labelled(tree, [(text, id) for text, id in found if not tree.find(text)])


def some_names(tree: lf.Taxonomy, count: int) -> Pairs:
    """Random labels and synonyms, half of them of concepts that have children."""
    rng, found = np.random.default_rng(0), []
    levels = sets.leaves(tree), [concept for concept in tree.values() if tree.children(concept)]
    for level in levels * (count // 2):
        concept = level[rng.integers(len(level))]
        found.append((str(rng.choice([concept.label, *concept.synonyms])), concept.id))
    return found


def definitions(tree: lf.Taxonomy) -> Labelled:
    """The definitions, as long texts that describe their concepts."""
    return Labelled(sets.bare(tree), [(c.definition, c.id) for c in tree.values() if c.definition])


def leaves(tree: lf.Taxonomy) -> Labelled:
    """The leaves, as texts to sort into the categories above them."""
    tips = sets.leaves(tree)
    rest = sets.bare(sets.part(tree, set(tree) - {tip.id for tip in tips}))
    return Labelled(rest, [(tip.label, tip.parents[0]) for tip in tips])


def with_synonyms(tree: lf.Taxonomy, pairs: Pairs) -> lf.Taxonomy:
    added: dict[str, list[str]] = {}
    for text, id in pairs:
        added.setdefault(id, []).append(text)
    return lf.Taxonomy(
        replace(c, synonyms=[*c.synonyms, *added[c.id]]) if c.id in added else c
        for c in tree.values()
    )


@cache
def _esco() -> lf.Taxonomy:
    def cells(cell: str) -> list[str]:
        return [text for text in cell.split("|") if text]

    return lf.Taxonomy(
        lf.Concept(row["id"], row["label"], cells(row["parents"]), cells(row["synonyms"]))
        for row in _rows("esco")
    )


def _rows(name: str) -> list[dict[str, str]]:
    path = sets.FOLDER.parent / "real" / f"{name}.tsv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
