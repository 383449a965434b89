"""Exact is-a queries, against faiss and bare float32 products, which have no rule to apply."""

import inputs
import numpy as np
import pytest
import reference_search as reference
from baselines import matmul
from measuring import CPUS, isolated, limit, timed
from threadpoolctl import threadpool_limits

import lear_fast as lf
from lear_fast.space.queries import KINDS

COUNT, K = inputs.size(2000, 200), 10
CHECKED = 2
TIMED = ("hypernyms", "parents")


def specialise(path):
    lf.specialise(*inputs.problem(), preset="balanced", progress=False).save(path)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("queries") / "space.npz"
    isolated(specialise, path)
    yield path
    path.unlink()


def load(path):
    """The space, and words drawn from the commonest, as people ask about."""
    space = lf.load(path)
    common = np.flatnonzero(space.matrix[:50_000].any(axis=1))
    rows = np.random.default_rng(0).choice(common, COUNT, replace=False)
    return space, [space.words[row] for row in rows]


def ours(path, kind, single):
    space, words = load(path)
    search = getattr(space, kind)
    if single:
        return timed(lambda: search(words[0], K), repeats=40)
    return timed(lambda: search(words, K))


def exact(path, kind):
    """The first words' best scores, by the NumPy reference."""
    space, words = load(path)
    queries, blocks = space[words[:CHECKED]], np.array_split(space.matrix, 100)
    table = np.hstack([reference.scores(queries, block, KINDS[kind]) for block in blocks])
    table[np.arange(CHECKED), [space.words.index(word) for word in words[:CHECKED]]] = np.nan
    return -np.sort(-table)[:, :K]


def product(path):
    space, words = load(path)
    queries = space[words]
    cost, last = timed(lambda: matmul.search_product(queries, space.matrix))
    np.testing.assert_allclose(last, queries @ space.matrix[-1], atol=1e-4)
    return cost


def single_product(path):
    """On one thread or all, whichever is faster."""
    space, words = load(path)
    query, costs = space[words[0]], []
    for threads in {1, CPUS}:
        with threadpool_limits(threads):
            costs.append(timed(lambda: space.matrix @ query, repeats=40)[0])
    return min(costs)


def flat_index(path):
    import faiss

    space, words = load(path)
    index, queries = faiss.IndexFlatIP(space.matrix.shape[1]), space[words]
    index.add(space.matrix)
    best = (space.matrix @ queries[0]).max()
    del space  # faiss has its own copy
    cost, (products, _) = timed(lambda: index.search(queries, K))
    np.testing.assert_allclose(products[0, 0], best, rtol=1e-5)
    return cost


def test_many_queries(row, path):
    pytest.importorskip("faiss")
    bare, peer = isolated(product, path), isolated(flat_index, path)
    row(f"product of {COUNT:,} queries with all words", bare)
    row("faiss IndexFlatIP, inner products", peer, peer.seconds / bare.seconds, "x the product")
    for kind in TIMED:
        cost, answers = isolated(ours, path, kind, False)
        scores = [[score for _, score in answer] for answer in answers[:CHECKED]]
        np.testing.assert_allclose(scores, isolated(exact, path, kind), atol=1e-12)
        ratio = cost.seconds / bare.seconds
        row(f"{COUNT:,} {kind}", cost, ratio, "x the product", at_most=1, fail_above=limit(1.5))
        row("  the same", None, cost.seconds / peer.seconds, "x faiss", at_most=1)


def test_one_query(row, path):
    bare = isolated(single_product, path)
    row("matrix @ q", bare)
    for kind in TIMED:
        cost = isolated(ours, path, kind, True)[0]
        ratio = cost.seconds / bare.seconds
        row(f"{kind} of one word", cost, ratio, "x matrix @ q", at_most=1.3, fail_above=limit(2.5))
