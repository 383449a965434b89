"""Other shapes and sizes than the workload's, each for one epoch on synthetic data."""

import os
from functools import partial

import inputs
import pytest
from measuring import isolated, limit
from specialising import specialise

SHAPE_WORDS, SHAPE_PAIRS = (54_000, 300_000) if inputs.PAPER else (2000, 10_000)
WORDS, PAIRS = (200_000, 1_000_000) if inputs.PAPER else (4000, 20_000)


@pytest.mark.parametrize("batch_size", [32, 128, pytest.param(512, marks=pytest.mark.whole)])
@pytest.mark.parametrize("dim", [50, 300, 768, pytest.param(1536, marks=pytest.mark.whole)])
def test_shape(row, rate, dim, batch_size):
    problem = partial(inputs.synthetic, SHAPE_WORDS, SHAPE_PAIRS, dim)
    run = isolated(specialise, problem, epochs=1, batch_size=batch_size, patience=1)
    assert run.pairs > 0.9 * SHAPE_PAIRS
    case = f"{run.pairs:,} synthetic pairs, {dim}-d, batches of {batch_size}"
    ratio = run.floor(rate) / run.training.seconds
    # With short vectors, mining is a small part of the work.
    bounds = {"at_least": 0.6, "fail_below": limit(0.2)} if dim >= 300 else {}
    row(case, run.training, ratio, "of the floor's speed", **bounds)


@pytest.mark.whole
def test_ten_times_the_size(row):
    needed = 3 * 10 * WORDS * 300 * 4
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < needed:
        pytest.skip(f"needs {needed / 1e9:.1f} GB of memory")
    small, large = (
        # The same number of calls for both: the best of more would favour the smaller.
        isolated(
            specialise,
            partial(inputs.synthetic, n * WORDS, n * PAIRS, 300),
            epochs=1,
            repeats=3,
            patience=60,
        )
        for n in (1, 10)
    )
    growth = large.pairs / small.pairs
    assert growth == pytest.approx(10, rel=0.05)
    for run in (small, large):
        row(f"one epoch of specialise, {run.pairs:,} pairs, {run.shape[0]:,} words", run.call)
    for name, after, before in [
        ("time per pair", large.call.seconds, small.call.seconds),
        ("training time per pair", large.training.seconds, small.training.seconds),
        ("peak memory per pair", large.call.peak, small.call.peak),
    ]:
        row(
            f"  {name}",
            None,
            after / before / growth,
            "x the smaller's",
            at_most=1.2,
            fail_above=2.5,
        )
