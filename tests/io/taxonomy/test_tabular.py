"""Taxonomies in tables: as text, in workbooks and in data frames."""

import csv
import gzip
import io
import re
import zipfile
from pathlib import Path

import pytest
from grocers import LEAVES, NODES, PLACED, check, edges, lines

import lear_fast as lf
from lear_fast.io.table import schemas

pytestmark = pytest.mark.filterwarnings("error")

BY_ID = lines("id,parent_id,name", "{id},{parent},{name}")
LEVELS = lines("Level 1,Level 2,Level 3", "{levels}")
TABLES = {
    "ids": BY_ID,
    "children first": lines(
        "Name,ParentCategoryID,CategoryID", "{name},{parent},{id}", NODES[::-1]
    ),
    "null roots": BY_ID.replace(",,", ",NULL,"),
    "roots under 0": BY_ID.replace(",,", ",0,"),
    "roots under -1": BY_ID.replace(",,", ",-1,"),
    "fractions": re.sub(r"(\d),", r"\1.0,", BY_ID),
    "short names": lines("CAT_ID,PARENT_CAT_ID,CAT_NAME", "{id},{parent},{name}"),
    "parents by name": lines("ID,Name,Parent Name", "{id},{name},{above}"),
    "a classification": lines("Order,Type,Code,Parent,Description", "9{id},a,{id},{parent},{name}"),
    "labels by any name": lines("key,pid,caption,url", "{id},{parent},{name},http://x/{id}"),
    "ids and levels": lines("ID,Parent,Name,Tier 1,Tier 2,Tier 3", "{id},{parent},{name},a,b,c"),
    "labels in levels": lines("L1,L2,L3,Category ID,Parent ID", "{levels},{id},{parent}"),
    "children": lines("id,name,children", "{id},{name},{children}"),
    "edges with labels": lines(
        "item,itemLabel,superclass,superclassLabel", "Q{id},{name},Q{parent},{above}", PLACED
    ),
    "pairs": lines("parent,item", "{above},{name}", PLACED),
    "lists of children": "Category,Subcategories\nFood,Hot drinks|Fruit\nTools,Saws\n"
    "Hot drinks,Tea|Café au lait\nFruit,Pears\n",
    "levels": LEVELS,
    "leaves": lines("Category,Subcategory,Item", "{levels}", LEAVES),
    "levels in words": lines("Top level,Tier II,Level three", "{levels}", LEAVES),
    "levels left blank": "L1,L2,L3\nFood,Hot drinks,Tea\n,,Café au lait\n,Fruit,Pears\n"
    "Tools,Saws,\n",
    "a staircase": lines("L1,L2,L3", "{stairs}"),
    "dashes for no level": LEVELS.replace(",,", ",-,").replace(",\n", ",-\n"),
    "levels and a name": lines("Category ID,Category Name,L1,L2,L3", "{id},{name},{levels}"),
    "levels with codes": "Segment,Segment Name,Family,Family Name,Class,Class Name\n"
    "1,Food,11,Hot drinks,111,Tea\n1,Food,11,Hot drinks,112,Café au lait\n"
    "1,Food,12,Fruit,121,Pears\n2,Tools,21,Saws,,\n",
    "an empty level": lines("L1,L2,L3,L4", "{levels},"),
    "paths": lines("category_id,category", "{id},{path}"),
    "paths by slashes": lines("Node ID,Node Path", "{id},{path}").replace(" > ", "/"),
    "tree numbers": lines("UI,Heading,Tree Numbers", "D{id},{name},A{number}"),
}
HEADERLESS = {
    "ids": BY_ID.partition("\n")[2],
    "levels": lines("", "{id},{levels}"),
    "leaves": lines("", "{levels}", LEAVES),
    "paths": lines("", "{id},{path}"),
    "tree numbers": lines("", "{name},A{number}"),
    "tree numbers and ids": lines("", "A{number},D00{id},{name}"),
    "an unknown header": lines("WBS,Task", "{number},{name}"),
}


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "text", [*TABLES.values(), *HEADERLESS.values()], ids=[*TABLES, *HEADERLESS]
)
def test_each_layout(write, text, delimiter):
    check(write(text.replace(",", delimiter), "a.csv"))


@pytest.mark.parametrize("layout", TABLES)
def test_as_a_spreadsheet_saves_it(write, layout):
    header, _, body = TABLES[layout].partition("\n")
    text = f"\ufeffOur range\n\n{header.upper()}\n{body.replace(',', ' , ')},,\n"
    check(write(gzip.compress(text.replace("\n", "\r\n").encode()), "a.csv.gz"))


