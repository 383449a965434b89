"""Align one taxonomy with another, and say how each pair is related."""

from argparse import ArgumentParser, Namespace

from ...io import archive
from ...io.labels import Pair
from ...io.taxonomy import FORMATS
from ...lexicon.taxonomy import Taxonomy
from ...placement.inputs import as_pairs
from ...review.review import Review
from ...support.messages import printable
from .. import placing, shared, taxonomy_flags
from ..messages import in_flags

_READING = ("format", "encoding", "member", "sheet", "columns", "language")


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="the taxonomy to find counterparts for")
    placing.declare(parser, "align")
    once = "make each target the exact match of at most one source"
    parser.add_argument("--one-to-one", action="store_true", help=once)
    group = parser.add_argument_group("reading SOURCE (the flags above are for TARGET)")
    for name in _READING:
        choices, metavar = (FORMATS, None) if name == "format" else (None, name.upper())
        about = "default: that of --language" if name == "language" else f"as --{name}"
        group.add_argument(f"--source-{name}", choices=choices, metavar=metavar, help=about)


def run(args: Namespace) -> shared.Output:
    placing.check_outputs(args, "align")
    source = _read_source(args)
    pairs: list[Pair] = []

    def read_pairs(target: Taxonomy) -> None:
        with in_flags(encoding="examples-encoding"):
            pairs.extend(as_pairs(args.examples, source, target, args.examples_encoding))

    placer = placing.fitted_placer(args, read_pairs, examples=False)
    review = Review.align(placer, source, k=args.k, one_to_one=args.one_to_one, examples=pairs)
    # The Placer's report measures placing and matching, and would be mistaken for the alignment's.
    return placing.output(args, placer, review, report=False)


def _read_source(args: Namespace) -> Taxonomy:
    if archive.is_ours(args.source):
        raise ValueError(f"{printable(args.source)} is a saved model, which can only be the TARGET")
    options = {name: getattr(args, f"source_{name}") for name in _READING}
    options["columns"] = taxonomy_flags.columns(options["columns"])
    options["language"] = options["language"] or args.language
    with in_flags(**{name: f"source-{name}" for name in _READING}):
        return Taxonomy.load(args.source, **options)
