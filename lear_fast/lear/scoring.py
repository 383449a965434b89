"""The mean average precision with which a fitted model retrieves held-out hypernyms."""

import numpy as np

from ..lexicon.constraints import RELATIONS, Constraints, pairs_of, terms_of
from ..numerics.graphs import adjacency, pack_pairs, unpack_pairs
from ..numerics.rows import Array, Indices, Matrix, directions_and_lengths, distinct
from ..numerics.scores import above
from ..space.metrics import average_precision
from ..space.vectors import Vectors, vocabulary_of
from ..support.messages import warn
from ..support.threads import batch_slices, parallel_map, serial_blas
from .model import Model

_BLOCK_SCORES = 1 << 22


def mean_average_precision(
    model: Model, space: Vectors, given: Vectors, held_out: Constraints, threads: int
) -> float:
    """Implement `Specialiser.score`. `space` is the fitted space, and `given` the original one."""
    trained = dict(zip(RELATIONS, model.anchor_pairs(), strict=True))
    candidates, pairs = _candidates(model, space, given, held_out, threads)
    units, lengths = directions_and_lengths(candidates, threads)
    known = np.concatenate([trained["hypernyms"], trained["synonyms"]])
    relevant, ignored = (_Neighbours(edges, len(units)) for edges in (pairs, known))
    queries = distinct(pairs[:, 0])
    precisions = np.empty(len(queries))

    def work(span: slice) -> None:
        for at, cosines in enumerate(units[queries[span]] @ units.T, span.start):
            query = queries[at]
            scores = above(cosines, lengths[query], lengths, model.options.distance)
            true = scores[relevant[query]]
            scores[query] = scores[relevant[query]] = scores[ignored[query]] = -np.inf
            precisions[at] = average_precision(true, scores[scores >= true.min()])

    with serial_blas():
        parallel_map(work, batch_slices(len(queries), _BLOCK_SCORES // len(units)), threads)
    return float(precisions.mean())


class _Neighbours:
    """The distinct targets of each node's edges."""

    def __init__(self, edges: Indices, nodes: int) -> None:
        self._starts, self._targets = adjacency(unpack_pairs(distinct(pack_pairs(edges))), nodes)

    def __getitem__(self, node: int) -> Array:
        return self._targets[self._starts[node] : self._starts[node + 1]]


def _candidates(
    model: Model, space: Vectors, given: Vectors, held_out: Constraints, threads: int
) -> tuple[Matrix, Indices]:
    """Return the vectors of the trained words and the held-out ones, and the pairs as their rows.

    An untrained word is carried from its vector in `given`, or else from its row in `space`.
    """
    terms, pairs = terms_of(held_out), pairs_of(held_out, "hypernyms")
    if not len(pairs):
        raise ValueError("there are no hypernyms to score: give held-out (specific, general) pairs")
    named = distinct(pairs.ravel())
    words = [terms[term] for term in named]
    in_space, in_given = (
        vocabulary_of(vectors).find(words, model.options.prefix)[0] for vectors in (space, given)
    )
    is_trained = np.isin(in_space, model.rows)
    from_given = ~is_trained & (in_given >= 0)
    from_space = ~is_trained & ~from_given & (in_space >= 0)

    place = np.full(len(terms), -1, np.int32)
    place[named[is_trained]] = np.searchsorted(model.rows, in_space[is_trained])
    parts = [model.carrier.directions * model.carrier.lengths]
    for source, found, chosen in ((given, in_given, from_given), (space, in_space, from_space)):
        rows, inverse = np.unique(found[chosen], return_inverse=True)
        place[named[chosen]] = sum(map(len, parts)) + inverse
        matrix = source.matrix[rows]
        if source is given:
            subset = Vectors([given.words[row] for row in rows], matrix)
            parts.append(model.transform(subset, threads, False))
        else:
            parts.append(model.carry_unmoved(matrix, rows, threads))
    candidates = np.concatenate(parts)

    found_pairs = place[pairs]
    has_vector = np.append(candidates.any(axis=1), False)  # the last entry serves -1
    usable = has_vector[found_pairs].all(axis=1) & (found_pairs[:, 0] != found_pairs[:, 1])
    if not usable.any():
        raise ValueError(
            f"none of the {len(pairs):,} hypernym pairs has two different words with vectors: "
            "give vectors that include the held-out words"
        )
    if usable.mean() < 0.5:
        warn(f"only {usable.sum():,} of the {len(pairs):,} pairs have vectors and are scored")
    return candidates, found_pairs[usable]
