"""gzip, read with ISA-L. Its own reader drops the last good bytes of a cut download."""

import io
import zlib
from pathlib import Path
from typing import Any

engine: Any
try:
    from isal import isal_zlib as engine
except ImportError:  # it is a dependency only on the processors that it has wheels for
    engine = zlib

_PACKED = 1 << 17  # bytes read at a time
_GZIP = 16 + zlib.MAX_WBITS


class _Inflater(io.RawIOBase):
    def __init__(self, file: io.BufferedReader) -> None:
        self._file, self._packed = file, b""
        self._member = engine.decompressobj(_GZIP)

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data and len(buffer):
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
                data = member.decompress(packed, len(buffer))
            except engine.error as error:
                raise zlib.error(error) from None
            if not (packed or data or member.eof):
                raise EOFError("the compressed data ends too soon")
            self._packed = member.unused_data if member.eof else member.unconsumed_tail
        buffer[: len(data)] = data
        return len(data)


def open_gzip(path: Path) -> io.BufferedReader:
    return io.BufferedReader(_Inflater(path.open("rb")), _PACKED)
