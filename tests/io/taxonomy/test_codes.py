"""Classifications whose hierarchy is in their codes, in the forms that they are published in."""

import csv
import io
import itertools

import pytest

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("error")


def parents(tree):
    return {concept.id: " ".join(concept.parents) for concept in tree.values()}


def table(header, row, codes):
    rows = (row.format(n=n, code=code) + "\n" for n, code in enumerate(codes, 1))
    return header + "\n" + "".join(rows)


RANGES = {"11": "", "111": "11", "1111": "111", "31-33": "", "311": "31-33", "332": "31-33"}
ZEROS = {"0": "", "01": "0", "011": "01", "0110": "011", "1": "", "11": "1", "12": "1"}
PAIRS = {"10": "", "1010": "10", "101010": "1010", "101020": "1010", "15": "", "1510": "15"}
DECIMAL = {"A": "", "01": "A", "01.1": "01", "01.11": "01.1", "01.12": "01.1", "01.2": "01"}
DECIMAL |= {"01.20": "01.2", "B": "", "05": "B", "05.1": "05", "05.10": "05.1"}
SECTIONS = {"A": "", "01": "A", "011": "01", "02": "A", "B": "", "05": "B", "051": "05"}
MIXED = {"01": "", "0101": "01", "0101.21": "0101", "0101.29": "0101", "02": "", "0201": "02"}
COUNTED = {"1": ""} | {f"1.{n}": "1" for n in range(1, 13)}
GAPS = {"1": "", "1.1": "1", "1.2": "1", "1.4": "1", "1.11": "1", "2": "", "2.1": "2"}


@pytest.mark.parametrize("codes", [RANGES, ZEROS, PAIRS, DECIMAL, SECTIONS, MIXED, COUNTED, GAPS])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Code,Title", "{code},Trade {n}"),
        ("Seq. No.,2022 Trade US   Code,2022 Trade US Title,,\n,,,,", "{n},{code},Trade {n},,"),
        ("Level,Trade 08 Code,Title EN,Definition", "1,{code},Trade {n},About it"),
        ("conceptType,code,preferredLabel", "Group,{code},Trade {n}"),
        ("Order,Code,Description", "{n},{code},Trade {n}"),
        ("Type,Code,Description", "Group,{code},Trade {n}"),
    ],
)
def test_a_code_starts_with_its_parents(write, header, row, codes):
    path = write(table(header, row, codes), "a.csv")
    tree = lf.Taxonomy.load(path)
    assert parents(tree) == codes
    assert [c.label for c in tree.values()] == [f"Trade {n + 1}" for n in range(len(codes))]
    assert lf.Constraints(hypernyms=path).hypernyms == tree.constraints().hypernyms


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_cells_with_long_lists_of_bullets(write, name):
    steps = itertools.chain(*(itertools.product("012", repeat=depth) for depth in (1, 2, 3, 4)))
    codes = sorted(map("".join, steps))
    definition = "Tasks include:\n" + "".join(f" - task {n}, and more\n" for n in range(150))
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            ("conceptType", "conceptUri", "code", "preferredLabel", "inScheme", "description"),
            *(("Group", f"urn:c{c}", c, f"Job {c}", "urn:a,\nurn:b", definition) for c in codes),
        ]
    )
    tree = lf.Taxonomy.load(write(text.getvalue(), name))
    assert parents(tree) == {code: code[:-1] for code in codes}
    assert {concept.definition for concept in tree.values()} == {definition.strip()}


@pytest.mark.parametrize(
    "codes",
    [
        range(1, 14),
        range(1, 300),
        [1, 2, 3, 5, 8, 10, 11, 12],
        [*range(1, 14), 99],
        [1, 2, 3, 4, 5, 6, 9, 99],
        [f"P{n}" for n in range(1, 25)],
        [3, 17, 30, 52, 118, 342, 907],
    ],
)
@pytest.mark.parametrize("header", ["id,name", "code,title"])
def test_serial_numbers_are_no_hierarchy(write, header, codes):
    with pytest.raises(ValueError, match="layout is unclear"):
        lf.Taxonomy.load(write(table(header, "{code},Thing {n}", codes), "a.csv"))


