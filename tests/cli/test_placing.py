"""place, match and audit, with the sample's word vectors as the encoder."""

import csv
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from processes import python

import lear_fast as lf
from lear_fast import data
from lear_fast.cli import main
from lear_fast.encoders.encoder import Encoder
from lear_fast.io.taxonomy import REGISTRY

TERMS = ["beagle", "cherry", "motorcycle", "qqqq", "Cat"]
HEADER = ["term", "rank", "id", "label", "path", "probability"]


@pytest.fixture(scope="module")
def glove(sample, tmp_path_factory):
    sample[0].save(path := tmp_path_factory.mktemp("encoder") / "glove.npz")
    return path


@pytest.fixture(scope="module")
def placer(glove):
    return lf.Placer(glove).fit(data.sample_taxonomy())


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, glove, placer):
    monkeypatch.chdir(tmp_path)
    shutil.copy(data.FOLDER / "taxonomy.txt", "tree.txt")
    Path("glove.npz").symlink_to(glove)
    Path("terms.txt").write_text("\n".join(TERMS))
    placer.save("model.npz")

    def call(command, status=0):
        code = main(command.split())
        out, call.err = capsys.readouterr()
        assert code == status, call.err
        return call.err if status else json.loads(out) if "--json" in command else out

    return call


def rows(name):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t" if name.endswith("tsv") else ","))


def plain(suggestions):
    return json.loads(json.dumps([list(map(asdict, found)) for found in suggestions]))


@pytest.mark.filterwarnings("ignore:(already in|no suggestion)")
@pytest.mark.parametrize("job", ["place", "match"])
def test_the_command_gives_what_python_gives(run, placer, job):
    expected = getattr(placer, job)(TERMS, k=2)
    shown = run(f"{job} tree.txt terms.txt --encoder glove.npz -k 2 -o a.csv -o a.tsv --json")
    assert [answer["suggestions"] for answer in shown["answers"]] == plain(expected)
    assert shown["answers"][-1]["existing"] == ["animal > mammal > cat"]
    header, *table = rows("a.csv")
    assert header == [*HEADER, "row"] and rows("a.tsv")[1:] == table and len(table) == 9
    best = expected[0][0]
    assert table[0][:5] == ["beagle", "1", best.id, best.label, " > ".join(best.path)]
    assert float(table[0][5]) == pytest.approx(best.probability, 1e-5)
    assert table[6] == ["qqqq", "", "", "", "", "", "4"]


def test_the_terminal_has_answers_and_the_report(run, placer):
    shown = run("place model.npz terms.txt -k 1 --progress")
    assert "animal > mammal > dog\ncherry\n" in shown and "qqqq\n  no suggestion" in shown
    assert "Cat  (already at animal > mammal > cat)" in shown and str(placer.report) in shown
    assert "encoding" in run.err and "warning: no suggestion" in run.err


def test_a_saved_model_stands_in_for_the_taxonomy(run):
    first = run("place tree.txt terms.txt --encoder glove.npz --seed 3 --threads 1 --json")
    run("place tree.txt --encoder glove.npz --seed 3 --save kept")
    Path("tree.txt").unlink()
    assert run("place kept terms.txt --threads 2 --json") == first
    lf.Vectors(["dog"], [[1.0] * 300]).save("other.vec")
    assert "encoder" in run("place kept terms.txt --encoder other.vec", 1)


def test_definitions_and_within_are_passed_on(run, placer):
    Path("t.csv").write_text("term,definition\nbow,a shirt or coat\n")
    expected = placer.place(["bow"], definitions=["a shirt or coat"], within=["food", "clothing"])
    assert expected != placer.place(["bow"], within=["food", "clothing"])
    shown = run("place model.npz t.csv --within food --within clothing --json")
    assert [shown["answers"][0]["suggestions"]] == plain(expected)


def test_examples_are_further_names(run):
    Path("t.txt").write_text("guitar\n")
    Path("known.csv").write_text("title,category\nguitar,hat\n")
    command = "match tree.txt t.txt --encoder glove.npz --json"
    assert run(command)["answers"][0]["suggestions"][0]["label"] != "hat"
    assert run(command + " --examples known.csv")["answers"][0]["suggestions"][0]["label"] == "hat"


