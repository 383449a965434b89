"""Files to words and rows, and back. One module to a format; this one chooses among them."""

import codecs
import io
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from ...support.checks import check_choice
from ...support.messages import preview, warn
from ...support.threads import thread_count
from ...support.words import Word
from .. import archive, npy
from ..files import (
    CHUNK,
    MAX_LINE,
    ChunkStream,
    FileError,
    PathLike,
    as_path,
    check_destination,
    codec,
    decode_lines,
    plain_suffix,
    reading,
    writing,
)
from ..records import Contents
from . import binary, delimited, frames, gensim, jsonl, labels, parquet, safetensors, spacy, text
from .request import Request

__all__ = [
    "READABLE",
    "WRITABLE",
    "Contents",
    "Request",
    "frames",
    "gensim",
    "output_format",
    "read",
    "spacy",
    "write",
]

WRITABLE = ("word2vec", "glove", "word2vec-binary", "npz", "npy", "csv", "tsv", "parquet")
READABLE = (*WRITABLE, "jsonl", "safetensors", "spacy")

_BY_SUFFIX = {".bin": "word2vec-binary"} | dict.fromkeys([".vec", ".txt", ".w2v"], "word2vec")
_BY_SUFFIX |= {f".{name}": name for name in ("glove", "npz", "npy", "csv", "tsv", "parquet")}
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_MAX_THREADS = 8  # past this the serial share dominates, and waiting blocks add up

_FASTTEXT = "this is a fastText model, not a table of vectors: load the .vec that comes with it"
_PICKLE = (
    "this is a pickle, such as gensim's save() writes, and opening one can run any code. If you "
    "trust it, load it in gensim and export it with save_word2vec_format(), or pass the object"
)
_TORCH = (
    "this is a file of torch.save(), and opening one can run any code. If you trust it, load it "
    "in PyTorch and pass the tensor, or save that as safetensors"
)
_MARKED = {b"\x93NUMPY": "npy", b"PK\x03\x04": "npz", b"PAR1\x15": "parquet"}
_REFUSED = {
    b"ARROW1\0": "this is an Arrow or Feather file: read it with pyarrow and pass the table",
    (793712314).to_bytes(4, "little"): _FASTTEXT,
    **{bytes([0x80, protocol]): _PICKLE for protocol in range(2, 6)},
    **dict.fromkeys([b"ccopy_reg\n", b"(dp0\n", b"(dp1\n", b"(lp0\n", b"(lp1\n"], _PICKLE),
    b"\x1f\x8b": "this is compressed with gzip: add .gz to its name",
    b"\xfd7zXZ": "this is compressed with xz: add .xz to its name",
    b"BZh91AY": "this is compressed with bzip2: add .bz2 to its name",
    b"version https://git-lfs": "this is a Git LFS pointer: fetch the file with `git lfs pull`",
}


def read(path: PathLike, ask: Request) -> Contents:
    path, ask = as_path(path), ask._replace(threads=min(ask.threads, _MAX_THREADS))
    if ask.format is not None:
        check_choice("format", ask.format, READABLE)
    if ask.format == "spacy" or (ask.format is None and spacy.is_model(path)):
        _check_options(path, "spacy", ask)
        return spacy.read(path, ask.limit)
    tensor = ask.format == "safetensors" or path.name.lower().endswith(".safetensors")
    with reading(path, None if tensor and path.suffix != ".zip" else ask.member) as stream:
        chunks: Iterator[bytes] = iter(partial(stream.read1, CHUNK), b"")
        head = _head(chunks)
        chunks = chain([head], chunks)
        format, delimiter = _recognise(path, head, ask)
        _check_options(path, format, ask)
        if format == "npy":
            return labels.attach(path, *npy.read_array(path, chunks, ask.limit), ask)
        if format == "safetensors":
            return labels.attach(path, *safetensors.read(path, chunks, ask), ask)
        if format == "npz":
            return archive.read_vectors(path, ask.limit)
        if format == "word2vec-binary":
            return binary.read(path, chunks, ask.limit, ask.encoding)
        if format in ("word2vec", "glove"):
            return text.read(path, chunks, ask)
        if format == "parquet":
            return parquet.read(path, ask)
        lines = decode_lines(path, io.BufferedReader(ChunkStream(chunks), CHUNK), ask.encoding, "")
        if format == "jsonl":
            return jsonl.read(path, lines, ask)
        return delimited.read(path, lines, delimiter, ask)


