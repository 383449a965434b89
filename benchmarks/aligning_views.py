"""Synthetic pairs of taxonomies to align, on which the presets are fitted.

Each pair is two views of one public taxonomy, so the right answers are known.
"""

import codecs
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import placing_sets as sets
import workload
from aligning_sets import REAL, Task

import lear_fast as lf
from lear_fast.encoders.encoder import Encoder
from lear_fast.placement.dense import normalise

Random = np.random.Generator
_JOIN, _FOREIGN = " ¦ ", "¬"  # they mark a paraphrase and a translation, for `simulating`


@cache
def whole(name: str) -> lf.Taxonomy:
    if name == "ESCO":
        return lf.Taxonomy.load(REAL / "esco.tsv.gz")
    if name == "Nouns":
        return lf.Taxonomy(_synsets())
    return sets.shortened(sets.whole("Google")) if name == "Shortened" else sets.whole(name)


def _synsets() -> Iterator[lf.Concept]:
    """Yield WordNet's nouns, apart from instances such as people and places."""
    lines = (workload.WORDNET / "data.noun").read_text("latin-1").splitlines()
    lines = [line for line in lines if not line.startswith(" ") and " @i " not in line]
    ids = {line[:8] for line in lines}
    for head, _, gloss in (line.partition("| ") for line in lines):
        words = head.split()[4 : 4 + 2 * int(head.split()[3], 16) : 2]
        label, *synonyms = (word.replace("_", " ") for word in words)
        parents = filter(ids.__contains__, re.findall(r" @ (\d+)", head))
        yield lf.Concept(head[:8], label, parents, synonyms, gloss.partition(";")[0].strip())


def region(tree: lf.Taxonomy, size: int, rng: Random) -> list[str]:
    """Return about `size` concepts from a few subtrees."""
    ids, found = list(tree), {}
    while len(found) < min(size, 0.9 * len(ids)):
        top = ids[rng.integers(len(ids))]
        for _ in range(rng.integers(2, 6)):
            top = (tree[top].parents or [top])[0]
        stack = deque([top])
        while stack and len(found) < size:
            if (id := stack.pop()) not in found:
                found[id] = None
                stack.extend(tree.children(id)[:40])
        found.setdefault(ids[rng.integers(len(ids))])
    return list(found)


class Style(NamedTuple):
    """How the authors of one view differ from those of the taxonomy that it is cut from."""

    synonyms: float  # the share of synonyms that they list
    definitions: float  # the share of concepts that they define
    misplaced: float  # the share of concepts that they put under another parent
    orphans: float  # the share that they give no parent
    one_parent: bool
    paraphrases: bool  # rather than copying the definitions

    @classmethod
    def draw(cls, noise: float, definitions: bool, rng: Random) -> "Style":
        defined = rng.choice([0, 0.4, 1], p=[0.35, 0.2, 0.45]) * definitions
        orphans = rng.choice([0, noise, 1], p=[0.5, 0.4, 0.1])
        return cls(rng.choice([0, 0.3, 1]), defined, noise, orphans, *rng.random(2) < 0.5)


