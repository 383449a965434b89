"""Matching: examples, exact names, negations and numbers, and texts that are off topic."""

import pickle

import numpy as np
import pytest
from shops import bag, families, shop

import lear_fast as lf
from lear_fast import Concept
from lear_fast.encoders.encoder import Encoder
from lear_fast.io import archive
from lear_fast.placement.features import FEATURES
from lear_fast.placement.inputs import as_examples
from lear_fast.placement.model import Runtime, encode_corpus
from lear_fast.placement.qualifiers import qualifiers
from lear_fast.placement.tasks import match

RUNTIME = Runtime(Encoder(bag, ""), 1, False)
NOTHING = np.empty(0, int)


def words(rng, count):
    return ["".join(letters) for letters in rng.choice(list("bcdfghjklmpqrtw"), (count, 7))]


def titles(count, seed, noise=0.0):
    """Texts with a code word for one of 20 leaves. A share `noise` has a random one's label."""
    rng, codes = np.random.default_rng(seed), words(np.random.default_rng(99), 20)
    kinds = rng.integers(20, size=count)
    labels = np.where(rng.random(count) < noise, rng.integers(20, size=count), kinds)
    rows = zip(kinds, words(rng, count), labels, strict=True)
    return [(f"{codes[kind]} {word}", f"g{label // 5}.{label % 5}") for kind, word, label in rows]


def flat(*labels):
    return lf.Taxonomy([Concept("root"), *(Concept(label, label, "root") for label in labels)])


def ranker_of(placer):
    return placer._fitted().tasks["match"].ranker


def first(placer, text, **options):
    found = placer.match(text, **options)[0]
    return found.id, found.probability


@pytest.fixture(scope="module")
def taught():
    return lf.Placer(bag, threads=1).fit(families(8, 5), examples=titles(500, 0, noise=0.4))


def test_the_report_and_the_probabilities_follow_the_examples(taught):
    texts, ids = zip(*titles(600, 1, noise=0.4), strict=True)
    found = [suggestions[0] for suggestions in taught.match(texts)]
    accuracy = np.mean([s.id == id for s, id in zip(found, ids, strict=True)])
    report = taught.report.match
    assert (report.questions, report.measured_on) == (500, "held-out examples")
    assert accuracy > 0.55 > report.baselines["nearest name"]
    assert report.top1 == pytest.approx(accuracy, abs=0.07)
    assert np.mean([s.probability for s in found]) == pytest.approx(accuracy, abs=0.08)


def test_learning_from_examples_survives_saving_and_threads(taught, tmp_path):
    texts = [text for text, _ in titles(5, 0) + titles(5, 2)]
    taught.save(tmp_path / "placer.npz")
    again = lf.Placer(bag, threads=3).fit(families(8, 5), examples=titles(500, 0, noise=0.4))
    loaded = lf.Placer.load(tmp_path / "placer.npz", encoder=bag)
    for other in (again, loaded, pickle.loads(pickle.dumps(taught))):
        assert other.match(texts) == taught.match(texts) and other.report == taught.report
    assert [taught.match(text) for text in texts] == taught.match(texts)


@pytest.mark.parametrize("extras", [{"trust": [0.9, 0]}, {"trust": [1]}, {"gate": {"version": 1}}])
def test_damaged_settings_are_refused(taught, tmp_path, extras):
    taught.save(path := tmp_path / "placer.npz")
    state = archive.read(path, "placer", dict)
    state["model"]["extras"]["match"] |= extras
    archive.write(path, "placer", state)
    with pytest.raises(ValueError, match="damaged"):
        lf.Placer.load(path, encoder=bag)


def test_repeating_the_examples_does_not_flatter_the_report():
    rng = np.random.default_rng(0)
    examples = [(text, f"g{rng.integers(4)}.{rng.integers(5)}") for text in words(rng, 60)]
    report = lf.Placer(bag).fit(families(4, 5), examples=examples * 3).report.match
    assert report.questions == 60 and report.top1 < 0.25


