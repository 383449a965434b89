"""Compressed input, failed writes, and the guard against overwriting an input."""

import errno
import gzip
import os
import struct
import zlib
from argparse import Namespace

import pytest

from lear_fast.cli.shared import refuse_input
from lear_fast.io import files, gzip_reader


def gzip_member(data, flags=0, fields=b""):
    header = b"\x1f\x8b\x08" + bytes([flags]) + bytes(6) + fields
    if flags & 2:
        header += struct.pack("<H", zlib.crc32(header) & 0xFFFF)
    deflate = zlib.compressobj(wbits=-15)
    trailer = struct.pack("<II", zlib.crc32(data), len(data))
    return header + deflate.compress(data) + deflate.flush() + trailer


@pytest.mark.parametrize(
    ("flags", "fields"), [(0, b""), (24, b"a.txt\0note\0"), (30, b"\3\0abca.txt\0note\0")]
)
def test_gzip_members_are_read_wherever_a_read_ends(write, monkeypatch, flags, fields):
    content = gzip_member(b"oat\n") + bytes(3) + gzip_member(b"tea\n", flags, fields) * 3
    path = write(content, "a.gz")
    for size in range(32, len(content)):
        monkeypatch.setattr(gzip_reader, "_READ_SIZE", size)
        with files.reading(path) as stream:
            assert stream.read() == gzip.decompress(content)


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.zip"])
@pytest.mark.parametrize("step", ["write", "fsync"])
def test_a_failed_write_names_the_file(write, monkeypatch, name, step):
    def fail(*_):
        raise OSError(errno.ENOSPC, "disk full")

    path = write("old", name)
    monkeypatch.setattr(os, "fsync", fail)
    message = rf"cannot write .*{name} \(disk full\)"
    with pytest.raises(OSError, match=message) as caught, files.writing(path):
        if step == "write":
            fail()
    assert caught.value.errno == errno.ENOSPC and path.read_text() == "old"


def test_an_error_about_another_file_is_not_blamed_on_the_output(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"), files.writing(tmp_path / "a.csv"):
        (tmp_path / "absent").read_bytes()


@pytest.mark.parametrize("output", ["tree.csv", "absent/../tree.csv", "soft", "hard", "indirect"])
def test_an_input_is_protected_under_any_name(write, tmp_path, monkeypatch, output):
    monkeypatch.chdir(tmp_path)
    write("a,b", "tree.csv")
    os.symlink("tree.csv", "soft")
    os.symlink("absent/../tree.csv", "indirect")
    os.link("tree.csv", "hard")
    with pytest.raises(ValueError, match="also an input"):
        refuse_input(Namespace(taxonomy="tree.csv"), output)
    with pytest.raises(ValueError, match="also an input"):
        refuse_input(Namespace(), output, also=["tree.csv"])
    refuse_input(Namespace(taxonomy="tree.csv"), "absent/../other.csv")


def test_a_result_may_be_saved_in_an_input_folder(tmp_path):
    for name in ("vocab.txt", "out.vec"):
        (tmp_path / name).touch()
    names = ("vocab.txt", "out.vec", "new.txt")
    assert [files.overwrites(tmp_path / name, [tmp_path]) for name in names] == [True, False, False]
