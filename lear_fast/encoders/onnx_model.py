"""A sentence-transformers model, run on ONNX Runtime with its own pooling, prompt and length."""

from pathlib import Path
from typing import Any

import numpy as np

from ..numerics.rows import Matrix
from ..support.checks import import_extra
from .onnx_modules import Pooling, load_layer, read_json, unsupported
from .sentence_model import SentenceModel

_NO_LIMIT = 1 << 20  # tokens; tokenizer_config.json writes "no limit" as 1e30
_TOKEN_OUTPUTS = ("last_hidden_state", "token_embeddings")


class OnnxModel(SentenceModel):
    """`folder` holds the configuration and the tokeniser, and `graph` is the ONNX file."""

    batch_tokens = 384

    def __init__(self, folder: Path, graph: Path) -> None:
        modules = _modules(folder)
        if modules and [kind for kind, _ in modules[:2]] != ["Transformer", "Pooling"]:
            raise unsupported("a model that does not start with a Transformer and a Pooling")
        root = modules[0][1] if modules else folder
        # Like sentence-transformers, pool a plain transformers model by the mean.
        self._pool = Pooling(read_json(modules[1][1] / "config.json") if modules else {})
        self._layers = [load_layer(kind, path) for kind, path in modules[2:]]

        settings = read_json(folder / "config_sentence_transformers.json", optional=True)
        prompts = settings.get("prompts") or {}
        self._default_prompt: str = prompts.get(settings.get("default_prompt_name")) or ""
        self._columns = settings.get("truncate_dim")

        transformer = read_json(root / "sentence_bert_config.json", optional=True)
        self._lower_case = transformer.get("do_lower_case", False)
        self._tokenizer = _tokenizer(root, transformer.get("max_seq_length"))
        self._session = _session(graph)
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = next((name for name in outputs if name in _TOKEN_OUTPUTS), None)
        if self._output is None or not set(self._inputs) <= set(_feeds([[0]])):
            raise ValueError(
                f"{graph.name} maps {self._inputs} to {outputs}, and not token ids to "
                f"{' or '.join(_TOKEN_OUTPUTS)}"
            )

    def encode(self, texts: list[str], prefix: str) -> Matrix:
        prompt = prefix or self._default_prompt
        feeds = _feeds([self._tokenise(prompt + text).ids for text in texts])
        (tokens,) = self._session.run([self._output], {name: feeds[name] for name in self._inputs})
        rows = self._pool(tokens.astype(np.float32, copy=False), self._prompt_length(prompt))
        for layer in self._layers:
            rows = layer(rows)
        return rows[:, : self._columns]

    def count_tokens(self, texts: list[str], prefix: str) -> list[int]:
        prompt = prefix or self._default_prompt
        return [len(self._tokenise(prompt + text)) for text in texts]

    def _tokenise(self, text: str) -> Any:
        # encode_batch would leave a thread pool running, which is unsafe across a fork.
        return self._tokenizer.encode(text.lower() if self._lower_case else text)

    def _prompt_length(self, prompt: str) -> int:
        """Count the prompt's tokens, without the special token that would end it."""
        special = self._tokenise(prompt).special_tokens_mask if prompt else []
        return len(special) - sum(special[-1:])


def _modules(folder: Path) -> list[tuple[str, Path]]:
    """Return the class name and the folder of each module in modules.json."""
    found = []
    for module in read_json(folder / "modules.json", optional=True):
        if not module["type"].startswith("sentence_transformers."):
            raise ValueError(f"its module {module['type']} needs trust_remote_code")
        found.append((module["type"].rpartition(".")[2], folder / module["path"]))
    return found


def _tokenizer(folder: Path, max_length: int | None) -> Any:
    library = import_extra("tokenizers", "onnx")
    tokenizer = library.Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
    config = read_json(folder / "tokenizer_config.json", optional=True)
    if max_length is None:
        positions = read_json(folder / "config.json").get("max_position_embeddings")
        limits = (config.get("model_max_length"), positions, _NO_LIMIT)
        max_length = int(min(limit for limit in limits if limit and limit > 0))
    # tokenizer.json has its own padding and truncation, which sentence-transformers ignores.
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_length, direction=config.get("truncation_side", "right"))
    return tokenizer


def _session(graph: Path) -> Any:
    runtime = import_extra("onnxruntime", "onnx")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, and need not be printed too
    return runtime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


def _feeds(token_ids: list[list[int]]) -> dict[str, Any]:
    ids = np.array(token_ids, np.int64)
    return {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
        "position_ids": np.tile(np.arange(ids.shape[1]), (len(ids), 1)),
    }