def test_one_example_for_each_concept_does_not_count_against_it():
    rng = np.random.default_rng(0)
    names, codes = words(rng, 150), words(rng, 150)
    examples = {f"{code} sample": name for code, name in zip(codes, names, strict=True)}
    placer = lf.Placer(bag).fit(flat(*names), examples=examples)
    assert not any(name.startswith("examples.") for name in ranker_of(placer).feature_names)
    assert placer.report.match.measured_on == "held-out examples"


def test_without_enough_examples_the_report_says_what_it_measured():
    assert "on held-out synonyms. Real texts" in str(lf.Placer(bag).fit(families(4, 5)).report)
    report = lf.Placer(bag).fit(families(4, 5), examples=titles(3, 0)).report.match
    assert report.questions == 23 and "synonyms and examples" in report.measured_on


def test_a_held_out_example_gets_the_features_of_a_new_text():
    tree, examples = families(4, 5), titles(60, 0)
    whole = encode_corpus(tree, as_examples(examples, tree), RUNTIME)
    hidden = match.sample_holdout(whole, np.random.default_rng(0))[0]
    queries, _ = match.held_out_queries(whole, hidden)
    kept = [example for example in examples if example[0] not in queries.names]
    rest = encode_corpus(tree, as_examples(kept, tree), RUNTIME)
    held_out = match.featurizer_factory(whole, True)(hidden).transform(queries)
    fresh = match.featurizer_factory(rest, True)(NOTHING).transform(queries)
    names = FEATURES["match_examples"]
    assert tuple(sorted(fresh.features)) == names and len(kept) == 55
    assert np.array_equal(held_out.candidates, fresh.candidates)
    present = fresh.candidates >= 0
    np.testing.assert_allclose(
        held_out.matrix(names)[present], fresh.matrix(names)[present], atol=1e-5
    )


def test_repeated_examples_share_the_probability_by_their_counts():
    examples = [("house red", "tea")] * 9 + [("House  red", "cake")]
    found = lf.Placer(bag).fit(shop(), examples=examples).match("house red", k=2)
    assert {s.id: s.probability for s in found} == pytest.approx(
        {"tea": 0.9, "cake": 0.1}, abs=0.05
    )


def test_a_text_gets_its_own_example_however_noisy_the_others_are():
    rng = np.random.default_rng(0)
    texts = [form for word in words(rng, 80) for form in (word, word.upper())]
    examples = {text: f"g{rng.integers(4)}.{rng.integers(5)}" for text in texts}
    placer = lf.Placer(bag).fit(families(4, 5), examples=examples)
    assert [found[0].id for found in placer.match(texts)] == list(examples.values())
    assert np.mean([found[0].probability for found in placer.match(map(str.title, texts))]) < 0.35


def test_an_example_overrules_a_name_unless_its_concept_is_excluded():
    placer = lf.Placer(bag).fit(shop(), examples={"mint tea": "cake"})
    assert first(placer, "Mint tea")[0] == "cake"
    assert placer.match("Mint tea")[0].existing == ("mint tea",)
    assert first(placer, "Mint tea", leaves_only=True)[0] == "mint tea"


@pytest.mark.parametrize(("every", "low", "high"), [(1, 0.95, 1), (2, 0.3, 0.7)])
def test_the_examples_set_the_probability_of_an_exact_name(every, low, high):
    rng = np.random.default_rng(0)
    names = words(rng, 120)
    examples = [
        (n, names[rng.integers(120)] if i % every else n) for i, n in enumerate(names[:100])
    ]
    found = lf.Placer(bag).fit(flat(*names), examples=examples).match(names[100:])
    assert [suggestions[0].id for suggestions in found] == names[100:]
    assert low < np.mean([suggestions[0].probability for suggestions in found]) <= high


def test_the_name_with_the_same_case_wins():
    memory = Concept("memory", "random-access memory", "root", ["RAM"])
    placer = lf.Placer(bag).fit(lf.Taxonomy([*flat("ram", "dog").values(), memory]))
    found = [first(placer, text) for text in ("RAM", "ram", "Ram", "DOG")]
    assert [id for id, _ in found] == ["memory", "ram", "ram", "dog"]
    assert min(probability for _, probability in found) > 0.85


