"""Tables of examples, decisions and known pairs."""

from itertools import permutations

import pytest

from lear_fast.io.labels import Decision, read_decisions, read_examples, read_pairs

pytestmark = pytest.mark.filterwarnings("error")

TERMS = ["oat milk", "pots, pans", '12" vinyl', "# of items", "label"]
QUOTED = ["oat milk", '"pots, pans"', '"12"" vinyl"', '"# of items"', "label"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{t}\tc{i}"),
        ("text,label", "{t},c{i}"),
        ("id,text", "c{i},{t}"),
        ("category,Artikel", "c{i},{t}"),
        ("id,text,label", "{i},{t},c{i}"),
        ("id,term,label", "{i},{t},c{i}"),
        ("id,title,category,category_id", "{i},{t},x,c{i}"),
        ("term,rank,id,label,path,row,category", "{t},1,c{i},x,y,{i},z"),
    ],
)
def test_each_table_gives_the_same_examples(write, header, row):
    lines = [header, *(row.format(t=term, i=i) for i, term in enumerate(QUOTED))]
    path = write("\n".join(filter(None, lines)))
    assert read_examples(path, ()) == [(term, f"c{i}") for i, term in enumerate(TERMS)]


@pytest.mark.parametrize("extra", ["category", "suggested parent", "parent", "comment", "text"])
@pytest.mark.parametrize("cell", ["", "Cake"])
def test_term_and_id_decide_in_any_order(write, extra, cell):
    cells = {"term": "oolong", "id": "t1", "label": "Tea", extra: cell}
    for names in permutations(cells):
        path = write(f"{','.join(names)}\n{','.join(map(cells.get, names))}\n", "a.csv")
        assert read_decisions(path) == [Decision("oolong", "t1")], names


@pytest.mark.parametrize(
    "text",
    [
        "id,term,comment\nt1,oolong,fine",
        "id,term,category\nt1,oolong,",
        "term,id,category\noolong,t1,Cake",
        "id,term,category\n17,oolong,t1",
        "term,id,parent\noolong,17,t1",
        "term;parent id\noolong;t1",
    ],
)
def test_decisions_written_by_hand(write, text):
    assert read_decisions(write(text, "a.csv")) == [Decision("oolong", "t1")]


def test_ids_are_kept_as_written(write):
    path = write("term,id\na,250.0\nb,T1 \n'=c,'-1\nd,NA\ne,\n", "a.csv")
    expected = [("a", "250.0"), ("b", "T1 "), ("=c", "-1"), ("d", "NA"), ("e", "")]
    assert [decision[:2] for decision in read_decisions(path)] == expected
    with pytest.warns(UserWarning, match="line 6: a row with no concept"):
        assert read_examples(path, ()) == expected[:-1]


def test_rows_and_synonyms_in_a_file_or_a_data_frame(write):
    path = write("term,id,row,add_as,parent_row\na,x,2,Synonym,\nb,a,3.0,,2.0\n", "a.csv")
    expected = [Decision("a", "x", 2, None, True), Decision("b", "a", 3, 2)]
    assert read_decisions(path) == expected
    assert read_decisions(pytest.importorskip("pandas").read_csv(path)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,rank,id\na,1,x\na,2,y\n", "keep only the right rows"),
        ("term,id\n", "no row has"),
        ("tea\nmilk\n", "head them 'term' and 'id'"),
        ("term,id,add_as\na,x,child\nb,x,alias\n", "line 3: add_as is 'alias': choose from child,"),
    ],
)
def test_an_unclear_file_names_the_remedy(write, text, message):
    with pytest.raises(ValueError, match=message):
        read_decisions(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "a\tx\nb\ty\n",
        "source,target\na,x\nb,y\n",
        "Our mapping\n\nTarget ID;Source ID;Target;Source\nx;a;Ex;Ay\ny;b;Why;Bee\n",
        "source,source_path,target,relation\na,p,x,Exact\nb,p,y,skos:exactMatch\n",
        "term,rank,id,label,relation,source_id\nAy,1,x,Ex,exact,a\nBee,2,y,Why,,b\n",
    ],
)
def test_each_table_gives_the_same_pairs(write, text):
    assert read_pairs(write(text, "a.csv"), "ab", "xy") == [
        ("a", "x", "exact"),
        ("b", "y", "exact"),
    ]


def test_unclear_pairs_name_the_remedy(write):
    with pytest.raises(ValueError, match="head them 'source' and 'target'"):
        read_pairs(write("a,x,y\n", "a.csv"), (), ())
    with pytest.raises(ValueError, match="line 2: relation is '<'"):
        read_pairs(write("source,target,relation\na,x,<\n", "a.csv"), (), ())
    with pytest.raises(ValueError, match="keep only the right rows"):
        read_pairs(write("rank,id,source_id\n1,x,a\n2,y,a\n", "a.csv"), (), ())
