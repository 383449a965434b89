"""What the names of a table's columns, or a record's keys, say about the cells under them."""

import re
from functools import lru_cache
from typing import NamedTuple

# docs/taxonomies.md prints this table, and a test keeps the two equal.
NAMES = {
    "id": "id, identifier, code, key, uid, uuid, guid, ui, uri, iri, curie, notation",
    "label": "label, name, title, heading, lbl, pref label, preferred term, display name",
    "parent": "parent, hypernym, broader, general, ancestor, superclass, supertype, "
    "supercategory, subclass of, subtype of, child of, is a, isa, pid, bt, belongs to, reports to",
    "child": "child, children, hyponym, narrower, specific, descendant, subclass, subtype, "
    "subcategory",
    "term": "term, word, concept, lemma, head, headword, w",
    "item": "item, product, node, entity, synset, tag, leaf, skill",
    "group": "category, class, type",
    "rank": "department, aisle, division, sector, industry, segment, section, chapter, domain, "
    "field, area, discipline, subject, topic, theme, genre, group, commodity, brick, shelf, "
    "kingdom, phylum, order, family, genus, species, grandparent, grandchild",
    "level": "level, tier, l, lvl, cat",
    "path": "path, breadcrumb, lineage, hierarchy",
    "tree_number": "tree number",
    "synonyms": "synonym, alias, aliases, alt label, alternative label, alternative name, "
    "alternate name, other name, entry term, used for, uf",
    "antonyms": "antonym, opposite",
    "definition": "definition, description, def, desc, gloss, scope note",
    "obsolete": "obsolete, deprecated, retired, status",
    "score": "score, sim, similarity, rating, gold, human, mean, avg, average, value, related, "
    "relatedness",
}


