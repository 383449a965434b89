"""What a Placer gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
    """A concept that may be a term's parent, or that a text may name.

    `path` holds the labels from a root down to it. `evidence` holds the ids of up to three concepts
    that spoke for it most: itself or its children. `existing` holds the ids of the concepts that
    already have the term as a label or synonym, and is empty for a new term.
    """

    id: str
    label: str
    path: tuple[str, ...]
    probability: float
    evidence: tuple[str, ...] = ()
    existing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Doubt:
    """The edge from the leaf `id` to its `parent`, as it looks with that leaf hidden.

    `probability` is that of this parent over that of the best one, so 1 means no doubt.
    `suggested` holds the parents that look better, best first.
    """

    id: str
    parent: str
    probability: float
    suggested: tuple[Suggestion, ...] = ()
