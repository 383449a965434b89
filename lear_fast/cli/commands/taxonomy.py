"""Show what is read from a taxonomy's file, or convert it."""

from argparse import ArgumentParser, Namespace

from ...io.taxonomy import WRITABLE, export
from ...lexicon.taxonomy import summary
from ...support.messages import printable
from .. import shared, taxonomy_flags
from ..messages import in_flags


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("taxonomy", help="a table, paths, an outline, JSON, YAML, OBO, OWL or SKOS")
    taxonomy_flags.declare(parser)
    where = f"the file to write: .{', .'.join(WRITABLE)}"
    parser.add_argument("-o", "--output", metavar="FILE", help=where)
    parser.add_argument("--output-format", choices=WRITABLE, help="or by the suffix")


def run(args: Namespace) -> shared.Output:
    if args.output is not None:
        shared.refuse_input(args, args.output)
        with in_flags(format="output-format"):
            export.output_format(args.output, args.output_format)
    tree = taxonomy_flags.read(args, args.taxonomy)
    text, data = str(tree), summary(tree)
    if args.output is not None:
        tree.save(args.output, format=args.output_format)
        text, data = f"{text}\nsaved {printable(args.output)}", data | {"output": args.output}
    return shared.Output(text, data)
