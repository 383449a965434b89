"""A review as a file: a table, or one self-contained page. Users' text stays text in both."""

import base64
import csv
import hashlib
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..io.files import FileError, PathLike, check_destination, plain_suffix, writing
from ..io.table.values import guard
from .review import Review

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_PAGE = Path(__file__).with_name("page")


def check_path(path: PathLike) -> None:
    """Raises whatever would stop `save`."""
    if plain_suffix(path) not in (*_DELIMITERS, ".html", ".htm"):
        raise FileError(path, "the suffix names no format: use .csv, .tsv or .html")
    check_destination(path)


def save(review: Review, path: PathLike) -> None:
    check_path(path)
    mark = _DELIMITERS.get(plain_suffix(path))
    pieces = (_line(row, mark) + "\n" for row in review.rows()) if mark else _page(review)
    with writing(path) as stream:
        stream.writelines(piece.encode(errors="backslashreplace") for piece in pieces)


def _line(cells: Iterable[str], delimiter: str = ",") -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(guard(c).replace("\0", r"\x00") for c in cells)
    return line.getvalue().removesuffix("\r\n")


def _page(review: Review) -> Iterator[str]:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"csv": _line, "percent": "{:.0%}".format}
    script, style = ((_PAGE / name).read_text("utf-8") for name in ("review.js", "review.css"))
    return pages.get_template("review.html").generate(
        review=review,
        entries=sorted(review.entries, key=lambda entry: entry.probability),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
    )
