"""Specialise and refine the embedded sample and place terms with it, offline, in a few seconds."""

from argparse import ArgumentParser, Namespace
from itertools import pairwise
from typing import Any

from ...data import sample, sample_taxonomy, write_samples
from ...lear.specialiser import specialise
from ...manifold.refining import refine
from ...placement.placer import Placer
from ...review.entries import path_text
from ...space.vectors import Vectors
from ...support.messages import printable
from .. import shared

_CHAINS = (
    ["terrier", "dog", "mammal", "animal", "organism"],
    ["laptop", "computer", "machine", "device", "artifact"],
)
_SYNONYMS, _ANTONYMS, _UNRELATED = ("car", "automobile"), ("good", "bad"), ("car", "good")
_NEW_TERMS = ["beagle", "trout", "cherry", "motorcycle", "jacket"]


def declare(parser: ArgumentParser) -> None:
    files = "write the tutorial's sample files into this new folder, and run nothing"
    parser.add_argument("--files", metavar="FOLDER", help=files)


def run(args: Namespace) -> shared.Output:
    if args.files is not None:
        saved = list(map(str, write_samples(args.files)))
        return shared.Output("\n".join(f"saved {printable(f)}" for f in saved), {"saved": saved})
    vectors, constraints = sample()
    space = specialise(vectors, constraints)
    data: dict[str, Any] = {"lengths": [], "cosines": [], "refined": []}
    lines = [f"Specialised {len(vectors):,} GloVe words with {len(constraints):,} WordNet pairs."]
    lines.append("\nLength is generality:")
    for words in _CHAINS:
        before, after = vectors.generality(words).tolist(), space.generality(words).tolist()
        lines += [f"  before  {_chain(words, before)}", f"  after   {_chain(words, after)}"]
        data["lengths"].append({"words": words, "before": before, "after": after})
    data["parents"] = [word for word, _ in space.parents("laptop", 3)]
    lines.append(f"  parents of laptop: {', '.join(data['parents'])}")
    lines.append("\nAngle is similarity:")
    lines += [_compare(pair, vectors, space, data["cosines"]) for pair in (_SYNONYMS, _ANTONYMS)]

    refined = refine(vectors, window=(3000, 3401), n_neighbors=320, words=_SYNONYMS + _UNRELATED)
    lines.append(
        "\nRefined on their manifold instead, with no WordNet, unrelated words part the most:"
    )
    lines += [_compare(pair, vectors, refined, data["refined"]) for pair in (_SYNONYMS, _UNRELATED)]

    tree = sample_taxonomy()
    lines.append(
        f"\nNew terms placed in a taxonomy of {len(tree)} concepts, with the same GloVe words:"
    )
    found = Placer(vectors).fit(tree).place(_NEW_TERMS, k=1)
    data["placed"] = []
    for term, (best,) in zip(_NEW_TERMS, found, strict=True):
        lines.append(f"  {term:11} {best.probability:.2f}  {path_text(best.path)}")
        data["placed"].append({"term": term, "path": best.path, "probability": best.probability})
    return shared.Output("\n".join(lines), data)


def _chain(words: list[str], lengths: list[float]) -> str:
    signs = ["", *(" < " if a < b else " > " for a, b in pairwise(lengths))]
    return "".join(f"{s}{w} {x:5.2f}" for s, w, x in zip(signs, words, lengths, strict=True))


def _compare(pair: tuple[str, str], old: Vectors, new: Vectors, record: list[Any]) -> str:
    before, after = (dict(v.most_similar(pair[0], len(v)))[pair[1]] for v in (old, new))
    record.append({"words": pair, "before": before, "after": after})
    return f"  {' / '.join(pair):18} cosine {before:5.2f} before, {after:5.2f} after"
