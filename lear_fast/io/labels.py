"""Read tables that link texts to concepts: examples, a reviewer's decisions, and known pairs.

Concepts are returned as written, since "250.0" and "T1 " may be ids. Looking them up is left to
the caller, except for SSSOM, whose CURIEs are converted to the taxonomy's ids.
"""

from collections.abc import Container
from typing import Any, NamedTuple

from ..support.messages import preview, quoted
from . import sssom
from .files import FileError
from .table import values
from .table.schemas import CONCEPT_COLUMNS, TEXT_COLUMNS, find_columns, normalise
from .terms import TextTable, check_column, read_columns

RELATIONS = ("exact", "broader", "narrower", "none")

_SOURCE_COLUMNS = (r"(source|subject) (id|code|iri|uri)", r"source|subject|from")
_TARGET_COLUMNS = (r"(target|object) (id|code|iri|uri)", r"target|object|to", r"id")
_RELATION_NAMES = {name: name for name in RELATIONS} | {"": "exact"} | sssom.RELATIONS


class Decision(NamedTuple):
    term: str | None  # None if only the row is given
    concept: str  # "" leaves the term out
    row: int | None = None
    parent_row: int | None = None  # set if the concept is another new term
    is_synonym: bool = False


class Pair(NamedTuple):
    source: str
    target: str | None  # None if the source has no counterpart
    relation: str  # one of RELATIONS, where "none" rejects the pair


def read_examples(
    source: Any, ids: Container[str], *, encoding: str | None = None
) -> list[tuple[str, str]]:
    """Read texts with their concepts from a file or a data frame. `ids` are the taxonomy's."""
    found = read_columns(source, encoding=encoding)
    if _is_sssom(found):
        texts = _column(found, "subject label")
        concepts = _sssom_ids(found, "object id", ids, "target")
        rows = zip(map(values.unguard, texts), concepts, _sssom_relations(found), strict=True)
        pairs = [(text, id or "") for text, id, relation in rows if relation in RELATIONS[:2]]
    else:
        text, concept = _text_and_concept(found, is_decisions=False)
        check_column(found, concept, "concept")
        pairs = _pairs(found, text, concept)
    return _not_empty(found, [pair for pair in pairs if all(pair)])


def read_decisions(source: Any, *, encoding: str | None = None) -> list[Decision]:
    """Read the decisions on new terms from a file or a data frame."""
    found = read_columns(source, encoding=encoding)
    text, concept = _text_and_concept(found, is_decisions=True)
    check_column(found, concept, "")
    rows, parent_rows = (map(_row_number, _column(found, name)) for name in ("row", "parent row"))
    kinds = _choices(found, "add as", {"": "child", "child": "child", "synonym": "synonym"})
    cells = zip(_pairs(found, text, concept), rows, parent_rows, kinds, strict=True)
    decisions = [Decision(*pair, row, above, kind == "synonym") for pair, row, above, kind in cells]
    return _not_empty(found, [decision for decision in decisions if decision.term])


def read_pairs(
    source: Any,
    source_ids: Container[str],
    target_ids: Container[str],
    *,
    encoding: str | None = None,
) -> list[Pair]:
    """Read the known pairs of an alignment from a file or a data frame."""
    wanted = ["source", "source id", "subject", "subject id", "from"]
    found = read_columns(source, encoding=encoding, wanted=wanted)
    if _is_sssom(found):
        sources = _sssom_ids(found, "subject id", source_ids, "source")
        targets = _sssom_ids(found, "object id", target_ids, "target")
        rows = zip(sources, targets, _sssom_relations(found), strict=True)
        pairs = [Pair(s, t or None, kind) for s, t, kind in rows if s and t is not None and kind]
        # "Not an exact match" does not contradict a broad match of the same pair.
        related = {pair[:2] for pair in pairs if pair.relation != "none"}
        return _not_empty(found, [p for p in pairs if p.relation != "none" or p[:2] not in related])
    first, second = (
        find_columns(found.names, names) for names in (_SOURCE_COLUMNS, _TARGET_COLUMNS)
    )
    if not found.names and len(found.columns) == 2:
        first, second = [0], [1]
    if len(first) != 1 or len(second) != 1:
        problem = "it needs a column of source concepts and one of their targets"
        raise FileError(found.table.source, f"{problem}: head them 'source' and 'target'")
    check_column(found, first[0], "source")
    check_column(found, second[0], "")
    relations = _choices(found, "relation", _RELATION_NAMES)
    cells = zip(_as_written(found, first[0]), _as_written(found, second[0]), relations, strict=True)
    pairs = [Pair(s, t or None, kind if t else "none") for s, t, kind in cells if s]
    _refuse_ranking(found, [(pair.source, pair.target or "") for pair in pairs])
    return _not_empty(found, pairs)


def _text_and_concept(found: TextTable, *, is_decisions: bool) -> tuple[int, int]:
    names = found.names
    used = [i for i in range(len(found.columns)) if not names or names[i] or len(names) == 2]
    term, id = find_columns(names, ("term",))[:1], find_columns(names, ("id",))[:1]
    text = (term if id else []) or find_columns(names, TEXT_COLUMNS)[:1]
    # An id that comes before the text, with more columns after it, is the row's own.
    skipped = text + (id if len(used) > 2 and id < text else [])
    concept = find_columns(
        ["" if i in skipped else n for i, n in enumerate(names)], CONCEPT_COLUMNS
    )
    if len(used) == 2:
        text = text or [i for i in used if i not in concept[:1]][:1]
        concept = [i for i in used if i not in text]
    elif term and id and not _is_rows_own_id(found, id[0], concept, is_decisions):
        concept = id
    if not text or len(concept) != 1:
        problem = "it needs a column of texts and one of their concepts"
        header = "'term' and 'id'" if is_decisions else "'text' and 'concept id'"
        raise FileError(found.table.source, f"{problem}: head them {header}")
    check_column(found, text[0], "text")
    return text[0], concept[0]


