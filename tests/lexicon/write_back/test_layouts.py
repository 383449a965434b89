"""The exact text that each layout gets."""

import json
import re
import warnings
import zipfile

import pytest

import lear_fast as lf
from lear_fast import Concept
from lear_fast.lexicon.write_back import write_back

pytestmark = pytest.mark.filterwarnings("error")

SKOS = "http://www.w3.org/2004/02/skos/core#"


@pytest.fixture
def grown(write):
    def grown(name, text, *additions, **options):
        path = write(text, name)
        write_back(path, additions, new := path.with_name(f"new {name}"), **options)
        return new.read_text("utf-8")

    return grown


@pytest.mark.parametrize(
    ("text", "addition", "row"),
    [
        ("id,name,parent\n1,Food,0\n2,Tea,1\n", Concept("Toys"), "3,Toys,0"),
        (
            '"id","name","parent"\n"1","Food",\n"2","Tea","1"\n',
            Concept("a", parents="2"),
            '"3","a","2"',
        ),
        ("id,name,parent\n1,Food,\n2,Tea,1\n", Concept("=1+1", parents="2"), "3,'=1+1,2"),
        ("id,name,parent\n1,Food,\n2,Tea,1\n", Concept("a", parents=["1", "2"]), "3,a,1\n3,a,2"),
        ("id,name,parent\n1,A,\n2,B,\n3,C,1; 2\n", Concept("a", parents=["3", "2"]), "4,a,3; 2"),
        (
            "id,name,parent 1,parent 2\n1,A,,\n2,B,,\n3,C,1,2\n",
            Concept("a", parents=["3", "2"]),
            "4,a,3,2",
        ),
        ('id,name,parent,note\n1,Food,,\n2,Tea,1,"a\nb"\n', Concept("a", parents="2"), "3,a,2,"),
        (
            "id,parent,name,Tier 1,Tier 2,Tier 3,depth\n1,,A,A,,,1\n2,1,B,A,B,,2\n3,2,C,A,B,C,3\n"
            "4,2,D,A,B,D,3\n",
            Concept("a", parents="2"),
            "5,2,a,A,B,a,3",
        ),
        ("Category,Subcategory,Item\nA,B,x\nA,B,y\n", Concept("z", parents="A > B"), "A,B,z"),
        ("id,path,name\n1,A,A\n2,A / B,B\n", Concept("z", parents="2"), "3,A / B / z,z"),
        ("code,title\n11,Farms\n111,Crops\n112,Herds\n", Concept("Fish", parents="11"), "113,Fish"),
        (
            "code,title\n11,Farms\n111,Crops\n112,Herds\n",
            Concept("Cows", parents="112"),
            "1121,Cows",
        ),
        ("code,title\n11,Farms\n111,Crops\n112,Herds\n", Concept("119", "Fish", "11"), "119,Fish"),
    ],
)
def test_the_new_row(grown, text, addition, row):
    assert grown("a.csv", text, addition) == f"{text}{row}\n"


@pytest.mark.parametrize(
    ("text", "addition", "message"),
    [
        (
            "code,title\n11,Farms\n111,Crops\n112,Herds\n",
            Concept("211", "a", "11"),
            "does not extend",
        ),
        (
            "code,title\n11,Farms\n111,Crops\n119,Other\n",
            Concept("a", parents="11"),
            "no code is free",
        ),
        ("Level 1,Level 2\nA,B\n", Concept("a", parents="A > B"), "level 3, and the table has 2"),
        ("id,name,parent\n1,A,\n2,B,1\n", Concept("2", synonyms="b"), "no place for the synonyms"),
    ],
)
def test_a_row_that_does_not_fit(grown, text, addition, message):
    with pytest.raises(ValueError, match=message):
        grown("a.csv", text, addition)


