"""From pairs of terms to pairs of rows, with an account of those that were left out.

The rows come out sorted, so the result depends on the set of pairs and not on how it was listed.
"""

import re
from collections import Counter
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from ..lexicon.constraints import RELATIONS, Constraints, pairs_of, terms_of
from ..numerics.graphs import count_cycles, pack_pairs, unpack_pairs
from ..numerics.rows import Array, Indices
from ..space.reports import PairCounts
from ..space.vocabulary import Vocabulary
from ..support.messages import preview, warn
from ..support.words import Word

_EXAMPLES = 5
_FEW = 0.2  # a smaller share of matching pairs usually means a prefix or another language
_PARTS = re.compile(r"[^\W_]*[\W_]")


class Match(NamedTuple):
    pairs: list[Indices]  # in the order of RELATIONS
    rows: Array  # those in any pair
    counts: dict[str, PairCounts]
    folded: int
    cycles: int


class _Tally:
    def __init__(self) -> None:
        self.dropped: dict[str, int] = {}
        self.examples: dict[str, list[tuple[Word, Word]]] = {}

    def drop(self, reason: str, items: Array, unwanted: Array, names: list[Word]) -> Array:
        """`items` are pairs or their keys, numbered as `names` are."""
        if not (count := int(np.count_nonzero(unwanted))):
            return items
        first = items[np.flatnonzero(unwanted)[:_EXAMPLES]]
        shown = unpack_pairs(first) if first.ndim == 1 else first
        self.dropped[reason] = count
        self.examples[reason] = [(names[a], names[b]) for a, b in shown]
        return np.compress(~unwanted, items, axis=0)


def match(constraints: Constraints, vocabulary: Vocabulary, usable: Array, prefix: str) -> Match:
    """`usable` marks the rows that are not all zeros."""
    terms, words = terms_of(constraints), vocabulary.words
    rows, folded = vocabulary.find(terms, prefix)
    kept: dict[str, Array] = {}  # unordered keys, for the symmetric relations
    pairs, counts = {}, {}
    for name in ("antonyms", "synonyms", "hypernyms"):  # each overrules those after it
        given, tally = pairs_of(constraints, name), _Tally()
        _check_row_numbers(given, terms, rows, vocabulary)
        found = rows[tally.drop("unknown word", given, _either(rows < 0, given), terms)]
        found = tally.drop("all-zero vector", found, _either(~usable, found), words)
        found = tally.drop("self-pair", found, found[:, 0] == found[:, 1], words)
        symmetric = name != "hypernyms"
        keys = np.sort(_unordered(found) if symmetric else pack_pairs(found))
        keys = tally.drop("repeat", keys, np.diff(keys, prepend=-1) == 0, words)
        for stronger, theirs in kept.items():
            keys = tally.drop(f"among the {stronger}", keys, _within(keys, theirs), words)
        used = len(keys)
        if symmetric:
            keys = kept[name] = np.sort(np.append(keys, pack_pairs(unpack_pairs(keys)[:, ::-1])))
        pairs[name] = unpack_pairs(keys)
        counts[name] = PairCounts(len(given), used, len(keys), tally.dropped, tally.examples)
    _check_share(counts, words)
    named = np.zeros(len(words), bool)
    for group in pairs.values():
        named[group.ravel()] = True
    return Match(
        [pairs[name] for name in RELATIONS],
        np.flatnonzero(named),
        {name: counts[name] for name in RELATIONS},
        _count_named(folded, constraints),
        count_cycles(pairs["hypernyms"], len(words)) if len(pairs["hypernyms"]) else 0,
    )


def _count_named(terms: Array, constraints: Constraints) -> int:
    """How many of these terms stand in a pair: `without` leaves some that do not."""
    named = np.zeros(len(terms_of(constraints)), bool)
    for name in RELATIONS if len(terms) else ():
        named[pairs_of(constraints, name).ravel()] = True
    return int(np.count_nonzero(named[terms]))


def _either(marked: Array, pairs: Array) -> Array:
    either: Array = marked[pairs[:, 0]] | marked[pairs[:, 1]]
    return either


def _unordered(pairs: Array) -> Array:
    keys: Array = np.minimum(pack_pairs(pairs), pack_pairs(pairs[:, ::-1]))
    return keys


def _within(keys: Array, ordered: Array) -> Array:
    found: Array = np.append(ordered, -1)[np.searchsorted(ordered, keys)] == keys
    return found


def _check_row_numbers(pairs: Array, terms: list[Word], rows: Array, known: Vocabulary) -> None:
    """A word may be unknown, but a row number out of range is a mistake."""
    if known.numbered:
        for term in pairs[rows[pairs] < 0].tolist():
            if str(terms[term]).removeprefix("-").isdecimal():
                raise ValueError(
                    f"row {terms[term]} is out of range: the vectors' rows are numbered "
                    f"0 to {len(known.words) - 1:,}"
                )


def _check_share(counts: dict[str, PairCounts], words: list[Word]) -> None:
    given = sum(count.given for count in counts.values())
    if given == 0:
        raise ValueError("the constraints hold no pair: give synonyms, antonyms or hypernyms")
    unknown = sum(count.dropped.get("unknown word", 0) for count in counts.values())
    strangers = [pair for c in counts.values() for pair in c.examples.get("unknown word", ())]
    sides = _both_sides(strangers, words)
    if unknown == given:
        raise ValueError(f"no pair has both its words in the vocabulary. {sides}")
    if not any(count.used for count in counts.values()):
        reasons = sorted({reason for count in counts.values() for reason in count.dropped})
        raise ValueError(
            f"no pair is left to train on ({', '.join(reasons)}): "
            "give two different words that both have a vector"
        )
    if (share := 1 - unknown / given) < _FEW:
        warn(f"only {share:.1%} of the {given:,} pairs are in the vocabulary. {sides}")
        return
    for name, count in counts.items():  # one file may be at fault among several
        if count.dropped.get("unknown word") == count.given:
            sides = _both_sides(count.examples["unknown word"], words)
            warn(f"none of the {count.given:,} {name} is in the vocabulary. {sides}")


def _both_sides(strangers: list[tuple[Word, Word]], words: list[Word]) -> str:
    sides = f"The constraints have {preview(strangers, 3)}, and the vectors have {preview(words)}"
    prefixes = [_shared_prefix(side) for side in (words[:200], [*chain(*strangers)])]
    if prefixes[0] == prefixes[1]:
        return sides
    return f"{sides}. One side's words have a prefix: give prefix={prefixes[0] or prefixes[1]!r}"


def _shared_prefix(words: list[Word]) -> str:
    """What most of the words begin with, up to a mark: "en_", "/c/en/" or "HP:"."""
    found = Counter(
        start for word in words for start in accumulate(_PARTS.findall(str(word)[:100]))
    )
    common = [start for start, count in found.items() if count > 0.8 * len(words)]
    return max(common, key=len, default="")
