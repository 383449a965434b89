"""Texts to vectors, by each kind of encoder."""

from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_matrix

import lear_fast as lf
from lear_fast.encoders.encoder import DEFAULT

WORDS = lf.Vectors(["oat", "milk", "hot_dog", "e-mail"], [[4, 0], [0, 2], [5, 5], [1, 7]])


def sizes(texts):
    return [[len(text), 1] for text in texts]


@pytest.fixture(scope="module")
def model():
    library = pytest.importorskip("sentence_transformers")
    try:
        return library.SentenceTransformer(DEFAULT, device="cpu")
    except OSError:
        pytest.skip(f"needs the model {DEFAULT}")


def test_each_distinct_text_is_encoded_once_with_its_prefix():
    seen = []
    texts = [f"text {i % 600}" for i in range(1500)]
    vectors = lf.encode(texts, lambda batch: seen.extend(batch) or sizes(batch), prefix="q: ")
    assert vectors.words == texts[:600]
    assert seen == [f"q: {text}" for text in texts[:600]]
    assert vectors.matrix.tolist() == sizes(seen)


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("oat milk", [2, 1]),
        ("Oat-MILK!", [2, 1]),
        ("barista oat milk", [2, 1]),
        ("Hot dog", [5, 5]),
        ("e-mail milk", [0.5, 4.5]),
    ],
)
def test_a_phrase_is_the_mean_of_its_known_words(text, row):
    assert lf.encode([text], WORDS)[text].tolist() == row


def test_a_phrase_with_no_known_word_is_zeros_and_a_warning():
    with pytest.warns(UserWarning, match="no known word.*'xyzzy'"):
        vectors = lf.encode(["oat", "xyzzy", ""], WORDS)
    assert vectors.matrix.tolist() == [[4, 0], [0, 0], [0, 0]]


def test_sparse_rows_are_taken():
    assert lf.encode("abc", lambda texts: csr_matrix(sizes(texts)))["abc"].tolist() == [3, 1]


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (None, "encoder is None"),
        ("", "encoder is ''"),
        (lambda texts: np.ones(len(texts)), "a row for each text"),
        (lambda texts: np.ones((1, 3)), "1 rows for 256 texts"),
        (lambda texts: np.full((len(texts), 3), np.nan), "NaN or infinity for '0'"),
        (lambda texts: np.ones((len(texts), len(texts))), "256 columns and then 44"),
    ],
)
def test_a_bad_encoder_is_explained(encoder, message):
    with pytest.raises(ValueError, match=message):
        lf.encode(map(str, range(300)), encoder)


def test_no_texts():
    with pytest.raises(ValueError, match="no texts"):
        lf.encode([], sizes)


def test_a_model_gives_its_own_vectors_for_any_number_of_threads(model):
    import torch

    texts = [f"{'very ' * (i % 5)}old cheese number {i}" for i in range(40)]
    threads = torch.get_num_threads()
    one = lf.encode(texts, threads=1)
    np.testing.assert_allclose(one.matrix, model.encode(texts), atol=1e-5)
    np.testing.assert_array_equal(lf.encode(texts, model, threads=3).matrix, one.matrix)
    assert torch.get_num_threads() == threads
    assert lf.encode(["a\ud800", "", "long " * 30_000], model).matrix.any(axis=1).all()


def test_a_folder_that_holds_no_model(model, tmp_path):
    with pytest.raises(OSError, match="cannot load the encoder"):
        lf.encode(["oat"], tmp_path)


@pytest.mark.parametrize("name", ["nosuch.vec", "./nosuch", "a/b/nosuch", Path("nosuch")])
def test_a_missing_file_is_not_taken_for_a_name(name):
    with pytest.raises(FileNotFoundError, match=r"nosuch.*no file or folder"):
        lf.encode(["oat"], name)
