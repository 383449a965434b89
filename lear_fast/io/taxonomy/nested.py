"""JSON and YAML: nested records, nested keys, and flat records, which are read as a table."""

from itertools import islice
from typing import Any

from ...support.messages import preview
from ...support.states import check_version
from ..files import FileError, PathLike, warn_about
from ..sources import Source
from ..table import schemas
from . import codes, documents, obographs, paths, rdf, tabular
from .builder import Listing, Options, TaxonomyBuilder
from .records import Fields, Record
from .traversal import Traversal

VERSION = 1  # of the JSON that we write


def read(source: Source, options: Options) -> TaxonomyBuilder:
    """Read a JSON or YAML file, in whichever form it has."""
    path, columns, language = source.path, options.columns, options.language or "en"
    document = documents.yaml(source) if options.syntax == "yaml" else documents.json(source)
    if rdf.is_json_ld(document):
        return rdf.read(source, options._replace(syntax="json-ld"), document)
    if is_saved_taxonomy(document):
        return _saved_taxonomy(path, document)
    if obographs.is_graph(document):
        return obographs.read(path, document)
    if isinstance(document, dict) and "nodes" in document and {"edges", "links"} & document.keys():
        problem = "it lists nodes and edges apart: give records that name their parents"
        raise FileError(path, problem)
    fields, unused = Fields(document, language), list[str]()
    document = _as_rows(document) or unwrap(path, document, fields, unused)
    if records := flat_records(document, fields):
        keys = list(dict.fromkeys(key for record in records for key in record))
        if len(keys) * len(records) > 100_000 + 100 * sum(map(len, records)):
            raise FileError(path, "its records have few keys in common: give them the same ones")
        cells = [[fields.cell(record.get(key)) for record in records] for key in keys]
        builder = tabular.read_frame(path, keys, cells, columns, language)
    elif columns is not None:
        raise FileError(path, "columns= is for tables and flat records, and this file is nested")
    elif isinstance(document, list) and all(isinstance(item, str) for item in document):
        builder = tabular.read_frame(path, [0], [document], None, language)
    else:
        traversal = Traversal(path, fields)
        builder = traversal.read(document)
        unused += traversal.unused
    if unused:
        builder.notes.append(f"keys not used: {preview(dict.fromkeys(unused), 30)}")
    return builder


def is_saved_taxonomy(document: Any) -> bool:
    """Return whether `Taxonomy.save` wrote this document."""
    return (
        isinstance(document, dict) and document.get("kind") == "taxonomy" and "concepts" in document
    )


def _saved_taxonomy(path: PathLike, document: Record) -> TaxonomyBuilder:
    try:
        check_version({"version": int(document.get("format_version", 1))}, "taxonomy", VERSION)
        records = document["concepts"]
        ids, labels, definitions = (
            [r.get(k, "") for r in records] for k in ("id", "label", "definition")
        )
        groups = [[r.get(key, []) for r in records] for key in ("parents", "synonyms")]
        parents, synonyms = map(Listing.of, groups)
        "".join([*ids, *labels, *definitions, *parents.texts, *synonyms.texts])  # all must be text
        if not all(ids) or not all(isinstance(g, list) for group in groups for g in group):
            raise TypeError
    except (TypeError, AttributeError):
        problem = "give each concept an id and a label as text, and lists of parents and synonyms"
        raise FileError(path, problem) from None
    return TaxonomyBuilder("records", ids, labels, parents, synonyms, definitions)


def _as_rows(document: Any) -> list[Record]:
    """Return the rows of a table in one of pandas' layouts, or of {id: path} or {code: label}."""
    if not isinstance(document, dict):
        return []
    names, rows, parts = document.get("columns", ()), document.get("data", ()), [*document.values()]
    is_split = isinstance(names, list) and isinstance(rows, list)
    if is_split and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    if all(isinstance(part, str) for part in parts) and paths.SEPARATOR in "".join(parts):
        return [{"id": key, "path": text} for key, text in document.items()]
    if all(isinstance(part, str) for part in parts) and codes.is_hierarchy(list(document)):
        return [{"id": key, "label": text} for key, text in document.items()]
    kinds = {schemas.parse(key).kind for key in islice(document, 100)} - {""}
    columns = [
        [*p.values()] if isinstance(p, dict) else p for p in parts if isinstance(p, list | dict)
    ]
    is_regular = len(columns) == len(parts) and len(set(map(len, columns))) == 1
    if "parent" not in kinds or len(kinds) < 2 or not is_regular:
        return []
    if any(isinstance(cell, dict) for column in columns for cell in column):
        return []
    return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]


