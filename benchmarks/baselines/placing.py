"""What a user would write to place, match and audit: cosines, in plain NumPy."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize

import lear_fast as lf

Encode = Callable[[list[str]], np.ndarray]


def vectors(concepts: Iterable[lf.Concept], encode: Encode) -> np.ndarray:
    """unit(0.35 x label + definition), or the label's alone."""
    texts = [(c.label, c.definition or c.label) for c in concepts]
    labels, definitions = (normalize(encode(list(side))) for side in zip(*texts, strict=True))
    return normalize(0.35 * labels + definitions)


def parents(tree: lf.Taxonomy, terms: list[lf.Concept], encode: Encode) -> dict[str, list[str]]:
    """Each method's first answers."""
    ids, rows = np.array(list(tree)), {id: row for row, id in enumerate(tree)}
    edges = np.array([(rows[c.id], rows[p]) for c in tree.values() for p in c.parents]).T
    up = csr_matrix((np.ones(edges.shape[1], np.float32), edges), (len(ids), len(ids)))
    points, queries = vectors(tree.values(), encode), vectors(terms, encode)
    cosines = queries @ points.T
    votes = np.exp(cosines / 0.05)
    sums = normalize(up.T @ points)
    centres = normalize(sums + 0.5 * points) * sums.any(axis=1, keepdims=True)
    scores = {
        "cosine": cosines,
        "vote": votes @ up + 0.5 * votes,
        "centroid": queries @ centres.T,
    }
    return {name: ids[score.argmax(axis=1)].tolist() for name, score in scores.items()}


def nearest_name(tree: lf.Taxonomy, texts: list[str], encode: Encode) -> list[str]:
    named = [(name, c.id) for c in tree.values() for name in (c.label, *c.synonyms)]
    cosines = encode(texts) @ normalize(encode([name for name, _ in named])).T
    return [named[row][1] for row in cosines.argmax(axis=1)]


def farthest_edges(tree: lf.Taxonomy, encode: Encode) -> list[tuple[str, str]]:
    """The leaves' edges, by rising cosine to the parent."""
    points = dict(zip(tree, vectors(tree.values(), encode), strict=True))
    edges = [(c.id, p) for c in tree.values() if not tree.children(c) for p in c.parents]
    return sorted(edges, key=lambda edge: points[edge[0]] @ points[edge[1]])
