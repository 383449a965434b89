"""Ranking metrics."""

import numpy as np

from ..numerics.rows import Array


def average_precision(positives: Array, negatives: Array) -> float:
    """Return the mean precision at the positives' scores. Tied scores share one threshold."""
    hits, misses = (
        len(side) - np.searchsorted(np.sort(side), positives) for side in (positives, negatives)
    )
    return float(np.mean(hits / (hits + misses)))
