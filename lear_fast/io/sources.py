"""A file that is opened only once, so that it may be a pipe, and whose start can be inspected."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain, tee

from .files import ChunkStream, FileError, PathLike, as_path, codec, decode, plain_suffix, reading

MAX_EXPANSION = 200  # the largest ratio of unpacked to packed size
FREE_SIZE = 32 << 20  # up to this many bytes, any ratio is allowed

_USUAL_EXPANSION = 20
_HEAD = 1 << 18
_PIECE = 1 << 16  # the cells of this much text stay in the cache while they are worked on


class Source:
    """A file whose start is `head`. The rest is read on demand and kept, so it can be reread."""

    def __init__(self, path: PathLike, encoding: str | None, member: str | None = None) -> None:
        self.path, self.encoding, self.suffix = path, encoding, plain_suffix(path)
        pieces = self._read(member)
        first = next(pieces)
        self.head = re.sub("\r\n?", "\n", first.decode(codec(encoding), "replace"))
        self._held: Iterator[bytes] = chain([first], pieces)

    def data(self) -> bytes:
        """Return all the bytes, decompressed."""
        return self._stream().read()

    def text(self) -> str:
        """Return all the text, with "\\n" for each line break."""
        whole = decode(self.path, self._stream(), self.encoding, size=_PIECE, max_line=1 << 40)
        return "".join(text for _, text in whole)

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Yield runs of complete lines, each with the number of its first line."""
        for number, text in decode(self.path, self._stream(), self.encoding, size=_PIECE):
            yield number, text if text.endswith("\n") else text + "\n"

    def _stream(self) -> io.BufferedReader:
        self._held, pieces = tee(self._held)
        return io.BufferedReader(ChunkStream(pieces), _PIECE)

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
