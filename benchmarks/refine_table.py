"""Table 2 of Chu et al. (2019), as Markdown. It takes a few minutes.

    python benchmarks/refine_table.py [VECTORS] [--only PART ...]

For their Table 1, give each GloVe 6B and 42B file as VECTORS, and read WS353 and RG65.
"""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import workload
from table_tools import parse_arguments, print_row, words_in_use

import lear_fast as lf
from lear_fast.evaluation import datasets, score
from lear_fast.numerics.rows import Array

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
Method = Callable[..., lf.Vectors]
METHODS: dict[str, Method] = {
    "The input vectors": lambda vectors, words: lf.Vectors(words, vectors[words]),
    "Hasan and Curry (`lle`), 7000:8001, k = 500": partial(paper_like, method="lle"),
    "Mu (all-but-the-top)": all_but_the_top,
    "`mlle`, Euclidean, 7000:8001, k = 500": partial(paper_like, metric="euclidean"),
    "`mlle`, geodesic, 7000:8001, k = 500": paper_like,
    "`mlle`, default": lf.refine,
    "`whiten`": partial(lf.refine, method="whiten"),
}
MULTIPLE: dict[str, Method] = {
    '`mlle`, geodesic, 7000:8001, k = 500, `weights="multiple"`': partial(
        paper_like, weights="multiple"
    ),
    '`mlle`, default, `weights="multiple"`': partial(lf.refine, weights="multiple"),
}

# The paper's ranges: windows of 1,001, 1,501 or 2,001 words, from row 2,000 to 19,001, and 300 to
# 1,000 neighbours. It reports one score for each set, and does not say from which setting.
STARTS = (2000, 7000, 13_000, 19_001)
SHAPES = ((1001, 400), (1001, 1000), (1501, 750), (2001, 500), (2001, 1000))


def print_scores(label: str, whole: Array, held_out: Array | None) -> None:
    last = "" if held_out is None else f"{held_out.mean():.2f}"
    print_row([label, *(f"{figure:.2f}" for figure in (*whole, whole.mean())), last])


def main() -> None:
    vectors, chosen = parse_arguments(__doc__, ("methods", "multiple", "sweep"))
    sets = [datasets.load(name, workload.FOLDER) for name in SETS.values()]
    parts = (sets, *zip(*map(workload.parts, SETS.values()), strict=True))
    words = words_in_use(vectors, SETS.values()).words
    header = ["Spearman x 100", *SETS, "mean", "held-out mean"]
    print_row(header)
    print_row(["---"] * len(header))

    def scores(space: lf.Vectors) -> Array:
        """A row for each of the whole sets, their tuning halves and their held-out halves."""
        return 100 * np.array([[score(space, data).score for data in part] for part in parts])

    for part, methods in (("methods", METHODS), ("multiple", MULTIPLE)):
        for label, method in methods.items() if part in chosen else ():
            whole, _, held_out = scores(method(vectors, words=words))
            print_scores(label, whole, held_out)
    if "sweep" not in chosen:
        return
    swept = [
        scores(lf.refine(vectors, words=words, window=(start, start + size), n_neighbors=k))
        for start, (size, k) in product(STARTS, SHAPES)
        if start + size <= len(vectors)
    ]
    whole, tuning, held_out = np.transpose(swept, (1, 0, 2))
    best = f"`mlle`, each set's best of {len(swept)} settings"
    print_scores(f"{best}, **tuned on the test sets**", whole.max(axis=0), None)
    tuned = tuning.argmax(axis=0), np.arange(len(SETS))
    print_scores(f"{best}, tuned on its tuning half", whole[tuned], held_out[tuned])
    means = whole.mean(axis=1)
    print(f"\nOne setting for all the sets gives a mean of {means.min():.2f} to {means.max():.2f}.")


if __name__ == "__main__":
    main()
