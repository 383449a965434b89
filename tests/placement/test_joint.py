"""Placing a batch of terms together, and the warning about batches that need it."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from shops import bag, families, shop

import lear_fast as lf
from lear_fast.placement.features.context import asinh_scale
from lear_fast.placement.features.families import family_features
from lear_fast.placement.features.joint import JointBatch
from lear_fast.placement.placer import placements
from lear_fast.placement.retrieval import CandidateBatch
from lear_fast.placement.tasks import joint, place

KEPT = Path(__file__).parents[1] / "compat" / "version2"


def word(*numbers):
    rng = np.random.default_rng(numbers)
    return "".join(rng.choice(list("abcdfghiklmnoprtuvw"), 7))


def chain(*numbers):
    """Return a name that adds one word to its parent's, as "green tea" does."""
    return " ".join(word(*numbers[:stop], stop) for stop in range(len(numbers), 0, -1))


@pytest.fixture(scope="module")
def placer():
    paths = [(a,) for a in range(8)] + [(a, b) for a in range(8) for b in range(4)]
    paths += [(a, b, c) for a in range(8) for b in range(2) for c in range(3)]
    concepts = (lf.Concept(chain(*p), parents=[chain(*p[:-1])] if p[1:] else []) for p in paths)
    return lf.Placer(bag, threads=1).fit(lf.Taxonomy(concepts))


UNDER_LEAVES = {chain(a, 3, c): chain(a, 3) for a in range(8) for c in range(3)}
SIBLINGS = {chain(a, b, 7): chain(a, b) for a in range(8) for b in range(2)}
SUBTREES = {chain(a, 9): chain(a) for a in range(6)}
SUBTREES |= {chain(a, 9, c): chain(a, 9) for a in range(6) for c in range(3)}


def top1(terms, found):
    return np.mean([first.id == terms[t] for t, (first, *_) in zip(terms, found, strict=True)])


@pytest.mark.parametrize("terms", [UNDER_LEAVES, SIBLINGS, SUBTREES], ids=["leaf", "inner", "new"])
def test_each_kind_of_parent_is_found_and_the_accuracy_is_estimated(placer, terms):
    result = placements(placer, list(terms), k=100, jointly=True)
    assert top1(terms, result.suggestions) > 0.9
    assert result.accuracy.questions == len(terms) and result.accuracy.top1 > 0.7
    for found in result.suggestions:
        probabilities = [suggestion.probability for suggestion in found]
        assert probabilities == sorted(probabilities, reverse=True) and sum(probabilities) <= 1
        assert len({suggestion.id for suggestion in found}) == len(found)


def test_a_new_parent_has_its_id_label_and_path(placer):
    names = [*SUBTREES, chain(0, 9)]
    found = placer.place(names, jointly=True, ids=range(len(names)))
    parent, child = found[0][0], found[names.index(chain(0, 9, 1))][0]
    assert (parent.id, parent.is_new) == (chain(0), False)
    assert (child.id, child.label, child.is_new) == ("0", chain(0, 9), True)
    assert child.path == (chain(0), chain(0, 9))
    assert found[-1] == found[0]


def test_a_plain_call_warns_only_of_an_unusual_batch(placer):
    for terms in (UNDER_LEAVES, SUBTREES):
        with pytest.warns(UserWarning, match="unlike the held-out leaves.*jointly=True"):
            result = placements(placer, list(terms))
        assert result.suggestions[:3] == placer.place(list(terms)[:3])
        assert result.accuracy.top1 == pytest.approx(top1(terms, result.suggestions), abs=0.25)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        placer.place(SIBLINGS.keys())


def test_the_answers_do_not_depend_on_the_order_of_the_terms(placer):
    names = [*SUBTREES, *SIBLINGS]
    forward, backward = (placer.place(names[::step], k=1, jointly=True) for step in (1, -1))
    assert [f[0].id for f in forward] == [f[0].id for f in backward[::-1]]


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")
@pytest.mark.parametrize(
    "terms", [[], [""], ["tea"], ["Shop", "?"], ["a b", "b a", "A B", "a b c", "Tea", "iced tea"]]
)
def test_odd_batches_keep_to_the_subtree_and_never_put_a_term_under_itself(terms):
    placer = lf.Placer(bag).fit(shop())
    result = placements(placer, terms, k=99, jointly=True, within="drinks")
    for term, found in zip(terms, result.suggestions, strict=True):
        assert all(s.is_new or "Drinks" in s.path for s in found)
        assert term.lower() not in [step.lower() for s in found[:1] for step in s.path]
        assert not any(s.is_new and s.id in ("Tea", "Shop") for s in found)


def test_terms_with_and_without_definitions_are_placed_together():
    placer = lf.Placer(bag).fit(tree := families())
    kind = tree["g7.0"].label.split()[1]
    found = placer.place(["novelty", f"odd {kind}"], definitions=[f"a {kind}", ""], jointly=True)
    assert [first.id for first, *_ in found] == ["g7", "g7"]


