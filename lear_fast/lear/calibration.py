"""From entailment scores to probabilities. docs/specialise.md has the method.

The pairs that were trained on score better than any others will. So the model is trained again
without some pairs and some words, and a logistic curve is fitted to how those then score.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..lexicon.constraints import RELATIONS
from ..numerics.graphs import pack_pairs
from ..numerics.rows import Array, Doubles, Indices, Matrix, directions_and_lengths
from ..numerics.scores import above, cosines
from ..space import queries
from ..space.vectors import Vectors, vocabulary_of
from ..support.progress import ProgressArg
from .carrying import Carrier
from .model import Model, ranked_rows
from .training import train_rows

LEAST_PAIRS = 30
_SHARE = 0.05  # of the pairs, and of the words, that are hidden
_FEWEST, _MOST = 10, 5000  # hidden pairs for a curve


def calibrate(model: Model, threads: int, progress: ProgressArg) -> Doubles:
    """A (slope, intercept) for two trained words, and another for pairs with a carried one."""
    anchors = model.carrier.anchors
    pairs = [np.searchsorted(model.rows, group).astype(np.int32) for group in model.pairs]
    synonyms, hypernyms, _ = pairs
    if not len(model.rows):
        raise ValueError("this model was saved without its pairs: fit it again for probabilities")
    if len(hypernyms) < LEAST_PAIRS:
        raise ValueError(
            f"this model holds {len(hypernyms)} hypernyms and a probability takes {LEAST_PAIRS}: "
            "fit it again with at least so many, or rank by entailment"
        )
    random = np.random.RandomState(model.options.seed % 2**32)
    hidden_words = random.random_sample(len(anchors)) < _SHARE
    seen = {
        name: ~(hidden_words[group[:, 0]] | hidden_words[group[:, 1]])
        for name, group in zip(RELATIONS, pairs, strict=True)
    }
    count = int(np.clip(_SHARE * len(hypernyms), _FEWEST, _MOST))
    seen["hypernyms"][random.permutation(len(hypernyms))[:count]] = False
    kept = [group[seen[name]] for name, group in zip(RELATIONS, pairs, strict=True)]
    space, carried = _train_again(model, kept, threads, progress)

    true = random.permutation(hypernyms[~seen["hypernyms"]])
    is_new = carried[true].any(axis=1)
    true = np.concatenate([true[~is_new][:_MOST], true[is_new][:_MOST]])
    false = _false_pairs(true, hypernyms, random)
    related = np.isin(pack_pairs(false), pack_pairs(np.concatenate([hypernyms, synonyms])))
    false = false[~related & (false[:, 0] != false[:, 1])]
    curves = []
    for kind in (False, True):
        sides = [side[carried[side].any(axis=1) == kind] for side in (true, false)]
        if min(map(len, sides)) < _FEWEST:
            sides = [true, false]
        curves.append(_logistic(*(_scores(space, side, model.options.distance) for side in sides)))
    return np.array(curves)


def probability(model: Model, space: Vectors, specific: Any, general: Any, threads: int) -> Any:
    assert model.curves is not None
    x, y = (_placed(model, space, query, threads) for query in (specific, general))
    scores = queries.entailment(x, y, space.distance)
    carried = ~np.isin(x.rows, model.rows) | ~np.isin(y.rows, model.rows)
    slope, intercept = model.curves[carried.astype(int)].T
    values = (1 + np.tanh((slope * scores + intercept) / 2)) / 2
    return float(values[0]) if x.single and y.single else values


def _placed(model: Model, space: Vectors, query: Any, threads: int) -> queries.Queries:
    """A word that training left where it was is carried first, since its length means nothing."""
    asked = queries.resolve(space.matrix, vocabulary_of(space), query)
    queries.check_directions(asked, vocabulary_of(space))
    unmoved = np.flatnonzero((asked.rows >= 0) & ~np.isin(asked.rows, model.rows))
    if model.options.unseen == "carry" or not len(unmoved):
        return asked
    vectors = asked.vectors.copy()
    model.carrier.carry(asked.vectors, unmoved, vectors, threads, None)
    return queries.Queries(vectors, *directions_and_lengths(vectors), asked.rows, asked.single)


def _train_again(
    model: Model, pairs: list[Indices], threads: int, progress: ProgressArg
) -> tuple[Matrix, Array]:
    """The anchors as these pairs specialise them, and which of them had to be carried."""
    anchors = model.carrier.anchors
    space, lengths = directions_and_lengths(anchors, threads)
    carried = np.ones(len(anchors), bool)
    for group in pairs:
        carried[group.ravel()] = False
    named = np.flatnonzero(~carried)
    options = replace(model.options, threads=threads)
    train_rows(space, anchors, lengths, pairs, named, options, progress)
    ranked = ranked_rows(pairs, named, options)
    carrier = Carrier.fit(anchors[named], space[named], ranked, threads, progress)
    carrier.carry(anchors, np.flatnonzero(carried), space, threads, progress)
    return space, carried


def _false_pairs(true: Indices, hypernyms: Indices, random: np.random.RandomState) -> Indices:
    """For each true pair: its reverse, two words under one parent, and two at random."""
    sizes = np.bincount(hypernyms[:, 1])
    # A word's parent is its hypernym with the fewest words beneath it.
    ordered = hypernyms[np.lexsort((sizes[hypernyms[:, 1]], hypernyms[:, 0]))]
    parents = ordered[np.searchsorted(ordered[:, 0], true[:, 0]), 1]
    children = hypernyms[np.argsort(hypernyms[:, 1], kind="stable"), 0]
    siblings = children[np.cumsum(sizes)[parents] - 1 - random.randint(sizes[parents])]
    others = (siblings, random.permutation(true[:, 1]))
    return np.concatenate([true[:, ::-1], *(np.column_stack([true[:, 0], o]) for o in others)])


def _scores(space: Matrix, pairs: Indices, distance: str) -> Array:
    (x, x_lengths), (y, y_lengths) = (directions_and_lengths(space[side]) for side in pairs.T)
    return above(cosines(x, y), x_lengths, y_lengths, distance)


def _logistic(true: Array, false: Array) -> Doubles:
    """Platt's scaling, with both sides weighed alike. His soft targets keep the slope finite."""
    from scipy.optimize import minimize
    from scipy.special import expit

    counts = [len(true), len(false)]
    scores = np.concatenate([true, false])
    targets = np.repeat([(counts[0] + 1) / (counts[0] + 2), 1 / (counts[1] + 2)], counts)
    weights = np.repeat(1 / np.maximum(counts, 1), counts)

    def cost(curve: Doubles) -> tuple[float, Doubles]:
        logits = curve[0] * scores + curve[1]
        errors = weights * (expit(logits) - targets)
        value = (weights * (np.logaddexp(0, logits) - targets * logits)).sum()
        return value, np.array([(errors * scores).sum(), errors.sum()])

    curve: Doubles = minimize(cost, np.zeros(2), jac=True, method="BFGS").x
    # A falling curve is noise, and would make each trained pair less likely than its reverse.
    return curve if curve[0] > 0 else np.zeros(2)
