"""The additions to one file: checked, ordered, and given the ids that its layout needs."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import count

from ...io.files import FileError, warn_about
from ...io.sources import Source
from ...io.taxonomy import paths
from ...io.taxonomy.builder import TaxonomyBuilder
from ...support.messages import preview, quoted
from ..concept import Concept
from ..taxonomy import Taxonomy, extended

_NUMBERED = re.compile(r"(.*?)([0-9]{1,30})")
_LEFT_OUT = ", so they are not written"


class Update:
    """The additions to one file. A writer calls `assign_ids` before it reads `concepts`."""

    def __init__(
        self,
        source: Source,
        builder: TaxonomyBuilder,
        tree: Taxonomy,
        additions: Iterable[Concept],
        mint: Collection[str],
    ) -> None:
        self.source, self.builder, self.tree = source, builder, tree
        self.synonyms: dict[str, list[str]] = {}  # new names of existing concepts, by id
        self.ids: dict[str, str] = {}  # from each addition's id to its id in the file
        self._mint = set(mint)
        self._taken = {*tree, *builder.retired, *builder.obsolete}
        new: dict[str, Concept] = {}
        for concept in additions:
            if not isinstance(concept, Concept):
                raise ValueError(
                    f"{quoted(concept)} is not a Concept: use Concept(id, label, parents)"
                )
            if concept.id in tree and concept.id not in self._mint:
                self._add_synonyms(concept)
            elif new.setdefault(concept.id, concept) != concept:
                raise ValueError(f"two additions have the id {quoted(concept.id)}: change one")
        for concept in new.values():
            if unknown := [
                name for name in concept.parents if name not in new and name not in tree
            ]:
                raise self.error(concept, f"its parent {quoted(unknown[0])} is not in the file")
        self.concepts = _parents_first(new)
        self._taken.update(concept.id for concept in self.concepts if self.has_own_id(concept))
        for concept in filter(self.has_own_id, self.concepts):
            if concept.id in builder.retired or concept.id in builder.obsolete:
                raise self.error(concept, f"its id {quoted(concept.id)} is a retired one")

    def _add_synonyms(self, concept: Concept) -> None:
        old = self.tree[concept.id]
        if concept.label not in (old.label, old.id):
            raise self.error(concept, f"its id {quoted(old.id)} belongs to {quoted(old.label)}")
        if set(concept.parents) - set(old.parents) or concept.definition not in (
            "",
            old.definition,
        ):
            raise self.error(concept, "it is in the file already, so only synonyms can be added")
        known = {old.label, *old.synonyms, *self.synonyms.get(old.id, ())}
        if names := [text for text in dict.fromkeys(concept.synonyms) if text not in known]:
            self.synonyms.setdefault(old.id, []).extend(names)
        self.ids[old.id] = old.id

    def error(self, concept: Concept, problem: str) -> FileError:
        return FileError(self.source.path, f"cannot add {quoted(concept.label)}: {problem}")

    def has_own_id(self, concept: Concept) -> bool:
        """Return whether the user chose this addition's id."""
        return concept.id not in self._mint and concept.id != concept.label

    def require(self, what: str, *, parents: bool, synonyms: bool, definitions: bool) -> None:
        """Refuse further parents and synonyms, and drop definitions, where `what` has no place."""
        convert = "or convert the taxonomy with `lear-fast taxonomy -o`"
        for concept in self.concepts:
            if len(concept.parents) > 1 and not parents:
                problem = f"{what} has no place for a second parent"
                raise self.error(concept, f"{problem}: keep one parent, {convert}")
        named = [c for c in self.concepts if c.synonyms] + [self.tree[id] for id in self.synonyms]
        if named and not synonyms:
            problem = f"{what} has no place for the synonyms of {quoted(named[0].label)}"
            column = "add an empty column named 'synonyms', " if what == "this table" else ""
            raise FileError(self.source.path, f"{problem}: {column}leave them out, {convert}")
        if not definitions and (defined := [c.label for c in self.concepts if c.definition]):
            self.warn(
                f"{what} has no place for the definitions of {preview(defined, 3)}{_LEFT_OUT}"
            )
            self.concepts = [replace(concept, definition="") for concept in self.concepts]

    def assign_ids(self, make: Callable[[Concept], str], *, keeps_ids: bool = True) -> None:
        """Replace each new concept's id by `make(concept)`, whose parents have theirs already."""
        labels: dict[str, str] = {}
        lost = []
        for at, concept in enumerate(self.concepts):
            concept = replace(concept, parents=tuple(self.ids.get(p, p) for p in concept.parents))
            name = self.ids[concept.id] = make(concept)
            if name in self.tree or name in labels:
                other = labels.get(name) or self.tree[name].label
                raise self.error(concept, f"its id {quoted(name)} belongs to {quoted(other)}")
            if not keeps_ids and self.has_own_id(concept) and name != concept.id:
                lost.append(concept.id)
            self.concepts[at], labels[name] = replace(concept, id=name), concept.label
            self._taken.add(name)
        if lost:
            self.warn(f"it has no place for the ids {preview(lost, 3)}{_LEFT_OUT}")

    def warn(self, problem: str) -> None:
        warn_about(self.source.path, problem)

    def warn_of_repeated_ids(self, labels: list[str]) -> None:
        """Warn of concepts that take a row for each parent, in a file whose ids were unique."""
        if labels and all(len(concept.parents) < 2 for concept in self.tree.values()):
            self.warn(
                f"a second parent needs a second row with the same id, for {preview(labels, 3)}: "
                "check that other programs accept that"
            )

    def path_id(self, concept: Concept) -> str:
        """Return the id of a concept in a file whose ids are paths."""
        return paths.SEPARATOR.join([*concept.parents[:1], concept.label])

    def path_through(self, concept: Concept, parent: str | None) -> tuple[str, ...]:
        """Return the labels from a root to a new concept, by way of one of its parents."""
        return (*(self.result.path(parent) if parent else ()), concept.label)

    def next_id(self, concept: Concept) -> str:
        """Return the user's id, or else a free one in the style of the file's ids."""
        if self.has_own_id(concept):
            return concept.id
        if concept.parents and self._step:
            stem, width = concept.parents[0] + self._step[0], self._step[1]
            while (name := f"{stem}{self._highest[stem] + 1:0{width}}") in self._taken:
                self._highest[stem] += 1
            return name
        if self._series is not None:
            return next(name for name in self._series if name not in self._taken)
        sample = [self.tree[name] for name in self.builder.ids[-20:]]
        if any(paths.SEPARATOR in other.id for other in sample):
            stem = self.path_id(concept)
        elif all(other.id == other.label for other in sample):
            stem = concept.label
        else:
            stem = re.sub(r"\W+", "-", concept.label.lower()).strip("-") or "concept"
        return self.unused(stem)

    def unused(self, stem: str) -> str:
        """Return `stem`, with a number if it is taken."""
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        return next(name for name in names if name not in self._taken)

    @cached_property
    def _numbered(self) -> list[tuple[str, ...]]:
        """The prefix and the digits of each id that ends in a number, including retired ids."""
        old = {*self.tree, *self.builder.retired, *self.builder.obsolete}
        return [match.groups() for match in map(_NUMBERED.fullmatch, sorted(old)) if match]

    @cached_property
    def _highest(self) -> Counter[str]:
        """The highest number that follows each prefix."""
        pairs = sorted((prefix, int(digits)) for prefix, digits in self._numbered)
        return Counter(dict(pairs))

    @cached_property
    def _step(self) -> tuple[str, int] | None:
        """The separator and the number's width, if most ids extend a parent's, as 2.1 or ap-2."""
        edges = [(name, c.parents[0]) for name, c in self.tree.items() if c.parents]
        ends = (name.removeprefix(parent) for name, parent in edges if name.startswith(parent))
        steps = [end for end in ends if re.fullmatch(r"[-._][0-9]{1,30}", end)]
        if 2 * len(steps) <= len(edges):
            return None
        return Counter(step[0] for step in steps).most_common(1)[0][0], min(map(len, steps)) - 1

    @cached_property
    def _series(self) -> Iterable[str] | None:
        """The numbered ids that follow the file's highest, if most of its ids share a prefix."""
        for prefix, uses in Counter(prefix for prefix, _ in self._numbered).most_common(1):
            if 2 * uses > len(self.tree):
                last = max((digits for start, digits in self._numbered if start == prefix), key=int)
                return (f"{prefix}{n:0{len(last)}}" for n in count(int(last) + 1))
        return None

    @cached_property
    def result(self) -> Taxonomy:
        """The taxonomy that the new file must give. It is valid only after `assign_ids`."""
        renamed = (
            replace(self.tree[name], synonyms=(*self.tree[name].synonyms, *texts))
            for name, texts in self.synonyms.items()
        )
        return extended(self.tree, [*renamed, *self.concepts])

    @cached_property
    def has_path_ids(self) -> bool:
        """Whether the file has no ids of its own, so that each concept's id is its path."""
        return all(name == self.path_id(concept) for name, concept in self.tree.items())

    @cached_property
    def has_label_ids(self) -> bool:
        """Whether each concept's id is its label."""
        return all(name == concept.label for name, concept in self.tree.items())

    @cached_property
    def lines(self) -> dict[str, int]:
        """The last line or sheet row of each existing concept."""
        return dict(zip(self.builder.ids, self.builder.lines or (), strict=False))

    def by_position(self) -> list[tuple[int, Concept, str | None]]:
        """Return (line, concept, parent) for each new edge, in the order in which to write them.

        The line is the last one of the parent's subtree, so a file in tree order stays in order.
        """
        below: dict[str | None, list[Concept]] = {}
        for concept in self.concepts:
            for parent in concept.parents or [None]:
                below.setdefault(parent, []).append(concept)
        found = []
        for top in [name for name in below if name is None or name in self.tree]:
            subtree = [top] if top else list(self.tree)
            seen = set(subtree)
            for name in subtree if top else ():
                subtree += [child for child in self.tree.children(name) if child not in seen]
                seen.update(self.tree.children(name))
            line = max((self.lines[name] for name in subtree), default=0)
            depth = len(self.tree.path(top)) if top else 0
            stack = [(concept, top) for concept in reversed(below[top])]
            while stack:
                concept, parent = stack.pop()
                found.append((line, -depth, concept, parent))
                stack += [(child, concept.id) for child in reversed(below.pop(concept.id, []))]
        return [(line, c, parent) for line, _, c, parent in sorted(found, key=lambda f: f[:2])]


def _parents_first(concepts: dict[str, Concept]) -> list[Concept]:
    """Order concepts so that each follows its parents, and otherwise keep their order."""
    graph = {name: [p for p in c.parents if p in concepts] for name, c in concepts.items()}
    depth: dict[str, int] = {}
    try:
        for name in TopologicalSorter(graph).static_order():
            depth[name] = max((depth[parent] + 1 for parent in graph[name]), default=0)
    except CycleError as error:
        raise ValueError(f"the additions form a cycle: {preview(error.args[1])}") from None
    ordered = (concepts[name] for name in sorted(concepts, key=depth.__getitem__))
    return [
        replace(c, parents=(*dict.fromkeys(c.parents),), synonyms=(*dict.fromkeys(c.synonyms),))
        for c in ordered
    ]
