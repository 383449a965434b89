"""The options of `load`, as they are passed to the readers."""

from collections.abc import Iterable
from typing import NamedTuple

from ...support.words import Word
from ..files import PathLike


class ReadOptions(NamedTuple):
    limit: int | None = None
    format: str | None = None
    encoding: str | None = None
    member: str | None = None
    words: PathLike | Iterable[Word] | None = None
    word_column: str | int | None = None
    vector_column: str | int | None = None
    threads: int = 1
