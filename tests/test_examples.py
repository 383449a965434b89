import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import postgres
import pytest

import lear_fast as lf

EXAMPLES = Path(__file__).parent.parent / "examples"


def run(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def needs(*modules):
    for module in modules:
        if find_spec(module) is None:
            pytest.skip(f"needs {module}")


def test_glove_with_wordnet(workload):
    shown = run("glove_wordnet.py", workload.GLOVE, workload.WORDNET, "--limit", "40000")
    assert "words carried" in shown
    assert "'computer'" in re.search("laptop: parents.*", shown)[0]
    forward, backward = map(float, re.findall(r" is an? \w+: (.*)", shown))
    assert forward > backward + 0.5


def test_other_languages(workload):
    # The workload's presence says that this machine may fetch outside data: here, the encoder.
    needs("sentence_transformers")
    shown = run("languages.py", workload.WORDNET, "--under", "animal", "vehicle")
    found = list(map(float, re.findall(r"is a kind of .*: (.*)", shown)))
    assert len(found) == 8 and min(found[::2]) > 0.5 > max(found[1::2]), shown


def test_grid_search():
    needs("pandas")
    shown = run("grid_search.py")
    scores = {
        weight: max(map(float, re.findall(rf"(0\.\d+) .*'entailment_weight': {weight}", shown)))
        for weight in (0, 1)
    }
    assert scores[1] > scores[0] + 0.05, shown
    assert "best: Specialiser(" in shown and "entailment_weight=0" not in shown


def test_a_dask_cluster_matches_one_process():
    needs("dask", "distributed")
    differences = dict(re.findall(r"(\w+): .* at most (.*)", run("dask_transform.py")))
    assert differences.keys() == {"Specialiser", "GeodesicMLLE"}
    assert all(float(value) < 1e-4 for value in differences.values())


@pytest.fixture(scope="module")
def saved_space(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("index") / "space.npz"
    lf.specialise(*sample, preset="balanced").save(path)
    return path


def assert_as_the_exact_search(shown, path):
    space, answers = lf.load(path), re.findall(r"(\w+) of (\w+): (.*)", shown)
    assert len(answers) == 8
    for kind, word, found in answers:
        exact = dict(getattr(space, kind)(word, 5))
        assert len(exact.keys() & found.split(", ")) >= 4, (kind, word)


def test_a_faiss_index(saved_space):
    needs("faiss")
    assert_as_the_exact_search(run("faiss_index.py", saved_space), saved_space)


def test_a_pgvector_index(saved_space):
    needs("pgvector", "psycopg")
    with postgres.server() as address:
        assert_as_the_exact_search(run("pgvector_index.py", address, saved_space), saved_space)


def test_growing_a_taxonomy(workload):
    needs("onnxruntime")
    shown = run("grow_taxonomy.py")
    assert re.search(r"Smoked mackerel: .* > Mackerel \(new\)", shown), shown
    assert "Greek yogurt" in re.search("added: .*", shown)[0]
