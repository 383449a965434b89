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
        ("id,name,parent\n1,Food,\n2,Tea,1\n", Concept("#10 cans", parents="2"), "3,#10 cans,2"),
        ("id,name,parent\n1,Food,\n2,Tea,1\n", Concept("[old] a", parents="2"), "3,[old] a,2"),
        ("child,parent\nTea,Food\n", Concept("# 1", parents="Tea"), '"# 1",Tea'),
        (
            "id,name,parent,synonyms\n1,Food,,\n2,Tea,1,\n",
            Concept("a", parents="2", synonyms="tea, iced"),
            '3,a,2,"tea, iced"',
        ),
        (
            "id,name,parent\n1,A,\n2,B,\n3,C,1\n3,C,2\n",
            Concept("a", parents=["1", "2"]),
            "4,a,1\n4,a,2",
        ),
        ("id,name,parent\nf,A,\nf-1,B,f\nf-3,C,f\n", Concept("a", parents="f-1"), "f-1-1,a,f-1"),
        ("id,name,parent\nf,A,\nf.01,B,f\nf.03,C,f\n", Concept("a", parents="f"), "f.04,a,f"),
        ("id,name,parent\nD:4,A,\nD:0050,B,D:4\n", Concept("a", parents="D:4"), "D:0051,a,D:4"),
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
        ("id,name,parent\n1,A,\n2,B,1\n", Concept("2", synonyms="b"), "add an empty column"),
    ],
)
def test_a_row_that_does_not_fit(grown, text, addition, message):
    with pytest.raises(ValueError, match=message):
        grown("a.csv", text, addition)


@pytest.mark.parametrize(
    ("addition", "row", "message"),
    [
        (Concept("=1+1", parents="2"), "3,'=1+1,2,", "written as \"'=1"),
        (Concept("a", parents="2", synonyms="b|c"), '3,a,2,"[""b|c""]"', "formula or a list"),
        (Concept("a", parents=["1", "2"]), "3,a,1,\n3,a,2,", "second row with the same id"),
    ],
)
def test_a_row_that_other_programs_may_misread(grown, addition, row, message):
    text = "id,name,parent,synonyms\n1,Food,,\n2,Tea,1,\n"
    with pytest.warns(UserWarning, match=message):
        assert grown("a.csv", text, addition) == f"{text}{row}\n"


def test_a_drawn_tree_gets_one_branch_on_each_line(grown):
    text = "Food\n├── Cake\n├── Tea\n│   └── Green\n└── Pie\n"
    found = grown(
        "a.txt", text, Concept("a", parents="Food > Cake"), Concept("b", parents="Food > Pie")
    )
    assert found == text.replace("Cake\n", "Cake\n│   ├── a\n") + "    ├── b\n"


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


@pytest.mark.parametrize("syntax", ["turtle", "xml", "json-ld"])
def test_a_prefixed_id_is_expanded_and_joins_a_top_concepts_scheme(grown, syntax):
    rdflib = pytest.importorskip("rdflib")
    old = rdflib.Graph().parse(
        data=f"""@prefix s: <{SKOS}> . @prefix ex: <http://example.org/> .
        ex:a s:prefLabel "a"; s:topConceptOf ex:s; ex:p 1 .
        ex:b s:prefLabel "b"; s:broader ex:a ."""
    )
    text = old.serialize(format=syntax, context={"ex": "http://example.org/"})
    found = grown("a.txt", text, Concept("ex:c", "Tea", "http://example.org/a"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # rdflib's JSON-LD parser gives one
        new = rdflib.Graph().parse(data=found, format=syntax)
    ex = rdflib.Namespace("http://example.org/")
    assert (ex.c, rdflib.SKOS.inScheme, ex.s) in new
    with pytest.raises(ValueError, match="'other:c' is no IRI"):
        grown("a.txt", text, Concept("other:c", "Tea", "http://example.org/a"))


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
    rows = [(1, "Food", None, "Fare"), (2, "Tea", 1, "cha|te"), (3, "=A1 <b>", 2, None)]
    assert list(sheet.values)[1:4] == rows
    assert sheet["B4"].data_type == "s"
    assert sheet["B4"].font.italic and sheet.tables["Tree"].ref == "A1:D4"
    with zipfile.ZipFile(path) as before, zipfile.ZipFile(new) as after:
        changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml", "xl/tables/table1.xml"]


def workbook(path, rows, *edits):
    """Save rows with ids in the format 000, and then replace patterns in the XML."""
    book = pytest.importorskip("openpyxl").Workbook()
    for line, row in enumerate(rows, 1):
        book.active.append(row)
        book.active.cell(line, 1).number_format = "000"
    book.save(plain := path.with_name("plain.xlsx"))
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            for pattern, replacement in edits:
                data = re.sub(pattern, replacement, data)
            new.writestr(name, data)
    return path


def test_new_rows_get_the_formulas_and_number_formats_above_them(tmp_path):
    rows = [["id", "name", "parent", "size", "slug"], [1, "Food", None, "=1", "=2"]]
    rows += [[2, "Tea", "001", "=3", '=B3&"<"&$B$1'], [None, None, None, "=4"]]
    path = workbook(
        tmp_path / "a.xlsx",
        rows,
        (rb"<f>1</f><v ?(/|></v)>", b'<f t="shared" ref="D2:D3" si="0">LEN(B2)</f><v>4</v>'),
        (rb"<f>3</f><v ?(/|></v)>", b'<f t="shared" si="0"/><v>3</v>'),
        (rb"><f>4</f>", b' t="str"><f>T(B4)</f>'),
        (rb' fullCalcOnLoad="1"', b""),
    )
    additions = Concept("Chai", parents="002"), Concept("77", "Mate", "002")
    write_back(path, additions, new := tmp_path / "b.xlsx")
    assert list(pytest.importorskip("openpyxl").load_workbook(new).active.values)[3:] == [
        (3, "Chai", "002", "=T(B4)", '=B4&"<"&$B$1'),
        ("77", "Mate", "002", "=LEN(B5)", '=B5&"<"&$B$1'),
    ]
    with zipfile.ZipFile(new) as archive:
        assert b'<calcPr fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")


def test_a_row_of_totals_is_not_copied_or_displaced(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    sheet = openpyxl.Workbook().active
    for row in (["id", "name", "parent", "n"], [1, "Food"], [2, "Tea", 1]):
        sheet.append(row)
    sheet.append(["Total", None, None, "=SUM(D2:D3)"])
    sheet.add_table(openpyxl.worksheet.table.Table(displayName="T", ref="A1:D4", totalsRowCount=1))
    sheet.parent.save(path := tmp_path / "a.xlsx")
    with pytest.warns(UserWarning, match="below row 3, so they start at row 5"):
        write_back(path, [Concept("Chai", parents="2")], new := tmp_path / "b.xlsx")
    sheet = openpyxl.load_workbook(new).active
    assert list(sheet.values)[4:] == [(3, "Chai", 2, None)] and sheet.tables["T"].ref == "A1:D4"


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
    rows = [["id", "name", "parent", "synonyms"], [1, "Food", None, "Fare"], [2, "Tea", "001"]]
    formula = rb'<c r="D2".*?</c>', b'<c r="D2" t="str"><f>Z1</f><v>Fare</v></c>'
    path = workbook(tmp_path / "a.xlsx", rows, formula)
    with pytest.raises(ValueError, match=r"line 2: .* holds a formula"):
        write_back(path, [Concept("001", synonyms="Grub")], tmp_path / "b.xlsx")
