"""The is-a edges among a few words, as a matrix: [i, j] says that word i is a kind of word j."""

import numpy as np

from ..lexicon.constraints import Constraints, pairs_of, terms_of
from ..numerics.graphs import transitive_closure
from ..numerics.rows import Array, directions_and_lengths
from ..numerics.scores import just_above
from ..space.reports import SpecialiseReport
from ..space.vectors import Vectors, vocabulary_of
from ..support.words import Word

_MIN_COSINE = 0.25  # on the sample, three in four hypernym pairs reachable it, and few others


def from_constraints(space: Vectors, words: list[Word], constraints: Constraints) -> Array:
    """Return the transitive reduction of the hypernym pairs among the words."""
    vocabulary, report = vocabulary_of(space), space.report
    prefix = report.options["prefix"] if isinstance(report, SpecialiseReport) else ""
    positions = np.full(len(space) + 1, -1, np.int32)  # the last is for unknown terms
    positions[list(map(vocabulary.row, words))] = range(len(words))
    rows = vocabulary.find(terms_of(constraints), prefix)[0]
    pairs = positions[rows][pairs_of(constraints, "hypernyms")]
    pairs = pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]
    edges, reachable = np.zeros((2, len(words), len(words)), bool)
    edges[tuple(pairs.T)] = True
    reachable[tuple(transitive_closure(pairs, len(words)).T)] = True
    acyclic = reachable & ~reachable.T  # within a cycle, every edge follows from the rest
    direct: Array = edges & ~(acyclic @ acyclic)
    return direct


def likeliest_parents(space: Vectors, words: list[Word]) -> Array:
    """Link each word to the longer, similar word that `Vectors.parents` would rank first."""
    units, lengths = directions_and_lengths(space[words])
    cosines, own = units @ units.T, lengths[:, None]
    possible = (lengths > 1.001 * own) & (cosines >= _MIN_COSINE)
    with np.errstate(divide="ignore"):  # an all-zero row, which is near nothing
        scores = np.where(possible, just_above(cosines, own, lengths, space.distance), -np.inf)
    best: Array = possible & (np.arange(len(words)) == scores.argmax(axis=1)[:, None])
    return best
