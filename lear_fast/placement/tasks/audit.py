"""The `audit` task: hold out each leaf, and compare its parent with those that `place` prefers."""

from itertools import count

import numpy as np

from ...lexicon.taxonomy import hierarchy_of
from ...numerics.calibration import candidate_probabilities
from ...numerics.rows import Array
from ...support.messages import preview, warn
from ...support.progress import stage
from ...support.threads import batch_slices, serial_blas
from ..answers import Doubt
from ..model import Model, Runtime
from ..predict import score, top_suggestions
from ..retrieval import BATCH_SIZE
from ..training import N_FOLDS, map_folds, stratified_folds
from .episodes import make_featurizer
from .holdout import Holdout, held_out_queries
from .place import with_leaf_share

_LEAF_SHARE = 0.03  # of leaves that are an only child, so that hiding one makes its parent a leaf


def audit(model: Model, k: int, within: Array | None, runtime: Runtime) -> list[Doubt]:
    """Return a Doubt for each edge of a leaf, most doubtful first."""
    corpus, leaves = model.corpus, model.corpus.leaves()
    if within is not None:
        leaves = leaves[within[leaves]]
    named, defined = corpus.labels.has_name()[leaves], corpus.labels.has_definition()[leaves]
    if skipped := [corpus.labels.names[leaf] for leaf in leaves[~named & ~defined]]:
        warn(f"leaves with no known word go unchecked ({len(skipped):,}): {preview(skipped)}")
    pools = {"place": leaves[named & ~defined], "place_defined": leaves[defined]}
    folds = [
        (task, hidden)
        for task, pool in pools.items()
        for hidden in stratified_folds(pool, corpus.first_parents, N_FOLDS)
    ]
    done = count(1)
    with serial_blas(), stage(runtime.progress, "auditing", len(folds)) as advance:
        parts = map_folds(
            lambda fold: _audit_fold(model, *fold, k),
            folds,
            corpus,
            runtime.threads,
            lambda: advance(next(done)),
        )
    doubts = (doubt for part in parts for doubt in part)
    return sorted(doubts, key=lambda doubt: (doubt.probability, corpus.id_rows[doubt.id]))


def _audit_fold(model: Model, task: str, hidden: Array, k: int) -> list[Doubt]:
    corpus, ids, doubts = model.corpus, hierarchy_of(model.corpus.taxonomy).ids, []
    featurizer = make_featurizer(corpus, task, hidden)
    ranker, _, extras = model.tasks[task]
    if "leaf_share" in extras:
        ranker = with_leaf_share(ranker, extras["leaf_share"], _LEAF_SHARE)
    for span in batch_slices(len(hidden), BATCH_SIZE):
        leaves = hidden[span]
        queries, edges = held_out_queries(corpus, task, Holdout(leaves, leaves, True))
        batch = featurizer.transform(queries, None, edges)
        predicted = candidate_probabilities(score(ranker, batch))
        others = np.where(edges.contains(batch.candidates), 0, predicted)
        alternatives = top_suggestions(corpus, batch, others, k, [[]] * len(leaves))
        for row, parent in zip(edges.queries.tolist(), edges.targets.tolist(), strict=True):
            own = float(predicted[row, batch.candidates[row] == parent].sum())
            better = tuple(found for found in alternatives[row] if found.probability > own)
            ratio = own / better[0].probability if better else 1.0
            doubts.append(Doubt(ids[leaves[row]], ids[parent], ratio, better))
    return doubts