@pytest.mark.parametrize("layout", TABLES)
def test_a_frame_agrees_with_its_file(write, layout):
    path = write(TABLES[layout], "a.csv")
    options = {"dtype": str} if layout == "tree numbers" else {}
    assert check(pytest.importorskip("pandas").read_csv(path, **options)) == check(path)


def test_a_workbook(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Range")
    for row in [["Our range"], [], *csv.reader(io.StringIO(TABLES["levels left blank"]))]:
        sheet.append(row)
    sheet.merge_cells("A4:A6")
    sheet.merge_cells("B4:B5")
    book.save(path := tmp_path / "a.xlsx")
    assert "Sheet 'Range' was read" in str(check(path))
    sheet = book.create_sheet("Ids")
    for row in [("id", "parent", "name"), *((n.id, n.parent or None, n.name) for n in NODES)]:
        sheet.append(row)
    book.save(path)
    with pytest.raises(ValueError, match=r"choose one of its sheets.*'Range', 'Ids'"):
        lf.Taxonomy.load(path)
    assert check(path, sheet="ids") == check(path, sheet=2)
    assert check(path, sheet=2)["3"].parents == ("2",)


def test_a_member_of_a_zip_in_another_encoding(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("README", "")
        archive.writestr("a.csv", BY_ID.encode("cp1252"))
    with pytest.raises(ValueError, match=r"line 5: .*encoding="):
        lf.Taxonomy.load(path, member="a.csv")
    check(path, member="a.csv", encoding="cp1252")


def test_every_field_of_a_row(write):
    text = (
        "id,parents,label,synonyms,definition,deprecated,colour\n"
        "7,,boat,ship|vessel,It floats.,false,red\n007,,plane,,,,\n"
        '8,7;007,"plane, floating",seaplane; floatplane,,,\n9,7,ark,,,TRUE,\n10,9,raft,,,,\n'
    )
    tree = lf.Taxonomy.load(write(text))
    assert list(tree.values()) == [
        lf.Concept("7", "boat", (), ("ship", "vessel"), "It floats."),
        lf.Concept("007", "plane"),
        lf.Concept("8", "plane, floating", ("7", "007"), ("seaplane", "floatplane")),
        lf.Concept("10", "raft"),
    ]
    assert "Obsolete, and left out: 1 ('ark')\nColumns not used: 'colour'" in str(tree)
    assert "Edges to an obsolete parent, left out: 1 ('9')" in str(tree)


def test_namesakes_are_two_and_a_heading_with_two_numbers_is_one(write):
    tree = lf.Taxonomy.load(write("Category,Subcategory\nCamping,Other\nCycling,Other\n"))
    assert list(tree) == ["Camping", "Camping > Other", "Cycling", "Cycling > Other"]
    tree = lf.Taxonomy.load(write("Pets;A1\nBirds;B1\nParrots;A1.2\nParrots;B1.7\n"))
    assert tree["Parrots"].parents == ("Pets", "Birds")


def test_an_id_on_several_rows_and_one_that_is_its_own_parent(write):
    tree = lf.Taxonomy.load(write(BY_ID.replace("7,,", "7,7,") + "3,5,Tea\n"))
    assert (tree["3"].parents, tree["7"].parents) == (("2", "5"), ())
    assert "Own parent, so that edge is left out: 1 ('Tools')" in str(tree)


@pytest.mark.parametrize(
    ("text", "message", "count"),
    [
        (BY_ID + "9,70,Axes\n", r"parent is not defined: 1 \('70'\)", 6),
        (BY_ID.replace("1,,", "1,3,"), r"cycles: 3 \('Food', 'Hot drinks', 'Tea'\)", 7),
        (BY_ID + "Source: ours\n", "line 10: .* skipped as a footer", 6),
        (BY_ID + "9\n", "line 10: rows with no label and no edge", 6),
        (LEVELS + "FOOD,Nuts,\n", "differ only in case.*'Food', 'FOOD'", 7),
        (LEVELS.replace("Level 3", "Detail"), "'Detail' were not read", 3),
        (lines("Rayon,Famille,Article", "{levels}", LEAVES), "line 1: .* taken for the header", 6),
        (lines("id,pid,aa,bb", "{id},{parent},{name},{name}s"), "'aa', 'bb' holds those", 6),
        ("id,parent,name\n", "holds no concepts", 0),
    ],
)
def test_what_is_doubtful_gets_a_warning(write, text, message, count):
    with pytest.warns(UserWarning, match=message):
        assert len(edges(lf.Taxonomy.load(write(text, "a.csv")))) == count


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BY_ID + "3,1,Rum\n", "line 10: the id '3' is 'Rum' here and 'Tea' on line 4"),
        (TABLES["parents by name"] + "9,Fruit,Tools\n", "line 6: .*'Fruit' may be '5' or '9'"),
        (BY_ID + ",1,Rum\n", "line 10: this row has no id"),
        (BY_ID + "9,1,Rum, dark\n", "line 10: the row has 4 cells, but the table has 3"),
        (lines("code,title", "{id},{name}"), "line 1: the layout is unclear"),
        ("L1,L2\n,Tea\n", "line 2: there is no level above 'Tea'"),
        ("", "holds no concepts"),
    ],
)
def test_what_is_unclear_is_refused(write, text, message):
    with pytest.raises(ValueError, match=rf"a\.csv.*{message}"):
        lf.Taxonomy.load(write(text, "a.csv"))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (lines("Nr,Über,Text", "{id},{parent},{name}"), {"id": "nr", "parent": "Über", "label": 2}),
        (lines("oben,unten", "{above},{name}", PLACED), ("unten", "oben")),
        (lines("parent,child", "{name},{above}", PLACED), ("parent", "child")),
        (lines("a,b,c,d", "{levels},{id}"), ["a", "b", "c"]),
        (lines("", "x,{path}"), {"path": 1}),
    ],
)
def test_columns_override_the_header(write, text, columns):
    check(write(text, "a.csv"), columns=columns)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"parnet": 1}}, "did you mean 'parent'"),
        ({"columns": ("x", "y")}, "no header has"),
        ({"columns": (0, 9)}, "it has 3 columns"),
        ({"columns": "id"}, "give .child, parent."),
        ({"format": "tabel"}, "format is 'tabel'"),
        ({"sheet": 1}, "for .xlsx workbooks"),
        ({"language": None}, "give a tag"),
    ],
)
def test_wrong_options_are_named(write, options, message):
    with pytest.raises(ValueError, match=message):
        lf.Taxonomy.load(write(BY_ID), **options)


