import errno
import gzip
import os
import signal
import stat
import threading
import warnings

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from processes import python

import lear_fast as lf
from lear_fast.cli import main
from lear_fast.io import vectors as formats

VECTORS = lf.Vectors(["Zoo", "café", "a"], [[0.1, -2], [1e-20, 3e20], [0, 5]])

ANY_WORD = st.text(st.characters(exclude_categories=())) | st.text(
    " \t\r\n\",'=[1.ea\ufeff\udcc3\udca9"
)
PLAIN_WORD = st.text(st.characters(codec="utf-8", exclude_characters=" \0\t\r\n\ufeff"), min_size=1)


@st.composite
def spaces(draw, word):
    words = draw(st.lists(word, min_size=1, max_size=5, unique=True))
    values = st.floats(width=32, allow_nan=False, allow_infinity=False)
    shape = (len(words), draw(st.integers(2, 9)))
    return lf.Vectors(words, draw(arrays(np.float32, shape, elements=values)))


def assert_same(found, vectors):
    assert found.words == vectors.words
    assert found.matrix.shape == vectors.matrix.shape
    assert found.matrix.tobytes() == vectors.matrix.tobytes()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("saved")


@pytest.mark.parametrize("name", ["a.vec", "a.glove", "a.bin", "a.csv", "a.tsv"])
@given(spaces(PLAIN_WORD))
def test_words_without_blanks_and_any_floats_read_back(folder, name, vectors):
    vectors.save(folder / name)
    assert_same(lf.load(folder / name), vectors)


@pytest.mark.parametrize("name", ["a.vec", "a.glove", "a.bin", "a.csv", "a.tsv"])
@settings(max_examples=100)
@given(spaces(ANY_WORD))
@example(vectors=lf.Vectors([",\na"], [[0.5, 1]]))
def test_any_word_reads_back_or_is_refused_before_writing(folder, name, vectors):
    path = folder / name
    path.unlink(missing_ok=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            vectors.save(path)
        except ValueError as error:
            assert "save as .npz" in str(error) and not path.exists()
        else:
            assert_same(lf.load(path), vectors)


@given(spaces(ANY_WORD | st.integers()))
def test_the_archive_holds_any_word(folder, vectors):
    vectors.save(folder / "a.npz")
    assert_same(lf.load(folder / "a.npz"), vectors)


@pytest.mark.parametrize("packing", ["", ".gz", ".bz2", ".xz", ".zip"])
@pytest.mark.parametrize("suffix", [".vec", ".TXT", ".w2v", ".glove", ".bin", ".csv", ".tsv"])
def test_every_suffix_reads_back(tmp_path, suffix, packing):
    VECTORS.save(path := tmp_path / f"a{suffix}{packing}")
    assert_same(lf.load(path), VECTORS)
    assert list(tmp_path.iterdir()) == [path]


def test_text_has_the_shortest_digits(tmp_path):
    rows = "Zoo 0.1 -2\ncafé 1e-20 3e+20\na 0 5\n".encode()
    VECTORS.save(tmp_path / "a.vec.gz")
    VECTORS.save(tmp_path / "a.vec", format="glove")
    assert gzip.decompress((tmp_path / "a.vec.gz").read_bytes()) == b"3 2\n" + rows
    assert (tmp_path / "a.vec").read_bytes() == rows


def test_numbered_rows_are_saved_as_npy(tmp_path):
    lf.Vectors(range(3), VECTORS.matrix).save(tmp_path / "a.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), VECTORS.matrix)


def test_a_phrase_is_written_with_a_warning_about_gensim(tmp_path):
    with pytest.warns(UserWarning, match="'hot dog'.*gensim cannot"):
        lf.Vectors(["hot dog"], [[1, 2]]).save(tmp_path / "a.vec")
    assert lf.load(tmp_path / "a.vec").words == ["hot dog"]


@pytest.mark.parametrize(
    ("word", "name", "message"),
    [
        ("a\nb", "a.vec", "cannot hold 1 of the words"),
        ("", "a.glove", "cannot hold"),
        ("route 66", "a.vec", "cannot hold.*'route 66'"),
        ("hot dog", "a.bin", "cannot hold"),
        pytest.param("a" * 6_000_000, "a.vec", "cannot hold", id="a word of 6 MB"),
        pytest.param("a" * 6_000_000, "a.bin", "cannot hold", id="the same in binary"),
        pytest.param("a" * 200_000, "a.csv", "cannot hold", id="too long for a cell"),
        ("dog", "a.npy", "would lose the words"),
        ("dog", "a.xlsx", "names no format"),
        ("dog", "a.npz.gz", r"end it in \.npz"),
    ],
)
def test_what_cannot_be_saved_leaves_the_old_file(write, tmp_path, word, name, message):
    path = write("old", name)
    with pytest.raises(ValueError, match=message):
        lf.Vectors([word], [[1, 2]]).save(path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "disk full"), KeyboardInterrupt()])
