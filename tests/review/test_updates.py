"""Accepted suggestions and decisions become additions to a taxonomy."""

import warnings
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reviews import suggestion, under_term

import lear_fast as lf
from lear_fast.io.labels import Decision
from lear_fast.review.decisions import as_decisions
from lear_fast.review.entries import Entry
from lear_fast.review.updates import additions

pytestmark = pytest.mark.filterwarnings("error")

TREE = lf.Taxonomy(
    [lf.Concept("1", "food"), lf.Concept("new-1", "tea", "1"), lf.Concept("3", "cake", "1")]
)


def entry(term, probability=0.5, **fields):
    return Entry(term, [suggestion(TREE, "1", probability)], **fields)


def apply(entries, accept=None, decisions=None, tree=TREE):
    numbered = [replace(entry, row=entry.row or row) for row, entry in enumerate(entries, 1)]
    return additions(tree, numbered, accept, as_decisions(decisions))


def added(*arguments):
    """Return each new concept's label with its parents' labels."""
    concepts = apply(*arguments).concepts
    tree = lf.Taxonomy([*TREE.values(), *concepts])
    return [(c.label, *(tree[id].label for id in c.parents)) for c in concepts]


def test_only_new_terms_that_reach_the_threshold_are_accepted():
    entries = [entry("rye", 0.9, definition="a grain"), entry("oat", 0.89), Entry("zzz")]
    entries.append(entry("Tea", 1, existing=("new-1",)))
    assert apply(entries, 0.9).concepts == [lf.Concept("new-2", "rye", "1", (), "a grain")]
    assert added(entries, 0) == [("rye", "food"), ("oat", "food")]


@pytest.mark.parametrize("decisions", [None, {1: "food"}, {2: "food"}, {1: "food", 2: "1"}])
@pytest.mark.parametrize("other", ["rye bread", "Rye  bread", "rye\xa0bread "])
@pytest.mark.parametrize("definitions", [("", "dark"), ("dark", ""), ("dark", "Dark")])
def test_a_repeated_term_is_added_once(decisions, other, definitions):
    entries = [
        entry(t, definition=d) for t, d in zip(["rye bread", other], definitions, strict=True)
    ]
    (concept,) = apply(entries, 0, decisions).concepts
    assert concept.definition.lower() == "dark"


def test_decisions_override_the_threshold():
    entries = [entry("rye", 1), entry("Rye", 1), entry("mate", 0.1), entry("oat", 1)]
    decisions = [("Rye", ""), ("mate", "tea"), ("mate", "1")]
    assert added(entries, 0.5, decisions) == [("mate", "tea", "food"), ("oat", "food")]
    assert added(entries, None, {"mate": ["tea", TREE["1"]], "oat": None}) == [
        ("mate", "tea", "food")
    ]
    with pytest.warns(UserWarning, match="unused: 'spelt'"):
        assert not added(entries, None, [("spelt", "1")])
    with pytest.raises(KeyError, match=r"decision on 'rye', .*'9'"):
        apply(entries, None, [("rye", "9")])
    with pytest.raises(ValueError, match="not a decision"):
        apply(entries, None, ["rye"])


def test_each_sense_of_a_term_gets_its_own_decision():
    senses = [entry("java", definition="a drink"), entry("java", definition="a dessert")]
    by_row = [Decision("java", "tea", 1), Decision("java", "cake", 2)]
    assert added(senses, None, by_row) == [("java", "tea"), ("java", "cake")]
    assert added(senses, 0, by_row[1:]) == [("java", "cake"), ("java", "food")]
    with pytest.raises(ValueError, match=r"rows 1, 2 \('java'\).*column 'row'"):
        apply(senses, None, [("java", "tea"), ("java", "cake")])
    twins = [entry("Java"), entry("java")]
    assert added(twins, None, {"Java": "tea", "java": "cake"}) == [
        ("Java", "tea"),
        ("java", "cake"),
    ]


def test_a_decision_follows_its_term_when_the_rows_have_moved():
    assert added([entry("oat"), entry("rye")], None, [Decision("rye", "cake", 1)]) == [
        ("rye", "cake")
    ]


def test_a_term_can_become_a_synonym():
    entries = [entry("cha", synonyms=("chai", "tea")), entry("bun"), entry("roll"), entry("matcha")]
    decisions = [("cha", "tea", "synonym"), ("roll", "bun", "synonym"), ("bun", "cake")]
    found = apply(entries, None, [*decisions, ("matcha", "cha")])
    assert found.synonyms == {"new-1": ["cha", "chai"]}
    assert found.concepts == [
        lf.Concept("new-2", "bun", "3", ["roll"]),
        lf.Concept("new-3", "matcha", "new-1"),
    ]
    with pytest.raises(ValueError, match="both a new concept and a synonym"):
        apply(entries, None, [*decisions, ("cha", "food")])


