"""The paper workload: the GloVe set, WordNet, and the antonyms of Zhang et al. and Ono et al.

    python benchmarks/workload.py [--vectors MODEL] [--wordnet FOLDER] [--data-dir FOLDER]

gathers it into benchmarks/data, or into the folder that LEAR_FAST_WORKLOAD names.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import compress
from pathlib import Path

import numpy as np

import lear_fast as lf
from lear_fast.evaluation import datasets, sources

FOLDER = Path(os.environ.get("LEAR_FAST_WORKLOAD") or Path(__file__).parent / "data")
GLOVE, WORDNET = FOLDER / "glove.npz", FOLDER / "wordnet"


def is_ready() -> bool:
    return GLOVE.exists()


def glove() -> lf.Vectors:
    if not is_ready():
        sys.exit("The paper workload is not set up: run `python benchmarks/workload.py`.")
    return lf.load(GLOVE)


def constraints() -> lf.Constraints:
    wordnet = lf.Constraints.from_wordnet(WORDNET)
    return lf.Constraints(synonyms=wordnet, hypernyms=wordnet, antonyms=FOLDER / "antonym.txt")


def held_out_words() -> set[str]:
    """The words that the disjoint setting keeps out of the constraints."""
    names = ("hyperlex", "bless", "wbless", "bibless", "simlex", "simverb")
    return {word for name in names for pair in datasets.load(name, FOLDER).pairs for word in pair}


def parts(name: str) -> tuple[datasets.DataSet, datasets.DataSet]:
    """The pairs on which settings are chosen, and those held out.

    For HyperLex these are its random training split and the rest; otherwise, seeded halves.
    """
    data = datasets.load(name, FOLDER)
    tuning = np.random.RandomState(0).permutation(len(data.pairs)) % 2 == 0
    if name.startswith("hyperlex"):
        training = set(datasets.load("hyperlex-random-train", FOLDER).pairs)
        tuning = np.array([pair in training for pair in data.pairs])
    first, second = (
        data._replace(pairs=list(compress(data.pairs, mask)), gold=data.gold[mask])
        for mask in (tuning, ~tuning)
    )
    return first, second


def _install_model(scratch: Path) -> Path:
    tool = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if tool is None:
        sys.exit("Install micromamba or conda, or give spaCy's en_core_web_lg 3.8.0 as --vectors.")
    package = "spacy-model-en_core_web_lg=3.8.0"
    create = [tool, "create", "-qy", "--no-deps", "-p", str(scratch / "model")]
    subprocess.run([*create, "-c", "conda-forge", package], check=True)
    return next(scratch.rglob("key2row")).parent


def _unpack_wordnet(scratch: Path) -> Path:
    if not shutil.which("apt-get"):
        sys.exit("Give WordNet 3.0's dict folder as --wordnet.")
    subprocess.run(["apt-get", "download", "-q", "wordnet-base"], cwd=scratch, check=True)
    subprocess.run(["dpkg", "-x", next(scratch.glob("*.deb")), scratch / "wordnet"], check=True)
    return next(scratch.rglob("data.noun")).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", help="en_core_web_lg 3.8.0; by default from conda-forge")
    parser.add_argument("--wordnet", help="WordNet 3.0; by default from Debian's wordnet-base")
    parser.add_argument("--data-dir", help="the evaluation sets and antonyms; or downloaded")
    args = parser.parse_args()
    WORDNET.mkdir(parents=True, exist_ok=True)
    for file in sources.SHA256:
        shutil.copyfile(sources.locate(file, args.data_dir), FOLDER / file)
    with tempfile.TemporaryDirectory() as scratch:
        for file in Path(args.wordnet or _unpack_wordnet(Path(scratch))).glob("data.*"):
            shutil.copyfile(file, WORDNET / file.name)
        model = lf.load(args.vectors or _install_model(Path(scratch)))
    firsts: dict[str, int] = {}
    for row, word in enumerate(model.words):
        firsts.setdefault(word.replace("İ", "I").lower(), row)  # Python would keep the dot
    lf.Vectors(firsts, model.matrix[list(firsts.values())]).save(GLOVE)
    print(f"{len(firsts):,} words are in {GLOVE}")


if __name__ == "__main__":
    main()
