import json
import sys

import pytest
from grocers import check, lines

import lear_fast as lf
from lear_fast.cli import main


@pytest.fixture
def run(capsys, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(lines("", "{id} - {path}"), "paths.txt")

    def call(command):
        return main(["taxonomy", *command.split()]), *capsys.readouterr()

    return call


def test_it_shows_what_was_read(run):
    assert run("paths.txt") == (0, f"{lf.Taxonomy.load('paths.txt')}\n", "")
    shown = json.loads(run("paths.txt --json")[1])
    assert (shown["concepts"], shown["edges"], shown["roots"]) == (8, 6, ["Food", "Tools"])


def test_it_converts(run, write):
    write(lines("Nr;Über;Text", "{id};{parent};{name}"), "a.csv", "cp1252")
    assert run("a.csv --encoding cp1252 --columns id=Nr,parent=Über,label=2 -o a.json")[0] == 0
    assert check("a.json") == check("paths.txt")


def test_a_warning_goes_to_stderr(run, write):
    write("id,parent,name\n1,9,\x1b[2Ja\n", "a.csv")
    status, out, err = run("a.csv")
    assert status == 0 and "\x1b" not in out
    assert err.startswith("lear-fast: warning: a.csv: edges left out")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("absent.csv", "absent.csv: No such file"),
        ("paths.txt -o paths.txt", "is also an input"),
        ("paths.txt -o a.doc", "or give --output-format"),
        ("unclear.csv", "or give --columns"),
        ("a.yaml", "[yaml]"),
    ],
)
def test_a_mistake_is_one_line(run, write, monkeypatch, command, message):
    write("a,b,c\n1,2,3\n", "unclear.csv")
    write("a: [b]\n", "a.yaml")
    monkeypatch.setitem(sys.modules, "yaml", None)
    status, out, err = run(command)
    assert (status != 0, out, err.count("\n")) == (True, "", 1) and message in err
