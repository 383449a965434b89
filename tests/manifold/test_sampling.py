"""The default `refine` samples neighbourhoods, and stays close to the exact fit."""

import numpy as np
import pytest
import reference_manifold as reference
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import lear_fast as lf
from lear_fast.manifold import alignment, sampled_alignment
from lear_fast.numerics.weights import OverlapSolver

DIM, WINDOW = 136, (0, 800)


def clusters(dead=0):
    random = np.random.default_rng(0)
    centres = random.normal(scale=0.5, size=(20, DIM))
    points = random.normal(size=(1100, DIM)) + centres[np.arange(1100) % 20]
    points[:, :dead] = 0
    return (points * np.linspace(0.3, 1, DIM)).astype(np.float32)


def test_a_sample_of_every_neighbourhood_gives_the_exact_matrix():
    points = clusters()[:330].astype(float)
    points -= points.mean(axis=0)
    near = reference.nearest(points, points, 280, skip_self=True)
    lower = alignment.matrix(points, near, None, 1e-3, 0, 2, False)
    white, solver = alignment.whitened(points), OverlapSolver(points, 280)
    means = sampled_alignment.mean_weights(points, white, near, solver, 1e-3, 2, print)
    estimate = sampled_alignment.AlignmentEstimate(white, near, means, 2)
    assert estimate.add(np.arange(330), print)
    found = estimate.matrix()
    assert_allclose(np.tril(found), np.tril(lower), atol=1e-3 * lower.max())


@pytest.mark.parametrize("source", ["clusters", "words"])
def test_cosines_stay_close_to_the_exact_fits(sample, source):
    matrix = clusters() if source == "clusters" else sample[0].matrix[-1100:, :DIM]
    found = lf.refine(matrix, window=WINDOW, threads=3)
    exact = lf.refine(matrix, window=WINDOW, exact=True)
    assert found.report.options == exact.report.options | {"exact": False}
    assert_allclose(reference.cosines(found.matrix), reference.cosines(exact.matrix), atol=0.01)
    assert_array_equal(lf.refine(matrix, window=WINDOW, threads=1).matrix, found.matrix)


def test_an_axis_of_no_variance_causes_an_exact_fit():
    refined = lf.refine(clusters(dead=1), window=WINDOW, words=[0])
    assert "exact" not in refined.report.options


def test_halves_that_disagree_cause_an_exact_fit():
    lengths = np.random.default_rng(0).lognormal(0, 1, (1100, 1))
    matrix = clusters() * lengths
    expected = lf.refine(matrix, window=WINDOW, words=[0, 1], exact=True).matrix
    assert_array_equal(lf.refine(matrix, window=WINDOW, words=[0, 1]).matrix, expected)


def test_halves_that_disagree_a_little_cause_a_larger_sample(monkeypatch):
    sizes, add = [], sampled_alignment.AlignmentEstimate.add

    def record(estimate, rows, report):
        sizes.append(len(rows))
        return add(estimate, rows, report)

    monkeypatch.setattr(sampled_alignment.AlignmentEstimate, "add", record)
    matrix = clusters() * np.random.default_rng(0).lognormal(0, 0.45, (1100, 1))
    found, exact = (lf.refine(matrix, window=WINDOW, exact=exact) for exact in (False, True))
    assert sizes == [128, 128, 256] and found.report.options["exact"] is False
    assert_allclose(reference.cosines(found.matrix), reference.cosines(exact.matrix), atol=0.01)


def test_a_near_tie_for_the_last_neighbour_falls_as_in_the_exact_fit():
    window = clusters()[: WINDOW[1]]
    queries = clusters()[WINDOW[1] :][:100].astype(float)
    k = lf.refine(window, window=WINDOW, words=[0]).report.options["n_neighbors"]
    inside, outside = window[cdist(queries, window).argsort()[:, k - 1 : k + 1].T].astype(float)
    # Move each query onto the plane halfway between its last neighbour and the next point.
    normals, offsets = outside - inside, queries - (inside + outside) / 2
    queries -= normals * ((offsets * normals).sum(axis=1) / (normals**2).sum(axis=1))[:, None]
    matrix = np.vstack([window, queries]).astype(np.float32)
    found, exact = (lf.refine(matrix, window=WINDOW, exact=exact) for exact in (False, True))
    assert_allclose(reference.cosines(found.matrix), reference.cosines(exact.matrix), atol=0.002)
