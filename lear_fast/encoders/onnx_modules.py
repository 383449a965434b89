"""The sentence-transformers modules that follow the transformer, in NumPy.

No function here calls BLAS, whose rounding for one row depends on the other rows.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..numerics.rows import Matrix
from ..support.checks import import_extra

Layer = Callable[[Matrix], Matrix]

# In the order in which sentence-transformers concatenates them.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


def read_json(path: Path, *, optional: bool = False) -> Any:
    """Read a configuration file. An optional one that is absent gives an empty dict."""
    if optional and not path.exists():
        return {}
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path.name} is not valid JSON: {error}") from None


def unsupported(what: str) -> ValueError:
    return ValueError(f'{what} needs PyTorch, which `pip install ".[encode]"` installs')


class Pooling:
    """Reduces unpadded token vectors, of shape (texts, tokens, columns), to a row per text."""

    def __init__(self, config: dict[str, Any]) -> None:
        flagged = [mode for flag, mode in _POOLING_FLAGS.items() if config.get(flag)]
        modes = config.get("pooling_mode") or flagged or "mean"
        self.modes = [modes] if isinstance(modes, str) else modes
        self.include_prompt = config.get("include_prompt", True)
        for mode in self.modes:
            if mode not in _POOLING_FLAGS.values():
                raise unsupported(f"the pooling mode {mode!r}")

    def __call__(self, tokens: Matrix, prompt_length: int) -> Matrix:
        start = 0 if self.include_prompt else min(prompt_length, tokens.shape[1] - 1)
        return np.hstack([_pool(mode, tokens[:, start:], start) for mode in self.modes])


def _pool(mode: str, tokens: Matrix, start: int) -> Any:
    count = tokens.shape[1]
    if mode in ("cls", "lasttoken"):
        return tokens[:, 0 if mode == "cls" else -1]
    if mode == "max":
        return tokens.max(axis=1)
    if mode == "weightedmean":
        weights = np.arange(start + 1, start + count + 1, dtype=np.float32)
        return (tokens * weights[:, None]).sum(axis=1) / weights.sum()
    return tokens.sum(axis=1) / (count if mode == "mean" else count**0.5)


def load_layer(kind: str, folder: Path) -> Layer:
    """Load a module that maps one sentence vector to another, by the name of its class."""
    config = read_json(folder / "config.json", optional=kind != "Dense")
    names = {config.get("module_input_name"), config.get("module_output_name")}
    if not names <= {None, "sentence_embedding"} or kind not in ("Normalize", "Dense", "Dropout"):
        raise unsupported(f"its {kind} module")
    if kind == "Dense":
        return _dense(config, folder)
    return _normalise if kind == "Normalize" else _ACTIVATIONS["Identity"]


def _normalise(rows: Matrix) -> Any:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def _gelu(rows: Matrix) -> Any:
    from scipy.special import ndtr

    return rows * ndtr(rows)


_ACTIVATIONS: dict[str, Layer] = {
    "Identity": lambda rows: rows,
    "Tanh": np.tanh,
    "ReLU": lambda rows: np.maximum(rows, 0),
    "GELU": _gelu,
}


def _dense(config: dict[str, Any], folder: Path) -> Layer:
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in _ACTIVATIONS:
        raise unsupported(f"the activation {activation}")
    if not (folder / "model.safetensors").exists():
        raise unsupported("a Dense module without model.safetensors")
    weights = import_extra("safetensors.numpy", "onnx").load_file(folder / "model.safetensors")

    def linear(name: str, rows: Matrix) -> Any:
        product = np.einsum("ij,kj->ik", rows, weights[f"{name}.weight"])
        return product + weights.get(f"{name}.bias", 0)

    def apply(rows: Matrix) -> Any:
        result = _ACTIVATIONS[activation](linear("linear", rows))
        if config.get("use_residual"):
            return result + (linear("residual", rows) if "residual.weight" in weights else rows)
        return result

    return apply
