import pickle
import zipfile

import pytest

import lear_fast as lf

# "crane" has two senses, and what stands under the machine must not reach "bird".
DATABASE = {
    "data.noun": """\
  1 The licence is indented.
00000001 03 n 02 animal 0 beast 0 001 ~ 00000002 n 0000 | a living thing
00000002 03 n 01 bird 0 001 @ 00000001 n 0000 | it flies @ 00000004 n 0000
00000003 03 n 01 crane 0 001 @ 00000002 n 0000 | a wader
00000004 03 n 01 crane 1 000 | it lifts
00000005 03 n 01 Big_Carl 0 001 @i 00000004 n 0000 | one of those
""",
    "data.verb": """\
00000001 29 v 01 move 0 000 01 + 02 00 | to go
00000002 29 v 01 run 0 001 @ 00000001 v 0000 01 + 02 00 | to go fast
""",
    "data.adj": """\
00000001 00 a 02 warm 0 hot(p) 0 001 ! 00000002 a 0201 | of heat
00000002 00 s 01 cold 0 000 | of none
""",
    "data.adv": "",
}


def test_hypernyms_are_closed_by_sense(write, tmp_path):
    (tmp_path / "dict").mkdir()
    for name, text in DATABASE.items():
        write(text, f"dict/{name}")
    found = lf.Constraints.from_wordnet(tmp_path)
    assert set(map(frozenset, found.synonyms)) == {
        frozenset(["animal", "beast"]),
        frozenset(["warm", "hot"]),
    }
    assert found.antonyms == [("hot", "cold")]
    above = {(word, top) for word in ("bird", "crane") for top in ("animal", "beast")}
    others = {("crane", "bird"), ("Big_Carl", "crane"), ("run", "move")}
    assert set(found.hypernyms) == above | others


@pytest.mark.parametrize(
    ("nouns", "message"),
    [
        ("00000001 03 n 02 animal", r"data\.noun, line 1: this is not a WordNet synset"),
        ("00000002 03 n 01 bird 0 001 @ 00000001 n 0000 | cut\n", "a pointer has no target"),
    ],
)
def test_a_cut_file_is_refused(write, tmp_path, nouns, message):
    for name, text in (DATABASE | {"data.noun": nouns}).items():
        write(text, name)
    with pytest.raises(ValueError, match=message):
        lf.Constraints.from_wordnet(tmp_path)


@pytest.fixture
def packed(tmp_path):
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
        for name, text in DATABASE.items():
            archive.writestr(f"wordnet/{name}", text)
    return tmp_path / "wordnet.zip"


def test_a_zip_as_nltk_keeps_it(write, tmp_path, packed):
    for name, text in DATABASE.items():
        write(text, name)
    expected = lf.Constraints.from_wordnet(tmp_path)
    for path in (packed, packed.with_suffix("")):
        found = lf.Constraints.from_wordnet(path)
        assert (found.hypernyms, found.antonyms) == (expected.hypernyms, expected.antonyms)


@pytest.mark.filterwarnings("error")
def test_it_remembers_that_it_is_closed(packed):
    kept = pickle.loads(pickle.dumps(lf.Constraints.from_wordnet(packed).without(["beast"])))
    assert kept.closure().hypernyms == kept.hypernyms
    assert (kept | {"synonyms": [("a", "b")]}).closure().hypernyms == kept.hypernyms
    with pytest.warns(UserWarning, match="closed already"):
        assert ("Big_Carl", "bird") in (kept | {"hypernyms": [("a", "b")]}).closure().hypernyms


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"no data\.noun here"):
        lf.Constraints.from_wordnet(tmp_path)


def test_the_real_database(wordnet_dir):
    found = lf.Constraints.from_wordnet(wordnet_dir)
    hypernyms = found.hypernyms
    above = {general for specific, general in hypernyms if specific == "terrier"}
    assert {"hunting_dog", "dog", "mammal", "animal", "entity"} <= above
    assert "sausage" not in above and ("dog", "sausage") in hypernyms
    assert {("car", "automobile"), ("automobile", "car")} & set(found.synonyms)
    assert {("hot", "cold"), ("cold", "hot")} <= set(found.antonyms)


def test_one_relation_of_it_is_still_closed(packed):
    wordnet = lf.Constraints.from_wordnet(packed)
    part = lf.Constraints(hypernyms=wordnet, antonyms=[("up", "down")]).closure()
    assert wordnet.synonyms and not part.synonyms
    assert (part.hypernyms, part.antonyms) == (wordnet.hypernyms, [("up", "down")])
