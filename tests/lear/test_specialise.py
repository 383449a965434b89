"""Training as a caller sees it."""

from dataclasses import replace

import numpy as np
import pytest
import reference_lear as reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import norm
from problems import random_matrix, random_pairs, random_problem

import lear_fast as lf
from lear_fast.lear import training
from lear_fast.lear.options import PRESETS, Options
from lear_fast.support.native import core

# Words in separate pairs, so that no constraint fights another.
APART = dict(
    zip(("synonyms", "hypernyms", "antonyms"), np.arange(60).reshape(3, 10, 2), strict=True)
)


def trained(matrix, constraints, **options):
    return lf.specialise(matrix, constraints, **options).matrix


def cosines(matrix, pairs):
    return np.array([reference.cosine(matrix[a], matrix[b]) for a, b in pairs])


def growth(matrix, pairs):
    """Each general word's length over its specific word's."""
    return np.array([norm(matrix[general]) / norm(matrix[specific]) for specific, general in pairs])


@pytest.mark.parametrize("kernels", core.kernels())
def test_any_number_of_threads_gives_the_same_bits(monkeypatch, sample, kernels):
    monkeypatch.setenv("LEAR_FAST_KERNELS", kernels)
    first, *others = (
        lf.specialise(*sample, epochs=1, batch_size=32, preserve=0.1, threads=threads)
        for threads in (1, 2, 5)
    )
    assert first.report.kernels == kernels
    for other in others:
        assert np.array_equal(other.matrix.view(np.uint32), first.matrix.view(np.uint32))
        assert other.report == first.report


def test_the_length_of_a_slice_does_not_change_the_result(monkeypatch):
    problem = random_problem(300, 5, 600)
    expected = trained(*problem, batch_size=4)
    monkeypatch.setattr(training, "_SLICE", 1e-12)
    assert np.array_equal(trained(*problem, batch_size=4), expected)


def test_the_seed_decides_the_result():
    first, again, *others = (
        trained(*random_problem(), seed=s) for s in (0, 0, 1, 2**32, 2**64 - 1)
    )
    assert np.array_equal(first, again)
    assert len({matrix.tobytes() for matrix in (first, *others)}) == 4


@pytest.mark.parametrize("distance", ["d1", "d2", "d3"])
def test_angle_becomes_similarity_and_length_generality(distance):
    matrix = random_matrix(60, 20)
    space = lf.specialise(matrix, APART, distance=distance, epochs=20)
    assert space.distance == distance
    assert cosines(space.matrix, APART["synonyms"]).min() > 0.7
    assert cosines(space.matrix, APART["hypernyms"]).min() > 0.7
    assert cosines(space.matrix, APART["antonyms"]).max() < -0.2
    assert growth(space.matrix, APART["hypernyms"]).min() > 2
    assert space.report.loss[-1] < space.report.loss[0]


def test_a_real_chain_is_ordered_by_length(sample):
    space = lf.specialise(*sample)
    assert space.words == sample[0].words
    assert (np.diff(space.generality(["terrier", "dog", "mammal", "organism"])) > 0).all()


@pytest.mark.parametrize("rows", [2, 3, 50])
def test_one_pair_is_trained_and_the_other_words_are_only_normalised(rows):
    matrix = random_matrix(rows, 8)
    space = lf.specialise(matrix, {"hypernyms": [(1, 0)]})
    assert growth(space.matrix, [(1, 0)]) > 1.2
    assert reference.cosine(*space.matrix[:2]) > reference.cosine(*matrix[:2])
    np.testing.assert_allclose(space.matrix[2:], reference.unit(matrix[2:]), atol=1e-7)
    assert (space.report.words_moved, space.report.words_unmoved) == (2, rows - 2)


def test_sym_only_attracts_hypernyms_and_orders_no_lengths():
    result = trained(random_matrix(60, 20), APART, entailment_weight=0, epochs=20)
    assert cosines(result, APART["hypernyms"]).min() > 0.7
    np.testing.assert_allclose(growth(result, APART["hypernyms"]), 1, atol=0.25)


def test_asym_only_orders_lengths_and_rotates_no_hypernym():
    matrix, rows = random_matrix(60, 20), APART["hypernyms"].ravel()
    result = trained(matrix, APART, attract_hypernyms=False)
    assert growth(result, APART["hypernyms"]).min() > 1.5
    np.testing.assert_allclose(
        reference.unit(result[rows]), reference.unit(matrix[rows]), atol=1e-4
    )


def test_without_hypernyms_it_is_attract_repel():
    matrix, constraints = random_matrix(60, 20), APART | {"hypernyms": []}
    result = trained(matrix, constraints, epochs=20)
    assert cosines(result, APART["synonyms"]).min() > 0.7
    assert cosines(result, APART["antonyms"]).max() < -0.2
    other = trained(matrix, constraints, epochs=20, distance="d1", entailment_weight=7)
    assert np.array_equal(other, result)


def test_regularisation_holds_words_near_their_originals():
    matrix, constraints = random_problem()
    free, held = (trained(matrix, constraints, epochs=20, regularisation=r) for r in (0, 3))
    drifts = [norm(reference.unit(result) - reference.unit(matrix)) for result in (free, held)]
    assert drifts[1] < drifts[0] / 2


