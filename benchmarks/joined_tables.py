"""The scores of joined spaces in docs/results.md: python benchmarks/joined_tables.py

The first run encodes 54,000 words with two encoders, which takes about ten minutes.
"""

import workload
from encoded import encoded
from lear_tables import SETS, heading, held_out, row, scores

import lear_fast as lf

MPNET = "sentence-transformers/all-mpnet-base-v2"


def main() -> None:
    constraints = workload.constraints()
    glove = workload.glove_in_use(constraints, SETS)
    encoder = encoded(glove.words)
    spaces = {"GloVe": glove, "the encoder": encoder, "joined": lf.join(glove, encoder)}

    heading('preset="refined"')
    for name in ("the encoder", "joined"):
        space = lf.specialise(spaces[name], constraints, preset="refined")
        row(name, scores(space))
    row("joined, held-out parts", held_out(space))

    heading("The disjoint setting, with whiten=True")
    disjoint = constraints.without(workload.held_out_words())
    spaces["joined, with mpnet too"] = lf.join(glove, encoded(glove.words, MPNET), encoder)
    for name, vectors in spaces.items():
        space = lf.specialise(vectors, disjoint, whiten=True, unseen="carry")
        row(name, scores(space))
        if name.startswith("joined"):
            row(f"{name}, held-out parts", held_out(space))


if __name__ == "__main__":
    main()
