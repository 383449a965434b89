"""Matching pairs of terms to pairs of rows, and counting the pairs that are dropped.

The rows come out sorted, so the result depends on the set of pairs and not on their order.
"""

import re
from collections import Counter
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from ..lexicon.constraints import RELATIONS, Constraints, aliases_of, pairs_of, terms_of
from ..numerics.graphs import count_cycles, pack_pairs, unpack_pairs
from ..numerics.rows import Array, Indices
from ..space.reports import PairCounts
from ..space.vocabulary import Vocabulary
from ..support.messages import preview, warn
from ..support.words import Word

_EXAMPLES = 5
_MIN_COVERAGE = 0.2  # a smaller share of matching pairs usually means a prefix or another language
_MAX_CROSSED = (
    8  # a term's aliases that are paired with its hypernyms' aliases: growth stays linear
)
_SEGMENT = re.compile(r"[^\W_]*[\W_]")  # letters and digits, up to and including a separator


class Match(NamedTuple):
    pairs: list[Indices]  # in the order of RELATIONS
    rows: Array  # those in any pair
    counts: dict[str, PairCounts]
    folded: int
    cycles: int
    aliases: Indices  # (term, synonym) for each synonym that inherited its term's hypernym pairs


class _DropLog:
    def __init__(self) -> None:
        self.dropped: dict[str, int] = {}
        self.examples: dict[str, list[tuple[Word, Word]]] = {}

    def drop(self, reason: str, items: Array, unwanted: Array, names: list[Word]) -> Array:
        """Remove and record the `unwanted` items: pairs of indices into `names`, or their keys."""
        if not (count := int(np.count_nonzero(unwanted))):
            return items
        first = items[np.flatnonzero(unwanted)[:_EXAMPLES]]
        shown = unpack_pairs(first) if first.ndim == 1 else first
        self.dropped[reason] = count
        self.examples[reason] = [(names[a], names[b]) for a, b in shown]
        return np.compress(~unwanted, items, axis=0)


def match(
    constraints: Constraints,
    vocabulary: Vocabulary,
    usable: Array,
    prefix: str,
    inherit_edges: bool | None = None,
) -> Match:
    """Look up the constraints' terms, and return the pairs of rows to train on.

    `usable` marks the rows that are not all zeros. `prefix` and `inherit_edges` are the options.
    """
    terms, words = terms_of(constraints), vocabulary.words
    rows, folded = vocabulary.find(terms, prefix)
    kept: dict[str, Array] = {}  # unordered keys, for the symmetric relations
    pairs: dict[str, Indices] = {}
    counts, aliases = {}, np.empty((0, 2), np.int32)
    for name in ("antonyms", "synonyms", "hypernyms"):  # each overrules those after it
        given, log = pairs_of(constraints, name), _DropLog()
        _check_row_numbers(given, terms, rows, vocabulary)
        found = rows[log.drop("unknown word", given, _has_marked(rows < 0, given), terms)]
        found = log.drop("all-zero vector", found, _has_marked(~usable, found), words)
        found = log.drop("self-pair", found, found[:, 0] == found[:, 1], words)
        symmetric = name != "hypernyms"
        keys = np.sort(_unordered_keys(found) if symmetric else pack_pairs(found))
        keys = log.drop("repeat", keys, np.diff(keys, prepend=-1) == 0, words)
        for stronger, theirs in kept.items():
            keys = log.drop(f"among the {stronger}", keys, _is_among(keys, theirs), words)
        used = len(keys)
        if symmetric:
            keys = kept[name] = np.sort(np.append(keys, pack_pairs(unpack_pairs(keys)[:, ::-1])))
        elif inherit_edges or (inherit_edges is None and aliases_of(constraints)):
            may_inherit = np.full(len(words), bool(inherit_edges))
            listed = rows[[term in aliases_of(constraints) for term in terms]]
            may_inherit[listed[listed >= 0]] = True
            edges = unpack_pairs(keys)
            aliases = _find_aliases(edges, pairs["synonyms"], may_inherit)
            added = pack_pairs(_inherited_pairs(edges, aliases, len(words)))
            keys = np.sort(np.append(keys, added[~_is_among(added, kept["antonyms"])]))
        pairs[name] = unpack_pairs(keys)
        counts[name] = PairCounts(len(given), used, len(keys), log.dropped, log.examples)
    _check_coverage(counts, words)
    named = np.zeros(len(words), bool)
    for group in pairs.values():
        named[group.ravel()] = True
    return Match(
        [pairs[name] for name in RELATIONS],
        np.flatnonzero(named),
        {name: counts[name] for name in RELATIONS},
        _count_paired(folded, constraints),
        count_cycles(pairs["hypernyms"], len(words)) if len(pairs["hypernyms"]) else 0,
        aliases,
    )


