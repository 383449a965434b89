"""What the readers of vectors take and return."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..numerics.rows import Matrix
from ..support.words import Word
from .files import PathLike


class Contents(NamedTuple):
    """What a vector file holds. Only our own archive keeps the last two."""

    words: list[Word]
    matrix: Matrix
    distance: str = "d2"
    report: dict[str, Any] | None = None


class ReadOptions(NamedTuple):
    """The options of `load`."""

    limit: int | None = None
    format: str | None = None
    encoding: str | None = None
    member: str | None = None
    words: PathLike | Iterable[Word] | None = None
    word_column: str | int | None = None
    vector_column: str | int | None = None
    threads: int = 1
