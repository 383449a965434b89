"""Carrying a specialisation to the words in no pair, against the bare neighbour-search product."""

import time

import inputs
import numpy as np
from baselines import lear, matmul
from measuring import MB, Cost, isolated, timed

import lear_fast as lf
from lear_fast.numerics.rows import directions_and_lengths

SLICE = 10_000  # rows of the product that are timed
CHECKED = 200


def product():
    vectors, constraints = inputs.problem()
    problem = lear.prepare(vectors, constraints)
    unseen = np.setdiff1d(np.flatnonzero(vectors.matrix.any(axis=1)), problem.rows)
    queries = directions_and_lengths(vectors.matrix[unseen[:SLICE]])[0]
    cost, last = timed(lambda: matmul.search_product(queries, problem.units))
    np.testing.assert_allclose(last, queries @ problem.units[-1], atol=1e-5)
    nearest = problem.rows[(queries[:CHECKED] @ problem.units.T).argmax(axis=1)]
    return cost.scaled(len(unseen) / len(queries)), len(queries), problem.rows, unseen, nearest


def carry(unseen, nearest):
    vectors, constraints = inputs.problem()
    small = inputs.synthetic(100, 100, 8)
    lf.Specialiser(progress=False).fit(*small).transform(small[0])
    ends = {}
    model = lf.Specialiser(progress=lambda state: ends.update({state.stage: time.perf_counter()}))
    model.fit(vectors, constraints)
    calibrating = time.perf_counter() - ends["training"]
    queries = vectors.matrix[unseen]
    cost, carried = timed(lambda: model.transform(queries))
    held = sum(
        matrix.nbytes for matrix in (vectors.matrix, queries, model.vectors_.matrix, carried)
    )

    # The words should have followed the nearest neighbours that the product finds.
    leaders = directions_and_lengths(model.vectors_.matrix[nearest])[0]
    before, after = (
        np.sum(directions_and_lengths(m[:CHECKED])[0] * leaders, axis=1) for m in (queries, carried)
    )
    assert np.isfinite(carried).all()
    assert np.mean(after > before) > 0.7
    return cost, calibrating, cost.peak - held, model.vectors_.report.words_moved


def test_carrying(row):
    bare, count, trained, unseen, nearest = isolated(product)
    cost, calibrating, beyond, moved = isolated(carry, unseen, nearest)
    assert moved == len(trained)
    row(f"product of {len(unseen):,} x {moved:,} words, scaled from {count:,}", bare)
    row("Specialiser.transform", cost, cost.seconds / bare.seconds, "x the product", at_most=1.3)
    total = Cost(cost.seconds + calibrating)
    row(
        "  with fit's calibration",
        total,
        total.seconds / bare.seconds,
        "x the product",
        at_most=1.3,
    )
    row("  memory beyond inputs and outputs", None, beyond / (1000 * MB), "of 1 GB", at_most=1)
