"""Training data for each stage of `place`, from the folds of holdout.py."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...numerics.rows import Array
from ..corpus import Corpus, Entries
from ..features import PASSED_ON
from ..features.joint import FirstStage, JointBatch, joint_features
from ..features.place import ParentFeaturizer
from ..ranker import Ranker, RankingDataset
from ..sparse import SparseScores
from ..training import build_dataset
from .holdout import Holdout, held_out_queries
from .joint import PRIOR, PRIOR_TERMS, parent_kinds

_SINGLE_LEAVES = 200  # that the second stage learns from, besides the groups
_EPOCHS = 4
_LEARNING_RATE = 0.003
_ANCHOR = 20


class Episode(NamedTuple):
    """One fold's queries, with the first stage's candidates and features."""

    corpus: Corpus
    fold: Holdout
    n_children: Array  # of each concept, without the hidden ones; -1 if it is hidden itself
    queries: Entries
    answers: SparseScores
    candidates: Array
    dataset: RankingDataset
    passed_on: list[int]  # the columns of PASSED_ON among the features


class Call(NamedTuple):
    """Queries that are placed together, with the second stage's candidates and features."""

    corpus: Corpus
    n_children: Array
    joint: JointBatch
    correct: Array


def make_featurizer(corpus: Corpus, task: str, hidden: Array) -> ParentFeaturizer:
    return ParentFeaturizer(corpus, hidden, defined=task == "place_defined")


def run_episode(corpus: Corpus, task: str, fold: Holdout, feature_names: Sequence[str]) -> Episode:
    """Query an index that lacks the fold's hidden concepts."""
    featurizer = make_featurizer(corpus, task, fold.hidden)
    queries, answers = held_out_queries(corpus, task, fold)
    dataset, candidates = build_dataset(featurizer, queries, answers, feature_names)
    n_children = np.where(featurizer.visible, featurizer.n_children, -1)
    passed_on = [feature_names.index(name) for name in PASSED_ON]
    return Episode(corpus, fold, n_children, queries, answers, candidates, dataset, passed_on)


def make_call(episode: Episode, logits: Array, rows: Array) -> Call:
    """Place some `rows` of an episode together, given the first stage's `logits` for all rows."""
    corpus, asked = episode.corpus, episode.fold.asked[rows]
    features = episode.dataset.features[rows][..., episode.passed_on]
    first = FirstStage(episode.candidates[rows], logits[rows], features)
    queries, is_new = episode.queries.take(rows), np.ones(len(rows), bool)
    joint = joint_features(corpus, episode.n_children, queries, first, is_new)
    # A query whose parent is another query belongs there, and not under a more distant ancestor.
    as_candidate = np.arange(corpus.size)
    as_candidate[asked] = corpus.size + np.arange(len(rows))
    parents = SparseScores.from_csr(corpus.parents[asked]).relabelled(as_candidate)
    return Call(corpus, episode.n_children, joint, parents.contains(joint.batch.candidates))


def second_stage_data(call: Call, feature_names: Sequence[str]) -> tuple[RankingDataset, Array]:
    """Return a dataset, and the offsets to add to its logits during training."""
    batch = call.joint.batch
    dataset = RankingDataset(batch.matrix(feature_names), batch.candidates >= 0, call.correct)
    kinds = parent_kinds(batch.candidates, call.n_children)
    return dataset, call.joint.logits + log_share_ratios(call.correct, kinds, PRIOR)


def log_share_ratios(correct: Array, kinds: Array, prior: Array) -> Array:
    """Return log(share / prior) of each candidate's kind, among the other queries' answers.

    With these offsets, a ranker has no reason to guess a batch's shares of the kinds of parent,
    and its probabilities assume the `prior` shares.
    """
    weights = correct / np.maximum(correct.sum(axis=1, keepdims=True), 1)
    own = np.column_stack([(weights * (kinds == kind)).sum(axis=1) for kind in range(len(prior))])
    counts = own.sum(axis=0) - own + PRIOR_TERMS * prior
    ratios = counts / counts.sum(axis=1, keepdims=True) / prior
    return np.take_along_axis(np.log(ratios), kinds, axis=1)


def fine_tune_second_stage(
    preset: Ranker, episodes: Sequence[tuple[Episode, Array]], rng: np.random.Generator
) -> Ranker:
    """Fine-tune on episodes, each with logits from a first stage that did not learn from it."""
    parts, room = [], _SINGLE_LEAVES
    for episode, logits in episodes:
        rows = np.arange(len(logits))
        if episode.fold.single_leaves:
            rows = np.sort(rng.permutation(rows)[:room])
            room -= len(rows)
        if len(rows):
            parts.append(second_stage_data(make_call(episode, logits, rows), preset.feature_names))
    offsets = np.vstack([offsets for _, offsets in parts])
    dataset = RankingDataset.concatenate([dataset for dataset, _ in parts])
    order = np.hstack([rng.permutation(len(offsets)) for _ in range(_EPOCHS)])
    return preset.fine_tune(dataset, order, _LEARNING_RATE, _ANCHOR / len(offsets), 0, offsets)
