"""Taxonomies in every form that they are published in. Each reader gives a `Draft`."""

from typing import Any

from ...support.checks import check_choice
from ..files import FileError
from ..hierarchy import Draft
from ..sources import Source
from ..table import cells, frames
from ..table.rows import Table
from . import documents, lines, nested, obo, outline, rdf, roles, syntax, tabular, unnamed
from .plans import Plan
from .roles import Columns

FORMATS = ("table", "paths", "outline", "json", "yaml", "obo", "owl", "skos")
FRAME = "the data frame"

_ALIASES = {"csv": "table", "tsv": "table", "xlsx": "table", "rdf": None, "obographs": "json"}


def read(
    source: Source,
    *,
    format: str | None = None,
    sheet: str | int | None = None,
    columns: Columns = None,
    language: str | None = "en",
) -> Draft:
    """With no `language`, any label will do."""
    if format is not None:
        known = isinstance(format, str) and format in _ALIASES
        format = _ALIASES[format] if known else check_choice("format", format, FORMATS)
    found = syntax.of(source)
    kind = format or found
    if sheet is not None and found != "sheet":
        raise FileError(source.path, "sheet= is for .xlsx workbooks only")
    if kind == "text" and columns is None and outline.can_read(source):
        kind = "outline"
    if found == "sheet" or kind in ("text", "table"):
        draft = _table(source, sheet, columns, language or "en", lists=kind == "text")
    elif "json" in (kind, found) or kind == "yaml":
        document = documents.yaml(source) if kind == "yaml" else documents.json(source)
        if rdf.is_json_ld(document):
            draft = rdf.read(source, "json-ld", format, language, document)
        else:
            draft = nested.read(source.path, document, columns, language or "en")
    elif columns is not None:
        raise FileError(source.path, f"columns= is for tables, and this is read as {kind}")
    elif kind in ("outline", "paths", "obo"):
        draft = {"outline": outline.read, "paths": lines.read_list, "obo": obo.read}[kind](source)
    else:
        draft = rdf.read(source, found if found in ("xml", "nt") else "turtle", format, language)
    return draft


def from_frame(frame: Any, columns: Columns = None, language: str = "en") -> Draft:
    table = frames.table(FRAME, *frames.columns_of(frame, index=True))
    return tabular.read(table, roles.require(table, columns, language))


def planned(
    source: Source, sheet: str | int | None, columns: Columns, language: str, *, lists: bool
) -> tuple[Table, Plan | None] | None:
    """The table, and what its columns hold if that is clear. None for a list without columns."""
    listed = lists and columns is None and lines.is_list(source)
    try:
        table = cells.table(source, sheet)
    except FileError:
        if listed:  # its quotes are letters
            return None
        raise
    plan = roles.find(table, columns, language)
    columnar = plan and len(plan.header) != 1 and table.delimiter != " "
    return None if listed and not columnar else (table, plan)


def _table(
    source: Source, sheet: str | int | None, columns: Columns, language: str, *, lists: bool
) -> Draft:
    if (found := planned(source, sheet, columns, language, lists=lists)) is None:
        return lines.read_list(source)
    table, plan = found
    return tabular.read(table, plan or unnamed.pair_plan(table))
