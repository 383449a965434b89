"""The config files of the LEAR and Attract-Repel programs, from Python and the command line."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import lear_fast as lf
from lear_fast.cli import main
from lear_fast.io import lear_config as config
from lear_fast.lear.from_config import specialise_from_config

LEAR = """\
[data]
; the vectors to start from
distributional_vectors = vectors.txt
antonyms = [antonyms.txt]
synonyms_sym = [synonyms.txt,more.txt]
synonyms_asym = [hypernyms.txt]

[hyperparameters]
attract_margin_cl = 0.7
attract_margin_mono = 0.4
repel_margin = 0.1
batch_size = 2
l2_reg_constant = 0.001
max_iter = 3
distance_metric = metric_3
order = 2

[output]
final_vectors = results/new/final.txt

[experiment]
print_simlex = False
log_scores_over_time = False
"""
ATTRACT_REPEL = """\
[experiment]
log_scores_over_time = False
print_simlex = False

[data]
distributional_vectors = vectors.txt
antonyms = []
synonyms = [synonyms.txt, more.txt]
output_filepath=results/final.txt

[hyperparameters]
attract_margin = 0.7
repel_margin = 0.1
batch_size = 2
l2_reg_constant = 0.001
max_iter = 3
"""
COMMON = {
    "attract_margin": 0.7,
    "repel_margin": 0.1,
    "batch_size": 2,
    "epochs": 3,
    "regularisation": 0.002,
}
WORDS = [f"en_{word}" for word in ("dog", "hound", "animal", "hot", "cold", "chilly")]
VECTORS = lf.Vectors(WORDS, np.random.default_rng(0).normal(size=(6, 4)))
SYNONYMS = [("en_dog", "en_hound"), ("en_cold", "en_chilly")]


@pytest.fixture(autouse=True)
def project(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LEAR_FAST_DATA", str(tmp_path))
    (tmp_path / "config").mkdir()  # paths are relative to the working directory, not to this
    VECTORS.save("vectors.txt", format="glove")
    write("en_dog en_hound\nen_hound en_dog\n", "synonyms.txt")
    write("en_cold en_chilly\n", "more.txt")
    write("en_hot en_cold\n", "antonyms.txt")
    write("en_dog en_animal\n", "hypernyms.txt")


def run(text, *flags):
    Path("config/run.cfg").write_text(text)
    return main(["specialise", "--config", "config/run.cfg", *flags])


def test_a_lear_config_means_these_options():
    assert run(LEAR) == 0
    constraints = {"synonyms": SYNONYMS, "antonyms": "antonyms.txt", "hypernyms": "hypernyms.txt"}
    own = {"hypernym_margin": 0.4, "distance": "d3", "repel_weight": 2}
    expected = lf.specialise(VECTORS, constraints, **COMMON, **own)
    found = lf.load("results/new/final.txt", format="glove")
    assert (found.words, found.matrix.tolist()) == (WORDS, expected.matrix.tolist())


def test_an_attract_repel_config_gives_unit_vectors():
    assert run(ATTRACT_REPEL) == 0
    expected = lf.specialise(VECTORS, {"synonyms": SYNONYMS}, **COMMON).matrix
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(lf.load("results/final.txt", format="glove"), expected, atol=1e-6)


@pytest.mark.parametrize("text", [LEAR, ATTRACT_REPEL], ids=["lear", "attract-repel"])
@pytest.mark.filterwarnings("ignore:only .npz keeps")
def test_python_gives_and_writes_the_same_as_the_command(text):
    assert run(text, "--epochs", "2") == 0
    output = config.read("config/run.cfg").output
    expected = output.read_bytes()
    shutil.rmtree("results")
    space = specialise_from_config("config/run.cfg", epochs=2)
    assert output.read_bytes() == expected
    assert space.matrix.tolist() == lf.load(output).matrix.tolist()


@pytest.mark.parametrize("output", ["vectors.txt", "new/../more.txt", "file.txt"])
def test_python_does_not_overwrite_an_input(write, output):
    with pytest.raises(ValueError, match="also an input"):
        specialise_from_config(write(LEAR.replace("results/new/final.txt", output)))


def test_flags_override_the_file():
    assert run(LEAR, "--epochs", "1", "-o", "other.npz") == 0
    options = lf.load("other.npz").report.options
    assert (options["epochs"], options["batch_size"]) == (1, 2)
    assert not Path("results").exists()


def test_simlex_is_printed_across_the_prefix(write, capsys):
    asking = LEAR.replace("print_simlex = False", "print_simlex = True")
    assert run(asking) == 0
    assert "no SimLex score" in capsys.readouterr().err
    write("dog\thound\t9\nhot\tcold\t1\n", "EN-SIMLEX-999.txt")
    assert run(asking, "--json") == 0
    found = lf.load("results/new/final.txt")
    dog, hot = dict(found.most_similar("en_dog")), dict(found.most_similar("en_hot"))
    expected = np.sign(dog["en_hound"] - hot["en_cold"])
    assert json.loads(capsys.readouterr().out)["simlex"] == pytest.approx(expected)


FORMS = {
    "windows": "\ufeff" + LEAR.replace("\n", "\r\n"),
    "remarks": LEAR.replace("vectors.txt", "vectors.txt  # ours").replace("0.7", "0.7 ; wide"),
    "quotes": LEAR.replace("vectors.txt", '"vectors.txt"').replace("more.txt", "'more.txt'"),
    "indented": LEAR.replace("\nrepel", "\n  repel"),
    "long list": LEAR.replace(",more.txt", ",\n    more.txt"),
    "floats": LEAR.replace("max_iter = 3", "max_iter = 3.0"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_read_as_the_clean_one(write, form):
    assert config.read(write(FORMS[form])) == config.read(write(LEAR))


def test_a_setting_with_no_effect_is_named(write):
    with pytest.warns(UserWarning, match="no effect: 'learning_rate'$"):
        config.read(write(LEAR.replace("order = 2", "learning_rate = 1")))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("order = 2", "order = 1", "order is 1: give 2"),
        ("metric_3", "metric_4", "distance_metric is 'metric_4'"),
        ("max_iter = 3", "", "[hyperparameters] has no max_iter"),
        ("0.7", "0,7", "attract_margin_cl is '0,7': give a number"),
        ("simlex = False", "simlex = maybe", "True or False"),
        ("[data]", "", "not a config file"),
        ("more.txt", "absent.txt", "absent.txt"),
    ],
)
def test_a_wrong_config_is_one_line(capsys, old, new, message):
    assert run(LEAR.replace(old, new)) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
