"""Simple cosine methods, whose accuracy the report shows beside the ranker's."""

import numpy as np

from ..numerics.rows import Array
from .corpus import Corpus, Entries
from .dense import Neighbours, nonzero_rows, normalise
from .sparse import SparseScores

_DEFINITION_WEIGHT = 1 / 0.35
_N_NEIGHBOURS = 100


def parent_baselines(corpus: Corpus, hidden: Array, queries: Entries) -> dict[str, Array]:
    """Return each method's predicted parents, as a column of concepts."""
    points = corpus.labels.embed(_DEFINITION_WEIGHT)
    points[hidden] = 0
    vectors = queries.embed(_DEFINITION_WEIGHT)
    neighbours = Neighbours.find(vectors, points, _N_NEIGHBOURS, nonzero_rows(points))
    votes = neighbours.softmax(0.05)
    parents = np.unique(corpus.edges[:, 1])
    centroids = normalise(corpus.children[parents] @ points) + 0.5 * points[parents]
    nearest = Neighbours.find(vectors, centroids, 1, nonzero_rows(centroids))
    answers = {
        "cosine": neighbours.first(1),
        "vote": SparseScores.concatenate(votes.propagate(corpus.parents), votes.scaled(0.5)),
        "centroid": nearest.first(1).relabelled(parents),
    }
    return {name: scores.top_targets(len(queries), 1) for name, scores in answers.items()}


def match_baselines(corpus: Corpus, hidden: Array, queries: Entries) -> dict[str, Array]:
    """Return the concept of each query's nearest name, as a column."""
    points = corpus.entries.embed()
    points[hidden] = 0
    nearest = Neighbours.find(queries.embed(), points, 1, nonzero_rows(points)).first(1)
    return {"nearest name": nearest.relabelled(corpus.owners).top_targets(len(queries), 1)}


def hits(predictions: dict[str, Array], answers: SparseScores) -> dict[str, Array]:
    """Return whether each method's prediction is among each query's answers."""
    return {name: answers.contains(column)[:, 0] for name, column in predictions.items()}