def test_an_id_names_its_concept_unless_it_is_a_name_too():
    concepts = [Concept("U:1", "metre"), Concept("7", "second"), Concept("U:3", "7")]
    placer = lf.Placer(bag).fit(lf.Taxonomy(concepts))
    assert first(placer, " U:1") == ("U:1", pytest.approx(0.99, abs=0.01))
    assert first(placer, "7")[0] == "U:3"


def test_a_name_is_found_though_the_encoder_lacks_its_words():
    vectors = lf.Vectors(["root", "tea", "cake"], bag(["root", "tea", "cake"]))
    with pytest.warns(UserWarning, match="no known word"):
        placer = lf.Placer(vectors).fit(flat("tea", "cake", "Rooibos"))
    with pytest.warns(UserWarning, match=r"no suggestion.*\(2 of them\)"):
        name, unknown, blank = placer.match(["rooibos", "oolong", " "])
    assert [(s.id, s.probability) for s in name] == [("Rooibos", 0.99)] and unknown == blank == []


def test_a_related_name_matches_but_yields_to_a_label(tmp_path):
    (tmp_path / "a.obo").write_text(
        'format-version: 1.2\n\n[Term]\nid: W:1\nname: fog\nsynonym: "pea-souper" NARROW []\n'
        'synonym: "mist" RELATED []\n\n[Term]\nid: W:2\nname: mist\nis_a: W:1\n'
    )
    lf.Placer(bag).fit(lf.Taxonomy.load(tmp_path / "a.obo")).save(tmp_path / "placer.npz")
    placer = lf.Placer.load(tmp_path / "placer.npz", encoder=bag)
    related, label = (found[0] for found in placer.match(["pea-souper", "mist"]))
    assert (related.id, related.existing, label.id) == ("W:1", (), "W:2")
    assert min(related.probability, label.probability) >= 0.99


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Non-alcoholic cider", "alcoho=- cider=+"),
        ("cider without any alcohol", "cider=+ alcoho=-"),
        ("Unsweetened, sugar\u2011free", "sweete=- sugar=-"),
        ("uniform underwear", "unifor=+ underw=+"),
        ("low fat, alcohol free beers", "beer=+"),
        ("type XIV, stage 2b", "type=+ xiv=+ stage=+ type#=14 stage#=2"),
        ("茶 ?", ""),
    ],
)
def test_qualifiers(text, expected):
    assert qualifiers(text) == tuple(expected.split())


def test_a_negation_picks_the_negative_concept():
    placer = lf.Placer(bag).fit(flat("woven cloth", "non-woven cloth", "safe toys", "unsafe toys"))
    texts = ["cloth not woven", "cloth woven", "toys not safe", "toys safe"]
    found = [suggestions[0].id for suggestions in placer.match(texts)]
    assert found == ["non-woven cloth", "woven cloth", "unsafe toys", "safe toys"]


@pytest.mark.parametrize("wording", ["disease type {}", "type {} disease of children"])
def test_roman_and_arabic_numerals_are_alike(wording):
    roman = ["I", "II", "III", "IV", "V", "VI", "VII"]
    for known, asked in ((roman, range(1, 8)), (range(1, 8), roman)):
        names = [f"disease type {number}" for number in known]
        found = lf.Placer(bag).fit(flat(*names)).match(map(wording.format, asked))
        assert [suggestions[0].id for suggestions in found] == names


def test_texts_that_are_off_topic_get_little_probability():
    def wide(texts):
        return np.hstack([bag(texts, salt) for salt in range(8)])

    placer = lf.Placer(wide).fit(shop())
    unrelated = placer.match(words(np.random.default_rng(0), 20), k=48)
    ambiguous = placer.match(["lemon tea", "green apple", "fruit bread", "orange cake"])
    highest = max(sum(s.probability for s in found) for found in unrelated)
    assert highest < 0.2 < min(found[0].probability for found in ambiguous)
