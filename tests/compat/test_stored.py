"""What users stored with a release opens whole."""

import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lear_fast as lf

HERE = Path(__file__).parent
RELEASED = HERE / "released"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())
NEW = np.array(EXPECTED["new"], np.float32)

# scikit-learn warns of a pickle from any other version than its own.
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def unpickle(name):
    return pickle.loads((RELEASED / f"{name}.pickle").read_bytes())


def check_vectors(vectors, kind):
    assert type(vectors) is lf.Vectors
    assert vectors.words == EXPECTED["words"]
    assert_array_equal(vectors.matrix, np.array(EXPECTED[kind], np.float32))
    assert_array_equal(vectors["café"], vectors.matrix[3])
    assert vectors.most_similar(vectors["oak"], 1)[0][0] == "oak"
    assert vectors.distance == ("d3" if kind == "specialised" else "d2")
    report = vectors.report
    if kind == "specialised":
        assert EXPECTED["options"].items() <= report.options.items()
        assert (report.loss, report.words_moved, report.words_unmoved) == (EXPECTED["loss"], 9, 15)
        counts = report.pairs["hypernyms"]
        assert (counts.given, counts.used, counts.trained) == (4, 3, 3)
        assert counts.dropped == {"unknown word": 1}
        assert counts.examples == {"unknown word": [("elf", "animal")]}
        assert (report.terms_folded, report.cycles, report.words_carried) == (0, 0, 0)
        assert (report.zero_rows, report.kernels) == (0, "avx512")
    elif kind == "refined":
        assert (report.method, report.window) == ("mlle", (0, 24))
        assert (report.words, report.zero_rows) == (24, 0)
        assert report.options == EXPECTED["refine options"]
    else:
        assert report is None


def check_specialiser(model):
    check_vectors(model.vectors_, "specialised")
    assert_allclose(model.transform(NEW), EXPECTED["carried"], atol=1e-4)


def check_options(model):
    model.fit(lf.load(RELEASED / "plain.npz"), EXPECTED["pairs"])
    assert EXPECTED["options"].items() <= model.vectors_.report.options.items()


def test_no_kept_file_has_changed():
    lines = (HERE / "SHA256SUMS").read_text().splitlines()
    kept = [path for folder in HERE.glob("[a-z]*/") for path in folder.glob("*.*")]
    found = {f"{hashlib.sha256(p.read_bytes()).hexdigest()}  {p.relative_to(HERE)}" for p in kept}
    assert found == set(lines)


@pytest.mark.parametrize(
    "suffix", ["vec", "glove", "bin", "vec.gz", "vec.bz2", "vec.xz", "vec.zip"]
)
def test_files_in_common_formats(suffix):
    check_vectors(lf.load(RELEASED / f"plain.{suffix}"), "plain")


def test_numbered_rows():
    vectors = lf.load(RELEASED / "numbered.npy")
    assert vectors.words == list(range(24))
    assert_array_equal(vectors.matrix, np.array(EXPECTED["plain"], np.float32))


@pytest.mark.parametrize("kind", ["plain", "specialised", "refined"])
def test_vectors(kind, tmp_path):
    for vectors in (lf.load(RELEASED / f"{kind}.npz"), unpickle(kind)):
        check_vectors(vectors, kind)
        vectors.save(tmp_path / "again.npz")
        check_vectors(lf.load(tmp_path / "again.npz"), kind)
        check_vectors(pickle.loads(pickle.dumps(vectors)), kind)


def test_specialiser(tmp_path):
    check_vectors(lf.load(RELEASED / "specialiser.npz"), "specialised")
    for model in (lf.Specialiser.load(RELEASED / "specialiser.npz"), unpickle("specialiser")):
        check_specialiser(model)
        model.save(tmp_path / "again.npz")
        check_specialiser(lf.Specialiser.load(tmp_path / "again.npz"))
        check_specialiser(pickle.loads(pickle.dumps(model)))
        check_options(model)
    check_options(unpickle("unfitted-specialiser"))


def test_constraints():
    constraints = unpickle("constraints")
    for relation, pairs in EXPECTED["pairs"].items():
        assert getattr(constraints, relation) == list(map(tuple, pairs))
    assert len((constraints | constraints).closure().without(["oak"]).hypernyms) == 3


def test_geodesic_mlle():
    model = unpickle("mlle")
    assert_array_equal(model.embedding_, EXPECTED["embedding"])
    assert (model.n_neighbors_, model.n_features_in_, len(model.get_feature_names_out())) == (
        10,
        4,
        4,
    )
    for copy in (model, pickle.loads(pickle.dumps(model))):
        assert_allclose(copy.transform(NEW), EXPECTED["placed"], atol=1e-5)
    fresh = unpickle("unfitted-mlle").fit(np.array(EXPECTED["plain"], np.float32))
    assert_allclose(fresh.transform(NEW), EXPECTED["placed"], atol=1e-4)


def test_results():
    results = unpickle("results")
    result = results["scored"]
    assert (result.score, result.measure) == (EXPECTED["score"], "spearman")
    assert (result.pairs, result.total, result.coverage) == (3, 3, 1)
    assert "scored" in repr(results)
