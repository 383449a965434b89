"""Find words' parents, hypernyms, hyponyms and nearest neighbours."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ...space.vectors import Vectors, vocabulary_of
from ...support.messages import printable, quoted
from ...support.words import Word
from .. import shared
from ..messages import say

_SEARCHES = {
    "parents": "the direct parents",
    "hypernyms": "the ancestors",
    "hyponyms": "the descendants",
    "most_similar": "the nearest words by cosine",
}


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser)
    parser.add_argument("words", nargs="+", metavar="WORD")
    parser.add_argument("-k", type=int, default=10, help="results per search (default: 10)")
    variants = "count spellings that differ only in case or underscores as one word"
    parser.add_argument("--skip-variants", action="store_true", help=variants)
    parser.add_argument("--threads", type=int, help="by default, all usable CPUs")
    group = parser.add_argument_group("searches (by default, all)")
    for name, text in _SEARCHES.items():
        group.add_argument("--" + name.replace("_", "-"), action="store_true", help=text)


def run(args: Namespace) -> shared.Output:
    space = shared.read_input(args)
    typed = dict(zip(args.words, shared.typed_words(space, args.words), strict=True))
    known = {text: word for text, word in typed.items() if word in space and space[word].any()}
    if errors := [_error_message(space, word) for text, word in typed.items() if text not in known]:
        if not known:
            raise ValueError("; ".join(errors))
        say("error", "; ".join(errors))
    words = list(known.values())
    names = [name for name in _SEARCHES if getattr(args, name)] or list(_SEARCHES)
    options = {"skip_variants": args.skip_variants, "threads": args.threads}
    answers = {name: getattr(space, name)(words, args.k, **options) for name in names}
    lines = []
    data: dict[str, Any] = {}
    for i, (text, word) in enumerate(known.items()):
        length = space.generality(word)
        data[text] = {"word": word, "generality": length}
        data[text] |= {name: answers[name][i] for name in names}
        lines.append(f"{printable(word)} (generality {length:.2f})")
        for name in names:
            lines.append(f"  {name.replace('_', ' ')}")
            lines += [f"    {score:6.3f}  {printable(found)}" for found, score in answers[name][i]]
    return shared.Output("\n".join(lines), data, status=int(bool(errors)))


def _error_message(space: Vectors, word: Word) -> str:
    if word in space:
        return f"the vector of {quoted(word)} is all zeros, so it has no direction to search in"
    return str(vocabulary_of(space).unknown(word))
