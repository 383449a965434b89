"""The results that a Placer returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
    """A concept that may be a term's parent, or that a text may name.

    Attributes
    ----------
    id, label : str
        The concept's id and label.
    path : tuple of str
        The labels from a root down to the concept.
    probability : float
        The calibrated probability that this suggestion is correct.
    evidence : tuple of str
        The ids of up to three concepts that support it most: the concept itself or its children.
    existing : tuple of str
        The ids of the concepts that already have the term as a label or synonym. It is empty for
        a new term.
    is_new : bool
        Whether the parent is another term of the same ``place(..., jointly=True)`` call. Its `id`
        is then that term's entry in `ids`.
    relation : str or None
        In an alignment, "exact", "broader" (this concept is the more general) or "narrower".
        Otherwise None.
    """

    id: str
    label: str
    path: tuple[str, ...]
    probability: float
    evidence: tuple[str, ...] = ()
    existing: tuple[str, ...] = ()
    is_new: bool = False
    relation: str | None = None


@dataclass(frozen=True)
class Doubt:
    """The edge from a leaf to its parent, scored with that leaf held out.

    Attributes
    ----------
    id, parent : str
        The ids of the leaf and of its present parent.
    probability : float
        The present parent's probability divided by the best parent's, so 1 means no doubt.
    suggested : tuple of Suggestion
        The parents that score higher, best first.
    """

    id: str
    parent: str
    probability: float
    suggested: tuple[Suggestion, ...] = ()
