"""Features for the last stage of placing jointly, from where the second stage put each term.

New terms tend to come in families, so a parent that similar terms chose is more probable.
"""

import numpy as np
from scipy.sparse import csr_matrix

from ...numerics.rows import Array
from ..corpus import Corpus
from ..retrieval import Features
from ..sparse import Sparse, SparseScores
from .context import asinh_scale
from .joint import JointBatch

_MIN_PROBABILITY = 0.005  # smaller ones are dropped, to keep the matrices sparse
_STEADYING_TERMS = 10


def family_features(corpus: Corpus, joint: JointBatch, probabilities: Array) -> Features:
    """Return the features of `joint`, and those that follow from its candidates' probabilities."""
    table, n_queries = joint.batch.candidates, len(probabilities)
    kept = np.where(probabilities >= _MIN_PROBABILITY, probabilities, 0)
    rows, own = np.nonzero(kept)[0], corpus.size + np.arange(n_queries)[:, None]
    chosen = _matrix(kept[kept > 0], rows, table[kept > 0], (n_queries, own[-1, 0] + 1))
    sizes = chosen.sum(axis=0).A1
    logs = np.log(np.maximum(probabilities, 1e-5))
    features = {
        "family.log": logs,
        "family.log_gap": logs.max(axis=1, keepdims=True) - logs,
        "family.size": np.log1p(np.clip(sizes[table] - kept, 0, 10) * 3),
        "family.own_size": np.log1p(np.minimum(sizes[own], 10) * 3),
    }
    # The batch as a whole. The constant stands for ordinary terms, which steady a small batch.
    is_leaf, total = joint.batch.features["joint.is_leaf"], n_queries + _STEADYING_TERMS
    features["family.batch_leaf"] = np.array(kept[is_leaf].sum() / total)
    features["family.batch_new"] = np.array(sizes[corpus.size :].sum() / total)
    features["family.batch_size"] = np.array((kept * features["family.size"]).sum() / total)
    support = _at(chosen, joint.neighbours[:, :, None], table[:, None, :])
    for name, kernel in joint.kernels.items():
        weighted = support * kernel[:, :, None]
        total = weighted.sum(axis=1)
        features[f"family.{name}"] = asinh_scale(np.minimum(total, 3))
        features[f"family.{name}_best"] = np.sqrt(weighted.max(axis=1))
        features[f"family.{name}_share"] = total / (kernel.sum(axis=1, keepdims=True) + 0.05)

    near = SparseScores.from_table(np.maximum(joint.neighbours, 0), joint.kernels["broad"] ** 2)
    votes = _matrix(near.scores, near.queries, near.targets, (n_queries, n_queries))
    votes = votes @ chosen[:, : corpus.size]
    queries, concepts = own - corpus.size, np.where(table < corpus.size, table, -1)
    parents, for_children = corpus.first_parents[concepts], votes @ corpus.parents
    beside = _at(for_children, queries, parents) - _at(votes, queries, concepts) * (parents >= 0)
    among = chosen[:, corpus.size :]  # the probability that one query is under another
    terms = np.maximum(table - corpus.size, -1)
    related = {
        "family.above": _at(votes, queries, parents),
        "family.below": _at(for_children, queries, concepts),
        "family.beside": beside,
        "family.reverse": _at(among, terms, queries),
        "family.shared": (_at(chosen, terms[:, :, None], table[:, None]) * kept[:, None]).sum(2),
        "family.through_parent": _at(among @ chosen, queries, table),
        "family.through_children": _at(among.T.tocsr() @ chosen, queries, table),
    }
    features |= {name: asinh_scale(np.clip(values, 0, 3)) for name, values in related.items()}
    return joint.batch.features | features


def _matrix(values: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    return csr_matrix((values.astype(np.float32), (rows, columns)), shape)


def _at(matrix: Sparse, rows: Array, columns: Array) -> Array:
    """Return `matrix[rows, columns]`, broadcast, with zero where either index is -1."""
    rows, columns = np.broadcast_arrays(rows, columns)
    valid, found = (rows >= 0) & (columns >= 0), np.zeros(rows.shape, np.float32)
    if valid.any():
        matrix.sum_duplicates()  # which sorts the rows, so that SciPy can search them
        found[valid] = matrix[rows[valid], columns[valid]].A1
    return found
