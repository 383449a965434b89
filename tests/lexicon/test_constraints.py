"""Constraints from Python objects, and what is made from other constraints."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import floyd_warshall

import lear_fast as lf
from lear_fast.lexicon.constraints import as_constraints
from lear_fast.numerics import graphs

PAIRS = [("dog", "animal"), ("dog", "pet"), ("oak", "tree")]


@pytest.mark.parametrize(
    "source",
    [
        PAIRS,
        PAIRS * 2,
        map(list, PAIRS),
        np.array(PAIRS),
        {"dog": ["animal", "pet"], "oak": "tree"},
    ],
)
def test_any_collection_of_pairs(source):
    constraints = lf.Constraints(hypernyms=source)
    assert (constraints.hypernyms, constraints.synonyms, constraints.antonyms) == (PAIRS, [], [])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (("ox", "up"), "holds 'ox'"),
        ([("a", "b", "c")], r"\(word, word\) pairs"),
        ([{"a", "b"}], r"\(word, word\) pairs"),
        ([{"child": "dog", "parent": "animal"}], r"\(word, word\) pairs"),
        ([("a", None)], "None is not a word"),
        ([("a", ["b"])], "not a word"),
        (5, "pairs of words, or a path"),
    ],
)
def test_what_is_no_pair_is_refused(source, message):
    with pytest.raises(ValueError, match=message):
        lf.Constraints(hypernyms=source)


def test_constraints_must_name_their_relation():
    with pytest.raises(ValueError, match="say which relation"):
        as_constraints(PAIRS)
    with pytest.raises(ValueError, match="did you mean 'hypernyms'"):
        as_constraints({"hypernym": PAIRS})


def test_data_frames():
    frame = pytest.importorskip("pandas").DataFrame
    assert lf.Constraints(hypernyms=frame(PAIRS)).hypernyms == PAIRS
    wide = frame([(1, b, a) for a, b in PAIRS], columns=["n", "Parent", "Child"])
    assert lf.Constraints(hypernyms=wide).hypernyms == PAIRS
    assert lf.Constraints(synonyms=wide, columns=("child", 1)).synonyms == PAIRS
    with pytest.raises(ValueError, match=r"'n', 'Parent', 'Child'.*columns="):
        lf.Constraints(synonyms=wide)
    with pytest.raises(ValueError, match="its own name"):
        lf.Constraints(synonyms=frame(PAIRS, columns=["word", "word"]))


@pytest.mark.parametrize("names", [("parent", "item"), ("parent_id", "id"), ("x", "Sub Category")])
def test_one_name_decides_a_frames_direction(names):
    frame = pytest.importorskip("pandas").DataFrame([(b, a) for a, b in PAIRS], columns=names)
    assert lf.Constraints(hypernyms=frame).hypernyms == PAIRS
    assert lf.Constraints(hypernyms=frame[list(names[::-1])]).hypernyms == PAIRS


def test_a_frame_of_doubtful_direction_gets_a_warning():
    frame = pytest.importorskip("pandas").DataFrame(PAIRS, columns=["Category", "Thing"])
    with pytest.warns(UserWarning, match="first column for the specific word"):
        assert lf.Constraints(hypernyms=frame).hypernyms == PAIRS


@pytest.mark.filterwarnings("error")
def test_a_series_of_lists_or_of_pairs():
    series = pytest.importorskip("pandas").Series
    by_head = series({"dog": ["animal", "pet"], "oak": "tree"})
    assert lf.Constraints(hypernyms=by_head).hypernyms == PAIRS
    assert lf.Constraints(hypernyms=series(PAIRS)).hypernyms == PAIRS
    with pytest.warns(UserWarning, match="tuples were taken for pairs"):
        assert lf.Constraints(hypernyms=series({"x": PAIRS[0]})).hypernyms == PAIRS[:1]


def test_a_dict_of_columns():
    table = {"parent": [b for _, b in PAIRS], "child": [a for a, _ in PAIRS]}
    assert lf.Constraints(hypernyms=table, columns=("child", "parent")).hypernyms == PAIRS
    with pytest.warns(UserWarning, match="taken for head words.*columns="):
        lf.Constraints(hypernyms=table)


def test_columns_apply_to_a_list_or_say_that_they_do_not():
    assert lf.Constraints(hypernyms=[(b, a) for a, b in PAIRS], columns=(1, 0)).hypernyms == PAIRS
    with pytest.warns(UserWarning, match="columns= was not applied"):
        assert lf.Constraints(hypernyms=PAIRS, columns=("a", "b")).hypernyms == PAIRS


@pytest.mark.parametrize(("library", "maker"), [("pyarrow", "table"), ("polars", "DataFrame")])
def test_other_libraries_tables(library, maker):
    make = getattr(pytest.importorskip(library), maker)
    table = make({"parents": [["animal", "pet"], ["tree"]], "child": ["dog", "oak"]})
    assert lf.Constraints(hypernyms=table).hypernyms == PAIRS
    assert lf.Taxonomy(table).constraints().hypernyms == PAIRS


def test_identifiers_that_pandas_made_floats(write):
    frame = pytest.importorskip("pandas").read_csv(write("child,parent\n1,\n2,1\n3,2\n"))
    with pytest.warns(UserWarning, match="1 missing cells"):
        assert lf.Constraints(hypernyms=frame).hypernyms == [(2, 1), (3, 2)]


def test_closure_warns_where_case_breaks_a_chain():
    pairs = [("dog", "Mammal"), ("mammal", "animal")]
    with pytest.warns(UserWarning, match="'Mammal', 'mammal'.*spell them alike"):
        assert lf.Constraints(hypernyms=pairs).closure().hypernyms == pairs


def test_a_root_with_no_parent_gives_no_pair_in_a_frame(write):
    path = write("child,parent\nanimal,\ndog,animal\n")
    with pytest.warns(UserWarning, match="1 missing cells"):
        found = lf.Constraints(hypernyms=pytest.importorskip("pandas").read_csv(path))
    assert found.hypernyms == lf.Constraints(hypernyms=path).hypernyms == PAIRS[:1]


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=25))
def test_closure_and_cycles_agree_with_shortest_paths(edges):
    graph = np.zeros((12, 12))
    for edge in edges:
        graph[edge] = 1
    reached = np.isfinite(floyd_warshall(graph))
    found = lf.Constraints(hypernyms=edges).closure()
    assert sorted(found.hypernyms) == [(a, b) for a, b in np.argwhere(reached).tolist() if a != b]
    assert len(found) == len(found.hypernyms)
    cycles = {tuple(group) for group in reached & reached.T if group.sum() > 1}
    assert graphs.count_cycles(np.argwhere(graph).astype(np.int32), 12) == len(cycles)


def test_a_closure_larger_than_its_buffer():
    edges = np.column_stack([np.arange(1999), np.arange(1, 2000)]).astype(np.int32)
    found = np.sort(graphs.pack_pairs(graphs.transitive_closure(edges, 2000)))
    np.testing.assert_array_equal(
        found, graphs.pack_pairs(np.column_stack(np.triu_indices(2000, 1)))
    )


def test_closure_touches_only_the_hypernyms_of_a_copy():
    chain = [("a", "b"), ("b", "c")]
    direct = lf.Constraints(hypernyms=chain, synonyms=chain)
    closed = direct.closure()
    assert (sorted(closed.hypernyms), closed.synonyms) == (sorted([*chain, ("a", "c")]), chain)
    assert direct.hypernyms == chain


def test_without_matches_across_case_and_underscores():
    full = lf.Constraints(hypernyms=PAIRS, synonyms=[("frank", "Hot_Dog"), ("a", "b")])
    rest = full.without({"hot dog", "PET", "absent"})
    assert (rest.hypernyms, rest.synonyms, len(full)) == ([PAIRS[0], PAIRS[2]], [("a", "b")], 5)
    with pytest.raises(ValueError, match="a list of words"):
        full.without("dog")


def test_union():
    left = lf.Constraints(hypernyms=PAIRS[:2])
    right = {"hypernyms": PAIRS[1:], "antonyms": [("oak", "dog")]}
    for joined in (left | right, left | lf.Constraints(**right), right | left):
        assert (sorted(joined.hypernyms), joined.antonyms) == (PAIRS, [("oak", "dog")])
    assert repr(left) == "<Constraints: 0 synonyms, 2 hypernyms, 0 antonyms>"


def test_direct_parents_are_found_better_without_a_closure():
    """As the manual advises."""
    random, matrix = np.random.default_rng(0), np.zeros((512, 32))
    for row in range(1, 512):
        matrix[row] = matrix[row // 2] / 2 + random.normal(size=32)
    vectors = lf.Vectors(map(str, range(1, 512)), matrix[1:])
    tree = lf.Constraints(hypernyms=[(str(row), str(row // 2)) for row in range(2, 512)])
    direct, closed = (
        np.mean([space.parents(child, 1)[0][0] == parent for child, parent in tree.hypernyms])
        for space in (lf.specialise(vectors, tree), lf.specialise(vectors, tree.closure()))
    )
    assert direct > closed + 0.1