def test_audit_finds_a_planted_error(run):
    Path("tree.txt").write_text(Path("tree.txt").read_text() + "clothing > beagle\n")
    shown = run("audit tree.txt --encoder glove.npz --top 1 -k 1 -o a.csv -o a.html --json")
    header, row = rows("a.csv")
    assert header == [*HEADER, "term_id", "parent_id", "parent_path", "parent_probability"]
    assert (row[0], row[3], row[6:9]) == ("beagle", "dog", ["clothing > beagle", *["clothing"] * 2])
    assert [answer["parent"] for answer in shown["answers"]] == ["clothing"]
    assert "Now under" in Path("a.html").read_text()


def test_update_adds_the_confident_and_the_chosen(run):
    answers = run("place model.npz terms.txt --json")["answers"][:3]
    first = {answer["term"]: answer["suggestions"][0] for answer in answers}
    least, middle, most = sorted(first, key=lambda term: first[term]["probability"])
    command = f"place model.npz terms.txt --update new.tsv --accept {first[middle]['probability']}"
    Path("d.csv").write_text(f"term,id\n{most},\n{least},vehicle\n")
    for flags, parents in [
        ("", {middle: first[middle]["id"], most: first[most]["id"]}),
        (" --decisions d.csv", {middle: first[middle]["id"], least: "vehicle"}),
    ]:
        assert "with 2 of the terms added" in run(command + flags)
        old, new = data.sample_taxonomy(), lf.Taxonomy.load("new.tsv")
        assert list(new.values())[:-2] == list(old.values())
        assert {c.label: c.parents[0] for c in list(new.values())[-2:]} == parents


def test_decisions_as_a_spreadsheet_saves_them(run):
    Path("t.txt").write_text("café\n", "utf-8")
    Path("d.csv").write_bytes("term;id;label\r\ncafé;food;food\r\n".encode("cp1252"))
    command = "place model.npz t.txt --decisions d.csv --update new.csv"
    assert "--decisions-encoding cp1252" in run(command, 1)
    assert "added: 'café'" in run(command + " --decisions-encoding cp1252")


@pytest.mark.parametrize("written", ["250.0", "250", "T1 "])
def test_an_id_is_looked_up_as_written(run, written):
    codes = {"250": "fruit", "250.0": "apple", "T1 ": "dog"}
    lf.Taxonomy(lf.Concept(id, label) for id, label in codes.items()).save("codes.json")
    Path("d.csv").write_text(f"term,id\ncherry,{written}\n")
    files = "codes.json terms.txt --encoder glove.npz --json"
    assert run(f"place {files} --decisions d.csv --update a.csv")["added"][0]["parents"] == [
        written
    ]
    assert run(f"match {files} --examples d.csv")["answers"][1]["suggestions"][0]["id"] == written


def test_update_reports_new_synonyms(run):
    Path("d.csv").write_text("term,id,add_as\nbeagle,dog,synonym\n")
    shown = run("place model.npz terms.txt --decisions d.csv --update new.csv --json")
    assert shown["added_synonyms"] == [{"id": "animal > mammal > dog", "synonym": "beagle"}]
    assert not shown["added"] and lf.Taxonomy.load("new.csv").find("beagle")[0].label == "dog"


@pytest.mark.parametrize("name", ["own.csv", "own.json", "own.xlsx", "own.ttl"])
def test_a_saved_model_never_updates_over_its_source_file(run, placer, name):
    pytest.importorskip({"xlsx": "openpyxl", "ttl": "rdflib"}.get(name[4:], "csv"))
    command = f"place model.npz terms.txt --accept 0 --update {name}"
    run(command)
    run(command)
    Path("terms.txt").write_text("cherry")
    run(command)
    assert "loses 2 concepts that the model lacks: 'beagle'" in run.err
    lf.Taxonomy([*placer.taxonomy.values(), lf.Concept("F9", "kiwi", "food")]).save(name)
    assert "would be lost ('kiwi')" in run(command, 1) and "F9" in lf.Taxonomy.load(name)


def test_a_saved_model_never_updates_over_other_columns(run):
    Path("own.csv").write_text(text := "id,label,parents,owner\n1,food,,Sales\n2,fruit,1,Sales\n")
    assert "source file" in run("place model.npz terms.txt --accept 0 --update own.csv", 1)
    assert Path("own.csv").read_text() == text


