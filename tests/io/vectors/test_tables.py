"""Vectors in CSV, TSV and JSON Lines, and rows whose words are in another file."""

import base64
import gzip
import json

import numpy as np
import pytest

import lear_fast as lf
from lear_fast.cli import main
from lear_fast.io.files import CHUNK

pytestmark = pytest.mark.filterwarnings("error")

WORDS = ["oak", "silver birch", "1990", "yew"]
MATRIX = [[0.5, -0.25, 2.0], [1.5, 0.125, -3.0], [0.0, 0.75, 1.0], [-1.0, 4.5, 0.0625]]


def table(header, row):
    lines = (row.format(*values, i=i, w=WORDS[i], v=values) for i, values in enumerate(MATRIX))
    return "".join(line + "\n" for line in [header, *lines] if line)


def check(vectors, words=WORDS):
    assert (vectors.words, vectors.matrix.tolist()) == (words, MATRIX[: len(words)])


TABLES = {
    "no header": table("", "{w},{0},{1},{2}"),
    "named": table("term,x,y,z", "{w},{0},{1},{2}"),
    "numbered": table("word,0,1,2", "{w},{0},{1},{2}"),
    "numbered from 1": table("word,1,2,3", "{w},{0},{1},{2}"),
    "words as the index": table(",0,1,2", "{w},{0},{1},{2}"),
    "words as the index, typed": table(", 0, 1, 2", "{w}, {0}, {1}, {2}"),
    "words as the index, formatted": table(",0.00,1.0,2.00E+00", "{w},{0},{1},{2}"),
    "an index and words": table(",word,0,1,2", "{i},{w},{0},{1},{2}"),
    "an index and no header": table("", "{i}\t{w}\t{0}\t{1}\t{2}"),
    "an id": table("word,id,x,y,z", "{w},{i},{0},{1},{2}"),
    "words last": table("d0\td1\td2\tlabel", "{0}\t{1}\t{2}\t{w}"),
    "columns out of order": table("word,e10,e8,e9", "{w},{2},{0},{1}"),
    "R": table('"","V1","V2","V3"', '"{w}",{0},{1},{2}'),
    "R with tabs": table('"V1"\t"V2"\t"V3"', '"{w}"\t{0}\t{1}\t{2}'),
    "quoted, with no header": table("", '"{w}"\t{0}\t{1}\t{2}'),
    "typed": table("", "{w}, {0}, {1}, {2}"),
    "padded": table(" word , a , b , c ", " {w} , {0} , {1} , {2} "),
    "decimal commas": table("word;a;b;c", "{w};{0};{1};{2}").replace(".", ","),
    "a spreadsheet's": "\ufeffTrees,,,,\r\n,,,,\r\n" + table("word,a,b,c,", "{w},{0},{1},{2},\r"),
    "bars": table("word|x|y|z", "{w}|{0}|{1}|{2}"),
    "padded bars and no header": table("", "{w} | {0} | {1} | {2}"),
    "a title of two cells": table("Exported,2026-01-01\n\nword,x,y,z", "{w},{0},{1},{2}"),
    "a title with a number": table("Version,3\nword,0,1,2", "{w},{0},{1},{2}"),
    "a title as wide as the header": table("Trees,ours\n\ntext,embedding", '{w},"{v}"'),
    "a long title": table("A note\n" * 12 + "\nword,x,y,z", "{w},{0},{1},{2}"),
    "a title and no header": table("Trees", "{w},{0},{1},{2}"),
    "comments": table("# by us, today, with, no, care\nword,x,y,z", "# checked\n{w},{0},{1},{2}"),
    "a header in a comment": table("# word,e10,e8,e9", "{w},{2},{0},{1}"),
    "a repeated header": table("", "word,x,y,z\n{w},{0},{1},{2}"),
    "a repeated numbered header": table("", ",0,1,2\n{w},{0},{1},{2}"),
    "Excel's separator line": table("sep=;\nword;x;y;z", "{w};{0};{1};{2}"),
    "lists": table("text,embedding", '{w},"{v}"'),
    "lists and an index": table(",text,embedding,tokens", '{i},{w},"{v}",7'),
    "lists first": table("", "{v}\t{w}"),
    "NumPy's": table("text,embedding", '{w},"[ {0} {1}\n  {2} ]"'),
    "NumPy's, with no header": table("", '{w},"[ {0} {1}\n  {2} ]"'),
    "scalars": table("t,e", '{w},"[np.float32({0}), np.float32({1}), np.float32({2})]"'),
    "arrays": table("t,e", '{w},"array([{0}, {1}, {2}], dtype=float32)"'),
    "PostgreSQL's": table("t,e", '{w},"{{{0},{1},{2}}}"'),
    "bare lists": table("t,e", "{w},{0} {1} {2}"),
    "records": table("", '{{"id": {i}, "text": "{w}", "meta": {{"a": 1}}, "embedding": {v}}}'),
    "records of printed lists": table("", '{{"text": "{w}", "embedding": "{v}"}}'),
    "flat records": table("", '{{"word": "{w}", "0": {0}, "1": {1}, "2": {2}}}'),
}


