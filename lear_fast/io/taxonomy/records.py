"""What the keys of a JSON or YAML record stand for."""

import re
from functools import lru_cache
from typing import Any

from ..table import headers

# Keys that hold concepts and are none, in the singular as headers.parse gives them.
_HOLDERS = {"taxonomy", "tree", "root", "data", "result", "record", "row", "value", "entry"}
_HOLDERS |= {"vertical", "member", "kid", "sub", "hierarchy"}
_WRAPPERS = {"data", "fields", "attributes", "properties", "node", "category", "concept"}
_ASIDE = re.compile(
    "attr|propert|transl|lang|locale|image|link|relat|ref|example|source|meta", re.I
)
_BELOW = ("child", "sublevel", "group", "rank", "item", "term")


@lru_cache(4096)
def role_of(key: str) -> str:
    name = headers.parse(key)
    if name.kind in _BELOW and name.form:
        return "children" if name.kind == "child" and headers.is_plural(key) else name.form
    if key == "pk":
        return "id"
    if re.match("child(ren)?(?![a-z])", key) and not name.form:  # as "childCategoryNodes"
        return "children"
    if key in ("text", "value"):  # as tree widgets have it
        return "caption"
    return "children" if name.kind in _BELOW or key.lower().rstrip("s") in _HOLDERS else name.kind


def text_of(value: Any, language: str) -> str:
    """Plain, or by language as in {"en": "Tea", "de": "Tee"}."""
    if isinstance(value, dict):
        tags = (tag for tag in value if tag.lower().replace("_", "-").startswith(f"{language}-"))
        value = value.get(language, value.get(next(tags, "$oid")))  # or as MongoDB has an id
    return value.strip() if isinstance(value, str) else ""


def key_of(record: dict[str, Any], role: str, language: str) -> str | None:
    """The key that plays a role. A plain "name" goes before "file name"."""
    keys = [key for key in record if role_of(key) == role and text_of(record[key], language)]
    if len(keys) > 1:
        names = {key: headers.parse(key) for key in keys}
        keys.sort(key=lambda k: (names[k].language not in ("", language[:2]), len(names[k].stem)))
    return keys[0] if keys else None


def label_key(record: dict[str, Any], language: str) -> str | None:
    found = key_of(record, "label", language) or key_of(record, "caption", language)
    # {"category": "Tea"} names one, as {"categories": [...]} holds several.
    named = (key for key in record if isinstance(record[key], str) and role_of(key) == "children")
    return found or next((key for key in named if not headers.is_plural(key)), None)


def opened(value: Any, language: str) -> Any:
    """A record may keep its own fields apart, as in {"data": {"name": ...}, "children": [...]}."""
    if not isinstance(value, dict):
        return value
    inner = [key for key in _WRAPPERS.intersection(value) if isinstance(value[key], dict)]
    if len(inner) != 1 or label_key(value, language):
        return value
    own = value[inner[0]]
    if not label_key(own, language) or keys_below(own, language):
        return value
    return {key: part for key, part in value.items() if key != inner[0]} | own


def keys_below(record: dict[str, Any], language: str) -> list[str]:
    """Those of its children: by their names, or else the one that lists records like itself."""
    parts = [key for key, value in record.items() if isinstance(value, list | dict)]
    if named := [key for key in parts if role_of(key) == "children"]:
        return named
    label = label_key(record, language)
    alike = [
        key
        for key in parts
        if not role_of(key)
        and not _ASIDE.search(key)
        and isinstance(record[key], list)
        and any(isinstance(item, dict) and label in item for item in record[key][:1])
    ]
    return alike if len(alike) == 1 and "parent" not in map(role_of, record) else []


def is_record(value: Any, language: str) -> bool:
    if not isinstance(value, dict):
        return False
    return bool(label_key(value, language) or key_of(value, "id", language))


def holds_records(value: Any, language: str) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return is_record(value, language) or any(is_record(item, language) for item in items)


def describes(value: Any) -> bool:
    """Whether this is a record whose name is the key above it, and not more concepts."""
    if not isinstance(value, dict):
        return False
    known = ("children", "synonyms", "definition", "parent", "obsolete")
    parts = [key for key in value if not isinstance(value[key], str | bool)]
    plain = [
        key
        for key in value
        if key[:1].islower() and role_of(key) in known and value[key] is not None
    ]
    told = any(headers.parse(key).kind not in (*_BELOW[2:], "") for key in plain)
    return told and all(key[:1].islower() and role_of(key) in known for key in parts)


def cell_of(value: Any, language: str) -> Any:
    """A parent may be a record too."""
    if isinstance(value, list):
        return [cell_of(item, language) for item in value if not isinstance(item, list)]
    if not isinstance(value, dict):
        return value
    key = key_of(value, "id", language) or label_key(value, language)
    return text_of(value[key] if key else value, language)
