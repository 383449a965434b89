"""The `align` task: find each source concept's counterpart in the fitted taxonomy.

It starts from the concepts that share a name. Each round then ranks every source's candidates,
given how the previous round aligned its relatives and its rivals. Two more rankers, each with one
candidate, give the relation.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...io.labels import Pair
from ...lexicon.taxonomy import Taxonomy, hierarchy_of
from ...numerics.calibration import candidate_probabilities, sigmoid
from ...numerics.rows import Array, Matrix
from ...support.threads import batch_slices, serial_blas
from ..answers import Suggestion
from ..corpus import Corpus, distinct_texts
from ..features.align import AlignFeaturizer
from ..features.relatives import Links
from ..model import Model, Runtime
from ..pairwise import row_sums, scale_rows, to_csr
from ..predict import map_batches, top_suggestions
from ..ranker import Ranker
from ..retrieval import BATCH_SIZE, CandidateBatch
from ..sparse import Sparse, SparseScores
from ..training import load_presets

ROUNDS = ("first", "second")
RELATIONS = ("exact", "broader", "narrower")
_MIN_LINK = 0.02  # less probable pairs are not passed on to the next round
_MIN_COUNTERPART = 0.2  # a source has no counterpart if its probabilities sum to less


class Ranking(NamedTuple):
    """Tables with a row for each source and a column for each of its candidates."""

    candidates: Array
    probabilities: Array
    exact: Array  # the probability of an exact match, given that the concepts are related
    narrower: Array  # that of a narrower target, given that the match is not exact

    @classmethod
    def concatenate(cls, parts: Sequence["Ranking"]) -> "Ranking":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def relations(self) -> Array:
        """Return each candidate's relation, as an index into RELATIONS."""
        return np.where(self.exact >= 0.5, 0, np.where(self.narrower > 0.5, 2, 1))

    def links(self, n_targets: int) -> Links:
        shape, kept = (len(self.candidates), n_targets), self.probabilities.ravel() >= _MIN_LINK
        tables = self.probabilities, self.probabilities * self.exact
        scores = (SparseScores.from_table(self.candidates, table) for table in tables)
        return Links(*(to_csr(part.select(kept), shape) for part in scores))


class Known:
    """The pairs that the user has confirmed or rejected, by row."""

    def __init__(self, pairs: Sequence[Pair], source: Corpus, target: Corpus) -> None:
        self._shape = source.size, target.size
        self.confirmed: dict[int, dict[int, str]] = {}
        self.settled = np.zeros(source.size, bool)  # confirmed, or known to have no counterpart
        rejected = []
        for name, other, relation in pairs:
            row = source.id_rows[name]
            if other is None:
                self.settled[row] = True
            elif relation == "none":
                rejected.append((row, target.id_rows[other]))
            else:
                self.settled[row] = True
                self.confirmed.setdefault(row, {})[target.id_rows[other]] = relation
        self.rejected, self.exact = self._matrix(rejected), self._confirmed(["exact"])

    def applied_to(self, links: Links) -> Links:
        """Return `links`, corrected by the known pairs."""
        kept = (scale_rows(part - part.multiply(self.rejected), ~self.settled) for part in links)
        given = self._confirmed(RELATIONS), self.exact
        shares = (scale_rows(part, 1 / np.maximum(row_sums(part), 1)) for part in given)
        return Links(*(old + new for old, new in zip(kept, shares, strict=True)))

    def _confirmed(self, relations: Sequence[str]) -> Sparse:
        rows = self.confirmed.items()
        return self._matrix([(s, t) for s, row in rows for t in row if row[t] in relations])

    def _matrix(self, pairs: list[tuple[int, int]]) -> Sparse:
        sources, targets = np.array(pairs, int).reshape(-1, 2).T
        return to_csr(SparseScores(sources, targets, np.ones(len(pairs))), self._shape)


def rank(rankers: dict[str, Ranker], round: str, candidates: Array, features: Matrix) -> Ranking:
    """Score the candidates with the rankers of one round."""
    best, exact, narrower = (
        rankers[name].logits(features, candidates >= 0)
        for name in (f"{round}_best", f"{round}_exact", "narrower")
    )
    return Ranking(candidates, candidate_probabilities(best), sigmoid(exact), sigmoid(narrower))


