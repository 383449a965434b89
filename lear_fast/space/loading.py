"""From whatever the user has to `Vectors`."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ..io import vectors as formats
from ..io.streams import PathLike
from ..numerics.rows import as_matrix
from ..support.checks import check_int
from ..support.wording import printable
from ..support.words import Word
from .vectors import Vectors, from_contents


def load(
    path: PathLike,
    *,
    limit: int | None = None,
    format: str | None = None,
    encoding: str | None = None,
    member: str | None = None,
    words: PathLike | Iterable[Word] | None = None,
) -> Vectors:
    """Read a file of vectors, or a spaCy model.

    `limit` reads only the first rows. `format` is otherwise recognised from the content.
    `member` chooses a file within a zip. `words` names the rows of a .npy file.
    """
    if limit is not None:
        limit = check_int("limit", limit, 1)
    contents = formats.read(path, limit, format, encoding, member, words)
    try:
        return from_contents(contents)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{printable(path)}: {error}") from None


def as_vectors(source: Any) -> Vectors:
    if isinstance(source, Vectors):
        return source
    if isinstance(source, str | os.PathLike):
        return load(source)
    if isinstance(source, Mapping):
        return Vectors(source, list(source.values()))
    if contents := formats.gensim.adopt(source) or formats.spacy.adopt(source):
        return from_contents(contents)
    matrix = as_matrix(source)
    return Vectors(source.index if is_frame(source) else range(len(matrix)), matrix)


def is_frame(source: Any) -> bool:
    return hasattr(source, "index") and hasattr(source, "columns")


def has_words(source: Any) -> bool:
    """Whether these are vectors in some other form than a bare table of numbers."""
    mapping = isinstance(source, Mapping) and not hasattr(source, "shape")  # SciPy's DOK is one
    named = mapping or isinstance(source, Vectors | str | os.PathLike)
    return named or type(source).__module__.startswith(("gensim.", "spacy."))
