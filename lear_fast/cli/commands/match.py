"""Find the concepts of a taxonomy that texts name."""

from argparse import ArgumentParser, Namespace

from ...review.review import Review
from .. import placing, shared


def declare(parser: ArgumentParser) -> None:
    placing.declare(parser, "match", terms="the texts")
    leaves = "suggest only concepts that have no children"
    parser.add_argument("--leaves-only", action="store_true", help=leaves)


def run(args: Namespace) -> shared.Output:
    placing.check_outputs(args, "match")
    texts = placing.read_terms(args)
    placer = placing.fitted_placer(args)
    if texts is None:
        return placing.output(args, placer, None)
    review = Review.match(placer, texts, k=args.k, within=args.within, leaves_only=args.leaves_only)
    return placing.output(args, placer, review, texts)