def test_refitting_encodes_only_new_texts(run, monkeypatch):
    Path("tree.txt").write_text(Path("tree.txt").read_text() + "food > fruit > melon\n")
    Path("known.csv").write_text("title,category\nguitar,hat\n")
    Path("t.txt").write_text("guitar\n")
    fresh = run("match tree.txt t.txt --encoder glove.npz --examples known.csv --seed 2 --json")
    encoded, encode = [], Encoder.__call__

    def counting(self, texts, *rest):
        encoded.extend(texts)
        return encode(self, texts, *rest)

    monkeypatch.setattr(Encoder, "__call__", counting)
    monkeypatch.setattr(Encoder, "verify", lambda *_, **__: None)  # it encodes a few known texts
    assert (
        run("match tree.txt t.txt --reuse model.npz --examples known.csv --seed 2 --json") == fresh
    )
    assert sorted(encoded) == ["guitar", "melon"]
    shown = run("match model.npz t.txt --examples known.csv --json")
    assert shown["answers"][0]["suggestions"][0]["label"] == "hat" and encoded[2:] == ["guitar"]


def test_write_back_keeps_the_files_own_columns(run):
    own = "Code;Name;Parent code;Owner\n1;food;;Sales\n2;fruit;1;Sales\n3;animal;;Zoo\n"
    Path("own.csv").write_text(own)
    Path("t.csv").write_text("id,term\nF7,berry\n,cherry\n")
    Path("d.csv").write_text("term,id\ncherry,berry\nberry,fruit\n")
    command = "place own.csv t.csv --reuse model.npz --decisions d.csv --write-back new.csv --json"
    berry, cherry = run(command)["added"]
    assert (berry["id"], cherry["parents"]) == ("F7", ["F7"])
    assert Path("new.csv").read_text() == f"{own}F7;berry;2;\n{cherry['id']};cherry;F7;\n"
    assert Path("own.csv").read_text() == own


def test_write_back_writes_nothing_if_the_layout_cannot_hold_an_addition(run):
    Path("d.csv").write_text("term,id,add_as\nbeagle,dog,synonym\n")
    command = "place tree.txt terms.txt --reuse model.npz --decisions d.csv --write-back new.txt"
    assert "synonym" in run(command + " -o a.csv", 1)
    assert not Path("new.txt").exists() and not Path("a.csv").exists()


def test_jointly_puts_a_term_under_another_and_updates_so(run, placer):
    terms = ["guitar", "electric guitar", "bass guitar", "beagle"]
    Path("t.csv").write_text("id,term\n" + "".join(f"N{n},{t}\n" for n, t in enumerate(terms)))
    expected = placer.place(terms, jointly=True, ids=["N0", "N1", "N2", "N3"])
    shown = run(
        "place model.npz t.csv --jointly --accept 0 --update new.csv -o a.csv -o a.html --json"
    )
    assert [answer["suggestions"] for answer in shown["answers"]] == plain(expected)
    header, *table = rows("a.csv")
    assert header[6:] == ["row", "parent_row", "input_id"]
    assert {(row[2], row[7]) for row in table if row[7]} <= {
        (f"N{n}", str(n + 2)) for n in range(4)
    }
    assert any(row[7] for row in table)
    grown = lf.Taxonomy.load("new.csv")
    assert [grown[f"N{n}"].parents for n in range(4)] == [(found[0].id,) for found in expected]


def test_leaves_only_is_passed_on(run, placer):
    Path("t.txt").write_text("mammal\n")
    expected = placer.match(["mammal"], leaves_only=True)
    assert expected != placer.match(["mammal"])
    shown = run("match model.npz t.txt --leaves-only --json")
    assert [shown["answers"][0]["suggestions"]] == plain(expected)


