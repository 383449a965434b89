"""The candidate parents of a term, and what speaks for each."""

import numpy as np
from scipy.sparse import csr_matrix

from ..numerics.rows import Array, Matrix
from .corpus import Corpus, Entries
from .electorate import Electorate, Features, Poll, Slate, contrasted, loudness, shortlist
from .geometry import cosines, mix, normalise
from .mentions import Mentions
from .rewording import Rewording
from .spelling import GLOSS_KEYS, NAME_KEYS
from .tally import Reader, Tally, row_numbers

_DEFINITION_WEIGHT = 2.0  # beside a name's 1, where both sides have definitions
_ONE_SIDED_WEIGHT = 0.7
_SHRINKAGE = 1.0


class Parents:
    """The taxonomy less some hidden leaves, for terms with definitions or for terms without."""

    def __init__(self, corpus: Corpus, hidden: Array, defined: bool) -> None:
        self._corpus, self._defined = corpus, defined
        self.in_sight = np.ones(corpus.size, bool)
        self.in_sight[hidden] = False
        self._concepts = np.flatnonzero(self.in_sight)
        self._slots = np.cumsum(self.in_sight) - 1
        entries, groups = corpus.entries.take(self._concepts), corpus.parents[self._concepts]
        self._share_defined = float(np.mean(entries.definition_rows > 0))
        both = self._share_defined * defined
        self._weight = both * _DEFINITION_WEIGHT + (1 - both) * _ONE_SIDED_WEIGHT
        self._voters = Electorate(
            corpus,
            entries,
            groups,
            definition_weight=self._weight,
            shrinkage=_SHRINKAGE,
            kinds=NAME_KEYS | GLOSS_KEYS if defined else NAME_KEYS,
        )
        self._mentions = Mentions(corpus, self.in_sight)
        edges = groups[:, self._concepts]
        self._rewording = Rewording(entries.keys["words"], edges)
        shares = 1 / np.diff(edges.indptr)[row_numbers(edges)].astype(np.float32)
        self._up = csr_matrix((shares, edges.indices, edges.indptr), edges.shape)
        sizes = self._voters.sizes
        self._twigs = groups.T @ (sizes[self._concepts] == 0).astype(float) / np.maximum(sizes, 1)

    def slate(
        self, asked: Entries, within: Array | None = None, wanted: Tally | None = None
    ) -> Slate:
        """`within` is a mask of the concepts. `wanted` are candidates whatever the evidence."""
        voters, corpus = self._voters, self._corpus
        allowed = self.in_sight if within is None else self.in_sight & within
        poll = voters.poll(asked, mix(asked, self._weight), allowed[self._concepts], allowed)
        own = {name: self._owned(votes) for name, votes in poll.by_entry.items()}
        texts = {"in_name": asked.words} | ({"in_gloss": asked.glosses} if self._defined else {})
        mentions = {name: self._mentions.find(text, voters.sizes) for name, text in texts.items()}
        alike = {f"{kind}.own": self._owned(tally) for kind, tally in poll.alike.items()}
        if self._defined:
            for kind in GLOSS_KEYS:
                alike[f"{kind}.name"] = self._owned(voters.keys["words"].entries(asked.keys[kind]))
        guesses = self._carry_up(poll)
        carried = voters.nearest(guesses["carried.moved"], 10, allowed[self._concepts])
        nominations = [
            self._owned(carried.softmax(0.05)).times(0.3),
            *voters.nominations(poll),
            *(votes.times(0.5) for votes in own.values()),
            *(tally.best(4).times(0.05) for tally in alike.values()),
            *(found["early"].times(0.15) for found in mentions.values()),
            *(found["first"].times(0.03).through(corpus.parents) for found in mentions.values()),
            poll.by_group["votes.broad"].through(corpus.parents).times(0.3),
        ]
        votes = Tally.join(*nominations)
        votes = votes.where(~np.isin(votes.pairs(), self._barred(asked).pairs()))
        candidates = shortlist(votes, len(asked), allowed, wanted)
        above = corpus.first_parents[candidates]
        reader, upper = Reader(candidates, corpus.size), Reader(above, corpus.size)

        features = voters.features(poll, candidates, reader)
        features |= self._shape(poll, candidates) | self._cosines(asked, poll, candidates, above)
        slots = self._slots[candidates]
        fits = {name: cosines(guess, voters.points, slots) for name, guess in guesses.items()}
        for name, values in (fits | self._rewording.features(asked.keys["words"], slots)).items():
            features |= contrasted(name, values, candidates)
        for name, votes in own.items():
            features[f"{name}_own"] = loudness(reader.sum(votes))
            features[f"{name}_own_above"] = loudness(upper.sum(votes))
        for name, votes in poll.by_group.items():
            features[f"{name}_below"] = loudness(reader.sum(votes.through(corpus.parents)))
            features[f"{name}_above"] = loudness(upper.sum(votes))
        for name, tally in alike.items():
            features |= contrasted(name, reader.sum(tally), candidates)
            features[f"{name}_above"] = upper.sum(tally)
        for name, found in mentions.items():
            features |= {f"{name}.{aspect}": reader.max(tally) for aspect, tally in found.items()}
            for aspect in ("first", "cover"):
                features[f"{name}.{aspect}_above"] = upper.max(found[aspect])
                features[f"{name}.{aspect}_below"] = reader.max(
                    found[aspect].through(corpus.parents)
                )
        return Slate(candidates, features, Tally.join(own["weights.entries"], own["votes.broad"]))

    def _carry_up(self, poll: Poll) -> dict[str, Matrix]:
        """Where the neighbours' parents lie, and where the same step would take each term."""
        points, weights = self._voters.points, poll.by_entry["weights.entries"]
        cells = weights.questions, weights.targets
        blend = csr_matrix((weights.scores, cells), (len(poll.queries), len(points)))
        up = blend @ self._up @ points
        moved = poll.queries - blend @ points + up
        return {"carried.up": normalise(up), "carried.moved": normalise(moved)}

    def _barred(self, asked: Entries) -> Tally:
        """No term goes under a concept of its own name, nor under what lies beneath itself.

        A term with a definition of its own may be another sense, so it is not that concept.
        """
        corpus, barred = self._corpus, []
        for name, gloss in zip(asked.names, asked.glosses, strict=True):
            bearers = corpus.bearers(name)
            same = (
                row for row in bearers if not gloss or corpus.entries.glosses[row] in (gloss, ())
            )
            barred.append(np.concatenate([bearers, *map(corpus.subtree, same)]))
        return Tally.of_lists(barred)

    def _owned(self, tally: Tally) -> Tally:
        return tally._replace(targets=self._concepts[tally.targets])

    def _shape(self, poll: Poll, candidates: Array) -> Features:
        depths, near = self._corpus.depths, self._owned(poll.by_entry["votes.broad"])
        usual = np.bincount(near.questions, near.scores * depths[near.targets], len(candidates))
        lower = np.clip(depths[candidates] + 1 - usual[:, None], -4, 4)
        sizes = self._voters.sizes
        return {
            "shape.leaf": sizes[candidates] == 0,
            "shape.root": self._corpus.first_parents[candidates] < 0,
            "shape.depth": np.log1p(np.minimum(depths[candidates], 15)),
            "shape.lower": lower,
            "shape.off_level": np.abs(lower),
            "shape.twigs": self._twigs[candidates],
            "shape.branching": np.array(np.count_nonzero(sizes) / len(self._concepts)),
            "shape.size": np.log(np.clip(len(self._concepts), 10, 20_000)),
        }

    def _cosines(self, asked: Entries, poll: Poll, candidates: Array, above: Array) -> Features:
        voters, known = self._voters, self._corpus.entries
        own, upper = (
            cosines(poll.queries, voters.points, self._slots[rows]) for rows in (candidates, above)
        )
        features = contrasted("cosines.own", own, candidates) | {
            "cosines.above": upper * (above >= 0),
            "centroids.above": voters.to_centroids(poll, above),
            "cosines.defined": known.definition_rows[candidates] > 0,
            "shape.words": np.log1p([[len(words)] for words in asked.words]),
            "shape.own_words": np.log1p(self._corpus.word_counts[candidates]),
        }
        # Some encoders put all texts close together; this takes their common part out.
        common = float(voters.metric.centre @ voters.metric.centre)
        sides = {"name": asked.name_rows} | (
            {"gloss": asked.definition_rows} if self._defined else {}
        )
        for side, rows in sides.items():
            for other, theirs in (("name", known.name_rows), ("gloss", known.definition_rows)):
                found = cosines(asked.units[rows], known.units, theirs[candidates])
                found = np.clip((found - common) / (1 - common), -1, 1) * (found != 0)
                features |= contrasted(f"plain.{side}_{other}", found, candidates)
        return features
