"""Additions to SKOS or OWL, as statements in the properties and language that the file uses."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from html import escape
from typing import Any
from urllib.parse import quote
from xml.parsers import expat

from ...io.files import FileError, as_path
from ...io.taxonomy import export, ontology, rdf, triples
from ...io.taxonomy.triples import OWL, RDF, RDFS, SKOS
from ...support.messages import quoted
from ..concept import Concept
from .document import DocumentEditor
from .text import TextEditor
from .update import Update

# For each subject: (predicate, value, language tag). The tag is None if the value is an IRI.
Descriptions = dict[str, list[tuple[str, str, str | None]]]

_TYPE = RDF + "type"
# A prefix and its namespace, as Turtle, RDF/XML and JSON-LD declare them.
_PREFIX = re.compile(r"""(?i:prefix\s+|xmlns:|")([\w.-]*)(?::\s*<|=["']|"\s*:\s*")([^\s>"']+)""")


def write(update: Update, syntax: str, language: str) -> bytes:
    facts = triples.read(update.source, syntax, rdf.WANTED)
    descriptions = _Vocabulary(update, facts, language).describe()
    if syntax == "json-ld":
        return _json_ld(update, descriptions)
    return _xml(update, descriptions) if syntax == "xml" else _turtle(update, descriptions, syntax)


class _Vocabulary:
    """Describes the additions with the properties and IRIs that the file already uses."""

    def __init__(self, update: Update, facts: triples.Statements, language: str) -> None:
        self.update, self.facts, self.language = update, facts, language.lower()[:2]
        self.skos = update.builder.layout == "SKOS"
        self.is_ours = rdf.is_saved_taxonomy(facts)
        named = {node for node, *_ in facts.ordered} | {b for _, b in facts[rdf.SUBCLASS]}
        named |= {b for _, b in facts[SKOS + "narrower"]} | {
            a for a, _ in facts[OWL + "equivalentClass"]
        }
        self.iris = {rdf.id_of(n, self.skos): str(n) for n in named if not triples.is_blank(n)}
        self.descriptions: Descriptions = {}

    def describe(self) -> Descriptions:
        update, facts = self.update, self.facts
        update.assign_ids(self._id)
        labels = rdf.LABELS if self.skos else rdf.LABELS[::-1]
        label = self._property(labels, labels[0])
        is_obo = any(facts[name] for name in (*rdf.DEFINITIONS[1:], rdf.EXACT, *rdf.INEXACT))
        synonym = self._property(rdf.SYNONYMS, rdf.EXACT if is_obo else SKOS + "altLabel")
        if is_obo:
            definition = self._property(rdf.DEFINITIONS, ontology.OBO + "IAO_0000115")
        else:
            definition = self._property(rdf.DEFINITIONS + rdf.REMARKS, SKOS + "definition")
        kind = OWL + "Class" if facts.of_type(OWL + "Class") else RDFS + "Class"
        is_typed = self.skos or facts.of_type(kind)  # RDFS may declare none of its classes
        schemes: dict[str, list[str]] = {}
        tops = [(node, scheme) for scheme, node in facts[SKOS + "hasTopConcept"]]
        for node, scheme in facts[SKOS + "inScheme"] + facts[SKOS + "topConceptOf"] + tops:
            schemes.setdefault(str(node), []).append(str(scheme))
        for concept in update.concepts:
            iri, parents = self.iris[concept.id], [self._iri(p) for p in concept.parents]
            if is_typed:
                self._link(iri, _TYPE, SKOS + "Concept" if self.skos else kind)
            self._texts(iri, label, [concept.label])
            self._texts(iri, synonym, concept.synonyms)
            self._texts(iri, definition, filter(None, [concept.definition]))
            for parent in parents:
                self._link(iri, SKOS + "broader" if self.skos else rdf.SUBCLASS, parent)
                if self.skos and facts[SKOS + "narrower"]:
                    self._link(parent, SKOS + "narrower", iri)
            schemes[iri] = list(dict.fromkeys(s for p in parents for s in schemes.get(p, ())))
            for scheme in schemes[iri]:
                self._link(iri, SKOS + "inScheme", scheme)
        for name, texts in update.synonyms.items():
            self._texts(self._iri(name), synonym, texts)
        return self.descriptions

    def _iri(self, name: str) -> str:
        if name not in self.iris:
            raise FileError(
                self.update.source.path, f"the concept {name!r} has no IRI: give it one"
            )
        return self.iris[name]

    def _id(self, concept: Concept) -> str:
        """Make a new concept's IRI, and return the id that it is read as."""
        name = self.update.next_id(concept)
        example = self._iri((concept.parents or list(self.update.tree) or [""])[0])
        is_short = re.fullmatch(r"[A-Za-z]\w*:[^\s/#_]+", name) and ontology.OBO in example
        if self.is_ours or export.iri_of(name) == name:
            iri = export.iri_of(name)
        elif is_short and not self.skos:
            iri = ontology.OBO + quote(name.replace(":", "_", 1))
        elif name.startswith(
            namespace := re.sub("[^#/:]*$", "", example).removeprefix(triples.BASE)
        ):
            iri = name if namespace else quote(name, safe="")
        elif ":" in name and self.update.has_own_id(concept):
            iri = self._expand(concept)
        else:
            iri = namespace + quote(name, safe="")
        if not self.update.has_own_id(concept):
            iri = self.update.unused(iri)
        self.iris[name := rdf.id_of(iri, self.skos)] = iri
        return name

    def _expand(self, concept: Concept) -> str:
        """Return the IRI of an id such as ex:tea, by the prefix that the file declares."""
        prefix, _, local = concept.id.partition(":")
        iri = self._prefixes.get(prefix, "") + local
        if prefix not in self._prefixes or export.iri_of(iri) != iri:
            problem = f"its id {quoted(concept.id)} is no IRI, with the prefixes of this file"
            raise self.update.error(concept, f"{problem}: give the whole IRI, or only its end")
        return iri

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        return dict(_PREFIX.findall(self.update.source.data().decode(errors="replace")))

    def _property(self, names: tuple[str, ...], default: str) -> tuple[str, str, str]:
        """Return the first of these properties that the file uses, with its form and language tag.

        The form is the property that holds the text if the value is a node, as in SKOS-XL.
        """
        name = next((name for name in names if self.facts[name]), default)
        values, form = [value for _, value in self.facts[name]], ""
        if values and not triples.is_literal(values[0]):  # the text is in a node of its own
            forms = (rdf.XL + "literalForm", RDF + "value", RDFS + "label")
            form = next((f for f in forms if values[0] in dict(self.facts[f])), "")
            values = [value for _, value in self.facts[form]]
        tags = Counter(value.language or "" for value in values if triples.is_literal(value))
        wanted = (tag for tag, _ in tags.most_common() if tag.lower()[:2] in ("", self.language))
        return name, form, next(wanted, self.update.builder.languages.get("", ""))

    def _link(self, subject: str, predicate: str, iri: str) -> None:
        self.descriptions.setdefault(subject, []).append((predicate, iri, None))

    def _texts(self, subject: str, style: tuple[str, str, str], texts: Iterable[str]) -> None:
        predicate, form, tag = style
        for text in texts:
            holder = subject
            if form:
                holder = f"{subject}_{quote(re.sub('.*[#/]', '', predicate) + '_' + text, safe='')}"
                self._link(subject, predicate, holder)
                if form.startswith(rdf.XL):
                    self._link(holder, _TYPE, rdf.XL + "Label")
            self.descriptions.setdefault(holder, []).append((form or predicate, text, tag))


