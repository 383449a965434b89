"""A taxonomy as a table, SKOS or JSON, each of which loads back equal."""

import csv
import io
import json
import re
from collections.abc import Iterator
from html import escape
from typing import IO, NamedTuple
from urllib.parse import quote

from ...support.checks import check_choice, import_extra
from ...support.messages import quoted
from ..files import FileError, PathLike, check_destination, plain_suffix, writing
from ..table import values
from . import WRITABLE
from .builder import Hierarchy
from .nested import VERSION
from .rdf import IN_OWL, OUR_IDS, OUR_SCHEME
from .triples import RDF, SKOS

_ALIASES = {"table": "tsv", "skos": "ttl"}
_IRI = re.compile(r'([a-z][a-z\d+.-]*://|urn:(?!lear-fast:)|tag:|info:)[^\s<>"{}|\\^`]+', re.I)
_PREFIXES = {"skos": SKOS, "oboInOwl": IN_OWL}
_SAME_AS_LABEL = "oboInOwl:hasExactSynonym"
_NOT_XML = re.compile(r"[\0-\b\v\f\x0e-\x1f\ufffe\uffff]")
_EXCEL_ROWS, _EXCEL_CELL = 1 << 20, (1 << 15) - 1


class _Record(NamedTuple):
    id: str
    label: str
    parents: list[str]
    synonyms: list[str]
    definition: str


def output_format(path: PathLike, format: str | None) -> str:
    """Return the format to write. Raise now if the format or the destination is unusable."""
    suffix = plain_suffix(path)[1:]
    if format is None and suffix not in WRITABLE:
        raise FileError(path, f"end its name in one of .{', .'.join(WRITABLE)}, or give format=")
    check_destination(path)
    format = check_choice("format", format or suffix, (*WRITABLE, *_ALIASES))
    fitting = WRITABLE[:3] if format == "table" else WRITABLE[4:] if format == "skos" else ()
    return suffix if suffix in fitting else _ALIASES.get(format, format)


def save(tree: Hierarchy, path: PathLike, format: str | None) -> None:
    """Write a taxonomy, replacing an existing file only once the new one is complete."""
    format = output_format(path, format)
    try:
        "".join([*tree.ids, *tree.labels, *tree.definitions, *tree.synonyms.texts]).encode()
    except UnicodeEncodeError as error:
        text = error.object[max(error.start - 20, 0) : error.end]
        raise FileError(path, f"{quoted(text)} is not Unicode text: correct it") from None
    with writing(path) as stream:
        if format == "xlsx":
            _workbook(path, tree, stream)
            return
        out = io.TextIOWrapper(stream, "utf-8", newline="")
        try:
            if format in ("csv", "tsv"):
                out.write("\ufeff" if format == "csv" else "")  # Excel needs it to detect UTF-8
                delimiter = "\t" if format == "tsv" else ","
                writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
                writer.writerows(_rows(path, tree, csv.field_size_limit()))
            elif format == "json":
                out.writelines(_json(tree))
            else:
                out.writelines(_xml(path, tree) if format == "rdf" else _turtle(tree, format))
        finally:
            out.detach()


def _records(tree: Hierarchy) -> Iterator[_Record]:
    parents: list[list[str]] = [[] for _ in tree.ids]
    synonyms: list[list[str]] = [[] for _ in tree.ids]
    for child, parent in tree.edges.tolist():
        parents[child].append(tree.ids[parent])
    for row, text in zip(*tree.synonyms, strict=True):
        synonyms[row].append(text)
    return map(_Record, tree.ids, tree.labels, parents, synonyms, tree.definitions)


