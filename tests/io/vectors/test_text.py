import numpy as np
import pytest

import lear_fast as lf
from lear_fast.io.files import CHUNK

pytestmark = pytest.mark.filterwarnings("error")

ROWS = "the 0.25 -1.5 3\ncafé 1 2 -0.75\ndog 0.5 0.125 1250\n"
WORDS = ["the", "café", "dog"]
MATRIX = [[0.25, -1.5, 3], [1, 2, -0.75], [0.5, 0.125, 1250]]

FORMS = {
    "clean": lambda text: text,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "aligned": lambda text: text.replace(" ", "   "),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "no last newline": str.rstrip,
    "exponents": lambda text: text.replace("0.25", "2.5E-1").replace("1250", "+1.25e+03"),
    "19 digits": lambda text: text.replace("0.125", "1.250000000000000000e-01"),
    "bare points": lambda text: text.replace("0.5", ".5").replace(" 2 ", " 2. "),
}


@pytest.mark.parametrize("header", ["", "3 3\n"])
@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_read_as_the_clean_one(write, header, form):
    vectors = lf.load(write(FORMS[form](header + ROWS)))
    assert (vectors.words, vectors.matrix.tolist()) == (WORDS, MATRIX)


@pytest.mark.parametrize("name", ["a.vec", "a.bin", "a.glove", "a.npy", "a.csv", "a"])
def test_the_content_decides_the_format(write, name):
    assert lf.load(write("3 3\n" + ROWS, name)).matrix.tolist() == MATRIX


def test_a_first_row_like_a_header_is_checked_against_the_next(write):
    vectors = lf.load(write("1990 5\ndog 7\n"))
    assert (vectors.words, vectors.matrix.tolist()) == (["1990", "dog"], [[5], [7]])
    assert lf.load(write("1 1\ndog 7\n")).words == ["dog"]
    assert lf.load(write("1 1\ndog 7\n"), format="glove").words == ["1", "dog"]


ODD_WORDS = [". . .", "at a@b", "a\xa0b", "a\u2009b", "a\x85b", "\xa0", "\u2009", "\x85", "\u2028"]
ODD_WORDS += ["\xa0\u2009\x85", "\x0c", "nan", "inf", "null", '"', "#", "1990", "1e5", "0.5", "1 a"]


@pytest.mark.parametrize("header", ["", "3 3\n"])
@pytest.mark.parametrize("word", ODD_WORDS)
def test_odd_words_are_kept_as_they_are(write, header, word):
    for replaced in ("the", "dog"):  # the first row also decides the dimension
        vectors = lf.load(write(header + ROWS.replace(replaced, word)))
        assert vectors.words == [word if w == replaced else w for w in WORDS]
        assert vectors.matrix.tolist() == MATRIX


def test_a_tab_sets_off_a_phrase_that_ends_in_a_number(write):
    vectors = lf.load(write("route 66\t1 2\ntype 2\t3\t4\n"))
    assert (vectors.words, vectors.matrix.tolist()) == (["route 66", "type 2"], [[1, 2], [3, 4]])


@pytest.mark.parametrize("name", ["out.vec", "out.bin", "out.npz"])
def test_a_word_cut_in_mid_character_is_kept(write, tmp_path, name):
    original = b"2 2\ncaf\xc3 1 2\ndog 3 4\n"
    with pytest.warns(UserWarning, match="1 words are not valid utf-8"):
        lf.load(write(original)).save(tmp_path / name)
        lf.load(tmp_path / name).save(tmp_path / "again.vec")
    assert (tmp_path / "again.vec").read_bytes() == original


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("header", ["", "3 3\n"])
def test_another_encoding_is_read_when_given(write, encoding, header):
    vectors = lf.load(write(header + ROWS, encoding=encoding), encoding=encoding)
    assert (vectors.words, vectors.matrix.tolist()) == (WORDS, MATRIX)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_another_encoding_asks_for_its_name(write, encoding):
    with pytest.raises(ValueError, match=r"line 1: .*encoding="):
        lf.load(write(ROWS, encoding=encoding))


def test_a_repeated_word_keeps_its_first_row(write):
    with pytest.warns(UserWarning, match="2 repeated words.*'dog', 'the'"):
        vectors = lf.load(write(ROWS + "dog 9 9 9\nthe 8 8 8\n"))
    assert (vectors.words, vectors.matrix.tolist()) == (WORDS, MATRIX)


