"""List a taxonomy's doubtful edges, with better parents."""

from argparse import ArgumentParser, Namespace

from ...review.review import Review
from ...support.checks import check_int
from .. import placing, shared


def declare(parser: ArgumentParser) -> None:
    placing.declare(parser, "audit")
    parser.add_argument("--top", type=int, default=100, help="edges to list (default: 100)")


def run(args: Namespace) -> shared.Output:
    check_int("--top", args.top, 1)
    placing.check_outputs(args, "audit")
    placer = placing.fitted_placer(args)
    review = Review.audit(placer, top=args.top, k=args.k, within=args.within)
    return placing.output(args, placer, review)
