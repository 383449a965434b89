"""A gzip reader on ISA-L. python-isal's own reader drops the last bytes of a truncated file."""

import io
import sys
import zlib
from typing import Any

engine: Any
try:
    from isal import isal_zlib as engine
except ImportError:  # it is a dependency only on the processors that it has wheels for
    engine = zlib

_READ_SIZE = 1 << 18  # compressed bytes read at a time
_OUTPUT_SIZE = 1 << 20  # bytes decompressed at a time, by default
_MAX_HEADER = 1 << 17  # room for a 64 KiB extra field, a file name and a comment
_GZIP = 16 + zlib.MAX_WBITS


class GzipReader(io.BufferedIOBase):
    """A stream of decompressed bytes. It is unbuffered, to avoid copying all the output."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file, self._compressed = file, b""
        self._member = engine.decompressobj(_GZIP)

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()

    def read(self, size: int | None = -1) -> bytes:
        pieces, left = [], sys.maxsize if size is None or size < 0 else size
        while piece := self.read1(min(left, _OUTPUT_SIZE)):
            pieces.append(piece)
            left -= len(piece)
        return b"".join(pieces)

    def read1(self, size: int = -1) -> bytes:
        data = b""
        while size and not data:
            compressed = self._compressed or self._file.read(_READ_SIZE)
            if self._member.eof:  # another member may follow, or zero padding
                if not compressed:
                    break
                if not (compressed := compressed.lstrip(b"\0")):
                    self._compressed = b""
                    continue
                if len(compressed) < _MAX_HEADER:  # ISA-L misreads a header that arrives in pieces
                    compressed += self._file.read(_READ_SIZE)
                self._member = engine.decompressobj(_GZIP)
            member = self._member
            try:
                data = member.decompress(compressed, size if size > 0 else _OUTPUT_SIZE)
            except engine.error as error:
                raise zlib.error(error) from None
            if not (compressed or data or member.eof):
                raise EOFError("the compressed data ends too soon")
            self._compressed = member.unused_data if member.eof else member.unconsumed_tail
        return data