BROKEN = [
    ("4 3\n" + ROWS, "says 4 rows and there are 3.*limit=3"),
    ("2 3\n" + ROWS, "says 2 rows and there are 3.*limit=2"),
    ("2 3\n", "says 2 rows and there are 0: fetch it again$"),
    (ROWS + "cat 1 2\n", "line 4: .*'cat' has 2 numbers, not 3"),
    (ROWS + "cat 1 2 3 4\n", "line 4: .*'cat' has 4 numbers, not 3"),
    (ROWS + "cat 1 2 3cow 4 5 6\n", "line 4: .*'cat' has 6 numbers, not 3"),
    ("9 3\n" + ROWS + "cat 1", r"line 5: .*1 numbers, not 3.*\(3 of 9 rows"),
    ("3 4\n" + ROWS, "line 2: .*3 numbers, not 4"),
    ("4 3\ndéjà vu\n" + ROWS, "line 2: .*1 numbers, not 3"),
    (ROWS + "cat 1 nan 3\n", "line 4: 'nan', in the row of 'cat'"),
    (ROWS + "cat 1 2 -inf\n", "line 4: '-inf'"),
    (ROWS + "cat 1e39 2 3\n", "line 4: '1e39'"),
    ("cat NaN NaN NaN\n" + ROWS, "line 1: 'NaN'"),
    ("the 0,25 1,5\n", "line 1: .*decimal points"),
    ("the:0.25:1.5\n", "line 1: .*spaces or tabs"),
    ("0.5\t1.5\t2\n-2.5e-01\t1\t2\n", "has no word.*format='glove'"),
    (ROWS.replace("\n", "\r"), "bare CR"),
    ("", "no vectors"),
    ("<!DOCTYPE html>\n<html>\n", "line 1: .*DOCTYPE"),
]


@pytest.mark.parametrize(("text", "message"), BROKEN)
def test_a_broken_file_names_the_place_and_the_cause(write, text, message):
    with pytest.raises(ValueError, match=rf"file\.txt.*{message}"):
        lf.load(write(text))


@pytest.mark.parametrize("text", ["9 3\n" + ROWS, "3 3\n" + ROWS + "cat 1", ROWS + "\ncat nan"])
def test_limit_reads_the_head_of_a_broken_file(write, text):
    assert lf.load(write(text), limit=3).matrix.tolist() == MATRIX
    assert lf.load(write(text), limit=1).words == ["the"]


def test_a_limit_past_the_end_reads_everything(write):
    assert lf.load(write("3 3\n" + ROWS), limit=10).words == WORDS


def test_rows_and_line_numbers_carry_across_blocks(write):
    matrix = np.random.default_rng(0).integers(-9999, 9999, (12_000, 40))
    lines = [f"w{row} " + " ".join(map(str, values)) for row, values in enumerate(matrix.tolist())]
    path = write("\r\n".join(lines))
    assert path.stat().st_size > 2 * CHUNK
    np.testing.assert_array_equal(lf.load(path).matrix, matrix)
    np.testing.assert_array_equal(lf.load(path, limit=11_000).matrix, matrix[:11_000])
    lines[11_500] += " 1"
    with pytest.raises(ValueError, match="line 11501: the row of 'w11500'"):
        lf.load(write("\n".join(lines)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 0}, "limit is 0"),
        ({"format": "xls"}, "format is 'xls'"),
        ({"format": "word2vec"}, "no `count dim` header"),
        ({"format": "word2vec-binary"}, "no `count dim` header"),
        ({"encoding": "base64"}, "encoding is 'base64'"),
        ({"encoding": "ascii"}, "not ascii text"),
        ({"member": "a"}, r"\.zip and safetensors files only"),
        ({"words": WORDS}, "leave out words="),
    ],
)
def test_wrong_options_are_named(write, options, message):
    with pytest.raises(ValueError, match=message):
        lf.load(write(ROWS), **options)


@pytest.mark.parametrize("name", [None, "word"])
def test_the_column_numbers_that_pandas_writes_are_no_word(tmp_path, name):
    matrix = np.arange(10, dtype=np.float32).reshape(2, 5)
    frame = pytest.importorskip("pandas").DataFrame(matrix, ["a", "b"]).rename_axis(name)
    for header in (True, False):
        frame.to_csv(tmp_path / "a.tsv", sep="\t", header=header)
        found = lf.load(tmp_path / "a.tsv")
        assert (found.words, found.matrix.tolist()) == (["a", "b"], matrix.tolist())
