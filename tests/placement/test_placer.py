"""Placing, matching and auditing, as a caller sees them."""

import json
import pickle
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from shops import bag, families, shop
from sklearn.base import clone

import lear_fast as lf
from lear_fast import Concept
from lear_fast.placement import model
from lear_fast.placement.inputs import concept_id
from lear_fast.placement.retrieval import CandidateRetriever


@pytest.fixture(scope="module")
def small():
    return lf.Placer(bag).fit(shop(), examples={"a loaf for toast": "bread"})


@pytest.fixture(scope="module")
def large():
    return lf.Placer(bag, threads=1).fit(families())


def ids(suggestions):
    return [suggestion.id for suggestion in suggestions]


def test_a_term_gets_its_parent_with_path_and_evidence(small):
    first, *rest = found = small.place("jasmine tea", k=4)
    assert (first.id, first.label, first.path) == ("tea", "Tea", ("Shop", "Drinks", "Tea"))
    assert first.evidence and set(first.evidence) <= {"tea", *shop().children("tea")}
    assert first.existing == ()
    probabilities = [suggestion.probability for suggestion in found]
    assert len(rest) == 3 and probabilities == sorted(probabilities, reverse=True)
    assert probabilities[0] > 0.5 and sum(probabilities) <= 1


@pytest.mark.filterwarnings("ignore:these terms are unlike")
def test_an_answer_does_not_depend_on_the_other_terms(small):
    terms = ["pear juice", "oat bread", "pear juice", *(f"cake {i}" for i in range(140))]
    together = small.place(pd.Series(terms))
    assert [small.place(terms[i]) for i in (0, 1, 2, 142)] == [together[i] for i in (0, 1, 2, 142)]
    assert small.place([]) == []


def test_a_known_term_is_flagged_and_never_goes_under_itself(small):
    with pytest.warns(UserWarning, match="already in the taxonomy.*' TEA'"):
        found = small.place(" TEA", k=50)
    assert {suggestion.existing for suggestion in found} == {("tea",)}
    assert set(ids(found)) == set(shop()) - {"tea", *shop().children("tea")}


def test_a_definition_is_used(large):
    kind = large.taxonomy["g7.0"].label.split()[1]
    definitions = [f"a {kind} with wings", None]
    defined, bare = large.place(["novelty", "novelty"], definitions=definitions)
    assert defined[0].id == "g7"
    assert bare == large.place("novelty") != defined


@pytest.mark.parametrize(
    "within", ["bakery", "BAKERY", "Shop > Bakery", shop()["bakery"], ["bakery", "cake"]]
)
def test_within_keeps_to_a_subtree(small, within):
    inside = {id for id in shop() if "bakery" in (id, *shop().ancestors(id))}
    assert set(ids(small.place("jasmine tea", k=50, within=within))) == inside
    assert set(ids(small.match("green tea", k=50, within=within))) == inside
    assert {doubt.id for doubt in small.audit(within=within)} == {i for i in inside if " " in i}


def test_match_finds_names_and_examples(small):
    exact, turned, example = small.match(["GREEN  tea", "juice of lime", "loaf for toast"])
    assert (exact[0].id, exact[0].existing) == ("green tea", ("green tea",))
    assert exact[0].probability >= 0.99
    assert (turned[0].id, example[0].id) == ("lime juice", "bread")


def test_match_can_keep_to_leaves(small):
    found = small.match("tea", k=50, leaves_only=True, within="drinks")
    assert set(ids(found)) == {*shop().children("tea"), *shop().children("juice")}


def test_match_reads_a_label_with_its_parent():
    aisles = {"men": "shoes shirts", "women": "shoes dresses", "kids": "shoes toys"}
    shelves = [Concept(f"{a}/{s}", s, a) for a in aisles for s in aisles[a].split()]
    placer = lf.Placer(bag).fit(lf.Taxonomy([*map(Concept, aisles), *shelves]))
    found = placer.match([f"{aisle} shoes" for aisle in aisles])
    assert [first.id for first, *_ in found] == [f"{aisle}/shoes" for aisle in aisles]


