import os
from unittest.mock import patch

import numpy as np
import pytest
import reference_search as reference
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from lear_fast.numerics import scores, search
from lear_fast.numerics.rows import directions_and_lengths
from lear_fast.support.native import core

each_kernel_set = pytest.mark.parametrize("kernels", core.kernels())
rules = st.sampled_from(search.RULES)
distances = st.sampled_from(scores.DISTANCES)
seeds = st.integers(0, 2**32 - 1)


def using(kernels):
    return patch.dict(os.environ, LEAR_FAST_KERNELS=kernels)


def cloud(kind, random, count, dim):
    points = random.standard_normal((count, dim))
    if kind == "ties":
        points = random.integers(-1, 2, (count, dim))
    elif kind == "copies":
        points = points[random.integers(min(count, 3), size=count)]
    elif kind == "clusters":
        points = points[random.integers(min(count, 4), size=count)] + 1e-3 * points
    elif kind == "one way":
        points = 1000 + points
    elif kind == "spikes":
        points = points**7
    elif kind == "zeros":
        points *= random.random((count, 1)) < 0.5
    elif kind == "any size":
        points *= 10.0 ** random.integers(-44, 38, (count, 1))
    elif kind in ("huge", "tiny"):
        points *= 3e37 if kind == "huge" else 1e-41
    else:
        points *= random.lognormal(size=(count, 1))
    return points.astype(np.float32)


KINDS = [
    *("plain", "ties", "copies", "clusters", "one way"),
    *("spikes", "zeros", "any size", "huge", "tiny"),
]


def assert_exact(queries, points, k, rule, distance="d2", threads=1, **barred):
    found = search.top_k(queries, points, k, rule, distance=distance, threads=threads, **barred)
    rows, best, table = reference.top_k(queries, points, k, rule, distance, **barred)
    # Two sums of doubles differ by their order, and d1 subtracts lengths that may be huge.
    lengths = np.linalg.norm(queries.astype(float), axis=1) if distance == "d1" else [0] * len(rows)
    for query, length in enumerate(lengths):
        close = {"rtol": 1e-12, "atol": 0 if rule == "euclidean" else 1e-12 * (1 + length)}
        assert_allclose(found.scores[query], best[query], **close)
        assert_allclose(table[query, found.rows[query]], best[query], **close)
    assert_array_equal(found.rows < 0, rows < 0)
    tied = (found.scores[:, 1:] == found.scores[:, :-1]) & (found.rows[:, 1:] >= 0)
    assert (np.diff(found.rows)[tied] > 0).all()
    return found


@each_kernel_set
@settings(max_examples=150)
@given(
    kind=st.sampled_from(KINDS),
    rule=rules,
    distance=distances,
    count=st.sampled_from([1, 2, 63, 65, 700, 3000]),
    dim=st.sampled_from([1, 2, 3, 15, 16, 17, 33, 67]),
    batch=st.sampled_from([1, 3, 7, 12, 13]),
    k=st.sampled_from([1, 2, 10, 64, 700, 3000]),
    seed=seeds,
)
def test_any_search_is_exact(kernels, kind, rule, distance, count, dim, batch, k, seed):
    random = np.random.default_rng(seed)
    both = cloud(kind, random, count + batch, dim)
    barred = {"skip": random.integers(-1, count, batch), "hidden": random.random(count) < 0.3}
    with using(kernels):
        assert_exact(both[count:], both[:count], k, rule, distance, **barred if seed % 2 else {})


@each_kernel_set
@pytest.mark.parametrize("kind", KINDS)
def test_many_slabs_give_one_answer_on_any_threads_and_in_any_batch(kernels, kind):
    points = cloud(kind, np.random.default_rng(1), 40_000, 24)
    queries, own = points[:8], np.arange(8)
    for rule in ("above", "euclidean"):
        with using(kernels):
            found = assert_exact(queries, points, 10, rule, threads=3, skip=own)
            assert_array_equal(found, search.top_k(queries, points, 10, rule, skip=own))
            alone = search.top_k(queries[:1], points, 10, rule, skip=own[:1], threads=2)
        assert_array_equal(alone, [part[:1] for part in found])


@each_kernel_set
@pytest.mark.parametrize("dim", [301, 4097, 65_535, 65_536])
def test_long_vectors_overflow_no_integer(kernels, dim):
    signs = np.random.default_rng(dim).integers(2, size=(2, dim)) * 2 - 1
    # Every value is at full scale, and the rows balance, so that centring shrinks none.
    points = np.tile([*signs, *-signs], (97, 1)).astype(np.float32)[:387]
    with using(kernels):
        found = search.top_k(points[:8], points, 2, "similarity")
    assert found.rows.tolist() == [[0, 4], [1, 5], [2, 6], [3, 7]] * 2
    assert_allclose(found.scores, 1, rtol=1e-14)


