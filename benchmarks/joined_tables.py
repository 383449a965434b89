"""The scores of word vectors joined to an encoder: python benchmarks/joined_tables.py [VECTORS]

The first run encodes 54,000 words with two encoders, which takes about ten minutes.
"""

import workload
from encoded import encoded
from lear_tables import SETS, heading, held_out, row, scores
from table_tools import parse_arguments, words_in_use

import lear_fast as lf

MPNET = "sentence-transformers/all-mpnet-base-v2"


def main() -> None:
    vectors, constraints = parse_arguments(__doc__)[0], workload.constraints()
    vectors = words_in_use(vectors, SETS, constraints)
    encoder = encoded(vectors.words)
    spaces = {
        "the input vectors": vectors,
        "the encoder": encoder,
        "joined": lf.join(vectors, encoder),
    }

    heading('preset="refined"')
    for name in ("the encoder", "joined"):
        space = lf.specialise(spaces[name], constraints, preset="refined")
        row(name, scores(space))
    row("joined, held-out parts", held_out(space))

    heading("The disjoint setting, with whiten=True")
    disjoint = constraints.without(workload.held_out_words())
    spaces["joined, with mpnet too"] = lf.join(vectors, encoded(vectors.words, MPNET), encoder)
    for name, source in spaces.items():
        space = lf.specialise(source, disjoint, whiten=True, unseen="carry")
        row(name, scores(space))
        if name.startswith("joined"):
            row(f"{name}, held-out parts", held_out(space))


if __name__ == "__main__":
    main()
