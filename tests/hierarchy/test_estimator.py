import pickle

import made_up
import numpy as np
import pytest

import lear_fast as lf
from lear_fast import HierarchyEncoder


def fit(tree, encoder=made_up.encoder, **options):
    return HierarchyEncoder(encoder, **{"threads": 1} | options).fit(tree)


def test_a_new_text_finds_its_ancestors(model):
    assert (model.probability("iced tea", ["Tea", "Drinks", "Goods"]) > 0.5).all()
    assert (model.probability("iced tea", ["Coffee", "Tools", "Hat", "red tea"]) < 0.2).all()
    assert model.probability("Drinks", "iced tea") < 0.05
    found = model.vectors_.hypernyms(model.encode(["cordless drill", "straw hat"]), 3)
    assert [{id for id, _ in ranking} for ranking in found] == [
        {"m-drill", "f-tools", "root"},
        {"m-hat", "f-clothes", "root"},
    ]


def test_the_vectors_hold_the_closed_hierarchy(model):
    space, tree = model.vectors_, made_up.taxonomy()
    assert space.words == list(tree) and space.distance == "d2"
    for id in tree:
        if ancestors := tree.ancestors(id):
            assert set(dict(space.hypernyms(id, len(ancestors)))) == set(ancestors)
            assert (np.diff(space.generality([id, *ancestors])) > 0).all()


def test_outsiders_get_low_probabilities(model):
    outsiders = ["melanoma", "string theory", "the moon landing", "zebra", "a long holiday"]
    values = model.probability(outsiders, "Goods")
    assert values.max() < 0.5 and values.mean() < 0.25


def test_the_hierarchy_s_own_pairs_are_certain(model):
    assert list(model.probability("red tea", ["red-tea", "m-tea", "Drinks", "root"])) == [1] * 4
    assert (model.probability("Tea", ["red tea", "Coffee", "Tools"]) < 0.1).all()


def test_names_get_their_concepts_rows(model):
    rows = model.encode(["Tea", " TEA ", "leaf thing", "iced tea", "iced tea", "root"])
    assert rows.dtype == np.float32 and rows.shape == (6, model.vectors_.matrix.shape[1])
    assert (rows[:3] == model.vectors_["m-tea"]).all() and (rows[3] == rows[4]).all()
    assert (rows[5] != model.vectors_["root"]).any()  # only `probability` takes ids
    assert model.encode("Tea").shape == (1, rows.shape[1])
    assert model.encode([]).shape == (0, rows.shape[1])


def test_the_forms_of_a_question(model):
    value = model.probability("iced tea", "Drinks")
    assert isinstance(value, float)
    assert model.probability("iced tea", made_up.taxonomy()["f-drinks"]) == value
    both = model.probability(np.array(["iced tea", "iced tea"]), iter(["f-drinks", "Tools"]))
    assert both.shape == (2,) and both[0] == pytest.approx(value) and both[1] < 0.1
    assert model.probability([], "Tea").shape == model.probability([], []).shape == (0,)
    with pytest.raises(ValueError, match="pair them up"):
        model.probability(["a"], ["b", "c"])
    with pytest.raises(KeyError, match="no concept has the id '7'"):
        model.probability("iced tea", 7)
    for bad in ([None], [float("nan")], b"tea", {"a": 1}, [["tea"]], None, 7):
        with pytest.raises(ValueError, match="text"):
            model.encode(bad)


def test_an_unreadable_text_is_a_kind_of_nothing(model):
    with pytest.warns(UserWarning, match="no known word"):
        assert not model.encode(["123", ""]).any()
        assert model.probability("123", "Goods") == model.probability("red tea", "123") == 0


def test_an_index_ranks_as_the_exact_search(model):
    titles = ["iced tea", "black tea", "hand saw", "rain coat", "ski boot"]
    products = lf.Vectors(titles, model.encode(titles))
    query = model.vectors_["f-clothes"]
    scores = products.index_vectors() @ products.index_queries(query, kind="hyponyms")[0]
    exact = [title for title, _ in products.hyponyms(query, 5)]
    assert [titles[row] for row in np.argsort(-scores)] == exact
    assert set(exact[:2]) == {"rain coat", "ski boot"}


