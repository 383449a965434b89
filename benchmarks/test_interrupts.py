"""How long Ctrl-C waits. A timer stands in for the key, so the moment of the signal is known."""

import signal
import time
import warnings

import inputs
import numpy as np
import pytest
from measuring import Cost, isolated

import lear_fast as lf

TICK = 0.02


def training():
    problem = inputs.problem()
    return lambda: lf.specialise(*problem, progress=False)


def querying():
    space = lf.specialise(*inputs.problem(), epochs=1, progress=False)
    words = space.words[:20_000]
    return lambda: space.hypernyms(words, k=10)


def carrying():
    vectors, constraints = inputs.problem()
    model = lf.Specialiser(epochs=1, progress=False).fit(vectors, constraints)
    return lambda: model.transform(vectors)


def whitening():
    vectors = inputs.vectors()
    return lambda: lf.refine(vectors, method="whiten", progress=False)


def refining():
    vectors = inputs.vectors()
    return lambda: lf.refine(vectors, progress=False)


# The seconds after which each is stopped. Refining has to get past its fit.
JOBS = {
    training: (0.1, 0.4, 1.5),
    querying: (0.1, 0.4, 1.5),
    carrying: (0.1, 0.4, 2),
    whitening: (0.05, 0.15, 0.3),
    refining: (0.1, 0.4, 1, 12),
}


def stop_after(call, seconds):
    """The longest that a signal went unheard, and the time from the stop to the caller, if any."""
    heard, stopped = [time.perf_counter()], []

    def listen(*_):
        if not stopped:
            heard.append(time.perf_counter())
            if heard[-1] - heard[0] >= seconds:
                stopped.append(heard[-1])
                raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, listen)
    signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
    try:
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        signal.setitimer(signal.ITIMER_REAL, 0)
        return np.diff(heard).max(), time.perf_counter() - stopped[0]
    assert not stopped, "the interrupt was swallowed"
    return np.diff([*heard, time.perf_counter()]).max(), None


def stops(name, moments):
    warnings.simplefilter("ignore")  # that the work will be slow
    call = globals()[name]()
    return [stop_after(call, seconds) for seconds in moments]


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.__name__)
def test_delay(row, job):
    found = isolated(stops, job.__name__, JOBS[job])
    assert not inputs.PAPER or found[0][1] is not None, "it ended before the first signal"
    delay = max(unheard + (unwinding or 0) for unheard, unwinding in found)
    case = f"Ctrl-C while {job.__name__}, at worst"
    row(case, Cost(delay), delay, "seconds", at_most=1, fail_above=3)
