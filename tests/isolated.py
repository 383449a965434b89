"""Checks that need a process of their own, because they signal it, fork it or cap its memory.

test_dependability.py runs each as `python isolated.py NAME [ARGUMENT]`, in an empty folder.
"""

import bz2
import multiprocessing
import os
import resource
import signal
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from problems import native_trainer, random_matrix, random_pairs, random_problem

import lear_fast as lf
from lear_fast.support.progress_bar import ProgressBar


def long_specialise():
    problem = random_problem(2000, 50, 20_000)
    lf.specialise(*random_problem())  # imports what it needs
    return lambda: lf.specialise(*problem, epochs=1_000_000, threads=3)


def long_refine():
    matrix = random_matrix(200_000, 30)
    lf.refine(matrix[:100])
    return lambda: lf.refine(matrix, window=(0, 2000), threads=3)


def long_search():
    """One native call, so it must look for the signal itself."""
    space = lf.Vectors(range(100_000), np.ones((100_000, 300), np.float32))
    return lambda: space.hypernyms(space.words[:5000], threads=3)  # ties: every pair is scored


def long_load():
    row = bz2.compress(b"word 1 2" + b" " * 2**20 + b"\n")
    Path("endless.txt.bz2").write_bytes(row * 100_000)
    return lambda: lf.load("endless.txt.bz2")


def long_save():
    vectors = lf.Vectors(range(20_000), random_matrix(20_000, 300))
    Path("old.vec.xz").write_text("the old file")
    return lambda: vectors.save("old.vec.xz")


def long_closure():
    return lf.Constraints(hypernyms=random_pairs(6000, 300_000)).closure


def system_threads():
    return len(list(Path("/proc/self/task").glob("*")))


def files():
    return {path: path.read_bytes() for path in Path().iterdir()}


def interrupt(name):
    call = globals()[f"long_{name}"]()
    files_before, threads_before = files(), system_threads()
    # The timer counts processor time, so it rings inside the call however busy the machine is.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGPROF, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.setitimer(signal.ITIMER_PROF, 0.3)
    with pytest.raises(KeyboardInterrupt):
        call()
    assert threading.active_count() == 1
    assert files() == files_before
    while system_threads() > threads_before:  # a joined thread is listed for a moment longer
        time.sleep(0.01)


def results():
    matrix, constraints = random_problem(300, 9, 600)
    space = lf.specialise(matrix, constraints, batch_size=4, threads=3)
    return space.matrix, lf.refine(matrix, n_neighbors=20, threads=3).matrix


def fork():
    """While another thread is in the middle of drawing a progress bar."""
    expected = results()
    drawing, forked = threading.Event(), threading.Event()

    def draw():
        with ProgressBar.get_lock():
            drawing.set()
            forked.wait()

    threading.Thread(target=draw, daemon=True).start()
    drawing.wait()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked.set()
        specialised, refined = pool.apply_async(results).get(120)
    assert np.array_equal(specialised, expected[0])
    np.testing.assert_allclose(refined, expected[1], atol=1e-5)


@contextmanager
def spare_memory(megabytes):
    used = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 2**20, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def out_of_memory():
    expected = lf.specialise(*random_problem()).matrix
    problem = random_problem(200, 16_384, 8192)  # 13 MB, and a gigabyte of native scratch
    with spare_memory(200), pytest.raises(MemoryError, match="bad_alloc"):
        lf.specialise(*problem, batch_size=8192, threads=1)
    assert np.array_equal(lf.specialise(*random_problem()).matrix, expected)


def out_of_threads():
    """There is room for the stacks of only a few, and those reach the same result."""
    matrix, pairs = random_matrix(100, 4), {0: random_pairs(100, 20_000)}
    (alone, expected, _), (crowd, weights, _) = (
        native_trainer(matrix, pairs, batch_size=2, threads=threads) for threads in (1, 128)
    )
    alone.run(alone.batches)
    with spare_memory(30):
        crowd.run(crowd.batches)
    assert np.array_equal(weights, expected)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
