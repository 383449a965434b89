"""The align command, with the sample's word vectors as the encoder."""

import csv
import json
from dataclasses import asdict
from pathlib import Path

import pytest

import lear_fast as lf
from lear_fast import data
from lear_fast.cli import main

SOURCE = "id,label,parent\n1,animal,\n2,dog,1\n3,beagle,2\n4,cat,1\n5,Cat,1\n6,fruit,\n"


@pytest.fixture(scope="module")
def model(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    sample[0].save(folder / "glove.npz")
    lf.Placer(folder / "glove.npz").fit(data.sample_taxonomy()).save(folder / "model.npz")
    return folder / "model.npz"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, model):
    monkeypatch.chdir(tmp_path)
    Path("source.csv").write_text(SOURCE)
    Path("model.npz").symlink_to(model)

    def call(command, status=0):
        code = main(["align", *command.split()])
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else json.loads(out) if "--json" in command else out

    return call


def table(name, delimiter=","):
    lines = [line for line in Path(name).read_text().splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter=delimiter))


def test_the_outputs_have_what_python_gives(run, model):
    outputs = "-o map.sssom.tsv -o map.csv -o review.html"
    shown = run(f"source.csv model.npz --one-to-one -k 2 {outputs} --json")
    expected = lf.Placer.load(model).align(lf.Taxonomy.load("source.csv"), k=2, one_to_one=True)
    plain = json.loads(json.dumps({id: list(map(asdict, some)) for id, some in expected.items()}))
    assert {answer["id"]: answer["suggestions"] for answer in shown["answers"]} == plain
    assert [(r["source_id"], r["id"], r["relation"]) for r in table("map.csv") if r["id"]] == [
        (id, found.id, found.relation) for id, some in expected.items() for found in some
    ]
    mappings = table("map.sssom.tsv", "\t")
    assert [row["subject_id"] for row in mappings] == [f"source:{id}" for id in expected]
    exact = [r["object_label"] for r in mappings if r["predicate_id"] == "skos:exactMatch"]
    assert exact.count("dog") == exact.count("cat") == 1
    assert "<h1>Alignment</h1>" in Path("review.html").read_text()


def test_the_terminal_shows_paths_and_relations(run):
    assert "  animal > mammal > dog  (exact)\n" in run("source.csv model.npz -k 1")


def test_decisions_are_kept_in_sssom_which_serves_as_examples(run):
    Path("d.csv").write_text("source,target,relation\n2,dog,none\n3,mammal,broader\n6,,\n")
    run("source.csv model.npz --examples d.csv --accept 1 -o a.sssom.tsv")
    names = ("subject_id", "predicate_modifier", "predicate_id", "object_label")
    rows = [row for row in table("a.sssom.tsv", "\t") if "Manual" in row["mapping_justification"]]
    assert [[row[name] for name in names] for row in rows] == [
        ["source:2", "Not", "skos:exactMatch", "dog"],
        ["source:3", "", "skos:broadMatch", "mammal"],
        ["source:6", "", "skos:exactMatch", ""],
    ]
    answers = run("source.csv model.npz --examples a.sssom.tsv --json")["answers"]
    found = {a["id"]: [(s["label"], s["relation"]) for s in a["suggestions"]] for a in answers}
    assert "dog" not in dict(found["2"]) and found["3"][0] == ("mammal", "broader")
    assert found["6"] == []


def test_each_taxonomy_has_its_own_reading_flags(run, model):
    Path("own.csv").write_bytes("Nr;Ware;Oben\n1;animal;\n2;dog caf\xe9;1\n".encode("cp1252"))
    command = "own.csv source.csv --reuse model.npz --source-columns id=Nr,label=Ware,parent=Oben"
    assert "--source-encoding cp1252" in run(command, 1)
    assert "animal > dog caf\xe9\n" in run(command + " --source-encoding cp1252")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("source.csv model.npz -o source.csv", "also an input"),
        ("model.npz source.csv", "can only be the TARGET"),
        ("source.csv model.npz --examples source.csv", "head them 'source' and 'target'"),
        ("source.csv model.npz --examples pairs.csv", "no concept has the id or name '9'"),
    ],
)
def test_a_mistake_is_one_line(run, command, message):
    Path("pairs.csv").write_text("source,target\n9,dog\n")
    error = run(command, 1)
    assert message in error and error.count("\n") == 1
