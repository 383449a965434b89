"""Files to words and rows, and back. One module to a format; this one chooses among them."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from ...support.checks import check_choice
from ...support.wording import warn
from ...support.words import Word
from .. import archive, npy
from ..records import Contents
from ..streams import (
    CHUNK,
    MAX_LINE,
    FileError,
    PathLike,
    as_path,
    check_destination,
    codec,
    plain_suffix,
    reading,
    writing,
)
from . import binary, gensim, spacy, text

__all__ = ["READABLE", "WRITABLE", "Contents", "gensim", "output_format", "read", "spacy", "write"]

WRITABLE = ("word2vec", "glove", "word2vec-binary", "npz", "npy")
READABLE = (*WRITABLE, "spacy")

_BY_SUFFIX = {".bin": "word2vec-binary", ".glove": "glove", ".npz": "npz", ".npy": "npy"}
_BY_SUFFIX |= dict.fromkeys([".vec", ".txt", ".w2v"], "word2vec")

_FASTTEXT = "this is a fastText model, not a table of vectors: load the .vec that comes with it"
_PICKLE = (
    "this is a pickle, such as gensim's save() writes, and opening one can run any code. If you "
    "trust it, load it in gensim and export it with save_word2vec_format(), or pass the object"
)
_REFUSED = {
    (793712314).to_bytes(4, "little"): _FASTTEXT,
    **{bytes([0x80, protocol]): _PICKLE for protocol in range(2, 6)},
    **dict.fromkeys([b"ccopy_reg\n", b"(dp0\n", b"(dp1\n", b"(lp0\n", b"(lp1\n"], _PICKLE),
    b"\x1f\x8b": "this is compressed with gzip: add .gz to its name",
    b"\xfd7zXZ": "this is compressed with xz: add .xz to its name",
    b"BZh91AY": "this is compressed with bzip2: add .bz2 to its name",
    b"version https://git-lfs": "this is a Git LFS pointer: fetch the file with `git lfs pull`",
}


def read(
    path: PathLike,
    limit: int | None,
    format: str | None,
    encoding: str | None,
    member: str | None,
    words: PathLike | Iterable[Word] | None,
) -> Contents:
    path = as_path(path)
    if format is not None:
        check_choice("format", format, READABLE)
    if format == "spacy" or (format is None and spacy.is_model(path)):
        return spacy.read(path, limit)
    with reading(path, member) as stream:
        chunks: Iterator[bytes] = iter(partial(stream.read1, CHUNK), b"")
        head = _head(chunks)
        chunks = chain([head], chunks)
        if format == "npy" or head.startswith(b"\x93NUMPY"):
            return npy.read(path, chunks, limit, words, encoding)
        if words is not None:
            raise FileError(path, "words= is for .npy files only: this one has its own words")
        if format == "npz" or head.startswith(b"PK\x03\x04"):
            return archive.read_vectors(path, limit)
        _refuse_foreign(path, head, encoding)
        if format == "word2vec-binary" or (format is None and binary.recognise(head)):
            return binary.read(path, chunks, limit, encoding)
        return text.read(path, chunks, limit, format, encoding)


def _head(chunks: Iterator[bytes]) -> bytes:
    """Enough to recognise the format: a header and a row."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) > MAX_LINE or (len(head) > 512 and head.lstrip().count(b"\n") > 2):
            break
    return head


def _refuse_foreign(path: PathLike, head: bytes, encoding: str | None) -> None:
    for magic, problem in _REFUSED.items():
        if head.startswith(magic):
            raise FileError(path, problem)
    if codec(encoding).startswith(("utf-16", "utf-32")):
        return
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise FileError(path, "this is not UTF-8 text: give encoding='utf-16'", 1)
    if head[257:263] in (b"ustar\0", b"ustar "):
        raise FileError(path, "this is a tar archive: unpack it first")
    # Early fastText models have no mark. They open with small 32-bit settings.
    if len(head) > 48 and head[2:28:4] + head[3:28:4] == bytes(14):
        raise FileError(path, _FASTTEXT)


def output_format(path: PathLike, words: Sequence[Word], format: str | None) -> str:
    """The format in which to save these words. Raises whatever would stop the save."""
    if format is None and (format := _BY_SUFFIX.get(plain_suffix(path))) is None:
        raise FileError(
            path,
            f"the suffix names no format: use one of {', '.join(_BY_SUFFIX)}, or give format=",
        )
    check_choice("format", format, WRITABLE)
    if format == "npz":
        archive.check_name(path)
    elif format == "npy":
        npy.check_words(path, words)
    else:
        text.check_words(path, words, format)
    check_destination(path)
    return format


def write(path: PathLike, contents: Contents, format: str | None) -> None:
    format = output_format(path, contents.words, format)
    if format == "npz":
        return archive.write(path, "vectors", archive.vectors_state(contents))
    if contents.distance != "d2":
        warn(f"only .npz keeps the distance {contents.distance}: this file will be scored by d2")
    with writing(path) as stream:
        if format == "npy":
            npy.write(stream, contents.matrix)
        elif format == "word2vec-binary":
            binary.write(stream, contents)
        else:
            text.write(stream, contents, header=format == "word2vec")
