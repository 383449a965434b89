"""CL-HyperLex from English WordNet alone: python benchmarks/languages.py"""

from itertools import compress

import numpy as np
import workload
from encoded import encoded
from table_tools import words_in_use

import lear_fast as lf
from lear_fast.evaluation import datasets, score

LANGUAGES = ("en", "de", "it", "hr")
NAMES = (*LANGUAGES, "en-de", "en-it", "en-hr")
SETS = {name: datasets.load(f"cl-hyperlex-{name}", workload.FOLDER) for name in NAMES}
# The sets of one language translate the English one line by line.
_NOUNS = set(datasets.load("hyperlex-nouns", workload.FOLDER).pairs)
IS_NOUN = np.array([pair in _NOUNS for pair in SETS["en"].pairs])
GERMAN_NOUNS = {word for pair in compress(SETS["de"].pairs, IS_NOUN) for word in pair}


def vectors_of(name: str, capitals: bool = False) -> lf.Vectors:
    """The set's words under its own spellings, each encoded as a text."""
    words = list(dict.fromkeys(word for pair in SETS[name].pairs for word in pair))
    texts = []
    for word in words:
        language, text = word.split("_", 1) if "-" in name else (name, word)
        is_noun = language == "de" and text in GERMAN_NOUNS
        texts.append((text.capitalize() if capitals and is_noun else text).replace("_", " "))
    return lf.Vectors(words, encoded(texts)[texts])


def translations_found(name: str, capitals: bool = False) -> float:
    """The share of nouns whose nearest English word of the set is the one that they translate."""
    english, foreign = vectors_of("en"), vectors_of(name, capitals)
    meanings: dict[str, set[str]] = {}
    for ours, theirs in compress(zip(SETS[name].pairs, SETS["en"].pairs, strict=True), IS_NOUN):
        for word, translation in zip(ours, theirs, strict=True):
            meanings.setdefault(word, set()).add(translation)
    nearest = english.most_similar(foreign[list(meanings)], 1)
    return np.mean([a[0][0] in b for a, b in zip(nearest, meanings.values(), strict=True)])


def main() -> None:
    wordnet = lf.Constraints.from_wordnet(workload.WORDNET)
    english = encoded(words_in_use(workload.glove(), (), wordnet).words)
    model = lf.Specialiser(preset="balanced", whiten=True).fit(english, wordnet)
    rows = {
        "the encoder, cosine": lambda name: score(
            vectors_of(name), SETS[name]._replace(protocol="cosine")
        ),
        "carried": lambda name: score(model.transform(vectors_of(name)), SETS[name]),
        "German nouns capitalised": lambda name: score(
            model.transform(vectors_of(name, True)), SETS[name]
        ),
    }
    print(f"| | {' | '.join(NAMES)} |")
    for title, result in rows.items():
        print(f"| {title} | {' | '.join(f'{result(name).score:.3f}' for name in NAMES)} |")

    print("\nNouns whose nearest English word is their translation")
    for name, capitals in (("de", False), ("de", True), ("it", False), ("hr", False)):
        print(f"{name}{', capitalised' * capitals}: {translations_found(name, capitals):.3f}")
    print("\nThe English words' scores, against each language's ratings")
    space = model.transform(vectors_of("en"))
    for name in LANGUAGES:
        print(f"{name}: {score(space, SETS['en']._replace(gold=SETS[name].gold)).score:.3f}")


if __name__ == "__main__":
    main()
