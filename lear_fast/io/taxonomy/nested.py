"""Concepts within concepts: records with children, or mappings of mappings and lists."""

from itertools import islice
from typing import Any

from ...support.messages import preview
from ...support.states import check_version
from ..files import FileError, PathLike
from ..hierarchy import Draft, Listing
from ..table import frames, headers
from . import obographs, paths, roles, tabular
from .records import (
    cell_of,
    describes,
    holds_records,
    is_record,
    key_of,
    keys_below,
    label_key,
    opened,
    role_of,
)
from .roles import Columns
from .walking import Walk

VERSION = 1  # of the JSON that we write


def read(path: PathLike, document: Any, columns: Columns, language: str) -> Draft:
    if isinstance(document, dict) and document.get("kind") == "taxonomy" and "concepts" in document:
        return _our_own(path, document)
    if obographs.is_graph(document):
        return obographs.read(path, document)
    unused: dict[str, None] = {}
    if isinstance(document, dict) and "nodes" in document and {"edges", "links"} & document.keys():
        problem = "it lists nodes and edges apart: give records that name their parents"
        raise FileError(path, problem)
    document = _by_row(document) or _unwrapped(document, unused, language)
    if (records := _flat(document, language)) is not None:
        keys = list(dict.fromkeys(key for record in records for key in record))
        if len(keys) * len(records) > 100_000 + 100 * sum(map(len, records)):
            raise FileError(path, "its records have few keys in common: give them the same ones")
        cells = [[_cell(key, record.get(key), language) for record in records] for key in keys]
        table = frames.table(path, keys, cells)
        draft = tabular.read(table, roles.require(table, columns, language))
    elif columns is not None:
        raise FileError(path, "columns= is for tables and flat records, and this file is nested")
    elif isinstance(document, list) and all(isinstance(item, str) for item in document):
        table = frames.table(path, [0], [document])
        draft = tabular.read(table, roles.require(table, None, language))
    else:
        draft = Walk(path, language, unused).draft(document)
    if unused:
        draft.notes.append(f"keys not used: {preview(unused, 30)}")
    return draft


def _our_own(path: PathLike, document: dict[str, Any]) -> Draft:
    try:
        check_version({"version": int(document.get("format_version", 1))}, "taxonomy", VERSION)
        records = document["concepts"]
        ids, labels, definitions = (
            [record["id"] if key == "id" else record.get(key, "") for record in records]
            for key in ("id", "label", "definition")
        )
        groups = [[r.get(key, []) for r in records] for key in ("parents", "synonyms")]
        parents, synonyms = map(Listing.of, groups)
        "".join([*ids, *labels, *definitions, *parents.texts, *synonyms.texts])
        if not all(ids) or not all(isinstance(g, list) for group in groups for g in group):
            raise TypeError
    except (TypeError, KeyError, AttributeError):
        problem = "give each concept an id and a label as text, and lists of parents and synonyms"
        raise FileError(path, problem) from None
    return Draft("records", ids, labels, parents, synonyms, definitions)


def _cell(key: str, value: Any, language: str) -> Any:
    cell = cell_of(value, language)
    stepped = isinstance(cell, list) and role_of(key) == "path"
    return paths.JOINT.join(map(frames.text, cell)) if stepped else cell


def _by_row(document: Any) -> list[dict[str, Any]]:
    """The records of a table that is kept by column, as pandas writes it, or of ids and paths."""
    if not isinstance(document, dict):
        return []
    names, rows = document.get("columns"), document.get("data")
    if (
        isinstance(names, list)
        and isinstance(rows, list)
        and all(isinstance(r, list) for r in rows)
    ):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    parts = list(document.values())
    if all(isinstance(part, str) for part in parts) and paths.JOINT in "".join(parts):
        return [{"id": key, "path": text} for key, text in document.items()]
    kinds = {headers.parse(key).kind for key in islice(document, 100)}
    columns = [
        list(p.values()) if isinstance(p, dict) else p for p in parts if isinstance(p, list | dict)
    ]
    if len(columns) < len(parts) or len(set(map(len, columns))) != 1:
        return []
    headed = "parent" in kinds and len(kinds - {""}) > 1
    if not headed or any(isinstance(cell, dict) for column in columns for cell in column):
        return []
    return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]


def _unwrapped(document: Any, unused: dict[str, None], language: str) -> Any:
    """Without the mappings around the concepts, such as {"version": 2, "categories": [...]}."""
    while isinstance(document, dict):
        parts = [key for key, value in document.items() if isinstance(value, list | dict) and value]
        holders = [key for key in parts if role_of(key) in ("children", "path")]
        holding = [key for key in parts if holds_records(document[key], language)]
        listing = [key for key in holding if isinstance(document[key], list)]
        tables = [key for key in holders if isinstance(document[key], dict)]
        if tables := [key for key in tables if _flat(document[key], language)]:
            key: str | None = tables[0]
        elif (
            len(listing) == 1
            and listing == holders
            and _is_nameless(document, listing[0], language)
        ):
            key = listing[0]
        elif is_record(document, language):  # the file's own title, if no concept looks like it
            key = next((k for k in holders if k in listing and k != "children"), None)
            inner = [item for item in document[key] if isinstance(item, dict)] if key else []
            titled = key and headers.parse(key).kind not in ("child", "sublevel")
            if not titled or any(key in item for item in inner) or key_of(document, "id", language):
                break
        elif len(parts) == 1 and holders and (holders[0].islower() or holding or len(document) > 1):
            key = holders[0]
            if any(value in (None, [], {}) for value in document.values()) and not holding:
                break
        elif len(listing) == 1 and listing[0][:1].islower():
            key = listing[0]
        elif len(holders) == 1 and {"meta", "metadata", "version", "info"}.intersection(document):
            key = holders[0]
        else:
            break
        assert key is not None
        unused.update(dict.fromkeys(other for other in document if other != key))
        document = document[key]
    return document


def _is_nameless(record: dict[str, Any], key: str, language: str) -> bool:
    """Though it may have an id, and those within it have names."""
    named = (isinstance(item, dict) and label_key(item, language) for item in record[key])
    return not label_key(record, language) and all(named)


def _flat(document: Any, language: str) -> list[dict[str, Any]] | None:
    """The records, if none holds another."""
    if isinstance(document, dict) and not is_record(document, language):
        if not any(isinstance(v, dict) and "parent" in map(role_of, v) for v in document.values()):
            return None
        if not all(is_record(v, language) or describes(v) or v == {} for v in document.values()):
            return None
        document = [{"id": key, **record} for key, record in document.items()]
    if not isinstance(document, list) or not all(isinstance(item, dict) for item in document):
        return None
    document = [opened(record, language) for record in document]
    keys = {key for record in document for key in record}
    ids = {
        record.get(key)
        for key in keys
        if role_of(key) == "id"
        for record in document
        if isinstance(record.get(key), str)
    }
    for record in document:
        if not any(isinstance(value, str) for value in record.values()):
            return None
        for value in map(record.__getitem__, keys_below(record, language)):
            if value:
                first = next(iter(value))
                if isinstance(value, dict) or not isinstance(first, str) or first not in ids:
                    return None
    return document or None
