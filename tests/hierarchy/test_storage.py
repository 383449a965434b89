import json
import pickle
from pathlib import Path

import made_up
import numpy as np
import pytest

import lear_fast as lf
from lear_fast import HierarchyEncoder
from lear_fast.io import archive

KEPT = Path(__file__).parent / "version1"
TEXTS = ["iced tea", "Tea", "leaf thing", "zebra"]


def assert_same(found, expected):
    assert found.vectors_.words == expected.vectors_.words
    assert found.report_ == expected.report_
    assert (found.encode(TEXTS) == expected.encode(TEXTS)).all()
    assert (found.probability(TEXTS, "Drinks") == expected.probability(TEXTS, "Drinks")).all()


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_saving_and_pickling_lose_nothing(model, saved):
    assert_same(HierarchyEncoder.load(saved, made_up.encoder), model)
    assert_same(pickle.loads(pickle.dumps(model)), model)


@pytest.mark.parametrize("name", ["model.npz", "model.pickle"])
def test_version_1_opens(name):
    if name.endswith("npz"):
        model = HierarchyEncoder.load(KEPT / name, encoder=made_up.encoder)
    else:
        model = pickle.loads((KEPT / name).read_bytes())
    expected = json.loads((KEPT / "expected.json").read_text())
    np.testing.assert_allclose(model.encode(TEXTS), expected["vectors"], atol=1e-4)
    np.testing.assert_allclose(model.probability(TEXTS, "Drinks"), expected["values"], atol=1e-3)
    assert model.report_.to_json() == expected["report"]


def test_another_encoder_is_refused(saved):
    with pytest.raises(ValueError, match="give the same one again"):
        HierarchyEncoder.load(saved)
    with pytest.raises(ValueError, match="not the one that was fitted"):
        HierarchyEncoder.load(saved, made_up.other_encoder)
    with pytest.raises(ValueError, match="10 columns"):
        HierarchyEncoder.load(saved, lambda texts: made_up.encoder(texts)[:, :10])


def test_a_named_encoder_that_has_changed_is_refused(tmp_path):
    words = sorted({w for c in made_up.concepts() for w in c.label.lower().split()})
    lf.Vectors(words, made_up.encoder(words)).save(tmp_path / "words.npz")
    fitted = HierarchyEncoder(tmp_path / "words.npz").fit(made_up.taxonomy())
    fitted.save(tmp_path / "model.npz")
    assert (
        HierarchyEncoder.load(tmp_path / "model.npz").probability("leafa leafb tea", "Drinks") > 0.5
    )
    lf.Vectors(words, made_up.other_encoder(words)).save(tmp_path / "words.npz")
    changed = HierarchyEncoder.load(tmp_path / "model.npz")
    assert changed.probability("Tea", "Drinks") == 1  # known concepts need no encoder
    with pytest.raises(ValueError, match="not the one that was fitted"):
        changed.encode(["leafa leafb tea"])


@pytest.mark.parametrize(
    ("keys", "change", "message"),
    [
        (["version"], lambda _: 2, "upgrade"),
        (["model", "network", "version"], lambda _: 2, "upgrade"),
        (["model", "network", "keys"], lambda keys: keys[1:], "damaged"),
        (["model", "network", "mean"], lambda mean: mean * np.nan, "damaged"),
        (["model", "rows"], lambda rows: rows[:, 1:], "damaged"),
        (["model", "curves"], lambda curves: curves[:1], "damaged"),
        (["model", "field", "exemplars"], lambda rows: rows[:, 1:], "damaged"),
        (["model", "catalogue", "bearers"], lambda rows: rows + 1, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(saved, keys, change, message):
    part = state = archive.read(saved, "hierarchy", dict)
    for key in keys[:-1]:
        part = part[key]
    part[keys[-1]] = change(part[keys[-1]])
    archive.write(saved, "hierarchy", state)
    with pytest.raises(ValueError, match=message):
        HierarchyEncoder.load(saved, made_up.encoder)