def synthetic(name: str, size: int, definitions: bool, rng: Random) -> Task:
    """Two views of a region of a taxonomy, each pruned, renamed and rewired in its own way."""
    tree = whole(name)
    inside = dict.fromkeys(region(tree, size, rng))
    concepts = [
        replace(tree[id], parents=filter(inside.__contains__, tree[id].parents)) for id in inside
    ]
    tree = lf.Taxonomy([*concepts, *_catch_alls(concepts, rng)])
    ids = list(tree)
    parents, children = {id: tree[id].parents for id in ids}, {id: tree.children(id) for id in ids}
    kept = [_pruned(ids, parents, children, rng, is_target) for is_target in (False, True)]
    if rng.random() < 0.35:  # one side, usually the source, covers a small part of the other
        side = int(rng.random() < 0.25)
        shown = [
            lf.Concept(id, id, _nearest(id, parents, kept[side])) for id in ids if id in kept[side]
        ]
        kept[side] = set(_small_part(lf.Taxonomy(shown), rng))
    noise = rng.choice([0, 0.1, 0.3, 0.5], p=[0.25, 0.25, 0.3, 0.2])
    styles = [Style.draw(noise, definitions, rng) for _ in kept]
    names, views = _names(tree, ids, styles, rng), []
    for side, (style, shown) in enumerate(zip(styles, kept, strict=True)):
        concepts = []
        for id in filter(shown.__contains__, ids):
            above = rng.permutation(_nearest(id, parents, shown)).tolist()
            if above and rng.random() < style.misplaced:
                above = _misplaced(above[0], id, parents, children, shown, rng)
            above = [] if rng.random() < style.orphans else above[: 1 if style.one_parent else None]
            definition = tree[id].definition if rng.random() < style.definitions else ""
            if definition and style.paraphrases:
                definition = _paraphrased(tree, tree[id], rng)
            label, *synonyms = names[id][side]
            concepts.append(lf.Concept(id, label, above, synonyms, definition))
        views.append(lf.Taxonomy(concepts))
    answers, related = {}, {}
    for id in views[0]:
        broader = dict.fromkeys(_nearest(id, parents, kept[1]), "broader")
        narrower = dict.fromkeys(_nearest(id, children, kept[1]), "narrower")
        answers[id] = {id: "exact"} if id in kept[1] else broader or narrower
        further = {p: "broader" for t in broader for p in _nearest(t, parents, kept[1])}
        related[id] = further | broader | narrower
    return Task(*views, answers, related)


def _catch_alls(concepts: list[lf.Concept], rng: Random) -> Iterator[lf.Concept]:
    """Yield children whose labels mean nothing without their parents, as catalogues often have."""
    share = rng.choice([0, 0.1, 0.5], p=[0.7, 0.15, 0.15])
    for parent in dict.fromkeys(id for concept in concepts for id in concept.parents):
        for label in ("Other", "Accessories"):
            if rng.random() < share:
                yield lf.Concept(f"{parent}/{label}", label, parent)


def _names(tree: lf.Taxonomy, ids: list[str], styles: list[Style], rng: Random) -> dict[str, list]:
    """Return each concept's names in each view, with the label first."""
    renamed = rng.choice([0.05, 0.3, 0.6, 0.9], p=[0.15, 0.25, 0.35, 0.25])
    leak = rng.uniform(0, 0.5)  # how often one side's label is a synonym on the other
    wordy = rng.choice([None, 0, 1], p=[0.4, 0.3, 0.3])  # the side that prefers longer labels
    found = {}
    for id in ids:
        concept = tree[id]
        names = list(dict.fromkeys([concept.label, *rng.permutation(concept.synonyms).tolist()]))
        labels = [names[0], names[0]]
        if rng.random() < renamed:
            labels[rng.integers(2)] = names[1] if len(names) > 1 else _reworded(names[0], rng)
        if wordy is not None:
            labels.sort(key=len, reverse=wordy == 0)
        found[id] = []
        for label, other, style in zip(labels, labels[::-1], styles, strict=True):
            synonyms = [name for name in names[2:8] if rng.random() < style.synonyms * 0.6]
            if label != other and rng.random() < leak * style.synonyms:
                synonyms.append(other)
            found[id].append([label, *synonyms])
    return found


def _pruned(ids: list[str], parents: dict, children: dict, rng: Random, is_target: bool) -> set:
    """Drop some leaves, some inner concepts and some whole subtrees."""
    leaves, inner = rng.uniform(0, 0.6), rng.uniform(0, 0.4) * (rng.random() < 0.7)
    if not is_target and rng.random() < 0.25:
        return set(ids)
    subtrees, gone = rng.uniform(0, 0.15), set()
    for id in ids:
        if (children[id] and parents[id] and rng.random() < subtrees) or gone & set(parents[id]):
            gone.add(id)
    if is_target and rng.random() < 0.5:  # with no roots, some sources have no counterpart
        tops = {id for id in ids if not parents[id]}
        gone |= tops | {c for id in sorted(tops) for c in children[id] if children[c]}
    kept = {i for i in ids if rng.random() > (inner if children[i] else leaves) and i not in gone}
    return kept if len(kept) > 2 else set(ids)


