"""The manual says what the code does, and its links lead somewhere."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import processes
import pytest

import lear_fast as lf

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_api_reference_is_the_codes():
    maker = runpy.run_path(str(ROOT / "docs" / "make_api.py"))
    assert sorted(sum(maker["GROUPS"].values(), ())) == sorted(lf.__all__)
    assert maker["PAGE"].read_text("utf-8") == maker["page"](), "run python docs/make_api.py"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def transcript(page):
    """Return each command of the page's `console` blocks, with the lines shown as its output."""
    blocks = re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    steps = re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]
    return [(command, shown) for command, *shown in map(str.splitlines, steps)]


def is_close(shown, printed):
    """Return whether two lines are the same, but for what another processor may round."""
    first, second = (re.split(r" *(-?\d+\.\d+)", line) for line in (shown, printed))
    numbers = [float(number) for number in first[1::2]]
    expected = pytest.approx(numbers, abs=0.1, rel=0.1)
    return first[::2] == second[::2] and list(map(float, second[1::2])) == expected


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md"])
def test_the_commands_print_what_the_page_shows(name, tmp_path):
    steps = transcript(ROOT / name)
    assert any(shown for _, shown in steps)
    for command, shown in steps:
        if command.startswith("cd "):
            tmp_path /= command.removeprefix("cd ")
            continue
        if command.startswith("lear-fast place"):
            pytest.importorskip("onnxruntime")
            try:
                lf.encode("dog")
            except OSError:
                pytest.skip("needs the model all-MiniLM-L6-v2")
        done = subprocess.run(
            command.replace("lear-fast", f"{shlex.quote(sys.executable)} -m lear_fast"),
            shell=True,
            cwd=tmp_path,
            env=processes.environment(),
            capture_output=True,
            text=True,
            timeout=processes.PATIENCE,
        )
        assert (done.returncode, done.stderr) == (0, "")
        for line in shown:
            printed = done.stdout.splitlines()
            assert line == "..." or any(is_close(line, each) for each in printed), done.stdout