def _split(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    joined = re.sub(r"(?<![a-z])(sub|super)[-_ ]+(?=[a-z])", r"\1", spaced)
    singular = (re.sub(r"ies$", "y", word) for word in re.findall(r"[^\W\d_]+", joined))
    return [re.sub(r"(?<=ss)es$|(?<!s)s$", "", word) for word in singular if word != "s"]


_KINDS = {" ".join(_split(name)): kind for kind in NAMES for name in NAMES[kind].split(", ")}
_WORD = re.compile("|".join([*(rf"{name}\b" for name in _KINDS if " " in name), r"\S+"]))
_PHRASES = {name.replace(" ", ""): name for name in _KINDS if " " in name}
_QUALIFIERS = {"id", "name", "label", "term", "word", "concept", "a", "b"}
_ENDS = ("source", "target")  # an edge list's names, which tell no direction
_COUNTS = {"count", "num", "has", "ha", "i", "total", "sort", "display", "depth"}
_ORDINALS = (
    "one first top i",
    "two second ii",
    "three third iii",
    "four fourth iv",
    "five fifth v",
)
_NUMBERS = {word: str(at) for at, words in enumerate(_ORDINALS, 1) for word in words.split()}
LEVELS = ("group", "rank", "sublevel")


class Name(NamedTuple):
    kind: str  # a key of NAMES, "sublevel", or "" if the name tells nothing
    form: str = ""  # "id", "label" or "path", as in "parent id"
    stem: str = ""  # what is left without those
    number: int | None = None
    language: str = ""


def _words(name: str) -> list[str]:
    words: list[str] = []
    for word in _WORD.findall(" ".join(_split(name[:100]))):
        words += [_PHRASES[word]] if word in _PHRASES else _apart(word)
    return words


def _apart(word: str) -> list[str]:
    """A database folds the case of "ParentCategoryID", and so runs its words together."""
    if (run := re.fullmatch("(parent|child)(.{3,})", word)) and word not in _KINDS:
        rest = _apart(run[2])
        if all(map(_kind, rest)):
            return [run[1], *rest]
    run = re.fullmatch("(.+?)(id|name|code|label|path)", word)
    known = run and ((run[1] in _KINDS and len(run[1]) > 2) or run[2] == "code")
    return list(run.groups()) if run and known else [word]


def _kind(word: str) -> str:
    plain = re.sub("^(sub)+", "", word)
    below = word not in _KINDS and _KINDS.get(plain) in ("group", "rank", "level")
    return "sublevel" if below else _KINDS.get(word, "")


@lru_cache(4096)
def parse(name: str) -> Name:
    """What a column of a taxonomy holds."""
    name = re.sub(r"^https?://.*[/#]", "", name)[:100]
    tag = re.search(
        r"[ _.@(:-](?!id|no|of|ui|is|by|at|to|ii|iv)([a-z]{2})([-_][a-z]{2})?\)?$", name.lower()
    )
    name = name[: tag.start()] if tag else re.sub(r"(?<=\w) +\(.{9,}\)$", "", name)  # a remark
    if re.search("level|tier", name, re.I):
        name = re.sub("[a-z]+", lambda m: _NUMBERS.get(m[0].lower(), m[0]), name, flags=re.I)
    words = _words(name)
    kinds = list(map(_kind, words))
    if "cat" in words and {"id", "label", "parent"}.intersection(kinds):  # alone, it is an animal
        kinds[words.index("cat")] = "group"
    form = next((kind for kind in ("id", "path", "label") if kind in kinds), "")
    rest = [word for word in words if _kind(word) not in ("id", "path", "label")]
    digits = re.search(r"(?<!\d)\d{1,3}(?!\d)", name)
    number = int(digits[0]) if digits else None
    kind = _decide(words, kinds, form, number)
    return Name(kind, form, " ".join(rest), number, tag[1] if tag else "")


def _decide(words: list[str], kinds: list[str], form: str, number: int | None) -> str:
    unknown = kinds.count("")
    if unknown > 2 or not words:
        return ""
    if "obsolete" in kinds:
        return "obsolete" if "parent" not in kinds else ""
    if _COUNTS.intersection(words):
        return ""
    details = [kind for kind in ("tree_number", "synonyms", "definition") if kind in kinds]
    if "parent" in kinds:
        plain = not unknown or form or "parent" in words
        return "parent" if plain and not details and "level" not in kinds else ""
    if details or form == "path":
        return details[0] if details else "path"
    if number is not None and {"level", *LEVELS}.intersection(kinds) and "child" not in kinds:
        return "level"
    if "level" in kinds and not form:
        return ""  # "Category Level" holds a depth
    if "child" in kinds and not unknown:
        return "sublevel" if any(word.startswith("sub") for word in words) else "child"
    if kinds[0] in ("item", "term") and kinds[-1] in LEVELS:  # "Product Category"
        return kinds[-1]
    for kind in ("sublevel", "item", "term", "group", "rank"):
        if kind in kinds and (not unknown or form or kind == kinds[-1]):
            return kind
    return form


def count_known(cells: list[str]) -> int:
    return sum(bool(parse(cell).kind) for cell in cells[:100])


def is_score(name: str) -> bool:
    """Also within a word, as in "SimLex999" and "GoldScore"."""
    return re.search("|".join([*NAMES["score"].split(", "), "label"]), name, re.I) is not None


def is_plural(name: str) -> bool:
    return re.search(r"(?<![su])s\)?$|children$", name.lower()) is not None


def layout(names: list[str], relation: str) -> list[int] | None:
    """The head's column and then its related words', if the names leave no doubt of it."""
    kinds = [_KINDS.get(_stem(name)) for name in names]

    def among(kind: str) -> list[int]:
        return [column for column, found in enumerate(kinds) if found == kind]

    if relation == "hypernyms":
        # A category is above a subcategory and above a word, but below its parent.
        related = among("parent") or among("group") or among("term")
        heads = among("child") or among("term") or among("group")
        if heads == related:
            return None
    else:
        heads, related = among("term"), among(relation)
    # "parent 1, parent 2" are more of the same; "parent id, parent name" need a choice.
    alike = len({re.sub(r"[\W\d_]", "", names[column].lower()) for column in related}) == 1
    return [*heads, *related] if len(heads) == 1 and alike else None


def is_header(cells: list[str], relation: str, sheet: bool) -> bool:
    """Whether these are column names, and not words such as "term word" among synonyms."""
    stems = list(map(_stem, cells))
    if len(cells) == 2 and relation == "hypernyms" and "" not in stems:
        directed = list(map(_is_directed, stems))
        if any(directed) and not all(directed):
            return False
    known = ("term", "parent", "child") if relation == "hypernyms" else ("term", relation)
    found = [stem for stem in stems if stem in _ENDS or _KINDS.get(stem) in known]
    return len(found) >= 2 and (sheet or len(set(found)) == 1 or found == list(_ENDS))


def by_one_name(names: list[str]) -> list[int] | None:
    """The hypernyms' layout where two columns have names, and one says which it is."""
    first, second = (parse(name).kind.replace("sublevel", "child") for name in names)
    upward = first == "child" or second == "parent"
    downward = first == "parent" or second == "child"
    if upward == downward and {first, second} in ({"item", "group"}, {"label", "group"}):
        return [0, 1] if second == "group" else [1, 0]
    return None if upward == downward else [0, 1] if upward else [1, 0]


def may_be_reversed(cells: list[str]) -> bool:
    """Whether these could be names that put the general word first."""
    if len(cells) != 2:
        return False
    first, second = ({_KINDS.get(word) for word in _words(cell)} for cell in cells)
    return "parent" in first or "child" in second or _KINDS.get(_stem(cells[0])) == "group"


def word_columns(names: list[str]) -> list[int]:
    """Those that surely hold words: "word 1", "w2", "parent"."""
    stems = map(_stem, names)
    return [
        column
        for column, stem in enumerate(stems)
        if stem in _ENDS or _KINDS.get(stem) in ("term", "item", "parent", "child")
    ]


def _is_directed(word: str) -> bool:
    return _KINDS.get(word) in ("parent", "child")


def _stem(name: str) -> str:
    """ "parent" for "Parent ID", "parent_2", "parents" or "Parent Category"."""
    words = _words(name)
    words = [word for word in words if word not in _QUALIFIERS] or words[:1]
    if any(map(_is_directed, words)):
        things = ("group", "rank", "item", "term", "id")
        words = [word for word in words if _KINDS.get(word) not in things]
    return words[0] if len(words) == 1 else ""