def test_rows_go_above_a_footer_and_synonyms_into_their_cell(grown):
    text = 'Ours\n\nid,name,parent,synonyms,note\n1,Food,,a; b,"x, y"\n2,Tea,1\n\nSource: us\n'
    additions = (
        Concept("1", synonyms="c"),
        Concept("2", synonyms="cha"),
        Concept("Chai", parents="2"),
    )
    expected = text.replace("a; b", "a; b; c").replace("2,Tea,1", "2,Tea,1,cha\n3,Chai,2,,")
    assert grown("a.csv", text, *additions) == expected


def test_outlines_continue_their_numbering_and_keep_prose_in_place(grown):
    text = "1. Food\n   a. Tea\n2. Toys\n"
    additions = Concept("Rice", parents="Food"), Concept("Kites", parents="Toys"), Concept("Saws")
    expected = "1. Food\n   a. Tea\n   b. Rice\n2. Toys\n   a. Kites\n3. Saws\n"
    assert grown("a.txt", text, *additions) == expected
    text = "# Food\n- Tea\n\n# Toys\nTo play with.\n\n# Tools\n"
    assert grown("a.md", text, additions[1]) == text.replace("with.\n", "with.\n- Kites\n")


def test_yaml_keeps_its_comments(grown):
    pytest.importorskip("yaml")
    text = (
        "# Ours\n- name: Food # first\n  children:\n    - name: Tea\n      note: |\n        Hot.\n"
    )
    additions = Concept("No", parents="Food > Tea"), Concept("007", parents="Food")
    added = "      children:\n      - name: 'No'\n    - name: '007'\n"
    assert grown("a.yaml", text, *additions) == text + added


def test_json_keeps_its_indentation_and_number_types(grown):
    records = [{"id": 1, "name": "Food", "parent": None}, {"id": 2, "name": "Tea", "parent": 1}]
    found = grown("a.json", json.dumps(records, indent=4), Concept("Chai", parents="2"))
    assert found == json.dumps([*records, {"id": 3, "name": "Chai", "parent": 2}], indent=4)


def test_obo_stanzas_go_before_typedefs(grown):
    terms = '[Term]\nid: T:1\nname: tea\nnamespace: drinks\ndef: "A leaf." []\nxref: X:1\n'
    found = grown(
        "a.obo",
        terms + "\n[Typedef]\nid: p\n",
        Concept("wow! {chai}", parents="T:1"),
        Concept("T:1", synonyms="cha"),
    )
    assert found == terms.replace("xref", 'synonym: "cha" EXACT []\nxref') + (
        "\n[Term]\nid: T:2\nname: wow\\! \\{chai}\nnamespace: drinks\nis_a: T:1 ! tea\n"
        "\n[Typedef]\nid: p\n"
    )


@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "pretty-xml", "json-ld"])
def test_skos_gains_exactly_the_new_statements(grown, syntax):
    rdflib = pytest.importorskip("rdflib")

    def graph(text):
        return rdflib.Graph().parse(data=f"@prefix s: <{SKOS}> . @prefix : <urn:t:> . {text}")

    old = graph(""":c1 a s:Concept; s:prefLabel "tea"@en, "Tee"@de; s:inScheme :s; s:narrower :c2 .
        :c2 a s:Concept; s:prefLabel "Sencha"@de; s:broader :c1; s:exactMatch <urn:other> .""")
    added = graph(""":c3 a s:Concept; s:prefLabel "Grüner <Tee>"@de; s:broader :c1; s:inScheme :s .
        :c1 s:narrower :c3 . :c2 s:altLabel "Bancha"@de .""")
    additions = Concept("Grüner <Tee>", parents="urn:t:c1"), Concept("urn:t:c2", synonyms="Bancha")
    text = grown("a.txt", old.serialize(format=syntax), *additions, language="de")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # rdflib's JSON-LD parser gives one
        found = rdflib.Graph().parse(data=text, format=syntax.removeprefix("pretty-"))
    assert set(found) == set(old) | set(added)


