"""gzip, read with ISA-L. Its own reader drops the last good bytes of a cut download."""

import io
import sys
import zlib
from typing import Any

engine: Any
try:
    from isal import isal_zlib as engine
except ImportError:  # it is a dependency only on the processors that it has wheels for
    engine = zlib

_PACKED = 1 << 18  # bytes read at a time
_PIECE = 1 << 20  # and unpacked, unless the caller says
_GZIP = 16 + zlib.MAX_WBITS


class GzipReader(io.BufferedIOBase):
    """It has no buffer, which would cost a copy of all the text."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file, self._packed = file, b""
        self._member = engine.decompressobj(_GZIP)

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()

    def read(self, size: int | None = -1) -> bytes:
        pieces, left = [], sys.maxsize if size is None or size < 0 else size
        while piece := self.read1(min(left, _PIECE)):
            pieces.append(piece)
            left -= len(piece)
        return b"".join(pieces)

    def read1(self, size: int = -1) -> bytes:
        data = b""
        while size and not data:
            packed = self._packed or self._file.read(_PACKED)
            if self._member.eof:  # another may follow, or zeros as padding
                if not packed:
                    break
                if not (packed := packed.lstrip(b"\0")):
                    self._packed = b""
                    continue
                self._member = engine.decompressobj(_GZIP)
            member = self._member
            try:
                data = member.decompress(packed, size if size > 0 else _PIECE)
            except engine.error as error:
                raise zlib.error(error) from None
            if not (packed or data or member.eof):
                raise EOFError("the compressed data ends too soon")
            self._packed = member.unused_data if member.eof else member.unconsumed_tail
        return data
