"""List a taxonomy's doubtful edges, with better parents."""

from argparse import ArgumentParser, Namespace

from ...review.review import of_doubts
from ...support.checks import check_int
from .. import placing, shared


def declare(parser: ArgumentParser) -> None:
    placing.declare(parser, k=3)
    parser.add_argument("--top", type=int, default=100, help="edges to list (default: 100)")


def run(args: Namespace) -> shared.Output:
    check_int("--top", args.top, 1)
    placing.check_outputs(args)
    placer = placing.fitted(args)
    return placing.output(args, placer, of_doubts(placer, args.top, args.k, args.within))