def test_new_concepts_keep_the_supplied_ids_and_synonyms():
    entries = [entry("rye", id="G7", synonyms=("secale",)), entry("oat"), entry("bun", id="new-2")]
    found = apply(entries, 0, {"oat": "G7"})
    assert found.concepts == [
        lf.Concept("G7", "rye", "1", ["secale"]),
        lf.Concept("new-2", "bun", "1"),
        lf.Concept("new-3", "oat", "G7"),
    ]
    assert found.generated == {"new-3"}


def test_an_id_that_cannot_be_kept_is_reported():
    with pytest.warns(UserWarning, match="already in use.*'3', 'a'"):
        found = apply([entry("rye", id="3"), entry("oat", id="a"), entry("bun", id="a")], 0)
    assert [concept.id for concept in found.concepts] == ["new-2", "a", "new-3"]
    with pytest.warns(UserWarning, match="added only once.*'b'"):
        assert apply([entry("rye", id="a"), entry("rye", id="b")], 0).concepts[0].id == "a"


def test_a_retired_id_is_not_used_again(write):
    tree = lf.Taxonomy.load(
        write("[Term]\nid: 1\nname: food\n\n[Term]\nid: 2\nis_a: 1\nalt_id: 7\n", "a.obo")
    )
    with pytest.warns(UserWarning, match="already in use.*'7'"):
        assert apply([entry("rye", id="7")], 0, None, tree).concepts[0].id == "new-1"


@pytest.mark.parametrize(
    ("below", "expected"), [("tea", "mate"), ("food > tea", "food > tea > mate")]
)
def test_ids_follow_a_taxonomy_of_labels_or_paths(below, expected):
    tree = lf.Taxonomy([lf.Concept("food"), lf.Concept(below, "tea", "food")])
    entries = [Entry("mate", [suggestion(tree, below, 1)], definition=d) for d in ("one", "two")]
    assert [c.id for c in apply(entries, 1, None, tree).concepts] == [expected, "new-1"]


def test_a_term_under_a_new_term_needs_that_term():
    bread = entry("bread", 0.6, row=7)
    entries = [under_term("rye bread", 1, bread, 0.9), bread]
    assert added(entries, 0.5) == [("bread", "food"), ("rye bread", "bread")]
    assert added(entries, 0.8, {"bread": "cake"}) == [("bread", "cake"), ("rye bread", "bread")]
    with pytest.warns(UserWarning, match="left out.*'rye bread'"):
        assert added(entries, 0.8) == []
    with pytest.raises(ValueError, match="'bread', which is not added"):
        apply(entries, 0.8, {"rye bread": "bread"})
    with pytest.raises(ValueError, match="make a cycle"):
        apply(entries, 0.8, {"bread": "rye bread"})
    with pytest.raises(ValueError, match="make a cycle"):
        apply(entries, None, {"bread": ["food", "bread"]})


def test_a_new_parent_that_the_taxonomy_has_is_that_concept():
    known = entry("Tea", row=2, existing=("new-1",))
    assert added([under_term("mate", 1, known, 1), known], 0) == [("mate", "tea")]


def test_parent_row_tells_a_new_term_from_a_concept_with_its_id():
    entries = [entry("bread", id="3"), entry("rye")]
    assert added(entries, None, {"rye": "3"}) == [("rye", "cake")]
    with pytest.warns(UserWarning, match="already in use"):
        found = added(entries, 0, [Decision("rye", "3", 2, parent_row=1)])
    assert found == [("bread", "food"), ("rye", "bread")]


TARGETS = st.sampled_from(["", "food", "tea", "a", "b", "c", "d"])


@given(
    st.lists(st.tuples(st.sampled_from("abcdA"), st.integers(0, 5)), min_size=1, max_size=6),
    st.lists(
        st.tuples(st.integers(1, 6), TARGETS, st.sampled_from(["child", "synonym"])), max_size=3
    ),
)
def test_no_decisions_make_a_cycle_or_a_dangling_parent(terms, decisions):
    plain = [entry(term, row=row) for row, (term, _) in enumerate(terms, 1)]
    entries = [
        under_term(own.term, own.row, plain[parent], 1) if parent < len(plain) else own
        for own, (_, parent) in zip(plain, terms, strict=True)
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            concepts = apply(entries, 0, decisions).concepts
        except (ValueError, KeyError):
            assert decisions
            return
    known = set(TREE)
    for concept in concepts:
        assert concept.parents and known >= set(concept.parents) and concept.id not in known
        known.add(concept.id)
