"""Binary, compressed and NumPy files, and those that are not ours to read."""

import bz2
import gzip
import io
import lzma
import pickle
import struct
import tarfile
import zipfile

import numpy as np
import pytest

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("error")

WORDS = ["the", "café", "dog"]
MATRIX = np.array([[0.25, -1.5, 3], [1, 2, -0.75], [0.5, 0.125, 1250]], np.float32)
TEXT = "the 0.25 -1.5 3\ncafé 1 2 -0.75\ndog 0.5 0.125 1250\n".encode()


def binary(end=b"\n", count=3, words=WORDS, matrix=MATRIX, encoding="utf-8"):
    rows = (
        word.encode(encoding) + b" " + struct.pack(f"<{len(row)}f", *row) + end
        for word, row in zip(words, matrix, strict=True)
    )
    return b"%d %d\n" % (count, matrix.shape[1]) + b"".join(rows)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def npy(array, save=np.save):
    buffer = io.BytesIO()
    save(buffer, array)
    return buffer.getvalue()


def held(vectors):
    return vectors.words, vectors.matrix.tolist()


EXPECTED = (WORDS, MATRIX.tolist())
PACKERS = {
    ".gz": gzip.compress,
    ".GZ": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zip": lambda data: zipped({"folder/": b"", "folder/a": data, "__MACOSX/._a": b"x"}),
}


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_is_read_with_or_without_newlines_and_written_with_them(write, tmp_path, end):
    vectors = lf.load(write(binary(end)))
    assert held(vectors) == EXPECTED
    vectors.save(tmp_path / "out.bin")
    assert (tmp_path / "out.bin").read_bytes() == binary()


def test_binary_values_may_hold_the_bytes_of_spaces_and_newlines(write):
    matrix = np.frombuffer(b"\n \n?" * 2 + b"  \n\xbf" * 4, "<f4").reshape(3, 2)
    assert held(lf.load(write(binary(b"", matrix=matrix)))) == (WORDS, matrix.tolist())


def test_binary_rows_carry_across_blocks(write):
    matrix = np.random.default_rng(0).normal(size=(2000, 300)).astype(np.float32)
    words = [f"w{row}" for row in range(2000)]
    vectors = lf.load(write(binary(b"", 2000, words, matrix)))
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.matrix, matrix)


def test_binary_words_in_another_encoding(write):
    assert lf.load(write(binary(encoding="cp1252")), encoding="cp1252").words == WORDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (binary(count=5), "says 5 rows and there are 3"),
        (binary(count=2), "says 2 rows and there are 3"),
        (binary()[:-5], "says 3 rows and there are 2"),
        (binary() + b"more", "past its 3 rows"),
        (binary(matrix=MATRIX * [[1], [1], [np.nan]]), "'dog'.*NaN"),
    ],
)
def test_a_broken_binary_file_is_refused_and_its_head_is_read(write, content, message):
    with pytest.raises(ValueError, match=rf"file\.txt.*{message}"):
        lf.load(write(content))
    assert held(lf.load(write(content), limit=2)) == (WORDS[:2], MATRIX[:2].tolist())


@pytest.mark.parametrize("content", [TEXT, binary()], ids=["text", "binary"])
@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files(write, suffix, content):
    packed = PACKERS[suffix](content)
    assert held(lf.load(write(packed, "a" + suffix))) == EXPECTED
    for broken in (packed[:-30], content):
        with pytest.raises(ValueError, match="cut short, damaged or wrongly named"):
            lf.load(write(broken, "a" + suffix))


def test_limit_reads_the_head_of_a_cut_download(write):
    values = np.random.default_rng(0).integers(0, 1000, 20_000).tolist()
    packed = gzip.compress("".join(f"w{i} {x} 1\n" for i, x in enumerate(values)).encode())
    vectors = lf.load(write(packed[: len(packed) // 2], "a.gz"), limit=100)
    assert vectors.matrix[:, 0].tolist() == values[:100]


def test_a_zip_of_several_files_lists_them(write):
    path = write(zipped({"50d.txt": b"a 1 2\n", "100d.txt": TEXT}), "glove.zip")
    for member in (None, "other"):
        with pytest.raises(ValueError, match=r"member=: '50d\.txt', '100d\.txt'"):
            lf.load(path, member=member)
    assert held(lf.load(path, member="100d.txt")) == EXPECTED


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "f8", "f2"])
@pytest.mark.parametrize("order", "CF")
def test_npy_with_a_word_list(write, dtype, order):
    path = write(npy(MATRIX.astype(dtype, order)), "a.npy")
    listed = write("\ufeffthe\r\ncafé \r\n\r\ndog")
    assert held(lf.load(path, words=listed)) == held(lf.load(path, words=WORDS)) == EXPECTED
    assert held(lf.load(path, words=listed, limit=2)) == (WORDS[:2], MATRIX[:2].tolist())
    assert held(lf.load(path)) == ([0, 1, 2], MATRIX.tolist())


@pytest.mark.parametrize("limit", [None, 2])
def test_a_word_list_with_a_header_does_not_shift_the_words(write, limit):
    with pytest.raises(ValueError, match="3 rows and there are 4 words"):
        lf.load(write(npy(MATRIX), "a.npy"), words=write("word\nthe\ncafé\ndog\n"), limit=limit)


def tar():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("vectors.txt"))
    return buffer.getvalue()


FOREIGN = {
    "fasttext": (struct.pack("<20i", 793712314, 12, *range(18)), r"fastText model.*\.vec"),
    "early fasttext": (struct.pack("<20i", 100, *[5] * 19), r"fastText model.*\.vec"),
    **{
        f"pickle {protocol}": (pickle.dumps({"a": 1}, protocol), "pickle.*save_word2vec_format")
        for protocol in (0, 2, 5)
    },
    "object array": (npy(np.array([{"a": 1}])), "pickled objects are not read"),
    "flat array": (npy(MATRIX[0]), r"shape is \(3,\)"),
    "cut array": (npy(MATRIX)[:-4], "says 3 rows and there are 2"),
    "other npz": (npy(MATRIX, np.savez), r"did not write.*Vectors\(words, matrix\)"),
    "gzip": (gzip.compress(TEXT), r"add \.gz"),
    "bzip2": (bz2.compress(TEXT), r"add \.bz2"),
    "xz": (lzma.compress(TEXT), r"add \.xz"),
    "tar": (tar(), "tar archive"),
    "lfs": (b"version https://git-lfs.example/spec/v1\nsize 12\n", "git lfs pull"),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_foreign_files_are_refused_by_name(write, kind):
    content, message = FOREIGN[kind]
    with pytest.raises(ValueError, match=rf"model\.bin.*{message}"):
        lf.load(write(content, "model.bin"))


def test_what_is_not_a_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.vec"):
        lf.load(tmp_path / "absent.vec")
    with pytest.raises(ValueError, match="not the folder of one spaCy model"):
        lf.load(tmp_path)
    with pytest.raises(ValueError, match="3 is not a path"):
        lf.load(3)
