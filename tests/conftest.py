import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from lear_fast import data

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sample():
    return data.sample()


@pytest.fixture(scope="session")
def data_dir():
    if not (folder := os.environ.get("LEAR_FAST_DATA")):
        pytest.skip("needs the public evaluation sets: set LEAR_FAST_DATA to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def workload():
    script = Path(__file__).parent.parent / "benchmarks" / "workload.py"
    module = SimpleNamespace(**runpy.run_path(str(script)))
    if not module.is_ready():
        pytest.skip("needs GloVe and WordNet: run `python benchmarks/workload.py`")
    return module


@pytest.fixture(scope="session")
def wordnet_dir(workload):
    return workload.WORDNET


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes exactly as given, and returns the path."""

    def write(content, name="file.txt", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
