import itertools
import warnings
from types import SimpleNamespace

import pytest
from problems import random_problem

import lear_fast as lf
from lear_fast.support import progress


def tick(monkeypatch, seconds):
    """Make every slice of training seem to take `seconds`."""
    clock = itertools.count(0, seconds)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epochs": 120}, "about 2 minutes: fewer epochs"),
        ({"epochs": 180, "batch_size": 500}, "about 3 minutes: a batch_size of 128"),
    ],
)
def test_slow_training_says_so_once_at_its_start(monkeypatch, options, message):
    tick(monkeypatch, 1)  # and an epoch is one batch
    matrix, warned = random_problem()[0], []
    with pytest.warns(UserWarning, match=f"training will take {message}") as caught:
        lf.specialise(
            matrix, {"synonyms": [(0, 1)]}, progress=lambda _: warned.append(len(caught)), **options
        )
    assert warned[5] == warned[-1] == 1


def test_quick_training_is_silent(monkeypatch):
    tick(monkeypatch, 1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        lf.specialise(random_problem()[0], {"synonyms": [(0, 1)]}, epochs=59)