def predict(
    model: Model,
    source: Taxonomy,
    k: int,
    one_to_one: bool,
    examples: Sequence[Pair],
    runtime: Runtime,
) -> dict[str, list[Suggestion]]:
    """Return up to `k` targets for each source concept."""
    if not source:
        return {}
    encode = partial(model.encode, runtime=runtime)
    corpus = Corpus(source, [], model.corpus.vectors_of(distinct_texts(source, []), encode))
    known = Known(examples, corpus, model.corpus)
    with serial_blas():
        featurizer = AlignFeaturizer(corpus, model.corpus, known.exact, encode, runtime.threads)
    links = featurizer.initial_links()
    for round in ROUNDS:
        ranking = _run_round(featurizer, round, known.applied_to(links), known, runtime)
        links = ranking.links(model.corpus.size)
    ranking = _without_counterparts(ranking, known.settled)
    if one_to_one:
        ranking = _one_to_one(ranking, known)
    found = _suggestions(model.corpus, corpus, ranking, featurizer.votes, k)
    for row, targets in known.confirmed.items():
        found[row] = [_confirmed(model.corpus, *pair) for pair in targets.items()][:k]
    return dict(zip(source, found, strict=True))


def _run_round(
    featurizer: AlignFeaturizer, round: str, links: Links, known: Known, runtime: Runtime
) -> Ranking:
    rankers, relatives = load_presets("align"), featurizer.relatives(links)

    def work(rows: Array) -> Ranking:
        batch = featurizer.transform(rows, relatives)
        rejected = SparseScores.from_csr(known.rejected[rows]).contains(batch.candidates)
        features = batch.matrix(rankers[f"{round}_best"].feature_names)
        return rank(rankers, round, np.where(rejected, -1, batch.candidates), features)

    rows = np.arange(len(known.settled))
    return Ranking.concatenate(map_batches(work, rows, f"aligning, {round} round", runtime))


def _dropped(ranking: Ranking, mask: Array) -> Ranking:
    return ranking._replace(
        candidates=np.where(mask, -1, ranking.candidates),
        probabilities=np.where(mask, 0, ranking.probabilities),
    )


def _without_counterparts(ranking: Ranking, settled: Array) -> Ranking:
    unlikely = ranking.probabilities.sum(axis=1) < _MIN_COUNTERPART
    return _dropped(ranking, (settled | unlikely)[:, None])


def _one_to_one(ranking: Ranking, known: Known) -> Ranking:
    """Keep exact matches, most probable first, while both of their concepts are free.

    Any other keeps only its probability of being a broader or narrower match.
    """
    taken, served = set(known.exact.indices.tolist()), set()
    surplus = (ranking.relations() == 0) & (ranking.candidates >= 0)
    order = np.argsort(-(ranking.probabilities * ranking.exact)[surplus], kind="stable")
    cells = np.column_stack([*np.nonzero(surplus), ranking.candidates[surplus]])[order]
    for row, column, target in cells.tolist():
        if row not in served and target not in taken:
            served.add(row)
            taken.add(target)
            surplus[row, column] = False
    probabilities = ranking.probabilities * np.where(surplus, 1 - ranking.exact, 1)
    ranking = ranking._replace(probabilities=probabilities, exact=ranking.exact * ~surplus)
    ranking = _dropped(ranking, surplus & (probabilities < _MIN_LINK))
    return _without_counterparts(ranking, known.settled)


def _suggestions(
    target: Corpus, source: Corpus, ranking: Ranking, votes: Sparse, k: int
) -> list[list[Suggestion]]:
    found, relations = [], ranking.relations()
    # Dropped candidates must come last, even after those whose probability underflows.
    probabilities = np.where(ranking.candidates >= 0, ranking.probabilities, -1)
    for span in batch_slices(source.size, BATCH_SIZE):
        batch = CandidateBatch(ranking.candidates[span], {}, SparseScores.from_csr(votes[span]))
        existing = list(map(target.concepts_named, source.labels.names[span]))
        answers = top_suggestions(target, batch, probabilities[span], k, existing)
        for answer, rows, kinds in zip(
            answers, batch.candidates.tolist(), relations[span].tolist(), strict=True
        ):
            of = dict(zip(rows, kinds, strict=True))
            found.append([replace(s, relation=RELATIONS[of[target.id_rows[s.id]]]) for s in answer])
    return found


def _confirmed(target: Corpus, row: int, relation: str) -> Suggestion:
    id = hierarchy_of(target.taxonomy).ids[row]
    return Suggestion(
        id, target.labels.names[row], target.taxonomy.path(id), 1.0, relation=relation
    )
