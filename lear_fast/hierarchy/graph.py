"""A taxonomy or constraints, as the sparse matrices that training reads."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ..lexicon.constraints import RELATIONS, Constraints, as_constraints, pairs_of, terms_of
from ..lexicon.taxonomy import Taxonomy, hierarchy_of
from ..numerics.graphs import in_cycles, pack_pairs, transitive_closure, unpack_pairs
from ..numerics.rows import Array, Indices, distinct
from ..support.messages import preview, quoted, warn
from .catalogue import Catalogue

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Sparse: TypeAlias = "csr_matrix"

# A larger group of synonyms is a chain through ambiguous words, and not one concept.
_MAX_MERGED = 4
_MAX_SHARE_IN_CYCLES = 0.05


@dataclass(frozen=True, eq=False)
class Graph:
    """Boolean matrices with a row for each concept."""

    names: Sparse  # (concepts, texts); a row lists its label first
    ancestors: Sparse  # (concepts, concepts), as are the next two
    synonyms: Sparse
    antonyms: Sparse

    def __len__(self) -> int:
        return int(self.names.shape[0])

    def descendant_counts(self) -> Array:
        return np.bincount(self.ancestors.indices, minlength=len(self))

    def labels(self, concepts: Array) -> Array:
        """Return the first text of each concept. Each must have one."""
        texts: Array = self.names.indices[self.names.indptr[concepts]]
        return texts

    def subgraph(self, concepts: Array) -> "Graph":
        """Keep only these concepts. The descendants of the others keep their further ancestors."""
        relations = (self.ancestors, self.synonyms, self.antonyms)
        return Graph(self.names[concepts], *(part[concepts][:, concepts] for part in relations))

    def with_texts(self, readable: Array) -> "Graph":
        """Keep only the texts for which `readable` is true. It may cover further texts."""
        pairs = as_pairs(self.names)
        return replace(self, names=sparse(pairs[readable[pairs[:, 1]]], (len(self), len(readable))))


class Source(NamedTuple):
    """What `read` finds: the texts to encode, how they are related, and how to look them up."""

    texts: list[str]
    graph: Graph
    catalogue: Catalogue


def read(tree: Any) -> Source:
    """Read a Taxonomy, or anything that can be taken as constraints."""
    if isinstance(tree, Taxonomy):
        return _from_taxonomy(tree)
    if not isinstance(tree, Constraints | dict):
        raise ValueError(
            f"{quoted(tree)} is no Taxonomy or Constraints: give Taxonomy.load(path), or "
            "Constraints(hypernyms=...)"
        )
    return _from_constraints(as_constraints(tree))


def sparse(pairs: Array, shape: tuple[int, int]) -> Sparse:
    """Return a matrix that is true at `pairs`. Each row keeps the order of its entries."""
    from scipy.sparse import csr_matrix

    starts = np.append(0, np.cumsum(np.bincount(pairs[:, 0], minlength=shape[0])))
    columns = pairs[np.argsort(pairs[:, 0], kind="stable"), 1]
    return csr_matrix((np.ones(len(pairs), bool), columns, starts), shape)


def as_pairs(matrix: Sparse) -> Indices:
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), row_sizes(matrix))
    return np.column_stack([rows, matrix.indices])


def row_sizes(matrix: Sparse) -> Array:
    sizes: Array = np.diff(matrix.indptr)
    return sizes


def _from_taxonomy(taxonomy: Taxonomy) -> Source:
    tree = hierarchy_of(taxonomy)
    count = len(tree.ids)
    rows = np.arange(count, dtype=np.int32)
    names = [*tree.labels, *tree.synonyms.texts]
    bearers = np.append(rows, tree.synonyms.rows).astype(np.int32)
    defined = [row for row, definition in enumerate(tree.definitions) if definition.strip()]

    numbers: dict[str, int] = {}
    every = names + [tree.definitions[row] for row in defined]
    columns = [numbers.setdefault(text, len(numbers)) for text in every]
    pairs = np.column_stack([np.append(bearers, defined), columns]).astype(np.int32)
    ancestors = _relation(transitive_closure(tree.edges, count), count)
    nothing = _relation(tree.edges[:0], count)
    graph = Graph(sparse(pairs, (count, len(numbers))), ancestors, nothing, nothing)
    catalogue = Catalogue(list(tree.ids), names, bearers, rows, as_pairs(ancestors))
    return Source(list(numbers), graph, catalogue)


def _from_constraints(constraints: Constraints) -> Source:
    terms = terms_of(constraints)
    if numbers := [term for term in terms if not isinstance(term, str)]:
        raise ValueError(
            f"the constraints have numbers as terms ({preview(numbers)}): an encoder needs texts"
        )
    pairs: dict[str, Array] = {name: pairs_of(constraints, name) for name in RELATIONS}
    pairs["hypernyms"] = _closed_hypernyms(constraints)
    used = distinct(np.concatenate([found.ravel() for found in pairs.values()]))
    pairs = {name: np.searchsorted(used, found) for name, found in pairs.items()}
    texts = [str(terms[term]) for term in used.tolist()]

    in_hierarchy = np.bincount(pairs["hypernyms"].ravel(), minlength=len(texts)) > 0
    concepts = _merge_synonyms(pairs, in_hierarchy)
    count = int(concepts.max(initial=-1)) + 1
    synonyms, hypernyms, antonyms = (_relation(concepts[pairs[name]], count) for name in RELATIONS)
    joints = np.flatnonzero(np.bincount(concepts[in_hierarchy], minlength=count) > 1)
    ancestors = _close_through(hypernyms, joints)

    order = np.argsort(~in_hierarchy, kind="stable")  # a term with hypernyms is the label
    names = sparse(np.column_stack([concepts[order], order]), (count, len(texts)))
    graph = Graph(names, ancestors, synonyms + synonyms.T, antonyms + antonyms.T)
    rows = np.arange(len(texts), dtype=np.int32)
    return Source(texts, graph, Catalogue(texts, texts, rows, concepts, as_pairs(ancestors)))


def _relation(pairs: Array, count: int) -> Sparse:
    """Return a square matrix of the distinct pairs, without those of a concept with itself."""
    pairs = unpack_pairs(distinct(pack_pairs(pairs[pairs[:, 0] != pairs[:, 1]])))
    return sparse(pairs, (count, count))


def _closed_hypernyms(constraints: Constraints) -> Indices:
    """Close the hypernyms, unless ambiguous words would make everything a kind of everything."""
    given, count = pairs_of(constraints, "hypernyms"), len(terms_of(constraints))
    cyclic = in_cycles(as_pairs(_relation(given, count)), count)
    if len(cyclic) <= max(_MAX_SHARE_IN_CYCLES * len(distinct(given.ravel())), 10):
        return pairs_of(constraints.closure(), "hypernyms")
    warn(
        f"{len(cyclic):,} terms are their own indirect hypernyms, as happens when words have "
        "several senses, so the hypernyms are taken as closed already. To have them closed "
        "sense by sense, give a Taxonomy"
    )
    return given


def _merge_synonyms(pairs: dict[str, Array], in_hierarchy: Array) -> Indices:
    """Return each term's concept. Terms that synonyms connect are one concept, if that is safe.

    It is not safe if they include many terms of the hierarchy, or a pair of another relation.
    """
    from scipy.sparse.csgraph import connected_components

    count = len(in_hierarchy)
    groups = connected_components(_relation(pairs["synonyms"], count), directed=False)[1]
    unsafe = np.bincount(groups[in_hierarchy], minlength=count) > _MAX_MERGED
    others = np.concatenate([pairs["hypernyms"], pairs["antonyms"]])
    first, second = groups[others[others[:, 0] != others[:, 1]]].T
    unsafe[first[first == second]] = True
    keys = np.where(unsafe[groups], count + np.arange(count), groups)
    return np.unique(keys, return_inverse=True)[1].astype(np.int32)


def _close_through(ancestors: Sparse, joints: Array) -> Sparse:
    """Add the chains that pass through `joints`, the concepts that join two terms' hypernyms."""
    while len(joints):
        wider = ancestors + ancestors[:, joints] @ ancestors[joints]
        if wider.nnz == ancestors.nnz:
            return _relation(as_pairs(wider), ancestors.shape[0])
        ancestors = wider
    return ancestors
