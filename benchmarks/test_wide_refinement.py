"""The default `refine` of wide embeddings, against the first release's way of fitting them.

That found each neighbourhood's block by LAPACK in float64, as `alignment.matrix` still does when
it is given no solver. The baseline is charged our time for every other step, which flatters it.
Fitting takes minutes, so it is scaled from its first seconds; `--whole` runs all of ours.
"""

import time
import warnings
from contextlib import suppress
from unittest.mock import patch

import inputs
import numpy as np
import pytest
from measuring import Cost, isolated, timed

import lear_fast as lf
from lear_fast.manifold import alignment

ROWS, SECONDS = (20_000, 8) if inputs.PAPER else (2500, 0.5)
WIDE, WIDER = (768, 1536) if inputs.PAPER else (128, 160)
_matrix = alignment.matrix


class EnoughError(Exception):
    pass


def embeddings(dim, dead):
    """Unit rows whose variances fall as a sentence encoder's do. Those have `dead` axes too."""
    random = np.random.default_rng(0)
    scales = 1 / np.sqrt(np.arange(10, dim + 10, dtype=np.float32))
    scales[dim - dead :] = 0
    axes = np.linalg.qr(random.standard_normal((dim, dim), np.float32))[0]
    matrix = random.standard_normal((ROWS, dim), np.float32) * scales @ axes
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def fitting_seconds(points, near, overlap, regularisation, eta, threads, progress):
    """What `alignment.matrix` would take, at its opening pace."""
    called, marks = time.perf_counter(), []

    def watch(state):
        marks.append((time.perf_counter(), state.done))
        if len(marks) % threads == 1 % threads and marks[-1][0] - marks[0][0] > SECONDS:
            raise EnoughError  # each thread has finished as many blocks

    with suppress(EnoughError):
        _matrix(points, near, overlap, regularisation, eta, threads, watch)
    (start, _), (stop, done) = marks[0], marks[-1]
    return start - called + (stop - start) * len(points) / done


def ours(dim, dead, whole):
    """The cost of `refine`, and the seconds of it that went to the alignment matrix."""
    warnings.filterwarnings("ignore", ".*will take about")
    matrix, seconds = embeddings(dim, dead), {}
    lf.refine(matrix[:30, :5], progress=False)

    def fit(points, *rest):
        started = time.perf_counter()
        if whole:
            total = _matrix(points, *rest)
        else:
            seconds["fitting"] = fitting_seconds(points, *rest)
            total = np.random.default_rng(0).random((len(points), len(points)))  # as slow to solve
        seconds["spent"] = time.perf_counter() - started
        return total

    with patch.object(alignment, "matrix", fit):
        cost, refined = timed(lambda: lf.refine(matrix, progress=False), repeats=1)
    assert refined.matrix.shape == matrix.shape and refined.matrix.any(axis=1).all()
    fitting = seconds.get("fitting", seconds["spent"])
    return Cost(cost.seconds - seconds["spent"] + fitting, cost.peak), fitting


def fitting_in_float64(dim, dead):
    warnings.filterwarnings("ignore", ".*will take about")

    def fit(points, near, overlap, *rest):
        raise EnoughError(fitting_seconds(points, near, None, *rest))

    with patch.object(alignment, "matrix", fit), pytest.raises(EnoughError) as stopped:
        lf.refine(embeddings(dim, dead), progress=False)
    return stopped.value.args[0]


@pytest.mark.parametrize(("dim", "dead"), [(WIDE, 0), (WIDE, 4), (WIDER, 0)])
def test_default_refine(row, request, dim, dead):
    whole = request.config.getoption("--whole")
    cost, fitting = isolated(ours, dim, dead, whole)
    theirs = Cost(cost.seconds - fitting + isolated(fitting_in_float64, dim, dead))
    row(f"{ROWS:,} rows of {dim:,}-d, of rank {dim - dead:,}: float64 blocks, scaled", theirs)
    name = "  lear_fast" if whole else "  lear_fast, scaled"
    row(name, cost, cost.seconds / theirs.seconds, "x its time", at_most=0.5)
