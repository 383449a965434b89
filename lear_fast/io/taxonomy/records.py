"""The roles of the keys in JSON and YAML records."""

import re
from functools import cache
from typing import Any

from ..table import schemas

Record = dict[str, Any]

_CONTAINERS = {"taxonomy", "tree", "root", "data", "result", "record", "row", "value", "entry"}
_CONTAINERS |= {"vertical", "member", "kid", "sub", "hierarchy"}
_WRAPPERS = {"data", "fields", "attributes", "properties", "node", "category", "concept"}
_GENERIC = ("group", "rank", "item", "term")
_DETAILS = ("children", "synonyms", "definition", "parent", "obsolete")
_METADATA = re.compile(
    "attr|propert|transl|lang|locale|image|link|relat|ref|example|source|meta", re.I
)
_PARTS = re.compile(r"(has.?)?(part|component|ingredient|accessor(y|ie))s?", re.I)


def _role(key: str) -> str:
    """Return a key's role: "children", "caption", or a kind of column. It may be empty."""
    name = schemas.parse(key)
    below = name.kind in ("child", "sublevel", *_GENERIC)
    if below and name.form:
        return "children" if name.kind == "child" and schemas.is_plural(key) else name.form
    if key == "pk":
        return "id"
    if key in ("text", "value"):  # the label, in tree widgets
        return "caption"
    prefixed = re.match("child(ren)?(?![a-z])", key) and not name.form  # "childCategoryNodes"
    return "children" if below or prefixed or key.lower().rstrip("s") in _CONTAINERS else name.kind


class Fields:
    """Finds the fields of the records in one document."""

    def __init__(self, document: Any, language: str) -> None:
        self.language, self.role = language, cache(_role)
        listing, recursive, pending = set[str](), set[str](), [(document, "")]
        while pending:
            value, above = pending.pop()
            if isinstance(value, list):
                pending += [(item, above) for item in value if isinstance(item, dict | list)]
            elif isinstance(value, dict):
                pending += [(v, k) for k, v in value.items() if v and isinstance(v, dict | list)]
                listing.update(k for k, v in value.items() if v and isinstance(v, list))
                if isinstance(value.get(above), list):
                    recursive.add(above)
        # The keys that are repeated at each level show how this document nests its concepts.
        self._nesting = {key for key in recursive if self.role(key) == "children"}
        self._has_parts = any(map(_PARTS.fullmatch, listing)) and "children" in map(
            self.role, listing
        )

    def text(self, value: Any) -> str:
        """Return plain text, the wanted language of {"en": "Tea", "de": "Tee"}, or a MongoDB id."""
        if isinstance(value, dict):
            prefix = f"{self.language}-"
            tags = (tag for tag in value if tag.lower().replace("_", "-").startswith(prefix))
            value = value.get(self.language, value.get(next(tags, "$oid")))
        return value.strip() if isinstance(value, str) else ""

    def key(self, record: Record, role: str) -> str | None:
        """Return the key that holds text in this role, preferring "name" to "file name"."""
        keys = [key for key, value in record.items() if self.text(value) and self.role(key) == role]
        if len(keys) > 1:
            names, ours = {key: schemas.parse(key) for key in keys}, ("", self.language[:2])
            keys.sort(key=lambda k: (names[k].language not in ours, len(names[k].stem)))
        return keys[0] if keys else None

    def label_key(self, record: Record) -> str | None:
        # {"category": "Tea"} names one concept, whereas {"categories": [...]} holds several.
        named = (k for k, v in record.items() if isinstance(v, str) and self.role(k) == "children")
        singular = (key for key in named if not schemas.is_plural(key))
        return self.key(record, "label") or self.key(record, "caption") or next(singular, None)

    def merged(self, value: Any) -> Any:
        """Merge a record with its inner fields, as in {"data": {"name": ...}, "nodes": []}."""
        if not isinstance(value, dict):
            return value
        inner = [key for key in _WRAPPERS if isinstance(value.get(key), dict)]
        if len(inner) != 1 or self.label_key(value):
            return value
        own = value[inner[0]]
        if not self.label_key(own) or self.child_keys(own):
            return value
        return {key: part for key, part in value.items() if key != inner[0]} | own

    def child_keys(self, record: Record) -> list[str]:
        """Return the keys that are named as children, or else the only one that lists records."""
        keys = [k for k, v in record.items() if isinstance(v, list | dict)]
        if named := [key for key in keys if self.role(key) == "children"]:
            return named
        if self._nesting or "parent" in map(self.role, record):
            return []
        keys = self.record_lists(record)
        return keys if len(keys) == 1 else []

    def record_lists(self, record: Record) -> list[str]:
        """Return the keys of unknown role that list records labelled in the same way as this."""
        label = self.label_key(record)
        return [
            key
            for key, value in record.items()
            if isinstance(value, list)
            and value
            and isinstance(value[0], dict)
            and label in value[0]
            if not self.role(key) and not _METADATA.search(key)
            if not (self._has_parts and _PARTS.fullmatch(key))
        ]

    def is_record(self, value: Any, *, listed: bool = False) -> bool:
        """Return whether a value is a mapping with a label or an id.

        Outside a list, a mapping's keys may be concepts, so "Name tags" is not taken for a name.
        """
        key = isinstance(value, dict) and (self.label_key(value) or self.key(value, "id"))
        if not key or listed or " " not in key or schemas.parse(key).language:
            return bool(key)
        return bool(schemas.parse(key.split()[-1]).form or self.child_keys(value))

    def holds_records(self, value: Any) -> bool:
        items = value.values() if isinstance(value, dict) else value
        return self.is_record(value) or any(self.is_record(item, listed=True) for item in items)

    def is_description(self, value: Any) -> bool:
        """Return whether a value holds only the details of a concept that its key names."""
        if not isinstance(value, dict):
            return False

        def is_detail(key: str) -> bool:
            return key[:1].islower() and self.role(key) in _DETAILS

        if not all(isinstance(part, str | bool) or is_detail(key) for key, part in value.items()):
            return False
        details = (key for key, part in value.items() if part is not None and is_detail(key))
        return any(schemas.parse(key).kind not in (*_GENERIC, "") for key in details)

    def cell(self, value: Any) -> Any:
        """Reduce a value to text or a list of texts. A record is reduced to its id or label."""
        if isinstance(value, list):
            return [self.cell(item) for item in value if not isinstance(item, list)]
        if not isinstance(value, dict):
            return value
        key = self.key(value, "id") or self.label_key(value)
        return self.text(value[key] if key else value)
