"""The embedded sample. CREDITS.txt says whose it is, and benchmarks/make_sample.py makes it."""

from pathlib import Path

from ..lexicon.constraints import RELATIONS, Constraints
from ..lexicon.taxonomy import Taxonomy
from ..space.loading import load
from ..space.vectors import Vectors

FOLDER = Path(__file__).parent


def sample() -> tuple[Vectors, Constraints]:
    vectors = load(FOLDER / "glove.npy", words=FOLDER / "words.txt")
    files = {relation: FOLDER / f"{relation}.txt.gz" for relation in RELATIONS}
    return vectors, Constraints(**files, columns="all", encoding=None)


def sample_taxonomy() -> Taxonomy:
    """A small one, made up of the sample's words."""
    return Taxonomy.load(FOLDER / "taxonomy.txt")
