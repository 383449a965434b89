"""Scores batches of queries, and turns their candidates into suggestions."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from ..lexicon.taxonomy import hierarchy_of
from ..numerics.rows import Array
from ..support.messages import preview, warn
from ..support.progress import stage
from ..support.threads import batch_slices, parallel_map, serial_blas
from .answers import Suggestion
from .corpus import Corpus
from .model import Runtime
from .ranker import Ranker
from .retrieval import BATCH_SIZE, CandidateBatch
from .sparse import SparseScores

Result = TypeVar("Result")

_N_EVIDENCE = 3


def map_batches(
    work: Callable[[Array], Result], rows: Array, title: str, runtime: Runtime
) -> list[Result]:
    """Run `work` on each batch of `rows`, on threads and with a progress stage called `title`."""
    spans = batch_slices(len(rows), BATCH_SIZE)
    results: list[Result] = []
    if not spans:
        return results

    def collect(span: slice, result: Result) -> None:
        results.append(result)
        advance(span.stop)

    with serial_blas(), stage(runtime.progress, title, len(rows)) as advance:
        threads = min(runtime.threads, len(spans))
        parallel_map(lambda span: work(rows[span]), spans, threads, collect)
    return results


def score(ranker: Ranker, batch: CandidateBatch) -> Array:
    """Return the logit of each candidate."""
    return ranker.logits(batch.matrix(ranker.feature_names), batch.candidates >= 0)


def top_suggestions(
    corpus: Corpus,
    batch: CandidateBatch,
    probabilities: Array,
    k: int,
    existing: Sequence[Sequence[int]],
) -> list[list[Suggestion]]:
    """Return each query's `k` most probable candidates. `existing` lists its exact matches."""
    tree = hierarchy_of(corpus.taxonomy)
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :k]
    best, kept = (np.take_along_axis(t, order, axis=1) for t in (batch.candidates, probabilities))
    evidence, answers = _evidence(corpus, batch.supporting_concepts, best), []
    for query, (concepts, values) in enumerate(zip(best.tolist(), kept.tolist(), strict=True)):
        known = tuple(tree.ids[row] for row in existing[query])
        answers.append(
            [
                Suggestion(
                    tree.ids[concept],
                    tree.labels[concept],
                    corpus.taxonomy.path(tree.ids[concept]),
                    probability,
                    tuple(tree.ids[r] for r in evidence.get((query, concept), [])[:_N_EVIDENCE]),
                    known,
                )
                for concept, probability in zip(concepts, values, strict=True)
                if concept >= 0
            ]
        )
    return answers


def warn_unanswered(names: Sequence[str]) -> None:
    """Warn about the texts that the encoder could not read, if there are any."""
    if names:
        warn(
            f"no suggestion where a text is blank or has no known word ({len(names):,} of "
            f"them): {preview(names)}"
        )


def _evidence(
    corpus: Corpus, support: SparseScores, suggested: Array
) -> dict[tuple[int, int], list[int]]:
    """Map each (query, suggestion) to the supporting concepts that are it or its children."""
    support = support.with_scores(np.maximum(support.scores, 0)).sum_duplicates()
    # The scores of `links` are positions in `support`.
    links = support.with_scores(np.arange(len(support.scores)))
    links = SparseScores.concatenate(links, links.propagate(corpus.parents))
    links = links.select((suggested[links.queries] == links.targets[:, None]).any(axis=1))
    links = links.select(np.argsort(-support.scores[links.scores], kind="stable"))
    triples = np.column_stack([links.queries, links.targets, support.targets[links.scores]])
    found: dict[tuple[int, int], list[int]] = {}
    for query, suggestion, concept in triples.tolist():
        found.setdefault((query, suggestion), []).append(concept)
    return found
