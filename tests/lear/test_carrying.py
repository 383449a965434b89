import warnings
from itertools import count
from types import SimpleNamespace

import pytest
from problems import random_matrix, random_problem

import lear_fast as lf
from lear_fast.lear import carrying


def test_long_carrying_says_so_once_and_at_its_start(monkeypatch):
    seen = []
    model = lf.Specialiser(progress=seen.append).fit(*random_problem(30, 4, 60))
    new = random_matrix(20 * 512, 4)

    def carry(seconds_a_block):
        clock = SimpleNamespace(monotonic=count(0, seconds_a_block).__next__)
        monkeypatch.setattr(carrying, "time", clock)
        model.transform(new)

    with pytest.warns(UserWarning, match="10,240 vectors will take about 3 minutes") as caught:
        carry(9)
    assert len(caught) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        carry(2)
        with pytest.raises(UserWarning, match=r"Specialiser\.transform"):
            carry(9)
    assert seen[-1].done == 2 * 512
