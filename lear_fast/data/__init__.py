"""The embedded sample. CREDITS.txt says whose it is, and benchmarks/make_sample.py makes it."""

import shutil
from pathlib import Path

from ..lexicon.constraints import RELATIONS, Constraints
from ..lexicon.taxonomy import Taxonomy
from ..space.loading import load
from ..space.vectors import Vectors

FOLDER = Path(__file__).parent


def sample() -> tuple[Vectors, Constraints]:
    """Load the sample: 4,000 GloVe vectors, and the WordNet pairs among their words.

    Returns
    -------
    vectors : Vectors
    constraints : Constraints
    """
    vectors = load(FOLDER / "glove.npy", words=FOLDER / "words.txt")
    files = {relation: FOLDER / f"{relation}.txt.gz" for relation in RELATIONS}
    return vectors, Constraints(**files, columns="all", encoding=None)


def sample_taxonomy() -> Taxonomy:
    """Load a small taxonomy whose labels are words of the sample.

    Returns
    -------
    Taxonomy
    """
    return Taxonomy.load(FOLDER / "taxonomy.txt")


def write_samples(folder: str | Path) -> list[Path]:
    """Write the files that the tutorial uses into a new folder, and return their paths."""
    folder = Path(folder)
    folder.mkdir(parents=True)  # an existing folder may hold the user's own files of these names
    vectors, _ = sample()
    vectors.save(folder / "glove.vec")
    names = [*(f"{relation}.txt.gz" for relation in RELATIONS), "groceries.csv", "new-terms.csv"]
    return [folder / "glove.vec", *(Path(shutil.copy(FOLDER / name, folder)) for name in names)]
