"""Training against PyTorch, Numba and the floor; threads; kernels; the rest of `specialise`."""

import os
import pkgutil
from operator import attrgetter

import inputs
import numpy as np
import pytest
import workload
from baselines import lear
from measuring import CPUS, MB, Cost, best_threads, isolated, limit, timed
from specialising import specialise

import lear_fast as lf
from lear_fast import data
from lear_fast.numerics.rows import directions_and_lengths
from lear_fast.support.native import chosen_kernels, core

# The package that it needs, the function, the batches that are timed, and the target.
BASELINES = {
    "PyTorch, optim.Adagrad": ("torch", "lear_torch:with_optimiser", 400, 15),
    "PyTorch, own AdaGrad": ("torch", "lear_torch:with_own_step", 600, 15),
    "Numba with BLAS": ("numba", "lear_numba:in_rounds", 4000, 2.5),
}
SAME_BITS = ({"avx512", "avx512bw"}, {"dotprod", "baseline"})


def time_baseline(function, count, round_size):
    start = pkgutil.resolve_name(f"baselines.{function}")
    problem = lear.prepare(*inputs.problem())
    batches = problem.batches(0)[:count]

    def prepare(threads):
        return start(problem.units.copy(), threads, round_size)

    prepare(1)(batches[:2])
    runs = {n: prepare(n) for n in {1, CPUS}}
    threads = best_threads(lambda n: runs[n](batches[: len(batches) // 8]))
    runs.clear()
    cost, _ = timed(lambda run: run(batches), lambda: (prepare(threads),), patience=2)
    return cost, len(batches), threads, train_sample(start, threads)


def train_sample(start, threads):
    problem = lear.prepare(*data.sample())
    return problem.train(start(problem.units, threads, 8), epochs=2), problem.rows, problem.units


def differences(first, second):
    """The mean difference of the rows' directions, and of their log lengths."""
    (a, a_lengths), (b, b_lengths) = directions_and_lengths(first), directions_and_lengths(second)
    return np.array([1 - (a * b).sum(axis=1).mean(), np.abs(np.log(a_lengths / b_lengths)).mean()])


def load_wordnet():
    cost, constraints = timed(lambda: lf.Constraints.from_wordnet(workload.WORDNET), repeats=2)
    return cost, {general for word, general in constraints.hypernyms if word == "terrier"}


def epochs(cases):
    """Time one epoch for each (kernels, threads), in turns: a shared machine's speed drifts."""
    problem = inputs.problem()

    def run(kernels, threads):
        os.environ["LEAR_FAST_KERNELS"] = kernels
        return specialise(lambda: problem, epochs=1, threads=threads, repeats=1)

    turns = [{case: run(*case) for case in cases} for _ in range(3)]
    return {case: min((turn[case] for turn in turns), key=attrgetter("training")) for case in cases}


@pytest.fixture(scope="module")
def ours():
    return isolated(specialise, patience=10)


def test_specialise(row, ours, rate):
    assert ours.report.loss[-1] < ours.report.loss[0]
    floor = ours.floor(rate)
    row(f"the floor, at {rate / 1e9:.0f} GFLOP/s", Cost(floor))
    ratio = ours.training.seconds / floor
    case = f"lear_fast, {ours.batches:,} batches"
    row(case, ours.training, ratio, "x the floor", at_most=0.6, fail_above=limit(1.3))
    allowed = 2.5 * 4 * np.prod(ours.shape) + 200 * MB
    ratio = ours.call.peak / allowed
    row(
        "all of specialise", ours.call, ratio, "of 2.5 x matrix + 200 MB", at_most=1, fail_above=1.2
    )
    rest = ours.call.seconds - ours.in_rounds
    row("  matching, shuffling, copying", Cost(rest), rest / ours.call.seconds, "of the call")


def test_batches_of_32(row, rate):
    run = isolated(specialise, preset="balanced")
    assert run.report.options["batch_size"] == 32 and run.report.loss[-1] < run.report.loss[0]
    case = f"the balanced preset, {run.batches:,} batches of 32"
    ratio = run.floor(rate) / run.training.seconds
    row(case, run.training, ratio, "of the floor's speed", at_least=0.6, fail_below=limit(0.25))


def test_wordnet(row, ours):
    if not inputs.PAPER:
        pytest.skip("needs WordNet: run `python benchmarks/workload.py`")
    cost, above_terrier = isolated(load_wordnet)
    assert {"dog", "mammal", "entity"} <= above_terrier and "cat" not in above_terrier
    row("loading WordNet", cost, cost.seconds / ours.training.seconds, "x training", at_most=1)


@pytest.mark.parametrize("name", BASELINES)
def test_baseline(row, request, name):
    package, function, count, target = BASELINES[name]
    pytest.importorskip(package, reason=f"this baseline needs `pip install {package}`")
    ours = request.getfixturevalue("ours")
    cost, count, threads, trained = isolated(time_baseline, function, count, ours.round_size)
    cost = cost.scaled(ours.batches / count)
    case = f"{name}, threads={threads}, scaled from {count:,} batches"
    ratio = cost.seconds / ours.training.seconds
    row(case, cost, ratio, "x lear_fast", at_least=target, fail_below=limit(target / 2))

    loss, rows, weights = trained
    space, reseeded = (
        lf.specialise(*data.sample(), epochs=2, seed=seed, progress=False) for seed in (0, 1)
    )
    np.testing.assert_allclose(loss, space.report.loss, atol=0.03)
    # Training is chaotic, so the yardstick is what another seed changes.
    found, usual = (differences(m, space.matrix[rows]) for m in (weights, reseeded.matrix[rows]))
    np.testing.assert_array_less(found, 1.5 * usual)


def test_threads_and_kernels(row):
    chosen = chosen_kernels()
    cases = [(chosen, threads) for threads in sorted({1, CPUS, 4 * CPUS})]
    cases += [(name, CPUS) for name in core.kernels() if name != chosen]
    runs = isolated(epochs, cases)
    usual = runs[chosen, CPUS]
    for (name, threads), run in runs.items():
        assert run.report.kernels == name
        assert run.report.loss == pytest.approx(usual.report.loss, abs=0.002)
        if name == chosen or {name, chosen} in SAME_BITS:
            assert run.checksum == usual.checksum
        case = f"one epoch, {name} kernels, threads={threads}"
        ratio = run.training.seconds / usual.training.seconds
        # More threads than CPUs must cost little.
        bounds = {"at_most": 1.3, "fail_above": 2.5} if threads > CPUS else {}
        row(case, run.training, ratio, f"x {chosen} on {CPUS}", **bounds)
