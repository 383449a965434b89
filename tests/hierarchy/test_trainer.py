"""The native trainer against the NumPy reference, and the reference against finite differences."""

import numpy as np
import pytest
import reference_hierarchy as reference

from lear_fast.hierarchy import training
from lear_fast.hierarchy.graph import Graph, sparse
from lear_fast.numerics.graphs import transitive_closure
from lear_fast.numerics.rows import directions_and_lengths
from lear_fast.support.native import core
from lear_fast.support.threads import serial_blas

CONCEPTS, DIMENSION = 40, 32
SETTINGS = training.Settings(
    dimension=DIMENSION,
    hidden_units=21,
    blocks=3,
    block_size=7,
    negatives=5,
    own_rows=3,
    outsider_texts=2,
    siblings=2,
)


def make(settings, seed=0):
    """A random tree with two names for each concept. The last four concepts have no edges."""
    random = np.random.RandomState(seed)
    edges = np.array([(child, random.randint(child)) for child in range(1, CONCEPTS - 4)], np.int32)
    names = np.column_stack([np.arange(2 * CONCEPTS) % CONCEPTS, np.arange(2 * CONCEPTS)])
    others = (random.randint(CONCEPTS, size=(30, 2)) for _ in range(2))
    graph = Graph(
        sparse(names, (CONCEPTS, 2 * CONCEPTS + 5)),
        *(sparse(p, (CONCEPTS, CONCEPTS)) for p in (transitive_closure(edges, CONCEPTS), *others)),
    )
    texts = random.normal(0.8, 1, (2 * CONCEPTS + 5, DIMENSION)).astype(np.float32)
    texts = directions_and_lengths(texts)[0]
    outsiders = np.arange(2 * CONCEPTS, len(texts))
    parameters = training.initial_parameters(graph, texts, outsiders, settings, random)
    parameters.values[:] = random.normal(0, 0.3, parameters.values.shape)
    problem = training.make_problem(graph, texts, outsiders, settings, random)
    batch = settings.blocks * settings.block_size
    return problem, parameters, training.schedule(np.arange(CONCEPTS), 30, batch, random)[0]


def trainer_for(problem, parameters, settings, threads=1, kernels=None):
    kernels = kernels or core.kernels()[0]
    return core.HierarchyTrainer(problem, parameters, settings, 5, threads, kernels)


@pytest.mark.parametrize("kernels", core.kernels())
def test_steps_match_the_reference(kernels):
    problem, parameters, order = make(SETTINGS)
    start = [array.copy() for array in parameters]
    trainer = trainer_for(problem, parameters, SETTINGS, kernels=kernels)
    sums = [np.full(len(array), reference.INITIAL_SUM) for array in parameters]
    for concepts, rate in zip(order, np.float32([1, 0.5, 0.25]), strict=False):
        expected = [array.astype(float) for array in parameters]
        loss = trainer.run(concepts, rate[None])
        batches = [trainer.batch(block) for block in range(SETTINGS.blocks)]
        total = reference.step(expected, sums, problem, SETTINGS, batches, rate)
        assert loss == pytest.approx(total / len(concepts), rel=1e-4)
        for found, wanted in zip(parameters, expected, strict=True):
            np.testing.assert_allclose(found, wanted, atol=2e-5)
    assert all(np.abs(a - b).max() > 1e-3 for a, b in zip(parameters, start, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_the_reference_gradients_match_finite_differences(seed):
    problem, parameters, order = make(SETTINGS, seed)
    point = [array.astype(float) for array in parameters]
    trainer = trainer_for(problem, parameters, SETTINGS)
    trainer.run(order[0], np.ones(1, np.float32))
    arguments = problem, SETTINGS, trainer.batch(0)
    gradients = reference.loss_and_gradients(point, *arguments)[1]
    random = np.random.default_rng(seed)
    for at, gradient in enumerate(gradients):
        change = 1e-7 * random.normal(size=gradient.shape)
        above, below = (
            reference.loss_and_gradients([*point[:at], moved, *point[at + 1 :]], *arguments)[0]
            for moved in (point[at] + change, point[at] - change)
        )
        assert gradient.any()
        assert (above - below) / 2 == pytest.approx((gradient * change).sum(), rel=1e-4)


def test_a_batch_holds_its_concepts_with_all_their_relatives():
    problem, parameters, order = make(SETTINGS)
    trainer = trainer_for(problem, parameters, SETTINGS)
    trainer.run(order[0], np.ones(1, np.float32))
    for block, sampled in enumerate(order[0].reshape(SETTINGS.blocks, -1)):
        inputs, kept, queries, candidates, general = trainer.batch(block)
        assert list(queries[: len(inputs)]) == [*candidates[:general], *sampled, -1, -1]
        assert len(set(candidates)) == len(candidates)
        for matrix in (problem.ancestors, problem.siblings, problem.synonyms, problem.antonyms):
            assert set(matrix[queries[queries >= 0]].indices) <= set(candidates)
        own = problem.texts[np.column_stack([sampled, sampled + CONCEPTS])]
        closest = np.einsum("ijk,ik->ij", own, inputs[general:-2]).max(axis=1)
        assert closest.min() > 0.5 and 0.8 < closest.mean() < 0.99
        assert kept.mean() == pytest.approx(1 - SETTINGS.dropout, abs=0.1)


def test_threads_and_slices_do_not_change_a_bit():
    results = []
    for threads, size in ((1, 30), (2, 7), (3, 1), (16, 30)):
        problem, parameters, order = make(SETTINGS)
        trainer = trainer_for(problem, parameters, SETTINGS, threads)
        with serial_blas():
            for part in np.split(order, range(size, 30, size)):
                trainer.run(part, np.ones(len(part), np.float32))
        results.append(b"".join(array.tobytes() for array in parameters))
    assert len(set(results)) == 1


def test_bad_arrays_are_refused():
    problem, parameters, order = make(SETTINGS)
    for bad in (
        problem._replace(outsiders=np.int32([len(problem.texts)])),
        problem._replace(inner=np.int32([-1])),
        problem._replace(weights=problem.weights[1:]),
        problem._replace(ancestors=problem.ancestors[1:]),
        problem._replace(texts=problem.texts.astype(float)),
        problem._replace(texts=problem.texts[:50]),
    ):
        with pytest.raises(ValueError):
            trainer_for(bad, parameters, SETTINGS)
    with pytest.raises(ValueError):
        trainer_for(problem, parameters._replace(values=parameters.values[1:]), SETTINGS)
    trainer = trainer_for(problem, parameters, SETTINGS)
    for concepts in (order[0][1:], order[0] + CONCEPTS):
        with pytest.raises(ValueError):
            trainer.run(concepts, np.ones(1, np.float32))


def test_only_siblings_with_descendants_are_pushed_away():
    edges = np.int32([(1, 0), (2, 0), (3, 0), (4, 0), (5, 1), (6, 1), (7, 2)])
    ancestors = sparse(transitive_closure(edges, 8), (8, 8))
    graph = Graph(*[ancestors] * 4)
    for count, inner in ((1, [1]), (4, [1, 2])):
        found = training.largest_siblings(graph, count, np.random.RandomState(0))
        expected = {(row, other) for row in (1, 2, 3, 4) for other in inner if row != other}
        assert set(zip(*found.nonzero(), strict=True)) == expected
