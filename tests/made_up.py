"""A made-up taxonomy whose names share words with their relatives, and an encoder for it."""

import zlib

import numpy as np

import lear_fast as lf

FAMILIES = {
    "drinks": {"tea": "leaf", "coffee": "bean", "juice": "fruit"},
    "tools": {"saw": "blade", "drill": "bit", "clamp": "jaw"},
    "clothes": {"coat": "collar", "hat": "brim", "boot": "heel"},
}
NOUNS = {"goods", *FAMILIES, *(name for members in FAMILIES.values() for name in members)}


def encoder(texts, salt=0):
    """Sum a random vector for each word. A text with no letter is all zeros."""
    rows = np.zeros((len(texts), 64), np.float32)
    for row, text in zip(rows, texts, strict=True):
        for word in filter(str.isalpha, text.lower().split()):
            seed = zlib.crc32(word.encode()) + salt
            row += np.random.default_rng(seed).normal(size=64) * (1 if word in NOUNS else 0.6)
    return rows


def other_encoder(texts):
    return encoder(texts, salt=1)


def concepts():
    found = [lf.Concept("root", "Goods")]
    for family, members in FAMILIES.items():
        found.append(lf.Concept(f"f-{family}", family.title(), "root"))
        for name, part in members.items():
            extras = [f"{part} thing"], f"{name} having {part}"
            found.append(lf.Concept(f"m-{name}", name.title(), f"f-{family}", *extras))
            kinds = ["red", *(part + letter for letter in "abcdefg")]
            found += [lf.Concept(f"{kind}-{name}", f"{kind} {name}", f"m-{name}") for kind in kinds]
    return found


def taxonomy():
    return lf.Taxonomy(concepts())


def pairs():
    """The same edges, by label."""
    tree = taxonomy()
    return [(c.label, tree[parent].label) for c in tree.values() for parent in c.parents]
