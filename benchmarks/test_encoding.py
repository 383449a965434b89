"""The default encoder on ONNX Runtime, against sentence-transformers, and a command's start-up."""

import resource
import subprocess
import sys

import inputs
import numpy as np
import pytest
from measuring import Cost, best_threads, isolated, timed

import lear_fast as lf
from lear_fast import data
from lear_fast.encoders.loading import DEFAULT, model_folder, onnx_file

pytest.importorskip("onnxruntime")

_FLOOR = "import sys, numpy, scipy.sparse, onnxruntime; onnxruntime.InferenceSession(sys.argv[1])"
# Runs a program, then prints the peak memory of its own process.
_WITH_PEAK = """
import atexit, re
status = lambda: open("/proc/self/status").read()
atexit.register(lambda: print(1024 * int(re.findall(r"VmHWM:\\s*(\\d+)", status())[0])))
"""


def labels(count):
    """Make labels of one to four words, as a product taxonomy has."""
    random, words = np.random.default_rng(0), data.sample()[0].words
    made = (" ".join(random.choice(words, random.integers(1, 5))) for _ in range(2 * count))
    return list(dict.fromkeys(made))[:count]


def ours(texts):
    lf.encode("warm up")
    return timed(lambda: lf.encode(texts).matrix, repeats=3)


def theirs(texts):
    import torch
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(model_folder(DEFAULT)), device="cpu")
    torch.set_num_threads(
        best_threads(lambda threads: (torch.set_num_threads(threads), model.encode(texts[:200])))
    )
    return timed(lambda: model.encode(texts), repeats=3)


def test_short_labels(row):
    pytest.importorskip("sentence_transformers")
    texts = labels(inputs.size(3000, 300))
    (cost, found), (baseline, expected) = isolated(ours, texts), isolated(theirs, texts)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    row("SentenceTransformer.encode", baseline)
    speed = baseline.seconds / cost.seconds
    row(f"encode {len(texts):,} labels", cost, speed, "as fast", at_least=1.8, fail_below=1.1)


def cpu_cost(program, *arguments):
    """Return the least CPU time of five runs of a Python program, and its output."""
    costs = []
    for _ in range(5):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-c", _WITH_PEAK + program, *map(str, arguments)]
        *output, peak = subprocess.check_output(command, text=True).splitlines()
        costs.append(
            Cost(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, int(peak))
        )
    return min(costs), "\n".join(output)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_one_term_on_a_saved_model(row, tmp_path):
    paths = ["animal > dog > terrier", "animal > dog > poodle", "animal > dog > spaniel"]
    names = labels(inputs.size(5500, 300))
    paths += [f"other > {names[i // 8]} > {name}" for i, name in enumerate(names)]
    (tmp_path / "tree.txt").write_text("\n".join(paths))
    (tmp_path / "terms.txt").write_text("cocker spaniel\n")
    lf.Placer().fit(lf.Taxonomy.load(tmp_path / "tree.txt")).save(tmp_path / "model.npz")

    command = "import sys, lear_fast.cli; sys.exit(lear_fast.cli.main())"
    cost, output = cpu_cost(command, "place", tmp_path / "model.npz", tmp_path / "terms.txt")
    floor, _ = cpu_cost(_FLOOR, onnx_file(DEFAULT))
    assert "animal > dog" in output
    row("import NumPy and SciPy, open the model (CPU time)", floor)
    ratio = cost.seconds / floor.seconds
    row("lear-fast place, one term (CPU time)", cost, ratio, "that time", at_most=2, fail_above=3.5)
