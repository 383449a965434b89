"""Score vectors against people's judgements."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from math import isnan

from ...evaluation import datasets, evaluate
from .. import shared


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser, only=False)
    sets = f"files of scored pairs, or of {', '.join(datasets.NAMES)}; by default the main ones"
    parser.add_argument("names", nargs="*", default=[], metavar="SET", help=sets)
    parser.add_argument("--data-dir", metavar="FOLDER", help="the sets; or they are downloaded")
    parser.add_argument("--prefix", help="put before the sets' words; en_ is tried by default")
    scorings = ("cosine", "entailment")
    parser.add_argument("--scoring", choices=scorings, default="cosine", help="for your own files")
    parser.add_argument("--encoding", metavar="NAME", help="of your own files; by default UTF-8")


def run(args: Namespace) -> shared.Output:
    results = evaluate(
        shared.read_input(args),
        args.names or None,
        data_dir=args.data_dir,
        prefix=args.prefix,
        scoring=args.scoring,
        encoding=args.encoding,
    )
    data = {
        name: asdict(r) | {"score": None if isnan(r.score) else r.score, "coverage": r.coverage}
        for name, r in results.items()
    }
    return shared.Output(str(results), data)
