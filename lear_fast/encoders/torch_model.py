"""A sentence-transformers model, run by that library on PyTorch."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..support.checks import import_extra
from .sentence_model import SentenceModel

# PyTorch's thread count is global, so jobs take turns to change and restore it.
_job_lock = threading.RLock()


def _renew_lock() -> None:
    global _job_lock
    _job_lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)


class TorchModel(SentenceModel):
    def __init__(self, model: Any) -> None:
        self._model = model
        self._on_cpu = model.device.type == "cpu"
        if not self._on_cpu:
            self.batch_tokens *= 16

    @staticmethod
    def accepts(source: object) -> bool:
        """Return whether `source` is a loaded SentenceTransformer, without importing PyTorch."""
        library = sys.modules.get("sentence_transformers")
        return library is not None and isinstance(source, library.SentenceTransformer)

    @classmethod
    def load(cls, folder: Path) -> "TorchModel":
        library = import_extra("sentence_transformers", "encode")
        logging = import_extra("transformers.utils.logging", "encode")
        bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            model = library.SentenceTransformer(str(folder))
        finally:
            if bars:
                logging.enable_progress_bar()
        # Without its files, transformers builds a tokeniser to which every word is unknown.
        tokenizer = getattr(model, "tokenizer", None)
        special = getattr(tokenizer, "all_special_tokens", None)
        if tokenizer is not None and special and len(tokenizer) <= len(special) + 1:
            raise ValueError("its tokenizer has no vocabulary, so tokenizer.json may be missing")
        return cls(model)

    def encode(self, texts: list[str], prefix: str) -> Any:
        return self._model.encode(
            texts, prompt=prefix or None, batch_size=len(texts), show_progress_bar=False
        )

    def count_tokens(self, texts: list[str], prefix: str) -> list[int]:
        model = self._model
        prompt = prefix or model.prompts.get(model.default_prompt_name) or ""
        # The model's own call keeps the tokeniser's settings, which other threads may be using.
        tokenise = getattr(model, "preprocess", None) or model.tokenize
        mask = tokenise([prompt + text for text in texts]).get("attention_mask")
        if mask is None:  # a static model, which pads nothing
            return [1] * len(texts)
        return list(mask.sum(dim=1).tolist())

    @contextmanager
    def workers(self, threads: int) -> Iterator[int]:
        torch = import_extra("torch", "encode")
        with _job_lock:
            before = torch.get_num_threads()
            torch.set_num_threads(1)
            try:
                yield threads if self._on_cpu else 1
            finally:
                torch.set_num_threads(before)
