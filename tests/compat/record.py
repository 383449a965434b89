"""Records what the installed release promises: python tests/compat/record.py FOLDER [--files]

Run it once for a release, into a new folder. It records the public interface and, with --files,
a small saved file of each kind. What it wrote is never written again.
"""

import json
import pickle
import sys
import tempfile
from pathlib import Path

import interface
import numpy as np

import lear_fast as lf

WORDS = ["dog", "cat", "animal", "café", "oak", "tree", "hot", "cold", *"abcdefghijklmnop"]
PAIRS = {
    "hypernyms": [("dog", "animal"), ("cat", "animal"), ("oak", "tree"), ("elf", "animal")],
    "synonyms": [("a", "b")],
    "antonyms": [("hot", "cold")],
}


def record_files(folder):
    random = np.random.RandomState(0)
    vectors = lf.Vectors(WORDS, random.normal(size=(len(WORDS), 4)))
    new = random.normal(size=(3, 4)).astype(np.float32)
    constraints = lf.Constraints(**PAIRS)
    options = {"preset": "balanced", "distance": "d3", "hypernym_margin": None, "seed": 7}
    model = lf.Specialiser(**options).fit(vectors, constraints)
    mlle = lf.GeodesicMLLE(n_neighbors=10).fit(vectors.matrix)
    refined = lf.refine(vectors)
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "scored.txt").write_text(interface.INPUTS["scored.txt"])
        result = lf.evaluate(vectors, Path(scratch) / "scored.txt").popitem()[1]
        results = lf.evaluate(vectors, [])
        results["scored"] = result
    expected = {
        "words": WORDS,
        "pairs": PAIRS,
        "new": new.tolist(),
        "plain": vectors.matrix.tolist(),
        "specialised": model.vectors_.matrix.tolist(),
        "refined": refined.matrix.tolist(),
        "carried": model.transform(new).tolist(),
        "placed": mlle.transform(new).tolist(),
        "embedding": mlle.embedding_.tolist(),
        "score": result.score,
        "options": model.vectors_.report.options,
        "loss": model.vectors_.report.loss,
        "refine options": refined.report.options,
    }
    for suffix in ("npz", "vec", "glove", "bin", "vec.gz", "vec.bz2", "vec.xz", "vec.zip"):
        vectors.save(folder / f"plain.{suffix}")
    lf.Vectors(range(len(WORDS)), vectors.matrix).save(folder / "numbered.npy")
    model.vectors_.save(folder / "specialised.npz")
    refined.save(folder / "refined.npz")
    model.save(folder / "specialiser.npz")
    pickled = {
        "plain": vectors,
        "specialised": model.vectors_,
        "refined": refined,
        "constraints": constraints,
        "specialiser": model,
        "unfitted-specialiser": lf.Specialiser(**options, threads=1),
        "mlle": mlle,
        "unfitted-mlle": lf.GeodesicMLLE(n_neighbors=10),
        "results": results,
    }
    for name, value in pickled.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value, 4))
    write_json(folder / "expected.json", expected)


def record_interface(folder):
    with tempfile.TemporaryDirectory() as scratch:
        write_json(folder / "json.json", interface.json_keys(Path(scratch)))
        write_json(folder / "columns.json", interface.csv_columns(Path(scratch)))
    write_json(folder / "names.json", interface.names())
    write_json(folder / "options.json", interface.options())
    write_json(folder / "flags.json", interface.flags())


def write_json(path, table):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    destination = Path(sys.argv[1]).resolve()
    destination.mkdir(parents=True)
    record_interface(destination)
    if "--files" in sys.argv:
        record_files(destination)
