"""The manual says what the code does, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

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
