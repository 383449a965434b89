"""The published evaluation sets and users' own tables, as word pairs with gold scores."""

import math
from decimal import Decimal
from itertools import chain, takewhile
from typing import Any, NamedTuple

import numpy as np

from ..io.files import FileError, PathLike, as_path, reading
from ..io.sources import Source
from ..io.table import frames, schemas
from ..io.table.header import MAX_TITLE_ROWS, find_header, is_index, names_of
from ..io.table.reader import open_table
from ..io.table.rows import NO_HEADER, Row, Table, rows_of
from ..io.table.values import is_number
from ..numerics.rows import Doubles
from ..support.checks import check_choice, check_names
from ..support.messages import preview
from .sources import locate

SIMILARITY = {
    "rg65": "EN-RG-65.txt",
    "ws353": "EN-WS-353-ALL.txt",
    "men": "EN-MEN-TR-3k.txt",
    "simlex": "EN-SIMLEX-999.txt",
    "simverb": "EN-SimVerb-3500.txt",
    "mturk287": "EN-MTurk-287.txt",
    "ws353-sim": "EN-WS-353-SIM.txt",
    "ws353-rel": "EN-WS-353-REL.txt",
}
_HYPERLEX = {
    "hyperlex": "hyperlex-all.txt",
    "hyperlex-nouns": "nouns-verbs/hyperlex-nouns.txt",
    "hyperlex-verbs": "nouns-verbs/hyperlex-verbs.txt",
    **{
        f"hyperlex-{split}-{part}": f"splits/{split}/hyperlex_{stem}_all_{split}.txt"
        for split in ("random", "lexical")
        for part, stem in (("train", "training"), ("dev", "dev"), ("test", "test"))
    },
}
_CL_HYPERLEX = {
    f"cl-hyperlex-{name}": f"graded-le/{folder}/hyperlex-{name.replace('-', '')}.txt"
    for folder, names in (
        ("monolingual", ("en", "de", "it", "hr")),
        ("cross-lingual", ("en-de", "en-it", "en-hr", "de-it", "de-hr", "hr-it")),
    )
    for name in names
}
_BLESS = ("bless", "wbless", "bibless")
_LABELS = {"True": 1, "False": 0, "1": 1, "0": 0, "-1": -1}
_WORD_KINDS = ("edge", "term", "item", "parent", "child")

MAIN = ("hyperlex", "hyperlex-nouns", *_BLESS, *SIMILARITY)
NAMES = (*_HYPERLEX, *_CL_HYPERLEX, *_BLESS, *SIMILARITY)


class DataSet(NamedTuple):
    """Word pairs, their gold scores, and the protocol by which they are evaluated."""

    pairs: list[tuple[str, str]]
    gold: Doubles
    protocol: str
    languages: tuple[str, ...] = ("en",)  # a cross-lingual set writes each word as de_hund


def load(
    name: PathLike | Any,
    data_dir: PathLike | None = None,
    scoring: str = "cosine",
    encoding: str | None = None,
) -> DataSet:
    """Load a published set by name, or scored pairs from a file or a data frame."""
    check_choice("scoring", scoring, ("cosine", "entailment"))
    if frames.is_frame(name):
        return _scored(frames.to_table(frames.FRAME, *frames.lists_of(name)), scoring)
    key = name.lower() if isinstance(name, str) else ""
    if key in SIMILARITY:
        return _scored(open_table(Source(locate(SIMILARITY[key], data_dir), None)), "cosine")
    if key in _HYPERLEX:
        return _published(locate("hyperlex-data.zip", data_dir), _HYPERLEX[key], "entailment")
    if key in _CL_HYPERLEX:
        data = _published(locate("cl-hyperlex-data.zip", data_dir), _CL_HYPERLEX[key], "entailment")
        return data._replace(languages=tuple(key.split("-")[2:]))
    if key in _BLESS:
        return _published(locate(f"{key}.tsv", data_dir), None, key)
    path = as_path(name)
    if key and not path.exists() and not path.suffix:
        check_names("set or file", [name], NAMES)
    return _scored(open_table(Source(path, encoding)), scoring)


def _published(path: PathLike, member: str | None, protocol: str) -> DataSet:
    with reading(path, member) as stream:
        data = stream.read()
    try:
        text = data.decode("utf-8-sig").replace("\xa0", "")  # one Italian phrase has a stray one
        header, *rows = filter(None, map(str.split, text.splitlines()))
        if protocol == "entailment":
            column = header.index("AVG_SCORE" if "AVG_SCORE" in header else "AVG")
            gold = [float(row[column]) for row in rows]
        else:
            gold = [_LABELS[row[header.index("label")]] for row in rows]
    except (ValueError, KeyError, IndexError):
        raise FileError(path, "this is not the published file: fetch it again") from None
    kept = [i for i, value in enumerate(gold) if value or protocol != "bless"]
    return DataSet([(rows[i][0], rows[i][1]) for i in kept], np.array(gold)[kept], protocol)


