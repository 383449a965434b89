"""Conversion from and to gensim's KeyedVectors and spaCy's vocabularies."""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ...numerics.rows import Matrix
from ...support.checks import import_extra
from ...support.words import Word
from ..files import FileError
from ..records import Contents


def from_gensim(source: Any) -> Contents | None:
    keyed = getattr(source, "wv", source)  # a whole model keeps its vectors there
    if not hasattr(keyed, "index_to_key"):
        return None
    # Rows that are only preallocated have no key. Doc2Vec's numbered tags are in no other index.
    words = [word for word in keyed.index_to_key if word is not None]
    return Contents(words, keyed.vectors[: len(words)])


def to_gensim(words: Sequence[Word], matrix: Matrix) -> Any:
    keyed = import_extra("gensim.models", "gensim").KeyedVectors(matrix.shape[1])
    keyed.index_to_key = list(words)
    keyed.key_to_index = {word: row for row, word in enumerate(words)}
    keyed.vectors = matrix.copy()
    return keyed


def is_spacy_model(path: Path) -> bool:
    return path.is_dir() or (not path.exists() and _installed_model(path) is not None)


def _installed_model(path: Path) -> Path | None:
    """Return the folder of the installed spaCy model with this name, if there is one."""
    spec = find_spec(str(path)) if str(path).isidentifier() else None
    folder = Path(spec.origin).parent if spec and spec.origin else None
    return folder if folder and (folder / "meta.json").exists() else None


def read_spacy(path: Path, limit: int | None) -> Contents:
    """Read only a model's vocabulary, so that none of its code runs."""
    folder = path if path.exists() else _installed_model(path) or path
    places = ("key2row", "vocab/key2row", "*/vocab/key2row")
    found = [file.parent for place in places for file in folder.glob(place)]
    if len(found) != 1:
        raise FileError(path, "this is not the folder of one spaCy model: name a file of vectors")
    vocab = import_extra("spacy.vocab", "spacy").Vocab().from_disk(found[0], exclude=["lookups"])
    return _spacy_contents(vocab, limit)


def from_spacy(source: Any) -> Contents | None:
    vocab = getattr(source, "vocab", source)  # a pipeline keeps its vocabulary there
    return (
        _spacy_contents(vocab, None)
        if hasattr(getattr(vocab, "vectors", None), "key2row")
        else None
    )


def _spacy_contents(vocab: Any, limit: int | None) -> Contents:
    table = vocab.vectors
    if not table.key2row:
        raise ValueError(
            "this spaCy model has no table of word vectors: use one such as en_core_web_lg"
        )
    # The keys are in order of frequency, and several may share a row.
    keys, rows = zip(*islice(table.key2row.items(), limit), strict=True)
    return Contents([vocab.strings[key] for key in keys], np.asarray(table.data)[list(rows)])


def to_spacy(words: Sequence[Word], matrix: Matrix, vocab: Any) -> Any:
    if vocab is None:
        vocab = import_extra("spacy.vocab", "spacy").Vocab()
    keys = [vocab.strings.add(str(word)) for word in words]
    table = import_extra("spacy.vectors", "spacy").Vectors
    vocab.vectors = table(
        strings=vocab.strings, data=matrix.copy(), keys=keys, attr=vocab.vectors.attr
    )
    for lexeme in vocab:  # each remembers its row in the old table
        lexeme.rank = vocab.vectors.key2row.get(
            lexeme.orth, import_extra("spacy.util", "spacy").OOV_RANK
        )
    return vocab