def test_users_text_stays_text(run):
    terms = ["=dog+1", "@cat", "-dog", "\x1b[31m dog", "dog \u202e k=2"]
    lf.Taxonomy([lf.Concept("=1", "+animal \x07"), lf.Concept("2", "cow", "=1")]).save("odd.json")
    Path("t.txt").write_text("\n".join(terms), "utf-8")
    command = "place odd.json t.txt --encoder glove.npz"
    assert all(line.isprintable() for line in (run(command) + run.err).split("\n"))
    assert [answer["term"] for answer in run(command + " -o a.csv --json")["answers"]] == terms
    cells = {cell for row in rows("a.csv") for cell in row}
    assert {"'=dog+1", "'@cat", "'-dog", "'=1", "'+animal \x07 > cow"} <= cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("place tree.txt terms.txt --accept 0.5 --update link.csv", "also an input"),
        ("place tree.txt terms.txt -o link.csv", "also an input: give another -o"),
        ("match tree.txt terms.txt --save ./terms.txt", "also an input: give another --save"),
        ("audit model.npz --save model.npz", "also an input"),
        ("audit tree.txt --encoder glove.npz --save glove.npz", "also an input"),
        ("place tree.txt terms.txt -o a.csv --accept 1 --update ./a.csv", "written twice"),
        ("place tree.txt terms.txt --accept 1 --update new.docx", ".rdf\n"),
        ("place tree.txt terms.txt --accept 0.5", "--update NEW goes with"),
        ("place tree.txt terms.txt --update new.csv", "--update NEW goes with"),
        ("place tree.txt terms.txt --accept 90 --update new.csv", "from 0 to 1"),
        ("place tree.txt terms.txt --accept nan --update new.csv", "from 0 to 1"),
        ("place tree.txt terms.txt -o a.docx", "use .csv, .tsv, .xlsx, .html or .sssom.tsv"),
        ("place tree.txt terms.txt -o absent/a.csv", "cannot write"),
        ("place tree.txt terms.txt --within plants", "error: no concept has the id or name"),
        ("place model.npz terms.txt --sheet 2", "for TERMS, --terms-sheet"),
        ("place tree.txt terms.txt -k 0", "-k is 0"),
        ("place tree.txt terms.txt --term-column name", "no column 'name'"),
        ("place tree.txt absent.txt", "absent.txt"),
        ("place tree.txt", "give TERMS"),
        ("match model.npz terms.txt --seed 1", "--seed is for fitting"),
        ("match model.npz terms.txt --reuse model.npz", "--reuse is for fitting"),
        ("match tree.txt --reuse model.npz --save model.npz", "also an input"),
        ("match model.npz --save glove.npz", "also an input"),
        ("match tree.txt --reuse model.npz --save glove.npz", "also an input"),
        ("match tree.txt terms.txt -o a.csv --accept 0.5", "only to SSSOM"),
        ("match tree.txt terms.txt -o a.sssom.tsv --prefix source", "give NAME=IRI"),
        ("place model.npz terms.txt --accept 1 --write-back a.txt", "with --reuse model.npz"),
        ("place tree.txt terms.txt --accept 1 --write-back link.csv", "another --write-back"),
        ("place tree.txt terms.txt -o a.sssom.tsv", "SSSOM is for match and align"),
        ("place tree.txt terms.txt --decisions link.csv --update a.csv", "head them 'term'"),
        ("place glove.npz terms.txt", "holds vectors"),
    ],
)
def test_a_mistake_is_one_line_before_any_work(run, monkeypatch, command, message):
    Path("link.csv").symlink_to("tree.txt")
    monkeypatch.setattr(lf.Placer, "fit", None)
    before = {path: path.stat().st_mtime_ns for path in Path().iterdir()}
    assert message in run(command, 1) and run.err.count("\n") == 1
    assert before == {path: path.stat().st_mtime_ns for path in Path().iterdir()}


def test_the_demo_places_terms(run):
    parents = [placed["path"][-1] for placed in run("demo --json")["placed"]]
    assert parents == ["dog", "fish", "fruit", "vehicle", "clothing"]


def test_a_saved_model_imports_no_reader_of_taxonomies(run):
    code = (
        "import sys; from lear_fast.cli import main;"
        "assert main(['place', 'model.npz', 'terms.txt']) == 0; print(*sys.modules)"
    )
    done = python("-c", code, cwd=Path.cwd())
    assert done.returncode == 0, done.stderr
    imported = set(done.stdout.splitlines()[-1].split())
    readers = {f"lear_fast.io.taxonomy.{format.module}" for format in REGISTRY}
    assert "lear_fast.io.terms" in imported
    assert not imported & readers
