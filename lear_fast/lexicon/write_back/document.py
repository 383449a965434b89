"""Edits to JSON and YAML that keep the file's formatting and comments."""

import json
import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

from ...io.files import FileError
from ...io.sources import Source
from ...io.taxonomy import documents
from ...support.checks import import_extra
from .text import TextEditor

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[^\s"{}\[\],:]+|[{}\[\]]')


@dataclass(slots=True)
class _Node:
    """Where a value is in the text."""

    start: int
    end: int
    key: str = ""  # a scalar's text, for when it is a key
    style: str = ""  # "flow" or "block" for a collection
    parts: list["_Node"] = field(default_factory=list)  # a mapping's keys and values alternate
    by_key: dict[Any, "_Node"] | None = None  # the values, by index or key


class DocumentEditor:
    """Adds values to the lists and mappings of `document`, which itself stays unchanged."""

    def __init__(self, source: Source, syntax: str) -> None:
        self._editor, self._path = TextEditor(source), source.path
        self._yaml: Any = import_extra("yaml", "yaml") if syntax == "yaml" else None
        self.document = documents.yaml(source) if self._yaml else documents.json(source)
        root = self._parse_yaml() if self._yaml else self._parse_json()
        indent = re.search(r"\n([ \t]+)\S", self._editor.text)
        self._indent = indent[1] if indent else "  "
        self._new: dict[int, tuple[_Node, list[Any]]] = {}
        self._nodes: dict[int, _Node] = {}  # by the identity of a list or mapping
        pending = [(self.document, root.parts[0] if len(root.parts) == 1 else root)]
        while pending:
            value, node = pending.pop()
            if isinstance(value, list | dict) and node.style:  # an alias has no place of its own
                self._nodes[id(value)] = node
                node.by_key = self._parts(value, node)
                parts = node.by_key.items()
                pending += [
                    (value[at], part) for at, part in parts if isinstance(at, int) or at in value
                ]

    def _parse_json(self) -> _Node:
        stack = [_Node(0, 0, style="lines")]
        for token in _TOKEN.finditer(self._editor.text):
            if token[0] in "]}":
                stack.pop().end = token.end()
                continue
            node = _Node(*token.span(), json.loads(token[0]) if token[0][0] == '"' else "")
            stack[-1].parts.append(node)
            if token[0] in "[{":
                node.style = "flow"
                stack.append(node)
        return stack[0]

    def _parse_yaml(self) -> _Node:
        yaml, stack = self._yaml, [_Node(0, 0)]
        for event in yaml.parse(self._editor.text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            node = _Node(event.start_mark.index, event.end_mark.index, getattr(event, "value", ""))
            if isinstance(event, yaml.CollectionEndEvent):
                done = stack.pop()
                done.end = node.end if done.style == "flow" else done.parts[-1].end
            elif isinstance(event, yaml.NodeEvent):
                stack[-1].parts.append(node)
                if isinstance(event, yaml.CollectionStartEvent):
                    node.style = "flow" if event.flow_style else "block"
                    stack.append(node)
                elif event.end_mark.column == 0:  # a block scalar ends on the line after its text
                    node.end = node.start + len(self._editor.text[node.start : node.end].rstrip())
        return stack[0]

    @staticmethod
    def _parts(value: Any, node: _Node) -> dict[Any, _Node]:
        if isinstance(value, list):
            return dict(enumerate(node.parts))
        return {key.key: part for key, part in zip(node.parts[::2], node.parts[1::2], strict=True)}

    def _node(self, container: Any, at: Any = None) -> _Node:
        node = self._nodes.get(id(container))
        if node and at is not None:
            node = (node.by_key or {}).get(at)
        if node is None:
            problem = "an addition belongs in a merged mapping or among several YAML documents"
            raise FileError(self._path, f"{problem}: convert the taxonomy to a table")
        return node

    def is_number(self, container: Any, at: Any) -> bool:
        """Return whether a value is written as an integer. In `document` it is text."""
        node = self._node(container, at)
        return self._editor.text[node.start : node.end].isdecimal()

    def append(self, items: list[Any], value: Any) -> None:
        self._new.setdefault(id(items), (self._node(items), []))[1].append([value])

    def extend(self, mapping: dict[str, Any], key: str, values: list[Any]) -> None:
        """Append to the list under a key, which may be absent or null."""
        if isinstance(mapping.get(key), list):
            for value in values:
                self.append(mapping[key], value)
        elif values:
            self.put(mapping, key, values)

    def put(self, container: Any, at: Any, value: Any) -> None:
        """Add a key to a mapping, or replace a scalar in a list or mapping."""
        holder = self._node(container)
        if isinstance(container, dict) and at not in container:
            self._new.setdefault(id(container), (holder, []))[1].append({at: value})
            return
        node, text = self._node(container, at), self._editor.text
        if holder.style != "block":
            space = " " if node.start == node.end else ""
            self._editor.replace(
                node.start, node.end, space + json.dumps(value, ensure_ascii=False)
            )
        elif isinstance(container, list):
            self._editor.replace(node.start, node.end, self._block(value, node.start).lstrip())
        elif isinstance(value, list | dict):
            start = node.start - (text[node.start - 1] == " ")
            self._editor.replace(start, node.end, "")
            lines = textwrap.indent(self._block(value, holder.parts[0].start), self._indent)
            self._editor.insert_line(node.end, lines)
        else:
            self._editor.replace(node.start, node.end, json.dumps(value, ensure_ascii=False))

    def _block(self, value: Any, offset: int) -> str:
        """Format YAML, indented to the column of `offset`."""
        dumped = self._yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=1 << 30)
        column = offset - self._editor.text.rfind("\n", 0, offset) - 1
        return textwrap.indent(dumped.rstrip("\n"), " " * column)

    def result(self) -> bytes:
        editor, text = self._editor, self._editor.text
        # Nested blocks may end on the same line, and then the innermost must be extended first.
        for node, entries in sorted(self._new.values(), key=lambda new: -new[0].start):
            is_list, has_parts = isinstance(entries[0], list), bool(node.parts)
            if node.style == "block":
                first = node.parts[0].start
                start = text.rindex("-", 0, first) if is_list else first
                editor.insert_line(node.end, "\n".join(self._block(e, start) for e in entries))
                continue
            last = node.parts[-1 if is_list else -2].start if has_parts else node.start
            margin = text[text.rfind("\n", 0, last) + 1 : last]
            end = node.parts[-1].end if has_parts else node.start + 1
            is_long = "\n" in text[last:end]
            starts_line = has_parts and (is_long or not margin.strip())
            space = "\n" + margin[: len(margin) - len(margin.lstrip())] if starts_line else " "
            # An entry is spread over lines if the last one is, or if it is a key of such a record.
            is_spread = starts_line and (is_long or not (is_list or node.parts[-1].parts))
            for at, entry in enumerate(entries):
                dumped = json.dumps(
                    entry, ensure_ascii=False, indent=self._indent if is_spread else None
                )
                body = textwrap.dedent(dumped[1:-1]).strip("\n").replace("\n", space)
                comma = "" if node.style == "lines" else ","
                editor.insert(end, comma + space + body if has_parts or at else body)
        return editor.result()