def _small_part(tree: lf.Taxonomy, rng: Random) -> list[str]:
    """Return a few branches, or scattered concepts."""
    size = int(len(tree) * np.exp(rng.uniform(np.log(0.015), np.log(0.4)))) + 5
    return (
        region(tree, size, rng)
        if rng.random() < 0.6
        else rng.permutation(list(tree))[:size].tolist()
    )


def _nearest(id: str, edges: dict[str, list[str]], kept: set[str]) -> list[str]:
    """Return the first kept concepts on each way from `id` along `edges`."""
    found, seen, stack = [], {id}, list(edges[id])
    while stack:
        if (other := stack.pop()) not in seen:
            seen.add(other)
            found.append(other) if other in kept else stack.extend(edges[other])
    return found


def _misplaced(parent: str, id: str, parents: dict, children: dict, kept: set, rng: Random) -> list:
    """Return a grandparent, or one of its other children that has children of its own."""
    above = _nearest(parent, parents, kept)
    others = [c for p in above for c in children[p] if c in kept and c != id and children[c]]
    return [others[rng.integers(len(others))]] if others and rng.random() < 0.4 else above


def _paraphrased(tree: lf.Taxonomy, concept: lf.Concept, rng: Random) -> str:
    """Stand in for another author's definition, by mixing in a relative's. See `simulating`."""
    family = [*concept.parents, *(id for up in concept.parents for id in tree.children(up))]
    others = [tree[id].definition for id in family if id != concept.id and tree[id].definition]
    return concept.definition + (_JOIN + others[rng.integers(len(others))] if others else "")


def excerpt(task: Task, flat: bool, rng: Random) -> Task:
    """Keep a small part of the source, and drop its hierarchy if `flat`."""
    source = sets.part(task.source, set(_small_part(task.source, rng)))
    if flat:
        source = lf.Taxonomy(replace(concept, parents=()) for concept in source.values())
    answers = {id: task.answers[id] for id in source if id in task.answers}
    return task._replace(source=source, answers=answers)


def translated(task: Task) -> Task:
    """Put the source in a cipher, which stands for another language. See `simulating`."""

    def foreign(text: str) -> str:
        return text and _FOREIGN + codecs.encode(text, "rot13")

    concepts = (
        lf.Concept(
            c.id, foreign(c.label), c.parents, map(foreign, c.synonyms), foreign(c.definition)
        )
        for c in task.source.values()
    )
    return task._replace(source=lf.Taxonomy(concepts))


def unrelated(first: Task, second: Task) -> Task:
    """Pair the source of one task with the target of another, from a different field."""
    return Task(first.source, second.target, {id: {} for id in first.source}, {})


def simulating(encoder: Any) -> Callable[[list[str]], np.ndarray]:
    """Return an encoder that also reads paraphrases and translations, with no further encoding.

    A paraphrase gets the weighted sum of its two parts' vectors. A translation gets the vector of
    its original, with about as much noise as a multilingual model adds.
    """
    plain = Encoder(encoder, "")

    def encode(texts: list[str]) -> np.ndarray:
        originals = (codecs.decode(t[1:], "rot13") if t[0] == _FOREIGN else t for t in texts)
        parts = [text.split(_JOIN) for text in originals]
        distinct = list(dict.fromkeys(part for some in parts for part in some))
        known = dict(zip(distinct, normalise(plain(distinct, 1, False)), strict=True))
        rows = normalise(np.array([known[some[0]] + 0.8 * known[some[-1]] for some in parts]))
        for row, text in zip(rows, texts, strict=True):
            if text[0] == _FOREIGN and row.any():
                rng = np.random.default_rng(crc32(text.encode()))
                row += rng.uniform(0.15, 0.9) * rng.standard_normal(len(row)) / len(row) ** 0.5
        return normalise(rows)

    return encode


def _reworded(label: str, rng: Random) -> str:
    """Vary a label that has no synonym, by its word order or by a letter."""
    words = label.split()
    if len(words) > 1 and rng.random() < 0.08:
        return " ".join([words[-1], "of", *words[:-1]])
    if len(label) > 8 and rng.random() < 0.04:
        cut = rng.integers(3, len(label) - 1)
        return label[:cut] + label[cut + 1 :]
    return label
