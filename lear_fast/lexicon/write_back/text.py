"""Edits to a text file that leave every other byte as it was."""

import re
from bisect import bisect_left
from functools import cached_property

from ...io.files import FileError, codec
from ...io.sources import Source
from ...support.messages import quoted


class TextEditor:
    """Collects edits to `text`, which has "\\n" line endings and no byte order mark."""

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self._path, data = source.path, source.data()
        self._codec = codec(source.encoding or encoding).removesuffix("-sig")
        if self._codec in ("utf-16", "utf-32"):  # these would write this machine's byte order
            self._codec += "-be" if data.startswith((b"\xfe\xff", b"\0")) else "-le"
        raw = data.decode(self._codec)
        self._mark, self._raw = "\ufeff" if raw[:1] == "\ufeff" else "", raw.removeprefix("\ufeff")
        self._newline = match[0] if (match := re.search(r"\r\n?|\n", raw)) else "\n"
        self.text = self._raw.replace("\r\n", "\n").replace("\r", "\n")
        self._edits: list[tuple[int, int, str]] = []

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def span(self, line: int) -> tuple[int, int]:
        """Return where a line starts and ends, without its line ending. Lines count from 1."""
        return self._starts[line - 1], self._starts[line] - 1

    def line(self, line: int) -> str:
        return self.text[slice(*self.span(line))]

    def end_of_line(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def replace(self, start: int, end: int, text: str) -> None:
        self._edits.append((start, end, text))

    def insert(self, offset: int, text: str) -> None:
        """Insert text. Several insertions at one offset keep the order of the calls."""
        self.replace(offset, offset, text)

    def insert_line(self, offset: int, text: str) -> None:
        """Insert text as new lines below the line that holds `offset`."""
        self.insert(self.end_of_line(offset), "\n" + text)

    def result(self, errors: str = "strict") -> bytes:
        """Return the edited file in its own encoding. `errors` is as for `str.encode`."""
        pairs = [m.start() - at for at, m in enumerate(re.finditer("\r\n", self._raw))]
        parts, done = [self._mark], 0
        # At the end of a line, text for that line goes before the new lines under it.
        for start, end, text in sorted(self._edits, key=lambda e: (e[0], e[2].startswith("\n"))):
            parts += [self._raw[done : start + bisect_left(pairs, start)]]
            parts += [text.replace("\n", self._newline)]
            done = max(done, end + bisect_left(pairs, end))
        try:
            return "".join([*parts, self._raw[done:]]).encode(self._codec, errors)
        except UnicodeEncodeError as error:
            text = quoted(error.object[error.start : error.end])
            problem = f"its encoding, {self._codec}, cannot hold {text}: save the file as UTF-8"
            raise FileError(self._path, problem) from None
