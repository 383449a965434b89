import pytest

import lear_fast as lf
from lear_fast.placement.answers import Suggestion
from lear_fast.review.review import Entry
from lear_fast.review.updates import additions

TREE = lf.Taxonomy([lf.Concept("1", "food"), lf.Concept("new-1", "tea", ("1",))])


def entry(term, probability, parent="1", existing=(), definition=""):
    found = [Suggestion(parent, "", (), probability, (), existing)]
    return Entry(term, found, probability, definition)


def test_only_sure_new_terms_are_added_and_each_once():
    entries = [entry("rye", 0.9, definition="a grain"), entry("oat", 0.89), Entry("zzz", [], 0)]
    entries += [entry("Tea", 1, existing=("new-1",)), entry("Rye", 0.95, definition="a grain")]
    assert additions(TREE, entries, 0.9) == [lf.Concept("new-2", "rye", ("1",), (), "a grain")]
    assert [concept.label for concept in additions(TREE, entries, 0)] == ["rye", "oat"]


def test_decisions_overrule_the_threshold():
    entries = [entry("rye", 1), entry("Rye", 1), entry("mate", 0.1), entry("oat", 1)]
    decisions = [("Rye", ""), ("mate", "tea"), ("mate", "1")]
    added = [(c.label, c.parents) for c in additions(TREE, entries, 0.5, decisions)]
    assert added == [("mate", ("new-1", "1")), ("oat", ("1",))]
    assert len(additions(TREE, entries, None, decisions)) == 1
    with pytest.warns(UserWarning, match="unused: 'spelt'"):
        assert not additions(TREE, entries, None, [("spelt", "1")])
    with pytest.raises(KeyError, match="'9'"):
        additions(TREE, entries, None, [("rye", "9")])


@pytest.mark.parametrize(
    ("below", "expected"), [("tea", "mate"), ("food > tea", "food > tea > mate")]
)
def test_ids_that_are_labels_or_paths_stay_so(below, expected):
    tree = lf.Taxonomy([lf.Concept("food"), lf.Concept(below, "tea", ("food",))])
    entries = [entry("mate", 1, below), entry("mate", 1, below, definition="another")]
    assert [concept.id for concept in additions(tree, entries, 1)] == [expected, "new-1"]
