"""Invented taxonomies whose right answers are known, and an encoder that needs no model."""

from zlib import crc32

import numpy as np

import lear_fast as lf

SHELVES = {
    "Drinks": {"Tea": "green black mint white", "Juice": "apple orange grape lime"},
    "Bakery": {"Bread": "rye wheat corn soda", "Cake": "carrot sponge fruit pound"},
}


def bag(texts, salt=0):
    """Encode each text as the sum of a fixed random vector for each of its words."""
    rows = np.zeros((len(texts), 32))
    for row, text in zip(rows, texts, strict=True):
        for word in text.casefold().split():
            row += np.random.default_rng([crc32(word.encode()), salt]).normal(size=32)
    return rows


def shop():
    """23 concepts. An id is its label in lower case."""
    concepts = [lf.Concept("shop", "Shop")]
    for aisle, shelves in SHELVES.items():
        concepts.append(lf.Concept(aisle.lower(), aisle, "shop"))
        for shelf, kinds in shelves.items():
            concepts.append(lf.Concept(shelf.lower(), shelf, aisle.lower()))
            names = (f"{kind} {shelf.lower()}" for kind in kinds.split())
            concepts += [lf.Concept(name, name.capitalize(), shelf.lower()) for name in names]
    return lf.Taxonomy(concepts)


def families(count=12, size=10, *, shuffled=False, seed=0):
    """Leaves that share a word with their siblings, unless their parents are `shuffled`."""
    rng = np.random.default_rng(seed)

    def word():
        return "".join(rng.choice(list("abcdfghijklmnopqrtuvwxz"), 6))

    concepts = [lf.Concept("root", word())]
    concepts += [lf.Concept(f"g{group}", word(), "root", (), word()) for group in range(count)]
    for group in range(count):
        kind = word()
        for member in range(size):
            parent, own = rng.integers(count) if shuffled else group, word()
            synonym = word() if shuffled else f"{own} {word()}"
            texts = f"g{parent}", synonym, f"a {kind} with {word()}"
            concepts.append(lf.Concept(f"g{group}.{member}", f"{own} {kind}", *texts))
    return lf.Taxonomy(concepts)
