"""The is-a edges among a few words, as a matrix: [i, j] says that word i is a kind of word j."""

import numpy as np

from ..lexicon.constraints import Constraints, pairs_of, terms_of
from ..numerics.graphs import transitive_closure
from ..numerics.rows import Array, directions_and_lengths
from ..numerics.scores import just_above
from ..space.reports import SpecialiseReport
from ..space.vectors import Vectors, vocabulary_of
from ..support.words import Word

_LEAST_COSINE = 0.25  # on the sample, three in four hypernym pairs reach it, and few others


def given(space: Vectors, words: list[Word], constraints: Constraints) -> Array:
    """The pairs that name two of the words, less those that follow from the rest."""
    vocabulary, report = vocabulary_of(space), space.report
    prefix = report.options["prefix"] if isinstance(report, SpecialiseReport) else ""
    places = np.full(len(space) + 1, -1, np.int32)  # the last is for unknown terms
    places[list(map(vocabulary.row, words))] = range(len(words))
    rows = vocabulary.find(terms_of(constraints), prefix)[0]
    pairs = places[rows][pairs_of(constraints, "hypernyms")]
    pairs = pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]
    edges, reach = np.zeros((2, len(words), len(words)), bool)
    edges[tuple(pairs.T)] = True
    reach[tuple(transitive_closure(pairs, len(words)).T)] = True
    onward = reach & ~reach.T  # within a cycle, every edge follows from the rest
    direct: Array = edges & ~(onward @ onward)
    return direct


def likeliest(space: Vectors, words: list[Word]) -> Array:
    """From each word to the one that `parents` ranks first, of those longer and near enough."""
    units, lengths = directions_and_lengths(space[words])
    cosines, own = units @ units.T, lengths[:, None]
    possible = (lengths > 1.001 * own) & (cosines >= _LEAST_COSINE)
    with np.errstate(divide="ignore"):  # an all-zero row, which is near nothing
        scores = np.where(possible, just_above(cosines, own, lengths, space.distance), -np.inf)
    best: Array = possible & (np.arange(len(words)) == scores.argmax(axis=1)[:, None])
    return best
