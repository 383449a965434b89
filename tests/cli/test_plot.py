from pathlib import Path

import pytest

import lear_fast as lf
from lear_fast.cli import main

pytest.importorskip("matplotlib")

WORDS = ["terrier", "café", "animal"]
COMMAND = f"plot in.vec --words {' '.join(WORDS)} --before old.vec --taxonomy tree.txt"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lf.Vectors(WORDS, [[1, 0], [0, 1], [2, 2]]).save("in.vec")
    lf.Vectors(WORDS, [[1, 0], [1, 1], [0, 1]]).save("old.vec")
    Path("tree.txt").write_text("animal > dog > terrier\nplace > café\n", "cp1252")


def test_the_command_draws_what_python_draws():
    assert main(f"{COMMAND} --taxonomy-encoding cp1252 -o command.png".split()) == 0
    tree = lf.Taxonomy.load("tree.txt", encoding="cp1252")
    figure = lf.plot_words("in.vec", WORDS, before="old.vec", constraints=tree, path="python.png")
    assert len(figure.axes[1].patches) == 1
    assert Path("command.png").read_bytes() == Path("python.png").read_bytes()


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("name", ["in.vec", "old.vec", "tree.txt"])
def test_the_output_cannot_replace_an_input(name, link, capsys):
    kept = Path(name).read_bytes()
    link(Path("x.png"), name)
    assert main(f"{COMMAND} -o x.png".split()) == 1
    assert "x.png is also an input" in capsys.readouterr().err
    assert Path(name).read_bytes() == kept
