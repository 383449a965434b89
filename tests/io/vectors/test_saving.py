import errno
import gzip
import os
import stat
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import lear_fast as lf
from lear_fast.cli import main
from lear_fast.io import vectors as formats

VECTORS = lf.Vectors(["Zoo", "café", "a"], [[0.1, -2], [1e-20, 3e20], [0, 5]])

ANY_WORD = st.text(st.characters(exclude_categories=())) | st.text(" \t\r\n1.ea\ufeff\udcc3\udca9")
PLAIN_WORD = st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n\ufeff"), min_size=1)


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


@pytest.mark.parametrize("name", ["a.vec", "a.glove", "a.bin"])
@given(spaces(PLAIN_WORD))
def test_words_without_blanks_and_any_floats_read_back(folder, name, vectors):
    vectors.save(folder / name)
    assert_same(lf.load(folder / name), vectors)


@pytest.mark.parametrize("name", ["a.vec", "a.glove", "a.bin"])
@settings(max_examples=100)
@given(spaces(ANY_WORD))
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
@pytest.mark.parametrize("suffix", [".vec", ".TXT", ".w2v", ".glove", ".bin"])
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
    def fail(stream, contents, header):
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
