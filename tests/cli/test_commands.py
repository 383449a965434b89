import json
import sys
import threading

import numpy as np
import pytest

import lear_fast as lf
from lear_fast.cli import main

WORDS = ["terrier", "dog", "animal", "hot", "cold", "warm", "stone", "\x1b[31mred"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lf.Vectors(WORDS, np.random.RandomState(0).standard_normal((8, 4))).save("in.vec")
    (tmp_path / "isa.csv").write_text("parent,child\ndog,terrier\nanimal,dog\n")
    (tmp_path / "same.txt").write_text("hot warm\n")
    (tmp_path / "opposite.txt").write_text("hot cold\n")


@pytest.fixture
def run(capsys):
    def call(command, status=0):
        try:
            code = main(command.split())
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else json.loads(out) if "--json" in command else out

    return call


def test_the_demo_really_trains(run):
    shown = run("demo --json")
    for chain in shown["lengths"]:
        assert chain["after"] == sorted(chain["after"])
        assert chain["before"] != sorted(chain["before"])
    synonyms, antonyms = shown["cosines"]
    assert synonyms["after"] > synonyms["before"] and antonyms["after"] < antonyms["before"] - 0.5
    related, unrelated = shown["refined"]
    assert related["after"] - unrelated["after"] > related["before"] - unrelated["before"]


def test_specialise_gives_what_python_gives(run):
    relations = "--hypernyms isa.csv --closure --synonyms same.txt --antonyms opposite.txt"
    options = "--preset balanced --epochs 2 --no-attract-hypernyms --unseen carry"
    report = run(f"specialize in.vec -o out.npz {relations} {options} --json")
    pairs = lf.Constraints(hypernyms="isa.csv", synonyms="same.txt", antonyms="opposite.txt")
    expected = lf.specialise(
        "in.vec",
        pairs.closure(),
        preset="balanced",
        epochs=2,
        attract_hypernyms=False,
        unseen="carry",
    )
    assert np.array_equal(lf.load("out.npz").matrix, expected.matrix)
    assert (report["pairs"]["hypernyms"]["used"], report["words_carried"]) == (3, 2)


def test_the_report_names_flags_instead_of_options(run):
    assert "unmoved: --unseen carry" in run("specialise in.vec -o out.vec --synonyms same.txt")


def test_a_taxonomy_gives_what_python_gives(run, tmp_path):
    (tmp_path / "tree.txt").write_text("animal\nanimal > dog\nanimal > dog > terrier\n")
    run("specialise in.vec -o out.npz --taxonomy tree.txt")
    expected = lf.specialise("in.vec", lf.Taxonomy.load("tree.txt"))
    assert np.array_equal(lf.load("out.npz").matrix, expected.matrix)


@pytest.mark.parametrize("output", ["", "-o out.vec"])
def test_the_model_can_be_saved(run, output):
    run(f"specialise in.vec {output} --save-model model.npz --hypernyms isa.csv --whiten")
    expected = lf.Specialiser(whiten=True).fit("in.vec", {"hypernyms": "isa.csv"})
    model, new = lf.Specialiser.load("model.npz"), np.arange(4.0)
    assert np.array_equal(model.transform(new), expected.transform(new))
    assert np.array_equal(lf.load(output[3:] or "model.npz").matrix, expected.vectors_.matrix)


def test_an_encoder_in_place_of_vectors(run, tmp_path):
    (tmp_path / "more.txt").write_text("hot dog\ndog\n")
    run("specialise --encoder in.vec --terms more.txt -o out.npz --hypernyms isa.csv")
    vectors = lf.encode(["animal", "dog", "terrier", "hot dog"], "in.vec")
    expected, found = lf.specialise(vectors, {"hypernyms": "isa.csv"}), lf.load("out.npz")
    assert found.words == expected.words and np.array_equal(found.matrix, expected.matrix)


def test_a_saved_model_records_its_encoder(run):
    run("specialise --encoder in.vec --hypernyms isa.csv --save-model model.npz")
    assert lf.Specialiser.load("model.npz").encoder_["name"].endswith("in.vec")


def test_join(run):
    lf.Vectors(["dog", "cat", "hot"], np.eye(3)).save("other.vec")
    assert run("join in.vec other.vec -o out.npz --json")["words"] == 2
    assert np.array_equal(lf.load("out.npz").matrix, lf.join("in.vec", "other.vec").matrix)
    assert run("join other.vec --encoder other.vec -o out.npz --json")["dimensions"] == 6


def test_join_refuses_what_an_encoder_cannot_use(run):
    np.save("rows.npy", np.eye(3))
    assert "give --word-list" in run("join rows.npy --encoder in.vec -o out.npz", 1)
    assert "give --encoder" in run("join in.vec in.vec --encoder-prefix x -o out.npz", 1)


def test_a_missing_stderr_is_not_an_error(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    command = "specialise in.vec -o out.vec --synonyms same.txt --progress --json"
    assert main(command.split()) == 0
    assert json.loads(capsys.readouterr().out)["words_moved"] == 2
    assert main(["query", "in.vec", "absent"]) == 1
    assert capsys.readouterr().out == ""


def test_obo_and_skos(run, tmp_path):
    pytest.importorskip("rdflib")
    (tmp_path / "a.obo").write_text(
        "format-version: 1.2\nontology: a\n\n[Term]\nid: A:1\nname: dog\n\n"
        "[Term]\nid: A:2\nname: terrier\nis_a: A:1 ! dog\n"
    )
    (tmp_path / "a.ttl").write_text(
        "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n"
        '<urn:1> s:prefLabel "dog"@en ; s:broader <urn:2> . <urn:2> s:prefLabel "animal"@en .\n'
    )
    report = run("specialise in.vec -o out.vec --obo a.obo --skos a.ttl --closure --json")
    assert report["pairs"]["hypernyms"]["used"] == 3


def test_wordnet(run, wordnet_dir, tmp_path):
    (tmp_path / "dict").symlink_to(wordnet_dir)
    with pytest.warns(UserWarning, match="in the vocabulary"):
        expected = lf.specialise("in.vec", lf.Constraints.from_wordnet("dict"))
    run("specialise in.vec -o out.bin --wordnet dict")
    assert np.array_equal(lf.load("out.bin").matrix, expected.matrix)


@pytest.mark.parametrize("method", ["mlle", "lle", "whiten"])
def test_refine_gives_what_python_gives(run, method):
    report = run(f"refine in.vec -o out.vec --method {method} --window 1:8 --words dog hot --json")
    expected = lf.refine("in.vec", method=method, window=(1, 8), words=["dog", "hot"])
    assert np.array_equal(lf.load("out.vec").matrix, expected.matrix)
    assert report["window"] == [1, 8]


@pytest.mark.parametrize(
    "command",
    [
        "refine large.vec -o out.vec --method whiten",
        "specialise large.vec -o out.vec --hypernyms isa.csv --unseen carry --whiten",
        "join large.vec large.vec -o out.vec",
        "query large.vec dog",
    ],
)
def test_one_thread_holds_throughout(run, monkeypatch, command):
    words = [*WORDS, *map("w{}".format, range(3000))]
    lf.Vectors(words, np.random.RandomState(0).standard_normal((len(words), 40))).save("large.vec")
    monkeypatch.setattr("lear_fast.support.limits.cpus", lambda: 4)
    monkeypatch.setattr(threading.Thread, "start", lambda self: pytest.fail("a thread started"))
    run(f"{command} --threads 1")


def test_query(run):
    answers = run("query in.vec dog hot -k 2 --parents --json")
    assert [tuple(pair) for pair in answers["hot"]["parents"]] == lf.load("in.vec").parents(
        "hot", 2
    )
    assert "hypernyms" not in answers["dog"]
    shown = run("query in.vec dog")
    assert r"\x1b[31mred" in shown and "\x1b" not in shown


def test_query_matches_as_constraints_do_and_answers_what_it_can(capsys):
    assert main(["query", "in.vec", "Dog", "rate limit=5", "hot", "--json"]) == 1
    out, err = capsys.readouterr()
    assert {text: found["word"] for text, found in json.loads(out).items()} == {
        "Dog": "dog",
        "hot": "hot",
    }
    assert "'rate limit=5' is not in the vocabulary" in err


def test_query_answers_the_others_beside_an_all_zero_word(capsys):
    lf.Vectors(["dog", "pad", "cat"], [[1, 0], [0, 0], [1, 1]]).save("padded.vec")
    assert main(["query", "padded.vec", "dog", "pad", "cat", "--json"]) == 1
    out, err = capsys.readouterr()
    assert list(json.loads(out)) == ["dog", "cat"] and "'pad' is all zeros" in err


def test_query_can_skip_variants(run):
    lf.Vectors(["dog", "Dog", "cat"], [[1, 0], [1, 0.1], [1, 1]]).save("cased.vec")
    found = run("query cased.vec dog --most-similar --skip-variants --threads 1 --json")
    assert [word for word, _ in found["dog"]["most_similar"]] == ["cat"]


def test_evaluate(run, tmp_path):
    ranked = lf.load("in.vec").most_similar("dog", 3)
    lines = [f"dog\t{word}\t{9 - place}\n" for place, (word, _) in enumerate(ranked)]
    (tmp_path / "own.tsv").write_text("".join(lines) + "dog\tunknown\t1\n")
    result = run("evaluate in.vec own.tsv --json")["own.tsv"]
    assert (result["score"], result["coverage"]) == (pytest.approx(1), 0.75)


def test_plot(run, tmp_path):
    pytest.importorskip("matplotlib")
    run("specialise in.vec -o out.npz --hypernyms isa.csv")
    run("plot out.npz --words dog animal --before in.vec -o words.png")
    run("plot out.npz --loss -o loss.pdf")
    assert (tmp_path / "words.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "loss.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("", 2, "COMMAND"),
        ("specialise in.vec -o out.vec", 1, "give --synonyms"),
        ("specialise in.vec --synonyms same.txt", 1, "-o FILE"),
        ("specialise gone.vec -o out.vec --synonyms same.txt", 1, "gone.vec: No such file"),
        ("specialise gone.vec -o no/out.vec --synonyms same.txt", 1, "cannot write no/out.vec"),
        ("specialise in.vec -o out.doc --synonyms same.txt", 1, "--output-format"),
        ("specialise in.vec -o out.vec --synonyms same.txt --epochs 0", 1, "epochs is 0"),
        ("specialise in.vec -o out.vec --epochs many", 2, "--epochs"),
        ("specialise in.vec --encoder in.vec -o out.vec", 1, "lear-fast join"),
        ("specialise --encoder in.vec -o out.vec --limit 2", 1, "--limit is for VECTORS"),
        ("specialise --encoder in.vec -o out.vec --key id", 1, "leave out --key id"),
        ("specialise in.vec -o out.vec --terms same.txt", 1, "give --encoder too"),
        ("specialise in.vec -o a.npz --save-model a.npz", 1, "name one file"),
        ("specialise in.vec --save-model in.vec", 1, "also an input"),
        ("specialise in.vec --save-model no/a.npz", 1, "cannot write no/a.npz"),
        ("join in.vec -o out.vec", 1, "give two files"),
        ("refine in.vec -o out.vec --window 5:50", 1, "5:50"),
        ("refine in.vec -o out.vec --window 5", 2, "START:STOP"),
        ("query in.vec terier", 1, "did you mean 'terrier'?"),
        ("query same.txt dog", 1, "same.txt, line 1"),
        ("evaluate in.vec simlx", 1, "did you mean 'simlex'?"),
        ("plot in.vec --loss -o loss.png", 1, "no loss"),
    ],
)
def test_a_mistake_is_one_line(run, tmp_path, command, status, message):
    before = sorted(tmp_path.iterdir())
    (line,) = run(command, status).splitlines()
    assert line.startswith("lear-fast: error: ") and message in line
    assert sorted(tmp_path.iterdir()) == before


@pytest.mark.parametrize("output", ["same.txt", "./in.vec"])
def test_an_input_is_never_the_output(run, tmp_path, output):
    before = (tmp_path / output).read_bytes()
    assert "also an input" in run(f"specialise in.vec --synonyms same.txt -o {output}", 1)
    assert (tmp_path / output).read_bytes() == before


def test_a_flag_may_stand_between_words(run):
    assert run("query in.vec dog -k 2 hot --json") == run("query in.vec dog hot -k 2 --json")
    assert "--wrong" in run("query in.vec dog --wrong hot", 2)


@pytest.mark.parametrize(
    "command",
    [
        "specialise in.vec --wordnet model -o model/sub/data.noun --output-format glove",
        "refine model -o model/sub/vocab.txt",
        "refine model -o link.txt",
        "specialise --encoder model --synonyms same.txt -o model/linked.txt",
    ],
)
def test_a_file_in_an_input_folder_is_never_the_output(run, tmp_path, command):
    (tmp_path / "model/sub").mkdir(parents=True)
    for name in ("model/sub/data.noun", "model/sub/vocab.txt", "blob"):
        (tmp_path / name).write_text("kept")
    (tmp_path / "link.txt").symlink_to("model/sub/vocab.txt")
    (tmp_path / "model/linked.txt").symlink_to("../blob")
    assert "also an input" in run(command, 1)
