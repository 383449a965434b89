"""Concepts within concepts: records with children, or mappings of mappings and lists."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ...support.states import check_version
from ...support.wording import preview, printable, warn
from ..hierarchy import Draft, Listing, note
from ..ontologies import obographs
from ..streams import FileError, PathLike
from ..tables import frames, headers, lists
from . import documents, paths, roles, tabular
from .roles import Columns

VERSION = 1  # of the JSON that we write
KEYS_ARE_GENERAL = "nested keys"

# Keys that hold concepts and are none, in the singular as headers.parse gives them.
_HOLDERS = {"taxonomy", "tree", "root", "data", "result", "record", "row", "value", "entry"}
_HOLDERS |= {"vertical", "member", "kid", "sub", "hierarchy"}
_BELOW = ("child", "sublevel", "group", "rank", "item", "term")


def read(path: PathLike, document: Any, columns: Columns, language: str) -> Draft:
    if isinstance(document, dict) and document.get("kind") == "taxonomy" and "concepts" in document:
        return _our_own(path, document)
    if obographs.is_graph(document):
        return obographs.read(path, document)
    unused: dict[str, None] = {}
    document = _unwrapped(document, unused, language)
    if (records := _flat(document, language)) is not None:
        keys = list(dict.fromkeys(key for record in records for key in record))
        if len(keys) * len(records) > 100_000 + 100 * sum(map(len, records)):
            raise FileError(path, "its records have few keys in common: give them the same ones")
        cells = [[_cell(record.get(key), language) for record in records] for key in keys]
        table = frames.table(path, keys, cells)
        draft = tabular.read(
            table, roles.find(table, columns, language) or tabular.pair_plan(table)
        )
    elif columns is not None:
        raise FileError(path, "columns= is for tables and flat records, and this file is nested")
    elif isinstance(document, list) and all(isinstance(item, str) for item in document):
        table = frames.table(path, [0], [document])
        draft = tabular.read(table, roles.find(table, None, language) or tabular.pair_plan(table))
    else:
        draft = _Walk(path, language, unused).draft(document)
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


@lru_cache(4096)
def _role(key: str) -> str:
    name = headers.parse(key)
    if name.kind in _BELOW and name.form:
        return "children" if name.kind == "child" and headers.is_plural(key) else name.form
    if key in ("text", "value"):  # as tree widgets have it
        return "caption"
    return "children" if name.kind in _BELOW or key.lower().rstrip("s") in _HOLDERS else name.kind


def _text(value: Any, language: str) -> str:
    """Plain, or by language as in {"en": "Tea", "de": "Tee"}."""
    if isinstance(value, dict):
        tags = (tag for tag in value if tag.lower().replace("_", "-").startswith(f"{language}-"))
        value = value.get(language, value.get(next(tags, "")))
    return value.strip() if isinstance(value, str) else ""


def _field(record: dict[str, Any], role: str, language: str) -> str | None:
    """The key that plays a role. A plain "name" goes before "file name"."""
    keys = [key for key in record if _role(key) == role and _text(record[key], language)]
    if len(keys) > 1:
        names = {key: headers.parse(key) for key in keys}
        keys.sort(key=lambda k: (names[k].language not in ("", language[:2]), len(names[k].stem)))
    return keys[0] if keys else None


def _label_key(record: dict[str, Any], language: str) -> str | None:
    found = _field(record, "label", language) or _field(record, "caption", language)
    # {"category": "Tea"} names one, as {"categories": [...]} holds several.
    named = (key for key in record if isinstance(record[key], str) and _role(key) == "children")
    return found or next((key for key in named if not headers.is_plural(key)), None)


def _is_record(value: Any, language: str) -> bool:
    if not isinstance(value, dict):
        return False
    return bool(_label_key(value, language) or _field(value, "id", language))


def _holds_records(value: Any, language: str) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return _is_record(value, language) or any(_is_record(item, language) for item in items)


def _describes(value: Any) -> bool:
    """Whether this is a record whose name is the key above it, and not more concepts."""
    if not isinstance(value, dict):
        return False
    known = ("children", "synonyms", "definition", "parent", "obsolete")
    parts = [key for key in value if not isinstance(value[key], str | bool)]
    plain = [
        key for key in value if key[:1].islower() and _role(key) in known and value[key] is not None
    ]
    told = any(headers.parse(key).kind not in (*_BELOW[2:], "") for key in plain)
    return told and all(key[:1].islower() and _role(key) in known for key in parts)


def _unwrapped(document: Any, unused: dict[str, None], language: str) -> Any:
    """Without the mappings around the concepts, such as {"version": 2, "categories": [...]}."""
    while isinstance(document, dict):
        parts = [key for key, value in document.items() if isinstance(value, list | dict) and value]
        holders = [key for key in parts if _role(key) in ("children", "path")]
        holding = [key for key in parts if _holds_records(document[key], language)]
        listing = [key for key in holding if isinstance(document[key], list)]
        if _is_record(document, language):  # the file's own title, if no concept looks like it
            key = next((k for k in holders if k in listing and k != "children"), None)
            inner = [item for item in document[key] if isinstance(item, dict)] if key else []
            titled = key and headers.parse(key).kind not in ("child", "sublevel")
            if not titled or any(key in item for item in inner) or _field(document, "id", language):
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


def _flat(document: Any, language: str) -> list[dict[str, Any]] | None:
    """The records, if none holds another."""
    if isinstance(document, dict) and not _is_record(document, language):
        if not any(isinstance(v, dict) and "parent" in map(_role, v) for v in document.values()):
            return None
        if not all(_is_record(v, language) or _describes(v) or v == {} for v in document.values()):
            return None
        document = [{"id": key, **record} for key, record in document.items()]
    if not isinstance(document, list) or not all(isinstance(item, dict) for item in document):
        return None
    keys = {key for record in document for key in record}
    ids = {
        record.get(key)
        for key in keys
        if _role(key) == "id"
        for record in document
        if isinstance(record.get(key), str)
    }
    for record in document:
        if not any(isinstance(value, str) for value in record.values()):
            return None
        for key, value in record.items():
            if value and isinstance(value, list | dict) and _role(key) == "children":
                first = next(iter(value))
                if isinstance(value, dict) or not isinstance(first, str) or first not in ids:
                    return None
    return document or None


def _cell(value: Any, language: str) -> Any:
    """A parent may be a record too."""
    if isinstance(value, list):
        return [_cell(item, language) for item in value if not isinstance(item, list)]
    if not isinstance(value, dict):
        return value
    key = _field(value, "id", language) or _label_key(value, language)
    return _text(value[key] if key else value, language)


class _Walk:
    def __init__(self, path: PathLike, language: str, unused: dict[str, None]) -> None:
        self.path, self.language, self.unused = path, language, unused
        self.found = Draft(KEYS_ARE_GENERAL, [], [], Listing([], []), Listing([], []))
        self.budget = paths.Budget(path)
        self.obsolete: list[str] = []
        self.values: list[str] = []
        self.stated: list[tuple[int, str]] = []  # the parents that records name themselves
        self.bare: dict[int, str] = {}  # children given as text, which may be ids

    def draft(self, document: Any) -> Draft:
        pending = [self._visit(document, "", "")]
        while pending:
            if (step := next(pending[-1], None)) is None:
                pending.pop()
            elif len(pending) > documents.MAX_DEPTH:
                raise documents.too_deep(self.path)
            else:
                pending.append(self._visit(*step))
        found = self.found
        given = {name for row, name in enumerate(found.ids) if row not in self.bare}
        for row, text in self.bare.items():
            if text in given and found.layout != KEYS_ARE_GENERAL and found.ids[row] != text:
                found.ids[row], found.labels[row] = text, ""
        rows, parents = found.parents
        placed = set(rows)
        stated = [(row, name) for row, name in self.stated if name in given or row not in placed]
        stated = [
            (row, name)
            for row, name in stated
            if name in given or name not in ("null", "0", "-1", "#")
        ]
        found.parents = Listing([*rows, *(r for r, _ in stated)], parents + [n for _, n in stated])
        if not found.parents.texts:
            problem = "no concept stands within another: nest them, or give records with parents"
            raise FileError(self.path, problem)
        found.notes += note("obsolete, and left out", self.obsolete)
        if self.values:
            found.notes += note("values of keys, not read", self.values)
            warn(f"{printable(self.path)}: {found.notes[-1]}. Put a lone child in a list")
        return found

    def _visit(self, value: Any, parent: str, path: str) -> Iterator[tuple[Any, str, str]]:
        """Adds the concepts at the top of `value`, and gives what they hold."""
        if isinstance(value, list):
            if value and all(isinstance(item, list) and item for item in value) and not parent:
                problem = "lists within a list tell no direction: give records with named keys"
                raise FileError(self.path, problem)
            for item in value:
                if not isinstance(item, str):
                    yield item, parent, path
                elif item.strip():
                    self.bare[len(self.found.ids)] = item.strip()
                    self._add("", item.strip(), parent, path)
        elif _is_record(value, self.language) or _describes(value):
            yield from self._record(value, "", parent, path)
        elif isinstance(value, dict):
            for key, inner in value.items():
                if _is_record(inner, self.language) or _describes(inner):
                    yield from self._record(inner, key.strip(), parent, path)
                elif not key.strip():
                    yield inner, parent, path
                else:
                    self.values += [inner] * (isinstance(inner, str) and bool(inner))
                    yield inner, *self._add("", key.strip(), parent, path)

    def _record(
        self, record: dict[str, Any], key: str, parent: str, path: str
    ) -> Iterator[tuple[Any, str, str]]:
        found, language = self.found, self.language
        found.layout = "nested records"
        fields = [_field(record, "id", language), _label_key(record, language)]
        fields.append(_field(record, "definition", language))
        name, label, definition = (_text(record[f], language) if f else "" for f in fields)
        if label and not name and key != label:
            name = key
        label = label or key
        below = [
            k for k, v in record.items() if _role(k) == "children" and isinstance(v, list | dict)
        ]
        flags = [k for k in record if _role(k) == "obsolete"]
        if any(tabular.is_obsolete(str(record[k]), flag="status" not in k.lower()) for k in flags):
            self.obsolete.append(label or name)
            parent = ""
        elif (name or label) and not _only_groups(record, below, name):
            row = len(found.ids)
            parent, path = self._add(name, label, parent, path)
            found.definitions[row] = definition
            for other, value in record.items():
                role = _role(other)
                if role == "synonyms" or (role == "parent" and "ancestor" not in other.lower()):
                    fields.append(other)
                    texts = _texts(value, language)
                    if role == "parent":
                        self.stated += [(row, text) for text in texts]
                    else:
                        found.synonyms.rows.extend([row] * len(texts))  # type: ignore[union-attr]
                        found.synonyms.texts.extend(texts)
        for other, value in record.items():
            if other not in (*fields, *below, *flags) and value not in (None, "", [], {}):
                self.unused[other] = None
        for other in below:
            for item in record[other] if isinstance(record[other], list) else [record[other]]:
                # A record that names its own parent may be listed at any depth.
                placed = isinstance(item, dict) and _states_parent(item, language)
                yield [item], "" if placed else parent, path

    def _add(self, name: str, label: str, parent: str, path: str) -> tuple[str, str]:
        found = self.found
        path = self.budget.spend(path + paths.JOINT * bool(path) + (label or name), label or name)
        if parent:
            found.parents.rows.append(len(found.ids))  # type: ignore[union-attr]
            found.parents.texts.append(parent)
        found.ids.append(name or path)
        found.labels.append(label)
        found.definitions.append("")
        return name or path, path


def _texts(value: Any, language: str) -> list[str]:
    if isinstance(value, dict) and language in value:
        value = value[language]
    cell = _cell(value, language)
    texts = cell if isinstance(cell, list) else lists.split(cell) if isinstance(cell, str) else []
    return [text.strip() for text in texts if isinstance(text, str) and text.strip()]


def _states_parent(record: dict[str, Any], language: str) -> bool:
    keys = [key for key in record if headers.parse(key)[:3] == ("parent", "id", "parent")]
    return any(record[key] for key in keys) and bool(_field(record, "id", language))


def _only_groups(record: dict[str, Any], below: list[str], name: str) -> bool:
    """A record with no id is no concept, if those within it give their parents by id."""
    inner = [item for key in below for item in record[key]]
    keyed = (isinstance(i, dict) and {"id", "parent"} <= set(map(_role, i)) for i in inner)
    return not name and bool(inner) and "parent" not in map(_role, record) and all(keyed)
