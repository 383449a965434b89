"""The files in version1/ were saved by the first release. Never save them again."""

import json
from pathlib import Path

import numpy as np
import pytest

import lear_fast as lf
from lear_fast.space.reports import PairCounts, RefineReport

VERSION_1 = Path(__file__).parents[1] / "compat" / "version1"
WORDS = ["dog", "hot\ndog", "caf\udcc3", 7, "animal", ""]


def test_specialised_vectors_of_version_1_still_open():
    space = lf.load(VERSION_1 / "specialised.npz")
    assert (space.words, space.distance) == (WORDS, "d3")
    np.testing.assert_allclose(space["hot\ndog"], [0.6, 0.8], 1e-6)
    assert space.report.pairs["hypernyms"] == PairCounts(
        2, 1, 1, {"unknown word": 1}, {"unknown word": [("cat", "animal")]}
    )
    assert (space.report.options["epochs"], len(space.report.loss)) == (2, 2)
    assert "hypernyms: 1 of 2 pairs used" in str(space.report)


def test_refined_vectors_of_version_1_still_open():
    space = lf.load(VERSION_1 / "refined.npz")
    assert (space.words, space.matrix.shape, space[""].tolist()) == (WORDS, (6, 2), [0, 0])
    assert isinstance(space.report, RefineReport)
    assert (space.report.method, space.report.window, space.report.words) == ("whiten", (0, 5), 5)


@pytest.fixture(scope="module")
def space():
    vectors = lf.Vectors(WORDS, np.random.default_rng(0).normal(size=(6, 3)))
    return lf.specialise(vectors, {"synonyms": [("dog", 7), ("dog", "cat")]}, distance="d1")


def test_the_distance_and_either_report_read_back(space, tmp_path):
    for vectors in (space, lf.refine(space, method="whiten")):
        vectors.save(tmp_path / "a.npz")
        found = lf.load(tmp_path / "a.npz")
        assert (found.distance, found.report) == (vectors.distance, vectors.report)
    np.testing.assert_array_equal(lf.load(tmp_path / "a.npz", limit=2).matrix, found.matrix[:2])


def test_numpy_opens_it_without_pickle(space, tmp_path):
    space.save(tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz", allow_pickle=False) as arrays:
        assert {name: arrays[name].dtype for name in arrays} == {"header": "u1", "matrix": "f4"}
        np.testing.assert_array_equal(arrays["matrix"], space.matrix)
        header = json.loads(arrays["header"].tobytes())
    assert (header["format_version"], header["kind"], header["words"]) == (2, "vectors", WORDS)


def rewritten(path, matrix=None, **changes):
    with np.load(VERSION_1 / "specialised.npz") as arrays:
        header = json.dumps(json.loads(arrays["header"].tobytes()) | changes).encode()
        matrix = arrays["matrix"] if matrix is None else matrix
    np.savez(path, header=np.frombuffer(header, np.uint8), matrix=matrix)
    return path


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 3}, "version is 3.*upgrade"),
        ({"words": ["dog"]}, "1 words and 6 rows"),
        ({"words": None}, "damaged"),
        ({"distance": "d9"}, "distance is 'd9'"),
        ({"matrix": np.array([{}] * 6)}, "pickled objects are not read"),
    ],
)
def test_an_archive_that_we_did_not_write_so_is_refused(tmp_path, changes, message):
    with pytest.raises(ValueError, match=rf"a\.npz.*{message}"):
        lf.load(rewritten(tmp_path / "a.npz", **changes))


def test_damage_is_refused_or_harmless(write):
    original = (VERSION_1 / "specialised.npz").read_bytes()
    expected = lf.load(VERSION_1 / "specialised.npz")
    with pytest.raises(ValueError, match="cut short"):
        lf.load(write(original[:-40], "a.npz"))
    for at in range(0, len(original), 3):
        damaged = original[:at] + bytes([original[at] ^ 0x41]) + original[at + 1 :]
        try:
            found = lf.load(write(damaged, "a.npz"))
        except ValueError as error:
            assert "a.npz" in str(error)
        else:
            assert (found.words, found.report) == (expected.words, expected.report)
            np.testing.assert_array_equal(found.matrix, expected.matrix)