def test_xml_with_its_own_encoding_and_relative_ids(write, tmp_path):
    pytest.importorskip("rdflib")
    head = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{SKOS}">
  <Concept r:ID="c1"><prefLabel>thé</prefLabel></Concept>"""
    path = write(f"{head}\n</r:RDF>\n<!-- </r:RDF> -->".encode("latin-1"), "a.rdf")
    write_back(path, [Concept("thé 茶", parents="a.rdf#c1")], new := tmp_path / "b.rdf")
    assert new.read_bytes().startswith(head.encode("latin-1"))
    assert lf.Taxonomy.load(new).path("b.rdf#c2") == ("thé", "thé 茶")


def test_a_workbook_keeps_its_other_parts(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    from openpyxl.chart import BarChart, Reference
    from openpyxl.styles import Font
    from openpyxl.worksheet.table import Table

    book = openpyxl.Workbook()
    book.active.append([1, "=A1*2"])
    (chart := BarChart()).add_data(Reference(book.active, 1, 1, 1, 1))
    book.active.add_chart(chart)
    sheet = book.create_sheet("Tree & co")
    for row in (["id", "name", "parent", "synonyms"], [1, "Food"], [2, "Tea", 1, "cha"]):
        sheet.append(row)
    sheet["B3"].font, sheet["A9"].font = Font(italic=True), Font(bold=True)
    sheet.add_table(Table(displayName="Tree", ref="A1:D3"))
    book.save(path := tmp_path / "a.xlsx")
    additions = (
        Concept("=A1 <b>", parents="2"),
        Concept("1", synonyms="Fare"),
        Concept("2", synonyms="te"),
    )
    write_back(path, additions, new := tmp_path / "b.xlsx", sheet="Tree & co")

    sheet = openpyxl.load_workbook(new)["Tree & co"]
    rows = [(1, "Food", None, "Fare"), (2, "Tea", 1, "cha|te"), (3, "'=A1 <b>", 2, None)]
    assert list(sheet.values)[1:4] == rows
    assert sheet["B4"].font.italic and sheet.tables["Tree"].ref == "A1:D4"
    with zipfile.ZipFile(path) as before, zipfile.ZipFile(new) as after:
        changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml", "xl/tables/table1.xml"]


def test_codes_in_level_columns(grown):
    text = "Section,Division,Group,Activity\n"
    text += "A,,,Farms\n,01,,Crops\n,,01.1,Rice\nB,,,Mines\n,05,,Coal\n"
    additions = Concept("Oats", parents="01"), Concept("Lignite", parents="05")
    expected = text.replace("Rice\n", "Rice\n,,01.2,Oats\n") + ",,05.1,Lignite\n"
    assert grown("a.csv", text, *additions) == expected


def test_levels_with_codes_and_descriptions_in_rows_of_their_own(grown):
    text = "Sector,,Industry,\n"
    text += "10,Energy,1010,Oil\n,,,Drills.\n,,1020,Gas\n,,,Pipes.\n20,Goods,2010,Toys\n"
    found = grown("a.csv", text, Concept("Coal", parents="10"))
    assert found == text.replace("Pipes.\n", "Pipes.\n,,1021,Coal\n")


def test_a_formula_is_not_overwritten(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["id", "name", "parent", "synonyms"], [1, "Food", None, "Fare"], [2, "Tea", 1]):
        book.active.append(row)
    book.save(plain := tmp_path / "plain.xlsx")
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path := tmp_path / "a.xlsx", "w") as new:
        for name in old.namelist():
            cell = b'<c r="D2" t="str"><f>Z1</f><v>Fare</v></c>'
            new.writestr(name, re.sub(rb'<c r="D2".*?</c>', cell, old.read(name)))
    with pytest.raises(ValueError, match=r"line 2: .* holds a formula"):
        write_back(path, [Concept("1", synonyms="Grub")], tmp_path / "b.xlsx")
