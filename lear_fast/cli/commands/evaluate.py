"""Score vectors on standard data sets, or on your own labelled pairs."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from math import isnan
from typing import Any

from ...evaluation import Result, datasets, evaluate
from .. import shared


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser, only=False)
    sets = f"files of scored pairs, or any of {', '.join(datasets.NAMES)}; by default the main ones"
    parser.add_argument("names", nargs="*", default=[], metavar="SET", help=sets)
    parser.add_argument("--data-dir", metavar="FOLDER", help="of the sets; default: download them")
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
    data = {name: _to_json(result) for name, result in results.items()}
    return shared.Output(str(results), data)


def _to_json(result: Result) -> dict[str, Any]:
    fields = asdict(result) | {"coverage": result.coverage}
    return {name: None if isinstance(x, float) and isnan(x) else x for name, x in fields.items()}
