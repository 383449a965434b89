"""Questions with known answers, made by hiding a taxonomy's own leaves or synonyms."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..numerics.rows import Array
from ..support.threads import batch_slices
from .baselines import plain_names, plain_parents
from .corpus import Corpus, Entries, plain
from .electorate import BLOCK
from .names import Names
from .parents import Parents
from .ranker import Lessons
from .tally import Tally

JOBS = ("place", "place_defined", "match")
FOLDS = 12  # so a twelfth of the leaves, at most, is hidden at a time
QUESTIONS = 3500

View: TypeAlias = Parents | Names


class Exam(NamedTuple):
    lessons: Lessons
    baselines: dict[str, Array]  # whether each plain method was right


def view(corpus: Corpus, job: str, hidden: Array) -> View:
    """The taxonomy as a job sees it, less the hidden entries."""
    return Names(corpus, hidden) if job == "match" else Parents(corpus, hidden, job != "place")


def deal(rows: Array, kin: Array, folds: int) -> list[Array]:
    """As cards are dealt, so that few rows are hidden together with their kin."""
    ordered = rows[np.argsort(kin[rows], kind="stable")]
    return [np.sort(ordered[fold::folds]) for fold in range(min(folds, len(rows)))]


def choose(
    corpus: Corpus, job: str, rng: np.random.Generator, most: int = QUESTIONS
) -> list[Array]:
    """The entries to hide at each turn."""
    if job == "match":
        pool, kin = _other_names(corpus, rng), corpus.owners
    else:
        pool, kin = rng.permutation(corpus.leaves()), corpus.first_parents
    known = corpus.entries.has_definition() if job == "place_defined" else corpus.entries.has_name()
    rows = pool[known[pool]][:most]
    return deal(rows, kin, -(-FOLDS * len(rows) // max(len(pool), 1)))


def questions(corpus: Corpus, job: str, hidden: Array) -> tuple[Entries, Tally]:
    """The hidden entries as this job would be asked them, and their right answers."""
    asked = corpus.entries.take(hidden)
    asked = asked.without_definitions() if job == "place" else asked
    truth = Tally.of(corpus.owners[hidden, None], np.ones((len(hidden), 1)))
    return asked, truth if job == "match" else truth.through(corpus.parents)


def examine(corpus: Corpus, job: str, hidden: Array, names: Sequence[str]) -> Exam:
    """Asks about the hidden entries. `names` are those of the features that are wanted."""
    asked, truth = questions(corpus, job, hidden)
    guesses = (plain_names if job == "match" else plain_parents)(corpus, hidden, asked)
    hits = {name: truth.holds(answers)[:, 0] for name, answers in guesses.items()}
    return Exam(lessons(view(corpus, job, hidden), asked, truth.holds, names), hits)


def lessons(
    seen: View, asked: Entries, mark: Callable[[Array], Array], names: Sequence[str]
) -> Lessons:
    """`mark` says which of a table of candidates are right."""
    features, tables = [], []
    for span in batch_slices(len(asked), BLOCK):
        slate = seen.slate(asked.take(np.arange(span.start, span.stop)))
        features.append(slate.matrix(names))
        tables.append(slate.candidates)
    candidates = np.concatenate(tables)
    return Lessons(np.concatenate(features), candidates >= 0, mark(candidates))


def _other_names(corpus: Corpus, rng: np.random.Generator) -> Array:
    """The synonyms and examples that no other entry spells alike, in the order to ask them.

    Every concept's first synonym comes before any second one, so that those with dozens do not
    crowd out the rest. Examples are taken to be as frequent as what they stand for.
    """
    entries = enumerate(corpus.entries.names[corpus.size :], corpus.size)
    unique = [row for row, name in entries if len(corpus.named[plain(name)]) == 1]
    rows = rng.permutation(np.array(unique, int))
    rows = rows[np.argsort(corpus.owners[rows], kind="stable")]
    turns = np.arange(len(rows)) - np.searchsorted(corpus.owners[rows], corpus.owners[rows])
    return rows[np.argsort(turns * (rows < corpus.proper_names) + rng.random(len(rows)))]