def test_a_saved_model_keeps_its_own_joint_rankers(tmp_path, monkeypatch):
    placer = lf.Placer(bag).fit(tree := families())
    kinds = [tree[f"g{number}.0"].label.split()[1] for number in range(3)]
    terms = {"texts": [f"odd {kind}" for kind in kinds], "definitions": ["", *kinds[1:]]}
    before = placer.place(**terms, jointly=True)
    placer.save(tmp_path / "placer.npz")
    monkeypatch.setattr(place, "load_presets", lambda _: {})
    loaded = lf.Placer.load(tmp_path / "placer.npz", encoder=bag)
    assert loaded.place(**terms, jointly=True) == before


@pytest.mark.parametrize("seed", range(3))
def test_family_features_equal_a_dense_reference(placer, seed):
    corpus, rng, n = placer._fitted().corpus, np.random.default_rng(seed), 9
    nodes = np.r_[rng.choice(corpus.size, 6, replace=False), corpus.size + np.arange(n)]
    table = np.array([rng.permutation(np.delete(nodes, 6 + row))[:7] for row in range(n)])
    probabilities = 0.02 + 0.8 * rng.dirichlet(np.ones(7), n)
    neighbours = np.array([rng.permutation(np.delete(np.arange(n), row))[:3] for row in range(n)])
    kernel, rows = rng.random((n, 3)), np.arange(n)[:, None]
    batch = CandidateBatch(table, {"joint.is_leaf": np.zeros(table.shape, bool)}, None)
    found = family_features(
        corpus, JointBatch(batch, None, neighbours, {"broad": kernel}), probabilities
    )
    chosen, similarity = np.zeros((n, corpus.size + n)), np.zeros((n, n))
    chosen[rows, table], similarity[rows, neighbours] = probabilities, kernel
    among, for_concepts = chosen[:, corpus.size :], np.zeros((n, corpus.size))
    expected = {
        "broad": similarity @ chosen,
        "reverse": np.hstack([for_concepts, among.T]),
        "shared": np.hstack([for_concepts, chosen @ chosen.T]),
        "through_parent": among @ chosen,
        "through_children": among.T @ chosen,
    }
    for name, values in expected.items():
        reference = asinh_scale(values[rows, table])
        np.testing.assert_allclose(found[f"family.{name}"], reference, atol=1e-5, err_msg=name)


def test_a_released_model_can_place_jointly():
    kept = lf.Placer.load(KEPT / "placer.npz", encoder=KEPT / "placer-words.vec")
    found = kept.place(["iced lime tea", "iced rose"], jointly=True)
    assert all(0 < sum(s.probability for s in answers) <= 1 for answers in found)


def test_the_roots_name_is_flagged_although_it_has_no_suggestion():
    with pytest.warns(UserWarning, match="already in the taxonomy"):
        result = placements(lf.Placer(bag).fit(shop()), ["Shop"])
    assert (result.suggestions, result.existing) == ([[]], [("shop",)])


@pytest.mark.parametrize(
    ("ids", "message"),
    [(["a"], "1 ids for 2"), (["a", "a"], "given to both"), (["a", ""], "blank")],
)
def test_wrong_ids_are_refused(placer, ids, message):
    with pytest.raises(ValueError, match=message):
        placer.place(["x", "y"], jointly=True, ids=ids)


@pytest.mark.parametrize("shares", [(0.9, 0.05, 0.05), (0.1, 0.6, 0.3)])
def test_em_recovers_the_shares_of_a_batch(shares):
    rng = np.random.default_rng(0)
    evidence = rng.normal(size=(5000, 3)) + 1.5 * np.eye(3)[rng.choice(3, 5000, p=shares)]
    odds = joint.PRIOR * np.exp(1.5 * evidence)
    posterior = odds / odds.sum(axis=1, keepdims=True)
    found = joint.estimate_shares(posterior, np.arange(3), joint.PRIOR)
    np.testing.assert_allclose(found, shares, atol=0.03)


@pytest.mark.parametrize("seed", range(10))
def test_the_best_remaining_parents_form_no_cycle(seed):
    rng = np.random.default_rng(seed)
    others = [rng.permutation(np.delete(np.arange(12), row))[:3] for row in range(12)]
    parents = np.column_stack([np.full(12, -1), others])
    probabilities = rng.dirichlet([0.3, 1, 1, 1], 12)
    cyclic = joint._would_close_a_cycle(parents, probabilities)
    chosen = parents[np.arange(12), np.where(cyclic, -1, probabilities).argmax(axis=1)]
    assert not cyclic[:, 0].any() and (chosen >= 0).sum() > 6
    above = chosen
    for _ in range(12):
        above = np.where(above < 0, -1, chosen[above])
    assert (above < 0).all()