def test_audit_puts_a_moved_leaf_first():
    moved = (replace(c, parents="g2") if c.id == "g5.3" else c for c in families().values())
    doubts = lf.Placer(bag).fit(lf.Taxonomy(moved)).audit()
    assert len(doubts) == 120
    assert (doubts[0].id, doubts[0].parent, doubts[0].suggested[0].id) == ("g5.3", "g2", "g5")
    assert doubts[0].probability < 0.05
    assert (doubts[-1].probability, doubts[-1].suggested) == (1, ())


def test_the_report_says_what_was_learned(small, large):
    assert (small.report.place.questions, small.report.place.weights) == (16, "preset")
    assert small.report.place_defined is None
    assert "fitted in advance" in str(small.report)
    assert "fitted in advance" not in str(large.report)
    for found in json.loads(json.dumps(asdict(large.report))).values():
        assert (found["questions"], found["weights"]) == (120, "learned")
    assert large.report.place.top1 > 0.95 and large.report.place.coverage == 1
    assert large.report.place.baselines["centroid"] > 0.9 > large.report.place.baselines["cosine"]


def test_with_nothing_to_learn_the_report_and_the_probabilities_say_so():
    placer = lf.Placer(bag).fit(families(20, 15, shuffled=True))
    for found in (placer.report.place, placer.report.place_defined, placer.report.match):
        assert found.top1 < 0.13 and found.threshold is None
        assert np.median([point[0] for point in found.curve]) < 0.2


def test_results_do_not_depend_on_the_threads(large):
    other = lf.Placer(bag, threads=3).fit(families())
    terms = [f"new {concept.label}" for concept in families().values()]
    assert other.report == large.report
    assert other.place(terms) == large.place(terms)
    assert other.match(terms) == large.match(terms)
    assert other.audit() == large.audit()


def test_a_large_taxonomy_keeps_the_last_two_indexes(large, monkeypatch):
    def ask(placer):
        return placer.place("a"), placer.place("a", definitions="b"), placer.match("a")

    expected, built = ask(large), []
    crowded = pickle.loads(pickle.dumps(large))
    monkeypatch.setattr(model, "_LARGE_CORPUS", 100)
    build = CandidateRetriever.__init__

    def record(self, *args, **options):
        built.append(options["definition_weight"])
        build(self, *args, **options)

    monkeypatch.setattr(CandidateRetriever, "__init__", record)
    assert ask(crowded) == expected
    crowded.place(["a", "a"], definitions=["b", "c"])
    assert crowded.place("a") == expected[0]
    crowded.place("a", definitions="b")
    by_name, _, _, again = built
    assert again == by_name


def test_each_text_is_encoded_once_and_progress_is_reported():
    seen, steps = [], []
    placer = lf.Placer(lambda t: seen.extend(t) or bag(t), prefix="q: ", progress=steps.append)
    placer.fit(shop()).match(["Tea", "new tea", "new tea"])
    placer.audit()
    assert seen == [f"q: {text}" for text in (*(c.label for c in shop().values()), "new tea")]
    ended = [step.stage for step in steps if step.done == step.total]
    assert ended == ["encoding", "learning", "encoding", "matching", "auditing"]


def test_a_text_with_no_known_word_gets_no_suggestion():
    words = sorted({word for id in shop() for word in id.split()} - {"bakery"})
    with pytest.warns(UserWarning, match="no known word.*'Bakery'"):
        placer = lf.Placer(lf.Vectors(words, bag(words))).fit(shop())
    with pytest.warns(UserWarning, match="no suggestion.*'xyzzy'"):
        found = placer.place(["xyzzy", " ", None, "xyzzy tea"], k=1)
    assert list(map(ids, found)) == [[], [], [], ["tea"]]


def recording(seen, salt=0):
    return lambda texts: seen.extend(texts) or bag(texts, salt)


