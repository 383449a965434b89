"""Additions to nested JSON and YAML, in the form of the file's own records or keys."""

import warnings
from typing import Any

from ...io.files import FileError
from ...io.taxonomy import nested, traversal
from ...io.taxonomy.records import Fields, Record
from ..concept import Concept
from .document import DocumentEditor
from .grids import RecordGrid
from .table import TableWriter
from .update import Update


def write_saved(update: Update, editor: DocumentEditor) -> bytes:
    """Add to the JSON that `Taxonomy.save` writes."""
    update.assign_ids(update.next_id)
    records = {record["id"]: record for record in editor.document["concepts"]}
    for name, texts in update.synonyms.items():
        editor.extend(records[name], "synonyms", texts)
    for concept in update.concepts:
        record = vars(concept) | {"parents": [*concept.parents], "synonyms": [*concept.synonyms]}
        editor.append(editor.document["concepts"], record)
    return editor.result()


class NestedWriter:
    def __init__(self, update: Update, editor: DocumentEditor, fields: Fields, body: Any) -> None:
        self.update, self.editor, self.fields = update, editor, fields
        walk = traversal.Traversal(update.source.path, fields)
        walk.read(body)
        self.places = dict(zip(walk.ids, walk.places, strict=True))
        for name, label, place in zip(walk.ids, walk.labels, walk.places, strict=True):
            # Of a concept's several places, the one with its record or its children counts.
            if label and isinstance(place[0][place[1]], list | dict):
                self.places[name] = place
        self.below: dict[str | None, list[Concept]] = {}
        self.keys: dict[str, str] = {}  # by role: the key that the records use
        self.wrapper = ""  # the key around a record's fields, as in {"data": {"name": ...}}
        self.is_keyed = self.has_records = self.has_numbers = False
        for held, at in walk.places:
            if self._is_record(held, at):
                self._learn(held, at)

    def _record(self, held: Any, at: Any) -> Any:
        return self.fields.merged(held[at]) if isinstance(held, list) or not at else held[at]

    def _is_record(self, held: Any, at: Any) -> bool:
        value = self._record(held, at)
        is_named = self.fields.is_record(value, listed=isinstance(held, list))
        return is_named or self.fields.is_description(value)

    def _learn(self, held: Any, at: Any) -> None:
        fields, record = self.fields, self._record(held, at)
        found = {role: fields.key(record, role) for role in ("id", "definition", "parent")}
        found["label"] = fields.label_key(record)
        found["synonyms"] = next((k for k in record if fields.role(k) == "synonyms"), None)
        if record is not held[at]:
            self.wrapper = next(key for key in held[at] if key not in record)
        for key in fields.child_keys(record)[:1]:
            found["children"], self.is_keyed = key, isinstance(record[key], dict)
        if found["id"] in held[at] and "id" not in self.keys:
            self.has_numbers = self.editor.is_number(held[at], found["id"])
        self.keys |= {role: key for role, key in found.items() if key}
        self.has_records = True

    def write(self) -> bytes:
        update, records = self.update, self.has_records
        by_label = update.builder.layout == "pairs"
        has_ids = records and not update.has_path_ids
        what = "a nesting without ids" if records else "a nesting of keys"
        update.require(what, parents=has_ids or by_label, synonyms=records, definitions=records)
        if by_label:
            update.assign_ids(lambda concept: concept.label, keeps_ids=False)
        else:
            update.assign_ids(update.next_id if has_ids else update.path_id, keeps_ids=has_ids)
        for concept in update.concepts:
            for parent in concept.parents or [None]:
                self.below.setdefault(parent, []).append(concept)
        root = next((name for name, c in update.tree.items() if not c.parents), None)
        top = self.places[root or next(iter(update.tree))][0]
        if by_label:
            self._add_lists(top)
        elif None in self.below and list(top) == [""]:
            raise update.error(self.below[None][0], "the file has room for only one root")
        else:
            self._add_to(top, self.below.get(None, []))
            for name in update.tree.keys() & {*self.below, *update.synonyms}:
                self._extend(name)
        return self.editor.result()

    def _add_lists(self, top: Record) -> None:
        """Add to a mapping from each parent's label to its children's."""
        for parent, children in self.below.items():
            if parent is not None:
                self.editor.extend(top, parent, [child.label for child in children])
        for root in self.below.get(None, ()):
            if root.id not in self.below:
                self.editor.put(top, root.label, [])

    def _extend(self, name: str) -> None:
        """Add children and synonyms to an existing concept."""
        (held, at), editor = self.places[name], self.editor
        value, children = held[at], self.below.get(name, [])
        synonyms = self.update.synonyms.get(name, [])
        if self._is_record(held, at):
            below = self.fields.child_keys(self._record(held, at))
            key = below[0] if below else self.keys.get("children", "children")
            if isinstance(value.get(key), list | dict):
                self._add_to(value[key], children)
            elif children:
                editor.put(value, key, self._collection(children, self.is_keyed))
            key = next((k for k in value if self.fields.role(k) == "synonyms"), "")
            if synonyms and key and not isinstance(value[key], list):
                editor.put(value, key, [*self.update.result[name].synonyms])
            else:
                editor.extend(value, key or self.keys.get("synonyms", "synonyms"), synonyms)
        elif isinstance(held, list):  # a leaf that is given as text
            editor.put(held, at, self._item(self.update.result[name]))
        elif isinstance(value, list | dict) and not synonyms:
            self._add_to(value, children)
        elif not value:
            editor.put(held, at, self._contents(self.update.result[name]))
        else:
            problem = f"{at!r} is a key with no record, and has no place for the addition"
            raise FileError(self.update.source.path, f"{problem}: give it a record, or a list")

    def _add_to(self, container: Any, concepts: list[Concept]) -> None:
        for concept in concepts:
            if isinstance(container, list):
                self.editor.append(container, self._item(concept, container))
            else:
                self.editor.put(container, self._key(concept), self._contents(concept))

    def _collection(self, concepts: list[Concept], keyed: bool) -> Any:
        if keyed:
            return {self._key(concept): self._contents(concept) for concept in concepts}
        return list(map(self._item, concepts))

    def _key(self, concept: Concept) -> str:
        is_id = "label" in self.keys and not self.update.has_path_ids
        return concept.id if is_id else concept.label

    def _item(self, concept: Concept, siblings: Any = ()) -> Any:
        """Return a concept as an item of a list."""
        is_bare = not (concept.synonyms or concept.definition or concept.id in self.below)
        among_texts = siblings and isinstance(siblings[-1], str) and self.update.has_path_ids
        if is_bare and (among_texts or "label" not in self.keys) and "id" not in self.keys:
            return concept.label
        if "label" in self.keys or "id" in self.keys:
            return self._contents(concept, listed=True)
        return {concept.label: self._contents(concept)}

    def _contents(self, concept: Concept, *, listed: bool = False) -> Any:
        """Return a concept's record, or in a nesting of keys its children."""
        children, keys = self.below.get(concept.id, []), self.keys
        if not self.has_records:
            return self._collection(children, any(child.id in self.below for child in children))

        def written(name: str) -> Any:
            is_number = self.has_numbers and name.isdecimal() and str(int(name)) == name
            return int(name) if is_number else name

        record: Record = {}
        if not self.update.has_path_ids and (listed or "id" in keys):
            record[keys.get("id", "id")] = written(concept.id)
        if listed or "label" in keys:
            record[keys.get("label", "name")] = concept.label
        if "parent" in keys and len(concept.parents) == 1 and "id" in keys:
            record[keys["parent"]] = written(concept.parents[0])
        for role, value in (("definition", concept.definition), ("synonyms", [*concept.synonyms])):
            if value:
                record[keys.get(role, role)] = value
        if listed and self.wrapper:
            record = {self.wrapper: record}
        if children:
            record[keys.get("children", "children")] = self._collection(children, self.is_keyed)
        return record


