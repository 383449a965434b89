"""Taxonomies made of Concepts, and the walks over them."""

import dataclasses
import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import floyd_warshall

import lear_fast as lf
from lear_fast import Concept

pytestmark = pytest.mark.filterwarnings("error")

CONCEPTS = [
    Concept("12", "Oat milk", ("7", "3"), ("oat drink",), "Made from oats."),
    Concept("1", "Food"),
    Concept("7", "Drinks", ("1",)),
    Concept("3", "Oat products", ("1",), ("OAT_MILK",)),
]


@pytest.fixture
def tree():
    return lf.Taxonomy(iter(CONCEPTS))


def test_a_mapping_in_the_order_given(tree):
    assert list(tree.items()) == [(concept.id, concept) for concept in CONCEPTS]
    assert ("12" in tree, 12 in tree, tree.get("Food")) == (True, False, None)
    assert lf.Taxonomy(tree) == tree != lf.Taxonomy(CONCEPTS[1:])
    with pytest.raises(KeyError, match="find"):
        tree["Food"]
    with pytest.raises(KeyError, match="ids are strings"):
        tree.children(12)


def test_a_concept_is_tidied_and_then_fixed():
    concept = Concept(12, parents="70", synonyms=["a"])
    assert concept == Concept("12", "12", ("70",), ("a",)) and concept in {concept}
    with pytest.raises(dataclasses.FrozenInstanceError):
        concept.label = "other"
    for fields in ({"id": ""}, {"id": 1.5}, {"id": "a", "parents": [None]}):
        with pytest.raises(ValueError, match="give a string"):
            Concept(**fields)


def test_walks(tree):
    assert [concept.id for concept in tree.find(" oat  milk")] == ["12", "3"]
    assert tree.find("rice milk") == []
    assert (tree.children("1"), tree.children(CONCEPTS[0])) == (["7", "3"], [])
    assert tree.ancestors("12") == ["7", "3", "1"]
    assert tree.path("12") == ("Food", "Drinks", "Oat milk")


@given(st.lists(st.lists(st.integers(0, 7), max_size=3), min_size=8, max_size=8))
def test_walks_agree_with_shortest_paths_on_any_graph(parents):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*cycles")
        tree = lf.Taxonomy(Concept(row, parents=above) for row, above in enumerate(parents))
    graph = np.array([[column in above for column in range(8)] for above in parents], float)
    np.fill_diagonal(graph, 0)
    for row, steps in enumerate(floyd_warshall(graph)):
        found = list(map(int, tree.ancestors(str(row))))
        assert sorted(found) == np.flatnonzero(np.isfinite(steps) & (steps > 0)).tolist()
        assert (np.diff(steps[found]) >= 0).all()
        assert list(map(int, tree.children(str(row)))) == np.flatnonzero(graph[:, row]).tolist()
        path = list(map(int, tree.path(str(row))))
        assert path[-1] == row and graph[path[1:], path[:-1]].all()


def test_a_chain_100_000_deep():
    tree = lf.Taxonomy(Concept(n, parents=[n - 1] if n else []) for n in range(100_000))
    assert len(tree.path("99999")) == len(tree.ancestors("99999")) + 1 == 100_000
    assert len(str(tree)) < 300


def test_constraints(tree):
    by_label, by_id = tree.constraints(), tree.constraints(key="id")
    assert by_label.hypernyms[:2] == [("Oat milk", "Drinks"), ("Oat milk", "Oat products")]
    assert by_label.synonyms == [("Oat milk", "oat drink"), ("Oat products", "OAT_MILK")]
    assert by_id.hypernyms == [("12", "7"), ("12", "3"), ("7", "1"), ("3", "1")]
    assert by_id.synonyms == []
    assert (tree | lf.Constraints()).hypernyms == by_label.hypernyms
    vectors = lf.Vectors([concept.label for concept in CONCEPTS], np.eye(4) + 0.1)
    np.testing.assert_array_equal(lf.specialise(vectors, tree), lf.specialise(vectors, by_label))


def test_namesakes_stay_two_until_they_are_constraints():
    tree = lf.Taxonomy([*CONCEPTS, Concept("8", "Drinks", "3")])
    assert [concept.id for concept in tree.find("drinks")] == ["7", "8"]
    with pytest.warns(UserWarning, match="merged.*'Drinks'.*key='id'"):
        tree.constraints()


def test_faults_of_structure():
    with pytest.warns(UserWarning, match=r"parent is not defined: 1 \('9'\)"):
        assert lf.Taxonomy([Concept("a", parents="9")])["a"].parents == ()
    with pytest.warns(UserWarning, match=r"cycles: 2 \('a', 'b'\)"):
        lf.Taxonomy([Concept("a", parents="b"), Concept("b", parents="a")])
    assert "Own parent" in str(lf.Taxonomy([Concept("a", parents="a")]))
    assert lf.Taxonomy([*CONCEPTS, Concept("7", "Drinks", "3")])["7"].parents == ("1", "3")
    with pytest.raises(ValueError, match="'7' is 'Tea' here and 'Drinks' earlier"):
        lf.Taxonomy([*CONCEPTS, Concept("7", "Tea")])


@pytest.mark.parametrize("concepts", ["a.csv", 5, [("dog", "animal")]])
def test_what_is_no_concept_is_refused(concepts):
    with pytest.raises(ValueError, match="Concept"):
        lf.Taxonomy(concepts)


def test_the_summary(tree):
    assert str(tree).splitlines() == [
        "4 concepts, 4 edges, 2 synonyms, 1 definitions",
        "Read as: concepts",
        "Roots: 1 ('Food')",
        "A path: Food > Drinks > Oat milk",
    ]
    assert "\x1b" not in str(lf.Taxonomy([Concept("\x1b[2J")]))
    assert str(lf.Taxonomy([])).startswith("0 concepts")


def test_pickling(tree):
    again = pickle.loads(pickle.dumps(tree))
    assert (list(again.items()), str(again)) == (list(tree.items()), str(tree))
