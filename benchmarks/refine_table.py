"""Table 2 of Chu et al. (2019) on the GloVe set, as Markdown.

    python benchmarks/refine_table.py

needs the paper workload: see workload.py.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import workload

import lear_fast as lf
from lear_fast.evaluation import datasets, score

SETS = {
    "RG65": "rg65",
    "WS353": "ws353",
    "MEN": "men",
    "SimLex": "simlex",
    "SimVerb": "simverb",
    "MTurk": "mturk287",
    "WS203": "ws353-sim",
    "WordRel": "ws353-rel",
}


def all_but_the_top(vectors: lf.Vectors, words: list[str]) -> lf.Vectors:
    """Mu and Viswanath (2018): remove the mean and the leading d / 100 principal components.

    They are those of the commonest 50,000 words, as for whitening.
    """
    common = vectors.matrix[:50_000].astype(np.float64)
    top = np.linalg.eigh(np.cov(common.T))[1][:, -max(1, common.shape[1] // 100) :]
    centred = vectors[words] - common.mean(axis=0)
    return lf.Vectors(words, centred - centred @ top @ top.T)


paper_like = partial(lf.refine, window=(7000, 8001), n_neighbors=500)
METHODS: dict[str, Callable[..., lf.Vectors]] = {
    "GloVe": lambda vectors, words: lf.Vectors(words, vectors[words]),
    "Hasan and Curry (`lle`), 7000:8001, k = 500": partial(paper_like, method="lle"),
    "Mu (all-but-the-top)": all_but_the_top,
    "`mlle`, Euclidean, 7000:8001, k = 500": partial(paper_like, metric="euclidean"),
    "`mlle`, geodesic, 7000:8001, k = 500": paper_like,
    "`mlle`, default": lf.refine,
    "`whiten`": partial(lf.refine, method="whiten"),
}


def print_row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    glove = workload.glove()
    whole = [datasets.load(name, workload.FOLDER) for name in SETS.values()]
    held_out = [workload.parts(name)[1] for name in SETS.values()]
    named = sorted({word for data in whole for pair in data.pairs for word in pair})
    rows = glove._vocabulary.find(named, "")[0]
    words = [glove.words[row] for row in np.unique(rows[rows >= 0])]
    header = ["Spearman x 100", *SETS, "mean", "held-out mean"]
    print_row(header)
    print_row(["---"] * len(header))
    for label, method in METHODS.items():
        space = method(glove, words=words)
        scores, halves = ([score(space, data).score for data in part] for part in (whole, held_out))
        figures = [*scores, np.mean(scores), np.mean(halves)]
        print_row([label, *(f"{100 * figure:.2f}" for figure in figures)])


if __name__ == "__main__":
    main()
