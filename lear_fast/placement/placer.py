"""The Placer, which is the public interface of this package."""

from collections.abc import Iterable, Mapping
from typing import overload

from ..encoders.encoder import Encoder
from ..lexicon.taxonomy import Taxonomy
from ..support.checks import check_int
from ..support.messages import preview, quoted, warn
from .answers import Doubt, Suggestion
from .base import BasePlacer
from .inputs import (
    Examples,
    Pairs,
    Within,
    as_definitions,
    as_examples,
    as_ids,
    as_mask,
    as_pairs,
    as_texts,
)
from .model import encode_corpus
from .report import Report
from .tasks import align, audit, fit_model, match, place

Definitions = str | Iterable[str | None] | Mapping[str, str] | None
Ids = str | Iterable[str | int] | None


class Placer(BasePlacer):
    """Places terms in a taxonomy, matches texts, aligns other taxonomies, and audits its edges.

    It retrieves candidate concepts by embedding and by spelling, and reranks them with a small
    neural network that `fit` fine-tunes on the taxonomy itself.

    Parameters
    ----------
    encoder : str, path, callable, sentence-transformers model or Vectors
        What turns texts into vectors, as in `encode`. The default is all-MiniLM-L6-v2.
    prefix : str
        A text to put before each text, for models that need one, such as "query: " for e5.
    seed : int
        Chooses the concepts and names that `fit` holds out.
    threads : int, optional
        By default, all usable CPUs. Results do not depend on it.
    progress : bool or callable, optional
        Whether to show progress bars, or a function that receives each step.

    Examples
    --------
    >>> import lear_fast as lf
    >>> from lear_fast.data import sample, sample_taxonomy
    >>> vectors, _ = sample()
    >>> placer = lf.Placer(vectors).fit(sample_taxonomy())
    >>> placer.place("trout")[0].label
    'fish'
    """

    def fit(self, taxonomy: Taxonomy, *, examples: Examples = None) -> "Placer":
        """Encode a taxonomy, and fine-tune the rankers on held-out parts of it.

        A Placer that was fitted or loaded before reuses its stored vectors, and encodes only the
        texts that are new. If you have retrained the encoder in place, make a new Placer.

        Parameters
        ----------
        taxonomy : Taxonomy
            The concepts. It needs no synonyms or definitions, but uses both.
        examples : mapping, iterable of (text, concept) pairs, path or data frame, optional
            Labelled texts for `match`, such as product titles. A concept is given by its id, label
            or path. They replace the examples of an earlier fit. With at least 30, `match` learns,
            calibrates and reports on them alone, so they should resemble the texts to come.

        Returns
        -------
        Placer
            This Placer.

        Raises
        ------
        ValueError
            If the taxonomy is empty, or the encoder knows none of its words.
        KeyError
            If an example names a concept that the taxonomy lacks.
        """
        if not isinstance(taxonomy, Taxonomy):
            raise ValueError(
                f"{quoted(taxonomy)} is not a Taxonomy: give Taxonomy.load(path) or "
                "Taxonomy(concepts)"
            )
        if not taxonomy:
            raise ValueError("the taxonomy is empty: give it at least one concept")
        labelled, seed = as_examples(examples, taxonomy), check_int("seed", self.seed, 0, 2**64 - 1)
        runtime, previous = self._runtime(), self._model
        if self._encoder_changed():
            runtime, previous = runtime._replace(encoder=Encoder(self.encoder, self.prefix)), None
        model = fit_model(encode_corpus(taxonomy, labelled, runtime, previous), seed, runtime)
        self._model, self._encoder, self._seed = model, runtime.encoder, seed
        return self

    @property
    def taxonomy(self) -> Taxonomy:
        """The taxonomy that was fitted."""
        return self._fitted().corpus.taxonomy

    @property
    def report(self) -> Report:
        """The accuracy on held-out parts of this taxonomy, beside simple baselines. Print it."""
        return self._fitted().report

    @overload
    def place(  # type: ignore[overload-overlap]
        self,
        texts: str,
        *,
        k: int = 5,
        definitions: Definitions = None,
        within: Within = None,
        jointly: bool = False,
        ids: Ids = None,
    ) -> list[Suggestion]: ...
    @overload
    def place(
        self,
        texts: Iterable[str],
        *,
        k: int = 5,
        definitions: Definitions = None,
        within: Within = None,
        jointly: bool = False,
        ids: Ids = None,
    ) -> list[list[Suggestion]]: ...
    def place(
        self,
        texts: str | Iterable[str],
        *,
        k: int = 5,
        definitions: Definitions = None,
        within: Within = None,
        jointly: bool = False,
        ids: Ids = None,
    ) -> list[Suggestion] | list[list[Suggestion]]:
        """Suggest parents for new terms.

        A term that the taxonomy already has is flagged in `Suggestion.existing`, and is never put
        under itself.

        Parameters
        ----------
        texts : str or iterable of str
            The new terms.
        k : int
            The most suggestions to return for each term.
        definitions : str, iterable or mapping, optional
            A definition for each term, with None where it has none, or a mapping from terms.
        within : str, Concept or iterable of them, optional
            Ids, labels or paths. Only parents in their subtrees are suggested.
        jointly : bool
            Whether to consider the terms together, which is more accurate for a batch of real
            additions. It estimates how many belong under leaves, lets similar terms support each
            other, and may suggest another of the terms as a parent (see `Suggestion.is_new`). The
            first suggestions never form a cycle. By default, each term's answer is independent of
            the other terms.
        ids : iterable of str, optional
            An id for each term, by which it is named as a parent. The default is its text. A term
            that is given twice with the same definition is named by its first id.

        Returns
        -------
        list of Suggestion, or a list of such lists
            The parents, best first: one list for a single text, else a list for each text. The
            probabilities sum to less than 1. The remainder is the probability that none of the
            suggestions is correct.

        Raises
        ------
        ValueError
            If the Placer is not fitted, or an argument is invalid.
        KeyError
            If `within` names a concept that the taxonomy lacks.

        Warns
        -----
        UserWarning
            Without `jointly`, if there are at least 10 terms and many of them seem to belong under
            leaves or under each other. `report` then overstates the accuracy.

        Examples
        --------
        >>> import lear_fast as lf
        >>> from lear_fast.data import sample, sample_taxonomy
        >>> placer = lf.Placer(sample()[0]).fit(sample_taxonomy())
        >>> [found[0].path for found in placer.place(["cherry", "jacket"], jointly=True)]
        [('food', 'fruit'), ('clothing',)]
        """
        found = placements(
            self, texts, k=k, definitions=definitions, within=within, jointly=jointly, ids=ids
        ).suggestions
        return found[0] if isinstance(texts, str) else found

    @overload
    def match(  # type: ignore[overload-overlap]
        self, texts: str, *, k: int = 5, within: Within = None, leaves_only: bool = False
    ) -> list[Suggestion]: ...
    @overload
    def match(
        self, texts: Iterable[str], *, k: int = 5, within: Within = None, leaves_only: bool = False
    ) -> list[list[Suggestion]]: ...
    def match(
        self,
        texts: str | Iterable[str],
        *,
        k: int = 5,
        within: Within = None,
        leaves_only: bool = False,
    ) -> list[Suggestion] | list[list[Suggestion]]:
        """Find the concepts that texts name.

        Parameters
        ----------
        texts : str or iterable of str
            The texts, such as product titles or search queries.
        k : int
            The most suggestions to return for each text.
        within : str, Concept or iterable of them, optional
            Ids, labels or paths. Only concepts in their subtrees are suggested.
        leaves_only : bool
            Whether to suggest only concepts that have no children.

        Returns
        -------
        list of Suggestion, or a list of such lists
            The concepts, best first: one list for a single text, else a list for each text.

        Raises
        ------
        ValueError
            If the Placer is not fitted, or an argument is invalid.
        KeyError
            If `within` names a concept that the taxonomy lacks.

        Examples
        --------
        >>> import lear_fast as lf
        >>> from lear_fast.data import sample, sample_taxonomy
        >>> placer = lf.Placer(sample()[0]).fit(sample_taxonomy())
        >>> placer.match("puppy")[0].label
        'dog'
        """
        names, model = as_texts("texts", texts), self._fitted()
        k, mask = check_int("k", k, 1), as_mask(within, model.corpus)
        if leaves_only:
            is_leaf = model.corpus.children.getnnz(axis=1) == 0
            mask = is_leaf if mask is None else mask & is_leaf
        found = match.predict(model, names, k, mask, self._runtime())
        return found[0] if isinstance(texts, str) else found

    def align(
        self, source: Taxonomy, *, k: int = 5, one_to_one: bool = False, examples: Pairs = None
    ) -> dict[str, list[Suggestion]]:
        """Find the counterpart of each concept of another taxonomy, and say how they are related.

        A concept's counterpart is the concept of the fitted taxonomy that means the same, or else
        the closest broader one, or else the closest narrower one. It is judged by the names,
        definitions and paths on both sides, and by how the concept's relatives are aligned.

        Parameters
        ----------
        source : Taxonomy
            The concepts to find counterparts for. The fitted taxonomy is the target.
        k : int
            The most suggestions to return for each source concept.
        one_to_one : bool
            Whether to suggest each concept, on either side, in at most one exact match. Broader and
            narrower suggestions are not limited.
        examples : mapping, iterable of tuples, path or data frame, optional
            Known pairs, as (source, target) or (source, target, relation). A relation is "exact"
            (the default), "broader", "narrower", or "none" to reject the pair. A target of None
            means no counterpart. A file may be SSSOM, the decisions from the review page, or a
            table with those three columns. Confirmed pairs are returned as given, with probability
            1, and they guide the alignment of their relatives.

        Returns
        -------
        dict of str to list of Suggestion
            The suggestions for each source id, best first, each with its `relation`. A probability
            is that of the target concept being the counterpart, in whichever relation. An empty
            list means that the concept has no counterpart.

        Raises
        ------
        ValueError
            If the Placer is not fitted, or an argument is invalid.
        KeyError
            If an example names an unknown concept.

        Examples
        --------
        >>> import lear_fast as lf
        >>> from lear_fast.data import sample, sample_taxonomy
        >>> placer = lf.Placer(sample()[0]).fit(sample_taxonomy())
        >>> source = lf.Taxonomy([lf.Concept("1", "Fruit"), lf.Concept("2", "dried fruit", "1")])
        >>> [(found[0].label, found[0].relation) for found in placer.align(source).values()]
        [('fruit', 'exact'), ('fruit', 'broader')]
        """
        model, k = self._fitted(), check_int("k", k, 1)
        pairs = as_pairs(examples, source, model.corpus.taxonomy)
        return align.predict(model, source, k, one_to_one, pairs, self._runtime())

    def audit(self, *, k: int = 3, within: Within = None) -> list[Doubt]:
        """Find leaves that may be under the wrong parent.

        Parameters
        ----------
        k : int
            The most alternative parents to return for each edge.
        within : str, Concept or iterable of them, optional
            Ids, labels or paths. Only leaves in their subtrees are checked. The alternative parents
            may be anywhere.

        Returns
        -------
        list of Doubt
            One for each edge of a leaf, most doubtful first.

        Raises
        ------
        ValueError
            If the Placer is not fitted, or an argument is invalid.
        KeyError
            If `within` names a concept that the taxonomy lacks.
        """
        model = self._fitted()
        k, mask = check_int("k", k, 1), as_mask(within, model.corpus)
        return audit.audit(model, k, mask, self._runtime())


def placements(
    placer: Placer,
    texts: str | Iterable[str],
    *,
    k: int = 5,
    definitions: Definitions = None,
    within: Within = None,
    jointly: bool = False,
    ids: Ids = None,
) -> place.Placements:
    """Run `Placer.place`, and also return the known terms' ids and the expected accuracy."""
    names = as_texts("texts", texts)
    described, model = as_definitions(definitions, names), placer._fitted()
    k, mask = check_int("k", k, 1), as_mask(within, model.corpus)
    own_ids = as_ids(ids, names)
    found = place.predict(
        model, names, described, k, mask, own_ids if jointly else None, placer._runtime()
    )
    if known := {name: None for name, same in zip(names, found.existing, strict=True) if same}:
        warn(f"already in the taxonomy ({len(known):,} of the terms): {preview(known)}")
    return found