def _split(iri: str) -> tuple[str, str]:
    """Split an IRI into its namespace and local name."""
    namespace = re.sub("[^#/:]*$", "", iri)
    return namespace, iri[len(namespace) :]


def _turtle(update: Update, descriptions: Descriptions, syntax: str) -> bytes:
    editor = TextEditor(update.source)
    declared = re.findall(r"^\s*@?prefix\s+([\w.-]*):\s*<([^>]*)>", editor.text, re.M | re.I)
    prefixes = {namespace: prefix for prefix, namespace in dict(declared).items()}
    # A file with no prefixes may be N-Triples, whatever its name.
    is_plain = syntax == "nt" or not declared

    def spell(iri: str) -> str:
        namespace, local = _split(iri)
        if namespace in prefixes and re.fullmatch(r"\w[\w-]*", local, re.A):
            return "a" if iri == _TYPE else f"{prefixes[namespace]}:{local}"
        return "a" if iri == _TYPE and not is_plain else f"<{iri.removeprefix(triples.BASE)}>"

    for subject, statements in descriptions.items():
        parts = [
            f"{spell(name)} {spell(value) if tag is None else export.turtle_object(value, tag)}"
            for name, value, tag in statements
        ]
        joined = (f" .\n{spell(subject)} " if is_plain else " ;\n    ").join(parts)
        block = f"{spell(subject)} {joined} ."
        editor.insert_line(len(editor.text.rstrip()), block if is_plain else "\n" + block)
    return editor.result()


