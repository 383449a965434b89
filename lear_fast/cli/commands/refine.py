"""Re-embed vectors on their own manifold."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ...io.files import word_list
from ...manifold.refining import LOCAL_OPTIONS, METHODS, refine
from ...space import reports
from ...support.messages import printable
from .. import shared


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser)
    shared.declare_output(parser)
    parser.add_argument("--method", choices=METHODS, default="mlle", help="(default: mlle)")
    parser.add_argument("--window", type=_window, metavar="START:STOP", help="the rows to fit on")
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--words", nargs="+", metavar="WORD", help="refine and save only these")
    group.add_argument("--words-from", metavar="FILE", help="the same, one to a line")
    parser.add_argument("--threads", type=int, help="by default, all usable CPUs")
    local = parser.add_argument_group("mlle and lle")
    local.add_argument("--n-neighbors", type=int, help="by default, half the window")
    local.add_argument("--n-components", type=int, help="by default, the input's dimension")
    local.add_argument("--metric", choices=("geodesic", "euclidean"), help="within the window")
    local.add_argument("--weights", choices=("single", "multiple"), help="for placing words")
    local.add_argument("--regularisation", type=float, help="of the weights (default: 0.001)")
    exact = "fit on every neighbourhood, not a sample: slower, and cosines change by under 0.01"
    local.add_argument("--exact", action="store_true", help=exact)


def _window(text: str) -> tuple[int, int]:
    try:
        start, stop = map(int, text.replace(",", ":").split(":"))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not START:STOP, such as 7000:9001") from None
    return start, stop


def run(args: Namespace) -> shared.Output:
    shared.check_output(args)
    texts = (
        list(word_list(args.words_from, args.vectors_encoding)) if args.words_from else args.words
    )
    vectors = shared.read_input(args)
    words = None if texts is None else shared.typed_words(vectors, texts)
    shared.check_output(args, vectors.words if words is None else words)
    refined = refine(
        vectors,
        method=args.method,
        window=args.window,
        words=words,
        exact=args.exact,
        threads=args.threads,
        progress=args.progress,
        **{name: getattr(args, name) for name in LOCAL_OPTIONS},
    )
    shared.write_output(args, refined)
    return shared.Output(
        f"{refined.report}\nsaved {printable(args.output)}",
        {**reports.to_json(refined.report), "output": args.output},
    )
