"""A taxonomy's synonyms share their concept's hypernym pairs."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lear_fast as lf
from lear_fast import Concept, Taxonomy
from lear_fast.lear import calibration
from lear_fast.lear.matching import match
from lear_fast.space.vocabulary import Vocabulary

DRINKS = Taxonomy(
    [Concept("drink", "drink", [], ["beverage"]), Concept("tea", "tea", ["drink"], ["cha"])]
)
KEPT = Path(__file__).parent / "version3" / "constraints.pickle"  # never save it again
CROSSED = {(a, b) for a in ("tea", "cha") for b in ("drink", "beverage")}


def trained_hypernyms(constraints, inherit_edges=None):
    pairs = constraints.hypernyms + constraints.synonyms
    words = sorted({word for pair in pairs for word in pair})
    found = match(constraints, Vocabulary(words), np.ones(len(words), bool), "", inherit_edges)
    listed = [(words[a], words[b]) for a, b in found.pairs[1]]
    assert len(set(listed)) == len(listed) == found.counts["hypernyms"].trained
    return set(listed)


@pytest.fixture(scope="module")
def problem():
    """A tree of 156 concepts, each with a synonym, and vectors that are near their parents'."""
    random, rows, concepts = np.random.default_rng(0), {}, []
    for n in range(156):
        parents = [f"c{(n - 1) // 5}"] if n else []
        concepts.append(Concept(f"c{n}", f"c{n}", parents, [f"s{n}"]))
        rows[f"c{n}"] = 0.7 * (sum(rows[parent] for parent in parents) + random.normal(size=32))
        rows[f"s{n}"] = 0.8 * rows[f"c{n}"] + 0.6 * random.normal(size=32)
    return rows, Taxonomy(concepts).constraints().closure()


@pytest.mark.parametrize("preset", ["paper", "balanced", "refined"])
def test_a_general_concepts_synonym_is_as_general_as_its_label(problem, preset):
    def ratios(**options):
        space = lf.specialise(*problem, preset=preset, **options)
        return [space.generality(f"s{n}") / space.generality(f"c{n}") for n in range(6)]

    assert np.median(ratios()) == pytest.approx(1, abs=0.1)
    assert np.median(ratios(inherit_edges=False)) < 0.8


@pytest.mark.parametrize(
    "change",
    [
        lambda pairs: pairs,
        lambda pairs: pairs.closure(),
        lambda pairs: pairs.without(["elf"]),
        lambda pairs: lf.Constraints() | pairs,
        lambda pairs: lf.Constraints(synonyms=pairs, hypernyms=pairs),
        lambda pairs: lf.Constraints(synonyms=DRINKS, hypernyms=DRINKS),
        lambda pairs: pickle.loads(pickle.dumps(pairs)),
        lambda _: pickle.loads(KEPT.read_bytes()),
    ],
)
def test_a_taxonomys_synonyms_inherit_and_its_listed_pairs_stay_direct(change):
    constraints = change(DRINKS.constraints())
    assert constraints.hypernyms == [("tea", "drink")]
    assert trained_hypernyms(constraints) == CROSSED


def test_other_synonyms_inherit_only_on_request():
    constraints = DRINKS.constraints() | {"synonyms": [("brew", "tea")]}
    assert trained_hypernyms(constraints, False) == {("tea", "drink")}
    assert trained_hypernyms(constraints) == CROSSED
    assert trained_hypernyms(constraints, True) == {
        *CROSSED,
        ("brew", "drink"),
        ("brew", "beverage"),
    }


def test_an_ambiguous_synonym_inherits_nothing_and_antonyms_take_precedence():
    constraints = lf.Constraints(
        hypernyms=[("tea", "drink"), ("java", "drink"), ("bali", "island")],
        synonyms=[("tea", "x"), ("bali", "x"), ("java", "bali"), ("tea", "cha")],
        antonyms=[("cha", "drink")],
    )
    assert trained_hypernyms(constraints, True) == set(constraints.hypernyms)


def test_the_pairs_grow_linearly_with_the_synonyms():
    synonyms = [(term, f"{term}{n}") for term in ("tea", "drink") for n in range(500)]
    pairs = trained_hypernyms(lf.Constraints(hypernyms=[("tea", "drink")], synonyms=synonyms), True)
    assert len(pairs) == 1 + 500 + 9 * 500


def test_calibration_holds_out_a_concept_together_with_its_synonyms(problem, monkeypatch, tmp_path):
    lf.Specialiser().fit(*problem).save(tmp_path / "model.npz")
    model, kept, retrain = lf.Specialiser.load(tmp_path / "model.npz"), [], calibration._retrain
    monkeypatch.setattr(calibration, "_retrain", lambda *a: kept.append(a[1][1]) or retrain(*a))
    model.probability("s7", "s1")
    counts = np.unique(kept[0] // 2, axis=0, return_counts=True)[1]  # rows alternate label, synonym
    assert len(counts) < len(problem[1].hypernyms)
    assert_array_equal(counts, 4)
    assert "more inherited by synonyms" in str(model.vectors_.report)
