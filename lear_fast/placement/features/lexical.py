"""Features from words and letters: TF-IDF scores, and mentions of concepts' names."""

import numpy as np

from ..retrieval import Features
from ..sparse import SparseScores
from .context import Context

_N_MATCHES = 24  # entries, for each analyzer


def group_features(context: Context) -> Features:
    """Return the TF-IDF scores of each candidate's group, and of its best member."""
    result, lookup = context.result, context.at_candidate
    features = {name: np.sqrt(lookup.sum(scores)) for name, scores in result.group_tfidf.items()}
    for kind, scores in result.entry_tfidf.items():
        best = lookup.max(scores.top_k(_N_MATCHES).propagate(context.retriever.groups))
        features |= context.with_gap(f"{kind}.closest", best)
    return features


def own_features(context: Context, name: str, scores: SparseScores) -> Features:
    """Return the TF-IDF scores of each candidate itself, and of its parent."""
    features = context.with_gap(name, context.at_candidate.sum(scores))
    return features | {f"{name}_above": context.at_parent.sum(scores)}


def mention_features(context: Context, name: str, mentions: dict[str, SparseScores]) -> Features:
    """Return how each candidate is mentioned, and how its parent and its children are."""
    lookup, parents = context.at_candidate, context.corpus.parents
    features = {f"{name}.{aspect}": lookup.max(scores) for aspect, scores in mentions.items()}
    for aspect in ("first", "cover"):
        features[f"{name}.{aspect}_above"] = context.at_parent.max(mentions[aspect])
        features[f"{name}.{aspect}_below"] = lookup.max(mentions[aspect].propagate(parents))
    return features
