"""Aligning one taxonomy with another, as a caller sees it."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from shops import bag, families, shop

import lear_fast as lf
from lear_fast import Concept
from lear_fast.placement import cells, pairwise
from lear_fast.placement.dense import normalise
from lear_fast.placement.sparse import SparseScores

SUPPLIER = lf.Taxonomy(
    [
        Concept("1", "DRINKS"),
        Concept("2", "Tea", "1"),
        Concept("3", "Green tea", "2"),
        Concept("4", "Jasmine green tea", "3"),
        Concept("5", "Infusion", "2", ["mint tea"]),
        Concept("6", "Bread"),
        Concept("7", "Rye bread", "6"),
        Concept("8", "Stone baked bread", "6"),
    ]
)


@pytest.fixture(scope="module")
def placer():
    return lf.Placer(bag).fit(shop())


def firsts(found):
    return {id: (some[0].id, some[0].relation) if some else None for id, some in found.items()}


def test_each_concept_gets_its_counterpart_and_relation(placer):
    found = placer.align(SUPPLIER, k=3)
    assert firsts(found) == {
        "1": ("drinks", "exact"),
        "2": ("tea", "exact"),
        "3": ("green tea", "exact"),
        "4": ("green tea", "broader"),
        "5": ("mint tea", "exact"),
        "6": ("bread", "exact"),
        "7": ("rye bread", "exact"),
        "8": ("bread", "broader"),
    }
    assert found["3"][0].path == ("Shop", "Drinks", "Tea", "Green tea")
    assert found["3"][0].existing == ("green tea",) and found["3"][0].probability > 0.8
    for some in found.values():
        probabilities = [suggestion.probability for suggestion in some]
        assert len(some) == 3 and probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) <= 1


def test_a_target_is_narrower_if_it_lacks_the_general_concept():
    tree = families(6, 6)
    kept = (replace(c, parents=()) if c.parents == ("g0",) else c for c in tree.values())
    target = lf.Taxonomy(
        replace(c, parents=set(c.parents) - {"root"}) for c in kept if c.id not in ("g0", "root")
    )
    found = lf.Placer(bag).fit(target).align(tree)["g0"]
    assert found[0].id in tree.children("g0") and found[0].relation == "narrower"


def test_unrelated_concepts_have_no_counterpart(placer):
    foreign = families(3, 4)
    found = placer.align(lf.Taxonomy([*SUPPLIER.values(), *foreign.values()]))
    assert np.mean([found[id] == [] for id in foreign]) > 0.8
    assert all(found[id] for id in SUPPLIER)


def test_the_hierarchy_tells_concepts_of_one_name_apart():
    def departments(names):
        rows = [(Concept(n, n), Concept(f"{n}/a", "Accessories", n)) for n in names]
        return lf.Taxonomy(concept for row in rows for concept in row)

    names = [f"department{number}" for number in range(40)]
    found = lf.Placer(bag).fit(departments(names)).align(departments(names[::-1]))
    assert firsts(found) == {id: (id, "exact") for id in found}


def test_a_renamed_concept_is_found_by_its_children():
    tree = families(6, 6)
    source = lf.Taxonomy(
        Concept(c.id, "qq" if c.id == "g2" else c.label, c.parents) for c in tree.values()
    )
    assert firsts(lf.Placer(bag).fit(tree).align(source))["g2"] == ("g2", "exact")


def test_definitions_identify_concepts_whose_labels_differ():
    tree, renamed = families(6, 6), ["g1.1", "g2.2", "g3.3", "g4.4"]
    source = lf.Taxonomy(
        replace(c, label=f"item{c.id}", synonyms=()) if c.id in renamed else c
        for c in tree.values()
    )
    found = lf.Placer(bag).fit(tree).align(source)
    assert [found[id][0].id for id in renamed] == renamed


def test_the_last_of_many_synonyms_counts(placer):
    names = [f"brand{number}" for number in range(60)]
    source = lf.Taxonomy([*SUPPLIER.values(), Concept("9", "zzz", "2", [*names, "black tea"])])
    assert firsts(placer.align(source))["9"] == ("black tea", "exact")
    target = lf.Taxonomy(
        replace(c, synonyms=names) if c.id == "cake" else c for c in shop().values()
    )
    source = lf.Taxonomy([*SUPPLIER.values(), Concept("9", names[-1])])
    assert firsts(lf.Placer(bag).fit(target).align(source))["9"] == ("cake", "exact")


@pytest.mark.parametrize("seed", range(2))
def test_one_to_one_limits_exact_matches_on_both_sides(seed):
    tree, rng = families(5, 6, seed=seed), np.random.default_rng(seed)

    def with_copies():
        copies = [replace(c, id=f"{c.id}+") for c in tree.values() if rng.random() < 0.3]
        return lf.Taxonomy([*tree.values(), *copies])

    placer, source = lf.Placer(bag).fit(with_copies()), with_copies()
    for one_to_one in (False, True):
        found = placer.align(source, one_to_one=one_to_one)
        exact = [(id, s.id) for id, some in found.items() for s in some if s.relation == "exact"]
        for side in zip(*exact, strict=True):
            assert (len(set(side)) == len(side)) == one_to_one
    assert {target.rstrip("+") for _, target in exact} >= set(tree)


def test_one_to_one_leaves_broader_matches_alone(placer):
    loaves = [Concept(kind, f"{kind} bread", "6") for kind in ("thin sliced", "gluten free")]
    found = firsts(placer.align(lf.Taxonomy([*SUPPLIER.values(), *loaves]), one_to_one=True))
    assert {found[id] for id in ("8", "thin sliced", "gluten free")} == {("bread", "broader")}
    assert found["6"] == ("bread", "exact")


def test_known_pairs_are_kept_and_rejected_pairs_never_return(placer):
    examples = [
        ("Stone baked bread", "Corn bread", "narrower"),
        ("3", "green tea", "none"),
        (1, None),
    ]
    found = placer.align(SUPPLIER, k=20, examples=examples)
    assert [(s.id, s.relation, s.probability) for s in found["8"]] == [
        ("corn bread", "narrower", 1)
    ]
    assert found["1"] == [] and "green tea" not in [s.id for s in found["3"]]
    frame = pd.DataFrame(
        {"source": [8, 3, 1], "target": ["corn bread", "green tea", None]}
        | {"relation": ["narrower", "none", None]}
    )
    assert placer.align(SUPPLIER, k=20, examples=frame) == found


def test_a_confirmed_exact_match_takes_its_target(placer):
    found = placer.align(SUPPLIER, one_to_one=True, examples={"8": "rye bread"})
    assert ("rye bread", "exact") not in [(s.id, s.relation) for s in found["7"]]


def test_a_known_pair_guides_its_children(placer):
    extra = [Concept("9", "zzz"), Concept("10", "yyy", "9")]
    source = lf.Taxonomy([*SUPPLIER.values(), *extra])
    assert firsts(placer.align(source))["10"] != ("cake", "broader")
    assert firsts(placer.align(source, examples={"9": "cake"}))["10"] == ("cake", "broader")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"source": ["tea"]}, ValueError, "give a Taxonomy"),
        ({"k": 0}, ValueError, "k"),
        ({"examples": ["2"]}, ValueError, r"give \(source, target\)"),
        ({"examples": [("2", "tea", "same")]}, ValueError, "exact"),
        ({"examples": [("2", "Teaa")]}, KeyError, "did you mean 'Tea'"),
        ({"examples": [("2", "tea"), ("2", None)]}, ValueError, "both a counterpart and no"),
    ],
)
def test_a_mistake_names_its_remedy(placer, options, error, message):
    with pytest.raises(error, match=message):
        placer.align(**{"source": SUPPLIER} | options)


def test_answers_do_not_depend_on_threads_or_on_saving(tmp_path):
    placer, source = lf.Placer(bag, threads=1).fit(families(8, 8)), families(8, 60)
    found = placer.align(source)
    placer.save(tmp_path / "model.npz")
    assert lf.Placer.load(tmp_path / "model.npz", encoder=bag, threads=3).align(source) == found
    assert pickle.loads(pickle.dumps(placer)).align(source) == found


@pytest.mark.filterwarnings("ignore:.*(cycle|no known word)")
@pytest.mark.parametrize("seed", range(8))
def test_any_shapes_give_valid_answers(seed):
    rng = np.random.default_rng(seed)
    names = ["tea", "Tea", "green tea", " ", "?!", "茶", "2", "x" * 700, "tea " * 99]

    def tree(size):
        def some(items):
            return sorted(set(rng.choice(items, rng.integers(3)).tolist()))

        ids = [str(number) for number in range(size)]
        return lf.Taxonomy(
            Concept(id, rng.choice(names), set(some(ids)) - {id}, some(names), "".join(some(names)))
            for id in ids
        )

    target = lf.Taxonomy([*tree(rng.choice([0, 1, 30])).values(), Concept("cake")])
    source = tree(rng.choice([0, 1, 2, 30]))
    found = lf.Placer(bag).fit(target).align(source, k=40, one_to_one=seed % 2 == 0)
    assert list(found) == list(source)
    for some in found.values():
        assert len({s.id for s in some} & set(target)) == len(some)
        assert all(
            s.probability >= 0 and s.relation in ("exact", "broader", "narrower") for s in some
        )
        assert sum(s.probability for s in some) <= 1 + 1e-9


@pytest.mark.parametrize(("max_exact", "recall"), [(10**6, 1), (100, 0.95)])
def test_nearest_points_agree_with_all_pairs(monkeypatch, max_exact, recall):
    monkeypatch.setattr(cells, "_MAX_EXACT", max_exact)
    monkeypatch.setattr(cells, "_CELL_SIZE", 20)
    rng = np.random.default_rng(0)
    centres = rng.standard_normal((150, 24), np.float32)
    points, queries = (
        normalise(centres[rng.integers(150, size=n)] + 0.4 * rng.standard_normal((n, 24), "f4"))
        for n in (3000, 200)
    )
    points[::7], queries[0] = 0, 0
    found, cosines = cells.nearest_points(queries, points, 5, 1), queries @ points.T
    assert 0 not in found.queries and (found.targets % 7).all()
    np.testing.assert_allclose(found.scores, cosines[found.queries, found.targets], atol=1e-5)
    assert found.contains(np.argsort(-cosines)[:, :5])[1:].mean() >= recall


def test_sparse_operations_agree_with_dense_ones():
    rng = np.random.default_rng(0)
    scores = SparseScores(rng.integers(9, size=80), rng.integers(7, size=80), rng.random(80))
    dense = np.zeros((10, 7))
    np.maximum.at(dense, scores[:2], scores.scores)
    matrix = pairwise.to_csr(scores.select(pairwise.highest(scores)), dense.shape)
    rows, others = rng.integers(10, size=(2, 30))
    top = np.where(dense >= np.sort(dense)[:, [-2]], dense, 0)
    dots = (dense[rows] * dense[others]).sum(axis=1)
    for found, expected in [
        (matrix.toarray(), dense),
        (pairwise.top_per_row(matrix, 2).toarray(), top),
        (pairwise.values_at(matrix, rows, others % 7), dense[rows, others % 7]),
        (pairwise.sparse_dots(matrix, matrix, rows, others), dots),
        (pairwise.dense_dots(dense, dense, rows, others), dots),
    ]:
        np.testing.assert_allclose(found, expected, rtol=1e-5)
