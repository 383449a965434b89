"""Find the concepts of a taxonomy that texts name."""

from argparse import ArgumentParser, Namespace

from ...review.review import of_matches
from .. import placing, shared


def declare(parser: ArgumentParser) -> None:
    placing.declare(parser, k=5, terms="the texts")


def run(args: Namespace) -> shared.Output:
    placing.check_outputs(args)
    terms = placing.terms(args)
    placer = placing.fitted(args)
    review = of_matches(placer, terms.texts, args.k, args.within) if terms else None
    return placing.output(args, placer, review, terms)
