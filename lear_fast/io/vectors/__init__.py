"""Reading and writing vector files. This module detects the format and calls its module."""

import codecs
import io
import re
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
    decode,
    plain_suffix,
    reading,
    writing,
)
from ..records import Contents, ReadOptions
from . import adapters, binary, delimited, safetensors, table, text, word_lists

WRITABLE = ("word2vec", "glove", "word2vec-binary", "npz", "npy", "csv", "tsv", "parquet")
READABLE = (*WRITABLE, "jsonl", "safetensors", "spacy")

_BY_SUFFIX = {".bin": "word2vec-binary"} | dict.fromkeys([".vec", ".txt", ".w2v"], "word2vec")
_BY_SUFFIX |= {f".{name}": name for name in ("glove", "npz", "npy", "csv", "tsv", "parquet")}
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_MAX_THREADS = 8  # with more, the serial work dominates and pending blocks use memory

_FASTTEXT = "this is a fastText model, not a table of vectors: load the .vec that comes with it"
_PICKLE = (
    "this is a pickle, such as gensim's save() writes, and opening one can run any code. If you "
    "trust it, load it in gensim and export it with save_word2vec_format(), or pass the object"
)
_TORCH = (
    "this is a file of torch.save(), and opening one can run any code. If you trust it, load it "
    "in PyTorch and pass the tensor, or save that as safetensors"
)
_SIGNATURES = {b"\x93NUMPY": "npy", b"PK\x03\x04": "npz", b"PAR1\x15": "parquet"}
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


def read(path: PathLike, options: ReadOptions) -> Contents:
    path, options = as_path(path), options._replace(threads=min(options.threads, _MAX_THREADS))
    if options.format is not None:
        check_choice("format", options.format, READABLE)
    if options.format == "spacy" or (options.format is None and adapters.is_spacy_model(path)):
        _check_options(path, "spacy", options)
        return adapters.read_spacy(path, options.limit)
    # `member` names a file in a zip. Otherwise it names a matrix in a safetensors file.
    member, tensor = (options.member, None) if _is_zip(path) else (None, options.member)
    with reading(path, member) as stream:
        chunks: Iterator[bytes] = iter(partial(stream.read1, CHUNK), b"")
        head = _head(chunks)
        chunks = chain([head], chunks)
        format, delimiter = _detect_format(path, head, options)
        _check_options(path, format, options)
        rewound = io.BufferedReader(ChunkStream(chunks))
        if format == "npy":
            return word_lists.attach(path, *npy.read_array(path, rewound, options.limit), options)
        if format == "safetensors":
            matrix, total = safetensors.read(path, rewound, tensor, options.limit)
            return word_lists.attach(path, matrix, total, options)
        if format == "npz":
            return archive.read_vectors(path, options.limit)
        if format == "word2vec-binary":
            return binary.read(path, chunks, options.limit, options.encoding)
        if format in ("word2vec", "glove"):
            return text.read(path, chunks, options)
        if format == "parquet":
            return table.read_parquet(path, options)
        lines = (line for _, line in decode(path, rewound, options.encoding, newline=""))
        if format == "jsonl":
            return table.read_jsonl(path, lines, options)
        return delimited.read(path, lines, delimiter, options)


def _is_zip(path: PathLike) -> bool:
    return as_path(path).suffix.lower() == ".zip"


def _detect_format(path: PathLike, head: bytes, options: ReadOptions) -> tuple[str, str]:
    """Return the format, and the delimiter if it is a CSV or TSV table."""
    if head.startswith(b"PK\x03\x04") and plain_suffix(path) in (".xlsx", ".ods"):
        raise FileError(path, "vectors are not read from a workbook: save it as CSV (UTF-8)")
    if head.startswith(b"PK\x03\x04") and plain_suffix(path) in (".pt", ".pth"):
        raise FileError(path, _TORCH)
    for magic, name in _SIGNATURES.items():
        if head.startswith(magic):
            return name, ""
    if options.format is None and safetensors.can_read(head):
        return "safetensors", ""
    _refuse_unsupported(path, head, options.encoding)
    if options.format not in (None, *_DELIMITERS):
        return str(options.format), ""
    if options.format is None and binary.can_read(head):
        return "word2vec-binary", ""
    named = plain_suffix(path) in (".jsonl", ".ndjson") and b'":' in head
    if options.format is None and (named or table.is_jsonl(head, options.encoding)):
        return "jsonl", ""
    delimiter = delimited.find_delimiter(head, options)
    return ("csv", delimiter) if delimiter else ("word2vec", "")


def _check_options(path: PathLike, format: str, options: ReadOptions) -> None:
    """Raise an error for an option that does not apply to the format."""
    is_table = format in ("csv", "jsonl", "parquet")
    if options.member is not None and format != "safetensors" and not _is_zip(path):
        raise FileError(path, "member= is for .zip and safetensors files only")
    if options.words is not None and not is_table and format not in ("npy", "safetensors"):
        raise FileError(path, "it has its own words: leave out words=")
    if options.word_column is not None and not is_table and options.words is None:
        raise FileError(path, "it has no columns to choose from: leave out word_column=")
    if options.vector_column is not None and not is_table:
        raise FileError(path, "it has no columns to choose from: leave out vector_column=")


def _head(chunks: Iterator[bytes]) -> bytes:
    """Read enough to detect the format: a header and a row."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) > MAX_LINE or (len(head) > 512 and head.lstrip().count(b"\n") > 2):
            break
    return head


def _refuse_unsupported(path: PathLike, head: bytes, encoding: str | None) -> None:
    for magic, problem in _REFUSED.items():
        if head.startswith(magic):
            raise FileError(path, problem)
    if codec(encoding).startswith(("utf-16", "utf-32")):
        return
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise FileError(path, "this is not UTF-8 text: give encoding='utf-16'", 1)
    if head[257:263] in (b"ustar\0", b"ustar "):
        raise FileError(path, "this is a tar archive: unpack it first")
    # Early fastText models have no signature. They start with small 32-bit settings.
    if len(head) > 48 and head[2:28:4] + head[3:28:4] == bytes(14):
        raise FileError(path, _FASTTEXT)


def output_format(path: PathLike, words: Sequence[Word], format: str | None) -> str:
    """Return the format to save in, and raise now any error that would stop the save."""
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
        table.import_pyarrow(path)
    check_destination(path)
    return format


def _check_words(path: PathLike, words: Sequence[Word], format: str) -> None:
    """Raise an error if a word would not be read back unchanged."""
    texts = list(map(str, words))
    if format == "parquet":
        bad = list(filter(re.compile("[\ud800-\udfff]").search, texts))
    elif format in _DELIMITERS:
        bad = [word for word in texts if not delimited.can_write(word)]
    else:
        bad = text.unwritable_words(texts, format)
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
            table.write_parquet(path, stream, contents)
        elif format in _DELIMITERS:
            delimited.write(stream, contents, _DELIMITERS[format], threads)
        else:
            text.write(stream, contents, format == "word2vec", threads)
