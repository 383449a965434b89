from typing import Any, NamedTuple

from ..numerics.rows import Matrix
from ..support.words import Word


class Contents(NamedTuple):
    """What a vector file holds. Only our own archive keeps the last two."""

    words: list[Word]
    matrix: Matrix
    distance: str = "d2"
    report: dict[str, Any] | None = None
