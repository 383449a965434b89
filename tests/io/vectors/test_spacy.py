import numpy as np
import pytest

import lear_fast as lf
from lear_fast.space.loading import as_vectors

spacy = pytest.importorskip("spacy")

WORDS = ["dog", "animal", "hound"]
ROWS = [[3, 4], [1, 0], [3, 4]]


@pytest.fixture
def nlp():
    """As in spaCy's own models, two words share a row."""
    nlp = spacy.blank("xx")
    nlp.vocab.set_vector("dog", np.array([3, 4], np.float32))
    nlp.vocab.set_vector("animal", np.array([1, 0], np.float32))
    nlp.vocab.vectors.add(nlp.vocab.strings.add("hound"), row=nlp.vocab.vectors.find(key="dog"))
    return nlp


def test_a_pipeline_its_vocabulary_and_its_folder(nlp, tmp_path):
    nlp.to_disk(tmp_path / "model")
    for source in (nlp, nlp.vocab, tmp_path, tmp_path / "model", tmp_path / "model" / "vocab"):
        vectors = as_vectors(source)
        assert (vectors.words, vectors.matrix.tolist()) == (WORDS, ROWS)
    assert lf.load(tmp_path / "model", limit=2).words == WORDS[:2]


def test_an_installed_model_is_found_by_name_and_not_run(nlp, tmp_path, monkeypatch):
    package = tmp_path / "xx_tiny_model"
    package.mkdir()
    (package / "__init__.py").write_text("raise RuntimeError")
    (package / "meta.json").write_text("{}")
    nlp.to_disk(package / "xx_tiny_model-1.0")
    monkeypatch.syspath_prepend(tmp_path)
    assert lf.load("xx_tiny_model").matrix.tolist() == ROWS


def test_words_that_share_a_row_each_get_their_own(nlp):
    assert as_vectors(nlp).most_similar("hound", 1) == [("dog", pytest.approx(1))]
    space = lf.specialise(nlp, {"hypernyms": [("dog", "animal")]})
    np.testing.assert_allclose(space["hound"], [0.6, 0.8], 1e-6)
    assert not np.allclose(space["dog"], space["hound"])
    assert nlp.vocab["dog"].vector.tolist() == [3, 4]


def test_replacing_a_pipelines_vectors_leaves_nothing_stale(nlp, tmp_path):
    assert (nlp("dog")[0].vector_norm, nlp.vocab["dog"].rank) == (5, 0)
    vectors = lf.Vectors(["cat", "dog"], [[0, 2], [5, 12]])
    assert vectors.to_spacy(nlp.vocab) is nlp.vocab
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        dog, cat, animal = pipeline("dog cat animal")
        assert (dog.vector.tolist(), dog.vector_norm, dog.rank) == ([5, 12], 13, 1)
        assert dog.similarity(cat) == pytest.approx(12 / 13)
        assert not animal.has_vector


def test_a_new_vocabulary_reads_back():
    vectors = lf.Vectors(["hot dog", "agent", "É"], ROWS)  # "agent" is one of spaCy's symbols
    found = as_vectors(vectors.to_spacy())
    assert (found.words, found.matrix.tolist()) == (vectors.words, ROWS)


def test_a_model_without_vectors_says_so():
    with pytest.raises(ValueError, match="no table of word vectors"):
        as_vectors(spacy.blank("xx"))


def test_a_table_that_ignores_case_still_does(nlp):
    nlp.vocab.vectors = spacy.vectors.Vectors(shape=(0, 2), attr="LOWER")
    lf.Vectors(WORDS, ROWS).to_spacy(nlp.vocab)
    assert nlp("Dog")[0].vector.tolist() == [3, 4]
