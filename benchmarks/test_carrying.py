"""Carrying a specialisation to the words in no pair, against the bare neighbour-search product."""

import time

import inputs
import numpy as np
from baselines import lear, matmul
from measuring import MB, Cost, isolated, limit, timed

import lear_fast as lf
from lear_fast.numerics.rows import directions_and_lengths

COUNT = 20_000  # about so many words are timed, spread evenly over those in no pair
CHECKED = 200


def product():
    vectors, constraints = inputs.problem()
    problem = lear.prepare(vectors, constraints)
    unseen = np.setdiff1d(np.flatnonzero(vectors.matrix.any(axis=1)), problem.rows)
    total, unseen = len(unseen), unseen[:: len(unseen) // COUNT + 1]
    queries = directions_and_lengths(vectors.matrix[unseen])[0]
    cost, last = timed(lambda: matmul.search_product(queries, problem.units))
    np.testing.assert_allclose(last, queries @ problem.units[-1], atol=1e-5)
    nearest = problem.rows[(queries[:CHECKED] @ problem.units.T).argmax(axis=1)]
    return cost, total, problem.rows, unseen, nearest


def carry(unseen, nearest):
    vectors, constraints = inputs.problem()
    small = inputs.synthetic(100, 100, 8)
    lf.Specialiser(progress=False).fit(*small).transform(small[0])
    ends = {}
    model = lf.Specialiser(progress=lambda state: ends.update({state.stage: time.perf_counter()}))
    model.fit(vectors, constraints)
    calibrating = time.perf_counter() - ends["training"]
    queries = vectors.matrix[unseen]
    cost, carried = timed(lambda: model.transform(queries), patience=6)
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
    bare, total, trained, unseen, nearest = isolated(product)
    cost, calibrating, beyond, moved = isolated(carry, unseen, nearest)
    assert moved == len(trained)
    bare, cost = (found.scaled(total / len(unseen)) for found in (bare, cost))
    row(f"product of {total:,} x {moved:,} words, scaled from {len(unseen):,}", bare)
    ratio = cost.seconds / bare.seconds
    row("Specialiser.transform", cost, ratio, "x the product", at_most=0.6, fail_above=limit(1.6))
    row("  fit's calibration", Cost(calibrating), calibrating / bare.seconds, "x the product")
    ratio = beyond / (1000 * MB)
    row("  memory beyond inputs and outputs", None, ratio, "of 1 GB", at_most=1, fail_above=1.2)
