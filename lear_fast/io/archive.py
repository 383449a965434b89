"""Our own .npz: any word, the distance and the report, with a format version and no pickle.

docs/formats.md gives the layout. Whatever an earlier release wrote must stay readable.
"""

import json
import zipfile
from functools import partial
from typing import IO, Any

import numpy as np

from ..numerics.rows import Array
from ..support.wording import printable
from . import npy
from .records import Contents
from .streams import CHUNK, DAMAGE, FileError, PathLike, as_path, is_from_system, plain_suffix

VERSION = 1
_MAX_HEADER = 1 << 30


def check_name(path: PathLike) -> None:
    if plain_suffix(path) != as_path(path).suffix.lower():
        raise FileError(path, "an .npz cannot be read from inside another archive: end it in .npz")


def write(
    stream: IO[bytes],
    kind: str,
    contents: Contents,
    model: dict[str, Any] | None = None,
    arrays: dict[str, Array] | None = None,
) -> None:
    header = {
        "format_version": VERSION,
        "kind": kind,
        "distance": contents.distance,
        "report": contents.report,
        "model": model,
        "words": contents.words,
    }
    text = json.dumps(header, ensure_ascii=False).encode("utf-8", "surrogatepass")
    members = {"header": np.frombuffer(text, np.uint8), "matrix": contents.matrix, **(arrays or {})}
    with zipfile.ZipFile(stream, "w") as archive:
        for name, array in members.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write(member, np.ascontiguousarray(array))


def read(
    path: PathLike, kind: str, limit: int | None = None
) -> tuple[Contents, dict[str, Any], dict[str, Array]]:
    """The vectors; and, if `kind` is a model's, its settings and arrays."""
    try:
        with zipfile.ZipFile(as_path(path)) as archive:
            header = _header(path, archive)
            if kind not in ("vectors", header["kind"]):
                raise FileError(path, "it holds vectors and no model: open it with load()")
            matrix = _array(path, archive, "matrix.npy", limit)
            others = set(archive.namelist()) - {"header.npy", "matrix.npy"}
            wanted = () if kind == "vectors" else others
            arrays = {name.removesuffix(".npy"): _array(path, archive, name) for name in wanted}
        contents = Contents(header["words"][:limit], matrix, header["distance"], header["report"])
        return contents, header["model"], arrays
    except FileError:
        raise
    except (*DAMAGE, ValueError, KeyError, TypeError, RuntimeError, OSError) as error:
        if is_from_system(error):
            raise
        problem = (
            f"it is cut short, damaged or no .npz ({printable(error)}): fetch or save it again"
        )
        raise FileError(path, problem) from None


def _header(path: PathLike, archive: zipfile.ZipFile) -> dict[str, Any]:
    if "header.npy" not in archive.namelist():
        raise FileError(
            path,
            "lear_fast did not write this archive. If it is an .npz, pass its arrays to "
            "Vectors(words, matrix); if it is a zip of vector files, end its name in .zip",
        )
    if archive.getinfo("header.npy").file_size > _MAX_HEADER:
        raise FileError(path, "its words take more than 1 GiB, the limit")
    # The text follows the array's own header, which is one line.
    text = archive.read("header.npy")[10:].partition(b"\n")[2]
    header: dict[str, Any] = json.loads(text.decode("utf-8", "surrogatepass"))
    if header["format_version"] > VERSION:
        raise FileError(
            path,
            f"its format version is {header['format_version']} and this release reads up to "
            f"{VERSION}: upgrade lear_fast",
        )
    return header


def _array(path: PathLike, archive: zipfile.ZipFile, name: str, limit: int | None = None) -> Array:
    with archive.open(name) as member:
        return npy.read_array(path, iter(partial(member.read, CHUNK), b""), limit)[0]