def _xml(update: Update, descriptions: Descriptions) -> bytes:
    path, data = update.source.path, update.source.data()
    declared = re.match(rb"\s*<\?xml[^>]*encoding=[\"']([\w.-]+)", data)
    editor = TextEditor(
        update.source, "utf-16" if b"\0" in data[:4] else declared and declared[1].decode()
    )
    body = editor.text.lstrip().encode()
    parser, roots, ends = expat.ParserCreate("utf-8"), list[Any](), [0]
    parser.StartElementHandler = lambda *element: roots.extend(() if roots else element)
    parser.EndElementHandler = lambda _: ends.__setitem__(0, parser.CurrentByteIndex)
    parser.Parse(body, True)
    if not roots[0].endswith("RDF") or not body.startswith(b"</", ends[0]):
        raise FileError(path, "it has no rdf:RDF element to add to: save it as Turtle")
    end = len(editor.text.removesuffix(body[ends[0] :].decode()).rstrip())
    prefixes = {iri: key[6:] for key, iri in roots[1].items() if key.startswith("xmlns:")}

    def relative(iri: str) -> str:
        return re.sub(f"^{re.escape(as_path(path).name)}#", "#", iri)

    for subject, statements in descriptions.items():
        used = {RDF: "rdf"}

        def spell(iri: str, used: dict[str, str] = used) -> str:
            namespace, local = _split(iri)
            return (
                f"{used.setdefault(namespace, prefixes.get(namespace, f'ns{len(used)}'))}:{local}"
            )

        is_typed = statements[0][0] == _TYPE
        element = spell(statements[0][1]) if is_typed else "rdf:Description"
        lines = [
            export.xml_property(path, spell(name), relative(value) if tag is None else value, tag)
            for name, value, tag in (statements[1:] if is_typed else statements)
        ]
        missing = (f' xmlns:{p}="{iri}"' for iri, p in used.items() if prefixes.get(iri) != p)
        start = f'<{element}{"".join(missing)} rdf:about="{escape(relative(subject))}">'
        editor.insert(end, "\n\n    " + "\n        ".join([start, *lines]) + f"\n    </{element}>")
    return editor.result("xmlcharrefreplace")


def _json_ld(update: Update, descriptions: Descriptions) -> bytes:
    editor = DocumentEditor(update.source, "json")
    graph = editor.document.get("@graph") if isinstance(editor.document, dict) else editor.document
    if not isinstance(graph, list):
        raise FileError(update.source.path, "it has no @graph list to add to: save it as Turtle")
    for subject, statements in descriptions.items():
        node: dict[str, Any] = {"@id": subject.removeprefix(triples.BASE)}
        for name, value, tag in statements:
            if tag is None:
                entry = {"@id": value.removeprefix(triples.BASE)}
            else:
                entry = {"@value": value, "@language": tag} if tag else {"@value": value}
            node.setdefault("@type" if name == _TYPE else name, []).append(
                value if name == _TYPE else entry
            )
        editor.append(graph, node)
    return editor.result()
