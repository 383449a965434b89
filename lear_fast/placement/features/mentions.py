"""Finds the names of concepts inside a term or its definition."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...numerics.rows import Array
from ..sparse import SparseScores
from ..tokens import Tokens, positions

_MAX_NAME_TOKENS = 8
_MAX_HOMONYMS = 60


def find_mentions(
    texts: Sequence[Tokens],
    names: Mapping[Tokens, list[int]],
    visible: Array,
    n_children: Array,
    skip_own: bool = False,
) -> dict[str, SparseScores]:
    """Return a score from 0 to 1 for each aspect of each mention.

    `names` gives the concepts that have each name. Only those in the mask `visible` are found.
    With `skip_own`, text `i` is never a mention of concept `i`.
    """
    found = []
    for query, text in enumerate(texts):
        covered = rank = 0
        for start, position in enumerate(positions(text)):
            for stop in range(min(start + _MAX_NAME_TOKENS, len(text)), start, -1):
                if text[start:stop] not in names:
                    continue
                owners = [row for row in dict.fromkeys(names[text[start:stop]]) if visible[row]]
                if skip_own and query in owners:
                    owners.remove(query)
                if owners := owners[:_MAX_HOMONYMS]:
                    maximal = stop > covered  # it is not part of a longer mention
                    rank, covered = rank + maximal, max(covered, stop)
                    mention = query, position, rank, maximal, stop - start, len(text) - stop
                    totals = len(owners), sum(n_children[owner] for owner in owners), len(text)
                    found += [(owner, *mention, *totals) for owner in owners]
    concepts, queries, offsets, ranks, is_maximal, lengths, after, homonyms, children, n_tokens = (
        np.array(found, np.int64).reshape(-1, 10).T
    )
    aspects = {
        "any": np.ones(len(concepts)),
        "early": 0.75**offsets,
        "first": is_maximal / ranks,
        "whole": is_maximal,
        "cover": lengths / n_tokens,
        "long": 1 - 1 / lengths,
        "late": 0.5**after,
        "sense": (n_children[concepts] + 0.2) / (children + 0.2 * homonyms),
        "alone": 1 / homonyms,
    }
    return {name: SparseScores(queries, concepts, scores) for name, scores in aspects.items()}
