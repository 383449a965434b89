"""Additions to an OBO file, as stanzas and synonym lines."""

import re

from ...io.taxonomy import obo
from .text import TextEditor
from .update import Update

_BEFORE_SYNONYMS = re.compile(
    r"^[ \t]*(id|name|namespace|alt_id|def|comment|subset|synonym):(.*\\\n)*.*", re.M
)
_NEXT_STANZA = re.compile(r"\n[ \t]*\[\w+\]|\Z")


def write(update: Update) -> bytes:
    editor = TextEditor(update.source)
    update.assign_ids(update.next_id)
    text, starts = editor.text, {}
    for start, tags in obo.stanzas("\n" + text):
        if start is not None:
            starts[obo.id_of(tags)] = last = start

    def stanza(start: int) -> str:
        return text[start : next(_NEXT_STANZA.finditer(text, start)).start()].rstrip()

    for name, synonyms in update.synonyms.items():
        *_, above = _BEFORE_SYNONYMS.finditer(stanza(starts[name]))
        editor.insert(starts[name] + above.end(), "".join("\n" + _synonym(s) for s in synonyms))
    end, namespaces = last + len(stanza(last)), dict[str, list[str]]()
    for concept in update.concepts:
        if len(concept.id.split()) > 1:
            raise update.error(concept, f"an OBO id has no spaces: change {concept.id!r}")
        lines = ["[Term]", f"id: {_escape(concept.id)}", f"name: {_escape(concept.label)}"]
        for parent in concept.parents[:1]:  # as in the Gene Ontology, a term shares its parent's
            if parent in starts:
                namespaces[parent] = re.findall(r"^namespace:.*", stanza(starts[parent]), re.M)
            namespaces[concept.id] = namespaces.get(parent, [])
            lines += namespaces[concept.id]
        if concept.definition:
            lines.append(f"def: {_quote(concept.definition)} []")
        lines += map(_synonym, concept.synonyms)
        for parent in concept.parents:
            lines.append(f"is_a: {_escape(parent)} ! {_escape(update.result[parent].label)}")
        editor.insert_line(end, "\n" + "\n".join(lines))
    return editor.result()


def _synonym(text: str) -> str:
    return f"synonym: {_quote(text)} EXACT []"


def _escape(text: str, special: str = "!{") -> str:
    return re.sub(r"\r\n?|\n", r"\\n", re.sub(rf"[\\{special}]", r"\\\g<0>", text))


def _quote(text: str) -> str:
    return '"' + _escape(text, '"') + '"'
