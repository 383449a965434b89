"""Workbooks, Parquet files and data frames, whose cells are not yet text."""

import datetime
import zipfile

import pytest

import lear_fast as lf
from lear_fast.evaluation import datasets

pytestmark = pytest.mark.filterwarnings("error")

HEADER = ["id", "name", "parent_id"]


@pytest.fixture
def workbook(tmp_path):
    def save(rows, **formats):
        book = pytest.importorskip("openpyxl").Workbook()
        for row in rows:
            book.active.append(row)
        for cell, number_format in formats.items():
            book.active[cell].number_format = number_format
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


@pytest.fixture
def parquet(tmp_path):
    def save(**columns):
        table = pytest.importorskip("pyarrow").table(columns)
        pytest.importorskip("pyarrow.parquet").write_table(table, tmp_path / "a.parquet")
        return tmp_path / "a.parquet"

    return save


@pytest.mark.parametrize(("cell", "message"), [("=A2", "no stored value"), ("#REF!", "#REF!")])
def test_a_cell_with_no_value_is_refused_only_where_it_is_read(workbook, cell, message):
    with pytest.raises(ValueError, match=f"line 3: the cell in column 'parent_id' .*{message}"):
        lf.Taxonomy.load(workbook([HEADER, [1, "Drinks"], [2, "Tea", cell]]))
    with pytest.raises(ValueError, match=message):
        lf.Constraints(synonyms=workbook([["word1", "word2"], ["tea", cell]]))
    tree = lf.Taxonomy.load(workbook([[*HEADER, "stock"], [1, "Drinks"], [2, "Tea", 1, cell]]))
    assert tree["2"] == lf.Concept("2", "Tea", "1")


def test_an_error_in_a_csv_file_gets_a_warning(write):
    with pytest.warns(UserWarning, match="line 3: .*'L1' is the spreadsheet error #REF!"):
        lf.Taxonomy.load(write("L1,L2\nDrinks,Tea\n#REF!,Milk\n", "a.csv"))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (7, "000", "007"),
        (0.02, "0%", "2%"),
        (0.125, "0.0%", "12.5%"),
        (1.1, "00.00", "01.10"),
        (1.25, "0.0", "1.25"),
        (1200, "#,##0", "1200"),
        (datetime.datetime(2026, 1, 2), "yyyy-mm-dd", "2026-01-02"),
        ("two_x000D_\nlines", "General", "two\nlines"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(workbook, value, number_format, shown):
    path = workbook([HEADER, [1, "Milk"], [2, value, 1]], B3=number_format)
    assert lf.Taxonomy.load(path)["2"].label == shown


def test_a_parent_need_not_have_its_ids_format(workbook):
    tree = lf.Taxonomy.load(workbook([HEADER, [1, "Milk"], [7, "Whey", 1]], A2="000", A3="000"))
    assert tree["007"].parents == ("001",)


def test_a_score_keeps_its_value_under_any_format(workbook):
    rows = [["word1", "word2", "score"], ["a", "b", 0.07], ["c", "d", 0.456]]
    assert datasets.load(workbook(rows, C2="0%", C3="0.0")).gold.tolist() == [0.07, 0.456]


def test_strict_open_xml_is_named(workbook):
    with zipfile.ZipFile(path := workbook([HEADER])) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    usual = b"schemas.openxmlformats.org/officeDocument/2006"
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(usual, b"purl.oclc.org/ooxml/officeDocument"))
    with pytest.raises(ValueError, match="Strict Open XML"):
        lf.Taxonomy.load(path)


def test_ids_in_a_pandas_range_index(tmp_path):
    pandas, _ = map(pytest.importorskip, ("pandas", "pyarrow"))
    cells = {"name": ["Drinks", "Tea"], "parent_id": [None, 1]}
    frame = pandas.DataFrame(cells, index=pandas.RangeIndex(1, 3, name="id"))
    frame.to_parquet(tmp_path / "a.parquet")
    for source in (frame, tmp_path / "a.parquet"):
        assert lf.Taxonomy.load(source)["2"] == lf.Concept("2", "Tea", "1")
        assert lf.Constraints(hypernyms=source).hypernyms == [("Tea", "Drinks")]
    assert list(frame.columns) == list(cells)


@pytest.mark.parametrize(
    "names", [[b"Drinks", b"Tea"], [{"de": "Drinks", "en": "Drinks"}, {"de": "Tee", "en": "Tea"}]]
)
def test_labels_as_bytes_or_by_language(parquet, names):
    path = parquet(id=[1, 2], name=names, parent_id=[None, 1], image=[b"\xff", b"\xfe"])
    assert lf.Taxonomy.load(path)["2"] == lf.Concept("2", "Tea", "1")


def test_labels_that_are_not_text_are_refused(parquet):
    with pytest.raises(ValueError, match="column 'name' is binary"):
        lf.Taxonomy.load(parquet(id=[1, 2], name=[b"Drinks", b"Th\xe9"], parent_id=[None, 1]))


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow", "parquet"])
def test_paths_as_lists(parquet, library):
    columns = {"id": [1, 2, 3], "path": [["Food"], ["Food", "Tea/Coffee"], ["Toys"]]}
    if library == "parquet":
        source = parquet(**columns)
    else:
        module = pytest.importorskip(library)
        make = module.RecordBatch.from_pydict if library == "pyarrow" else module.DataFrame
        source = make(columns)
    expected = [("1", "Food"), ("2", "Tea/Coffee", "1"), ("3", "Toys")]
    assert list(lf.Taxonomy.load(source).values()) == [lf.Concept(*each) for each in expected]
