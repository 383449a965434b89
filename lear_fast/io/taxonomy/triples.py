"""RDF statements in file order. They are parsed by rdflib, which is given nothing to fetch."""

import io
import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Collection
from typing import Any
from xml.parsers import expat

from ...support.checks import import_extra
from ...support.messages import printable, quoted
from ..files import FileError, as_path
from ..sources import Source

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
BASE = "http://relative.invalid/"  # for relative IRIs, in place of the working folder

MAX_ENTITY = 500  # characters that an XML entity may stand for

_NAMED_GRAPH = re.compile(
    r"^[ \t]*(GRAPH[ \t]+)?([^\s\"#]+[ \t]*)?\{|> <[^\s>]+> <[^\s>]+> <", re.M
)


class Statements(defaultdict[str, list[tuple[Any, Any]]]):
    """The (subject, object) pairs of each predicate."""

    def __init__(self) -> None:
        super().__init__(list)
        self.ordered: list[tuple[Any, str, Any]] = []  # those of the wanted predicates

    def of_type(self, *types: str) -> set[Any]:
        return {node for node, kind in self[RDF + "type"] if str(kind) in types}


def read(source: Source, syntax: str, wanted: Collection[str], document: Any = None) -> Statements:
    """Parse a file, keeping all links between resources but only the `wanted` literals."""
    rdflib = import_extra("rdflib", "rdf")
    found = Statements()

    class Listener(rdflib.store.Store):  # type: ignore[name-defined,misc]
        """Used in place of a graph, which would index each statement and lose their order."""

        context_aware = graph_aware = True

        def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
            subject, predicate, value = triple[0], str(triple[1]), triple[2]
            if predicate in wanted:
                found.ordered.append((subject, predicate, value))
            if predicate in wanted or not is_literal(value):
                found[predicate].append((subject, value))

        def add_graph(self, graph: Any) -> None:
            pass

    if syntax == "xml":  # it declares its own encoding, unless the caller overrides that
        text = source.encoding and re.sub(r"^\s*<\?xml[^>]*>", "", source.text())
        data, base = text.encode() if text else source.data().lstrip(), as_path(source.path).name
        _check_xml(source, data)
    else:
        _check_contexts(source, document)
        data, base = source.text().encode(), BASE
    # rdflib logs a traceback for each malformed date, though we read only the text of literals.
    logger, silence = logging.getLogger("rdflib.term"), logging.Filter("nothing")
    logger.addFilter(silence)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            rdflib.Graph(Listener()).parse(io.BytesIO(data), format=syntax, publicID=base)
    except MemoryError:
        raise
    except RecursionError:
        problem = "it is nested deeper than the parser's limit: save it as N-Triples"
        raise FileError(source.path, problem) from None
    except Exception as error:  # each of rdflib's parsers raises its own kinds
        problem = f"this is not valid {syntax} ({printable(error)[:200]}): correct it"
        if syntax in ("turtle", "nt") and _NAMED_GRAPH.search(data.decode()):
            problem = "named graphs (TriG, N-Quads) are not read: save it as Turtle"
        raise FileError(source.path, problem) from None
    finally:
        logger.removeFilter(silence)
    return found


def is_literal(node: Any) -> bool:
    return type(node).__name__ == "Literal"


def is_blank(node: Any) -> bool:
    return type(node).__name__ == "BNode"


def _check_contexts(source: Source, document: Any) -> None:
    """Refuse JSON-LD whose context rdflib would fetch."""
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
    """Refuse external or oversized entities, and a root element that is not RDF."""
    parser = expat.ParserCreate(namespace_separator="")
    sizes = dict.fromkeys(("amp", "lt", "gt", "quot", "apos"), 1)

    def entity(name: str, _: bool, value: str | None, *rest: Any) -> None:
        inner = re.findall(r"&([^#;&\s]+);", value or "")
        sizes[name] = len(value or "") + sum(sizes.get(other, MAX_ENTITY) for other in inner)
        if value is None or sizes[name] > MAX_ENTITY:
            what = f"over {MAX_ENTITY} characters, the limit" if value else "another file"
            problem = f"the entity {quoted(name)} stands for {what}: write its text in its place"
            raise FileError(source.path, problem, parser.CurrentLineNumber)

    def element(name: str, attributes: dict[str, str]) -> None:
        if name.startswith(RDF) or any(key.startswith(RDF) for key in attributes):
            raise StopIteration
        what = "OWL/XML" if name == OWL + "Ontology" else f"XML that starts with {quoted(name)}"
        raise FileError(source.path, f"{what} is not read: save it as RDF/XML, Turtle or a table")

    parser.EntityDeclHandler, parser.StartElementHandler = entity, element
    try:
        parser.Parse(data, True)
    except StopIteration:
        pass
    except FileError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        problem = f"this is not valid xml ({error}): correct it, or give its encoding="
        raise FileError(source.path, problem) from None
