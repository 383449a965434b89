"""Write a model from fit-encoder as a sentence-transformers folder."""

from argparse import ArgumentParser, Namespace

from ...hierarchy.estimator import HierarchyEncoder
from ...support.messages import printable
from .. import shared


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="an .npz from fit-encoder")
    where = "a new or empty folder, or an earlier export"
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help=where)
    parser.add_argument("--encoder", metavar="MODEL", help="the model's encoder, if it has moved")


def run(args: Namespace) -> shared.Output:
    shared.refuse_input(args, args.output)
    HierarchyEncoder.load(args.model, args.encoder).export(args.output)
    return shared.Output(f"saved {printable(args.output)}", {"output": args.output})
