"""New codes for layouts in which a code gives the parent, such as 2.1.3 or 3112."""

import re
from collections.abc import Iterable

from ..concept import Concept
from .update import Update


class Codes:
    """Tracks the codes under each parent's code, and makes the next one."""

    def __init__(self, update: Update, codes: Iterable[tuple[str, str]]) -> None:
        """`codes` pairs each existing concept's id with its code."""
        self._update, self.of = update, dict(codes)
        self._taken = {*self.of.values(), *update.builder.obsolete}
        self._taken.update(c.id for c in update.concepts if update.has_own_id(c))
        self._last: dict[str, str] = {}  # by parent's id: the highest code under it
        self._first: dict[int, str] = {}  # by the shape of a parent's code: a first child's ending
        for name, code in sorted(self.of.items(), key=lambda pair: (len(pair[1]), pair[1])):
            for parent in update.tree[name].parents or [""]:
                above = self.of.get(parent, "")
                if parent not in self._last and above and code.startswith(above):
                    self._first.setdefault(self._shape(above), code[len(above) :])
                if "." not in code or code.startswith(above):
                    self._last[parent] = code

    @staticmethod
    def _shape(code: str) -> int:
        return -code.count(".") or len(code)

    def _prefixes(self, parent: str) -> tuple[str, ...]:
        """Return how the codes under a parent may start. Under 31-33 or a section, that varies."""
        above = self.of.get(parent, "")
        if span := re.fullmatch(r"(\d{1,3})[-\u2013](\d{1,3})", above):
            return (above, *map(str, range(int(span[1]), int(span[2]) + 1)))
        return (above if self._last.get(parent, above).startswith(above) else "",)

    def add(self, concept: Concept, parent: str) -> str:
        """Return a free code under a parent, or refuse if there is no room for one."""
        above = self.of.get(parent, "")
        if parent in self._last:
            code = _increment(self._last[parent])
        else:
            ending = self._first.get(self._shape(above)) or next(iter(self._first.values()), ".1")
            code = above + re.sub(r"\d+$", lambda digits: "1".zfill(len(digits[0])), ending)
        while code in self._taken:
            code = _increment(code)
        if not code or not code.startswith(self._prefixes(parent)):
            problem = f"no code is free under {above!r}: give it an id that extends its parent's"
            raise self._update.error(concept, problem)
        self._taken.add(code)
        self._last[parent] = code
        return code

    def assign(self, concept: Concept) -> str:
        """Return a concept's id in a file whose ids are the codes. The user's id must fit."""
        parent = concept.parents[0] if concept.parents else ""
        code = concept.id if self._update.has_own_id(concept) else self.add(concept, parent)
        if not code.startswith(self._prefixes(parent)):
            problem = f"here a code gives the parent, and {code!r} does not extend {parent!r}"
            raise self._update.error(concept, f"{problem}: change the id, or leave it out")
        self.of[code] = code
        return code


def _increment(code: str) -> str:
    """Add one to a code's last number, or return "" if that would need another digit."""
    if not (match := re.fullmatch(r"(.*?)(\d+)", code)):
        return ""
    digits = str(int(match[2]) + 1).zfill(len(match[2]))
    return (
        match[1] + digits if len(digits) == len(match[2]) or code[len(match[1]) - 1] == "." else ""
    )
