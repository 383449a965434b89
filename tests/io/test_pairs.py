"""Pair lists, spreadsheets and head-word lexicons."""

import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("error")

PAIRS = [("dog", "animal"), ("café", "place"), ("oak", "tree")]
PLAIN = "dog,animal\ncafé,place\noak,tree\n"
FLIPPED = "animal,dog\nplace,café\ntree,oak\n"

FORMS = {
    "clean": PLAIN,
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "no last newline": PLAIN.rstrip(),
    "padded": PLAIN.replace(",", ", ").replace("\n", " \n"),
    "quoted": '"dog","animal"\n"café", "place" \noak,"tree"\n',
    "empty rows": "\n" + PLAIN.replace("\n", "\n,\n\n"),
    "empty last column": PLAIN.replace("\n", ",\n"),
    "empty first column": ",dog,animal\n,café,place\n,oak,tree\n",
    "comments": "# my own list\n" + PLAIN + "  ## end\n#\n#todo\n",
    "header": "child,parent\n" + PLAIN,
    "neutral header": "word1,word2\n" + PLAIN,
    "edge list": "source,target\n" + PLAIN,
    "reversed": "Hypernym,Hyponym\n" + FLIPPED,
    "broader": "broader_term,narrower_term\n" + FLIPPED,
    "identifiers": "parentId,childId\n" + FLIPPED,
    "categories": "Categories,Subcategories\n" + FLIPPED,
    "kinds of parent": "ParentCategory,child_node\n" + FLIPPED,
    "parent of a category": "parent_category,Category\n" + FLIPPED,
    "hyphen": "Category,Sub-category\n" + FLIPPED,
    "category": "category,word\n" + FLIPPED,
    "parent of a term": "parent,term\n" + FLIPPED,
    "one telling name": "parent,item\n" + FLIPPED,
    "a category and its items": "Category,Item\n" + FLIPPED,
    "a parent of some kind": "Parent_Firm,Firm\n" + FLIPPED,
    "commented header": "# parent,child\n" + FLIPPED,
    "marked header": "#parent,child\n" + FLIPPED,
    "title": "Taxonomy\n\nparent,child\n" + FLIPPED,
    "long title": "Our taxonomy of things\nparent,child\n" + FLIPPED,
    "marked title": "#our list\nparent,child\n" + FLIPPED,
    "joined files": "parent,child\nanimal,dog\nparent,child\nplace,café\ntree,oak\n",
    "extra columns": "id,parent,child,weight\n1,animal,dog,1\n2,place,café,1\n3,tree,oak,2\n",
    "numbered": "#,parent,child\n1,animal,dog\n2,place,café\n3,tree,oak\n",
}


def hypernyms(path, **options):
    return lf.Constraints(hypernyms=path, **options).hypernyms


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("delimiter", "name"), [(",", "a.csv"), (";", "a.csv"), ("\t", "a.tsv"), (",", "a"), (" ", "a")]
)
def test_ordinary_forms_give_the_same_pairs(write, form, delimiter, name):
    text = FORMS[form].replace(",", delimiter)
    if (form, delimiter) == ("numbered", " "):
        text = text.replace("#", "n")  # there a lone # only starts a comment
    assert hypernyms(write(text, name)) == PAIRS


def test_excels_hint_and_compression(write):
    assert hypernyms(write("sep=|\n" + PLAIN.replace(",", "|"))) == PAIRS
    assert hypernyms(write(gzip.compress(PLAIN.encode()), "a.csv.gz")) == PAIRS


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_note_may_run_over_several_lines(write, delimiter):
    text = 'child,parent,note\ndog,animal,"barks\n\nand ""bites"""\ncafé,place,\noak,tree,"a\nb"\n'
    assert hypernyms(write(text.replace(",", delimiter))) == PAIRS


