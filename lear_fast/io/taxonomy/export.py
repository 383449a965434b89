"""A taxonomy as a table, SKOS or JSON, each of which loads back equal."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from ...support.checks import check_choice, import_extra
from ...support.messages import quoted
from ..files import FileError, PathLike, check_destination, plain_suffix, writing
from ..hierarchy import Hierarchy
from ..table import lists
from .nested import VERSION
from .rdf import OUR_IDS, OUR_SCHEME, RDF, SKOS

WRITABLE = ("csv", "tsv", "xlsx", "json", "ttl", "nt", "rdf")

_ALIASES = {"table": "tsv", "skos": "ttl"}
_ADDRESS = re.compile(r"(https?://|urn:(?!lear-fast:))[\w.~:/#%@!$&'()*+,=-]+", re.A)
_NOT_XML = re.compile(r"[\0-\b\v\f\x0e-\x1f\ufffe\uffff]")
_EXCEL_ROWS, _EXCEL_CELL = 1 << 20, (1 << 15) - 1


class _Record(NamedTuple):
    id: str
    label: str
    parents: list[str]
    synonyms: list[str]
    definition: str


def output_format(path: PathLike, format: str | None) -> str:
    """Fails now if saving would."""
    suffix = plain_suffix(path)[1:]
    if format is None and suffix not in WRITABLE:
        raise FileError(path, f"end its name in one of .{', .'.join(WRITABLE)}, or give format=")
    check_destination(path)
    format = check_choice("format", format or suffix, (*WRITABLE, *_ALIASES))
    fitting = WRITABLE[:3] if format == "table" else WRITABLE[4:] if format == "skos" else ()
    return suffix if suffix in fitting else _ALIASES.get(format, format)


def save(tree: Hierarchy, path: PathLike, format: str | None) -> None:
    format = output_format(path, format)
    with writing(path) as stream:
        if format == "xlsx":
            _workbook(path, tree, stream)
            return
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        try:
            if format in ("csv", "tsv"):
                text.write("\ufeff" * (format == "csv"))  # or Excel takes it for a code page
                writer = csv.writer(text, delimiter=",\t"[format == "tsv"], lineterminator="\n")
                writer.writerows(_rows(path, tree, csv.field_size_limit()))
            elif format == "json":
                text.writelines(_json(tree))
            else:
                text.writelines(_xml(path, tree) if format == "rdf" else _triples(tree, format))
        except UnicodeEncodeError as error:
            raise FileError(
                path, f"{quoted(error.object)} is not Unicode text: correct it"
            ) from None
        finally:
            text.detach()


def _records(tree: Hierarchy) -> Iterator[_Record]:
    parents: list[list[str]] = [[] for _ in tree.ids]
    synonyms: list[list[str]] = [[] for _ in tree.ids]
    for child, parent in tree.edges.tolist():
        parents[child].append(tree.ids[parent])
    for row, text in zip(*tree.synonyms, strict=True):
        synonyms[row].append(text)
    return map(_Record, tree.ids, tree.labels, parents, synonyms, tree.definitions)


def _rows(path: PathLike, tree: Hierarchy, longest: int) -> Iterator[list[str]]:
    header = list(_Record._fields)
    yield header
    for record in _records(tree):
        row = [
            lists.to_cell(value) if isinstance(value, str) else lists.to_cell_of_several(value)
            for value in record
        ]
        if max(map(len, row)) > longest:
            problem = f"a cell of {quoted(record.id)} has over {longest:,} characters, the limit"
            raise FileError(path, f"{problem}: save it as .json")
        yield row if row != header else ['["id"]', *row[1:]]


def _workbook(path: PathLike, tree: Hierarchy, stream: IO[bytes]) -> None:
    if len(tree.ids) >= _EXCEL_ROWS:
        raise FileError(path, f"a sheet has {_EXCEL_ROWS:,} rows at most: save it as .csv")
    rows = list(_rows(path, tree, _EXCEL_CELL))
    openpyxl = import_extra("openpyxl", "excel")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Taxonomy")
    for row in rows:
        sheet.append([cell or None for cell in row])
    data = io.BytesIO()
    book.save(data)
    stream.write(data.getvalue())


def _json(tree: Hierarchy) -> Iterator[str]:
    yield f'{{"kind": "taxonomy", "format_version": {VERSION}, "concepts": ['
    for at, record in enumerate(_records(tree)):
        yield ("," if at else "") + "\n" + json.dumps(record._asdict(), ensure_ascii=False)
    yield "\n]}\n"


def _address(name: str) -> str:
    plain = _ADDRESS.fullmatch(name) and not re.search(r"/\.\.?(/|$|#)|#$|#.*#|[^:]//", name)
    return name if plain else OUR_IDS + quote(name, safe="")


def _statements(record: _Record) -> Iterable[tuple[str, str, bool]]:
    """Each SKOS property, its value, and whether that is an address."""
    yield "inScheme", OUR_SCHEME, True
    yield "prefLabel", record.label, False
    yield from (("altLabel", text, False) for text in record.synonyms)
    yield from [("definition", record.definition, False)] * bool(record.definition)
    yield from (("broader", _address(parent), True) for parent in record.parents)


def _triples(tree: Hierarchy, format: str) -> Iterator[str]:
    """By hand, since a graph library would lose the order of concepts and of parents."""
    short = format == "ttl"
    skos: Any = "skos:{}".format if short else f"<{SKOS}{{}}>".format
    a = "a" if short else f"<{RDF}type>"
    yield f"@prefix skos: <{SKOS}> .\n\n" * short
    yield f"<{OUR_SCHEME}> {a} {skos('ConceptScheme')} .\n"
    for record in _records(tree):
        subject = f"<{_address(record.id)}>"
        parts = [f"{subject} {a} {skos('Concept')}"]
        for name, value, linked in _statements(record):
            text = f"<{value}>" if linked else json.dumps(value, ensure_ascii=False)
            parts.append(f"{skos(name)} {text}")
        yield "\n" * short + (" ;\n    " if short else f" .\n{subject} ").join(parts) + " .\n"


def _xml(path: PathLike, tree: Hierarchy) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:skos="{SKOS}">\n'
    yield f'  <skos:ConceptScheme rdf:about="{OUR_SCHEME}"/>\n'
    for record in _records(tree):
        yield f"  <skos:Concept rdf:about={quoteattr(_address(record.id))}>\n"
        for name, value, linked in _statements(record):
            if _NOT_XML.search(value):
                raise FileError(path, f"XML cannot hold {quoted(value)}: save it as .ttl")
            if linked:
                yield f"    <skos:{name} rdf:resource={quoteattr(value)}/>\n"
            else:
                text = escape(value, {"\r": "&#13;"})
                yield f"    <skos:{name}>{text}</skos:{name}>\n"
        yield "  </skos:Concept>\n"
    yield "</rdf:RDF>\n"
