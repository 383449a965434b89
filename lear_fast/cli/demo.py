"""Specialise and refine the embedded sample, offline, in a few seconds."""

from argparse import ArgumentParser, Namespace
from itertools import pairwise
from typing import Any

from ..data import sample
from ..lear.specialiser import specialise
from ..manifold.refining import refine
from ..vectors import Vectors
from . import shared

_CHAINS = (
    ["terrier", "dog", "mammal", "animal", "organism"],
    ["laptop", "computer", "machine", "device", "artifact"],
)
_ANTONYMS, _SYNONYMS = ("good", "bad"), ("buy", "purchase")
_UNRELATED = ("terrier", "laptop")
_WINDOW, _NEIGHBOURS = (3000, 3600), 400


def declare(parser: ArgumentParser) -> None:
    """It takes no flags of its own."""


def run(args: Namespace) -> shared.Output:
    vectors, constraints = sample()
    space = specialise(vectors, constraints)
    refined = refine(vectors, window=_WINDOW, n_neighbors=_NEIGHBOURS)
    lines = [f"Specialised {len(vectors):,} GloVe words with {len(constraints):,} WordNet pairs."]
    data: dict[str, Any] = {"lengths": [], "cosines": []}
    lines.append("\nLength is generality:")
    for words in _CHAINS:
        before, after = vectors.generality(words).tolist(), space.generality(words).tolist()
        lines += [f"  before  {_chain(words, before)}", f"  after   {_chain(words, after)}"]
        data["lengths"].append({"words": words, "before": before, "after": after})
    lines.append("\nAngle is similarity:")
    for pair in (_SYNONYMS, _ANTONYMS):
        lines.append(_compare(pair, vectors, space, data["cosines"]))
    data["parents"] = [word for word, _ in space.parents("terrier", 3)]
    lines.append(f"\nParents of terrier: {', '.join(data['parents'])}")
    lines.append(f"\n{str(refined.report).splitlines()[0]}, with no WordNet:")
    data["refined"] = []
    for pair in (_SYNONYMS, _UNRELATED):
        lines.append(_compare(pair, vectors, refined, data["refined"]))
    return shared.Output("\n".join(lines), data)


def _chain(words: list[str], lengths: list[float]) -> str:
    signs = ["", *(" < " if a < b else " > " for a, b in pairwise(lengths))]
    return "".join(f"{s}{w} {x:5.2f}" for s, w, x in zip(signs, words, lengths, strict=True))


def _compare(pair: tuple[str, str], old: Vectors, new: Vectors, record: list[Any]) -> str:
    before, after = (dict(v.most_similar(pair[0], len(v)))[pair[1]] for v in (old, new))
    record.append({"words": pair, "before": before, "after": after})
    return f"  {' / '.join(pair):18} cosine {before:5.2f} before, {after:5.2f} after"