def write(update: Update, syntax: str, language: str) -> bytes:
    editor = DocumentEditor(update.source, syntax)
    if nested.is_saved_taxonomy(editor.document):
        return write_saved(update, editor)
    fields = Fields(editor.document, language)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # loading the taxonomy gives these warnings
        body = nested.unwrap(update.source.path, editor.document, fields, [])
        if update.builder.table is None:
            writer: NestedWriter | TableWriter = NestedWriter(update, editor, fields, body)
        elif isinstance(body, list) and all(isinstance(item, str) for item in body):
            return _write_paths(update, editor, body)
        elif nested.flat_records(body, fields):
            writer = TableWriter(update, RecordGrid(update, editor, body), language)
        else:
            problem = "only nested concepts, records and paths are written back to JSON or YAML"
            raise FileError(update.source.path, f"{problem}: save the table as CSV")
    return writer.write()


def _write_paths(update: Update, editor: DocumentEditor, items: list[str]) -> bytes:
    update.require("a list of paths", parents=False, synonyms=False, definitions=False)
    update.assign_ids(update.path_id, keeps_ids=False)
    separator = (update.builder.table and update.builder.table.separator) or " > "
    for concept in update.concepts:
        editor.append(items, separator.join(update.result.path(concept)))
    return editor.result()
