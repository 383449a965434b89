import gzip

import pytest

from lear_fast.io.terms import read_terms

pytestmark = pytest.mark.filterwarnings("error")

TERMS = ["oat milk", "pots, pans", '12" vinyl', "# of items", "label"]
QUOTED = ["oat milk", '"pots, pans"', '"12"" vinyl"', '"# of items"', "label"]
DEFINITIONS = ["a drink", "", "a record", "a count", "a tag"]


def table(header, row, terms=QUOTED):
    lines = (row.format(t=t, d=DEFINITIONS[i], i=i) for i, t in enumerate(terms))
    return "".join(line + "\n" for line in [header, *lines] if line)


LISTS = {
    "plain.txt": table("", "{t}", TERMS),
    "typed": "\ufeff" + table("", "  {t} \r\n\t\r", TERMS),
    "no header.csv": table("", "{t}"),
    "headed.csv": table("New terms", "{t}"),
    "titled.csv": table("Spring range\n\nTerm", "{t}"),
    "exported.csv": table("# Exported: today\nterm", "{t}"),
    "commas unquoted.csv": table("term", "{t}", TERMS),
    "one column.tsv": table("term", "{t}"),
    "empty column.csv": table("term,", "{t},"),
    "pasted.txt": table("```text", "{t}", TERMS) + "```\n",
    "pasted.csv": table("```csv\nterm", "{t}") + "```\n",
    "semicolons.tsv": table("Product name;Price;Added", "{t};{i};today"),
    "commas.txt": table("SKU,Product name,Price", "{i},{t},1"),
    "pandas.csv": table(",name", "{i},{t}"),
    "an id.csv": table("id,Artikel", "{i},{t}"),
    "title and category.csv": table("Product Title,category,label", "{t},x,y"),
}
DEFINED = {
    "a.csv": table("term,definition", "{t},{d}"),
    "a.txt": table("term,definition", "{t},{d}"),
    "tabs.txt": table("Definition\tTerm", "{d}\t{t}"),
    "titled.csv": "Spring range;;\n;;\n" + table("SKU;Name;Description", "{i};{t};{d}"),
    "other name.csv": table("Artikel,definition", "{t},{d}"),
}


@pytest.mark.parametrize("name", LISTS)
def test_each_list_gives_the_same_terms(write, name):
    assert read_terms(write(LISTS[name], name))[:2] == (TERMS, [""] * 5)


@pytest.mark.parametrize("name", DEFINED)
def test_each_table_gives_the_same_definitions(write, name):
    assert read_terms(write(DEFINED[name], name))[:2] == (TERMS, DEFINITIONS)
    packed = write(gzip.compress(DEFINED[name].encode("utf-16")), name + ".gz")
    assert read_terms(packed, encoding="utf-16")[:2] == (TERMS, DEFINITIONS)


def test_a_workbook(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("New")
    for row in [("term", "definition"), *zip(TERMS, DEFINITIONS, strict=True), (1990, None)]:
        sheet.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert read_terms(path, sheet="new")[:2] == ([*TERMS, "1990"], [*DEFINITIONS, ""])


def test_a_first_term_is_not_taken_for_a_header(write):
    for name, first in (("a.txt", "product"), ("a.csv", "Dairy product"), ("a.txt", "[draft] x")):
        assert read_terms(write(f"{first}\ntea\n", name)).texts == [first, "tea"]


def test_columns_are_chosen_by_name_or_number(write):
    bare = write(table("", "{i}\t{t}\t{d}"))
    assert read_terms(bare, term_column="1", definition_column="2")[:2] == (TERMS, DEFINITIONS)
    named = write(table("Nr,Ware,Text", "{i},{t},{d}"))
    chosen = read_terms(named, term_column="ware", definition_column="Text")
    assert chosen[:3] == (TERMS, DEFINITIONS, "column 'Ware', with definitions from column 'Text'")


def test_a_row_without_its_term_is_named(write):
    with pytest.warns(UserWarning, match="line 3: a row with no text"):
        assert read_terms(write("term,definition\na,b\n,c\n", "a.csv")).texts == ["a"]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "a.txt", "no terms"),
        ("term,definition\n", "a.csv", "no terms"),
        ("tea\tA drink\nmilk\tAnother\n", "a.txt", "line 1: .*term_column=0"),
        ("tea\npots, pans\n", "a.csv", r"line 2: .*end the file's name in \.txt"),
        ("term,definition\ntea,\npots, pans,x\n", "a.csv", "line 3: the row has 3 cells"),
        ("Terms\ntea,A drink\nmilk,Another\n", "a.csv", "line 2: the row has 2 cells"),
        ("term,text\na,b\n", "a.csv", r"\('term', 'text'\).*term_column="),
        ("term,definition,gloss\na,b,c\n", "a.csv", "definition_column="),
        ('tea\n"milk\ncocoa\n', "a.csv", "close each quote"),
        ('["tea", "milk"]', "a.json", "JSON or markup"),
        ("format-version: 1.2\n\n[Term]\nid: X:1\nname: tea\n", "a.obo", "an ontology"),
        ("[Term]\nid: X:1\nname: tea\n", "a.txt", "an ontology"),
        ("@prefix : <urn:t:> .\n:a :b :c .\n", "a.txt", "an ontology"),
        ("café\n".encode("cp1252"), "a.txt", "line 1: .*encoding="),
    ],
)
def test_an_unclear_file_names_the_remedy(write, text, name, message):
    with pytest.raises(ValueError, match=message):
        read_terms(write(text, name))


def test_ids_and_synonyms(write):
    text = "Code,term,Synonym 1,synonym 2,synonym type\n250.0,tea,cha|chai,char,exact\n"
    terms = read_terms(write(text, "a.csv"))
    assert (terms.ids, terms.synonyms) == (["250.0"], [("cha", "chai", "char")])
    assert read_terms(write(text + "NULL,pear,,-,\n", "a.csv"))[-2:] == (
        ["250", ""],
        [("cha", "chai", "char"), ()],
    )
    unread = read_terms(write(text, "a.csv"), id_column="", synonym_column=3)
    assert (unread.ids, unread.synonyms) == ([""], [("char",)])


def test_a_later_line_of_a_list_is_not_taken_for_a_header(write):
    lines = ["tea,green", "pots,pans", "nuts,salted", "label,tag", "salt,fine", "oil,olive"]
    assert read_terms(write("\n".join(lines))).texts == lines


def test_an_open_quote_in_one_column_of_tsv_is_text(write):
    terms = ['"oolong tea', "java cake", "black cake"]
    assert read_terms(write("\n".join(["term", *terms]), "a.tsv")).texts == terms


def test_inverted_headings_are_not_a_table(write):
    terms = ["Products, dairy", "Tea, green", "Cake, fruit", "Tea, black"]
    assert read_terms(write("\n".join(terms), "a.txt")).texts == terms
