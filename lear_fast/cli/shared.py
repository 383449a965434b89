"""Flags shared by several commands: input vectors, output vectors and progress."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..io import vectors as formats
from ..io.files import PathLike, overwrites
from ..lexicon.constraints import RELATIONS
from ..space.loading import load
from ..space.vectors import Vectors, vocabulary_of
from ..support.messages import printable
from ..support.words import Word
from .messages import in_flags

# The arguments, across all commands, that name files to read.
_INPUTS = (
    *("vectors", "others", "before", "encoder", "word_list", "words_from", "config", "model"),
    *("taxonomy", "obo", "skos", "wordnet", "terms", "examples", "decisions", "source", "target"),
    *RELATIONS,
)


class Output(NamedTuple):
    text: str
    data: Any  # for --json
    status: int = 0


def declare_input(parser: ArgumentParser, *, optional: bool = False, only: bool = True) -> None:
    """Add the flags for reading vectors. If they are the `only` input, --encoding applies too."""
    parser.add_argument("vectors", nargs="?" if optional else None, help="a file or a spaCy model")
    group = parser.add_argument_group("reading the vectors")
    group.add_argument("--limit", type=int, help="read only the first rows")
    group.add_argument("--format", choices=formats.READABLE, help="detected by default")
    group.add_argument("--member", help="the file within a zip, or a safetensors matrix")
    group.add_argument(
        "--word-list", metavar="FILE", help="the words, if the file holds only numbers"
    )
    group.add_argument("--word-column", metavar="NAME", help="if several columns hold text")
    group.add_argument("--vector-column", metavar="NAME", help="if several columns hold lists")
    names = ["--vectors-encoding", *["--encoding"] * only]
    group.add_argument(*names, metavar="NAME", help="by default UTF-8")


def read_input(args: Namespace) -> Vectors:
    with in_flags(encoding="vectors-encoding", words="word-list"):
        return load(
            args.vectors,
            limit=args.limit,
            format=args.format,
            encoding=args.vectors_encoding,
            member=args.member,
            words=args.word_list,
            word_column=args.word_column,
            vector_column=args.vector_column,
            threads=getattr(args, "threads", None),
        )


def declare_output(parser: ArgumentParser, *, optional: bool = False) -> None:
    where = "the file to write: .npz, .vec, .txt, .glove, .bin, .csv, .tsv or .parquet"
    parser.add_argument("-o", "--output", required=not optional, metavar="FILE", help=where)
    parser.add_argument("--output-format", choices=formats.WRITABLE, help="default: by suffix")
    declare_progress(parser)


def declare_progress(parser: ArgumentParser) -> None:
    parser.add_argument("--progress", action=BooleanOptionalAction, help="by default on a terminal")


def refuse_input(
    args: Namespace, output: PathLike, flag: str = "-o", *, also: Iterable[PathLike] = ()
) -> None:
    """Raise ValueError if writing `output` would replace one of the command's inputs.

    `also` lists inputs that are not arguments, such as the encoder file of a saved model.
    """
    inputs = list(also)
    for name in _INPUTS:
        given = getattr(args, name, None) or []
        inputs += given if isinstance(given, list) else [given]
    if overwrites(output, inputs):
        raise ValueError(f"{printable(output)} is also an input: give another {flag}")


def check_output(args: Namespace, words: Sequence[Word] = ()) -> None:
    refuse_input(args, args.output)
    with in_flags(format="output-format"):
        formats.output_format(args.output, words, args.output_format)


def write_output(args: Namespace, vectors: Vectors) -> None:
    vectors.save(args.output, format=args.output_format, threads=getattr(args, "threads", None))


def typed_words(vectors: Vectors, texts: Iterable[str]) -> list[Word]:
    """Match texts to the vocabulary as constraints are matched. Unknown texts are unchanged."""
    texts = list(texts)
    rows = vocabulary_of(vectors).find(texts)[0]
    return [text if row < 0 else vectors.words[row] for text, row in zip(texts, rows, strict=True)]
