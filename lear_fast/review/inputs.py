"""Turn a file, a data frame or a list of texts into entries that have no suggestions yet."""

import os
from typing import Any, NamedTuple

from ..io.terms import read_terms
from ..placement.inputs import as_texts
from .entries import Entry


class Inputs(NamedTuple):
    entries: list[Entry]
    columns: list[str]  # the names of each entry's cells
    layout: str  # how the file was read, in words


def as_inputs(terms: Any, *, defined: bool, **options: Any) -> Inputs:
    """Read the terms, with the options of `read_terms`. Inputs are returned as they are."""
    if isinstance(terms, Inputs):
        return terms
    if not (isinstance(terms, str | os.PathLike) or hasattr(terms, "columns")):
        if given := [name for name, value in options.items() if value is not None]:
            raise ValueError(f"{given[0]}= is for a file or a data frame: leave it out for a list")
        texts = as_texts("terms", terms)
        return Inputs([Entry(text, row=row) for row, text in enumerate(texts, 1)], [], "a list")
    read = read_terms(terms, defined=defined, **options)
    entries = [
        Entry(
            text,
            row=read.rows[index],
            id=read.ids[index],
            definition=read.definitions[index],
            synonyms=read.synonyms[index],
            cells=tuple(cells[index] for _, cells in read.columns),
        )
        for index, text in enumerate(read.texts)
    ]
    return Inputs(entries, [name for name, _ in read.columns], read.layout)
