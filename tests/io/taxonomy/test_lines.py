"""Lists of paths, and outlines."""

import pytest
from grocers import LEAVES, NODES, check, lines

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("error")

PATHS, OUTLINE = lines("", "{path}"), lines("", "{indent}{name}")


@pytest.mark.parametrize("mark", [" > ", ">", "/", " / ", "|", "::", " -> ", " &gt; ", "\\"])
@pytest.mark.parametrize("nodes", [NODES, LEAVES])
def test_paths_by_any_mark(write, mark, nodes):
    tree = check(write(lines("", "{path}", nodes).replace(" > ", mark)))
    assert tree["Food > Fruit > Pears"].parents == ("Food > Fruit",)


@pytest.mark.parametrize(
    "row", ["{id} - ", "{id}\xa0-\xa0", "{id}   : ", "{id}: ", "{id} ", "{id}\t"]
)
def test_paths_after_ids(write, row):
    tree = check(write(lines("# version 3", row + "{path}")))
    assert tree["3"] == lf.Concept("3", "Tea", ("2",))


def test_marks_within_labels_stay(write):
    text = (
        "3D Printing > Resin, clear\n3D Printing > Parts - Used > In/Out\n3D Printing > Age >65\n"
    )
    labels = [concept.label for concept in lf.Taxonomy.load(write(text)).values()]
    assert labels == ["3D Printing", "Resin, clear", "Parts - Used", "In/Out", "Age >65"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Our range\n\n" + PATHS, "a.txt"),
        (lines("path", '"{path}",'), "a.csv"),
        (lines("", "- {path}"), "a.txt"),
        (OUTLINE, "a.txt"),
        *((OUTLINE.replace("  ", dash), "a.txt") for dash in ("- ", "-- ", "\u2014 ")),
        (OUTLINE.replace("  ", "\t"), "a.tsv"),
        (f"```\n{OUTLINE}```\n", "a.txt"),
        (lines("Our range\n", "{indent}- {name}"), "a.txt"),
        (lines("", "{indent}* **{name}**"), "a.md"),
        (lines("", "{indent}•\t{name}").replace("  ", "\t"), "a.txt"),
        (lines("", "{indent}A. {name}"), "a.txt"),
        (lines("", "{indent}# {name}").replace("  ", "#"), "a.md"),
        (lines("", "{indent}* {name}").replace("  ", "*"), "a.txt"),
        (lines("", "{number} {name}"), "a.txt"),
        (
            "# Food\nTo eat.\n- Hot drinks\n  - Tea\n  - Café au lait\n- Fruit\n  - Pears\n"
            "# Tools\n- Saws",
            "a.md",
        ),
        (lines(".", "{indent}├── {name}").replace("  ", "│   "), "a.txt"),
    ],
)
def test_other_forms(write, text, name):
    check(write(text, name))


def test_an_initial_is_no_bullet(write):
    tree = lf.Taxonomy.load(write("Bacteria\n  E. coli\n  S. aureus\n"))
    assert tree.children("Bacteria") == ["Bacteria > E. coli", "Bacteria > S. aureus"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OUTLINE + "\tAxes\n", "line 9: this line.s indentation matches no level above it"),
        ("a\n    b\n        c\n  d\n", "line 4: this line.s indentation matches no"),
        (lines("", "{id} - {path}") + "Tools > Axes\n", "line 9: this line has no id"),
    ],
)
def test_an_unclear_line_is_named(write, text, message):
    with pytest.raises(ValueError, match=message):
        lf.Taxonomy.load(write(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<!DOCTYPE html>\n<html lang=en>\n", "a web page"),
        ('<?xml version="1.0"?>\n<shop><aisle name="a"/></shop>', "XML that starts with 'shop'"),
        ("Prefix(:=<urn:a#>)\nOntology(<urn:a>)", "functional and Manchester"),
        ("version https://git-lfs.example/spec/v1\nsize 12\n", "Git LFS pointer"),
    ],
)
def test_markup_is_never_read_as_pairs(write, text, message):
    pytest.importorskip("rdflib")
    for relation in ("hypernyms", "synonyms", "antonyms"):
        with pytest.raises(ValueError, match=message):
            lf.Constraints(**{relation: write(text)})


def test_a_lone_path(write):
    assert lf.Taxonomy.load(write("Food > Tea\n", "a.txt"))["Food > Tea"].parents == ("Food",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("graph TD\n  Food --> Tea\n", "Mermaid"),
        ('digraph G {\n  "Food" -> "Tea";\n}\n', "Graphviz"),
        ("Food: Drinks, Fruit\nDrinks: Tea, Coffee\n", "a colon does not tell"),
    ],
)
def test_what_is_no_list_of_pairs(write, text, message):
    with pytest.raises(ValueError, match=message):
        lf.Constraints(hypernyms=write(text, "a.txt"))
