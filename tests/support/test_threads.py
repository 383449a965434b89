import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from lear_fast.support.threads import locked_cached_property, parallel_map


@pytest.mark.parametrize("threads", [1, 3])
def test_work_is_collected_in_order_and_stops_at_a_failure(threads):
    items, collected, before = iter(range(20, -1000, -1)), [], set(threading.enumerate())
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda item: 1 / item, items, threads, lambda *both: collected.append(both))
    assert collected == [(item, 1 / item) for item in range(20, 0, -1)]
    assert next(items) > -20
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("granted", [0, 1, 2])
def test_work_goes_on_with_the_threads_that_the_system_grants(monkeypatch, granted):
    start, left = threading.Thread.start, iter(range(granted))

    def rationed(thread):
        if next(left, None) is None:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", rationed)
    collected = []
    parallel_map(abs, range(-20, 0), 8, lambda _, result: collected.append(result))
    assert collected == list(range(20, 0, -1))


def test_threads_that_ask_together_build_a_property_once():
    both = threading.Barrier(2)

    class Shared:
        @locked_cached_property
        def part(self):
            with suppress(threading.BrokenBarrierError):
                both.wait(0.2)  # a second builder would arrive here
            return object()

    shared = Shared()
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: shared.part, range(2))
    assert first is second
