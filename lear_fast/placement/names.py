"""The concepts that a text may name, and what speaks for each."""

import numpy as np

from ..numerics.rows import Array
from .corpus import Corpus, Entries
from .electorate import Electorate, Slate, contrasted, loudness, shortlist
from .geometry import cosines, mix
from .spelling import NAME_KEYS
from .tally import Reader, Tally, links

_SHRINKAGE = 0.3


class Names:
    """The taxonomy's labels, synonyms and examples, less some hidden ones that are no labels."""

    def __init__(self, corpus: Corpus, hidden: Array) -> None:
        self._corpus = corpus
        rows = np.setdiff1d(np.arange(len(corpus.entries)), hidden)
        self._owners = corpus.owners[rows]
        groups = links(np.arange(len(rows)), self._owners, (len(rows), corpus.size))
        self._voters = Electorate(
            corpus,
            corpus.entries.take(rows),
            groups,
            definition_weight=0,
            shrinkage=_SHRINKAGE,
            kinds=NAME_KEYS,
        )
        self._children = np.bincount(corpus.edges[:, 1], minlength=corpus.size)

    def slate(
        self, asked: Entries, within: Array | None = None, wanted: Tally | None = None
    ) -> Slate:
        voters, corpus, known = self._voters, self._corpus, self._corpus.entries
        allowed = np.ones(corpus.size, bool) if within is None else within
        vectors = mix(asked, 0)
        poll = voters.poll(asked, vectors, allowed[self._owners], allowed)
        spelled = (
            tally.best(6).through(voters.groups).times(0.05) for tally in poll.alike.values()
        )
        votes = Tally.join(*voters.nominations(poll), *spelled)
        candidates = shortlist(votes, len(asked), allowed, wanted)
        above = corpus.first_parents[candidates]
        reader, upper = Reader(candidates, corpus.size), Reader(above, corpus.size)

        features = voters.features(poll, candidates, reader)
        for name in ("votes.broad", "weights.entries", "weights.centroids"):
            votes = poll.by_group[name]
            lifted = votes.through(corpus.parents)
            features[f"{name}_below"] = loudness(reader.sum(lifted))
            features[f"{name}_above"] = loudness(upper.sum(votes))
            features[f"{name}_beside"] = loudness(upper.sum(lifted))
        # The labels are the first entries, in the concepts' order.
        for kind in ("letters", "words"):
            alike = poll.alike[kind]
            labels = alike.where(alike.targets < corpus.size)
            features |= contrasted(f"{kind}.own", reader.sum(labels), candidates)
            features[f"{kind}.own_above"] = upper.sum(labels)
        own = cosines(poll.queries, voters.points, candidates)
        features |= contrasted("cosines.own", own, candidates)
        features["centroids.above"] = voters.to_centroids(poll, above)
        common = float(voters.metric.centre @ voters.metric.centre)
        for other, theirs in (("name", known.name_rows), ("gloss", known.definition_rows)):
            found = cosines(vectors, known.units, theirs[candidates])
            found = np.clip((found - common) / (1 - common), -1, 1) * (found != 0)
            features |= contrasted(f"plain.name_{other}", found, candidates)
        words = np.log1p([[len(words)] for words in asked.words])
        longer = np.log1p(corpus.word_counts[candidates]) - words
        features |= {
            "cosines.defined": known.definition_rows[candidates] > 0,
            "shape.words": words,
            "shape.longer": longer,
            "shape.unlike": np.abs(longer),
            "shape.children": np.log1p(np.minimum(self._children[candidates], 500)),
            "shape.synonyms": np.log(min(len(self._owners) / corpus.size, 4)),
            "shape.size": np.log(np.clip(corpus.size, 10, 20_000)),
        }
        witnesses = Tally.join(poll.by_group["weights.entries"], poll.by_group["votes.broad"])
        return Slate(candidates, features, witnesses)
