"""Texts that equal a name, an id or an example, and how far they override the ranker."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..numerics.calibration import softmax
from ..numerics.rows import Array
from .corpus import Corpus
from .qualifiers import other_numerals
from .sparse import SparseScores
from .tokens import normalise_name

_DEFAULT_TRUST = 0.99
_PRIOR_EXAMPLES = 4  # the default counts as this many examples
_SPELLING_SHARE = 0.9  # which is reserved for the names whose case agrees best with the text's


class Trust(NamedTuple):
    """The shares of a text's probability that an equal name, and one equal example, decide."""

    name: float = _DEFAULT_TRUST
    example: float = _DEFAULT_TRUST

    @property
    def identical_weight(self) -> float:
        """The weight with which an example outweighs the ranker on its own text.

        However noisy the examples are, users expect a text to get the concept that they gave it.
        """
        return 1 / self.example if self.example <= 0.5 else 1


class ExactMatches(NamedTuple):
    """The concepts that some texts equal. Case, spacing and typography are ignored."""

    names: SparseScores
    spellings: SparseScores  # those of `names` whose case agrees best
    examples: SparseScores  # scored by how often the example was given

    @classmethod
    def find(
        cls, corpus: Corpus, texts: Sequence[str], identical_weight: float = 1
    ) -> "ExactMatches":
        """Look up each text among the names and the examples.

        An example that is spelled exactly as the text counts `identical_weight` times.
        """
        names, spellings, examples, weights = [], [], [], []
        for text in texts:
            own = _names(corpus, text)
            agreements = [_case_agreement(text, corpus.entries.names[row]) for row in own]
            best = max(agreements, default=0)
            names.append(own)
            spellings.append([row for row, a in zip(own, agreements, strict=True) if a == best])
            rows = corpus.entries_by_name.get(normalise_name(text), [])
            examples.append(rows := [row for row in rows if row >= corpus.first_example])
            weights += [identical_weight if corpus.entries.names[r] == text else 1 for r in rows]
        given = SparseScores.from_lists(examples)
        counts = corpus.example_counts[given.targets - corpus.first_example]
        given = given.with_scores(counts * np.array(weights))
        parts = SparseScores.from_lists(names), SparseScores.from_lists(spellings), given
        return cls(*(part.relabelled(corpus.owners) for part in parts))

    @classmethod
    def find_as_released(cls, corpus: Corpus, texts: Sequence[str]) -> "ExactMatches":
        """Treat names and examples alike, as the models that were saved without a Trust do."""
        found = SparseScores.from_lists([corpus.concepts_named(t, examples=True) for t in texts])
        return cls(found, found, found.select(np.empty(0, int)))

    def within(self, allowed: Array) -> "ExactMatches":
        return ExactMatches(*(part.select(allowed[part.targets]) for part in self))

    def concepts(self) -> SparseScores:
        """Return every match, with a positive score."""
        return SparseScores.concatenate(self.names, self.examples)

    def evidence(self, candidates: Array, logits: Array) -> "Evidence":
        """Tabulate the matches by candidate. The logits divide a name among its concepts."""
        shares, spelled = (
            _softmax_among(part.contains(candidates), logits)
            for part in (self.names, self.spellings)
        )
        rows = spelled.any(axis=1)
        shares[rows] += _SPELLING_SHARE * (spelled - shares)[rows]
        counts = np.zeros(candidates.shape)
        queries, concepts, repeats = self.examples
        found, columns = np.nonzero(candidates[queries] == concepts[:, None])
        np.add.at(counts, (queries[found], columns), repeats[found])
        return Evidence(shares, counts, np.bincount(queries, repeats, len(candidates))[:, None])


class Evidence(NamedTuple):
    """Exact matches as tables, with a row for each text and a column for each candidate."""

    shares: Array  # of the text as a name; a row sums to 1, or to 0 if it is no name
    counts: Array  # of the equal examples
    totals: Array  # one column, which also counts the examples of concepts that are no candidates

    def combine(self, probabilities: Array, trust: Trust) -> Array:
        """Mix the names into the ranker's probabilities, and use that as a prior for the counts."""
        weight = trust.name * self.shares.any(axis=1, keepdims=True)
        prior = weight * self.shares + (1 - weight) * probabilities
        strength = 1 / trust.example - 1
        posterior = (self.counts + strength * prior) / (self.totals + strength)
        return np.where(self.totals > 0, posterior, prior)

    def fit_trust(self, probabilities: Array, correct: Array, repeats: Array) -> Trust:
        """Return the trust under which the examples are most probable, each given the others.

        A row is a distinct example that was given `repeats` times. `probabilities` are from a
        ranker that never saw it.
        """
        is_named, is_repeated = self.shares.any(axis=1), self.totals[:, 0] > 1
        share, ranked, count = (
            (table * correct).sum(axis=1) for table in (self.shares, probabilities, self.counts)
        )
        # Where the concept is no candidate, the ranker was right to doubt its candidates.
        missed = ~correct.any(axis=1)
        ranked[missed] = 1 - probabilities[missed].sum(axis=1)
        name = _most_probable(lambda t: (t * share + (1 - t) * ranked)[is_named], 1)
        prior = np.where(is_named, name * share + (1 - name) * ranked, ranked)[is_repeated]
        agreeing = np.maximum(count, repeats)[is_repeated] - 1
        others = self.totals[is_repeated, 0] - 1

        def likelihoods(trust: float) -> Array:
            found: Array = (agreeing + (1 / trust - 1) * prior) / (others + 1 / trust - 1)
            return found

        return Trust(name, _most_probable(likelihoods, repeats[is_repeated]))


def _names(corpus: Corpus, text: str) -> list[int]:
    """Return the entries of the first kind that the text equals.

    The kinds are labels and synonyms, ids, related names, and names with other numerals.
    """
    name = normalise_name(text)
    rows = [row for row in corpus.entries_by_name.get(name, []) if row < corpus.first_example]
    if own := [row for row in rows if row < corpus.n_names]:
        return own
    if text.strip() in corpus.id_rows:
        return [corpus.id_rows[text.strip()]]
    others = (row for form in other_numerals(name) for row in corpus.entries_by_name.get(form, []))
    return rows or [row for row in others if row < corpus.n_names]


def _most_probable(likelihoods: Callable[[float], Array], weights: Array | int) -> float:
    """Return the trust with the highest posterior, under a beta prior whose mode is the default."""

    def log_posterior(trust: float) -> float:
        prior = _DEFAULT_TRUST * np.log(trust) + (1 - _DEFAULT_TRUST) * np.log(1 - trust)
        return float(_PRIOR_EXAMPLES * prior + (weights * np.log(likelihoods(trust) + 1e-9)).sum())

    return max((percent / 100 for percent in range(1, 100)), key=log_posterior)


def _softmax_among(mask: Array, logits: Array) -> Array:
    """Return each row's softmax over the cells in `mask`, or zeros if it has none."""
    shares, rows = np.zeros(mask.shape), mask.any(axis=1)
    shares[rows] = softmax(np.where(mask, logits, -np.inf)[rows])
    return shares


def _case_agreement(text: str, name: str) -> int:
    """Return 2 if two equal names have the same case, 1 if only their initials differ, else 0."""
    own, other = ([c.isupper() for c in each if c.isalpha()] for each in (text, name))
    return (own == other) + (own[1:] == other[1:])
