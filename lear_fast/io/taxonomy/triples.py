"""RDF's statements in the file's order, through rdflib, which is given nothing to fetch."""

import re
import warnings
from collections.abc import Collection
from typing import Any, TypeAlias
from xml.parsers import expat

from ...support.checks import import_extra
from ...support.messages import printable, quoted
from ..files import FileError, as_path
from ..sources import Source

MAX_ENTITY = 500  # characters that an XML entity may stand for

Statements: TypeAlias = dict[str, list[tuple[Any, Any]]]  # by predicate: (subject, object)

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_OWL = "http://www.w3.org/2002/07/owl#"


def read(source: Source, syntax: str, wanted: Collection[str], document: Any = None) -> Statements:
    """The subjects of all `wanted` statements are also listed under "", with None."""
    rdflib = import_extra("rdflib", "rdf")
    found: Statements = {predicate: [] for predicate in ("", *wanted)}

    class Listener(rdflib.store.Store):  # type: ignore[name-defined,misc]
        """A graph would index every statement three times, and forget their order."""

        context_aware = graph_aware = True

        def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
            if (listed := found.get(str(triple[1]))) is not None:
                listed.append((triple[0], triple[2]))
                found[""].append((triple[0], None))

        def add_graph(self, graph: Any) -> None:
            pass

    if syntax == "xml":  # it declares its own encoding
        data = source.data().lstrip() if source.encoding is None else _as_utf8(source.text())
        _check_xml(source, data)
    else:
        _check_contexts(source, document)
        data = source.text().encode()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", category=DeprecationWarning)  # rdflib's, of itself
            base = as_path(source.path).name
            rdflib.Graph(Listener()).parse(data=data, format=syntax, publicID=base)
    except MemoryError:
        raise
    except RecursionError:
        problem = "it is nested deeper than the parser's limit: save it as N-Triples"
        raise FileError(source.path, problem) from None
    except Exception as error:  # each of rdflib's parsers raises its own kinds
        problem = f"this is not valid {syntax} ({printable(error)[:200]})"
        raise FileError(source.path, f"{problem}: correct it, or fetch it again") from None
    return found


def _as_utf8(text: str) -> bytes:
    return re.sub(r"^\s*<\?xml[^>]*>", "", text).encode()


def _check_contexts(source: Source, document: Any) -> None:
    pending = [(document, False)]
    while pending:
        value, context = pending.pop()
        if isinstance(value, dict):
            pending += [(inner, key in ("@context", "@import")) for key, inner in value.items()]
        elif isinstance(value, list):
            pending += [(inner, context) for inner in value]
        elif context and isinstance(value, str):
            problem = f"its @context is at {quoted(value, 100)}, and nothing is fetched"
            raise FileError(source.path, f"{problem}: paste that in, or use the Turtle file")


def _check_xml(source: Source, data: bytes) -> None:
    """Looks at all that stands above the first element."""
    parser = expat.ParserCreate(namespace_separator="")
    sizes: dict[str, int] = {}

    def entity(name: str, _: bool, value: str | None, *rest: Any) -> None:
        inner = re.findall(r"&([^#;&\s]+);", value or "")
        known = {"amp": 1, "lt": 1, "gt": 1, "quot": 1, "apos": 1} | sizes if inner else {}
        sizes[name] = len(value or "") + sum(known.get(other, MAX_ENTITY) for other in inner)
        if value is None or sizes[name] > MAX_ENTITY:
            what = f"over {MAX_ENTITY} characters, the limit" if value else "another file"
            problem = f"the entity {quoted(name)} stands for {what}: write its text in its place"
            raise FileError(source.path, problem, parser.CurrentLineNumber)

    def element(name: str, attributes: dict[str, str]) -> None:
        if name.startswith(_RDF) or any(key.startswith(_RDF) for key in attributes):
            raise StopIteration
        what = "OWL/XML" if name == _OWL + "Ontology" else f"XML that starts with {quoted(name)}"
        raise FileError(source.path, f"{what} is not read: save it as RDF/XML, Turtle or a table")

    parser.EntityDeclHandler, parser.StartElementHandler = entity, element
    try:
        parser.Parse(data, True)
    except StopIteration:
        pass
    except (expat.ExpatError, LookupError) as error:
        problem = f"this is not valid xml ({error}): correct it, or give its encoding="
        raise FileError(source.path, problem) from None
