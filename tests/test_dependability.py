"""Interrupts, threads, forks and failures."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from problems import random_problem
from processes import PATIENCE, environment, python

import lear_fast as lf
from lear_fast.lear import training

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and fork")


@pytest.fixture
def isolated(tmp_path):
    def run(*arguments):
        done = python(Path(__file__).with_name("isolated.py"), *arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr

    return run


@pytest.mark.parametrize("call", ["specialise", "refine", "search", "load", "save", "closure"])
def test_ctrl_c_ends_a_long_call_and_leaves_no_thread_or_file(isolated, call):
    isolated("interrupt", call)


def test_ctrl_c_ends_the_command_with_one_line_and_no_file(tmp_path):
    (tmp_path / "in.txt").write_text("dog 1 2\ncat 2 1\nanimal 1 1\n")
    (tmp_path / "isa.txt").write_text("dog animal\ncat animal\n")
    before = set(tmp_path.iterdir())
    flags = "specialise in.txt -o out.vec --hypernyms isa.txt --epochs 1000000 --progress"
    with subprocess.Popen(
        [sys.executable, "-m", "lear_fast", *flags.split()],
        cwd=tmp_path,
        env=environment(),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may ignore it
    ) as command:
        try:
            shown = b""
            while b"loss" not in shown:
                more = command.stderr.read1()
                assert more, shown
                shown += more
            command.send_signal(signal.SIGINT)
            shown += command.communicate(timeout=PATIENCE)[1]
        finally:
            command.kill()
    assert command.returncode == 130
    assert shown.endswith(b"interrupted\n") and b"Traceback" not in shown
    assert set(tmp_path.iterdir()) == before


def test_calls_from_several_threads_share_their_inputs(tmp_path):
    matrix, pairs = random_problem(300, 9, 600)
    vectors, constraints = lf.Vectors(range(300), matrix), lf.Constraints(**pairs)

    def work(seed):
        space = lf.specialise(vectors, constraints, batch_size=4, seed=seed, threads=2)
        space.save(tmp_path / f"{seed}.vec")
        refined = lf.refine(vectors, n_neighbors=20 + seed, threads=2)
        return lf.load(tmp_path / f"{seed}.vec").matrix, refined.matrix

    expected = list(map(work, range(4)))
    with ThreadPoolExecutor(4) as pool:
        for (space, refined), alone in zip(pool.map(work, range(4)), expected, strict=True):
            assert np.array_equal(space, alone[0])
            assert np.array_equal(refined, alone[1])


@linux_only
def test_calls_work_after_fork(isolated):
    isolated("fork")


@linux_only
def test_running_out_of_memory_is_an_exception(isolated):
    isolated("out_of_memory")


@linux_only
def test_training_goes_on_when_the_system_refuses_threads(isolated):
    isolated("out_of_threads")


def test_a_workers_exception_reaches_the_caller(monkeypatch):
    def fail(*_):
        raise OverflowError(threading.current_thread())

    monkeypatch.setattr(training, "preserve", fail)
    matrix, constraints = random_problem(600, 1024, 600)
    with pytest.raises(OverflowError) as caught:
        lf.specialise(matrix, constraints, epochs=1, preserve=0.5, threads=2)
    assert not caught.value.args[0].is_alive()


def test_an_exception_in_a_progress_function_stops_training():
    def watch(step):
        if step.done:
            raise TimeoutError(step.stage)

    with pytest.raises(TimeoutError, match="training"):
        lf.specialise(*random_problem(), progress=watch)
