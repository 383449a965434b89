"""A mistake gets an error that names it, before any training."""

import numpy as np
import pytest
from problems import random_matrix

import lear_fast as lf

MATRIX, PAIRS = random_matrix(4, 3), {"synonyms": [(0, 1)]}


def refused(message, vectors=MATRIX, constraints=PAIRS, **options):
    seen = []
    with pytest.raises(ValueError, match=message):
        lf.specialise(vectors, constraints, **{"progress": seen.append} | options)
    assert seen == []


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e39])
def test_a_value_that_is_not_a_finite_float32(value):
    matrix = MATRIX.astype(float)
    matrix[2, 1] = value
    refused(r"row 2\) holds NaN, infinity", matrix)


def test_nan_written_into_vectors_after_they_were_made():
    vectors = lf.Vectors(["a", "b", "c", "d"], MATRIX.copy())
    vectors.matrix[3, 0] = np.nan
    refused("'d'.*NaN", vectors, {"synonyms": [("a", "b")]})


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (np.ones(4), r"2-D.*\(4,\)"),
        (np.ones((4, 3, 2)), r"2-D.*\(4, 3, 2\)"),
        (np.ones((4, 0)), "dimension is 0"),
        (np.ones((2, 65_537)), "dimension is 65,537"),
        (np.ones((4, 3), complex), "real numbers.*complex"),
        ([[1, 2], [3]], "one length"),
        (None, "2-D"),
    ],
)
def test_a_wrong_shape_or_type(vectors, message):
    refused(message, vectors)


@pytest.mark.parametrize("row", [4, -1, 2**32])
def test_a_row_number_out_of_range(row):
    refused(f"row {row} is out of range.*0 to 3", constraints={"antonyms": [(0, 1), (2, row)]})


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ({}, "no pair"),
        ({"synonyms": [("hund", "katze")]}, "no pair.*'hund'.*'dog'"),
        ({"synonyms": [("dog", "dog")]}, "self-pair"),
        ({"synonyms": [("dog", "void")]}, "all-zero"),
        ({"synonym": [("dog", "cat")]}, "did you mean 'synonyms'"),
        ([("dog", "cat")], "which relation"),
    ],
)
def test_nothing_to_train_on(constraints, message):
    refused(message, {"dog": [1, 2], "cat": [2, 1], "void": [0, 0]}, constraints)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("epochs", 0),
        ("epochs", 1.5),
        ("epochs", True),
        ("epochs", None),
        ("batch_size", 0),
        ("batch_size", 10**9),
        ("distance", "d4"),
        ("distance", 2),
        ("preset", "fast"),
        ("unseen", "drop"),
        ("learning_rate", 0),
        ("learning_rate", "0.05"),
        ("learning_rate", np.nan),
        pytest.param("learning_rate", 10**400, id="past-a-float"),
        ("attract_margin", np.inf),
        ("regularisation", -1),
        ("random_negatives", 1.01),
        ("preserve", -0.1),
        ("attract_hypernyms", "no"),
        ("seed", -1),
        ("seed", 2**64),
        ("threads", 0),
        ("threads", 10**6),
        ("progress", "yes"),
    ],
)
def test_a_bad_option(name, value):
    refused(f"{name} is {value!r}: (give|choose)", **{name: value})


def test_a_misspelt_option():
    refused("'regularization'.*did you mean 'regularisation'", regularization=0.1)


def test_kernels_that_the_processor_lacks(monkeypatch):
    monkeypatch.setenv("LEAR_FAST_KERNELS", "mmx")
    refused("LEAR_FAST_KERNELS is 'mmx'.*baseline")