def unwrap(path: PathLike, document: Any, fields: Fields, unused: list[str]) -> Any:
    """Strip wrappers like {"version": 2, "categories": [...]}, adding other keys to `unused`."""
    lone = []  # keys that nothing beside them marks as wrappers
    while isinstance(document, dict) and (key := _wrapper_key(document, fields)) is not None:
        unused += [other for other in document if other != key]
        if len(document) == 1 and key not in ("taxonomy", "categories", "concepts"):
            lone.append(key)
        document = document[key]
    has_keys = isinstance(document, dict) or (
        lone and not all(isinstance(x, str) for x in document)
    )
    if lone and has_keys and not fields.holds_records(document):
        problem = f"the key {preview(lone)} was read as a wrapper around the concepts"
        warn_about(path, f"{problem}. If it is the root, give it a capital letter")
    return document


def _wrapper_key(document: Record, fields: Fields) -> str | None:
    """Return the key that holds the concepts, if this mapping only wraps them."""
    filled = [key for key, value in document.items() if isinstance(value, list | dict) and value]
    named = [key for key in filled if fields.role(key) in ("children", "path")]
    holding = [key for key in filled if fields.holds_records(document[key])]
    lists = [key for key in holding if isinstance(document[key], list)]
    for key in named:  # flat records under their ids
        if isinstance(document[key], dict) and flat_records(document[key], fields):
            return key
    if len(lists) == 1 and lists == named:  # a root with no name, around records with names
        items = (item if isinstance(item, dict) else {} for item in document[lists[0]])
        is_nameless = not fields.label_key(document) and all(map(fields.label_key, items))
        if is_nameless:
            return lists[0]
    if fields.is_record(document):  # its name is the file's title, unless concepts have its form
        inner = next((key for key in named if key in lists and key != "children"), None)
        if (
            not inner
            or fields.key(document, "id")
            or schemas.parse(inner).kind in ("child", "sublevel")
        ):
            return None
        return None if any(isinstance(r, dict) and inner in r for r in document[inner]) else inner
    if len(filled) == 1 and named and (named[0].islower() or holding or len(document) > 1):
        has_leaves = any(value in (None, [], {}) for value in document.values())
        return None if has_leaves and not holding else named[0]
    if len(lists) == 1 and lists[0][:1].islower():
        return lists[0]
    has_metadata = {"meta", "metadata", "version", "info"}.intersection(document)
    return named[0] if len(named) == 1 and has_metadata else None


def flat_records(document: Any, fields: Fields) -> list[Record]:
    """Return the document's records if none is nested in another, or else an empty list."""
    if isinstance(document, dict) and not fields.is_record(document):  # records under their ids
        values = document.values()
        keys = (key for value in values if isinstance(value, dict) for key in value)
        if "parent" not in map(fields.role, keys) and not codes.is_hierarchy(list(document)):
            return []
        if not all(v == {} or fields.is_record(v) or fields.is_description(v) for v in values):
            return []
        document = [{"id": key, **record} for key, record in document.items()]
    if not isinstance(document, list) or not all(isinstance(item, dict) for item in document):
        return []
    records = list(map(fields.merged, document))
    ids = {
        v for r in records for k, v in r.items() if isinstance(v, str) and fields.role(k) == "id"
    }
    for record in records:
        if not any(isinstance(value, str) for value in record.values()):
            return []
        for value in filter(None, map(record.get, fields.child_keys(record))):
            if isinstance(value, dict) or not isinstance(value[0], str) or value[0] not in ids:
                return []
    return records
