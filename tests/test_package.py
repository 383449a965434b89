"""What importing the package gives, and what it costs."""

import shutil
from pathlib import Path

import pytest
from processes import python

import lear_fast as lf
from lear_fast.support.checks import import_extra
from lear_fast.support.native import core

ROOT = Path(__file__).parent.parent
HEAVY = {
    *("scipy", "sklearn", "matplotlib", "spacy", "gensim"),
    *("obonet", "rdflib", "pandas", "dask", "torch"),
    *("onnxruntime", "tokenizers", "huggingface_hub", "narwhals", "jinja2"),
}


def test_the_public_names():
    names = {}
    exec("from lear_fast import *", names)
    assert {name for name, value in names.items() if callable(value)} == {
        *("Vectors", "Constraints", "load", "join", "evaluate", "plot_words", "plot_loss"),
        *("specialise", "specialize", "Specialiser", "refine", "GeodesicMLLE", "Whitener"),
        *("encode", "Placer", "Suggestion", "Doubt", "Review"),
        *("Taxonomy", "Concept", "specialise_from_config", "HierarchyEncoder"),
    }
    assert lf.specialize is lf.specialise
    assert not hasattr(lf, "GeodesicLLE")


def test_importing_and_training_load_no_heavy_library(tmp_path):
    code = (
        "import sys, lear_fast.cli; print(*sys.modules);"
        "lear_fast.specialise([[1, 2], [2, 1]], {'hypernyms': [(0, 1)]});"
        "print(*sys.modules)"
    )
    done = python("-c", code, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    imported, trained = (HEAVY & set(line.split()) for line in done.stdout.splitlines())
    assert imported == set()
    assert trained <= {"scipy"}  # it counts the cycles among the hypernyms


def test_a_query_by_command_loads_no_heavy_library(sample, tmp_path):
    sample[0].save(tmp_path / "space.npz")
    code = (
        "import sys; from lear_fast.cli import main;"
        "assert main(['query', 'space.npz', 'dog']) == 0; print(*sys.modules)"
    )
    done = python("-c", code, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert not HEAVY & set(done.stdout.splitlines()[-1].split())


def test_a_missing_extra_says_what_to_install():
    with pytest.raises(ImportError, match=r'needs absent_library.*pip install "\.\[plot\]"'):
        import_extra("absent_library.figures", "plot")


def test_the_package_runs_as_a_module(tmp_path):
    done = python("-m", "lear_fast", "--version", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, f"{lf.__version__}\n")
    assert python("-m", "lear_fast", "query", "absent.vec", "dog", cwd=tmp_path).returncode != 0


@pytest.fixture
def checkout(tmp_path):
    """The sources with no compiled module, as `pip install .` leaves them."""
    unwanted = shutil.ignore_patterns("*.so", "*.npy", "__pycache__")
    for folder in ("lear_fast", "csrc", "pyx"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=unwanted)
    return tmp_path


def import_in(checkout, prelude=""):
    code = f"{prelude}\nimport lear_fast; print(lear_fast.__file__)"
    return python("-c", code, cwd=checkout, first=[Path(core.__file__).parent.parent])


def test_a_checkout_uses_the_installed_compiled_modules(checkout):
    done = import_in(checkout)
    assert done.stdout.startswith(str(checkout)), done.stderr


@pytest.mark.parametrize("source", ["csrc/text.cpp", "csrc/kernels.inc", "pyx/graphs.pyx"])
def test_a_stale_binary_is_refused(checkout, source):
    with (checkout / source).open("a") as file:
        file.write("\n")
    message = import_in(checkout).stderr.splitlines()[-1]
    assert message.startswith("ImportError")
    assert "built from other sources" in message and "pip install ." in message


def test_a_missing_binary_is_explained(checkout):
    done = import_in(checkout, "import sys; sys.modules['lear_fast._core'] = None")
    message = done.stderr.splitlines()[-1]
    assert "not built" in message and "pip install ." in message