def test_the_report_stands_beside_the_vote(model):
    report = model.report_
    assert (report.concepts, report.held_out) == (85, 45)
    assert min(*report.model[:3], *report.vote[:3]) > 0.8 and report.calibration_error < 0.15
    assert "vote" in str(report) and f"{report.model.up:.3f}" in str(report)


def test_the_report_is_low_when_names_say_nothing():
    tree = made_up.taxonomy()
    words = ["".join(letters) for letters in np.random.default_rng(0).choice([*"abcdef"], (85, 9))]
    renamed = [lf.Concept(id, word, tree[id].parents) for id, word in zip(tree, words, strict=True)]
    model = fit(lf.Taxonomy(renamed))
    assert model.report_.model.up < 0.8 and model.report_.model.down < 0.6
    assert model.probability([word + "z" for word in words], "m-tea").mean() < 0.25


def test_only_the_seed_changes_the_result(model):
    def stored(model):
        return pickle.dumps(model.__getstate__()["model"])

    assert stored(fit(made_up.taxonomy(), threads=3)) == stored(model)
    assert (fit(made_up.taxonomy(), seed=2**63).vectors_.matrix != model.vectors_.matrix).any()


def test_progress_is_reported_and_an_interrupt_keeps_the_old_model(model):
    events = []

    def interrupt(event):
        events.append(event)
        if event.stage == "training" and event.done:
            raise KeyboardInterrupt

    copy = pickle.loads(pickle.dumps(model))
    copy.progress = interrupt
    with pytest.raises(KeyboardInterrupt):
        copy.fit(lf.Constraints(hypernyms=made_up.pairs()[:30]))
    assert copy.vectors_.words == model.vectors_.words
    first = [event for event in events if event.stage == "validating, 1 of 5"]
    losses = [event.loss for event in first if event.loss is not None]
    assert first[-1].done == first[-1].total and losses[-1] < losses[0] / 2


def test_constraints_with_synonyms_and_antonyms():
    hypernyms = [*made_up.pairs(), ("chai", "brew")]
    model = fit(
        {
            "hypernyms": hypernyms,
            "synonyms": [("brew", "Tea")],
            "antonyms": [("hot day", "cold day")],
        }
    )
    assert (model.vectors_["brew"] == model.vectors_["Tea"]).all()
    assert model.probability("chai", "Drinks") == 1
    before = made_up.encoder(["hot day", "cold day"])
    assert lf.Vectors(["a", "b"], before).similarity("a", "b") > 0.3
    assert model.vectors_.similarity("hot day", "cold day") < 0.1


def test_awkward_concepts():
    odd = [
        lf.Concept("1", "123", "m-tea"),
        lf.Concept("2", "Tea"),
        lf.Concept("3", "rusty saw"),
    ]
    with pytest.warns(UserWarning, match="1 concepts have no known word.*123"):
        model = fit(lf.Taxonomy(made_up.concepts() + odd))
    assert model.probability(1, "Drinks") == 1
    assert model.probability(3, "Saw") > 0.5  # it has no edge, so its name decides
    with pytest.warns(UserWarning, match="share a name"):
        assert (model.encode("Tea") == model.vectors_["m-tea"]).all()


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (lf.Taxonomy([]), "too few is-a edges"),
        (lf.Taxonomy(made_up.concepts()[:20]), "19 concepts have a parent, and at least 20"),
        (lf.Constraints(synonyms=made_up.pairs()), "too few is-a edges"),
        (lf.Constraints(), "too few is-a edges"),
        (lf.Constraints(hypernyms=[(str(i), "0") for i in range(1, 30)]), "encoder can read"),
        (lf.Constraints(hypernyms=[(i, 0) for i in range(1, 30)]), "numbers as terms"),
        ("tree.csv", "Taxonomy.load"),
    ],
)
def test_what_cannot_be_learned_is_refused(tree, message):
    with pytest.raises(ValueError, match=message):
        fit(tree)


def test_a_constant_encoder_is_refused():
    with pytest.raises(ValueError, match="same direction"):
        fit(made_up.taxonomy(), lambda texts: np.ones((len(texts), 3)))


def test_before_fitting():
    model = pickle.loads(pickle.dumps(HierarchyEncoder(made_up.encoder)))
    assert not hasattr(model, "vectors_") and "not fitted" in repr(model)
    with pytest.raises(ValueError, match="call fit"):
        model.encode(["tea"])