TERM = st.text("ab é,;\"'#", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(TERM, TERM), min_size=1, unique=True), st.sampled_from(",;\t"))
def test_what_the_csv_module_quotes_reads_back(tmp_path_factory, pairs, delimiter):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL)
    writer.writerows([("child", "parent"), *pairs])
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    path.write_bytes(text.getvalue().encode())
    assert hypernyms(path) == pairs


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("hot dog\tfast food\n", [("hot dog", "fast food")]),
        ('hot dog,food\n"oak, red",tree\n', [("hot dog", "food"), ("oak, red", "tree")]),
        ('"hot dog" food\ndog animal\n', [("hot dog", "food"), ("dog", "animal")]),
        ("1,000 number\na b\nc d\n", [("1,000", "number"), ("a", "b"), ("c", "d")]),
        ('"\tmark\na\tb\nquote\t"\n', [('"', "mark"), ("a", "b"), ("quote", '"')]),
        ("nan null\n1990 year\nNA None\n", [("nan", "null"), ("1990", "year"), ("NA", "None")]),
        ("#love #amour\n#nyc city\n", [("#love", "#amour"), ("#nyc", "city")]),
        ("#love,#amour\n", [("#love", "#amour")]),
        ("dog animal\n#nyc city\nc# language\n", [PAIRS[0], ("#nyc", "city"), ("c#", "language")]),
        ('"# of items",count\nhash,#\n', [("# of items", "count"), ("hash", "#")]),
        ('"#" sign\nhash #\n', [("#", "sign"), ("hash", "#")]),
        ("dog animal  # checked twice\n", [PAIRS[0]]),
        ("kid,class\n", [("kid", "class")]),
        ("child,person\ndog,animal\n", [("child", "person"), PAIRS[0]]),
        ("term word\ndog animal\n", [("term", "word"), PAIRS[0]]),
        ("child,parent\nliving thing,\noak,living thing\n", [("oak", "living thing")]),
        ("parent,child\n,animal\nanimal,dog\n", [PAIRS[0]]),
    ],
)
def test_odd_terms_are_terms(write, text, pairs):
    assert hypernyms(write(text)) == pairs


def test_names_of_a_hierarchy_are_words_among_antonyms(write):
    found = lf.Constraints(antonyms=write("parent,child\nhot,cold\n", "a.csv")).antonyms
    assert found == [("parent", "child"), ("hot", "cold")]


@pytest.mark.parametrize(
    ("text", "message", "pairs"),
    [
        (PLAIN + "# of items,count\n", "line 4: '# of items'.*put it in quotes", PAIRS),
        ("term,word\n" + PLAIN, "line 1: 'term', 'word' was taken for a header", PAIRS),
        (
            "parent,adult\nadult,person\n",
            "taken for a pair",
            [("parent", "adult"), ("adult", "person")],
        ),
        ("parent,child\nanimal,dog\n,cat\n,cow\n", "line 3: 2 terms .*merged", PAIRS[:1]),
        ("", "holds no pairs", []),
        ("child,parent\n", "holds no pairs", []),
    ],
)
def test_a_doubtful_line_gets_a_warning(write, text, message, pairs):
    with pytest.warns(UserWarning, match=message):
        assert hypernyms(write(text)) == pairs


