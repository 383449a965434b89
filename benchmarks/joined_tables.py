"""The scores of joined spaces in docs/results.md: python benchmarks/joined_tables.py

The first run encodes 60,000 words with the multilingual MiniLM, which takes a few minutes.
"""

import workload
from encoded import encoded
from lear_tables import SETS, heading, held_out, row, scores

import lear_fast as lf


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
    for name, vectors in spaces.items():
        space = lf.specialise(vectors, disjoint, whiten=True, unseen="carry")
        row(name, scores(space))
    row("joined, held-out parts", held_out(space))


if __name__ == "__main__":
    main()