@pytest.mark.parametrize("form", TABLES)
def test_each_form_gives_the_same_vectors(write, form):
    check(lf.load(write(TABLES[form])))
    check(lf.load(write(gzip.compress(TABLES[form].encode()), "a.gz"), limit=2), WORDS[:2])
    check(lf.load(write(TABLES[form].lstrip("\ufeff"), encoding="utf-16"), encoding="utf-16"))


def test_a_first_row_that_counts_up_is_not_lost(write):
    for text in ("a,1,2,3,4\nb,0.5,1,2,3\n", "a\t0\t1\t2\t3\nb\t4\t5\t6\t7\n"):
        assert lf.load(write(text)).words == ["a", "b"]


def test_a_count_column_is_skipped_with_a_warning(write):
    with pytest.warns(UserWarning, match="3 columns were read.*not 'count'"):
        check(lf.load(write(table("word,count,v1,v2,v3", "{w},4{i},{0},{1},{2}"))))
    with pytest.warns(UserWarning, match="3 columns were read.*not 'note'"):
        check(lf.load(write(table("word,note,x,y,z", "{w},,{0},{1},{2}"))))
    with pytest.warns(UserWarning, match="3 columns were read.*not ''"):
        check(lf.load(write(table("word,,v1,v2,v3", "{w},0.{i}5,{0},{1},{2}"))))


def test_whole_numbers_are_words_where_there_are_no_others(write):
    for header in ("", "item_id,a,b,c"):
        check(lf.load(write(table(header, "00{i},{0},{1},{2}"))), ["000", "001", "002", "003"])


def test_blanks_stay_where_they_tell_words_apart(write):
    assert lf.load(write("the,1,2\n the,3,4\n ,5,6\n")).words == ["the", " the", " "]


def test_a_quote_in_a_tsv_may_be_a_letter(write):
    assert lf.load(write('w\tx\ty\n"\t1\t2\n"a ""b"""\t3\t4\n')).words == ['"', 'a "b"']