@each_kernel_set
def test_rounding_errors_that_all_point_one_way_lose_no_answer(kernels):
    """In 8 bits the best row rounds down in every place, and its rivals round up."""
    rivals = np.random.default_rng(0).permuted(np.tile([0.51] * 60 + [-0.49] * 3, (500, 1)), axis=1)
    half = np.column_stack([np.full(501, 127), [*rivals, np.full(63, 0.49)]])
    points = np.vstack([half, -half]).astype(np.float32)
    queries = np.tile(np.float32([0] + [1] * 63), (7, 1))
    with using(kernels):
        assert search.top_k(queries, points, 1, "similarity").rows.tolist() == [[500]] * 7


@each_kernel_set
@given(seeds, st.integers(1, 900), st.sampled_from([np.float32, np.float64]), st.data())
def test_ties_go_to_the_lower_row_with_or_without_scores(kernels, seed, count, dtype, data):
    k, batch = data.draw(st.integers(1, count + 1)), data.draw(st.integers(1, 14))
    random = np.random.default_rng(seed)
    points = random.integers(-3, 4, (count, 4)).astype(dtype)  # so every score is exact
    skip = random.integers(count, size=batch)
    expected = reference.top_k(points[skip], points, k, "euclidean", skip=skip)[0]
    with using(kernels):
        assert_array_equal(
            search.top_k(points[skip], points, k, "euclidean", skip=skip)[0], expected
        )
        rows = search.nearest_rows(points[skip], points, k, skip=skip)
    assert_array_equal(rows, np.sort(expected.astype(np.uint32)).astype(np.int32))


@each_kernel_set
@pytest.mark.parametrize("scale", [1e-120, 1e-12, 1, 1e120])
@pytest.mark.parametrize("k", [3, 500, 1000])
def test_doubles_keep_differences_that_float32_would_lose(kernels, scale, k):
    random = np.random.default_rng(k)
    points = scale * (random.integers(2, size=(1001, 1)) + 1e-9 * random.normal(size=(1001, 20)))
    own = np.arange(9)
    with using(kernels):
        found = assert_exact(points[own], points, k, "euclidean", skip=own)
        assert_array_equal(search.nearest_rows(points[own], points, k, skip=own), np.sort(found[0]))


@pytest.mark.parametrize("rule", search.RULES[:4])
@pytest.mark.parametrize("distance", scores.DISTANCES)
def test_the_rules_are_those_of_scores_and_give_the_same_bits_on_all_kernels(rule, distance):
    points = cloud("plain", np.random.default_rng(0), 500, 37)
    results = []
    for kernels in core.kernels():
        with using(kernels):
            results.append(search.top_k(points[:7], points, 20, rule, distance=distance))
        assert_array_equal(results[-1], results[0])
    rows, found = results[0]
    units, lengths = directions_and_lengths(points)
    cosines = scores.cosines(units[:7, None], units[rows])
    expected = getattr(scores, rule)(cosines, lengths[:7, None], lengths[rows], distance)
    assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("rule", ["similarity", "euclidean"])
@pytest.mark.parametrize("batch", [1, 7])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("row", [0, 998])
def test_a_value_that_is_not_finite_is_an_error_unless_hidden(rule, batch, bad, row):
    good = cloud("plain", np.random.default_rng(0), 1000, 19)
    points = good.copy()
    points[row, 18] = bad
    for queries, searched in (good[:batch], points), (points[[row] * batch], good):
        with pytest.raises(search.NotFiniteError, match="NaN or infinity"):
            search.top_k(queries, searched, 3, rule)
    hidden = np.arange(1000) == row
    assert_array_equal(
        *(search.top_k(good[:batch], p, 3, rule, hidden=hidden) for p in (good, points))
    )


def test_any_layout_and_size_is_taken_and_wrong_shapes_are_refused(monkeypatch):
    points = np.asfortranarray(cloud("plain", np.random.default_rng(0), 90, 10))[::2]
    monkeypatch.setattr(search, "_BLOCK_BYTES", 1)
    assert_exact(points, points, 4, "below", skip=np.arange(45))
    assert search.top_k(points[:0], points, 3, "above").rows.shape == (0, 3)
    assert (search.top_k(points, points[:0], 3, "above").rows == -1).all()
    with pytest.raises(ValueError, match="differ in dimension"):
        search.top_k(points[:, :3], points, 3, "above")
    with pytest.raises(ValueError, match="one for each point"):
        search.top_k(points, points, 3, "above", hidden=np.zeros(3, bool))


@each_kernel_set
@pytest.mark.parametrize("rule", ["euclidean", "above"])
@pytest.mark.parametrize("kind", ["plain", "ties", "clusters", "zeros", "any size"])
def test_a_large_k_from_a_sampled_floor(kernels, rule, kind):
    random = np.random.default_rng(0)
    points = cloud(kind, random, 9000, 20)
    barred = {"skip": np.arange(32), "hidden": random.random(9000) < 0.1}
    with using(kernels):
        assert_exact(points[:32], points, 64, rule, **barred)


@each_kernel_set
def test_a_sample_that_holds_all_the_best_rows_changes_no_result(kernels):
    points = cloud("one way", np.random.default_rng(0), 4200, 20)
    points[:: search._SAMPLE_STEP] += 50
    with using(kernels):
        assert_exact(points[:300], points, 64, "euclidean", skip=np.arange(300))
