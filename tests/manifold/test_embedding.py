import numpy as np
import pytest
import reference_manifold as reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from lear_fast.manifold import alignment, embedding
from lear_fast.numerics.weights import OverlapSolver
from lear_fast.support.threads import serial_blas


@pytest.mark.parametrize(("k", "components"), [(12, 2), (5, 2), (12, 8), (5, 5)])
def test_eta_is_the_median_ratio_of_the_spectra(k, components):
    points = reference.cloud(50, 8)
    near = reference.nearest(points, points, k, skip_self=True)
    squares = np.linalg.svd(points[near] - points[:, None], compute_uv=False) ** 2
    expected = np.median(squares[:, components:].sum(axis=1) / squares[:, :components].sum(axis=1))
    assert_allclose(embedding.find_eta(points, near, components, 2), expected)


@pytest.mark.parametrize("eta", [None, 0, 0.2])
@pytest.mark.parametrize("k", [4, 15])
def test_the_alignment_matrix_is_the_sum_of_the_local_costs(k, eta):
    points = reference.cloud(270, 6)  # more than one block
    near = reference.nearest(points, points, k, skip_self=True)
    expected = np.zeros((270, 270))
    for own, rows in enumerate(near):
        g = points[rows] - points[own]
        plain = eta is None
        w = (
            reference.barycenter_weights(g, 0.01)[:, None]
            if plain
            else reference.multiple_weights(g, 0.01, eta)
        )
        errors = np.vstack([w, -np.ones(w.shape[1])])
        expected[np.ix_([*rows, own], [*rows, own])] += errors @ errors.T
    found = alignment.matrix(points, near, None, 0.01, eta, 2, False)
    assert_allclose(found, np.tril(expected), atol=1e-7)


@pytest.mark.parametrize("thinnest", [1, 0.1, 0.003], ids=["round", "flat", "very flat"])
def test_wide_neighbourhoods_in_float32_agree_with_float64(thinnest):
    random = np.random.default_rng(0)
    with serial_blas():
        turn = np.linalg.qr(random.normal(size=(128, 128)))[0]
        points = random.normal(size=(330, 128)) * np.geomspace(1, thinnest, 128) @ turn
        near = reference.nearest(points, points, 257, skip_self=True)
        expected = alignment.matrix(points, near, None, 1e-3, 0, 2, False)
        found = alignment.matrix(points, near, OverlapSolver(points, 257), 1e-3, 0, 2, False)
    assert_allclose(found, expected, atol=1e-5 * expected.max())


def test_an_encoders_dead_directions_need_no_spectra(monkeypatch):
    """Layer normalisation leaves a sentence encoder's vectors in a plane, some axes all zero."""
    points = np.pad(reference.cloud(330, 131, rank=129) + 1, [(0, 0), (0, 2)])
    points = points.astype(np.float32).astype(float)
    points -= points.mean(axis=0)
    near = reference.nearest(points, points, 260, skip_self=True)
    with serial_blas():
        expected = alignment.matrix(points, near, None, 1e-3, 0, 2, False)
        monkeypatch.delattr(alignment, "multiple_weights")
        found = alignment.matrix(points, near, OverlapSolver(points, 260), 1e-3, 0, 2, False)
    assert_allclose(found, expected, atol=1e-5 * expected.max())


@given(st.integers(0, 2**32 - 1), st.integers(2, 100), st.integers(0, 6), st.data())
def test_null_space_agrees_with_eigh(seed, count, nullity, data):
    components = data.draw(st.integers(1, count - 1))
    factor = np.random.default_rng(seed).normal(size=(count, max(1, count - 1 - nullity)))
    factor -= factor.mean(axis=0)
    matrix = factor @ factor.T
    found = embedding.null_space(np.tril(matrix), components)
    # Equal eigenvalues leave the vectors free, so compare what defines them.
    values = np.linalg.eigh(matrix)[0][1 : components + 1]
    assert_allclose(matrix @ found, found * values, atol=1e-9)
    assert_allclose(found.T @ found, np.eye(components), atol=1e-9)
    assert_allclose(found.sum(axis=0), 0, atol=1e-9)
    assert_allclose(found.max(axis=0), np.abs(found).max(axis=0))
