"""The public interface for reviewing a Placer's answers and acting on them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ..io.files import PathLike, as_path, overwrites
from ..lexicon.taxonomy import Taxonomy, extended
from ..placement.inputs import Pairs, Within
from ..placement.placer import Placer
from ..support.messages import printable
from . import export, layouts, queries, updates
from .decisions import as_decisions
from .entries import Results
from .inputs import as_inputs

# A data frame is iterable, so these cover it.
Texts: TypeAlias = PathLike | Iterable[Any]
Decisions: TypeAlias = PathLike | Mapping[Any, Any] | Iterable[Sequence[Any]] | None


class Review:
    """A Placer's answers for a batch of inputs, ready to be saved, reviewed and applied.

    This is the Python form of the `place`, `match`, `audit` and `align` commands. Create one with
    the class method of the same name. Printing it lists the answers.

    Examples
    --------
    >>> import lear_fast as lf
    >>> from lear_fast.data import sample, sample_taxonomy
    >>> placer = lf.Placer(sample()[0]).fit(sample_taxonomy())
    >>> review = lf.Review.place(placer, ["beagle", "cherry"], k=1)
    >>> print(review)
    beagle
      ...  animal > mammal > dog
    cherry
      ...  food > fruit
    >>> review.save("review.html")
    >>> grown = review.update(decisions={"beagle": "dog"})
    >>> grown.path(grown.find("beagle")[0])
    ('animal', 'mammal', 'dog', 'beagle')
    """

    _results: Results
    _inputs: list[Any]  # what must not be overwritten

    def __init__(self) -> None:
        raise TypeError("create a Review with Review.place, .match, .audit or .align")

    @classmethod
    def _create(cls, results: Results, placer: Placer, *inputs: Any) -> "Review":
        review = cls.__new__(cls)
        review._results, review._inputs = results, _files(placer.get_params()["encoder"], *inputs)
        return review

    @classmethod
    def place(
        cls,
        placer: Placer,
        terms: Texts,
        *,
        k: int = 5,
        definitions: Iterable[str | None] | Mapping[str, str] | None = None,
        within: Within = None,
        jointly: bool = False,
        term_column: str | int | None = None,
        definition_column: str | int | None = None,
        id_column: str | int | None = None,
        synonym_column: str | int | None = None,
        sheet: str | int | None = None,
        encoding: str | None = None,
    ) -> "Review":
        """Suggest parents for new terms.

        Parameters
        ----------
        placer : Placer
            A fitted Placer.
        terms : path, data frame or list of str
            A text file with one term per line, a table, or the terms themselves. A table's other
            columns are carried into the outputs. New concepts keep its `id` and `synonyms`.
        k, within, jointly
            As in `Placer.place`.
        definitions : list or mapping, optional
            As in `Placer.place`. They replace those of a table.
        term_column, definition_column, id_column, synonym_column : str or int, optional
            A table's columns, by name or by number from 0. By default the header decides. For all
            but the terms, "" means that no column is used.
        sheet : str or int, optional
            The sheet of a workbook, by name or by number from 0.
        encoding : str, optional
            The file's encoding. The default is UTF-8.

        Returns
        -------
        Review

        Raises
        ------
        ValueError
            If the terms cannot be read, or the Placer is not fitted.
        """
        inputs = as_inputs(
            terms,
            defined=True,
            term_column=term_column,
            definition_column=definition_column,
            id_column=id_column,
            synonym_column=synonym_column,
            sheet=sheet,
            encoding=encoding,
        )
        return cls._create(
            queries.place(placer, inputs, definitions, k, within, jointly), placer, terms
        )

    @classmethod
    def match(
        cls,
        placer: Placer,
        texts: Texts,
        *,
        k: int = 5,
        within: Within = None,
        leaves_only: bool = False,
        term_column: str | int | None = None,
        id_column: str | int | None = None,
        sheet: str | int | None = None,
        encoding: str | None = None,
    ) -> "Review":
        """Find the concepts that texts name.

        The decisions downloaded from its page can be given to `Placer.fit` as `examples`.

        Parameters
        ----------
        placer : Placer
            A fitted Placer.
        texts : path, data frame or list of str
            As `terms` in `place`.
        k, within, leaves_only
            As in `Placer.match`.
        term_column, id_column, sheet, encoding
            As in `place`.

        Returns
        -------
        Review

        Raises
        ------
        ValueError
            If the texts cannot be read, or the Placer is not fitted.
        """
        inputs = as_inputs(
            texts,
            defined=False,
            term_column=term_column,
            id_column=id_column,
            sheet=sheet,
            encoding=encoding,
        )
        return cls._create(queries.match(placer, inputs, k, within, leaves_only), placer, texts)

    @classmethod
    def audit(
        cls, placer: Placer, *, top: int = 100, k: int = 3, within: Within = None
    ) -> "Review":
        """List the leaves for which another parent looks better, most doubtful first.

        Parameters
        ----------
        placer : Placer
            A fitted Placer.
        top : int, default 100
            The largest number of edges to list.
        k, within
            As in `Placer.audit`.

        Returns
        -------
        Review
        """
        return cls._create(queries.audit(placer, top, k, within), placer)

    @classmethod
    def align(
        cls,
        placer: Placer,
        source: Taxonomy,
        *,
        k: int = 5,
        one_to_one: bool = False,
        examples: Pairs = None,
        encoding: str | None = None,
    ) -> "Review":
        """Align another taxonomy with the Placer's.

        Parameters
        ----------
        placer : Placer
            A Placer fitted on the target taxonomy.
        source, k, one_to_one, examples
            As in `Placer.align`. The known pairs are also written to SSSOM, as curated mappings.
        encoding : str, optional
            The encoding of the examples' file. The default is UTF-8.

        Returns
        -------
        Review

        Raises
        ------
        KeyError
            If an example names an unknown concept.
        """
        results = queries.align(placer, source, k, one_to_one, examples, encoding)
        return cls._create(results, placer, examples)

    @property
    def summary(self) -> str:
        """One sentence that counts the inputs and the kinds of answer."""
        return self._results.summary

    @property
    def expected_accuracy(self) -> float | None:
        """The share of these first suggestions that the model expects to be right.

        Unlike `Placer.report` it depends on the inputs, but it is estimated from probabilities and
        not measured. It is None for an audit, and if there are no suggestions.
        """
        return self._results.expected_accuracy

    def save(
        self,
        path: PathLike,
        *,
        accept: float | None = None,
        prefixes: Mapping[str, str] | None = None,
    ) -> None:
        """Write the answers as a table, as the review page, or as SSSOM.

        Parameters
        ----------
        path : path
            Its suffix selects the format. `.csv`, `.tsv` and `.xlsx` have a row per suggestion,
            with the columns `term`, `rank`, `id`, `label`, `path` and `probability`, followed by
            the input's `row` and other columns. `.html` is the review page, which includes the
            whole taxonomy. `.sssom.tsv`, for `match` and `align`, has the known pairs and the
            first suggestion for every other input.
        accept : float, optional
            For SSSOM only: leave out suggestions with a lower probability.
        prefixes : dict, optional
            For SSSOM only: the IRI of each prefix. Plain ids get the prefixes "source" and
            "target", and a prefix that is not given gets an IRI under `urn:lear-fast:`.

        Raises
        ------
        ValueError
            If the suffix is unknown, or `path` is a file that the review was made from.
        OSError
            If the file cannot be written.
        """
        updates.check_accept(accept)
        format = export.output_format(path, self._results.task)
        if format != "sssom" and (accept is not None or prefixes):
            raise ValueError("accept= and prefixes= apply only to a file named .sssom.tsv")
        self._refuse_inputs(path)
        export.save(self._results, path, accept, prefixes)

    def to_dicts(self) -> list[dict[str, Any]]:
        """Return the answers as plain data, as `--json` prints them.

        Returns
        -------
        list of dict
            Each has the `term` and its `suggestions`, with the fields of `Suggestion`. For `place`
            and `match` it also has `existing`, the input's `row` (its line in a file, or its
            position from 1) and its other `columns`. For `audit` it has the `id`, `parent` and
            `probability` of the `Doubt`, and for `align` the source's `id` and `path`.
        """
        return layouts.records(self._results)

    def update(self, *, accept: float | None = None, decisions: Decisions = None) -> Taxonomy:
        """Return the taxonomy with the accepted and the chosen terms added.

        A repeated term is added once, unless its definitions or its decisions differ. A new concept
        keeps the id that it was given. Otherwise its id is its path or label, if the taxonomy's ids
        are those, or else `new-1`, `new-2` and so on.

        Parameters
        ----------
        accept : float, optional
            Add each undecided term whose first parent has at least this probability, unless the
            taxonomy already has its name, or that parent is a new term that is not added.
        decisions : path, data frame, dict or list of tuples, optional
            The file downloaded from the page, or any UTF-8 table with the columns `term` and `id`.
            The `id` names the parent, which may be another of the terms; an empty one leaves the
            term out. Several rows give several parents. The optional column `row` tells repeated
            terms apart, and `synonym` in `add_as` makes the term a synonym of the concept. Tuples
            are `(term, parent)` or `(term, concept, "synonym")`, where a term is a text or a row.

        Returns
        -------
        Taxonomy
            A new taxonomy, in which the new concepts come last.

        Raises
        ------
        ValueError
            If this is not a review of `place`, or a decision is ambiguous, makes a cycle, or has
            a new parent that is not added.
        KeyError
            If a decision names an unknown concept.
        """
        taxonomy = self._results.taxonomy
        return extended(taxonomy, self._additions(accept, decisions).changes(taxonomy))

    def write_back(
        self,
        source: PathLike,
        destination: PathLike,
        *,
        accept: float | None = None,
        decisions: Decisions = None,
        **options: Any,
    ) -> Taxonomy:
        """Write a copy of the taxonomy's own file with the terms added in that file's layout.

        Other columns, sheets, axioms and language tags are kept. The copy is read back and checked
        before it is saved.

        Parameters
        ----------
        source : path
            The file that the taxonomy was loaded from. It is not changed.
        destination : path
            The file to write.
        accept, decisions
            As in `update`.
        **options
            The options of `Taxonomy.load` that `source` needs.

        Returns
        -------
        Taxonomy
            As from `update`, but the new concepts have the ids that they got in the file.

        Raises
        ------
        ValueError
            As `update` does, or if the layout cannot hold an addition. Nothing is written then.
        """
        self._refuse_inputs(destination, decisions)
        taxonomy, found = self._results.taxonomy, self._additions(accept, decisions)
        written = updates.write_back(taxonomy, found, source, destination, options)
        return extended(taxonomy, written.changes(taxonomy))

    def __str__(self) -> str:
        return "\n".join(layouts.lines(self._results))

    def __repr__(self) -> str:
        return f"<Review: {self.summary.removesuffix('.')}>"

    def _additions(self, accept: float | None, decisions: Decisions) -> updates.Additions:
        results = self._results
        if results.task != "place":
            raise ValueError(f"only a review of place can add terms, and this is of {results.task}")
        if accept is None and decisions is None:
            raise ValueError("give accept=, decisions= or both, to say which terms to add")
        return updates.additions(results.taxonomy, results.entries, accept, as_decisions(decisions))

    def _refuse_inputs(self, path: PathLike, *others: Any) -> None:
        if overwrites(path, self._inputs + _files(*others)):
            raise ValueError(f"{printable(path)} is also an input: give another name")


def _files(*values: Any) -> list[Any]:
    return [as_path(value).absolute() for value in values if isinstance(value, str | os.PathLike)]
