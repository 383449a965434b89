"""A copy of a taxonomy's own file, with additions in the file's own layout.

Each writer inserts text into the original bytes, so whatever we do not read survives unchanged.
"""

import tempfile
import warnings
import zipfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from ...io import taxonomy as readers
from ...io.files import (
    FileError,
    PathLike,
    as_path,
    check_destination,
    plain_suffix,
    same_file,
    writing,
)
from ...io.sources import Source
from ...support.messages import quoted
from ..concept import Concept
from ..taxonomy import Taxonomy, from_builder
from . import lines, nested, obo, obographs, rdf
from .grids import SheetGrid, TextGrid
from .table import TableWriter
from .update import Update


def write_back(
    source: PathLike,
    additions: Iterable[Concept],
    destination: PathLike,
    *,
    mint: Collection[str] = (),
    **options: Any,
) -> dict[str, str]:
    """Write a copy of a taxonomy's file with more concepts and synonyms.

    The copy is read back and compared with the expected taxonomy before it is saved.

    Parameters
    ----------
    source : path
        The taxonomy's file. It is never changed.
    additions : iterable of Concept
        New concepts, whose parents are in the file or among the additions. One with an existing
        id adds its synonyms to that concept.
    destination : path
        It must have the suffix of `source`, apart from any compression.
    mint : collection of str, optional
        The ids of additions that are only placeholders. Such a concept, like one whose id is its
        label, gets an id in the style of the file: the next number, a path, a code or an IRI.
    **options
        As for `Taxonomy.load`.

    Returns
    -------
    dict of str to str
        Each addition's id in the new file.

    Raises
    ------
    ValueError
        If the layout cannot hold a concept, a parent or a synonym. Nothing is written. A
        definition or an id that has no place gives only a warning.

    Examples
    --------
    >>> import pathlib
    >>> _ = pathlib.Path("shop.txt").write_text("7 - Drinks\\n8 - Drinks > Tea\\n")
    >>> write_back("shop.txt", [Concept("Oolong", parents=["8"])], "new.txt")
    {'Oolong': '9'}
    >>> print(pathlib.Path("new.txt").read_text())
    7 - Drinks
    8 - Drinks > Tea
    9 - Drinks > Tea > Oolong
    """
    check_write_back(source, destination, **options)
    encoding, member = options.pop("encoding", None), options.pop("member", None)
    opened = Source(source, encoding, member)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # loading the taxonomy gives these warnings
        builder = readers.read(opened, **options)
        tree = from_builder(builder, source)
    update = Update(opened, builder, tree, additions, mint)
    data = _write(update, options)
    # The copy has the source's name, since the ids of RDF/XML may be relative to it.
    name = as_path(source).name
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        Path(folder, "copy" + opened.suffix).write_bytes(data)
        try:
            copy = Source(Path(folder, "copy" + opened.suffix), encoding)
            copy.path = name
            problem = _difference(update.result, from_builder(readers.read(copy, **options), name))
        except FileError as error:
            problem = f"the copy would be invalid ({error.args[1]})"
    if problem:
        remedy = "change the addition, or convert the taxonomy with `lear-fast taxonomy -o`"
        raise FileError(source, f"its layout cannot hold the additions, as {problem}: {remedy}")
    with writing(destination) as stream:
        stream.write(data)
    return update.ids


def check_write_back(source: PathLike, destination: PathLike, **options: Any) -> None:
    """Raise now if `write_back` would refuse this kind of source, or this destination."""
    path, target = as_path(source), as_path(destination)
    if path.exists() and not path.is_file():
        raise FileError(source, "only a plain file can be written back: save it as one")
    suffix = Source(source, options.get("encoding"), options.get("member")).suffix
    if same_file(path, target):
        raise FileError(destination, "this is the taxonomy's own file: name a new one")
    if suffix in (".npz", ".parquet", ".pq"):
        remedy = "give the taxonomy as a text file or a workbook"
        raise FileError(source, f"additions cannot be written back to {suffix}: {remedy}")
    if plain_suffix(destination) != suffix:
        raise FileError(
            destination, f"the copy keeps the file's format: end its name in {suffix!r}"
        )
    if path.suffix.lower() == target.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            if len(archive.namelist()) > 1:
                raise FileError(destination, "the zip's other files would be lost: leave out .zip")
    check_destination(destination)


def _write(update: Update, options: dict[str, Any]) -> bytes:
    layout, language = update.builder.layout, options.get("language", "en")
    chosen = options.get("format")
    is_given = chosen in ("json", "yaml", "table", "paths")
    found = str(chosen) if is_given else readers.detect(update.source).name
    if layout == "OBO":
        return obo.write(update)
    if layout in ("OWL", "SKOS"):
        known = {"xml": "xml", "nt": "nt", "json": "json-ld"}
        return rdf.write(update, known.get(found, "turtle"), language)
    if layout == "OBO Graphs":
        return obographs.write(update, found)
    if layout == "an outline":
        return lines.write_outline(update)
    if found in ("json", "yaml"):
        return nested.write(update, found, language)
    if (table := update.builder.table) and (table.delimiter or table.sheet):
        grid = TextGrid(update) if table.delimiter else SheetGrid(update)
        return TableWriter(update, grid, language).write()
    return lines.write_paths(update) if layout == "paths" else lines.write_numbered(update)


def _difference(expected: Taxonomy, found: Taxonomy) -> str:
    """Describe the first difference, ignoring white space and the order of parents and synonyms."""

    def fields(concept: Concept) -> dict[str, Any]:
        return {
            "label": " ".join(concept.label.split()),
            "parents": sorted(concept.parents),
            "synonyms": sorted(" ".join(text.split()) for text in concept.synonyms),
            "definition": " ".join(concept.definition.split()),
        }

    for name, concept in expected.items():
        if name not in found:
            return f"{quoted(concept.label)} would not be read back with the id {quoted(name)}"
        for field, value in fields(concept).items() if found[name] != concept else ():
            if (read := fields(found[name])[field]) != value:
                return (
                    f"the {field} of {quoted(concept.label)} would be read back as {quoted(read)}"
                )
    extra = next((name for name in found if name not in expected), None)
    return "" if extra is None else f"a further concept {quoted(extra)} would be read back"
