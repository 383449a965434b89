import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg  # noqa: F401  (loads its BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

import lear_fast as lf
from lear_fast.support import blas
from lear_fast.support.threads import parallel_map


def limits():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def two_threads():
    with threadpool_limits(2, user_api="blas"):
        if limits() != {2}:
            pytest.skip("needs a BLAS whose threads can be set")
        yield


def test_the_limit_holds_in_any_thread_after_any_other(two_threads):
    def inside():
        with blas.serial_blas():
            return limits()

    with ThreadPoolExecutor(1) as pool:
        assert [inside(), pool.submit(inside).result(), inside(), limits()] == [{1}, {1}, {1}, {2}]


def test_the_limit_holds_until_the_last_of_overlapping_calls_ends(two_threads):
    first, second = blas.serial_blas(), blas.serial_blas()
    with ThreadPoolExecutor(1) as pool:
        first.__enter__()
        pool.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        between = pool.submit(limits).result()
        pool.submit(second.__exit__, None, None, None).result()
    assert (between, limits()) == ({1}, {2})


def test_refining_gives_the_same_bits_in_another_thread(two_threads, sample):
    def work():
        return lf.refine(sample[0].matrix[:500], window=(0, 301), n_neighbors=150).matrix

    here = work()
    with ThreadPoolExecutor(1) as pool:
        assert np.array_equal(pool.submit(work).result(), here)


def test_workers_are_limited_where_each_thread_has_a_limit_of_its_own(monkeypatch):
    class OpenMP(threading.local):
        internal_api, threading_layer, num_threads = "openblas", "openmp", 8

        def set_num_threads(self, count):
            self.num_threads = count

    library, seen = OpenMP(), set()
    monkeypatch.setattr(blas, "_libraries", lambda: [library])
    with blas.serial_blas():
        parallel_map(lambda _: seen.add(library.num_threads), range(20), 3)
    assert (seen, library.num_threads) == ({1}, 8)
