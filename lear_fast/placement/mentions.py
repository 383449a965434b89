"""Where the names of concepts stand in a term or in its definition."""

from collections.abc import Sequence

import numpy as np

from ..numerics.rows import Array
from .corpus import Corpus
from .spelling import Words, positions
from .tally import Tally

_LONGEST = 8  # words of a name
_NAMESAKES = 60


class Mentions:
    def __init__(self, corpus: Corpus, in_sight: Array) -> None:
        self._owners: dict[Words, list[int]] = {}
        rows = np.flatnonzero(in_sight[corpus.owners[: corpus.proper_names]])
        for row, owner in zip(rows.tolist(), corpus.owners[rows].tolist(), strict=True):
            owners = self._owners.setdefault(corpus.entries.words[row], [])
            if len(owners) < _NAMESAKES and owner not in owners:
                owners.append(owner)

    def find(self, texts: Sequence[Words], sizes: Array) -> dict[str, Tally]:
        """For each aspect of a mention, a score from 0 to 1. `sizes` counts concepts' children."""
        found = []
        for question, text in enumerate(texts):
            reach = rank = 0
            for start, position in enumerate(positions(text)):
                for stop in range(min(start + _LONGEST, len(text)), start, -1):
                    if owners := self._owners.get(text[start:stop]):
                        whole = stop > reach  # and not a part of a longer mention
                        rank, reach = rank + whole, max(reach, stop)
                        mention = question, position, rank, whole, stop - start, len(text) - stop
                        kin = len(owners), sum(sizes[owner] for owner in owners), len(text)
                        found += [(owner, *mention, *kin) for owner in owners]
        owner, asker, at, order, entire, length, after, namesakes, children, words = (
            np.array(found, np.int64).reshape(-1, 10).T
        )
        aspects = {
            "any": np.ones(len(owner)),
            "early": 0.75**at,
            "first": entire / order,
            "whole": entire,
            "cover": length / words,
            "long": 1 - 1 / length,
            "late": 0.5**after,
            "sense": (sizes[owner] + 0.2) / (children + 0.2 * namesakes),
            "alone": 1 / namesakes,
        }
        return {name: Tally(asker, owner, scores) for name, scores in aspects.items()}
