"""Reading a taxonomy from a table, in whichever layout its header names."""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import Any

from ...support.messages import preview, quoted
from ..files import FileError, PathLike
from ..sources import Source
from ..table import frames, reader, schemas, values
from ..table.rows import SAMPLE, Table
from . import adjacency, codes, headerless, levels, outline, path_lists, paths
from .builder import Columns, Listing, Options, TableLayout, TaxonomyBuilder, note
from .mapping import ColumnMapping, from_header, from_option
from .sheet import Sheet

_SAVED_HEADER = ["id", "label", "parents", "synonyms", "definition"]
_YES = {"true", "t", "yes", "y", "1", "1.0", "x", "wahr", "vrai"}
_OBSOLETE = re.compile(r"obsolete|deprecated|retired|withdrawn|deleted", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RELATION = re.compile(r"predicate|rel(ation(ship)?)?(.?type)?|(edge|link).?type", re.I)
_NOT_A_LEVEL = re.compile("note|comment|remark|url|slug|date", re.I)


def read(source: Source, options: Options) -> TaxonomyBuilder:
    """Read a table. Unless the options say that it is one, text may be an outline or paths."""
    lists = options.format is None and reader.is_text(source)
    if lists and options.columns is None and outline.can_read(source):
        return outline.read(source)
    language = options.language or "en"
    found = open_file(source, options.sheet, options.columns, language, lists=lists)
    return read_table(*found, language) if found else path_lists.read(source)


def find_mapping(table: Table, columns: Columns, language: str) -> ColumnMapping | None:
    """Return what the columns hold: by `columns`, else by the header, else by the cells."""
    if columns is not None:
        return from_option(table, columns, language)
    return from_header(table, language) or headerless.infer(table)


def open_file(
    source: Source, sheet: str | int | None, columns: Columns, language: str, *, lists: bool
) -> tuple[Table, ColumnMapping | None] | None:
    """Return a file's table and its mapping. With `lists`, return None for a list of paths."""
    is_list = lists and columns is None and path_lists.can_read(source)
    try:
        table = reader.open_table(source, sheet)
    except FileError:
        if is_list:  # in which a quote is an ordinary character
            return None
        raise
    mapping = find_mapping(table, columns, language)
    # Spaces, and bars under no header, also split a path.
    has_columns = mapping and len(mapping.header) != 1 and table.delimiter != " "
    if mapping and not mapping.header and table.delimiter == "|":
        has_columns = False
    return None if is_list and not has_columns else (table, mapping)


def read_frame(
    source: PathLike, names: Sequence[Any], cells: list[list[Any]], columns: Columns, language: str
) -> TaxonomyBuilder:
    """Read columns of Python values, from a data frame or from flat records."""
    table = frames.to_table(source, names, cells)
    return read_table(table, find_mapping(table, columns, language), language)


def read_table(
    table: Table, mapping: ColumnMapping | None, language: str = "en", *, by_label: bool = False
) -> TaxonomyBuilder:
    """Read a table. With no mapping, it must be a list of pairs.

    `by_label` says that only the labels will be used, so namesakes need not be told apart.
    """
    mapping = mapping or headerless.as_pairs(table)
    sheet = Sheet(table, mapping)
    last_line = sheet.lines[-1] if sheet.lines else sheet.header.line
    obsolete = _drop_obsolete(sheet)
    places: Sequence[int] = range(0)  # each row's concept, where there are further concepts
    if mapping.structure in ("parent", "children") and not adjacency.names_paths(sheet):
        _label_by_levels(sheet)
        builder = adjacency.read(sheet, by_label)
        builder.obsolete = {cell for row in obsolete for cell in row}
        warn_of_relations(table, mapping.header, sheet.cells)
    elif mapping.structure == "tree_number" or mapping.stepped:
        builder = _read_codes(sheet)
    elif mapping.structure == "levels":
        builder, places = levels.read(sheet)
    else:
        builder, places = _read_paths(sheet)
    count, places = len(builder.ids), places or range(len(sheet.lines))
    synonyms = (sheet.use(column, "synonyms") for column in mapping["synonyms"])
    builder.synonyms = Listing.from_cells([paths.spread(c, places, count) for c in synonyms])
    if definitions := _definitions(sheet, language):
        builder.definitions = paths.spread(definitions, places, count)
    _warn_of_commas(sheet, builder)
    if count > 1 and not (builder.parents.texts or by_label or mapping.header == _SAVED_HEADER):
        table.warn(f"read as {builder.layout}, it has no edges: check its header, or columns=")
    titles = table.sample[: mapping.start - bool(mapping.header)]
    builder.notes[:0] = [
        *table.notes,
        *note("title rows skipped", [row.cells[0] or row.cells[-1] for row in titles]),
        *note("obsolete, and left out", [row[0] for row in obsolete]),
        *_unused_columns(sheet),
    ]
    builder.table = TableLayout(
        table.delimiter,
        table.sheet,
        last_line,
        mapping.header,
        sheet.used,
        builder.table.separator if builder.table else "",
    )
    return builder


def is_obsolete(cell: str, *, flag: bool) -> bool:
    """Return whether a status says "obsolete". A `flag` may also just be set, or hold a date."""
    return bool(_OBSOLETE.match(cell) or (flag and (cell.lower() in _YES or _DATE.match(cell))))


def warn_of_relations(table: Table, header: list[str], columns: Iterable[list[str]]) -> None:
    """Warn if a column such as "relation" says that the edges are of several kinds."""
    for title, cells in zip(header, columns, strict=False):
        if _RELATION.fullmatch(title) and len(kinds := sorted(set(cells) - {""})) > 1:
            table.warn(
                f"every row was read as is-a, though {quoted(title)} has {preview(kinds)}: "
                "delete the rows of other relations, or that column"
            )


def _drop_obsolete(sheet: Sheet) -> list[list[str]]:
    """Drop the rows that are marked as obsolete, and return their labels and ids."""
    mapping, rows = sheet.mapping, set[int]()
    for column in mapping["obsolete"]:
        flag = "status" not in mapping.name(column).stem or "obsolete" in mapping.given
        marks = {cell for cell in set(sheet.cells[column]) if is_obsolete(cell, flag=flag)}
        if flag or marks:
            rows.update(i for i, cell in enumerate(sheet.use(column, "obsolete")) if cell in marks)
    naming = [*mapping["label"][:1], *mapping["id"][:1]] or mapping[mapping.structure][-1:]
    found = [[sheet.cells[column][row] for column in naming] for row in sorted(rows)]
    if rows and mapping.structure == "levels":
        levels.fill_down(sheet)  # the rows below may repeat cells of one that is dropped
    sheet.drop(rows)
    return found


def _label_by_levels(sheet: Sheet) -> None:
    """Where ids and parents have no labels beside them, use each row's last level."""
    mapping = sheet.mapping
    columns = [column for column in mapping.having(["level"]) if mapping.name(column).form != "id"]
    if (
        len(columns) > 1
        and mapping["id"]
        and not any(any(sheet.cells[c]) for c in mapping["label"])
    ):
        columns.sort(key=lambda column: mapping.name(column).number or 0)
        rows = zip(*(sheet.column(column, "levels") for column in columns), strict=True)
        is_empty = {"", *values.NULLS}.__contains__
        sheet.cells[columns[-1]] = [next(filterfalse(is_empty, row[::-1]), "") for row in rows]
        mapping.roles["label"], mapping.given = columns[-1:], mapping.given | {"label"}


def _read_codes(sheet: Sheet) -> TaxonomyBuilder:
    mapping = sheet.mapping
    if mapping.stepped:
        columns = [sheet.column(column, "level_ids") for column in mapping["levels"]]
        labels = sheet.take("label")
        return codes.build_steps(sheet.source, sheet.take("id"), labels, columns, sheet.lines)
    column = mapping["tree_number"][0]
    numbers = values.restore_ints(sheet.take("tree_number"))
    ids = sheet.take("id")
    # Beside a code, "Description" is a better label than "Order" or "Type".
    if mapping["definition"] and "label" not in mapping.given:
        for other in set(mapping.having(schemas.LEVELS)).intersection(mapping["label"]):
            names = {cell for cell in sheet.cells[other] if not values.is_number(cell)}
            if 2 * len(names) <= len(numbers):
                mapping["label"].remove(other)
    labels = sheet.take("label") or sheet.take("label", "definition")
    # MeSH lists a heading once for each of its numbers. In a numbered outline, namesakes differ.
    is_mesh = not mapping.header and all(number[:1].isalpha() for number in numbers)
    are_headings = is_mesh or mapping.name(column).kind == "tree_number"
    ids = ids or (labels if are_headings and labels else [n.rstrip(".") for n in numbers])
    sheet.require(ids, "id")
    return codes.build(sheet.source, ids, labels or ids, numbers, sheet.lines)


def _read_paths(sheet: Sheet) -> tuple[TaxonomyBuilder, Sequence[int]]:
    role = sheet.mapping.structure
    cells = sheet.use(sheet.mapping[role][0], role)
    written = paths.find_separator(cells[:SAMPLE], certain=True)
    found, separator = paths.normalise(
        cells if written == paths.LIST else values.from_cells(cells), written
    )
    ids, labels = sheet.take("id"), sheet.take("label")
    are_own = bool(labels) and role == "path" and _name_their_paths(labels, ids, found, separator)
    if labels and not are_own:
        is_name = role == "path" and sheet.mapping.name(sheet.used["label"][0]).kind == "label"
        if is_name and len(set(filter(None, found))) == len(found) > 1:
            sheet.table.warn(
                f"{quoted(labels[-1])} and the other names were put under their rows' paths: if "
                "they name those paths instead, give every level of each path a row"
            )
        found = [
            paths.STEP.join(filter(None, (path.replace(separator, paths.STEP), label)))
            for path, label in zip(found, labels, strict=True)
        ]
        separator = paths.STEP
    sheet.require(found, "path")
    builder, places = paths.build(sheet.source, "paths", found, separator, sheet.lines, ids)
    for place, label in zip(places, labels if are_own else (), strict=False):
        builder.labels[place] = label or builder.labels[place]
    builder.table = TableLayout(separator=written)
    return builder, places


def _name_their_paths(labels: list[str], ids: list[str], found: list[str], separator: str) -> bool:
    """Return whether each label names its path's last step, rather than a concept under it."""
    last = [paths.last_step(path, separator).casefold() for path in found]
    for names in (labels, ids):
        if 2 * sum(map(str.__eq__, last, map(str.casefold, names))) > len(last):
            return True
    listed = set(found)
    is_closed = listed.issuperset(filter(None, (path.rpartition(separator)[0] for path in found)))
    return is_closed and len(listed) == len(found) and "" not in listed


def _definitions(sheet: Sheet, language: str) -> list[str]:
    """Use the first column of definitions in the labels' language, unless it is mostly empty."""
    mapping = sheet.mapping
    languages = {"", language.lower()[:2]}
    languages.update(mapping.name(column).language for column in sheet.used.get("label", ()))
    counts = {
        column: sum(map(bool, sheet.cells[column]))
        for column in mapping["definition"]
        if not sheet.is_used(column)
        and (mapping.name(column).language in languages or "definition" in mapping.given)
    }
    full = [column for column, count in counts.items() if 4 * count > max(counts.values())]
    return sheet.column(full[0], "definition") if full else []


def _warn_of_commas(sheet: Sheet, builder: TaxonomyBuilder) -> None:
    """Warn if many cells have commas: "Cancer, Breast" is one name, but these may be lists."""
    mapping = sheet.mapping
    plural = [c for c in mapping["levels"][-1:] if schemas.is_plural(mapping.title(c))]
    for column in mapping["synonyms"] + mapping["children"] + plural:
        cells = list(filter(None, sheet.cells[column][:SAMPLE]))
        found = [cell for cell in cells if "," in cell]
        if 3 * len(found) > len(cells) and not values.has_lists(cells):
            whole = set(builder.synonyms.texts if column in mapping["synonyms"] else builder.labels)
            if found := [cell for cell in found if cell in whole]:
                place = f"{preview(found, 2)} in {quoted(mapping.title(column) or column)}"
                sheet.table.warn(f"{place} were not split: if they are lists, use | or ;")


def _unused_columns(sheet: Sheet) -> list[str]:
    """Return a note of the unused columns, and warn of those that may be further levels."""
    mapping = sheet.mapping
    left = [c for c, cells in enumerate(sheet.cells) if not sheet.is_used(c) and any(cells)]
    doubtful = [
        mapping.title(column) or column
        for column in (left if mapping.structure == "levels" and not mapping.given else ())
        if not (mapping.name(column).kind or _NOT_A_LEVEL.search(mapping.title(column)))
        and not values.is_number(next(filter(None, sheet.cells[column])))
    ]
    if doubtful:
        remedy = "if they are levels too, list all the levels in columns="
        sheet.table.warn(f"the columns {preview(doubtful)} were not read: {remedy}")
    titles = (mapping.title(column) or column for column in left)
    return [f"columns not used: {preview(titles, 30)}"] if left else []
