"""word2vec's binary format: a text header, then each word, a space and little-endian floats."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from ...numerics.rows import check_dimension
from ...support.wording import printable
from ..records import Contents
from ..streams import MAX_LINE, FileError, PathLike, codec
from .text import HEADER, count_mismatch, count_numbers, decode_words, encode_word


def recognise(head: bytes) -> bool:
    """Whether a header is followed by bytes that are not a row of text."""
    if not (header := HEADER.match(head)):
        return False
    body, dim = head[header.end() :].lstrip(), int(header[2])
    if any(count_numbers(line) >= min(dim, 8) for line in body.split(b"\n", 2)[:2]):
        return False
    values = body.partition(b" ")[2][: max(4 * dim, 256)]
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(values)
    return re.search("[\0-\x08\x0e-\x1f\ufffd]", text) is not None


def read(
    path: PathLike, chunks: Iterator[bytes], limit: int | None, encoding: str | None
) -> Contents:
    data = next(chunks)
    if not (header := HEADER.match(data)):
        raise FileError(path, "there is no `count dim` header: leave out format=", 1)
    count, dim, at = int(header[1]), int(header[2]), header.end()
    check_dimension(dim, f"{printable(path)}, line 1")
    words: list[bytes] = []
    values = bytearray()
    while len(words) != limit:
        space = data.find(b" ", at)
        end = space + 1 + 4 * dim
        if space >= 0 and end <= len(data):
            words.append(data[at:space].lstrip(b"\n"))
            values += data[space + 1 : end]
            at = end
        elif len(data) - at > MAX_LINE:
            raise FileError(path, f"word {len(words) + 1:,} is past the limit of 4 MiB")
        elif chunk := next(chunks, b""):
            data, at = data[at:] + chunk, 0
        elif len(words) != count:
            raise count_mismatch(path, count, len(words))
        elif data[at:].strip():
            raise FileError(path, f"it goes on past its {count:,} rows: read those with limit=")
        else:
            break
    matrix = np.frombuffer(values, "<f4").reshape(-1, dim)
    return Contents(decode_words(path, words, codec(encoding).removesuffix("-sig")), matrix)


def write(stream: IO[bytes], contents: Contents) -> None:
    stream.write(b"%d %d\n" % contents.matrix.shape)
    for word, row in zip(contents.words, contents.matrix.astype("<f4", copy=False), strict=True):
        stream.write(b"%b %b\n" % (encode_word(word), row.tobytes()))
