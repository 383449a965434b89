"""Turning entailment scores into probabilities. docs/methods.md describes the method.

Trained pairs score higher than any others will. So the model is trained again without some pairs
and some words, and a logistic curve is fitted to the scores of those held-out pairs.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..lexicon.constraints import RELATIONS
from ..numerics.calibration import platt_scaling, sigmoid
from ..numerics.graphs import pack_pairs
from ..numerics.rows import Array, Doubles, Indices, Matrix, directions_and_lengths
from ..numerics.scores import above, cosines
from ..space import queries
from ..space.vectors import Vectors, vocabulary_of
from ..support.progress import ProgressArg
from .carrying import Carrier
from .model import Model, ranked_rows
from .training import train_rows

MIN_HYPERNYMS = 30
_HELD_OUT_SHARE = 0.05  # of the pairs, and of the words
_MIN_HELD_OUT, _MAX_HELD_OUT = 10, 5000  # pairs for each curve


def calibrate(model: Model, threads: int, progress: ProgressArg) -> Doubles:
    """Fit a (slope, intercept) for pairs of trained words, and one for pairs with a carried word.

    A term and its aliases are held out together, since each would reveal the others' pairs.
    """
    pairs, concept = model.anchor_pairs(), model.concepts()
    synonyms, hypernyms, _ = pairs
    given = hypernyms[(concept[hypernyms] == hypernyms).all(axis=1)]
    if len(given) < MIN_HYPERNYMS:
        raise ValueError(
            f"this model holds {len(given)} hypernyms and a probability takes {MIN_HYPERNYMS}: "
            "fit it again with at least that many, or rank by entailment"
        )
    random = np.random.RandomState(model.options.seed % 2**32)
    is_held_out = (random.random_sample(len(concept)) < _HELD_OUT_SHARE)[concept]
    seen = {
        name: ~(is_held_out[group[:, 0]] | is_held_out[group[:, 1]])
        for name, group in zip(RELATIONS, pairs, strict=True)
    }
    count = int(np.clip(_HELD_OUT_SHARE * len(given), _MIN_HELD_OUT, _MAX_HELD_OUT))
    held_out = pack_pairs(given[random.permutation(len(given))[:count]])
    seen["hypernyms"] &= ~np.isin(pack_pairs(concept[hypernyms]), held_out)
    kept = [group[seen[name]] for name, group in zip(RELATIONS, pairs, strict=True)]
    space, carried = _retrain(model, kept, threads, progress)

    true = random.permutation(hypernyms[~seen["hypernyms"]])
    is_new = carried[true].any(axis=1)
    true = np.concatenate([true[~is_new][:_MAX_HELD_OUT], true[is_new][:_MAX_HELD_OUT]])
    false = _negative_pairs(true, hypernyms, random)
    related = np.isin(pack_pairs(concept[false]), pack_pairs(np.concatenate([given, synonyms])))
    false = false[~related & (concept[false[:, 0]] != concept[false[:, 1]])]
    curves = []
    for has_carried in (False, True):
        sides = [side[carried[side].any(axis=1) == has_carried] for side in (true, false)]
        if min(map(len, sides)) < _MIN_HELD_OUT:
            sides = [true, false]
        scores = (_entailment(space, side, model.options.distance) for side in sides)
        curves.append(platt_scaling(*scores))
    return np.array(curves)


def probability(
    model: Model, space: Vectors, specific: Any, general: Any, threads: int
) -> float | Doubles:
    """Implement `Specialiser.probability`, for a model that has its `curves`."""
    assert model.curves is not None
    x, y = (_resolve(model, space, query, threads) for query in (specific, general))
    scores = queries.entailment(x, y, space.distance)
    carried = ~np.isin(x.rows, model.rows) | ~np.isin(y.rows, model.rows)
    slope, intercept = model.curves[carried.astype(int)].T
    x_inside, y_inside = (_familiarity(model, query, threads) for query in (x, y))
    # An outsider is unrelated to a word of the field. Of two outsiders nothing is known.
    values = x_inside * y_inside * sigmoid(slope * scores + intercept)
    values += (1 - x_inside) * (1 - y_inside) / 2
    return float(values[0]) if x.single and y.single else values


def _resolve(model: Model, space: Vectors, query: Any, threads: int) -> queries.Queries:
    """Look up the query, and carry its unmoved words, whose lengths mean nothing."""
    found = queries.resolve(space.matrix, vocabulary_of(space), query)
    queries.check_directions(found, vocabulary_of(space))
    vectors = model.carry_unmoved(found.vectors, found.rows, threads)
    return queries.Queries(vectors, *directions_and_lengths(vectors), found.rows, found.single)


def _familiarity(model: Model, query: queries.Queries, threads: int) -> Doubles:
    values, untrained = np.ones(len(query.rows)), ~np.isin(query.rows, model.rows)
    if untrained.any():
        values[untrained] = model.familiarity(query.vectors[untrained], threads)
    return values


def _retrain(
    model: Model, pairs: list[Indices], threads: int, progress: ProgressArg
) -> tuple[Matrix, Array]:
    """Specialise the anchors on `pairs`. Also return a mask of those that had to be carried."""
    anchors = model.carrier.anchors
    space, lengths = directions_and_lengths(anchors, threads)
    carried = np.ones(len(anchors), bool)
    for group in pairs:
        carried[group.ravel()] = False
    trained = np.flatnonzero(~carried)
    options = replace(model.options, threads=threads)
    train_rows(space, anchors, lengths, pairs, trained, options, progress)
    ranked = ranked_rows(pairs, trained, options)
    carrier = Carrier.fit(anchors[trained], space[trained], ranked, threads, progress)
    carrier.carry(anchors, np.flatnonzero(carried), space, threads, progress)
    return space, carried


def _negative_pairs(true: Indices, hypernyms: Indices, random: np.random.RandomState) -> Indices:
    """Return three for each true pair: its reverse, a sibling, and another pair's hypernym."""
    sizes = np.bincount(hypernyms[:, 1])
    # A word's parent is its hypernym with the fewest words beneath it.
    ordered = hypernyms[np.lexsort((sizes[hypernyms[:, 1]], hypernyms[:, 0]))]
    parents = ordered[np.searchsorted(ordered[:, 0], true[:, 0]), 1]
    children = hypernyms[np.argsort(hypernyms[:, 1], kind="stable"), 0]
    siblings = children[np.cumsum(sizes)[parents] - 1 - random.randint(sizes[parents])]
    others = (siblings, random.permutation(true[:, 1]))
    return np.concatenate([true[:, ::-1], *(np.column_stack([true[:, 0], o]) for o in others)])


def _entailment(space: Matrix, pairs: Indices, distance: str) -> Array:
    (x, x_lengths), (y, y_lengths) = (directions_and_lengths(space[side]) for side in pairs.T)
    return above(cosines(x, y), x_lengths, y_lengths, distance)
