"""HierarchyEncoder on hidden concepts of public taxonomies, beside a vote of neighbours.

    python benchmarks/hierarchy_scores.py [Food Google HPO] [--seeds 0 1 2] [--small] [--similarity]
    python benchmarks/hierarchy_scores.py --real

Only labels are used. A random tenth of the non-root concepts (at most 2,000) is hidden, inner ones
too, and their children move up. Each hidden label is scored against each known concept by LEAR's
entailment; lear_fast.hierarchy.metrics.Scores defines up, down, F1 and outside. The other field
is HPO's for Food and Google, and Google's for HPO. The settings were chosen on seeds above 100.

--real scores real texts instead: job titles on ESCO, and Shopify's additions to Google's taxonomy.
"""

import argparse
import warnings
from collections import defaultdict

import numpy as np
import placing_sets
import workload
from aligning_sets import rows as real_rows
from scipy.sparse import csr_matrix
from scipy.stats import spearmanr
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf
from lear_fast.evaluation import datasets
from lear_fast.hierarchy import metrics
from lear_fast.hierarchy.estimator import model_of

ENCODER = CachedEncoder(MINILM, FOLDER)
OTHER_FIELD = {"Food": "HPO", "Google": "HPO", "HPO": "Google", "Cancer": "Food"}


def ancestor_matrix(tree: lf.Taxonomy, ids: list[str], columns: list[str]) -> csr_matrix:
    numbers = {id: column for column, id in enumerate(columns)}
    pairs = [
        (i, numbers[a]) for i, id in enumerate(ids) for a in tree.ancestors(id) if a in numbers
    ]
    ones = np.ones(len(pairs), np.float32)
    return csr_matrix((ones, np.array(pairs, int).reshape(-1, 2).T), (len(ids), len(columns)))


