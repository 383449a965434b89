"""From terms to rows, and the report's account of it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lear_fast as lf
from lear_fast.lear.matching import match
from lear_fast.space.reports import PairCounts
from lear_fast.space.vocabulary import Vocabulary


def space(words):
    return lf.Vectors(words, np.random.default_rng(0).normal(size=(len(words), 4)))


@pytest.mark.parametrize(
    ("words", "term", "prefix", "row", "folded"),
    [
        (["apple", "Apple"], "Apple", "", 1, False),
        (["APPLE", "apple"], "Apple", "", 1, True),
        (["x", "APPLE", "Apple"], "apple", "", 1, True),
        (["hot dog", "hot_dog"], "hot_dog", "", 1, False),
        (["x", "Hot_Dog"], "hot dog", "", 1, True),
        (["x", "hot dog"], "hot_dog", "", 1, True),
        (["x", "café"], "cafe\u0301", "", 1, True),
        (["x", "cafe"], "café", "", -1, False),
        (["x", "1990"], 1990, "", 1, True),
        (["x", "en_dog"], "dog", "", -1, False),
        (["x", "en_dog"], "dog", "en_", 1, False),
        (["x", "dog"], "en_dog", "en_", 1, False),
        (["x", "en_dog"], "en_dog", "en_", 1, False),
        (["x", "/c/en/hot_dog"], "Hot dog", "/c/en/", 1, True),
    ],
)
def test_an_exact_match_wins_and_a_folded_one_is_marked(words, term, prefix, row, folded):
    rows, marked = Vocabulary(words).find([term], prefix)
    assert (rows.tolist(), marked.tolist()) == ([row], [0] * folded)


def test_the_report_accounts_for_every_pair():
    vectors = space(["hot", "cold", "dog", "hound", "animal", "pad", "spare"])
    vectors.matrix[5] = 0
    constraints = lf.Constraints(
        antonyms=[("hot", "cold"), ("cold", "hot")],
        synonyms=[("Dog", "hound"), ("cold", "hot"), ("dog", "DOG"), ("dog", "pad"), ("a", "dog")],
        hypernyms=[("dog", "animal"), ("animal", "dog"), ("hound", "dog"), ("hot", "cold")],
    )
    report = lf.specialise(vectors, constraints).report

    def counts(given, used, trained, examples):
        listed = {reason: [pair] for reason, pair in examples.items()}
        return PairCounts(given, used, trained, dict.fromkeys(examples, 1), listed)

    conflict = {"among the antonyms": ("hot", "cold")}
    unfit = {
        "unknown word": ("a", "dog"),
        "all-zero vector": ("dog", "pad"),
        "self-pair": ("dog", "dog"),
    }
    assert report.pairs == {
        "antonyms": counts(2, 1, 2, {"repeat": ("hot", "cold")}),
        "synonyms": counts(5, 1, 2, conflict | unfit),
        "hypernyms": counts(4, 2, 2, conflict | {"among the synonyms": ("hound", "dog")}),
    }
    assert (report.terms_folded, report.cycles, report.zero_rows) == (2, 1, 1)
    assert (report.words_moved, report.words_unmoved) == (5, 1)
    assert "synonyms: 1 of 5 pairs used\n  1 dropped, unknown word: ('a', 'dog')" in str(report)


def test_terms_that_were_taken_out_are_not_counted():
    constraints = lf.Constraints(synonyms=[("A", "b"), ("C", "b")]).without(["c"])
    assert lf.specialise(space(["a", "b", "c"]), constraints).report.terms_folded == 1


SOME_PAIRS = st.lists(st.tuples(*[st.sampled_from("abcdefx")] * 2), max_size=15)


@pytest.mark.filterwarnings("ignore:.*in the vocabulary")
@given(SOME_PAIRS, SOME_PAIRS, SOME_PAIRS)
def test_the_pairs_kept_agree_with_set_arithmetic(synonyms, antonyms, hypernyms):
    words, antonyms = list("abcdef"), [*antonyms, ("a", "b")]
    constraints = lf.Constraints(synonyms=synonyms, antonyms=antonyms, hypernyms=hypernyms)
    found = match(constraints, Vocabulary(words), np.ones(6, bool), "")

    def rows(pairs):
        return {(words.index(a), words.index(b)) for a, b in pairs if a != b and "x" not in a + b}

    opposed, alike = (rows(p) | rows(pair[::-1] for pair in p) for p in (antonyms, synonyms))
    expected = [alike - opposed, rows(hypernyms) - alike - opposed, opposed]
    assert [list(map(tuple, p.tolist())) for p in found.pairs] == list(map(sorted, expected))
    for counts in found.counts.values():
        assert counts.given == counts.used + sum(counts.dropped.values())


def test_the_same_pairs_give_the_same_vectors_in_any_form(write):
    vectors = space(["car", "auto", "motor_car", "big", "large", "vehicle"])
    synonyms = [("car", "auto"), ("car", "motor_car"), ("big", "large")]
    hypernyms = [("car", "vehicle"), ("auto", "vehicle")]
    expected = lf.specialise(vectors, {"synonyms": synonyms, "hypernyms": hypernyms}).matrix
    forms = [
        ("car auto motor_car\nbig large\n", "auto vehicle\ncar vehicle\ncar vehicle\n", ""),
        (
            "word;synonym\r\nLarge;big\r\nbig;large\r\nMotor car;car\r\nauto;car\r\ncar;car\r\n",
            "parent,child\nvehicle,auto\nvehicle,car\nvehicle,tram\n",
            "",
        ),
        (
            "en_car en_auto en_motor_car\nen_big en_large",
            "en_car\ten_vehicle\nen_auto\ten_vehicle",
            "en_",
        ),
    ]
    for alike, above, prefix in forms:
        files = {"synonyms": write(alike, "a"), "hypernyms": write(above, "b")}
        np.testing.assert_array_equal(lf.specialise(vectors, files, prefix=prefix).matrix, expected)


def test_few_matches_warn_with_the_share():
    pairs = [("a", "b")] + [("a", f"x{i}") for i in range(9)]
    with pytest.warns(UserWarning, match=r"only 10\.0% of the 10 pairs"):
        lf.specialise(space(["a", "b"]), {"synonyms": pairs})


def test_a_relation_with_no_match_warns():
    with pytest.warns(UserWarning, match=r"none of the 1 antonyms.*'en_a'"):
        lf.specialise(space(["a", "b"]), {"synonyms": [("a", "b")], "antonyms": [("en_a", "en_b")]})


def test_a_vocabulary_that_is_only_small_gets_no_advice_on_prefixes():
    pairs = [("a", "b"), *((f"word{i}", f"other_{i}") for i in range(20))]
    with pytest.warns(UserWarning, match="only 4.8% of the 21 pairs") as caught:
        lf.specialise(space(["a", "b"]), {"synonyms": pairs})
    assert "prefix" not in str(caught[0].message)


@pytest.mark.parametrize(
    ("words", "pairs", "message"),
    [
        (["en_a", "en_b"], [("a", "b")], r"\('a', 'b'\).*'en_a', 'en_b'.*prefix="),
        (["a", "b"], [], "hold no pair"),
        (["a", "b"], [("a", "A")], r"no pair is left to train on \(self-pair\)"),
        ([0, 1], [(0, 1), (1, 2)], "row 2 is out of range"),
        ([0, 1], [(0, -1)], "row -1 is out of range"),
    ],
)
def test_nothing_to_train_on_is_an_error(words, pairs, message):
    with pytest.raises(ValueError, match=message):
        lf.specialise(space(words), {"synonyms": pairs})
