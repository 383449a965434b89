"""The public interface, with the sample's word vectors as the encoder."""

import csv

import pytest

import lear_fast as lf
from lear_fast import data
from lear_fast.io.terms import read_terms

TABLE = """\
Spring range

id,term,synonyms,price,Label,
R17,beagle,hound|scent hound,-5,=1+1,x
R19,cherry,,007,#N/A,
"""


@pytest.fixture(scope="module")
def placer(sample):
    return lf.Placer(sample[0]).fit(data.sample_taxonomy())


def rows(path):
    return list(csv.reader(path.read_text("utf-8").splitlines()))


@pytest.mark.parametrize("task", ["place", "match"])
def test_outputs_carry_the_row_and_the_other_columns(placer, write, tmp_path, task):
    review = getattr(lf.Review, task)(placer, write(TABLE, "t.csv"), k=1)
    review.save(tmp_path / "a.csv")
    assert [[row[0], *row[6:]] for row in rows(tmp_path / "a.csv")] == [
        ["term", "row", "input_id", "synonyms", "price", "input_Label", "column_5"],
        ["beagle", "4", "R17", "hound|scent hound", "-5", "'=1+1", "x"],
        ["cherry", "5", "R19", "", "007", "#N/A", ""],
    ]
    first = review.to_dicts()[0]
    assert (first["row"], first["columns"]["input_Label"]) == (4, "=1+1")


def test_a_workbook_has_numbers_as_numbers_and_text_as_text(placer, write, tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    lf.Review.place(placer, write(TABLE, "t.csv"), k=1).save(path := tmp_path / "a.xlsx")
    _, first, second = openpyxl.load_workbook(path).active.rows
    assert [(cell.value, cell.data_type) for cell in (first[1], first[10], *second[9:11])] == [
        *((1, "n"), ("=1+1", "s"), ("007", "s"), ("#N/A", "s"))
    ]
    assert first[5].value == pytest.approx(placer.place("beagle")[0].probability)
    table = "term,price,code,version\nbeagle,2.5,007,1.1\ncherry,-12,8,1.10\nbeagle,,9,2\n"
    lf.Review.place(placer, write(table, "u.csv"), k=1).save(path)
    carried = [row[-3:] for row in openpyxl.load_workbook(path).active.values]
    assert carried[1:] == [(2.5, "007", "1.1"), (-12, "8", "1.10"), (None, "9", "2")]
    odd = ["dog \x07", "dog _x000D_", "=dog"]
    lf.Review.match(placer, odd, k=1).save(path)
    assert read_terms(path).texts == odd
    with pytest.raises(ValueError, match="longer than a cell"):
        lf.Review.match(placer, ["dog " * 9000]).save(path)
    assert read_terms(path).texts == odd


def test_new_concepts_keep_the_ids_and_synonyms_of_a_table(placer, write):
    path = write(TABLE, "t.csv")
    new = lf.Review.place(placer, path).update(accept=0)["R17"]
    assert (new.label, new.synonyms) == ("beagle", ("hound", "scent hound"))
    chosen = lf.Review.place(placer, path, id_column="price", synonym_column="").update(accept=0)
    assert (chosen["007"].label, chosen["-5"].synonyms) == ("cherry", ())
    assert "R17" not in placer.taxonomy


def test_write_back_returns_the_ids_that_the_file_got(placer, write, tmp_path):
    source = write("7 - food\n8 - food > fruit\n")
    review = lf.Review.place(
        lf.Placer(placer.encoder).fit(lf.Taxonomy.load(source)), ["cherry", "berry"]
    )
    decisions = {"cherry": "berry", "berry": "fruit"}
    grown = review.write_back(source, tmp_path / "new.txt", decisions=decisions)
    assert grown == lf.Taxonomy.load(tmp_path / "new.txt")
    assert grown.path("10") == ("food", "fruit", "berry", "cherry")


def test_the_expected_accuracy_depends_on_the_texts(placer):
    exact, vague = (lf.Review.match(placer, texts) for texts in (["cat", "dog"], ["thing", "idea"]))
    assert exact.expected_accuracy > 0.9 > vague.expected_accuracy
    assert lf.Review.audit(placer).expected_accuracy is None


def test_a_list_a_file_and_a_data_frame_give_the_same(placer, write):
    frame = pytest.importorskip("pandas").DataFrame({"term": ["bow"], "definition": ["a shirt"]})
    reviews = [
        lf.Review.place(placer, frame),
        lf.Review.place(placer, frame["term"], definitions={"bow": "a shirt"}),
        lf.Review.place(placer, write(frame.to_csv(), "t.csv")),
    ]
    assert len({str(review) for review in reviews} | {str(lf.Review.place(placer, ["bow"]))}) == 2
    assert {review.update(accept=0).find("bow")[0].definition for review in reviews} == {"a shirt"}


def test_edited_answers_serve_as_decisions(placer, write, tmp_path):
    review = lf.Review.place(placer, write("term,category\nbeagle,food\n", "t.csv"), k=2)
    review.save(path := tmp_path / "a.csv")
    with pytest.raises(ValueError, match="keep only the right rows"):
        review.update(decisions=path)
    header, _, second = path.read_text().splitlines()
    grown = review.update(decisions=write(f"{header}\n{second}\n", "d.csv"))
    assert grown.find("beagle")[0].parents == (placer.place("beagle")[1].id,)


def test_mistakes_name_the_remedy(placer, write, tmp_path):
    review = lf.Review.place(placer, path := write("beagle\n", "t.csv"))
    for call, message in [
        (lambda: review.save(path), "also an input"),
        (lambda: review.save(tmp_path / "a.sssom.tsv"), "SSSOM is for match and align"),
        (lambda: review.save(tmp_path / "a.csv", accept=0.5), "only to a file named .sssom.tsv"),
        (review.update, "give accept="),
        (lambda: review.update(accept=90), "from 0 to 1"),
        (lambda: lf.Review.audit(placer).update(accept=0), "only a review of place"),
        (lambda: lf.Review.place(placer, ["a"], sheet=1), "for a file or a data frame"),
        (lambda: lf.Review.place(path, ["a"]), "give a fitted Placer"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "beagle\n"


def test_no_terms_give_empty_outputs(placer, tmp_path):
    review = lf.Review.place(placer, [])
    review.save(tmp_path / "a.html")
    review.save(tmp_path / "a.csv")
    assert len(rows(tmp_path / "a.csv")) == 1 and review.update(accept=0) == placer.taxonomy
