"""Keep an update of a saved model from replacing the file that the model was fitted on.

A saved model does not name that file, so the file is recognised by its concepts.
"""

import re
import warnings
from collections.abc import Sequence

from ..io.files import FileError, PathLike, as_path, plain_suffix, reading
from ..lexicon.concept import Concept
from ..lexicon.taxonomy import Taxonomy
from ..support.checks import import_extra
from ..support.messages import preview, printable, warn
from .entries import Entry, path_text

_COLUMNS = ("id", "label", "parents", "synonyms", "definition")
# How the text files of `Taxonomy.save` begin.
_SAVED = re.compile(
    rb"\A(\xef\xbb\xbf)?id[,\t]label[,\t]parents[,\t]synonyms[,\t]definition\r?\n"
    rb'|\A\{"kind": "taxonomy"|urn:lear-fast:scheme:'
)


def check_replaceable(path: PathLike, taxonomy: Taxonomy, terms: Sequence[Entry]) -> None:
    """Raise if `path` holds this taxonomy together with data that an update would lose.

    Losing only what an earlier update added is a warning, so that a command can be run again.
    """
    if not as_path(path).is_file():
        return
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            present = Taxonomy.load(path)
    except ValueError:
        present = None
    if present is not None and not any(map(taxonomy.find, (c.label for c in present.values()))):
        return
    remedy = "give another name, or delete it first"
    if present is None or not _is_saved_taxonomy(path):
        if as_path(path).stat().st_size:
            problem = (
                "it may be the model's source file, whose own columns and layout would be lost"
            )
            raise FileError(path, f"{problem}: {remedy}")
        return
    names = {term.term for term in terms}
    later = [c for id, c in present.items() if id not in taxonomy and c.label not in names]
    labels = preview(concept.label for concept in later)
    if not all(map(_has_generated_id, later)):
        problem = f"it has concepts that the model lacks, which would be lost ({labels})"
        raise FileError(path, f"{problem}: {remedy}")
    if later:
        warn(f"{printable(path)} loses {len(later):,} concepts that the model lacks: {labels}")


def _is_saved_taxonomy(path: PathLike) -> bool:
    with reading(path) as stream:
        if plain_suffix(path) != ".xlsx":
            return bool(_SAVED.search(stream.read(1000)))
        book = import_extra("openpyxl", "excel").load_workbook(stream, read_only=True)
        return len(book.sheetnames) == 1 and next(book.active.values, None) == _COLUMNS


def _has_generated_id(concept: Concept) -> bool:
    styles = (concept.label, path_text([*concept.parents[:1], concept.label]))
    return concept.id in styles or bool(re.fullmatch(r"new-\d+", concept.id))
