"""The traversal of a nested document, which makes a concept of each record and key."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...support.messages import preview
from ..files import FileError, PathLike, warn_about
from ..table import schemas, values
from . import documents, paths, tabular
from .builder import Listing, TaxonomyBuilder, note
from .records import Fields, Record

NESTED_KEYS = "nested keys"

# A list or mapping, an index or key within it, and the id and path of the enclosing concept.
Step = tuple[Any, Any, str, str]


class Traversal:
    def __init__(self, path: PathLike, fields: Fields) -> None:
        self.path, self.fields, self.layout = path, fields, NESTED_KEYS
        self.budget = paths.Budget(path)
        self.ids: list[str] = []
        self.labels: list[str] = []
        self.places: list[tuple[Any, Any]] = []  # each row's container, and its index or key there
        self.definitions: dict[str, str] = {}
        self.edges: list[tuple[int, str]] = []
        self.stated: list[tuple[int, str]] = []  # parents that records name themselves
        self.synonyms: list[tuple[int, str]] = []
        self.obsolete: list[str] = []
        self.unused: dict[str, bool] = {}  # keys that were not read, and if they may hold concepts
        self.values: list[str] = []  # text under a key that is a concept
        self.lone_keys: Counter[str] = Counter()  # such as "children", where they may be concepts
        self.keys_nest = False  # whether any key that is a concept has its children directly

    def read(self, document: Any) -> TaxonomyBuilder:
        pending = [self._visit({"": document}, "", "", "")]
        while pending:
            if (step := next(pending[-1], None)) is None:
                pending.pop()
            elif len(pending) > documents.MAX_DEPTH:
                raise documents.too_deep(self.path)
            else:
                pending.append(self._visit(*step))
        # In records, a child that is given as text may be the id of a record elsewhere.
        texts = {r: held[at] for r, (held, at) in enumerate(self.places) if isinstance(at, int)}
        texts = {row: text.strip() for row, text in texts.items() if isinstance(text, str)}
        given = {name for row, name in enumerate(self.ids) if row not in texts}
        for row, text in texts.items():
            if text in given and self.layout != NESTED_KEYS and self.ids[row] != text:
                self.ids[row], self.labels[row] = text, ""
        placed = {row for row, _ in self.edges}
        self.edges += [
            (row, name)
            for row, name in self.stated
            if name in given or (row not in placed and name not in ("null", "0", "-1", "#"))
        ]
        if not self.edges:
            problem = "no concept is nested in another: nest them, or give records with parents"
            raise FileError(self.path, problem)
        definitions = [self.definitions.get(name, "") for name in self.ids]
        if self.layout == NESTED_KEYS:
            self._join_lists()
        edges, synonyms = map(Listing.from_pairs, (self.edges, self.synonyms))
        builder = TaxonomyBuilder(self.layout, self.ids, self.labels, edges, synonyms, definitions)
        builder.notes = note("obsolete, and left out", self.obsolete)
        if self.values:
            builder.notes += note("values of keys, not read", self.values)
            warn_about(self.path, f"{builder.notes[-1]}. Put a lone child in a list")
        if keys := [key for key, count in self.lone_keys.items() if count == 1 or self.keys_nest]:
            problem = f"the key {preview(keys)} was read as a field that lists children"
            warn_about(self.path, f"{problem}. If it is a concept, give it a capital letter")
        if keys := [key for key, suspect in self.unused.items() if suspect]:
            problem = f"the keys {preview(keys)} were not read"
            warn_about(self.path, f"{problem}. If they hold concepts, put those in 'children'")
        return builder

    def _join_lists(self) -> None:
        """Read {parent: [children]} by label, if most of its keys are also listed as children."""
        labels = dict(zip(self.ids, self.labels, strict=True))
        edges = [(row, labels[parent]) for row, parent in self.edges]
        above = {parent for _, parent in edges}
        chained = above.intersection(self.labels[r] for r, p in edges if self.labels[r] != p)
        two_levels = {p for _, p in self.edges}.isdisjoint(self.ids[r] for r, _ in self.edges)
        if two_levels and len(chained) >= max(2, len(above) / 2):
            self.layout, self.ids, self.edges = "pairs", list(self.labels), edges
        elif two_levels and chained:
            problem = f"{preview(sorted(chained))} and a child of that name were kept apart"
            warn_about(self.path, f"{problem}. If they are one concept, nest the key's list there")

    def _visit(self, held: Any, at: Any, parent: str, path: str) -> Iterator[Step]:
        """Add the concepts at the top of `held[at]`, and yield the places of their contents."""
        fields, listed = self.fields, isinstance(held, list)
        value = fields.merged(held[at])
        if isinstance(value, str):
            if listed and value.strip():
                self._add((held, at), "", value.strip(), parent, path)
        elif isinstance(value, list):
            if value and not parent and all(isinstance(item, list) and item for item in value):
                problem = "lists within a list give no direction: use records with named keys"
                raise FileError(self.path, problem)
            yield from ((value, index, parent, path) for index in range(len(value)))
        elif fields.is_record(value, listed=listed) or fields.is_description(value):
            yield from self._record(value, (held, at), "", parent, path)
        elif isinstance(value, dict):
            for key, inner in value.items():
                if fields.is_record(inner) or fields.is_description(inner):
                    yield from self._record(inner, (value, key), key.strip(), parent, path)
                elif parent and isinstance(inner, str) and self._is_field(key, "definition"):
                    self.definitions[parent] = inner.strip()
                elif not key.strip() or (len(value) == 1 and self._lists_children(key, inner)):
                    yield value, key, parent, path
                else:
                    if isinstance(inner, str) and inner:
                        self.values.append(inner)
                    self.keys_nest |= bool(inner)
                    yield value, key, *self._add((value, key), "", key.strip(), parent, path)

    def _record(
        self, record: Record, place: tuple[Any, Any], key: str, parent: str, path: str
    ) -> Iterator[Step]:
        fields, self.layout = self.fields, "nested records"
        used = [
            fields.key(record, "id"),
            fields.label_key(record),
            fields.key(record, "definition"),
        ]
        name, label, definition = (fields.text(record[f]) if f else "" for f in used)
        if label and not name and key != label:
            name = key
        label = label or key
        below = fields.child_keys(record)
        if key and len(record) == 1 and any(record[k] for k in below):
            self.lone_keys.update(below)
        flags = [k for k in record if fields.role(k) == "obsolete"]
        if any(tabular.is_obsolete(str(record[k]), flag="status" not in k.lower()) for k in flags):
            self.obsolete.append(label or name)
            parent = ""
        elif (name or label) and (name or not self._only_groups(record, below)):
            row = len(self.ids)
            parent, path = self._add(place, name, label, parent, path)
            if definition:
                self.definitions.setdefault(parent, definition)
            for other, value in record.items():
                role = fields.role(other)
                if role == "synonyms" or (role == "parent" and "ancestor" not in other.lower()):
                    used.append(other)
                    found = self.stated if role == "parent" else self.synonyms
                    found += [(row, text) for text in self._texts(value)]
        unread = [k for k, value in record.items() if value and k not in (*used, *below, *flags)]
        suspects = fields.record_lists(record) if unread and not below else []
        for other in unread:
            # Under a key, "Tea": [...] beside "Title": "Deeds" may be concepts and not a record.
            branch = key and other[:1].isupper() and isinstance(record[other], list | dict)
            self.unused[other] = self.unused.get(other) or other in suspects or bool(branch)
        for other in below:
            items = record[other]
            held: Any = items if isinstance(items, list) else record
            for at in range(len(items)) if held is items else [other]:
                # A record that names its own parent may be listed at any depth.
                yield held, at, "" if self._states_parent(held[at]) else parent, path

    def _add(
        self, place: tuple[Any, Any], name: str, label: str, parent: str, path: str
    ) -> tuple[str, str]:
        step = label or name
        path = self.budget.spend(path + paths.SEPARATOR + step if path else step, step)
        if parent:
            self.edges.append((len(self.ids), parent))
        self.ids.append(name or path)
        self.labels.append(label)
        self.places.append(place)
        return name or path, path

    def _texts(self, value: Any) -> list[str]:
        if isinstance(value, dict) and self.fields.language in value:
            value = value[self.fields.language]
        cell = self.fields.cell(value)
        texts = (
            values.split(cell) if isinstance(cell, str) else cell if isinstance(cell, list) else []
        )
        return [text.strip() for text in texts if isinstance(text, str) and text.strip()]

    def _is_field(self, key: str, role: str) -> bool:
        return key.islower() and self.fields.role(key) == role

    def _lists_children(self, key: str, value: Any) -> bool:
        listed = isinstance(value, list) and all(isinstance(item, dict) for item in value)
        return listed and key.startswith("child") and self.fields.role(key) == "children"

    def _states_parent(self, record: Any) -> bool:
        if not isinstance(record, dict) or not self.fields.key(record, "id"):
            return False
        return any(record[k] and schemas.parse(k)[:3] == ("parent", "id", "parent") for k in record)

    def _only_groups(self, record: Record, below: list[str]) -> bool:
        """Return whether a record only groups others, which give their own ids and parents."""
        role, inner = self.fields.role, [item for key in below for item in record[key]]
        linked = (isinstance(i, dict) and {"id", "parent"} <= set(map(role, i)) for i in inner)
        return bool(inner) and "parent" not in map(role, record) and all(linked)