def _rows(path: PathLike, tree: Hierarchy, longest: int) -> Iterator[list[str]]:
    header, ids = list(_Record._fields), set(tree.ids)
    yield header
    for record in _records(tree):
        row = [
            values.to_cell(cell) if isinstance(cell, str) else values.to_cell_of_several(cell, ids)
            for cell in record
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


def iri_of(name: str) -> str:
    """Return the id itself if it is an IRI that parsers leave unchanged, or else a URN for it."""
    usable = _IRI.fullmatch(name) and name.isprintable()
    changed = re.search(r"/\.\.?(/|$|#)|#.*#", name)
    return name if usable and not changed else OUR_IDS + quote(name, safe="")


def turtle_object(value: str, tag: str | None) -> str:
    """Format a literal with its language tag (which may be empty), or with no tag an IRI."""
    if tag is None:
        return f"<{value}>"
    return json.dumps(value, ensure_ascii=False) + (f"@{tag}" if tag else "")


def xml_property(path: PathLike, name: str, value: str, tag: str | None) -> str:
    """Format a property as an RDF/XML element. `tag` is as for `turtle_object`."""
    if _NOT_XML.search(value):
        raise FileError(path, f"XML cannot hold {quoted(value)}: correct it, or use Turtle")
    if tag is None:
        return f'<{name} rdf:resource="{escape(value)}"/>'
    text, language = (
        escape(value, quote=False).replace("\r", "&#13;"),
        f' xml:lang="{tag}"' if tag else "",
    )
    return f"<{name}{language}>{text}</{name}>"


def _concepts(tree: Hierarchy) -> Iterator[tuple[str, list[tuple[str, str, str | None]]]]:
    """Yield each concept's IRI, and its (property, value, language tag) statements."""
    related: dict[int, list[str]] = {}
    for row, text in zip(*tree.related, strict=True):
        related.setdefault(int(row), []).append(text)
    usual = tree.languages.get("", "")
    for row, record in enumerate(_records(tree)):
        texts = [("skos:prefLabel", record.label)]
        for text in record.synonyms:  # SKOS forbids an altLabel that repeats the prefLabel
            texts.append(("skos:altLabel" if text != record.label else _SAME_AS_LABEL, text))
        texts += [("skos:hiddenLabel", text) for text in related.get(row, ())]
        texts += [("skos:definition", record.definition)] if record.definition else []
        yield (
            iri_of(record.id),
            [
                ("skos:inScheme", OUR_SCHEME, None),
                *((name, text, tree.languages.get(text, usual)) for name, text in texts),
                *(("skos:broader", iri_of(parent), None) for parent in record.parents),
            ],
        )


def _turtle(tree: Hierarchy, format: str) -> Iterator[str]:
    """Write Turtle or N-Triples directly, since rdflib would reorder concepts and parents."""
    short = format == "ttl"

    def spell(name: str) -> str:
        prefix, _, local = name.partition(":")
        return name if short and prefix == "skos" else f"<{_PREFIXES[prefix]}{local}>"

    a = "a" if short else f"<{RDF}type>"
    yield f"@prefix skos: <{SKOS}> .\n\n" if short else ""
    yield f"<{OUR_SCHEME}> {a} {spell('skos:ConceptScheme')} .\n"
    for iri, statements in _concepts(tree):
        parts = [f"{a} {spell('skos:Concept')}"]
        parts += [f"{spell(name)} {turtle_object(v, tag)}" for name, v, tag in statements]
        if short:
            yield f"\n<{iri}> " + " ;\n    ".join(parts) + " .\n"
        else:
            yield from (f"<{iri}> {part} .\n" for part in parts)


def _xml(path: PathLike, tree: Hierarchy) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:skos="{SKOS}" xmlns:oboInOwl="{IN_OWL}">\n'
    yield f'  <skos:ConceptScheme rdf:about="{OUR_SCHEME}"/>\n'
    for iri, statements in _concepts(tree):
        yield f'  <skos:Concept rdf:about="{escape(iri)}">\n'
        yield from (f"    {xml_property(path, *statement)}\n" for statement in statements)
        yield "  </skos:Concept>\n"
    yield "</rdf:RDF>\n"
