from pathlib import Path

import numpy as np
import pytest

import lear_fast as lf
from lear_fast.space.loading import as_vectors

gensim = pytest.importorskip("gensim")
KeyedVectors = gensim.models.KeyedVectors
DATA = Path(gensim.__file__).parent / "test" / "test_data"

VECTORS = lf.Vectors(["dog", "Café", "animal", "#"], np.random.default_rng(0).normal(size=(4, 5)))

TEXT = ["crime-and-punishment.vec", "lee_fasttext.vec", "toy-model.vec", "word2vec_pre_kv_c"]
TEXT += ["high_precision.kv.txt"]
TEXT += [f"{code}.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt" for code in ("EN", "IT")]
BINARY = ["euclidean_vectors.bin", "poincare_vectors.bin", "high_precision.kv.bin"]
READABLE = {name: {"binary": name in BINARY} for name in TEXT + BINARY}
READABLE["test_glove.txt"] = {"no_header": True}
CUT = {"unicode_errors": "surrogateescape"}  # these two have words that end in mid-character
READABLE["pang_lee_polarity_fasttext.vec"] = CUT
READABLE["w2v_keyedvectors_load_test.modeldata"] = CUT

FASTTEXT = ["cp852_fasttext", "crime-and-punishment", "lee_fasttext", "lee_fasttext_new"]
FASTTEXT += ["non_ascii_fasttext", "pang_lee_polarity_fasttext", "toy-model"]
PICKLES = ["word2vec_3.3", "word2vec_old", "old_keyedvectors_320.dat", "ft_kv_3.6.0.model.gz"]
PICKLES += ["model-from-gensim-3.8.0.w2v", "varembed_vectors.pkl", "varembed_morfessor.bin"]
REFUSED = {f"{name}.bin": "fastText model" for name in FASTTEXT} | dict.fromkeys(PICKLES, "pickle")
REFUSED["pretrained.vec"] = "3 rows and there are 1"


def installed(name):
    if not (DATA / name).exists():
        pytest.skip("this gensim comes without that test file")
    return DATA / name


def assert_same(vectors, keyed):
    assert vectors.words == keyed.index_to_key
    np.testing.assert_array_equal(vectors.matrix, keyed.vectors)


@pytest.mark.filterwarnings("ignore:.*not valid utf-8")
@pytest.mark.parametrize("name", READABLE)
def test_its_files_load_as_it_loads_them(name):
    path = installed(name)
    assert_same(lf.load(path), KeyedVectors.load_word2vec_format(str(path), **READABLE[name]))


@pytest.mark.parametrize("name", REFUSED)
def test_its_other_files_are_refused_by_name(name):
    with pytest.raises(ValueError, match=REFUSED[name]):
        lf.load(installed(name))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.vec", {}),
        ("a.vec.gz", {}),
        ("a.bin", {"binary": True}),
        ("a.glove", {"no_header": True}),
    ],
)
def test_it_reads_what_we_write(tmp_path, name, options):
    VECTORS.save(tmp_path / name)
    assert_same(VECTORS, KeyedVectors.load_word2vec_format(str(tmp_path / name), **options))


def test_both_ways_with_no_stale_norms():
    keyed = VECTORS.to_gensim()
    keyed.fill_norms()
    space = lf.specialise(keyed, {"hypernyms": [("dog", "animal")]})
    assert_same(VECTORS, keyed)
    result = space.to_gensim()
    assert_same(space, result)
    ours, theirs = space.most_similar("dog", 3), result.most_similar("dog", topn=3)
    assert dict(theirs) == pytest.approx(dict(ours), abs=1e-6)
    assert not np.shares_memory(result.vectors, space.matrix)


def test_an_export_can_grow_and_be_saved(tmp_path):
    keyed = VECTORS.to_gensim()
    keyed.add_vectors(["new"], np.ones((1, 5), np.float32))
    keyed.save_word2vec_format(str(tmp_path / "a.bin"), binary=True)
    assert_same(lf.load(tmp_path / "a.bin"), keyed)
    assert keyed.index_to_key == [*VECTORS.words, "new"]


def test_a_whole_model_gives_its_vectors():
    model = gensim.models.Word2Vec([["a", "b", "a"]], vector_size=4, min_count=1, workers=1)
    assert_same(as_vectors(model), model.wv)


def test_preallocated_rows_are_left_out():
    keyed = KeyedVectors(2, count=5)
    keyed.add_vector("dog", np.array([1, 2]))
    vectors = as_vectors(keyed)
    assert (vectors.words, vectors.matrix.tolist()) == (["dog"], [[1, 2]])


@pytest.mark.parametrize("tags", [[0, 1, 2, 3, 4, "t0", "t1"], [0, 1, 2]])
def test_every_tag_of_doc2vec_gives_a_row(tags):
    documents = [gensim.models.doc2vec.TaggedDocument(["a", "b"], [tag]) for tag in tags]
    model = gensim.models.Doc2Vec(documents, vector_size=4, min_count=1, workers=1, epochs=1)
    vectors = as_vectors(model.dv)
    assert vectors.words == tags
    np.testing.assert_array_equal(vectors.matrix, [model.dv[tag] for tag in tags])


@pytest.mark.parametrize("dim", [4, 50])
@pytest.mark.parametrize("phrase", ["a b", "a big", "New York City", "a é", " ", "a "])
def test_a_binary_file_with_a_space_in_a_word_is_never_misread(tmp_path, dim, phrase):
    rng = np.random.default_rng(0)
    for place in [0, 1, 2] * 10:
        words = ["cat", "dog"]
        words.insert(place, phrase)
        keyed = lf.Vectors(words, rng.normal(size=(3, dim))).to_gensim()
        keyed.save_word2vec_format(str(tmp_path / "a.bin"), binary=True)
        with pytest.raises(ValueError, match=f"word {place + 1} seems to be.*as text"):
            lf.load(tmp_path / "a.bin")


def test_a_large_binary_file_raises_no_false_alarm(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(20_000, 8))
    keyed = lf.Vectors(map(str, range(len(matrix))), matrix).to_gensim()
    keyed.save_word2vec_format(str(tmp_path / "a.bin"), binary=True)
    assert_same(lf.load(tmp_path / "a.bin"), keyed)
