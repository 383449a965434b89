"""The walk down a nested document, which makes a concept of each record and key."""

from collections.abc import Iterator
from typing import Any

from ...support.messages import printable, warn
from ..files import FileError, PathLike
from ..hierarchy import Draft, Listing, note
from ..table import headers, lists
from . import documents, paths, tabular
from .records import (
    cell_of,
    describes,
    is_record,
    key_of,
    keys_below,
    label_key,
    opened,
    role_of,
    text_of,
)

KEYS_ARE_GENERAL = "nested keys"


class Walk:
    def __init__(self, path: PathLike, language: str, unused: dict[str, None]) -> None:
        self.path, self.language, self.unused = path, language, unused
        self.found = Draft(KEYS_ARE_GENERAL, [], [], Listing([], []), Listing([], []))
        self.budget = paths.Budget(path)
        self.obsolete: list[str] = []
        self.values: list[str] = []
        self.defined: dict[str, str] = {}  # by a key that stands among the children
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
        found.definitions = list(map(self.defined.get, found.ids, found.definitions))
        if found.layout == KEYS_ARE_GENERAL:
            paths.join_chains(found)
        found.notes += note("obsolete, and left out", self.obsolete)
        if self.values:
            found.notes += note("values of keys, not read", self.values)
            warn(f"{printable(self.path)}: {found.notes[-1]}. Put a lone child in a list")
        return found

    def _visit(self, value: Any, parent: str, path: str) -> Iterator[tuple[Any, str, str]]:
        """Adds the concepts at the top of `value`, and gives what they hold."""
        value = opened(value, self.language)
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
        elif is_record(value, self.language) or describes(value):
            yield from self._record(value, "", parent, path)
        elif isinstance(value, dict):
            for key, inner in value.items():
                if is_record(inner, self.language) or describes(inner):
                    yield from self._record(inner, key.strip(), parent, path)
                elif (
                    parent
                    and isinstance(inner, str)
                    and key.islower()
                    and role_of(key) == "definition"
                ):
                    self.defined[parent] = inner.strip()
                elif not key.strip() or (len(value) == 1 and _is_holder(key, inner)):
                    yield inner, parent, path
                else:
                    self.values += [inner] * (isinstance(inner, str) and bool(inner))
                    yield inner, *self._add("", key.strip(), parent, path)

    def _record(
        self, record: dict[str, Any], key: str, parent: str, path: str
    ) -> Iterator[tuple[Any, str, str]]:
        found, language = self.found, self.language
        found.layout = "nested records"
        fields = [key_of(record, "id", language), label_key(record, language)]
        fields.append(key_of(record, "definition", language))
        name, label, definition = (text_of(record[f], language) if f else "" for f in fields)
        if label and not name and key != label:
            name = key
        label = label or key
        below = keys_below(record, language)
        flags = [k for k in record if role_of(k) == "obsolete"]
        if any(tabular.is_obsolete(str(record[k]), flag="status" not in k.lower()) for k in flags):
            self.obsolete.append(label or name)
            parent = ""
        elif (name or label) and not _only_groups(record, below, name):
            row = len(found.ids)
            parent, path = self._add(name, label, parent, path)
            found.definitions[row] = definition
            for other, value in record.items():
                role = role_of(other)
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
    cell = cell_of(value, language)
    texts = cell if isinstance(cell, list) else lists.split(cell) if isinstance(cell, str) else []
    return [text.strip() for text in texts if isinstance(text, str) and text.strip()]


def _is_holder(key: str, value: Any) -> bool:
    """As "children" is in a record that has no name."""
    listed = isinstance(value, list) and all(isinstance(item, dict) for item in value)
    return listed and key.startswith("child") and role_of(key) == "children"


def _states_parent(record: dict[str, Any], language: str) -> bool:
    keys = [key for key in record if headers.parse(key)[:3] == ("parent", "id", "parent")]
    return any(record[key] for key in keys) and bool(key_of(record, "id", language))


def _only_groups(record: dict[str, Any], below: list[str], name: str) -> bool:
    """A record with no id is no concept, if those within it give their parents by id."""
    inner = [item for key in below for item in record[key]]
    keyed = (isinstance(i, dict) and {"id", "parent"} <= set(map(role_of, i)) for i in inner)
    return not name and bool(inner) and "parent" not in map(role_of, record) and all(keyed)
