"""SSSOM/TSV, the Simple Standard for Sharing Ontological Mappings: CURIEs and the file's layout."""

import csv
import io
import json
import re
import uuid
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import count, takewhile
from urllib.parse import quote, unquote

from ..support.messages import quoted
from .files import PathLike, as_path
from .table.values import guard
from .taxonomy.ontology import short_id

NO_TERM = "sssom:NoTermFound"
MANUAL, COMPOSITE = "semapv:ManualMappingCuration", "semapv:CompositeMatching"
PREDICATES = {
    "exact": "skos:exactMatch",
    "broader": "skos:broadMatch",
    "narrower": "skos:narrowMatch",
}
RELATIONS = {predicate: relation for relation, predicate in PREDICATES.items()} | {
    "owl:equivalentClass": "exact",
    "owl:sameAs": "exact",
    "rdfs:subClassOf": "broader",
}

_COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier"),
    *("object_id", "object_label", "mapping_justification", "confidence"),
)
_BUILT_IN = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
_OURS, _OUR_PREFIX = "urn:lear-fast:", "lear_fast"
_NAME = r"[A-Za-z_][A-Za-z0-9_.-]*"
_CURIE = re.compile(rf"({_NAME}):([\w.-]+)", re.ASCII)
_IRI = re.compile(r"(?:[a-z]+://|urn:)[^\s<>\"|\\^`{}]+")
_GENERATED = re.compile(r"(source|target)\d*")
_DECLARATION = re.compile(rf"""#\s+["']?({_NAME})["']?:\s+["']?([^\s"']+)["']?\s*""")


def has_name(path: PathLike) -> bool:
    """Return whether the name ends in .sssom.tsv, with or without a compression's suffix."""
    return bool(re.search(r"\.sssom\.tsv(\.(gz|bz2|xz|zip))?$", as_path(path).name.lower()))


class Curies:
    """Turns ids into CURIEs, and records the prefixes that this needs in `declared`."""

    def __init__(self, prefixes: Mapping[str, str]) -> None:
        for name, iri in prefixes.items():
            if not re.fullmatch(_NAME, name) or not _IRI.fullmatch(iri):
                raise ValueError(
                    f"{quoted(name)} for {quoted(iri)} is not a valid prefix: give a name and an "
                    "IRI, such as 'source' and 'https://example.org/category/'"
                )
            if name in _BUILT_IN or name == _OUR_PREFIX:
                raise ValueError(f"the prefix {quoted(name)} is built in: choose another name")
        self._given = dict(prefixes)
        self.declared = self._given | {name: _BUILT_IN[name] for name in ("semapv", "skos")}
        self._names = {iri: name for name, iri in (_BUILT_IN | self._given).items()}
        self._numbers = count(1)

    def shorten(self, id: str, side: str, is_obo: bool = False) -> str:
        """Return the CURIE of an id. A plain id gets the prefix `side`, "source" or "target"."""
        if _IRI.fullmatch(id):
            return self._shorten_iri(id, side)
        match = _CURIE.fullmatch(id)
        if not match or _GENERATED.fullmatch(match[1]) or match[1] == _OUR_PREFIX:
            self.declared.setdefault(side, f"{_OURS}{side}:")
            return f"{side}:{quote(id, safe='', errors='surrogatepass')}"
        prefix, local = match.groups()
        if is_obo or re.fullmatch(r"\d{7}", local):
            iri = f"http://purl.obolibrary.org/obo/{prefix}_"
        else:
            iri = f"{_OURS}{prefix}:"
        self.declared.setdefault(prefix, _BUILT_IN.get(prefix, iri))
        self._names.setdefault(self.declared[prefix], prefix)
        return id

    def _shorten_iri(self, iri: str, side: str) -> str:
        given = [start for start in self._given.values() if iri.startswith(start) and iri != start]
        if not given and _CURIE.fullmatch(short_id(iri)):
            return self.shorten(short_id(iri), side, is_obo=True)
        cut = max(map(iri[:-1].rfind, "/#:")) + 1
        namespace = max(given, key=len, default=iri[:cut])
        while namespace not in self._names:
            if (name := f"{side}{next(self._numbers)}") not in self.declared:
                self._names[namespace] = name
        self.declared[self._names[namespace]] = namespace
        return f"{self._names[namespace]}:{iri.removeprefix(namespace)}"


def render(rows: Sequence[Mapping[str, str]], prefixes: Mapping[str, str]) -> Iterator[str]:
    """Yield the metadata block and then the table. The same mappings give the same file."""
    columns = [name for name in _COLUMNS if not rows or any(row.get(name) for row in rows)]
    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t", lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(name, "")) for name in columns] for row in rows)
    prefixes = {**prefixes, "sssom": _BUILT_IN["sssom"], _OUR_PREFIX: _OURS}
    yield "#curie_map:\n"
    for name, iri in sorted(prefixes.items()):
        yield f"#  {json.dumps(name)}: {json.dumps(iri, ensure_ascii=False)}\n"
    content = ascii((prefixes, table.getvalue()))
    yield f"#mapping_set_id: {uuid.uuid5(uuid.NAMESPACE_URL, content).urn}\n"
    yield "#license: https://w3id.org/sssom/license/unspecified\n"
    yield f"#object_source: {_OUR_PREFIX}:target\n"
    yield "#mapping_tool: lear-fast\n"
    yield table.getvalue()


def _cell(text: str) -> str:
    """Keep a label on one line, since some SSSOM readers split the file by lines."""
    return guard(" ".join(text.replace("\0", " ").split()))


def read_prefixes(lines: Iterable[str]) -> dict[str, str]:
    """Return the prefixes that the metadata block declares, one to a line."""
    block = takewhile(lambda line: line.startswith("#"), lines)
    return {match[1]: match[2] for match in map(_DECLARATION.fullmatch, block) if match}


def find_ids(
    curies: Sequence[str], prefixes: Mapping[str, str], ids: Container[str], side: str
) -> list[str | None]:
    """Return the id that each CURIE of one column stands for, or None if `ids` lacks it.

    Plain ids carry no prefix, so they are tried only under the prefix `side`, or where the column
    has a single prefix. Otherwise a number from another vocabulary could pass for one of them.
    """
    used = {curie.partition(":")[0] for curie in curies if curie != NO_TERM}
    plain = {side} if len(used) > 1 else used - ({"source", "target"} - {side})
    found = []
    for curie in curies:
        prefix, _, local = curie.partition(":")
        iri = prefixes[prefix] + local if prefix in prefixes else curie
        names = [iri, short_id(iri), curie, f"{prefix}_{local}"]
        if prefix in plain:
            names.insert(0 if prefix == side else len(names), unquote(local))
        found.append(next((name for name in names if name in ids), None))
    return found