def _is_rows_own_id(found: TextTable, id: int, others: list[int], is_decisions: bool) -> bool:
    """Return whether `id` identifies the term, so that another column holds the concept.

    In the review page's own columns, `term`, `id` and `label`, it is always the concept's.
    """
    names = list(map(normalise, found.names))
    filled = [names[column] for column in others if column != id and any(found.columns[column])]
    is_first = not any(names[:id])
    if not filled or ("label" in names and (is_decisions or not is_first)):
        return False
    return is_first or filled[0] in ("parent", "parent id", "concept id")


def _pairs(found: TextTable, text: int, concept: int) -> list[tuple[str, str]]:
    texts = map(values.unguard, found.columns[text])
    pairs = list(zip(texts, _as_written(found, concept), strict=True))
    # Rows of an answers table that have the same text are separate inputs, with one answer each.
    keys = (f"{row} {text}" for row, (text, _) in zip(_column(found, "row"), pairs, strict=True))
    _refuse_ranking(found, [(key, id) for key, (_, id) in zip(keys, pairs, strict=True) if id])
    return pairs


def _refuse_ranking(found: TextTable, pairs: list[tuple[str, str]]) -> None:
    if find_columns(found.names, ("rank",)) and len(dict(pairs)) < len(set(pairs)):
        problem = "it ranks several concepts for one input: keep only the right rows"
        raise FileError(found.table.source, problem)


def _as_written(found: TextTable, column: int) -> list[str]:
    cells = zip(found.columns[column], found.raw[column], strict=True)
    return [
        values.unguard(raw.lstrip() if cell[0] == "'" else raw) if cell else ""
        for cell, raw in cells
    ]


def _column(found: TextTable, name: str) -> list[str]:
    """Return an optional column, with empty cells if the table lacks it."""
    columns = find_columns(found.names, (name,))
    return found.columns[columns[0]] if columns else [""] * len(found.lines)


def _choices(found: TextTable, name: str, meanings: dict[str, str]) -> list[str]:
    cells = _column(found, name)
    folded = {word.casefold(): meaning for word, meaning in meanings.items()}
    for line, cell in zip(found.lines, cells, strict=True):
        if cell.casefold() not in folded:
            remedy = f"choose from {', '.join(dict.fromkeys(meanings.values()))}"
            problem = f"{name.replace(' ', '_')} is {quoted(cell)}: {remedy}"
            raise FileError(found.table.source, problem, line)
    return [folded[cell.casefold()] for cell in cells]


def _row_number(cell: str) -> int | None:
    digits = cell.removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def _is_sssom(found: TextTable) -> bool:
    return {"predicate id", "object id"} <= set(map(normalise, found.names))


def _sssom_ids(found: TextTable, name: str, ids: Container[str], side: str) -> list[str | None]:
    """Return each row's id, "" for `sssom:NoTermFound`, and None where `ids` lacks it."""
    curies = _column(found, name)
    block = (found.table.delimiter.join(row.raw or row.cells) for row in found.table.sample)
    known = sssom.find_ids(curies, sssom.read_prefixes(block), ids, side)
    rows = list(zip(curies, known, strict=True))
    if unknown := [curie for curie, id in rows if id is None and curie != sssom.NO_TERM]:
        problem = f"{len(unknown):,} rows have a {name.replace(' ', '_')} that is not in the {side}"
        if not any(known):
            remedy = "check that the file maps from the source to the target"
            raise FileError(found.table.source, f"{problem} ({preview(unknown, 3)}): {remedy}")
        found.table.warn(f"{problem}, and are left out: {preview(unknown, 3)}")
    return ["" if curie == sssom.NO_TERM else id for curie, id in rows]


def _sssom_relations(found: TextTable) -> list[str]:
    """Return each row's relation, or "" if its predicate is not one that we use."""
    predicates, objects = _column(found, "predicate id"), _column(found, "object id")
    if others := [name for name in predicates if name not in sssom.RELATIONS]:
        listed = preview(dict.fromkeys(others))
        found.table.warn(f"{len(others):,} rows with other predicates are left out: {listed}")
    if predicted := _column(found, "mapping justification").count(sssom.COMPOSITE):
        found.table.warn(
            f"{predicted:,} mappings were predicted, not curated, but are taken as correct: "
            "delete those that you have not checked"
        )
    relations = []
    for name, modifier, id in zip(
        predicates, _column(found, "predicate modifier"), objects, strict=True
    ):
        relation = sssom.RELATIONS.get(name, "")
        is_negative = modifier.casefold() == "not" or id == sssom.NO_TERM
        relations.append("none" if relation and is_negative else relation)
    return relations


def _not_empty(found: TextTable, rows: list[Any]) -> list[Any]:
    if not rows:
        raise FileError(found.table.source, "no row has a concept: is this the right file?")
    return rows
