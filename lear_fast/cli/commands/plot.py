"""Draw chosen words, or the loss by epoch."""

from argparse import ArgumentParser, Namespace

from ...plots import plot_loss, plot_words
from ...support.wording import printable
from .. import shared


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=".png, .svg or .pdf")
    group = parser.add_mutually_exclusive_group(required=True)
    group.add_argument("--words", nargs="+", metavar="WORD", help="the words to draw")
    group.add_argument("--loss", action="store_true", help="the loss, from a specialised .npz")
    parser.add_argument("--before", metavar="VECTORS", help="the originals, to draw beside them")


def run(args: Namespace) -> shared.Output:
    if args.loss and args.before:
        raise ValueError("--before goes with --words, not with --loss")
    space = shared.read_input(args)
    if args.loss:
        plot_loss(space, path=args.output)
    else:
        words = shared.typed_words(space, args.words)
        plot_words(space, words, before=args.before, path=args.output)
    return shared.Output(f"saved {printable(args.output)}", {"output": args.output})