def _recognise(path: PathLike, head: bytes, ask: Request) -> tuple[str, str]:
    """The format, and a table's delimiter."""
    if head.startswith(b"PK\x03\x04") and plain_suffix(path) in (".xlsx", ".ods"):
        raise FileError(path, "vectors are not read from a workbook: save it as CSV (UTF-8)")
    if head.startswith(b"PK\x03\x04") and plain_suffix(path) in (".pt", ".pth"):
        raise FileError(path, _TORCH)
    for magic, name in _MARKED.items():
        if head.startswith(magic):
            return name, ""
    if ask.format is None and safetensors.recognise(head):
        return "safetensors", ""
    _refuse_foreign(path, head, ask.encoding)
    if ask.format not in (None, *_DELIMITERS):
        return str(ask.format), ""
    if ask.format is None and binary.recognise(head):
        return "word2vec-binary", ""
    named = plain_suffix(path) in (".jsonl", ".ndjson") and b'":' in head
    if ask.format is None and (named or jsonl.recognise(head, ask.encoding)):
        return "jsonl", ""
    delimiter = delimited.recognise(head, ask)
    return ("csv", delimiter) if delimiter else ("word2vec", "")


def _check_options(path: PathLike, format: str, ask: Request) -> None:
    """An option that would do nothing is a mistake."""
    table, bare = format in ("csv", "jsonl", "parquet"), format in ("npy", "safetensors")
    if ask.words is not None and not (table or bare):
        raise FileError(path, "it has its own words: leave out words=")
    if ask.word_column is not None and not table and ask.words is None:
        raise FileError(path, "it has no columns to choose from: leave out word_column=")
    if ask.vector_column is not None and not table:
        raise FileError(path, "it has no columns to choose from: leave out vector_column=")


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
        _check_words(path, words, format)
    if format == "parquet":
        parquet.check_name(path)
        parquet.library()
    check_destination(path)
    return format


def _check_words(path: PathLike, words: Sequence[Word], format: str) -> None:
    """Refuses a word that would not read back as it is."""
    texts = list(map(str, words))
    if format == "parquet" or format in _DELIMITERS:
        fits = parquet.fits if format == "parquet" else delimited.fits
        bad = [word for word in texts if not fits(word)]
    else:
        bad = text.misfits(texts, format)
    if len(set(map(type, words))) > 1:  # 1 and "1" would become one word
        strings = {word for word in words if isinstance(word, str)}
        bad += [str(word) for word in words if isinstance(word, int) and str(word) in strings]
    if bad:
        raise FileError(
            path,
            f"the {format} format cannot hold {len(bad):,} of the words ({preview(bad)}): "
            "save as .npz, which holds any word",
        )


def write(
    path: PathLike, contents: Contents, format: str | None, threads: int | None = None
) -> None:
    threads = min(thread_count(threads), _MAX_THREADS)
    format = output_format(path, contents.words, format)
    if not contents.words and format not in ("npz", "npy", "word2vec", "word2vec-binary"):
        raise FileError(path, f"the {format} format needs at least one word: save as .npz")
    if format == "npz":
        return archive.write(path, "vectors", archive.vectors_state(contents))
    if contents.distance != "d2":
        warn(f"only .npz keeps the distance {contents.distance}: this file will be scored by d2")
    with writing(path) as stream:
        if format == "npy":
            npy.write(stream, contents.matrix)
        elif format == "word2vec-binary":
            binary.write(stream, contents)
        elif format == "parquet":
            parquet.write(stream, contents)
        elif format in _DELIMITERS:
            delimited.write(stream, contents, _DELIMITERS[format], threads)
        else:
            text.write(stream, contents, format == "word2vec", threads)