def _scored(table: Table, protocol: str) -> DataSet:
    """Read two words and a score from each row, under any title and header."""
    sample = table.sample
    top = len(list(takewhile(lambda row: row.comment or _parse(row.cells) is None, sample)))

    def score(index: int) -> int:
        is_header = index < top and _columns(table, sample[index], protocol) is not None
        return index + 1 if is_header else 0  # a title may mention a score too

    index = find_header(sample, score, anywhere=True)
    if index is None and table.named:
        index = 0
    if index is None:
        header, columns, start = (
            NO_HEADER,
            None,
            top if top < min(MAX_TITLE_ROWS, len(sample)) else 0,
        )
        if skipped := [row for row in sample[:start] if _may_be_pair(table, row)]:
            table.warn(
                f"{preview(skipped[0].cells)} was taken for a title, header or comment "
                f"({len(skipped):,} in all): if it is a pair, give it one score",
                skipped[0].line,
            )
    else:
        header, columns, start = sample[index], _columns(table, sample[index], protocol), index + 1
    pairs, gold = [], []
    for row in chain.from_iterable(map(rows_of, table.body(start, header))):
        fits = columns and len(row.cells) <= len(header.cells)
        cells = list(map(row.cell, columns)) if columns and fits else row.cells
        table.check(cells, [row.line] * len(cells))
        if (found := _parse(cells)) is None or not math.isfinite(found[2]):
            split = f", split by {table.delimiter!r}" if table.delimiter else ""
            shown = preview(filter(None, row.cells))
            problem = f"expected two words and a score{split}, and found {shown}"
            remedy = "correct it, or name the columns word1, word2 and score"
            raise FileError(table.source, f"{problem}: {remedy}", row.line)
        pairs.append(found[:2])
        gold.append(found[2])
    if not pairs:
        raise FileError(table.source, "it has no pairs: give two words and a score to a line")
    return DataSet(pairs, np.array(gold), protocol)


def _may_be_pair(table: Table, row: Row) -> bool:
    if row.comment:
        return table.delimiter != " " and _parse(row.cells) is not None
    return row.filled > 1


def _parse(cells: list[str]) -> tuple[str, str, float] | None:
    """Return two words and their score, or None if the cells are anything else."""
    cells = list(filter(None, cells))
    if len(cells) != 3:
        return None
    first, second, score = cells
    if score.lower() in ("true", "false"):
        return first, second, float(score.lower() == "true")
    if not is_number(number := score.removesuffix("%")):
        return None
    value = float(number.replace(",", "."))
    return first, second, value if number == score else float(Decimal(repr(value)) / 100)


def _columns(table: Table, row: Row, protocol: str) -> list[int] | None:
    """Return the columns of the two words and of the score, or None if the row is no header.

    The list is empty for a header that ends in a score's name but whose other names are unknown.
    """
    names = names_of(row)
    named = [column for column, name in enumerate(names) if not is_index(name)]
    if len(named) < 3 or any(map(is_number, names)):
        return None
    words = [c for c in named if schemas.word_kind(names[c]) in _WORD_KINDS]
    scores = [c for c in named if schemas.SCORE_COLUMN.search(names[c]) and c not in words]
    if len(named) == 3 and not scores and words == named[:2] and _direction(names, words):
        scores = named[2:]  # whatever it is called: "parent, child, weight"
    if len(named) == 3 and len(scores) == 1:
        words = [column for column in named if column not in scores]
    fits = not row.comment or any(len(other.cells) == len(names) for other in table.data())
    if len(words) != 2:
        return [] if scores[-1:] == named[-1:] and not row.comment else None
    if len(scores) > 1 and not row.comment:
        problem = f"each of {preview(names[column] for column in scores)} may be the score"
        raise FileError(table.source, f"{problem}: keep one, or rename the others", row.line)
    if protocol == "entailment" and _direction(names, words) == [1, 0]:
        words.reverse()
    return [*words, *scores] if len(scores) == 1 and fits else None


def _direction(names: list[str], words: list[int]) -> list[int] | None:
    """Return which of two columns is the specific and which the general, if their names say."""
    both = [names[column] for column in words]
    return schemas.pair_columns(both, "hypernyms") or schemas.pair_by_one_name(both)