@pytest.mark.parametrize("name", ["a.vec", "a.vec.gz", "a.vec.zip"])
def test_a_save_that_fails_halfway_leaves_the_old_file(write, tmp_path, monkeypatch, name, failure):
    def fail(stream, contents, header, threads):
        stream.write(b"3 2\nZoo")
        raise failure

    monkeypatch.setattr(formats.text, "write", fail)
    path = write("old", name)
    for destination in (path, tmp_path / f"new-{name}"):
        with pytest.raises(type(failure)):
            VECTORS.save(destination)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")
def test_saving_goes_through_a_link_and_keeps_the_mode(write, tmp_path):
    target = write("old", "target.vec")
    target.chmod(0o600)
    (link := tmp_path / "link.vec").symlink_to(target)
    VECTORS.save(link)
    assert link.is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o600
    assert_same(lf.load(target), VECTORS)


@pytest.mark.parametrize("name", ["absent/a.vec", "folder.vec"])
def test_the_destination_is_checked_before_anything_is_read(tmp_path, capsys, name):
    (tmp_path / "folder.vec").mkdir()
    with pytest.raises(OSError, match="cannot write"):
        VECTORS.save(tmp_path / name)
    assert main(["specialise", "absent.vec", "--synonyms", "absent", "-o", str(tmp_path / name)])
    assert "cannot write" in capsys.readouterr().err


def test_a_format_that_loses_the_distance_says_so(tmp_path):
    with pytest.warns(UserWarning, match="only .npz keeps the distance d1"):
        lf.Vectors(["a"], [[1, 2]], distance="d1").save(tmp_path / "a.vec")


@pytest.mark.parametrize("name", ["a.vec", "a.glove", "a.bin", "a.csv", "a.parquet"])
def test_a_number_and_its_digits_are_not_saved_as_one_word(tmp_path, name):
    with pytest.raises(ValueError, match=r"cannot hold 1 of the words \('1'\)"):
        lf.Vectors([1, "1"], np.eye(2)).save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_saved_csv_holds_no_formula(tmp_path):
    vectors = lf.Vectors(["=1+2", "'=a", "-", "a, b"], np.eye(4)[:, :2])
    vectors.save(path := tmp_path / "a.csv")
    assert path.read_text() == "word,dim_0,dim_1\n'=1+2,1,0\n''=a,0,1\n'-,0,0\n\"a, b\",0,0\n"
    assert_same(lf.load(path), vectors)


@pytest.mark.parametrize("name", ["a.vec", "a.vec.gz", "a.csv"])
def test_one_thread_means_one(tmp_path, monkeypatch, name):
    vectors = lf.Vectors(map("w{}".format, range(3000)), np.ones((3000, 40)))
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: (started.append(self), start(self)))
    for threads in (1, 2):
        vectors.save(tmp_path / name, threads=threads)
        assert_same(lf.load(tmp_path / name, threads=threads), vectors)
        assert bool(started) == (threads > 1)


def test_a_file_is_whole_and_synced_before_it_takes_the_name(write, monkeypatch):
    path, seen = write("old", "a.vec"), []
    monkeypatch.setattr(os, "fsync", lambda file: seen.append((os.fstat(file), path.read_text())))
    VECTORS.save(path)
    (draft, before), (folder, after) = seen
    assert (draft.st_size, before) == (path.stat().st_size, "old")
    assert stat.S_ISDIR(folder.st_mode) and after == path.read_text()


ENDED_WHILE_WRITING = """
import os, signal, sys
from lear_fast.cli import main
from lear_fast.io.vectors import text

def write(stream, *rest):
    print(oct(os.fstat(stream.fileno()).st_mode & 0o777))
    signal.raise_signal(signal.SIGTERM)

text.write = write
sys.exit(main(["refine", "in.npz", "--method", "whiten", "-o", "out.vec"]))
"""


def test_a_draft_is_private_and_goes_on_sigterm(write, tmp_path):
    lf.Vectors(range(9), np.random.default_rng(0).normal(size=(9, 2))).save(tmp_path / "in.npz")
    (old := write("old", "out.vec")).chmod(0o600)
    ended = python("-c", ENDED_WHILE_WRITING, cwd=tmp_path)
    assert (ended.returncode, ended.stdout) == (128 + signal.SIGTERM, "0o600\n")
    assert sorted(os.listdir(tmp_path)) == ["in.npz", "out.vec"] and old.read_text() == "old"
