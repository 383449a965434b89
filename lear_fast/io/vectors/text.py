"""GloVe text, and word2vec or fastText text: the same rows under a `count dim` header."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile
from typing import IO

import numpy as np

from ...numerics.rows import MAX_DIMENSION, Matrix, check_dimension
from ...support.messages import preview, printable, quoted, warn
from ...support.native import core
from ...support.threads import batch_slices, parallel_map
from ...support.words import Word
from ..files import MAX_LINE, FileError, PathLike, codec, line_too_long, warn_about
from ..records import Contents, ReadOptions

HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(?:\n|\Z)")
_FIELD = re.compile(rb"[^ \t\r\n]+")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.I)
_FRACTION = re.compile(rb"[-+]?\d*\.\d+(?:e[-+]?\d+)?", re.I)
_LINE = re.compile(rb"[^ \t\r\n][^\n]*")
_LABELS = re.compile(rb"([^\t\n]*)(\t0[\t\d]*)\r?\n(?=[^\t\n]*\t-?\d+\.\d)")
_SPACE_ROW = re.compile(rb"(?<![^\n]) [ \t][-+]?\d*\.\d")
_MAX_WORD = MAX_LINE - 17 * MAX_DIMENSION  # bytes, so that the widest row fits on its line


def read(path: PathLike, chunks: Iterator[bytes], options: ReadOptions) -> Contents:
    limit, format = options.limit, options.format
    blocks = _whole_lines(path, _as_utf8(path, chunks, options.encoding))
    head = b""
    for block in blocks:
        head += block
        if len(head.split(None, 3)) > 3 or len(head) > MAX_LINE:
            break
    head = head.removeprefix(codecs.BOM_UTF8)
    count, dim, start = _layout(path, head, format)
    lines = head.count(b"\n", 0, start)
    blocks = chain([head[start:]], blocks)
    # A bytearray grows in place: the matrix is not copied, and the header is not trusted.
    words, values = bytearray(), bytearray()

    def collect(block: bytes, parsed: tuple[bytes, Matrix, int, int]) -> None:
        nonlocal lines
        new_words, new_values, new_lines, consumed = parsed
        words.extend(new_words)
        values.extend(new_values.data)
        lines += new_lines
        if consumed < len(block):
            problem = _diagnose(block[consumed:].partition(b"\n")[0], dim)
            if count is not None:
                problem += f" ({len(values) // 4 // dim:,} of {count:,} rows were read)"
            raise FileError(path, problem, lines + 1)

    parallel_map(
        lambda block: core.parse_rows(block, dim),
        blocks if limit is None else _first_rows(blocks, limit),
        options.threads,
        collect,
    )
    matrix = np.frombuffer(values, np.float32).reshape(-1, dim)
    if count is not None and count != len(matrix) != limit:
        raise count_mismatch(path, count, len(matrix))
    raw = bytes(words).split(b"\n")[:-1]
    if count is None and format is None and _are_numbers(raw):
        raise FileError(
            path,
            "each row starts with a number and has no word: name a file of the words with "
            "words=, or give format='glove' if those numbers are the words",
        )
    return Contents(decode_words(path, raw), matrix)


def _are_numbers(words: list[bytes]) -> bool:
    """Return whether the "words" are really a first column of values. Integers can be words."""
    # An indented row of numbers is parsed as having a space for its word.
    numbers = all(word == b" " or _NUMBER.fullmatch(word) for word in words)
    return numbers and (any(map(_FRACTION.fullmatch, words)) or words.count(b" ") > 1)


def count_mismatch(path: PathLike, expected: int, found: int) -> FileError:
    rows = min(expected, found)
    remedy = (
        f"fetch it again, or read its first rows with limit={rows}" if rows else "fetch it again"
    )
    return FileError(path, f"the header says {expected:,} rows and there are {found:,}: {remedy}")


def decode_words(path: PathLike, raw: list[bytes], name: str = "utf-8") -> list[Word]:
    """Decode words, keeping invalid bytes as surrogates: word2vec truncates mid-character."""
    words = [word.decode(name, "surrogateescape") for word in raw]
    if odd := list(filter(re.compile("[\udc80-\udcff]").search, words)):
        warn_about(
            path,
            f"{len(odd):,} words are not valid {name} and are kept byte for "
            f"byte ({preview(odd, 3)}); if the file has another encoding, give encoding=",
        )
    return list(words)


def encode_word(word: Word) -> bytes:
    return str(word).encode("utf-8", "surrogateescape")


def count_numbers(line: bytes) -> int:
    """Count the numeric fields at the end of a line. The first field is always the word."""
    phrase, tab, rest = line.strip().partition(b"\t")
    fields = _FIELD.findall(line)[1:]
    if tab and len(after := _FIELD.findall(rest)) >= len(phrase.split()) - 1:
        fields = after
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(fields)))


def _as_utf8(path: PathLike, chunks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    if (name := codec(encoding)) == "utf-8-sig":
        yield from chunks
        return
    try:
        yield from map(str.encode, codecs.iterdecode(chunks, name))
    except UnicodeError as error:
        raise FileError(path, f"this is not {name} text ({error}): check encoding=") from None


def _whole_lines(path: PathLike, chunks: Iterator[bytes]) -> Iterator[bytes]:
    rest, lines = b"", 0
    for chunk in chunks:
        if len(rest) + chunk.find(b"\n") % (len(chunk) + 1) > MAX_LINE:
            raise line_too_long(path, lines + 1)
        if end := chunk.rfind(b"\n") + 1:
            yield rest + memoryview(chunk)[:end]
            lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            rest = b""
        rest += chunk[end:]
    yield rest


def _first_rows(blocks: Iterator[bytes], limit: int) -> Iterator[bytes]:
    """Yield only the first `limit` rows, so that damage later in the file does not matter."""
    for block in blocks:
        for line in _LINE.finditer(block):
            limit -= 1
            if limit == 0:
                yield block[: line.end()]
                return
        yield block


def _layout(path: PathLike, head: bytes, format: str | None) -> tuple[int | None, int, int]:
    """Return the header's row count (or None), the dimension, and the offset of the first row."""
    header = None if format == "glove" else HEADER.match(head)
    if format == "word2vec" and not header:
        raise FileError(path, "there is no `count dim` header: leave out format=", 1)
    if (
        format != "word2vec"
        and (labels := _LABELS.match(head))
        and _is_pandas_header(*labels.groups())
    ):
        dim = len(labels[2].split())
        check_dimension(dim, f"{printable(path)}, line 1")
        return None, dim, labels.end()
    row = _LINE.search(head, header.end() if header else 0)
    numbers = count_numbers(row[0]) if row else 0
    if row and row.start() >= 2 and _SPACE_ROW.match(head, row.start() - 2):
        numbers += 1  # its word is a space
    # "1990 5" is a row, not a header, if the next row has one number as well.
    if header and (format or numbers != 1 or int(header[2]) == 1):
        check_dimension(int(header[2]), f"{printable(path)}, line 1")
        return int(header[1]), int(header[2]), header.end()
    if row is None:
        raise FileError(path, "there are no vectors in it: is this the right file?")
    line = head.count(b"\n", 0, row.start()) + 1
    if numbers == 0:
        hint = "check encoding=" if b"\0" in row[0] else "is this a file of vectors?"
        raise FileError(
            path,
            f"expected a word and its numbers, split by spaces or tabs and with decimal points, "
            f"but found {_shown(row[0])}: {hint}",
            line,
        )
    check_dimension(numbers, f"{printable(path)}, line {line}")
    return None, numbers, 0


