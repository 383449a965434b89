"""The package's .npz format: a state as JSON and arrays, with a format version and no pickle.

The manual describes the layout. Whatever an earlier release wrote must stay readable.
"""

import json
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from operator import getitem
from typing import Any

import numpy as np

from ..numerics.rows import Array
from ..support.messages import printable
from ..support.states import NewerVersionError, State, Stored, check_version
from . import npy
from .files import (
    CHUNK,
    DAMAGE,
    FileError,
    PathLike,
    as_path,
    is_from_system,
    plain_suffix,
    writing,
)
from .records import Contents

VERSION = 2
_MAX_HEADER = 1 << 30
_OWN_KEYS = ("format_version", "kind", "arrays")
_KINDS = {
    "vectors": "vectors and no model: open it with load()",
    "specialiser": "a Specialiser: open it with Specialiser.load()",
    "whitener": "a Whitener: open it with Whitener.load()",
    "placer": "a Placer: open it with Placer.load()",
    "hierarchy": "a HierarchyEncoder: open it with HierarchyEncoder.load()",
    "presets": "the weights that every Placer starts from, and no model: fit a Placer",
}
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError)


def check_name(path: PathLike) -> None:
    if plain_suffix(path) != as_path(path).suffix.lower():
        raise FileError(path, "an .npz cannot be read from inside another archive: end it in .npz")


def is_ours(path: PathLike) -> bool:
    """Return whether this package wrote the file. A damaged file or a pipe is judged by suffix."""
    if (path := as_path(path)).is_file():
        with suppress(*DAMAGE), zipfile.ZipFile(path) as archive:
            return "header.npy" in archive.namelist()
    return path.suffix.lower() == ".npz"


def write(path: PathLike, kind: str, state: State) -> None:
    """Save a state. Each array, at any depth, becomes a member named by its dotted keys."""
    check_name(path)
    arrays: dict[str, Array] = {}
    plain = _without_arrays(state, arrays)
    header = {"format_version": VERSION, "kind": kind, "arrays": list(arrays), **plain}
    text = json.dumps(header, ensure_ascii=False).encode("utf-8", "surrogatepass")
    if len(text) > _MAX_HEADER - CHUNK:
        raise _too_large(path)
    with writing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, array in {"header": np.frombuffer(text, np.uint8), **arrays}.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write(member, np.ascontiguousarray(array))


def read(
    path: PathLike, kind: str, build: Callable[[State], Stored], limit: int | None = None
) -> Stored:
    """Load a state and return `build(state)`, which must validate what native code relies on."""
    state = _state(path, kind, limit)
    try:
        return build(state)
    except NewerVersionError as error:
        raise FileError(path, str(error)) from None
    except _MALFORMED as error:
        what = "it" if kind == "vectors" else "the model"
        raise FileError(path, f"{what} is damaged ({printable(error)}): save it again") from None


def vectors_state(contents: Contents) -> State:
    return {
        "version": 1,
        "words": contents.words,
        "matrix": contents.matrix,
        "distance": contents.distance,
        "report": contents.report,
    }


def vectors_contents(state: State, limit: int | None = None) -> Contents:
    check_version(state, "vectors", 1)
    return Contents(state["words"][:limit], state["matrix"], state["distance"], state["report"])


def read_vectors(path: PathLike, limit: int | None) -> Contents:
    """Read saved vectors, or only the vectors of a saved Specialiser."""
    return read(path, "vectors", partial(vectors_contents, limit=limit), limit)


def _without_arrays(value: Any, arrays: dict[str, Array], keys: tuple[str, ...] = ()) -> Any:
    if isinstance(value, dict):
        return {key: _without_arrays(item, arrays, (*keys, key)) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.ndim:
        assert value.dtype.kind in "fiub", keys
        arrays[".".join(keys)] = value
        return None
    return value.item() if isinstance(value, np.generic | np.ndarray) else value


def _state(path: PathLike, kind: str, limit: int | None) -> State:
    try:
        with zipfile.ZipFile(as_path(path)) as archive:
            header = _header(path, archive)
            if header["kind"] != kind and (kind, header["kind"]) != ("vectors", "specialiser"):
                raise FileError(path, f"it holds {_KINDS[header['kind']]}")
            for name in ["matrix"] if kind == "vectors" else header["arrays"]:
                *keys, last = name.split(".")
                # Version 1 named a member by its last key alone.
                with archive.open(f"{name if header['format_version'] > 1 else last}.npy") as file:
                    array = npy.read_array(path, file, limit, exact=True)[0]
                reduce(getitem, keys, header)[last] = array
        return {key: value for key, value in header.items() if key not in _OWN_KEYS}
    except FileError:
        raise
    except (*DAMAGE, *_MALFORMED, RuntimeError, OSError) as error:
        if is_from_system(error):
            raise
        problem = f"it is cut short, damaged or not .npz ({printable(error)})"
        raise FileError(path, f"{problem}: fetch or save it again") from None


def _header(path: PathLike, archive: zipfile.ZipFile) -> State:
    if "header.npy" not in archive.namelist():
        raise FileError(
            path,
            "lear_fast did not write this archive. If it is an .npz, pass its arrays to "
            "Vectors(words, matrix); if it is a zip of vector files, end its name in .zip",
        )
    if archive.getinfo("header.npy").file_size > _MAX_HEADER:
        raise _too_large(path)
    # The text follows the array's own header, which is one line.
    text = archive.read("header.npy")[10:].partition(b"\n")[2]
    header: State = json.loads(text.decode("utf-8", "surrogatepass"))
    if header["format_version"] > VERSION:
        raise FileError(
            path,
            f"its format version is {header['format_version']} and this release reads up to "
            f"{VERSION}: upgrade lear_fast",
        )
    return _from_version_1(header) if header["format_version"] == 1 else header


def _from_version_1(header: State) -> State:
    """Migrate a version 1 header, whose parts had no versions and whose report had no kind."""
    header |= {"version": 1, "arrays": ["matrix"]}
    if report := header["report"]:
        report |= {"version": 1, "kind": "refine" if "method" in report else "specialise"}
    if model := header["model"]:
        model["version"] = model["carrier"]["version"] = 1
        parts = ("anchors", "directions", "lengths", "slope")
        header["arrays"] += [f"model.carrier.{part}" for part in parts]
    return header


def _too_large(path: PathLike) -> FileError:
    return FileError(path, "its words and texts take more than 1 GiB, the limit")
