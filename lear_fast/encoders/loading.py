"""Loading a sentence model by its name or folder, on the runtime that suits it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from ..support.messages import printable
from .hub import Repository, list_folder
from .onnx_model import OnnxModel
from .sentence_model import SentenceModel
from .torch_model import TorchModel

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
_DEFAULT_COMMIT = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
# The same weights as an ONNX file. The tests compare it with the original.
_DEFAULT_EXPORT = ("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")

# Where sentence-transformers looks. Other names are quantised models, which give other vectors.
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_CONFIGURATION = (".json", ".txt", ".model", ".spm", ".codes", ".vocab", ".tiktoken", ".jinja")
_OTHER_RUNTIMES = ("onnx", "openvino", "coreml")


def load_model(name: str) -> SentenceModel:
    """Return the model in the folder or hub repository `name`, loading it once per process."""
    if not (_has_onnx() or _has_torch()):
        raise ImportError(
            f"the encoder {name!r} needs a runtime: in lear_fast's folder, run "
            '`pip install ".[onnx]"`, or `pip install ".[encode]"` for PyTorch'
        )
    with _explained(name):
        files = list_folder(Path(name)) if os.path.isdir(name) else []
        return _load(name, tuple(Path(name, file).stat().st_mtime_ns for file in files))


def model_folder(name: str) -> Path:
    """Return a folder from which sentence-transformers can load the model `name`."""
    if os.path.isdir(name):
        return Path(name)
    with _explained(name):
        repository = _repository(name)
        return repository.fetch(_configuration(repository.files) + _weights(repository.files))


def onnx_file(name: str) -> Path | None:
    """Return the ONNX file of the model `name`, if it has one."""
    if os.path.isdir(name):
        return next((Path(name, file) for file in _GRAPHS if Path(name, file).exists()), None)
    repository = _repository(name)
    if repository.name == DEFAULT:
        repository = Repository(*_DEFAULT_EXPORT)
    for graph in _GRAPHS:
        if graph in repository.files:  # a large model keeps its weights in model.onnx_data
            return repository.fetch(f for f in repository.files if f.startswith(graph)) / graph
    return None


@lru_cache(maxsize=8)
def _load(name: str, modified: tuple[int, ...]) -> SentenceModel:
    """Load a model. `modified` is only part of the key, so that a changed folder is read again."""
    repository = None if os.path.isdir(name) else _repository(name)
    files = repository.files if repository else list_folder(Path(name))
    torch_can_run = _has_torch() and bool(_weights(files, transformer_only=True))
    is_default = repository is not None and repository.name == DEFAULT
    if _has_onnx() and (is_default or not torch_can_run):
        try:
            graph = onnx_file(name)
        except Exception:
            if not torch_can_run:
                raise
            graph = None  # offline, with only PyTorch's weights in the cache
        if graph is not None:
            # A Dense module's weights are not in the graph.
            wanted = _configuration(files) + [f for f in _weights(files) if "Dense" in f]
            return OnnxModel(repository.fetch(wanted) if repository else Path(name), graph)
    if not _has_torch():
        raise ValueError(
            f'it has no {_GRAPHS[0]}, so it needs PyTorch, which `pip install ".[encode]"` installs'
        )
    if not torch_can_run and set(files) & set(_GRAPHS):
        raise ValueError('it has only ONNX weights, which need `pip install ".[onnx]"`')
    if repository:
        return TorchModel.load(repository.fetch(_configuration(files) + _weights(files)))
    return TorchModel.load(Path(name))


def _repository(name: str) -> Repository:
    if "/" in name:
        return Repository(name, _DEFAULT_COMMIT if name == DEFAULT else None)
    try:  # sentence-transformers accepts its own models' names without the owner
        return _repository(f"sentence-transformers/{name}")
    except Exception:
        return Repository(name)


def _configuration(files: list[str]) -> list[str]:
    return [f for f in files if f.endswith(_CONFIGURATION) and not f.startswith(_OTHER_RUNTIMES)]


def _weights(files: list[str], *, transformer_only: bool = False) -> list[str]:
    """Select PyTorch's weights: in each folder the safetensors files, or else the pickled ones."""
    paths = [PurePosixPath(f) for f in files if not (transformer_only and "Dense" in f)]
    safe = {path.parent for path in paths if path.suffix == ".safetensors"}
    return [
        str(path)
        for path in paths
        if path.suffix == (".safetensors" if path.parent in safe else ".bin")
        and not str(path).startswith(_OTHER_RUNTIMES)
    ]


def _has_onnx() -> bool:
    return bool(find_spec("onnxruntime") and find_spec("tokenizers"))


def _has_torch() -> bool:
    return bool(find_spec("sentence_transformers"))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn a failure to load into one line. The libraries raise many types for a damaged file."""
    try:
        yield
    except (ImportError, MemoryError, Warning):
        raise
    except Exception as error:
        cause = printable(str(error).strip().partition("\n")[0])
        if "trust_remote_code" in str(error):
            cause = "it runs its own code"
            remedy = (
                "if you trust it, load it in Python with SentenceTransformer(name, "
                "trust_remote_code=True) and pass that as the encoder"
            )
        elif os.path.isdir(name):
            remedy = "give a folder with a complete sentence-transformers model"
        else:
            remedy = (
                "give the name or folder of a sentence-transformers model. Its first use by name "
                "needs the network"
            )
        raise OSError(f"cannot load the encoder {name!r} ({cause}): {remedy}") from error
