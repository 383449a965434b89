"""Texts to vectors, by each kind of encoder."""

from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_matrix

import lear_fast as lf
from lear_fast.encoders.encoder import Encoder, encoder_difference

WORDS = lf.Vectors(["oat", "milk", "hot_dog", "e-mail"], [[4, 0], [0, 2], [5, 5], [1, 7]])


def sizes(texts):
    return [[len(text), 1] for text in texts]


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


def test_a_data_frame_is_refused():
    frame = pytest.importorskip("pandas").DataFrame({"term": ["tea", "cake"]})
    with pytest.raises(ValueError, match="one of its columns"):
        lf.encode(frame, sizes)
    assert lf.encode(frame["term"], sizes).words == ["tea", "cake"]


def test_another_encoder_is_recognised():
    texts = ["oat", "xyzzy", "oat milk"]
    stored = Encoder(WORDS, "")(texts, 1, False)
    Encoder(lf.Vectors(WORDS.words, 3 * WORDS.matrix), "").verify(texts, stored)
    with pytest.raises(ValueError, match="another vector for 'oat'"):
        Encoder(lf.Vectors(WORDS.words, WORDS.matrix[:, ::-1]), "").verify(texts, stored)
    with pytest.raises(ValueError, match="3 columns and not 2"):
        Encoder(lambda batch: np.ones((len(batch), 3)), "").verify(texts, stored)


@pytest.mark.parametrize("name", ["nosuch.vec", "./nosuch", "a/b/nosuch", Path("nosuch")])
def test_a_missing_file_is_not_taken_for_a_name(name):
    with pytest.raises(FileNotFoundError, match=r"nosuch.*no file or folder"):
        lf.encode(["oat"], name)


def test_an_encoder_is_identified_by_its_vectors_and_prefix(tmp_path):
    def record(encoder, **options):
        return lf.encode("oat", encoder, **options).report.encoder

    WORDS.save(tmp_path / "moved.vec")
    lf.Vectors(WORDS.words, WORDS.matrix[::-1]).save(tmp_path / "other.vec")
    moved = record(tmp_path / "moved.vec")
    assert encoder_difference(record(WORDS), moved) is None
    assert "other.vec" in encoder_difference(moved, record(tmp_path / "other.vec"))
    assert "prefix '', not 'q: '" in encoder_difference(record(sizes), record(sizes, prefix="q: "))
