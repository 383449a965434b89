import json

import made_up
import pytest

import lear_fast as lf
from lear_fast import HierarchyEncoder
from lear_fast.cli import main


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    words = sorted({w for c in made_up.concepts() for w in c.label.lower().split()} | {"iced"})
    lf.Vectors(words, made_up.encoder(words)).save(folder / "words.npz")
    made_up.taxonomy().save(folder / "tree.csv")
    files = [str(folder / name) for name in ("tree.csv", "words.npz", "model.npz")]
    assert main(["fit-encoder", files[0], "--encoder", files[1], "-o", files[2]]) == 0
    return folder


@pytest.fixture
def run(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)

    def run(*arguments, status=0):
        capsys.readouterr()
        assert main(arguments) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in arguments else out

    return run


def test_query_lists_ancestors_with_the_library_s_probabilities(run):
    (answer,) = run("query-encoder", "model.npz", "iced tea", "-k", "3", "--json")
    ids = [concept["id"] for concept in answer["hypernyms"]]
    assert set(ids) == {"m-tea", "f-drinks", "root"}
    expected = HierarchyEncoder.load("model.npz").probability("iced tea", ids)
    assert [concept["probability"] for concept in answer["hypernyms"]] == pytest.approx(expected)
    shown = run("query-encoder", "model.npz", "m-tea", "--hyponyms", "-k", "8")
    assert shown.count("1.000") == 8 and "red tea (red-tea)" in shown


def test_query_scores_a_file_against_one_concept(run, write):
    terms = write("iced tea\niced saw\n")
    found = run("query-encoder", "model.npz", "--terms", str(terms), "--is-a", "Drinks", "--json")
    assert [row["text"] for row in found] == ["iced tea", "iced saw"]
    assert found[0]["probability"] > 0.5 > found[1]["probability"]


def test_fit_takes_constraints(run, write):
    pairs = write("".join(f"{child}\t{parent}\n" for child, parent in made_up.pairs()), "pairs.tsv")
    options = "--encoder", "words.npz", "-o", "pairs.npz", "--json"
    report = run("fit-encoder", "--hypernyms", str(pairs), *options)["report"]
    assert report["concepts"] == 85 and report["vote"]["up"] > 0.8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit-encoder -o new.npz", "give either a taxonomy"),
        ("fit-encoder tree.csv -o tree.csv", "also an input"),
        ("query-encoder model.npz", "give some texts"),
        ("query-encoder words.npz tea", "it holds vectors"),
        ("query-encoder model.npz tea -k 0", "-k is 0"),
        ("export-encoder model.npz -o out", "only a sentence-transformers model"),
    ],
)
def test_a_mistake_is_one_line(run, arguments, message):
    error = run(*arguments.split(), status=1)
    assert message in error and error.count("\n") == 1