def test_the_error_gives_columns_that_read_the_codes(write):
    codes = {"1": "", "111": "1", "12": "1", "2": "", "2345": "2"}
    path = write(table("Nr,Title", "{code},Trade {n}", codes), "a.csv")
    columns = {"tree_number": "Nr", "label": "Title"}
    with pytest.raises(ValueError, match=f"columns={columns}"):
        lf.Taxonomy.load(path)
    assert parents(lf.Taxonomy.load(path, columns=columns)) == codes


@pytest.mark.parametrize(
    ("codes", "message"),
    [(range(1, 14), "no edges"), (["11", "111", "211"], r"were made roots \('211'\)")],
)
def test_codes_without_parents_get_a_warning(write, codes, message):
    path = write(table("code,title", "{code},Trade {n}", codes), "a.csv")
    with pytest.warns(UserWarning, match=message):
        lf.Taxonomy.load(path, columns={"tree_number": "code"})


STEPS = "A,,,Farming\n,01,,Crops\n,,01.1,Grain\n,,01.2,Fruit\n,02,,Forests\nB,,,Mining\n,05,,Coal\n"
FILLED = "A,na,na,Farming\nA,01,na,Crops\nA,01,01.1,Grain\nA,01,01.2,Fruit\nA,02,,Forests\n"
FILLED += "B,,,Mining\nB,05,,Coal\n"


@pytest.mark.parametrize("rows", [STEPS, FILLED])
@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("Section,Division,Group,Activity", None),
        ("Section,Division,Group,Description", None),
        ("Section,Division,Group,Industry", None),
        ("Level 1,Level 2,Level 3,Title", None),
        ("a,b,c,d", ["a", "b", "c", "d"]),
        ("a,b,c,d", {"levels": ["a", "b", "c"], "label": "d"}),
    ],
)
def test_each_code_in_its_levels_column(write, header, columns, rows):
    tree = lf.Taxonomy.load(write(f"{header}\n{rows}", "a.csv"), columns=columns)
    expected = {"A": "", "01": "A", "01.1": "01", "01.2": "01", "02": "A", "B": "", "05": "B"}
    assert parents(tree) == expected
    assert tree.path("01.2") == ("Farming", "Crops", "Fruit")


def test_sections_as_headings_above_codes_in_level_columns(write):
    text = "Division,Group,Title\n,,SECTION A - FARMING\n01,,Crops\n,01.1,Grain\n"
    tree = lf.Taxonomy.load(write(text + ",,SECTION B - MINING\n05,,Coal\n", "a.csv"))
    assert parents(tree) == {"A": "", "01": "A", "01.1": "01", "B": "", "05": "B"}
    assert tree["B"].label == "MINING"


def test_an_odd_row_among_codes_in_level_columns(write):
    header = "Section,Division,Group,Title\n"
    tree = lf.Taxonomy.load(write(header + STEPS + ",,05.x,Other\n", "a.csv"))
    assert (len(tree), tree["05.x"].parents) == (8, ("05",))
    with pytest.raises(ValueError, match="line 9: this row has no code"):
        lf.Taxonomy.load(write(header + STEPS + ",,,Other\n", "a.csv"))


def test_one_name_over_a_code_and_its_label(write):
    text = (
        "Our standard,,,,,\n\nSector,,Industry Group,,Sub-Industry,\n"
        "10,Energy,1010,Fuels,101010,Coal\n,,,,,Mines it.\n,,,,101020,Gas\n,,,,,Pipes it.\n"
        "15,Materials,1510,Metals,151010,Tin\n,,,,,Smelts it.\n"
    )
    tree = lf.Taxonomy.load(write(text, "a.csv"))
    assert list(tree) == ["10", "1010", "101010", "101020", "15", "1510", "151010"]
    assert tree["101020"] == lf.Concept("101020", "Gas", "1010", (), "Pipes it.")
