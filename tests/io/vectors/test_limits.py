"""Input past a limit is refused, in a process that could not hold it."""

import gzip
import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest

import lear_fast as lf

SCRIPT = """
import json, os, resource, sys
import joblib
import lear_fast as lf

with open("/proc/self/statm") as status:
    cap = int(status.read().split()[0]) * resource.getpagesize() + (300 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
os.chdir(sys.argv[1])
messages = {}
for call in sys.argv[2:]:
    try:
        messages[call] = repr(eval(call))
    except (ValueError, MemoryError) as error:
        messages[call] = f"{type(error).__name__}: {error}"
print(json.dumps(messages))
"""

CALLS = {
    "bytearray(400 << 20)": "MemoryError",  # the cap works
    "lf.load('endless.gz')": "line 1: the line is past the limit of 4 MiB",
    "lf.load('endless-later.gz')": "line 3: the line is past the limit of 4 MiB",
    "lf.load('endless-binary.gz')": "word 2 is past the limit of 4 MiB",
    "lf.Constraints(synonyms='endless.gz')": "line 1: the line is past the limit of 4 MiB",
    "lf.load('many.vec')": "says 1,000,000,000,000 rows and there are 1",
    "lf.load('many.bin')": "says 1,000,000,000,000 rows and there are 1",
    "lf.load('many.npy')": "says 1,000,000,000,000 rows and there are 1",
    "lf.load('wide.vec')": "the dimension is 4,000,000,000; it must be 1 to 65,536",
    "lf.load('wide.bin')": "the dimension is 4,000,000,000; it must be 1 to 65,536",
    "lf.load('wide.glove')": "the dimension is 65,537; it must be 1 to 65,536",
    "lf.Constraints(hypernyms=[(i, i + 1) for i in range(100_000)]).closure()": "50,000,000 pairs",
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    if sys.platform != "linux" or "san" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("the memory cap needs Linux, and no sanitizer")
    folder = tmp_path_factory.mktemp("limits")
    gigabyte = gzip.compress(b"a" * (1 << 20)) * 1024
    row = b"dog " + bytes(8) + b"\n"
    header = io.BytesIO()
    layout = {"descr": "<f4", "fortran_order": False, "shape": (10**12, 2)}
    np.lib.format.write_array_header_1_0(header, layout)
    files = {
        "endless.gz": gigabyte,
        "endless-later.gz": gzip.compress(b"a 1 2\nb 1 2\n") + gigabyte,
        "endless-binary.gz": gzip.compress(b"2 2\n" + row) + gigabyte,
        "many.vec": b"1000000000000 2\ndog 1 2\n",
        "many.bin": b"1000000000000 2\n" + row,
        "many.npy": header.getvalue() + bytes(8),
        "wide.vec": b"1 4000000000\ndog 1 2\n",
        "wide.bin": b"1 4000000000\n" + row,
        "wide.glove": b"dog" + b" 1" * 65_537,
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    # Each thread would reserve address space of its own.
    lean = os.environ | {"LOKY_MAX_CPU_COUNT": "1", "MALLOC_ARENA_MAX": "1"}
    command = [sys.executable, "-c", SCRIPT, folder, *CALLS]
    return json.loads(subprocess.check_output(command, env=lean, timeout=120))


@pytest.mark.parametrize("call", CALLS)
def test_input_past_a_limit_is_refused(messages, call):
    assert CALLS[call] in messages[call]


@pytest.mark.parametrize("name", ["a.vec", "a.glove", "a.bin"])
def test_the_widest_vectors_read_back(tmp_path, name):
    matrix = np.random.default_rng(0).normal(size=(2, 65_536)).astype(np.float32)
    lf.Vectors(["a", "b"], matrix).save(tmp_path / name)
    np.testing.assert_array_equal(lf.load(tmp_path / name).matrix, matrix)
