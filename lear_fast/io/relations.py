"""One relation's pairs from a file or a data frame, which holds pairs, rules or a taxonomy."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, product
from typing import Any

from ..support.messages import printable, warn
from . import pairs, taxonomy
from .files import FileError, PathLike, warn_about
from .pairs import Columns, Pairs
from .sources import Source
from .table import delimited, frames, reader, schemas
from .table.rows import SAMPLE, Table
from .taxonomy import outline, path_lists, tabular, traversal
from .taxonomy.builder import TaxonomyBuilder
from .taxonomy.mapping import ColumnMapping

MAX_TERMS = 1000  # on a line of a search engine's synonyms, all of which pair with one another

_RULE = re.compile(r"^[^#\t\n]*[^#\s,;\"] *=> *[^\s,;\"]", re.M)
_ARROWS = {"->", "<-", "-->", "=>", "<", ">", "\u2192", "\u2190"}


def from_file(path: PathLike, relation: str, columns: Columns, encoding: str | None) -> Pairs:
    """Read a file of pairs, or a taxonomy's edges or synonyms."""
    source = Source(path, encoding)
    format = taxonomy.detect(source).name
    is_text = format == "table" and reader.is_text(source) and columns is None
    if is_text and relation == "synonyms" and _has_rules(source):
        return _read_rules(source)
    if format != "table" or (is_text and outline.can_read(source)):
        chosen = None if isinstance(columns, str) or format != "json" else columns
        return _of_builder(taxonomy.read(source, columns=chosen), path, relation)
    if columns is not None:
        return pairs.read(reader.open_table(source), relation, columns)
    if (found := tabular.open_file(source, None, None, "en", lists=is_text)) is None:
        return _of_builder(path_lists.read(source), path, relation)
    table, mapping = found
    if mapping and _is_taxonomy(table, mapping, relation):
        return _of_builder(tabular.read_table(table, mapping, by_label=True), path, relation)
    if relation == "hypernyms":
        _check_pairs(table, mapping)
    return pairs.read(table, relation, None)


def from_frame(frame: Any, relation: str, columns: Columns) -> Pairs:
    """Read a data frame. Its index counts only where parents' ids can refer to nothing else."""
    names, cells = frames.lists_of(frame)
    parsed = [schemas.parse(str(name)) for name in names]
    if columns is None and {name.kind for name in parsed if name.form == "id"} == {"parent"}:
        names, cells = frames.lists_of(frame, index=True)
    return from_columns(names, cells, relation, columns)


def from_columns(
    names: list[Any], cells: list[list[Any]], relation: str, columns: Columns
) -> Pairs:
    """Read columns of Python values as `from_file` reads a table."""
    if columns is None:
        top = frames.to_table(relation, names, [column[:SAMPLE] for column in cells])
        mapping = tabular.find_mapping(top, None, "en")
        if mapping and (mapping.start > top.named or _is_taxonomy(top, mapping, relation)):
            table = frames.to_table(frames.FRAME, names, cells)
            return _of_builder(
                tabular.read_table(table, mapping, by_label=True), frames.FRAME, relation
            )
        if relation == "hypernyms":
            _check_pairs(top, mapping)
    return pairs.from_columns(names, cells, relation, columns)


def _has_rules(source: Source) -> bool:
    """Return whether a file has Solr or Elasticsearch synonym rules, such as "a, b => c"."""
    return any("=>" in text and _RULE.search(text) for _, text in source.blocks())


def _read_rules(source: Source) -> Pairs:
    """Read a file of Solr or Elasticsearch synonyms."""

    def split(text: str) -> list[str]:
        terms = (re.sub(r"\\(.)", r"\1", term).strip() for term in re.split(r"(?<!\\),", text))
        return list(filter(None, terms))

    def given() -> Iterator[Iterable[tuple[str, ...]]]:
        for line, text in delimited.filled(source.blocks()):
            if text.lstrip().startswith("#"):
                continue
            sides = [split(side) for side in re.split(r"(?<!\\)=>", text)]
            unsplit = any(len(side) == 1 and re.search(r"\t|; ", side[0]) for side in sides)
            if len(sides) > 2 or not all(sides) or unsplit or sum(map(len, sides)) > MAX_TERMS:
                problem = f"give 'a, b, c' or 'a, b => c', with {MAX_TERMS:,} terms at most"
                raise FileError(source.path, problem, line)
            yield product(*sides) if len(sides) == 2 else combinations(sides[0], 2)

    return pairs.numbered((a, b) for a, b in chain.from_iterable(given()) if a != b)


