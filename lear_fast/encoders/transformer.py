"""A sentence-transformers model, run so that its vectors do not depend on the threads.

PyTorch splits a product by its number of threads, which changes the rounding. So each batch runs
on one thread, and several batches run at once. A batch holds texts of one number of tokens, so
that none is padded.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..support.checks import import_extra
from ..support.messages import printable
from ..support.threads import batch_slices

_TOKENS = 768  # to a batch on a CPU: a fraction of a second
_WINDOW = 1024  # texts that are tokenised in one call
_MAX_CHARACTERS = 100_000  # past any model's reach; tokenising more is time lost


class Transformer:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._on_cpu = model.device.type == "cpu"

    @staticmethod
    def accepts(source: object) -> bool:
        library = sys.modules.get("sentence_transformers")
        return library is not None and isinstance(source, library.SentenceTransformer)

    @classmethod
    def load(cls, name: str) -> "Transformer":
        library = import_extra("sentence_transformers", "encode")
        logging = import_extra("transformers.utils.logging", "encode")
        bars = logging.is_progress_bar_enabled()
        try:
            logging.disable_progress_bar()
            try:  # a model that is already here needs no network
                return cls(library.SentenceTransformer(name, local_files_only=True))
            except (OSError, ValueError):
                if bars:
                    logging.enable_progress_bar()
                return cls(library.SentenceTransformer(name))
        except (OSError, ValueError) as error:
            cause = printable(str(error).strip().partition("\n")[0])
            raise OSError(
                f"cannot load the encoder {name!r} ({cause}): give the name or folder of a "
                "sentence-transformers model. Its first use by name needs the network"
            ) from error
        finally:
            if bars:
                logging.enable_progress_bar()

    def __call__(self, texts: list[str]) -> Any:
        return self._model.encode(_readable(texts), batch_size=len(texts), show_progress_bar=False)

    @contextmanager
    def workers(self, threads: int) -> Iterator[int]:
        """How many batches may run at once."""
        torch = import_extra("torch", "encode")
        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield threads if self._on_cpu else 1
        finally:
            torch.set_num_threads(before)

    def batches(self, texts: Sequence[str]) -> list[list[int]]:
        groups = defaultdict(list)
        for window in batch_slices(len(texts), _WINDOW):
            for row, count in enumerate(self._count_tokens(texts[window]), window.start):
                groups[count].append(row)
        tokens = _TOKENS if self._on_cpu else 16 * _TOKENS
        return [
            rows[span]
            for count, rows in sorted(groups.items(), reverse=True)
            for span in batch_slices(len(rows), tokens // max(count, 1))
        ]

    def _count_tokens(self, texts: Sequence[str]) -> list[int]:
        tokenizer = getattr(self._model, "tokenizer", None)
        if not callable(tokenizer):  # a static model, which pads nothing
            return [1] * len(texts)
        limit = self._model.max_seq_length
        tokens = tokenizer(_readable(texts), truncation=True, max_length=limit)["input_ids"]
        return list(map(len, tokens))


def _readable(texts: Sequence[str]) -> list[str]:
    """Tokenisers refuse lone surrogates."""
    return [text[:_MAX_CHARACTERS].encode(errors="replace").decode() for text in texts]
