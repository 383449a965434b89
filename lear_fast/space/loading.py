"""Builds `Vectors` from files and from other libraries' objects."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ..io import vectors as formats
from ..io.files import PathLike
from ..io.records import ReadOptions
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
    """Load vectors from a file, a spaCy model, a data frame, an array or a tensor.

    Parameters
    ----------
    path : str, path-like, data frame, array or tensor
        A file in one of the formats below, or the folder or installed name of a spaCy model.
        Files other than .npz and Parquet may be compressed as .gz, .bz2, .xz or .zip. A data
        frame may come from pandas, polars or pyarrow. Pickles are never opened.
    limit : int, optional
        Read only the first `limit` rows. This also reads the intact part of a truncated file.
    format : str, optional
        One of "word2vec" (also fastText's .vec), "glove", "word2vec-binary", "npz", "npy",
        "csv", "tsv", "parquet", "jsonl", "safetensors" and "spacy". By default it is detected
        from the content.
    encoding : str, optional
        The encoding of the file and of a `words` file. The default is UTF-8.
    member : str, optional
        The file to read within a zip, or the matrix within a safetensors file. It is needed
        only if there are several.
    words : list, str or path-like, optional
        One word for each row, if the source holds only numbers. A file has one word per line,
        or is a table with a header. By default the rows of an array, a .npy file or a
        safetensors file are numbered from 0.
    word_column : str or int, optional
        The name, or number from 0, of the column of words in a table or in the `words` file.
        By default it is the only column of text, or else a column of integers.
    vector_column : str or int, optional
        The name, or number from 0, of the column that holds each vector as a list. By default
        it is the only such column. Without one, the columns of numbers are the dimensions.
    threads : int, optional
        The most threads to parse text with. By default, the usable CPUs, up to 8.

    Returns
    -------
    Vectors
        The words in their original order, with a float32 matrix. A repeated word keeps its
        first row, with a warning.

    Raises
    ------
    ValueError
        If the source is malformed or ambiguous, or holds a value that is not finite. The
        message names the file, the line and the remedy.
    OSError
        If the file cannot be opened.
    ImportError
        If the format needs an extra that is not installed.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import lear_fast as lf
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "trees.csv")
    ...     _ = path.write_text("name,x,y\\noak,0.5,1\\nyew,2,0.25\\n")
    ...     vectors = lf.load(path)
    >>> vectors.words
    ['oak', 'yew']
    >>> vectors["yew"].tolist()
    [2.0, 0.25]

    Name the rows of an array:

    >>> import numpy as np
    >>> lf.load(np.eye(2), words=["tea", "coffee"]).words
    ['tea', 'coffee']
    """
    if limit is not None:
        limit = check_int("limit", limit, 1)
    options = ReadOptions(
        limit, format, encoding, member, words, word_column, vector_column, thread_count(threads)
    )
    if hasattr(path, "shape"):
        return from_contents(formats.table.from_memory(path, options))
    contents = formats.read(path, options)
    try:
        return from_contents(contents)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{printable(path)}: {error}") from None


def as_vectors(source: Any) -> Vectors:
    """Convert any accepted form of vectors, sharing its memory where possible."""
    if isinstance(source, Vectors):
        return source
    if isinstance(source, str | os.PathLike):
        return load(source)
    if isinstance(source, Mapping):
        return Vectors(source, list(source.values()))
    contents = formats.adapters.from_gensim(source) or formats.adapters.from_spacy(source)
    return from_contents(contents or formats.table.from_memory(source, ReadOptions()))


def dimension_names(source: Any) -> list[str] | None:
    """Return the names of a data frame's columns that `as_vectors` reads as dimensions, or None."""
    return formats.table.dimension_names(source)


def has_words(source: Any) -> bool:
    """Return whether `source` comes with words, unlike a plain matrix of numbers."""
    mapping = isinstance(source, Mapping) and not hasattr(source, "shape")  # SciPy's DOK is one
    named = mapping or isinstance(source, Vectors | str | os.PathLike)
    named = named or formats.table.is_mixed(source)
    return named or type(source).__module__.startswith(("gensim.", "spacy."))
