"""One set of constraints from any number of files."""

from collections.abc import Iterable, Mapping, Sequence

from ..io.files import PathLike
from ..io.pairs import Columns
from .constraints import RELATIONS, Constraints, pairs_of, terms_of


def from_files(
    paths: Mapping[str, Sequence[PathLike]], columns: Columns, encoding: str | None
) -> list[Constraints]:
    """Read each file under its relation."""
    return [
        Constraints(**{relation: path}, columns=columns, encoding=encoding)
        for relation in RELATIONS
        for path in paths.get(relation, ())
    ]


def gather(parts: Iterable[Constraints], *, closure: bool, wordnet: PathLike | None) -> Constraints:
    """Join the parts, take their closure if asked, and add WordNet."""
    constraints = Constraints()
    for part in parts:
        constraints |= part
    if closure:
        constraints = constraints.closure()
    # WordNet comes last: closing it again by word would chain through unrelated senses.
    return constraints | Constraints.from_wordnet(wordnet) if wordnet else constraints


def paired_terms(constraints: Constraints) -> list[str]:
    """Return the terms that are in a pair, sorted so that the order of files does not matter."""
    places = {at for name in RELATIONS for at in pairs_of(constraints, name).ravel().tolist()}
    return sorted({str(terms_of(constraints)[at]) for at in places})