def _is_pandas_header(name: bytes, labels: bytes) -> bool:
    """Detect the column labels 0, 1, 2, ... After a name, three or fewer could be a vector."""
    fields = labels.split()
    return fields == [b"%d" % i for i in range(len(fields))] and (not name or len(fields) > 3)


def _diagnose(line: bytes, dim: int) -> str:
    if b"\r" in line.strip():
        return "its lines end in a bare CR: save it with LF or CRLF line ends"
    word, *fields = _FIELD.findall(line)
    for field in fields[-dim:] if len(fields) >= dim else []:
        if core.parse_rows(b"word " + field, 1)[3] == 0:
            return (
                f"{_shown(field)}, in the row of {_shown(word)}, is not a finite float32 number: "
                "fix or remove the row"
            )
    return (
        f"the row of {_shown(word)} has {len(fields):,} numbers, not {dim:,}: "
        "fix it, or read the rows above it with limit="
    )


def _shown(raw: bytes) -> str:
    return quoted(raw[:200].decode("utf-8", "surrogateescape"))


def unwritable_words(words: Sequence[str], format: str) -> list[str]:
    """Return the words that would not be read back unchanged."""
    unusual = re.compile("[ \t\r\n\ud800-\udfff]|^\ufeff|^$").search
    odd = (word for word in words if unusual(word) or len(word) > _MAX_WORD // 4)
    bad = [word for word in odd if not _round_trips(word, format)]
    if format == "glove" and words and words[0].startswith(("\ufeff", " ")):
        bad.append(words[0])  # the first row has to show the dimension
    return bad


def _round_trips(word: str, format: str) -> bool:
    try:
        raw = encode_word(word)
    except UnicodeError:
        return False
    if word == " ":
        return format != "word2vec-binary"
    fields = _FIELD.findall(raw)
    return (
        len(raw) <= _MAX_WORD
        and raw.decode("utf-8", "surrogateescape") == word
        and len(fields) > 0
        and raw == b" ".join(fields)
        and (len(fields) == 1 or format != "word2vec-binary")
        and not any(map(_NUMBER.fullmatch, fields[1:]))
    )


def write(stream: IO[bytes], contents: Contents, header: bool, threads: int) -> None:
    words, matrix = contents.words, contents.matrix
    if spaced := [word for word in map(str, words) if " " in word]:
        warn(
            f"{len(spaced):,} words hold a space ({preview(spaced, 3)}): lear_fast reads them "
            "back, but gensim cannot; use to_gensim() for that"
        )
    if header:
        stream.write(b"%d %d\n" % matrix.shape)
    parallel_map(
        lambda span: core.format_rows(b"\n".join(map(encode_word, words[span])), matrix[span]),
        batch_slices(len(matrix), (1 << 15) // matrix.shape[1]),
        threads,
        lambda span, rows: stream.write(rows),
    )
