"""What the names of a table's columns say about the words under them."""

import re

_SPECIFIC = {"child", "children", "hyponym", "narrower", "specific", "descendant"}
_SPECIFIC |= {"subclass", "subtype", "subcategory"}
_GENERAL = {"parent", "hypernym", "broader", "general", "ancestor"}
_GENERAL |= {"superclass", "supertype", "supercategory"}
_RELATED = {"synonyms": {"synonym"}, "antonyms": {"antonym", "opposite"}, "hypernyms": set()}
_NEUTRAL = {"word", "term", "head", "headword", "lemma", "concept", "w", "source", "target"}
_GROUPS = {"category", "class", "type"}
_QUALIFIERS = {"id", "name", "label", "term", "word", "concept", "a", "b"}
_DIRECTED = _SPECIFIC | _GENERAL
_THINGS = _GROUPS | {"node", "synset", "lemma", "item", "entity", "topic", "tag", "code", "key"}


def layout(names: list[str], relation: str) -> list[int] | None:
    """The head's column and then its related words', if the names leave no doubt of it."""
    stems = list(map(_stem, names))

    def among(kind: set[str]) -> list[int]:
        return [column for column, stem in enumerate(stems) if stem in kind]

    neutral = among(_NEUTRAL - {"source", "target"})
    if relation == "hypernyms":
        # A category is above a subcategory and above a word, but below its parent.
        groups = among(_GROUPS)
        related = among(_GENERAL) or groups or neutral
        heads = among(_SPECIFIC) or neutral or groups
        if heads == related:
            return None
    else:
        heads, related = neutral, among(_RELATED[relation])
    # "parent 1, parent 2" are more of the same; "parent id, parent name" need a choice.
    alike = len({re.sub(r"[\W\d_]", "", names[column].lower()) for column in related}) == 1
    return [*heads, *related] if len(heads) == 1 and alike else None


def is_header(cells: list[str], relation: str, sheet: bool) -> bool:
    """Whether these are column names, and not words such as "term word" among synonyms."""
    stems = list(map(_stem, cells))
    if len(cells) == 2 and relation == "hypernyms" and "" not in stems:
        directed = [stem in _DIRECTED for stem in stems]
        if any(directed) and not all(directed):
            return False
    known = _NEUTRAL | _RELATED[relation]
    if relation == "hypernyms":
        known = known | _DIRECTED
    found = [stem for stem in stems if stem in known]
    return len(found) >= 2 and (sheet or len(set(found)) == 1 or found == ["source", "target"])


def by_one_name(names: list[str]) -> list[int] | None:
    """The hypernyms' layout where two columns surely have names, and one says which it is."""
    first, second = map(_stem, names)
    upward, downward = (
        first in _SPECIFIC or second in _GENERAL,
        first in _GENERAL or second in _SPECIFIC,
    )
    return None if upward == downward else [0, 1] if upward else [1, 0]


def may_be_reversed(cells: list[str]) -> bool:
    """Whether these could be names that put the general word first."""
    if len(cells) != 2:
        return False
    first, second = (set(_words(cell)) for cell in cells)
    return bool(first & _GENERAL or second & _SPECIFIC or _stem(cells[0]) in _GROUPS)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    joined = re.sub(r"\b(sub|super)[-_ ](?=class|type|categor)", r"\1", spaced)
    singular = (re.sub(r"ies$", "y", word) for word in re.findall(r"[^\W\d_]+", joined))
    return [re.sub(r"(?<=ss)es$|(?<!s)s$", "", word) for word in singular if word != "s"]


def _stem(name: str) -> str:
    """ "parent" for "Parent ID", "parent_2", "parents" or "Parent Category"."""
    words = _words(name)
    words = [word for word in words if word not in _QUALIFIERS] or words[:1]
    if _DIRECTED.intersection(words):
        words = [word for word in words if word not in _THINGS]
    return words[0] if len(words) == 1 else ""