@pytest.mark.parametrize(
    ("row", "message"), [("group {1}x,thing {0}x", "the general one"), ("{0},thing {2}", "codes")]
)
def test_cells_that_speak_against_pairs_get_a_warning(write, row, message):
    text = "".join(row.format(n, n // 3, "abcdefghi"[n]) + "\n" for n in range(9))
    with pytest.warns(UserWarning, match=f"taken for the specific word, but .*{message}"):
        assert len(hypernyms(write(text))) == 9
    assert len(hypernyms(write(text), columns=(0, 1))) == 9


def test_a_search_engines_synonyms(write):
    text = "# rules\ncar, auto, motor\ntv, telly => television set\n1\\,000 => thousand\n"
    assert lf.Constraints(synonyms=write(text)).synonyms == [
        *[("car", "auto"), ("car", "motor"), ("auto", "motor")],
        *[("tv", "television set"), ("telly", "television set"), ("1,000", "thousand")],
    ]
    with pytest.raises(ValueError, match="line 2: give 'a, b, c' or"):
        lf.Constraints(synonyms=write("a => b\nc => d => e\n"))


@pytest.mark.parametrize("delimiter", " \t,")
@pytest.mark.parametrize("odd", ["# note", "", "x|y|z", '"q r"|s', " x | y ", "lone", "😀|\xa0"])
def test_a_line_is_read_alike_wherever_it_stands(write, delimiter, odd):
    """Far into a file, runs of plain lines take a quicker way."""
    lines = [f"word{n}{delimiter}é{n % 7}" for n in range(30_000)]
    odd = odd.replace("|", delimiter)
    early, late = (
        hypernyms(write("\n".join([*lines[:at], odd, *lines[at:]])), columns="all")
        for at in (5, 29_000)
    )
    assert set(early) == set(late) and len(late) >= 30_000


def test_a_header_settles_that_the_next_row_is_a_pair(write):
    assert hypernyms(write("word1,word2\nterm,word\n")) == [("term", "word")]


@pytest.mark.parametrize("delimiter", " \t,")
def test_head_words_with_their_lists(write, delimiter):
    text = "hot cold cool icy\nlone\nup down\nhot chilly\n".replace(" ", delimiter)
    expected = [("hot", "cold"), ("hot", "cool"), ("hot", "icy"), ("up", "down"), ("hot", "chilly")]
    assert lf.Constraints(antonyms=write(text)).antonyms == expected


def test_several_columns_of_one_kind(write):
    path = write("word,synonym 1,synonym 2\ncar,auto,motor\nbig,,large\n")
    expected = [("car", "auto"), ("car", "motor"), ("big", "large")]
    assert lf.Constraints(synonyms=path).synonyms == expected


def test_rows_past_the_sample_are_read(write):
    pairs = [(f"a {i}", f"b,{i}") for i in range(2500)]
    assert hypernyms(write("".join(f'{a},"{b}"\n' for a, b in pairs))) == pairs


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("dog animal 0.9\ncafé place 1\noak tree 1\n", (0, 1)),
        ("dog isa animal\ncafé isa place\noak isa tree\n", (0, 2)),
        ("Art,Gattung,Nr\n1,animal,dog\n2,place,café\n3,tree,oak\n", ["nr", "Gattung"]),
        ("word1,word2,note\ndog,animal,a\ncafé,place,b\noak,tree,c\n", (0, 1)),
        (
            "child,parent id,parent name\ndog,1,animal\ncafé,2,place\noak,3,tree\n",
            ("child", "parent name"),
        ),
    ],
)
def test_unclear_columns_are_asked_for(write, text, columns):
    with pytest.raises(ValueError, match=r"line \d: .*columns="):
        hypernyms(write(text))
    assert hypernyms(write(text), columns=columns) == PAIRS


def test_all_columns_make_a_head_word_list(write):
    expected = [("a", "b"), ("a", "c"), ("d", "e"), ("d", "f")]
    assert hypernyms(write("a,b,c\nd,e,f\n"), columns="all") == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [(("x", "y"), "no header has"), ((0, 2), "it has 2 columns"), ((0, 0), "give two"), (1, "two")],
)
def test_wrong_columns_are_named(write, columns, message):
    with pytest.raises(ValueError, match=message):
        hypernyms(write(PLAIN), columns=columns)


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_another_encoding_is_asked_for_and_then_read(write, encoding, line):
    path = write(PLAIN, encoding=encoding)
    with pytest.raises(ValueError, match=f"line {line}: .*encoding="):
        hypernyms(path)
    assert hypernyms(path, encoding=encoding) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + ",flower\n", "line 4: 'flower' has no partner"),
        (PLAIN + '"rose,flower\na,b\n', "line 4: .*close each quote"),
        (PLAIN + "rose\tflower\n", "line 4: this line is split by"),
        ("child,parent\n" + PLAIN + "rose flower\n", "line 5: this line is split by"),
        ("child,parent\noak, red,tree\n", "line 2: the row has 3 cells"),
        (PLAIN.replace(",", "/"), "line 1: no line holds a pair"),
        ("dog -> animal\noak -> tree\n", "line 1: an arrow does not tell"),
        ("Our own list\n\ndog animal\noak tree\n", "line 1: is this a title"),
    ],
)
def test_a_broken_file_names_the_line(write, text, message):
    with pytest.raises(ValueError, match=rf"file\.txt, {message}"):
        hypernyms(write(text))


def test_a_broken_workbook_is_refused(write):
    with pytest.raises(ValueError, match="save it as CSV"):
        hypernyms(write(b"PK\x03\x04\0\xff", "a.xlsx"))


@pytest.mark.parametrize("line", ["sofa; couch", "telly\ttv => television"])
def test_a_search_engines_synonyms_are_split_by_commas_alone(write, line):
    with pytest.raises(ValueError, match="line 2: give 'a, b, c'"):
        lf.Constraints(synonyms=write(f"fridge => refrigerator\n{line}\n"))


def test_a_list_of_terms_is_not_silently_read_as_pairs(write):
    with pytest.warns(UserWarning, match="seems to list terms.*'hot', 'drinks'"):
        lf.Constraints(hypernyms=write("food\nhot drinks\nfruit\ntools\n", "a.csv"))
