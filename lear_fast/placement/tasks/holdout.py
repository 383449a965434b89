"""Training questions for `place`, made by holding out parts of the taxonomy.

Holding out single leaves teaches where a sibling of existing concepts goes. Real taxonomies also
grow in depth, so whole families and subtrees are held out too.
"""

from typing import NamedTuple

import numpy as np

from ...numerics.rows import Array
from ..corpus import Corpus, Entries
from ..sparse import SparseScores
from ..training import MAX_QUERIES, folds_from_pool

_GROUP_KINDS = {"family": 0.55, "subtree": 0.25, "siblings": 0.2}  # and how often each is drawn
_GROUP_QUERIES = 0.4  # at most, as a share of the limit on single leaves
_HIDDEN_SHARE = 1 / 6  # of the concepts, in one fold of groups
_MAX_GROUP_SIZE = 60
_MAX_SIBLINGS = 4  # that are asked about, under one parent


class Holdout(NamedTuple):
    """One fold. `hidden` includes all its members' descendants, and `asked` is part of it."""

    hidden: Array
    asked: Array
    single_leaves: bool


def sample_holdout(
    corpus: Corpus, task: str, rng: np.random.Generator, max_queries: int = MAX_QUERIES
) -> list[Holdout]:
    """Return folds of single leaves, followed by folds of groups."""
    labels = corpus.labels
    usable = labels.has_definition() if task == "place_defined" else labels.has_name()
    leaves = folds_from_pool(
        rng.permutation(corpus.leaves()), usable, corpus.first_parents, max_queries
    )
    folds = [Holdout(rows, rows, True) for rows in leaves]
    budget = int(_GROUP_QUERIES * max_queries)
    for _ in range((len(leaves) + 1) // 2):
        fold = sample_groups(corpus, usable, budget, rng)
        if len(fold.asked):
            folds.append(fold)
            budget -= len(fold.asked)
    return folds


def sample_groups(
    corpus: Corpus,
    usable: Array,
    max_queries: int,
    rng: np.random.Generator,
    max_siblings: int = _MAX_SIBLINGS,
) -> Holdout:
    """Hold out groups of related concepts. Only those in the mask `usable` are asked about.

    A family is all the children of a concept, which becomes a leaf. A subtree is a concept and its
    descendants, some of which then belong under another query. Siblings are part of a family.
    """
    hidden, asked = np.zeros(corpus.size, bool), list[int]()
    kept = np.zeros(corpus.size, bool)  # the parents of the groups so far
    room = max(int(_HIDDEN_SHARE * corpus.size), min(corpus.size // 3, 8))
    parents = rng.permutation(np.unique(corpus.edges[:, 1]))
    kinds = rng.choice(list(_GROUP_KINDS), len(parents), p=list(_GROUP_KINDS.values()))
    for parent, kind in zip(parents.tolist(), kinds, strict=True):
        if len(asked) >= max_queries or not room:
            break
        tops = rng.permutation(_children(corpus, parent)).tolist()
        if kind == "siblings":
            tops = tops[: min(rng.integers(1, max_siblings + 1), len(tops) - 1)]
        elif kind == "subtree":
            parent, tops = corpus.first_parents[parent], [parent]
        group = _descendants(corpus, tops, min(room, _MAX_GROUP_SIZE))
        if parent < 0 or parent in group or hidden[parent] or (hidden[group] | kept[group]).any():
            continue
        hidden[group] = kept[parent] = True
        room -= len(group)
        queries = tops[:max_siblings] if group else []
        for row in queries:
            if len(queries) < 2.5 * max_siblings:
                children = rng.permutation(_children(corpus, row))[:max_siblings].tolist()
                queries += [child for child in children if child not in queries]
        asked += [row for row in queries if usable[row]]
    return Holdout(np.flatnonzero(hidden), np.array(sorted(asked), int), False)


def held_out_queries(corpus: Corpus, task: str, fold: Holdout) -> tuple[Entries, SparseScores]:
    """Return the fold's queries, and for each its nearest ancestors that are not hidden."""
    queries = corpus.labels.take(fold.asked)
    ancestors, answers = SparseScores.from_csr(corpus.parents[fold.asked]), []
    for _ in range(_MAX_GROUP_SIZE):  # the bound ends the walk around a cycle
        is_hidden = np.isin(ancestors.targets, fold.hidden)
        answers.append(ancestors.select(~is_hidden))
        if not is_hidden.any():
            break
        ancestors = ancestors.select(is_hidden).propagate(corpus.parents).sum_duplicates()
    nearest = SparseScores.concatenate(*answers)
    return queries.without_definitions() if task == "place" else queries, nearest


def _children(corpus: Corpus, row: int) -> Array:
    graph = corpus.children
    found: Array = graph.indices[graph.indptr[row] : graph.indptr[row + 1]]
    return found


def _descendants(corpus: Corpus, tops: list[int], limit: int) -> list[int]:
    """Return `tops` and their descendants, or nothing if there are more than `limit`."""
    found = list(tops)
    for row in found:
        if len(found) > limit or len(children := _children(corpus, row)) > limit:
            return []
        found += [child for child in children.tolist() if child not in found]
    return found
