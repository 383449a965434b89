"""From whatever the user has to `Vectors`."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ..io import vectors as formats
from ..io.files import PathLike
from ..support.checks import check_int
from ..support.messages import printable
from ..support.threads import thread_count
from ..support.words import Word
from .vectors import Vectors, from_contents


def load(
    path: PathLike | Any,
    *,
    limit: int | None = None,
    format: str | None = None,
    encoding: str | None = None,
    member: str | None = None,
    words: PathLike | Iterable[Word] | None = None,
    word_column: str | int | None = None,
    vector_column: str | int | None = None,
    threads: int | None = None,
) -> Vectors:
    """Read a file of vectors or a spaCy model, or take a table, an array or a tensor.

    `limit` reads only the first rows. `format` is otherwise recognised from the content.
    `member` chooses a file within a zip, or a matrix within a safetensors file.
    `words`, a list or a file, names rows that are only numbers. `word_column` and
    `vector_column` choose among a table's columns, by name or by number from 0.
    """
    if limit is not None:
        limit = check_int("limit", limit, 1)
    ask = formats.Request(
        limit, format, encoding, member, words, word_column, vector_column, thread_count(threads)
    )
    if hasattr(path, "shape"):
        return from_contents(formats.frames.adopt(path, ask))
    contents = formats.read(path, ask)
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
    contents = formats.gensim.adopt(source) or formats.spacy.adopt(source)
    return from_contents(contents or formats.frames.adopt(source, formats.Request()))


def is_frame(source: Any) -> bool:
    return hasattr(source, "index") and hasattr(source, "columns")


def dimension_names(source: Any) -> list[str] | None:
    """Return the names of a data frame's columns that `as_vectors` reads as dimensions, or None."""
    return formats.frames.dimension_names(source)


def has_words(source: Any) -> bool:
    """Whether these are vectors in some other form than a bare table of numbers."""
    mapping = isinstance(source, Mapping) and not hasattr(source, "shape")  # SciPy's DOK is one
    named = mapping or isinstance(source, Vectors | str | os.PathLike)
    named = named or formats.frames.is_mixed(source)
    return named or type(source).__module__.startswith(("gensim.", "spacy."))