def test_refitting_encodes_only_new_texts(tmp_path):
    seen = []
    placer = lf.Placer(recording(seen)).fit(shop())
    placer.save(tmp_path / "placer.npz")
    loaded = lf.Placer.load(tmp_path / "placer.npz", encoder=recording(seen))
    grown = lf.Taxonomy([Concept("chai", "Chai tea", "tea"), *list(shop().values())[:-1]])
    fresh = lf.Placer(bag).fit(grown, examples={"a loaf": "bread"})
    for old in (placer, loaded):
        seen.clear()
        old.fit(grown, examples={"a loaf": "bread"})
        assert seen == ["Chai tea", "a loaf"]
        assert (old.report, old.place("iced tea")) == (fresh.report, fresh.place("iced tea"))


@pytest.mark.parametrize("params", [{"prefix": "q "}, {"encoder": recording([], 1)}, {"seed": 3}])
def test_new_parameters_apply_at_the_next_fit(params):
    placer = lf.Placer(bag).fit(families(6, 6))
    before = placer.place("a term")
    assert placer.set_params(**params).place("a term") == before
    assert placer.get_params().items() >= params.items()
    fresh = lf.Placer(**{"encoder": bag} | params).fit(families(6, 6))
    assert placer.fit(families(6, 6)).place("a term") == fresh.place("a term") != before


def test_clone_gives_an_unfitted_placer_with_the_same_parameters(large):
    copy = clone(large)
    assert copy.get_params() == large.get_params() and "not fitted" in repr(copy)
    with pytest.raises(ValueError, match="seed is -1"):
        copy.set_params(prefix="q", seed=-1)
    assert copy.prefix == ""
    assert pickle.loads(pickle.dumps(copy.set_params(prefix="q", seed=2))).get_params() == (
        copy.get_params()
    )


