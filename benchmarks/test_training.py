"""Training against PyTorch, Numba and the floor; threads; kernels; the rest of `specialise`."""

import pkgutil

import inputs
import numpy as np
import pytest
import workload
from baselines import lear
from measuring import CPUS, MB, Cost, best_threads, isolated, timed
from specialising import specialise

import lear_fast as lf
from lear_fast import data
from lear_fast.numerics.rows import directions_and_lengths
from lear_fast.support.native import core

# The package that it needs, the function, the batches that are timed, and the target.
BASELINES = {
    "PyTorch, optim.Adagrad": ("torch", "lear_torch:with_optimiser", 1000, 15),
    "PyTorch, own AdaGrad": ("torch", "lear_torch:with_own_step", 2000, 15),
    "Numba with BLAS": ("numba", "lear_numba:in_rounds", 8000, 2.5),
}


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
    cost, _ = timed(lambda run: run(batches), lambda: (prepare(threads),), patience=4)
    return cost, len(batches), threads, train_sample(start, threads)


def train_sample(start, threads):
    problem = lear.prepare(*data.sample())
    return problem.train(start(problem.units, threads, 8), epochs=2), problem.rows, problem.units


def differences(first, second):
    """The mean difference of the rows' directions, and of their log lengths."""
    (a, a_lengths), (b, b_lengths) = directions_and_lengths(first), directions_and_lengths(second)
    return np.array([1 - (a * b).sum(axis=1).mean(), np.abs(np.log(a_lengths / b_lengths)).mean()])


def load_wordnet():
    cost, constraints = timed(lambda: lf.Constraints.from_wordnet(workload.WORDNET))
    return cost, {general for word, general in constraints.hypernyms if word == "terrier"}


@pytest.fixture(scope="module")
def ours():
    return isolated(specialise, patience=20)


@pytest.fixture(scope="module")
def by_threads():
    """The best epoch of each, taken in turns: a shared machine's speed drifts."""
    turns = [
        {n: isolated(specialise, epochs=1, threads=n, patience=4) for n in (1, 2, 8)}
        for _ in range(4)
    ]
    return [min((turn[n] for turn in turns), key=lambda run: run.training) for n in (1, 2, 8)]


def test_specialise(row, ours, rate):
    assert ours.report.loss[-1] < ours.report.loss[0]
    floor = ours.floor(rate)
    row(f"the floor, at {rate / 1e9:.0f} GFLOP/s", Cost(floor))
    ratio = ours.training.seconds / floor
    row(f"lear_fast, {ours.batches:,} batches", ours.training, ratio, "x the floor", at_most=1)
    allowed = 2.5 * 4 * np.prod(ours.shape) + 200 * MB
    ratio = ours.call.peak / allowed
    row("all of specialise", ours.call, ratio, "of 2.5 x matrix + 200 MB", at_most=1)
    rest = ours.call.seconds - ours.in_rounds
    ratio = rest / ours.call.seconds
    row("  matching, shuffling, copying", Cost(rest), ratio, "of the call", at_most=0.2)


def test_batches_of_32(row, rate):
    run = isolated(specialise, preset="balanced")
    assert run.report.options["batch_size"] == 32 and run.report.loss[-1] < run.report.loss[0]
    case = f"the balanced preset, {run.batches:,} batches of 32"
    ratio = run.floor(rate) / run.training.seconds
    row(case, run.training, ratio, "of the floor's speed", at_least=0.5)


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
    row(case, cost, cost.seconds / ours.training.seconds, "x lear_fast", at_least=target)

    loss, rows, weights = trained
    space, reseeded = (
        lf.specialise(*data.sample(), epochs=2, seed=seed, progress=False) for seed in (0, 1)
    )
    np.testing.assert_allclose(loss, space.report.loss, atol=0.03)
    # Training is chaotic, so the yardstick is what another seed changes.
    found, usual = (differences(m, space.matrix[rows]) for m in (weights, reseeded.matrix[rows]))
    np.testing.assert_array_less(found, 1.5 * usual)


def test_threads(row, by_threads):
    one_thread, two, eight = by_threads
    assert one_thread.checksum == two.checksum == eight.checksum
    row("one epoch, threads=1", one_thread.training)
    ratio = one_thread.training.seconds / two.training.seconds
    row("one epoch, threads=2", two.training, ratio, "x as fast as 1", at_least=1.8)
    ratio = eight.training.seconds / two.training.seconds
    row("one epoch, threads=8", eight.training, ratio, "x the time of 2", at_most=1.3)


def test_sixteen_cores(row, ours, by_threads):
    """Amdahl's law. It knows nothing of memory bandwidth or of threads that wait for each other."""
    one_thread = by_threads[0]
    serial = one_thread.training.seconds - one_thread.in_rounds
    share = serial / one_thread.training.seconds
    case = "serial part of an epoch: shuffle, set-up, Python"
    row(case, Cost(serial), share, "of threads=1", at_most=0.02)
    turns = -(-ours.round_size // 16) / ours.round_size  # a thread takes whole batches of a round
    epoch = serial + one_thread.in_rounds * turns
    case = f"estimate for 16 cores, rounds of {ours.round_size}: an epoch at best"
    row(case, Cost(epoch), one_thread.training.seconds / epoch, "x as fast as 1", at_least=12)
    call = ours.call.seconds - ours.training.seconds + len(ours.report.loss) * epoch
    row("  and all of specialise", Cost(call), ours.call.seconds / call, "x as fast as here")


def test_kernels(row, monkeypatch):
    runs = {}
    for name in core.kernels():
        monkeypatch.setenv("LEAR_FAST_KERNELS", name)
        run = runs[name] = isolated(specialise, epochs=1)
        widest = next(iter(runs))
        assert run.report.kernels == name
        assert run.report.loss == pytest.approx(runs[widest].report.loss, abs=0.002)
        if name == "avx512bw":  # VNNI changes no bit
            assert run.checksum == runs["avx512"].checksum
        ratio = run.training.seconds / runs[widest].training.seconds
        target = 2 if (name, widest) == ("avx2", "avx512") else None
        row(f"one epoch, {name} kernels", run.training, ratio, f"x {widest}", at_most=target)
