"""The default `refine`, which samples neighbourhoods, against the exact fit of the same rows."""

import warnings

import inputs
import numpy as np
import pytest
from measuring import isolated, timed

import lear_fast as lf

ROWS, COMPARED = inputs.size(20_000, 2500), 5000
WIDE, WIDER = inputs.size(768, 144), inputs.size(1536, 160)


def embeddings(dim):
    """Make unit rows of full rank, whose variances fall as a sentence encoder's do."""
    random = np.random.default_rng(0)
    scales = 1 / np.sqrt(np.arange(10, dim + 10, dtype=np.float32))
    axes = np.linalg.qr(random.standard_normal((dim, dim), np.float32))[0]
    matrix = random.standard_normal((ROWS, dim), np.float32) * scales @ axes
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def refine(dim, exact):
    """Refine synthetic rows, or the word vectors if `dim` is None. Return some rows' directions."""
    warnings.filterwarnings("ignore", ".*will take about")
    matrix = embeddings(dim) if dim else inputs.vectors().matrix
    lf.refine(matrix[:30, :5], progress=False)
    cost, refined = timed(lambda: lf.refine(matrix, exact=exact, progress=False), repeats=1)
    rows = refined.matrix[:: len(matrix) // COMPARED + 1]
    rows = rows[rows.any(axis=1)]
    return cost, rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("dim", [None, WIDE, WIDER])
def test_default_refine(row, request, dim):
    if dim == WIDER and not request.config.getoption("--whole"):
        pytest.skip("the exact fit of the widest rows takes over ten minutes: add --whole")
    cost, found = isolated(refine, dim, False)
    baseline, expected = isolated(refine, dim, True)
    error = np.abs(found @ found.T - expected @ expected.T).max()
    assert error < 0.01
    name = f"{ROWS:,} rows of {dim:,}-d" if dim else "all the word vectors"
    row(f"{name}: exact=True", baseline)
    ratio, target = cost.seconds / baseline.seconds, 1 / 3 if dim else 1 / 2
    case = f"  default, cosines within {error:.4f}"
    row(case, cost, ratio, "x its time", at_most=round(target, 2), fail_above=1.6 * target)
