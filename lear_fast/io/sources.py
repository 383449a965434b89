"""A file that is opened only once, so that it may be a pipe, and whose start can be inspected."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain, tee

from .files import (
    MAX_LINE,
    FileError,
    PathLike,
    as_path,
    codec,
    line_too_long,
    plain_suffix,
    reading,
)

MAX_EXPANSION = 200  # the largest ratio of unpacked to packed size
FREE_SIZE = 32 << 20  # up to this many bytes, any ratio is allowed

_USUAL_EXPANSION = 20
_HEAD = 1 << 18
_PIECE = 1 << 16  # the cells of this much text stay in the cache while they are worked on


class Source:
    """A file whose start is `head`. The rest is read on demand and kept, so it can be reread."""

    def __init__(self, path: PathLike, encoding: str | None, member: str | None = None) -> None:
        self.path, self.encoding, self._codec = path, encoding, codec(encoding)
        self.suffix = plain_suffix(path)
        pieces = self._read(member)
        first = next(pieces)
        self.head = first.decode(self._codec, "replace").replace("\r\n", "\n").replace("\r", "\n")
        self._held: Iterator[bytes] = chain([first], pieces)

    def data(self) -> bytes:
        """Return all the bytes, decompressed."""
        return b"".join(self._pieces())

    def text(self) -> str:
        """Return all the text, with "\\n" for each line break."""
        return "".join(text for _, text in self._decoded())

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Yield runs of complete lines, each with the number of its first line."""
        rest = ""
        for number, text in self._decoded():
            end = text.rfind("\n") + 1
            if len(rest) + (text.find("\n") if end else len(text)) >= MAX_LINE:
                raise line_too_long(self.path, number)
            if end:
                yield number, rest + text[:end]
            rest = text[end:] if end else rest + text
        if rest:
            yield number + text.count("\n"), rest + "\n"

    def _pieces(self) -> Iterator[bytes]:
        self._held, pieces = tee(self._held)
        return pieces

    def _decoded(self) -> Iterator[tuple[int, str]]:
        # Bad bytes are let through as surrogates, so that the error can name their line.
        decoder = codecs.getincrementaldecoder(self._codec)("surrogateescape")
        lines, number = io.IncrementalNewlineDecoder(decoder, translate=True), 1
        for piece in chain(self._pieces(), [b""]):
            text = ""
            try:
                text = lines.decode(piece, final=not piece)
                text.encode()
                fault = text.find("\0")
            except UnicodeError as error:
                fault = text.find("\0") if "\0" in text else getattr(error, "start", 0)
            if fault >= 0:
                raise FileError(
                    self.path,
                    f"this is not {self.encoding or 'UTF-8'} text: give the encoding it was saved "
                    "in, such as encoding='cp1252' or encoding='utf-16'",
                    number + text.count("\n", 0, fault),
                )
            yield number, text
            number += text.count("\n")

    def _read(self, member: str | None) -> Iterator[bytes]:
        path, total = as_path(self.path), 0
        with reading(path, member) as stream:
            if path.suffix.lower() == ".zip":
                self.suffix = plain_suffix(getattr(stream, "name", path))
            yield stream.read(_HEAD)
            size = path.stat().st_size  # a pipe has none
            usual = max(FREE_SIZE, _USUAL_EXPANSION * size)
            while piece := stream.read(_PIECE):
                if size and total <= usual < total + len(piece):
                    self._measure(member, size)
                total += len(piece)
                yield piece

    def _measure(self, member: str | None, size: int) -> None:
        """Check the unpacked size in a separate pass, so that a refusal takes little memory."""
        with reading(as_path(self.path), member) as stream:
            for total in accumulate(map(len, iter(partial(stream.read, _HEAD), b""))):
                check_expansion(self.path, size, total)


def check_expansion(path: PathLike, packed: int, unpacked: int) -> None:
    """Raise a FileError if a compressed file unpacks to more than the limit."""
    if unpacked > max(FREE_SIZE, MAX_EXPANSION * packed):
        problem = f"it unpacks to over {MAX_EXPANSION} times its size, the limit"
        raise FileError(path, f"{problem}: is this the right file? If so, unpack it first")