def test_several_columns_ask_for_a_choice(write, tmp_path, capsys):
    path = write(table("sku,Title,old,new", 'S{i},{w},"[1, 2]","{v}"'))
    with pytest.raises(ValueError, match=r"vectors \('old', 'new'\).*vector_column="):
        lf.load(path)
    with pytest.raises(ValueError, match=r"words \('sku', 'Title'\).*word_column="):
        lf.load(path, vector_column="new")
    with pytest.raises(ValueError, match="no column 'name': give one of 'sku'"):
        lf.load(path, word_column="name")
    check(lf.load(path, word_column="title", vector_column=3))
    flags = ["--word-column", "Title", "--vector-column", "new", "--json"]
    assert main(["query", str(path), "yew", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["yew"]["generality"] == pytest.approx(4.61, 1e-3)


GOOD = "word,a,b\nx,0.5,1\ny,1.5,2\nz,2.5,3\n"
BROKEN = [
    ("word,a,b\nx,NA,NA\ny,0.5,1\n", "line 2: "),
    ("word,a,b\n\nx,NA,NA\ny,0.5,1\n", "line 3: "),
    ("word,a,b\nx,,\ny,0.5,1\n", "line 2: "),
    ("x,0.5,1\n\ny,a,b\nz,0.5,1\n", "line 3: 'a' is not a finite"),
    (GOOD + "w,1\n", "line 5: the row has 2 cells, not 3"),
    (GOOD + "pots, pans,1,2\n", "line 5: the row has 4 cells, not 3.*quotes"),
    (GOOD + "w,,2\n", "line 5: the row has 1 numbers, not 2"),
    (GOOD + "w,n/a,2\n", "line 5: 'n/a' is not a finite"),
    (GOOD + "w,NaN,2\n", "line 5: 'NaN' is not a finite"),
    (GOOD + 'w,"1,234",2\n', "line 5: '1,234' is not a finite"),
    (GOOD + '"w,1,2\nv,1,2\n', "line 5: .*close each quote"),
    ("word,d1,d2\nx,,1\ny,,2\n", "line 2: the row has 1 numbers, not 2"),
    ("0.5,1.5\n2.5,3.5\n", "no words.*words="),
    ("t,e\nx,[0.1 0.2 ... 0.3 0.4]\n", r"line 2: .*shortened with \.\.\."),
    ('t,e\nx,"[1, 2]"\n"y\ny","[1, 2]"\nz,"[1, 2, 3]"\n', "line 5: the row has 3 numbers, not 2"),
    ('t,e\nx,"[1, 2]"\ny,"[1, 2]"\nz,"[exit(), 2]"\n', "line 4: 'exit' is not a finite"),
    ('{"t": "x", "e": [1, 2]}\n{"t": "y", "e": [1, nu', "line 2: .*not one whole JSON record"),
    ('{"t": "x", "e": [1, 2]}\n{"t": "y", "e": [1, null]}', "line 2: .*not one list of numbers"),
    ('{"t": "x", "e": [1, 2]}\n{"t": "y"}', "line 2: None is not one list"),
    ('{"t": "x", "e": [1, 2]}\n{"e": [1, 2]}', "line 2: None is not a word"),
    ('[{"t": "x", "e": [1, 2]}]', "line 1: .*one to a line"),
    ('{"x": [1, 2], "y": [3, 4]}', "line 1: .*passed as a dict"),
    ('{"t": "x", "e": [1, 2]}\n' + "[" * 100_000, "line 2: .*JSON record"),
]


@pytest.mark.parametrize(("text", "message"), BROKEN, ids=range(len(BROKEN)))
def test_a_broken_table_names_the_place_and_the_cause(write, text, message):
    with pytest.raises(ValueError, match=rf"file\.txt.*{message}"):
        lf.load(write(text))


def test_rows_and_line_numbers_carry_across_batches(write):
    matrix = np.random.default_rng(0).integers(-9999, 9999, (6000, 40))
    lines = [f"w{row}," + ",".join(map(str, values)) for row, values in enumerate(matrix.tolist())]
    path = write("\n".join(lines))
    assert path.stat().st_size > CHUNK
    np.testing.assert_array_equal(lf.load(path).matrix, matrix)
    lines[5900] += "x"
    with pytest.raises(ValueError, match="line 5901: "):
        lf.load(write("\n".join(lines)))


LISTS = {
    "one to a line": table("", "{w}"),
    "the projector's": table("word\tcount", "{w}\t4{i}"),
    "numbered": table("row\tword", "{i}\t{w}"),
    "quoted": table('"word"\t"count"', '"{w}"\t4{i}') + "  \n",
    "counts and no header": table("", "{w}\t4{i}"),
}


@pytest.mark.parametrize("words", LISTS)
@pytest.mark.parametrize("row", ["{0}\t{1}\t{2}", "{0},{1},{2}", "{0} {1} {2}", "{v}"])
def test_rows_of_numbers_take_their_words_from_a_file(write, words, row):
    path, listed = write(table("", row)), write(LISTS[words], "metadata.tsv")
    check(lf.load(path, words=listed))
    check(lf.load(path, words=listed, limit=1), WORDS[:1])


def test_a_list_of_words_is_chosen_by_column_and_must_fit(write):
    path = write(table("", "{0}\t{1}\t{2}"))
    listed = write(table("kind,name", "tree,{w}"), "words.csv")
    check(lf.load(path, words=listed, word_column="name"))
    for text in (table("word", "{w}"), "word\tkind\n" + "a\tb\n" * 3):
        with pytest.raises(ValueError, match=r"4 rows and there are [35] words"):
            lf.load(path, words=write(text, "words.tsv"), limit=2)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (",word,x,y,z", "{i}.0,{w},{0},{1},{2}"),
        ("weight,word,x,y,z", "0.{i},{w},{0},{1},{2}"),
        ("x,y,z,word,count", "{0},{1},{2},{w},1{i}"),
    ],
)
def test_numbers_on_the_other_side_of_the_words_are_not_dimensions(write, header, row):
    with pytest.warns(UserWarning, match="3 columns were read as the dimensions"):
        check(lf.load(write(table(header, row), "a.csv")))


