"""Features from embeddings: the neighbours' votes, and cosines."""

import numpy as np

from ...numerics.rows import Array, Matrix
from ..dense import gather_cosines
from ..retrieval import N_NEIGHBOURS, Features
from .context import Context, asinh_scale


def group_features(context: Context) -> Features:
    """Return the votes for each candidate, and the cosines to the members of its group."""
    retriever, result, lookup = context.retriever, context.result, context.at_candidate
    candidates, neighbours = context.candidates, result.neighbours
    features = {name: asinh_scale(lookup.sum(votes)) for name, votes in result.group_votes.items()}
    members = neighbours.first(N_NEIGHBOURS).propagate(retriever.groups)
    closest = np.maximum(lookup.max(members), neighbours.cosine_at(N_NEIGHBOURS))
    n_present = lookup.sum(members.with_scores(np.ones(len(members.scores))))
    to_centroid = retriever.centroid_cosines(result.embeddings, candidates)
    return features | {
        **context.with_gap("cosines.closest", closest),
        **context.with_gap("centroids.cosine", to_centroid),
        "weights.plain": lookup.sum(result.group_votes["weights.entries"]),
        "votes.present": np.log1p(n_present),
        "votes.share_present": n_present / np.maximum(retriever.sizes[candidates], 1),
        "centroids.cohesion": retriever.cohesion[candidates],
        "centroids.above": retriever.centroid_cosines(result.embeddings, context.parents),
        "cosines.first": neighbours.cosine_at(0),
        "cosines.fifth": neighbours.cosine_at(4),
        "cosines.last": neighbours.cosine_at(N_NEIGHBOURS),
        "cosines.defined": context.corpus.labels.definition_rows[candidates] > 0,
    }


def relative_votes(context: Context, name: str) -> Features:
    """Return the group votes called `name` for each candidate's children and for its parent."""
    votes = context.result.group_votes[name]
    for_children = context.at_candidate.sum(votes.propagate(context.corpus.parents))
    return {
        f"{name}_below": asinh_scale(for_children),
        f"{name}_above": asinh_scale(context.at_parent.sum(votes)),
    }


def raw_cosines(context: Context, side: str, vectors: Matrix) -> Features:
    """Return the unwhitened cosines from `vectors` to each candidate's label and definition."""
    labels, mean = context.corpus.labels, context.retriever.whitening.mean
    # Some encoders put all texts close together, so the typical cosine is mapped to zero.
    typical = float(mean @ mean)
    features: Features = {}
    for other, rows in (("name", labels.name_rows), ("gloss", labels.definition_rows)):
        found: Array = gather_cosines(vectors, labels.vectors, rows[context.candidates])
        found = np.clip((found - typical) / (1 - typical), -1, 1) * (found != 0)
        features |= context.with_gap(f"plain.{side}_{other}", found)
    return features
