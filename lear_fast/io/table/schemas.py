"""What the names of a table's columns, or a record's keys, mean to each reader."""

import re
from functools import lru_cache
from typing import NamedTuple

# The known names, by kind. The manual prints this table, and a test keeps the two equal.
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
LEVELS = ("group", "rank", "sublevel")  # the kinds that are a level without having a number

# Lists of terms and of examples: patterns for `find_columns`, in order of preference.
TEXT_COLUMNS = (
    r"(new |candidate )?(term|text)s?|new (concept|label|name|item|product|word)s?|subject label",
    r"((product|item|term|concept) ?)?(name|title)s?",
    r"(word|phrase|keyword|mention|item|product)s?|query|queries",
    r"(label|concept)s?",
)
CONCEPT_COLUMNS = (
    r"(\w+ )*(concept|category|class|parent) ?(id|code)|object id",
    r"(\w+ )*(concept|category|class|parent)( name| label| path)?",
    r"id|code",
    r"path",
    r"label",
)
# Beside a pair: the columns that say whether it holds.
TRUTH_COLUMNS = (
    r"(\w+ )?(score|confidence|probability|prob|weight)|label|gold( label)?|target|y|truth"
    r"|(is )?(true|valid|correct|positive|accepted)|is (hypernym|synonym|antonym)|entails",
)
# Scored pairs: this is searched for within a name, as in "SimLex999" and "GoldScore".
SCORE_COLUMN = re.compile("|".join([*NAMES["score"].split(", "), "label"]), re.I)
EDGE_COLUMNS = ["source", "target"]  # they name a pair, but not its direction


class Name(NamedTuple):
    """The parts of a column's name."""

    kind: str  # a key of NAMES, "sublevel", or "" if the name is unknown
    form: str = ""  # "id", "label" or "path", as in "parent id"
    stem: str = ""  # the other words
    number: int | None = None
    language: str = ""


def _singular_words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    joined = re.sub(r"(?<![a-z])(sub|super)[-_ ]+(?=[a-z])", r"\1", spaced)
    singular = (re.sub(r"ies$", "y", word) for word in re.findall(r"[^\W\d_]+", joined))
    return [re.sub(r"(?<=ss)es$|(?<!s)s$", "", word) for word in singular if word != "s"]


_KINDS = {" ".join(_singular_words(n)): kind for kind in NAMES for n in NAMES[kind].split(", ")}
_WORD = re.compile("|".join([*(rf"{name}\b" for name in _KINDS if " " in name), r"\S+"]))
_PHRASES = {name.replace(" ", ""): name for name in _KINDS if " " in name}
_LANGUAGE = re.compile(r"[ _.@(:-](?!id|no|of|ui|is|by|at|to|ii|iv)([a-z]{2})([-_][a-z]{2})?\)?$")
_QUALIFIERS = {"id", "name", "label", "term", "word", "concept", "a", "b"}
_COUNTS = {"count", "num", "has", "ha", "i", "total", "sort", "display", "depth"}  # "is" is "i"
_ORDINALS = "one first top i, two second ii, three third iii, four fourth iv, five fifth v"
_NUMBERS = {w: str(n) for n, words in enumerate(_ORDINALS.split(","), 1) for w in words.split()}


@lru_cache(4096)
def parse(name: str) -> Name:
    """Work out what a column holds from its name, such as "ParentCategoryID" or "label_de"."""
    name = re.sub(r"^https?://.*[/#]", "", name)[:100]
    tag = _LANGUAGE.search(name.lower())
    name = name[: tag.start()] if tag else re.sub(r"(?<=\w) +\(.{9,}\)$", "", name)  # a remark
    if re.search("level|tier", name, re.I):
        name = re.sub("[a-z]+", lambda m: _NUMBERS.get(m[0].lower(), m[0]), name, flags=re.I)
    words = _words(name)
    kinds = list(map(_kind_of_word, words))
    if "cat" in words and {"id", "label", "parent"}.intersection(kinds):  # alone, it is an animal
        kinds[words.index("cat")] = "group"
    form = next((kind for kind in ("id", "path", "label") if kind in kinds), "")
    stem = " ".join(word for word in words if _kind_of_word(word) not in ("id", "path", "label"))
    digits = re.search(r"(?<!\d)\d{1,3}(?!\d)", name)
    number = int(digits[0]) if digits else None
    return Name(
        _kind_of_name(words, kinds, form, number), form, stem, number, tag[1] if tag else ""
    )