def measure(
    tree: lf.Taxonomy, outsiders: list[str], seed: int, similarity: bool
) -> dict[str, tuple[float, float]]:
    """Return each measure for the model and for its baseline."""
    children = [id for id in tree if tree[id].parents]
    order = np.random.default_rng(seed).permutation(len(children))
    hidden = [children[row] for row in order[: min(2000, len(children) // 10)]]
    visible = placing_sets.part(tree, set(tree) - set(hidden))
    model, known = lf.HierarchyEncoder(ENCODER).fit(visible), list(visible)

    labels = [tree[id].label for id in hidden]
    truth = ancestor_matrix(tree, hidden, known).toarray() > 0
    ancestors = ancestor_matrix(tree, known, known)
    inside, outside = ENCODER(labels), ENCODER(outsiders)
    embeddings = ENCODER([tree[id].label for id in known])
    vectors, rows = model.encode(labels), model.vectors_.matrix
    scores, cosines = metrics.entailments(vectors, rows), inside @ embeddings.T
    both = (
        metrics.pair_scores(s, truth) for s in (scores, metrics.neighbours_vote(cosines, ancestors))
    )
    found = dict(zip(("up", "down", "F1"), zip(*both, strict=True), strict=True))
    outside_scores = metrics.entailments(model.encode(outsiders), rows)
    found["outside (baseline: nearest cosine)"] = (
        metrics.auc(scores.max(axis=1), outside_scores.max(axis=1)),
        metrics.auc(cosines.max(axis=1), (outside @ embeddings.T).max(axis=1)),
    )

    # A hidden inner concept's label is the query, and its known descendants are the answers.
    beneath = ancestor_matrix(tree, known, hidden).T.toarray() > 0
    general = beneath.sum(axis=1) >= 3
    found["unseen general text (baseline: cosine)"] = tuple(
        metrics.mean_average_precision(s[general], beneath[general])
        for s in (metrics.entailments(rows, vectors).T, cosines)
    )

    def likely(texts: list[str], scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each text's 30 best concepts, and their probabilities."""
        best = np.argsort(-scores, axis=1)[:, :30]
        values = model.probability(np.repeat(texts, best.shape[1]), [known[i] for i in best.flat])
        return best, values.reshape(best.shape)

    best, values = likely(labels, scores)
    error = metrics.calibration_error(values, np.take_along_axis(truth, best, axis=1))
    found["calibration error"] = error, np.nan
    highest = likely(outsiders, outside_scores)[1].max(axis=1)
    found["outsiders' mean highest probability"] = highest.mean(), np.nan
    found["outsiders with a probability over 0.5"] = (highest > 0.5).mean(), np.nan
    if similarity:
        for name in ("men", "simlex"):
            found[f"{name} (baseline: the encoder)"] = word_similarity(model, name)
    return found


def word_similarity(model: lf.HierarchyEncoder, name: str) -> tuple[float, float]:
    """Return Spearman's correlation of cosines with people's ratings, after and before."""
    data = datasets.load(name, workload.FOLDER)
    before = [ENCODER(list(words)) for words in zip(*data.pairs, strict=True)]
    after = [model_of(model).network(rows, 1) for rows in before]
    after = [rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in after]
    return tuple(spearmanr((a * b).sum(axis=1), data.gold)[0] for a, b in (after, before))


def real_texts() -> None:
    """A text is a kind of its coded concept, which is usually a leaf, and of those above it."""
    esco = lf.Taxonomy(
        lf.Concept(row["id"], row["label"], filter(None, row["parents"].split("|")))
        for row in real_rows("esco")
    )
    jobs = [(row["text"], row["concept id"]) for row in real_rows("jobs-test")]
    added = [(r["term"], r["parents"]) for r in real_rows("shopify-added") if r["split"] == "test"]
    google = placing_sets.bare(placing_sets.whole("Google"))
    for name, tree, coded in (("Job titles", esco, jobs), ("Shopify's additions", google, added)):
        shuffled = np.random.default_rng(0).permutation([pair for pair in coded if pair[1] in tree])
        (texts, ids), known = shuffled.T.tolist(), list(tree)
        truth = ancestor_matrix(tree, ids, known).toarray() > 0
        truth |= np.equal.outer(ids, known)
        model = lf.HierarchyEncoder(ENCODER).fit(tree)
        cosines = ENCODER(texts) @ ENCODER([tree[id].label for id in known]).T
        print(f"{name}, {len(texts):,} texts: up, down and F1")
        for method, scores in (
            ("model", metrics.entailments(model.encode(texts), model.vectors_.matrix)),
            ("vote", metrics.neighbours_vote(cosines, ancestor_matrix(tree, known, known))),
        ):
            print(f"  {method:6}", *(f"{x:.3f}" for x in metrics.pair_scores(scores, truth)))


def small_branch(tree: lf.Taxonomy, seed: int) -> lf.Taxonomy:
    """Return a branch of 50 to 65 concepts, so that about 50 stay visible."""
    branches = defaultdict(set)
    for id in tree:
        for top in (id, *tree.ancestors(id)):
            branches[top].add(id)
    fitting = [ids for ids in branches.values() if 50 <= len(ids) <= 65]
    return placing_sets.part(tree, fitting[seed % len(fitting)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["Food", "Google", "HPO"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--small", action="store_true", help="use branches of about 50 concepts")
    parser.add_argument("--similarity", action="store_true", help="also score MEN and SimLex")
    parser.add_argument("--real", action="store_true", help="score real texts instead")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "several concepts share a name")
    if args.real:
        real_texts()
        return
    for name in args.names:
        tree = placing_sets.bare(placing_sets.whole(name))
        others = [concept.label for concept in placing_sets.whole(OTHER_FIELD[name]).values()]
        runs = []
        for seed in args.seeds:
            outsiders = list(np.random.default_rng(seed).choice(others, 500, replace=False))
            chosen = small_branch(tree, seed) if args.small else tree
            runs.append(measure(chosen, outsiders, seed, args.similarity))
        print(f"{name:44} {'model':>6} {'base':>6}   lead on each seed")
        for key in runs[0]:
            values = np.array([run[key] for run in runs])
            measured = values[~np.isnan(values[:, 0])]
            ours, base = measured.mean(axis=0) if len(measured) else (np.nan, np.nan)
            leads = " ".join(f"{a - b:+.3f}" for a, b in values if not np.isnan(a - b))
            print(f"  {key:42} {ours:6.3f} {base:6.3f}   {leads}".replace("   nan", ""), flush=True)


if __name__ == "__main__":
    main()