def test_placing_with_a_saved_model_imports_no_training_library(tmp_path):
    words = sorted({word for id in shop() for word in id.split()})
    lf.Vectors(words, bag(words)).save(tmp_path / "words.vec")
    lf.Placer(tmp_path / "words.vec").fit(shop()).save(tmp_path / "placer.npz")
    code = (
        "import sys, lear_fast as lf; lf.Placer.load(sys.argv[1]).place('lime tea'); "
        "sys.exit(bool({'sklearn', 'scipy.optimize', 'pandas'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "placer.npz"], check=True)


def test_a_series_of_definitions_is_aligned_by_term(small):
    given = {"y": "sponge cake", "x": "green tea"}
    expected = small.place(["x", "y"], definitions=given)
    assert small.place(["x", "y"], definitions=pd.Series(given)) == expected
    assert small.place(["x", "y"], definitions=pd.Series([given["x"], given["y"]])) == expected
    with pytest.raises(ValueError, match="index repeats a term"):
        small.place(["x", "y"], definitions=pd.Series(["a", "b"], ["y", "y"]))


def test_an_id_is_tried_as_written_first():
    tree = lf.Taxonomy(Concept(id, "tea") for id in ("250", "250.0", "T1 ", "T1", "12"))
    cells = ["250", "250.0", "T1 ", " T1", " 12.0"]
    assert [concept_id(cell, tree) for cell in cells] == ["250", "250.0", "T1 ", "T1", "12"]


def test_a_retired_id_stands_for_its_only_replacement(tmp_path):
    stanzas = [
        "id: D:1\nname: tea\nalt_id: D:70",
        "id: D:2\nname: chai\nis_a: D:1",
        "id: D:8\nname: cha\nis_obsolete: true\nreplaced_by: D:2",
        "id: D:9\nname: brew\nis_obsolete: true\nreplaced_by: D:1\nreplaced_by: D:2",
    ]
    (tmp_path / "a.obo").write_text("".join(f"[Term]\n{stanza}\n\n" for stanza in stanzas))
    tree = lf.Taxonomy.load(tmp_path / "a.obo")
    assert [concept_id(id, tree) for id in ("D:70", "D:8")] == ["D:1", "D:2"]
    with pytest.raises(KeyError, match=r"obsolete.*'D:1', 'D:2'"):
        concept_id("D:9", tree)


def test_a_known_name_is_flagged_whatever_its_typography():
    concepts = [Concept("clothes"), *(Concept(n, n, "clothes") for n in ("Men's", "T-shirts"))]
    placer = lf.Placer(bag).fit(lf.Taxonomy(concepts))
    with pytest.warns(UserWarning, match="already in the taxonomy"):
        found = placer.place(["Men\u2019s", "T\u2011shirts"])
    assert [first.existing for first, *_ in found] == [("Men's",), ("T-shirts",)]


ODD = {
    "one concept": [Concept("tea")],
    "no edges": [Concept(name) for name in ("tea", "bread", "soap", "nail")],
    "flat": [Concept("tea"), *(Concept(f"kind {i}", parents="tea") for i in range(40))],
    "chain": [Concept(f"{i}", f"tea {i}", [f"{i - 1}"] * (i > 0)) for i in range(1200)],
    "cycle": [Concept("a", "tea", "b"), Concept("b", "drink", "a"), Concept("c", "chai", "a")],
    "only a cycle": [Concept("a", "tea", "b"), Concept("b", "drink", "a")],
    "one label": [Concept(f"{i}", "tea", [f"{i // 4}"] * (i > 0)) for i in range(60)],
    "no words": [Concept("a", "+"), Concept("b", "?!", "a", "..", "--"), Concept("c", "€", "a")],
    "unspaced": [Concept("茶"), Concept("緑茶", parents="茶"), Concept("紅茶", parents="茶")],
    "many parents": [*map(Concept, map(str, range(99))), Concept("tea", "", map(str, range(99)))],
}


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")
@pytest.mark.parametrize("shape", ODD)
def test_any_shape_of_taxonomy_works(shape):
    tree = lf.Taxonomy(ODD[shape])
    placer = lf.Placer(bag).fit(tree)
    asked = placer.place(["iced tea", "?", "iced"], definitions=["", "", "a tea"])
    placer.place("tea")
    for found in (*asked, placer.match("iced tea")):
        assert found and 0 <= sum(suggestion.probability for suggestion in found) <= 1
    if shape in ("no edges", "flat"):
        assert asked[0][0].id == "tea"
    edges = {(c.id, up) for c in tree.values() if not tree.children(c) for up in c.parents}
    doubts = placer.audit()
    assert {(doubt.id, doubt.parent) for doubt in doubts} == edges
    assert all(0 <= doubt.probability <= 1 for doubt in doubts)
    assert str(placer.report)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: p.place("a", k=0), "k is 0"),
        (lambda p: p.place([1.5]), "1.5 is not a text"),
        (lambda p: p.place(pd.DataFrame({"term": ["a"]})), "list or column"),
        (lambda p: p.place(["a", "b"], definitions="c"), "1 definitions for 2 terms"),
        (lambda p: p.match("a", within="soap"), "no concept has the id or name 'soap'"),
        (lambda p: p.match("a", within="Drink"), "did you mean 'Drinks'"),
        (lambda p: p.match("a", within=[]), "within is empty"),
        (lambda p: lf.Placer(bag).place("a"), "not fitted"),
        (lambda p: lf.Placer(bag, sead=1), "did you mean 'seed'"),
        (lambda p: lf.Placer(bag).fit("shop.csv"), "Taxonomy.load"),
        (lambda p: lf.Placer(bag).fit(shop(), examples=["ab"]), r"\(text, id\) pairs"),
        (lambda p: lf.Placer(bag).fit(shop(), examples={"a": "soap"}), "'soap'"),
        (lambda p: lf.Placer(lambda texts: 0 * bag(texts)).fit(shop()), "knows no word"),
    ],
)
def test_mistakes_are_named(small, call, message):
    with pytest.raises((ValueError, KeyError), match=message):
        call(small)