def _of_builder(builder: TaxonomyBuilder, path: PathLike, relation: str) -> Pairs:
    if relation == "antonyms" or (relation == "synonyms" and not builder.synonyms.texts):
        problem = f"this reads as a taxonomy ({builder.layout}), and has no {relation}"
        raise FileError(path, f"{problem}: give it as hypernyms, or give pairs of words")
    if not builder.ids or (relation == "hypernyms" and not builder.parents.texts):
        warn(f"{printable(path)} holds no pairs")
    if builder.layout == traversal.NESTED_KEYS and set(builder.parents.texts) <= set(
        builder.labels
    ):
        warn_about(
            path,
            "each key was taken for the parent of the words in its list: if "
            "those are its hypernyms, load the file yourself and pass the dict",
        )
    return pairs.of_hierarchy(builder.build(path), "label")[relation]


def _check_pairs(table: Table, mapping: ColumnMapping | None) -> None:
    """Refuse or warn where the cells do not look like (specific, general) pairs."""
    if mapping:
        tabular.warn_of_relations(table, mapping.header, table.sample_columns(mapping.start))
        return
    rows = [row for row in table.data() if row.filled > 1]
    arrows = [row for row in rows if _ARROWS.intersection(row.cells[1:-1])]
    colons = all(re.search(r"\w:( |$)", row.cells[0]) for row in rows)
    if 2 * len(arrows) > len(rows) or (colons and len(rows) > 1 and table.delimiter not in "\t"):
        problem = (
            f"{'an arrow' if arrows else 'a colon'} does not tell which side is the general one"
        )
        remedy = "give two columns, headed child and parent"
        raise FileError(table.source, f"{problem}: {remedy}", (arrows or rows)[0].line)
    distinct = {tuple(row.cells) for row in rows[1:]}
    if len(distinct) < 5 or any(len(pair) != 2 for pair in distinct):
        return
    first, second = ({pair[side] for pair in distinct} for side in (0, 1))
    if len(second) < len(distinct) or schemas.pair_columns(rows[0].cells, "hypernyms"):
        return
    start = "the first column was taken for the specific word, but"
    if len({all(re.search(r"\d", cell) for cell in side) for side in (first, second)}) == 2:
        table.warn(f"{start} these seem to be codes and labels: add a column of parents")
    elif len(first) < 0.75 * len(second):
        table.warn(f"{start} it seems to be the general one: if so, head them parent and child")


def _is_taxonomy(table: Table, mapping: ColumnMapping, relation: str) -> bool:
    """Return whether a table is more than pairs of words."""
    names = list(filter(None, mapping.header))
    is_paired = schemas.pair_columns(mapping.header, relation) is not None
    if relation != "hypernyms":
        return not is_paired and len(names) > 2 and bool(mapping["synonyms"])
    if mapping.structure == "levels" and names:
        if len(names) == 2 and is_paired:  # pairs, unless blank cells repeat the one above
            return not all(row.cell(mapping["levels"][0]) for row in table.data(mapping.start))
        # A lexicon may start with words such as "family group".
        kinds = {schemas.parse(name).kind for name in names}
        are_words = kinds <= {"group", "rank", "term", ""} and all(map(str.islower, names))
        is_header = table.delimiter != " " and (len(names) > 2 or not are_words)
        return (is_header or "level" in kinds) and not (is_paired and len(mapping["levels"]) < 2)
    if mapping.structure == "parent":
        described = mapping["label"] or mapping["definition"] or mapping.having(["level"])[1:]
        has_paths = " > " in "".join(cell for row in table.sample[:50] for cell in row.cells)
        if (mapping["id"] and described) or mapping["obsolete"] or has_paths:
            return True
        has_more = len(names) > 2 or bool(mapping["id"] and table.delimiter)
        has_labels = len(mapping["label"]) > 1  # "item, itemLabel"
        return not is_paired and (has_labels or (has_more and len(mapping["parent"]) == 1))
    return not (is_paired and mapping.structure == "children" and not schemas.is_plural(names[-1]))
