"""Draw chosen words, or the loss by epoch."""

from argparse import ArgumentParser, Namespace

from ...lexicon.constraints import Constraints
from ...plots import plot_loss, plot_words
from ...support.messages import printable
from .. import shared, taxonomy_flags


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=".png, .svg or .pdf")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--words", nargs="+", metavar="WORD", help="the words to draw")
    what.add_argument("--loss", action="store_true", help="the loss, from a specialised .npz")
    parser.add_argument("--before", metavar="VECTORS", help="the originals, to draw beside them")
    group = parser.add_argument_group("arrows (by default, to each word's likeliest parent)")
    source = group.add_mutually_exclusive_group()
    source.add_argument("--taxonomy", metavar="FILE", help="a taxonomy in any form, or is-a pairs")
    source.add_argument("--wordnet", metavar="FOLDER", help="WordNet's dict folder")
    group.add_argument("--key", choices=("label", "id"), default="label", help="of concepts")
    group.add_argument("--taxonomy-encoding", metavar="NAME", help="by default UTF-8")
    taxonomy_flags.declare(parser)


def run(args: Namespace) -> shared.Output:
    if args.loss and (args.before or args.taxonomy or args.wordnet):
        raise ValueError("--before, --taxonomy and --wordnet go with --words, not with --loss")
    shared.refuse_input(args, args.output)
    space = shared.read_input(args)
    if args.loss:
        plot_loss(space, path=args.output)
    else:
        words = shared.typed_words(space, args.words)
        plot_words(space, words, before=args.before, constraints=_hierarchy(args), path=args.output)
    return shared.Output(f"saved {printable(args.output)}", {"output": args.output})


def _hierarchy(args: Namespace) -> Constraints | None:
    """Return the transitive closure, so that an arrow can skip concepts that are not drawn."""
    if args.taxonomy:
        return taxonomy_flags.read(args, args.taxonomy).constraints(key=args.key).closure()
    return Constraints.from_wordnet(args.wordnet) if args.wordnet else None