def _find_aliases(hypernyms: Indices, synonyms: Indices, may_inherit: Array) -> Indices:
    """Return the (term, synonym) pairs in which the synonym inherits, sorted by term.

    A word inherits only if it has no hypernym pair of its own and exactly one of its synonyms has.
    So an ambiguous name never joins two concepts, and no cycle can arise.
    """
    in_hierarchy = np.zeros(len(may_inherit), bool)
    in_hierarchy[hypernyms] = True
    links = synonyms[in_hierarchy[synonyms[:, 0]] & (may_inherit & ~in_hierarchy)[synonyms[:, 1]]]
    unambiguous: Indices = links[np.bincount(links[:, 1])[links[:, 1]] == 1]
    return unambiguous


def _inherited_pairs(hypernyms: Indices, aliases: Indices, n_words: int) -> Indices:
    """Return the hypernym pairs in which an alias replaces either term, or both."""
    totals = np.bincount(aliases[:, 0], minlength=n_words)
    starts = np.cumsum(totals) - totals

    def substitute(pairs: Indices, side: int, limit: int) -> Indices:
        counts = np.minimum(totals[pairs[:, side]], limit)
        copies = np.repeat(pairs, counts, axis=0)
        offsets = np.arange(len(copies)) - np.repeat(np.cumsum(counts) - counts, counts)
        copies[:, side] = aliases[starts[copies[:, side]] + offsets, 1]
        return copies

    below = np.concatenate([hypernyms, substitute(hypernyms, 0, _MAX_CROSSED)])
    return np.concatenate([substitute(hypernyms, 0, n_words), substitute(below, 1, n_words)])


def _count_paired(terms: Array, constraints: Constraints) -> int:
    """Count those of `terms` that are in a pair. `without` can leave terms that are not."""
    named = np.zeros(len(terms_of(constraints)), bool)
    for name in RELATIONS if len(terms) else ():
        named[pairs_of(constraints, name).ravel()] = True
    return int(np.count_nonzero(named[terms]))


def _has_marked(marked: Array, pairs: Array) -> Array:
    either: Array = marked[pairs[:, 0]] | marked[pairs[:, 1]]
    return either


def _unordered_keys(pairs: Array) -> Array:
    keys: Array = np.minimum(pack_pairs(pairs), pack_pairs(pairs[:, ::-1]))
    return keys


def _is_among(keys: Array, ordered: Array) -> Array:
    found: Array = np.append(ordered, -1)[np.searchsorted(ordered, keys)] == keys
    return found


def _check_row_numbers(pairs: Array, terms: list[Word], rows: Array, known: Vocabulary) -> None:
    """Raise for a row number that is out of range. An unknown word is only dropped."""
    if known.numbered:
        for term in pairs[rows[pairs] < 0].tolist():
            if str(terms[term]).removeprefix("-").isdecimal():
                raise ValueError(
                    f"row {terms[term]} is out of range: the vectors' rows are numbered "
                    f"0 to {len(known.words) - 1:,}"
                )


def _check_coverage(counts: dict[str, PairCounts], words: list[Word]) -> None:
    given = sum(count.given for count in counts.values())
    if given == 0:
        raise ValueError("the constraints hold no pair: give synonyms, antonyms or hypernyms")
    unknown = sum(count.dropped.get("unknown word", 0) for count in counts.values())
    unmatched = [pair for c in counts.values() for pair in c.examples.get("unknown word", ())]
    mismatch = _describe_mismatch(unmatched, words)
    if unknown == given:
        raise ValueError(f"no pair has both its words in the vocabulary. {mismatch}")
    if not any(count.used for count in counts.values()):
        reasons = sorted({reason for count in counts.values() for reason in count.dropped})
        raise ValueError(
            f"no pair is left to train on ({', '.join(reasons)}): "
            "give two different words that both have a vector"
        )
    if (share := 1 - unknown / given) < _MIN_COVERAGE:
        warn(f"only {share:.1%} of the {given:,} pairs are in the vocabulary. {mismatch}")
        return
    for name, count in counts.items():  # one file may be at fault among several
        if count.dropped.get("unknown word") == count.given:
            mismatch = _describe_mismatch(count.examples["unknown word"], words)
            warn(f"none of the {count.given:,} {name} is in the vocabulary. {mismatch}")


def _describe_mismatch(unmatched: list[tuple[Word, Word]], words: list[Word]) -> str:
    mismatch = (
        f"The constraints have {preview(unmatched, 3)}, and the vectors have {preview(words)}"
    )
    prefixes = [_shared_prefix(side) for side in (words[:200], [*chain(*unmatched)])]
    if prefixes[0] == prefixes[1]:
        return mismatch
    return f"{mismatch}. One side's words have a prefix: give prefix={prefixes[0] or prefixes[1]!r}"


def _shared_prefix(words: list[Word]) -> str:
    """Return the longest prefix, such as "en_", "/c/en/" or "HP:", that most words have."""
    found = Counter(
        start for word in words for start in accumulate(_SEGMENT.findall(str(word)[:100]))
    )
    common = [start for start, count in found.items() if count > 0.8 * len(words)]
    return max(common, key=len, default="")
