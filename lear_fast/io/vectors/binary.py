"""word2vec's binary format: a text header, then each word, a space and little-endian floats."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from ...numerics.rows import Array, Matrix, check_dimension, row_spans
from ...support.messages import printable, quoted
from ..files import MAX_LINE, FileError, PathLike, codec
from ..records import Contents
from .text import HEADER, count_mismatch, count_numbers, decode_words, encode_word

_NOT_TEXT = re.compile("[\0-\x1f\x7f\ufffd]")


def can_read(head: bytes) -> bool:
    """Return whether the file has a `count dim` header followed by bytes that are not text."""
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
    missing_newlines, error = 0, None
    while len(words) != limit:
        space = data.find(b" ", at)
        end = space + 1 + 4 * dim
        if space >= 0 and end <= len(data):
            missing_newlines += bool(words) and not data.startswith(b"\n", at)
            words.append(data[at:space].lstrip(b"\n"))
            values += data[space + 1 : end]
            at = end
        elif len(data) - at > MAX_LINE:
            raise FileError(path, f"word {len(words) + 1:,} is past the limit of 4 MiB")
        elif chunk := next(chunks, b""):
            data, at = data[at:] + chunk, 0
        else:
            if len(words) != count:
                error = count_mismatch(path, count, len(words))
            elif data[at:].strip():
                error = FileError(
                    path, f"it goes on past its {count:,} rows: read them with limit="
                )
            break
    matrix = np.frombuffer(values, "<f4").reshape(-1, dim)
    if missing_newlines or not data.startswith(b"\n", at):  # newlines confirm the row boundaries
        _refuse_phrases(path, words, matrix)
    if error:
        raise error
    return Contents(decode_words(path, words, codec(encoding).removesuffix("-sig")), matrix)


def _refuse_phrases(path: PathLike, words: list[bytes], matrix: Matrix) -> None:
    """Raise an error if a word contained a space, which gensim allows but the format does not.

    The rest of such a word is read as numbers, and the row's last bytes join the next word.
    """
    for span in row_spans(matrix):
        suspects = np.asarray(_is_implausible(matrix[span]).any(axis=1))
        after = words[span.start + 1 : span.stop + 1]
        suspects[: len(after)] |= np.array([not _is_text(word) for word in after], bool)
        for row in np.flatnonzero(suspects) + span.start:
            raw = matrix[row].tobytes()
            for space in re.finditer(rb" |\Z", raw):
                rest, shifted = raw[: space.start()], raw[space.end() :]
                if not _is_text(rest):
                    break
                if not _is_implausible(np.frombuffer(shifted, "<f4", len(shifted) // 4)).any():
                    phrase = (words[row] + b" " + rest).decode(errors="replace")
                    raise FileError(
                        path,
                        f"word {row + 1:,} seems to be {quoted(phrase)}, and this format cannot "
                        "hold a space: save it from gensim as text, or pass the object",
                    )


def _is_implausible(values: Matrix) -> Array:
    """Flag magnitudes that are common in misaligned bytes but rare in trained vectors."""
    bits = values.view("<u4") & 0x7FFFFFFF
    low, high = np.array([1e-12, 1e5], np.float32).view(np.uint32)
    return np.asarray((bits != 0) & ((bits < low) | (bits > high)))


def _is_text(raw: bytes) -> bool:
    return not _NOT_TEXT.search(raw.decode(errors="replace"))


def write(stream: IO[bytes], contents: Contents) -> None:
    stream.write(b"%d %d\n" % contents.matrix.shape)
    for word, row in zip(contents.words, contents.matrix.astype("<f4", copy=False), strict=True):
        stream.write(b"%b %b\n" % (encode_word(word), row.tobytes()))