def count_known(names: list[str]) -> int:
    """Count the names that are in the vocabulary."""
    return sum(bool(parse(name).kind) for name in names[:100])


def is_plural(name: str) -> bool:
    """Return whether a name is a plural, so that its cells may be lists."""
    return re.search(r"(?<![su])s\)?$|children$", name.lower()) is not None


def normalise(name: str) -> str:
    """Return a name as lower-case words: "concept id" for "conceptID"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold() or name[:200].strip()


def find_columns(names: list[str], patterns: tuple[str, ...]) -> list[int]:
    """Return the columns that match the first pattern that any of them matches."""
    plain = list(map(normalise, names))
    matches = ([i for i, name in enumerate(plain) if re.fullmatch(p, name)] for p in patterns)
    return next(filter(None, matches), [])


def pair_columns(names: list[str], relation: str) -> list[int] | None:
    """Return the head word's column and then its related words', if the names settle them."""
    kinds = list(map(word_kind, names))

    def having(*wanted: str) -> list[int]:
        found = ([i for i, kind in enumerate(kinds) if kind == each] for each in wanted)
        return next(filter(None, found), [])

    heads, related = having("term"), having(relation)
    if relation == "hypernyms":
        # A category is above a subcategory and above a word, but below its parent.
        heads, related = having("child", "term", "group"), having("parent", "group", "term")
    # "parent 1, parent 2" are both read, but "parent id, parent name" need a choice.
    alike = len({re.sub(r"[\W\d_]", "", names[column].lower()) for column in related}) == 1
    return [*heads, *related] if len(heads) == 1 and alike and heads != related else None


def pair_by_one_name(names: list[str]) -> list[int] | None:
    """Return the specific and the general column of two, where one name gives the direction."""
    columns = [column for column, name in enumerate(names) if name]
    if len(columns) != 2:
        return None
    first, second = (parse(names[c]).kind.replace("sublevel", "child") for c in columns)
    upward = first == "child" or second == "parent"
    downward = first == "parent" or second == "child"
    if {first, second} in ({"item", "group"}, {"label", "group"}):
        upward, downward = second == "group", first == "group"
    return None if upward == downward else columns if upward else columns[::-1]


def may_be_reversed(names: list[str]) -> bool:
    """Return whether two cells could be names that put the general word first."""
    if len(names) != 2:
        return False
    first, second = ({_KINDS.get(word) for word in _words(name)} for name in names)
    return "parent" in first or "child" in second or word_kind(names[0]) == "group"


def word_kind(name: str) -> str:
    """Return the kind of a name's `main_word`, "edge" for EDGE_COLUMNS, or "" if it is unknown."""
    return "edge" if (word := main_word(name)) in EDGE_COLUMNS else _KINDS.get(word, "")


def main_word(name: str) -> str:
    """Return "parent" for "Parent ID", "parent_2" or "Parent Category", or "" for a phrase."""
    words = _words(name)
    words = [word for word in words if word not in _QUALIFIERS] or words[:1]
    if any(_KINDS.get(word) in ("parent", "child") for word in words):
        words = [w for w in words if _KINDS.get(w) not in ("group", "rank", "item", "term", "id")]
    return words[0] if len(words) == 1 else ""


def _words(name: str) -> list[str]:
    words: list[str] = []
    for word in _WORD.findall(" ".join(_singular_words(name[:100]))):
        words += [_PHRASES[word]] if word in _PHRASES else _split_compound(word)
    return words


def _split_compound(word: str) -> list[str]:
    """Split "parentcategoryid", as databases spell "ParentCategoryID"."""
    if (match := re.fullmatch("(parent|child)(.{3,})", word)) and word not in _KINDS:
        rest = _split_compound(match[2])
        if all(map(_kind_of_word, rest)):
            return [match[1], *rest]
    match = re.fullmatch("(.+?)(id|name|code|label|path)", word)
    known = match and ((match[1] in _KINDS and len(match[1]) > 2) or match[2] == "code")
    return list(match.groups()) if match and known else [word]


def _kind_of_word(word: str) -> str:
    is_sublevel = _KINDS.get(re.sub("^(sub)+", "", word)) in ("group", "rank", "level")
    return _KINDS.get(word, "sublevel" if is_sublevel else "")


def _kind_of_name(words: list[str], kinds: list[str], form: str, number: int | None) -> str:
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
