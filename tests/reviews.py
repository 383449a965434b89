"""Builders of review entries with chosen suggestions, so that tests need no fitted Placer."""

from lear_fast.placement.answers import Suggestion
from lear_fast.review.entries import Entry


def suggestion(tree, id, probability, **fields):
    return Suggestion(id, tree[id].label, tree.path(id), probability, **fields)


def under_term(term, row, parent, probability, **fields):
    """Return an entry whose only suggestion is the new term `parent`."""
    found = Suggestion(parent.term, parent.term, (parent.term,), probability, is_new=True)
    return Entry(term, [found], row, parent_rows={0: parent.row}, **fields)
