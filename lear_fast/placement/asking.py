"""From questions to answers, by one job's view of the taxonomy and its ranker."""

import numpy as np

from ..lexicon.taxonomy import hierarchy_of
from ..numerics.rows import Array
from ..support.threads import batch_slices
from .answers import Doubt, Suggestion
from .corpus import Corpus, Entries
from .electorate import BLOCK, Slate
from .lessons import View, view
from .names import Names
from .ranker import Ranker, probabilities, softmax
from .tally import Tally

_EVIDENCE = 3
_EXACT = 0.99  # what the concepts that have exactly this name share


def suggest(
    corpus: Corpus, seen: View, ranker: Ranker, asked: Entries, k: int, within: Array | None
) -> list[list[Suggestion]]:
    exact = None
    if isinstance(seen, Names):
        exact = Tally.of_lists([corpus.bearers(name, examples=True) for name in asked.names])
        exact = exact if within is None else exact.where(within[exact.targets])
    slate = seen.slate(asked, within, exact)
    scores = ranker.scores(slate.matrix(ranker.names), slate.candidates >= 0)
    chances = probabilities(scores)
    if exact is not None:
        named = exact.holds(slate.candidates)
        rows = named.any(axis=1)
        shares = softmax(np.where(named, scores, -np.inf)[rows])
        chances[rows] = np.where(named[rows], _EXACT * shares, 0) + (1 - _EXACT) * chances[rows]
    return _suggestions(corpus, slate, chances, k, list(map(corpus.bearers, asked.names)))


def doubts(corpus: Corpus, job: str, ranker: Ranker, hidden: Array, k: int) -> list[Doubt]:
    """One for each edge of the hidden leaves."""
    seen, ids, found = view(corpus, job, hidden), hierarchy_of(corpus.taxonomy).ids, []
    for span in batch_slices(len(hidden), BLOCK):
        leaves = hidden[span]
        asked = corpus.entries.take(leaves)
        edges = Tally.of_sparse(corpus.parents[leaves])
        slate = seen.slate(asked.without_definitions() if job == "place" else asked, None, edges)
        chances = probabilities(ranker.scores(slate.matrix(ranker.names), slate.candidates >= 0))
        others = np.where(edges.holds(slate.candidates), 0, chances)
        rivals = _suggestions(corpus, slate, others, k, [[]] * len(leaves))
        for row, parent in zip(edges.questions.tolist(), edges.targets.tolist(), strict=True):
            own = float(chances[row, slate.candidates[row] == parent].sum())
            better = tuple(rival for rival in rivals[row] if rival.probability > own)
            ratio = own / better[0].probability if better else 1.0
            found.append(Doubt(ids[leaves[row]], ids[parent], ratio, better))
    return found


def _suggestions(
    corpus: Corpus, slate: Slate, chances: Array, k: int, existing: list[list[int]]
) -> list[list[Suggestion]]:
    tree = hierarchy_of(corpus.taxonomy)
    order = np.argsort(-chances, axis=1, kind="stable")[:, :k]
    best, chances = (np.take_along_axis(t, order, axis=1) for t in (slate.candidates, chances))
    evidence, answers = _evidence(corpus, slate.witnesses, best), []
    for row, (concepts, shares) in enumerate(zip(best.tolist(), chances.tolist(), strict=True)):
        bearers = tuple(tree.ids[bearer] for bearer in existing[row])
        answers.append(
            [
                Suggestion(
                    tree.ids[concept],
                    tree.labels[concept],
                    corpus.taxonomy.path(tree.ids[concept]),
                    share,
                    tuple(tree.ids[w] for w in evidence.get((row, concept), [])[:_EVIDENCE]),
                    bearers,
                )
                for concept, share in zip(concepts, shares, strict=True)
                if concept >= 0
            ]
        )
    return answers


def _evidence(corpus: Corpus, witnesses: Tally, best: Array) -> dict[tuple[int, int], list[int]]:
    """For each question and answer, the witnesses that are it or its children, weightiest first."""
    witnesses = witnesses.scored(np.maximum(witnesses.scores, 0)).summed()
    numbered = witnesses.scored(np.arange(len(witnesses.scores)))
    spoke = Tally.join(numbered, numbered.through(corpus.parents))
    spoke = spoke.where((best[spoke.questions] == spoke.targets[:, None]).any(axis=1))
    spoke = spoke.where(np.argsort(-witnesses.scores[spoke.scores], kind="stable"))
    found: dict[tuple[int, int], list[int]] = {}
    for row, answer, witness in np.column_stack(
        [spoke.questions, spoke.targets, witnesses.targets[spoke.scores]]
    ).tolist():
        found.setdefault((row, answer), []).append(witness)
    return found
