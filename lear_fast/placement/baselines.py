"""What a user could write in a few lines, for the report to show beside the ranker."""

import numpy as np

from ..numerics.rows import Array
from .corpus import Corpus, Entries
from .geometry import Neighbours, mix, nonzero, normalise
from .tally import Tally

_DEFINITION_WEIGHT = 1 / 0.35
_VOTERS = 100


def plain_parents(corpus: Corpus, hidden: Array, asked: Entries) -> dict[str, Array]:
    """Each method's answers: a column of concepts."""
    points = mix(corpus.entries, _DEFINITION_WEIGHT, slice(corpus.size))
    points[hidden] = 0
    queries, usable = mix(asked, _DEFINITION_WEIGHT), nonzero(points)
    near = Neighbours.find(queries, points, _VOTERS, usable)
    votes = near.softmax(0.05)
    answers = {
        "cosine": near.first(1),
        "vote": Tally.join(votes.through(corpus.parents), votes.times(0.5)),
    }
    heads = np.unique(corpus.edges[:, 1])
    sums = normalise(corpus.children[heads] @ points) + 0.5 * points[heads]
    best = Neighbours.find(queries, sums, 1, nonzero(sums)).first(1)
    answers["centroid"] = best._replace(targets=heads[best.targets])
    return {name: tally.table(len(asked), 1) for name, tally in answers.items()}


def plain_names(corpus: Corpus, hidden: Array, asked: Entries) -> dict[str, Array]:
    points = mix(corpus.entries, 0)
    points[hidden] = 0
    nearest = Neighbours.find(mix(asked, 0), points, 1, nonzero(points)).first(1)
    owners = nearest._replace(targets=corpus.owners[nearest.targets])
    return {"nearest name": owners.table(len(asked), 1)}
