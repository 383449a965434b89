"""Features from the shape of the taxonomy."""

import numpy as np

from ...numerics.rows import Array
from ..retrieval import Features
from ..sparse import SparseScores
from .context import Context


def size_features(context: Context, n_concepts: int) -> Features:
    """Return the sizes of each candidate's group, of the query and of the taxonomy."""
    return {
        "shape.members": np.log1p(np.minimum(context.retriever.sizes[context.candidates], 500)),
        "shape.words": np.log1p(context.queries.token_counts[:, None]),
        "shape.size": np.log(np.clip(n_concepts, 10, 20_000)),
    }


def level_features(context: Context, neighbours: SparseScores, leaf_shares: Array) -> Features:
    """Return each candidate's level, also relative to that of the query's `neighbours`.

    `leaf_shares` gives the share of each concept's children that are leaves.
    """
    candidates, depths = context.candidates, context.corpus.depths
    weighted = neighbours.scores * depths[neighbours.targets]
    expected_depth = np.bincount(neighbours.queries, weighted, len(candidates))
    offset = np.clip(depths[candidates] + 1 - expected_depth[:, None], -4, 4)
    sizes = context.retriever.sizes
    return {
        "shape.leaf": sizes[candidates] == 0,
        "shape.root": context.parents < 0,
        "shape.depth": np.log1p(np.minimum(depths[candidates], 15)),
        "shape.lower": offset,
        "shape.off_level": np.abs(offset),
        "shape.twigs": leaf_shares[candidates],
        "shape.branching": np.array(np.count_nonzero(sizes) / len(context.retriever.points)),
        "shape.own_words": np.log1p(context.corpus.labels.token_counts[candidates]),
    }
