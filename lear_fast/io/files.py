"""Reading and writing files as byte streams, with compression and atomic replacement."""

import bz2
import codecs
import errno
import gzip
import io
import lzma
import os
import secrets
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

from ..support.messages import preview, printable, quoted, warn
from .gzip_reader import GzipReader

PathLike: TypeAlias = str | os.PathLike[str]

MAX_LINE = 4 << 20  # bytes
CHUNK = 1 << 20

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_COMPRESSED = (*_OPENERS, ".zip")
_RESULTS = (".npz", ".vec", ".glove", ".csv", ".tsv", ".xlsx", ".html", ".png", ".svg", ".pdf")
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class FileError(ValueError):
    """A problem in a user's file. The message names the file and, if known, the line."""

    def __init__(self, path: PathLike, problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)

    def __str__(self) -> str:
        path, problem, line = self.args
        return f"{printable(path)}{'' if line is None else f', line {line}'}: {problem}"


@contextmanager
def errors_in(path: PathLike) -> Iterator[None]:
    """Add the file's name to a ValueError from code that sees only its contents."""
    try:
        yield
    except FileError:
        raise
    except ValueError as error:
        raise FileError(path, str(error)) from None


def warn_about(path: PathLike, problem: str, line: int | None = None) -> None:
    """Issue a warning that names the file and, if known, the line."""
    warn(str(FileError(path, problem, line)))


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"{quoted(path)} is not a path: give a string or a pathlib.Path")
    return Path(os.path.expanduser(path))


