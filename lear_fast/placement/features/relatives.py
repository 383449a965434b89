"""Features from how a source concept's parents, children and siblings are aligned."""

from typing import NamedTuple

import numpy as np

from ...numerics.rows import Array
from ..corpus import Corpus
from ..pairwise import row_shares, row_sums, scale_rows, sparse_dots, top_per_row, values_at
from ..retrieval import Features
from ..sparse import Sparse

_DEPTH = 6  # the levels of ancestors that count
_DECAY = 0.7  # of an ancestor's weight with each level
_MAX_ROW = 12  # values kept in each row, so that no matrix grows faster than the taxonomies


class Links(NamedTuple):
    """An estimate of an alignment, as two (sources, targets) matrices of probabilities."""

    best: Sparse  # that the target is the source's best counterpart, in any relation
    exact: Sparse  # that it is an exact match


class Lineage:
    """The parents and weighted ancestors of each concept of one taxonomy."""

    def __init__(self, corpus: Corpus) -> None:
        self.parents = level = self.ancestors = top_per_row(corpus.parents, _MAX_ROW)
        for steps in range(1, _DEPTH):
            level = top_per_row(level @ self.parents, _MAX_ROW)
            level.data[:] = _DECAY**steps
            self.ancestors = self.ancestors.maximum(level)
        self.ancestors = top_per_row(self.ancestors, _MAX_ROW)
        self.children = self.parents.T.tocsr()
        self.n_parents, self.n_children = self.parents.getnnz(axis=1), self.children.getnnz(axis=1)


class Relatives:
    """What `links` says about each source's relatives. A source's own links are left out.

    `renamed` is the share of the exact links whose labels differ.
    """

    def __init__(self, source: Lineage, target: Lineage, links: Links, renamed: float) -> None:
        self._source, self._target, self.links = source, target, links
        best, exact = links
        up, matched = row_shares(source.parents), np.minimum(row_sums(exact), 1)
        self.of_parents = _pruned(source.parents @ best)
        self._of_ancestors = _pruned(source.ancestors @ exact)
        # The exact matches of the nearest ancestors that have any.
        self.inherited = _pruned(up @ exact)
        for _ in range(_DEPTH - 1):
            self.inherited = _pruned(up @ (exact + scale_rows(self.inherited, 1 - matched)))
        self._lifted = exact @ target.parents
        self._family = _pruned(source.children @ self._lifted)
        self._n_matched_children = source.children @ matched
        self.above_children = scale_rows(self._family, 1 / (self._n_matched_children + 0.5))
        descendants = source.ancestors.T.tocsr()
        of_descendants = descendants @ exact
        self._tables = {
            "parents.best": self.of_parents,
            "parents.exact": _pruned(source.parents @ exact),
            "ancestors.exact": self._of_ancestors,
            "ancestors.nearest": self.inherited,
            "ancestors.too_general": _pruned(self.inherited @ target.ancestors),
            "children.best": _pruned(row_shares(source.children) @ best),
            "children.exact": _pruned(source.children @ exact),
            "children.under": self.above_children,
            "descendants.exact": of_descendants,
            "descendants.under": scale_rows(
                _pruned(of_descendants @ target.ancestors), 1 / (descendants @ matched + 0.5)
            ),
        }
        self._up = up
        self._taken, self._chosen = row_sums(exact.T), row_sums(best.T)
        self._n_matched_siblings = np.maximum(up @ self._n_matched_children - matched, 0)
        self._n_taken_children = target.children @ np.minimum(self._taken, 1)
        self._n_taken_siblings = row_shares(target.parents) @ self._n_taken_children
        self._n_target_siblings = row_shares(target.parents) @ target.n_children
        kept_edges = (source.parents @ exact).multiply(self._lifted).sum()
        self._overall = {
            "overall.renamed": np.array(renamed**0.5),
            "overall.sources_matched": np.array(matched.mean()),
            "overall.targets_matched": np.array(np.minimum(self._taken, 1).mean()),
            "overall.edges_kept": np.array(min((kept_edges + 1) / (matched.sum() + 2), 1)),
        }

    def compare(self, sources: Array, targets: Array) -> Features:
        """Return the features of each pair of concepts."""
        source, target = self._source, self._target
        features = {
            name: values_at(table, sources, targets) for name, table in self._tables.items()
        }
        for name, table, above in (
            ("parents.above", self.of_parents, target.parents),
            ("parents.far_above", self.of_parents, target.ancestors),
            ("ancestors.nearest_above", self.inherited, target.parents),
            ("ancestors.nearest_far_above", self.inherited, target.ancestors),
            ("ancestors.shared", self._of_ancestors, target.ancestors),
            ("children.beside", self.above_children, target.parents),
        ):
            features[name] = sparse_dots(table, above, sources, targets)
        used, rows = np.unique(sources, return_inverse=True)
        n_siblings = self._n_matched_siblings[sources]
        siblings = (self._up[used] @ self._family - self._lifted[used]).maximum(0)
        features["siblings.under"] = values_at(siblings, rows, targets) / (n_siblings + 0.5)
        beside = sparse_dots(siblings, target.parents, rows, targets)
        features["siblings.beside"] = beside / (n_siblings + 0.5)
        features = {name: np.minimum(values, 2) for name, values in features.items()}
        own = values_at(self.links.exact, sources, targets)
        chosen = self._chosen[targets] - values_at(self.links.best, sources, targets)
        taken_siblings = self._n_taken_siblings[targets] - np.minimum(self._taken[targets], 1)
        return features | {
            **self._overall,
            "ancestors.matched": row_sums(self.inherited[used])[rows],
            "children.matched": np.log1p(np.minimum(self._n_matched_children[sources], 30)),
            "siblings.matched": np.log1p(np.minimum(n_siblings, 30)),
            "rivals.exact": np.clip(self._taken[targets] - own, 0, 1),
            "rivals.best": np.log1p(np.clip(chosen, 0, 30)),
            "rivals.children": self._n_taken_children[targets] / (target.n_children[targets] + 0.5),
            "rivals.siblings": np.maximum(taken_siblings, 0)
            / np.maximum(self._n_target_siblings[targets], 1),
            "shape.source_root": source.n_parents[sources] == 0,
            "shape.target_root": target.n_parents[targets] == 0,
            "shape.source_children": np.log1p(np.minimum(source.n_children[sources], 30)),
            "shape.target_children": np.log1p(np.minimum(target.n_children[targets], 30)),
        }


def _pruned(matrix: Sparse) -> Sparse:
    return top_per_row(matrix, _MAX_ROW)
