import json
import re
import shlex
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
        return main(["taxonomy", *shlex.split(command)]), *capsys.readouterr()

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


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (
            "Nr;Kid's group;Text;x\n1;;Food;a\n2;1;Tea;b\n",
            "'id=Nr,parent=Kid'\"'\"'s group,label=Text'",
        ),
        ("Nr;Above, if any;Text;x\n1;;Food;a\n2;1;Tea;b\n", "id=Nr,parent=1,label=Text"),
        ("1;;Food;a\n2;1;Tea;b\n", "id=0,parent=1,label=2"),
    ],
)
def test_the_advice_for_an_unclear_table_can_be_pasted(run, write, text, advice):
    write(text, "a.csv")
    assert re.search("give --columns (.*?), or --columns", run("a.csv")[2])[1] == advice
    assert "Food > Tea" in run(f"a.csv --columns {advice}")[1]
