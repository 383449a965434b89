"""Put the directions of the words that several files share side by side."""

from argparse import ArgumentParser, Namespace

from ...space.joining import join
from ...support.wording import printable
from .. import shared


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser)
    more = "more files of vectors; the flags for reading are the first one's"
    parser.add_argument("others", nargs="*", default=[], metavar="OTHER", help=more)
    shared.declare_output(parser)


def run(args: Namespace) -> shared.Output:
    if not args.others:
        raise ValueError("give two files of vectors, or one and --encoder")
    shared.check_output(args)
    first = shared.read_input(args)
    joined = join(first, *args.others)
    joined.save(args.output, format=args.output_format)
    count, dim = joined.matrix.shape
    return shared.Output(
        f"{count:,} of {len(first):,} words joined, in {dim:,} dimensions\n"
        f"saved {printable(args.output)}",
        {"words": count, "dimensions": dim, "output": args.output},
    )
