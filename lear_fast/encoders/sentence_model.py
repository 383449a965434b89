"""The base class of sentence models, and their batching.

A threaded matrix product is split by the number of threads, which changes its rounding. So each
batch runs on one thread, and several batches run at once. All texts in a batch have the same
number of tokens, so none is padded.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..support.threads import batch_slices

_WINDOW = 1024  # texts that are tokenised in one call
_MAX_CHARACTERS = 100_000  # beyond any model's length limit


class SentenceModel(ABC):
    """A sentence-transformers model on some runtime. A `prefix` replaces its default prompt."""

    batch_tokens = 768  # a fraction of a second on one CPU

    @abstractmethod
    def encode(self, texts: list[str], prefix: str) -> Any:
        """Return a row for each text of one batch from `batches`."""

    @abstractmethod
    def count_tokens(self, texts: list[str], prefix: str) -> list[int]:
        """Return the number of tokens that the model reads for each text."""

    def workers(self, threads: int) -> AbstractContextManager[int]:
        """Prepare the runtime for one job, and give the number of batches that may run at once."""
        return nullcontext(threads)

    def batches(self, texts: list[str], prefix: str) -> list[list[int]]:
        """Group the positions of `texts` into batches of equal token count, longest first."""
        groups = defaultdict(list)
        for window in batch_slices(len(texts), _WINDOW):
            for row, count in enumerate(self.count_tokens(texts[window], prefix), window.start):
                groups[count].append(row)
        return [
            rows[batch]
            for count, rows in sorted(groups.items(), reverse=True)
            for batch in batch_slices(len(rows), self.batch_tokens // max(count, 1))
        ]


def tokenisable(texts: Sequence[str]) -> list[str]:
    """Shorten very long texts, and replace the lone surrogates that tokenisers refuse."""
    return [text[:_MAX_CHARACTERS].encode(errors="replace").decode() for text in texts]
