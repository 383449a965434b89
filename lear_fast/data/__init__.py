"""The embedded sample. CREDITS.txt says whose it is, and benchmarks/make_sample.py makes it."""

from pathlib import Path

from ..constraints import RELATIONS, Constraints
from ..loading import load
from ..vectors import Vectors

FOLDER = Path(__file__).parent


def sample() -> tuple[Vectors, Constraints]:
    vectors = load(FOLDER / "glove.npy", words=FOLDER / "words.txt")
    files = {relation: FOLDER / f"{relation}.txt.gz" for relation in RELATIONS}
    return vectors, Constraints(**files, columns="all", encoding=None)
