"""Writing a model as a sentence-transformers folder: the encoder's files, and five more modules."""

import json
import secrets
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..encoders.encoder import Encoder
from ..encoders.hub import list_folder
from ..encoders.loading import model_folder, onnx_file
from ..encoders.onnx_modules import read_json
from ..encoders.torch_model import TorchModel
from ..io.files import PathLike, as_path
from ..numerics.rows import Matrix
from ..support.checks import import_extra
from ..support.messages import printable
from . import calibration
from .model import Model
from .network import Network

_MANIFEST = "concepts.json"
_SETTINGS = "config_sentence_transformers.json"
_CARD = Path(__file__).with_name("model_card.txt")


def write_folder(model: Model, encoder: Encoder, folder: PathLike) -> None:
    """Build the export beside `folder`, and move it into place when it is complete."""
    target = as_path(folder).resolve()
    is_loaded = TorchModel.accepts(encoder.source)
    if not is_loaded and (encoder.name is None or Path(encoder.name).is_file()):
        raise ValueError(
            f"only a sentence-transformers model can be exported, and the encoder is {encoder}: "
            "fit with such a model, or use save"
        )
    _check_replaceable(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    staging = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if encoder.name:
            _copy_encoder(encoder.name, staging)
        else:
            loaded: Any = encoder.source
            loaded.save(str(staging), create_model_card=False)
        _set_prompt(staging, encoder.prefix)
        _append_modules(staging, model.network)
        _write_concepts(staging, model, str(encoder))
        if target.exists():
            _empty(target)
            for entry in staging.iterdir():
                entry.rename(target / entry.name)
        else:
            staging.rename(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def dense_layers(network: Network) -> list[tuple[Matrix, Matrix, str] | None]:
    """Return the network as (weight, bias, activation) layers, with None for a normalisation.

    The skip connection passes through the hidden layer, since relu(x) - relu(-x) = x.
    """
    identity = np.eye(network.keys.shape[1], dtype=np.float32)
    hidden = np.vstack([network.keys, identity, -identity])
    output = np.vstack([network.values, identity, -identity]).T
    linear, relu = "torch.nn.modules.linear.Identity", "torch.nn.modules.activation.ReLU"
    return [
        None,
        (network.projection.T, -network.mean @ network.projection, linear),
        None,
        (hidden, np.pad(network.biases, (0, 2 * len(identity))), relu),
        (output, np.zeros(len(output), np.float32), linear),
    ]


def _check_replaceable(target: Path) -> None:
    if not target.exists():
        return
    if not target.is_dir():
        raise FileExistsError(f"{printable(target)} is a file: name a folder to export to")
    try:
        ours = set(read_json(target / _MANIFEST)["files"])
    except (OSError, ValueError, LookupError, TypeError):
        ours = set()
    if others := sorted(set(_files(target)) - ours):
        raise FileExistsError(
            f"{printable(target)} holds files that are not from an earlier export, such as "
            f"{printable(others[0])}: name a new or empty folder"
        )


def _files(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _empty(folder: Path) -> None:
    for entry in folder.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()


def _copy_encoder(name: str, folder: Path) -> None:
    source = model_folder(name)
    files = {file: source / file for file in list_folder(source)}
    if not any(file.endswith((".safetensors", ".bin")) for file in files):
        raise ValueError(
            f"the encoder {name!r} has no PyTorch weights, which sentence-transformers needs: fit "
            "with the original model"
        )
    # With the ONNX graph, the export also runs without PyTorch.
    if not Path(name).is_dir() and find_spec("onnxruntime") and (graph := onnx_file(name)):
        files |= {f"onnx/{path.name}": path for path in graph.parent.glob(f"{graph.name}*")}
    for file, path in files.items():
        copy = folder / ("README_encoder.md" if file == "README.md" else file)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _set_prompt(folder: Path, prefix: str) -> None:
    settings = read_json(folder / _SETTINGS, optional=True)
    if settings.get("truncate_dim"):
        raise ValueError(
            "an encoder with truncate_dim cannot be exported, since that would cut the new "
            "vectors too: fit with the whole encoder"
        )
    # Every way of encoding must use the prompt that the network was trained with.
    prompt = prefix or (settings.get("prompts") or {}).get(settings.get("default_prompt_name"))
    settings["prompts"] = dict.fromkeys(("query", "document"), prompt) if prompt else {}
    settings["default_prompt_name"] = "query" if prompt else None
    settings["similarity_fn_name"] = "cosine"
    _write_json(folder / _SETTINGS, settings)


def _append_modules(folder: Path, network: Network) -> None:
    save_file = import_extra("safetensors.numpy", "onnx").save
    modules = read_json(folder / "modules.json", optional=True) or []

    def append(kind: str) -> Path:
        index = len(modules)
        path = "" if kind == "Transformer" else f"{index}_{kind}"
        kind = f"sentence_transformers.models.{kind}"
        modules.append({"idx": index, "name": str(index), "path": path, "type": kind})
        (folder / path).mkdir(exist_ok=True)
        return folder / path

    if not modules:  # a plain transformers model, which is pooled by the mean
        append("Transformer")
        pooling = {"word_embedding_dimension": len(network.mean), "pooling_mode_mean_tokens": True}
        _write_json(append("Pooling") / "config.json", pooling)
    for layer in dense_layers(network):
        if layer is None:
            append("Normalize")
            continue
        weight, bias, activation = layer
        path = append("Dense")
        sizes = {"in_features": weight.shape[1], "out_features": len(weight)}
        _write_json(path / "config.json", sizes | {"bias": True, "activation_function": activation})
        tensors = {"linear.weight": np.ascontiguousarray(weight), "linear.bias": bias}
        (path / "model.safetensors").write_bytes(save_file(tensors, {"format": "pt"}))
    _write_json(folder / "modules.json", modules)


def _write_concepts(folder: Path, model: Model, encoder: str) -> None:
    np.save(folder / "concepts.npy", model.vectors.matrix)
    name = Path(encoder).name if Path(encoder).is_absolute() else encoder
    card = _CARD.read_text("utf-8").replace("{encoder}", printable(name))
    (folder / "README.md").write_text(card.replace("{report}", str(model.report)), "utf-8")
    ids = model.catalogue.ids
    concepts = {
        "format_version": 1,
        "ids": ids,
        "labels": model.catalogue.names[: len(ids)],
        "calibration": {"scores": calibration.KNOTS.tolist(), "logits": model.curves[0].tolist()},
        "files": sorted({*_files(folder), _MANIFEST}),
    }
    _write_json(folder / _MANIFEST, concepts)


def _write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", "utf-8")
