"""The known concepts: their ids and names, and which are kinds of which."""

from dataclasses import dataclass

import numpy as np

from ..numerics.graphs import pack_pairs
from ..numerics.rows import Array, Indices
from ..support.states import State, check_version
from ..support.threads import locked_cached_property
from ..support.words import fold


@dataclass(frozen=True, eq=False)
class Catalogue:
    """A row is a position in `ids`. Synonymous terms of constraints are rows of one concept."""

    ids: list[str]
    names: list[str]  # each row's label, and then all synonyms
    bearers: Indices  # the row of each name
    concepts: Indices  # of each row
    ancestry: Indices  # every (concept, ancestor), sorted

    def find_name(self, text: str) -> list[int]:
        """Return the rows that best match a name: labels before synonyms, exact before folded."""
        places = self._places.get(_name_key(text), [])
        ranks = [(place >= len(self.ids), self.names[place] != text) for place in places]
        best = [place for place, rank in zip(places, ranks, strict=True) if rank == min(ranks)]
        return list(dict.fromkeys(self.bearers[best].tolist()))

    def states(self, specific: Array, general: Array) -> Array:
        """Return whether the hierarchy says that each row is, or is a kind of, its partner."""
        pairs = self.concepts[np.column_stack([specific, general])]
        keys = pack_pairs(pairs)
        nearest = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        stated: Array = (self._keys[nearest] == keys) | (pairs[:, 0] == pairs[:, 1])
        return stated

    @locked_cached_property
    def in_hierarchy(self) -> Array:
        """Whether each row has an ancestor or a descendant."""
        linked: Array = np.bincount(self.ancestry.ravel(), minlength=len(self.ids)) > 0
        return linked[self.concepts]

    @locked_cached_property
    def rows_by_id(self) -> dict[str, int]:
        return {id: row for row, id in enumerate(self.ids)}

    @locked_cached_property
    def _keys(self) -> Array:
        return pack_pairs(self.ancestry)

    @locked_cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, name in enumerate(self.names):
            places.setdefault(_name_key(name), []).append(place)
        return places

    def to_state(self) -> State:
        return {
            "version": 1,
            "ids": self.ids,
            "names": self.names,
            "bearers": self.bearers,
            "concepts": self.concepts,
            "ancestry": self.ancestry,
        }

    @classmethod
    def from_state(cls, state: State) -> "Catalogue":
        check_version(state, "catalogue", 1)
        ids, names = list(state["ids"]), list(state["names"])
        arrays = [np.asarray(state[key], np.int32) for key in ("bearers", "concepts", "ancestry")]
        shapes = [(len(names),), (len(ids),), (len(arrays[2]), 2)]
        if [array.shape for array in arrays] != shapes or len(names) < len(ids):
            raise ValueError("the concepts' lists differ in length")
        if any(array.min() < 0 or array.max() >= len(ids) for array in arrays):
            raise ValueError("a concept's number is out of range")
        return cls(ids, names, *arrays)


def _name_key(text: str) -> str:
    return " ".join(fold(text).split())
