"""The native loops over strings, against Python's own."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lear_fast._texts import Index, any_starts, cut_last, join_rows, number_pairs, split
from lear_fast.io.pairs import Numbering

TEXTS = st.lists(st.text("ab'é€😀", max_size=2), max_size=200)


@pytest.mark.parametrize("widest", "é€😀")  # a string's letters take 1, 2 or 4 bytes
@given(st.data(), st.integers(2, 4))
def test_split(widest, data, width):
    cell = st.text(f"aB \t\xa0{widest}", max_size=3)
    rows = data.draw(st.lists(st.lists(cell, min_size=1, max_size=4), max_size=4))
    odd = any(not cell.strip() and cell.strip(" \t") for row in rows for cell in row)
    expected = [[row[at].strip() if at < len(row) else "" for row in rows] for at in range(width)]
    found = split("".join(",".join(row) + "\n" for row in rows), ",", width)
    assert found == (None if odd or any(not 1 < len(row) <= width for row in rows) else expected)


@given(st.lists(st.sampled_from(["a", " ", ",", ",", '"', '""', '"a, b"', "\n"]), max_size=12))
def test_quotes_are_those_of_the_csv_module(parts):
    text = "x," + "".join(parts).replace("\n", "\nx,") + "\n"
    try:
        lines = text.splitlines()
        rows = [next(csv.reader([line], skipinitialspace=True, strict=True)) for line in lines]
        expected = [[row[at].strip() if at < len(row) else "" for row in rows] for at in range(30)]
    except csv.Error:
        expected = None
    assert split(text, ",", 30) == expected


def test_cells_that_hash_alike_stay_apart():
    assert split("Aa,BB\nBB,Aa\n", ",", 2) == [["Aa", "BB"], ["BB", "Aa"]]
    assert split('a""b,"a""b"\n', ",", 2) == [['a""b'], ['a"b']]
    assert split("a,b", ",", 2) is split('a,"', ",", 2) is None


@given(TEXTS, TEXTS)
def test_the_others(texts, others):
    index, expected = Index(texts), [texts.index(t) if t in texts else -1 for t in others]
    assert index.rows(others).tolist() == list(map(index.row, others)) == expected
    assert index.distinct == len(set(texts))
    assert any_starts(texts, "'€") == any(text.startswith(("'", "€")) for text in texts)
    rows = zip(texts, others, strict=False)
    assert join_rows([texts, others], "a") == ["a".join(filter(None, row)) for row in rows]
    for mark in ("a", "ab"):
        paths = list(map("".join, zip(texts, others, strict=False)))
        cut = list(zip(*cut_last(paths, mark), strict=True))
        assert cut == [path.rpartition(mark)[::2] for path in paths]
    terms = [term for pair in zip(texts, others, strict=False) for term in pair]
    assert number_pairs(Numbering(), texts, others).tolist() == Numbering().of(terms).tolist()
