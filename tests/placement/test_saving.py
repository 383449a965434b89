"""A saved Placer gives the same answers, and only with the encoder that was fitted."""

import json
import pickle
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from shops import bag, families, shop

import lear_fast as lf
from lear_fast.io import archive

KEPT = Path(__file__).parents[1] / "compat" / "version2"


@pytest.fixture(scope="module")
def placer():
    return lf.Placer(bag, prefix="q ").fit(families(6, 6), examples=[("a title", "g1")])


@pytest.fixture
def path(placer, tmp_path):
    placer.save(tmp_path / "placer.npz")
    return tmp_path / "placer.npz"


def answers(placer):
    placed = placer.place(["one", "two"], definitions=["", "a thing"])
    return placed, placer.match("title"), placer.audit(), placer.report, dict(placer.taxonomy)


def test_a_loaded_or_pickled_placer_gives_the_same_answers(placer, path):
    expected = answers(placer)
    assert answers(lf.Placer.load(path, encoder=bag)) == expected
    assert answers(pickle.loads(pickle.dumps(placer))) == expected
    with np.load(path, allow_pickle=False) as members:
        assert all(members[name].dtype != object for name in members)


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (None, "give the same again"),
        (partial(bag, salt=1), "not the one that was fitted.*another vector"),
        (lambda texts: bag(texts)[:, :8], "8 columns and not 32"),
    ],
)
def test_another_encoder_is_an_error(path, encoder, message):
    with pytest.raises(ValueError, match=message):
        lf.Placer.load(path, encoder=encoder)


def test_a_named_encoder_is_found_again_and_checked(tmp_path):
    words = sorted({word for id in shop() for word in id.split()})
    lf.Vectors(words, bag(words)).save(tmp_path / "words.vec")
    lf.Placer(tmp_path / "words.vec").fit(shop()).save(tmp_path / "placer.npz")
    assert lf.Placer.load(tmp_path / "placer.npz").place("lime tea")[0].id == "tea"
    lf.Vectors(words, bag(words, salt=1)).save(tmp_path / "words.vec")
    with pytest.raises(ValueError, match="not the one that was fitted"):
        lf.Placer.load(tmp_path / "placer.npz").place("lime tea")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model.update(version=99), "upgrade lear_fast"),
        (lambda model: model.update(vectors=model["vectors"][1:]), "damaged"),
        (lambda model: model.update(examples=[["a title", -1]]), "damaged"),
        (lambda model: model.update(vectors=0 * model["vectors"]), "damaged"),
        (lambda model: model.update(vectors=1e20 * model["vectors"]), "damaged"),
        (lambda model: model["rankers"]["place"]["scale"].fill(0), "damaged"),
        (lambda model: model["rankers"]["place"]["features"].__setitem__(0, "x"), "damaged"),
        (lambda model: model["rankers"].pop("place"), "damaged"),
        (lambda model: model["taxonomy"]["synonym_rows"].fill(999), "damaged"),
        (lambda model: model["taxonomy"]["edges"].fill(-1), "damaged"),
        (lambda model: model["rankers"]["match"]["features"].pop(), "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(path, change, message):
    state = archive.read(path, "placer", dict)
    change(state["model"])
    archive.write(path, "placer", state)
    with pytest.raises(ValueError, match=message):
        lf.Placer.load(path, encoder=bag)


@pytest.mark.parametrize("name", ["placer.npz", "placer.pickle"])
def test_a_kept_placer_opens_whole_and_answers_as_it_did(name):
    """Its weights are for the features as they were: a changed feature needs a new name."""
    if name.endswith("npz"):
        kept = lf.Placer.load(KEPT / name, encoder=KEPT / "placer-words.vec")
    else:
        kept = pickle.loads((KEPT / name).read_bytes())
    expected = json.loads((KEPT / "placer.json").read_text())
    concepts, report = json.loads(
        json.dumps([list(map(asdict, kept.taxonomy.values())), asdict(kept.report)])
    )
    assert concepts == expected["concepts"]
    for task, figures in expected["report"].items():
        assert report[task].items() >= figures.items()
    definitions = ["", "a tea made with leaves"]
    found = kept.place(["iced lime tea", "iced rose"], k=3, definitions=definitions)
    found += kept.match(["toast loaf", "juice of plum"], k=3)
    for suggestions, probabilities in zip(found, expected["answers"], strict=True):
        assert {s.id: s.probability for s in suggestions} == pytest.approx(probabilities, rel=0.01)


def recorded_answers(placer):
    terms = ["iced lime tea", "iced juice", "iced plum juice"]
    found = placer.place(terms, k=2, definitions=["a tea made with lime", "", ""])
    found += placer.place(terms, k=2, jointly=True)
    found += placer.match(["toast loaf", "juice of plum", "morning drink"], k=2)
    return [{s.id: s.probability for s in suggestions} for suggestions in found]


def test_a_kept_placer_of_model_version_2_answers_as_it_did():
    folder = Path(__file__).parent / "version2"
    kept = lf.Placer.load(folder / "placer.npz", encoder=KEPT / "placer-words.vec")
    expected = json.loads((folder / "answers.json").read_text())
    assert kept.report.place.measured_on == "held-out leaves"
    for found, probabilities in zip(recorded_answers(kept), expected, strict=True):
        assert found == pytest.approx(probabilities, rel=0.01)