def plain_suffix(path: PathLike) -> str:
    """Return the suffix, ignoring that of any compression: ".vec" for "a.vec.gz"."""
    path = as_path(path)
    return (Path(path.stem) if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def codec(encoding: str | None) -> str:
    """Return the codec name for an `encoding` option. UTF-8, the default, may have a BOM."""
    try:
        "".encode(encoding or "utf-8")
        name = codecs.lookup(encoding or "utf-8").name
    except (LookupError, TypeError):
        raise ValueError(f"encoding is {encoding!r}: name one such as cp1252 or utf-16") from None
    return "utf-8-sig" if name == "utf-8" else name


@contextmanager
def reading(path: PathLike, member: str | None = None) -> Iterator[io.BufferedIOBase]:
    """Open a file, decompressing it according to its suffix. `member` is a file within a zip."""
    path = as_path(path)
    suffix = path.suffix.lower()
    if member is not None and suffix != ".zip":
        raise FileError(path, "member= is for .zip files only")
    try:
        with ExitStack() as stack:
            if suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                stream = _open_member(path, archive, member)
            elif suffix == ".gz":
                stream = GzipReader(path.open("rb"))
            else:
                stream = _OPENERS.get(suffix, open)(path, "rb")
            yield stack.enter_context(stream)
    except (*DAMAGE, OSError) as error:
        if is_from_system(error):
            raise
        raise FileError(
            path, f"it is cut short, damaged or wrongly named ({error}): fetch it again"
        ) from None


def is_from_system(error: Exception) -> bool:
    """Tell an operating system error from one caused by corrupt data.

    Decompressors raise OSError with no errno, and a bad offset in a zip gives EINVAL.
    """
    return getattr(error, "errno", None) not in (None, errno.EINVAL)


def _open_member(path: Path, archive: zipfile.ZipFile, member: str | None) -> Any:
    names = [n for n in archive.namelist() if not n.endswith("/") and not n.startswith("__MACOSX/")]
    if member is None and len(names) == 1:
        member = names[0]
    if member not in names:
        raise FileError(
            path, f"choose one of its files with member=: {preview(names, 20) or 'none'}"
        )
    try:
        return archive.open(member)
    except RuntimeError as error:  # a password, or a method that zipfile lacks
        raise FileError(path, f"{error}: unpack it first") from None


def text_lines(path: PathLike, encoding: str | None, member: str | None = None) -> Iterator[str]:
    """Yield the lines of a text file, including their line endings."""
    with reading(path, member) as stream:
        yield from (line for _, line in decode(path, stream, encoding))


def decode(
    path: PathLike,
    stream: io.BufferedIOBase,
    encoding: str | None,
    *,
    size: int = 0,
    newline: str | None = None,
    max_line: int = MAX_LINE,
) -> Iterator[tuple[int, str]]:
    """Yield each line, or each run of whole lines of over `size` characters, with its number."""
    number = 1
    # Bad bytes are let through as surrogates, so that the error can name their line.
    with io.TextIOWrapper(stream, codec(encoding), "surrogateescape", newline) as text:  # type: ignore[type-var]
        try:
            while block := (start := text.read(size)) + text.readline(max_line + 1):
                if len(block) - start.rfind("\n") - 1 > max_line:
                    raise line_too_long(path, number + start.count("\n"))
                block.replace("\0", "\ud800").encode()  # fails on a null or a surrogate
                yield number, block
                number += start.count("\n") + 1
        except UnicodeError as error:
            if isinstance(error, UnicodeEncodeError):
                number += error.object.count("\n", 0, error.start)
            problem = (
                f"this is not {encoding or 'UTF-8'} text: give the encoding it was saved in, "
                "such as encoding='cp1252' or encoding='utf-16'"
            )
            raise FileError(path, problem, number) from None


class ChunkStream(io.RawIOBase):
    """A stream over an iterator of chunks, for a pipe that cannot be rewound after a peek."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(rest))
        buffer[:count], self._rest = rest[:count], rest[count:]
        return count


def word_list(path: PathLike, encoding: str | None) -> Iterator[str]:
    """Yield the lines that are not blank, stripped."""
    return filter(None, (line.strip(" \t\r\n") for line in text_lines(path, encoding)))


def line_too_long(path: PathLike, line: int) -> FileError:
    problem = f"the line is past the limit of {MAX_LINE >> 20} MiB: is this the right file?"
    return FileError(path, problem, line)


def same_file(first: PathLike, second: PathLike) -> bool:
    """Return whether writing to one path would replace the other, under any name or link."""
    # Resolve as `writing` does: "out/../a.csv" is "a.csv" even if there is no folder "out".
    one, other = (Path(os.path.realpath(as_path(path))) for path in (first, second))
    return one.samefile(other) if one.exists() and other.exists() else one == other


def overwrites(output: PathLike, inputs: Iterable[PathLike]) -> bool:
    """Return whether writing `output` would replace an input, or a file in an input folder.

    Such a folder holds a model or WordNet. A result that was saved in it may be saved again.
    """
    # A downloaded model's files are links, so the path as given counts as well as its target.
    names = [Path(resolve(as_path(output))) for resolve in (os.path.abspath, os.path.realpath)]
    may_be_read = names[1].is_file() and plain_suffix(output) not in _RESULTS
    places = [output, *(folder for name in names if may_be_read for folder in name.parents)]
    existing = (path for path in inputs if os.path.exists(as_path(path)))
    return any(same_file(path, place) for path in existing for place in places)


def check_destination(path: PathLike) -> None:
    """Raise OSError if `path` cannot be written. The file is left unchanged."""
    with _temporary_file(path):
        pass


@contextmanager
def _temporary_file(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """Yield an empty file beside the destination, and the destination. Remove it on exit."""
    target = as_path(path).resolve()  # write through a link, not over it
    temporary = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        try:
            if target.exists() and not target.is_file():
                raise OSError(errno.EISDIR if target.is_dir() else errno.EINVAL, "not a plain file")
            if target.exists() and not os.access(target, os.W_OK):
                raise OSError(errno.EACCES, "the file is read-only")
            # The old file may be private. Its mode is copied once the new file is complete.
            temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        except OSError as error:
            remedy = "name a file in a folder that exists and is writable"
            raise _write_error(path, error, remedy) from None
        yield temporary, target
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()


@contextmanager
def _replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a temporary file, sync it and rename it, so a crash leaves the old or the new file."""
    with _temporary_file(path) as (temporary, target):
        try:
            with temporary.open("r+b") as file:
                yield file
                file.flush()
                if target.exists():
                    _copy_permissions(target.stat(), file.fileno())
                os.fsync(file.fileno())
            temporary.replace(target)
        except OSError as error:
            if error.filename not in (None, str(temporary)):  # it concerns another file
                raise
            raise _write_error(path, error, "check the disk's free space and limits") from error
    with suppress(OSError), ExitStack() as stack:  # not every file system syncs a folder
        folder = os.open(target.parent, os.O_RDONLY)
        stack.callback(os.close, folder)
        os.fsync(folder)


def _write_error(path: PathLike, error: OSError, remedy: str) -> OSError:
    reason = error.strerror or error
    return OSError(error.errno, f"cannot write {printable(path)} ({reason}): {remedy}")


def _copy_permissions(old: os.stat_result, new: int) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if os.fstat(new).st_gid != old.st_gid:
        try:
            os.fchown(new, -1, old.st_gid)
        except OSError:  # do not grant the old group's permissions to a different group
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    os.fchmod(new, mode)


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file for atomic replacement, compressing it according to its suffix.

    No timestamp is stored, so equal contents give equal bytes.
    """
    path = as_path(path)
    suffix = path.suffix.lower()
    with _replacing(path) as file, ExitStack() as stack:
        stream: Any = file
        if suffix == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(stream, "w"))
            entry = zipfile.ZipInfo(path.stem)
            entry.compress_type = zipfile.ZIP_DEFLATED
            stream = stack.enter_context(archive.open(entry, "w", force_zip64=True))
        elif suffix == ".gz":
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        elif suffix in _OPENERS:
            stream = stack.enter_context(_OPENERS[suffix](stream, "wb"))
        yield stream
