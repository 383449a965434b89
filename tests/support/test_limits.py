import os
import resource
import subprocess
import sys

import pytest
from processes import PATIENCE, environment

from lear_fast.support import limits
from lear_fast.support.threads import thread_count

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")


@pytest.fixture
def system(tmp_path, monkeypatch):
    def build(memberships, files):
        files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        for name, text in (files | {"proc/self/cgroup": memberships}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(limits, "_SYSTEM", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    return build


def test_the_tightest_of_nested_version_2_cgroups_counts(system):
    system(
        "0::/jobs/ours",
        {
            "memory.max": "max",
            "jobs/memory.max": 5_000_000,
            "jobs/ours/memory.max": 7_000_000,
            "jobs/theirs/memory.max": 1000,
            "jobs/cpu.max": "max 100000",
            "jobs/ours/cpu.max": "250000 100000",
        },
    )
    assert (limits.memory(), limits.cpus()) == (5_000_000, 3)


def test_the_cpu_count_follows_the_affinity_and_joblibs_setting(system, monkeypatch):
    assert limits.cpus() == 64
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "3")
    assert limits.cpus() == 3


def test_version_1_cgroups_count(system):
    system(
        "5:memory:/ours\n3:cpu,cpuacct:/ours\n1:name=systemd:/theirs",
        {
            "memory/memory.limit_in_bytes": 2**63 - 4096,
            "memory/ours/memory.limit_in_bytes": 6_000_000,
            "memory/theirs/memory.limit_in_bytes": 1000,
            "cpu/cpu.cfs_quota_us": -1,
            "cpu/cpu.cfs_period_us": 100_000,
            "cpu/ours/cpu.cfs_quota_us": 400_000,
            "cpu/ours/cpu.cfs_period_us": 100_000,
        },
    )
    assert (limits.memory(), limits.cpus()) == (6_000_000, 4)


@pytest.mark.parametrize("kilobytes", [250_000, 400_000, 600_000])
def test_the_demo_in_a_small_address_space_runs_or_says_why_not(tmp_path, kilobytes):
    done = subprocess.run(
        [sys.executable, "-m", "lear_fast", "demo"],
        cwd=tmp_path,
        env=environment() | {"OPENBLAS_NUM_THREADS": "2"},  # each reserves space at import
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (kilobytes * 1024,) * 2),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    if done.returncode:
        assert done.stderr.startswith("lear-fast: error: out of memory"), done.stderr
        assert done.stderr.count("\n") == 1
    else:
        assert "terrier" in done.stdout


def test_an_estimator_is_refused_where_importing_scipy_would_hang(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", "from lear_fast import Whitener"],
        cwd=tmp_path,
        env=environment() | {"OPENBLAS_NUM_THREADS": "2"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (250_000 * 1024,) * 2),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert "MemoryError: the address space" in done.stderr


def test_the_default_threads_follow_the_affinity():
    allowed = os.sched_getaffinity(0)
    if thread_count(None) == 1:
        pytest.skip("needs two CPUs")
    try:
        for count in (1, 2):
            os.sched_setaffinity(0, sorted(allowed)[:count])
            assert thread_count(None) == count
    finally:
        os.sched_setaffinity(0, allowed)