def test_lines_are_counted_far_into_a_file(write):
    text = BY_ID + "".join(f"{n},{n // 10},name {n}\n" for n in range(10, 20_000)) + "9,,nine\n"
    assert lf.Taxonomy.load(write(text)).ancestors("19999") == ["1999", "199", "19", "1"]
    with pytest.raises(ValueError, match=r"line 20002: .* on line 15000"):
        lf.Taxonomy.load(write(text + "\n15000,1,other"))


def test_the_manual_prints_the_names():
    pages = (Path(__file__).parents[3] / "docs").rglob("*.md")
    manual = "".join(page.read_text("utf-8") for page in pages)
    assert [k for k, names in schemas.NAMES.items() if f"| `{k}` | {names} |" not in manual] == []


def both_ways(path):
    return path, pytest.importorskip("pandas").read_csv(path)


def test_parents_under_an_unknown_name_get_a_warning(write):
    for source in both_ways(write(lines("Nr,Text,Ober", "{id},{name},{parent}"), "a.csv")):
        with pytest.warns(UserWarning, match="'Ober' was taken for the parents"):
            check(source)


def test_depths_are_no_parents(write):
    text = "id,name,depth\n1,Food,0\n2,Drinks,1\n3,Tea,2\n4,Fruit,1\n5,Pears,2\n"
    for source in both_ways(write(text, "a.csv")):
        with pytest.raises(ValueError, match="layout is unclear"):
            lf.Taxonomy.load(source)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("child,parent,relation\ntea,drink,is_a\nleaf,tea,part_of\n", "every row was read as is-a"),
        ('id,parent,name,synonyms\n1,,drink,"brew, potion"\n2,1,tea,chai\n', "were not split"),
        ('Category,Subcategories\nFood,"Tea, Fruit"\nTools,Saws\n', "were not split"),
    ],
)
def test_cells_that_may_mean_more(write, text, message):
    with pytest.warns(UserWarning, match=message):
        lf.Taxonomy.load(write(text, "a.csv"))


def test_other_relations_among_pairs(write):
    path = write("child,relation,parent\ntea,is_a,drink\nleaf,part_of,tea\n", "a.csv")
    for source in both_ways(path):
        with pytest.warns(UserWarning, match="'relation' has 'is_a', 'part_of'"):
            lf.Constraints(hypernyms=source)


def test_the_summary_names_concepts_that_have_no_label(write):
    tree = lf.Taxonomy.load(write("id,parent,name\n1,,Food\n2,1,\n3,2,Tea\n", "a.csv"))
    assert "Concepts with no label, named by their id: 1 ('2')" in str(tree)
