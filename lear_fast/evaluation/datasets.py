"""The named sets and users' own files, as pairs with a gold value."""

import math
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ..io.files import FileError, PathLike, as_path, reading
from ..io.table import cells as tables
from ..io.table import headers
from ..numerics.rows import Doubles
from ..support.checks import check_choice, check_names
from ..support.messages import preview, printable, warn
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
_TITLE_ROWS = 10

MAIN = ("hyperlex", "hyperlex-nouns", *_BLESS, *SIMILARITY)
NAMES = (*_HYPERLEX, *_CL_HYPERLEX, *_BLESS, *SIMILARITY)


class DataSet(NamedTuple):
    pairs: list[tuple[str, str]]
    gold: Doubles
    protocol: str
    languages: tuple[str, ...] = ("en",)  # a set of two writes each word as de_hund


def load(
    name: PathLike,
    data_dir: PathLike | None = None,
    scoring: str = "cosine",
    encoding: str | None = None,
) -> DataSet:
    check_choice("scoring", scoring, ("cosine", "entailment"))
    key = name.lower() if isinstance(name, str) else ""
    if key in SIMILARITY:
        return _scored(locate(SIMILARITY[key], data_dir), "cosine", None)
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
    return _scored(path, scoring, encoding)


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


def _scored(path: PathLike, protocol: str, encoding: str | None) -> DataSet:
    """Two words and a score to a row, under any title and header."""
    delimiter, rows = tables.read(path, encoding)
    listed = list(rows)
    doubtful = [
        row for row in listed if row.comment and _is_scored(_cells(row)) and delimiter != " "
    ]
    tables.warn_of_comments(path, doubtful)
    filled = [row for row in listed if not row.comment]
    pairs, gold = [], []
    header, columns = _header(path, listed, protocol)
    body = (
        [row for row in filled if row.line > header.line] if header else _under_titles(path, filled)
    )
    for row in body:
        cells = _cells(row)
        if header and columns and len(row.cells) <= len(header.cells):
            cells = [cell for column in columns for cell in row.cells[column : column + 1] if cell]
        if not _is_scored(cells) or not math.isfinite(value := float(cells[2].replace(",", "."))):
            split = f", split by {delimiter!r}" * bool(delimiter)
            problem = f"expected two words and a score{split}, and found {preview(_cells(row))}"
            remedy = "correct it, or name the columns word1, word2 and score"
            raise FileError(path, f"{problem}: {remedy}", row.line)
        pairs.append((cells[0], cells[1]))
        gold.append(value)
    if not pairs:
        raise FileError(path, "it has no pairs: give two words and a score to a line")
    return DataSet(pairs, np.array(gold), protocol)


def _cells(row: tables.Row) -> list[str]:
    return list(filter(None, row.cells))


def _is_scored(cells: list[str]) -> bool:
    return len(cells) == 3 and tables.is_number(cells[2])


def _header(
    path: PathLike, rows: list[tables.Row], protocol: str
) -> tuple[tables.Row | None, list[int]]:
    """The row that names a score, and the columns of the two words and of that score."""
    top = takewhile(lambda row: row.comment or not _is_scored(_cells(row)), rows[:_TITLE_ROWS])
    widths = {len(row.cells) for row in rows if not row.comment}
    for row in reversed(list(top)):
        names = [row.cells[0].lstrip("# "), *row.cells[1:]]
        scores = [at for at, name in enumerate(names) if headers.is_score(name)]
        words = [at for at in headers.word_columns(names) if names[at].lower() != "id"]
        scores = [at for at in scores if at not in words]
        if not scores and len(names) == 3 and words == [0, 1] and _order(names[:2]):
            scores = [2]  # whatever it is called: "parent, child, weight"
        if not scores or row.filled < 3 or any(map(tables.is_number, names)):
            continue
        if row.filled == 3 and len(scores) == 1:
            words = [at for at, name in enumerate(names) if name and at not in scores]
        if len(words) != 2 or len(scores) > 1 or (row.comment and len(names) not in widths):
            if scores[-1] == len(names) - 1 and not row.comment and len(words) != 2:
                return row, []  # names with spaces in them, or a title
            if len(words) != 2 or row.comment:
                continue
            problem = f"each of {preview(names[at] for at in scores)} may be the score"
            raise FileError(path, f"{problem}: keep one, or rename the others", row.line)
        turned = protocol == "entailment" and _order([names[at] for at in words]) == [1, 0]
        return row, [*(words[::-1] if turned else words), *scores]
    return None, []


def _order(names: list[str]) -> list[int] | None:
    """The specific word's place and the general one's, if two columns' names tell."""
    return headers.layout(names, "hypernyms") or headers.by_one_name(names)


def _under_titles(path: PathLike, rows: list[tables.Row]) -> list[tables.Row]:
    start = next((at for at, row in enumerate(rows[:_TITLE_ROWS]) if _is_scored(_cells(row))), 0)
    if skipped := [row for row in rows[:start] if row.filled > 1]:
        warn(
            f"{printable(path)}, line {skipped[0].line}: {preview(skipped[0].cells)} was taken "
            f"for a title or header ({len(skipped):,} in all): if it is a pair, give it one score"
        )
    return rows[start:]