@pytest.mark.parametrize("vector", ['{{"values": {v}}}', '["{0}", "{1}"]', "null", '"AAAAPw=="'])
def test_a_count_does_not_stand_in_for_vectors_that_are_not_read(write, vector):
    path = write(table("", '{{"text": "{w}", "tokens": 7, "embedding": ' + vector + "}}"))
    with pytest.raises(ValueError, match="if the vectors are in 'embedding'"):
        lf.load(path, word_column="text")


BASE64 = base64.b64encode(np.linspace(-1, 1, 6, dtype="<f4").tobytes()).decode()


@pytest.mark.parametrize("options", [{}, {"word_column": "text"}, {"vector_column": "embedding"}])
@pytest.mark.parametrize(
    ("vector", "cause"),
    [({"data": [{"values": [0.5, 1]}]}, "nested"), ([{"v": [0.5]}], "nested"), (BASE64, "base64")],
)
def test_nested_and_encoded_vectors_are_refused_by_name(write, vector, cause, options):
    records = (json.dumps({"text": word, "tokens": 7, "embedding": vector}) for word in WORDS)
    with pytest.raises(ValueError, match=f"'embedding', they are .*{cause}"):
        lf.load(write("\n".join(records)), **options)


def test_base64_is_not_taken_for_the_words_but_a_hash_is(write):
    with pytest.raises(ValueError, match="base64"):
        lf.load(write(f"embedding,tokens\n{BASE64},7\n"))
    assert lf.load(write(f"hash,x\n{'0af3' * 8},7\n")).words == ["0af3" * 8]


def test_words_can_name_records_that_have_a_constant_field(write):
    check(lf.load(write(table("", '{{"object": "embedding", "v": {v}}}')), words=WORDS))
    check(lf.load(write(table("model,x,y,z", "small,{0},{1},{2}")), words=WORDS))
    with pytest.raises(ValueError, match="column 'text' has its words"):
        lf.load(write(table("", '{{"text": "{w}", "v": {v}}}')), words=WORDS)


@pytest.mark.parametrize("last", ["Source: ours", "Source: ours,,,", "#,NA,NA,NA"])
def test_a_footer_or_a_comment_shaped_like_data_is_skipped_with_a_warning(write, last):
    with pytest.warns(UserWarning, match="line 7: .* was skipped"):
        check(lf.load(write(f"{TABLES['named']}\n{last}\n")))


def test_words_that_look_like_comments_or_nulls_are_kept(write):
    words = ["#", "# a", "#love", "```", "null", "NA", "word", "Source: ours"]
    assert lf.load(write("word,x,y\n" + "".join(f"{w},0.5,1\n" for w in words))).words == words


def test_an_ambiguous_word_list_gets_a_warning_or_an_error(write):
    rows = write(table("", "{0}\t{1}\t{2}"), "rows.tsv")
    check(lf.load(rows, words=write(table("", "{w};1{i}"), "a.csv")))
    assert lf.load(rows, words=write(table("", "item {i}"))).words[0] == "item 0"
    with pytest.raises(ValueError, match="not read from JSON"):
        lf.load(rows, words=write(table("", '{{"word": "{w}"}}'), "a.jsonl"))
    with pytest.warns(UserWarning, match="if those numbers are counts"):
        lf.load(rows, words=write("the 90\nof 70\nand 70\nto 5\n"))
    with pytest.warns(UserWarning, match="if column 1 gives each one's row"):
        lf.load(rows, words=write("and\t2\nof\t1\nthe\t0\nto\t3\n"))
