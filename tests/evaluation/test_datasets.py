import hashlib

import numpy as np
import pytest
from scipy.spatial.distance import cosine
from scipy.stats import spearmanr

import lear_fast as lf
from lear_fast.evaluation import datasets, sources

pytestmark = pytest.mark.filterwarnings("error")

PLAIN = "dog,cat,7.5\ncafé,place,-3\n#love,heart,0.25\n"
EXPECTED = ([("dog", "cat"), ("café", "place"), ("#love", "heart")], [7.5, -3, 0.25])


def read(path, **options):
    data = datasets.load(path, **options)
    return data.pairs, data.gold.tolist()


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", ",\r\n\r\n"),
        "word1,word2,score\n" + PLAIN,
        "Our word similarity ratings\n\nA,B,Human\n" + PLAIN,
        "# Word 1,Word 2,Mean\n" + PLAIN + "# end\n",
    ],
)
def test_ordinary_forms_of_scored_pairs(write, text, delimiter):
    assert read(write(text.replace(",", delimiter))) == EXPECTED


def test_decimal_commas_and_other_encodings(write):
    path = write(PLAIN.replace(",", ";").replace(".", ","), encoding="cp1252")
    assert read(path, encoding="cp1252") == EXPECTED
    with pytest.raises(ValueError, match=r"line 2: .*encoding="):
        read(path)


@pytest.mark.parametrize("first", ["oak,tree,n/a", "oak,tree", "a,b,c,4", "# of,count,3"])
def test_a_skipped_line_that_may_be_a_pair_gets_a_warning(write, first):
    with pytest.warns(UserWarning, match="line 1: .* was taken for"):
        assert read(write(f"{first}\n{PLAIN}")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "oak,tree\n", "line 4: expected two words and a score"),
        (PLAIN + "oak,tree,nan\n", "line 4"),
        (PLAIN + "oak,tree,1e999\n", "line 4"),
        (PLAIN + "oak,tree,1,5\n", "line 4"),
        ("word1,word2,score\noak,tree,\n" + PLAIN, "line 2"),
        ("dog,cat,N,7.5\noak,tree,N,2\n", "line 1"),
        ("word1,word2,score\n", "no pairs"),
    ],
)
def test_a_broken_file_names_the_line(write, text, message):
    with pytest.raises(ValueError, match=rf"file\.txt.*{message}"):
        read(write(text))


def test_wrong_names(write, tmp_path):
    vectors = {"dog": [1, 0]}
    with pytest.raises(ValueError, match="did you mean 'simlex'"):
        lf.evaluate(vectors, "simlx")
    with pytest.raises(ValueError, match="scoring is 'dot'"):
        lf.evaluate(vectors, write(PLAIN), scoring="dot")
    write("<html>\n<body>\n", "bless.tsv")
    with pytest.raises(ValueError, match="not the published file"):
        lf.evaluate(vectors, "bless", data_dir=tmp_path)


SIZES = {
    "hyperlex": 2616,
    "hyperlex-nouns": 2163,
    "hyperlex-verbs": 453,
    "hyperlex-random-train": 1831,
    "hyperlex-random-dev": 130,
    "hyperlex-random-test": 655,
    "hyperlex-lexical-train": 1133,
    "hyperlex-lexical-dev": 85,
    "hyperlex-lexical-test": 269,
    **dict.fromkeys(["cl-hyperlex-en", "cl-hyperlex-de", "cl-hyperlex-it", "cl-hyperlex-hr"], 2616),
    "cl-hyperlex-en-de": 3029,
    "cl-hyperlex-en-it": 3338,
    "cl-hyperlex-en-hr": 3514,
    "cl-hyperlex-de-it": 3424,
    "cl-hyperlex-de-hr": 3522,
    "cl-hyperlex-hr-it": 3671,
    "bless": 1337,
    "wbless": 1668,
    "bibless": 1668,
    "rg65": 65,
    "ws353": 353,
    "men": 3000,
    "simlex": 999,
    "simverb": 3500,
    "mturk287": 287,
    "ws353-sim": 203,
    "ws353-rel": 252,
}


def test_the_public_sets_have_their_published_sizes(data_dir):
    assert {name: len(datasets.load(name, data_dir).pairs) for name in datasets.NAMES} == SIZES


def test_simlex_agrees_with_a_plain_computation(data_dir, sample):
    vectors = sample[0]
    rows = map(str.split, (data_dir / "EN-SIMLEX-999.txt").read_text().splitlines())
    covered = [(a, b, float(gold)) for a, b, gold in rows if a in vectors and b in vectors]
    distances = [cosine(*vectors[[a, b]].astype(np.float64)) for a, b, _ in covered]
    expected = -spearmanr(distances, [gold for *_, gold in covered])[0]
    result = lf.evaluate(vectors, ["simlex"], data_dir=data_dir)["simlex"]
    assert (result.score, result.pairs) == (pytest.approx(expected, abs=1e-4), len(covered))


@pytest.mark.parametrize("name", ["cl-hyperlex-it", "cl-hyperlex-en-it"])
def test_other_languages_are_found_with_or_without_their_prefix(data_dir, name):
    data = datasets.load(name, data_dir)
    bare = [[w[3:] if "en-" in name else w for w in pair] for pair in data.pairs]
    words = sorted({word for pair in bare for word in pair})
    matrix = np.random.RandomState(0).normal(size=(len(words), 5))
    space = lf.Vectors([word.replace("_", " ") for word in words], matrix)
    expected = spearmanr(lf.Vectors(words, matrix).entailment(*zip(*bare, strict=True)), data.gold)
    codes = ["it", "en"] if "en-" in name else ["it"]
    tagged = lf.Vectors(
        [f"{c}_{w}" for c in codes for w in words], np.tile(matrix, (len(codes), 1))
    )
    for vectors in (space, tagged):
        result = lf.evaluate(vectors, name, data_dir=data_dir)[name]
        assert (result.score, result.coverage) == (pytest.approx(expected[0], abs=1e-4), 1)


def test_the_checksums_are_those_of_the_public_files(data_dir):
    present = [path for name in sources.SHA256 if (path := data_dir / name).exists()]
    found = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in present}
    assert found and found.items() <= sources.SHA256.items()


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,word1,word2,score", "1,{0},{1},{2}"),
        ("score,word1,word2", "{2},{0},{1}"),
        ("Rating,left,right", "{2},{0},{1}"),
        ("word1,word2,POS,SimLex999,SD", "{0},{1},N,{2},0.4"),
        ("child,parent,score", "{0},{1},{2}"),
        ("parent,child,score", "{1},{0},{2}"),
        ("parent,child,weight", "{1},{0},{2}"),
        ("hypernym,hyponym,degree", "{1},{0},{2}"),
        ("#parent,child,score", "{1},{0},{2}"),
        ("n,hypernym,gold,word", "1,{1},{2},{0}"),
    ],
)
def test_names_choose_the_columns_and_the_direction(write, header, row, delimiter):
    pairs, gold = EXPECTED
    lines = [header, *(row.format(*pair, score) for pair, score in zip(pairs, gold, strict=True))]
    path = write("\n".join(lines).replace(",", delimiter))
    assert read(path, scoring="entailment") == EXPECTED


def test_two_scores_need_a_choice(write):
    with pytest.raises(ValueError, match="line 1: each of 'mean', 'gold' may be the score"):
        read(write("word1,word2,mean,gold\ndog,cat,1,2\n"))
