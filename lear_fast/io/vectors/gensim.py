"""gensim's KeyedVectors, both ways."""

from collections.abc import Sequence
from typing import Any

from ...numerics.rows import Matrix
from ...support.checks import import_extra
from ...support.words import Word
from ..records import Contents


def adopt(source: Any) -> Contents | None:
    keyed = getattr(source, "wv", source)  # a whole model keeps its vectors there
    if not hasattr(keyed, "index_to_key"):
        return None
    # Rows that are only preallocated have no key. Doc2Vec's numbered tags are in no other index.
    words = [word for word in keyed.index_to_key if word is not None]
    return Contents(words, keyed.vectors[: len(words)])


def export(words: Sequence[Word], matrix: Matrix) -> Any:
    keyed = import_extra("gensim.models", "gensim").KeyedVectors(matrix.shape[1])
    keyed.index_to_key = list(words)
    keyed.key_to_index = {word: row for row, word in enumerate(words)}
    keyed.vectors = matrix.copy()
    return keyed
