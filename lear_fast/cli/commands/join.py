"""Concatenate the unit vectors of several files, or of a file and an encoder."""

from argparse import ArgumentParser, Namespace
from typing import cast

from ...encoders.encoder import encode
from ...space.joining import join
from ...space.loading import load
from ...support.messages import printable
from .. import encoder_flags, shared


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser)
    more = "more files of vectors; the reading flags apply only to the first"
    parser.add_argument("others", nargs="*", default=[], metavar="OTHER", help=more)
    encoder_flags.declare(parser, default=None)
    parser.add_argument("--threads", type=int, help="by default, all usable CPUs")
    shared.declare_output(parser)


def run(args: Namespace) -> shared.Output:
    if not args.others and not args.encoder:
        raise ValueError("give two files of vectors, or one and --encoder")
    if args.encoder_prefix and not args.encoder:
        raise ValueError("--encoder-prefix is for an encoder: give --encoder too")
    shared.check_output(args)
    first = shared.read_input(args)
    shared.check_output(args, first.words)
    others = [load(path, threads=args.threads) for path in args.others]
    if args.encoder:
        if all(isinstance(word, int) for word in first):
            raise ValueError("the rows are only numbered, with no text to encode: give --word-list")
        how, texts = encoder_flags.options(args), cast(list[str], first.words)
        others.append(encode(texts, **how, threads=args.threads, progress=args.progress))
    joined = join(first, *others)
    shared.write_output(args, joined)
    count, dim = joined.matrix.shape
    return shared.Output(
        f"{count:,} of {len(first):,} words joined, in {dim:,} dimensions\n"
        f"saved {printable(args.output)}",
        {"words": count, "dimensions": dim, "output": args.output},
    )