@pytest.mark.parametrize("share", [0.35, 1])
def test_preserve_mixes_directions_and_keeps_lengths(share):
    matrix, constraints = random_problem()
    plain = trained(matrix, constraints)
    mixed = reference.unit((1 - share) * reference.unit(plain) + share * reference.unit(matrix))
    expected = mixed * norm(plain, axis=1, keepdims=True)
    np.testing.assert_allclose(trained(matrix, constraints, preserve=share), expected, atol=1e-5)


def test_preserve_keeps_the_original_direction_where_opposites_cancel():
    mixed = training.preserve(np.float32([[-3, 0]]), np.float32([[7, 0]]), 0.5)
    assert mixed.tolist() == [[3, 0]]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_its_options(preset):
    problem = random_problem()
    assert np.array_equal(trained(*problem, preset=preset), trained(*problem, **PRESETS[preset]))


@pytest.mark.parametrize("name", PRESETS["balanced"])
def test_an_explicit_option_overrides_the_preset_even_at_its_default(name):
    explicit = {name: getattr(Options(), name)}
    space = lf.specialise(*random_problem(), preset="balanced", **explicit)
    expected = replace(Options(preset="balanced", **PRESETS["balanced"]), **explicit)
    assert space.report.options == expected.recorded()


def test_progress_counts_batches_and_gives_the_loss():
    seen = []
    space = lf.specialise(*random_problem(), epochs=3, batch_size=8, progress=seen.append)
    batches = sum(-(-counts.trained // 8) for counts in space.report.pairs.values())
    assert {(step.stage, step.total) for step in seen} == {("training", 3 * batches)}
    losses = {step.done: step.loss for step in seen}
    assert [step.done for step in seen] == sorted(losses)
    assert [losses[epoch * batches] for epoch in range(4)] == [None, *space.report.loss]


@pytest.mark.parametrize("progress", [True, False, None])
def test_off_a_terminal_the_bar_shows_only_when_asked_for(capsys, progress):
    space = lf.specialise(*random_problem(), progress=progress)
    out, err = capsys.readouterr()
    assert out == ""
    assert f"loss {space.report.loss[-1]:.4f}" in err if progress else err == ""


def test_inputs_are_not_modified():
    matrix, pairs = random_problem()
    vectors, constraints = lf.Vectors(range(60), matrix), lf.Constraints(**pairs)

    def state():
        listed = constraints.synonyms, constraints.hypernyms, constraints.antonyms
        arrays = matrix, vectors.matrix, *pairs.values()
        return listed, list(vectors.words), vectors.report, [array.tolist() for array in arrays]

    before = state()
    for space in lf.specialise(matrix, pairs), lf.specialise(vectors, constraints, preserve=0.5):
        space.matrix[:] = 0
    assert state() == before


def test_zero_rows_stay_zero_and_join_no_pair():
    matrix, constraints = random_problem()
    matrix[[3, 17]] = 0
    space = lf.specialise(matrix, constraints, preserve=0.2)
    assert np.flatnonzero(~space.matrix.any(axis=1)).tolist() == [3, 17]
    assert space.report.zero_rows == 2
    others = {name: p[~np.isin(p, [3, 17]).any(axis=1)] for name, p in constraints.items()}
    assert np.array_equal(space.matrix, trained(matrix, others, preserve=0.2))


@given(st.lists(st.integers(-90, 90), min_size=12, max_size=12))
def test_the_lengths_of_the_input_do_not_matter(exponents):
    matrix, constraints = random_problem(12, 7, 6)
    scaled = np.ldexp(matrix, np.array(exponents, np.int32)[:, None])
    expected = trained(matrix, constraints, regularisation=0.1)
    assert np.array_equal(trained(scaled, constraints, regularisation=0.1), expected)


@given(
    rows=st.integers(2, 40),
    dim=st.integers(1, 70),
    count=st.integers(1, 150),
    distinct_rows=st.integers(1, 40),
    options=st.fixed_dictionaries(
        {},
        optional={
            "batch_size": st.integers(1, 200),
            "distance": st.sampled_from(["d1", "d2", "d3"]),
            "random_negatives": st.floats(0, 1),
            "preserve": st.floats(0, 1),
            "regularisation": st.floats(0, 10),
            "learning_rate": st.floats(0.001, 1),
            "attract_hypernyms": st.booleans(),
        },
    ),
)
def test_any_problem_gives_finite_rows_whatever_the_threads_and_the_order_of_pairs(
    rows, dim, count, distinct_rows, options
):
    matrix, constraints = random_problem(rows, dim, count)
    matrix = matrix[np.arange(rows) % distinct_rows]
    result = trained(matrix, constraints, threads=1, **options)
    assert result.shape == matrix.shape and result.dtype == np.float32
    assert np.isfinite(result).all()
    backwards = {name: pairs[::-1] for name, pairs in constraints.items()}
    assert np.array_equal(trained(matrix, backwards, threads=3, **options), result)


@pytest.mark.parametrize("rate", [1e25, 1e38])
@pytest.mark.parametrize("count", [1, 400])
@pytest.mark.parametrize("relation", list(APART))
def test_divergence_is_an_error(relation, count, rate):
    constraints = {relation: random_pairs(30, count)}
    with pytest.raises(ValueError, match="diverged: lower learning_rate"):
        trained(random_matrix(30, 9), constraints, learning_rate=rate, repel_margin=2)
