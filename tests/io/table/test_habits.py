"""Every kind of table is read alike, however a person or a spreadsheet saved it."""

import csv

import pytest

import lear_fast as lf
from lear_fast.evaluation import datasets
from lear_fast.io.terms import read_terms

pytestmark = pytest.mark.filterwarnings("error")


def vectors(path):
    found = lf.load(path)
    return list(found.words), found.matrix.tolist()


def scores(path):
    found = datasets.load(path)
    return found.pairs, found.gold.tolist()


READERS = {
    "ids": ("id,parent,name 1,,tree 2,1,oak 3,1,elm", lambda p: dict(lf.Taxonomy.load(p))),
    "levels": ("L1,L2 tree,oak tree,elm herb,dill", lambda p: dict(lf.Taxonomy.load(p))),
    "pairs": ("word1,word2 a,b c,d e,f", lambda p: lf.Constraints(synonyms=p).synonyms),
    "terms": ("term,definition oak,tall elm,old ash,pale", lambda p: read_terms(p)[:2]),
    "scores": ("word1,word2,score a,b,5 c,d,7 e,f,1", scores),
    "vectors": ("word,v1,v2 oak,0.5,0.25 elm,1.5,2.5 ash,0.75,3.5", vectors),
}
HABITS = {
    "bars": lambda lines: [line.replace(",", "|") for line in lines],
    "hint": lambda lines: ["sep=;", *(line.replace(",", ";") for line in lines)],
    "two-cell title": lambda lines: ["Exported,2026-01-01", "", *lines],
    "title with no gap": lambda lines: ["Exported:,today", *lines],
    "long title": lambda lines: [*(f"Remark {letter}" for letter in "abcdefghijkl"), "", *lines],
    "comment": lambda lines: [*lines[:2], "# checked so far", *lines[2:]],
    "repeated header": lambda lines: [*lines[:3], lines[0], *lines[3:]],
    "pandas index": lambda lines: [f"{n - 1 if n else ''},{t}" for n, t in enumerate(lines)],
    "empty column": lambda lines: [line + "," for line in lines],
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("reader", READERS)
def test_a_habit_gives_the_clean_result(write, reader, habit):
    text, read = READERS[reader]
    clean = read(write("\n".join(text.split()), "a.csv"))
    assert clean and read(write("\n".join(HABITS[habit](text.split())), "a.csv")) == clean


@pytest.mark.parametrize("footer", ["\nSource: ours", "Source: ours,", "\n© 2026 The shop"])
@pytest.mark.parametrize("reader", READERS)
def test_a_footer_is_skipped_with_a_warning(write, reader, footer):
    text, read = READERS[reader]
    clean = read(write("\n".join(text.split()), "a.csv"))
    with pytest.warns(UserWarning, match="footer"):
        assert read(write("\n".join([*text.split(), footer]), "a.csv")) == clean


def test_a_last_line_that_may_be_a_footer_is_kept_with_a_warning(write):
    with pytest.warns(UserWarning, match="line 4: 'The end' was read as data"):
        assert "The end" in lf.Taxonomy.load(write("L1,L2\ntree,oak\n\nThe end\n", "a.csv"))


@pytest.mark.parametrize("title", ["", "Our own pairs\n"])
def test_bars_split_pairs_of_several_words(write, title):
    path = write(title + "dog|animal\nlone\nhot dog|food\noak, red|tree\n")
    expected = [("dog", "animal"), ("hot dog", "food"), ("oak, red", "tree")]
    assert lf.Constraints(hypernyms=path).hypernyms == expected


def test_cells_that_look_like_comments_or_other_formats(write, tmp_path):
    definition = "Like:\n[Term]\nid: X:1\n  - a\n    - b"
    tree = lf.Taxonomy([lf.Concept("1", "", (), (), definition), lf.Concept("```python", "", "1")])
    tree.save(tmp_path / "a.csv")
    assert lf.Taxonomy.load(tmp_path / "a.csv") == tree
    assert "#10 envelopes" in lf.Taxonomy.load(write("L1,L2\nPens,Gel\n#10 envelopes\n", "a.csv"))
    assert read_terms(write("term,definition\n#10 envelopes\n#love\n", "a.csv")).texts == [
        "#10 envelopes",
        "#love",
    ]


def test_a_cell_is_limited_only_in_length(write):
    """The first cell also crosses from one block of the file into the next."""
    limit, rows = csv.field_size_limit(), "".join(f"{n},1,name {n},\n" for n in range(3, 20_000))
    cell = ("x\n" * limit)[: limit - 1]
    text = "id,parent,name,definition\n1,,top,\n" + rows + '2,1,long,"{}"\n0,2,last,\n'
    tree = lf.Taxonomy.load(write(text.format(cell), "a.csv"))
    assert (len(tree), tree["2"].definition, tree["0"].parents) == (20_000, cell, ("2",))
    with pytest.raises(ValueError, match=f"line 20000: .*{limit:,} characters, the limit"):
        lf.Taxonomy.load(write(text.format(cell + "xyz"), "a.csv"))


@pytest.mark.parametrize("column", ["score", "label", "weight", "confidence", "is_true"])
@pytest.mark.parametrize(("true", "false"), [(1, 0), (0.5, 0.0), (True, False), (1, -1)])
def test_a_false_pair_is_left_out(write, column, true, false):
    path = write(f"child,parent,{column}\napple,fruit,{true}\napple,car,{false}\n", "a.csv")
    for source in (path, pytest.importorskip("pandas").read_csv(path)):
        with pytest.warns(UserWarning, match=f"1 pairs were left out, as '{column}' is false"):
            assert lf.Constraints(hypernyms=source).hypernyms == [("apple", "fruit")]
        with pytest.warns(UserWarning, match="1 pairs were left out"):
            tree = lf.Taxonomy.load(source)
        assert list(tree.values()) == [lf.Concept("apple", "", "fruit"), lf.Concept("fruit")]
    with pytest.warns(UserWarning, match="1 pairs were left out"):
        found = lf.Constraints(synonyms={"apple": {"fruit": true, "car": false}})
    assert found.synonyms == [("apple", "fruit")]


def test_a_false_pair_far_into_a_file(write):
    rows = "".join(f"word{n},top,{int(n != 29_000)}\n" for n in range(30_000))
    with pytest.warns(UserWarning, match="1 pairs were left out"):
        assert len(lf.Constraints(hypernyms=write("child,parent,label\n" + rows))) == 29_999


def test_a_weight_beside_ids_is_only_an_order(write):
    tree = lf.Taxonomy.load(write("id,parent,name,weight\n1,,tree,0\n2,1,oak,0\n", "a.csv"))
    assert tree["2"].parents == ("1",)


def test_scores_that_are_flags_or_in_a_frame(write):
    path = write("word1,word2,label\na,b,True\nc,d,False\n", "a.csv")
    expected = ([("a", "b"), ("c", "d")], [1, 0])
    assert scores(path) == scores(pytest.importorskip("pandas").read_csv(path)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Code,Description_EN,Description_FR\n1,Roads,Routes\n1.1,Bridges,Ponts\n", ["", ""]),
        ("id,parent,name_fr,description_fr\n1,,Routes,a\n2,1,Ponts,b\n", ["a", "b"]),
        ("id,parent,name,definition,description\n1,,A,x,a\n2,1,B,,b\n3,1,C,,c\n4,1,D,,d\n", "abcd"),
    ],
)
def test_the_column_of_definitions(write, text, expected):
    tree = lf.Taxonomy.load(write(text, "a.csv"))
    assert [concept.definition for concept in tree.values()] == list(expected)


def test_a_table_with_no_edges_gets_a_warning(write):
    with pytest.warns(UserWarning, match="no edges"):
        lf.Taxonomy.load(write("id,parent,name\n1,,oak\n2,,elm\n", "a.csv"))
